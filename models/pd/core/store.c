#include "models/pd/core/store.h"

#include "models/cluster/actions.h"
#include "models/pd/core/mutable.h"
#include "models/pd/core/observers.h"
#include "sim/util/units.h"

enum { FEWEST_REGIONS_FOR_LOW_SPACE = 100, SMALL_REGION_MIB = 20 };

static void note_general_change(const PdCluster *pd, NodeId store)
{
    for (ScoreKind kind = 0; kind < SCORE_KINDS; kind++)
        store_note_change(pd, store, kind);
}

void store_add(PdCluster *pd, NodeId node)
{
    Store store = { .flags = cluster_node(pd->cluster, node)->spec->holds_data ? 0 : STORE_ABSENT,
                    .slow_score = 1,
                    .started_ns = SIM_NEVER,
                    .gone_ns = SIM_NEVER,
                    .garbage = ids_new(),
                    .average = g_new0(HullAverage, 1) };
    g_array_append_val(pd->stores, store);
    for (ScoreKind kind = 0; node % WORD_BITS == 0 && kind < SCORE_KINDS; kind++) {
        pd->changed_stores[kind] = g_renew(uint64_t, pd->changed_stores[kind], node / WORD_BITS + 1);
        pd->changed_stores[kind][node / WORD_BITS] = 0;
    }
    note_general_change(pd, node);
}

void store_clear(void *item)
{
    Store *store = item;
    for (PeerList list = 0; list < PEER_LISTS; list++)
        g_free(store->peers[list].items);
    g_array_unref(store->garbage);
    g_free(store->average);
}

/* A limit holds one token, or a second's worth, and is full whenever its limit changes. */
static void set_limit(StoreLimit *limit, SimTime token_ns, SimTime now_ns)
{
    if (limit->depth_ns > 0 && limit->token_ns == token_ns)
        return;
    SimTime depth_ns = MAX(token_ns, SIM_SECOND);
    *limit = (StoreLimit){ now_ns - depth_ns, token_ns, depth_ns };
}

static bool rejects_leaders(const PdCluster *pd, const Node *node)
{
    g_autoptr(GArray) labels = settings_rejecting_labels(&pd->settings);
    for (uint32_t i = 0; i < labels->len; i++) {
        StoreLabel label = g_array_index(labels, StoreLabel, i);
        if (g_strcmp0(node_value(node, label.key), label.value) == 0)
            return true;
    }
    return false;
}

void store_configure(PdCluster *pd, NodeId id)
{
    Store *store = store_mut(pd, id);
    const Node *node = cluster_node(pd->cluster, id);
    PdSettings own = pd->settings;
    settings_apply_plain(node->settings, &own);
    bool is_tiflash = g_strcmp0(node_label(node, "engine"), "tiflash") == 0;
    if (isnan(own.store.limit_per_minute))
        own.store.limit_per_minute = is_tiflash ? DEFAULT_TIFLASH_STORE_LIMIT : DEFAULT_STORE_LIMIT;
    if (!(own.store.remove_limit_per_minute > 0))
        own.store.remove_limit_per_minute = own.store.limit_per_minute;
    store->settings = own.store;
    note_general_change(pd, id);

    SimTime token_ns = (SimTime)((double)SIM_MINUTE / own.store.limit_per_minute);
    SimTime remove_token_ns = (SimTime)((double)SIM_MINUTE / own.store.remove_limit_per_minute);
    set_limit(&store->limits[ADD_PEER], token_ns, pd_now(pd));
    set_limit(&store->limits[REMOVE_PEER], store->flags & STORE_OFFLINE ? 0 : remove_token_ns, pd_now(pd));
    disk_set_reserve(pd->cluster, id, fmax(own.store.reserve_bytes, node->spec->disk_capacity_bytes / 20));
    pd->observers->store_configured(pd, id);

    const char *use = node_label(node, "specialUse");
    store_flag(pd, id, STORE_TIFLASH, is_tiflash);
    store_flag(pd, id, STORE_RESERVED, g_strcmp0(use, "reserved") == 0);
    store_flag(pd, id, STORE_FOR_HOT_REGIONS, g_strcmp0(use, "hotRegion") == 0);
    store_flag(pd, id, STORE_REJECTS_LEADERS, rejects_leaders(pd, node));
    store_flag(pd, id, STORE_EVICTED,
               own.evicted_stores.count > 0 &&
                   name_patterns_match(own.evicted_stores, node->name, node->spec->naming.name));
}

void store_flag(PdCluster *pd, NodeId id, unsigned flags, bool on)
{
    Store *store = store_mut(pd, id);
    unsigned changed = flags & (on ? ~store->flags : store->flags);
    if (!changed)
        return;
    store->flags ^= changed;
    note_general_change(pd, id);
    pd->observers->store_flagged(pd, changed);
}

bool store_is_low_on_space(const PdCluster *pd, const Store *store, const Space *space)
{
    bool exempt = store->regions < FEWEST_REGIONS_FOR_LOW_SPACE && space->available_bytes > 8 * GIB;
    return !exempt && space->available_bytes < (1 - pd->settings.low_space_ratio) * space->capacity_bytes;
}

void store_check_levels(PdCluster *pd, NodeId id)
{
    const Store *store = store_at(pd, id);
    store_flag(pd, id, STORE_LOW_ON_SPACE, store_is_low_on_space(pd, store, &store->space));
    store_flag(pd, id, STORE_MANY_PENDING,
               pd->settings.most_pending > 0 && store->peers[PENDING_PEERS].len > (uint32_t)pd->settings.most_pending);
}

int store_cost(const PdCluster *pd, NodeId store, StoreLimitKind kind, uint32_t region_mib)
{
    if (region_mib <= 1)
        return 0;
    bool from_down_store = kind == REMOVE_PEER && (store_at(pd, store)->flags & STORE_DOWN);
    return region_mib <= SMALL_REGION_MIB || from_down_store ? SMALL_COST : WHOLE_TOKEN;
}

void store_limit_take(StoreLimit *limit, int cost, SimTime now_ns)
{
    limit->empty_ns = MAX(limit->empty_ns, now_ns - limit->depth_ns);
    limit->empty_ns = store_limit_ready_ns(limit, cost);
}

double store_region_score(const PdCluster *pd, const Store *store, int64_t delta_mib)
{
    const PdSettings *settings = &pd->settings;
    double score = settings->formula == FORMULA_V2
                       ? score_v2(&store->space, store->size_mib, delta_mib, settings->low_space_ratio)
                       : score_v1(&store->space, store->size_mib, delta_mib, settings->high_space_ratio,
                                  settings->low_space_ratio);
    return score_weighted(score, store->settings.region_weight);
}
