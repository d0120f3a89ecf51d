/* A Java Filter as a node of the filter tree. Cells cross in the layout that JavaFilterCells describes. */
#include "src/engine/filter/builder.h"
#include "src/java/jni/filter_bridge.h"
#include "store/base/vector.h"

enum {
    IS_HINTING_FILTER = 1 << 9,
    NEEDS_WHOLE_ROWS = 1 << 10,
    HEAP_SIZE_AT = 4,
    SEQUENCE_ID_AT = 8,
    IN_BUFFER_AT = 16,
    CELL_HEADER = 17,
};

/* A parsed filter, as its JavaFilterCalls. */
typedef struct instance {
    jobject calls;
    jint traits;
} instance;

/* HBase parses a filter once for each region scanner. The plan must parse one to learn its traits, and the
 * first scanner takes that one over. */
typedef struct java_class {
    sl_java_bridge *bridge;
    sl_bytes name, serialized;
    instance unused;
} java_class;

typedef struct java_filter {
    sl_filter_node node;
    java_class *class;
    instance own;
    sl_filter_ops ops;
    sl_buffer answer; /* the bytes of the last cells that Java gave */
    sl_cell hint;
    SL_VECTOR(sl_cell) row;
} java_filter;

static void write_cell(sl_buffer *out, const sl_cell *cell)
{
    size_t size = sl_cell_size(cell);
    uint8_t *at = sl_buffer_extend(out, CELL_HEADER + size);
    if (!at)
        return;
    sl_store_u32(at, (uint32_t)size);
    sl_store_u32(at + HEAP_SIZE_AT, cell->heap_size);
    sl_store_u64(at + SEQUENCE_ID_AT, (uint64_t)cell->sequence_id);
    at[IN_BUFFER_AT] = cell->in_byte_buffer;
    sl_cell_write(cell, at + CELL_HEADER);
}

/* Returns the cell's end. */
static const uint8_t *read_cell(const uint8_t *at, sl_cell *cell)
{
    const uint8_t *end = at + CELL_HEADER + sl_load_u32(at);
    *cell = (sl_cell){.heap_size = sl_load_u32(at + HEAP_SIZE_AT),
                      .sequence_id = (int64_t)sl_load_u64(at + SEQUENCE_ID_AT),
                      .in_byte_buffer = at[IN_BUFFER_AT]};
    const uint8_t *tags = sl_cell_read_key_value(cell, at + CELL_HEADER);
    cell->tags_size = tags < end ? sl_load_u16(tags) : 0;
    return end;
}

/* With the inbox as the step's argument. */
static sl_status call_for_number(const java_class *class, jobject calls, sl_java_step step, jint *out,
                                 sl_error *err)
{
    sl_java_bridge *bridge = class->bridge;
    JNIEnv *env;
    sl_status status = sl_java_enter(bridge, &env, err);
    if (status != SL_OK)
        return status;
    *out = (*env)->CallIntMethodA(env, calls, bridge->steps[step], &(jvalue){.i = (jint)bridge->inbox.size});
    return sl_java_outcome(bridge, env, class->name, err);
}

static sl_buffer *fill_inbox(sl_filter *filter, const sl_cell *cells, size_t count)
{
    sl_buffer *inbox = &((java_filter *)filter)->class->bridge->inbox;
    sl_buffer_clear(inbox);
    for (size_t i = 0; i < count; i++)
        write_cell(inbox, &cells[i]);
    return inbox;
}

/* Once the read has failed, Java is not called again and the answer is 0, which skips nothing. */
static jint ask(sl_filter *filter, sl_java_step step)
{
    java_filter *self = (java_filter *)filter;
    sl_error *failure = sl_filter_failure(filter);
    jint number = 0;
    return failure && call_for_number(self->class, self->own.calls, step, &number, failure) == SL_OK ? number
                                                                                                     : 0;
}

