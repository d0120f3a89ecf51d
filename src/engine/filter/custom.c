/* Custom filters in C: a kind of filter made of a program's callbacks. */
#include "src/engine/filter/builder.h"
#include "store/base/jvm_sizes.h"

#define NAME_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_.$"

enum {
    LARGEST_STATE = 1 << 30,
};

typedef struct custom_kind {
    sl_filter_kind kind;
    sl_custom_filter callbacks;
    void *context;
} custom_kind;

typedef struct custom_filter {
    sl_filter_node node;
    const sl_custom_filter *callbacks;
    sl_filter_call call;
    sl_error *failure;
    sl_arena allocations;
    bool is_hinting, has_hint;
    sl_cell hint;
    sl_cell *transformed; /* during `transform` */
    sl_buffer bytes;      /* of the hint, or the marks of a row */
    int64_t state[];
} custom_filter;

struct sl_filter_row {
    const sl_cell *cells;
    size_t count;
    uint8_t *removed;
};

static custom_filter *owner_of(sl_filter_call *call)
{
    return (custom_filter *)((char *)call - offsetof(custom_filter, call));
}

/* NULL once there has been a failure, and while there is no read to fail. */
static sl_error *failure_of(custom_filter *self)
{
    return self->failure && self->failure->status == SL_OK ? self->failure : NULL;
}

void sl_filter_call_fail(sl_filter_call *call, const char *message)
{
    custom_filter *self = owner_of(call);
    if (self->node.filter.context)
        sl_error_set(failure_of(self), SL_DO_NOT_RETRY, "%s: %s", self->node.kind->name,
                     message ? message : "failed");
    else
        sl_error_set(failure_of(self), SL_ILLEGAL_ARGUMENT, "%s", message ? message : "failed");
}

void *sl_filter_call_alloc(sl_filter_call *call, size_t count, size_t size)
{
    custom_filter *self = owner_of(call);
    void *memory =
        size == 0 || count <= SIZE_MAX / size ? sl_arena_alloc(&self->allocations, count * size) : NULL;
    if (memory)
        return memset(memory, 0, count * size);
    (void)sl_out_of_memory(failure_of(self));
    return NULL;
}

void sl_filter_call_seek(sl_filter_call *call, sl_bytes row, sl_bytes family, sl_bytes qualifier,
                         int64_t timestamp)
{
    custom_filter *self = owner_of(call);
    if (!self->is_hinting) {
        sl_filter_call_fail(call, "sl_filter_call_seek() is for the hint callback only");
    } else if (row.size > SL_MAX_ROW_SIZE || family.size > SL_MAX_FAMILY_SIZE || qualifier.size > INT32_MAX) {
        sl_filter_call_fail(call, "the hint's row, family or qualifier is longer than HBase allows");
    } else {
        sl_cell key = sl_first_on_column(row, family, qualifier);
        key.timestamp = timestamp;
        self->has_hint = sl_cell_copy_key(&key, &self->bytes, &self->hint, failure_of(self)) == SL_OK;
    }
}

/* The cell weighs what a new KeyValue would. */
void sl_filter_call_set_value(sl_filter_call *call, sl_bytes value)
{
    custom_filter *self = owner_of(call);
    sl_cell *cell = self->transformed;
    if (!cell) {
        sl_filter_call_fail(call, "sl_filter_call_set_value() is for the transform callback only");
    } else if (value.size > INT32_MAX) {
        sl_filter_call_fail(call, "the value is longer than HBase allows");
    } else if (!sl_arena_keep(&self->node.filter.context->scratch, &value)) {
        (void)sl_out_of_memory(failure_of(self));
    } else {
        cell->value = value.data;
        cell->value_size = (uint32_t)value.size;
        cell->tags_size = 0;
        cell->in_byte_buffer = false;
        cell->heap_size = (uint32_t)sl_jvm_cell_with_own_array(sl_cell_size(cell));
    }
}

size_t sl_filter_row_count(const sl_filter_row *row)
{
    return row->count;
}

const sl_cell *sl_filter_row_cell(const sl_filter_row *row, size_t index)
{
    return index < row->count ? &row->cells[index] : NULL;
}

void sl_filter_row_remove(sl_filter_row *row, size_t index)
{
    if (index < row->count)
        row->removed[index] = true;
}

