#include "models/pd/checker/pending_list.h"

#include "models/pd/core/counter_rng.h"
#include "models/pd/filter/store_filter.h"
#include "models/pd/operator/operator.h"

typedef struct {
    Need need; /* its candidates are in `key` */
    GBytes *key;
    GArray *regions; /* may still list some that have left */
    uint32_t count, position;
} PendingGroup;

struct PendingList {
    GArray *groups, *free_slots;
    GArray *active[URGENCIES];
    GHashTable *by_key;
    GArray *group_of; /* by region; ID_NONE if it does not wait */
};

static void clear_group(void *item)
{
    PendingGroup *group = item;
    g_clear_pointer(&group->key, g_bytes_unref);
    g_clear_pointer(&group->regions, g_array_unref);
}

PendingList *pending_list_new(void)
{
    PendingList *pending = g_new(PendingList, 1);
    *pending = (PendingList){ g_array_new(FALSE, FALSE, sizeof(PendingGroup)),
                              ids_new(),
                              { ids_new(), ids_new(), ids_new() },
                              g_hash_table_new(g_bytes_hash, g_bytes_equal),
                              ids_new() };
    g_array_set_clear_func(pending->groups, clear_group);
    return pending;
}

void pending_list_free(PendingList *pending)
{
    g_hash_table_unref(pending->by_key);
    g_array_unref(pending->groups);
    g_array_unref(pending->group_of);
    g_array_unref(pending->free_slots);
    for (int urgency = 0; urgency < URGENCIES; urgency++)
        g_array_unref(pending->active[urgency]);
    g_free(pending);
}

static PendingGroup *group_at(const PendingList *pending, uint32_t id)
{
    return &g_array_index(pending->groups, PendingGroup, id);
}

static uint32_t group_for(PendingList *pending, const Need *need)
{
    size_t head = offsetof(Need, candidates);
    GByteArray *bytes = g_byte_array_append(g_byte_array_new(), (const uint8_t *)need, (guint)head);
    g_byte_array_append(bytes, (const uint8_t *)need->candidates, need->words * (guint)sizeof(uint64_t));
    g_autoptr(GBytes) key = g_byte_array_free_to_bytes(bytes);
    void *found = NULL;
    if (g_hash_table_lookup_extended(pending->by_key, key, NULL, &found))
        return GPOINTER_TO_UINT(found);
    uint32_t id = ids_take_slot(pending->groups, pending->free_slots);
    PendingGroup *group = group_at(pending, id);
    *group = (PendingGroup){ *need, g_bytes_ref(key), ids_new(), 0, pending->active[need->urgency]->len };
    group->need.candidates = (const uint64_t *)g_bytes_get_data(key, NULL) + head / sizeof(uint64_t);
    ids_add(pending->active[need->urgency], id);
    g_hash_table_insert(pending->by_key, key, GUINT_TO_POINTER(id));
    return id;
}

void pending_list_add(PendingList *pending, ShardId region, const Need *need)
{
    uint32_t id = group_for(pending, need);
    group_at(pending, id)->count++;
    ids_add(group_at(pending, id)->regions, region);
    while (pending->group_of->len <= region)
        ids_add(pending->group_of, ID_NONE);
    g_array_index(pending->group_of, uint32_t, region) = id;
}

void pending_list_remove(PendingList *pending, ShardId region)
{
    if (!pending_list_contains(pending, region))
        return;
    uint32_t id = ids_at(pending->group_of, region);
    g_array_index(pending->group_of, uint32_t, region) = ID_NONE;
    if (--group_at(pending, id)->count > 0)
        return;
    PendingGroup *group = group_at(pending, id);
    GArray *active = pending->active[group->need.urgency];
    group_at(pending, ids_at(active, active->len - 1))->position = group->position;
    g_array_remove_index_fast(active, group->position);
    g_hash_table_remove(pending->by_key, group->key);
    clear_group(group);
    ids_add(pending->free_slots, id);
}

bool pending_list_contains(const PendingList *pending, ShardId region)
{
    return pending_list_any(pending) && region < pending->group_of->len && ids_at(pending->group_of, region) != ID_NONE;
}

bool pending_list_any(const PendingList *pending)
{
    return pending->groups->len > pending->free_slots->len;
}

/* From the least to the most telling. */
typedef enum { OPEN, STORE_STATE, PENDING_PEER_LIMIT, TOKENS, OPERATOR_LIMIT } Obstacle;

static Obstacle target_obstacle(const PdCluster *pd, const Need *need)
{
    Obstacle obstacle = need->words > 0 ? STORE_STATE : OPEN;
    SimTime now_ns = pd_now(pd);
    for (uint32_t word = 0; word < need->words; word++) {
        for (uint64_t bits = need->candidates[word]; bits; bits &= bits - 1) {
            const Store *store = store_at(pd, bits_first(word, bits));
            if (filter_peer_target(store, now_ns))
                return OPEN;
            if (!(store->flags & (NO_PEER_TARGET | NO_PEER_TARGET_YET)))
                obstacle = TOKENS;
            else if ((store->flags & (STORE_MANY_PENDING | STORE_DISCONNECTED)) == STORE_MANY_PENDING)
                obstacle = MAX(obstacle, PENDING_PEER_LIMIT);
        }
    }
    return obstacle;
}

