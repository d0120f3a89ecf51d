/* A range of one table's rows: HBase's HRegion. It has a store for each family, and the sequence of ids that
 * orders all changes to them.
 *
 * A cell's id is stored in its block, so the ids decide where blocks end. They therefore advance exactly as
 * in HBase, where each marker in the write-ahead log takes one too. */
#ifndef SRC_ENGINE_REGION_REGION_H
#define SRC_ENGINE_REGION_REGION_H

#include "src/engine/schema/table_config.h"
#include "store/base/map.h"
#include "store/files/directory.h"
#include "store/files/manifest.h"
#include "store/store.h"

enum {
    SL_IDS_FOR_CLOSING = 1,
    SL_IDS_FOR_OPENING = 2,
    SL_IDS_FOR_FLUSH = 3, /* its own, and the markers for its start and its commit */
    SL_NEW_REGION_SEQUENCE = 3,
};

/* A cell that is about to enter a store. */
typedef struct sl_prepared_cell {
    sl_store *store;
    sl_memstore_node *node;
} sl_prepared_cell;

/* What HBase would now queue for a region. See src/engine/cluster/chores.c. */
enum {
    SL_COMPACTION_DUE = 1, /* of each store that needs one */
    SL_SPLIT_DUE = 2,      /* if it is too large */
};

/* What all the regions of one cluster share. */
typedef struct sl_region_host {
    sl_store_context stores; /* that of the first region server */
    const sl_directory *directory;
    sl_manifest *manifest;
    sl_shared_files shared_files;
    uint64_t openings;
    sl_map regions;                     /* by encoded name */
    int64_t memstore_size;              /* of them all */
    SL_VECTOR(sl_prepared_cell) staged; /* by the write under way */
    bool has_work_due;                  /* perhaps, in some region */
    sl_arena spare_memory;              /* it counts towards the limit on memstores */
} sl_region_host;

typedef SL_VECTOR(sl_store *) sl_stores;

/* Whether a region of an enabled table is open. */
typedef enum sl_assignment {
    SL_ASSIGNED,
    SL_UNASSIGNED,    /* by an administrator */
    SL_AWAITS_SERVER, /* none is running */
} sl_assignment;

typedef struct sl_region {
    sl_region_host *host;
    int server;                /* the number of the region server that has it, or had it last */
    sl_store_context *context; /* that server's */
    sl_assignment assignment;
    unsigned due;
    int64_t open_sequence; /* the id at which it was last opened, by which clients tell the later location */
    uint64_t opening;      /* a number that no other opening of a region has had */
    struct {
        int from;
        int64_t known_until; /* by the clock's `uptime`: so long that server says where it has gone */
    } last_move;
    const sl_table_config *table;
    uint64_t id;
    sl_bytes name; /* "table,start row,id.encoded name." */
    char encoded_name[33];
    sl_bytes start, end; /* `end` is excluded; empty for no bound */
    sl_stores stores;    /* in the order of the table's families, which is by name */
    int64_t sequence;    /* the last id taken, which is also the read point */
    int64_t memstore_size;
    int64_t read_requests, write_requests; /* since it was opened */
    SL_VECTOR(int64_t) read_points;        /* of the open scanners, ascending */
    bool split_unasked;        /* a fault or shaking made it, so its references must stand in nobody's way */
    sl_shared_file *lost_file; /* one from outside the directory that could not be opened again */
} sl_region;

/* The MD5 of "table,start,id", which clients work out for themselves. */
void sl_encode_region_name(const char *table, sl_bytes start, uint64_t id, char out[33]);

/* It is on the first region server. `table` outlives the region. NULL when memory has run out. */
sl_region *sl_region_new(sl_region_host *host, const sl_table_config *table, uint64_t id, sl_bytes start,
                         sl_bytes end);

/* Both accept NULL, and want every scanner closed. Deleting also removes the files that nobody else holds. */
void sl_region_free(sl_region *region);
void sl_region_delete(sl_region *region);

static inline void sl_region_request(sl_region *region, unsigned work)
{
    region->due |= work;
    region->host->has_work_due = true;
}

/* Both want every scanner closed. */
void sl_region_put_on(sl_region *region, int server, sl_store_context *context);
void sl_region_put_beside(sl_region *region, const sl_region *other);

/* NULL if the table has no such family. */
sl_store *sl_region_store(const sl_region *region, sl_bytes family);
sl_status sl_region_no_such_family(const sl_region *region, sl_bytes family, sl_error *err);

/* Whether it still reads half of a parent's file. Until a compaction ends that, it cannot split or merge. */
bool sl_region_has_references(const sl_region *region);

int64_t sl_region_file_bytes(const sl_region *region);

/* What a store file's path is, or with no store the region's directory. */
sl_status sl_region_path(const sl_region *region, const sl_store *store, uint64_t file, sl_path *out,
                         sl_error *err);

/* What closing and opening do, apart from the flush that comes first. Closing wants every scanner closed. */
void sl_region_go_offline(sl_region *region, bool evict);
void sl_region_go_online(sl_region *region);

/* A change of schema takes two steps, around its commit. The first lists the stores that the region will
 * have, and gathers the removal of the others' files. The second, in which the region's table is the new one
 * if `committed`, cannot fail. The region has been flushed and has no scanners. */
sl_status sl_region_plan_stores(sl_region *region, const sl_table_config *table, sl_stores *planned,
                                sl_error *err);
void sl_region_settle_stores(sl_region *region, sl_stores *planned, bool committed);

#endif
