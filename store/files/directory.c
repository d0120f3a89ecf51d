#include "store/files/directory.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "store/base/buffer.h"
#include "store/base/guest.h"

void sl_remove_tree(const sl_env *env, const char *path, bool (*keep)(const void *context, const char *path),
                    const void *context)
{
    struct stat about;
    if (lstat(path, &about) != 0)
        return;
    struct dirent **entries = NULL; /* all at once, so that no descriptor stays open at any depth */
    int count = S_ISDIR(about.st_mode) ? scandir(path, &entries, NULL, NULL) : 0;
    for (int i = 0; i < count; free(entries[i++])) {
        sl_buffer below = {.memory = &sl_system_allocator};
        sl_buffer_printf(&below, "%s/%s", path, entries[i]->d_name);
        if (!below.failed && strcmp(entries[i]->d_name, ".") != 0 && strcmp(entries[i]->d_name, "..") != 0)
            sl_remove_tree(env, (const char *)below.data, keep, context);
        sl_buffer_free(&below);
    }
    free((void *)entries);
    if (S_ISDIR(about.st_mode) || !(keep && keep(context, path)))
        env->remove(env->context, path);
}

static bool lies_below(const void *top, const char *path)
{
    return strcmp(path, top) != 0;
}

void sl_directory_remove(const sl_directory *directory, const char *path)
{
    const sl_env *env = directory->env;
    sl_path folder;
    snprintf(folder.text, sizeof folder.text, "%s", path);
    sl_remove_tree(env, path, lies_below, folder.text);
    const char *data_end = folder.text + strlen(directory->path) + strlen("/" SL_DATA_NAME);
    for (char *slash; (slash = strrchr(folder.text, '/')) > data_end;) {
        *slash = '\0';
        if (env->remove(env->context, folder.text) != 0 && errno != ENOENT)
            break;
    }
}

static sl_status join(sl_path *out, const char *folder, const char *name, sl_error *err)
{
    if ((size_t)snprintf(out->text, sizeof out->text, "%s/%s", folder, name) >= sizeof out->text)
        return sl_fail_system(err, ENAMETOOLONG, "cannot use", out->text);
    return SL_OK;
}

sl_status sl_directory_path(const sl_directory *directory, sl_path *out, sl_error *err, const char *format,
                            ...)
{
    sl_path within;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(within.text, sizeof within.text, format, arguments); /* if this is cut short, join() fails */
    va_end(arguments);
    return join(out, directory->path, within.text, err);
}

/* The directories that end at each slash after the first `known` characters. */
static sl_status make_parents(const sl_env *env, sl_path path, size_t known, sl_error *err)
{
    for (char *slash = path.text + known; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        if (env->mkdir(env->context, path.text) != 0 && errno != EEXIST)
            return sl_fail_system(err, errno, "cannot create", path.text);
    }
    return SL_OK;
}

sl_status sl_directory_prepare(const sl_directory *directory, const sl_path *path, sl_error *err)
{
    return make_parents(directory->env, *path, strlen(directory->path), err);
}

static sl_status sync_listing(const sl_env *env, const char *path, sl_error *err)
{
    sl_file opened;
    sl_status status = sl_file_open_as(&opened, env, path, O_RDONLY | O_DIRECTORY, err);
    if (status == SL_OK)
        status = sl_file_sync(&opened, err);
    sl_file_close(&opened);
    return status;
}

sl_status sl_directory_sync_name(const sl_directory *directory, const sl_path *path, sl_error *err)
{
    sl_path parent = *path;
    sl_status status = SL_OK;
    while (!directory->temporary && status == SL_OK && strlen(parent.text) > strlen(directory->path)) {
        *strrchr(parent.text, '/') = '\0';
        status = sync_listing(directory->env, parent.text, err);
    }
    return status;
}

/* Closing alone would leave the lock to a child that has just been forked. */
static void unlock_directory(int fd)
{
    flock(fd, LOCK_UN);
    sl_close_on_fork(fd, false);
    close(fd);
}

/* The descriptor that holds the lock, or -1 and errno. */
static int lock_directory(const sl_env *env, const char *path, int flags)
{
    int fd = env->open(env->context, path, O_RDONLY | O_DIRECTORY);
    sl_close_on_fork(fd, true);
    int locked = -1;
    while (fd >= 0 && (locked = flock(fd, LOCK_EX | flags)) != 0 && errno == EINTR)
        continue;
    if (fd < 0 || locked == 0)
        return fd;
    int reason = errno;
    unlock_directory(fd);
    errno = reason;
    return -1;
}

static sl_status take(sl_directory *directory, const char *path, sl_error *err)
{
    sl_path absolute;
    if (!realpath(path, absolute.text))
        return sl_fail_system(err, errno, "cannot open", path);
    directory->lock = lock_directory(directory->env, absolute.text, LOCK_NB);
    if (directory->lock < 0 && errno == EWOULDBLOCK)
        return sl_fail(err, SL_IO, "%s is in use by another scanlab server", path);
    if (directory->lock < 0)
        return sl_fail_system(err, errno, "cannot open", path);
    directory->path = sl_duplicate_text(&directory->env->memory, absolute.text);
    return directory->path ? SL_OK : sl_out_of_memory(err);
}

