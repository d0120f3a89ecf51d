include tests/rpc/admin/local.mk
include tests/rpc/data/local.mk
include tests/rpc/filters/local.mk
