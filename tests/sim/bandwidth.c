/* The promises of bandwidth.h, on networks small enough to work out by hand. */
#include <criterion/criterion.h>

#include "sim/bandwidth/bandwidth.h"

Test(bandwidth, a_link_without_capacity_stalls_a_flow_until_it_has_some_again)
{
    g_autoptr(Bandwidth) bandwidth = bandwidth_new();
    LinkId link = bandwidth_add_link(bandwidth, 100, 3);
    FlowId flow = bandwidth_start_flow(bandwidth, &link, 1, 1000, 7);
    cr_assert_eq(bandwidth_flow_rate(bandwidth, flow), 0);
    bandwidth_solve(bandwidth, 0);
    cr_assert_eq(bandwidth_next_finish(bandwidth), 10 * SIM_SECOND);
    cr_assert_eq(bandwidth_flows_bound_by(bandwidth, 3), 1);

    bandwidth_set_capacity(bandwidth, link, 0);
    bandwidth_solve(bandwidth, 4 * SIM_SECOND);
    uint64_t tag = 0;
    cr_assert_eq(bandwidth_next_finish(bandwidth), SIM_NEVER);
    cr_assert_not(bandwidth_take_finished(bandwidth, SIM_NEVER, &tag));
    cr_assert_eq(bandwidth_flows_bound_by(bandwidth, 3), 0);
    cr_assert_float_eq(bandwidth_flow_sent(bandwidth, flow, SIM_HOUR), 400, 1e-9);

    bandwidth_set_capacity(bandwidth, link, 300);
    cr_assert_eq(bandwidth_capacity(bandwidth, link), 300);
    bandwidth_solve(bandwidth, SIM_HOUR);
    cr_assert_not(bandwidth_take_finished(bandwidth, SIM_HOUR + 2 * SIM_SECOND - 1, &tag));
    cr_assert(bandwidth_take_finished(bandwidth, SIM_HOUR + 2 * SIM_SECOND, &tag));
    cr_assert_eq(tag, 7);
}

Test(bandwidth, an_empty_flow_ends_at_once_unless_it_is_stalled)
{
    g_autoptr(Bandwidth) bandwidth = bandwidth_new();
    LinkId dead = bandwidth_add_link(bandwidth, 0, 0);
    LinkId live = bandwidth_add_link(bandwidth, 1, 0);
    bandwidth_start_flow(bandwidth, &dead, 1, 0, 1);
    bandwidth_start_flow(bandwidth, &live, 1, 0, 2);
    bandwidth_solve(bandwidth, SIM_MINUTE);
    cr_assert_eq(bandwidth_next_finish(bandwidth), SIM_MINUTE);
    uint64_t tag = 0;
    cr_assert(bandwidth_take_finished(bandwidth, SIM_MINUTE, &tag));
    cr_assert_eq(tag, 2);
    cr_assert_eq(bandwidth_next_finish(bandwidth), SIM_NEVER);
}

Test(bandwidth, a_tie_for_bottleneck_goes_to_the_link_listed_first)
{
    g_autoptr(Bandwidth) bandwidth = bandwidth_new();
    LinkId second = bandwidth_add_link(bandwidth, 40, 2);
    LinkId first = bandwidth_add_link(bandwidth, 50, 1);
    bandwidth_start_flow(bandwidth, (LinkId[]){ first, second }, 2, 1000, 0);
    bandwidth_solve(bandwidth, 0);
    cr_assert_eq(bandwidth_flows_bound_by(bandwidth, 2), 1);
    bandwidth_set_capacity(bandwidth, first, 40);
    bandwidth_solve(bandwidth, 0);
    cr_assert_eq(bandwidth_flows_bound_by(bandwidth, 1), 1);
    cr_assert_eq(bandwidth_flows_bound_by(bandwidth, 2), 0);
}

Test(bandwidth, flows_that_end_together_come_in_starting_order_without_the_cancelled_one)
{
    g_autoptr(Bandwidth) bandwidth = bandwidth_new();
    LinkId links[] = { bandwidth_add_link(bandwidth, 3, 0), bandwidth_add_link(bandwidth, 3, 0) };
    FlowId flows[6] = { 0 };
    for (size_t i = 0; i < G_N_ELEMENTS(flows); i++)
        flows[i] = bandwidth_start_flow(bandwidth, &links[(i + 1) % 2], 1, 5, i);
    bandwidth_solve(bandwidth, 0);
    bandwidth_stop_flow(bandwidth, flows[0]);
    for (uint64_t expected = 1, tag = 0; expected < G_N_ELEMENTS(flows); expected++) {
        cr_assert(bandwidth_take_finished(bandwidth, 5 * SIM_SECOND, &tag));
        cr_assert_eq(tag, expected);
    }
    cr_assert_eq(bandwidth_next_finish(bandwidth), SIM_NEVER);
}

Test(bandwidth, a_path_may_be_unlimited_between_two_solves)
{
    g_autoptr(Bandwidth) bandwidth = bandwidth_new();
    LinkId links[] = { bandwidth_add_link(bandwidth, 10, 0), bandwidth_add_link(bandwidth, INFINITY, 0) };
    FlowId old = bandwidth_start_flow(bandwidth, links, 2, 1000, 0);
    bandwidth_solve(bandwidth, 0);
    bandwidth_set_capacity(bandwidth, links[0], INFINITY);
    bandwidth_start_flow(bandwidth, links, 2, 1000, 1);
    bandwidth_set_capacity(bandwidth, links[1], 6);
    bandwidth_solve(bandwidth, SIM_SECOND);
    cr_assert_eq(bandwidth_flow_rate(bandwidth, old), 3);
    cr_assert_eq(bandwidth_link_rate(bandwidth, links[0]), 6);
}

Test(bandwidth, a_flow_too_slow_for_the_clock_never_ends)
{
    g_autoptr(Bandwidth) bandwidth = bandwidth_new();
    LinkId link = bandwidth_add_link(bandwidth, 1e-3, 0);
    bandwidth_start_flow(bandwidth, &link, 1, 1e15, 0);
    bandwidth_solve(bandwidth, SIM_DAY);
    cr_assert_eq(bandwidth_next_finish(bandwidth), SIM_NEVER);
    cr_assert_eq(bandwidth_flows_bound_by(bandwidth, 0), 1);
}
