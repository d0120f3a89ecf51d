#include "src/rpc/call.h"

const sl_rpc_method sl_master_methods[] = {{0}}, sl_admin_methods[] = {{0}}, sl_registry_methods[] = {{0}};

void sl_master_service_free(sl_site *site, struct sl_master_service *service)
{
    sl_free(site->server->memory, service);
}
