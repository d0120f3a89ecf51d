/* Reads hbase-site.xml as Hadoop's Configuration does. That looks only at elements' local names, wherever
 * they stand, and passes over every element and attribute that it does not know. */
#include <expat.h>
#include <iconv.h>
#include <stdio.h>
#include <sys/stat.h>

#include "src/engine/schema/settings.h"
#include "store/base/bytes.h"
#include "store/base/file.h"

enum {
    MOST_BYTES = 16 * 1024 * 1024, /* in a file and all that it includes */
    MOST_FILES = 1000,
    MOST_DEPTH = 16,
};

typedef struct reader {
    sl_settings *settings, *final;
    sl_arena *arena;
    sl_error *err;
    sl_status status;
    const char *first_path; /* includes are relative to it, also those of an included file */
    int64_t bytes;
    int files, depth, properties;
    bool has_configuration;

    struct source *source;
    sl_buffer text; /* since the start of the last name, value or the like */
    sl_buffer name, value;
    bool has_value, is_final;
} reader;

typedef struct source {
    XML_Parser parser;
    char encoding[40];   /* one that expat does not know */
    const char *missing; /* the file that the open include names, if it is not there */
    bool in_fallback;
} source;

static void stop(reader *self, sl_status status)
{
    if (self->status == SL_OK && status != SL_OK) {
        self->status = status;
        XML_StopParser(self->source->parser, XML_FALSE);
    }
}

#define refuse(self, ...) stop(self, sl_fail((self)->err, SL_ILLEGAL_ARGUMENT, __VA_ARGS__))

static bool is_named(const char *qualified, const char *name)
{
    const char *local = strrchr(qualified, ':');
    return strcmp(local ? local + 1 : qualified, name) == 0;
}

static const char *attribute(const char **attributes, const char *name)
{
    while (*attributes && !is_named(*attributes, name))
        attributes += 2;
    return *attributes ? attributes[1] : NULL;
}

/* The path that `reference` means in the file `base`. NULL after a failure. */
static const char *resolve(reader *self, const char *base, const char *reference)
{
    if (strncmp(reference, "file://localhost/", 17) == 0)
        reference += 16;
    else if (strncmp(reference, "file:///", 8) == 0)
        reference += 7;
    else if (strncmp(reference, "file:", 5) == 0 && strncmp(reference, "file://", 7) != 0)
        reference += 5;
    else if (strstr(reference, "://")) {
        refuse(self, "only local files can be included, not %s", reference);
        return NULL;
    }
    const char *slash = *reference == '/' ? NULL : strrchr(base, '/');
    size_t folder = slash ? (size_t)(slash + 1 - base) : 0;
    char *path = sl_arena_alloc(self->arena, folder + strlen(reference) + 1);
    if (path)
        sl_copy(sl_copy((uint8_t *)path, base, folder), reference, strlen(reference) + 1);
    else
        stop(self, sl_out_of_memory(self->err));
    return path;
}

static sl_status read_source(reader *self, const char *path, const char *entity_context);

static void include(reader *self, const char *reference)
{
    const char *path = resolve(self, self->first_path, reference);
    struct stat about;
    if (path && stat(path, &about) == 0)
        stop(self, read_source(self, path, NULL));
    else
        self->source->missing = path;
}

static void begin_property(reader *self, const char **attributes)
{
    const char *name = attribute(attributes, "name"), *value = attribute(attributes, "value");
    const char *final = attribute(attributes, "final");
    stop(self, sl_buffer_set(&self->name, sl_text(name ? name : ""), self->err));
    stop(self, sl_buffer_set(&self->value, sl_text(value ? value : ""), self->err));
    self->has_value = value != NULL;
    self->is_final = final && strcmp(final, "true") == 0;
}

