#include "models/pd/fast/hot/hot_rows.h"

#include <gsl/gsl_sort_double.h>

enum { MAJORITY = MEDIAN_WINDOW / 2 + 1 };

typedef enum {
    ROW_RELEASED,
    ROW_COLD, /* not tracked, and under the thresholds */
    ROW_HOT,  /* tracked and warm, with its counts at their highest */
} RowState;

typedef struct {
    ShardId region;
    DataId table;
    /* A hot row's window held only `old_bytes_s` after report number `since`, and has been given `bytes_s` from then. */
    uint32_t since;
    uint8_t state; /* RowState */
    bool leads;
    bool is_written; /* the entry has the same window, which is full of `bytes_s` */
    double old_bytes_s, bytes_s;
} Row;

HotRows hot_rows_new(const HotRates *rates, NodeId store, HotFlow flow)
{
    return (HotRows){ .rates = rates, .store = store, .flow = flow, .rows = g_array_new(FALSE, FALSE, sizeof(Row)) };
}

void hot_rows_clear(HotRows *rows)
{
    g_array_unref(rows->rows);
}

static Row *row_at(const HotRows *rows, uint32_t position)
{
    return &g_array_index(rows->rows, Row, position);
}

static const StoreHotPeers *list_of(const HotRows *rows)
{
    return hot_cache_list(rows->rates->pd, rows->store, rows->flow);
}

static HotPeerStat *entry_at(const HotRows *rows, uint32_t position)
{
    return hot_cache_entry_mut(rows->rates->pd, ids_at(list_of(rows)->entries, position));
}

static double followed_bytes_s(const HotRows *rows, const Row *row)
{
    return g_array_index(rows->rates->loads, FollowedLoad, row->region).bytes_s[rows->flow];
}

static double request_bytes(const HotRows *rows, const Row *row)
{
    return g_array_index(rows->rates->request_bytes, double, row->table);
}

static double median_bytes_s(const HotRows *rows, const Row *row)
{
    return rows->reports - row->since >= MAJORITY ? row->bytes_s : row->old_bytes_s;
}

void hot_rows_note_entry(HotRows *rows, const HotPeerStat *stat, unsigned how)
{
    if (how & HOT_ADDED) {
        Row row = { .region = stat->region, .table = stat->table, .state = ROW_RELEASED };
        g_array_append_val(rows->rows, row);
        rows->released++;
    } else if (how & HOT_REMOVED) {
        rows->released -= row_at(rows, stat->position)->state == ROW_RELEASED;
        g_array_remove_index_fast(rows->rows, stat->position);
    }
    rows->loads_changed |= (how & HOT_TRACKED) != 0;
    rows->is_summed = false;
}

static void write_back(const HotRows *rows, uint32_t position)
{
    Row *row = row_at(rows, position);
    if (row->state != ROW_HOT || row->is_written)
        return;
    HotPeerStat *stat = entry_at(rows, position);
    uint32_t samples = rows->reports - row->since;
    row->is_written = samples >= MEDIAN_WINDOW;
    stat->bytes_s = median_filled(row->is_written ? row->bytes_s : row->old_bytes_s);
    for (uint32_t i = 0; !row->is_written && i < samples; i++)
        median_add(&stat->bytes_s, row->bytes_s);
    hot_cache_round_loads(rows->rates->pd, stat, request_bytes(rows, row));
}

void hot_rows_write_back(HotRows *rows)
{
    for (uint32_t position = 0; position < rows->rows->len; position++)
        write_back(rows, position);
}

void hot_rows_release(HotRows *rows, uint32_t position)
{
    Row *row = row_at(rows, position);
    write_back(rows, position);
    entry_at(rows, position)->followed_bytes_s = followed_bytes_s(rows, row);
    rows->released += row->state != ROW_RELEASED;
    row->state = ROW_RELEASED;
}

/* Releases the rows that cannot stand in for their entries at the coming report. True if another's load has stepped. */
static bool review(HotRows *rows)
{
    /* Copies, which the compiler need not read again after each change of a row. */
    const HotRows view = *rows;
    const PdCluster *pd = view.rates->pd;
    const FollowedLoad *loads = &g_array_index(view.rates->loads, FollowedLoad, 0);
    const double *requests = &g_array_index(view.rates->request_bytes, double, 0);
    const StoreHotPeers list = *list_of(rows);
    bool is_up = node_is_up(pd->cluster, view.store);
    bool stepped = false;
    Row *first = row_at(rows, 0);
    for (uint32_t position = 0, count = view.rows->len; position < count; position++) {
        Row *row = &first[position];
        double bytes_s = loads[row->region].bytes_s[view.flow];
        double request = requests[row->table];
        bool warm = is_up && hot_cache_reaches(pd, bytes_s, request, view.flow, list.thresholds);
        if (row->state != ROW_HOT) {
            if (warm || !hot_cache_reaches(pd, bytes_s, request, view.flow, hot_least_thresholds[view.flow]))
                hot_rows_release(rows, position);
        } else if (!warm || (bytes_s != row->bytes_s && view.reports - row->since < MEDIAN_WINDOW)) {
            hot_rows_release(rows, position);
        } else if (bytes_s != row->bytes_s) {
            row->old_bytes_s = row->bytes_s;
            row->bytes_s = bytes_s;
            row->since = view.reports;
            row->is_written = false;
            stepped = true;
        }
    }
    return stepped;
}

