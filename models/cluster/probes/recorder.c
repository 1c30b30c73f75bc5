#include "models/cluster/probes/recorder.h"

#include "models/cluster/probes/bounds.h"
#include "models/cluster/probes/cycle.h"
#include "models/cluster/probes/final_state.h"
#include "models/cluster/probes/loss.h"
#include "models/cluster/probes/series.h"
#include "models/cluster/probes/utilization.h"
#include "models/cluster/probes/watermarks.h"
#include "models/cluster/state/data.h"
#include "models/cluster/state/node.h"
#include "models/cluster/state/tiers.h"

struct Recorder {
    bool keep_history, closed;
    Series series;
    SimTime first_event_ns, last_event_ns, last_copy_ns;
    SimTime missing_since_ns, repairing_since_ns; /* the second leaves out lost shards; SIM_NEVER while none is */
    uint64_t needed_moves;
    const char *hold;
    uint32_t hold_tally, hold_limit; /* its places among the holds and the limits; RECORD_NONE until looked up */
    bool hold_sets_pace;
    bool caveats[CAVEATS];
};

static uint32_t tally_for(Record *record, GArray *tallies, const char *name)
{
    for (uint32_t i = 0; i < tallies->len; i++)
        if (g_str_equal(g_array_index(tallies, Tally, i).name, name))
            return i;
    Tally tally = { .name = g_string_chunk_insert_const(record->texts, name) };
    g_array_append_val(tallies, tally);
    return tallies->len - 1;
}

static void add_to_tally(GArray *tallies, uint32_t index, double amount)
{
    g_array_index(tallies, Tally, index).amount += amount;
}

Recorder *recorder_new(Cluster *cluster, bool keep_history)
{
    Recorder *recorder = g_new(Recorder, 1);
    *recorder = (Recorder){ .keep_history = keep_history,
                            .first_event_ns = SIM_NEVER,
                            .missing_since_ns = SIM_NEVER,
                            .repairing_since_ns = SIM_NEVER };
    cluster->record->totals.first_loss_s = NAN;
    series_start(&recorder->series);
    const char *const hardware[] = { [LIMIT_DISK] = "disk", [LIMIT_NIC] = "nic", [LIMIT_UPLINK] = "uplink" };
    for (size_t i = 0; i < G_N_ELEMENTS(hardware); i++)
        recorder_limit(cluster, hardware[i]);
    return recorder;
}

void recorder_free(Recorder *recorder)
{
    g_free(recorder);
}

uint32_t recorder_limit(Cluster *cluster, const char *name)
{
    return tally_for(cluster->record, cluster->record->limits, name);
}

void recorder_know_label(Cluster *cluster, const char *key)
{
    tally_for(cluster->record, cluster->record->crossing_bytes, key);
}

bool recorder_wants_reasons(const Cluster *cluster)
{
    return cluster->recorder->keep_history && !cluster->recorder->closed;
}

const char *recorder_reason(Cluster *cluster, const char *format, ...)
{
    if (!recorder_wants_reasons(cluster))
        return "";
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return g_string_chunk_insert_const(cluster->record->texts, text);
}

void recorder_mark(Cluster *cluster, LogEntryKind kind, const char *format, ...)
{
    const Recorder *recorder = cluster->recorder;
    bool always = kind == MARK_FINDING || (kind == MARK_REFUSAL && !recorder->closed);
    if (!always && !recorder_wants_reasons(cluster))
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    LogEntry mark = { recorder->closed ? cluster->record->totals.end_s : sim_seconds(cluster_now(cluster)), kind,
                      record_text(cluster->record, text) };
    g_array_append_val(cluster->record->marks, mark);
    cluster->record->totals.refused += kind == MARK_REFUSAL;
}

bool recorder_is_open(const Cluster *cluster)
{
    return cluster->begun && !cluster->recorder->closed;
}

bool recorder_first_caveat(Cluster *cluster, Caveat caveat)
{
    if (!recorder_is_open(cluster) || cluster->recorder->caveats[caveat])
        return false;
    cluster->recorder->caveats[caveat] = true;
    return true;
}

void recorder_count(Cluster *cluster, uint64_t *total)
{
    *total += recorder_is_open(cluster);
}

void recorder_needed_moves(Cluster *cluster, uint32_t count)
{
    cluster->recorder->needed_moves += count;
}

void recorder_disk_share(Cluster *cluster, NodeId node, double share)
{
    if (cluster->recorder->closed)
        return;
    cluster->record->totals.peak_disk = MAX(cluster->record->totals.peak_disk, share);
    RecordTier *tier = tier_of(cluster, cluster_node(cluster, node));
    if (tier)
        tier->peak_disk = MAX(tier->peak_disk, share);
    if (cluster->recorder->keep_history)
        series_note_disk(&cluster->recorder->series, cluster, cluster_node(cluster, node)->tier, share);
}

