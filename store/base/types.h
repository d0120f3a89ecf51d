/* The words that every layer shares with the public API. The installed scanlab.h holds this file inline. */
#ifndef SCANLAB_TYPES_H
#define SCANLAB_TYPES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SL_API __attribute__((visibility("default")))

/* How a call ended. Each failure is one of HBase's exceptions: sl_status_name() says which. Later releases
 * add values at the end. */
typedef enum sl_status {
    SL_OK,
    SL_END, /* a scanner has nothing more; not a failure */
    SL_NO_MEMORY,
    SL_IO,
    SL_CORRUPT_HFILE,
    SL_UNSUPPORTED, /* something that HBase has and scanlab lacks */
    SL_BAD_STEP,    /* a scenario step that is not well formed */
    SL_ILLEGAL_ARGUMENT,
    SL_ILLEGAL_STATE,
    SL_NUMBER_FORMAT,
    SL_PATTERN_SYNTAX,
    SL_DO_NOT_RETRY,
    SL_CONSTRAINT,
    SL_NAMESPACE_EXISTS,
    SL_NAMESPACE_NOT_FOUND,
    SL_TABLE_EXISTS,
    SL_TABLE_NOT_FOUND,
    SL_TABLE_NOT_ENABLED,
    SL_TABLE_NOT_DISABLED,
    SL_NO_SUCH_FAMILY,
    SL_INVALID_FAMILY_OPERATION,
    SL_INCOMPATIBLE_FILTER,
    SL_ROW_TOO_BIG,
    SL_WRONG_ROW,
    SL_UNKNOWN_SCANNER,
    SL_OUT_OF_ORDER_SCANNER_NEXT,
    SL_SCANNER_RESET,
    SL_NOT_SERVING_REGION,
    SL_REGION_TOO_BUSY,
    SL_CALL_QUEUE_TOO_BIG,
    SL_CONNECTION_CLOSED,
    SL_CALL_TIMEOUT,
    SL_SOCKET_TIMEOUT,
    SL_DO_NOT_RETRY_REGION,
    SL_FAILED_SANITY_CHECK,
    SL_INTERRUPTED,
    SL_REGION_SERVER_STOPPED,
    SL_SNAPSHOT_EXISTS,
    SL_NO_SUCH_SNAPSHOT,
    SL_UNKNOWN_SNAPSHOT,
    SL_SNAPSHOT_CREATION,
    SL_RESTORE_SNAPSHOT_FAILED,
    SL_SNAPSHOT_EXPIRED,
    SL_CORRUPT_SNAPSHOT,
    SL_MERGE_REGION,
    SL_RPC_THROTTLING,
    SL_DISK_FULL, /* also a disk quota, or the limit on a file's size; an IOException, as SL_IO is */
} sl_status;

/* Why a call failed. Every function that takes one also accepts NULL, and leaves it alone on success. */
typedef struct sl_error {
    sl_status status;
    char message[508];
} sl_error;

/* Borrowed bytes. `data` may be NULL when `size` is 0. */
typedef struct sl_bytes {
    const uint8_t *data;
    size_t size;
} sl_bytes;

/* A timestamp that means "now" in a write and "no upper bound" in a time range. */
#define SL_LATEST INT64_MAX

/* The values are the type codes in an HFile. */
typedef enum sl_cell_type {
    SL_PUT = 4,
    SL_DELETE = 8,                 /* one version of a column */
    SL_DELETE_FAMILY_VERSION = 10, /* a family's cells at exactly this timestamp */
    SL_DELETE_COLUMN = 12,         /* a column up to this timestamp */
    SL_DELETE_FAMILY = 14,         /* a family up to this timestamp */
} sl_cell_type;

/* What a filter says of a cell: HBase's Filter.ReturnCode. */
typedef enum sl_filter_code {
    SL_FILTER_INCLUDE,
    SL_FILTER_INCLUDE_AND_NEXT_COL,
    SL_FILTER_INCLUDE_AND_SEEK_NEXT_ROW,
    SL_FILTER_SKIP,
    SL_FILTER_NEXT_COL,
    SL_FILTER_NEXT_ROW,
    SL_FILTER_SEEK_NEXT_USING_HINT,
} sl_filter_code;

typedef enum sl_read_type {
    SL_READ_DEFAULT, /* positional reads, then streaming once a family has yielded four blocks' worth */
    SL_READ_PREAD,
    SL_READ_STREAM,
} sl_read_type;

typedef struct sl_cell sl_cell;

/* The simple name of the exception that HBase throws, such as "TableNotFoundException". Static storage. */
SL_API const char *sl_status_name(sl_status status);

/* The bytes of a C string, without its terminator. NULL gives none. */
SL_API sl_bytes sl_text(const char *text);

SL_API bool sl_bytes_equal(sl_bytes a, sl_bytes b);

/* A cell's parts, valid as long as the cell. */
SL_API sl_bytes sl_cell_row(const sl_cell *cell);
SL_API sl_bytes sl_cell_family(const sl_cell *cell);
SL_API sl_bytes sl_cell_qualifier(const sl_cell *cell);
SL_API sl_bytes sl_cell_value(const sl_cell *cell);
SL_API int64_t sl_cell_timestamp(const sl_cell *cell);
SL_API sl_cell_type sl_cell_get_type(const sl_cell *cell);

/* Calling a function for each part of a cell would cost more than the scan that found it. So the four that
 * give its bytes are also macros, which read these fields. Use the macros, and not the fields. Where
 * those parts and their sizes lie, and this struct's size, belong to the library's binary interface. */
struct sl_cell {
    const uint8_t *row, *family, *qualifier, *value;
    int64_t timestamp;
    int64_t sequence_id;
    uint32_t qualifier_size, value_size;
    uint32_t heap_size; /* in a scan: what HBase's object for this cell weighs */
    uint16_t row_size, tags_size;
    uint8_t family_size, type;
    bool in_byte_buffer; /* in a scan: whether that object is backed by a ByteBuffer, which KeyOnlyFilter
                            weighs */
};

static inline sl_bytes sl_inline_bytes(const uint8_t *data, size_t size)
{
    sl_bytes bytes = {data, size};
    return bytes;
}

#define SL_INLINE_PART(part)                                                                     \
    static inline sl_bytes sl_inline_##part(const sl_cell *cell)                                 \
    {                                                                                            \
        return cell ? sl_inline_bytes(cell->part, cell->part##_size) : sl_inline_bytes(NULL, 0); \
    }
SL_INLINE_PART(row)
SL_INLINE_PART(family)
SL_INLINE_PART(qualifier)
SL_INLINE_PART(value)
#undef SL_INLINE_PART

#define sl_cell_row(cell) sl_inline_row(cell)
#define sl_cell_family(cell) sl_inline_family(cell)
#define sl_cell_qualifier(cell) sl_inline_qualifier(cell)
#define sl_cell_value(cell) sl_inline_value(cell)

#ifdef __cplusplus
}
#endif

#endif
