/* Descriptors, between the wire and the fields of steps.
 *
 * HBase gives a family two maps, values and configuration, where a step has one. As in the shell, a key with
 * a dot is configuration, and SL_METADATA_PREFIX marks a value of the user's own. SL_CONFIGURATION_PREFIX
 * marks configuration that would otherwise be taken for a value. Bytes that are not plain text are kept
 * escaped. */
#ifndef SRC_DOORS_RPC_ADMIN_DESCRIPTORS_H
#define SRC_DOORS_RPC_ADMIN_DESCRIPTORS_H

#include "src/doors/rpc/admin/service.h"

#define SL_CONFIGURATION_PREFIX "configuration."

/* These give NULL when memory has run out, which json_pack() passes on. */
json_t *sl_admin_row_json(sl_rpc_call *call, sl_bytes bytes);
json_t *sl_admin_rows_json(sl_rpc_call *call, const ProtobufCBinaryData *rows, size_t count);
json_t *sl_admin_text_json(sl_rpc_call *call, sl_bytes bytes);
json_t *sl_families_json(sl_rpc_call *call, SlAdmin__Family *const *families, size_t count);
json_t *sl_table_attributes_json(sl_rpc_call *call, const SlAdmin__Table *table);
json_t *sl_properties_json(sl_rpc_call *call, const SlAdmin__Space *space);

/* In the call's arena, borrowing from their argument. NULL when memory has run out. */
SlAdmin__Table *sl_table_descriptor(sl_rpc_call *call, const sl_schema *schema);
SlAdmin__Table *sl_meta_descriptor(sl_rpc_call *call);
SlAdmin__Space *sl_namespace_descriptor(sl_rpc_call *call, const sl_namespace *space);

#endif