/* Leaves the cells in `answer`. False if the read has failed. */
static bool ask_for_cells(sl_filter *filter, sl_java_step step)
{
    java_filter *self = (java_filter *)filter;
    sl_java_bridge *bridge = self->class->bridge;
    sl_error *failure = sl_filter_failure(filter);
    JNIEnv *env;
    if (!failure || sl_java_enter(bridge, &env, failure) != SL_OK)
        return false;
    jbyteArray cells = (*env)->CallObjectMethodA(env, self->own.calls, bridge->steps[step],
                                                 &(jvalue){.i = (jint)bridge->inbox.size});
    return sl_java_outcome(bridge, env, self->class->name, failure) == SL_OK &&
           sl_java_take_bytes(env, cells, &self->answer, failure) == SL_OK;
}

/* Shows Java the cells. True if it gave back others, which `changed` then holds until the reply is shipped.
 */
static bool ask_for_change(sl_filter *filter, sl_java_step step, const sl_cell *cells, size_t count,
                           sl_bytes *changed)
{
    const sl_buffer *inbox = fill_inbox(filter, cells, count);
    if (!ask_for_cells(filter, step))
        return false;
    *changed = sl_buffer_bytes(&((java_filter *)filter)->answer);
    if (sl_bytes_equal(*changed, sl_buffer_bytes(inbox)))
        return false;
    if (changed->size == 0 || sl_arena_keep(&filter->context->scratch, changed))
        return true;
    (void)sl_out_of_memory(sl_filter_failure(filter));
    return false;
}

static jint ask_about(sl_filter *filter, sl_java_step step, const sl_cell *cell)
{
    fill_inbox(filter, cell, cell != NULL);
    return ask(filter, step);
}

static void java_reset(sl_filter *filter)
{
    ask_about(filter, SL_JAVA_RESET, NULL);
}

static bool java_skips_row(sl_filter *filter, const sl_cell *first)
{
    return ask_about(filter, SL_JAVA_FILTER_ROW_KEY, first);
}

static bool java_is_done(sl_filter *filter)
{
    return ask_about(filter, SL_JAVA_FILTER_ALL_REMAINING, NULL);
}

static sl_filter_code java_judge(sl_filter *filter, const sl_cell *cell)
{
    return (sl_filter_code)ask_about(filter, SL_JAVA_FILTER_CELL, cell);
}

static bool java_drops_row(sl_filter *filter)
{
    return ask_about(filter, SL_JAVA_FILTER_ROW, NULL);
}

static bool java_needs_family(sl_filter *filter, sl_bytes family)
{
    sl_buffer_add(fill_inbox(filter, NULL, 0), family);
    return ask(filter, SL_JAVA_IS_FAMILY_ESSENTIAL) || !sl_filter_failure(filter);
}

static const sl_cell *java_hint(sl_filter *filter, const sl_cell *cell)
{
    java_filter *self = (java_filter *)filter;
    fill_inbox(filter, cell, 1);
    if (!ask_for_cells(filter, SL_JAVA_GET_NEXT_CELL_HINT) || self->answer.size == 0)
        return NULL;
    read_cell(self->answer.data, &self->hint);
    return &self->hint;
}

static void java_transform(sl_filter *filter, sl_cell *cell)
{
    sl_bytes changed;
    if (ask_for_change(filter, SL_JAVA_TRANSFORM_CELL, cell, 1, &changed))
        read_cell(changed.data, cell);
}

static void java_edit_row(sl_filter *filter, sl_cell **cells, size_t *count)
{
    java_filter *self = (java_filter *)filter;
    sl_bytes changed;
    if (!ask_for_change(filter, SL_JAVA_FILTER_ROW_CELLS, *cells, *count, &changed))
        return;
    self->row.count = 0;
    for (size_t at = 0; at < changed.size;) {
        sl_cell cell;
        at = (size_t)(read_cell(changed.data + at, &cell) - changed.data);
        if (!sl_vector_push(filter->context->memory, &self->row, cell)) {
            (void)sl_out_of_memory(sl_filter_failure(filter));
            break;
        }
    }
    *cells = self->row.items;
    *count = self->row.count;
}

