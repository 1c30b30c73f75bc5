#include "models/cluster/recorder.h"

#include "models/cluster/bounds.h"
#include "models/cluster/census.h"
#include "models/cluster/node.h"
#include "models/cluster/series.h"
#include "models/cluster/strain.h"
#include "models/cluster/watermarks.h"

/* A shard is cycling once it has moved more often than this, and than this for each of its copies, while the cluster
 * never came to rest and no event intervened. Changes of leader and cancelled transfers count as moves. */
enum { CYCLE_MOVES = 20, CYCLE_MOVES_PER_COPY = 12 };

struct Recorder {
    bool keep_history, closed;
    Series series;
    SimTime last_event_ns, last_copy_ns, missing_since_ns;
    uint64_t needed_moves;
    uint32_t period;
    ShardId cycling_shard;
    const char *hold;
    uint32_t hold_tally, hold_limit; /* its places among the holds and the limits; RECORD_NONE until looked up */
    bool hold_sets_pace;
    bool recovery_failed; /* data was lost since copies went missing */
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
    *recorder = (Recorder){ .keep_history = keep_history, .missing_since_ns = SIM_NEVER, .cycling_shard = ID_NONE };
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

void recorder_mark(Cluster *cluster, MarkKind kind, const char *format, ...)
{
    const Recorder *recorder = cluster->recorder;
    bool always = kind == MARK_FINDING || (kind == MARK_REFUSAL && !recorder->closed);
    if (!always && !recorder_wants_reasons(cluster))
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    Mark mark = { recorder->closed ? cluster->record->totals.end_s : sim_seconds(cluster_now(cluster)), kind,
                  record_text(cluster->record, text) };
    g_array_append_val(cluster->record->marks, mark);
    cluster->record->totals.refused += kind == MARK_REFUSAL;
}

bool recorder_first_caveat(Cluster *cluster, Caveat caveat)
{
    if (!cluster->begun || cluster->recorder->closed || cluster->recorder->caveats[caveat])
        return false;
    cluster->recorder->caveats[caveat] = true;
    return true;
}

void recorder_count(Cluster *cluster, uint64_t *total)
{
    *total += cluster->begun && !cluster->recorder->closed;
}

void recorder_lost_shard(Cluster *cluster)
{
    cluster->record->totals.shards_ever_lost += !cluster->recorder->closed;
    cluster->recorder->recovery_failed = true;
}

void recorder_needed_moves(Cluster *cluster, uint32_t count)
{
    cluster->recorder->needed_moves += count;
}

void recorder_disk_share(Cluster *cluster, double share)
{
    if (!cluster->recorder->closed && share > cluster->record->totals.peak_disk)
        cluster->record->totals.peak_disk = share;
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

static void note_churn(Cluster *cluster, ShardId id)
{
    Recorder *recorder = cluster->recorder;
    Shard *shard = cluster_shard(cluster, id);
    shard->churn = shard->churn_period == recorder->period ? shard->churn + 1 : 1;
    shard->churn_period = recorder->period;
    if (shard->churn > (uint32_t)MAX(CYCLE_MOVES, CYCLE_MOVES_PER_COPY * shard->wanted))
        recorder->cycling_shard = id;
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
        note_churn(cluster, plan->shard);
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
    note_churn(cluster, shard);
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
        note_churn(cluster, shard);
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
    cluster->recorder->period++;
    cluster->recorder->cycling_shard = ID_NONE;
}

void recorder_event_began(Cluster *cluster)
{
    cluster->recorder->last_event_ns = cluster_now(cluster);
    recorder_rest(cluster);
}

ShardId recorder_cycling_shard(const Cluster *cluster)
{
    ShardId shard = cluster->recorder->cycling_shard;
    return shard != ID_NONE && cluster_shard(cluster, shard)->data != ID_NONE ? shard : ID_NONE;
}

/* Shares the time among the limits, by the number of flows that each binds. Returns the one that binds most. */
static uint32_t book_pace(Cluster *cluster, double seconds)
{
    Recorder *recorder = cluster->recorder;
    Record *record = cluster->record;
    uint32_t bound[LINK_KINDS] = { 0 };
    uint32_t kinds = cluster->open_transfers > 0 ? MIN(record->limits->len, LINK_KINDS) : 0;
    uint32_t flows = 0;
    uint32_t most = 0;
    for (uint32_t kind = 0; kind < kinds; kind++) {
        bound[kind] = bandwidth_flows_bound_by(cluster->bandwidth, kind);
        /* Force merges are flows too, and only disks bind them. */
        if (kind == LIMIT_DISK)
            bound[kind] -= MIN(bound[kind], cluster->merging_nodes);
        flows += bound[kind];
        most = bound[kind] > bound[most] ? kind : most;
    }
    if (recorder->hold && recorder->hold_tally == RECORD_NONE)
        recorder->hold_tally = tally_for(record, record->holds, recorder->hold);
    if (recorder->hold)
        add_to_tally(record->holds, recorder->hold_tally, seconds);
    if (recorder->hold && (recorder->hold_sets_pace || flows == 0)) {
        if (recorder->hold_limit == RECORD_NONE)
            recorder->hold_limit = recorder_limit(cluster, recorder->hold);
        add_to_tally(record->limits, recorder->hold_limit, seconds);
        return recorder->hold_limit;
    }
    for (uint32_t kind = 0; flows > 0 && kind < kinds; kind++)
        add_to_tally(record->limits, kind, seconds * bound[kind] / flows);
    return flows > 0 ? most : RECORD_NONE;
}

static void end_recovery(Cluster *cluster)
{
    Recorder *recorder = cluster->recorder;
    Totals *totals = &cluster->record->totals;
    double seconds = sim_seconds(cluster_now(cluster) - recorder->missing_since_ns);
    totals->recovery_s = fmax(totals->recovery_s, seconds);
    totals->degraded_s += seconds;
    if (!recorder->recovery_failed)
        totals->longest_recovery_s = fmax(totals->longest_recovery_s, seconds);
    recorder->missing_since_ns = SIM_NEVER;
}

void recorder_end_instant(Cluster *cluster)
{
    Recorder *recorder = cluster->recorder;
    bounds_end_instant(cluster);
    if (cluster->missing_copies > 0)
        recorder->missing_since_ns = MIN(recorder->missing_since_ns, cluster_now(cluster));
    else if (recorder->missing_since_ns != SIM_NEVER)
        end_recovery(cluster);
    recorder->recovery_failed &= cluster->missing_copies > 0;
}

void recorder_pass_time(Cluster *cluster, SimTime to_ns)
{
    Recorder *recorder = cluster->recorder;
    if (!recorder->closed) {
        double seconds = sim_seconds(to_ns - cluster_now(cluster));
        cluster->record->totals.unavailable_s += cluster->unavailable_shards > 0 ? seconds : 0;
        cluster->record->totals.write_blocked_s += cluster->write_blocks > 0 ? seconds : 0;
        strain_pass_time(cluster, seconds);
        watermarks_pass_time(cluster, to_ns);
        uint32_t limit = book_pace(cluster, seconds);
        if (recorder->keep_history)
            series_sample_until(&recorder->series, cluster, to_ns, limit);
    }
    queue_advance(cluster->queue, to_ns);
}

void recorder_close(Cluster *cluster)
{
    Recorder *recorder = cluster->recorder;
    Totals *totals = &cluster->record->totals;
    totals->end_s = sim_seconds(cluster_now(cluster));
    totals->settle_s = sim_seconds(MAX(0, recorder->last_copy_ns - recorder->last_event_ns));
    for (TransferId id = 0; id < cluster->transfers->len; id++) {
        const TransferPlan *plan = &cluster_transfer(cluster, id)->plan;
        recorder_crossing(cluster, plan->sender, plan->to, transfer_sending_bytes(cluster, id));
    }
    series_sample_now(&recorder->series, cluster, RECORD_NONE);
    census_take(cluster, recorder->keep_history);
    if (cluster->missing_copies > 0) {
        end_recovery(cluster);
        totals->recovery_s = NAN;
    }
    watermarks_close(cluster);
    bounds_close(cluster);
    uint64_t made = totals->moves + totals->rebuilds;
    totals->wasted_moves = made - MIN(made, recorder->needed_moves);
    recorder->closed = true;
}
