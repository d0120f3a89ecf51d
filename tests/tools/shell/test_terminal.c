/* The shell on a pseudo-terminal. */
#include <stdio.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

#include "tests/support/sandbox.h"
#include "tests/support/terminal.h"

#define CONTROL_C "\x03"
#define CONTROL_D "\x04"
#define UP "\x1B[A"

typedef struct terminal {
    int fd;
    pid_t shell;
    sl_buffer *screen; /* what has been printed since the last wait */
} terminal;

static terminal start_shell(sandbox *shell)
{
    terminal self = {.screen = &shell->out};
    fflush(NULL);
    self.shell = forkpty(&self.fd, NULL, NULL, &(struct winsize){.ws_row = 24, .ws_col = 60});
    assert_true(self.shell >= 0);
    if (self.shell == 0)
        program_exec(shell, (const char *[]){"shell", NULL});
    return self;
}

/* The program's alarm ends a wait that would last for ever. */
static const char *wait_for(terminal *self, const char *text)
{
    sl_buffer *screen = self->screen;
    sl_buffer_clear(screen);
    sl_buffer_printf(screen, "%s", "");
    for (size_t size = strlen(text);
         screen->size < size || strcmp(text_of(*screen) + screen->size - size, text) != 0;) {
        char byte;
        if (read(self->fd, &byte, 1) != 1)
            fail_msg("\"%s\" never came after: %s", text, text_of(*screen));
        sl_buffer_printf(screen, "%c", byte);
    }
    return text_of(*screen);
}

static void press(const terminal *self, const char *keys)
{
    assert_int_equal(write(self->fd, keys, strlen(keys)), strlen(keys));
}

/* libedit prints the prompt before it takes the terminal out of line mode. */
static void wait_for_prompt(terminal *self, const char *prompt)
{
    wait_for(self, prompt);
    for (struct termios modes; tcgetattr(self->fd, &modes) == 0 && (modes.c_lflag & ICANON);)
        usleep(1000);
}

static const char *enter(terminal *self, const char *keys, const char *next_prompt)
{
    press(self, keys);
    wait_for_prompt(self, next_prompt);
    return text_of(*self->screen);
}

static void leave(terminal *self, const char *keys)
{
    press(self, keys);
    for (char byte; read(self->fd, &byte, 1) == 1;)
        continue;
    int status;
    assert_int_equal(waitpid(self->shell, &status, 0), self->shell);
    assert_int_equal(status, 0);
    close(self->fd);
}

static void a_person_continues_completes_and_recalls_lines(void **state)
{
    terminal tty = start_shell(*state);
    wait_for_prompt(&tty, "hbase:001:0> ");
    assert_contains(text_of(*tty.screen), "HBase Shell");
    enter(&tty, "create 'harbour',\r", "hbase:002:0* ");
    const char *screen = enter(&tty, "'f'\r", "hbase:003:0> ");
    assert_contains(screen, "Created table harbour");
    enter(&tty, "put 'har\t, 'a-key-that-is-too-long', 'f:q', 'th\xC3\xA9', 0\r", "hbase:004:0> ");

    screen = enter(&tty, "sc\t 'h\t, LIM\t => 1\r", "hbase:005:0> ");
    assert_contains(screen, "ROW              COLUMN+CELL                                \r\n"
                            " a-key-that-is-t column=f:q, timestamp=1970-01-01T00:00, val\r\n"
                            " oo-long         ue=th\\xC3\\xA9                              \r\n"
                            "1 row(s)\r\n");
    screen = enter(&tty, UP "\r", "hbase:006:0> ");
    assert_contains(screen, "1 row(s)");

    press(&tty, "trun\t\t");
    wait_for(&tty, "truncate  truncate_preserve");
    wait_for(&tty, "> truncate");
    enter(&tty, CONTROL_C, "hbase:007:0> ");
    enter(&tty, "[1,\r", "hbase:008:0* ");
    enter(&tty, CONTROL_C, "hbase:009:0> ");
    enter(&tty, "6 * 7\r", "hbase:010:0> ");
    leave(&tty, CONTROL_D);

    tty = start_shell(*state);
    wait_for_prompt(&tty, "hbase:001:0> ");
    screen = enter(&tty, UP "\r", "hbase:002:0> ");
    assert_contains(screen, "=> 42");
    leave(&tty, "exit\r");
}

/* The scan prints more than a terminal holds, so it cannot end before it is read. */
static void control_c_stops_a_scan_and_not_the_shell(void **state)
{
    terminal tty = start_shell(*state);
    wait_for_prompt(&tty, "hbase:001:0> ");
    enter(&tty, "t = create 't', 'f'; load 't', 20000\r", "hbase:002:0> ");
    press(&tty, "t.scan\r");
    wait_for(&tty, "row00000003");
    const char *screen = enter(&tty, CONTROL_C, "hbase:003:0> ");
    assert_contains(screen, "Interrupted");
    assert_null(strstr(screen, "row(s)"));

    press(&tty, "puts 'going'.upcase; loop { }\r");
    wait_for(&tty, "GOING");
    enter(&tty, CONTROL_C, "hbase:004:0> ");
    screen = enter(&tty, "t.count 1e6.to_i\r", "hbase:005:0> ");
    assert_contains(screen, "20000 row(s)");
    leave(&tty, "exit\r");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(a_person_continues_completes_and_recalls_lines),
        sandbox_test(control_c_stops_a_scan_and_not_the_shell),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
