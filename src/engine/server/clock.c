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
    clock->wall_time = wall_time;
    clock->passed = add_within_time(clock->passed, passed);
    return clock->now = add_within_time(clock->now, passed);
}

void sl_clock_stop_at(sl_clock *clock, int64_t time)
{
    clock->running = false;
    clock->now = time;
}

void sl_clock_spend(sl_clock *clock, int64_t milliseconds)
{
    clock->now = add_within_time(clock->now, milliseconds);
    clock->passed = add_within_time(clock->passed, milliseconds);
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
