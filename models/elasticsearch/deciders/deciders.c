#include "models/elasticsearch/deciders/deciders.h"

#include "models/elasticsearch/deciders/filter.h"
#include "models/elasticsearch/hooks.h"
#include "models/elasticsearch/routing/routing.h"

static const IndexSettings *settings_of(const Allocator *allocator, const ShardRouting *entry)
{
    return &index_at(allocator, entry->index)->settings;
}

static Decision max_retry(const Allocator *allocator, const ShardRouting *entry, G_GNUC_UNUSED NodeId node,
                          GString *why)
{
    if (!allocator->simulates && entry->failures > 0 &&
        (int)entry->failures >= settings_of(allocator, entry)->max_retries)
        return SAY(NO, why, "its recovery has failed %u times, the most that index.allocation.max_retries allows",
                   entry->failures);
    return YES;
}

static Decision just_failed(const Allocator *allocator, const ShardRouting *entry, NodeId node, GString *why)
{
    for (uint32_t i = 0; i < allocator->ignored_nodes->len; i++)
        if (g_array_index(allocator->ignored_nodes, IgnoredNode, i).shard == entry->shard &&
            g_array_index(allocator->ignored_nodes, IgnoredNode, i).node == node)
            return SAY(NO, why, "a recovery of the shard has just failed on %s", node_name(allocator, node));
    return YES;
}

static Decision resize(const Allocator *allocator, const ShardRouting *entry, NodeId node, GString *why)
{
    const char *name = entry->empty_store ? settings_of(allocator, entry)->resize_source : NULL;
    for (uint32_t i = 0; name && i < allocator->index_order->len; i++) {
        DataId id = ids_at(allocator->index_order, i);
        if (!g_str_equal(cluster_data(allocator->cluster, id)->name, name))
            continue;
        const IndexMetadata *source = index_at(allocator, id);
        uint32_t shards = index_at(allocator, entry->index)->shards;
        /* A shrink is bound by filters instead. */
        if (shards < source->shards)
            return YES;
        const ShardRouting *origin =
            primary_of(allocator, source->first_shard + (uint32_t)((uint64_t)entry->number * source->shards / shards));
        if (entry_is_active(origin) && origin->node == node)
            return YES;
        return SAY(NO, why, "it must start beside the primary of %s/%u", name, origin->number);
    }
    return name ? SAY(NO, why, "its source, %s, does not exist", name) : YES;
}

static Decision replica_after_primary(const Allocator *allocator, const ShardRouting *entry, G_GNUC_UNUSED NodeId node,
                                      GString *why)
{
    if (!entry->primary && !entry_is_active(primary_of(allocator, entry->shard)))
        return SAY(NO, why, "its primary is not active");
    return YES;
}

static Decision only_when_active(const Allocator *allocator, const ShardRouting *entry, G_GNUC_UNUSED NodeId node,
                                 GString *why)
{
    /* Version 8 lets several copies of a shard move at once. */
    EACH_ENTRY (allocator, entry->shard, sibling)
        if (!entry_is_active(sibling) && !(allocator->profile->is_version_8 && entry_is_relocation_target(sibling)))
            return SAY(NO, why, "another copy of the shard is not active");
    return YES;
}

static Decision cluster_rebalance(const Allocator *allocator, G_GNUC_UNUSED const ShardRouting *entry,
                                  G_GNUC_UNUSED NodeId node, GString *why)
{
    int when = allocator->settings.allow_rebalance;
    if (when == SETTING_UNSET)
        when = allocator->settings.allocator_type == TYPE_DESIRED ? WHEN_ALWAYS : WHEN_ALL_ACTIVE;
    if (when != WHEN_ALWAYS && (when == WHEN_ALL_ACTIVE ? allocator->inactive : allocator->inactive_primaries) > 0)
        return SAY(NO, why, ALLOCATION "allow_rebalance waits for copies that are not active");
    return YES;
}

static Decision concurrent_rebalance(const Allocator *allocator, G_GNUC_UNUSED const ShardRouting *entry,
                                     G_GNUC_UNUSED NodeId node, GString *why)
{
    int limit = allocator->settings.concurrent_rebalance;
    if (limit >= 0 && allocator->relocations >= limit)
        return SAY(THROTTLE, why, "%d relocations are running, and " ALLOCATION "cluster_concurrent_rebalance is %d",
                   allocator->relocations, limit);
    return YES;
}