static void custom_reset(sl_filter *filter)
{
    custom_filter *self = (custom_filter *)filter;
    self->callbacks->reset(&self->call);
}

static bool custom_skips_row(sl_filter *filter, const sl_cell *first)
{
    custom_filter *self = (custom_filter *)filter;
    return self->callbacks->skips_row(&self->call, first);
}

static bool custom_is_done(sl_filter *filter)
{
    custom_filter *self = (custom_filter *)filter;
    return self->callbacks->is_done(&self->call);
}

static sl_filter_code custom_judge(sl_filter *filter, const sl_cell *cell)
{
    custom_filter *self = (custom_filter *)filter;
    sl_filter_code code = self->callbacks->judge(&self->call, cell);
    if ((unsigned)code <= SL_FILTER_SEEK_NEXT_USING_HINT)
        return code;
    sl_filter_call_fail(&self->call, "judge returned something that is no sl_filter_code");
    return SL_FILTER_SKIP;
}

static const sl_cell *custom_hint(sl_filter *filter, const sl_cell *cell)
{
    custom_filter *self = (custom_filter *)filter;
    self->has_hint = false;
    self->is_hinting = true;
    self->callbacks->hint(&self->call, cell);
    self->is_hinting = false;
    return self->has_hint ? &self->hint : NULL;
}

static void custom_transform(sl_filter *filter, sl_cell *cell)
{
    custom_filter *self = (custom_filter *)filter;
    self->transformed = cell;
    self->callbacks->transform(&self->call, cell);
    self->transformed = NULL;
}

static void custom_edit_row(sl_filter *filter, sl_cell **edited, size_t *count)
{
    sl_cell *cells = *edited;
    custom_filter *self = (custom_filter *)filter;
    sl_buffer_clear(&self->bytes);
    sl_filter_row row = {cells, *count, sl_buffer_extend(&self->bytes, *count)};
    if (!row.removed) {
        (void)sl_out_of_memory(failure_of(self));
        return;
    }
    memset(row.removed, false, row.count);
    self->callbacks->edit_row(&self->call, &row);
    *count = 0;
    for (size_t i = 0; i < row.count; i++)
        if (!row.removed[i])
            cells[(*count)++] = cells[i];
}

static bool custom_drops_row(sl_filter *filter)
{
    custom_filter *self = (custom_filter *)filter;
    return self->callbacks->drops_row(&self->call);
}

static bool custom_needs_family(sl_filter *filter, sl_bytes family)
{
    custom_filter *self = (custom_filter *)filter;
    return self->callbacks->needs_family(&self->call, family);
}

/* Ends a `parse` or `start` whose failure was caught in `caught`. */
static sl_status pass_on(custom_filter *self, const sl_error *caught, sl_error *err)
{
    self->failure = NULL;
    if (caught->status == SL_OK)
        return SL_OK;
    sl_arena_free(&self->allocations);
    if (err)
        *err = *caught;
    return caught->status;
}

static void free_settings(void *planned)
{
    custom_filter *self = planned;
    if (self->callbacks->free_settings)
        self->callbacks->free_settings(&self->call);
    sl_arena_free(&self->allocations);
}

static sl_status custom_build(sl_filter_node *node, sl_filter_builder *builder, sl_error *err)
{
    const sl_filter_description *arguments = node->description;
    custom_filter *self = (custom_filter *)node;
    const custom_kind *kind = (const custom_kind *)node->kind;
    self->callbacks = &kind->callbacks;
    self->call.context = kind->context;
    self->allocations.memory = builder->arena.memory;
    if (!self->callbacks->parse)
        return arguments->count == 0 ? SL_OK : sl_fail(err, SL_ILLEGAL_ARGUMENT, "it takes no arguments");
    sl_bytes *given = sl_filter_builder_alloc(builder, arguments->count, sizeof *given);
    if (!given)
        return sl_out_of_memory(err);
    for (size_t i = 0; i < arguments->count; i++)
        given[i] = arguments->at[i].bytes;
    sl_error caught = {.status = SL_OK};
    self->failure = &caught;
    self->call.settings = self->callbacks->parse(&self->call, given, arguments->count);
    sl_status status = pass_on(self, &caught, err);
    return status == SL_OK ? sl_filter_builder_adopt(builder, free_settings, self, err) : status;
}

