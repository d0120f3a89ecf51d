/* Descriptors, between the wire and schemas.
 *
 * HBase gives a family two maps, values and configuration, where a schema has one. As in the shell, a key
 * with a dot is configuration, and SL_METADATA_PREFIX marks a value of the user's own.
 * SL_CONFIGURATION_PREFIX marks configuration that would otherwise be taken for a value. Bytes that are not
 * plain text are kept escaped. */
#ifndef SRC_DOORS_RPC_ADMIN_DESCRIPTORS_H
#define SRC_DOORS_RPC_ADMIN_DESCRIPTORS_H

#include "src/doors/rpc/admin/service.h"

#define SL_CONFIGURATION_PREFIX "configuration."

/* The prefix and then the bytes, kept as by sl_rpc_keep(). */
const char *sl_admin_text(sl_rpc_call *call, const char *prefix, sl_bytes bytes);

/* A failure is recorded in the schema, which the caller frees. */
sl_schema *sl_read_table_descriptor(sl_rpc_call *call, const char *name, const SlAdmin__Table *table);
void sl_add_family_descriptor(sl_rpc_call *call, sl_schema *schema, const SlAdmin__Family *family);

/* Free the vector, also after a failure. */
sl_status sl_read_properties(sl_rpc_call *call, const SlAdmin__Space *space, sl_settings *out);

/* Made as by sl_rpc_new(), borrowing from their argument. */
SlAdmin__Table *sl_table_descriptor(sl_rpc_call *call, const sl_schema *schema);
SlAdmin__Table *sl_meta_descriptor(sl_rpc_call *call);
SlAdmin__Space *sl_namespace_descriptor(sl_rpc_call *call, const sl_namespace *space);

#endif
