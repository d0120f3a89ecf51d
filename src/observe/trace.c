#include "src/observe/trace.h"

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

/* A file that comes up again stays used, if it once was. */
static void note_file(sl_trace *trace, const sl_store_file *file, sl_file_use use)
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

static void hear(sl_read_listener *listener, const sl_read_event *event)
{
    sl_trace *trace = (sl_trace *)listener;
    switch (event->kind) {
    case SL_REGION_ENTERED:
        if (!sl_bytes_equal(trace->region, event->row))
            trace->region = keep(trace, event->row);
        break;
    case SL_FILE_JUDGED:
        note_file(trace, event->file, event->use);
        break;
    case SL_CELL_JUDGED:
        trace->skipped[event->match.skipped] += event->match.skipped && !sl_is_fake_key(event->cell);
        break;
    case SL_CELLS_DROPPED:
        trace->skipped[event->match.skipped] += event->count;
        break;
    case SL_SEEK_MADE:
        trace->seeks++;
    }
}

sl_read_listener *sl_trace_listener(sl_trace *trace)
{
    trace->listener.hear = hear;
    return &trace->listener;
}