static Decision enable_allocate(const Allocator *allocator, const ShardRouting *entry, G_GNUC_UNUSED NodeId node,
                                GString *why)
{
    int own = settings_of(allocator, entry)->allocation_enable;
    int enable = own == SETTING_UNSET ? allocator->settings.allocation_enable : own;
    if (enable == ALLOCATE_ALL || allocator->simulates || (enable == ALLOCATE_PRIMARIES && entry->primary) ||
        (enable == ALLOCATE_NEW_PRIMARIES && entry->empty_store))
        return YES;
    return SAY(NO, why, "%senable is %s", own == SETTING_UNSET ? ALLOCATION : INDEX_ALLOCATION,
               allocation_enable_choices[enable]);
}

static Decision enable_rebalance(const Allocator *allocator, const ShardRouting *entry, G_GNUC_UNUSED NodeId node,
                                 GString *why)
{
    int own = settings_of(allocator, entry)->rebalance_enable;
    int enable = own == SETTING_UNSET ? allocator->settings.rebalance_enable : own;
    if (enable == REBALANCE_ALL || enable == (entry->primary ? REBALANCE_PRIMARIES : REBALANCE_REPLICAS))
        return YES;
    return SAY(NO, why, "%s.routing.rebalance.enable is %s", own == SETTING_UNSET ? "cluster" : "index",
               rebalance_enable_choices[enable]);
}

static Decision node_version(const Allocator *allocator, const ShardRouting *entry, NodeId node, GString *why)
{
    const ShardRouting *primary = allocator->has_versions ? primary_of(allocator, entry->shard) : NULL;
    if (primary && entry_is_active(primary) &&
        routing_node_at(allocator, node)->version < routing_node_at(allocator, primary->node)->version)
        return SAY(NO, why, "%s runs an older version than the primary's node, %s", node_name(allocator, node),
                   node_name(allocator, primary->node));
    return YES;
}

static Decision snapshot_in_progress(const Allocator *allocator, const ShardRouting *entry, G_GNUC_UNUSED NodeId node,
                                     GString *why)
{
    if (entry->primary && entry_is_active(entry) && !allocator->simulates &&
        settings_of(allocator, entry)->snapshot_running)
        return SAY(THROTTLE, why, "a snapshot is reading the primary");
    return YES;
}

static Decision node_shutdown(const Allocator *allocator, G_GNUC_UNUSED const ShardRouting *entry, NodeId node,
                              GString *why)
{
    if (allocator->has_shutdowns && routing_node_at(allocator, node)->shutdown >= SHUTDOWN_REMOVE)
        return SAY(NO, why, "%s is marked for removal", node_name(allocator, node));
    return YES;
}

static Decision node_replacement(const Allocator *allocator, const ShardRouting *entry, NodeId node, GString *why)
{
    if (!allocator->has_shutdowns)
        return YES;
    const RoutingNode *source = entry->node == ID_NONE ? NULL : routing_node_at(allocator, entry->node);
    NodeId replaced = routing_node_at(allocator, node)->replaces;
    if (source && source->shutdown == SHUTDOWN_REPLACE && source->replacement != node)
        return SAY(NO, why, "the copies of %s go only to the node that replaces it", node_name(allocator, entry->node));
    if (replaced != ID_NONE && replaced != entry->node)
        return SAY(NO, why, "%s takes only the copies of %s", node_name(allocator, node),
                   node_name(allocator, replaced));
    return YES;
}

/* Filters and tiers share one cache, which answers unless someone asks why. */
static Decision filter(const Allocator *allocator, const ShardRouting *entry, NodeId node, GString *why)
{
    if (!why)
        return filter_admits(allocator, index_at(allocator, entry->index), node) ? YES : NO;
    return filter_cluster_admits(allocator, node, why) && filter_index_admits(allocator, entry->index, node, why) ? YES
                                                                                                                  : NO;
}

