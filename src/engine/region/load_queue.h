/* The files of a bulk load: single HFiles, and those in the directories that HFileOutputFormat2 writes. */
#ifndef SRC_ENGINE_REGION_LOAD_QUEUE_H
#define SRC_ENGINE_REGION_LOAD_QUEUE_H

#include "store/base/env.h"

/* `family` is the name of the file's folder, or NULL for a file that was given by its own path. */
typedef sl_status (*sl_load_visitor)(void *context, const char *path, const char *family, sl_error *err);

/* Visits `path`, or if it is a directory the files that BulkLoadHFiles would load from it, in the order of
 * their names. A visitor's failure ends the walk. */
sl_status sl_load_queue_each(const sl_env *env, const char *path, sl_load_visitor visit, void *context,
                             sl_error *err);

#endif
