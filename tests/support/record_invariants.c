/* The part of invariants.h that reads a finished record. */
#include <math.h>

#include "tests/support/invariants.h"
#include "tests/support/sums.h"

static char *check_moves(const Record *record)
{
    const Totals *totals = &record->totals;
    double counts[MOVE_CANCELLED + 1] = { 0 };
    double bytes[MOVE_CANCELLED + 1] = { 0 };
    double last_end_s = 0;
    for (uint32_t i = 0; i < record->moves->len; i++) {
        const RecordMove *move = &g_array_index(record->moves, RecordMove, i);
        if (move->start_s > move->end_s || move->end_s < last_end_s || move->end_s > totals->end_s)
            return g_strdup_printf("move %u is out of order", i);
        last_end_s = move->end_s;
        counts[move->kind]++;
        bytes[move->kind] += move->bytes;
    }
    const Sum sums[] = {
        { "moves", (double)totals->moves, counts[MOVE_RELOCATION], 0 },
        { "rebuilds", (double)totals->rebuilds, counts[MOVE_REBUILD], 0 },
        { "leader transfers", (double)totals->leader_transfers, counts[MOVE_LEADER], 0 },
        { "moved bytes", totals->moved_bytes, bytes[MOVE_RELOCATION], 1 },
        { "rebuilt bytes", totals->rebuilt_bytes, bytes[MOVE_REBUILD], 1 },
        { "cancelled bytes", totals->cancelled_bytes, bytes[MOVE_CANCELLED], 1 },
    };
    return sums_fault("the totals", sums, G_N_ELEMENTS(sums));
}

static char *check_last_sample(const Record *record)
{
    const Sample *last = &g_array_index(record->samples, Sample, record->samples->len - 1);
    double received = 0;
    double copies = 0;
    for (uint32_t node = 0; node < last->node_count; node++) {
        received += last->nodes[node].received_bytes;
        copies += last->nodes[node].copies;
    }
    const Sum sums[] = {
        { "time", last->time_s, record->totals.end_s, 0 },
        { "bytes received", received, last->copied_bytes, 1 },
        { "copies", copies, record->placement->len, 0 },
    };
    char *fault = booking_fault(&record->totals, 0, last->copied_bytes);
    return fault ? fault : sums_fault("the last sample", sums, G_N_ELEMENTS(sums));
}

static char *check_ranges(const Record *record)
{
    const Totals *totals = &record->totals;
    double paced_s = 0;
    for (uint32_t i = 0; i < record->limits->len; i++)
        paced_s += g_array_index(record->limits, Tally, i).amount;
    bool is_settled = totals->outcome == OUTCOME_SETTLED;
    bool is_unfinished = !is_settled && totals->outcome != OUTCOME_STUCK;
    const struct {
        const char *name;
        double value, most;
        bool may_be_null;
    } figures[] = {
        { "recovery_time", totals->recovery_s, totals->end_s, true },
        { "settle_time", totals->settle_s, isnan(totals->finish_s) ? totals->end_s : totals->finish_s, is_unfinished },
        { "finish_time", totals->finish_s, totals->end_s, !is_settled },
        { "unavailable_time", totals->unavailable_s, totals->end_s, !is_settled },
        { "write_blocked_time", totals->write_blocked_s, totals->end_s, true },
        { "the time of all bottlenecks", paced_s, totals->end_s, false },
        { "peak_disk", totals->peak_disk, 1, false },
        { "peak_disk_io", totals->peak_disk_io, 1, false },
        { "disk_busy_time", totals->disk_busy_s, totals->peak_disk_io > 0.8 ? totals->end_s : 0,
          totals->peak_disk_io > 0.8 },
        { "nic_busy_time", totals->nic_busy_s, totals->peak_nic > 0.8 ? totals->end_s : 0, totals->peak_nic > 0.8 },
        { "peak_slowdown less 1", totals->peak_slowdown - 1, INFINITY, false },
        { "slow_time", totals->slow_s, totals->peak_slowdown > SLOWDOWN_SLOW ? totals->end_s : 0, !is_settled },
        { "longest_recovery", totals->longest_recovery_s, fmin(totals->degraded_s, totals->end_s), !is_settled },
        { "lost_shards", (double)totals->lost_shards, totals->shards_ever_lost, false },
        { "first_loss_time", totals->first_loss_s, totals->end_s,
          totals->shards_ever_lost + totals->quorum_lost_shards == 0 },
        { "least_moves", totals->least_moves, (double)totals->moves, false },
        { "least_recovery_time", totals->least_recovery_s, totals->recovery_s, isnan(totals->recovery_s) },
        { "wasted_moves", (double)totals->wasted_moves, (double)(totals->moves + totals->rebuilds), false },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(figures); i++)
        if (isnan(figures[i].value) ? !figures[i].may_be_null
                                    : figures[i].value < 0 || exceeds(figures[i].value, figures[i].most, 0))
            return g_strdup_printf("%s is %g, not between 0 and %g", figures[i].name, figures[i].value,
                                   figures[i].most);
    return NULL;
}

/* Nothing to say of a level in bytes, of one that an event may have moved, or where the peak may be on a node without
 * data. */
static char *check_watermarks(const Record *record)
{
    for (uint32_t i = 0; i < record->nodes->len; i++)
        if (!g_array_index(record->nodes, RecordNode, i).holds_data)
            return NULL;
    for (uint32_t i = 0; i < record->log->len; i++)
        if (g_str_has_prefix(g_array_index(record->log, LogEntry, i).text, "set:"))
            return NULL;
    double peak = record->totals.peak_disk;
    for (uint32_t i = 0; i < record->watermarks->len; i++) {
        const Watermark *mark = &g_array_index(record->watermarks, Watermark, i);
        if (isnan(mark->first_reached_s) ? peak > mark->share + 1e-6 : peak < mark->share - 1e-6)
            return g_strdup_printf("%s is reached at %g, but disks peak at %g", mark->name, mark->first_reached_s,
                                   peak);
    }
    return NULL;
}

static char *check_outcome(const Record *record)
{
    const Totals *totals = &record->totals;
    if (totals->outcome == OUTCOME_SETTLED &&
        ((isnan(totals->recovery_s) && isnan(totals->first_loss_s)) || totals->lost_shards > 0))
        return g_strdup("the run is settled, but a copy is missing");
    return NULL;
}

char *record_fault(const Record *record)
{
    static char *(*const checks[])(const Record *) = { check_moves, check_last_sample, check_ranges, check_watermarks,
                                                       check_outcome };
    char *fault = NULL;
    for (size_t i = 0; !fault && i < G_N_ELEMENTS(checks); i++)
        fault = checks[i](record);
    return fault;
}