static Decision data_tier(const Allocator *allocator, const ShardRouting *entry, NodeId node, GString *why)
{
    return !why || filter_tier_admits(allocator, entry->index, node, why) ? YES : NO;
}

static Decision same_node(const Allocator *allocator, const ShardRouting *entry, NodeId node, GString *why)
{
    if (routing_entry_on(allocator, entry->shard, node))
        return SAY(NO, why, "%s already has a copy of the shard", node_name(allocator, node));
    return YES;
}

static Decision same_host(const Allocator *allocator, const ShardRouting *entry, NodeId node, GString *why)
{
    const char *host = allocator->settings.same_host ? routing_node_at(allocator, node)->host : NULL;
    if (!host || index_is_everywhere(allocator, entry->index))
        return YES;
    EACH_ENTRY (allocator, entry->shard, sibling)
        if (sibling->node != ID_NONE && routing_node_at(allocator, sibling->node)->host == host)
            return SAY(NO, why, "host %s already has a copy of the shard, on %s", host,
                       node_name(allocator, sibling->node));
    return YES;
}

static Decision hook_allocate(const Allocator *allocator, const ShardRouting *entry, NodeId node, GString *why)
{
    const Hooks *hooks = allocator->hooks;
    return G_UNLIKELY(hooks) && hooks->can_allocate ? hooks->can_allocate(allocator, entry, node, why) : YES;
}

static Decision hook_remain(const Allocator *allocator, const ShardRouting *entry, NodeId node, GString *why)
{
    return hooks_evict(allocator) ? allocator->hooks->can_remain(allocator, entry, node, why) : YES;
}

typedef struct {
    const char *name;
    NodeRule *rule;
    unsigned askers; /* whom its NO binds */
} Decider;

#define EVERYONE (ASK_USUAL | ASK_RECONCILER | ASK_FORCED_PRIMARY | ASK_COMMAND | ASK_REPLACEMENT)
#define UNFORCED (ASK_USUAL | ASK_RECONCILER | ASK_COMMAND)

/* Upstream's names, in upstream's order. */
static const Decider allocate_deciders[] = {
    { "max_retry", max_retry, EVERYONE },
    { "max_retry", just_failed, EVERYONE },
    { "resize", resize, EVERYONE },
    { "replica_after_primary_active", replica_after_primary, EVERYONE },
    { "cluster_concurrent_recoveries", concurrent_recoveries_allocate, EVERYONE },
    { "enable", enable_allocate, ASK_USUAL | ASK_RECONCILER },
    { "node_version", node_version, UNFORCED | ASK_REPLACEMENT },
    { "snapshot_in_progress", snapshot_in_progress, EVERYONE },
    { "node_shutdown", node_shutdown, UNFORCED },
    { "node_replacement", node_replacement, ASK_USUAL | ASK_COMMAND | ASK_REPLACEMENT },
    { "filter", filter, UNFORCED },
    { "same_shard", same_node, EVERYONE },
    { "same_shard", same_host, UNFORCED | ASK_REPLACEMENT },
    { "disk_threshold", disk_threshold_allocate, UNFORCED },
    { "disk_threshold", disk_threshold_fits, ASK_REPLACEMENT },
    { "throttling", throttling_allocate, EVERYONE },
    { "shards_limit", shards_limit_allocate, UNFORCED },
    { "awareness", awareness_spread, UNFORCED | ASK_REPLACEMENT },
    { "load_awareness", load_awareness_allocate, UNFORCED },
    { "data_tier", data_tier, UNFORCED },
    { "plug-in", hook_allocate, UNFORCED | ASK_REPLACEMENT },
};

static const Decider remain_deciders[] = {
    { "node_shutdown", node_shutdown, EVERYONE },
    { "filter", filter, EVERYONE },
    { "disk_threshold", disk_threshold_remain, EVERYONE },
    { "shards_limit", shards_limit_remain, EVERYONE },
    { "awareness", awareness_spread, EVERYONE },
    { "load_awareness", load_awareness_remain, EVERYONE },
    { "data_tier", data_tier, EVERYONE },
    { "plug-in", hook_remain, EVERYONE },
};

