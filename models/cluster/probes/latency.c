#include "models/cluster/probes/latency.h"

#include "models/cluster/load/force_merge.h"
#include "models/cluster/probes/recorder.h"
#include "sim/queueing/slowdown.h"
#include "sim/util/dirty_set.h"

#define WINDOW_NS (SLOWDOWN_WINDOW_S * SIM_SECOND)
/* Slowdowns this close differ only by rounding. */
#define TIE 1e-9
/* A transfer has as many as Elasticsearch's indices.recovery.max_concurrent_file_chunks allows by default. */
enum { TRANSFER_CHUNKS = 2, MERGE_CHUNKS = 1 };

typedef struct {
    double excess; /* the slowdown less 1, from since_ns on */
    SimTime since_ns;
    double excess_ns; /* its integral from the start of the window to since_ns */
    bool is_copying;
} Gauge;

struct Latency {
    GArray *gauges;    /* by node */
    DirtySet stale;    /* nodes to measure */
    DirtySet slowed;   /* nodes with an excess in this window */
    SimTime window_ns; /* its start */
    SimTime booked_ns;
    uint32_t slow_nodes;
    SimTime slow_in_window_ns, slow_ns; /* with some node slow, up to booked_ns; the same in the slow windows before */
};

Latency *latency_new(const Cluster *cluster)
{
    Latency *latency = g_new(Latency, 1);
    *latency = (Latency){ .gauges = g_array_new(FALSE, TRUE, sizeof(Gauge)),
                          .stale = dirty_set_new(),
                          .slowed = dirty_set_new() };
    cluster->record->totals.peak_slowdown = 1;
    return latency;
}

void latency_free(Latency *latency)
{
    g_array_unref(latency->gauges);
    dirty_set_free(latency->stale);
    dirty_set_free(latency->slowed);
    g_free(latency);
}

static Gauge *gauge_of(const Latency *latency, NodeId id)
{
    return &g_array_index(latency->gauges, Gauge, id);
}

static bool is_slow(double excess)
{
    return 1 + excess > SLOWDOWN_SLOW + TIE;
}

static void touch(const Cluster *cluster, NodeId id)
{
    Latency *latency = cluster->latency;
    if (id < latency->gauges->len && gauge_of(latency, id)->is_copying)
        dirty_set_add(&latency->stale, id);
}

static void mark_both_ends(const Cluster *cluster, TransferId id)
{
    const TransferPlan *plan = &cluster_transfer(cluster, id)->plan;
    dirty_set_add(&cluster->latency->stale, plan->sender);
    dirty_set_add(&cluster->latency->stale, plan->to);
}

/* A force merge is no copying. Without the copying, it would go as fast as the disk allows. */
static void allow_for_merge(const Cluster *cluster, const Node *node, SharedDevice *read, SharedDevice *write)
{
    if (node->merge_flow == FLOW_NONE || bandwidth_flow_rate(cluster->bandwidth, node->merge_flow) == 0)
        return;
    read->usual = write->usual = (Streams){ MIN(read->spare_bytes_s, write->spare_bytes_s), MERGE_CHUNKS };
    read->present.chunks += MERGE_CHUNKS - TRANSFER_CHUNKS;
    write->present.chunks += MERGE_CHUNKS - TRANSFER_CHUNKS;
}

/* Of a read or of a write, whichever is worse. A node that serves no copy gets no requests. */
static double node_slowdown(const Cluster *cluster, const Node *node, bool *is_copying)
{
    enum { PATHS = 2, STOPS = 2 };
    static const int channels[PATHS][STOPS] = { { DISK_READ, NIC_OUT }, { DISK_WRITE, NIC_IN } };
    SharedDevice paths[PATHS][STOPS];
    bool is_used[PATHS] = { false };
    for (int path = 0; path < PATHS; path++) {
        for (int stop = 0; stop < STOPS; stop++) {
            LinkTraffic traffic = bandwidth_link_traffic(cluster->bandwidth, node->channels[channels[path][stop]].link);
            paths[path][stop] = (SharedDevice){ .spare_bytes_s = traffic.capacity_bytes_s,
                                                .present = { traffic.rate_bytes_s, TRANSFER_CHUNKS * traffic.flows } };
            is_used[path] |= traffic.flows > 0;
        }
    }
    allow_for_merge(cluster, node, paths[0], paths[1]);
    double worst = 1;
    for (int path = 0; path < PATHS; path++) {
        double slowdown = is_used[path] && node->serving > 0 ? slowdown_of_path(paths[path], STOPS) : 1;
        worst = MAX(worst, slowdown);
    }
    *is_copying = is_used[0] || is_used[1];
    return worst;
}

