/* The end of an HFile:  magic | varint size | message | zeros | u8 minor version | u24 major version.
 * No checksum covers it. */
#ifndef STORE_HFILE_TRAILER_H
#define STORE_HFILE_TRAILER_H

#include "store/base/file.h"
#include "store/hfile/message.h"

enum {
    SL_TRAILER_SIZE = 4096, /* in version 3 */
};

typedef struct sl_trailer {
    int64_t offset;
    uint32_t major_version, minor_version;
    bool meta_order;
    const Sl__Pb__Trailer *fields;
} sl_trailer;

/* Refuses a version, a codec, a comparator or encryption that scanlab lacks. The offsets and counts are yet
 * to be checked. The fields lie in `arena`. */
sl_status sl_trailer_read(const sl_file *file, int64_t file_size, sl_arena *arena, sl_trailer *trailer,
                          sl_error *err);

/* Whether the file ends in version 2 or 3, which is how HBase's loader tells an HFile from any other. */
sl_status sl_has_hfile_version(const sl_env *env, const char *path, bool *has, sl_error *err);

/* Appends a version 3 trailer. It supplies the comparator. */
void sl_trailer_append(sl_buffer *out, const Sl__Pb__Trailer *fields);

#endif
