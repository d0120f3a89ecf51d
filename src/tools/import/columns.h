/* What each field of a record is: a cell, or one of ImportTsv's keys. */
#ifndef SRC_TOOLS_IMPORT_COLUMNS_H
#define SRC_TOOLS_IMPORT_COLUMNS_H

#include "src/tools/import/record.h"
#include "store/base/arena.h"
#include "store/hfile/format.h"

typedef enum sl_column_role {
    SL_COLUMN_ROW_KEY,
    SL_COLUMN_TIMESTAMP,
    SL_COLUMN_ATTRIBUTES,
    SL_COLUMN_TTL,
    SL_COLUMN_VISIBILITY,
    SL_COLUMN_CELL,
} sl_column_role;

/* A key has its name only. All three are C strings too. */
typedef struct sl_import_column {
    sl_column_role role;
    sl_bytes name, family, qualifier;
} sl_import_column;

#define SL_NO_COLUMN SIZE_MAX

/* Empty when zeroed. */
typedef struct sl_import_columns {
    SL_VECTOR(sl_import_column) list;
    size_t key_at[SL_COLUMN_CELL]; /* by role, or SL_NO_COLUMN */
    sl_arena text;
} sl_import_columns;

/* From the value of importtsv.columns. */
sl_status sl_columns_from_list(sl_import_columns *columns, const char *list, sl_error *err);

/* From a header's names. A name without a family goes to `family`. The row key is the column that is named
 * `row_key` or HBASE_ROW_KEY, or else the first. Both may be NULL. */
sl_status sl_columns_from_header(sl_import_columns *columns, const sl_import_record *header,
                                 const char *family, const char *row_key, sl_error *err);

void sl_columns_free(sl_import_columns *columns);

/* Whether a field is this name, give or take letter case and spaces around it. */
bool sl_field_is_name(sl_bytes field, sl_bytes name);

/* The same for a column's name, with or without its family. */
bool sl_field_names_column(sl_bytes field, const sl_import_column *column);

#endif
