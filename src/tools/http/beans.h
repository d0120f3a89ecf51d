/* A region server's metrics, under the names of HBase's beans. It has only those that mean here what they
 * mean there. */
#ifndef SRC_TOOLS_HTTP_BEANS_H
#define SRC_TOOLS_HTTP_BEANS_H

#include "src/engine/cluster/cluster.h"

typedef struct sl_metric {
    const char *table, *region; /* NULL for one of the server's, or of the table's */
    const char *name;
    double value;
    bool only_grows;
} sl_metric;

/* "Server", "Tables" and "Regions" */
enum {
    SL_BEAN_COUNT = 3,
};

typedef struct sl_bean {
    const char *name;
    void (*measure)(const sl_view *view, int server, void (*take)(void *context, sl_metric metric),
                    void *context);
} sl_bean;

extern const sl_bean sl_beans[SL_BEAN_COUNT];

#endif
