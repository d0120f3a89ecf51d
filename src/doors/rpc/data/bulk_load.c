/* Bulk loads of files on the server's own machine. They are copied, where HBase would move them. */
#include "src/doors/rpc/data/service.h"
#include "store/hfile/hfile.h"

/* There is no staging directory, so the token names nothing. */
sl_status sl_serve_prepare_bulk_load(sl_rpc_call *call)
{
    SlPb__PrepareBulkLoadResponse response = SL_PB__PREPARE_BULK_LOAD_RESPONSE__INIT;
    response.token = "scanlab";
    return sl_rpc_reply(call, &response, (sl_bytes){0});
}

static sl_status add_path(sl_rpc_call *call, json_t *paths, sl_bytes path)
{
    sl_bytes scheme = sl_text("file:");
    if (sl_bytes_start_with(path, scheme))
        path = (sl_bytes){path.data + scheme.size, path.size - scheme.size};
    if (path.size == 0 || path.data[0] != '/')
        return sl_fail(&call->error, SL_UNSUPPORTED, "scanlab bulk-loads only local files, not %s",
                       sl_show(path).text);
    if (json_array_append_new(paths, json_stringn((const char *)path.data, path.size)) != 0)
        return sl_fail(&call->error, SL_DO_NOT_RETRY, "cannot take the path %s", sl_show(path).text);
    return SL_OK;
}

/* Clears `fits` if the file has rows outside the region. */
static sl_status check_file(sl_rpc_call *call, const char *path, sl_bytes family, const sl_rpc_region *region,
                            bool *fits)
{
    sl_env env = sl_system_env();
    sl_hfile *hfile;
    sl_status status = sl_hfile_open(&env, path, &hfile, &call->error);
    if (status != SL_OK)
        return status;
    status = sl_hfile_check_family(hfile, family, &call->error);
    *fits &= hfile->cell_count == 0 || sl_hfile_lies_within(hfile, region->start, region->end);
    sl_hfile_close(hfile);
    return status;
}

/* A file that does not fit is no error: the client splits it, and asks again. */
sl_status sl_serve_bulk_load(sl_rpc_call *call)
{
    const SlPb__BulkLoadRequest *request = call->request;
    if (request->has_assign_sequence_id && !request->assign_sequence_id)
        return sl_fail(&call->error, SL_UNSUPPORTED,
                       "hbase.mapreduce.bulkload.assign.sequenceNumbers=false is not supported");
    sl_rpc_region region;
    sl_status status = sl_rpc_find_region(call, request->region, &region);
    json_t *paths = json_array();
    bool fits = true;
    for (size_t i = 0; i < request->n_files && status == SL_OK; i++) {
        status = add_path(call, paths, sl_field_bytes(request->files[i]->path));
        if (status == SL_OK)
            status = check_file(call, json_string_value(json_array_get(paths, i)),
                                sl_field_bytes(request->files[i]->family), &region, &fits);
    }
    if (status == SL_OK && fits)
        status = sl_site_step(
            call->site, json_pack("{ss ss sO}", "op", "bulk_load", "table", region.table, "files", paths),
            NULL, &call->error);
    json_decref(paths);
    SlPb__BulkLoadResponse response = SL_PB__BULK_LOAD_RESPONSE__INIT;
    response.loaded = fits;
    return status == SL_OK ? sl_rpc_reply(call, &response, (sl_bytes){0}) : status;
}
