/* A change to one row, and a condition on one, as the user described them. */
#ifndef SRC_ENGINE_REGION_MUTATION_H
#define SRC_ENGINE_REGION_MUTATION_H

#include "src/engine/region/scan.h"
#include "src/engine/schema/table_config.h"
#include "store/read/scanner_context.h"

typedef enum sl_mutation_kind {
    SL_MUTATION_EMPTY,
    SL_MUTATION_PUT,
    SL_MUTATION_DELETE,
    SL_MUTATION_INCREMENT,
    SL_MUTATION_APPEND,
} sl_mutation_kind;

/* What a remote client is told of one mutation, beyond what the calls that write return. */
typedef struct sl_receipt {
    sl_arena *arena;
    sl_bytes message;          /* of a failure in a batch, in `arena`; empty if memory ran out */
    sl_result *result;         /* of an increment or an append in a batch, to be freed */
    int64_t check_block_bytes; /* of a row's first mutation: what its condition read */
} sl_receipt;

struct sl_mutation {
    sl_builder request;
    sl_mutation_kind kind;
    sl_bytes row;
    sl_cells cells;        /* an increment's values are its 8-byte amounts */
    int64_t row_timestamp; /* for a delete without cells */
    int64_t ttl;           /* SL_LATEST for none */
    sl_time_range time_range;
    /* In Java, deleting a family replaces what the Delete said of that family before. If this is set, the
     * write leaves those earlier cells out. */
    bool family_markers_replace;
    sl_durability durability;
    bool as_sent;        /* by a remote client, which has made the client's checks itself */
    bool is_stamped;     /* by its coprocessors' host: a put's cells are written as they are */
    sl_receipt *receipt; /* may be NULL */
};

/* Only a mutation that was made so can be restarted, added to or freed. */
sl_mutation *sl_mutation_new_in(const sl_allocator *memory, sl_bytes row);

/* Makes it as new, for this row, keeping its memory. */
void sl_mutation_restart(sl_mutation *mutation, sl_bytes row);

/* What the public setters come down to. */
void sl_mutation_add(sl_mutation *mutation, sl_mutation_kind kind, sl_cell_type type, sl_bytes family,
                     sl_bytes qualifier, int64_t timestamp, sl_bytes value);

/* Whether it reads the row to compute what it writes. */
static inline bool sl_mutation_is_delta(const sl_mutation *mutation)
{
    return mutation->kind == SL_MUTATION_INCREMENT || mutation->kind == SL_MUTATION_APPEND;
}

sl_status sl_check_row(sl_bytes row, sl_error *err);

/* Cuts "family:qualifier" at its first colon, and returns whether there is one. */
bool sl_split_column(sl_bytes column, sl_bytes *family, sl_bytes *qualifier);

struct sl_condition {
    sl_scan *probe; /* the get that decides, with the condition's mistakes and bytes */
    bool on_filter;
    sl_comparison comparison;
    sl_bytes value;
};

sl_condition *sl_condition_on_column_bytes(sl_bytes family, sl_bytes qualifier, sl_comparison comparison,
                                           sl_bytes value);

/* `newest` is the first cell that the probe found, or NULL. */
bool sl_condition_holds(const sl_condition *condition, const sl_cell *newest);

#endif
