/* Turns the rates of sharing.c into bytes sent and finishing times. */
#include "sim/bandwidth/bandwidth.h"

#include "sim/bandwidth/sharing.h"
#include "sim/util/dirty_set.h"

/* A repair takes a few steps per link that it reaches. One that takes this many per flow is going round in circles. */
enum { REPAIR_STEPS_PER_FLOW = 4 * FLOW_MAX_LINKS };

/* A flow as of the last solve. */
typedef struct {
    double left_bytes; /* at since_ns */
    double rate_bytes_s;
    SimTime since_ns;
    LinkId bottleneck; /* LINK_NONE before its first solve */
    FlowId next_free;
    double bytes;
    uint64_t order; /* of starting, from 1; 0 once stopped */
    uint64_t tag;
} FlowProgress;

/* The flows that one link binds all go at one rate, so only the one with least to send needs a finishing time. */
typedef struct {
    FlowId first;
    uint32_t moving; /* its part of bound_by[kind] */
    unsigned kind;
} Convoy;

struct Bandwidth {
    Sharing sharing;
    GArray *progress; /* by flow */
    GArray *convoys;  /* by link */
    Heap finishes;    /* links, by when their first flow ends */
    DirtySet repaced; /* flows */
    FlowId first_free;
    uint64_t started;
    SimTime solved_ns;
    uint32_t bound_by[LINK_KINDS];
};

Bandwidth *bandwidth_new(void)
{
    Bandwidth *bandwidth = g_new0(Bandwidth, 1);
    bandwidth->progress = g_array_new(false, false, sizeof(FlowProgress));
    bandwidth->convoys = g_array_new(false, false, sizeof(Convoy));
    bandwidth->repaced = dirty_set_new();
    bandwidth->first_free = FLOW_NONE;
    return bandwidth;
}

void bandwidth_free(Bandwidth *bandwidth)
{
    if (!bandwidth)
        return;
    sharing_clear(&bandwidth->sharing);
    g_array_unref(bandwidth->progress);
    g_array_unref(bandwidth->convoys);
    dirty_set_free(bandwidth->repaced);
    heap_clear(&bandwidth->finishes);
    g_free(bandwidth);
}

static FlowProgress *progress_of(const Bandwidth *bandwidth, FlowId flow)
{
    return &g_array_index(bandwidth->progress, FlowProgress, flow);
}

static FlowProgress *running(const Bandwidth *bandwidth, FlowId flow)
{
    g_assert(flow < bandwidth->progress->len && progress_of(bandwidth, flow)->order > 0);
    return progress_of(bandwidth, flow);
}

static Convoy *convoy_of(const Bandwidth *bandwidth, LinkId link)
{
    return &g_array_index(bandwidth->convoys, Convoy, link);
}

LinkId bandwidth_add_link(Bandwidth *bandwidth, double capacity_bytes_s, unsigned kind)
{
    g_assert(capacity_bytes_s >= 0 && kind < LINK_KINDS);
    Convoy convoy = { .first = FLOW_NONE, .kind = kind };
    g_array_append_val(bandwidth->convoys, convoy);
    return sharing_add_link(&bandwidth->sharing, capacity_bytes_s);
}

void bandwidth_set_capacity(Bandwidth *bandwidth, LinkId link, double capacity_bytes_s)
{
    g_assert(link < bandwidth->sharing.link_count && capacity_bytes_s >= 0);
    sharing_set_capacity(&bandwidth->sharing, link, capacity_bytes_s);
}

double bandwidth_capacity(const Bandwidth *bandwidth, LinkId link)
{
    g_assert(link < bandwidth->sharing.link_count);
    return bandwidth->sharing.links[link].capacity;
}

LinkTraffic bandwidth_link_traffic(const Bandwidth *bandwidth, LinkId link)
{
    g_assert(link < bandwidth->sharing.link_count);
    const Link *shared = &bandwidth->sharing.links[link];
    LinkTraffic traffic = { .capacity_bytes_s = shared->capacity };
    for (uint32_t i = 0; i < shared->flow_count; i++) {
        double rate_bytes_s = progress_of(bandwidth, shared->flows[i])->rate_bytes_s;
        traffic.rate_bytes_s += rate_bytes_s;
        traffic.flows += rate_bytes_s > 0;
    }
    return traffic;
}

FlowId bandwidth_start_flow(Bandwidth *bandwidth, const LinkId *links, size_t link_count, double bytes, uint64_t tag)
{
    g_assert(link_count > 0 && link_count <= FLOW_MAX_LINKS && bytes >= 0);
    for (size_t i = 0; i < link_count; i++)
        g_assert(links[i] < bandwidth->sharing.link_count);
    FlowId flow = bandwidth->first_free;
    if (flow == FLOW_NONE)
        flow = g_array_set_size(bandwidth->progress, bandwidth->progress->len + 1)->len - 1;
    else
        bandwidth->first_free = progress_of(bandwidth, flow)->next_free;
    *progress_of(bandwidth, flow) = (FlowProgress){
        .left_bytes = bytes, .bottleneck = LINK_NONE, .bytes = bytes, .order = ++bandwidth->started, .tag = tag
    };
    sharing_add_flow(&bandwidth->sharing, flow, links, link_count);
    return flow;
}

