/* The records that make a directory a database, in one LMDB environment: the catalog, the list of live files
 * and the write-ahead log. Changes are gathered, then committed as one transaction. */
#ifndef STORE_FILES_MANIFEST_H
#define STORE_FILES_MANIFEST_H

#include "store/base/env.h"

typedef struct sl_manifest sl_manifest;

/* The letters are part of the directory's format. */
typedef enum sl_record_kind {
    SL_RECORD_FORMAT = 'V',    /* u64 version */
    SL_RECORD_NEXT_ID = 'I',   /* u64 */
    SL_RECORD_CHECKSUM = 'S',  /* u64 sum, over all other records, of the CRC-64/XZ of key and value */
    SL_RECORD_NAMESPACE = 'N', /* group: the namespace */
    SL_RECORD_TABLE = 'T',     /* group: the table */
    SL_RECORD_REGION = 'R',    /* group: the table; item: the region */
    SL_RECORD_FILE = 'F',      /* group: the region; item: the file */
    SL_RECORD_LOG = 'L',       /* group: the region; item: the sequence id */
} sl_record_kind;

/* LMDB's keys stop at 511 bytes, so records are keyed by ids, never by names or rows. A key is stored as
 * u8 kind | u64 group | u64 item, and every integer in the manifest is big-endian. */
typedef struct sl_record_key {
    sl_record_kind kind;
    uint64_t group, item;
} sl_record_key;

#define SL_ANY_GROUP UINT64_MAX

/* Opens or creates the file at `path`, which the caller has to itself. One that is damaged, foreign or of a
 * newer format is refused and left as it is. Commits wait for the disk if `sync`. */
sl_status sl_manifest_open(const sl_env *env, const char *path, bool sync, sl_manifest **out, sl_error *err);

/* Accepts NULL. */
void sl_manifest_close(sl_manifest *manifest);

/* An id that nothing which has been committed has had. Never 0. */
uint64_t sl_manifest_new_id(sl_manifest *manifest);

/* These gather a change. If memory runs out, the commit fails. */
void sl_manifest_put(sl_manifest *manifest, sl_record_key key, sl_bytes value);
void sl_manifest_delete(sl_manifest *manifest, sl_record_key key);
void sl_manifest_delete_group(sl_manifest *manifest, sl_record_kind kind, uint64_t group);

/* As sl_manifest_put(), but the caller writes the value at once. NULL when memory has run out. */
uint8_t *sl_manifest_put_in_place(sl_manifest *manifest, sl_record_key key, size_t size);

/* Commits what has been gathered if `status` is SL_OK, and otherwise forgets it and returns `status`. */
sl_status sl_manifest_commit(sl_manifest *manifest, sl_status status, sl_error *err);

/* Visits the committed records in key order. `value` is valid during the visit, which may itself call this
 * but must not commit. `visit` may be NULL. */
typedef sl_status (*sl_record_visitor)(void *context, sl_record_key key, sl_bytes value, sl_error *err);
sl_status sl_manifest_each(sl_manifest *manifest, sl_record_kind kind, uint64_t group,
                           sl_record_visitor visit, void *context, sl_error *err);

#endif
