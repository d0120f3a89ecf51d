/* What the kinds of filter have in common. A plan is a tree of nodes in their first state; starting a filter
 * copies that tree into one allocation. A node's settings point into the plan, and its state starts at zero.
 */
#ifndef SRC_ENGINE_FILTER_NODE_H
#define SRC_ENGINE_FILTER_NODE_H

#include "blockcache/pool.h"
#include "src/engine/filter/plan.h"

/* Java's null in place of a return code. Only a list ever sees it. */
#define SL_FILTER_NO_CODE ((sl_filter_code)(SL_FILTER_SEEK_NEXT_USING_HINT + 1))

typedef struct sl_filter_kind sl_filter_kind;
typedef struct sl_filter_builder sl_filter_builder;
typedef struct sl_filter_comparison sl_filter_comparison;

typedef enum sl_cell_part {
    SL_PART_ROW,
    SL_PART_FAMILY,
    SL_PART_QUALIFIER,
    SL_PART_VALUE
} sl_cell_part;

typedef struct sl_filter_node { /* first member of each kind */
    sl_filter filter;
    const sl_filter_kind *kind;
    const sl_filter_description *description; /* in the plan; its arguments fit the signature */
    const sl_filter_comparison *comparison;   /* of its operator and comparator, if it has them */
    sl_filter_registry *registry;
    sl_pool *pool; /* for state that grows; freed when the filter stops */
    struct sl_filter_node **members;
    size_t member_count;
    sl_filter_code last_code; /* kept by the list that holds this node */
    bool gives_hints;         /* HBase's HintingFilter, which an AND list always asks */
    bool reversed;            /* as in HBase, SKIP and WHILE do not pass the scan's direction on */
    bool in_list;
    bool unwanted, done; /* state that many kinds have: of this row, and of the scan */
} sl_filter_node;

struct sl_filter_kind {
    const char *name;
    /* A letter for each argument: s string, n string or null, b boolean, i 32-bit and l 64-bit integer, x
     * either i or s, r number, c comparator after its operator, f filter, a list as `inner_signature`
     * describes. The arguments may end at a `|`, and a letter before `*` stands for any number of them. */
    const char *signature;
    /* The same in the filter language, or NULL if that lacks the filter: s quoted string, n the same with
     * null for an empty one, w quoted string or bare word, b, i and l as above, o operator, c comparator, e
     * comparator that must suit the operator. */
    const char *syntax;
    size_t size;
    const char *inner_signature;
    sl_cell_part part; /* that its comparator looks at */
    bool needs_whole_rows, gives_hints, hides_direction;
    sl_filter_ops ops;
    /* These three are optional. `stop` follows only a `start` that succeeded. */
    sl_status (*build)(sl_filter_node *node, sl_filter_builder *builder, sl_error *err);
    sl_status (*start)(sl_filter_node *node, sl_error *err);
    void (*stop)(sl_filter_node *node);
};

/* HBase's own filters. Each table ends with a kind that has no name. */
extern const sl_filter_kind sl_list_filters[], sl_wrapper_filters[], sl_row_filters[], sl_fuzzy_filters[],
    sl_row_range_filters[], sl_column_filters[], sl_value_filters[], sl_timestamp_filters[];
extern const sl_filter_kind *const sl_built_in_filters[]; /* those tables, and then NULL */

/* Steps that several kinds share. The first five ask all of a node's members, as an AND list does. */
void sl_members_reset(sl_filter *filter);
void sl_members_transform(sl_filter *filter, sl_cell *cell);
bool sl_any_member_is_done(sl_filter *filter);
bool sl_any_member_drops_row(sl_filter *filter);
bool sl_any_member_needs_family(sl_filter *filter, sl_bytes family);

static inline void sl_node_forget_row(sl_filter *filter)
{
    ((sl_filter_node *)filter)->unwanted = false;
}

static inline bool sl_node_is_unwanted(sl_filter *filter)
{
    return ((sl_filter_node *)filter)->unwanted;
}

static inline bool sl_node_is_done(sl_filter *filter)
{
    return ((sl_filter_node *)filter)->done;
}

/* Where a step records its failure: NULL if there has been one, so that the first is kept. */
static inline sl_error *sl_filter_failure(sl_filter *filter)
{
    return filter->context->failure.status == SL_OK ? &filter->context->failure : NULL;
}

/* Fails as HBase does when SL_FILTER_NO_CODE is used, and returns a code that the scanner knows. */
static inline sl_filter_code sl_filter_fail_without_code(sl_filter *filter)
{
    sl_error_set(sl_filter_failure(filter), SL_DO_NOT_RETRY,
                 "MultiRowRangeFilter does not work inside SKIP, which never shows it a row key");
    return SL_FILTER_NEXT_ROW;
}

/* Whether the cell is in the column that the filter's first two arguments name. */
static inline bool sl_node_names_column(const sl_filter *filter, const sl_cell *cell)
{
    const sl_filter_argument *column = ((const sl_filter_node *)filter)->description->at;
    return sl_bytes_equal(sl_cell_qualifier(cell), column[1].bytes) &&
           sl_bytes_equal(sl_cell_family(cell), column[0].bytes);
}

#endif
