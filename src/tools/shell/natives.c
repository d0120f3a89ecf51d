/* The Ruby module Native: all that the shell's Ruby needs from C. */
#include <errno.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#include <md5.h>
#include <mruby.h>
#include <mruby/array.h>
#include <mruby/hash.h>
#include <mruby/string.h>
#include <sha1.h>
#include <sha2.h>
#include <zlib.h>

#include "src/doors/steps/step.h"
#include "src/engine/filter/java_text.h"
#include "src/engine/filter/node.h"
#include "src/engine/filter/regex.h"
#include "src/tools/shell/interpreter.h"
#include "src/tools/shell/regexp.h"
#include "src/tools/shell/terminal.h"
#include "src/tools/shell/values.h"
#include "src/tools/simulate/output.h"

static const sl_shell_setup *setup_of(const mrb_state *mrb)
{
    return ((const sl_interpreter *)mrb->ud)->setup;
}

static sl_bytes bytes_argument(mrb_state *mrb)
{
    const char *data;
    mrb_int size;
    mrb_get_args(mrb, "s", &data, &size);
    return (sl_bytes){(const uint8_t *)data, (size_t)size};
}

/* Gives the answer, which may hold an error. A malformed step raises. */
static mrb_value step(mrb_state *mrb, mrb_value module)
{
    (void)module;
    sl_interpreter *self = mrb->ud;
    mrb_value fields;
    mrb_get_args(mrb, "H", &fields);
    json_decref(self->step);
    json_decref(self->answer);
    self->answer = NULL;
    self->step = json_object();
    sl_fill_json_object(mrb, self->step, fields);
    sl_error err;
    sl_run_step(self->setup->server, self->step, &self->answer, &err);
    if (!self->answer)
        mrb_raise(mrb, E_ARGUMENT_ERROR, err.message);
    return sl_ruby_value(mrb, self->answer);
}

static mrb_value add_to_lesson(mrb_state *mrb, mrb_value module)
{
    mrb_value fields;
    mrb_get_args(mrb, "H", &fields);
    json_t *lesson = setup_of(mrb)->lesson, *item = lesson ? json_object() : NULL;
    if (lesson && json_array_append_new(lesson, item) != 0)
        mrb_exc_raise(mrb, mrb_obj_value(mrb->nomem_err));
    if (lesson)
        sl_fill_json_object(mrb, item, fields);
    return module;
}

/* Gives what `scanlab simulate` prints for a workload's text. */
static mrb_value simulate(mrb_state *mrb, mrb_value module)
{
    (void)module;
    sl_bytes yaml = bytes_argument(mrb);
    sl_study study = {0};
    sl_buffer text = {.memory = &sl_system_allocator};
    sl_error err;
    sl_status status = sl_workload_parse(&study.workload, yaml, &err);
    if (status == SL_OK && (status = sl_study_run(&study, NULL, NULL, &err)) == SL_OK) {
        sl_write_study_text(&text, &study);
        status = sl_buffer_status(&text, &err);
    }
    sl_study_free(&study);
    mrb_value printed = mrb_str_new(mrb, (const char *)text.data, (mrb_int)text.size);
    sl_buffer_free(&text);
    if (status != SL_OK)
        mrb_raise(mrb, E_ARGUMENT_ERROR, err.message);
    return printed;
}

static mrb_value now(mrb_state *mrb, mrb_value module)
{
    (void)module;
    return mrb_int_value(mrb, sl_clock_now(setup_of(mrb)->server));
}

static mrb_value settings(mrb_state *mrb, mrb_value module)
{
    (void)module;
    const sl_settings *given = sl_server_own_settings(setup_of(mrb)->server);
    mrb_value hash = mrb_hash_new(mrb);
    for (size_t i = 0; i < given->count; i++)
        mrb_hash_set(mrb, hash, mrb_str_new_cstr(mrb, given->items[i].key),
                     mrb_str_new_cstr(mrb, given->items[i].value));
    return hash;
}

/* The names that a string in the filter language can have. */
static mrb_value language_filters(mrb_state *mrb, mrb_value module)
{
    (void)module;
    mrb_value names = mrb_ary_new(mrb);
    for (const sl_filter_kind *const *table = sl_built_in_filters; *table; table++)
        for (const sl_filter_kind *kind = *table; kind->name; kind++)
            if (kind->syntax)
                mrb_ary_push(mrb, names, mrb_str_new_cstr(mrb, kind->name));
    return names;
}

static mrb_value stops_at_error(mrb_state *mrb, mrb_value module)
{
    (void)module;
    return mrb_bool_value(setup_of(mrb)->stop_at_error);
}

static mrb_value take_interrupt(mrb_state *mrb, mrb_value module)
{
    (void)mrb;
    (void)module;
    return mrb_bool_value(sl_terminal_take_interrupt());
}

