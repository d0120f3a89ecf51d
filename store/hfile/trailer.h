/* The end of an HFile:  magic | varint size | message | zeros | u8 minor version | u24 major version.
 * No checksum covers it. */
#ifndef STORE_HFILE_TRAILER_H
#define STORE_HFILE_TRAILER_H

#include "store/hfile/hfile.h"
#include "store/hfile/message.h"

enum {
    SL_TRAILER_SIZE = 4096, /* in version 3 */
};

/* Sets the fields of `hfile` that its trailer decides. Refuses a version, a codec, a comparator or encryption
 * that scanlab lacks. The offsets are yet to be checked. */
sl_status sl_trailer_read(sl_hfile *hfile, sl_error *err);

/* Whether the file ends in version 2 or 3, which is how HBase's loader tells an HFile from any other. */
sl_status sl_has_hfile_version(const sl_env *env, const char *path, bool *has, sl_error *err);

/* Appends a version 3 trailer. It supplies the comparator. */
void sl_trailer_append(sl_buffer *out, const Sl__Pb__Trailer *fields);

#endif
