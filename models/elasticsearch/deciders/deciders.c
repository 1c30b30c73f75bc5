#include "models/elasticsearch/deciders/deciders.h"

#include "models/elasticsearch/deciders/filter.h"
#include "models/elasticsearch/hooks.h"
#include "models/elasticsearch/routing/routing.h"

static const IndexSettings *settings_of(const Allocator *allocator, const ShardRouting *copy)
{
    return &index_at(allocator, copy->index)->settings;
}

static Decision just_failed(const Allocator *allocator, const ShardRouting *copy, NodeId node, GString *why)
{
    for (uint32_t i = 0; i < allocator->ignored_nodes->len; i++)
        if (g_array_index(allocator->ignored_nodes, IgnoredNode, i).shard == copy->shard &&
            g_array_index(allocator->ignored_nodes, IgnoredNode, i).node == node)
            return SAY(NO, why, "a recovery of the shard has just failed on %s", node_name(allocator, node));
    return YES;
}

static Decision max_retry(const Allocator *allocator, const ShardRouting *copy, NodeId node, GString *why)
{
    if (!allocator->simulates && copy->failures > 0 && (int)copy->failures >= settings_of(allocator, copy)->max_retries)
        return SAY(NO, why, "its recovery has failed %u times, the most that index.allocation.max_retries allows",
                   copy->failures);
    return just_failed(allocator, copy, node, why);
}

static Decision resize(const Allocator *allocator, const ShardRouting *copy, NodeId node, GString *why)
{
    const char *name = copy->empty_store ? settings_of(allocator, copy)->resize_source : NULL;
    for (uint32_t i = 0; name && i < allocator->index_order->len; i++) {
        DataId id = ids_at(allocator->index_order, i);
        if (!g_str_equal(cluster_data(allocator->cluster, id)->name, name))
            continue;
        const IndexMetadata *source = index_at(allocator, id);
        uint32_t shards = index_at(allocator, copy->index)->shards;
        /* A shrink is bound by filters instead. */
        if (shards < source->shards)
            return YES;
        const ShardRouting *origin =
            primary_of(allocator, source->first_shard + (uint32_t)((uint64_t)copy->number * source->shards / shards));
        if (routing_is_active(origin) && origin->node == node)
            return YES;
        return SAY(NO, why, "it must start beside the primary of %s/%u", name, origin->number);
    }
    return name ? SAY(NO, why, "its source, %s, does not exist", name) : YES;
}

static Decision replica_after_primary(const Allocator *allocator, const ShardRouting *copy, G_GNUC_UNUSED NodeId node,
                                      GString *why)
{
    if (!copy->primary && !routing_is_active(primary_of(allocator, copy->shard)))
        return SAY(NO, why, "its primary is not active");
    return YES;
}

static Decision only_when_active(const Allocator *allocator, const ShardRouting *copy, G_GNUC_UNUSED NodeId node,
                                 GString *why)
{
    EACH_ROUTING (allocator, copy->shard, sibling)
        if (!routing_is_active(sibling) &&
            !(allocator->profile->parallel_relocations && routing_is_relocation_target(sibling)))
            return SAY(NO, why, "another copy of the shard is not active");
    return YES;
}

static Decision cluster_rebalance(const Allocator *allocator, G_GNUC_UNUSED const ShardRouting *copy,
                                  G_GNUC_UNUSED NodeId node, GString *why)
{
    int when = allocator->settings.allow_rebalance;
    if (when == SETTING_UNSET)
        when = allocator->settings.allocator_type == TYPE_DESIRED ? WHEN_ALWAYS : WHEN_ALL_ACTIVE;
    if (when != WHEN_ALWAYS && (when == WHEN_ALL_ACTIVE ? allocator->inactive : allocator->inactive_primaries) > 0)
        return SAY(NO, why, ALLOCATION "allow_rebalance waits for copies that are not active");
    return YES;
}

static Decision concurrent_rebalance(const Allocator *allocator, G_GNUC_UNUSED const ShardRouting *copy,
                                     G_GNUC_UNUSED NodeId node, GString *why)
{
    int limit = allocator->settings.concurrent_rebalance;
    if (limit >= 0 && allocator->relocations >= limit)
        return SAY(THROTTLE, why, "%d relocations are running, and " ALLOCATION "cluster_concurrent_rebalance is %d",
                   allocator->relocations, limit);
    return YES;
}

