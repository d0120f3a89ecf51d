#include "src/tools/shell/terminal.h"

#include <histedit.h>
#include <limits.h>
#include <locale.h>
#include <signal.h>
#include <stdlib.h>

enum {
    HISTORY_LINES = 1000,
    INTERRUPTS_THAT_END_THE_SHELL = 3,
};

/* A signal handler can reach nothing but a global, so a process has one terminal. */
static struct terminal {
    sl_interpreter *interpreter;
    EditLine *editor;
    History *history;
    char history_path[PATH_MAX]; /* empty without a home */
    char prompt[32];
    int line_number;
    bool abandoned; /* the line being read */
    volatile sig_atomic_t unanswered_interrupts;
    sl_server *server;
} terminal;

/* `while true; end` never asks whether it was interrupted, so a third Ctrl-C ends the process. */
static void note_interrupt(int number)
{
    /* NOLINTNEXTLINE(bugprone-signal-handler,cert-sig30-c): it only sets a flag */
    sl_interrupt(terminal.server, true);
    if (++terminal.unanswered_interrupts >= INTERRUPTS_THAT_END_THE_SHELL) {
        signal(number, SIG_DFL);
        raise(number);
    }
}

bool sl_terminal_take_interrupt(void)
{
    if (terminal.unanswered_interrupts == 0)
        return false;
    terminal.unanswered_interrupts = 0;
    sl_interrupt(terminal.server, false);
    return true;
}

static char *prompt(EditLine *editor)
{
    (void)editor;
    return terminal.prompt;
}

/* Shell.complete gives text to insert, or else a list to show, which starts with a newline. */
static unsigned char complete(EditLine *editor, int key)
{
    (void)key;
    const LineInfo *line = el_line(editor);
    sl_bytes typed = {(const uint8_t *)line->buffer, (size_t)(line->cursor - line->buffer)};
    const char *answer = sl_interpreter_ask(terminal.interpreter, "complete", typed);
    if (answer[0] != '\n')
        return el_insertstr(editor, answer) == 0 ? CC_REFRESH : CC_REFRESH_BEEP;
    puts(answer);
    return CC_REDISPLAY;
}

static unsigned char abandon(EditLine *editor, int key)
{
    (void)editor;
    (void)key;
    terminal.abandoned = true;
    return CC_EOF;
}

/* While a line is edited Ctrl-C is a plain key, because a signal just before libedit's read() would be
 * missed. */
static void catch_control_c(EditLine *editor)
{
    el_set(editor, EL_SETTY, "-d", "-isig", NULL);
    el_wset(editor, EL_ADDFN, L"abandon", L"Drop the statement", abandon);
    el_set(editor, EL_BIND, "^C", "abandon", NULL);
    sigaction(SIGINT, &(struct sigaction){.sa_handler = note_interrupt, .sa_flags = SA_RESTART}, NULL);
}

static void load_history(void)
{
    HistEvent event;
    history(terminal.history, &event, H_SETSIZE, HISTORY_LINES);
    history(terminal.history, &event, H_SETUNIQUE, 1);
    const char *home = getenv("HOME");
    if (home)
        snprintf(terminal.history_path, sizeof terminal.history_path, "%s/.scanlab_history", home);
    history(terminal.history, &event, H_LOAD, terminal.history_path);
}

bool sl_terminal_open(sl_interpreter *interpreter)
{
    if (!setlocale(LC_CTYPE, "C.UTF-8"))
        setlocale(LC_CTYPE, "en_US.UTF-8"); /* macOS and old glibc lack the first */
    terminal = (struct terminal){.interpreter = interpreter, .server = interpreter->setup->server};
    terminal.editor = el_init("scanlab", stdin, stdout, stderr);
    terminal.history = history_init();
    if (!terminal.editor || !terminal.history)
        return false;
    load_history();
    el_set(terminal.editor, EL_EDITOR, "emacs");
    el_set(terminal.editor, EL_SIGNAL, 1);
    el_set(terminal.editor, EL_PROMPT, prompt);
    el_set(terminal.editor, EL_HIST, history, terminal.history);
    /* el_set() would copy these names and never free them. */
    el_wset(terminal.editor, EL_ADDFN, L"complete", L"Complete a command, a table or an option", complete);
    el_set(terminal.editor, EL_BIND, "^I", "complete", NULL);
    el_set(terminal.editor, EL_BIND, "^R", "em-inc-search-prev", NULL);
    catch_control_c(terminal.editor);
    return true;
}

void sl_terminal_close(void)
{
    signal(SIGINT, SIG_DFL);
    if (terminal.editor)
        el_end(terminal.editor);
    if (terminal.history) {
        history(terminal.history, &(HistEvent){0}, H_SAVE, terminal.history_path);
        history_end(terminal.history);
    }
}

sl_line_status sl_terminal_read(bool continuing, sl_buffer *out)
{
    snprintf(terminal.prompt, sizeof terminal.prompt, "hbase:%03d:0%c ", ++terminal.line_number,
             continuing ? '*' : '>');
    terminal.abandoned = false;
    int size;
    const char *line = el_gets(terminal.editor, &size);
    sl_terminal_take_interrupt();
    if (!line) {
        puts(terminal.abandoned ? "^C" : "");
        return terminal.abandoned ? SL_LINE_ABANDONED : SL_NO_MORE_LINES;
    }
    size_t start = out->size;
    sl_buffer_printf(out, "%.*s", (int)strcspn(line, "\r\n"), line);
    if (!out->failed && out->size > start)
        history(terminal.history, &(HistEvent){0}, H_ENTER, (const char *)out->data + start);
    return SL_LINE_READ;
}
