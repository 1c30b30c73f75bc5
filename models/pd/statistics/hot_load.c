#include "models/pd/statistics/hot_load.h"

#include "models/pd/core/counter_rng.h"

#include "models/cluster/cluster.h"
#include "sim/util/each.h"

#define PREFERENCE_STEP 0.05
#define TIFLASH_TOLERANCE_CORRECTION 0.1
enum { MOST_HISTORY = 64 };
/* A store is compared only with those of its own engine. */
typedef enum { ENGINE_TIKV, ENGINE_TIFLASH, ENGINES } Engine;
static const double uniform_spreads[2] = { 0.05, 0.1 };

typedef struct {
    Median bytes_s[FLOWS], keys_s[FLOWS], led_keys_s;
    PeerSums sums[FLOWS];
} StoreLoad;

typedef struct {
    double loads[HOT_TYPES][2];
} Reading;

typedef struct {
    float loads[HOT_TYPES][2][MOST_HISTORY];
} History;

/* A summary reads every store's reading, few histories and no more, so the three are kept apart. */
struct HotLoads {
    GArray *stores, *readings, *histories; /* by store */
    double history_means[ENGINES][HOT_TYPES][2][MOST_HISTORY];
};

HotLoads *hot_loads_new(void)
{
    HotLoads *loads = g_new0(HotLoads, 1);
    loads->stores = g_array_new(FALSE, TRUE, sizeof(StoreLoad));
    loads->readings = g_array_new(FALSE, TRUE, sizeof(Reading));
    loads->histories = g_array_new(FALSE, TRUE, sizeof(History));
    return loads;
}

void hot_loads_free(HotLoads *loads)
{
    g_array_unref(loads->stores);
    g_array_unref(loads->readings);
    g_array_unref(loads->histories);
    g_free(loads);
}

static void make_room(HotLoads *loads, uint32_t stores)
{
    if (loads->stores->len >= stores)
        return;
    g_array_set_size(loads->stores, stores);
    g_array_set_size(loads->readings, stores);
    g_array_set_size(loads->histories, stores);
}

static StoreLoad *load_of(const HotLoads *loads, NodeId store)
{
    return &g_array_index(loads->stores, StoreLoad, store);
}

/* By dimension. */
static double *reading_of(const HotLoads *loads, NodeId store, HotType type)
{
    return g_array_index(loads->readings, Reading, store).loads[type];
}

/* By slot. */
static float *history_of(const HotLoads *loads, NodeId store, HotType type, int dim)
{
    return g_array_index(loads->histories, History, store).loads[type][dim];
}

void hot_loads_forget_history(HotLoads *loads)
{
    memset(loads->history_means, 0, sizeof loads->history_means);
    EACH_ITEM (loads->histories, History, history)
        memset(history, 0, sizeof *history);
}

static const Priorities *priorities_of(const PdCluster *pd, HotType type)
{
    const HotSettings *hot = &pd->settings.hot;
    return type == WRITE_PEER     ? hot->write_peer_priorities
           : type == WRITE_LEADER ? hot->write_leader_priorities
                                  : hot->read_priorities;
}

static Engine engine_of(const PdCluster *pd, NodeId store)
{
    return store_at(pd, store)->flags & STORE_TIFLASH ? ENGINE_TIFLASH : ENGINE_TIKV;
}

static bool is_counted(const PdCluster *pd, NodeId store, HotType type)
{
    return !(store_at(pd, store)->flags &
             (STORE_ABSENT | STORE_UNHEALTHY | (type == WRITE_PEER ? 0 : STORE_EVICTED | STORE_TIFLASH)));
}

PeerSums hot_peer_sums(const PdCluster *pd, NodeId store, HotFlow flow)
{
    PeerSums sums = { 0 };
    const StoreHotPeers *list = hot_cache_list(pd, store, flow);
    for (uint32_t i = 0; i < list->entries->len; i++) {
        const HotPeerStat *stat = hot_cache_entry(pd, ids_at(list->entries, i));
        double keys_s = stat->followed_bytes_s / cluster_data(pd->cluster, stat->table)->request_bytes;
        sums.bytes_s += stat->followed_bytes_s;
        sums.keys_s += keys_s;
        if (flow == READS || stat->leader != store)
            continue;
        sums.led_keys_s += keys_s;
        for (Dimension dim = 0; hot_cache_is_visible(stat) && dim < DIMS; dim++)
            sums.led[dim] += stat->loads[dim];
    }
    return sums;
}

