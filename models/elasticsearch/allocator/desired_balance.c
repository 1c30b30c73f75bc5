/* The computation of desired_balance.h (DesiredBalanceComputer). */
#include "models/elasticsearch/allocator/desired_balance.h"

#include "models/cluster/actions.h"
#include "models/elasticsearch/allocator/gateway.h"
#include "models/elasticsearch/allocator/resume.h"
#include "models/elasticsearch/allocator/simulation.h"
#include "models/elasticsearch/routing/listing.h"
#include "models/elasticsearch/routing/mutable.h"

/* Upstream has no such limit: it goes on until newer input comes. */
enum { LEAST_ROUNDS = 1000, ROUNDS_PER_COPY = 10 };

static Layout layout_new(void)
{
    return (Layout){ ids_new(), ids_new(), ids_new() };
}

static void layout_free(Layout layout)
{
    g_array_unref(layout.starts);
    g_array_unref(layout.nodes);
    g_array_unref(layout.quotas);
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
    layout_free(allocation->desired->layout);
    allocation->desired->layout = layout_new();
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

static Layout read_layout(RoutingAllocation *scratch)
{
    Layout layout = layout_new();
    uint32_t *starts = (uint32_t *)g_array_set_size(layout.starts, scratch->shard_tables->len + 1)->data;
    uint32_t *quotas = (uint32_t *)g_array_set_size(layout.quotas, scratch->shard_tables->len)->data;
    uint32_t *ids = (uint32_t *)g_array_set_size(layout.nodes, scratch->routings->len)->data;
    starts[0] = 0;
    for (ShardId shard = 0; shard < scratch->shard_tables->len; shard++) {
        uint32_t started = 0;
        uint32_t refused = 0;
        bool some_set_aside = shard_table_at(scratch, shard)->first == ID_NONE; /* its index is yet to be made */
        EACH_ROUTING (scratch, shard, copy) {
            if (copy->state == STARTED)
                insert_started(scratch, ids + starts[shard], started++, routing_id(scratch, copy));
            else if (copy->primary && !copy->held_back)
                refused++;
            else
                some_set_aside = true;
        }
        starts[shard + 1] = starts[shard] + started;
        quotas[shard] = some_set_aside ? started + refused : ID_NONE;
        for (uint32_t i = starts[shard]; i < starts[shard + 1]; i++)
            ids[i] = routing_at(scratch, ids[i])->node;
    }
    g_array_set_size(layout.nodes, starts[scratch->shard_tables->len]);
    return layout;
}

Layout desired_balance_compute(RoutingAllocation *allocation)
{
    if (allocation->nodes->len == 0)
        return layout_new();
    RoutingAllocation *scratch = simulation_new(allocation);
    simulation_complete(scratch);
    g_autoptr(GArray) released = resume_release_held(scratch);
    resume_last_result(scratch);
    resume_commands(scratch);
    int64_t rounds_left = LEAST_ROUNDS + ROUNDS_PER_COPY * scratch->wanted_copies;
    while (simulation_run_round(scratch) && --rounds_left > 0) {
        for (uint32_t i = 0; i < released->len; i++)
            routing_mut(scratch, ids_at(released, i))->held_back = true;
        g_array_set_size(released, 0);
    }
    if (rounds_left == 0 && !allocation->desired->gave_up)
        log_add(allocation->cluster, LOG_FINDING, "The desired balance did not converge, and was used as it stood.");
    allocation->desired->gave_up |= rounds_left == 0;
    Layout layout = read_layout(scratch);
    scratch_free(scratch);
    return layout;
}

/* The computation sees the table as it was before the first reconciliation, which follows the last result. The second
 * is a reroute of its own. */
void desired_balance_allocate(RoutingAllocation *allocation)
{
    Desired *desired = allocation->desired;
    listing_forget_arrivals(allocation);
    Layout next = allocation->ops->compute_desired_balance(allocation);
    allocation->ops->reconcile(allocation);
    layout_free(desired->layout);
    desired->layout = next;
    desired->forgotten = false;
    g_array_set_size(allocation->ignored_nodes, 0);
    allocation->unassigned_drained = false;
    gateway_allocate(allocation);
    allocation->ops->reconcile(allocation);
}
