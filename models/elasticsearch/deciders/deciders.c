#include "models/elasticsearch/deciders/deciders.h"

#include "models/elasticsearch/deciders/short_rules.h"

/* Most clusters have only ordinary nodes and copies, and are spared the call. */
#define FOR_OTHER_KINDS(rule)                                                                                          \
    static Decision ask_##rule(const RoutingAllocation *allocation, const ShardRouting *copy, NodeId node,             \
                               GString *why)                                                                           \
    {                                                                                                                  \
        return G_UNLIKELY(allocation->has_other_kinds) ? rule(allocation, copy, node, why) : YES;                      \
    }
FOR_OTHER_KINDS(target_pool)
FOR_OTHER_KINDS(search_replica_allocation)
FOR_OTHER_KINDS(searchable_snapshots_enable)
FOR_OTHER_KINDS(warm_disk_threshold_allocate)
FOR_OTHER_KINDS(warm_disk_threshold_remain)

/* The remote balancer asks about its own copies in every reroute. */
static bool spares_weighed_copies(G_GNUC_UNUSED const RoutingAllocation *allocation)
{
    return false;
}

/* What a can_remain reads. A copy that may stay is asked again only when one of these has changed. */
enum {
    READS_ATTRIBUTES = 1 << 0,    /* settings, labels and which nodes are present: see node_attributes.h */
    READS_SHARD = 1 << 1,         /* the other copies of its shard */
    READS_INDEX_ON_NODE = 1 << 2, /* its index's copies on its node, against the index's limits for one node */
    READS_NODE = 1 << 3,          /* its node as a whole: the row must have `over_limit` */
};

/* A rule that is left out has no objection. */
typedef struct {
    const char *name;
    NodeRule *can_allocate, *can_remain, *can_rebalance;
    bool refuses_early;    /* can_allocate is quick, and says NO to whole tiers or zones */
    bool bars;             /* its NO holds whatever the node has room for, and however long the copy waits */
    unsigned overruled_by; /* the modes that do not ask can_allocate */
    /* What ASK_FORCED_PRIMARY and ASK_REPLACEMENT ask instead, if they overrule it. */
    NodeRule *can_force_primary, *can_force_replacement;

    /* Left out, every copy is asked in every reroute: slow, but never wrong. */
    unsigned remain_inputs;
    /* False if what can_remain reads of the node as a whole drives no copy off it. It may read the node's copies,
     * the cluster info, the attributes and the total of copies. */
    bool (*over_limit)(const RoutingAllocation *allocation, NodeId node);
    /* False if can_remain says YES to every copy, whatever it reads. */
    bool (*may_evict)(const RoutingAllocation *allocation);
} Decider;

#define FORCED (ASK_FORCED_PRIMARY | ASK_REPLACEMENT)

