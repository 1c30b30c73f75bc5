#include "models/elasticsearch/master/explain.h"

#include "models/cluster/cluster.h"
#include "models/elasticsearch/allocator/desired_balance.h"
#include "models/elasticsearch/allocator/gateway.h"
#include "models/elasticsearch/allocator/unassigned.h"
#include "models/elasticsearch/allocator/weight_function.h"
#include "models/elasticsearch/deciders/deciders.h"
#include "models/elasticsearch/deciders/filter.h"
#include "models/elasticsearch/info/cluster_info.h"
#include "models/elasticsearch/master/stuck.h"
#include "sim/util/units.h"

static void append_watermark(GString *text, const char *name, ShareOrBytes mark)
{
    g_string_append_printf(text, "%s is %s%s", name,
                           mark.is_share ? units_percent(mark.value).text : units_bytes(mark.value).text,
                           mark.is_share ? "" : " free");
}

static void disk_settings(const Allocator *allocator, NodeId node, GString *text)
{
    const DiskUsage *disk = cluster_info_disk(allocator, node);
    g_string_append_printf(text, "%s of %s free at the last look; ", units_bytes(disk->free_bytes).text,
                           units_bytes(disk->total_bytes).text);
    append_watermark(text, ALLOCATION "disk.watermark.low", disk->low);
    append_watermark(text, ", high", disk->high);
}

static void filter_settings(const Allocator *allocator, NodeId node, GString *text)
{
    if (routing_node_at(allocator, node)->drained)
        g_string_append(text, ALLOCATION "exclude._name");
    else
        g_string_append_printf(text, "%srequire, include and exclude",
                               filter_cluster_admits(allocator, node, NULL) ? INDEX_ALLOCATION : ALLOCATION);
}

/* For the deciders whose own words name no setting. */
static const struct {
    const char *decider, *setting;
    void (*describe)(const Allocator *allocator, NodeId node, GString *text);
} settings_behind[] = {
    { "disk_threshold", .describe = disk_settings },
    { "filter", .describe = filter_settings },
    { "awareness", .setting = ALLOCATION "awareness.attributes and awareness.force.*.values" },
    { "load_awareness", .setting = ALLOCATION "load_awareness.provisioned_capacity, skew_factor and flat_skew" },
    { "data_tier", .setting = INDEX_ALLOCATION "include._tier_preference" },
    { "resize", .setting = "index.resize.source.name" },
};

typedef struct {
    const Allocator *allocator;
    Explanation *explanation;
    NodeId node;
} Hearing;

static void note_objection(const char *decider, Decision verdict, const char *reason, void *context)
{
    const Hearing *hearing = context;
    g_autoptr(GString) text = g_string_new(reason);
    for (size_t i = 0; i < G_N_ELEMENTS(settings_behind); i++) {
        if (!g_str_equal(settings_behind[i].decider, decider))
            continue;
        g_string_append(text, " (");
        if (settings_behind[i].describe)
            settings_behind[i].describe(hearing->allocator, hearing->node, text);
        else
            g_string_append(text, settings_behind[i].setting);
        g_string_append_c(text, ')');
    }
    explanation_remark(hearing->explanation,
                       remark_verdict(node_name(hearing->allocator, hearing->node), decider, verdict == THROTTLE), "%s",
                       text->str);
}

static Decision hear(const Allocator *allocator, Query query, const ShardRouting *entry, NodeId node,
                     Explanation *explanation)
{
    return deciders_hear_all(allocator, query, entry, node, note_objection, &(Hearing){ allocator, explanation, node });
}

static void hear_node(const Allocator *allocator, const ShardRouting *entry, NodeId node, Explanation *explanation)
{
    if (hear(allocator, QUERY_ALLOCATE, entry, node, explanation) == YES)
        explanation_say(explanation, "No decider objects to %s.", node_name(allocator, node));
}

static void hear_other_nodes(const Allocator *allocator, const ShardRouting *entry, Explanation *explanation)
{
    for (NodeId node = 0; node < allocator->members->len; node++)
        if (routing_node_at(allocator, node)->present && node != entry->node)
            hear_node(allocator, entry, node, explanation);
}

static void explain_lost_primary(const Allocator *allocator, const ShardRouting *entry, Explanation *explanation)
{
    bool any_in_sync = false;
    for (const Copy *copy = NULL; (copy = gateway_next_on_disk(allocator, entry->shard, copy));) {
        if (gateway_in_sync(allocator, entry->shard, copy->node)) {
            any_in_sync = true;
            hear_node(allocator, entry, copy->node, explanation);
        } else {
            explanation_say(explanation, "The copy on %s is stale.", node_name(allocator, copy->node));
        }
    }
    if (!any_in_sync)
        explanation_say(explanation, "No node that is up has an in-sync copy (no_valid_shard_copy).");
}