void hot_loads_set_sums(HotLoads *loads, NodeId store, HotFlow flow, PeerSums sums)
{
    make_room(loads, store + 1);
    load_of(loads, store)->sums[flow] = sums;
}

/* The peers that are too cold to have an entry are taken to have the tables' mean request size, and the store's share
 * of leaders. */
static void take_heartbeat(StoreLoad *load, const PdCluster *pd, NodeId store, double keys_per_byte)
{
    const Node *node = cluster_node(pd->cluster, store);
    double cold_keys_s = 0;
    for (HotFlow flow = 0; flow < FLOWS; flow++) {
        double bytes_s = flow == READS ? node->read_bytes_s : node->write_bytes_s;
        cold_keys_s = MAX(0, bytes_s - load->sums[flow].bytes_s) * keys_per_byte;
        median_add(&load->bytes_s[flow], bytes_s);
        median_add(&load->keys_s[flow], load->sums[flow].keys_s + cold_keys_s);
    }
    median_add(&load->led_keys_s, load->sums[WRITES].led_keys_s + cold_keys_s * node->leaders / MAX(node->serving, 1));
}

static bool read_out(HotLoads *loads, const PdCluster *pd, NodeId store)
{
    const StoreLoad *load = load_of(loads, store);
    bool changed = false;
    for (HotType type = 0; type < HOT_TYPES; type++) {
        HotFlow flow = hot_type_flow(type);
        double all[DIMS];
        hot_cache_loads(pd, load->keys_s[flow].value, 1, flow, all);
        all[DIM_BYTE] = load->bytes_s[flow].value;
        if (type == WRITE_LEADER) {
            memcpy(all, load->sums[WRITES].led, sizeof all);
            all[DIM_QUERY] = load->led_keys_s.value;
        }
        const double now[2] = { all[priorities_of(pd, type)->first], all[priorities_of(pd, type)->second] };
        double *reading = reading_of(loads, store, type);
        changed |= now[0] != reading[0] || now[1] != reading[1];
        memcpy(reading, now, sizeof now);
    }
    return changed;
}

static uint32_t history_slots(const PdCluster *pd)
{
    return (uint32_t)MIN(pd->settings.hot.history_ns / pd->settings.hot.history_step_ns, MOST_HISTORY);
}

static bool sample_history(HotLoads *loads, const PdCluster *pd, uint32_t slot)
{
    bool changed = false;
    for (HotType type = 0; type < HOT_TYPES; type++) {
        double sums[ENGINES][2] = { 0 };
        uint32_t counts[ENGINES] = { 0 };
        for (NodeId store = 0; store < pd->stores->len; store++) {
            bool counted = is_counted(pd, store, type);
            Engine engine = engine_of(pd, store);
            counts[engine] += counted;
            for (int dim = 0; dim < 2; dim++) {
                float sample = counted ? (float)reading_of(loads, store, type)[dim] : 0;
                changed |= sample != history_of(loads, store, type, dim)[slot];
                history_of(loads, store, type, dim)[slot] = sample;
                sums[engine][dim] += sample;
            }
        }
        for (Engine engine = 0; engine < ENGINES; engine++) {
            for (int dim = 0; dim < 2; dim++) {
                double mean = sums[engine][dim] / MAX(counts[engine], 1);
                changed |= mean != loads->history_means[engine][type][dim][slot];
                loads->history_means[engine][type][dim][slot] = mean;
            }
        }
    }
    return changed;
}

static double mean_keys_per_byte(const PdCluster *pd)
{
    double sum = 0;
    uint32_t count = 0;
    for (DataId table = 0; table < pd->tables->len; table++) {
        const DataSet *data = cluster_data(pd->cluster, table);
        sum += data->deleted ? 0 : 1 / data->request_bytes;
        count += !data->deleted;
    }
    return sum / MAX(count, 1);
}

bool hot_loads_tick(HotLoads *loads, const PdCluster *pd)
{
    make_room(loads, pd->stores->len);
    double keys_per_byte = mean_keys_per_byte(pd);
    bool changed = false;
    for (NodeId store = 0; store < pd->stores->len; store++) {
        if (node_is_up(pd->cluster, store))
            take_heartbeat(load_of(loads, store), pd, store, keys_per_byte);
        changed |= read_out(loads, pd, store);
    }
    /* By the clock, so that the slots come round in step however long the heartbeats have rested. */
    SimTime step_ns = MAX(pd->settings.hot.history_step_ns, pd->settings.store_heartbeat_ns);
    if (history_slots(pd) > 0 && pd_now(pd) % step_ns < pd->settings.store_heartbeat_ns)
        changed |= sample_history(loads, pd, (uint32_t)(pd_now(pd) / step_ns % history_slots(pd)));
    return changed;
}

