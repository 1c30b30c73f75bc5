/* The computation of desired_balance.h (DesiredBalanceComputer). */
#include "models/elasticsearch/allocator/desired_balance.h"

#include "models/cluster/actions.h"
#include "models/elasticsearch/allocator/gateway.h"
#include "models/elasticsearch/allocator/reconcile.h"
#include "models/elasticsearch/allocator/resume.h"
#include "models/elasticsearch/allocator/simulation.h"
#include "models/elasticsearch/routing/listing.h"
#include "models/elasticsearch/routing/mutable.h"
#include "models/elasticsearch/routing/observers.h"

/* Upstream has no such limit: it goes on until newer input comes. */
enum { LEAST_ROUNDS = 1000, ROUNDS_PER_COPY = 10 };

static Layout layout_new(void)
{
    return (Layout){ g_array_new(FALSE, TRUE, sizeof(DesiredShard)), ids_new() };
}

static void layout_free(Layout layout)
{
    g_array_unref(layout.shards);
    g_array_unref(layout.nodes);
}

Desired *desired_new(void)
{
    Desired *desired = g_new(Desired, 1);
    *desired = (Desired){ .layout = layout_new(),
                          .first_shards = ids_new(),
                          .commands = g_array_new(FALSE, FALSE, sizeof(MoveCommand)) };
    return desired;
}

void desired_free(Desired *desired)
{
    layout_free(desired->layout);
    g_array_unref(desired->commands);
    g_array_unref(desired->first_shards);
    g_free(desired);
}

void desired_forget(RoutingAllocation *allocation)
{
    for (ShardId shard = 0; desired_knows(allocation->desired, shard); shard++)
        NOTIFY(desired_changed, allocation, shard);
    layout_free(allocation->desired->layout);
    allocation->desired->layout = layout_new();
    desired_reset(allocation);
    for (NodeId node = 0; node < allocation->routing_nodes->len; node++)
        routing_node_mut(allocation, node)->last_target = routing_node_mut(allocation, node)->last_source = 0;
}

void desired_reset(RoutingAllocation *allocation)
{
    allocation->desired->forgotten = true;
}

/* Keeps `started` in the order of arrival. */
static void insert_started(RoutingAllocation *scratch, RoutingId *started, uint32_t count, RoutingId id)
{
    for (; count > 0 && simulation_compare_arrivals(&started[count - 1], &id, scratch) > 0; count--)
        started[count] = started[count - 1];
    started[count] = id;
}

void desired_balance_read_shard(RoutingAllocation *scratch, ShardId shard, Layout *result)
{
    DesiredShard read = { .shard = shard, .first = result->nodes->len };
    uint32_t refused = 0;
    bool some_set_aside = shard_table_at(scratch, shard)->first == ID_NONE; /* its index is yet to be made */
    EACH_ROUTING (scratch, shard, copy) {
        if (copy->state == STARTED) {
            ids_add(result->nodes, ID_NONE);
            insert_started(scratch, &g_array_index(result->nodes, RoutingId, read.first), read.count++,
                           routing_id(scratch, copy));
        } else if (copy->primary && !copy->held_back) {
            refused++;
        } else {
            some_set_aside = true;
        }
    }
    for (uint32_t i = read.first; i < result->nodes->len; i++)
        g_array_index(result->nodes, NodeId, i) = routing_at(scratch, ids_at(result->nodes, i))->node;
    read.quota = some_set_aside ? read.count + refused : ID_NONE;
    g_array_append_val(result->shards, read);
}

void desired_balance_converge(RoutingAllocation *scratch, const GArray *released)
{
    resume_commands(scratch);
    int64_t rounds_left = LEAST_ROUNDS + ROUNDS_PER_COPY * scratch->wanted_copies;
    for (uint32_t held = 0; simulation_run_round(scratch) && --rounds_left > 0;)
        for (; held < released->len; held++)
            routing_mut(scratch, ids_at(released, held))->held_back = true;
    if (rounds_left == 0 && !scratch->desired->gave_up)
        log_add(scratch->cluster, LOG_FINDING, "The desired balance did not converge, and was used as it stood.");
    scratch->desired->gave_up |= rounds_left == 0;
}

void desired_balance_compute(RoutingAllocation *allocation, Layout *result)
{
    RoutingAllocation *scratch = simulation_new(allocation);
    g_autoptr(GArray) released = resume_release_held(scratch);
    resume_last_result(scratch);
    desired_balance_converge(scratch, released);
    for (ShardId shard = 0; shard < scratch->shard_tables->len; shard++)
        desired_balance_read_shard(scratch, shard, result);
    scratch_free(scratch);
}

/* A shard keeps its place among the nodes until it needs more. Without nodes there is no result. */
static void adopt(RoutingAllocation *allocation, Layout result)
{
    Layout layout = allocation->desired->layout;
    g_array_set_size(layout.shards, allocation->nodes->len > 0 ? allocation->shard_tables->len : 0);
    for (uint32_t i = 0; i < result.shards->len; i++) {
        DesiredShard next = g_array_index(result.shards, DesiredShard, i);
        DesiredShard *held = &g_array_index(layout.shards, DesiredShard, next.shard);
        if (next.count > held->room) {
            held->first = layout.nodes->len;
            held->room = next.count;
            g_array_set_size(layout.nodes, held->first + held->room);
        }
        for (uint32_t k = 0; k < next.count; k++)
            g_array_index(layout.nodes, NodeId, held->first + k) = ids_at(result.nodes, next.first + k);
        held->count = next.count;
        held->quota = next.quota;
        NOTIFY(desired_changed, allocation, next.shard);
    }
    allocation->desired->forgotten = allocation->nodes->len == 0;
}

/* The computation sees the table as it was before the first reconciliation, which follows the last result. The second
 * is a reroute of its own. */
void desired_balance_allocate(RoutingAllocation *allocation)
{
    listing_forget_arrivals(allocation);
    Layout result = layout_new();
    if (allocation->nodes->len > 0)
        allocation->ops->compute_desired_balance(allocation, &result);
    reconcile(allocation);
    adopt(allocation, result);
    layout_free(result);
    g_array_set_size(allocation->ignored_nodes, 0);
    allocation->unassigned_drained = false;
    gateway_allocate(allocation);
    reconcile(allocation);
}
