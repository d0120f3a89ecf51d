#include "store/hfile/hfile.h"

#include <inttypes.h>

#include "store/hfile/file_info.h"
#include "store/hfile/frame.h"
#include "store/hfile/index.h"
#include "store/hfile/trailer.h"

enum {
    MOST_INDEX_LEVELS = 64, /* HBase stops at 16. Without a bound, a block that names itself is endless. */
    ANY_TYPE = -1,
};

/* The file's one allocation, apart from its arena. */
struct sl_hfile_private {
    sl_hfile hfile;
    sl_arena arena;
    sl_trailer trailer;
};

static bool block_fits(const sl_hfile *hfile, int64_t offset, int64_t size)
{
    return offset >= 0 && size >= SL_BLOCK_HEADER_SIZE && size <= SL_MAX_FRAME_SIZE &&
           offset <= hfile->private_part->trailer.offset - size;
}

static sl_status check_block_fits(const sl_hfile *hfile, int64_t offset, int64_t size, sl_error *err)
{
    if (block_fits(hfile, offset, size))
        return SL_OK;
    return sl_damaged_at(err, hfile->file.path, offset, "no block of %" PRId64 " bytes can lie here", size);
}

static sl_status read_block_size(const sl_hfile *hfile, int64_t offset, int64_t *size, sl_error *err)
{
    uint8_t header[SL_BLOCK_HEADER_SIZE];
    sl_status status = check_block_fits(hfile, offset, sizeof header, err);
    if (status == SL_OK)
        status = sl_file_read(&hfile->file, offset, header, sizeof header, err);
    if (status == SL_OK)
        *size = sl_frame_claimed_size(header);
    return status;
}

sl_status sl_hfile_read_block(const sl_hfile *hfile, int64_t offset, uint32_t disk_size, sl_block **out,
                              sl_error *err)
{
    *out = NULL;
    int64_t size = disk_size;
    sl_status status = size > 0 ? SL_OK : read_block_size(hfile, offset, &size, err);
    if (status == SL_OK)
        status = check_block_fits(hfile, offset, size, err);
    if (status != SL_OK)
        return status;

    /* There is always a header's worth to read ahead, if only of the trailer. */
    const sl_allocator *memory = &hfile->file.env->memory;
    uint8_t *stored = sl_alloc(memory, (size_t)size + SL_BLOCK_HEADER_SIZE);
    if (!stored)
        return sl_out_of_memory(err);
    status = sl_file_read(&hfile->file, offset, stored, (size_t)size + SL_BLOCK_HEADER_SIZE, err);
    if (status != SL_OK) {
        sl_free(memory, stored);
        return status;
    }
    int64_t next_size = sl_frame_claimed_size(stored + size);
    status = sl_block_adopt(memory, &hfile->format, (sl_bytes){stored, (size_t)size}, hfile->file.path,
                            offset, out, err);
    if (status == SL_OK && block_fits(hfile, offset + size, next_size))
        (*out)->next_disk_size = (uint32_t)next_size;
    return status;
}

static sl_status read_block_of_type(const sl_hfile *hfile, sl_index_entry place, int type, sl_block **out,
                                    sl_error *err)
{
    sl_status status = sl_hfile_read_block(hfile, place.offset, place.disk_size, out, err);
    if (status != SL_OK || type == ANY_TYPE || (int)(*out)->type == type)
        return status;
    sl_block_release(*out);
    *out = NULL;
    return sl_damaged_at(err, hfile->file.path, place.offset,
                         "the block is not of the type that belongs here");
}

sl_status sl_hfile_read_level(const sl_hfile *hfile, sl_index_entry entry, uint32_t level, sl_block **out,
                              sl_error *err)
{
    int index = level > 1 ? SL_BLOCK_INTERMEDIATE_INDEX : SL_BLOCK_LEAF_INDEX;
    return read_block_of_type(hfile, entry, level > 0 ? index : SL_BLOCK_DATA, out, err);
}

