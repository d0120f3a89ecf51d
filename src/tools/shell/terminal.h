/* Reading lines from a person: editing, history, completion and Ctrl-C. A process has one terminal. */
#ifndef SRC_TOOLS_SHELL_TERMINAL_H
#define SRC_TOOLS_SHELL_TERMINAL_H

#include "src/tools/shell/interpreter.h"

typedef enum sl_line_status {
    SL_LINE_READ,
    SL_LINE_ABANDONED, /* by Ctrl-C */
    SL_NO_MORE_LINES,
} sl_line_status;

/* On standard input and output. The interpreter supplies the completions. False when memory has run out;
 * close it also then. */
bool sl_terminal_open(sl_interpreter *interpreter);
void sl_terminal_close(void);

/* Appends a line, without its end. */
sl_line_status sl_terminal_read(bool continuing, sl_buffer *out);

/* Whether Ctrl-C has been pressed since this was last asked. */
bool sl_terminal_take_interrupt(void);

#endif
