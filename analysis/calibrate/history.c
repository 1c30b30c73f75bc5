#include "analysis/calibrate/history.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>

#include "sim/util/each.h"
#include "sim/util/ids.h"

/* Where the limit sets the pace, a real recovery's pauses add up to its whole time or more. */
#define LEAST_PAUSED_SHARE 0.1
/* A limiter lets the first chunks through at once. */
#define BURST_BYTES MIB
#define LEAST_TIME_S 1e-3

/* The latest say most about today's cluster, and more would only slow the fit. */
enum { MOST_TIMED_PER_CLASS = 300, LEAST_FOR_MEDIAN = 3, LEAST_WITHOUT_REPLAY = 8 };

double median_of(GArray *numbers, unsigned least)
{
    return numbers->len < least ? NAN : gsl_stats_median((double *)numbers->data, 1, numbers->len);
}

static double mean_compression(const Scenario *scenario)
{
    double bytes = 0, stored = 0;
    for (const DataSpec *data = scenario->data; data < scenario->data + scenario->data_count; data++) {
        size_t rows = MAX(data->size_bytes.count, data->compression.count);
        for (size_t i = 0; i < rows && data->size_bytes.count > 0; i++) {
            double size =
                data->size_bytes.items[i % data->size_bytes.count] * data->naming.count * data->shards / (double)rows;
            bytes += size;
            stored += size * (data->compression.count ? data->compression.items[i % data->compression.count] : 1);
        }
    }
    return stored > 0 ? stored / bytes : 1;
}

static void pass(Route *route, LinkId link)
{
    route->links[route->count++] = link;
}

static void lay_routes(const Fleet *fleet, PastCopy *copy)
{
    const FleetNode *source = copy->source, *target = copy->target;
    copy->stage_count = source && fleet->model->apply_rate_key ? 2 : 1;
    Route *last = &copy->stages[copy->stage_count - 1];
    pass(last, target->links[PACE_LIMIT]);
    pass(last, target->links[PACE_WRITE]);
    if (!source || source == target)
        return;
    pass(copy->stages, source->links[PACE_LIMIT]);
    pass(copy->stages, source->links[PACE_READ]);
    for (size_t level = 0; copy->record->source && level < SCENARIO_MAX_UPLINKS; level++) {
        LinkId out = source->uplinks[level], in = target->uplinks[level];
        if (out != in && out != LINK_NONE)
            pass(last, out);
        if (out != in && in != LINK_NONE)
            pass(last, in + 1);
    }
}

static const FleetNode *node_of(History *history, const char *name)
{
    bool is_new = !g_hash_table_contains(history->fleet->nodes, name);
    const FleetNode *node = fleet_node(history->fleet, name);
    if (is_new)
        g_ptr_array_add(history->strangers, (char *)node->name);
    return node;
}

static void add_copy(History *history, const Recovery *record)
{
    PastCopy copy = { .record = record,
                      .target = node_of(history, record->target),
                      .start_s = record->start_s,
                      .time_s = fmax(record->time_s - (isnan(record->replay_s) ? 0 : record->replay_s), LEAST_TIME_S),
                      .bytes = record->bytes * history->compression };
    if (record->origin == FROM_PEER)
        copy.source = record->source ? node_of(history, record->source)
                                     : fleet_likely_sender(history->fleet, copy.target, record->leaving);
    bool is_placed = copy.source && copy.source->node_class != ID_NONE && copy.target->node_class != ID_NONE;
    double paused_s = record->source_throttle_s + record->target_throttle_s;
    copy.throttle = isnan(paused_s)                               ? THROTTLE_UNTOLD
                    : paused_s > LEAST_PAUSED_SHARE * copy.time_s ? THROTTLE_PAUSED
                                                                  : THROTTLE_IDLE;
    copy.apply_s = is_placed ? copy.bytes / history->fleet->classes[copy.target->node_class].apply_bytes_s : 0;
    copy.is_timed = record->is_done && is_placed;
    RecordCounts *counts = &history->counts;
    ++*(copy.is_timed      ? &counts->timed
        : !record->is_done ? &counts->unfinished
        : !copy.source     ? &counts->restored
                           : &counts->unplaced);
    lay_routes(history->fleet, &copy);
    g_array_append_val(history->copies, copy);
}

static void take_records(History *history, const Recoveries *recoveries)
{
    g_autoptr(GArray) small_s = g_array_new(FALSE, FALSE, sizeof(double));
    g_autoptr(GArray) local_s = g_array_new(FALSE, FALSE, sizeof(double));
    EACH_ITEM (recoveries->list, const Recovery, record) {
        if (isnan(record->bytes)) {
            history->counts.unsized++;
        } else if (record->origin == FROM_OWN_DISK || record->bytes < LEAST_TIMED_BYTES) {
            history->counts.small++;
            if (record->is_done && record->replay_s == 0 && record->origin != FROM_REPOSITORY)
                g_array_append_val(record->origin == FROM_PEER && record->bytes > 0 ? small_s : local_s,
                                   record->time_s);
        } else if (isnan(record->start_s)) {
            history->counts.undated++;
        } else {
            add_copy(history, record);
        }
    }
    history->small_copy_s = median_of(small_s, LEAST_FOR_MEDIAN);
    history->local_s = median_of(local_s, LEAST_FOR_MEDIAN);
}

static int compare_starts(const void *a, const void *b)
{
    return ORDER_OF(((const PastCopy *)a)->start_s, ((const PastCopy *)b)->start_s);
}

