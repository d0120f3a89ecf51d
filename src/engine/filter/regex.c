#include "src/engine/filter/regex.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

enum {
    MATCH_LIMIT = 10 * 1000 * 1000,
    HEAP_LIMIT_KB = 64 * 1024,
    PARENTHESES_LIMIT = 4 * SL_FILTER_MAX_NESTING, /* a nested class takes three */
    MOST_COMPILED = 256 * 1024 * 1024, /* in one filter: a dozen bytes of text can compile to 64 KB */
};

typedef struct sl_regex_engine {
    pcre2_general_context *memory;
    pcre2_compile_context *compiling;
    pcre2_match_context *limits;
    pcre2_match_data *match;
    sl_buffer text;
    size_t compiled_size;
} engine;

struct sl_regex {
    engine *engine;
    pcre2_code *code;
    sl_bytes pattern;
    int32_t flags;
    sl_charset charset;
    sl_java_dialect dialect;
    bool is_substring;
};

static void *allocate(size_t size, void *memory)
{
    return sl_alloc(memory, size);
}

static void deallocate(void *allocation, void *memory)
{
    sl_free(memory, allocation);
}

static void engine_free(void *thing)
{
    engine *self = thing;
    pcre2_match_data_free(self->match);
    pcre2_match_context_free(self->limits);
    pcre2_compile_context_free(self->compiling);
    pcre2_general_context_free(self->memory);
    sl_buffer_free(&self->text);
}

static sl_status engine_new(sl_filter_builder *builder, sl_error *err)
{
    engine *self = sl_filter_builder_alloc(builder, 1, sizeof *self);
    if (!self)
        return sl_out_of_memory(err);
    self->text.memory = builder->arena.memory;
    sl_status status = sl_filter_builder_adopt(builder, engine_free, self, err);
    if (status != SL_OK)
        return status;
    self->memory = pcre2_general_context_create(allocate, deallocate, (void *)builder->arena.memory);
    if (!self->memory)
        return sl_out_of_memory(err);
    self->compiling = pcre2_compile_context_create(self->memory);
    self->limits = pcre2_match_context_create(self->memory);
    self->match = pcre2_match_data_create(1, self->memory);
    if (!self->compiling || !self->limits || !self->match)
        return sl_out_of_memory(err);
    pcre2_set_parens_nest_limit(self->compiling, PARENTHESES_LIMIT);
    pcre2_set_match_limit(self->limits, MATCH_LIMIT);
    pcre2_set_heap_limit(self->limits, HEAP_LIMIT_KB);
    builder->regex_engine = self;
    return SL_OK;
}

static sl_status fail_with_code(sl_status status, int code, sl_error *err)
{
    PCRE2_UCHAR reason[128];
    if (code == PCRE2_ERROR_HEAP_FAILED || code == PCRE2_ERROR_NOMEMORY)
        return sl_out_of_memory(err);
    pcre2_get_error_message(code, reason, sizeof reason);
    return sl_fail(err, status, "%s", (const char *)reason);
}

static void code_free(void *code)
{
    pcre2_code_free(code);
}

static sl_status compile(sl_regex *regex, sl_error *err)
{
    sl_buffer *text = &regex->engine->text;
    sl_status status = SL_OK;
    sl_buffer_clear(text);
    sl_buffer_reserve(text, 0); /* PCRE2 wants a pointer even for an empty pattern */
    if (regex->is_substring)
        sl_java_text(text, regex->pattern);
    else
        status = sl_java_pattern_translate(regex->pattern, regex->flags, regex->dialect, text, err);
    if (status != SL_OK || text->failed)
        return text->failed ? sl_out_of_memory(err) : status;

    uint32_t options = PCRE2_UTF | (regex->is_substring ? PCRE2_LITERAL | PCRE2_CASELESS : PCRE2_DOTALL);
    int code = 0;
    PCRE2_SIZE offset = 0;
    regex->code = pcre2_compile(text->data, text->size, options, &code, &offset, regex->engine->compiling);
    if (regex->code)
        return SL_OK;
    bool java_refuses =
        code == PCRE2_ERROR_UNKNOWN_UNICODE_PROPERTY || code == PCRE2_ERROR_DUPLICATE_SUBPATTERN_NAME;
    return fail_with_code(java_refuses ? SL_PATTERN_SYNTAX : SL_UNSUPPORTED, code, err);
}

static sl_status name_pattern(sl_bytes pattern, sl_status status, sl_error *err)
{
    sl_error_prefix(err, "pattern '%s'", sl_show(pattern).text);
    return status;
}

static sl_status build(sl_filter_builder *builder, sl_regex wanted, const sl_regex **out, sl_error *err)
{
    sl_status status = builder->regex_engine ? SL_OK : engine_new(builder, err);
    if (status != SL_OK)
        return status;
    sl_regex *regex = sl_filter_builder_alloc(builder, 1, sizeof *regex);
    if (!regex)
        return sl_out_of_memory(err);
    *regex = wanted;
    regex->engine = builder->regex_engine;
    status = compile(regex, err);
    if (status != SL_OK)
        return name_pattern(regex->pattern, status, err);
    *out = regex;
    size_t size = 0;
    pcre2_pattern_info(regex->code, PCRE2_INFO_SIZE, &size);
    regex->engine->compiled_size += size;
    status = sl_filter_builder_adopt(builder, code_free, regex->code, err);
    if (status == SL_OK && regex->engine->compiled_size > MOST_COMPILED)
        return sl_fail(err, SL_UNSUPPORTED, "a filter's regular expressions compile to more than 256 MB");
    return status;
}

sl_status sl_regex_compile(sl_filter_builder *builder, sl_bytes pattern, sl_regex_syntax syntax,
                           const sl_regex **out, sl_error *err)
{
    sl_regex wanted = {.pattern = pattern,
                       .flags =
                           SL_JAVA_DOTALL | (syntax == SL_REGEX_JAVA_NO_CASE ? SL_JAVA_CASE_INSENSITIVE : 0),
                       .is_substring = syntax == SL_REGEX_SUBSTRING,
                       .dialect = SL_JAVA_VIA_CLIENT};
    return build(builder, wanted, out, err);
}

sl_status sl_regex_compile_with_flags(sl_filter_builder *builder, sl_bytes pattern, int32_t flags,
                                      sl_java_dialect dialect, sl_charset charset, const sl_regex **out,
                                      sl_error *err)
{
    return build(builder,
                 (sl_regex){.pattern = pattern, .flags = flags, .dialect = dialect, .charset = charset}, out,
                 err);
}

sl_status sl_regex_find(const sl_regex *regex, sl_bytes subject, bool *found, sl_error *err)
{
    engine *shared = regex->engine;
    if (subject.size == 0) {
        subject = sl_text("");
    } else if (!sl_is_ascii(subject)) {
        sl_buffer_clear(&shared->text);
        sl_java_text_from(&shared->text, regex->charset, subject);
        if (shared->text.failed)
            return sl_out_of_memory(err);
        subject = sl_buffer_bytes(&shared->text);
    }
    int result = pcre2_match(regex->code, subject.data, subject.size, 0, PCRE2_NO_UTF_CHECK, shared->match,
                             shared->limits);
    *found = result >= 0;
    if (*found || result == PCRE2_ERROR_NOMATCH)
        return SL_OK;
    return name_pattern(regex->pattern, fail_with_code(SL_DO_NOT_RETRY, result, err), err);
}
