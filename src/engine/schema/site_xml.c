/* Reads hbase-site.xml: <configuration> of <property> with <name> and <value>, as elements or as attributes.
 */
#include <expat.h>

#include "src/engine/schema/settings.h"
#include "store/base/bytes.h"
#include "store/base/file.h"

enum {
    LARGEST_FILE = 16 * 1024 * 1024,
};

enum field {
    NAME,
    VALUE,
    FINAL,
    FIELD_COUNT
};

/* The rest only describe the property. */
static const char *const property_parts[] = {"name", "value", "final", "description", "source", "tag"};

typedef struct reader {
    XML_Parser parser;
    sl_settings *settings;
    sl_settings final; /* keys that a later property cannot change */
    sl_arena *arena;
    int depth, properties;
    sl_buffer fields[FIELD_COUNT];
    bool seen[FIELD_COUNT];
    sl_buffer *collecting;
    const char *problem;
    bool out_of_memory;
} reader;

static void stop(reader *self, const char *problem)
{
    self->problem = problem;
    XML_StopParser(self->parser, XML_FALSE);
}

/* NULL for a part whose text is not needed. Hadoop would pass over a misspelt part, and so drop the setting.
 */
static sl_buffer *begin_part(reader *self, const char *name)
{
    size_t part = 0;
    while (part < SL_COUNT_OF(property_parts) && strcmp(name, property_parts[part]) != 0)
        part++;
    if (part == SL_COUNT_OF(property_parts))
        stop(self, "a <property> holds only name, value, final, description, source and tag, in lower case");
    if (part >= FIELD_COUNT)
        return NULL;
    if (self->seen[part])
        stop(self, "a <property> holds only one name and one value");
    self->seen[part] = true;
    return &self->fields[part];
}

static void begin_property(reader *self, const char **attributes)
{
    for (int i = 0; i < FIELD_COUNT; i++) {
        self->fields[i].size = 0;
        self->seen[i] = false;
    }
    for (; *attributes; attributes += 2) {
        sl_buffer *field = begin_part(self, attributes[0]);
        if (field)
            sl_buffer_add(field, sl_text(attributes[1]));
    }
}

static void on_start(void *context, const char *element, const char **attributes)
{
    reader *self = context;
    self->depth++;
    if (self->depth == 1 && strcmp(element, "configuration") != 0)
        stop(self, "the outermost element is not <configuration>");
    else if (self->depth == 2 && strcmp(element, "property") != 0)
        stop(self, "only <property> may stand in <configuration>; includes are not followed");
    else if (self->depth == 2)
        begin_property(self, attributes);
    else if (self->depth == 3)
        self->collecting = begin_part(self, element);
    else if (self->collecting)
        stop(self, "a name or value holds only text");
}

static void on_text(void *context, const char *text, int size)
{
    reader *self = context;
    if (self->collecting)
        sl_buffer_add(self->collecting, (sl_bytes){(const uint8_t *)text, (size_t)size});
}

/* As in Hadoop, an empty value sets nothing. False when memory has run out. */
static bool set_property(reader *self, sl_bytes name)
{
    sl_bytes value = sl_buffer_bytes(&self->fields[VALUE]);
    if (self->fields[NAME].failed || self->fields[VALUE].failed || self->fields[FINAL].failed ||
        !sl_arena_keep(self->arena, &name))
        return false;
    if (value.size > 0 && !sl_settings_get(&self->final, (const char *)name.data) &&
        !sl_settings_set(self->settings, self->arena, name, value))
        return false;
    return !sl_bytes_equal(sl_buffer_bytes(&self->fields[FINAL]), sl_text("true")) ||
           sl_settings_set(&self->final, self->arena, name, value);
}

static void on_end(void *context, const char *element)
{
    (void)element;
    reader *self = context;
    self->collecting = NULL;
    if (self->depth-- != 2 || self->problem)
        return;
    sl_bytes name = sl_bytes_trim(sl_buffer_bytes(&self->fields[NAME]));
    self->out_of_memory |= !set_property(self, name);
    if (name.size == 0)
        stop(self, "a <property> has no <name>");
    else if (++self->properties > SL_MAX_SETTINGS)
        stop(self, "there can be at most 10000 settings");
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
    reader self = {.parser = XML_ParserCreate(NULL), .settings = settings, .arena = arena};
    for (int i = 0; i < FIELD_COUNT; i++)
        self.fields[i].memory = arena->memory;
    if (size > LARGEST_FILE)
        status = sl_fail(err, SL_ILLEGAL_ARGUMENT, "%s is larger than 16 MiB", path);
    else
        status = self.parser ? parse(&self, &file, (int)size, err) : sl_out_of_memory(err);
    XML_ParserFree(self.parser);
    for (int i = 0; i < FIELD_COUNT; i++)
        sl_buffer_free(&self.fields[i]);
    sl_vector_free(arena->memory, &self.final);
    sl_file_close(&file);
    return status;
}
