#include "models/elasticsearch/routing/commits.h"

#include <math.h>

/* Upstream's tests can change these two, but a cluster refuses their settings. */
#define FILE_BASED_RECOVERY_THRESHOLD 0.1
#define LEASE_SYNC_INTERVAL_NS (30 * SIM_SECOND)

#define TRANSLOG_DISK_SHARE 0.01
#define LEAST_TRANSLOG_CAP_BYTES (10.0 * MIB)

/* All zeros suit a shard that has taken no write. */
typedef struct {
    SimTime as_of_ns;
    SimTime last_write_ns, flushed_ns;
    double translog_bytes; /* written since the flush */
    double added_bytes;    /* the live bytes that those writes have added */

    /* In the shard's written bytes, as of the last sync of the leases. */
    SimTime next_sync_ns;  /* 0 until the shard's history is begun */
    double renewed_to;     /* the leases of assigned copies */
    double least_retained; /* a lease that is further back has been dropped */
} History;

typedef struct {
    bool is_abandoned;
    SimTime idle_since_ns; /* the copy's, which tells this outage from an earlier one */
    double retains_from;   /* up to one sync behind the copy */
} Lease;

struct Commits {
    GArray *histories; /* by shard, up to the last that has taken writes */
    GArray *leases;    /* by CopyId, up to the last whose node has left */
};

Commits *commits_new(void)
{
    Commits *commits = g_new(Commits, 1);
    *commits = (Commits){ g_array_new(FALSE, TRUE, sizeof(History)), g_array_new(FALSE, TRUE, sizeof(Lease)) };
    return commits;
}

void commits_free(Commits *commits)
{
    g_array_unref(commits->histories);
    g_array_unref(commits->leases);
    g_free(commits);
}

static double flush_threshold_bytes(const RoutingAllocation *allocation, const Shard *shard)
{
    double bytes = index_at(allocation, shard->data)->settings.flush_bytes;
    if (!allocation->profile->caps_translog_by_disk)
        return bytes;
    double disk_bytes = cluster_node(allocation->cluster, shard->leader)->spec->disk_capacity_bytes;
    return MIN(bytes, MAX(TRANSLOG_DISK_SHARE * disk_bytes, LEAST_TRANSLOG_CAP_BYTES));
}

static double flush_age_s(const RoutingAllocation *allocation, const Shard *shard)
{
    SimTime age_ns = index_at(allocation, shard->data)->settings.flush_age_ns;
    return age_ns > 0 ? sim_seconds(age_ns) : INFINITY;
}

static SimTime inactive_ns(const RoutingAllocation *allocation, const Shard *shard)
{
    const SettingValue *own =
        settings_find(cluster_node(allocation->cluster, shard->leader)->spec->settings, INACTIVE_TIME_KEY);
    return own ? own->time_ns : allocation->settings.inactive_ns;
}

/* The last flush was `age_s` before `at_ns`, and the load has been the same since. */
static void set_flushed(History *history, SimTime at_ns, double age_s, Load load)
{
    history->flushed_ns = at_ns - (SimTime)(age_s * SIM_SECOND);
    history->translog_bytes = load.write_bytes_s * age_s;
    history->added_bytes = load.growth_bytes_s * age_s;
}

static void write_until(const RoutingAllocation *allocation, const Shard *shard, History *history, SimTime to_ns)
{
    Load load = shard->offered;
    double span_s = sim_seconds(to_ns - history->as_of_ns);
    double threshold_bytes = flush_threshold_bytes(allocation, shard);
    double age_s = flush_age_s(allocation, shard);
    double by_size_s = (threshold_bytes - history->translog_bytes) / load.write_bytes_s;
    double by_age_s = age_s + sim_seconds(history->flushed_ns) - sim_seconds(history->as_of_ns);
    double since_first_s = span_s - MAX(0, MIN(by_size_s, by_age_s));
    if (since_first_s >= 0) {
        double period_s = MIN(threshold_bytes / load.write_bytes_s, age_s);
        set_flushed(history, to_ns, MAX(0, since_first_s - floor(since_first_s / period_s) * period_s), load);
    } else {
        history->translog_bytes += load.write_bytes_s * span_s;
        history->added_bytes += load.growth_bytes_s * span_s;
    }
    history->last_write_ns = to_ns;
}

