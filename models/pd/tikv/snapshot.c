#include "models/pd/tikv/snapshot.h"

#include "models/cluster/actions.h"
#include "models/pd/core/mutable.h"
#include "models/pd/core/observers.h"
#include "models/pd/core/region.h"
#include "sim/util/units.h"

typedef enum { BUILD, SEND, APPLY, PHASES, REPLAY = PHASES } Phase;

/* With more snapshots than this for each store at either end, they queue, and starting more would gain nothing. The
 * store limit starts them in bursts. A cap on their number fills up with those of the slowest store, so there any
 * queue shows that the store sets the pace. */
enum { CROWDED_UNDER_STORE_LIMIT = 3, CROWDED_UNDER_CAP = 1 };

typedef struct {
    LinkId limiter, replayer;
    GArray *asking; /* ShardId: regions whose peer here waits for a slot, from `first_asking` on */
    uint32_t first_asking;
    GArray *waiting[PHASES]; /* TransferId, oldest first */
    int running[PHASES];
    int incoming, outgoing, receiving;
} Pipes;

typedef struct {
    Phase phase;
    bool running;
    double bytes;
} Progress;

struct Snapshots {
    GArray *pipes;    /* by store */
    GArray *progress; /* by transfer */
    int receivers, senders;
};

static void clear_pipes(void *item)
{
    Pipes *pipes = item;
    g_array_unref(pipes->asking);
    for (Phase phase = 0; phase < PHASES; phase++)
        g_array_unref(pipes->waiting[phase]);
}

Snapshots *snapshots_new(void)
{
    Snapshots *snapshots = g_new0(Snapshots, 1);
    snapshots->pipes = g_array_new(FALSE, FALSE, sizeof(Pipes));
    g_array_set_clear_func(snapshots->pipes, clear_pipes);
    snapshots->progress = g_array_new(FALSE, FALSE, sizeof(Progress));
    return snapshots;
}

void snapshots_free(Snapshots *snapshots)
{
    g_array_unref(snapshots->pipes);
    g_array_unref(snapshots->progress);
    g_free(snapshots);
}

static Pipes *pipes_of(const PdCluster *pd, NodeId store)
{
    return &g_array_index(pd->snapshots->pipes, Pipes, store);
}

static Progress *progress_of(const PdCluster *pd, TransferId transfer)
{
    return &g_array_index(pd->snapshots->progress, Progress, transfer);
}

void snapshots_configure(PdCluster *pd, NodeId store)
{
    if (store == pd->snapshots->pipes->len) {
        Pipes pipes = { .limiter = limiter_new(pd->cluster, SNAPSHOT_RATE_KEY, 0),
                        .replayer = limiter_new(pd->cluster, LOG_REPLAY_RATE_KEY, 0),
                        .asking = ids_new(),
                        .waiting = { ids_new(), ids_new(), ids_new() } };
        g_array_append_val(pd->snapshots->pipes, pipes);
    }
    const StoreSettings *settings = &store_at(pd, store)->settings;
    double rate = isnan(settings->old_snapshot_bytes_s) ? settings->snapshot_bytes_s : settings->old_snapshot_bytes_s;
    bandwidth_set_capacity(pd->cluster->bandwidth, pipes_of(pd, store)->limiter, rate > 0 ? rate : INFINITY);
    bandwidth_set_capacity(pd->cluster->bandwidth, pipes_of(pd, store)->replayer, settings->replay_bytes_s);
}

double snapshots_copy_rate(void *policy, NodeId store)
{
    const PdCluster *pd = policy;
    return bandwidth_capacity(pd->cluster->bandwidth, pipes_of(pd, store)->limiter);
}

double snapshots_log_bytes(const PdCluster *pd, ShardId region)
{
    const PdSettings *settings = &pd->settings;
    double entries =
        settings->log_entries == SETTING_UNSET ? settings->split_bytes * 0.75 / KIB : settings->log_entries;
    return fmin(settings_log_bytes(settings), entries * region_request_bytes(pd, region));
}

void snapshots_report_hold(PdCluster *pd)
{
    const char *hold = pd->checker_hold ? pd->checker_hold : pd->balancer_hold;
    int crowd = g_strcmp0(hold, STORE_LIMIT_KEY) == 0 ? CROWDED_UNDER_STORE_LIMIT : CROWDED_UNDER_CAP;
    int stores = MIN(pd->snapshots->receivers, pd->snapshots->senders);
    recorder_hold(pd->cluster, hold, (int)pd->cluster->open_transfers <= crowd * stores);
}

static NodeId worker_of(const PdCluster *pd, TransferId id)
{
    const TransferPlan *plan = &cluster_transfer(pd->cluster, id)->plan;
    return progress_of(pd, id)->phase == APPLY ? plan->to : plan->sender;
}

