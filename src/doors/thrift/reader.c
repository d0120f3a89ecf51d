#include "src/doors/thrift/wire.h"

const sl_thrift_type sl_thrift_compact_types[SL_THRIFT_COMPACT_CODES] = {
    SL_THRIFT_STOP, SL_THRIFT_BOOL, SL_THRIFT_BOOL,   SL_THRIFT_BYTE,  SL_THRIFT_I16,
    SL_THRIFT_I32,  SL_THRIFT_I64,  SL_THRIFT_DOUBLE, SL_THRIFT_BYTES, SL_THRIFT_LIST,
    SL_THRIFT_SET,  SL_THRIFT_MAP,  SL_THRIFT_STRUCT, SL_THRIFT_UUID,
};

void sl_thrift_reject(sl_thrift_reader *in, const char *fault)
{
    if (sl_thrift_can_read(in))
        in->fault = fault;
}

static void check_room(sl_thrift_reader *in, uint64_t size)
{
    if (size > in->limit - in->at)
        sl_thrift_reject(in, "it is longer than its frame or than hbase.ipc.max.request.size");
}

sl_bytes sl_thrift_read_raw(sl_thrift_reader *in, size_t size)
{
    check_room(in, size);
    if (sl_thrift_can_read(in) && size > in->input.size - in->at)
        in->starved = true;
    if (!sl_thrift_can_read(in))
        return (sl_bytes){0};
    in->at += size;
    return (sl_bytes){in->input.data + in->at - size, size};
}

static uint64_t read_fixed(sl_thrift_reader *in, size_t size)
{
    sl_bytes bytes = sl_thrift_read_raw(in, size);
    uint64_t value = 0;
    for (size_t i = 0; i < bytes.size; i++)
        value = value << 8 | bytes.data[i];
    return value;
}

static uint8_t read_byte(sl_thrift_reader *in)
{
    return (uint8_t)read_fixed(in, 1);
}

static uint64_t read_varint(sl_thrift_reader *in, unsigned bits)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < bits; shift += 7) {
        uint8_t byte = read_byte(in);
        if (bits - shift < 8 && byte >> (bits - shift))
            break;
        value |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80)
            return value;
    }
    sl_thrift_reject(in, "a number is too large for its type");
    return 0;
}

static int64_t read_signed(sl_thrift_reader *in, unsigned bits)
{
    if (in->compact) {
        uint64_t zigzag = read_varint(in, bits);
        return (int64_t)(zigzag >> 1 ^ -(zigzag & 1));
    }
    uint64_t sign = UINT64_C(1) << (bits - 1);
    return (int64_t)((read_fixed(in, bits / 8) ^ sign) - sign);
}

static bool read_bool(sl_thrift_reader *in)
{
    uint8_t code = in->field_bool ? in->field_bool : read_byte(in);
    in->field_bool = 0;
    return code == 1;
}

int64_t sl_thrift_read_number(sl_thrift_reader *in, sl_thrift_type type)
{
    if (type == SL_THRIFT_BOOL)
        return read_bool(in);
    if (type == SL_THRIFT_BYTE)
        return (int8_t)read_byte(in);
    return read_signed(in, type == SL_THRIFT_I16 ? 16 : type == SL_THRIFT_I32 ? 32 : 64);
}

/* Whatever is counted takes at least a byte each. */
static size_t read_size(sl_thrift_reader *in)
{
    uint64_t size = in->compact ? read_varint(in, 32) : read_fixed(in, 4);
    if (size > INT32_MAX)
        sl_thrift_reject(in, "a size is negative");
    check_room(in, size);
    return sl_thrift_can_read(in) ? (size_t)size : 0;
}

sl_bytes sl_thrift_read_bytes(sl_thrift_reader *in)
{
    return sl_thrift_read_raw(in, read_size(in));
}

static sl_thrift_type type_of(sl_thrift_reader *in, unsigned code)
{
    for (unsigned i = 1; i < SL_THRIFT_COMPACT_CODES; i++)
        if (code == (in->compact ? i : sl_thrift_compact_types[i]))
            return sl_thrift_compact_types[i];
    sl_thrift_reject(in, "a value has an unknown type");
    return SL_THRIFT_STOP;
}

sl_thrift_type sl_thrift_read_field(sl_thrift_reader *in, int *id)
{
    uint8_t first = read_byte(in);
    if (first == SL_THRIFT_STOP)
        return SL_THRIFT_STOP;
    uint8_t code = in->compact ? first & 0xF : first;
    sl_thrift_type type = type_of(in, code);
    *id = in->compact && first >> 4 ? (int16_t)(*id + (first >> 4)) : (int)read_signed(in, 16);
    in->field_bool = in->compact && type == SL_THRIFT_BOOL ? code : 0;
    return sl_thrift_can_read(in) ? type : SL_THRIFT_STOP;
}

sl_thrift_container sl_thrift_read_container(sl_thrift_reader *in, sl_thrift_type type)
{
    unsigned key = 0, value;
    size_t count;
    if (!in->compact) {
        key = type == SL_THRIFT_MAP ? read_byte(in) : 0;
        value = read_byte(in);
        count = read_size(in);
    } else if (type == SL_THRIFT_MAP) {
        count = read_size(in);
        uint8_t both = count > 0 ? read_byte(in) : 0;
        key = both >> 4;
        value = both & 0xF;
    } else {
        uint8_t first = read_byte(in);
        value = first & 0xF;
        count = first >> 4 == 0xF ? read_size(in) : first >> 4;
    }
    if (count == 0)
        return (sl_thrift_container){0};
    sl_thrift_container container = {type == SL_THRIFT_MAP ? type_of(in, key) : SL_THRIFT_STOP,
                                     type_of(in, value), count};
    return sl_thrift_can_read(in) ? container : (sl_thrift_container){0};
}

static sl_bytes read_name(sl_thrift_reader *in)
{
    size_t size = read_size(in);
    if (size > SL_THRIFT_LONGEST_NAME)
        sl_thrift_reject(in, "the method's name is too long");
    return sl_thrift_read_raw(in, size);
}

static void require_version(sl_thrift_reader *in, bool known)
{
    if (!known)
        sl_thrift_reject(in, "its protocol or version is unknown");
}

sl_thrift_header sl_thrift_read_header(sl_thrift_reader *in)
{
    sl_thrift_header header;
    if (in->compact) {
        require_version(in, read_byte(in) == SL_THRIFT_COMPACT_MARK);
        uint8_t second = read_byte(in);
        require_version(in, (second & 0x1F) == SL_THRIFT_VERSION);
        header.type = second >> 5;
        header.sequence = (int32_t)read_varint(in, 32);
        header.name = read_name(in);
        return header;
    }
    if (in->at < in->input.size && in->input.data[in->at] >= 0x80) {
        require_version(in, read_fixed(in, 2) == (SL_THRIFT_STRICT_MARK << 8 | SL_THRIFT_VERSION));
        header.type = (uint8_t)read_fixed(in, 2);
        header.name = read_name(in);
    } else {
        header.name = read_name(in);
        header.type = read_byte(in);
    }
    header.sequence = (int32_t)read_signed(in, 32);
    return header;
}