/* Upstream's names, in upstream's order. */
static const Decider deciders[] = {
    { "max_retry", .can_allocate = max_retry },
    { "resize", .can_allocate = resize },
    { "replica_after_primary_active", .can_allocate = replica_after_primary },
    { "rebalance_only_when_active", .can_rebalance = only_when_active },
    { "cluster_rebalance", .can_rebalance = cluster_rebalance },
    { "concurrent_rebalance", .can_rebalance = concurrent_rebalance },
    { "cluster_concurrent_recoveries", .can_allocate = concurrent_recoveries_allocate },
    { "enable", .can_allocate = enable_allocate, .overruled_by = FORCED | ASK_COMMAND,
      .can_rebalance = enable_rebalance },
    { "node_version", .can_allocate = node_version, .overruled_by = ASK_FORCED_PRIMARY },
    { "snapshot_in_progress", .can_allocate = snapshot_in_progress, .can_rebalance = snapshot_in_progress },
    { "node_shutdown", .can_allocate = node_shutdown, .bars = true, .overruled_by = FORCED, .can_remain = node_shutdown,
      .remain_inputs = READS_ATTRIBUTES },
    { "node_replacement", .can_allocate = node_replacement, .overruled_by = ASK_FORCED_PRIMARY | ASK_RECONCILER },
    { "filter", .can_allocate = filter, .bars = true, .refuses_early = true, .overruled_by = FORCED,
      .can_remain = filter, .remain_inputs = READS_ATTRIBUTES },
    { "search_replica_allocation", .can_allocate = ask_search_replica_allocation, .bars = true,
      .can_remain = ask_search_replica_allocation, .remain_inputs = READS_ATTRIBUTES },
    { "same_shard", .can_allocate = same_shard, .bars = true, .overruled_by = ASK_FORCED_PRIMARY,
      .can_force_primary = same_node },
    { "disk_threshold", .can_allocate = disk_threshold_allocate, .overruled_by = FORCED,
      .can_force_replacement = disk_threshold_fits, .can_remain = disk_threshold_remain, .remain_inputs = READS_NODE,
      .over_limit = disk_threshold_is_over_limit },
    { "warm_disk_threshold", .can_allocate = ask_warm_disk_threshold_allocate, .overruled_by = FORCED,
      .can_remain = ask_warm_disk_threshold_remain, .may_evict = spares_weighed_copies },
    { "throttling", .can_allocate = throttling_allocate },
    { "shards_limit", .can_allocate = shards_limit_allocate, .overruled_by = FORCED, .can_remain = shards_limit_remain,
      .remain_inputs = READS_ATTRIBUTES | READS_INDEX_ON_NODE | READS_NODE, .over_limit = shards_limit_is_over_limit },
    { "awareness", .can_allocate = awareness_spread, .bars = true, .refuses_early = true,
      .overruled_by = ASK_FORCED_PRIMARY, .can_remain = awareness_spread,
      .remain_inputs = READS_ATTRIBUTES | READS_SHARD },
    { "load_awareness", .can_allocate = load_awareness_allocate, .overruled_by = FORCED,
      .can_remain = load_awareness_remain, .remain_inputs = READS_NODE, .over_limit = load_awareness_is_over_limit },
    { "target_pool", .can_allocate = ask_target_pool, .bars = true, .can_remain = ask_target_pool,
      .remain_inputs = READS_ATTRIBUTES },
    { "searchable_snapshots_enable", .can_allocate = ask_searchable_snapshots_enable,
      .overruled_by = FORCED | ASK_COMMAND },
    { "data_tier", .can_allocate = data_tier, .bars = true, .overruled_by = FORCED, .can_remain = data_tier,
      .remain_inputs = READS_ATTRIBUTES },
    { "has_frozen_cache", .can_allocate = has_frozen_cache, .bars = true, .overruled_by = FORCED,
      .can_remain = has_frozen_cache, .remain_inputs = READS_ATTRIBUTES },
    { "dedicated_frozen_node", .can_allocate = dedicated_frozen_node, .bars = true, .overruled_by = FORCED,
      .can_remain = dedicated_frozen_node, .remain_inputs = READS_ATTRIBUTES },
    { "plug-in", .can_allocate = plugin_allocate, .overruled_by = ASK_FORCED_PRIMARY, .can_remain = plugin_remain,
      .may_evict = plugin_evicts },
};

typedef struct {
    Query query;
    const ShardRouting *copy;
    NodeId node;
    AllocationMode mode;
} Question;

__attribute__((always_inline)) static inline Decision ask_one(const RoutingAllocation *allocation,
                                                              const Decider *decider, Question question, GString *why)
{
    const ShardRouting *copy = question.copy;
    if (question.query == QUERY_REMAIN)
        return decider->can_remain ? decider->can_remain(allocation, copy, question.node, why) : YES;
    if (question.query == QUERY_REBALANCE)
        return decider->can_rebalance ? decider->can_rebalance(allocation, copy, question.node, why) : YES;
    if (!(decider->overruled_by & question.mode))
        return decider->can_allocate ? decider->can_allocate(allocation, copy, question.node, why) : YES;
    if (question.mode == ASK_FORCED_PRIMARY && decider->can_force_primary)
        return decider->can_force_primary(allocation, copy, question.node, why);
    if (question.mode == ASK_REPLACEMENT && decider->can_force_replacement)
        return decider->can_force_replacement(allocation, copy, question.node, why);
    return YES;
}

static Decision explain(const RoutingAllocation *allocation, Question question, GString *why)
{
    g_autoptr(GString) said = g_string_new(NULL);
    size_t start = why->len;
    Decision worst = YES;
    for (size_t i = 0; i < G_N_ELEMENTS(deciders) && worst != NO; i++) {
        Decision decision = ask_one(allocation, &deciders[i], question, g_string_truncate(said, 0));
        if (decision > worst)
            g_string_append_printf(g_string_truncate(why, start), "%s: %s", deciders[i].name, said->str);
        worst = MAX(worst, decision);
    }
    return worst;
}

