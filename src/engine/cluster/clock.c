#include "src/engine/cluster/clock.h"

static int64_t add_within_time(int64_t time, int64_t milliseconds)
{
    return milliseconds > SL_END_OF_TIME - time ? SL_END_OF_TIME : time + milliseconds;
}

static int64_t read_wall_clock(const sl_clock *clock)
{
    return clock->held_wall_time >= 0 ? clock->held_wall_time
                                      : clock->env->wall_clock_ms(clock->env->context);
}

static void jump_to(sl_clock *clock, int64_t time)
{
    sl_clock_spend(clock, time > clock->now ? time - clock->now : 0);
    clock->now = time < SL_END_OF_TIME ? time : SL_END_OF_TIME;
}

int64_t sl_clock_read(sl_clock *clock)
{
    int64_t outside =
        clock->outside.read ? clock->outside.read(clock->outside.context, &clock->leader_ticks) : -1;
    if (outside >= 0) {
        clock->led = true;
        jump_to(clock, outside);
        return clock->now;
    }
    if (clock->led) {
        clock->led = false;
        sl_clock_resume(clock);
        jump_to(clock, clock->wall_time);
    }
    if (!clock->running)
        return clock->now;
    int64_t wall_time = read_wall_clock(clock);
    int64_t passed = wall_time > clock->wall_time ? wall_time - clock->wall_time : 0;
    clock->wall_time = wall_time;
    sl_clock_spend(clock, passed);
    return clock->now;
}

void sl_clock_stop_at(sl_clock *clock, int64_t time)
{
    clock->running = false;
    clock->now = time;
}

void sl_clock_spend(sl_clock *clock, int64_t milliseconds)
{
    clock->now = add_within_time(clock->now, milliseconds);
    clock->uptime = add_within_time(clock->uptime, milliseconds);
}

void sl_clock_resume(sl_clock *clock)
{
    clock->running = true;
    clock->wall_time = read_wall_clock(clock);
}
