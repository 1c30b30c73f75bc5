#include "models/pd/fast/waiting.h"

#include "models/pd/core/counter_rng.h"
#include "models/pd/core/store.h"
#include "models/pd/core/store_bits.h"
#include "models/pd/operator/operator.h"

typedef struct {
    Need need; /* its candidates are in `key` */
    GBytes *key;
    GArray *regions; /* may still list some that have left */
    uint32_t count, position;
} Group;

struct Waiting {
    GArray *groups, *free_slots;
    GArray *active[URGENCIES];
    GHashTable *by_key;
};

static void clear_group(void *item)
{
    Group *group = item;
    g_clear_pointer(&group->key, g_bytes_unref);
    g_clear_pointer(&group->regions, g_array_unref);
}

Waiting *waiting_new(void)
{
    Waiting *waiting = g_new(Waiting, 1);
    *waiting = (Waiting){ g_array_new(FALSE, FALSE, sizeof(Group)),
                          ids_new(),
                          { ids_new(), ids_new(), ids_new() },
                          g_hash_table_new(g_bytes_hash, g_bytes_equal) };
    g_array_set_clear_func(waiting->groups, clear_group);
    return waiting;
}

void waiting_free(Waiting *waiting)
{
    g_hash_table_unref(waiting->by_key);
    g_array_unref(waiting->groups);
    g_array_unref(waiting->free_slots);
    for (int urgency = 0; urgency < URGENCIES; urgency++)
        g_array_unref(waiting->active[urgency]);
    g_free(waiting);
}

static Group *group_at(const Waiting *waiting, uint32_t id)
{
    return &g_array_index(waiting->groups, Group, id);
}

static uint32_t group_for(Waiting *waiting, const Need *need)
{
    size_t head = offsetof(Need, candidates);
    GByteArray *bytes = g_byte_array_append(g_byte_array_new(), (const uint8_t *)need, (guint)head);
    g_byte_array_append(bytes, (const uint8_t *)need->candidates, need->words * (guint)sizeof(uint64_t));
    g_autoptr(GBytes) key = g_byte_array_free_to_bytes(bytes);
    void *found = NULL;
    if (g_hash_table_lookup_extended(waiting->by_key, key, NULL, &found))
        return GPOINTER_TO_UINT(found);
    uint32_t id = ids_take_slot(waiting->groups, waiting->free_slots);
    Group *group = group_at(waiting, id);
    *group = (Group){ *need, g_bytes_ref(key), ids_new(), 0, waiting->active[need->urgency]->len };
    group->need.candidates = (const uint64_t *)g_bytes_get_data(key, NULL) + head / sizeof(uint64_t);
    ids_add(waiting->active[need->urgency], id);
    g_hash_table_insert(waiting->by_key, key, GUINT_TO_POINTER(id));
    return id;
}

void waiting_add(Waiting *waiting, Pd *pd, ShardId region, const Need *need)
{
    uint32_t id = group_for(waiting, need);
    group_at(waiting, id)->count++;
    ids_add(group_at(waiting, id)->regions, region);
    region_at(pd, region)->waits_in = id;
}

void waiting_remove(Waiting *waiting, Pd *pd, ShardId region)
{
    uint32_t id = region_at(pd, region)->waits_in;
    region_at(pd, region)->waits_in = ID_NONE;
    if (id == ID_NONE || --group_at(waiting, id)->count > 0)
        return;
    Group *group = group_at(waiting, id);
    GArray *active = waiting->active[group->need.urgency];
    group_at(waiting, ids_at(active, active->len - 1))->position = group->position;
    g_array_remove_index_fast(active, group->position);
    g_hash_table_remove(waiting->by_key, group->key);
    clear_group(group);
    ids_add(waiting->free_slots, id);
}

bool waiting_any(const Waiting *waiting)
{
    return waiting->groups->len > waiting->free_slots->len;
}

/* From the least to the most telling. */
typedef enum { OPEN, STORE_STATE, PENDING_PEER_LIMIT, TOKENS, OPERATOR_LIMIT } Obstacle;

