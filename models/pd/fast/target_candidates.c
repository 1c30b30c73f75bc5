#include "models/pd/fast/target_candidates.h"

#include "models/pd/schedulers/balance_region.h"

#include <math.h>

/* Group 0 has the stores whose peers may change zone, and each zone has a group after it for the others. */
enum { ROAMING = 0 };

typedef struct {
    double best_source; /* no source_test in the group is higher */
    double best_target; /* the lowest target_test that it can reach, at the last survey */
} ZoneBounds;

typedef struct {
    uint32_t own_group, zone_group;
    bool listed;
} ListedStore;

struct TargetCandidates {
    const StoreRanking *ranking;
    const ZoneFilter *zones;
    GArray *groups;  /* empty until the next survey makes the list anew */
    GArray *members; /* by store */
    GArray *stores;
    uint32_t changes; /* since it was made: the bounds grow loose as scores fall */
};

TargetCandidates *target_candidates_new(const StoreRanking *ranking, const ZoneFilter *zones)
{
    TargetCandidates *list = g_new(TargetCandidates, 1);
    *list = (TargetCandidates){
        ranking,   zones, g_array_new(FALSE, FALSE, sizeof(ZoneBounds)), g_array_new(FALSE, FALSE, sizeof(ListedStore)),
        ids_new(), 0
    };
    return list;
}

void target_candidates_free(TargetCandidates *list)
{
    g_array_unref(list->groups);
    g_array_unref(list->members);
    g_array_unref(list->stores);
    g_free(list);
}

void target_candidates_reset(TargetCandidates *list)
{
    g_array_set_size(list->groups, 0);
}

static ZoneBounds *group_at(const TargetCandidates *list, uint32_t group)
{
    return &g_array_index(list->groups, ZoneBounds, group);
}

static ListedStore *member_of(const TargetCandidates *list, NodeId store)
{
    return &g_array_index(list->members, ListedStore, store);
}

static uint32_t own_group(const TargetCandidates *list, NodeId store)
{
    const ZonedStore *zoned = zone_filter_store(list->zones, store);
    return zoned->roaming_peers > 0 ? ROAMING : zoned->zone + 1;
}

static void list_if_low(TargetCandidates *list, NodeId store, const StoreScore *score)
{
    ListedStore *member = member_of(list, store);
    double best_source = MAX(group_at(list, ROAMING)->best_source, group_at(list, member->zone_group)->best_source);
    if (member->listed || score->target_test >= best_source)
        return;
    member->listed = true;
    ids_add(list->stores, store);
}

void target_candidates_follow(TargetCandidates *list, const PdCluster *pd, NodeId store)
{
    if (list->groups->len == 0)
        return;
    const StoreScore *score = &list->ranking->scores[store];
    uint32_t group = member_of(list, store)->own_group = own_group(list, store);
    if (score->source_test > group_at(list, group)->best_source || ++list->changes > pd->stores->len)
        target_candidates_reset(list);
    else
        list_if_low(list, store, score);
}

static void make_anew(TargetCandidates *list, const PdCluster *pd)
{
    const StoreScore *scores = list->ranking->scores;
    g_array_set_size(list->members, pd->stores->len);
    g_array_set_size(list->stores, 0);
    list->changes = 0;
    for (NodeId store = 0; store < pd->stores->len; store++) {
        ListedStore *member = member_of(list, store);
        *member = (ListedStore){ own_group(list, store), zone_filter_store(list->zones, store)->zone + 1, false };
        while (list->groups->len <= member->zone_group)
            g_array_append_vals(list->groups, &(ZoneBounds){ .best_source = -INFINITY }, 1);
        ZoneBounds *group = group_at(list, member->own_group);
        group->best_source = MAX(group->best_source, scores[store].source_test);
    }
    for (NodeId store = 0; store < pd->stores->len; store++)
        list_if_low(list, store, &scores[store]);
}

bool target_candidates_survey(TargetCandidates *list, const PdCluster *pd)
{
    if (list->groups->len == 0)
        make_anew(list, pd);
    SimTime now_ns = pd_now(pd);
    for (uint32_t group = 0; group < list->groups->len; group++)
        group_at(list, group)->best_target = INFINITY;
    bool any = false;
    for (uint32_t i = 0; i < list->stores->len; i++) {
        const StoreScore *score = &list->ranking->scores[ids_at(list->stores, i)];
        if (score->takes_ns > now_ns)
            continue;
        ZoneBounds *groups[] = { group_at(list, ROAMING),
                                 group_at(list, member_of(list, ids_at(list->stores, i))->zone_group) };
        for (size_t k = 0; k < G_N_ELEMENTS(groups); k++) {
            groups[k]->best_target = MIN(groups[k]->best_target, score->target_test);
            any |= groups[k]->best_source > score->target_test;
        }
    }
    return any;
}

bool target_candidates_serves(const TargetCandidates *list, NodeId source)
{
    return list->ranking->scores[source].source_test > group_at(list, member_of(list, source)->own_group)->best_target;
}

static int compare_positions(const void *a, const void *b, void *scores)
{
    return ORDER_OF(((const StoreScore *)scores)[*(const NodeId *)b].position,
                    ((const StoreScore *)scores)[*(const NodeId *)a].position);
}

void target_candidates_targets(const TargetCandidates *list, const PdCluster *pd, NodeId source, GArray *targets)
{
    StoreScore *scores = list->ranking->scores;
    SimTime now_ns = pd_now(pd);
    g_array_set_size(targets, 0);
    for (uint32_t i = 0; i < list->stores->len; i++) {
        NodeId target = ids_at(list->stores, i);
        if (balance_region_may_target(list->ranking, source, target, now_ns) &&
            !zone_filter_separates(list->zones, pd, source, target))
            ids_add(targets, target);
    }
    g_array_sort_with_data(targets, compare_positions, scores);
}
