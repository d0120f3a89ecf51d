/* Reads hbase-site.xml: <configuration> of <property> with <name> and <value>, as elements or as attributes.
 */
#include <expat.h>

#include "src/schema/settings.h"
#include "store/bytes.h"
#include "store/env.h"

enum {
    LARGEST_FILE = 16 * 1024 * 1024,
};

typedef struct reader {
    XML_Parser parser;
    sl_settings *settings;
    sl_arena *arena;
    int depth;
    sl_buffer name, value;
    sl_buffer *collecting;
    const char *problem;
    bool out_of_memory;
} reader;

static void stop(reader *self, const char *problem)
{
    self->problem = problem;
    XML_StopParser(self->parser, XML_FALSE);
}

static sl_buffer *field_named(reader *self, const char *name)
{
    return strcmp(name, "name") == 0 ? &self->name : strcmp(name, "value") == 0 ? &self->value : NULL;
}

static void on_start(void *context, const char *element, const char **attributes)
{
    reader *self = context;
    self->depth++;
    self->collecting = self->depth == 3 ? field_named(self, element) : NULL;
    if (self->collecting)
        self->collecting->size = 0;
    if (self->depth == 1 && strcmp(element, "configuration") != 0)
        stop(self, "the outermost element is not <configuration>");
    if (self->depth != 2)
        return;
    if (strcmp(element, "property") != 0)
        stop(self, "only <property> may stand in <configuration>; includes are not followed");
    self->name.size = self->value.size = 0;
    for (; *attributes; attributes += 2)
        if (field_named(self, attributes[0]))
            sl_buffer_add(field_named(self, attributes[0]), sl_text(attributes[1]));
}

static void on_text(void *context, const char *text, int size)
{
    reader *self = context;
    if (self->collecting)
        sl_buffer_add(self->collecting, (sl_bytes){(const uint8_t *)text, (size_t)size});
}

static void on_end(void *context, const char *element)
{
    (void)element;
    reader *self = context;
    self->collecting = NULL;
    if (self->depth-- != 2 || self->problem)
        return;
    sl_bytes name = sl_bytes_trim(sl_buffer_bytes(&self->name));
    self->out_of_memory |= self->name.failed || self->value.failed ||
                           !sl_settings_set(self->settings, self->arena, name, sl_buffer_bytes(&self->value));
    if (name.size == 0)
        stop(self, "a <property> has no <name>");
}

static sl_status parse(reader *self, const sl_file *file, int size, sl_error *err)
{
    void *text = XML_GetBuffer(self->parser, size + 1);
    sl_status status = text ? sl_file_read(file, 0, text, (size_t)size, err) : sl_out_of_memory(err);
    if (status != SL_OK)
        return status;
    XML_SetUserData(self->parser, self);
    XML_SetElementHandler(self->parser, on_start, on_end);
    XML_SetCharacterDataHandler(self->parser, on_text);
    bool parsed = XML_ParseBuffer(self->parser, size, XML_TRUE) == XML_STATUS_OK;
    if (self->out_of_memory)
        return sl_out_of_memory(err);
    if (parsed)
        return SL_OK;
    return sl_fail(err, SL_ILLEGAL_ARGUMENT, "%s: line %lu: %s", file->path,
                   (unsigned long)XML_GetCurrentLineNumber(self->parser),
                   self->problem ? self->problem : XML_ErrorString(XML_GetErrorCode(self->parser)));
}

sl_status sl_settings_load_xml(sl_settings *settings, sl_arena *arena, const char *path, sl_error *err)
{
    sl_env env = sl_system_env();
    sl_file file;
    int64_t size;
    sl_status status = sl_file_open(&file, &env, path, &size, err);
    if (status != SL_OK)
        return status;
    reader self = {.parser = XML_ParserCreate(NULL),
                   .settings = settings,
                   .arena = arena,
                   .name = {.memory = arena->memory},
                   .value = {.memory = arena->memory}};
    if (size > LARGEST_FILE)
        status = sl_fail(err, SL_ILLEGAL_ARGUMENT, "%s is larger than 16 MiB", path);
    else
        status = self.parser ? parse(&self, &file, (int)size, err) : sl_out_of_memory(err);
    XML_ParserFree(self.parser);
    sl_buffer_free(&self.name);
    sl_buffer_free(&self.value);
    sl_file_close(&file);
    return status;
}