static sl_status load_root(sl_hfile *hfile, const sl_block *block, sl_error *err)
{
    sl_arena *arena = &hfile->private_part->arena;
    sl_bytes payload = block->data;
    if (!sl_arena_keep(arena, &payload))
        return sl_out_of_memory(err);
    sl_input in = sl_input_of(payload);
    sl_status status = sl_index_take_root(&in, hfile->root_count, sl_data_index_keys(&hfile->format),
                                          hfile->load_on_open_offset, arena, &hfile->root, err);
    if (status == SL_OK && in.left != (hfile->index_levels > 1 ? SL_MID_KEY_SIZE : 0))
        return sl_damaged(err, "the root index does not have the entries and levels that the trailer claims");
    hfile->middle = payload.data + payload.size - in.left;
    return status;
}

/* Only applications write meta blocks, so their index is checked and not kept. */
static sl_status load_meta_index(sl_hfile *hfile, const sl_block *block, sl_error *err)
{
    struct sl_hfile_private *own = hfile->private_part;
    sl_input in = sl_input_of(block->data);
    const sl_index_entry *entries;
    sl_status status = sl_index_take_root(&in, own->trailer.fields->meta_count, SL_KEYS_OF_BYTES,
                                          hfile->load_on_open_offset, &own->arena, &entries, err);
    if (status == SL_OK && in.left > 0)
        return sl_damaged(err, "the meta index has more entries than the trailer claims");
    return status;
}

static sl_status load_file_info(sl_hfile *hfile, const sl_block *block, sl_error *err)
{
    if (block->cached.key.offset != hfile->private_part->trailer.fields->file_info_offset)
        return sl_damaged(err, "the trailer places the file info elsewhere");
    return sl_file_info_read(hfile, &hfile->private_part->arena, block->data, err);
}

/* As in HBase, a general bloom filter counts only if the file info gives its type. */
static sl_status load_bloom(sl_hfile *hfile, const sl_block *block, sl_error *err)
{
    sl_bloom *bloom =
        block->type == SL_BLOCK_GENERAL_BLOOM_META ? &hfile->general_bloom : &hfile->delete_bloom;
    if (block->type == SL_BLOCK_DELETE_BLOOM_META)
        bloom->type = SL_BLOOM_ROW;
    else if (block->type != SL_BLOCK_GENERAL_BLOOM_META)
        return sl_damaged(err, "the trailer should start here");
    if (bloom->type == SL_BLOOM_NONE || hfile->format.meta_order)
        return SL_OK;
    return sl_bloom_read_meta(bloom, &hfile->private_part->arena, block->data, hfile->load_on_open_offset,
                              err);
}

/* Reads the block at `next`, hands it to `load`, and moves `next` past it. */
static sl_status load_next(sl_hfile *hfile, sl_index_entry *next, int type,
                           sl_status (*load)(sl_hfile *, const sl_block *, sl_error *), sl_error *err)
{
    sl_block *block;
    sl_status status = read_block_of_type(hfile, *next, type, &block, err);
    if (status != SL_OK)
        return status;
    status = sl_locate(load(hfile, block, err), hfile->file.path, next->offset, err);
    next->offset += block->disk_size;
    next->disk_size = block->next_disk_size;
    sl_block_release(block);
    return status;
}

static sl_status load_on_open(sl_hfile *hfile, sl_error *err)
{
    int64_t end = hfile->private_part->trailer.offset;
    sl_index_entry next = {.offset = hfile->load_on_open_offset};
    sl_status status = load_next(hfile, &next, SL_BLOCK_ROOT_INDEX, load_root, err);
    if (status == SL_OK)
        status = load_next(hfile, &next, SL_BLOCK_ROOT_INDEX, load_meta_index, err);
    if (status == SL_OK)
        status = load_next(hfile, &next, SL_BLOCK_FILE_INFO, load_file_info, err);
    while (status == SL_OK && next.offset < end)
        status = load_next(hfile, &next, ANY_TYPE, load_bloom, err);
    if (!hfile->general_bloom.chunks)
        hfile->general_bloom.type = SL_BLOOM_NONE;
    if (!hfile->delete_bloom.chunks)
        hfile->delete_bloom.type = SL_BLOOM_NONE;
    return status;
}

