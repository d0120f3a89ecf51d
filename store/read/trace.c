#include "store/read/trace.h"

void sl_trace_destroy(sl_trace *trace)
{
    sl_vector_free(trace->arena.memory, &trace->files);
    sl_arena_free(&trace->arena);
}

static sl_bytes keep(sl_trace *trace, sl_bytes bytes)
{
    if (sl_arena_keep(&trace->arena, &bytes))
        return bytes;
    trace->failed = true;
    return (sl_bytes){0};
}

void sl_trace_enter_region(sl_trace *trace, sl_bytes start)
{
    if (!sl_bytes_equal(trace->region, start))
        trace->region = keep(trace, start);
}

void sl_trace_file(sl_trace *trace, const sl_store_file *file, sl_file_use use)
{
    for (size_t i = 0; i < trace->files.count; i++) {
        sl_traced_file *known = &trace->files.items[i];
        if (known->id == file->id) {
            known->use = use == SL_FILE_USED ? use : known->use;
            return;
        }
    }
    sl_traced_file traced = {.id = file->id,
                             .region = trace->region,
                             .family = keep(trace, sl_family_name(file->family)),
                             .cells = file->hfile->cell_count,
                             .bytes = file->hfile->size,
                             .use = use};
    trace->failed |= !sl_vector_push(trace->arena.memory, &trace->files, traced);
}