static const Decider rebalance_deciders[] = {
    { "rebalance_only_when_active", only_when_active, EVERYONE }, { "cluster_rebalance", cluster_rebalance, EVERYONE },
    { "concurrent_rebalance", concurrent_rebalance, EVERYONE },   { "enable", enable_rebalance, EVERYONE },
    { "snapshot_in_progress", snapshot_in_progress, EVERYONE },
};

typedef struct {
    const ShardRouting *entry;
    NodeId node;
    AllocationMode asker;
} Question;

static Decision explain(const Allocator *allocator, const Decider *deciders, size_t count, Question question,
                        GString *why)
{
    g_autoptr(GString) said = g_string_new(NULL);
    size_t start = why->len;
    Decision worst = YES;
    for (size_t i = 0; i < count && worst != NO; i++) {
        if (!(deciders[i].askers & question.asker))
            continue;
        Decision verdict = deciders[i].rule(allocator, question.entry, question.node, g_string_truncate(said, 0));
        if (verdict > worst)
            g_string_append_printf(g_string_truncate(why, start), "%s: %s", deciders[i].name, said->str);
        worst = MAX(worst, verdict);
    }
    return worst;
}

/* Unrolled over a constant table, each rule is a direct call without a `why`, and most are inlined. */
__attribute__((always_inline)) static inline Decision ask(const Allocator *allocator, const Decider *deciders,
                                                          size_t count, Question question, GString *why)
{
    if (why)
        return explain(allocator, deciders, count, question, why);
    Decision worst = YES;
#pragma GCC unroll 32
    for (size_t i = 0; i < count; i++) {
        Decision verdict = deciders[i].askers & question.asker
                               ? deciders[i].rule(allocator, question.entry, question.node, NULL)
                               : YES;
        if (verdict == NO)
            return NO;
        worst = MAX(worst, verdict);
    }
    return worst;
}

Decision deciders_can_allocate(const Allocator *allocator, const ShardRouting *entry, NodeId node, AllocationMode asker,
                               GString *why)
{
    return ask(allocator, allocate_deciders, G_N_ELEMENTS(allocate_deciders), (Question){ entry, node, asker }, why);
}

Decision deciders_can_remain(const Allocator *allocator, const ShardRouting *entry, GString *why)
{
    return ask(allocator, remain_deciders, G_N_ELEMENTS(remain_deciders), (Question){ entry, entry->node, ASK_USUAL },
               why);
}

Decision deciders_can_rebalance(const Allocator *allocator, const ShardRouting *entry, GString *why)
{
    return ask(allocator, rebalance_deciders, G_N_ELEMENTS(rebalance_deciders),
               (Question){ entry, entry->node, ASK_USUAL }, why);
}

Decision deciders_hear_all(const Allocator *allocator, Query query, const ShardRouting *entry, NodeId node,
                           Listener *listen, void *context)
{
    static const struct {
        const Decider *rows;
        size_t count;
    } tables[] = {
        [QUERY_ALLOCATE] = { allocate_deciders, G_N_ELEMENTS(allocate_deciders) },
        [QUERY_REMAIN] = { remain_deciders, G_N_ELEMENTS(remain_deciders) },
        [QUERY_REBALANCE] = { rebalance_deciders, G_N_ELEMENTS(rebalance_deciders) },
    };
    g_autoptr(GString) said = g_string_new(NULL);
    const char *last_heard = ""; /* a decider with two rows speaks once */
    Decision worst = YES;
    for (const Decider *decider = tables[query].rows; decider < tables[query].rows + tables[query].count; decider++) {
        if (!(decider->askers & ASK_USUAL) || g_str_equal(decider->name, last_heard))
            continue;
        Decision verdict = decider->rule(allocator, entry, node, g_string_truncate(said, 0));
        if (verdict == YES)
            continue;
        listen(decider->name, verdict, said->str, context);
        last_heard = decider->name;
        worst = MAX(worst, verdict);
    }
    return worst;
}

bool deciders_enable(const Allocator *allocator, const ShardRouting *entry)
{
    return enable_allocate(allocator, entry, ID_NONE, NULL) == YES;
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

bool deciders_press_node(const Allocator *allocator, NodeId node)
{
    return disk_threshold_is_over_limit(allocator, node) || limits_press(allocator, node);
}
