#include "src/engine/cluster/snapshot_layout.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "src/engine/cluster/snapshot_manifest.h"

#define MARK_NAME ".scanlab"
#define UP_FROM_ARCHIVED_FILE "../../../../../../"

/* ---- hbase.rootdir ---- */

static bool is_free_or_marked(const char *path)
{
    DIR *listing = opendir(path);
    if (!listing)
        return errno == ENOENT;
    bool marked = false, real = false, empty = true;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        marked |= strcmp(entry->d_name, MARK_NAME) == 0;
        real |= strcmp(entry->d_name, "hbase.version") == 0;
        empty &= strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0;
    }
    closedir(listing);
    return empty || (marked && !real);
}

/* A path without `file:`, such as /hbase, is often meant for HDFS. */
static bool is_meant_for_here(const char *setting, const char *path)
{
    sl_path parent;
    if (path != setting || access(path, F_OK) == 0)
        return true;
    size_t size = (size_t)snprintf(parent.text, sizeof parent.text, "%s", path);
    while (size > 0 && size < sizeof parent.text && parent.text[size - 1] == '/')
        parent.text[--size] = '\0';
    char *slash = strrchr(parent.text, '/');
    if (slash)
        *slash = '\0';
    return access(parent.text, F_OK) == 0;
}

/* NULL if it is not ours to use. */
static const char *usable_root(const sl_catalog *catalog)
{
    const char *setting = catalog->settings->root_directory;
    const char *path = setting ? sl_local_path(setting) : NULL;
    bool usable = path && path[0] == '/' && !strstr(path, "${") && is_meant_for_here(setting, path) &&
                  is_free_or_marked(path);
    return usable ? path : NULL;
}

static bool is_no_link(const void *env, const char *path)
{
    struct stat about;
    return sl_path_stat(env, path, false, &about, NULL) != SL_OK || !S_ISLNK(about.st_mode);
}

static sl_status remove_links(const sl_directory *root, sl_error *err)
{
    static const char *const folders[] = {SL_SNAPSHOTS_FOLDER, SL_ARCHIVE_FOLDER};
    sl_status status = SL_OK;
    for (size_t i = 0; i < SL_COUNT_OF(folders) && !sl_failed(status); i++) {
        sl_path path;
        struct stat about;
        if ((status = sl_directory_path(root, &path, err, "%s", folders[i])) == SL_OK &&
            (status = sl_path_stat(root->env, path.text, false, &about, err)) == SL_OK &&
            S_ISDIR(about.st_mode))
            sl_remove_tree(root->env, path.text, is_no_link, root->env);
    }
    return status == SL_END ? SL_OK : status;
}

static sl_status write_file(const sl_directory *directory, const sl_path *path,
                            const ProtobufCMessage *message, sl_error *err)
{
    sl_buffer bytes = {.memory = &directory->env->memory};
    sl_file file = {0};
    if (message)
        sl_message_append(&bytes, message);
    sl_status status = bytes.failed ? sl_out_of_memory(err) : sl_directory_prepare(directory, path, err);
    if (status == SL_OK)
        status = sl_file_open_as(&file, directory->env, path->text, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW,
                                 err);
    if (status == SL_OK)
        status = sl_file_write(&file, 0, sl_buffer_bytes(&bytes), err);
    sl_file_close(&file);
    sl_buffer_free(&bytes);
    return status;
}

static bool hold_root(sl_directory *root, const sl_env *env, const char *path)
{
    sl_path mark;
    return sl_directory_hold(root, env, path, NULL) == SL_OK &&
           sl_directory_path(root, &mark, NULL, MARK_NAME) == SL_OK &&
           write_file(root, &mark, NULL, NULL) == SL_OK && remove_links(root, NULL) == SL_OK;
}

/* One that another server has, or that cannot be written, is done without. A real HBase may also have moved
 * in since the last time. */
const sl_directory *sl_take_snapshot_root(sl_catalog *catalog)
{
    sl_snapshots *snapshots = &catalog->snapshots;
    const sl_directory *own = catalog->host->directory;
    const char *path = snapshots->root_refused ? NULL : usable_root(catalog);
    if (path && (snapshots->root.path || hold_root(&snapshots->root, own->env, path)))
        return &snapshots->root;
    snapshots->root_refused = true;
    sl_directory_close(&snapshots->root);
    return own;
}