static void explain_unassigned(const Allocator *allocator, const ShardRouting *entry, Explanation *explanation)
{
    bool had_node = entry->reason >= NODE_LEFT;
    explanation_section(explanation, "%s is unassigned since %s (%s%s%s)", entry_role(entry),
                        units_time(sim_seconds(MAX(entry->unassigned_ns, 0))).text,
                        unassigned_reason_names[entry->reason], had_node ? ", last on " : "",
                        had_node ? node_name(allocator, entry->last_node) : "");
    if (entry->primary && !entry->empty_store) {
        explain_lost_primary(allocator, entry, explanation);
        return;
    }
    if (entry->delayed)
        explanation_say(explanation,
                        "It waits for its node to return: index.unassigned.node_left.delayed_timeout is %s.",
                        units_time(sim_seconds(index_at(allocator, entry->index)->settings.delay_ns)).text);
    hear_other_nodes(allocator, entry, explanation);
}

static bool follows_desired_balance(const Allocator *allocator)
{
    return allocator->settings.allocator_type == TYPE_DESIRED;
}

static void explain_desired(const Allocator *allocator, const ShardRouting *entry, Explanation *explanation)
{
    bool wanted = desired_includes(allocator->desired, entry->shard, entry->node);
    explanation_say(explanation, "The desired balance has %s copy on this node.", wanted ? "a" : "no");
    const NodeId *nodes = NULL;
    uint32_t count = wanted ? 0 : desired_nodes(allocator->desired, entry->shard, &nodes);
    for (uint32_t i = 0; i < count; i++)
        if (routing_node_at(allocator, nodes[i])->present && !copy_on(allocator->cluster, entry->shard, nodes[i]))
            hear_node(allocator, entry, nodes[i], explanation);
}

/* Whether the balancer would try to move a copy of the scale's index between the two. */
static bool outweighs(const Allocator *allocator, const WeightFunction *scale, NodeId heavy, NodeId light)
{
    return routing_node_at(allocator, light)->present &&
           weight_of(scale, heavy) - weight_of(scale, light) >
               weights_threshold(allocator, weights_of_one_copy(allocator, scale->index)) + THRESHOLD_SLACK;
}

static void explain_weights(const Allocator *allocator, const ShardRouting *entry, Explanation *explanation)
{
    WeightFunction scale = weights_scale(allocator, entry->index, FOR_MOVING);
    uint32_t lighter = 0;
    for (NodeId node = 0; node < allocator->members->len; node++)
        lighter += outweighs(allocator, &scale, entry->node, node);
    explanation_say(explanation,
                    "Its node weighs %.2f for the index. Nodes lighter by more than " ALLOCATION
                    "balance.threshold (%g): %u.",
                    weight_of(&scale, entry->node),
                    weights_threshold(allocator, weights_of_one_copy(allocator, entry->index)), lighter);
    for (NodeId node = 0; node < allocator->members->len; node++)
        if (outweighs(allocator, &scale, entry->node, node))
            hear_node(allocator, entry, node, explanation);
}

static void explain_started(const Allocator *allocator, const ShardRouting *entry, Explanation *explanation)
{
    bool must_leave = deciders_can_remain(allocator, entry, NULL) == NO;
    bool is_held = !must_leave && deciders_can_rebalance(allocator, entry, NULL) != YES;
    explanation_section(explanation, "%s %s %s%s", entry_role(entry), must_leave ? "must leave" : "may stay on",
                        node_name(allocator, entry->node), is_held ? ", and may not be rebalanced now" : "");
    if (must_leave) {
        hear(allocator, QUERY_REMAIN, entry, entry->node, explanation);
        hear_other_nodes(allocator, entry, explanation);
    } else if (hear(allocator, QUERY_REBALANCE, entry, entry->node, explanation) != NO) {
        (follows_desired_balance(allocator) ? explain_desired : explain_weights)(allocator, entry, explanation);
    }
}

static void explain_shard(void *policy, ShardId shard, Explanation *explanation)
{
    Allocator *allocator = policy;
    EACH_ENTRY (allocator, shard, entry)
        if (entry->state == UNASSIGNED)
            explain_unassigned(allocator, entry, explanation);
    weights_add_sizes(allocator);
    EACH_ENTRY (allocator, shard, entry) {
        if (entry->state == STARTED)
            explain_started(allocator, entry, explanation);
        else if (entry->state == RELOCATING)
            explanation_section(explanation, "%s is relocating from %s to %s", entry_role(entry),
                                node_name(allocator, entry->node),
                                node_name(allocator, entry_at(allocator, entry->partner)->node));
        else if (entry->state == INITIALIZING && entry->partner == ID_NONE)
            explanation_section(explanation, "%s is initializing on %s", entry_role(entry),
                                node_name(allocator, entry->node));
    }
    weights_drop_sizes(allocator->balancer);
}

/* How many copies a decider objects for, and the first of them. */
typedef struct {
    const char *decider;
    Decision verdict;
    uint32_t copies;
    const ShardRouting *example;
} Count;

typedef struct {
    GArray *counts;
    const ShardRouting *entry;
} Poll;