static bool is_at_rest(const HotLoads *loads, const PdCluster *pd, NodeId store)
{
    const StoreLoad *load = load_of(loads, store);
    bool rests = load->led_keys_s.repeats >= MEDIAN_WINDOW;
    for (HotFlow flow = 0; flow < FLOWS; flow++)
        rests &= MIN(load->bytes_s[flow].repeats, load->keys_s[flow].repeats) >= MEDIAN_WINDOW;
    rests |= !node_is_up(pd->cluster, store);
    uint32_t slots = history_slots(pd);
    for (HotType type = 0; type < HOT_TYPES; type++)
        for (int dim = 0; dim < 2; dim++)
            for (uint32_t slot = 0; slot < slots; slot++)
                rests &= history_of(loads, store, type, dim)[slot] ==
                         (is_counted(pd, store, type) ? (float)reading_of(loads, store, type)[dim] : 0);
    return rests;
}

bool hot_loads_are_at_rest(const HotLoads *loads, const PdCluster *pd)
{
    for (NodeId store = 0; store < loads->stores->len; store++)
        if (!is_at_rest(loads, pd, store))
            return false;
    return true;
}

static bool stands_out(double load, double mean, double tolerance, bool as_source)
{
    return as_source ? load > tolerance * mean : load * tolerance < mean;
}

/* In either dimension now, and in either dimension all through the history. For write-leader only the first counts. */
static inline bool qualifies(const HotLoads *loads, const PdCluster *pd, HotType type, const double *means,
                             NodeId store, const double *levels, bool as_source)
{
    double tolerance = as_source ? pd->settings.hot.source_tolerance : pd->settings.hot.target_tolerance;
    Engine engine = engine_of(pd, store);
    tolerance += engine == ENGINE_TIFLASH ? TIFLASH_TOLERANCE_CORRECTION : 0;
    int dims = type == WRITE_LEADER ? 1 : 2;
    bool now = false;
    for (int dim = 0; dim < dims; dim++)
        now |= stands_out(levels[dim], means[dim], tolerance, as_source);
    for (int dim = 0; now && dim < dims; dim++) {
        const float *history = history_of(loads, store, type, dim);
        uint32_t slots = history_slots(pd);
        uint32_t slot = 0;
        while (slot < slots &&
               stands_out(history[slot], loads->history_means[engine][type][dim][slot], tolerance, as_source))
            slot++;
        if (slot == slots)
            return true;
    }
    return false;
}

static int compare_preference(const Candidate *a, const Candidate *b)
{
    for (int i = 0; i < 4; i++)
        if (a->preference[i] != b->preference[i])
            return ORDER_OF(a->preference[i], b->preference[i]);
    return 0;
}

static int compare_candidates(const void *a, const void *b)
{
    int order = compare_preference(a, b);
    return order ? order : ORDER_OF(((const Candidate *)a)->turn, ((const Candidate *)b)->turn);
}

/* By whole steps from the extreme, in each dimension; then by what is pending. */
static void put_in_order(const PdCluster *pd, GArray *list, const double *extremes, const double *highest,
                         bool as_source)
{
    for (uint32_t i = 0; i < list->len; i++) {
        Candidate *candidate = &g_array_index(list, Candidate, i);
        candidate->turn = counter_rng_timeless(pd, FOR_HOT, candidate->store).state;
        for (int dim = 0; dim < 2; dim++) {
            const Level *level = &candidate->levels[dim];
            double distance = as_source ? extremes[dim] - level->low : level->high - extremes[dim];
            candidate->preference[dim] = highest[dim] > 0 ? floor(distance / (PREFERENCE_STEP * highest[dim])) : 0;
            candidate->preference[2 + dim] = level->high - level->low;
        }
    }
    g_array_sort(list, compare_candidates);
    for (uint32_t i = 1; i < list->len; i++) {
        Candidate *candidate = &g_array_index(list, Candidate, i);
        candidate->tier = candidate[-1].tier + (compare_preference(candidate, candidate - 1) != 0);
    }
}

typedef struct {
    double means[2];
    bool uniform[2];
    bool is_left_alone;
} Spread;

