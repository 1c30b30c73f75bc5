/* Virtual time: whole nanoseconds since the start of a run. */
#pragma once

#include <math.h>
#include <stdint.h>

typedef int64_t SimTime;

#define SIM_MILLISECOND INT64_C(1000000)
#define SIM_SECOND (1000 * SIM_MILLISECOND)
#define SIM_MINUTE (60 * SIM_SECOND)
#define SIM_HOUR (60 * SIM_MINUTE)
#define SIM_DAY (24 * SIM_HOUR)
#define SIM_NEVER INT64_MAX

static inline double sim_seconds(SimTime time_ns)
{
    return (double)time_ns / 1e9;
}

/* A sum that stops at SIM_NEVER. Any delay that a scenario can set is added with this: the clock may be near its end.
 */
static inline SimTime sim_after(SimTime start_ns, SimTime delay_ns)
{
    return delay_ns >= SIM_NEVER - (start_ns > 0 ? start_ns : 0) ? SIM_NEVER : start_ns + delay_ns;
}

/* The first multiple of the period that is later than `time_ns`, which is not negative. */
static inline SimTime sim_next_tick(SimTime time_ns, SimTime period_ns)
{
    return sim_after(time_ns, period_ns - time_ns % period_ns);
}

/* Rounds up, so that a computed crossing has happened by the time that its event runs. */
static inline SimTime sim_after_seconds(SimTime start_ns, double delay_s)
{
    if (!(delay_s < 9e9))
        return SIM_NEVER;
    return delay_s > 0 ? sim_after(start_ns, (SimTime)ceil(delay_s * 1e9)) : start_ns;
}
