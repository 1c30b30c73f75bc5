#include "models/cluster/probes/utilization.h"

#include "models/cluster/state/arrival.h"
#include "models/cluster/state/tiers.h"
#include "sim/util/ids.h"

enum { DISKS, NICS, DEVICES };
/* Past this share of its speed, a disk or NIC counts as busy. */
#define BUSY_SHARE 0.8
/* Shares this close differ only by rounding. */
#define TIE 1e-9

typedef struct {
    GArray *flows; /* TransferId: those that flow from or to the node */
    double shed_bytes_s;
    bool busy[DEVICES], watched;
} Gauge;

struct Utilization {
    GArray *gauges; /* by node */
    GArray *watched;
    GArray *limiters; /* scratch */
    uint32_t busy[DEVICES], shedding;
    double shed_bytes_s;
};

static const struct {
    int device;
    unsigned path;
    bool at_sender;
} channel_roles[NODE_CHANNELS] = {
    [DISK_READ] = { DISKS, STAGE_READS, true },
    [DISK_WRITE] = { DISKS, STAGE_WRITES, false },
    [NIC_IN] = { NICS, STAGE_SENDS | STAGE_FETCHES, false },
    [NIC_OUT] = { NICS, STAGE_SENDS, true },
};

static void clear_gauge(void *item)
{
    g_array_unref(((Gauge *)item)->flows);
}

Utilization *utilization_new(void)
{
    Utilization *utilization = g_new(Utilization, 1);
    *utilization = (Utilization){ .gauges = g_array_new(FALSE, FALSE, sizeof(Gauge)),
                                  .watched = ids_new(),
                                  .limiters = g_array_new(FALSE, TRUE, sizeof(LinkId)) };
    g_array_set_clear_func(utilization->gauges, clear_gauge);
    return utilization;
}

void utilization_free(Utilization *utilization)
{
    g_array_unref(utilization->gauges);
    g_array_unref(utilization->watched);
    g_array_unref(utilization->limiters);
    g_free(utilization);
}

static Gauge *gauge_of(const Cluster *cluster, NodeId id)
{
    return &g_array_index(cluster->utilization->gauges, Gauge, id);
}

static void touch(const Cluster *cluster, NodeId id)
{
    Utilization *utilization = cluster->utilization;
    while (utilization->gauges->len <= id) {
        Gauge gauge = { .flows = ids_new() };
        g_array_append_val(utilization->gauges, gauge);
        array_reserve(utilization->watched, utilization->gauges->len);
    }
    if (!gauge_of(cluster, id)->watched)
        ids_add_reserved(utilization->watched, id);
    gauge_of(cluster, id)->watched = true;
}

static void at_both_ends(const Cluster *cluster, TransferId id, void (*change)(GArray *, uint32_t))
{
    const TransferPlan *plan = &cluster_transfer(cluster, id)->plan;
    const NodeId ends[] = { plan->sender, plan->to };
    for (size_t i = 0; i < G_N_ELEMENTS(ends); i++) {
        touch(cluster, ends[i]);
        change(gauge_of(cluster, ends[i])->flows, id);
    }
}

static void utilization_flow_began(const Cluster *cluster, TransferId id)
{
    at_both_ends(cluster, id, ids_add);
}

static void utilization_flow_ended(const Cluster *cluster, TransferId id)
{
    at_both_ends(cluster, id, ids_remove);
}

/* The most that copying could put on the channel: the sum of some limiters that between them bind all its flows. */
static double copying_ceiling(const Cluster *cluster, NodeId id, int channel)
{
    if (channel_roles[channel].device == DISKS && cluster->merging_nodes > 0 &&
        merge_arrival(cluster, id).awaited_bytes > 0)
        return INFINITY;
    const GArray *flows = gauge_of(cluster, id)->flows;
    if (flows->len == 0)
        return 0;
    GArray *counted = cluster->utilization->limiters;
    uint32_t count = 0;
    if (counted->len < flows->len)
        g_array_set_size(counted, flows->len);
    bool at_sender = channel_roles[channel].at_sender;
    double sum = 0;
    for (uint32_t i = 0; i < flows->len; i++) {
        const Transfer *transfer = cluster_transfer(cluster, ids_at(flows, i));
        const Stage *stage = &transfer->stage;
        if (!(stage->path & channel_roles[channel].path) ||
            (at_sender ? transfer->plan.sender : transfer->plan.to) != id)
            continue;
        if (stage->limiter_count == 0)
            return INFINITY;
        LinkId limiter = stage->limiters[at_sender ? 0 : stage->limiter_count - 1];
        if (ids_find(counted, limiter) < count)
            continue;
        g_array_index(counted, LinkId, count++) = limiter;
        sum += bandwidth_capacity(cluster->bandwidth, limiter);
    }
    return sum;
}

