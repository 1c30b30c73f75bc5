#include "models/elasticsearch/deciders/deciders.h"

#include "models/elasticsearch/deciders/filter.h"
#include "models/elasticsearch/routing/routing.h"

static const IndexSettings *settings_of(const RoutingAllocation *allocation, const ShardRouting *copy)
{
    return &index_at(allocation, copy->index)->settings;
}

static Decision just_failed(const RoutingAllocation *allocation, const ShardRouting *copy, NodeId node, GString *why)
{
    for (uint32_t i = 0; i < allocation->ignored_nodes->len; i++)
        if (g_array_index(allocation->ignored_nodes, IgnoredNode, i).shard == copy->shard &&
            g_array_index(allocation->ignored_nodes, IgnoredNode, i).node == node)
            return SAY(NO, why, "a recovery of the shard has just failed on %s", node_name(allocation, node));
    return YES;
}

static Decision max_retry(const RoutingAllocation *allocation, const ShardRouting *copy, NodeId node, GString *why)
{
    if (!allocation->simulates && copy->failures > 0 &&
        (int)copy->failures >= settings_of(allocation, copy)->max_retries)
        return SAY(NO, why, "its recovery has failed %u times, the most that index.allocation.max_retries allows",
                   copy->failures);
    return just_failed(allocation, copy, node, why);
}

static Decision resize(const RoutingAllocation *allocation, const ShardRouting *copy, NodeId node, GString *why)
{
    const char *name = copy->empty_store ? settings_of(allocation, copy)->resize_source : NULL;
    for (uint32_t i = 0; name && i < allocation->index_order->len; i++) {
        DataId id = ids_at(allocation->index_order, i);
        if (!g_str_equal(cluster_data(allocation->cluster, id)->name, name))
            continue;
        const IndexMetadata *source = index_at(allocation, id);
        uint32_t shards = index_at(allocation, copy->index)->shards;
        /* A shrink is bound by filters instead. */
        if (shards < source->shards)
            return YES;
        const ShardRouting *origin =
            primary_of(allocation, source->first_shard + (uint32_t)((uint64_t)copy->number * source->shards / shards));
        if (routing_is_active(origin) && origin->node == node)
            return YES;
        return SAY(NO, why, "it must start beside the primary of %s/%u", name, origin->number);
    }
    return name ? SAY(NO, why, "its source, %s, does not exist", name) : YES;
}

static Decision replica_after_primary(const RoutingAllocation *allocation, const ShardRouting *copy,
                                      G_GNUC_UNUSED NodeId node, GString *why)
{
    if (!copy->primary && !routing_is_active(primary_of(allocation, copy->shard)))
        return SAY(NO, why, "its primary is not active");
    return YES;
}

static Decision only_when_active(const RoutingAllocation *allocation, const ShardRouting *copy,
                                 G_GNUC_UNUSED NodeId node, GString *why)
{
    EACH_ROUTING (allocation, copy->shard, sibling)
        if (!routing_is_active(sibling) &&
            !(allocation->profile->parallel_relocations && routing_is_relocation_target(sibling)))
            return SAY(NO, why, "another copy of the shard is not active");
    return YES;
}

static Decision cluster_rebalance(const RoutingAllocation *allocation, G_GNUC_UNUSED const ShardRouting *copy,
                                  G_GNUC_UNUSED NodeId node, GString *why)
{
    int when = allocation->settings.allow_rebalance;
    if (when == SETTING_UNSET)
        when = allocation->settings.allocator_type == TYPE_DESIRED ? WHEN_ALWAYS : WHEN_ALL_ACTIVE;
    if (when != WHEN_ALWAYS && (when == WHEN_ALL_ACTIVE ? allocation->inactive : allocation->inactive_primaries) > 0)
        return SAY(NO, why, ALLOCATION "allow_rebalance waits for copies that are not active");
    return YES;
}

static Decision rebalance_slot(const RoutingAllocation *allocation, bool frozen, GString *why)
{
    const ClusterSettings *settings = &allocation->settings;
    bool own_limit = frozen && settings->concurrent_frozen_rebalance != SETTING_UNSET;
    int limit = own_limit ? settings->concurrent_frozen_rebalance : settings->concurrent_rebalance;
    int running = frozen ? allocation->frozen_relocations : allocation->relocations - allocation->frozen_relocations;
    if (limit >= 0 && running >= limit)
        return SAY(THROTTLE, why, "%d relocations are running, and " ALLOCATION "cluster_concurrent_%srebalance is %d",
                   running, own_limit ? "frozen_" : "", limit);
    return YES;
}