static Obstacle target_obstacle(const Pd *pd, const Need *need)
{
    Obstacle obstacle = need->words > 0 ? STORE_STATE : OPEN;
    SimTime now_ns = pd_now(pd);
    for (uint32_t word = 0; word < need->words; word++) {
        for (uint64_t bits = need->candidates[word]; bits; bits &= bits - 1) {
            const Store *store = store_at(pd, bits_first(word, bits));
            if (store_can_take_peer(store, now_ns))
                return OPEN;
            if (!(store->flags & (NO_PEER_TARGET | NO_PEER_TARGET_YET)))
                obstacle = TOKENS;
            else if ((store->flags & (STORE_MANY_PENDING | STORE_DISCONNECTED)) == STORE_MANY_PENDING)
                obstacle = MAX(obstacle, PENDING_PEER_LIMIT);
        }
    }
    return obstacle;
}

bool waiting_has_slot(const Pd *pd, bool is_merge)
{
    return is_merge ? operators_running(pd, KIND_MERGE) < pd->settings.merge_limit
                    : operators_running(pd, KIND_REPLICA) < pd->settings.replica_limit;
}

static Obstacle obstacle_to(const Pd *pd, const Need *need)
{
    if (!waiting_has_slot(pd, need->is_merge))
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
static bool retry_one(Waiting *waiting, Pd *pd, uint32_t id, CounterRng *rng, bool (*retry)(Pd *, ShardId))
{
    GArray *regions = group_at(waiting, id)->regions;
    ShardId region = ID_NONE;
    do {
        uint32_t position = counter_rng_below(rng, regions->len);
        region = ids_at(regions, position);
        g_array_remove_index_fast(regions, position);
    } while (region_at(pd, region)->waits_in != id);
    return retry(pd, region) || region_at(pd, region)->waits_in != id;
}

static bool some_store_takes(const Pd *pd)
{
    SimTime now_ns = pd_now(pd);
    for (NodeId store = 0; store < pd->stores->len; store++)
        if (store_can_take_peer(store_at(pd, store), now_ns))
            return true;
    return false;
}

/* Drops the groups whose needs are not met. Returns the number of regions in the others. */
static uint32_t keep_open(const Waiting *waiting, const Pd *pd, GArray *groups)
{
    bool targets = some_store_takes(pd);
    uint32_t kept = 0;
    uint32_t regions = 0;
    for (uint32_t i = 0; i < groups->len; i++) {
        const Group *group = group_at(waiting, ids_at(groups, i));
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
void waiting_retry(Waiting *waiting, Pd *pd, bool (*retry)(Pd *, ShardId))
{
    CounterRng rng = counter_rng_now(pd, FOR_PATROL, 0);
    for (int urgency = URGENCIES - 1; urgency >= 0; urgency--) {
        if (waiting->active[urgency]->len == 0)
            continue;
        g_autoptr(GArray) open = g_array_copy(waiting->active[urgency]);
        for (uint32_t regions = 0; (regions = keep_open(waiting, pd, open)) > 0;) {
            uint32_t position = 0;
            for (uint32_t draw = counter_rng_below(&rng, regions);
                 draw >= group_at(waiting, ids_at(open, position))->count;)
                draw -= group_at(waiting, ids_at(open, position++))->count;
            if (!retry_one(waiting, pd, ids_at(open, position), &rng, retry))
                g_array_remove_index_fast(open, position);
        }
    }
}

const char *waiting_hold(const Waiting *waiting, const Pd *pd)
{
    enum { GROUPS_ASKED = 8 };
    for (int urgency = URGENCIES - 1; urgency >= 0; urgency--) {
        for (uint32_t i = 0; i < MIN(waiting->active[urgency]->len, GROUPS_ASKED); i++) {
            const Need *need = &group_at(waiting, ids_at(waiting->active[urgency], i))->need;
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

SimTime waiting_next_token_ns(const Waiting *waiting, const Pd *pd)
{
    SimTime next_ns = SIM_NEVER;
    SimTime now_ns = pd_now(pd);
    for (NodeId id = 0; waiting_any(waiting) && id < pd->stores->len; id++) {
        const Store *store = store_at(pd, id);
        const SimTime times_ns[] = { store_token_ns(store, ADD_PEER), store_token_ns(store, REMOVE_PEER),
                                     store_limit_ready_ns(&store->limits[REMOVE_PEER], SMALL_COST) };
        for (size_t i = 0; i < G_N_ELEMENTS(times_ns); i++)
            next_ns = times_ns[i] > now_ns ? MIN(next_ns, times_ns[i]) : next_ns;
    }
    return next_ns;
}
