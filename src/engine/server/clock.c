#include "src/engine/server/clock.h"

#include <inttypes.h>

#include "src/engine/server/call.h"

void sl_clock_start(sl_clock *clock, const sl_env *env)
{
    clock->env = env;
    clock->running = true;
    clock->now = clock->wall_time = env->wall_clock_ms(env->context);
}

static int64_t add_within_time(int64_t time, int64_t milliseconds)
{
    return milliseconds > SL_END_OF_TIME - time ? SL_END_OF_TIME : time + milliseconds;
}

static int64_t read_wall_clock(const sl_clock *clock)
{
    return clock->scripted ? clock->scripted_time : clock->env->wall_clock_ms(clock->env->context);
}

int64_t sl_clock_read(sl_clock *clock)
{
    if (!clock->running)
        return clock->now;
    int64_t wall_time = read_wall_clock(clock);
    int64_t passed = wall_time > clock->wall_time ? wall_time - clock->wall_time : 0;
    int64_t caught_up = passed < clock->ahead ? passed : clock->ahead;
    clock->wall_time = wall_time;
    clock->passed = add_within_time(clock->passed, passed);
    clock->ahead -= caught_up;
    return clock->now = add_within_time(clock->now, passed - caught_up);
}

void sl_clock_stop_at(sl_clock *clock, int64_t time)
{
    clock->running = false;
    clock->now = time;
    clock->ahead = 0;
}

void sl_clock_spend(sl_clock *clock, int64_t milliseconds)
{
    clock->now = add_within_time(clock->now, milliseconds);
    clock->passed = add_within_time(clock->passed, milliseconds);
}

static bool uses_the_clock(const sl_mutation *mutation)
{
    for (size_t i = 0; i < mutation->cells.count; i++)
        if (mutation->cells.items[i].timestamp == SL_LATEST)
            return true;
    return mutation->cells.count == 0 && mutation->row_timestamp == SL_LATEST;
}

/* FNV-1a. Two rows with one hash only make the clock step when it need not. */
static uint32_t hash_row(sl_bytes row)
{
    uint32_t hash = 2166136261U;
    for (size_t i = 0; i < row.size; i++)
        hash = (hash ^ row.data[i]) * 16777619U;
    return hash;
}

/* Whether the row may have been stamped with `clock->stamp`. If asked, notes that it now has. */
static bool find_row(sl_clock *clock, sl_bytes row, bool add)
{
    if (clock->stamped_count >= SL_STAMPED_ROW_SLOTS / 2)
        return true;
    uint32_t hash = hash_row(row), stamp = (uint32_t)clock->stamp;
    size_t slot = hash % SL_STAMPED_ROW_SLOTS;
    for (size_t probes = 0; clock->stamped[slot].stamp == stamp; slot = (slot + 1) % SL_STAMPED_ROW_SLOTS)
        if (clock->stamped[slot].hash == hash || ++probes == SL_STAMPED_ROW_SLOTS)
            return true;
    if (add) {
        clock->stamped[slot].hash = hash;
        clock->stamped[slot].stamp = stamp;
        clock->stamped_count++;
    }
    return false;
}

int64_t sl_clock_stamp(sl_clock *clock, const sl_mutation *const *mutations, size_t count)
{
    sl_clock_read(clock);
    for (size_t i = 0; clock->running && i < count && clock->now == clock->stamp; i++) {
        if (uses_the_clock(mutations[i]) && find_row(clock, mutations[i]->row, false)) {
            clock->now++;
            clock->ahead++;
        }
    }
    if (clock->now != clock->stamp) {
        clock->stamp = clock->now;
        clock->stamped_count = 0;
    }
    for (size_t i = 0; i < count; i++)
        if (uses_the_clock(mutations[i]))
            find_row(clock, mutations[i]->row, true);
    return clock->now;
}

int64_t sl_clock_now(sl_server *server)
{
    sl_call call;
    int64_t now = sl_call_begin(&call, server, NULL) == SL_OK ? call.now : -1;
    sl_call_end(&call, SL_OK);
    return now;
}

sl_status sl_clock_freeze(sl_server *server, int64_t time, sl_error *err)
{
    sl_call call;
    sl_status status = sl_call_begin(&call, server, err);
    if (status == SL_OK && (time < 0 || time > SL_END_OF_TIME))
        status = sl_fail(err, SL_ILLEGAL_ARGUMENT, "the clock cannot stand at %" PRId64, time);
    if (status == SL_OK)
        sl_clock_stop_at(&server->clock, time);
    return sl_call_end(&call, status);
}

sl_status sl_clock_run(sl_server *server, sl_error *err)
{
    sl_call call;
    sl_status status = sl_call_begin(&call, server, err);
    if (status == SL_OK) {
        server->clock.running = true;
        server->clock.wall_time = read_wall_clock(&server->clock);
    }
    return sl_call_end(&call, status);
}

sl_status sl_clock_advance(sl_server *server, int64_t milliseconds, sl_error *err)
{
    sl_call call;
    sl_status status = sl_call_begin(&call, server, err);
    if (status == SL_OK && (milliseconds < -call.now || milliseconds > SL_END_OF_TIME - call.now))
        status = sl_fail(err, SL_ILLEGAL_ARGUMENT, "the clock cannot move by %" PRId64 " ms", milliseconds);
    if (status == SL_OK)
        server->clock.now += milliseconds;
    /* Nobody will close an orphan, so on a stopped clock it would hold its read point for ever. */
    if (status == SL_OK && milliseconds > 0 && server->config.lease_ms > 0)
        sl_leases_age_orphans(&server->leases, milliseconds, server->clock.passed - server->config.lease_ms);
    return sl_call_end(&call, status);
}
