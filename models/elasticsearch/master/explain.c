#include "models/elasticsearch/master/explain.h"

#include "models/cluster/cluster.h"
#include "models/elasticsearch/allocator/desired_balance.h"
#include "models/elasticsearch/allocator/gateway.h"
#include "models/elasticsearch/allocator/unassigned.h"
#include "models/elasticsearch/allocator/weight_function.h"
#include "models/elasticsearch/deciders/deciders.h"
#include "models/elasticsearch/deciders/filter.h"
#include "models/elasticsearch/info/cluster_info.h"
#include "models/elasticsearch/master/allocator.h"
#include "models/elasticsearch/master/stuck.h"
#include "sim/util/units.h"

static void append_watermark(GString *text, const char *name, ShareOrBytes mark)
{
    g_string_append_printf(text, "%s is %s%s", name,
                           mark.is_share ? units_percent(mark.value).text : units_bytes(mark.value).text,
                           mark.is_share ? "" : " free");
}

static void disk_settings(const RoutingAllocation *allocation, NodeId node, GString *text)
{
    const DiskUsage *disk = cluster_info_disk(allocation, node);
    g_string_append_printf(text, "%s of %s free at the last look; ", units_bytes(disk->free_bytes).text,
                           units_bytes(disk->total_bytes).text);
    append_watermark(text, ALLOCATION "disk.watermark.low", disk->low);
    append_watermark(text, ", high", disk->high);
}

static void filter_settings(const RoutingAllocation *allocation, NodeId node, GString *text)
{
    if (routing_node_at(allocation, node)->drained)
        g_string_append(text, ALLOCATION "exclude._name");
    else
        g_string_append_printf(text, "%srequire, include and exclude",
                               filter_cluster_admits(allocation, node, NULL) ? INDEX_ALLOCATION : ALLOCATION);
}

/* For the deciders whose own words name no setting. */
static const struct {
    const char *decider, *setting;
    void (*describe)(const RoutingAllocation *allocation, NodeId node, GString *text);
} settings_behind[] = {
    { "disk_threshold", .describe = disk_settings },
    { "filter", .describe = filter_settings },
    { "awareness", .setting = ALLOCATION "awareness.attributes and awareness.force.*.values" },
    { "load_awareness", .setting = ALLOCATION "load_awareness.provisioned_capacity, skew_factor and flat_skew" },
    { "data_tier", .setting = INDEX_ALLOCATION "include._tier_preference" },
    { "resize", .setting = "index.resize.source.name" },
};

typedef struct {
    const RoutingAllocation *allocation;
    Explanation *explanation;
    NodeId node;
} Hearing;

static void note_objection(const char *decider, Decision decision, const char *reason, void *context)
{
    const Hearing *hearing = context;
    g_autoptr(GString) text = g_string_new(reason);
    for (size_t i = 0; i < G_N_ELEMENTS(settings_behind); i++) {
        if (!g_str_equal(settings_behind[i].decider, decider))
            continue;
        g_string_append(text, " (");
        if (settings_behind[i].describe)
            settings_behind[i].describe(hearing->allocation, hearing->node, text);
        else
            g_string_append(text, settings_behind[i].setting);
        g_string_append_c(text, ')');
    }
    explanation_remark(hearing->explanation,
                       remark_verdict(node_name(hearing->allocation, hearing->node), decider, decision == THROTTLE),
                       "%s", text->str);
}

static Decision hear(const RoutingAllocation *allocation, Query query, const ShardRouting *copy, NodeId node,
                     Explanation *explanation)
{
    return deciders_hear_all(allocation, query, copy, node, note_objection,
                             &(Hearing){ allocation, explanation, node });
}

static void hear_node(const RoutingAllocation *allocation, const ShardRouting *copy, NodeId node,
                      Explanation *explanation)
{
    if (hear(allocation, QUERY_ALLOCATE, copy, node, explanation) == YES)
        explanation_say(explanation, "No decider objects to %s.", node_name(allocation, node));
}

