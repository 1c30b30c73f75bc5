#include "models/pd/fast/hot/hot_rows.h"

#include "sim/util/repeated_sum.h"

typedef enum {
    ROW_RELEASED,
    ROW_COLD, /* not tracked, and under the thresholds */
    ROW_HOT,  /* tracked and warm, with its counts at their highest */
} RowState;

typedef struct {
    RateId rate;
    uint8_t state; /* RowState */
    bool leads;    /* unless it is released */
} Row;

typedef struct {
    Row row; /* any of them */
    uint32_t count;
} Group;

HotRows hot_rows_new(const HotRates *rates, NodeId store)
{
    return (HotRows){ .rates = rates,
                      .store = store,
                      .rows = g_array_new(FALSE, FALSE, sizeof(Row)),
                      .groups = g_array_new(FALSE, FALSE, sizeof(Group)) };
}

void hot_rows_clear(HotRows *rows)
{
    g_array_unref(rows->rows);
    g_array_unref(rows->groups);
}

static Row *row_at(const HotRows *rows, uint32_t position)
{
    return &g_array_index(rows->rows, Row, position);
}

static const StoreHotPeers *list_of(const HotRows *rows)
{
    return hot_cache_list(rows->rates->pd, rows->store, rows->rates->flow);
}

static HotPeerStat *entry_at(const HotRows *rows, uint32_t position)
{
    return hot_cache_entry_mut(rows->rates->pd, ids_at(list_of(rows)->entries, position));
}

static void count_row(HotRows *rows, const Row *row, int change)
{
    rows->groups->len = 0;
    rows->released += row->state == ROW_RELEASED ? (uint32_t)change : 0;
    rows->cold += row->state == ROW_COLD ? (uint32_t)change : 0;
}

static void set_state(HotRows *rows, Row *row, RowState state)
{
    count_row(rows, row, -1);
    row->state = (uint8_t)state;
    count_row(rows, row, 1);
}

void hot_rows_note_entry(HotRows *rows, const HotPeerStat *stat, RateId rate, unsigned how)
{
    if (how & HOT_ADDED) {
        Row row = { .rate = rate, .state = ROW_RELEASED };
        g_array_append_val(rows->rows, row);
        count_row(rows, &row, 1);
    } else if (how & HOT_REMOVED) {
        count_row(rows, row_at(rows, stat->position), -1);
        g_array_remove_index_fast(rows->rows, stat->position);
    }
    rows->loads_changed |= (how & HOT_TRACKED) != 0;
    rows->is_summed = rows->is_led_summed = false;
}

static void write_back(const HotRows *rows, uint32_t position)
{
    const Row *row = row_at(rows, position);
    if (row->state != ROW_HOT)
        return;
    const HotRate *rate = hot_rate_of(rows->rates, row->rate);
    HotPeerStat *stat = entry_at(rows, position);
    uint32_t samples = hot_rate_samples(rows->rates, rate);
    bool is_full = samples >= MEDIAN_WINDOW;
    if (is_full && stat->bytes_s.repeats >= MEDIAN_WINDOW && stat->bytes_s.value == rate->bytes_s)
        return;
    stat->bytes_s = median_filled(is_full ? rate->bytes_s : rate->old_bytes_s);
    for (uint32_t i = 0; !is_full && i < samples; i++)
        median_add(&stat->bytes_s, rate->bytes_s);
    hot_cache_round_loads(rows->rates->pd, stat, hot_rate_request_bytes(rows->rates, rate));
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
    entry_at(rows, position)->followed_bytes_s = hot_rate_of(rows->rates, row->rate)->bytes_s;
    set_state(rows, row, ROW_RELEASED);
}

static bool leads(const HotRows *rows, uint32_t position)
{
    const Row *row = row_at(rows, position);
    return row->state == ROW_RELEASED ? entry_at(rows, position)->leader == rows->store : row->leads;
}

static const Group *group_at(const HotRows *rows, uint32_t index)
{
    return &g_array_index(rows->groups, Group, index);
}

