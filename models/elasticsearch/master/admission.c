#include "models/elasticsearch/master/admission.h"

#include <inttypes.h>

#include "models/cluster/actions.h"
#include "models/elasticsearch/deciders/filter.h"

#define FROZEN_ROLE "data_frozen"

/* Elasticsearch counts partially mounted indices apart, and OpenSearch 3 its searchable snapshots. */
typedef enum { NORMAL_GROUP, FROZEN_GROUP, REMOTE_GROUP, LIMIT_GROUPS } LimitGroup;

typedef struct {
    int64_t nodes, most_copies;
    const char *key; /* of the setting that gives `most_copies` */
    int value;
} Cap;

static LimitGroup group_of_kind(Admission admission, IndexKind kind, Words tiers)
{
    if (kind.remote_pool)
        return admission.settings->remote_shard_limit > 0 ? REMOTE_GROUP : NORMAL_GROUP;
    return filter_is_frozen(kind, tiers) ? FROZEN_GROUP : NORMAL_GROUP;
}

static LimitGroup group_of_spec(Admission admission, const DataSpec *spec)
{
    const Scenario *scenario = admission.cluster->scenario;
    const SettingValue *tiers = index_first_setting(scenario, spec, TIER_PREFERENCE_KEY);
    return group_of_kind(admission, index_kind(scenario, spec), tiers ? tiers->words : (Words){ 0 });
}

static LimitGroup group_of(Admission admission, DataId id)
{
    const IndexMetadata *index = admission.allocation ? index_at(admission.allocation, id) : NULL;
    return index ? group_of_kind(admission, index->kind, index->settings.tier_preference)
                 : group_of_spec(admission, cluster_data(admission.cluster, id)->spec);
}

static int64_t copies_of(const Cluster *cluster, DataId index)
{
    const GArray *shards = cluster_data(cluster, index)->shards;
    return (int64_t)shards->len * cluster_shard(cluster, ids_at(shards, 0))->wanted;
}

static int64_t open_copies(Admission admission, LimitGroup group)
{
    int64_t copies = 0;
    for (DataId index = 0; index < admission.cluster->data->len; index++)
        if (!cluster_data(admission.cluster, index)->deleted && group_of(admission, index) == group)
            copies += copies_of(admission.cluster, index);
    return copies;
}

static bool counts_for(Admission admission, NodeId node, LimitGroup group)
{
    const NodeSpec *spec = cluster_node(admission.cluster, node)->spec;
    if (admission.allocation ? !routing_node_at(admission.allocation, node)->present
                             : !spec->holds_data || !node_is_up(admission.cluster, node))
        return false;
    if (group == REMOTE_GROUP)
        return node_kind(admission.cluster->scenario, spec).warm;
    for (size_t i = 0; i < spec->roles.count; i++)
        if (node_role_holds_data(spec->roles.items[i]) &&
            g_str_equal(spec->roles.items[i], FROZEN_ROLE) == (group == FROZEN_GROUP))
            return true;
    return spec->roles.count == 0 && group == NORMAL_GROUP;
}

/* It counts no more nodes than `enough_copies` need. */
static Cap cap_of(Admission admission, LimitGroup group, int64_t enough_copies)
{
    const ClusterSettings *settings = admission.settings;
    Cap cap =
        (const Cap[]){ [NORMAL_GROUP] = { .key = SHARD_LIMIT_KEY, .value = settings->shard_limit },
                       [FROZEN_GROUP] = { .key = SHARD_LIMIT_KEY ".frozen", .value = settings->frozen_shard_limit },
                       [REMOTE_GROUP] = { .key = REMOTE_SHARD_LIMIT_KEY,
                                          .value = settings->remote_shard_limit } }[group];
    for (NodeId node = 0; node < admission.cluster->nodes->len && cap.nodes * cap.value < enough_copies; node++)
        cap.nodes += counts_for(admission, node, group);
    cap.most_copies = cap.nodes * cap.value;
    int total = group == NORMAL_GROUP ? settings->total_shard_limit : 0;
    return total > 0 && total < cap.most_copies ? (Cap){ cap.nodes, total, TOTAL_SHARD_LIMIT_KEY, total } : cap;
}

static void describe_cap(Cap cap, GString *text)
{
    g_string_append_printf(text, "past the %" PRId64 " that %s (%d) allows on %" PRId64 " data node%s", cap.most_copies,
                           cap.key, cap.value, cap.nodes, cap.nodes == 1 ? "" : "s");
}

/* A request that adds nothing is refused too while the cluster is over its cap; one that takes away is not. */
static bool has_room(Admission admission, LimitGroup group, int64_t added, GString *refusal)
{
    int64_t at_most = admission.allocation ? admission.allocation->wanted_copies + added : INT64_MAX;
    if (added < 0 || at_most <= cap_of(admission, group, at_most).most_copies)
        return true;
    Cap cap = cap_of(admission, group, INT64_MAX);
    if (cap.nodes == 0)
        return true;
    int64_t open = open_copies(admission, group);
    if (open + added <= cap.most_copies)
        return true;
    g_string_printf(refusal, "it would add %" PRId64 " shard copies to %" PRId64 ", ", added, open);
    describe_cap(cap, refusal);
    return false;
}

static bool is_exempt(const ClusterSettings *settings, const char *name)
{
    return settings->ignore_dot_indices && name[0] == '.' && !g_str_has_prefix(name, ".ds-");
}