/* Follows the first or the last entry of each level down to the offset of a data block. */
static sl_status find_edge(const sl_hfile *hfile, bool last, int64_t *offset, sl_error *err)
{
    sl_index_entry entry = hfile->root[last ? hfile->root_count - 1 : 0];
    for (uint32_t level = hfile->index_levels; level > 1; level--) {
        sl_block *block;
        sl_status status = sl_hfile_read_level(hfile, entry, level - 1, &block, err);
        if (status != SL_OK)
            return status;
        entry = sl_block_entry(block, last ? sl_block_entry_count(block) - 1 : 0);
        sl_block_release(block);
    }
    *offset = entry.offset;
    return SL_OK;
}

/* A scan stops at the trailer's last data block, so a wrong offset would lose cells without a sign. */
static sl_status check_data_offsets(const sl_hfile *hfile, sl_error *err)
{
    int64_t first, last;
    sl_status status = find_edge(hfile, false, &first, err);
    if (status == SL_OK)
        status = find_edge(hfile, true, &last, err);
    if (status != SL_OK || (first == hfile->first_data_offset && last == hfile->last_data_offset))
        return status;
    return sl_damaged_at(err, hfile->file.path, hfile->private_part->trailer.offset,
                         "the trailer and the index disagree on where the data blocks lie");
}

static sl_status apply_trailer(sl_hfile *hfile, const sl_trailer *trailer, sl_error *err)
{
    const Sl__Pb__Trailer *fields = trailer->fields;
    bool has_cells = fields->cell_count > 0;
    if (fields->cell_count < fields->root_count || has_cells != (fields->root_count > 0) ||
        fields->index_levels == 0)
        return sl_damaged(err, "the counts in the trailer contradict each other");
    if (fields->index_levels > MOST_INDEX_LEVELS)
        return sl_damaged(err, "the index claims more than %d levels", MOST_INDEX_LEVELS);
    hfile->major_version = trailer->major_version;
    hfile->minor_version = trailer->minor_version;
    hfile->format.compression = (sl_compression)fields->compression;
    hfile->format.meta_order = trailer->meta_order;
    hfile->cell_count = fields->cell_count;
    hfile->first_data_offset = has_cells ? fields->first_data_offset : -1;
    hfile->last_data_offset = has_cells ? fields->last_data_offset : -1;
    hfile->load_on_open_offset = fields->load_on_open_offset;
    hfile->index_levels = fields->index_levels;
    hfile->root_count = fields->root_count;
    return SL_OK;
}

static sl_status load(struct sl_hfile_private *own, const sl_env *env, const char *path, sl_error *err)
{
    sl_hfile *hfile = &own->hfile;
    sl_bytes kept_path = sl_text(path);
    if (!sl_arena_keep(&own->arena, &kept_path))
        return sl_out_of_memory(err);
    sl_status status = sl_file_open(&hfile->file, env, (const char *)kept_path.data, &hfile->size, err);
    if (status == SL_OK)
        status = sl_trailer_read(&hfile->file, hfile->size, &own->arena, &own->trailer, err);
    if (status == SL_OK)
        status = sl_locate(apply_trailer(hfile, &own->trailer, err), path, own->trailer.offset, err);
    if (status == SL_OK)
        status = load_on_open(hfile, err);
    if (status == SL_OK && hfile->cell_count > 0)
        status = check_data_offsets(hfile, err);
    return status;
}

sl_status sl_hfile_open(const sl_env *env, const char *path, sl_hfile **out, sl_error *err)
{
    *out = NULL;
    struct sl_hfile_private *own = sl_alloc(&env->memory, sizeof *own);
    if (!own)
        return sl_out_of_memory(err);
    *own = (struct sl_hfile_private){.hfile.private_part = own, .arena.memory = &env->memory};
    sl_status status = load(own, env, path, err);
    if (status == SL_OK)
        *out = &own->hfile;
    else
        sl_hfile_close(&own->hfile);
    return status;
}

void sl_hfile_close(sl_hfile *hfile)
{
    if (!hfile)
        return;
    struct sl_hfile_private *own = hfile->private_part;
    sl_file_close(&hfile->file);
    sl_arena_free(&own->arena);
    sl_free(own->arena.memory, own);
}