static void remove_abandoned(const sl_env *env, const char *parent)
{
    DIR *listing = opendir(parent);
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        sl_path path;
        if (entry->d_name[0] == '.' || join(&path, parent, entry->d_name, NULL) != SL_OK)
            continue;
        int lock = lock_directory(env, path.text, LOCK_NB);
        if (lock >= 0) {
            sl_remove_tree(env, path.text, NULL, NULL);
            unlock_directory(lock);
        }
    }
    closedir(listing);
}

/* One user's temporary directories share a parent that only this user can enter. */
static sl_status make_private_parent(sl_path *parent, sl_error *err)
{
    const char *root = getenv("TMPDIR");
    char name[48];
    snprintf(name, sizeof name, "scanlab-servers-%ld", (long)geteuid());
    sl_status status = join(parent, root && *root ? root : "/tmp", name, err);
    struct stat about;
    if (status != SL_OK)
        return status;
    if ((mkdir(parent->text, 0700) != 0 && errno != EEXIST) || lstat(parent->text, &about) != 0)
        return sl_fail_system(err, errno, "cannot create", parent->text);
    if (!S_ISDIR(about.st_mode) || about.st_uid != geteuid())
        return sl_fail(err, SL_IO, "%s is not a directory of this user's: remove it or set TMPDIR",
                       parent->text);
    return SL_OK;
}

static sl_status open_temporary(sl_directory *directory, sl_error *err)
{
    sl_path parent, path;
    sl_status status = make_private_parent(&parent, err);
    if (status == SL_OK)
        status = join(&path, parent.text, "XXXXXX", err);
    if (status != SL_OK)
        return status;
    /* While this is held, no other server can mistake the new, still unlocked directory for an abandoned one.
     */
    int guard = lock_directory(directory->env, parent.text, 0);
    if (guard < 0)
        return sl_fail_system(err, errno, "cannot lock", parent.text);
    remove_abandoned(directory->env, parent.text);
    status = mkdtemp(path.text) ? take(directory, path.text, err)
                                : sl_fail_system(err, errno, "cannot create", path.text);
    if (status != SL_OK)
        directory->env->remove(directory->env->context, path.text);
    unlock_directory(guard);
    return status;
}

/* Opening clears away stray files, so it must never be let loose on a directory that is not ours. */
static sl_status check_is_ours(const sl_directory *directory, const char *given, sl_error *err)
{
    DIR *listing = opendir(directory->path);
    if (!listing)
        return sl_fail_system(err, errno, "cannot list", given);
    bool has_manifest = false, has_other = false;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        has_manifest |=
            strcmp(entry->d_name, SL_MANIFEST_NAME) == 0 || strcmp(entry->d_name, SL_V1_MANIFEST_NAME) == 0;
        has_other |= entry->d_name[0] != '.' && strcmp(entry->d_name, "lost+found") != 0 &&
                     strcmp(entry->d_name, SL_DRAFT_MANIFEST_NAME) != 0 &&
                     strcmp(entry->d_name, SL_V1_MANIFEST_NAME ".new") != 0;
    }
    closedir(listing);
    if (has_other && !has_manifest)
        return sl_fail(err, SL_IO,
                       "%s is not a scanlab directory: it holds other files and no " SL_MANIFEST_NAME, given);
    return SL_OK;
}

static sl_status create(const sl_env *env, const char *path, sl_error *err)
{
    sl_path inside;
    sl_status status = join(&inside, path, "..", err);
    if (status == SL_OK)
        status = make_parents(env, inside, 0, err);
    return status == SL_OK ? sync_listing(env, inside.text, err) : status;
}

sl_status sl_directory_hold(sl_directory *directory, const sl_env *env, const char *path, sl_error *err)
{
    *directory = (sl_directory){.env = env, .lock = -1};
    sl_status status = sl_path_stat(env, path, true, NULL, err);
    if (status == SL_END)
        status = create(env, path, err);
    return status == SL_OK ? take(directory, path, err) : status;
}

sl_status sl_directory_open(sl_directory *directory, const sl_env *env, const char *path, sl_error *err)
{
    *directory = (sl_directory){.env = env, .lock = -1, .temporary = !path};
    if (!path)
        return open_temporary(directory, err);
    sl_status status = sl_directory_hold(directory, env, path, err);
    return status == SL_OK ? check_is_ours(directory, path, err) : status;
}

const char *sl_local_path(const char *url)
{
    static const char *const starts[] = {"file://localhost/", "file:///", "file:/"};
    for (size_t i = 0; i < sizeof starts / sizeof *starts; i++) {
        size_t size = strlen(starts[i]);
        if (strncmp(url, starts[i], size) == 0)
            return url[size] == '/' ? NULL : url + size - 1;
    }
    return strstr(url, ":/") && url[0] != '/' ? NULL : url;
}

void sl_directory_close(sl_directory *directory)
{
    if (!directory->env)
        return;
    if (directory->temporary && directory->path)
        sl_remove_tree(directory->env, directory->path, NULL, NULL);
    if (directory->lock >= 0)
        unlock_directory(directory->lock);
    sl_free(&directory->env->memory, directory->path);
    *directory = (sl_directory){0};
}
