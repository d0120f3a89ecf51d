/* The directory that a server owns, held with flock(). */
#ifndef STORE_FILES_DIRECTORY_H
#define STORE_FILES_DIRECTORY_H

#include <limits.h>

#include "store/base/file.h"

typedef struct sl_path {
    char text[PATH_MAX];
} sl_path;

typedef struct sl_directory {
    const sl_env *env;
    char *path; /* absolute */
    int lock;
    bool temporary;
} sl_directory;

#define SL_MANIFEST_NAME "manifest"
#define SL_DRAFT_MANIFEST_NAME "manifest.new"
#define SL_V1_MANIFEST_NAME "manifest.mdb"
#define SL_DATA_NAME "data"

/* Creates `path` if need be, and refuses one that is in use or holds somebody else's files. With NULL it
 * makes a temporary directory, after removing those that dead servers have left. Close it also after a
 * failure. */
sl_status sl_directory_open(sl_directory *directory, const sl_env *env, const char *path, sl_error *err);

/* Only creates and locks it, whatever it holds. Close it also after a failure. */
sl_status sl_directory_hold(sl_directory *directory, const sl_env *env, const char *path, sl_error *err);

/* A plain path as it is, or the path of a file: URL. NULL for a URL of any other kind. */
const char *sl_local_path(const char *url);

/* Accepts a zeroed directory. Removes a temporary one. */
void sl_directory_close(sl_directory *directory);

/* The absolute form of a path within the directory. */
sl_status sl_directory_path(const sl_directory *directory, sl_path *out, sl_error *err, const char *format,
                            ...) SL_PRINTF(4, 5);

/* Creates the directories that a new file at `path` needs. */
sl_status sl_directory_prepare(const sl_directory *directory, const sl_path *path, sl_error *err);

/* Makes a new file's name, and those of its directories, survive a power cut. */
sl_status sl_directory_sync_name(const sl_directory *directory, const sl_path *path, sl_error *err);

/* Removes all that it can below `path`, and `path` itself, except the files that `keep` wants and the
 * directories that hold them. `keep` may be NULL. */
void sl_remove_tree(const sl_env *env, const char *path, bool (*keep)(const void *context, const char *path),
                    const void *context);

/* Removes a file below `data`, or the empty folders in a folder there, and then the folders that this leaves
 * empty. */
void sl_directory_remove(const sl_directory *directory, const char *path);

#endif