/* A step that the class inherits from FilterBase is left out, so that it costs no crossing. */
static sl_filter_ops ops_for(jint traits)
{
#define IF_TAKEN(step, function) (traits & 1 << (step) ? (function) : NULL)
    return (sl_filter_ops){.reset = IF_TAKEN(SL_JAVA_RESET, java_reset),
                           .skips_row = IF_TAKEN(SL_JAVA_FILTER_ROW_KEY, java_skips_row),
                           .is_done = IF_TAKEN(SL_JAVA_FILTER_ALL_REMAINING, java_is_done),
                           .judge = IF_TAKEN(SL_JAVA_FILTER_CELL, java_judge),
                           .hint = IF_TAKEN(SL_JAVA_GET_NEXT_CELL_HINT, java_hint),
                           .transform = IF_TAKEN(SL_JAVA_TRANSFORM_CELL, java_transform),
                           .edit_row = IF_TAKEN(SL_JAVA_FILTER_ROW_CELLS, java_edit_row),
                           .drops_row = IF_TAKEN(SL_JAVA_FILTER_ROW, java_drops_row),
                           .needs_family = IF_TAKEN(SL_JAVA_IS_FAMILY_ESSENTIAL, java_needs_family)};
}

/* The caller releases out->calls, also after a failure. */
static sl_status parse(const java_class *class, instance *out, sl_error *err)
{
    sl_java_bridge *bridge = class->bridge;
    sl_status status =
        sl_java_parse(bridge, bridge->parse_filter, class->name, class->serialized, &out->calls, err);
    return status == SL_OK ? call_for_number(class, out->calls, SL_JAVA_TRAITS, &out->traits, err) : status;
}

static void release_unused(void *thing)
{
    java_class *class = thing;
    sl_java_release(class->bridge, class->unused.calls);
}

static sl_status java_build(sl_filter_node *node, sl_filter_builder *builder, sl_error *err)
{
    java_class *class = sl_filter_builder_alloc(builder, 1, sizeof *class);
    if (!class)
        return sl_out_of_memory(err);
    *class = (java_class){.bridge = (sl_java_bridge *)builder->registry->loader,
                          .name = node->description->name,
                          .serialized = node->description->at[0].bytes};
    sl_status status = sl_filter_builder_adopt(builder, release_unused, class, err);
    if (status == SL_OK)
        status = parse(class, &class->unused, err);
    ((java_filter *)node)->class = class;
    node->gives_hints = class->unused.traits & IS_HINTING_FILTER;
    node->filter.needs_whole_rows = class->unused.traits & NEEDS_WHOLE_ROWS;
    return status;
}

static void java_stop(sl_filter_node *node)
{
    java_filter *self = (java_filter *)node;
    sl_java_release(self->class->bridge, self->own.calls);
    sl_buffer_free(&self->answer);
    sl_vector_free(node->filter.context->memory, &self->row);
}

static sl_status java_start(sl_filter_node *node, sl_error *err)
{
    java_filter *self = (java_filter *)node;
    self->own = self->class->unused;
    self->class->unused.calls = NULL;
    self->answer.memory = node->filter.context->memory;
    sl_status status = self->own.calls ? SL_OK : parse(self->class, &self->own, err);
    fill_inbox(&node->filter, NULL, 0);
    if (status == SL_OK && node->reversed)
        status = call_for_number(self->class, self->own.calls, SL_JAVA_SET_REVERSED, &(jint){0}, err);
    self->ops = ops_for(self->own.traits);
    node->filter.ops = &self->ops;
    if (status != SL_OK)
        java_stop(node);
    return status;
}

const sl_filter_kind sl_java_filter_kind = {
    .name = "Java filter",
    .signature = "s",
    .size = sizeof(java_filter),
    .build = java_build,
    .start = java_start,
    .stop = java_stop,
};
