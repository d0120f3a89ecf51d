/* `scanlab print` and `scanlab confirm`. The printers are Ruby, in ruby/, and run in the shell's interpreter.
 */
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include <mruby.h>
#include <mruby/array.h>
#include <mruby/error.h>
#include <mruby/hash.h>
#include <mruby/irep.h>
#include <mruby/proc.h>
#include <mruby/string.h>

#include "src/engine/schema/known_keys.h"
#include "src/observe/history.h"
#include "src/tools/cli/commands.h"
#include "src/tools/cli/options.h"
#include "src/tools/cli/scenario_file.h"
#include "src/tools/shell/interpreter.h"
#include "src/tools/shell/values.h"

#include "src/tools/travel/printers.inc"

#define SETTINGS_HELP "  -Dkey=value, --conf FILE\n                settings, as for replay\n"

static const char print_usage[] =
    "Usage: scanlab print junit|shell [OPTION]... FILE\n"
    "Prints a scenario as a JUnit test for HBase's minicluster, or as HBase shell commands.\n"
    "\n"
    "  --class NAME  the test's class, in place of ScenarioTest\n" SETTINGS_HELP;

static const char confirm_usage[] =
    "Usage: scanlab confirm --cluster HOST[,HOST...]:PORT[:/PARENT] [OPTION]... FILE\n"
    "Runs a scenario on a real cluster, in a namespace of its own, and shows where the answers differ.\n"
    "\n"
    "  --cluster     the cluster's ZooKeeper\n"
    "  --classpath PATH\n"
    "                HBase's client jars, in place of what `hbase classpath` prints\n" SETTINGS_HELP;

/* Compiles and runs the Java on standard input. The JVM removes its namespace when it is told to stop. */
static const char confirm_script[] =
    "fail() { echo \"scanlab: $1\" >&2; exit 1; }\n"
    "jars=${2:-$(hbase classpath 2>/dev/null </dev/null)}\n"
    "[ -n \"$jars\" ] || fail \"confirm needs HBase's client: give --classpath, or put hbase on the PATH\"\n"
    "command -v javac >/dev/null || fail 'confirm needs a JDK: javac is not on the PATH'\n"
    "folder=$(mktemp -d) || exit 1\n"
    "trap 'rm -rf \"$folder\"' EXIT\n"
    "trap 'fail interrupted' HUP INT TERM\n"
    "cat >\"$folder/Cluster.java\" || exit 1\n"
    "quick='-J-XX:TieredStopAtLevel=1 -J-XX:+UseSerialGC -nowarn -proc:none -Xmaxerrs 1'\n"
    "errors=$(javac $quick -cp \"$jars\" \"$folder/Cluster.java\" 2>&1) ||\n"
    "    fail \"the steps do not compile; is the client of HBase 2.6 on the class path?\n$errors\"\n"
    "java $JAVA_OPTS -cp \"$folder:$jars\" Cluster \"$1\" &\n"
    "trap 'kill $! 2>/dev/null; wait $!; fail interrupted' HUP INT TERM\n"
    "wait $!\n";

typedef struct job {
    const char *target; /* a class in ruby/ */
    const char *name;   /* of the Java class */
    const char *cluster, *class_path;
    const sl_settings *settings;
    sl_scenario_file file;
    json_t *lines; /* [number, step] */
} job;

static sl_status keep_step(void *context, json_t *step, sl_error *err)
{
    job *self = context;
    json_t *line = json_pack("[IO]", (json_int_t)self->file.line_number, step);
    return json_array_append_new(self->lines, line) == 0 ? sl_spell_plainly(step, err)
                                                         : sl_out_of_memory(err);
}

/* :server, :table or :family for a setting or an attribute that scanlab obeys, and otherwise nil. */
static mrb_value scope_of(mrb_state *mrb, mrb_value module)
{
    static const char *const names[] = {"server", "table", "family"};
    (void)module;
    const char *name;
    mrb_get_args(mrb, "z", &name);
    for (sl_key_scope scope = SL_OF_SERVER; scope <= SL_OF_FAMILY; scope++) {
        const sl_known_key *key = sl_find_known_key(scope, name);
        if (key && key->type < SL_KEY_COPROCESSORS)
            return mrb_symbol_value(mrb_intern_cstr(mrb, names[scope]));
    }
    return mrb_nil_value();
}

/* For a scanner's id, [the number of its scan, whether that is over]; or nil. */
static mrb_value scan_of(mrb_state *mrb, mrb_value module)
{
    (void)module;
    mrb_int scanner_id;
    mrb_get_args(mrb, "i", &scanner_id);
    sl_view view;
    sl_status status = sl_view_begin(&view, ((sl_interpreter *)mrb->ud)->setup->server, NULL, NULL);
    const sl_scan_record *record = status == SL_OK && scanner_id != 0
                                       ? sl_history_find(sl_history_of(&view), (uint64_t)scanner_id)
                                       : NULL;
    mrb_int number = record ? (mrb_int)record->number : 0;
    bool over = record && record->over;
    sl_view_end(&view, status);
    return record ? mrb_assoc_new(mrb, mrb_int_value(mrb, number), mrb_bool_value(over)) : mrb_nil_value();
}

