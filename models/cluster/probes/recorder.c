#include "models/cluster/probes/recorder.h"

#include "models/cluster/probes/bounds.h"
#include "models/cluster/probes/cycle.h"
#include "models/cluster/probes/final_state.h"
#include "models/cluster/probes/series.h"
#include "models/cluster/probes/utilization.h"
#include "models/cluster/probes/watermarks.h"
#include "models/cluster/state/arrival.h"
#include "models/cluster/state/data.h"
#include "models/cluster/state/log.h"
#include "models/cluster/state/node.h"
#include "models/cluster/state/tiers.h"

struct Recorder {
    Series series;
    SimTime first_event_ns, last_event_ns, last_copy_ns;
    SimTime missing_since_ns, repairing_since_ns; /* the second leaves out lost shards; SIM_NEVER while none is */
    SimTime last_listed_ns;                       /* when that event began, until no copy is missing; else SIM_NEVER */
    uint64_t needed_moves;
    const char *hold;
    uint32_t hold_tally, hold_limit; /* its places among the holds and the limits; RECORD_NONE until looked up */
    bool hold_sets_pace;
};

static void add_to_tally(GArray *tallies, uint32_t index, double amount)
{
    g_array_index(tallies, Tally, index).amount += amount;
}

Recorder *recorder_new(const Cluster *cluster)
{
    Recorder *recorder = g_new(Recorder, 1);
    *recorder = (Recorder){ .first_event_ns = SIM_NEVER,
                            .missing_since_ns = SIM_NEVER,
                            .repairing_since_ns = SIM_NEVER,
                            .last_listed_ns = SIM_NEVER };
    cluster->record->totals.first_loss_s = NAN;
    series_start(&recorder->series);
    const char *const hardware[] = { [LIMIT_DISK] = "disk", [LIMIT_NIC] = "nic", [LIMIT_UPLINK] = "uplink" };
    for (size_t i = 0; i < G_N_ELEMENTS(hardware); i++)
        log_tally(cluster->record, cluster->record->limits, hardware[i]);
    return recorder;
}

void recorder_free(Recorder *recorder)
{
    g_free(recorder);
}

static void count_needed_moves(const Cluster *cluster, ShardId shard)
{
    cluster->recorder->needed_moves += shard_displaced_copies(cluster, shard);
}

static void note_disk(const Cluster *cluster, NodeId node, double used_bytes)
{
    if (cluster->closed)
        return;
    double share = used_bytes / cluster_node(cluster, node)->spec->disk_capacity_bytes;
    cluster->record->totals.peak_disk = MAX(cluster->record->totals.peak_disk, share);
    RecordTier *tier = tier_of(cluster, cluster_node(cluster, node));
    if (tier)
        tier->peak_disk = MAX(tier->peak_disk, share);
    if (cluster->keeps_history)
        series_note_disk(&cluster->recorder->series, cluster, cluster_node(cluster, node)->tier, share);
}

static void book_crossing(const Cluster *cluster, NodeId from, NodeId to, double bytes)
{
    GArray *tallies = cluster->record->crossing_bytes;
    for (uint32_t i = 0; !cluster->closed && i < tallies->len; i++) {
        const char *key = g_array_index(tallies, Tally, i).name;
        const char *here = node_label(cluster_node(cluster, from), key);
        if (here != node_label(cluster_node(cluster, to), key) || (!here && g_str_equal(key, "host")))
            add_to_tally(tallies, i, bytes);
    }
}

static void add_move(const Cluster *cluster, ShardId shard, RecordMove move)
{
    move.end_s = sim_seconds(cluster_now(cluster));
    move.data = cluster_shard(cluster, shard)->data;
    move.shard = cluster_shard(cluster, shard)->number;
    if (cluster->keeps_history)
        g_array_append_val(cluster->record->moves, move);
}