static void hear_other_nodes(const RoutingAllocation *allocation, const ShardRouting *copy, Explanation *explanation)
{
    for (NodeId node = 0; node < allocation->routing_nodes->len; node++)
        if (routing_node_at(allocation, node)->present && node != copy->node)
            hear_node(allocation, copy, node, explanation);
}

static void explain_lost_primary(const RoutingAllocation *allocation, const ShardRouting *copy,
                                 Explanation *explanation)
{
    bool any_in_sync = false;
    for (const Copy *stored = NULL; (stored = gateway_next_on_disk(allocation, copy->shard, stored));) {
        if (gateway_in_sync(allocation, copy->shard, stored->node)) {
            any_in_sync = true;
            hear_node(allocation, copy, stored->node, explanation);
        } else {
            explanation_say(explanation, "The copy on %s is stale.", node_name(allocation, stored->node));
        }
    }
    if (!any_in_sync)
        explanation_say(explanation, "No node that is up has an in-sync copy (no_valid_shard_copy).");
}

static void explain_unassigned(const RoutingAllocation *allocation, const ShardRouting *copy, Explanation *explanation)
{
    bool had_node = copy->reason >= NODE_LEFT;
    explanation_section(explanation, "%s is unassigned since %s (%s%s%s)", routing_role(copy),
                        units_time(sim_seconds(MAX(copy->unassigned_ns, 0))).text,
                        unassigned_reason_names[copy->reason], had_node ? ", last on " : "",
                        had_node ? node_name(allocation, copy->last_node) : "");
    if (copy->primary && !routing_is_restorable(allocation, copy)) {
        explain_lost_primary(allocation, copy, explanation);
        return;
    }
    if (copy->delayed)
        explanation_say(explanation,
                        "It waits for its node to return: index.unassigned.node_left.delayed_timeout is %s.",
                        units_time(sim_seconds(index_delay_ns(allocation, copy->index))).text);
    hear_other_nodes(allocation, copy, explanation);
}

static bool follows_desired_balance(const RoutingAllocation *allocation)
{
    return allocation->settings.allocator_type == TYPE_DESIRED;
}

static void explain_desired(const RoutingAllocation *allocation, const ShardRouting *copy, Explanation *explanation)
{
    bool wanted = desired_includes(allocation->desired, copy->shard, copy->node);
    explanation_say(explanation, "The desired balance has %s copy on this node.", wanted ? "a" : "no");
    const NodeId *nodes = NULL;
    uint32_t count = wanted ? 0 : desired_nodes(allocation->desired, copy->shard, &nodes);
    for (uint32_t i = 0; i < count; i++)
        if (routing_node_at(allocation, nodes[i])->present && !copy_on(allocation->cluster, copy->shard, nodes[i]))
            hear_node(allocation, copy, nodes[i], explanation);
}

/* Whether the balancer would try to move a copy of the function's index between the two. */
static bool outweighs(const RoutingAllocation *allocation, const WeightFunction *function, NodeId heavy, NodeId light)
{
    return routing_node_at(allocation, light)->present &&
           weight_of(function, heavy) - weight_of(function, light) >
               weights_threshold(allocation, weight_of_one_copy(function, function->index)) + THRESHOLD_SLACK;
}

static void explain_weights(const RoutingAllocation *allocation, const ShardRouting *copy, Explanation *explanation)
{
    WeightFunction function = weight_function(allocation, copy->index, FOR_MOVING);
    uint32_t lighter = 0;
    for (NodeId node = 0; node < allocation->routing_nodes->len; node++)
        lighter += outweighs(allocation, &function, copy->node, node);
    explanation_say(explanation,
                    "Its node weighs %.2f for the index. Nodes lighter by more than " ALLOCATION
                    "balance.threshold (%g): %u.",
                    weight_of(&function, copy->node),
                    weights_threshold(allocation, weight_of_one_copy(&function, copy->index)), lighter);
    for (NodeId node = 0; node < allocation->routing_nodes->len; node++)
        if (outweighs(allocation, &function, copy->node, node))
            hear_node(allocation, copy, node, explanation);
}