/* False if the rows have to be taken one by one. */
static bool group_rows(HotRows *rows)
{
    const HotRates *rates = rows->rates;
    if (!rates->has_kinds || rows->released > 0 || rows->rows->len == 0)
        return false;
    if (rows->groups->len > 0 && rows->kinds_version == rates->kinds_version)
        return true;
    enum { STATES = 4 }; /* hot or cold, leading or not */
    size_t kinds = ids_at(rates->kinds, rates->kinds->len - 1) + 1;
    g_autofree uint32_t *places = g_new0(uint32_t, kinds * STATES); /* one more than the group's index */
    g_array_set_size(rows->groups, 0);
    for (uint32_t position = 0; position < rows->rows->len; position++) {
        const Row *row = row_at(rows, position);
        uint32_t *place =
            &places[ids_at(rates->kinds, row->rate) * STATES + (row->state == ROW_HOT ? 2U : 0U) + row->leads];
        if (*place == 0)
            *place = g_array_append_vals(rows->groups, &(Group){ .row = *row }, 1)->len;
        g_array_index(rows->groups, Group, *place - 1).count++;
    }
    rows->kinds_version = rates->kinds_version;
    return true;
}

/* False unless all rows have the same rate: otherwise their order decides how the sums round. */
static bool sum_equal_rates(HotRows *rows)
{
    if (!group_rows(rows))
        return false;
    const HotRate *first = hot_rate_of(rows->rates, group_at(rows, 0)->row.rate);
    uint32_t led = 0;
    for (uint32_t i = 0; i < rows->groups->len; i++) {
        const Group *group = group_at(rows, i);
        const HotRate *rate = hot_rate_of(rows->rates, group->row.rate);
        if (rate->bytes_s != first->bytes_s || rate->keys_s != first->keys_s)
            return false;
        led += rows->rates->flow == WRITES && group->row.leads ? group->count : 0;
    }
    rows->sums.bytes_s = repeated_sum(first->bytes_s, rows->rows->len);
    rows->sums.keys_s = repeated_sum(first->keys_s, rows->rows->len);
    rows->sums.led_keys_s = repeated_sum(first->keys_s, led);
    rows->least_bytes_s = first->bytes_s;
    return true;
}

/* A factor of 0 or 1 stands for a branch that no processor could predict. */
static void sum_rates(HotRows *rows)
{
    rows->is_summed = true;
    if (sum_equal_rates(rows))
        return;
    PeerSums sums = rows->sums;
    sums.bytes_s = sums.keys_s = sums.led_keys_s = 0;
    double least_bytes_s = INFINITY;
    for (uint32_t position = 0; position < rows->rows->len; position++) {
        const HotRate *rate = hot_rate_of(rows->rates, row_at(rows, position)->rate);
        sums.bytes_s += rate->bytes_s;
        sums.keys_s += rate->keys_s;
        least_bytes_s = MIN(least_bytes_s, rate->bytes_s);
        if (rows->rates->flow == WRITES)
            sums.led_keys_s += rate->keys_s * leads(rows, position);
    }
    rows->sums = sums;
    rows->least_bytes_s = least_bytes_s;
}

static void set_led_writes(HotRows *rows, double bytes_s, double keys_s)
{
    hot_cache_loads(rows->rates->pd, keys_s, 1, WRITES, rows->sums.led);
    rows->sums.led[DIM_BYTE] = bytes_s;
}

/* These are whole numbers, so their order does not matter. */
static void sum_led_groups(HotRows *rows)
{
    double bytes_s = 0;
    double keys_s = 0;
    for (uint32_t i = 0; i < rows->groups->len; i++) {
        const Group *group = group_at(rows, i);
        const HotRate *rate = hot_rate_of(rows->rates, group->row.rate);
        if (group->row.state == ROW_HOT && group->row.leads) {
            bytes_s += group->count * rint(hot_rate_median_bytes_s(rows->rates, rate));
            keys_s += group->count * rint(hot_rate_median_keys_s(rows->rates, rate));
        }
    }
    set_led_writes(rows, bytes_s, keys_s);
}