static bool has_root(const sl_catalog *catalog)
{
    return catalog->snapshots.root.path && usable_root(catalog);
}

void sl_leave_snapshot_root(sl_catalog *catalog)
{
    sl_directory *root = &catalog->snapshots.root;
    if (has_root(catalog) && catalog->host->directory->temporary)
        remove_links(root, NULL);
    sl_directory_close(root);
}

/* ---- A snapshot's files and links ---- */

static sl_status folder_in(const sl_directory *root, const char *name, sl_path *out, sl_error *err)
{
    return sl_directory_path(root, out, err, SL_SNAPSHOTS_FOLDER "/%s", name);
}

static sl_status check_is_absent(const sl_directory *root, const char *name, sl_error *err)
{
    sl_path path;
    sl_status status = folder_in(root, name, &path, err);
    if (status == SL_OK && (status = sl_path_stat(root->env, path.text, true, NULL, err)) == SL_OK)
        return sl_fail(err, SL_SNAPSHOT_EXISTS, "%s already exists, and is not this server's", path.text);
    return status == SL_END ? SL_OK : status;
}

sl_status sl_check_snapshot_place(sl_catalog *catalog, const char *name, sl_error *err)
{
    const sl_directory *root = sl_take_snapshot_root(catalog);
    sl_status status = check_is_absent(catalog->host->directory, name, err);
    return status == SL_OK ? check_is_absent(root, name, err) : status;
}

static sl_status make_link(const sl_directory *root, const char *within, const char *target, sl_error *err)
{
    sl_path path;
    sl_status status = sl_directory_path(root, &path, err, "%s", within);
    if (status == SL_OK)
        status = sl_directory_prepare(root, &path, err);
    if (status == SL_OK && root->env->symlink(root->env->context, target, path.text) != 0 && errno != EEXIST)
        return sl_fail_system(err, errno, "cannot create", path.text);
    return status;
}

/* Within the directory the links are relative, so that a copy of it stands alone. */
static sl_status link_files(const sl_directory *root, const sl_hbase_snapshot *described, sl_error *err)
{
    sl_status status = SL_OK;
    for (size_t i = 0; i < described->file_count && status == SL_OK; i++) {
        const sl_shared_file *file = described->files[i]->shared;
        bool relative = !file->outside && file->all->directory == root;
        sl_path target;
        snprintf(target.text, sizeof target.text, "%s%s", relative ? UP_FROM_ARCHIVED_FILE : "",
                 file->path + (relative ? strlen(root->path) + 1 : 0));
        status = make_link(root, described->files[i]->path, target.text, err);
    }
    return status;
}

static sl_status write_messages(const sl_directory *directory, const sl_snapshot *snapshot,
                                const sl_hbase_snapshot *described, sl_error *err)
{
    const char *names[] = {SL_DATA_MANIFEST_NAME, SL_SNAPSHOT_INFO_NAME};
    const ProtobufCMessage *messages[] = {&described->manifest.base, &snapshot->record->info->base};
    sl_status status = SL_OK;
    for (size_t i = 0; i < SL_COUNT_OF(names) && status == SL_OK; i++) {
        sl_path path;
        status =
            sl_directory_path(directory, &path, err, SL_SNAPSHOTS_FOLDER "/%s/%s", snapshot->name, names[i]);
        if (status == SL_OK)
            status = write_file(directory, &path, messages[i], err);
    }
    return status;
}

static sl_status lay_out(const sl_catalog *catalog, const sl_snapshot *snapshot,
                         const sl_hbase_snapshot *described, sl_error *err)
{
    const sl_directory *own = catalog->host->directory, *root = &catalog->snapshots.root;
    sl_status status = link_files(own, described, err);
    if (status == SL_OK)
        status = write_messages(own, snapshot, described, err);
    if (status != SL_OK || !has_root(catalog))
        return status;
    sl_path folder;
    if ((status = link_files(root, described, err)) == SL_OK)
        status = folder_in(own, snapshot->name, &folder, err);
    return status == SL_OK ? make_link(root, folder.text + strlen(own->path) + 1, folder.text, err) : status;
}

