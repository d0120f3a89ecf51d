// Appended to each page by browser.sh. Anything that it throws reaches the console.
function checkPage() {
  const check = (holds, what) => {
    if (!holds) throw new Error(`${location.pathname} at ${innerWidth}px: ${what}`);
  };
  const root = document.documentElement;
  check(root.clientWidth > 300, 'has no layout yet');
  check(root.scrollWidth <= root.clientWidth, 'scrolls sideways');
  check(document.querySelector('.story, pre').textContent.length > 20, 'has no story');
  check(!document.querySelector('img') && document.scripts.length === 2, 'took text for markup');
  check(performance.getEntriesByType('resource').length === 0, 'fetched something');
  for (const text of document.querySelectorAll('svg text')) {
    const box = text.getBoundingClientRect();
    check(box.left >= 0 && box.right <= root.clientWidth, `cuts off "${text.textContent}"`);
  }
  for (const plot of document.querySelectorAll('.plot')) {
    const note = plot.querySelector('.note');
    const expected = note.textContent.trim();
    note.dispatchEvent(new PointerEvent('pointermove', { bubbles: true }));
    const shown = document.getElementById('tip');
    check(!shown.hidden && expected && shown.textContent === expected, 'shows no values on hover');
  }
  console.log('probe passed');
}
// A frame may be given its size only after it has loaded.
addEventListener(innerWidth > 0 ? 'load' : 'resize', checkPage, { once: true });
