#include "store/hfile/frame.h"

#include <zlib.h>

#include "store/base/crc.h"
#include "store/hfile/wire.h"

enum {
    MAGIC_SIZE = 8,
    CHECKSUM_SIZE = 4,
};

static const char encoded_magic[] = "DATABLKE";
static const char *const magics[] = {
    [SL_BLOCK_DATA] = "DATABLK*",
    [SL_BLOCK_LEAF_INDEX] = "IDXLEAF2",
    [SL_BLOCK_INTERMEDIATE_INDEX] = "IDXINTE2",
    [SL_BLOCK_ROOT_INDEX] = "IDXROOT2",
    [SL_BLOCK_BLOOM_CHUNK] = "BLMFBLK2",
    [SL_BLOCK_META] = "METABLKc",
    [SL_BLOCK_FILE_INFO] = "FILEINF2",
    [SL_BLOCK_GENERAL_BLOOM_META] = "BLMFMET2",
    [SL_BLOCK_DELETE_BLOOM_META] = "DFBLMET2",
};

static size_t checksum_count(const sl_frame *frame, size_t covered)
{
    return (covered + frame->bytes_per_checksum - 1) / frame->bytes_per_checksum;
}

size_t sl_frame_size(size_t packed_size, uint32_t bytes_per_checksum)
{
    size_t covered = SL_BLOCK_HEADER_SIZE + packed_size;
    return covered +
           CHECKSUM_SIZE * checksum_count(&(sl_frame){.bytes_per_checksum = bytes_per_checksum}, covered);
}

static uint32_t checksum_of_part(const sl_frame *frame, sl_bytes covered, size_t index)
{
    size_t start = index * frame->bytes_per_checksum, size = covered.size - start;
    if (size > frame->bytes_per_checksum)
        size = frame->bytes_per_checksum;
    if (frame->checksum == SL_CHECKSUM_CRC32C)
        return sl_crc32c((sl_bytes){covered.data + start, size});
    return frame->checksum == SL_CHECKSUM_CRC32 ? (uint32_t)crc32_z(0, covered.data + start, size) : 0;
}

static bool read_magic(const uint8_t *magic, sl_frame *frame)
{
    frame->type = SL_BLOCK_DATA;
    frame->encoded = memcmp(magic, encoded_magic, MAGIC_SIZE) == 0;
    for (size_t i = 0; i < SL_COUNT_OF(magics); i++) {
        if (memcmp(magic, magics[i], MAGIC_SIZE) == 0) {
            frame->type = (sl_block_type)i;
            return true;
        }
    }
    return frame->encoded;
}

/* NULL checksums are held to their zeros, or else damage to the checksum type would switch the check off. */
static sl_status verify_checksums(const sl_frame *frame, sl_bytes stored, size_t covered_size, sl_error *err)
{
    if (!sl_names_get(&sl_checksum_names, frame->checksum) || frame->bytes_per_checksum == 0)
        return sl_damaged(err, "the block's header describes no known checksum");
    size_t count = checksum_count(frame, covered_size);
    if (covered_size < SL_BLOCK_HEADER_SIZE || covered_size + count * CHECKSUM_SIZE != stored.size)
        return sl_damaged(err, "the sizes in the block's header do not add up");
    sl_bytes covered = {stored.data, covered_size};
    for (size_t i = 0; i < count; i++)
        if (checksum_of_part(frame, covered, i) !=
            sl_load_u32(stored.data + covered_size + i * CHECKSUM_SIZE))
            return sl_damaged(err, "the block fails its checksum");
    return SL_OK;
}

sl_status sl_frame_open(sl_bytes stored, sl_frame *frame, sl_bytes *packed, sl_error *err)
{
    if (stored.size < SL_BLOCK_HEADER_SIZE || stored.size > SL_MAX_FRAME_SIZE ||
        !read_magic(stored.data, frame))
        return sl_damaged(err, "no block starts here");
    if (sl_frame_claimed_size(stored.data) != (int64_t)stored.size)
        return sl_damaged(err, "the block's header does not give the expected size of %zu", stored.size);
    frame->payload_size = sl_load_u32(stored.data + 12);
    frame->previous_offset = (int64_t)sl_load_u64(stored.data + 16);
    frame->checksum = (sl_checksum)stored.data[24];
    frame->bytes_per_checksum = sl_load_u32(stored.data + 25);
    size_t covered_size = sl_load_u32(stored.data + 29);
    *packed = (sl_bytes){stored.data + SL_BLOCK_HEADER_SIZE, covered_size - SL_BLOCK_HEADER_SIZE};
    return verify_checksums(frame, stored, covered_size, err);
}

void sl_frame_seal(sl_buffer *out, size_t start, const sl_frame *frame)
{
    size_t covered_size = out->size - start, count = checksum_count(frame, covered_size);
    uint8_t *checksums = sl_buffer_extend(out, count * CHECKSUM_SIZE);
    if (!checksums)
        return;
    uint8_t *header = out->data + start;
    sl_copy(header, frame->encoded ? encoded_magic : magics[frame->type], MAGIC_SIZE);
    sl_store_u32(header + 8, (uint32_t)(out->size - start - SL_BLOCK_HEADER_SIZE));
    sl_store_u32(header + 12, frame->payload_size);
    sl_store_u64(header + 16, (uint64_t)frame->previous_offset);
    header[24] = (uint8_t)frame->checksum;
    sl_store_u32(header + 25, frame->bytes_per_checksum);
    sl_store_u32(header + 29, (uint32_t)covered_size);
    for (size_t i = 0; i < count; i++)
        sl_store_u32(checksums + i * CHECKSUM_SIZE,
                     checksum_of_part(frame, (sl_bytes){header, covered_size}, i));
}