/* Unlike HBase's own filters, it learns the true direction inside SKIP and WHILE too. */
static sl_status custom_start(sl_filter_node *node, sl_error *err)
{
    custom_filter *self = (custom_filter *)node;
    sl_filter_context *context = node->filter.context;
    self->call.state = self->state;
    self->call.reversed = context->reversed;
    self->allocations = (sl_arena){.memory = &node->pool->memory};
    self->bytes.memory = &node->pool->memory;
    sl_error caught = {.status = SL_OK};
    self->failure = &caught;
    if (self->callbacks->start)
        self->callbacks->start(&self->call);
    sl_status status = pass_on(self, &caught, err);
    self->failure = &context->failure;
    return status;
}

static void custom_stop(sl_filter_node *node)
{
    custom_filter *self = (custom_filter *)node;
    self->failure = NULL;
    if (self->callbacks->stop)
        self->callbacks->stop(&self->call);
}

static sl_filter_ops ops_for(const sl_custom_filter *callbacks)
{
    return (sl_filter_ops){.reset = callbacks->reset ? custom_reset : NULL,
                           .skips_row = callbacks->skips_row ? custom_skips_row : NULL,
                           .is_done = callbacks->is_done ? custom_is_done : NULL,
                           .judge = callbacks->judge ? custom_judge : NULL,
                           .hint = callbacks->hint ? custom_hint : NULL,
                           .transform = callbacks->transform ? custom_transform : NULL,
                           .edit_row = callbacks->edit_row ? custom_edit_row : NULL,
                           .drops_row = callbacks->drops_row ? custom_drops_row : NULL,
                           .needs_family = callbacks->needs_family ? custom_needs_family : NULL};
}

/* A program built for a later release may give a larger struct, if it leaves the new members unset. */
static sl_status check_callbacks(const sl_custom_filter *callbacks, sl_error *err)
{
    if (!callbacks || callbacks->size < sizeof *callbacks)
        return sl_fail(err, SL_ILLEGAL_ARGUMENT, "a custom filter's size must be sizeof(sl_custom_filter)");
    for (size_t at = sizeof *callbacks; at < callbacks->size; at++)
        if (((const uint8_t *)callbacks)[at] != 0)
            return sl_fail(err, SL_UNSUPPORTED, "the custom filter uses callbacks of a later release");
    if (callbacks->state_size > LARGEST_STATE)
        return sl_fail(err, SL_ILLEGAL_ARGUMENT, "a custom filter's state cannot be larger than 1 GB");
    return SL_OK;
}

sl_status sl_filter_registry_add(sl_filter_registry *registry, const char *name,
                                 const sl_custom_filter *callbacks, void *context, sl_error *err)
{
    sl_bytes text = sl_text(name);
    if (text.size == 0 || strspn(name, NAME_CHARACTERS) != text.size)
        return sl_fail(err, SL_ILLEGAL_ARGUMENT, "'%s' cannot name a filter: use letters, digits, _, . and $",
                       sl_show(text).text);
    if (sl_filter_registry_find(registry, text))
        return sl_fail(err, SL_ILLEGAL_ARGUMENT, "there is already a filter named %s", name);
    sl_arena *arena = &registry->arena;
    sl_status status = check_callbacks(callbacks, err);
    if (status != SL_OK)
        return status;
    custom_kind *custom = sl_arena_alloc(arena, sizeof *custom);
    if (!custom || !sl_arena_keep(arena, &text))
        return sl_out_of_memory(err);
    *custom = (custom_kind){.kind = {.name = (const char *)text.data,
                                     .signature = "s*",
                                     .syntax = "w*",
                                     .size = sizeof(custom_filter) + callbacks->state_size,
                                     .needs_whole_rows = callbacks->needs_whole_rows,
                                     .gives_hints = callbacks->gives_hints,
                                     .ops = ops_for(callbacks),
                                     .build = custom_build,
                                     .start = custom_start,
                                     .stop = custom_stop},
                            .callbacks = *callbacks,
                            .context = context};
    return sl_vector_push(arena->memory, &registry->custom, &custom->kind) ? SL_OK : sl_out_of_memory(err);
}