static Decision enable_allocate(const Allocator *allocator, const ShardRouting *copy, G_GNUC_UNUSED NodeId node,
                                GString *why)
{
    int own = settings_of(allocator, copy)->allocation_enable;
    int enable = own == SETTING_UNSET ? allocator->settings.allocation_enable : own;
    if (enable == ALLOCATE_ALL || allocator->simulates || (enable == ALLOCATE_PRIMARIES && copy->primary) ||
        (enable == ALLOCATE_NEW_PRIMARIES && copy->empty_store))
        return YES;
    return SAY(NO, why, "%senable is %s", own == SETTING_UNSET ? ALLOCATION : INDEX_ALLOCATION,
               allocation_enable_choices[enable]);
}

static Decision enable_rebalance(const Allocator *allocator, const ShardRouting *copy, G_GNUC_UNUSED NodeId node,
                                 GString *why)
{
    int own = settings_of(allocator, copy)->rebalance_enable;
    int enable = own == SETTING_UNSET ? allocator->settings.rebalance_enable : own;
    if (enable == REBALANCE_ALL || enable == (copy->primary ? REBALANCE_PRIMARIES : REBALANCE_REPLICAS))
        return YES;
    return SAY(NO, why, "%s.routing.rebalance.enable is %s", own == SETTING_UNSET ? "cluster" : "index",
               rebalance_enable_choices[enable]);
}

static Decision node_version(const Allocator *allocator, const ShardRouting *copy, NodeId node, GString *why)
{
    const ShardRouting *primary = allocator->has_versions ? primary_of(allocator, copy->shard) : NULL;
    if (primary && routing_is_active(primary) &&
        routing_node_at(allocator, node)->version < routing_node_at(allocator, primary->node)->version)
        return SAY(NO, why, "%s runs an older version than the primary's node, %s", node_name(allocator, node),
                   node_name(allocator, primary->node));
    return YES;
}

static Decision snapshot_in_progress(const Allocator *allocator, const ShardRouting *copy, G_GNUC_UNUSED NodeId node,
                                     GString *why)
{
    if (copy->primary && routing_is_active(copy) && !allocator->simulates &&
        settings_of(allocator, copy)->snapshot_running)
        return SAY(THROTTLE, why, "a snapshot is reading the primary");
    return YES;
}

static Decision node_shutdown(const Allocator *allocator, G_GNUC_UNUSED const ShardRouting *copy, NodeId node,
                              GString *why)
{
    if (allocator->has_shutdowns && routing_node_at(allocator, node)->shutdown >= SHUTDOWN_REMOVE)
        return SAY(NO, why, "%s is marked for removal", node_name(allocator, node));
    return YES;
}

static Decision node_replacement(const Allocator *allocator, const ShardRouting *copy, NodeId node, GString *why)
{
    if (!allocator->has_shutdowns)
        return YES;
    const RoutingNode *source = copy->node == ID_NONE ? NULL : routing_node_at(allocator, copy->node);
    NodeId replaced = routing_node_at(allocator, node)->replaces;
    if (source && source->shutdown == SHUTDOWN_REPLACE && source->replacement != node)
        return SAY(NO, why, "the copies of %s go only to the node that replaces it", node_name(allocator, copy->node));
    if (replaced != ID_NONE && replaced != copy->node)
        return SAY(NO, why, "%s takes only the copies of %s", node_name(allocator, node),
                   node_name(allocator, replaced));
    return YES;
}

/* Filters and tiers share one cache, which answers unless someone asks why. */
static Decision filter(const Allocator *allocator, const ShardRouting *copy, NodeId node, GString *why)
{
    if (!why)
        return filter_admits(allocator, index_at(allocator, copy->index), node) ? YES : NO;
    return filter_cluster_admits(allocator, node, why) && filter_index_admits(allocator, copy->index, node, why) ? YES
                                                                                                                 : NO;
}

static Decision data_tier(const Allocator *allocator, const ShardRouting *copy, NodeId node, GString *why)
{
    return !why || filter_tier_admits(allocator, copy->index, node, why) ? YES : NO;
}

static Decision same_node(const Allocator *allocator, const ShardRouting *copy, NodeId node, GString *why)
{
    if (routing_on_node(allocator, copy->shard, node))
        return SAY(NO, why, "%s already has a copy of the shard", node_name(allocator, node));
    return YES;
}

