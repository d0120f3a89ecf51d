// Shows a chart's note at once, and on touch too. Without this, browsers show it after a pause.
const tip = document.getElementById('tip');
function showNote(event) {
  const note = event.target.closest('.note');
  tip.hidden = !note;
  if (!note) return;
  const title = note.querySelector('title');
  if (title) {
    note.dataset.text = title.textContent.trim();
    title.remove();
  }
  tip.textContent = note.dataset.text;
  tip.style.left = 0;
  const above = event.clientY - tip.offsetHeight - 14;
  const right = document.documentElement.clientWidth - tip.offsetWidth - 4;
  tip.style.left = Math.max(4, Math.min(event.clientX + 14, right)) + 'px';
  tip.style.top = (above > 0 ? above : event.clientY + 18) + 'px';
}
document.addEventListener('pointermove', showNote);
document.addEventListener('pointerdown', showNote);
document.addEventListener('scroll', () => { tip.hidden = true; });