static mrb_value pause_for(mrb_state *mrb, mrb_value module)
{
    mrb_int milliseconds;
    mrb_get_args(mrb, "i", &milliseconds);
    usleep((useconds_t)milliseconds * 1000);
    return module;
}

/* 0 unless standard output is a terminal. */
static mrb_value width(mrb_state *mrb, mrb_value module)
{
    (void)module;
    struct winsize size;
    return mrb_int_value(mrb, ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0);
}

static mrb_value write_out(mrb_state *mrb, mrb_value module)
{
    sl_bytes text = bytes_argument(mrb);
    if (!setup_of(mrb)->prints_nothing)
        fwrite(text.data, 1, text.size, stdout);
    if (setup_of(mrb)->transcript)
        sl_buffer_add(setup_of(mrb)->transcript, text);
    return module;
}

static mrb_value flush_out(mrb_state *mrb, mrb_value module)
{
    (void)mrb;
    fflush(stdout);
    return module;
}

static mrb_value rewritten(mrb_state *mrb, void (*rewrite)(sl_buffer *, sl_bytes))
{
    sl_buffer *text = &((sl_interpreter *)mrb->ud)->text;
    sl_bytes source = bytes_argument(mrb);
    if (source.size > SL_MAX_STEP_SIZE)
        mrb_raise(mrb, E_ARGUMENT_ERROR, "a string is at most 128 MiB long");
    sl_buffer_clear(text);
    rewrite(text, source);
    if (text->failed)
        mrb_exc_raise(mrb, mrb_obj_value(mrb->nomem_err));
    return mrb_str_new(mrb, (const char *)text->data, (mrb_int)text->size);
}

static mrb_value escape(mrb_state *mrb, mrb_value module)
{
    (void)module;
    return rewritten(mrb, sl_escape);
}

static mrb_value unescape(mrb_state *mrb, mrb_value module)
{
    (void)module;
    return rewritten(mrb, sl_unescape);
}

static mrb_value java_text(mrb_state *mrb, mrb_value module)
{
    (void)module;
    return rewritten(mrb, sl_java_text);
}

/* Whether a Java pattern is found in the text. */
static mrb_value is_found(mrb_state *mrb, mrb_value module)
{
    (void)module;
    const char *pattern, *text;
    mrb_get_args(mrb, "zz", &pattern, &text);
    sl_filter_builder builder = {.arena = {.memory = &sl_system_allocator}};
    const sl_regex *regex;
    sl_error err;
    bool found = false;
    sl_status status =
        sl_regex_compile(&builder, sl_text(pattern), SL_JAVA_DOTALL, SL_REGEX_JAVA, &regex, &err);
    if (status == SL_OK)
        status = sl_regex_find(regex, NULL, sl_text(text), &found, &err);
    sl_filter_builder_free(&builder);
    if (status != SL_OK)
        mrb_raise(mrb, E_ARGUMENT_ERROR, err.message);
    return mrb_bool_value(found);
}

/* Seconds since 1970 as local time. mruby's Time stops short of HBase's years. */
static mrb_value local_time(mrb_state *mrb, mrb_value module)
{
    (void)module;
    mrb_int seconds;
    mrb_get_args(mrb, "i", &seconds);
    struct tm parts;
    char text[64];
    if (!localtime_r(&(time_t){seconds}, &parts))
        return mrb_str_new_cstr(mrb, "");
    strftime(text, sizeof text, "%m-%dT%H:%M:%S", &parts); /* musl's %Y signs a long year */
    return mrb_format(mrb, "%d-%s", parts.tm_year + 1900, text);
}

/* mruby keeps a float without its last two bits. This gives the eight bytes of the decimal that was meant. */
static mrb_value double_bytes(mrb_state *mrb, mrb_value module)
{
    (void)module;
    mrb_float number;
    mrb_get_args(mrb, "f", &number);
    double meant = strtod(sl_say("%.15g", number).text, NULL);
    char text[sizeof meant];
    uint64_t bits;
    memcpy(&bits, &meant, sizeof bits);
    sl_store_u64((uint8_t *)text, bits);
    return mrb_str_new(mrb, text, sizeof bits);
}

/* The fewest digits that name the double in these eight bytes, as 1.5e+00. */
static mrb_value shortest_digits(mrb_state *mrb, mrb_value module)
{
    (void)module;
    sl_bytes bytes = bytes_argument(mrb);
    double number;
    uint64_t bits = bytes.size >= sizeof bits ? sl_load_u64(bytes.data) : 0;
    memcpy(&number, &bits, sizeof number);
    char text[32];
    for (int decimals = 0; decimals <= 16; decimals++) {
        snprintf(text, sizeof text, "%.*e", decimals, number);
        if (strtod(text, NULL) == number)
            break;
    }
    return mrb_str_new_cstr(mrb, text);
}

