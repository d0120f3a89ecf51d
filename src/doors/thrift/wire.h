/* The values of Thrift's binary and compact protocols, as bytes. */
#ifndef SRC_DOORS_THRIFT_WIRE_H
#define SRC_DOORS_THRIFT_WIRE_H

#include "store/base/bytes.h"

/* The values are the binary protocol's codes. */
typedef enum sl_thrift_type {
    SL_THRIFT_STOP = 0,
    SL_THRIFT_BOOL = 2,
    SL_THRIFT_BYTE = 3,
    SL_THRIFT_DOUBLE = 4,
    SL_THRIFT_I16 = 6,
    SL_THRIFT_I32 = 8,
    SL_THRIFT_I64 = 10,
    SL_THRIFT_BYTES = 11,
    SL_THRIFT_STRUCT = 12,
    SL_THRIFT_MAP = 13,
    SL_THRIFT_SET = 14,
    SL_THRIFT_LIST = 15,
    SL_THRIFT_UUID = 16,
} sl_thrift_type;

typedef enum sl_thrift_message_type {
    SL_THRIFT_CALL = 1,
    SL_THRIFT_REPLY = 2,
    SL_THRIFT_EXCEPTION = 3,
} sl_thrift_message_type;

enum {
    SL_THRIFT_STRICT_MARK = 0x80, /* a message's first byte; a binary one that is not strict has none */
    SL_THRIFT_COMPACT_MARK = 0x82,
    SL_THRIFT_VERSION = 1,
    SL_THRIFT_COMPACT_TRUE = 1,
    SL_THRIFT_COMPACT_FALSE = 2,
    SL_THRIFT_COMPACT_CODES = 14,
    SL_THRIFT_LONGEST_NAME = 255,
};

/* The type of each of the compact protocol's codes. */
extern const sl_thrift_type sl_thrift_compact_types[SL_THRIFT_COMPACT_CODES];

typedef struct sl_thrift_header {
    sl_bytes name;
    sl_thrift_message_type type;
    int32_t sequence;
} sl_thrift_header;

/* The start of a list, a set or a map. Only a map has keys. */
typedef struct sl_thrift_container {
    sl_thrift_type key, value;
    size_t count;
} sl_thrift_container;

/* ---- Reading. Once a reader has stopped it yields zeros, so that a caller checks once. ---- */

typedef struct sl_thrift_reader {
    sl_bytes input;
    size_t at;
    size_t limit; /* on the message's size, of which `input` may be only the start */
    bool compact;
    uint8_t field_bool; /* the compact protocol keeps a boolean in its field's header */
    bool starved;       /* it stopped at the end of the input */
    const char *fault;  /* or for this reason, which more input would not mend */
} sl_thrift_reader;

static inline bool sl_thrift_can_read(const sl_thrift_reader *in)
{
    return !in->starved && !in->fault;
}

/* Stops a reader that has not stopped yet. `fault` is static. */
void sl_thrift_reject(sl_thrift_reader *in, const char *fault);

sl_thrift_header sl_thrift_read_header(sl_thrift_reader *in);

/* `id` holds that of the struct's previous field, or 0, and gets this one's. */
sl_thrift_type sl_thrift_read_field(sl_thrift_reader *in, int *id);

sl_thrift_container sl_thrift_read_container(sl_thrift_reader *in, sl_thrift_type type);

/* A boolean or any integer. */
int64_t sl_thrift_read_number(sl_thrift_reader *in, sl_thrift_type type);

/* Both borrow from the input. */
sl_bytes sl_thrift_read_bytes(sl_thrift_reader *in);
sl_bytes sl_thrift_read_raw(sl_thrift_reader *in, size_t size);

/* ---- Writing. The fields of a struct ascend, by at most 15 at a time. ---- */

enum {
    SL_THRIFT_DEEPEST_REPLY = 4,
};

typedef struct sl_thrift_writer {
    sl_buffer *buffer;
    bool compact;
    size_t depth;
    int last_id[SL_THRIFT_DEEPEST_REPLY]; /* of each open struct */
} sl_thrift_writer;

void sl_thrift_write_header(sl_thrift_writer *out, sl_thrift_header header);

void sl_thrift_begin_struct(sl_thrift_writer *out);
void sl_thrift_end_struct(sl_thrift_writer *out);

/* The value follows. Not for a boolean. */
void sl_thrift_write_field(sl_thrift_writer *out, int id, sl_thrift_type type);

void sl_thrift_write_number(sl_thrift_writer *out, sl_thrift_type type, int64_t value);

/* The start of so many bytes, which the caller then adds to the buffer. */
void sl_thrift_write_size(sl_thrift_writer *out, size_t size);
void sl_thrift_write_bytes(sl_thrift_writer *out, sl_bytes bytes);

void sl_thrift_write_number_field(sl_thrift_writer *out, int id, sl_thrift_type type, int64_t value);
void sl_thrift_write_bytes_field(sl_thrift_writer *out, int id, sl_bytes bytes);

void sl_thrift_write_list(sl_thrift_writer *out, sl_thrift_type item, size_t count);
void sl_thrift_write_map(sl_thrift_writer *out, sl_thrift_type key, sl_thrift_type value, size_t count);

/* Makes a list of the items that have been written from this offset of the buffer on. */
void sl_thrift_wrap_in_list(sl_thrift_writer *out, size_t start, sl_thrift_type item, size_t count);

#endif