static void choose_timed(History *history)
{
    RecordCounts *counts = &history->counts;
    unsigned without_replay[FLEET_MOST_CLASSES] = { 0 }, timed[FLEET_MOST_CLASSES] = { 0 };
    EACH_ITEM (history->copies, const PastCopy, copy)
        if (copy->is_timed && !isnan(copy->record->replay_s))
            without_replay[copy->target->node_class]++;
    for (unsigned i = history->copies->len; i-- > 0;) {
        PastCopy *copy = &g_array_index(history->copies, PastCopy, i);
        if (!copy->is_timed)
            continue;
        uint32_t class = copy->target->node_class;
        bool replays = isnan(copy->record->replay_s);
        unsigned *left_out = replays && without_replay[class] >= LEAST_WITHOUT_REPLAY ? &counts->replaying
                             : ++timed[class] > MOST_TIMED_PER_CLASS                  ? &counts->older
                                                                                      : NULL;
        history->includes_replay |= replays && !left_out;
        if (left_out) {
            copy->is_timed = false;
            counts->timed--;
            ++*left_out;
        }
    }
}

/* Keeps the copies that run beside a timed one, and counts time from the first. */
static void drop_bystanders(History *history)
{
    GArray *copies = history->copies;
    g_autofree double *next_timed_s = g_new(double, copies->len + 1);
    next_timed_s[copies->len] = INFINITY;
    for (unsigned i = copies->len; i-- > 0;) {
        const PastCopy *copy = &g_array_index(copies, PastCopy, i);
        next_timed_s[i] = copy->is_timed ? copy->start_s : next_timed_s[i + 1];
    }
    unsigned kept = 0;
    double timed_until_s = 0, first_s = NAN;
    for (unsigned i = 0; i < copies->len; i++) {
        PastCopy copy = g_array_index(copies, PastCopy, i);
        double end_s = copy.start_s + copy.time_s;
        timed_until_s = copy.is_timed ? fmax(timed_until_s, end_s) : timed_until_s;
        if (copy.start_s >= timed_until_s && end_s < next_timed_s[i])
            continue;
        first_s = fmin(first_s, copy.start_s);
        copy.start_s -= first_s;
        g_array_index(copies, PastCopy, kept++) = copy;
    }
    g_array_set_size(copies, kept);
}

/* A stretch in which a link was never idle. */
typedef struct {
    double start_s, end_s, bytes;
} Stretch;

static void weigh(Evidence *evidence, Stretch *stretch, const PastCopy *copy, unsigned rank, double passes)
{
    double time_s = copy->time_s + copy->record->rounding_s, bytes = fmax(copy->bytes - BURST_BYTES, 0);
    if (copy->start_s > stretch->end_s)
        *stretch = (Stretch){ .start_s = copy->start_s };
    stretch->end_s = fmax(stretch->end_s, copy->start_s + time_s);
    stretch->bytes += bytes;
    double rate = fmax(stretch->bytes / (stretch->end_s - stretch->start_s), passes * bytes / time_s);
    g_array_append_vals(evidence->proofs, &(Proof){ rate, rank }, 1);
    evidence->least_bytes_s = fmax(evidence->least_bytes_s, rate);
    evidence->guess_bytes_s = fmax(evidence->guess_bytes_s, fmax(rate, copy->stage_count * copy->bytes / time_s));
    evidence->copies[copy->throttle]++;
}

static void gather_evidence(History *history)
{
    const Fleet *fleet = history->fleet;
    g_autofree Stretch *stretches = g_new0(Stretch, fleet->link_paces->len);
    for (uint32_t pace = 0; pace < fleet->pace_count; pace++)
        history->evidence[pace].proofs = arena_array(fleet->arena, sizeof(Proof));
    unsigned rank = 0;
    EACH_ITEM (history->copies, const PastCopy, copy) {
        for (const Route *route = copy->stages; copy->is_timed && route < copy->stages + copy->stage_count; route++) {
            for (const LinkId *link = route->links; link < route->links + route->count; link++) {
                uint32_t pace = ids_at(fleet->link_paces, *link);
                bool is_limit = pace_kind(fleet, pace) == PACE_LIMIT;
                bool passes_at_each_stage = is_limit && copy->source->node_class == copy->target->node_class;
                Evidence *evidence = &history->evidence[pace];
                bool is_guessed = !copy->record->source && route == copy->stages;
                weigh(evidence, is_guessed ? &(Stretch){ .end_s = -1 } : &stretches[*link], copy, rank,
                      passes_at_each_stage ? copy->stage_count : 1);
                if (!is_limit || copy->throttle != THROTTLE_PAUSED)
                    continue;
                bool is_target = *link == copy->target->links[PACE_LIMIT];
                double paused_s = is_target ? copy->record->target_throttle_s : copy->record->source_throttle_s;
                evidence->paused_share +=
                    (paused_s / copy->time_s - evidence->paused_share) / evidence->copies[THROTTLE_PAUSED];
            }
        }
        rank += copy->is_timed;
    }
}

History *history_new(Fleet *fleet, const Recoveries *recoveries)
{
    History *history = arena_alloc(fleet->arena, 1, sizeof *history);
    *history =
        (History){ .fleet = fleet,
                   .copies = arena_array(fleet->arena, sizeof(PastCopy)),
                   .strangers = arena_list(fleet->arena),
                   .has_exact_sizes = !recoveries->format->counts_region_sizes,
                   .compression = recoveries->format->counts_region_sizes ? mean_compression(fleet->scenario) : 1 };
    take_records(history, recoveries);
    g_array_sort(history->copies, compare_starts);
    choose_timed(history);
    drop_bystanders(history);
    gather_evidence(history);
    return history;
}
