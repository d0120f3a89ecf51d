#include "store/files/shared_file.h"

static const sl_allocator *memory_of(const sl_shared_files *all)
{
    return &all->directory->env->memory;
}

sl_shared_file *sl_shared_file_at(sl_shared_files *all, const char *path, uint64_t id, bool outside)
{
    sl_shared_file *file = sl_map_find(&all->by_path, sl_text(path));
    if (file) {
        sl_shared_file_hold(file);
        return file;
    }
    size_t size = strlen(path) + 1;
    file = sl_alloc(memory_of(all), sizeof *file + size);
    if (!file || !sl_map_reserve(&all->by_path, memory_of(all))) {
        sl_free(memory_of(all), file);
        return NULL;
    }
    *file = (sl_shared_file){.all = all, .id = id, .holders = 1, .outside = outside};
    memcpy(file->path, path, size);
    sl_map_add(&all->by_path, sl_text(file->path), file);
    return file;
}

void sl_shared_file_drop(sl_shared_file *file)
{
    if (!file || --file->holders > 0)
        return;
    sl_shared_files *all = file->all;
    if (!file->outside && !file->stays)
        sl_directory_remove(all->directory, file->path);
    sl_map_remove(&all->by_path, sl_text(file->path));
    if (all->by_path.count == 0)
        sl_map_free(&all->by_path, memory_of(all));
    sl_free(memory_of(all), file);
}

void sl_shared_file_close(sl_shared_file *file)
{
    if (file)
        file->stays = true;
    sl_shared_file_drop(file);
}

/* A file that is not named as ours are is left alone. HBase's own names are as long, but random throughout.
 */
static bool is_wanted(const void *context, const char *path)
{
    const sl_shared_files *all = context;
    const char *name = strrchr(path, '/') + 1;
    bool ours = strlen(name) == 32 && strspn(name, "0123456789abcdef") == 32 && strspn(name, "0") >= 16;
    return !ours || sl_map_find(&all->by_path, sl_text(path));
}

sl_status sl_shared_files_remove_strays(sl_shared_files *all, sl_error *err)
{
    sl_path data;
    sl_status status = sl_directory_path(all->directory, &data, err, SL_DATA_NAME);
    if (status != SL_OK)
        return status;
    sl_remove_tree(all->directory->env, data.text, is_wanted, all);
    status = sl_directory_path(all->directory, &data, err, SL_DATA_NAME "/");
    return status == SL_OK ? sl_directory_prepare(all->directory, &data, err) : status;
}