static Decision concurrent_rebalance(const RoutingAllocation *allocation, G_GNUC_UNUSED const ShardRouting *copy,
                                     NodeId node, GString *why)
{
    return rebalance_slot(allocation,
                          allocation->has_nodes_apart && routing_node_at(allocation, node)->rebalanced_apart, why);
}

static Decision enable_allocate(const RoutingAllocation *allocation, const ShardRouting *copy,
                                G_GNUC_UNUSED NodeId node, GString *why)
{
    int own = settings_of(allocation, copy)->allocation_enable;
    int enable = own == SETTING_UNSET ? allocation->settings.allocation_enable : own;
    if (enable == ALLOCATE_ALL || allocation->simulates || (enable == ALLOCATE_PRIMARIES && copy->primary) ||
        (enable == ALLOCATE_NEW_PRIMARIES && copy->empty_store))
        return YES;
    return SAY(NO, why, "%senable is %s", own == SETTING_UNSET ? ALLOCATION : INDEX_ALLOCATION,
               allocation_enable_choices[enable]);
}

static Decision enable_rebalance(const RoutingAllocation *allocation, const ShardRouting *copy,
                                 G_GNUC_UNUSED NodeId node, GString *why)
{
    int own = settings_of(allocation, copy)->rebalance_enable;
    int enable = own == SETTING_UNSET ? allocation->settings.rebalance_enable : own;
    if (enable == REBALANCE_ALL || enable == (copy->primary ? REBALANCE_PRIMARIES : REBALANCE_REPLICAS))
        return YES;
    return SAY(NO, why, "%s.routing.rebalance.enable is %s", own == SETTING_UNSET ? "cluster" : "index",
               rebalance_enable_choices[enable]);
}

/* An older node could not read the primary's segments. */
static Decision segment_version(const RoutingAllocation *allocation, const ShardRouting *primary, NodeId node,
                                GString *why)
{
    EACH_ROUTING (allocation, primary->shard, replica)
        if (!replica->primary && routing_is_active(replica) &&
            routing_node_at(allocation, replica->node)->version < routing_node_at(allocation, node)->version)
            return SAY(NO, why, "%s runs a newer version than a replica's node, %s", node_name(allocation, node),
                       node_name(allocation, replica->node));
    return YES;
}

static Decision node_version(const RoutingAllocation *allocation, const ShardRouting *copy, NodeId node, GString *why)
{
    if (allocation->has_versions && copy->primary && allocation->settings.replication == REPLICATE_SEGMENTS &&
        segment_version(allocation, copy, node, why) == NO)
        return NO;
    const ShardRouting *primary = allocation->has_versions ? primary_of(allocation, copy->shard) : NULL;
    if (primary && routing_is_active(primary) &&
        routing_node_at(allocation, node)->version < routing_node_at(allocation, primary->node)->version)
        return SAY(NO, why, "%s runs an older version than the primary's node, %s", node_name(allocation, node),
                   node_name(allocation, primary->node));
    return YES;
}

static Decision snapshot_in_progress(const RoutingAllocation *allocation, const ShardRouting *copy,
                                     G_GNUC_UNUSED NodeId node, GString *why)
{
    if (copy->primary && routing_is_active(copy) && !allocation->simulates &&
        settings_of(allocation, copy)->snapshot_running)
        return SAY(THROTTLE, why, "a snapshot is reading the primary");
    return YES;
}

static Decision node_shutdown(const RoutingAllocation *allocation, G_GNUC_UNUSED const ShardRouting *copy, NodeId node,
                              GString *why)
{
    if (allocation->has_shutdowns && routing_node_at(allocation, node)->shutdown >= SHUTDOWN_REMOVE)
        return SAY(NO, why, "%s is marked for removal", node_name(allocation, node));
    return YES;
}