/* Unrolled over a constant table, each rule is a direct call without a `why`, and most are inlined. */
__attribute__((always_inline)) static inline Decision ask_some(const RoutingAllocation *allocation, Question question,
                                                               bool early)
{
    Decision worst = YES;
#pragma GCC unroll 32
    for (size_t i = 0; i < G_N_ELEMENTS(deciders); i++) {
        Decision decision =
            deciders[i].refuses_early == early ? ask_one(allocation, &deciders[i], question, NULL) : YES;
        if (decision == NO)
            return NO;
        worst = MAX(worst, decision);
    }
    return worst;
}

/* The order of the deciders shows only in the reason. */
__attribute__((always_inline)) static inline Decision ask(const RoutingAllocation *allocation, Question question,
                                                          GString *why)
{
    if (why)
        return explain(allocation, question, why);
    Decision early = ask_some(allocation, question, true);
    Decision late = early == NO ? NO : ask_some(allocation, question, false);
    return MAX(early, late);
}

Decision deciders_can_allocate(const RoutingAllocation *allocation, const ShardRouting *copy, NodeId node,
                               AllocationMode mode, GString *why)
{
    return ask(allocation, (Question){ QUERY_ALLOCATE, copy, node, mode }, why);
}

Decision deciders_can_remain(const RoutingAllocation *allocation, const ShardRouting *copy, GString *why)
{
    return ask(allocation, (Question){ QUERY_REMAIN, copy, copy->node, ASK_USUAL }, why);
}

Decision deciders_can_rebalance(const RoutingAllocation *allocation, const ShardRouting *copy, GString *why)
{
    return ask(allocation, (Question){ QUERY_REBALANCE, copy, copy->node, ASK_USUAL }, why);
}

Decision deciders_hear_all(const RoutingAllocation *allocation, Query query, const ShardRouting *copy, NodeId node,
                           Listener *listen, void *context)
{
    g_autoptr(GString) said = g_string_new(NULL);
    Question question = { query, copy, node, ASK_USUAL };
    Decision worst = YES;
    for (size_t i = 0; i < G_N_ELEMENTS(deciders); i++) {
        Decision decision = ask_one(allocation, &deciders[i], question, g_string_truncate(said, 0));
        if (decision != YES)
            listen(deciders[i].name, decision, said->str, context);
        worst = MAX(worst, decision);
    }
    return worst;
}

bool deciders_bar(const RoutingAllocation *allocation, const ShardRouting *copy, NodeId node)
{
    for (size_t i = 0; i < G_N_ELEMENTS(deciders); i++)
        if (deciders[i].bars && deciders[i].can_allocate(allocation, copy, node, NULL) == NO)
            return true;
    return false;
}

bool deciders_enable(const RoutingAllocation *allocation, const ShardRouting *copy)
{
    return enable_allocate(allocation, copy, ID_NONE, NULL) == YES;
}

static bool some_index_rebalances(const RoutingAllocation *allocation)
{
    for (uint32_t i = 0; i < allocation->index_order->len; i++) {
        int own = index_at(allocation, ids_at(allocation->index_order, i))->settings.rebalance_enable;
        if (own != SETTING_UNSET && own != REBALANCE_NONE)
            return true;
    }
    return false;
}

Decision deciders_can_rebalance_any(const RoutingAllocation *allocation)
{
    if (cluster_rebalance(allocation, NULL, ID_NONE, NULL) == NO ||
        (allocation->settings.rebalance_enable == REBALANCE_NONE && !some_index_rebalances(allocation)))
        return NO;
    if (allocation->has_nodes_apart && rebalance_slot(allocation, true, NULL) == YES)
        return YES;
    return rebalance_slot(allocation, false, NULL);
}

bool deciders_node_is_over_limit(const RoutingAllocation *allocation, NodeId node)
{
#pragma GCC unroll 32
    for (size_t i = 0; i < G_N_ELEMENTS(deciders); i++)
        if (deciders[i].over_limit && deciders[i].over_limit(allocation, node))
            return true;
    return false;
}

static bool inputs_are_watched(const Decider *decider)
{
    return decider->remain_inputs & READS_NODE ? decider->over_limit != NULL : decider->remain_inputs != 0;
}

bool deciders_ask_every_time(const RoutingAllocation *allocation)
{
#pragma GCC unroll 32
    for (size_t i = 0; i < G_N_ELEMENTS(deciders); i++) {
        const Decider *decider = &deciders[i];
        if (decider->can_remain && !inputs_are_watched(decider) &&
            (!decider->may_evict || decider->may_evict(allocation)))
            return true;
    }
    return false;
}
