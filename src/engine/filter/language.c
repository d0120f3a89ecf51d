/* The operators and parentheses of the filter language. HBase parses them with two stacks and does not check
 * where an operator stands, so "A B AND " is a filter. Only the same two stacks accept the same strings. */
#include "src/engine/filter/language.h"

#include "store/base/vector.h"

typedef enum symbol {
    SKIP,
    WHILE,
    AND,
    OR,
    OPEN
} symbol;

static const struct {
    const char *name;
    int looseness;
    bool is_prefix;
} operators[] = {
    [SKIP] = {"SKIP", 1, true},
    [WHILE] = {"WHILE", 1, true},
    [AND] = {"AND", 2, false},
    [OR] = {"OR", 3, false},
};

typedef struct pending {
    symbol symbol;
    size_t at;
} pending;

typedef struct operand {
    sl_filter_description filter;
    int nesting;
} operand;

typedef struct parser {
    sl_filter_builder *builder;
    const sl_allocator *memory;
    sl_bytes text;
    size_t at; /* after a failure: where it is */
    SL_VECTOR(pending) pending;
    SL_VECTOR(operand) operands;
    int open_count;
    sl_error *err;
} parser;

static sl_bytes rest(const parser *p)
{
    return p->at < p->text.size ? (sl_bytes){p->text.data + p->at, p->text.size - p->at} : (sl_bytes){0};
}

static bool has_operator(const parser *p, symbol which)
{
    sl_bytes name = sl_text(operators[which].name), ahead = rest(p);
    if (ahead.size <= name.size || !sl_bytes_start_with(ahead, name))
        return false;
    uint8_t before = p->at > 0 ? ahead.data[-1] : '(', after = ahead.data[name.size];
    return (before == ' ' || before == ')' || (before == '(' && operators[which].is_prefix)) &&
           (after == ' ' || after == '(');
}

static pending top(const parser *p)
{
    return p->pending.items[p->pending.count - 1];
}

static symbol pop(parser *p)
{
    symbol popped = p->pending.items[--p->pending.count].symbol;
    p->open_count -= popped == OPEN;
    return popped;
}

static sl_status push(parser *p, symbol which)
{
    if (which == OPEN && ++p->open_count > SL_FILTER_MAX_NESTING)
        return sl_filter_too_deep(p->err);
    if (!sl_vector_push(p->memory, &p->pending, (pending){which, p->at}))
        return sl_out_of_memory(p->err);
    p->at += which == OPEN ? 1 : strlen(operators[which].name);
    return SL_OK;
}

/* Replaces the last `count` operands with one that holds them. */
static sl_status combine(parser *p, symbol which, size_t count)
{
    operand *members = p->operands.items + p->operands.count - count;
    operand whole = {.filter = {.name = sl_text(operators[which].name), .offset = members[0].filter.offset}};
    for (size_t i = 0; i < count; i++) {
        sl_filter_description *member =
            sl_filter_add_inner(&p->builder->arena, &whole.filter, SL_ARGUMENT_FILTER);
        if (!member)
            return sl_out_of_memory(p->err);
        *member = members[i].filter;
        if (whole.nesting <= members[i].nesting)
            whole.nesting = members[i].nesting + 1;
    }
    p->operands.count -= count - 1;
    members[0] = whole;
    return whole.nesting > SL_FILTER_MAX_NESTING ? sl_filter_too_deep(p->err) : SL_OK;
}

static sl_status lacks_a_filter(const parser *p, symbol which)
{
    return sl_fail(p->err, SL_ILLEGAL_ARGUMENT, "Incorrect Filter String: %s lacks a filter",
                   which == OPEN ? "(" : operators[which].name);
}

/* Applies the topmost operator; a run of ANDs or of ORs makes one list. An open parenthesis just goes. */
static sl_status apply(parser *p)
{
    pending first = top(p);
    size_t needed = 1;
    if (first.symbol == OPEN || operators[first.symbol].is_prefix)
        pop(p);
    else
        for (; p->pending.count > 0 && top(p).symbol == first.symbol; needed++)
            pop(p);
    if (needed <= p->operands.count)
        return first.symbol == OPEN ? SL_OK : combine(p, first.symbol, needed);
    p->at = first.at;
    return lacks_a_filter(p, first.symbol);
}

static sl_status read_operator(parser *p, symbol which)
{
    while (p->pending.count > 0 && top(p).symbol != OPEN &&
           operators[top(p).symbol].looseness < operators[which].looseness) {
        sl_status status = apply(p);
        if (status != SL_OK)
            return status;
    }
    return push(p, which);
}

