/* importtsv.bulk.output: the rows go to a temporary server, whose store files are the output. */
#ifndef SRC_TOOLS_IMPORT_BULK_OUTPUT_H
#define SRC_TOOLS_IMPORT_BULK_OUTPUT_H

#include "src/scanlab.h"

/* A server with the settings of `target`, and a table that writes files as `schema` says but drops no cell.
 * Close it also after a failure. */
sl_status sl_bulk_output_stage(const sl_server *target, const sl_schema *schema, sl_server **out,
                               sl_error *err);

/* Creates the directory `path`, with one file at FAMILY/FILE for each family that has cells. */
sl_status sl_bulk_output_save(sl_server *staging, const char *table, const char *path, sl_error *err);

#endif