static Decision same_host(const Allocator *allocator, const ShardRouting *copy, NodeId node, GString *why)
{
    const char *host = allocator->settings.same_host ? routing_node_at(allocator, node)->host : NULL;
    if (!host || index_is_everywhere(allocator, copy->index))
        return YES;
    EACH_ROUTING (allocator, copy->shard, sibling)
        if (sibling->node != ID_NONE && routing_node_at(allocator, sibling->node)->host == host)
            return SAY(NO, why, "host %s already has a copy of the shard, on %s", host,
                       node_name(allocator, sibling->node));
    return YES;
}

static Decision same_shard(const Allocator *allocator, const ShardRouting *copy, NodeId node, GString *why)
{
    return same_node(allocator, copy, node, why) == NO ? NO : same_host(allocator, copy, node, why);
}

static Decision hook_allocate(const Allocator *allocator, const ShardRouting *copy, NodeId node, GString *why)
{
    const Hooks *hooks = allocator->hooks;
    return G_UNLIKELY(hooks) && hooks->can_allocate ? hooks->can_allocate(allocator, copy, node, why) : YES;
}

static Decision hook_remain(const Allocator *allocator, const ShardRouting *copy, NodeId node, GString *why)
{
    return hooks_evict(allocator) ? allocator->hooks->can_remain(allocator, copy, node, why) : YES;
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
    unsigned overruled_by; /* the modes that do not ask can_allocate */
    /* What ASK_FORCED_PRIMARY and ASK_REPLACEMENT ask instead, if they overrule it. */
    NodeRule *can_force_primary, *can_force_replacement;

    /* Left out, every copy is asked in every reroute: slow, but never wrong. */
    unsigned remain_inputs;
    /* False if what can_remain reads of the node as a whole drives no copy off it. */
    bool (*over_limit)(const Allocator *allocator, NodeId node);
    /* False if can_remain says YES to every copy, whatever it reads. */
    bool (*may_evict)(const Allocator *allocator);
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
    { "filter", .can_allocate = filter, .overruled_by = FORCED, .can_remain = filter,
      .remain_inputs = READS_ATTRIBUTES },
    { "same_shard", .can_allocate = same_shard, .overruled_by = ASK_FORCED_PRIMARY, .can_force_primary = same_node },
    { "disk_threshold", .can_allocate = disk_threshold_allocate, .overruled_by = FORCED,
      .can_force_replacement = disk_threshold_fits, .can_remain = disk_threshold_remain, .remain_inputs = READS_NODE,
      .over_limit = disk_threshold_is_over_limit },
    { "throttling", .can_allocate = throttling_allocate },
    { "shards_limit", .can_allocate = shards_limit_allocate, .overruled_by = FORCED, .can_remain = shards_limit_remain,
      .remain_inputs = READS_ATTRIBUTES | READS_INDEX_ON_NODE | READS_NODE, .over_limit = shards_limit_is_over_limit },
    { "awareness", .can_allocate = awareness_spread, .overruled_by = ASK_FORCED_PRIMARY, .can_remain = awareness_spread,
      .remain_inputs = READS_ATTRIBUTES | READS_SHARD },
    { "load_awareness", .can_allocate = load_awareness_allocate, .overruled_by = FORCED,
      .can_remain = load_awareness_remain, .remain_inputs = READS_NODE, .over_limit = load_awareness_is_over_limit },
    { "data_tier", .can_allocate = data_tier, .overruled_by = FORCED, .can_remain = data_tier,
      .remain_inputs = READS_ATTRIBUTES },
    { "plug-in", .can_allocate = hook_allocate, .overruled_by = ASK_FORCED_PRIMARY, .can_remain = hook_remain,
      .may_evict = hooks_evict },
};

typedef struct {
    Query query;
    const ShardRouting *copy;
    NodeId node;
    AllocationMode mode;
} Question;

__attribute__((always_inline)) static inline Decision ask_one(const Allocator *allocator, const Decider *decider,
                                                              Question question, GString *why)
{
    const ShardRouting *copy = question.copy;
    if (question.query == QUERY_REMAIN)
        return decider->can_remain ? decider->can_remain(allocator, copy, question.node, why) : YES;
    if (question.query == QUERY_REBALANCE)
        return decider->can_rebalance ? decider->can_rebalance(allocator, copy, question.node, why) : YES;
    if (!(decider->overruled_by & question.mode))
        return decider->can_allocate ? decider->can_allocate(allocator, copy, question.node, why) : YES;
    if (question.mode == ASK_FORCED_PRIMARY && decider->can_force_primary)
        return decider->can_force_primary(allocator, copy, question.node, why);
    if (question.mode == ASK_REPLACEMENT && decider->can_force_replacement)
        return decider->can_force_replacement(allocator, copy, question.node, why);
    return YES;
}

