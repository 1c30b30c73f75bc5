#include "models/elasticsearch/master/reroute.h"

#include "models/cluster/probes/recorder.h"
#include "models/elasticsearch/allocator/gateway.h"
#include "models/elasticsearch/deciders/node_attributes.h"
#include "models/elasticsearch/external_allocator.h"
#include "models/elasticsearch/master/indices.h"
#include "models/elasticsearch/master/membership.h"
#include "models/elasticsearch/master/monitor.h"
#include "models/elasticsearch/master/reports.h"
#include "models/elasticsearch/routing/listing.h"

#define RESTART_DELAY_NS (5 * SIM_MINUTE)

static SimTime delay_of(const Allocator *allocator, const ShardRouting *copy)
{
    SimTime delay_ns = index_at(allocator, copy->index)->settings.delay_ns;
    if (copy->reason != NODE_RESTARTING || routing_node_at(allocator, copy->last_node)->shutdown != SHUTDOWN_RESTART)
        return delay_ns;
    const SettingValue *marked =
        family_value(allocator->settings.shutdown_delays, node_name(allocator, copy->last_node));
    return MAX(delay_ns, marked ? marked->time_ns : RESTART_DELAY_NS);
}

/* Ends the delays that are over. Returns when the next replica's will be. */
static SimTime end_delays(Allocator *allocator)
{
    const GArray *unassigned = listing_unassigned(allocator);
    SimTime next_ns = SIM_NEVER;
    for (uint32_t i = 0; i < unassigned->len; i++) {
        ShardRouting *copy = routing_at(allocator, ids_at(unassigned, i));
        SimTime end_ns = copy->delayed ? sim_after(copy->unassigned_ns, delay_of(allocator, copy)) : 0;
        copy->delayed = end_ns > cluster_now(allocator->cluster);
        if (copy->delayed && !copy->primary)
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
    if (allocator->may_auto_expand)
        indices_auto_expand(allocator);
    end_delays(allocator);
    allocator->arrivals = 1;
    gateway_allocate(allocator);
    allocator->profile->balance(allocator);
    listing_forget_arrivals(allocator);
}

void reroute_now(Allocator *allocator)
{
    Cluster *cluster = allocator->cluster;
    node_attributes_refresh(allocator);
    allocator->hold = NULL;
    external_allocator_decide(allocator, &(AllocationRequest){ .kind = REQUEST_REROUTE, .decide_natively = decide });
    g_array_set_size(allocator->ignored_nodes, 0);
    queue_reschedule(cluster->queue, &allocator->delay_timer, end_delays(allocator), delay_ends, allocator, 0);
    recorder_hold(cluster, cluster->open_transfers > 0 ? allocator->hold : NULL, false);
}

static void run_task(void *context, G_GNUC_UNUSED uint32_t argument)
{
    Allocator *allocator = context;
    reports_hear_batch(allocator);
    if (allocator->monitor.due)
        monitor_refresh(allocator);
    /* This reroute serves whatever those two have asked for. */
    queue_cancel(allocator->cluster->queue, &allocator->task);
    reroute_now(allocator);
    membership_release_drained(allocator);
    if (allocator->recovered->len > 0)
        reroute_soon(allocator);
}

void reroute_soon(Allocator *allocator)
{
    EventQueue *queue = allocator->cluster->queue;
    if (queue_due(queue, allocator->task) == SIM_NEVER)
        allocator->task = queue_schedule(queue, queue_now(queue), run_task, allocator, 0);
}

bool reroute_is_pending(const Allocator *allocator)
{
    const EventQueue *queue = allocator->cluster->queue;
    return queue_due(queue, allocator->task) != SIM_NEVER || queue_due(queue, allocator->delay_timer) != SIM_NEVER;
}
