/* The server's time, in milliseconds. Setting or advancing it moves timestamps and expiry only. Leases go by
 * the time that has really passed while it ran, and by slow scans; those of orphans by advances too. */
#ifndef SRC_ENGINE_CLUSTER_CLOCK_H
#define SRC_ENGINE_CLUSTER_CLOCK_H

#include "store/base/env.h"

#define SL_START_OF_TIME INT64_C(1700000000000)
#define SL_END_OF_TIME (INT64_MAX / 4) /* leaves room to add to it */

/* A clock of the host's, such as an EnvironmentEdge that a Java test has injected. While `read` gives a time
 * that is not negative, that is the server's, and leases age as it advances. It sets `ticks` if that time
 * moves by itself. It is called under the lock. */
typedef struct sl_outside_clock {
    int64_t (*read)(void *context, bool *ticks);
    void *context;
} sl_outside_clock;

typedef struct sl_clock {
    const sl_env *env;
    bool running;
    int64_t now, uptime;
    int64_t wall_time;      /* when it was last read */
    int64_t held_wall_time; /* unless negative, the wall clock is not read but stands here */
    bool replayable;        /* it is held for a replay, so not even the slow log may see real time */
    sl_outside_clock outside;
    bool led, leader_ticks; /* by that clock, at the last reading */
} sl_clock;

static inline bool sl_clock_is_frozen(const sl_clock *clock)
{
    return clock->led ? !clock->leader_ticks : !clock->running;
}

/* Brings `now` and `uptime` up to date. */
int64_t sl_clock_read(sl_clock *clock);

void sl_clock_stop_at(sl_clock *clock, int64_t time);
void sl_clock_resume(sl_clock *clock);

/* Time that a call has spent. */
void sl_clock_spend(sl_clock *clock, int64_t milliseconds);

#endif
