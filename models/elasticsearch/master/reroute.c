#include "models/elasticsearch/master/reroute.h"

#include "models/cluster/actions.h"
#include "models/elasticsearch/allocator/desired_balance.h"
#include "models/elasticsearch/allocator/gateway.h"
#include "models/elasticsearch/allocator/model.h"
#include "models/elasticsearch/deciders/node_attributes.h"
#include "models/elasticsearch/master/indices.h"
#include "models/elasticsearch/master/membership.h"
#include "models/elasticsearch/master/monitor.h"
#include "models/elasticsearch/master/shard_state.h"
#include "models/elasticsearch/remote/remote_balancer.h"
#include "models/elasticsearch/routing/listing.h"
#include "models/elasticsearch/routing/mutable.h"

#define RESTART_DELAY_NS (5 * SIM_MINUTE)

static SimTime delay_of(const RoutingAllocation *allocation, const ShardRouting *copy)
{
    SimTime delay_ns = index_delay_ns(allocation, copy->index);
    if (copy->reason != NODE_RESTARTING || routing_node_at(allocation, copy->last_node)->shutdown != SHUTDOWN_RESTART)
        return delay_ns;
    const SettingValue *marked =
        family_value(allocation->settings.shutdown_delays, node_name(allocation, copy->last_node));
    return MAX(delay_ns, marked ? marked->time_ns : RESTART_DELAY_NS);
}

/* Ends the delays that are over. Returns when the next replica's will be. */
static SimTime end_delays(RoutingAllocation *allocation)
{
    const GArray *unassigned = listing_unassigned(allocation);
    SimTime next_ns = SIM_NEVER;
    for (uint32_t i = 0; i < unassigned->len; i++) {
        ShardRouting *copy = routing_mut(allocation, ids_at(unassigned, i));
        SimTime end_ns = copy->delayed ? sim_after(copy->unassigned_ns, delay_of(allocation, copy)) : 0;
        copy->delayed = end_ns > cluster_now(allocation->cluster);
        if (copy->delayed && (!copy->primary || copy->mounted))
            next_ns = MIN(next_ns, end_ns);
    }
    return next_ns;
}

static void delay_ends(void *allocator, G_GNUC_UNUSED uint32_t argument)
{
    reroute_soon(allocator);
}

static void decide(Allocator *allocator, G_GNUC_UNUSED const AllocationRequest *request)
{
    RoutingAllocation *allocation = &allocator->allocation;
    if (allocation->may_auto_expand)
        indices_auto_expand(allocation);
    end_delays(allocation);
    allocation->arrivals = 1;
    gateway_allocate(allocation);
    if (allocation->settings.allocator_type == TYPE_DESIRED) {
        desired_balance_allocate(allocation);
    } else {
        allocation->ops->build_model(allocation);
        allocation->ops->balance(allocation);
        model_drop_sizes(allocation);
        remote_balancer_allocate(allocation);
    }
    allocation->unassigned_drained = false;
    listing_forget_arrivals(allocation);
}

void reroute_now(Allocator *allocator)
{
    RoutingAllocation *allocation = &allocator->allocation;
    Cluster *cluster = allocation->cluster;
    node_attributes_refresh(allocation);
    allocation->hold = NULL;
    allocator_decide(allocator, &(AllocationRequest){ .kind = REQUEST_REROUTE, .decide_natively = decide });
    g_array_set_size(allocation->ignored_nodes, 0);
    queue_reschedule(cluster->queue, &allocator->delay_timer, end_delays(allocation), delay_ends, allocator, 0);
    recorder_hold(cluster, cluster->open_transfers > 0 ? allocation->hold : NULL, false);
}

void reroute_task(void *context, G_GNUC_UNUSED uint32_t argument)
{
    Allocator *allocator = context;
    shard_state_hear_batch(allocator);
    if (allocator->monitor.due)
        monitor_refresh(allocator);
    /* This reroute serves whatever those two have asked for. */
    queue_cancel(allocator->allocation.cluster->queue, &allocator->task);
    reroute_now(allocator);
    membership_release_drained(allocator);
    if (allocator->allocation.recovered->len > 0)
        reroute_soon(allocator);
}

bool reroute_is_pending(const Allocator *allocator)
{
    const EventQueue *queue = allocator->allocation.cluster->queue;
    return queue_due(queue, allocator->task) != SIM_NEVER || queue_due(queue, allocator->delay_timer) != SIM_NEVER;
}