/* The share of the clients' load that is beyond the channel's whole speed. */
static double shed_share(const Channel *channel)
{
    bool is_overloaded = channel->client_bytes_s > channel->speed_bytes_s * (1 + TIE);
    return is_overloaded ? 1 - channel->speed_bytes_s / channel->client_bytes_s : 0;
}

static void set_gauge(Utilization *utilization, Gauge *gauge, const bool *busy, double shed_bytes_s)
{
    for (int device = 0; device < DEVICES; device++) {
        utilization->busy[device] += (uint32_t)(busy[device] - gauge->busy[device]);
        gauge->busy[device] = busy[device];
    }
    utilization->shedding += (uint32_t)((shed_bytes_s > 0) - (gauge->shed_bytes_s > 0));
    /* The last node to shed takes the rounding errors of the sum with it. */
    utilization->shed_bytes_s =
        utilization->shedding > 0 ? utilization->shed_bytes_s + (shed_bytes_s - gauge->shed_bytes_s) : 0;
    gauge->shed_bytes_s = shed_bytes_s;
}

/* Returns whether a change of rates alone could matter. */
static bool measure(const Cluster *cluster, NodeId id)
{
    const Node *node = cluster_node(cluster, id);
    Totals *totals = &cluster->record->totals;
    RecordTier *tier = tier_of(cluster, node);
    double *peaks[DEVICES] = { tier ? &tier->peak_disk_io : &totals->peak_disk_io, &totals->peak_nic };
    bool busy[DEVICES] = { false };
    double shed[NODE_CHANNELS] = { 0 };
    bool may_matter = false;
    bool may_copy = gauge_of(cluster, id)->flows->len > 0 || cluster->merging_nodes > 0;
#pragma GCC unroll 4
    for (int index = 0; index < NODE_CHANNELS; index++) {
        const Channel *channel = &node->channels[index];
        int device = channel_roles[index].device;
        double ceiling = may_copy ? copying_ceiling(cluster, id, index) : 0;
        if (channel->client_bytes_s + ceiling <= MIN(*peaks[device], BUSY_SHARE) * (1 + TIE) * channel->speed_bytes_s)
            continue;
        may_matter |= ceiling > 0;
        double load_bytes_s = channel->client_bytes_s + bandwidth_link_rate(cluster->bandwidth, channel->link);
        double share = load_bytes_s / channel->speed_bytes_s;
        *peaks[device] = CLAMP(share, *peaks[device], 1);
        busy[device] |= share > BUSY_SHARE * (1 + TIE);
        shed[index] = shed_share(channel);
    }
    totals->peak_disk_io = MAX(totals->peak_disk_io, *peaks[DISKS]);
    set_gauge(cluster->utilization, gauge_of(cluster, id), busy,
              node->read_bytes_s * MAX(shed[DISK_READ], shed[NIC_OUT]) +
                  node->write_bytes_s * MAX(shed[DISK_WRITE], shed[NIC_IN]));
    return may_matter;
}

void utilization_measure(const Cluster *cluster)
{
    Utilization *utilization = cluster->utilization;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < utilization->watched->len; i++) {
        NodeId id = ids_at(utilization->watched, i);
        gauge_of(cluster, id)->watched = measure(cluster, id);
        if (gauge_of(cluster, id)->watched)
            g_array_index(utilization->watched, NodeId, kept++) = id;
    }
    utilization->watched->len = kept;
}

static double unserved_bytes_s(const Cluster *cluster)
{
    return MAX(0, cluster->utilization->shed_bytes_s + cluster->refused_bytes_s + cluster->uplink_excess_bytes_s);
}

static void pass_time(const Cluster *cluster, SimTime to_ns)
{
    double seconds = sim_seconds(to_ns - cluster_now(cluster));
    if (seconds == 0)
        return;
    utilization_measure(cluster);
    Totals *totals = &cluster->record->totals;
    totals->disk_busy_s += cluster->utilization->busy[DISKS] > 0 ? seconds : 0;
    totals->nic_busy_s += cluster->utilization->busy[NICS] > 0 ? seconds : 0;
    totals->unserved_bytes += unserved_bytes_s(cluster) * seconds;
}

bool utilization_may_count_time(const Cluster *cluster)
{
    const Utilization *utilization = cluster->utilization;
    return utilization->watched->len > 0 || utilization->busy[DISKS] > 0 || utilization->busy[NICS] > 0 ||
           unserved_bytes_s(cluster) > 0;
}

void utilization_void_endless_sums(const Cluster *cluster)
{
    Totals *totals = &cluster->record->totals;
    if (cluster->utilization->busy[DISKS] > 0)
        totals->disk_busy_s = NAN;
    if (cluster->utilization->busy[NICS] > 0)
        totals->nic_busy_s = NAN;
    if (unserved_bytes_s(cluster) > 0)
        totals->unserved_bytes = NAN;
}

const ClusterObserver utilization_probe = {
    .node_touched = touch,
    .flow_began = utilization_flow_began,
    .flow_ended = utilization_flow_ended,
    .time_passes = pass_time,
};
