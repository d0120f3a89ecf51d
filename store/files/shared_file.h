/* A store file on disk, counted by reference. Stores and snapshots hold it, and it keeps one path for life.
 * The counts are not stored: opening a directory makes them again from the records that name each file. */
#ifndef STORE_FILES_SHARED_FILE_H
#define STORE_FILES_SHARED_FILE_H

#include "store/base/map.h"
#include "store/files/directory.h"

/* All that anybody holds. It starts as zeros, with a directory, and needs no freeing once it is empty. */
typedef struct sl_shared_files {
    const sl_directory *directory;
    sl_map by_path;
    uint64_t halves_dropped; /* so far, by any store */
} sl_shared_files;

typedef struct sl_shared_file {
    sl_shared_files *all;
    uint64_t id; /* under which the cache knows the whole file's blocks */
    size_t holders;
    bool outside; /* it is somebody else's, and is never removed */
    bool stays;   /* a holder has let go only because the server is closing */
    char path[];  /* absolute */
} sl_shared_file;

/* Holds the file at this absolute path. `id` and `outside` count only if nobody holds it yet. NULL when
 * memory has run out. */
sl_shared_file *sl_shared_file_at(sl_shared_files *all, const char *path, uint64_t id, bool outside);

static inline void sl_shared_file_hold(sl_shared_file *file)
{
    file->holders++;
}

/* Both end a hold, and accept NULL. Close it while a committed record of yours names the file. Drop it once
 * none does: the last holder's drop removes the file. */
void sl_shared_file_close(sl_shared_file *file);
void sl_shared_file_drop(sl_shared_file *file);

/* Removes the store files that nobody holds: those that a crash left half written, or just replaced. */
sl_status sl_shared_files_remove_strays(sl_shared_files *all, sl_error *err);

#endif
