#include "models/pd/fast/target_candidates.h"

#include <math.h>

#include "models/pd/fast/zone_filter.h"

/* Group 0 has the stores whose peers may change zone, and each zone has a group after it for the others. */
enum { ROAMING = 0 };

typedef struct {
    double best_source; /* no source_test in the group is higher */
    double best_target; /* the lowest target_test within its reach, at the last survey */
} Group;

typedef struct {
    uint32_t own_group, zone_group;
    bool listed;
} Member;

struct TargetCandidates {
    GArray *groups;  /* empty until the next survey makes the list anew */
    GArray *members; /* by store */
    GArray *stores;
    uint32_t changes; /* since it was made: the bounds grow loose as scores fall */
};

TargetCandidates *target_candidates_new(void)
{
    TargetCandidates *list = g_new(TargetCandidates, 1);
    *list = (TargetCandidates){ g_array_new(FALSE, FALSE, sizeof(Group)), g_array_new(FALSE, FALSE, sizeof(Member)),
                                ids_new(), 0 };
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

static Group *group_at(const TargetCandidates *list, uint32_t group)
{
    return &g_array_index(list->groups, Group, group);
}

static Member *member_of(const TargetCandidates *list, NodeId store)
{
    return &g_array_index(list->members, Member, store);
}

static uint32_t own_group(const Pd *pd, NodeId store)
{
    return store_at(pd, store)->roaming_peers > 0 || pd->profile->never_rests ? ROAMING : store_at(pd, store)->zone + 1;
}

static void list_if_low(TargetCandidates *list, NodeId store, const StoreScore *score)
{
    Member *member = member_of(list, store);
    double best_source = MAX(group_at(list, ROAMING)->best_source, group_at(list, member->zone_group)->best_source);
    if (member->listed || score->target_test >= best_source)
        return;
    member->listed = true;
    ids_add(list->stores, store);
}

void target_candidates_follow(TargetCandidates *list, const Pd *pd, NodeId store, const StoreScore *score)
{
    if (list->groups->len == 0)
        return;
    uint32_t group = member_of(list, store)->own_group = own_group(pd, store);
    if (score->source_test > group_at(list, group)->best_source || ++list->changes > pd->stores->len ||
        pd->profile->never_rests)
        target_candidates_reset(list);
    else
        list_if_low(list, store, score);
}

static void make_anew(TargetCandidates *list, const Pd *pd)
{
    const StoreScore *scores = pd->region_balancer->scores;
    g_array_set_size(list->members, pd->stores->len);
    g_array_set_size(list->stores, 0);
    list->changes = 0;
    for (NodeId store = 0; store < pd->stores->len; store++) {
        Member *member = member_of(list, store);
        *member = (Member){ own_group(pd, store), store_at(pd, store)->zone + 1, false };
        while (list->groups->len <= member->zone_group)
            g_array_append_vals(list->groups, &(Group){ .best_source = -INFINITY }, 1);
        Group *group = group_at(list, member->own_group);
        group->best_source = MAX(group->best_source, scores[store].source_test);
    }
    for (NodeId store = 0; store < pd->stores->len; store++)
        list_if_low(list, store, &scores[store]);
}

bool target_candidates_survey(TargetCandidates *list, const Pd *pd)
{
    if (list->groups->len == 0)
        make_anew(list, pd);
    SimTime now_ns = pd_now(pd);
    for (uint32_t group = 0; group < list->groups->len; group++)
        group_at(list, group)->best_target = INFINITY;
    bool any = false;
    for (uint32_t i = 0; i < list->stores->len; i++) {
        const StoreScore *score = &pd->region_balancer->scores[ids_at(list->stores, i)];
        if (score->takes_ns > now_ns)
            continue;
        Group *groups[] = { group_at(list, ROAMING),
                            group_at(list, member_of(list, ids_at(list->stores, i))->zone_group) };
        for (size_t k = 0; k < G_N_ELEMENTS(groups); k++) {
            groups[k]->best_target = MIN(groups[k]->best_target, score->target_test);
            any |= groups[k]->best_source > score->target_test;
        }
    }
    return any;
}

bool target_candidates_serves(const TargetCandidates *list, NodeId source, const StoreScore *score)
{
    return score->source_test > group_at(list, member_of(list, source)->own_group)->best_target;
}

static int compare_places(const void *a, const void *b, void *scores)
{
    return ORDER_OF(((const StoreScore *)scores)[*(const NodeId *)b].position,
                    ((const StoreScore *)scores)[*(const NodeId *)a].position);
}

void target_candidates_targets(const TargetCandidates *list, const Pd *pd, NodeId source, GArray *targets)
{
    StoreScore *scores = pd->region_balancer->scores;
    SimTime now_ns = pd_now(pd);
    g_array_set_size(targets, 0);
    for (uint32_t i = 0; i < list->stores->len; i++) {
        NodeId target = ids_at(list->stores, i);
        if (scores[target].takes_ns <= now_ns && scores[target].position > scores[source].position &&
            balancer_should_balance(pd->region_balancer, source, target) && !zone_filter_separates(pd, source, target))
            ids_add(targets, target);
    }
    g_array_sort_with_data(targets, compare_places, scores);
}