bool pending_list_has_slot(const PdCluster *pd, bool is_merge)
{
    return is_merge ? operators_running(pd, KIND_MERGE) < pd->settings.merge_limit
                    : operators_running(pd, KIND_REPLICA) < pd->settings.replica_limit;
}

static Obstacle obstacle_to(const PdCluster *pd, const Need *need)
{
    if (!pending_list_has_slot(pd, need->is_merge))
        return OPERATOR_LIMIT;
    if (need->giver != ID_NONE) {
        const Store *giver = store_at(pd, need->giver);
        if (need->giver_filtered && (giver->flags & NO_PEER_SOURCE_YET))
            return STORE_STATE;
        if (store_limit_ready_ns(&giver->limits[REMOVE_PEER], need->giver_cost) > pd_now(pd))
            return TOKENS;
    }
    return target_obstacle(pd, need);
}

/* False if the region drawn goes back into the group: the others would fare no better. */
static bool retry_one(PendingList *pending, uint32_t id, CounterRng *rng, Retry *retry, void *context)
{
    GArray *regions = group_at(pending, id)->regions;
    ShardId region = ID_NONE;
    do {
        uint32_t position = counter_rng_below(rng, regions->len);
        region = ids_at(regions, position);
        g_array_remove_index_fast(regions, position);
    } while (ids_at(pending->group_of, region) != id);
    return retry(context, region) || ids_at(pending->group_of, region) != id;
}

static bool some_store_takes(const PdCluster *pd)
{
    SimTime now_ns = pd_now(pd);
    for (NodeId store = 0; store < pd->stores->len; store++)
        if (filter_peer_target(store_at(pd, store), now_ns))
            return true;
    return false;
}

/* Drops the groups whose needs are not met. Returns the number of regions in the others. */
static uint32_t keep_open(const PendingList *pending, const PdCluster *pd, GArray *groups)
{
    bool targets = some_store_takes(pd);
    uint32_t kept = 0;
    uint32_t regions = 0;
    for (uint32_t i = 0; i < groups->len; i++) {
        const PendingGroup *group = group_at(pending, ids_at(groups, i));
        if (!group->key || (!targets && group->need.words > 0) || obstacle_to(pd, &group->need) != OPEN)
            continue;
        g_array_index(groups, uint32_t, kept++) = ids_at(groups, i);
        regions += group->count;
    }
    g_array_set_size(groups, kept);
    return regions;
}

/* Every region is as likely to be next, as in PD's hash order. Serving whole groups would leave the last regions with
 * the same few targets, and the stores less even. */
void pending_list_retry(PendingList *pending, const PdCluster *pd, Retry *retry, void *context)
{
    CounterRng rng = counter_rng_now(pd, FOR_PATROL, 0);
    for (int urgency = URGENCIES - 1; urgency >= 0; urgency--) {
        if (pending->active[urgency]->len == 0)
            continue;
        g_autoptr(GArray) open = g_array_copy(pending->active[urgency]);
        for (uint32_t regions = 0; (regions = keep_open(pending, pd, open)) > 0;) {
            uint32_t position = 0;
            for (uint32_t draw = counter_rng_below(&rng, regions);
                 draw >= group_at(pending, ids_at(open, position))->count;)
                draw -= group_at(pending, ids_at(open, position++))->count;
            if (!retry_one(pending, ids_at(open, position), &rng, retry, context))
                g_array_remove_index_fast(open, position);
        }
    }
}

const char *pending_list_hold(const PendingList *pending, const PdCluster *pd)
{
    enum { GROUPS_ASKED = 8 };
    for (int urgency = URGENCIES - 1; urgency >= 0; urgency--) {
        for (uint32_t i = 0; i < MIN(pending->active[urgency]->len, GROUPS_ASKED); i++) {
            const Need *need = &group_at(pending, ids_at(pending->active[urgency], i))->need;
            const char *const settings[] = { [PENDING_PEER_LIMIT] = "schedule.max-pending-peer-count",
                                             [TOKENS] = STORE_LIMIT_KEY,
                                             [OPERATOR_LIMIT] =
                                                 need->is_merge ? NULL : "schedule.replica-schedule-limit" };
            const char *setting = settings[obstacle_to(pd, need)];
            if (setting)
                return setting;
        }
    }
    return NULL;
}

SimTime pending_list_next_token_ns(const PendingList *pending, const PdCluster *pd)
{
    SimTime next_ns = SIM_NEVER;
    SimTime now_ns = pd_now(pd);
    for (NodeId id = 0; pending_list_any(pending) && id < pd->stores->len; id++) {
        const Store *store = store_at(pd, id);
        const SimTime times_ns[] = { store_token_ns(store, ADD_PEER), store_token_ns(store, REMOVE_PEER),
                                     store_limit_ready_ns(&store->limits[REMOVE_PEER], SMALL_COST) };
        for (size_t i = 0; i < G_N_ELEMENTS(times_ns); i++)
            next_ns = times_ns[i] > now_ns ? MIN(next_ns, times_ns[i]) : next_ns;
    }
    return next_ns;
}