/* Once the old node has gone, the new one is kept for the copies that it left unassigned. */
static bool replacement_is_over(const RoutingAllocation *allocation, const ShardRouting *copy, NodeId replaced)
{
    const RoutingNode *source = routing_node_at(allocation, replaced);
    if (source->present)
        return source->routings->len == 0;
    if (allocation->unassigned_drained || (copy->state == UNASSIGNED && copy->last_node == replaced))
        return true;
    for (uint32_t i = 0; i < allocation->unassigned->len; i++) {
        const ShardRouting *waiting = routing_at(allocation, ids_at(allocation->unassigned, i));
        bool set_aside = waiting->held_back && allocation->arrivals > 0;
        if (waiting->state == UNASSIGNED && waiting->last_node == replaced && !set_aside)
            return false;
    }
    return true;
}

static Decision node_replacement(const RoutingAllocation *allocation, const ShardRouting *copy, NodeId node,
                                 GString *why)
{
    if (!allocation->has_shutdowns)
        return YES;
    const RoutingNode *source = copy->node == ID_NONE ? NULL : routing_node_at(allocation, copy->node);
    NodeId replaced = routing_node_at(allocation, node)->replaces;
    if (source && source->shutdown == SHUTDOWN_REPLACE && source->replacement != node)
        return SAY(NO, why, "the copies of %s go only to the node that replaces it", node_name(allocation, copy->node));
    if (replaced != ID_NONE && replaced != copy->node &&
        !(allocation->profile->replacement_ends_when_empty && replacement_is_over(allocation, copy, replaced)))
        return SAY(NO, why, "%s takes only the copies of %s", node_name(allocation, node),
                   node_name(allocation, replaced));
    return YES;
}

/* Filters and tiers share one cache, which answers unless someone asks why. */
static Decision filter(const RoutingAllocation *allocation, const ShardRouting *copy, NodeId node, GString *why)
{
    if (!why)
        return filter_admits(allocation, copy->index, node) ? YES : NO;
    return filter_cluster_admits(allocation, node, why) && filter_index_admits(allocation, copy->index, node, why) ? YES
                                                                                                                   : NO;
}

static Decision data_tier(const RoutingAllocation *allocation, const ShardRouting *copy, NodeId node, GString *why)
{
    return !why || filter_tier_admits(allocation, copy->index, node, why) ? YES : NO;
}

static Decision has_frozen_cache(const RoutingAllocation *allocation, const ShardRouting *copy, NodeId node,
                                 GString *why)
{
    return !why || filter_has_frozen_cache(allocation, copy->index, node, why) ? YES : NO;
}

static Decision dedicated_frozen_node(const RoutingAllocation *allocation, const ShardRouting *copy, NodeId node,
                                      GString *why)
{
    return !why || filter_frozen_node_admits(allocation, copy->index, node, why) ? YES : NO;
}

static Decision same_node(const RoutingAllocation *allocation, const ShardRouting *copy, NodeId node, GString *why)
{
    if (routing_on_node(allocation, copy->shard, node))
        return SAY(NO, why, "%s already has a copy of the shard", node_name(allocation, node));
    return YES;
}

static Decision same_host(const RoutingAllocation *allocation, const ShardRouting *copy, NodeId node, GString *why)
{
    const char *host = allocation->settings.same_host ? routing_node_at(allocation, node)->host : NULL;
    if (!host || (!allocation->profile->is_opensearch && index_is_everywhere(allocation, copy->index)))
        return YES;
    EACH_ROUTING (allocation, copy->shard, sibling)
        if (sibling->node != ID_NONE && routing_node_at(allocation, sibling->node)->host == host)
            return SAY(NO, why, "host %s already has a copy of the shard, on %s", host,
                       node_name(allocation, sibling->node));
    return YES;
}

static Decision same_shard(const RoutingAllocation *allocation, const ShardRouting *copy, NodeId node, GString *why)
{
    return same_node(allocation, copy, node, why) == NO ? NO : same_host(allocation, copy, node, why);
}

static Decision ask_plugin(const RoutingAllocation *allocation, const ShardRouting *copy, NodeId node, bool remaining,
                           GString *why)
{
    g_autoptr(GArray) others = ids_new();
    EACH_ROUTING (allocation, copy->shard, other)
        if (other != copy && other->node != ID_NONE && other->state != RELOCATING)
            ids_add(others, other->node);
    const Extension *plugin = &allocation->extension;
    DeciderQuestion question = { copy->shard, copy->primary, node, copy->node, others };
    return (remaining ? plugin->can_remain : plugin->can_allocate)(plugin->context, &question, why) ? YES : NO;
}

