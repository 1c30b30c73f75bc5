#include "models/pd/coordinator/initial_placement.h"

#include "models/cluster/cluster.h"
#include "models/pd/coordinator/owner.h"
#include "models/pd/coordinator/settle.h"
#include "models/pd/core/counter_rng.h"
#include "models/pd/core/region.h"
#include "models/pd/filter/store_filter.h"
#include "models/pd/placement/fit.h"
#include "models/pd/tikv/heartbeat.h"
#include "models/pd/tikv/raft.h"
#include "models/pd/tikv/split.h"

/* The best of a few stores at random keeps a large cluster even, at a cost that does not grow with it. */
enum { SAMPLE = 8, FEW_STORES = 16, PEERS_BETWEEN_LOOKS = 64, MOST_BLUR = 8 };

/* Each look at a store adds up to `blur` regions to its load, by chance. Without that, the stores that took one region
 * together would be the emptiest together again, and share the next. */
typedef struct {
    ShardId region;
    double blur;
    CounterRng rng;
    const GArray *score_per_mib;
} StoreSearch;

typedef struct {
    NodeId store;
    double distinct, load;
    bool is_isolated; /* no store could be more distinct */
} Choice;

static bool can_hold(const PdCluster *pd, NodeId store)
{
    return node_is_up(pd->cluster, store) && !(store_at(pd, store)->flags & (NO_PEER_TARGET | STORE_SPECIAL));
}

/* The score that each further MiB adds changes slowly, so it is worked out only now and then. */
static void weigh_store(PdCluster *pd, NodeId id)
{
    const Store *store = store_at(pd, id);
    Store probe = *store;
    probe.space = heartbeat_space(pd, id, pd_now(pd));
    probe.size_mib = MAX(store->size_mib, 1);
    g_array_index(owner_of(pd)->score_per_mib, double, id) = store_region_score(pd, &probe, 0) / (double)probe.size_mib;
}

/* A look at a store, with the draw for its blur. */
typedef struct {
    NodeId store;
    CounterRng rng;
} Look;

static Look take_look(StoreSearch *search, NodeId store)
{
    Look look = { store, search->rng };
    counter_rng_roll(&search->rng);
    return look;
}

static inline double blurred_load(const PdCluster *pd, const StoreSearch *search, Look look)
{
    double regions = 1 + search->blur * counter_rng_below(&look.rng, UINT32_MAX) / UINT32_MAX;
    return ((double)store_at(pd, look.store)->size_mib + regions * region_at(pd, search->region)->size_mib) *
           g_array_index(search->score_per_mib, double, look.store);
}

static bool is_allowed(const PdCluster *pd, ShardId region, const Rule *rule, const StoreSet *set, NodeId store)
{
    return rule->matches[store] && can_hold(pd, store) && !rule_breaks_isolation(rule, store, set) &&
           !region_peer_on(pd, region, store);
}

static inline void consider(const PdCluster *pd, const StoreSearch *search, const Rule *rule, const StoreSet *set,
                            Look look, Choice *best)
{
    bool is_isolated = rule_sets_apart(rule, look.store, set, set->count);
    if (best->is_isolated && !is_isolated)
        return;
    double load = blurred_load(pd, search, look);
    if (best->is_isolated && load >= best->load)
        return;
    Choice choice = { look.store, rule_distinct(rule, look.store, set), load, is_isolated };
    if ((choice.distinct > best->distinct || (choice.distinct == best->distinct && choice.load < best->load)) &&
        is_allowed(pd, search->region, rule, set, look.store))
        *best = choice;
}

/* The winner of the sample, if it is allowed; ID_NONE if none is isolated. No branch here depends on a single draw. */
static NodeId lightest_isolated(const PdCluster *pd, const StoreSearch *search, const Rule *rule, const StoreSet *set,
                                const Look *sample)
{
    Look isolated[SAMPLE];
    int count = 0;
    for (int i = 0; i < SAMPLE; i++) {
        isolated[count] = sample[i];
        count += rule_sets_apart(rule, sample[i].store, set, set->count);
    }
    NodeId lightest = ID_NONE;
    double least_load = INFINITY;
    for (int i = 0; i < count; i++) {
        double load = blurred_load(pd, search, isolated[i]);
        lightest += (load < least_load) * (isolated[i].store - lightest);
        least_load = MIN(least_load, load);
    }
    return lightest;
}

static NodeId choose_store(const PdCluster *pd, StoreSearch *search, const Rule *rule, const StoreSet *set)
{
    uint32_t stores = pd->stores->len;
    Choice best = { ID_NONE, -1, INFINITY, false };
    if (stores > FEW_STORES) {
        Look sample[SAMPLE];
        for (int i = 0; i < SAMPLE; i++)
            sample[i] = take_look(search, counter_rng_below(&search->rng, stores));
        NodeId lightest = lightest_isolated(pd, search, rule, set, sample);
        if (lightest != ID_NONE && is_allowed(pd, search->region, rule, set, lightest))
            return lightest;
        for (int i = 0; i < SAMPLE; i++)
            consider(pd, search, rule, set, sample[i], &best);
        if (best.is_isolated)
            return best.store;
    }
    for (NodeId store = 0; store < stores; store++)
        consider(pd, search, rule, set, take_look(search, store), &best);
    return best.store;
}

static double leader_load(const PdCluster *pd, NodeId id)
{
    return score_weighted(store_at(pd, id)->peers[LEADERS].len + 1, store_at(pd, id)->settings.leader_weight);
}