/* Each forced value of an awareness label must be able to get as many copies as any other. */
static bool is_balanced(const ClusterSettings *settings, int replicas, const AutoExpand *range, GString *refusal)
{
    int values = 1;
    for (size_t i = 0; settings->awareness_balance && i < settings->awareness.count; i++) {
        const SettingValue *forced = family_value(settings->forced_awareness, settings->awareness.items[i]);
        values = MAX(values, forced ? (int)forced->words.count : 1);
    }
    replicas = range ? range->most : replicas;
    if (replicas == INT_MAX || (replicas + 1) % values == 0)
        return true;
    g_string_printf(refusal, ALLOCATION "awareness.balance asks for a multiple of %d copies, not %d", values,
                    replicas + 1);
    return false;
}

static bool is_spec_balanced(Admission admission, const DataSpec *spec, GString *refusal)
{
    const Scenario *scenario = admission.cluster->scenario;
    return spec->naming.name[0] == '.' ||
           is_balanced(admission.settings, (int)index_first_copies(scenario, spec) - 1,
                       index_first_setting(scenario, spec, AUTO_EXPAND_KEY)->custom, refusal);
}

/* What auto_expand_replicas adds later is not checked. */
static int64_t requested_copies(Admission admission, const DataSpec *spec)
{
    return (int64_t)spec->shards * index_first_copies(admission.cluster->scenario, spec);
}

bool admission_allows_index(Admission admission, const DataSpec *spec, GString *refusal)
{
    return is_spec_balanced(admission, spec, refusal) &&
           (is_exempt(admission.settings, spec->naming.name) ||
            has_room(admission, group_of_spec(admission, spec), requested_copies(admission, spec), refusal));
}

static bool may_have_search_replicas(Admission admission, const GArray *indices, SettingList values, GString *refusal)
{
    const SettingValue *count = settings_find(values, SEARCH_REPLICAS_KEY),
                       *range = settings_find(values, AUTO_EXPAND_SEARCH_KEY);
    for (uint32_t i = 0; ((count && count->count > 0) || (range && range->custom)) && i < indices->len; i++) {
        const DataSet *data = cluster_data(admission.cluster, ids_at(indices, i));
        if (data->backing != BACKING_STORE) {
            g_string_printf(refusal, "search replicas need " REMOTE_STORE_KEY ", which %s lacks", data->name);
            return false;
        }
    }
    return true;
}

bool admission_allows_settings(Admission admission, const GArray *indices, SettingList values, GString *refusal)
{
    const SettingValue *value = settings_find(values, REPLICAS_KEY), *range = settings_find(values, AUTO_EXPAND_KEY);
    if (!may_have_search_replicas(admission, indices, values, refusal))
        return false;
    if (!value)
        return true;
    int replicas = index_replicas(admission.cluster->scenario, value);
    int64_t added[LIMIT_GROUPS] = { 0 };
    for (uint32_t i = 0; i < indices->len; i++) {
        DataId index = ids_at(indices, i);
        const DataSet *data = cluster_data(admission.cluster, index);
        if (data->name[0] != '.' && !is_balanced(admission.settings, replicas, range ? range->custom : NULL, refusal))
            return false;
        int64_t search_copies = admission.allocation ? index_at(admission.allocation, index)->search_copies : 0;
        added[group_of(admission, index)] +=
            data->shards->len * (1 + replicas + search_copies) - copies_of(admission.cluster, index);
    }
    return has_room(admission, NORMAL_GROUP, added[NORMAL_GROUP], refusal) &&
           has_room(admission, FROZEN_GROUP, added[FROZEN_GROUP], refusal) &&
           (added[REMOTE_GROUP] == 0 || has_room(admission, REMOTE_GROUP, added[REMOTE_GROUP], refusal));
}

/* Counts what the kindest order of creation would have checked. */
static bool fits_at_start(Admission admission, LimitGroup group, GString *refusal)
{
    int64_t copies = 0;
    bool any_checked = false;
    for (DataId index = 0; index < admission.cluster->data->len; index++) {
        const DataSet *data = cluster_data(admission.cluster, index);
        if (group_of(admission, index) != group || is_exempt(admission.settings, data->name))
            continue;
        copies += MIN(copies_of(admission.cluster, index), requested_copies(admission, data->spec));
        any_checked |= !data->spec->placement.row_starts;
    }
    Cap cap = cap_of(admission, group, INT64_MAX);
    if (!any_checked || cap.nodes == 0 || copies <= cap.most_copies)
        return true;
    g_string_printf(refusal, "it has %" PRId64 " shard copies, ", copies);
    describe_cap(cap, refusal);
    return false;
}

void admission_review_start(Admission admission)
{
    const Scenario *scenario = admission.cluster->scenario;
    g_autoptr(GString) refusal = g_string_new(NULL);
    bool allowed = fits_at_start(admission, NORMAL_GROUP, refusal) && fits_at_start(admission, FROZEN_GROUP, refusal) &&
                   fits_at_start(admission, REMOTE_GROUP, refusal);
    for (size_t i = 0; allowed && i < scenario->data_count; i++)
        allowed = scenario->data[i].placement.row_starts || is_spec_balanced(admission, &scenario->data[i], refusal);
    if (!allowed)
        log_add(admission.cluster, LOG_REFUSAL,
                "the real system would refuse to create the data at time 0, though this run has it: %s", refusal->str);
}