static Decision plugin_allocate(const RoutingAllocation *allocation, const ShardRouting *copy, NodeId node,
                                GString *why)
{
    return G_UNLIKELY(allocation->extension.can_allocate) ? ask_plugin(allocation, copy, node, false, why) : YES;
}

static bool plugin_evicts(const RoutingAllocation *allocation)
{
    return allocation->extension.can_remain != NULL;
}

static Decision plugin_remain(const RoutingAllocation *allocation, const ShardRouting *copy, NodeId node, GString *why)
{
    return G_UNLIKELY(plugin_evicts(allocation)) ? ask_plugin(allocation, copy, node, true, why) : YES;
}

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
    unsigned overruled_by; /* the modes that do not ask can_allocate */
    /* What ASK_FORCED_PRIMARY and ASK_REPLACEMENT ask instead, if they overrule it. */
    NodeRule *can_force_primary, *can_force_replacement;

    /* Left out, every copy is asked in every reroute: slow, but never wrong. */
    unsigned remain_inputs;
    /* False if what can_remain reads of the node as a whole drives no copy off it. */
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
    { "node_shutdown", .can_allocate = node_shutdown, .overruled_by = FORCED, .can_remain = node_shutdown,
      .remain_inputs = READS_ATTRIBUTES },
    { "node_replacement", .can_allocate = node_replacement, .overruled_by = ASK_FORCED_PRIMARY | ASK_RECONCILER },
    { "filter", .can_allocate = filter, .refuses_early = true, .overruled_by = FORCED, .can_remain = filter,
      .remain_inputs = READS_ATTRIBUTES },
    { "search_replica_allocation", .can_allocate = ask_search_replica_allocation,
      .can_remain = ask_search_replica_allocation, .remain_inputs = READS_ATTRIBUTES },
    { "same_shard", .can_allocate = same_shard, .overruled_by = ASK_FORCED_PRIMARY, .can_force_primary = same_node },
    { "disk_threshold", .can_allocate = disk_threshold_allocate, .overruled_by = FORCED,
      .can_force_replacement = disk_threshold_fits, .can_remain = disk_threshold_remain, .remain_inputs = READS_NODE,
      .over_limit = disk_threshold_is_over_limit },
    { "warm_disk_threshold", .can_allocate = ask_warm_disk_threshold_allocate, .overruled_by = FORCED,
      .can_remain = ask_warm_disk_threshold_remain, .may_evict = spares_weighed_copies },
    { "throttling", .can_allocate = throttling_allocate },
    { "shards_limit", .can_allocate = shards_limit_allocate, .overruled_by = FORCED, .can_remain = shards_limit_remain,
      .remain_inputs = READS_ATTRIBUTES | READS_INDEX_ON_NODE | READS_NODE, .over_limit = shards_limit_is_over_limit },
    { "awareness", .can_allocate = awareness_spread, .refuses_early = true, .overruled_by = ASK_FORCED_PRIMARY,
      .can_remain = awareness_spread, .remain_inputs = READS_ATTRIBUTES | READS_SHARD },
    { "load_awareness", .can_allocate = load_awareness_allocate, .overruled_by = FORCED,
      .can_remain = load_awareness_remain, .remain_inputs = READS_NODE, .over_limit = load_awareness_is_over_limit },
    { "target_pool", .can_allocate = ask_target_pool, .can_remain = ask_target_pool,
      .remain_inputs = READS_ATTRIBUTES },
    { "searchable_snapshots_enable", .can_allocate = ask_searchable_snapshots_enable,
      .overruled_by = FORCED | ASK_COMMAND },
    { "data_tier", .can_allocate = data_tier, .overruled_by = FORCED, .can_remain = data_tier,
      .remain_inputs = READS_ATTRIBUTES },
    { "has_frozen_cache", .can_allocate = has_frozen_cache, .overruled_by = FORCED, .can_remain = has_frozen_cache,
      .remain_inputs = READS_ATTRIBUTES },
    { "dedicated_frozen_node", .can_allocate = dedicated_frozen_node, .overruled_by = FORCED,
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