/* zone(name, seconds): how far the clocks of a zone, or with nil the machine's, are ahead of UTC at that
 * time, and what they are called. The C library knows only the zone in TZ. */
static mrb_value zone(mrb_state *mrb, mrb_value module)
{
    (void)module;
    const char *name;
    mrb_int seconds;
    mrb_get_args(mrb, "z!i", &name, &seconds);
    mrb_value own = getenv("TZ") ? mrb_str_new_cstr(mrb, getenv("TZ")) : mrb_nil_value();
    if (name)
        setenv("TZ", name, 1);
    tzset();
    struct tm parts = {.tm_zone = "UTC"};
    localtime_r(&(time_t){seconds}, &parts);
    char called[32];
    snprintf(called, sizeof called, "%s", parts.tm_zone);
    if (mrb_nil_p(own))
        unsetenv("TZ");
    else
        setenv("TZ", RSTRING_CSTR(mrb, own), 1);
    tzset();
    return mrb_assoc_new(mrb, mrb_int_value(mrb, parts.tm_gmtoff), mrb_str_new_cstr(mrb, called));
}

static mrb_value variable(mrb_state *mrb, mrb_value module)
{
    (void)module;
    const char *name;
    mrb_get_args(mrb, "z", &name);
    const char *value = getenv(name);
    return value ? mrb_str_new_cstr(mrb, value) : mrb_nil_value();
}

/* The next line of standard input, or nil. */
static mrb_value read_line(mrb_state *mrb, mrb_value module)
{
    (void)module;
    mrb_value line = mrb_str_new(mrb, NULL, 0);
    for (int byte = 0; byte != '\n' && (byte = getchar()) != EOF;)
        mrb_str_cat(mrb, line, &(char){(char)byte}, 1);
    return RSTRING_LEN(line) > 0 ? line : mrb_nil_value();
}

static char *crc32_data(const uint8_t *data, size_t size, char *hex)
{
    snprintf(hex, sizeof "12345678", "%08lx", crc32_z(0, data, size));
    return hex;
}

/* digest(algorithm, bytes), in hexadecimal. */
static mrb_value digest(mrb_state *mrb, mrb_value module)
{
    static const struct {
        const char *name;
        char *(*in_hex)(const uint8_t *, size_t, char *);
    } algorithms[] = {{"MD5", MD5Data},       {"SHA1", SHA1Data},     {"SHA256", SHA256Data},
                      {"SHA384", SHA384Data}, {"SHA512", SHA512Data}, {"CRC32", crc32_data}};
    const char *name, *data;
    mrb_int size;
    mrb_get_args(mrb, "zs", &name, &data, &size);
    char hex[SHA512_DIGEST_STRING_LENGTH];
    for (size_t i = 0; i < SL_COUNT_OF(algorithms); i++)
        if (strcmp(name, algorithms[i].name) == 0)
            return mrb_str_new_cstr(mrb, algorithms[i].in_hex((const uint8_t *)data, (size_t)size, hex));
    mrb_raisef(mrb, E_ARGUMENT_ERROR, "there is no digest %s", name);
    return module;
}

/* mruby runs text[i] without looking up String#[], which text.rb replaces. The linker sends that call here.
 */
#define sl_index_text __wrap_mrb_str_aref /* NOLINT: the linker chooses the name */
mrb_value sl_index_text(mrb_state *mrb, mrb_value text, mrb_value index, mrb_value length);
mrb_value sl_index_text(mrb_state *mrb, mrb_value text, mrb_value index, mrb_value length)
{
    (void)length;
    return mrb_funcall(mrb, text, "[]", 1, index);
}

void sl_define_natives(mrb_state *mrb)
{
    static const struct {
        const char *name;
        mrb_func_t function;
    } methods[] = {
        {"step", step},
        {"add_to_lesson", add_to_lesson},
        {"simulate", simulate},
        {"now", now},
        {"settings", settings},
        {"language_filters", language_filters},
        {"stop_at_error?", stops_at_error},
        {"take_interrupt", take_interrupt},
        {"pause", pause_for},
        {"width", width},
        {"write", write_out},
        {"flush", flush_out},
        {"escape", escape},
        {"unescape", unescape},
        {"java_text", java_text},
        {"found?", is_found},
        {"local_time", local_time},
        {"zone", zone},
        {"variable", variable},
        {"read_line", read_line},
        {"digest", digest},
        {"double_bytes", double_bytes},
        {"shortest_digits", shortest_digits},
    };
    struct RClass *module = mrb_define_module(mrb, "Native");
    for (size_t i = 0; i < SL_COUNT_OF(methods); i++)
        mrb_define_class_method(mrb, module, methods[i].name, methods[i].function, MRB_ARGS_ANY());
    sl_define_regexp(mrb, module);
}
