/* Reading lines from a person: editing, history, completion and Ctrl-C. A process has one terminal at a time.
 */
#ifndef SRC_TOOLS_SHELL_TERMINAL_H
#define SRC_TOOLS_SHELL_TERMINAL_H

#include "src/tools/shell/interpreter.h"

typedef struct sl_terminal sl_terminal;

typedef enum sl_line_status {
    SL_LINE_READ,
    SL_LINE_ABANDONED, /* by Ctrl-C */
    SL_NO_MORE_LINES,
} sl_line_status;

/* On standard input and output. The interpreter supplies the completions. NULL when memory has run out. */
sl_terminal *sl_terminal_open(sl_interpreter *interpreter);
void sl_terminal_close(sl_terminal *terminal);

/* Appends a line, without its end. */
sl_line_status sl_terminal_read(sl_terminal *terminal, bool continuing, sl_buffer *out);

/* Whether Ctrl-C has been pressed since this was last asked. */
bool sl_terminal_take_interrupt(void);

#endif
