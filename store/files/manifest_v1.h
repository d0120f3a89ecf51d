/* Reads a manifest of format 1, so that it can be written again in today's format. */
#ifndef STORE_FILES_MANIFEST_V1_H
#define STORE_FILES_MANIFEST_V1_H

#include "store/files/manifest.h"

/* Visits every record. Damage may show only after the last visit. */
sl_status sl_manifest_v1_each(const sl_file *file, sl_record_visitor visit, void *context, sl_error *err);

#endif
