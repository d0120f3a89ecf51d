/* Regions by the names that the gateway's clients use: "table,start,id.encoded name.". All of this wants the
 * server's lock. */
#ifndef SRC_DOORS_THRIFT_REGIONS_H
#define SRC_DOORS_THRIFT_REGIONS_H

#include "src/doors/thrift/call.h"
#include "src/engine/cluster/catalog.h"

/* By its full or its encoded name. NULL if there is none. */
const sl_region *sl_thrift_named_region(const sl_catalog *catalog, sl_bytes name);

/* The last whose name is not after this row of hbase:meta, or with no row the last of all. NULL if there is
 * none. */
const sl_region *sl_thrift_region_at(const sl_catalog *catalog, sl_bytes row);

/* A TRegionInfo. */
void sl_thrift_write_region(sl_thrift_call *call, const sl_region *region);

#endif