void recorder_crossing(Cluster *cluster, NodeId from, NodeId to, double bytes)
{
    GArray *tallies = cluster->record->crossing_bytes;
    for (uint32_t i = 0; !cluster->recorder->closed && i < tallies->len; i++) {
        const char *key = g_array_index(tallies, Tally, i).name;
        const char *here = node_label(cluster_node(cluster, from), key);
        if (here != node_label(cluster_node(cluster, to), key) || (!here && g_str_equal(key, "host")))
            add_to_tally(tallies, i, bytes);
    }
}

static void add_move(Cluster *cluster, ShardId shard, RecordMove move)
{
    move.end_s = sim_seconds(cluster_now(cluster));
    move.data = cluster_shard(cluster, shard)->data;
    move.shard = cluster_shard(cluster, shard)->number;
    if (cluster->recorder->keep_history)
        g_array_append_val(cluster->record->moves, move);
}

void recorder_transfer_ended(Cluster *cluster, const Transfer *transfer, bool finished)
{
    const TransferPlan *plan = &transfer->plan;
    Totals *totals = &cluster->record->totals;
    bool is_move = plan->purpose == PURPOSE_MOVE;
    if (cluster->recorder->closed ||
        (!is_move && plan->purpose != PURPOSE_REBUILD && (finished || transfer->sent_bytes == 0)))
        return;
    if (is_move || !finished)
        cycle_note_churn(cluster, plan->shard);
    if (is_move && finished)
        cycle_note_move(cluster, plan->shard, plan->leaving, plan->to);
    if (finished) {
        ++*(is_move ? &totals->moves : &totals->rebuilds);
        *(is_move ? &totals->moved_bytes : &totals->rebuilt_bytes) += transfer->sent_bytes;
        cluster->recorder->last_copy_ns = cluster_now(cluster);
    } else {
        totals->cancelled_bytes += transfer->sent_bytes;
    }
    MoveKind kind = is_move ? MOVE_RELOCATION : MOVE_REBUILD;
    add_move(cluster, plan->shard,
             (RecordMove){ .start_s = sim_seconds(transfer->start_ns),
                           .bytes = transfer->sent_bytes,
                           .from = is_move ? plan->leaving : plan->sender,
                           .to = plan->to,
                           .sender = plan->sender,
                           .kind = finished ? kind : MOVE_CANCELLED,
                           .reason = plan->reason });
}

void recorder_leader_change(Cluster *cluster, ShardId shard, NodeId from, NodeId to, const char *reason)
{
    if (cluster->recorder->closed)
        return;
    cluster->record->totals.leader_transfers++;
    cycle_note_churn(cluster, shard);
    add_move(cluster, shard,
             (RecordMove){ .start_s = sim_seconds(cluster_now(cluster)),
                           .from = from,
                           .to = to,
                           .sender = RECORD_NONE,
                           .kind = MOVE_LEADER,
                           .reason = reason });
}

void recorder_copy_dropped(Cluster *cluster, ShardId shard)
{
    if (!cluster->recorder->closed)
        cycle_note_churn(cluster, shard);
}

void recorder_hold(Cluster *cluster, const char *setting, bool sets_pace)
{
    if (cluster->recorder->hold != setting)
        cluster->recorder->hold_tally = cluster->recorder->hold_limit = RECORD_NONE;
    cluster->recorder->hold = setting;
    cluster->recorder->hold_sets_pace = sets_pace;
}

void recorder_rest(Cluster *cluster)
{
    cycle_begin_spell(cluster);
}

void recorder_event_began(Cluster *cluster)
{
    Recorder *recorder = cluster->recorder;
    recorder->last_event_ns = cluster_now(cluster);
    recorder->first_event_ns = MIN(recorder->first_event_ns, recorder->last_event_ns);
    recorder_rest(cluster);
}

/* Shares the time equally among the limits that bind a flow: the run waits for the one flow to a slow disk just as it
 * does for all the others together. Returns the one that binds most. */
static uint32_t book_pace(Cluster *cluster, double seconds)
{
    Recorder *recorder = cluster->recorder;
    Record *record = cluster->record;
    uint32_t bound[LINK_KINDS] = { 0 };
    uint32_t kinds = cluster->open_transfers > 0 ? MIN(record->limits->len, LINK_KINDS) : 0;
    uint32_t binding = 0;
    uint32_t most = 0;
    for (uint32_t kind = 0; kind < kinds; kind++) {
        bound[kind] = bandwidth_flows_bound_by(cluster->bandwidth, kind);
        /* Force merges are flows too, and only disks bind them. */
        if (kind == LIMIT_DISK)
            bound[kind] -= MIN(bound[kind], cluster->merging_nodes);
        binding += bound[kind] > 0;
        most = bound[kind] > bound[most] ? kind : most;
    }
    if (recorder->hold && recorder->hold_tally == RECORD_NONE)
        recorder->hold_tally = tally_for(record, record->holds, recorder->hold);
    if (recorder->hold)
        add_to_tally(record->holds, recorder->hold_tally, seconds);
    if (recorder->hold && (recorder->hold_sets_pace || binding == 0)) {
        if (recorder->hold_limit == RECORD_NONE)
            recorder->hold_limit = recorder_limit(cluster, recorder->hold);
        add_to_tally(record->limits, recorder->hold_limit, seconds);
        return recorder->hold_limit;
    }
    for (uint32_t kind = 0; kind < kinds; kind++)
        add_to_tally(record->limits, kind, bound[kind] > 0 ? seconds / binding : 0);
    return binding > 0 ? most : RECORD_NONE;
}