static Stage stage_of(const PdCluster *pd, TransferId id)
{
    const TransferPlan *plan = &cluster_transfer(pd->cluster, id)->plan;
    double bytes = progress_of(pd, id)->bytes;
    const Stage stages[] = {
        [BUILD] = { pd->settings.snapshot_overhead_ns, bytes, STAGE_READS, { pipes_of(pd, plan->sender)->limiter }, 1 },
        [SEND] = { 0, bytes, STAGE_SENDS | STAGE_WRITES | STAGE_STORES, { pipes_of(pd, plan->to)->limiter }, 1 },
        [APPLY] = { .delay_ns = sim_after_seconds(0, bytes / store_at(pd, plan->to)->settings.apply_bytes_s) },
        [REPLAY] = { 0, bytes, STAGE_READS | STAGE_SENDS | STAGE_WRITES, { pipes_of(pd, plan->to)->replayer }, 1 },
    };
    return stages[progress_of(pd, id)->phase];
}

static void run_waiting(PdCluster *pd, NodeId store, Phase phase)
{
    const StoreSettings *settings = &store_at(pd, store)->settings;
    const int slots[PHASES] = { settings->build_slots, settings->send_slots, 1 };
    Pipes *pipes = pipes_of(pd, store);
    while (pipes->waiting[phase]->len > 0 && pipes->running[phase] < slots[phase]) {
        TransferId id = ids_at(pipes->waiting[phase], 0);
        g_array_remove_index(pipes->waiting[phase], 0);
        pipes->running[phase]++;
        pipes_of(pd, cluster_transfer(pd->cluster, id)->plan.to)->receiving += phase == SEND;
        progress_of(pd, id)->running = true;
        transfer_run(pd->cluster, id, stage_of(pd, id));
    }
}

static void enter_phase(PdCluster *pd, TransferId id, Phase phase)
{
    progress_of(pd, id)->phase = phase;
    progress_of(pd, id)->running = false;
    if (phase == REPLAY) {
        transfer_run(pd->cluster, id, stage_of(pd, id));
        return;
    }
    ids_add(pipes_of(pd, worker_of(pd, id))->waiting[phase], id);
    run_waiting(pd, worker_of(pd, id), phase);
}

static void leave_phase(PdCluster *pd, TransferId id)
{
    Progress progress = *progress_of(pd, id);
    if (progress.phase == REPLAY)
        return;
    Pipes *pipes = pipes_of(pd, worker_of(pd, id));
    if (!progress.running) {
        g_array_remove_index(pipes->waiting[progress.phase], ids_find(pipes->waiting[progress.phase], id));
        return;
    }
    pipes->running[progress.phase]--;
    pipes_of(pd, cluster_transfer(pd->cluster, id)->plan.to)->receiving -= progress.phase == SEND;
    run_waiting(pd, worker_of(pd, id), progress.phase);
}

static void count_transfer(PdCluster *pd, TransferId id, int sign)
{
    const TransferPlan *plan = &cluster_transfer(pd->cluster, id)->plan;
    int *counts[] = { &pipes_of(pd, plan->to)->incoming, &pipes_of(pd, plan->sender)->outgoing };
    int *stores[] = { &pd->snapshots->receivers, &pd->snapshots->senders };
    for (int end = 0; end < 2; end++) {
        *stores[end] += (*counts[end] + sign > 0) - (*counts[end] > 0);
        *counts[end] += sign;
    }
    region_mut(pd, plan->shard)->snapshots = (uint8_t)(region_at(pd, plan->shard)->snapshots + sign);
}

/* A peer that replaces one on a live store is a move. */
static Purpose purpose_of(const PdCluster *pd, NodeId leaving)
{
    return leaving != ID_NONE && node_is_up(pd->cluster, leaving) ? PURPOSE_MOVE : PURPOSE_REBUILD;
}

/* Snapshots that fit only one at a time would otherwise break each other off for ever. */
static double room_on(const PdCluster *pd, NodeId store)
{
    const GArray *incoming = cluster_node(pd->cluster, store)->incoming;
    double bytes = disk_free(pd->cluster, store);
    for (uint32_t i = 0; i < incoming->len; i++) {
        const Progress *progress = progress_of(pd, ids_at(incoming, i));
        bytes -= progress->phase < APPLY ? progress->bytes : 0;
    }
    return bytes;
}

