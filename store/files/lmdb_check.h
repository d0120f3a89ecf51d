/* LMDB trusts its file: one that is cut short or damaged makes it crash. This looks at the file first. */
#ifndef STORE_FILES_LMDB_CHECK_H
#define STORE_FILES_LMDB_CHECK_H

#include "store/base/env.h"

/* SL_OK if LMDB can safely search, walk and change the file, which has no named databases. Says nothing of
 * what the values hold. */
sl_status sl_lmdb_check(const sl_env *env, const char *path, sl_error *err);

#endif
