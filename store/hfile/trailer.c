#include "store/hfile/trailer.h"

#include <inttypes.h>

#include "store/hfile/wire.h"

#define HBASE "org.apache.hadoop.hbase."

enum {
    V2_TRAILER_SIZE = 212,
    VERSION_SIZE = 4,
    MAJOR_VERSION = 3,
    MINOR_VERSION = 3,      /* also the earliest of version 2 that HBase still reads */
    MOST_INDEX_LEVELS = 64, /* HBase stops at 16. Without a bound, a block that names itself is endless. */
};

static const char magic[] = "TRABLK\"$";

/* The names that each order of cells has had. HBase writes the first. */
static const char *const comparators[] = {
    HBASE "KeyValue$KVComparator", HBASE "KeyValue$KeyComparator",   HBASE "CellComparator",
    HBASE "CellComparatorImpl",    HBASE "InnerStoreCellComparator",
};
static const char *const meta_comparators[] = {
    HBASE "KeyValue$MetaComparator",
    HBASE "KeyValue$MetaKeyComparator",
    HBASE "MetaCellComparator",
    HBASE "CellComparator$MetaCellComparator",
    HBASE "CellComparatorImpl$MetaCellComparator",
};

static sl_status read_format(const Sl__Pb__Trailer *fields, sl_block_format *format, sl_error *err)
{
    static const char *const other_codecs[] = {[0] = "LZO", [5] = "BZIP2", [7] = "LZMA", [8] = "BROTLI"};
    if (fields->has_encryption_key)
        return sl_fail(err, SL_UNSUPPORTED, "encrypted files are not supported");
    if (!sl_names_get(&sl_compression_names, fields->compression)) {
        const char *name =
            sl_names_get(&(sl_names){other_codecs, SL_COUNT_OF(other_codecs)}, fields->compression);
        return sl_fail(err, SL_UNSUPPORTED, "compression codec %" PRIu32 " (%s) is not supported",
                       fields->compression, name ? name : "unknown");
    }
    format->compression = (sl_compression)fields->compression;
    sl_bytes comparator = sl_field_bytes(fields->comparator);
    format->meta_order =
        sl_names_find(&(sl_names){meta_comparators, SL_COUNT_OF(meta_comparators)}, comparator) >= 0;
    if (fields->has_comparator && !format->meta_order &&
        sl_names_find(&(sl_names){comparators, SL_COUNT_OF(comparators)}, comparator) < 0)
        return sl_fail(err, SL_UNSUPPORTED, "comparator %s is not supported", sl_show(comparator).text);
    return SL_OK;
}

static sl_status read_layout(const Sl__Pb__Trailer *fields, sl_hfile *hfile, sl_error *err)
{
    bool has_cells = fields->cell_count > 0;
    if (fields->cell_count < fields->root_count || has_cells != (fields->root_count > 0) ||
        fields->index_levels == 0)
        return sl_damaged(err, "the counts in the trailer contradict each other");
    if (fields->index_levels > MOST_INDEX_LEVELS)
        return sl_damaged(err, "the index claims more than %d levels", MOST_INDEX_LEVELS);
    hfile->cell_count = fields->cell_count;
    hfile->first_data_offset = has_cells ? fields->first_data_offset : -1;
    hfile->last_data_offset = has_cells ? fields->last_data_offset : -1;
    hfile->load_on_open_offset = fields->load_on_open_offset;
    hfile->file_info_offset = fields->file_info_offset;
    hfile->index_levels = fields->index_levels;
    hfile->root_count = fields->root_count;
    hfile->meta_count = fields->meta_count;
    return SL_OK;
}

/* `stored` leaves out the version. */
static sl_status parse(sl_bytes stored, sl_hfile *hfile, sl_error *err)
{
    sl_input in = sl_input_of(stored);
    if (!sl_bytes_equal(sl_take(&in, strlen(magic)), sl_text(magic)))
        return sl_damaged(err, "no trailer starts here: the file is damaged or not an HFile");
    if (hfile->major_version == 2 && hfile->minor_version < MINOR_VERSION)
        return sl_fail(err, SL_UNSUPPORTED, "HFile version 2.%" PRIu32 " is not supported",
                       hfile->minor_version);
    ProtobufCMessage *message;
    sl_status status = sl_message_read(&sl__pb__trailer__descriptor, "the trailer",
                                       sl_take(&in, sl_take_varint(&in)), &hfile->arena, &message, err);
    const Sl__Pb__Trailer *fields = (const Sl__Pb__Trailer *)message;
    if (status == SL_OK)
        status = read_format(fields, &hfile->format, err);
    return status == SL_OK ? read_layout(fields, hfile, err) : status;
}

static bool is_known_version(uint32_t version)
{
    return (version & 0xFFFFFF) == 2 || (version & 0xFFFFFF) == MAJOR_VERSION;
}

sl_status sl_has_hfile_version(const sl_env *env, const char *path, bool *has, sl_error *err)
{
    sl_file file;
    int64_t size;
    uint8_t version[VERSION_SIZE] = {0};
    sl_status status = sl_file_open(&file, env, path, &size, err);
    if (status == SL_OK && size >= VERSION_SIZE)
        status = sl_file_read(&file, size - VERSION_SIZE, version, sizeof version, err);
    sl_file_close(&file);
    *has = is_known_version(sl_load_u32(version));
    return status;
}

sl_status sl_trailer_read(sl_hfile *hfile, sl_error *err)
{
    const sl_file *file = &hfile->file;
    if (file->size < V2_TRAILER_SIZE)
        return sl_damaged_at(err, file->path, file->size, "the file is too short to be an HFile");
    uint8_t tail[SL_TRAILER_SIZE];
    size_t tail_size = file->size < SL_TRAILER_SIZE ? (size_t)file->size : SL_TRAILER_SIZE;
    sl_status status = sl_file_read(file, file->size - (int64_t)tail_size, tail, tail_size, err);
    if (status != SL_OK)
        return status;

    uint32_t version = sl_load_u32(tail + tail_size - VERSION_SIZE);
    hfile->major_version = version & 0xFFFFFF;
    hfile->minor_version = version >> 24;
    size_t size = hfile->major_version == 2 ? V2_TRAILER_SIZE : SL_TRAILER_SIZE;
    if (!is_known_version(version) || size > tail_size)
        return sl_damaged_at(err, file->path, file->size - VERSION_SIZE,
                             "no trailer ends here: the file is truncated, or not an HFile v2 or v3");
    hfile->trailer_offset = file->size - (int64_t)size;
    status = parse((sl_bytes){tail + tail_size - size, size - VERSION_SIZE}, hfile, err);
    return sl_locate(status, file->path, hfile->trailer_offset, err);
}

void sl_trailer_append(sl_buffer *out, const Sl__Pb__Trailer *fields)
{
    uint8_t *stored = sl_buffer_extend(out, SL_TRAILER_SIZE);
    if (!stored)
        return;
    Sl__Pb__Trailer message = *fields;
    message.has_index_bytes = message.has_uncompressed_bytes = message.has_meta_count = true;
    message.has_comparator = message.has_compression = true;
    message.comparator = sl_bytes_field(sl_text(comparators[0]));
    memset(stored, 0, SL_TRAILER_SIZE);
    uint8_t *at = sl_copy(stored, magic, strlen(magic));
    sl__pb__trailer__pack(&message,
                          sl_store_varint(at, (uint32_t)sl__pb__trailer__get_packed_size(&message)));
    sl_store_u32(stored + SL_TRAILER_SIZE - VERSION_SIZE, MINOR_VERSION << 24 | MAJOR_VERSION);
}
