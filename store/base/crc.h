/* The checksums that zlib lacks. */
#ifndef STORE_BASE_CRC_H
#define STORE_BASE_CRC_H

#include "store/base/bytes.h"

/* CRC-32C, as in HFiles. */
uint32_t sl_crc32c(sl_bytes bytes);

/* CRC-64/XZ. `so_far` is that of the bytes before these, or 0. */
uint64_t sl_crc64(uint64_t so_far, sl_bytes bytes);

#endif