/* An entry that the rule's report leaves as it was is steady, and its row takes over. */
static bool report_released(HotRows *rows, uint32_t position)
{
    Row *row = row_at(rows, position);
    HotPeerStat *stat = entry_at(rows, position);
    uint32_t count = rows->rows->len;
    stat->followed_bytes_s = followed_bytes_s(rows, row);
    bool changed =
        hot_cache_report_entry(rows->rates->pd, ids_at(list_of(rows)->entries, position), &rows->loads_changed);
    if (changed || rows->rows->len < count)
        return changed;
    row->state = stat->tracked ? ROW_HOT : ROW_COLD;
    row->leads = stat->leader == rows->store;
    row->since = rows->reports - MEDIAN_WINDOW;
    row->bytes_s = stat->followed_bytes_s;
    row->is_written = true;
    rows->released--;
    return false;
}

/* Rounding keeps the order of loads, and queries and CPU rise with keys, so two rankings serve all dimensions. */
static bool update_thresholds(const HotRows *rows)
{
    PdCluster *pd = rows->rates->pd;
    g_autofree double *bytes_s = g_new(double, 2 * (size_t)rows->rows->len + 1);
    double *keys_s = bytes_s + rows->rows->len;
    size_t count = 0;
    for (uint32_t position = 0; position < rows->rows->len; position++) {
        const Row *row = row_at(rows, position);
        if (row->state == ROW_COLD || (row->state == ROW_RELEASED && !entry_at(rows, position)->tracked))
            continue;
        bytes_s[count] = row->state == ROW_HOT ? median_bytes_s(rows, row) : entry_at(rows, position)->bytes_s.value;
        keys_s[count] = bytes_s[count] / request_bytes(rows, row);
        count++;
    }
    double most_bytes_s[PEERS_BEFORE_THRESHOLDS_RISE] = { 0 };
    double most_keys_s[PEERS_BEFORE_THRESHOLDS_RISE] = { 0 };
    gsl_sort_largest(most_bytes_s, MIN(count, PEERS_BEFORE_THRESHOLDS_RISE), bytes_s, 1, count);
    gsl_sort_largest(most_keys_s, MIN(count, PEERS_BEFORE_THRESHOLDS_RISE), keys_s, 1, count);
    static const int ranks[] = { TENTH, PEERS_BEFORE_THRESHOLDS_RISE };
    double loads[G_N_ELEMENTS(ranks)][DIMS];
    for (size_t i = 0; i < G_N_ELEMENTS(ranks); i++) {
        hot_cache_loads(pd, most_keys_s[ranks[i] - 1], 1, rows->flow, loads[i]);
        loads[i][DIM_BYTE] = most_bytes_s[ranks[i] - 1];
        for (Dimension dim = 0; dim < DIMS; dim++)
            loads[i][dim] = rint(loads[i][dim]);
    }
    return hot_cache_set_thresholds(pd, hot_cache_list_id(rows->store, rows->flow), count, loads[0], loads[1]);
}

bool hot_rows_report(HotRows *rows)
{
    bool stepped = rows->needs_review && rows->rows->len > 0 && review(rows);
    rows->steps = (rows->steps << 1 | stepped) & ((1U << MEDIAN_WINDOW) - 1);
    rows->reports++;
    bool changed = false;
    for (uint32_t position = rows->rows->len, left = rows->released; left > 0;) {
        if (row_at(rows, --position)->state != ROW_RELEASED)
            continue;
        left--;
        changed |= report_released(rows, position);
    }
    bool medians_stepped = rows->steps >> (MAJORITY - 1) & 1;
    /* Of the sums, only those of led writes read the entries' loads and counts. */
    rows->is_summed &= rows->flow == READS || !(changed || medians_stepped);
    rows->needs_review = (rows->loads_changed || medians_stepped) && update_thresholds(rows);
    rows->loads_changed = false;
    return changed || rows->steps != 0 || rows->needs_review;
}

PeerSums hot_rows_sum(const HotRows *rows)
{
    PeerSums sums = { 0 };
    for (uint32_t position = 0; position < rows->rows->len; position++) {
        const Row *row = row_at(rows, position);
        double keys_s = followed_bytes_s(rows, row) / request_bytes(rows, row);
        sums.bytes_s += followed_bytes_s(rows, row);
        sums.keys_s += keys_s;
        if (rows->flow == READS)
            continue;
        const HotPeerStat *released = row->state == ROW_RELEASED ? entry_at(rows, position) : NULL;
        if (released ? released->leader != rows->store : !row->leads)
            continue;
        sums.led_keys_s += keys_s;
        double loads[DIMS] = { 0 };
        if (row->state == ROW_HOT)
            hot_cache_loads(rows->rates->pd, median_bytes_s(rows, row), request_bytes(rows, row), WRITES, loads);
        else if (released && hot_cache_is_visible(released))
            memcpy(loads, released->loads, sizeof loads);
        for (Dimension dim = 0; dim < DIMS; dim++)
            sums.led[dim] += rint(loads[dim]);
    }
    return sums;
}