/* HBase discards whatever lies under each operator that it applies here, taking it for the parenthesis. That
 * is why "(A OR B AND C)" fails. */
static sl_status read_closing(parser *p)
{
    bool closed = p->pending.count > 0 && top(p).symbol == OPEN, dropped_operator = false;
    if (closed)
        pop(p);
    while (!closed && p->pending.count > 0) {
        sl_status status = apply(p);
        if (status != SL_OK)
            return status;
        if (p->pending.count > 0) {
            closed = pop(p) == OPEN;
            dropped_operator |= !closed;
        }
    }
    if (!closed)
        return sl_fail(
            p->err, SL_ILLEGAL_ARGUMENT, "Mismatched parenthesis%s",
            dropped_operator ? ": inside parentheses HBase needs more of them around tighter operators" : "");
    p->at++;
    return SL_OK;
}

static sl_status read_term(parser *p)
{
    sl_bytes text = {rest(p).data, sl_filter_term_size(rest(p))};
    if (text.size == 0)
        return sl_fail(p->err, SL_ILLEGAL_ARGUMENT,
                       "Incorrect Filter String: no ) outside quotes ends this term");
    operand term = {.filter = {.offset = p->at}};
    size_t fault = 0;
    sl_status status = sl_filter_term_read(p->builder, text, &term.filter, &fault, p->err);
    p->at += status == SL_OK ? text.size : fault;
    return status != SL_OK || sl_vector_push(p->memory, &p->operands, term) ? status
                                                                            : sl_out_of_memory(p->err);
}

static sl_status read_next(parser *p)
{
    uint8_t next = p->text.data[p->at];
    if (next == ' ' || next == '\t') {
        p->at++;
        return SL_OK;
    }
    if (next == '(')
        return push(p, OPEN);
    if (next == ')')
        return read_closing(p);
    for (symbol which = SKIP; which < OPEN; which++) {
        if (has_operator(p, which))
            return read_operator(p, which);
        if (sl_bytes_equal(rest(p), sl_text(operators[which].name)))
            return lacks_a_filter(p, which);
    }
    return read_term(p);
}

/* Leaves exactly one operand. */
static sl_status parse(parser *p)
{
    sl_status status = SL_OK;
    while (status == SL_OK && p->at < p->text.size)
        status = read_next(p);
    while (status == SL_OK && p->pending.count > 0)
        status = apply(p);
    if (status != SL_OK || p->operands.count == 1)
        return status;
    if (p->operands.count == 0)
        return sl_fail(p->err, SL_ILLEGAL_ARGUMENT, "Incorrect Filter String: it holds no filter");
    p->at = p->operands.items[1].filter.offset;
    return sl_fail(p->err, SL_ILLEGAL_ARGUMENT,
                   "Incorrect Filter String: no AND or OR joins this to the rest");
}

/* HBase reports whatever a filter's constructor throws as an IllegalArgumentException. */
static sl_status blame_term(parser *p, sl_status status)
{
    p->at = p->builder->fault_offset;
    if (status == SL_NO_MEMORY || status == SL_UNSUPPORTED || status == SL_DO_NOT_RETRY)
        return status;
    sl_error_prefix(p->err, "Incorrect filter string");
    return SL_ILLEGAL_ARGUMENT;
}

static void point_at_fault(const parser *p, sl_status status)
{
    if (!p->err || status == SL_NO_MEMORY)
        return;
    sl_error cause = *p->err;
    sl_error_set(p->err, status, "%.340s, at offset %zu: \"%s\"", cause.message, p->at,
                 sl_show(rest(p)).text);
}

sl_status sl_filter_build_language(sl_filter_builder *builder, sl_filter_description *filter, int nesting,
                                   sl_filter_node **out, sl_error *err)
{
    parser p = {.builder = builder, .memory = builder->arena.memory, .text = filter->name, .err = err};
    sl_status status = parse(&p);
    if (status == SL_OK) {
        *filter = p.operands.items[0].filter;
        builder->fault_offset = 0;
        if ((status = sl_filter_build(builder, filter, nesting, out, err)) != SL_OK)
            status = blame_term(&p, status);
    }
    if (status != SL_OK)
        point_at_fault(&p, status);
    sl_vector_free(p.memory, &p.operands);
    sl_vector_free(p.memory, &p.pending);
    return status;
}
