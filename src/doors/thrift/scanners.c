#include "src/doors/thrift/scanners.h"

static void unlist(sl_thrift_scanners *scanners, sl_thrift_scanner *scanner)
{
    size_t later = --scanners->count - (size_t)(scanner - scanners->open);
    memmove(scanner, scanner + 1, later * sizeof *scanner);
}

void sl_thrift_remove_scanner(sl_thrift_scanners *scanners, sl_thrift_scanner *scanner)
{
    sl_scanner_close(scanner->scanner);
    unlist(scanners, scanner);
}

typedef struct timing {
    int64_t now, lease;
} timing;

static timing read_timing(sl_server *server)
{
    timing time = {0, INT64_MAX};
    sl_view view;
    if (sl_view_begin(&view, server, NULL, NULL) == SL_OK)
        time = (timing){view.uptime, view.config->lease_ms};
    sl_view_end(&view, SL_OK);
    return time;
}

/* Returns the time. */
static int64_t remove_lapsed(sl_thrift_scanners *scanners, sl_endpoint *endpoint)
{
    timing time = read_timing(endpoint->server);
    while (scanners->count > 0 && (time.now - scanners->open[0].used_at) / 2 >= time.lease)
        sl_thrift_remove_scanner(scanners, &scanners->open[0]);
    return time.now;
}

int32_t sl_thrift_add_scanner(sl_thrift_scanners *scanners, sl_endpoint *endpoint, sl_scanner *scanner,
                              bool sort_columns)
{
    int64_t now = remove_lapsed(scanners, endpoint);
    if (scanners->count == SL_THRIFT_MAX_SCANNERS)
        sl_thrift_remove_scanner(scanners, &scanners->open[0]);
    int32_t id = (int32_t)scanners->next_id++;
    scanners->open[scanners->count++] = (sl_thrift_scanner){id, scanner, sort_columns, now};
    return id;
}

sl_thrift_scanner *sl_thrift_use_scanner(sl_thrift_scanners *scanners, sl_endpoint *endpoint, int64_t id)
{
    int64_t now = remove_lapsed(scanners, endpoint);
    for (size_t i = scanners->count; i-- > 0;) {
        sl_thrift_scanner found = scanners->open[i];
        if (found.id != id)
            continue;
        found.used_at = now;
        unlist(scanners, &scanners->open[i]);
        scanners->open[scanners->count] = found;
        return &scanners->open[scanners->count++];
    }
    return NULL;
}

void sl_thrift_renew_scanner(sl_thrift_scanners *scanners, sl_endpoint *endpoint)
{
    scanners->open[scanners->count - 1].used_at = read_timing(endpoint->server).now;
}