/* Elasticsearch tests the age of a commit only after a write, but OpenSearch has a timer for it. */
static void rest_until(const RoutingAllocation *allocation, const Shard *shard, History *history, SimTime to_ns)
{
    SimTime due_ns = sim_after(history->last_write_ns, inactive_ns(allocation, shard));
    SimTime age_ns = index_at(allocation, shard->data)->settings.flush_age_ns;
    if (allocation->profile->flushes_by_timer && age_ns > 0)
        due_ns = MIN(due_ns, sim_after(history->flushed_ns, age_ns));
    if (due_ns <= to_ns)
        set_flushed(history, due_ns, 0, (Load){ 0 });
}

static void flush_until(const RoutingAllocation *allocation, const Shard *shard, History *history, SimTime to_ns)
{
    if (shard->writable && to_ns > history->as_of_ns)
        write_until(allocation, shard, history, to_ns);
    else if (!shard->writable && shard->leader != ID_NONE && history->translog_bytes > 0)
        rest_until(allocation, shard, history, to_ns);
    history->as_of_ns = to_ns;
}

/* A commit's count of documents includes the deleted ones. */
static void sync_leases(const Shard *shard, History *history)
{
    Load load = shard_load(shard);
    double seconds = sim_seconds(history->as_of_ns - shard->since_ns);
    double stored_bytes =
        shard->live_bytes + shard->waste_bytes + (load.growth_bytes_s + shard->waste_bytes_s) * seconds;
    history->renewed_to = shard->written_bytes + load.write_bytes_s * seconds;
    double reasonable = history->renewed_to - history->translog_bytes -
                        FILE_BASED_RECOVERY_THRESHOLD * MAX(0, stored_bytes - history->added_bytes);
    history->least_retained = MAX(history->least_retained, reasonable);
}

/* A shard that takes writes at time 0 has done so before, and is at any point between two flushes with equal chance. It
 * cannot have taken them for longer than its size allows. */
static void draw_past(const RoutingAllocation *allocation, const Shard *shard, History *history)
{
    const Cluster *cluster = allocation->cluster;
    Load load = shard->offered;
    double life_s = load.growth_bytes_s > 0 ? shard->live_bytes / load.growth_bytes_s : INFINITY;
    double period_s =
        fmin(flush_threshold_bytes(allocation, shard) / load.write_bytes_s, flush_age_s(allocation, shard));
    uint64_t draw = random_mix(random_hash(cluster->seed, cluster_data(cluster, shard->data)->name, 2) + shard->number);
    double share = ldexp((double)(draw >> 11), -53);
    set_flushed(history, 0, share * fmin(fmin(period_s, life_s), sim_seconds(SIM_NEVER) / 4), load);
    history->renewed_to =
        -load.write_bytes_s * fmin(sim_seconds(LEASE_SYNC_INTERVAL_NS - history->next_sync_ns), life_s);
    history->least_retained = -INFINITY;
}

/* An index's shards sync their leases together. */
static void begin_history(const RoutingAllocation *allocation, const Shard *shard, History *history)
{
    const IndexMetadata *index = index_at(allocation, shard->data);
    history->flushed_ns = index->created_ns;
    history->next_sync_ns = 1 + (SimTime)(random_mix(index->hash) % LEASE_SYNC_INTERVAL_NS);
    if (shard->since_ns == 0 && shard->writable && !index->settings.flush)
        draw_past(allocation, shard, history);
}

static void advance(const RoutingAllocation *allocation, const Shard *shard, History *history)
{
    SimTime now_ns = cluster_now(allocation->cluster);
    if (history->next_sync_ns == 0)
        begin_history(allocation, shard, history);
    history->as_of_ns = MAX(history->as_of_ns, shard->since_ns);
    if (history->next_sync_ns <= now_ns) {
        /* The last sync drops every lease that an earlier one would have. */
        SimTime sync_ns = now_ns - (now_ns - history->next_sync_ns) % LEASE_SYNC_INTERVAL_NS;
        history->next_sync_ns = sim_after(sync_ns, LEASE_SYNC_INTERVAL_NS);
        if (sync_ns >= history->as_of_ns && shard->leader != ID_NONE) {
            flush_until(allocation, shard, history, sync_ns);
            sync_leases(shard, history);
        }
    }
    flush_until(allocation, shard, history, now_ns);
}