static void explain_started(const RoutingAllocation *allocation, const ShardRouting *copy, Explanation *explanation)
{
    bool must_leave = deciders_can_remain(allocation, copy, NULL) == NO;
    bool is_held = !must_leave && deciders_can_rebalance(allocation, copy, NULL) != YES;
    explanation_section(explanation, "%s %s %s%s", routing_role(copy), must_leave ? "must leave" : "may stay on",
                        node_name(allocation, copy->node), is_held ? ", and may not be rebalanced now" : "");
    if (must_leave) {
        hear(allocation, QUERY_REMAIN, copy, copy->node, explanation);
        hear_other_nodes(allocation, copy, explanation);
    } else if (hear(allocation, QUERY_REBALANCE, copy, copy->node, explanation) != NO) {
        (follows_desired_balance(allocation) ? explain_desired : explain_weights)(allocation, copy, explanation);
    }
}

static void explain_shard(void *policy, ShardId shard, Explanation *explanation)
{
    RoutingAllocation *allocation = allocation_of(policy);
    EACH_ROUTING (allocation, shard, copy)
        if (copy->state == UNASSIGNED)
            explain_unassigned(allocation, copy, explanation);
    model_add_sizes(allocation);
    EACH_ROUTING (allocation, shard, copy) {
        if (copy->state == STARTED)
            explain_started(allocation, copy, explanation);
        else if (copy->state == RELOCATING)
            explanation_section(explanation, "%s is relocating from %s to %s", routing_role(copy),
                                node_name(allocation, copy->node),
                                node_name(allocation, routing_at(allocation, copy->partner)->node));
        else if (copy->state == INITIALIZING && copy->partner == ID_NONE)
            explanation_section(explanation, "%s is initializing on %s", routing_role(copy),
                                node_name(allocation, copy->node));
    }
    model_drop_sizes(allocation);
}

/* How many copies a decider objects for, and the first of them. */
typedef struct {
    const char *decider;
    Decision decision;
    uint32_t copies;
    const ShardRouting *example;
} Count;

typedef struct {
    GArray *counts;
    const ShardRouting *copy;
} Poll;

static void count_objection(const char *decider, Decision decision, G_GNUC_UNUSED const char *reason, void *context)
{
    Poll *poll = context;
    for (uint32_t i = 0; i < poll->counts->len; i++) {
        if (g_str_equal(g_array_index(poll->counts, Count, i).decider, decider)) {
            g_array_index(poll->counts, Count, i).copies++;
            return;
        }
    }
    g_array_append_vals(poll->counts, &(Count){ decider, decision, 1, poll->copy }, 1);
}

typedef struct {
    Hearing hearing;
    const Count *count;
} Example;

static void note_example(const char *decider, Decision decision, const char *reason, void *context)
{
    Example *example = context;
    const Count *count = example->count;
    if (!g_str_equal(decider, count->decider))
        return;
    g_autofree char *text =
        g_strdup_printf("%u cop%s, such as %s/%u: %s", count->copies, count->copies == 1 ? "y" : "ies",
                        cluster_data(example->hearing.allocation->cluster, count->example->index)->name,
                        count->example->number, reason);
    note_objection(decider, decision, text, &example->hearing);
}

/* Asks about the node's own copies; or, for QUERY_ALLOCATE, about all the others. */
static void poll_deciders(Hearing hearing, Query query, const char *heading)
{
    const RoutingAllocation *allocation = hearing.allocation;
    g_autoptr(GArray) counts = g_array_new(FALSE, FALSE, sizeof(Count));
    uint32_t asked = 0;
    uint32_t passed = 0;
    for (RoutingId id = 0; id < allocation->routings->len; id++) {
        const ShardRouting *copy = routing_at(allocation, id);
        if ((copy->state != STARTED && copy->state != UNASSIGNED) ||
            (copy->state == STARTED && copy->node == hearing.node) == (query == QUERY_ALLOCATE))
            continue;
        asked++;
        passed +=
            deciders_hear_all(allocation, query, copy, hearing.node, count_objection, &(Poll){ counts, copy }) == YES;
    }
    if (asked > 0)
        explanation_section(hearing.explanation, "%s: %u of %u", heading, passed, asked);
    for (uint32_t i = 0; i < counts->len; i++) {
        const Count *count = &g_array_index(counts, Count, i);
        deciders_hear_all(allocation, query, count->example, hearing.node, note_example, &(Example){ hearing, count });
    }
}

