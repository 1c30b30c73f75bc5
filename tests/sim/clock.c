#include <criterion/criterion.h>

#include "sim/kernel/clock.h"

Test(clock, sums_round_up_and_stop_at_never)
{
    cr_assert_eq(sim_after(5, SIM_NEVER - 1), SIM_NEVER);
    cr_assert_eq(sim_after(-SIM_DAY, SIM_NEVER), SIM_NEVER);
    cr_assert_eq(sim_after(-5, 7), 2);
    cr_assert_eq(sim_after_seconds(5, 1.2e-9), 7);
    cr_assert_eq(sim_after_seconds(5, -1), 5);
    cr_assert_eq(sim_after_seconds(5, INFINITY), SIM_NEVER);
    cr_assert_eq(sim_after_seconds(SIM_NEVER - SIM_DAY, 8e9), SIM_NEVER);
}

Test(clock, the_next_tick_is_later_and_stops_at_never)
{
    cr_assert_eq(sim_next_tick(0, 10), 10);
    cr_assert_eq(sim_next_tick(19, 10), 20);
    cr_assert_eq(sim_next_tick(SIM_NEVER - 1, 10), SIM_NEVER);
}