static void sum_led_rows(HotRows *rows)
{
    const HotRates rates = *rows->rates;
    g_autofree RateId *led = g_new(RateId, rows->rows->len + 1);
    uint32_t count = 0;
    double bytes_s = 0;
    double keys_s = 0;
    for (uint32_t position = 0, end = rows->rows->len; position < end; position++) {
        const Row row = *row_at(rows, position);
        led[count] = row.rate;
        count += (row.state == ROW_HOT) & row.leads;
        if (row.state == ROW_RELEASED && leads(rows, position) && hot_cache_is_visible(entry_at(rows, position))) {
            bytes_s += entry_at(rows, position)->loads[DIM_BYTE];
            keys_s += entry_at(rows, position)->loads[DIM_KEY];
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        bytes_s += rint(hot_rate_median_bytes_s(&rates, hot_rate_of(&rates, led[i])));
        keys_s += rint(hot_rate_median_keys_s(&rates, hot_rate_of(&rates, led[i])));
    }
    set_led_writes(rows, bytes_s, keys_s);
}

PeerSums hot_rows_sum(HotRows *rows)
{
    if (!rows->is_summed)
        sum_rates(rows);
    if (!rows->is_led_summed && rows->rates->flow == WRITES) {
        if (group_rows(rows))
            sum_led_groups(rows);
        else
            sum_led_rows(rows);
    }
    rows->is_led_summed = true;
    return rows->sums;
}

static void release_unsteady(HotRows *rows)
{
    const HotRates *rates = rows->rates;
    const double *thresholds = list_of(rows)->thresholds;
    bool is_up = node_is_up(rates->pd->cluster, rows->store);
    if (!rows->is_summed)
        sum_rates(rows);
    if (is_up && rows->cold == 0 && rows->least_bytes_s >= thresholds[DIM_BYTE])
        return;
    for (uint32_t position = 0; position < rows->rows->len; position++) {
        const Row *row = row_at(rows, position);
        const HotRate *rate = hot_rate_of(rates, row->rate);
        double request_bytes = hot_rate_request_bytes(rates, rate);
        bool warm = is_up && hot_cache_reaches(rates->pd, rate->bytes_s, request_bytes, rates->flow, thresholds);
        if (row->state == ROW_HOT ? !warm
                                  : warm || !hot_cache_reaches(rates->pd, rate->bytes_s, request_bytes, rates->flow,
                                                               hot_least_thresholds[rates->flow]))
            hot_rows_release(rows, position);
    }
}

static bool has_new_step(const HotRows *rows)
{
    for (uint32_t position = 0; position < rows->rows->len; position++) {
        const HotRate *rate = hot_rate_of(rows->rates, row_at(rows, position)->rate);
        if (row_at(rows, position)->state == ROW_HOT && hot_rate_samples(rows->rates, rate) == 0 &&
            rate->bytes_s != rate->old_bytes_s)
            return true;
    }
    return false;
}

void hot_rows_review(HotRows *rows)
{
    if (rows->needs_review)
        release_unsteady(rows);
    bool steps = rows->has_new_loads && has_new_step(rows);
    rows->has_new_loads = false;
    rows->steps = (rows->steps << 1 | steps) & ((1U << MEDIAN_WINDOW) - 1);
}

/* An entry that the rule's report leaves as it was is steady, and its row takes over. */
static bool report_released(HotRows *rows, uint32_t position)
{
    Row *row = row_at(rows, position);
    HotPeerStat *stat = entry_at(rows, position);
    uint32_t count = rows->rows->len;
    stat->followed_bytes_s = hot_rate_of(rows->rates, row->rate)->bytes_s;
    bool changed =
        hot_cache_report_entry(rows->rates->pd, ids_at(list_of(rows)->entries, position), &rows->loads_changed);
    if (changed || rows->rows->len < count)
        return changed;
    set_state(rows, row, stat->tracked ? ROW_HOT : ROW_COLD);
    row->leads = stat->leader == rows->store;
    return false;
}

/* Rounding keeps the order of loads, and queries and CPU rise with keys, so two rankings serve all dimensions. */
typedef struct {
    double bytes_s[PEERS_BEFORE_THRESHOLDS_RISE], keys_s[PEERS_BEFORE_THRESHOLDS_RISE];
    uint32_t count;
    uint32_t depth; /* the lowest rank that can be read */
} Ranking;

/* Enters the load `count` times. `highest` is in falling order. */
static inline void rank(const Ranking *ranking, double *highest, double load, uint32_t count)
{
    uint32_t end = ranking->depth;
    if (load <= highest[end - 1])
        return;
    uint32_t place = MIN(end, ranking->count);
    for (; place > 0 && load > highest[place - 1]; place--)
        if (place - 1 + count < end)
            highest[place - 1 + count] = highest[place - 1];
    for (end = MIN(end, place + count); place < end; place++)
        highest[place] = load;
}

static inline void rank_peers(Ranking *ranking, double bytes_s, double keys_s, uint32_t count)
{
    rank(ranking, ranking->bytes_s, bytes_s, count);
    rank(ranking, ranking->keys_s, keys_s, count);
    ranking->count += count;
}

static inline void rank_hot_rows(Ranking *ranking, const HotRates *rates, const HotRate *rate, uint32_t count)
{
    rank_peers(ranking, hot_rate_median_bytes_s(rates, rate), hot_rate_median_keys_s(rates, rate), count);
}

static void rank_groups(const HotRows *rows, Ranking *ranking)
{
    for (uint32_t i = 0; i < rows->groups->len; i++) {
        const Group *group = group_at(rows, i);
        if (group->row.state == ROW_HOT)
            rank_hot_rows(ranking, rows->rates, hot_rate_of(rows->rates, group->row.rate), group->count);
    }
}

static void rank_rows(const HotRows *rows, Ranking *ranking)
{
    const HotRates rates = *rows->rates;
    for (uint32_t position = 0; position < rows->rows->len; position++) {
        const Row *row = row_at(rows, position);
        const HotRate *rate = hot_rate_of(&rates, row->rate);
        if (row->state == ROW_HOT) {
            rank_hot_rows(ranking, &rates, rate, 1);
        } else if (row->state == ROW_RELEASED && entry_at(rows, position)->tracked) {
            double bytes_s = entry_at(rows, position)->bytes_s.value;
            rank_peers(ranking, bytes_s, bytes_s / hot_rate_request_bytes(&rates, rate), 1);
        }
    }
}

static bool update_thresholds(HotRows *rows)
{
    const HotRates rates = *rows->rates;
    bool may_rise = rows->rows->len - rows->cold >= PEERS_BEFORE_THRESHOLDS_RISE;
    Ranking most = { .depth = may_rise ? PEERS_BEFORE_THRESHOLDS_RISE : TENTH };
    if (group_rows(rows))
        rank_groups(rows, &most);
    else
        rank_rows(rows, &most);
    static const int ranks[] = { TENTH, PEERS_BEFORE_THRESHOLDS_RISE };
    double loads[G_N_ELEMENTS(ranks)][DIMS];
    for (size_t i = 0; i < G_N_ELEMENTS(ranks); i++) {
        hot_cache_loads(rates.pd, most.keys_s[ranks[i] - 1], 1, rates.flow, loads[i]);
        loads[i][DIM_BYTE] = most.bytes_s[ranks[i] - 1];
        for (Dimension dim = 0; dim < DIMS; dim++)
            loads[i][dim] = rint(loads[i][dim]);
    }
    return hot_cache_set_thresholds(rates.pd, hot_cache_list_id(rows->store, rates.flow), most.count, loads[0],
                                    loads[1]);
}

bool hot_rows_report(HotRows *rows)
{
    bool changed = false;
    for (uint32_t position = rows->rows->len, left = rows->released; left > 0;) {
        if (row_at(rows, --position)->state != ROW_RELEASED)
            continue;
        left--;
        changed |= report_released(rows, position);
    }
    bool medians_stepped = rows->steps >> (MEDIAN_MAJORITY - 1) & 1;
    rows->is_led_summed &= !changed && !medians_stepped;
    rows->needs_review = (rows->loads_changed || medians_stepped) && update_thresholds(rows);
    rows->loads_changed = false;
    return changed || rows->steps != 0 || rows->needs_review;
}
