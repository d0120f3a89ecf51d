/* Format 1 was one LMDB B-tree, in the machine's own byte order and word size. LMDB itself would crash the
 * host on a damaged file, so this walks the tree, and leaves it to our checksum to vouch for what it finds.
 */
#include "store/files/manifest_v1.h"

#include "store/base/crc.h"

enum {
    PAGE_HEADER = sizeof(size_t) + 8, /* it ends in u16 flags | u16 end of the nodes' offsets | u16 */
    NODE_HEADER = 8,                  /* u32 value size or child page | u16 flags | u16 key size */
    LARGEST_PAGE = 32768,
    DEEPEST_TREE = 32,
    KEY_SIZE = 17,
};

/* What follows the header of pages 0 and 1, at which commits took turns. */
typedef struct meta {
    uint32_t magic, version;
    size_t unused[2];
    struct {
        uint32_t page_size;
        uint16_t flags, depth;
        size_t counts[4], root;
    } free, main;
    size_t last_page, transaction;
} meta;

typedef struct walk {
    const sl_file *file;
    size_t page_size;
    sl_record_visitor visit;
    void *context;
    sl_buffer value;
    uint8_t last_key[KEY_SIZE];
    uint64_t checksum; /* the stated sum, less each record's CRC: 0 at the end */
} walk;

static sl_status read_at(const walk *self, size_t page, size_t offset, void *into, size_t size, sl_error *err)
{
    if (page > (size_t)self->file->size / self->page_size)
        return SL_CORRUPT_HFILE;
    return sl_file_read(self->file, (int64_t)(page * self->page_size + offset), into, size, err);
}

static sl_status visit_record(walk *self, size_t page, size_t offset, size_t size, bool overflows,
                              sl_error *err)
{
    uint8_t key[KEY_SIZE];
    sl_status status = read_at(self, page, offset, key, KEY_SIZE, err);
    offset += KEY_SIZE;
    if (status == SL_OK && overflows) { /* the value has pages of its own */
        status = read_at(self, page, offset, &page, sizeof page, err);
        offset = PAGE_HEADER;
    }
    if (status == SL_OK && (memcmp(key, self->last_key, KEY_SIZE) <= 0 || size > (size_t)self->file->size))
        status = SL_CORRUPT_HFILE;
    if (status != SL_OK)
        return status;
    memcpy(self->last_key, key, KEY_SIZE);
    sl_buffer_clear(&self->value);
    uint8_t *value = sl_buffer_extend(&self->value, size);
    status = value ? read_at(self, page, offset, value, size, err) : sl_out_of_memory(err);
    if (status != SL_OK)
        return status;
    if (key[0] == 'S' && size == 8)
        self->checksum += sl_load_u64(value);
    else
        self->checksum -= sl_crc64(sl_crc64(0, (sl_bytes){key, KEY_SIZE}), (sl_bytes){value, size});
    bool is_format_record = key[0] == 'S' || key[0] == 'V';
    sl_record_key parts = {key[0], sl_load_u64(key + 1), sl_load_u64(key + 9)};
    return is_format_record ? SL_OK : self->visit(self->context, parts, (sl_bytes){value, size}, err);
}

static sl_status visit_page(walk *self, size_t page, int levels, sl_error *err)
{
    uint16_t end = 0;
    sl_status status = read_at(self, page, PAGE_HEADER - 4, &end, sizeof end, err);
    if (status == SL_OK && end <= PAGE_HEADER)
        status = SL_CORRUPT_HFILE;
    for (size_t at = PAGE_HEADER; status == SL_OK && at < end; at += 2) {
        uint16_t offset = 0;
        struct {
            uint32_t number;
            uint16_t flags, key_size;
        } node;
        status = read_at(self, page, at, &offset, sizeof offset, err);
        if (status == SL_OK && (status = read_at(self, page, offset, &node, NODE_HEADER, err)) == SL_OK)
            status = levels > 1
                         ? visit_page(self, node.number, levels - 1, err)
                         : visit_record(self, page, offset + NODE_HEADER, node.number, node.flags, err);
    }
    return status;
}

/* Both pages must be sound: falling back on the older would silently undo a commit. */
static sl_status read_newest_meta(walk *self, meta *newest, sl_error *err)
{
    meta even, odd;
    sl_status status = sl_file_read(self->file, PAGE_HEADER, &even, sizeof even, err);
    if (status != SL_OK)
        return status;
    self->page_size = even.free.page_size;
    if (even.magic != 0xBEEFC0DE || self->page_size == 0 || self->page_size > LARGEST_PAGE)
        return SL_CORRUPT_HFILE;
    if ((status = read_at(self, 1, PAGE_HEADER, &odd, sizeof odd, err)) != SL_OK)
        return status;
    *newest = odd.transaction > even.transaction ? odd : even;
    bool took_turns = odd.transaction == even.transaction + 1 || odd.transaction + 1 == even.transaction;
    bool sound = odd.magic == even.magic && even.transaction % 2 == 0 && took_turns;
    return sound && newest->main.depth < DEEPEST_TREE ? SL_OK : SL_CORRUPT_HFILE;
}

sl_status sl_manifest_v1_each(const sl_file *file, sl_record_visitor visit, void *context, sl_error *err)
{
    walk self = {.file = file, .visit = visit, .context = context, .value.memory = &file->env->memory};
    meta newest;
    sl_status status = read_newest_meta(&self, &newest, err);
    if (status == SL_OK)
        status = visit_page(&self, newest.main.root, newest.main.depth, err);
    sl_buffer_free(&self.value);
    return status == SL_OK && self.checksum != 0 ? SL_CORRUPT_HFILE : status;
}
