#include "src/engine/filter/node.h"

static size_t aligned(size_t size)
{
    return (size + 7) & ~(size_t)7;
}

size_t sl_filter_node_room(const sl_filter_node *node)
{
    return aligned(node->kind->size) + aligned(node->member_count * sizeof(sl_filter_node *));
}

static void stop(sl_filter_node *node)
{
    for (size_t i = 0; i < node->member_count; i++)
        stop(node->members[i]);
    if (node->kind->stop)
        node->kind->stop(node);
}

typedef struct surroundings {
    sl_filter_context *context;
    bool reversed, in_list;
} surroundings;

/* Makes the copy at *room, and moves *room past it and its members. */
static sl_status start(const sl_filter_node *planned, surroundings around, uint8_t **room, sl_error *err)
{
    const sl_filter_kind *kind = planned->kind;
    sl_filter_node *node = memcpy(*room, planned, kind->size);
    node->members = (sl_filter_node **)(*room + aligned(kind->size));
    node->member_count = 0;
    node->filter.context = around.context;
    node->reversed = around.reversed;
    node->in_list = around.in_list;
    *room += sl_filter_node_room(planned);
    sl_status status = kind->start ? kind->start(node, err) : SL_OK;
    if (status != SL_OK)
        return status;

    if (kind->hides_direction)
        around.reversed = false;
    else
        around.in_list = true;
    for (; node->member_count < planned->member_count; node->member_count++) {
        node->members[node->member_count] = (sl_filter_node *)*room;
        status = start(planned->members[node->member_count], around, room, err);
        if (status != SL_OK) {
            stop(node);
            return status;
        }
    }
    return SL_OK;
}

sl_status sl_filter_node_start(const sl_filter_node *root, size_t room, sl_filter_context *context,
                               sl_filter **out, sl_error *err)
{
    *out = NULL;
    uint8_t *nodes = sl_alloc(context->memory, room), *next = nodes;
    if (!nodes)
        return sl_out_of_memory(err);
    sl_status status = start(root, (surroundings){context, context->reversed, false}, &next, err);
    if (status == SL_OK)
        *out = (sl_filter *)nodes;
    else
        sl_free(context->memory, nodes);
    return status;
}

void sl_filter_node_free(sl_filter *filter)
{
    stop((sl_filter_node *)filter);
    sl_free(filter->context->memory, filter);
}

sl_filter_code sl_filter_fail_without_code(sl_filter *filter)
{
    sl_error_set(sl_filter_failure(filter), SL_DO_NOT_RETRY,
                 "MultiRowRangeFilter does not work inside SKIP, which never shows it a row key");
    return SL_FILTER_NEXT_ROW;
}
