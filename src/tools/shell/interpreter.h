/* An mruby with the shell's Ruby loaded, and with limits on what a script can take of memory and stack. No
 * exception leaves these functions. */
#ifndef SRC_TOOLS_SHELL_INTERPRETER_H
#define SRC_TOOLS_SHELL_INTERPRETER_H

#include <jansson.h>
#include <mruby.h>
#include <mruby/compile.h>

#include "src/tools/shell/shell.h"

typedef struct sl_interpreter {
    const sl_shell_setup *setup;
    mrb_state *mrb;
    mrb_value shell;      /* the Ruby module */
    mrbc_context *locals; /* the variables that last from statement to statement */
    mrb_int live_slots;   /* of mruby's stack, which hold them */
    size_t memory_used, memory_limit;
    uintptr_t stack_start;

    /* What a native method is working on. It is held here because Ruby's exceptions longjmp past any free. */
    json_t *step, *answer;
    sl_buffer text;
} sl_interpreter;

typedef enum sl_outcome {
    SL_STATEMENT_DONE,
    SL_STATEMENT_UNFINISHED,
    SL_STATEMENT_FAILED,
    SL_STATEMENT_EXITED,
} sl_outcome;

/* `self` must not move. Close it also after a failure. */
bool sl_interpreter_open(sl_interpreter *self, const sl_shell_setup *setup);
void sl_interpreter_close(sl_interpreter *self);

/* Runs the source and prints its value or its error. If it `may_go_on`, source that only lacks its end is
 * left alone. *exit_status is set by `exit`. */
sl_outcome sl_interpreter_run(sl_interpreter *self, sl_bytes source, bool may_go_on, int *exit_status);

/* Calls a method of the Ruby module Shell. The text that it gives, or "" if it fails, lasts until the next
 * call. */
const char *sl_interpreter_ask(sl_interpreter *self, const char *method, sl_bytes argument);

/* Defines the Ruby module Native. mrb->ud is the interpreter. */
void sl_define_natives(mrb_state *mrb);

#endif