/* False if the store has no room for the snapshot. */
static bool serve(PdCluster *pd, ShardId region, NodeId store)
{
    Cluster *cluster = pd->cluster;
    const Peer *peer = region_exists(pd, region) ? region_peer_on(pd, region, store) : NULL;
    const Copy *copy = peer ? copy_on(cluster, region, store) : NULL;
    NodeId leader = cluster_shard(cluster, region)->leader;
    if (!peer || (copy && copy->state != COPY_IDLE) || (peer->filled && !copy) || leader == ID_NONE)
        return true;
    double missed = peer->filled ? copy_missed_bytes(cluster, copy) : INFINITY;
    bool by_log = missed <= snapshots_log_bytes(pd, region);
    double bytes = by_log ? missed : shard_disk_bytes(cluster, region);
    if (!by_log && bytes >= room_on(pd, store))
        return false;

    Addition addition = pd->observers->addition(pd, region, store);
    const char *own_reason =
        peer->filled ? "the log that it missed has been cut" : "a learner that a split or a failed operator left";
    TransferId id =
        transfer_open(cluster, (TransferPlan){ .shard = region,
                                               .sender = leader,
                                               .to = store,
                                               .leaving = addition.leaving,
                                               .purpose = by_log ? PURPOSE_CATCH_UP : purpose_of(pd, addition.leaving),
                                               .reason = addition.reason ? addition.reason
                                                         : by_log        ? "catching up"
                                                                         : own_reason });
    g_array_set_size(pd->snapshots->progress, cluster->transfers->len);
    progress_of(pd, id)->bytes = bytes;
    count_transfer(pd, id, 1);
    enter_phase(pd, id, by_log ? REPLAY : BUILD);
    snapshots_report_hold(pd);
    return true;
}

void snapshots_retry(PdCluster *pd, NodeId store)
{
    Pipes *pipes = pipes_of(pd, store);
    if (pipes->asking->len == 0)
        return;
    while (pipes->first_asking < pipes->asking->len && node_is_up(pd->cluster, store) &&
           pipes->incoming < store_at(pd, store)->settings.receive_slots &&
           serve(pd, ids_at(pipes->asking, pipes->first_asking), store))
        pipes->first_asking++;
    if (pipes->first_asking == pipes->asking->len) {
        g_array_set_size(pipes->asking, 0);
        pipes->first_asking = 0;
    }
}

void snapshots_request(PdCluster *pd, const Peer *peer)
{
    const Copy *copy = copy_on(pd->cluster, peer->region, peer->store);
    if (copy && copy->state == COPY_FILLING)
        return;
    ids_add(pipes_of(pd, peer->store)->asking, peer->region);
    snapshots_retry(pd, peer->store);
}

static void break_off(PdCluster *pd, TransferId id)
{
    leave_phase(pd, id);
    count_transfer(pd, id, -1);
    transfer_cancel(pd->cluster, id);
    snapshots_report_hold(pd);
}

/* The slot that this frees is filled at the store's next heartbeat, when a fault has run its course. */
void snapshots_cancel(PdCluster *pd, ShardId region, NodeId store)
{
    EACH_PEER (pd, region, peer) {
        if (region_at(pd, region)->snapshots == 0)
            return;
        const GArray *incoming = cluster_node(pd->cluster, peer->store)->incoming;
        for (uint32_t i = incoming->len; (store == ID_NONE || store == peer->store) && i-- > 0;)
            if (cluster_transfer(pd->cluster, ids_at(incoming, i))->plan.shard == region)
                break_off(pd, ids_at(incoming, i));
    }
}

void snapshots_stage_done(void *policy, TransferId id)
{
    PdCluster *pd = policy;
    Phase phase = progress_of(pd, id)->phase;
    leave_phase(pd, id);
    if (phase < APPLY) {
        enter_phase(pd, id, phase + 1);
        return;
    }
    const TransferPlan *plan = &cluster_transfer(pd->cluster, id)->plan;
    ShardId region = plan->shard;
    NodeId store = plan->to;
    if (phase == APPLY)
        transfer_set_purpose(pd->cluster, id, purpose_of(pd, plan->leaving), plan->leaving);
    count_transfer(pd, id, -1);
    transfer_finish(pd->cluster, id);
    const Peer *peer = region_peer_on(pd, region, store);
    peer_mut(pd, peer)->filled = true;
    region_set_health(pd, peer, false, false);
    pd->observers->region_reported(pd, region);
    snapshots_retry(pd, store);
    snapshots_report_hold(pd);
}

void snapshots_failed(void *policy, TransferId id)
{
    PdCluster *pd = policy;
    TransferPlan plan = cluster_transfer(pd->cluster, id)->plan;
    break_off(pd, id);
    ids_add(pipes_of(pd, plan.to)->asking, plan.shard);
}

uint32_t snapshots_backlog(const PdCluster *pd, NodeId store)
{
    const Pipes *pipes = pipes_of(pd, store);
    return pipes->asking->len - pipes->first_asking + (uint32_t)pipes->incoming;
}

int snapshots_reported(const PdCluster *pd, NodeId store)
{
    return MAX(pipes_of(pd, store)->running[SEND], pipes_of(pd, store)->receiving);
}
