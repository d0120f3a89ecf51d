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

struct sl_terminal {
    sl_interpreter *interpreter;
    EditLine *editor;
    History *history;
    char history_path[PATH_MAX]; /* empty without a home */
    char prompt[32];
    int line_number;
    bool abandoned; /* the line being read */
};

/* A signal handler can reach nothing but a global. */
static volatile sig_atomic_t unanswered_interrupts;
static sl_server *server_to_interrupt;

/* `while true; end` never asks whether it was interrupted, so insisting ends the process. */
static void note_interrupt(int number)
{
    sl_interrupt(server_to_interrupt,
                 true); // NOLINT(bugprone-signal-handler,cert-sig30-c): it only sets a flag
    if (++unanswered_interrupts >= INTERRUPTS_THAT_END_THE_SHELL) {
        signal(number, SIG_DFL);
        raise(number);
    }
}

bool sl_terminal_take_interrupt(void)
{
    if (unanswered_interrupts == 0)
        return false;
    unanswered_interrupts = 0;
    sl_interrupt(server_to_interrupt, false);
    return true;
}

static sl_terminal *terminal_of(EditLine *editor)
{
    void *terminal;
    el_get(editor, EL_CLIENTDATA, &terminal);
    return terminal;
}

static char *prompt(EditLine *editor)
{
    return terminal_of(editor)->prompt;
}

/* Shell.complete gives text to insert, or else a list to show, which starts with a newline. */
static unsigned char complete(EditLine *editor, int key)
{
    (void)key;
    const LineInfo *line = el_line(editor);
    sl_bytes typed = {(const uint8_t *)line->buffer, (size_t)(line->cursor - line->buffer)};
    const char *answer = sl_interpreter_ask(terminal_of(editor)->interpreter, "complete", typed);
    if (answer[0] != '\n')
        return el_insertstr(editor, answer) == 0 ? CC_REFRESH : CC_REFRESH_BEEP;
    puts(answer);
    return CC_REDISPLAY;
}

static unsigned char abandon(EditLine *editor, int key)
{
    (void)key;
    terminal_of(editor)->abandoned = true;
    return CC_EOF;
}

/* While a line is edited Ctrl-C is a plain key, because a signal just before libedit's read() would be
 * missed. */
static void catch_control_c(EditLine *editor)
{
    el_set(editor, EL_SETTY, "-d", "-isig", NULL);
    el_wset(editor, EL_ADDFN, L"abandon", L"Drop the statement", abandon);
    el_set(editor, EL_BIND, "^C", "abandon", NULL);
    server_to_interrupt = terminal_of(editor)->interpreter->setup->server;
    sigaction(SIGINT, &(struct sigaction){.sa_handler = note_interrupt, .sa_flags = SA_RESTART}, NULL);
}

static void load_history(sl_terminal *self)
{
    HistEvent event;
    history(self->history, &event, H_SETSIZE, HISTORY_LINES);
    history(self->history, &event, H_SETUNIQUE, 1);
    const char *home = getenv("HOME");
    if (home)
        snprintf(self->history_path, sizeof self->history_path, "%s/.scanlab_history", home);
    history(self->history, &event, H_LOAD, self->history_path);
}

sl_terminal *sl_terminal_open(sl_interpreter *interpreter)
{
    sl_terminal *self = calloc(1, sizeof *self);
    if (!self)
        return NULL;
    setlocale(LC_CTYPE, "C.UTF-8");
    self->interpreter = interpreter;
    self->editor = el_init("scanlab", stdin, stdout, stderr);
    self->history = history_init();
    if (!self->editor || !self->history) {
        sl_terminal_close(self);
        return NULL;
    }
    load_history(self);
    el_set(self->editor, EL_CLIENTDATA, self);
    el_set(self->editor, EL_EDITOR, "emacs");
    el_set(self->editor, EL_SIGNAL, 1);
    el_set(self->editor, EL_PROMPT, prompt);
    el_set(self->editor, EL_HIST, history, self->history);
    /* el_set() would copy these names and never free them. */
    el_wset(self->editor, EL_ADDFN, L"complete", L"Complete a command, a table or an option", complete);
    el_set(self->editor, EL_BIND, "^I", "complete", NULL);
    el_set(self->editor, EL_BIND, "^R", "em-inc-search-prev", NULL);
    catch_control_c(self->editor);
    return self;
}

void sl_terminal_close(sl_terminal *self)
{
    signal(SIGINT, SIG_DFL);
    if (self->editor)
        el_end(self->editor);
    if (self->history) {
        history(self->history, &(HistEvent){0}, H_SAVE, self->history_path);
        history_end(self->history);
    }
    free(self);
}

sl_line_status sl_terminal_read(sl_terminal *self, bool continuing, sl_buffer *out)
{
    snprintf(self->prompt, sizeof self->prompt, "hbase:%03d:0%c ", ++self->line_number,
             continuing ? '*' : '>');
    self->abandoned = false;
    int size;
    const char *line = el_gets(self->editor, &size);
    sl_terminal_take_interrupt();
    if (!line) {
        puts(self->abandoned ? "^C" : "");
        return self->abandoned ? SL_LINE_ABANDONED : SL_NO_MORE_LINES;
    }
    size_t start = out->size;
    sl_buffer_printf(out, "%.*s", (int)strcspn(line, "\r\n"), line);
    if (!out->failed && out->size > start)
        history(self->history, &(HistEvent){0}, H_ENTER, (const char *)out->data + start);
    return SL_LINE_READ;
}