static Spread measure_spread(const HotLoads *loads, const PdCluster *pd, HotType type, Engine engine)
{
    Spread spread = { .is_left_alone = true };
    if (engine == ENGINE_TIFLASH && (type != WRITE_PEER || !pd->settings.hot.for_tiflash))
        return spread;
    double sums[2] = { 0 };
    double squares[2] = { 0 };
    uint32_t count = 0;
    for (NodeId store = 0; store < loads->stores->len; store++) {
        if (engine_of(pd, store) != engine || !is_counted(pd, store, type))
            continue;
        const double *reading = reading_of(loads, store, type);
        for (int dim = 0; dim < 2; dim++) {
            sums[dim] += reading[dim];
            squares[dim] += reading[dim] * reading[dim];
        }
        count++;
    }
    for (int dim = 0; dim < 2; dim++) {
        double mean = sums[dim] / MAX(count, 1);
        spread.means[dim] = mean;
        spread.uniform[dim] =
            mean == 0 || sqrt(fmax(0, squares[dim] / count - mean * mean)) / mean < uniform_spreads[dim];
    }
    spread.is_left_alone = spread.uniform[0] && (spread.uniform[1] || type == WRITE_LEADER);
    return spread;
}

/* By store and then dimension. */
static double *expected_changes(const PdCluster *pd, HotType type, const GArray *expected, const Dimension *dims)
{
    double *changes = g_new0(double, 2 * (size_t)pd->stores->len);
    for (uint32_t i = 0; i < expected->len; i++) {
        const Expected *move = &g_array_index(expected, Expected, i);
        for (uint32_t dim = 0; move->counts && dim < 2; dim++) {
            double load = move->loads[hot_type_flow(type)][dims[dim]];
            changes[2 * move->from + dim] -= load;
            changes[2 * move->to + dim] += load;
        }
    }
    return changes;
}

void hot_summary_clear(Summary *summary)
{
    g_clear_pointer(&summary->sources, g_array_unref);
    g_clear_pointer(&summary->targets, g_array_unref);
}

void hot_loads_sum_up(const HotLoads *loads, const PdCluster *pd, HotType type, const GArray *expected,
                      Summary *summary)
{
    summary->dims[0] = priorities_of(pd, type)->first;
    summary->dims[1] = priorities_of(pd, type)->second;
    GArray **lists[] = { &summary->sources, &summary->targets };
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        *lists[i] = *lists[i] ? g_array_set_size(*lists[i], 0) : g_array_new(FALSE, FALSE, sizeof(Candidate));
    const Spread spreads[ENGINES] = { measure_spread(loads, pd, type, ENGINE_TIKV),
                                      measure_spread(loads, pd, type, ENGINE_TIFLASH) };
    if (spreads[ENGINE_TIKV].is_left_alone && spreads[ENGINE_TIFLASH].is_left_alone)
        return;
    g_autofree double *changes = expected_changes(pd, type, expected, summary->dims);
    double highest[2] = { 0 };
    double highest_low[2] = { 0 };
    double lowest_high[2] = { INFINITY, INFINITY };
    for (NodeId store = 0; store < loads->stores->len; store++) {
        const Spread *spread = &spreads[engine_of(pd, store)];
        if (!is_counted(pd, store, type) || spread->is_left_alone)
            continue;
        const double *now = reading_of(loads, store, type);
        double lows[2];
        double highs[2];
        for (uint32_t dim = 0; dim < 2; dim++) {
            double future = now[dim] + changes[2 * store + dim];
            lows[dim] = MIN(now[dim], future);
            highs[dim] = MAX(now[dim], future);
            highest[dim] = MAX(highest[dim], now[dim]);
            highest_low[dim] = MAX(highest_low[dim], lows[dim]);
            lowest_high[dim] = MIN(lowest_high[dim], highs[dim]);
        }
        bool is_source = qualifies(loads, pd, type, spread->means, store, lows, true);
        bool is_target = qualifies(loads, pd, type, spread->means, store, highs, false);
        if (!is_source && !is_target)
            continue;
        const double *tenth = hot_cache_list(pd, store, hot_type_flow(type))->tenth;
        Candidate candidate = { .store = store,
                                .mean = spread->means[0],
                                .uniform = { spread->uniform[0], spread->uniform[1] } };
        for (uint32_t dim = 0; dim < 2; dim++)
            candidate.levels[dim] = (Level){ now[dim], lows[dim], highs[dim], tenth[summary->dims[dim]] };
        if (is_source)
            g_array_append_val(summary->sources, candidate);
        if (is_target)
            g_array_append_val(summary->targets, candidate);
    }
    put_in_order(pd, summary->sources, highest_low, highest, true);
    put_in_order(pd, summary->targets, lowest_high, highest, false);
}