/* In the server's own directory it may be a file, if that was copied by something that follows links. */
static void remove_link(const sl_directory *root, bool is_own, const char *within)
{
    sl_path path;
    if (sl_directory_path(root, &path, NULL, "%s", within) != SL_OK)
        return;
    if (is_own || !is_no_link(root->env, path.text))
        root->env->remove(root->env->context, path.text);
    for (char *slash; (slash = strrchr(path.text, '/')) > path.text + strlen(root->path);) {
        *slash = '\0';
        struct stat about;
        if (sl_path_stat(root->env, path.text, false, &about, NULL) == SL_OK &&
            (!S_ISDIR(about.st_mode) || root->env->remove(root->env->context, path.text) != 0))
            break;
    }
}

static sl_status clear(const sl_catalog *catalog, const sl_snapshot *snapshot,
                       const sl_hbase_snapshot *described, sl_error *err)
{
    const sl_directory *own = catalog->host->directory, *roots[] = {own, &catalog->snapshots.root};
    sl_path folder;
    sl_status status = folder_in(own, snapshot->name, &folder, err);
    if (status != SL_OK)
        return status;
    sl_remove_tree(own->env, folder.text, NULL, NULL);
    /* What outlasted its record would pass for somebody else's, and block the name for good. */
    if ((status = sl_path_stat(own->env, folder.text, false, NULL, err)) != SL_END)
        return status == SL_OK ? sl_fail(err, SL_IO, "cannot remove %s", folder.text) : status;
    sl_directory_sync_name(own, &folder, NULL); /* or after a power cut it could be back */
    for (size_t r = 0, count = has_root(catalog) ? 2 : 1; r < count; r++) {
        remove_link(roots[r], r == 0, folder.text + strlen(own->path) + 1);
        for (size_t i = 0; i < described->file_count; i++)
            remove_link(roots[r], r == 0, described->files[i]->path);
    }
    return SL_OK;
}

static sl_status check_links(const sl_catalog *catalog, const sl_snapshot *snapshot,
                             const sl_hbase_snapshot *described, sl_error *err)
{
    const sl_directory *root = has_root(catalog) ? &catalog->snapshots.root : catalog->host->directory;
    sl_status status = SL_OK;
    for (size_t i = 0; i < described->file_count && status == SL_OK; i++) {
        sl_path path;
        status = sl_directory_path(root, &path, err, "%s", described->files[i]->path);
        if (status == SL_OK && (status = sl_path_stat(root->env, path.text, true, NULL, err)) == SL_END)
            return sl_fail(err, SL_CORRUPT_SNAPSHOT, "snapshot %s has lost its file %s", snapshot->name,
                           path.text);
    }
    return status;
}

static sl_status with_description(const sl_catalog *catalog, const sl_snapshot *snapshot,
                                  sl_status (*act)(const sl_catalog *, const sl_snapshot *,
                                                   const sl_hbase_snapshot *, sl_error *),
                                  sl_error *err)
{
    if (snapshot->record->folder)
        return SL_OK;
    sl_arena arena = {.memory = catalog->memory};
    sl_composer composer = SL_COMPOSER(&arena);
    sl_hbase_snapshot described;
    sl_describe_snapshot(composer, snapshot, &described);
    sl_status status = *composer.failed ? sl_out_of_memory(err) : act(catalog, snapshot, &described, err);
    sl_arena_free(&arena);
    return status;
}

sl_status sl_lay_out_snapshot(const sl_catalog *catalog, const sl_snapshot *snapshot, sl_error *err)
{
    return with_description(catalog, snapshot, lay_out, err);
}

sl_status sl_check_snapshot_layout(const sl_catalog *catalog, const sl_snapshot *snapshot, sl_error *err)
{
    return with_description(catalog, snapshot, check_links, err);
}

sl_status sl_clear_snapshot_layout(const sl_catalog *catalog, const sl_snapshot *snapshot, sl_error *err)
{
    return with_description(catalog, snapshot, clear, err);
}

sl_status sl_lay_out_snapshots_anew(sl_catalog *catalog, sl_error *err)
{
    const sl_snapshots *snapshots = &catalog->snapshots;
    const sl_directory *own = catalog->host->directory;
    sl_status status = own->temporary ? SL_OK : remove_links(own, err);
    for (size_t i = 0; i < snapshots->list.count && status == SL_OK; i++) {
        if (!snapshots->list.items[i]->record->folder)
            sl_take_snapshot_root(catalog);
        status = sl_lay_out_snapshot(catalog, snapshots->list.items[i], err);
    }
    return status;
}
