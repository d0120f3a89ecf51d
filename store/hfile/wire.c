#include "store/hfile/wire.h"

#include <inttypes.h>

void sl_error_locate(sl_error *err, const char *path, int64_t offset)
{
    sl_error_prefix(err, "%s: offset %" PRId64, path, offset);
}

void sl_buffer_add_array(sl_buffer *out, sl_bytes bytes)
{
    uint8_t size[SL_LONGEST_VLONG];
    sl_buffer_add(out, (sl_bytes){size, (size_t)(sl_store_vlong(size, (int64_t)bytes.size) - size)});
    sl_buffer_add(out, bytes);
}