static bool has_history(const Shard *shard)
{
    return shard->writable || (shard->written_bytes > 0 && shard->data != ID_NONE);
}

static History *history_mut(const RoutingAllocation *allocation, ShardId id)
{
    GArray *histories = allocation->commits->histories;
    if (histories->len <= id)
        g_array_set_size(histories, id + 1);
    return &g_array_index(histories, History, id);
}

static History history_now(const RoutingAllocation *allocation, ShardId id)
{
    const GArray *histories = allocation->commits->histories;
    const Shard *shard = cluster_shard(allocation->cluster, id);
    History history = id < histories->len ? g_array_index(histories, History, id) : (History){ 0 };
    if (has_history(shard))
        advance(allocation, shard, &history);
    return history;
}

void commits_catch_up(const RoutingAllocation *allocation, ShardId id)
{
    const Shard *shard = cluster_shard(allocation->cluster, id);
    /* The past is drawn for the load with which time begins, which may be set in several steps. */
    if (has_history(shard) && cluster_now(allocation->cluster) > shard->since_ns)
        advance(allocation, shard, history_mut(allocation, id));
}

void commits_flush(const RoutingAllocation *allocation, ShardId id)
{
    const Shard *shard = cluster_shard(allocation->cluster, id);
    if (!has_history(shard))
        return;
    History *history = history_mut(allocation, id);
    advance(allocation, shard, history);
    set_flushed(history, history->as_of_ns, 0, (Load){ 0 });
}

static CopyId id_of(const Cluster *cluster, const Copy *copy)
{
    return (CopyId)(copy - cluster_copy(cluster, 0));
}

/* NULL if the copy has not been idle ever since its node left. */
static const Lease *abandoned_lease(const RoutingAllocation *allocation, const Copy *stored)
{
    const GArray *leases = allocation->commits->leases;
    CopyId id = id_of(allocation->cluster, stored);
    const Lease *lease = id < leases->len ? &g_array_index(leases, Lease, id) : NULL;
    return lease && lease->is_abandoned && lease->idle_since_ns == stored->idle_since_ns ? lease : NULL;
}

void commits_abandon_leases(const RoutingAllocation *allocation, NodeId node)
{
    const Cluster *cluster = allocation->cluster;
    const GArray *copies = cluster_node(cluster, node)->copies;
    GArray *leases = allocation->commits->leases;
    for (uint32_t i = 0; i < copies->len; i++) {
        CopyId id = ids_at(copies, i);
        const Copy *stored = cluster_copy(cluster, id);
        if (!stored->complete || !has_history(cluster_shard(cluster, stored->shard)) ||
            abandoned_lease(allocation, stored))
            continue;
        if (leases->len <= id)
            g_array_set_size(leases, id + 1);
        double renewed_to = history_now(allocation, stored->shard).renewed_to;
        g_array_index(leases, Lease, id) = (Lease){ .is_abandoned = true,
                                                    .idle_since_ns = stored->idle_since_ns,
                                                    .retains_from = fmin(stored->written_mark, renewed_to) };
    }
}

Commit commits_last(const RoutingAllocation *allocation, ShardId shard)
{
    History history = history_now(allocation, shard);
    double live_bytes = shard_live_bytes(allocation->cluster, shard);
    return (Commit){ .written_bytes = shard_written_bytes(allocation->cluster, shard) - history.translog_bytes,
                     .share = history.added_bytes > 0 ? fmax(0, 1 - history.added_bytes / live_bytes) : 1 };
}

bool commits_lease_holds(const RoutingAllocation *allocation, const Copy *stored)
{
    const Cluster *cluster = allocation->cluster;
    const IndexMetadata *index = index_at(allocation, cluster_shard(cluster, stored->shard)->data);
    if (cluster_now(cluster) - stored->idle_since_ns > index->settings.lease_ns)
        return false;
    const Lease *lease = abandoned_lease(allocation, stored);
    return (lease ? lease->retains_from : stored->written_mark) >=
           history_now(allocation, stored->shard).least_retained;
}