static double left_at(const FlowProgress *progress, SimTime now_ns)
{
    return progress->left_bytes - progress->rate_bytes_s * ((double)(now_ns - progress->since_ns) * 1e-9);
}

static bool ends_before(const FlowProgress *a, const FlowProgress *b)
{
    return a->left_bytes != b->left_bytes ? a->left_bytes < b->left_bytes : a->order < b->order;
}

/* Looks among the link's first `candidates` flows. */
static void schedule_convoy(Bandwidth *bandwidth, LinkId id, uint32_t candidates)
{
    const Link *link = &bandwidth->sharing.links[id];
    Convoy *convoy = convoy_of(bandwidth, id);
    const FlowProgress *first = NULL;
    uint32_t moving = 0;
    convoy->first = FLOW_NONE;
    for (uint32_t i = 0; i < candidates; i++) {
        const FlowProgress *progress = progress_of(bandwidth, link->flows[i]);
        if (progress->bottleneck != id || progress->rate_bytes_s == 0)
            continue;
        moving++;
        if (!first || ends_before(progress, first)) {
            first = progress;
            convoy->first = link->flows[i];
        }
    }
    bandwidth->bound_by[convoy->kind] += moving - convoy->moving;
    convoy->moving = moving;
    if (first) {
        SimTime finish_ns = sim_after_seconds(first->since_ns, first->left_bytes / first->rate_bytes_s);
        heap_set(&bandwidth->finishes, (HeapEntry){ .key = finish_ns, .tie = first->order, .id = id });
    } else {
        heap_remove(&bandwidth->finishes, id);
    }
}

void bandwidth_stop_flow(Bandwidth *bandwidth, FlowId flow)
{
    FlowProgress *progress = running(bandwidth, flow);
    sharing_remove_flow(&bandwidth->sharing, flow);
    if (progress->bottleneck != LINK_NONE)
        schedule_convoy(bandwidth, progress->bottleneck, bandwidth->sharing.links[progress->bottleneck].flow_count);
    progress->order = 0;
    progress->next_free = bandwidth->first_free;
    bandwidth->first_free = flow;
}

double bandwidth_flow_rate(const Bandwidth *bandwidth, FlowId flow)
{
    return running(bandwidth, flow)->rate_bytes_s;
}

double bandwidth_flow_sent(const Bandwidth *bandwidth, FlowId flow, SimTime now_ns)
{
    const FlowProgress *progress = running(bandwidth, flow);
    return progress->bytes - fmax(0, left_at(progress, now_ns));
}

static void adopt_rates(Bandwidth *bandwidth, LinkId id, SimTime now_ns)
{
    const Link *link = &bandwidth->sharing.links[id];
    for (uint32_t i = 0; i < link->bound_count; i++) {
        FlowProgress *progress = progress_of(bandwidth, link->flows[i]);
        progress->left_bytes = left_at(progress, now_ns);
        progress->since_ns = now_ns;
        if (progress->rate_bytes_s != link->level)
            dirty_set_add(&bandwidth->repaced, link->flows[i]);
        progress->rate_bytes_s = link->level;
        progress->bottleneck = id;
    }
}

void bandwidth_solve(Bandwidth *bandwidth, SimTime now_ns)
{
    g_assert(now_ns >= bandwidth->solved_ns);
    bandwidth->solved_ns = now_ns;
    Sharing *sharing = &bandwidth->sharing;
    if (!sharing_repair(sharing, (uint64_t)REPAIR_STEPS_PER_FLOW * bandwidth->progress->len))
        sharing_refill(sharing);
    for (LinkId id = sharing_take_changed(sharing); id != LINK_NONE; id = sharing_take_changed(sharing)) {
        adopt_rates(bandwidth, id, now_ns);
        schedule_convoy(bandwidth, id, sharing->links[id].bound_count);
    }
}

SimTime bandwidth_next_finish(const Bandwidth *bandwidth)
{
    return bandwidth->finishes.count ? bandwidth->finishes.entries[0].key : SIM_NEVER;
}

bool bandwidth_take_finished(Bandwidth *bandwidth, SimTime now_ns, uint64_t *tag)
{
    SimTime finish_ns = bandwidth_next_finish(bandwidth);
    if (finish_ns == SIM_NEVER || finish_ns > now_ns)
        return false;
    FlowId flow = convoy_of(bandwidth, bandwidth->finishes.entries[0].id)->first;
    *tag = progress_of(bandwidth, flow)->tag;
    bandwidth_stop_flow(bandwidth, flow);
    return true;
}

bool bandwidth_take_repaced(Bandwidth *bandwidth, uint64_t *tag)
{
    for (uint32_t i = bandwidth->repaced.ids->len; i-- > 0;) {
        const FlowProgress *progress = progress_of(bandwidth, ids_at(bandwidth->repaced.ids, i));
        dirty_set_remove_at(&bandwidth->repaced, i);
        *tag = progress->tag;
        if (progress->order > 0)
            return true;
    }
    return false;
}

uint32_t bandwidth_flows_bound_by(const Bandwidth *bandwidth, unsigned kind)
{
    g_assert(kind < LINK_KINDS);
    return bandwidth->bound_by[kind];
}