static void end_property(reader *self)
{
    sl_bytes name = sl_buffer_bytes(&self->name), value = sl_buffer_bytes(&self->value);
    if (name.size == 0 || (self->source->in_fallback && !self->source->missing))
        return;
    if (++self->properties > SL_MAX_SETTINGS) {
        refuse(self, "there can be at most %d settings", SL_MAX_SETTINGS);
        return;
    }
    bool kept = sl_arena_keep(self->arena, &name);
    if (kept && self->has_value && !sl_settings_get(self->final, (const char *)name.data))
        kept = sl_settings_set(self->settings, self->arena, name, value);
    if (!kept || (self->is_final && !sl_settings_set(self->final, self->arena, name, sl_text(""))))
        stop(self, sl_out_of_memory(self->err));
}

static void on_start(void *context, const char *element, const char **attributes)
{
    reader *self = context;
    if (self->status != SL_OK)
        return;
    self->has_configuration |= is_named(element, "configuration");
    self->source->in_fallback |= is_named(element, "fallback");
    if (is_named(element, "property"))
        begin_property(self, attributes);
    else if (is_named(element, "include") && attribute(attributes, "href"))
        include(self, attribute(attributes, "href"));
    else if (is_named(element, "name") || is_named(element, "value") || is_named(element, "final"))
        self->text.size = 0;
}

static void on_text(void *context, const char *text, int size)
{
    sl_buffer_add(&((reader *)context)->text, (sl_bytes){(const uint8_t *)text, (size_t)size});
}

/* A name is trimmed, and a value is not. An empty <value> sets nothing. */
static void on_end(void *context, const char *element)
{
    reader *self = context;
    source *from = self->source;
    sl_bytes text = sl_buffer_bytes(&self->text);
    if (self->status != SL_OK)
        return;
    if (self->text.failed) {
        stop(self, sl_out_of_memory(self->err));
    } else if (is_named(element, "name") && text.size > 0) {
        stop(self, sl_buffer_set(&self->name, sl_bytes_trim(text), self->err));
    } else if (is_named(element, "value") && text.size > 0) {
        stop(self, sl_buffer_set(&self->value, text, self->err));
        self->has_value = true;
    } else if (is_named(element, "final")) {
        self->is_final = sl_bytes_equal(text, sl_text("true"));
    } else if (is_named(element, "property")) {
        end_property(self);
    } else if (is_named(element, "include")) {
        if (from->missing && !from->in_fallback)
            refuse(self, "%s is missing, and its include has no fallback", from->missing);
        from->missing = NULL;
        from->in_fallback = false;
    }
}

static int on_external_entity(XML_Parser parser, const char *context, const char *base, const char *system_id,
                              const char *public_id)
{
    (void)public_id;
    reader *self = XML_GetUserData(parser);
    const char *path = resolve(self, base, system_id);
    if (path)
        stop(self, read_source(self, path, context));
    return self->status == SL_OK;
}

static void on_skipped_entity(void *context, const char *name, int is_parameter)
{
    if (!is_parameter)
        refuse((reader *)context, "the entity &%s; must be declared in the file itself", name);
}

static int on_unknown_encoding(void *context, const char *name, XML_Encoding *unused)
{
    (void)unused;
    source *from = context;
    snprintf(from->encoding, sizeof from->encoding, "%s", name);
    return XML_STATUS_ERROR;
}

sl_status sl_convert_to_utf8(const char *encoding, sl_buffer *text, sl_error *err)
{
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return sl_fail(err, SL_ILLEGAL_ARGUMENT, "the encoding %s is unknown", encoding);
    sl_buffer converted = {.memory = text->memory};
    size_t left = text->size, room = 4 * left;
    char *from = (char *)text->data, *to = (char *)sl_buffer_extend(&converted, room);
    bool whole = to && iconv(converter, &from, &left, &to, &room) != (size_t)-1;
    iconv_close(converter);
    converted.size -= to ? room : 0;
    sl_buffer_swap(text, &converted);
    sl_buffer_free(&converted);
    if (!to)
        return sl_out_of_memory(err);
    return whole ? SL_OK : sl_fail(err, SL_ILLEGAL_ARGUMENT, "the text is not in %s, as it says", encoding);
}