static void integrate(Gauge *gauge, SimTime to_ns)
{
    gauge->excess_ns += gauge->excess * (double)(to_ns - gauge->since_ns);
    gauge->since_ns = to_ns;
}

static void book_slow_time(Latency *latency, SimTime to_ns)
{
    latency->slow_in_window_ns += latency->slow_nodes > 0 ? to_ns - latency->booked_ns : 0;
    latency->booked_ns = to_ns;
}

/* The means are over `length_ns`. */
static void close_window(const Cluster *cluster, SimTime end_ns, SimTime length_ns)
{
    Latency *latency = cluster->latency;
    double most_ns = 0;
    for (uint32_t i = latency->slowed.ids->len; i-- > 0;) {
        Gauge *gauge = gauge_of(latency, ids_at(latency->slowed.ids, i));
        integrate(gauge, end_ns);
        most_ns = MAX(most_ns, gauge->excess_ns);
        gauge->excess_ns = 0;
        if (gauge->excess == 0)
            dirty_set_remove_at(&latency->slowed, i);
    }
    double excess = most_ns / (double)length_ns;
    book_slow_time(latency, end_ns);
    latency->slow_ns += is_slow(excess) ? latency->slow_in_window_ns : 0;
    latency->slow_in_window_ns = 0;
    if (excess > 0)
        recorder_slowdown(cluster, latency->window_ns, end_ns, 1 + excess);
    latency->window_ns = end_ns;
}

/* Nothing has changed since the first of these windows, so the others are all alike and close as one. */
static void close_past_windows(const Cluster *cluster)
{
    Latency *latency = cluster->latency;
    SimTime now_ns = cluster_now(cluster);
    if (now_ns - latency->window_ns < WINDOW_NS)
        return;
    close_window(cluster, latency->window_ns + WINDOW_NS, WINDOW_NS);
    SimTime current_ns = now_ns - now_ns % WINDOW_NS;
    if (current_ns > latency->window_ns)
        close_window(cluster, current_ns, current_ns - latency->window_ns);
}

static void measure(const Cluster *cluster, NodeId id)
{
    Latency *latency = cluster->latency;
    Gauge *gauge = gauge_of(latency, id);
    double excess = node_slowdown(cluster, cluster_node(cluster, id), &gauge->is_copying) - 1;
    if (excess == gauge->excess)
        return;
    integrate(gauge, cluster_now(cluster));
    latency->slow_nodes += (uint32_t)(is_slow(excess) - is_slow(gauge->excess));
    gauge->excess = excess;
    dirty_set_add(&latency->slowed, id);
}

static void measure_stale_nodes(const Cluster *cluster)
{
    Latency *latency = cluster->latency;
    for (uint64_t tag = 0; bandwidth_take_repaced(cluster->bandwidth, &tag);) {
        if (tag >= FORCE_MERGE_TAG)
            dirty_set_add(&latency->stale, (NodeId)tag);
        else
            mark_both_ends(cluster, (TransferId)tag);
    }
    if (latency->stale.ids->len == 0)
        return;
    close_past_windows(cluster);
    book_slow_time(latency, cluster_now(cluster));
    if (latency->gauges->len < cluster->nodes->len)
        g_array_set_size(latency->gauges, cluster->nodes->len);
    for (uint32_t i = 0; i < latency->stale.ids->len; i++)
        measure(cluster, ids_at(latency->stale.ids, i));
    dirty_set_empty(&latency->stale);
}

static void pass_time(const Cluster *cluster, SimTime to_ns)
{
    if (to_ns > cluster_now(cluster))
        measure_stale_nodes(cluster);
}

/* The last window counts as a whole one, or a burst would weigh more the sooner the run ended after it. */
void latency_close(const Cluster *cluster)
{
    Latency *latency = cluster->latency;
    bool is_open_ended = cluster->scenario->duration_ns == SIM_NEVER;
    measure_stale_nodes(cluster);
    close_past_windows(cluster);
    if (cluster_now(cluster) > latency->window_ns)
        close_window(cluster, cluster_now(cluster), WINDOW_NS);
    bool is_endless = is_open_ended && latency->slow_nodes > 0 && latency->slow_ns > 0;
    cluster->record->totals.slow_s = is_endless ? NAN : sim_seconds(latency->slow_ns);
}

const ClusterObserver latency_probe = {
    .node_touched = touch,
    .flow_ended = mark_both_ends,
    .time_passes = pass_time,
};