static void count_objection(const char *decider, Decision verdict, G_GNUC_UNUSED const char *reason, void *context)
{
    Poll *poll = context;
    for (uint32_t i = 0; i < poll->counts->len; i++) {
        if (g_str_equal(g_array_index(poll->counts, Count, i).decider, decider)) {
            g_array_index(poll->counts, Count, i).copies++;
            return;
        }
    }
    g_array_append_vals(poll->counts, &(Count){ decider, verdict, 1, poll->entry }, 1);
}

typedef struct {
    Hearing hearing;
    const Count *count;
} Example;

static void note_example(const char *decider, Decision verdict, const char *reason, void *context)
{
    Example *example = context;
    const Count *count = example->count;
    if (!g_str_equal(decider, count->decider))
        return;
    g_autofree char *text = g_strdup_printf(
        "%u cop%s, such as %s/%u: %s", count->copies, count->copies == 1 ? "y" : "ies",
        cluster_data(example->hearing.allocator->cluster, count->example->index)->name, count->example->number, reason);
    note_objection(decider, verdict, text, &example->hearing);
}

/* Asks about the node's own copies; or, for QUERY_ALLOCATE, about all the others. */
static void poll_deciders(Hearing hearing, Query query, const char *heading)
{
    const Allocator *allocator = hearing.allocator;
    g_autoptr(GArray) counts = g_array_new(FALSE, FALSE, sizeof(Count));
    uint32_t asked = 0;
    uint32_t passed = 0;
    for (EntryId id = 0; id < allocator->entries->len; id++) {
        const ShardRouting *entry = entry_at(allocator, id);
        if ((entry->state != STARTED && entry->state != UNASSIGNED) ||
            (entry->state == STARTED && entry->node == hearing.node) == (query == QUERY_ALLOCATE))
            continue;
        asked++;
        passed +=
            deciders_hear_all(allocator, query, entry, hearing.node, count_objection, &(Poll){ counts, entry }) == YES;
    }
    if (asked > 0)
        explanation_section(hearing.explanation, "%s: %u of %u", heading, passed, asked);
    for (uint32_t i = 0; i < counts->len; i++) {
        const Count *count = &g_array_index(counts, Count, i);
        deciders_hear_all(allocator, query, count->example, hearing.node, note_example, &(Example){ hearing, count });
    }
}

static void explain_node_weight(const Allocator *allocator, NodeId node, Explanation *explanation)
{
    uint32_t heavy = 0;
    uint32_t light = 0;
    for (uint32_t i = 0; i < allocator->index_order->len; i++) {
        WeightFunction scale = weights_scale(allocator, ids_at(allocator->index_order, i), FOR_MOVING);
        bool gives = false;
        bool takes = false;
        for (uint32_t k = 0; k < allocator->nodes->len; k++) {
            NodeId other = ids_at(allocator->nodes, k);
            gives |= scale.counts->copies[node] > 0 && outweighs(allocator, &scale, node, other);
            takes |= scale.counts->copies[other] > 0 && outweighs(allocator, &scale, other, node);
        }
        heavy += gives;
        light += takes;
    }
    explanation_say(explanation,
                    "By " ALLOCATION
                    "balance.threshold (%g) it is too heavy for %u and too light for %u of %u indices.",
                    allocator->settings.threshold, heavy, light, allocator->index_order->len);
    explanation_say(explanation, allocator->profile->weighs_load_and_bytes
                                     ? "A weight counts copies, bytes and forecast write load, but no reads."
                                     : "A weight counts copies only, so uneven bytes or load move nothing.");
}

static void explain_node(void *policy, NodeId node, Explanation *explanation)
{
    Allocator *allocator = policy;
    explanation_section(explanation, "The allocator's view");
    if (!routing_node_at(allocator, node)->present) {
        explanation_say(explanation, "It is not a data node of the cluster, so it gets no copies.");
        return;
    }
    if (allocator->settings.disk_enabled && routing_node_at(allocator, node)->disk.known) {
        g_autoptr(GString) disk = g_string_new(NULL);
        disk_settings(allocator, node, disk);
        explanation_say(explanation, "It had %s.", disk->str);
    }
    weights_add_sizes(allocator);
    explain_node_weight(allocator, node, explanation);
    weights_drop_sizes(allocator->balancer);
    Hearing hearing = { allocator, explanation, node };
    poll_deciders(hearing, QUERY_REMAIN, "Its copies that may stay");
    poll_deciders(hearing, QUERY_REBALANCE, "Its copies that may be rebalanced");
    poll_deciders(hearing, QUERY_ALLOCATE, "Other copies that it may take");
}

static ShardId troubled_shard(void *policy)
{
    const ShardRouting *entry = stuck_entry(policy);
    return entry ? entry->shard : ID_NONE;
}

static void explain_cycle(void *policy, G_GNUC_UNUSED ShardId shard, Explanation *explanation)
{
    const Allocator *allocator = policy;
    const ClusterSettings *settings = &allocator->settings;
    int slots = cluster_settings_incoming(settings);
    if (follows_desired_balance(allocator) ||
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
