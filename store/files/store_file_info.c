#include "store/files/store_file_info.h"

enum {
    HEADER_SIZE = 1 + 1 + 8 + 8 + 8 + 2,
    LINKED = 1,
    KEEPS_SEQUENCE_IDS = 2,
    UNASKED = 4,
};

static sl_bytes recorded_path(const sl_shared_file *file)
{
    return sl_text(file->path + (file->outside ? 0 : strlen(file->all->directory->path) + 1));
}

size_t sl_store_file_info_size(const sl_store_file_info *info)
{
    return HEADER_SIZE + info->split_row.size + recorded_path(info->shared).size;
}

uint8_t *sl_store_file_info_write(const sl_store_file_info *info, uint8_t *out)
{
    sl_bytes path = recorded_path(info->shared);
    out[0] = (uint8_t)info->part;
    out[1] = (uint8_t)((info->linked ? LINKED : 0) | (info->keeps_sequence_ids ? KEEPS_SEQUENCE_IDS : 0) |
                       (info->unasked ? UNASKED : 0));
    sl_store_u64(out + 2, info->shared->id);
    sl_store_u64(out + 10, info->cache_id);
    sl_store_u64(out + 18, (uint64_t)info->bulk_sequence_id);
    sl_store_u16(out + 26, (uint16_t)info->split_row.size);
    out = sl_copy(out + HEADER_SIZE, info->split_row.data, info->split_row.size);
    return sl_copy(out, path.data, path.size);
}

static sl_status damaged(const sl_shared_files *all, sl_error *err)
{
    return sl_fail(err, SL_IO, "%s/" SL_MANIFEST_NAME ": the record of a shared file is damaged",
                   all->directory->path);
}

sl_status sl_store_file_info_read(sl_shared_files *all, sl_bytes record, sl_store_file_info *info,
                                  sl_error *err)
{
    const uint8_t *at = record.data;
    size_t row_size = record.size >= HEADER_SIZE ? sl_load_u16(at + 26) : 0;
    size_t path_start = HEADER_SIZE + row_size;
    if (record.size <= path_start || record.size - path_start >= PATH_MAX || at[0] > SL_BOTTOM_HALF ||
        (int64_t)sl_load_u64(at + 18) > INT64_MAX / 2)
        return damaged(all, err);
    sl_path recorded, path;
    *sl_copy((uint8_t *)recorded.text, at + path_start, record.size - path_start) = '\0';
    bool outside = recorded.text[0] == '/';
    /* Its last holder removes a file that is not outside. */
    if (!outside && (!sl_bytes_start_with(sl_text(recorded.text), sl_text(SL_DATA_NAME "/")) ||
                     strstr(recorded.text, "/../")))
        return damaged(all, err);
    sl_status status = outside ? SL_OK : sl_directory_path(all->directory, &path, err, "%s", recorded.text);
    if (status != SL_OK)
        return status;
    *info = (sl_store_file_info){
        .shared = sl_shared_file_at(all, outside ? recorded.text : path.text, sl_load_u64(at + 2), outside),
        .part = at[0],
        .split_row = {at + HEADER_SIZE, row_size},
        .cache_id = sl_load_u64(at + 10),
        .bulk_sequence_id = (int64_t)sl_load_u64(at + 18),
        .keeps_sequence_ids = at[1] & KEEPS_SEQUENCE_IDS,
        .linked = at[1] & LINKED,
        .unasked = at[1] & UNASKED};
    return info->shared ? SL_OK : sl_out_of_memory(err);
}