static void explain_node_weight(const RoutingAllocation *allocation, NodeId node, Explanation *explanation)
{
    uint32_t heavy = 0;
    uint32_t light = 0;
    for (uint32_t i = 0; i < allocation->index_order->len; i++) {
        WeightFunction function = weight_function(allocation, ids_at(allocation->index_order, i), FOR_MOVING);
        bool gives = false;
        bool takes = false;
        for (uint32_t k = 0; k < allocation->nodes->len; k++) {
            NodeId other = ids_at(allocation->nodes, k);
            gives |= function.counts->copies[node] > 0 && outweighs(allocation, &function, node, other);
            takes |= function.counts->copies[other] > 0 && outweighs(allocation, &function, other, node);
        }
        heavy += gives;
        light += takes;
    }
    explanation_say(explanation,
                    "By " ALLOCATION
                    "balance.threshold (%g) it is too heavy for %u and too light for %u of %u indices.",
                    allocation->settings.threshold, heavy, light, allocation->index_order->len);
    explanation_say(explanation, allocation->profile->weighs_load_and_bytes
                                     ? "A weight counts copies, bytes and forecast write load, but no reads."
                                     : "A weight counts copies only, so uneven bytes or load move nothing.");
}

static void explain_node(void *policy, NodeId node, Explanation *explanation)
{
    RoutingAllocation *allocation = allocation_of(policy);
    explanation_section(explanation, "The allocator's view");
    if (!routing_node_at(allocation, node)->present) {
        explanation_say(explanation, "It is not a data node of the cluster, so it gets no copies.");
        return;
    }
    if (allocation->settings.disk_enabled && routing_node_at(allocation, node)->disk.known) {
        g_autoptr(GString) disk = g_string_new(NULL);
        disk_settings(allocation, node, disk);
        explanation_say(explanation, "It had %s.", disk->str);
    }
    model_add_sizes(allocation);
    explain_node_weight(allocation, node, explanation);
    model_drop_sizes(allocation);
    Hearing hearing = { allocation, explanation, node };
    poll_deciders(hearing, QUERY_REMAIN, "Its copies that may stay");
    poll_deciders(hearing, QUERY_REBALANCE, "Its copies that may be rebalanced");
    poll_deciders(hearing, QUERY_ALLOCATE, "Other copies that it may take");
}

static ShardId troubled_shard(void *policy)
{
    const ShardRouting *copy = stuck_copy(allocation_of(policy));
    return copy ? copy->shard : ID_NONE;
}

static void explain_cycle(void *policy, G_GNUC_UNUSED ShardId shard, Explanation *explanation)
{
    const RoutingAllocation *allocation = allocation_of(policy);
    const ClusterSettings *settings = &allocation->settings;
    int slots = cluster_settings_incoming(settings);
    if (follows_desired_balance(allocation) ||
        (settings->concurrent_rebalance >= 0 && settings->concurrent_rebalance <= slots))
        return;
    explanation_section(explanation, "A likely cause");
    explanation_say(explanation,
                    ALLOCATION
                    "cluster_concurrent_rebalance is %d, but a node takes %d recoveries at once. The balancer "
                    "plans on as if the throttled moves had landed, and starts others that it later undoes.",
                    settings->concurrent_rebalance, slots);
}

const Explainer allocator_explainer = { explain_shard, explain_node, troubled_shard, explain_cycle };