static Decision explain(const Allocator *allocator, Question question, GString *why)
{
    g_autoptr(GString) said = g_string_new(NULL);
    size_t start = why->len;
    Decision worst = YES;
    for (size_t i = 0; i < G_N_ELEMENTS(deciders) && worst != NO; i++) {
        Decision decision = ask_one(allocator, &deciders[i], question, g_string_truncate(said, 0));
        if (decision > worst)
            g_string_append_printf(g_string_truncate(why, start), "%s: %s", deciders[i].name, said->str);
        worst = MAX(worst, decision);
    }
    return worst;
}

/* Unrolled over a constant table, each rule is a direct call without a `why`, and most are inlined. */
__attribute__((always_inline)) static inline Decision ask(const Allocator *allocator, Question question, GString *why)
{
    if (why)
        return explain(allocator, question, why);
    Decision worst = YES;
#pragma GCC unroll 32
    for (size_t i = 0; i < G_N_ELEMENTS(deciders); i++) {
        Decision decision = ask_one(allocator, &deciders[i], question, NULL);
        if (decision == NO)
            return NO;
        worst = MAX(worst, decision);
    }
    return worst;
}

Decision deciders_can_allocate(const Allocator *allocator, const ShardRouting *copy, NodeId node, AllocationMode mode,
                               GString *why)
{
    return ask(allocator, (Question){ QUERY_ALLOCATE, copy, node, mode }, why);
}

Decision deciders_can_remain(const Allocator *allocator, const ShardRouting *copy, GString *why)
{
    return ask(allocator, (Question){ QUERY_REMAIN, copy, copy->node, ASK_USUAL }, why);
}

Decision deciders_can_rebalance(const Allocator *allocator, const ShardRouting *copy, GString *why)
{
    return ask(allocator, (Question){ QUERY_REBALANCE, copy, copy->node, ASK_USUAL }, why);
}

Decision deciders_hear_all(const Allocator *allocator, Query query, const ShardRouting *copy, NodeId node,
                           Listener *listen, void *context)
{
    g_autoptr(GString) said = g_string_new(NULL);
    Question question = { query, copy, node, ASK_USUAL };
    Decision worst = YES;
    for (size_t i = 0; i < G_N_ELEMENTS(deciders); i++) {
        Decision decision = ask_one(allocator, &deciders[i], question, g_string_truncate(said, 0));
        if (decision != YES)
            listen(deciders[i].name, decision, said->str, context);
        worst = MAX(worst, decision);
    }
    return worst;
}

bool deciders_enable(const Allocator *allocator, const ShardRouting *copy)
{
    return enable_allocate(allocator, copy, ID_NONE, NULL) == YES;
}

static bool some_index_rebalances(const Allocator *allocator)
{
    for (uint32_t i = 0; i < allocator->index_order->len; i++) {
        int own = index_at(allocator, ids_at(allocator->index_order, i))->settings.rebalance_enable;
        if (own != SETTING_UNSET && own != REBALANCE_NONE)
            return true;
    }
    return false;
}

Decision deciders_can_rebalance_any(const Allocator *allocator)
{
    if (cluster_rebalance(allocator, NULL, ID_NONE, NULL) == NO ||
        (allocator->settings.rebalance_enable == REBALANCE_NONE && !some_index_rebalances(allocator)))
        return NO;
    return concurrent_rebalance(allocator, NULL, ID_NONE, NULL);
}

bool deciders_node_is_over_limit(const Allocator *allocator, NodeId node)
{
#pragma GCC unroll 32
    for (size_t i = 0; i < G_N_ELEMENTS(deciders); i++)
        if (deciders[i].over_limit && deciders[i].over_limit(allocator, node))
            return true;
    return false;
}

static bool inputs_are_watched(const Decider *decider)
{
    return decider->remain_inputs & READS_NODE ? decider->over_limit != NULL : decider->remain_inputs != 0;
}

bool deciders_ask_every_time(const Allocator *allocator)
{
#pragma GCC unroll 32
    for (size_t i = 0; i < G_N_ELEMENTS(deciders); i++) {
        const Decider *decider = &deciders[i];
        if (decider->can_remain && !inputs_are_watched(decider) &&
            (!decider->may_evict || decider->may_evict(allocator)))
            return true;
    }
    return false;
}