static mrb_value call_printer(mrb_state *mrb, void *context)
{
    const job *self = context;
    mrb_define_class_method(mrb, mrb_module_get(mrb, "Native"), "scope_of", scope_of, MRB_ARGS_REQ(1));
    mrb_define_class_method(mrb, mrb_module_get(mrb, "Native"), "scan_of", scan_of, MRB_ARGS_REQ(1));
    /* Loading forgets the prelude's top level, whose blocks would go on pointing into the stack. */
    struct REnv *top = mrb_vm_ci_env(mrb->c->cibase);
    mrb_vm_ci_env_set(mrb->c->cibase, NULL);
    if (top)
        mrb_env_unshare(mrb, top);
    mrb_load_irep(mrb, printers);
    mrb_value settings = mrb_hash_new(mrb);
    for (size_t i = 0; i < self->settings->count; i++)
        mrb_hash_set(mrb, settings, mrb_str_new_cstr(mrb, self->settings->items[i].key),
                     mrb_str_new_cstr(mrb, self->settings->items[i].value));
    return mrb_funcall(mrb, mrb_obj_value(mrb_module_get(mrb, "Travel")), "write", 5,
                       mrb_str_new_cstr(mrb, self->target), sl_ruby_value(mrb, self->lines), settings,
                       mrb_str_new_cstr(mrb, self->file.name), mrb_str_new_cstr(mrb, self->name));
}

static int run_printer(job *self, sl_server *server, FILE *out)
{
    const sl_shell_setup setup = {.server = server};
    sl_interpreter interpreter;
    int exit_status = SL_EXIT_OK;
    if (!sl_interpreter_open(&interpreter, &setup)) {
        sl_interpreter_close(&interpreter);
        return sl_cli_fail("out of memory");
    }
    mrb_state *mrb = interpreter.mrb;
    mrb_bool raised;
    mrb_value text = mrb_protect_error(mrb, call_printer, self, &raised);
    if (mrb_string_p(text)) {
        if (fwrite(RSTRING_PTR(text), 1, (size_t)RSTRING_LEN(text), out) != (size_t)RSTRING_LEN(text))
            exit_status = sl_cli_fail("cannot write the output: %s", strerror(errno));
    } else {
        text = mrb_array_p(text) ? mrb_ary_entry(text, 0) : mrb_inspect(mrb, text);
        exit_status = sl_cli_fail("%s: %.*s", self->file.name, (int)RSTRING_LEN(text), RSTRING_PTR(text));
    }
    sl_interpreter_close(&interpreter);
    return exit_status;
}

/* The settings go into each `start`, so that a target can be rehearsed without them. */
static int print_scenario(job *self, const sl_arguments *arguments, const char *path, FILE *out)
{
    if (arguments->directory)
        return sl_cli_fail("the tables of a --dir cannot travel: write them with steps");
    if (sl_scenario_file_open(&self->file, path) != SL_EXIT_OK)
        return SL_EXIT_FAILURE;
    self->settings = &arguments->settings;
    self->lines = json_array();
    sl_server *server = NULL;
    int exit_status = sl_scenario_file_read(&self->file, keep_step, self);
    if (exit_status == SL_EXIT_OK)
        exit_status = sl_cli_open_server(&(sl_arguments){0}, &server);
    if (exit_status == SL_EXIT_OK)
        exit_status = run_printer(self, server, out);
    sl_server_close(server);
    json_decref(self->lines);
    sl_scenario_file_close(&self->file);
    return exit_status;
}

static bool is_class_name(const char *name)
{
    static const char letters[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_";
    return *name >= 'A' && *name <= 'Z' && name[strspn(name, letters)] == '\0';
}

static int print(void *context, sl_arguments *arguments)
{
    job *self = context;
    const char *form = arguments->count == 2 ? arguments->operands[0] : "";
    self->target = strcmp(form, "junit") == 0 ? "JUnit" : strcmp(form, "shell") == 0 ? "ShellCommands" : NULL;
    if (!self->target)
        return sl_cli_misuse(print_usage, "print takes junit or shell, and one file");
    if (!is_class_name(self->name))
        return sl_cli_misuse(print_usage, "a class's name is a capital, then letters and digits");
    return print_scenario(self, arguments, arguments->operands[1], stdout);
}

static int confirm(void *context, sl_arguments *arguments)
{
    job *self = context;
    if (arguments->count != 1 || !self->cluster)
        return sl_cli_misuse(confirm_usage, "confirm takes a --cluster and one file");
    FILE *program = tmpfile();
    int exit_status = program ? print_scenario(self, arguments, arguments->operands[0], program) : SL_EXIT_OK;
    if (exit_status == SL_EXIT_OK) {
        if (program && fflush(program) == 0 && !ferror(program) && dup2(fileno(program), STDIN_FILENO) >= 0 &&
            lseek(STDIN_FILENO, 0, SEEK_SET) == 0)
            execl("/bin/sh", "sh", "-c", confirm_script, "scanlab", self->cluster, self->class_path, NULL);
        exit_status = sl_cli_fail("cannot hand the steps to Java: %s", strerror(errno));
    }
    if (program)
        fclose(program);
    return exit_status;
}

int sl_cli_confirm(int argc, char **argv)
{
    job self = {.target = "Cluster", .name = "Cluster", .class_path = ""};
    const sl_option known[] = {
        {"cluster", .value = &self.cluster}, {"classpath", .value = &self.class_path}, {0}};
    return sl_cli_run(&(sl_command){confirm_usage, known, confirm, &self, .has_server_options = true}, argc,
                      argv);
}

int sl_cli_print(int argc, char **argv)
{
    job self = {.name = "ScenarioTest"};
    const sl_option known[] = {{"class", .value = &self.name}, {0}};
    return sl_cli_run(&(sl_command){print_usage, known, print, &self, .has_server_options = true}, argc,
                      argv);
}
