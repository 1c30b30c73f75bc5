/* Max-min fair sharing of links among flows of bytes.
 *
 * Changes are batched: start and stop flows and set capacities, then call bandwidth_solve with the time of those
 * changes before the clock moves on. Time never goes back. The caller owns the clock and the meaning of the links.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>

#include "sim/bandwidth/links.h"
#include "sim/kernel/clock.h"

typedef struct Bandwidth Bandwidth;

Bandwidth *bandwidth_new(void);
void bandwidth_free(Bandwidth *bandwidth);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Bandwidth, bandwidth_free)

/* A capacity of 0 stalls the link's flows, and INFINITY never limits them. `kind` (< LINK_KINDS) groups links for
 * bandwidth_flows_bound_by. */
LinkId bandwidth_add_link(Bandwidth *bandwidth, double capacity_bytes_s, unsigned kind);
/* Costs next to nothing when the link is idle or the capacity is the same. */
void bandwidth_set_capacity(Bandwidth *bandwidth, LinkId link, double capacity_bytes_s);
double bandwidth_capacity(const Bandwidth *bandwidth, LinkId link);

typedef struct {
    double capacity_bytes_s;
    double rate_bytes_s; /* the sum over its flows */
    uint32_t flows;      /* stalled ones aside */
} LinkTraffic;

LinkTraffic bandwidth_link_traffic(const Bandwidth *bandwidth, LinkId link);

static inline double bandwidth_link_rate(const Bandwidth *bandwidth, LinkId link)
{
    return bandwidth_link_traffic(bandwidth, link).rate_bytes_s;
}

/* The links are distinct, and at least one is finite. `bytes` may be 0. The rate is 0 until the next solve.
 * A stalled flow never finishes, even an empty one. Of links that tie as its bottleneck, the first listed counts. */
FlowId bandwidth_start_flow(Bandwidth *bandwidth, const LinkId *links, size_t link_count, double bytes, uint64_t tag);
void bandwidth_stop_flow(Bandwidth *bandwidth, FlowId flow);
double bandwidth_flow_rate(const Bandwidth *bandwidth, FlowId flow);
double bandwidth_flow_sent(const Bandwidth *bandwidth, FlowId flow, SimTime now_ns);

/* Brings the rates up to date. Returns at once if nothing has changed. */
void bandwidth_solve(Bandwidth *bandwidth, SimTime now_ns);
/* When the next flow will have sent everything, as of the last solve; SIM_NEVER if none will. */
SimTime bandwidth_next_finish(const Bandwidth *bandwidth);
/* Stops one flow that is done by `now_ns`, and gives its tag. Needs no solve between calls at one instant.
 * Flows that end in the same nanosecond come in a fixed order: that of starting, if they had as much left. */
bool bandwidth_take_finished(Bandwidth *bandwidth, SimTime now_ns, uint64_t *tag);
/* Gives the tag of one running flow whose rate a solve has changed since it was last given. */
bool bandwidth_take_repaced(Bandwidth *bandwidth, uint64_t *tag);

/* How many flows have a link of this kind as their bottleneck, stalled flows aside. Constant time. */
uint32_t bandwidth_flows_bound_by(const Bandwidth *bandwidth, unsigned kind);