/* Follows a stretch of time during which something holds. Returns its length when it ends, and else 0. */
static double follow_stretch(SimTime *since_ns, SimTime now_ns, bool holds)
{
    double seconds = holds || *since_ns == SIM_NEVER ? 0 : sim_seconds(now_ns - *since_ns);
    *since_ns = holds ? MIN(*since_ns, now_ns) : SIM_NEVER;
    return seconds;
}

static void follow_recovery(Cluster *cluster, bool missing, bool repairing)
{
    Recorder *recorder = cluster->recorder;
    Totals *totals = &cluster->record->totals;
    double missing_s = follow_stretch(&recorder->missing_since_ns, cluster_now(cluster), missing);
    double repairing_s = follow_stretch(&recorder->repairing_since_ns, cluster_now(cluster), repairing);
    totals->recovery_s = MAX(totals->recovery_s, missing_s);
    totals->degraded_s += missing_s;
    totals->longest_recovery_s = MAX(totals->longest_recovery_s, repairing_s);
}

void recorder_end_instant(Cluster *cluster)
{
    bounds_end_instant(cluster);
    loss_end_instant(cluster);
    cycle_end_instant(cluster);
    follow_recovery(cluster, cluster->missing_copies > 0, cluster->missing_copies > cluster->lost_copies);
}

void recorder_pass_time(Cluster *cluster, SimTime to_ns)
{
    Recorder *recorder = cluster->recorder;
    if (!recorder->closed) {
        double seconds = sim_seconds(to_ns - cluster_now(cluster));
        cluster->record->totals.unavailable_s += cluster->unavailable_shards > 0 ? seconds : 0;
        cluster->record->totals.write_blocked_s += cluster->write_blocks > 0 ? seconds : 0;
        utilization_pass_time(cluster, seconds);
        watermarks_pass_time(cluster, to_ns);
        uint32_t limit = book_pace(cluster, seconds);
        if (recorder->keep_history)
            series_sample_until(&recorder->series, cluster, to_ns, limit);
    }
    queue_advance(cluster->queue, to_ns);
}

/* A run without a duration stands for all time after it too, so a sum that is still growing has no value. */
static void void_endless_sums(Cluster *cluster)
{
    Totals *totals = &cluster->record->totals;
    const struct {
        double *sum;
        bool grows;
    } sums[] = {
        { &totals->unavailable_s, cluster->unavailable_shards > 0 },
        { &totals->write_blocked_s, cluster->write_blocks > 0 },
        { &totals->degraded_s, cluster->missing_copies > 0 },
        { &totals->longest_recovery_s, cluster->missing_copies > cluster->lost_copies },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(sums); i++)
        if (sums[i].grows)
            *sums[i].sum = NAN;
    utilization_void_endless_sums(cluster);
}

void recorder_close(Cluster *cluster)
{
    Recorder *recorder = cluster->recorder;
    Totals *totals = &cluster->record->totals;
    totals->end_s = sim_seconds(cluster_now(cluster));
    totals->settle_s = sim_seconds(MAX(0, recorder->last_copy_ns - recorder->last_event_ns));
    SimTime start_ns = recorder->first_event_ns == SIM_NEVER ? 0 : recorder->first_event_ns;
    totals->finish_s = sim_seconds(MAX(0, recorder->last_copy_ns - start_ns));
    bool is_open_ended = cluster->scenario->duration_ns == SIM_NEVER;
    for (DataId id = 0; is_open_ended && cluster->open_transfers == 0 && id < cluster->data->len; id++)
        data_end_start(cluster, id);
    for (TransferId id = 0; id < cluster->transfers->len; id++) {
        const TransferPlan *plan = &cluster_transfer(cluster, id)->plan;
        recorder_crossing(cluster, plan->sender, plan->to, transfer_sending_bytes(cluster, id));
    }
    series_close(&recorder->series, cluster);
    final_state_take(cluster, recorder->keep_history);
    follow_recovery(cluster, false, false);
    if (cluster->missing_copies > 0 || !isnan(totals->first_loss_s))
        totals->recovery_s = NAN;
    utilization_measure(cluster);
    if (is_open_ended) {
        void_endless_sums(cluster);
        final_state_note_growth(cluster);
    }
    watermarks_close(cluster);
    bounds_close(cluster);
    uint64_t made = totals->moves + totals->rebuilds;
    totals->wasted_moves = made - MIN(made, recorder->needed_moves);
    recorder->closed = true;
}

void recorder_set_outcome(Cluster *cluster, Outcome outcome)
{
    Totals *totals = &cluster->record->totals;
    totals->outcome = outcome;
    if (outcome == OUTCOME_MOVING || outcome == OUTCOME_CYCLING)
        totals->settle_s = NAN;
    /* A job that is stuck would otherwise be the quickest. */
    if (outcome != OUTCOME_SETTLED)
        totals->finish_s = NAN;
}
