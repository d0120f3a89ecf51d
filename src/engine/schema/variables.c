/* ${name} in a setting's value, as Hadoop's Configuration replaces it. */
#include <limits.h>
#include <pwd.h>
#include <stdlib.h>
#include <unistd.h>

#include "src/engine/schema/settings.h"
#include "store/base/bytes.h"

enum {
    MOST_REPLACEMENTS = 19,        /* in one value */
    MOST_BYTES = 16 * 1024 * 1024, /* that replace variables, in all values */
};

typedef struct expansion {
    sl_setting *by_key; /* as they were given */
    size_t count, bytes;
    sl_buffer text, name, next;
    char scratch[PATH_MAX];
} expansion;

static int key_order(const void *a, const void *b)
{
    return strcmp(((const sl_setting *)a)->key, ((const sl_setting *)b)->key);
}

/* NAME, NAME-default for when it is unset, or NAME:-default for when it is unset or empty. */
static const char *from_environment(char *name)
{
    char *dash = strchr(name, '-');
    if (!dash)
        return getenv(name);
    bool also_empty = dash > name && dash[-1] == ':';
    dash[also_empty ? -1 : 0] = '\0';
    const char *value = getenv(name);
    return value && (*value || !also_empty) ? value : dash + 1;
}

static const char *java_property(expansion *self, const char *name)
{
    static const sl_setting fixed[] = {{"file.separator", "/"},
                                       {"java.io.tmpdir", "/tmp"},
                                       {"line.separator", "\n"},
                                       {"path.separator", ":"}};
    const sl_setting *found =
        bsearch(&(sl_setting){.key = name}, fixed, SL_COUNT_OF(fixed), sizeof *fixed, key_order);
    if (found)
        return found->value;
    if (strcmp(name, "user.dir") == 0)
        return getcwd(self->scratch, sizeof self->scratch);
    bool home = strcmp(name, "user.home") == 0;
    struct passwd entry, *user = NULL;
    if (home || strcmp(name, "user.name") == 0)
        getpwuid_r(getuid(), &entry, self->scratch, sizeof self->scratch, &user);
    if (!user)
        return NULL;
    return home ? user->pw_dir : user->pw_name;
}

static const char *look_up(expansion *self, char *name)
{
    const sl_setting *set =
        bsearch(&(sl_setting){.key = name}, self->by_key, self->count, sizeof *set, key_order);
    if (set)
        return set->value;
    return strncmp(name, "env.", 4) == 0 ? from_environment(name + 4) : java_property(self, name);
}

/* The first "${name}" whose name has no space and no dollar, so that of nested ones the inner goes first. */
static const char *find_variable(const char *text, size_t *name_size)
{
    for (; (text = strstr(text, "${")); text += 2) {
        *name_size = strcspn(text + 2, "} $");
        if (*name_size > 0 && text[2 + *name_size] == '}')
            return text;
    }
    return NULL;
}

/* It ends at the first variable that has no value. Hadoop fails on a value that never comes to an end, but
 * only when that is read; here it stays as it was, and so is refused only if it is needed. */
static sl_status expand(expansion *self, sl_setting *setting, sl_arena *arena, sl_error *err)
{
    const char *text = setting->value, *variable;
    size_t size;
    for (int replaced = 0; (variable = find_variable(text, &size)); replaced++) {
        self->name.size = self->next.size = 0;
        sl_buffer_printf(&self->name, "%.*s", (int)size, variable + 2);
        if (self->name.failed)
            return sl_out_of_memory(err);
        const char *value = look_up(self, (char *)self->name.data);
        if (!value)
            break;
        if (replaced == MOST_REPLACEMENTS)
            return SL_OK;
        if ((self->bytes += strlen(value)) > MOST_BYTES)
            return sl_fail(err, SL_ILLEGAL_ARGUMENT,
                           "with %s the settings' variables come to more than 16 MiB", setting->key);
        sl_buffer_printf(&self->next, "%.*s%s%s", (int)(variable - text), text, value, variable + size + 3);
        if (self->next.failed)
            return sl_out_of_memory(err);
        sl_buffer_swap(&self->text, &self->next);
        text = (const char *)self->text.data;
    }
    sl_bytes kept = sl_text(text);
    if (text != setting->value && !sl_arena_keep(arena, &kept))
        return sl_out_of_memory(err);
    setting->value = (const char *)kept.data;
    return SL_OK;
}

sl_status sl_settings_expand(sl_settings *settings, sl_arena *arena, sl_error *err)
{
    if (settings->count == 0)
        return SL_OK;
    sl_buffer empty = {.memory = arena->memory};
    expansion self = {sl_duplicate(arena->memory, settings->items, settings->count * sizeof(sl_setting)),
                      settings->count, .text = empty, .name = empty, .next = empty};
    if (!self.by_key)
        return sl_out_of_memory(err);
    qsort(self.by_key, self.count, sizeof *self.by_key, key_order);
    sl_status status = SL_OK;
    for (size_t i = 0; i < settings->count && status == SL_OK; i++)
        status = expand(&self, &settings->items[i], arena, err);
    sl_free(arena->memory, self.by_key);
    sl_buffer_free(&self.text);
    sl_buffer_free(&self.name);
    sl_buffer_free(&self.next);
    return status;
}
