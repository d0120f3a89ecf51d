/* One row of a file, cut into fields. */
#ifndef SRC_TOOLS_IMPORT_RECORD_H
#define SRC_TOOLS_IMPORT_RECORD_H

#include "store/base/bytes.h"
#include "store/base/vector.h"

enum {
    SL_MAX_RECORD_SIZE = 16 * 1024 * 1024,
    SL_MAX_COLUMNS = 65536,
};

/* Its bytes are the reader's, until the next record. */
typedef struct sl_import_record {
    int64_t line, offset;       /* where it starts */
    sl_bytes text;              /* as it stands in the file, without the line end */
    SL_VECTOR(sl_bytes) fields; /* one more than SL_MAX_COLUMNS stands for any more */
    bool has_stray_quote;       /* then the fields mean nothing */
} sl_import_record;

#endif
