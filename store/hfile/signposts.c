#include "store/hfile/signposts.h"

#include "store/base/cell.h"

/* Padded with zeroes, so that a later row never has a smaller mark. */
static uint64_t mark_of(sl_bytes row, size_t skipped)
{
    if (row.size >= skipped + 8)
        return sl_load_u64(row.data + skipped);
    uint64_t mark = 0;
    for (size_t at = skipped; at < row.size; at++)
        mark |= (uint64_t)row.data[at] << (56 - 8 * (at - skipped));
    return mark;
}

bool sl_signposts_build(sl_signposts *signposts, const sl_allocator *memory, sl_key_at key_at,
                        const void *keys, size_t count, uint32_t stride)
{
    *signposts = (sl_signposts){0};
    if (count <= stride)
        return true;
    size_t mark_count = (count + stride - 1) / stride, shared = 0;
    sl_bytes first = sl_key_row(key_at(keys, 0).data), last = sl_key_row(key_at(keys, count - 1).data);
    while (shared < first.size && shared < last.size && first.data[shared] == last.data[shared])
        shared++;
    uint64_t *marks = sl_alloc(memory, mark_count * sizeof *marks + shared);
    if (!marks)
        return false;
    uint8_t *prefix = (uint8_t *)(marks + mark_count);
    sl_copy(prefix, first.data, shared);
    for (size_t i = 0; i < mark_count; i++)
        marks[i] = mark_of(sl_key_row(key_at(keys, i * stride).data), shared);
    *signposts = (sl_signposts){{prefix, shared}, marks, (uint32_t)mark_count, stride};
    return true;
}

/* Without a branch that depends on the marks, which no processor could predict. */
static size_t count_below(const uint64_t *marks, size_t count, uint64_t mark)
{
    size_t low = 0;
    for (; count > 1; count -= count / 2)
        low += marks[low + count / 2 - 1] < mark ? count / 2 : 0;
    return low + (marks[low] < mark);
}

sl_key_span sl_signposts_narrow(const sl_signposts *signposts, size_t key_count, sl_bytes row)
{
    const uint64_t *marks = signposts->marks;
    size_t count = signposts->count, stride = signposts->stride;
    sl_prefetch(marks, count * sizeof *marks);
    if (count == 0 || !sl_bytes_start_with(row, signposts->prefix))
        return (sl_key_span){0, key_count};
    uint64_t mark = mark_of(row, signposts->prefix.size);
    size_t below = count_below(marks, count, mark), up_to = below;
    if (up_to < count && marks[up_to] == mark)
        up_to++;
    if (up_to < count && marks[up_to] == mark)
        up_to = mark == UINT64_MAX ? count : up_to + count_below(marks + up_to, count - up_to, mark + 1);
    return (sl_key_span){below > 0 ? (below - 1) * stride + 1 : 0,
                         up_to < count ? up_to * stride : key_count};
}
