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

static int64_t uptime(const sl_endpoint *endpoint)
{
    sl_view view;
    return sl_view_end(&view, sl_view_begin(&view, endpoint->server, NULL, NULL)) == SL_OK ? view.uptime : 0;
}

/* Returns the time. */
static int64_t remove_lapsed(sl_thrift_scanners *scanners, sl_endpoint *endpoint)
{
    int64_t now = uptime(endpoint);
    while (scanners->count > 0 && (now - scanners->open[0].used_at) / 2 >= endpoint->lease_ms)
        sl_thrift_remove_scanner(scanners, &scanners->open[0]);
    return now;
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
    scanners->open[scanners->count - 1].used_at = uptime(endpoint);
}
