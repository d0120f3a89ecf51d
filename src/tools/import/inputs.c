#include "src/tools/import/inputs.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

static sl_status add(sl_import_inputs *inputs, const char *path, int64_t size, sl_error *err)
{
    inputs->size += size;
    return sl_vector_push(&sl_system_allocator, &inputs->files, (sl_import_input){path, size})
               ? SL_OK
               : sl_out_of_memory(err);
}

/* Hadoop passes over these, such as _SUCCESS and .part-0.crc. */
static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.' && entry->d_name[0] != '_';
}

static sl_status add_entry(sl_import_inputs *inputs, const char *directory, const char *name, sl_error *err)
{
    size_t size = strlen(directory) + strlen(name) + sizeof "/";
    char *path = sl_arena_alloc(&inputs->paths, size);
    if (!path)
        return sl_out_of_memory(err);
    snprintf(path, size, "%s/%s", directory, name);
    struct stat about;
    if (stat(path, &about) != 0)
        return sl_fail_system(err, errno, "cannot open", path);
    if (!S_ISREG(about.st_mode))
        return sl_fail(err, SL_IO, "%s is not a file, and the input directory may hold only files", path);
    return add(inputs, path, about.st_size, err);
}

static sl_status add_directory(sl_import_inputs *inputs, const char *path, sl_error *err)
{
    struct dirent **entries;
    int count = scandir(path, &entries, is_visible, alphasort);
    if (count < 0)
        return sl_fail_system(err, errno, "cannot list", path);
    sl_status status = count > 0 ? SL_OK : sl_fail(err, SL_IO, "%s holds no files to import", path);
    for (int i = 0; i < count; i++) {
        if (status == SL_OK)
            status = add_entry(inputs, path, entries[i]->d_name, err);
        free(entries[i]);
    }
    free(entries);
    return status;
}

sl_status sl_import_inputs_find(sl_import_inputs *inputs, const char *path, sl_error *err)
{
    *inputs = (sl_import_inputs){.paths = {.memory = &sl_system_allocator}};
    struct stat about = {0};
    if (strcmp(path, "-") != 0 && stat(path, &about) != 0)
        return sl_fail_system(err, errno, "cannot open", path);
    if (S_ISDIR(about.st_mode))
        return add_directory(inputs, path, err);
    return add(inputs, path, S_ISREG(about.st_mode) ? about.st_size : 0, err);
}

void sl_import_inputs_free(sl_import_inputs *inputs)
{
    sl_vector_free(&sl_system_allocator, &inputs->files);
    sl_arena_free(&inputs->paths);
}