static void book_transfer(const Cluster *cluster, const Transfer *transfer, bool finished)
{
    const TransferPlan *plan = &transfer->plan;
    Totals *totals = &cluster->record->totals;
    bool is_move = plan->purpose == PURPOSE_MOVE;
    if (cluster->closed || (!is_move && plan->purpose != PURPOSE_REBUILD && (finished || transfer->sent_bytes == 0)))
        return;
    if (is_move || !finished)
        cycle_note_churn(cluster, plan->shard);
    if (is_move && finished)
        cycle_note_move(cluster, plan->shard, plan->leaving, plan->to);
    if (finished) {
        ++*(is_move ? &totals->moves : &totals->rebuilds);
        *(is_move ? &totals->moved_bytes : &totals->rebuilt_bytes) += transfer->sent_bytes;
        cluster->recorder->last_copy_ns = cluster_now(cluster);
        if (!is_move && cluster->recorder->last_listed_ns != SIM_NEVER)
            totals->last_rebuild_s = sim_seconds(cluster_now(cluster) - cluster->recorder->last_listed_ns);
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

void recorder_leader_change(const Cluster *cluster, ShardId shard, NodeId from, NodeId to, const char *reason)
{
    if (cluster->closed)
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

void recorder_copy_dropped(const Cluster *cluster, ShardId shard)
{
    if (!cluster->closed)
        cycle_note_churn(cluster, shard);
}

void recorder_hold(const Cluster *cluster, const char *setting, bool sets_pace)
{
    if (cluster->recorder->hold != setting)
        cluster->recorder->hold_tally = cluster->recorder->hold_limit = RECORD_NONE;
    cluster->recorder->hold = setting;
    cluster->recorder->hold_sets_pace = sets_pace;
}

void recorder_slowdown(const Cluster *cluster, SimTime from_ns, SimTime to_ns, double slowdown)
{
    cluster->record->totals.peak_slowdown = MAX(cluster->record->totals.peak_slowdown, slowdown);
    if (cluster->keeps_history)
        series_note_slowdown(&cluster->recorder->series, cluster, sim_seconds(from_ns), sim_seconds(to_ns), slowdown);
}

static void note_event(const Cluster *cluster)
{
    Recorder *recorder = cluster->recorder;
    recorder->last_event_ns = cluster_now(cluster);
    recorder->first_event_ns = MIN(recorder->first_event_ns, recorder->last_event_ns);
}

/* Shares the time equally among the limits that bind a flow: the run waits for the one flow to a slow disk just as it
 * does for all the others together. Returns the one that binds most. */
static uint32_t book_pace(const Cluster *cluster, double seconds)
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
        recorder->hold_tally = log_tally(record, record->holds, recorder->hold);
    if (recorder->hold)
        add_to_tally(record->holds, recorder->hold_tally, seconds);
    if (recorder->hold && (recorder->hold_sets_pace || binding == 0)) {
        if (recorder->hold_limit == RECORD_NONE)
            recorder->hold_limit = log_tally(cluster->record, cluster->record->limits, recorder->hold);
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

static void note_last_listed_event(const Cluster *cluster)
{
    cluster->recorder->last_listed_ns = cluster_now(cluster);
    cluster->record->totals.last_recovery_s = NAN;
    cluster->record->totals.last_rebuild_s = 0;
}

static void follow_recovery(const Cluster *cluster, bool missing, bool repairing)
{
    Recorder *recorder = cluster->recorder;
    Totals *totals = &cluster->record->totals;
    double missing_s = follow_stretch(&recorder->missing_since_ns, cluster_now(cluster), missing);
    double repairing_s = follow_stretch(&recorder->repairing_since_ns, cluster_now(cluster), repairing);
    totals->recovery_s = MAX(totals->recovery_s, missing_s);
    totals->degraded_s += missing_s;
    if (recorder->last_listed_ns != SIM_NEVER && cluster->missing_copies == 0)
        totals->last_recovery_s = follow_stretch(&recorder->last_listed_ns, cluster_now(cluster), false);
    totals->longest_recovery_s = MAX(totals->longest_recovery_s, repairing_s);
}

static void end_instant(const Cluster *cluster)
{
    follow_recovery(cluster, cluster->missing_copies > 0, cluster->missing_copies > cluster->lost_copies);
}

static void pass_time(const Cluster *cluster, SimTime to_ns)
{
    Recorder *recorder = cluster->recorder;
    double seconds = sim_seconds(to_ns - cluster_now(cluster));
    cluster->record->totals.unavailable_s += cluster->unavailable_shards > 0 ? seconds : 0;
    cluster->record->totals.write_blocked_s += cluster->write_blocks > 0 ? seconds : 0;
    uint32_t limit = book_pace(cluster, seconds);
    if (cluster->keeps_history)
        series_sample_until(&recorder->series, cluster, to_ns, limit);
}

bool recorder_ignores_steps(const Cluster *cluster, SimTime to_ns)
{
    return cluster->unavailable_shards == 0 && cluster->write_blocks == 0 && cluster->open_transfers == 0 &&
           !cluster->recorder->hold && !utilization_may_count_time(cluster) && watermarks_soonest_ns(cluster) > to_ns;
}

/* A run without a duration stands for all time after it too, so a sum that is still growing has no value. */
static void void_endless_sums(const Cluster *cluster)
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

void recorder_close(const Cluster *cluster)
{
    Recorder *recorder = cluster->recorder;
    Totals *totals = &cluster->record->totals;
    totals->end_s = sim_seconds(cluster_now(cluster));
    totals->settle_s = sim_seconds(MAX(0, recorder->last_copy_ns - recorder->last_event_ns));
    SimTime start_ns = recorder->first_event_ns == SIM_NEVER ? 0 : recorder->first_event_ns;
    totals->finish_s = sim_seconds(MAX(0, recorder->last_copy_ns - start_ns));
    bool is_open_ended = cluster->scenario->duration_ns == SIM_NEVER;
    for (TransferId id = 0; id < cluster->transfers->len; id++) {
        const TransferPlan *plan = &cluster_transfer(cluster, id)->plan;
        book_crossing(cluster, plan->sender, plan->to, transfer_sending_bytes(cluster, id));
    }
    series_close(&recorder->series, cluster);
    final_state_take(cluster);
    for (ShardId id = 0; id < cluster->shards->len; id++)
        if (cluster_shard(cluster, id)->data != ID_NONE)
            count_needed_moves(cluster, id);
    for (NodeId id = 0; id < cluster->nodes->len; id++)
        CLUSTER_NOTIFY(disk_peaked, cluster, id, disk_used(cluster, id));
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
}

void recorder_set_outcome(const Cluster *cluster, Outcome outcome)
{
    Totals *totals = &cluster->record->totals;
    totals->outcome = outcome;
    if (outcome == OUTCOME_MOVING || outcome == OUTCOME_CYCLING)
        totals->settle_s = NAN;
    /* A job that is stuck would otherwise be the quickest. */
    if (outcome != OUTCOME_SETTLED)
        totals->finish_s = NAN;
}

const ClusterObserver recorder_probe = {
    .event_began = note_event,
    .last_listed_event_began = note_last_listed_event,
    .disk_peaked = note_disk,
    .shard_ending = count_needed_moves,
    .bytes_sent = book_crossing,
    .transfer_ended = book_transfer,
    .instant_ended = end_instant,
    .time_passes = pass_time,
};
