#include "src/rpc/call.h"

const sl_rpc_method sl_client_methods[] = {{0}};

void sl_client_service_free(sl_site *site, struct sl_client_service *service)
{
    sl_free(site->server->memory, service);
}