/* `encoding`, if not NULL, overrides the one that the text declares. */
static sl_status parse(reader *self, const char *path, sl_buffer *text, const char *encoding,
                       const char *entity_context)
{
    source *outer = self->source, from = {0};
    from.parser = entity_context ? XML_ExternalEntityParserCreate(outer->parser, entity_context, encoding)
                                 : XML_ParserCreate(encoding);
    if (!from.parser || !XML_SetBase(from.parser, path)) {
        XML_ParserFree(from.parser);
        return sl_out_of_memory(self->err);
    }
    XML_SetUserData(from.parser, self);
    XML_SetElementHandler(from.parser, on_start, on_end);
    XML_SetCharacterDataHandler(from.parser, on_text);
    XML_SetExternalEntityRefHandler(from.parser, on_external_entity);
    XML_SetSkippedEntityHandler(from.parser, on_skipped_entity);
    XML_SetUnknownEncodingHandler(from.parser, on_unknown_encoding, &from);
    self->source = &from;
    bool parsed =
        XML_Parse(from.parser, (const char *)text->data, (int)text->size, XML_TRUE) == XML_STATUS_OK;
    sl_status status = self->status;
    self->source = outer;
    self->status = SL_OK; /* the outer parser is yet to be stopped */
    if (from.encoding[0])
        status = sl_convert_to_utf8(from.encoding, text, self->err);
    else if (!parsed && status == SL_OK)
        status =
            sl_fail(self->err, SL_ILLEGAL_ARGUMENT, "%s", XML_ErrorString(XML_GetErrorCode(from.parser)));
    if (status != SL_OK && self->depth < 3) /* the message has no room for a longer chain */
        sl_error_prefix(self->err, "%s: line %lu", path,
                        (unsigned long)XML_GetCurrentLineNumber(from.parser));
    XML_ParserFree(from.parser);
    return status == SL_OK && from.encoding[0] ? parse(self, path, text, "UTF-8", entity_context) : status;
}

static sl_status read_source(reader *self, const char *path, const char *entity_context)
{
    if (self->depth > MOST_DEPTH || ++self->files > MOST_FILES)
        return sl_fail(self->err, SL_ILLEGAL_ARGUMENT,
                       "includes go more than %d deep or name more than %d files, at %s", MOST_DEPTH,
                       MOST_FILES, path);
    sl_env env = sl_system_env();
    sl_file file;
    int64_t size;
    sl_status status = sl_file_open(&file, &env, path, &size, self->err);
    if (status != SL_OK)
        return status;
    sl_buffer text = {.memory = self->arena->memory};
    if ((self->bytes += size) > MOST_BYTES)
        status = sl_fail(self->err, SL_ILLEGAL_ARGUMENT, "with %s the settings are larger than 16 MiB", path);
    else if (sl_buffer_extend(&text, (size_t)size))
        status = sl_file_read(&file, 0, text.data, text.size, self->err);
    else
        status = sl_out_of_memory(self->err);
    sl_file_close(&file);
    self->depth++;
    if (status == SL_OK)
        status = parse(self, path, &text, NULL, entity_context);
    self->depth--;
    sl_buffer_free(&text);
    return status;
}

sl_status sl_settings_load_xml(sl_settings *settings, sl_settings *final, sl_arena *arena, const char *path,
                               sl_error *err)
{
    sl_buffer empty = {.memory = arena->memory};
    reader self = {settings,           final,         arena,         err,
                   .first_path = path, .text = empty, .name = empty, .value = empty};
    sl_status status = read_source(&self, path, NULL);
    if (status == SL_OK && !self.has_configuration && self.properties == 0)
        status = sl_fail(err, SL_ILLEGAL_ARGUMENT, "%s has no <configuration> and no <property>", path);
    sl_buffer_free(&self.text);
    sl_buffer_free(&self.name);
    sl_buffer_free(&self.value);
    return status;
}