/* The blur shrinks towards the last of the regions, so that the stores end even. */
static void place_one_of(PdCluster *pd, ShardId region, uint32_t regions_left)
{
    const RuleSet *rules = rules_of(pd, region);
    double left_per_store = (double)regions_left * rules->copies / pd->stores->len;
    StoreSearch search = { region, CLAMP(left_per_store / 2, 1, MOST_BLUR),
                           counter_rng_timeless(pd, FOR_PLACEMENT, region), owner_of(pd)->score_per_mib };
    NodeId leader = ID_NONE;
    double least_load = INFINITY;
    for (uint32_t number = 0; number < rules->count; number++) {
        const Rule *rule = &rules->rules[number];
        StoreSet set;
        set.count = 0;
        for (NodeId store = 0; set.count < rule->count && (store = choose_store(pd, &search, rule, &set)) != ID_NONE;) {
            set.stores[set.count++] = store;
            raft_found_peer(pd, region, store, rule->role == ROLE_LEARNER);
            if (store_at(pd, store)->regions < PEERS_BETWEEN_LOOKS ||
                store_at(pd, store)->regions % PEERS_BETWEEN_LOOKS == 0)
                weigh_store(pd, store);
            bool unfit = rule->role == ROLE_FOLLOWER || (store_at(pd, store)->flags & NO_LEADER_TARGET);
            double load = unfit ? G_MAXDOUBLE : rule->role == ROLE_LEADER ? -1 : leader_load(pd, store);
            if (rule->role != ROLE_LEARNER && load < least_load) {
                leader = store;
                least_load = load;
            }
        }
    }
    if (leader != ID_NONE)
        raft_set_leader(pd, region_peer_on(pd, region, leader));
}

void initial_placement_of_region(PdCluster *pd, ShardId region)
{
    place_one_of(pd, region, 1);
}

/* A peer that the rules want as a learner starts as one. */
static void place_as_given(PdCluster *pd, ShardId region)
{
    const uint32_t *row = NULL;
    uint32_t length = data_placement_row(pd->cluster, region, &row);
    for (uint32_t i = 0; i < length; i++)
        if (row[i] != PLACEMENT_NULL)
            raft_found_peer(pd, region, row[i], false);
    const Peer *first = peer_at(pd, region_at(pd, region)->first_peer);
    if (!first)
        return;
    raft_set_leader(pd, first);
    Fit fit;
    fit_region(pd, region, &fit);
    for (uint32_t i = 0; i < fit.count; i++)
        if (fit.peers[i] != first && fit.rule_of[i] != ORPHAN && fit.set->rules[fit.rule_of[i]].role == ROLE_LEARNER)
            region_set_learner(pd, fit.peers[i], true);
}

static void insert_regions(PdCluster *pd, DataId table)
{
    const GArray *shards = cluster_data(pd->cluster, table)->shards;
    for (uint32_t number = 0; number < shards->len; number++)
        region_insert(pd, ids_at(shards, number), ID_NONE);
}

static void scatter(PdCluster *pd, DataId table)
{
    const GArray *shards = cluster_data(pd->cluster, table)->shards;
    for (uint32_t number = 0, count = shards->len; number < count; number++)
        split_before_placing(pd, ids_at(shards, number));
    for (NodeId store = 0; store < pd->stores->len; store++)
        weigh_store(pd, store);
    for (uint32_t number = 0; number < shards->len; number++)
        place_one_of(pd, ids_at(shards, number), shards->len - number);
}

void initial_placement_at_start(PdCluster *pd)
{
    for (DataId table = 0; table < pd->tables->len; table++)
        insert_regions(pd, table);
    for (DataId table = 0; table < pd->tables->len; table++) {
        const DataSet *data = cluster_data(pd->cluster, table);
        for (uint32_t number = 0; data->spec->placement.row_starts && number < data->shards->len; number++)
            place_as_given(pd, ids_at(data->shards, number));
    }
    for (DataId table = 0; table < pd->tables->len; table++)
        if (!cluster_data(pd->cluster, table)->spec->placement.row_starts)
            scatter(pd, table);
    settle_before_start(pd);
}

static bool can_be_copied(const PdCluster *pd, ShardId region, DataId table)
{
    if (region == ID_NONE || rules_of(pd, region) != table_at(pd, table)->rules || region_leader(pd, region) == ID_NONE)
        return false;
    EACH_PEER (pd, region, peer)
        if (!can_hold(pd, peer->store))
            return false;
    Fit fit;
    fit_region(pd, region, &fit);
    return fit_is_replicated(&fit);
}

void initial_placement_of_table(PdCluster *pd, DataId table)
{
    ShardId last = pd->last_region;
    const GArray *shards = cluster_data(pd->cluster, table)->shards;
    insert_regions(pd, table);
    if (shard_live_bytes(pd->cluster, ids_at(shards, 0)) > 0 || !can_be_copied(pd, last, table)) {
        scatter(pd, table);
        return;
    }
    for (uint32_t number = 0; number < shards->len; number++) {
        ShardId region = ids_at(shards, number);
        for (PeerId id = region_at(pd, last)->first_peer; id != ID_NONE; id = peer_at(pd, id)->next)
            raft_found_peer(pd, region, peer_at(pd, id)->store, peer_at(pd, id)->learner);
        raft_set_leader(pd, region_peer_on(pd, region, region_leader(pd, last)));
    }
}
