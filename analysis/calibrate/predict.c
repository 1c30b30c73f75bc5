#include "analysis/calibrate/predict.h"

#include <math.h>
#include <stdlib.h>

#include "sim/bandwidth/bandwidth.h"
#include "sim/util/ids.h"

/* No record says when one stage gave way to the next, so each round takes that from the one before. */
enum { STAGED_ROUNDS = 3 };

#define LEAST_STAGE_S 1e-6

typedef struct {
    double predicted_s, laid_s;
    FlowId flow;
} StageState;

typedef struct {
    SimTime time_ns;
    uint32_t stage; /* copy x MOST_STAGES + its stage */
    bool starts;
} Edge;

typedef struct {
    const History *history;
    const Speeds *speeds;
    StageState *stages;
    Edge *edges;
    size_t edge_count;
} Replay;

static const PastCopy *copy_at(const Replay *replay, uint32_t index)
{
    return &g_array_index(replay->history->copies, PastCopy, index);
}

static int compare_edges(const void *left, const void *right)
{
    const Edge *a = left, *b = right;
    return a->time_ns != b->time_ns ? ORDER_OF(a->time_ns, b->time_ns) : ORDER_OF(a->stage, b->stage);
}

static double predicted_s(const Replay *replay, uint32_t index)
{
    const PastCopy *copy = copy_at(replay, index);
    double time_s = replay->speeds->delay_s + copy->apply_s;
    for (uint32_t stage = 0; stage < copy->stage_count; stage++)
        time_s += replay->stages[index * MOST_STAGES + stage].predicted_s;
    return time_s;
}

/* Stretches each copy's predicted course to its recorded time. */
static void lay_stages(Replay *replay)
{
    replay->edge_count = 0;
    for (uint32_t index = 0; index < replay->history->copies->len; index++) {
        const PastCopy *copy = copy_at(replay, index);
        double fixed_s = replay->speeds->delay_s + copy->apply_s;
        double squeeze = fmin(1, 0.9 * copy->time_s / fixed_s);
        double scale = (copy->time_s - squeeze * fixed_s) / fmax(predicted_s(replay, index) - fixed_s, LEAST_STAGE_S);
        double at_s = copy->start_s + squeeze * replay->speeds->delay_s;
        for (uint32_t id = index * MOST_STAGES; id < index * MOST_STAGES + copy->stage_count; id++) {
            StageState *stage = &replay->stages[id];
            stage->laid_s = fmax(stage->predicted_s * scale, LEAST_STAGE_S);
            SimTime start_ns = sim_after_seconds(0, at_s);
            replay->edges[replay->edge_count++] = (Edge){ start_ns, id, true };
            replay->edges[replay->edge_count++] = (Edge){ sim_after_seconds(start_ns, stage->laid_s), id, false };
            at_s += stage->laid_s;
        }
    }
    qsort(replay->edges, replay->edge_count, sizeof(Edge), compare_edges);
}

static FlowId start_stage(const Replay *replay, Bandwidth *bandwidth, uint32_t id)
{
    const Fleet *fleet = replay->history->fleet;
    const PastCopy *copy = copy_at(replay, id / MOST_STAGES);
    const Route *route = &copy->stages[id % MOST_STAGES];
    bool skips_limiters = replay->speeds->trusts_throttles && copy->throttle == THROTTLE_IDLE && copy->is_timed;
    Route taken = { 0 };
    for (const LinkId *link = route->links; link < route->links + route->count; link++)
        if (!skips_limiters || pace_kind(fleet, ids_at(fleet->link_paces, *link)) != PACE_LIMIT)
            taken.links[taken.count++] = *link;
    double endless_bytes = 2 * OPEN_BYTES_S * replay->stages[id].laid_s;
    return bandwidth_start_flow(bandwidth, taken.links, taken.count, endless_bytes, id);
}

static void share_links(Replay *replay)
{
    const GArray *link_paces = replay->history->fleet->link_paces;
    g_autoptr(Bandwidth) bandwidth = bandwidth_new();
    for (LinkId link = 0; link < link_paces->len; link++) {
        uint32_t pace = ids_at(link_paces, link);
        bandwidth_add_link(bandwidth, pace == ID_NONE ? OPEN_BYTES_S : replay->speeds->paces_bytes_s[pace], 0);
    }
    for (const Edge *edge = replay->edges; edge < replay->edges + replay->edge_count; edge++) {
        StageState *stage = &replay->stages[edge->stage];
        if (edge->starts) {
            stage->flow = start_stage(replay, bandwidth, edge->stage);
        } else {
            double sent_bytes = bandwidth_flow_sent(bandwidth, stage->flow, edge->time_ns);
            double rate_bytes_s = fmax(sent_bytes / stage->laid_s, 1);
            stage->predicted_s = copy_at(replay, edge->stage / MOST_STAGES)->bytes / rate_bytes_s;
            bandwidth_stop_flow(bandwidth, stage->flow);
        }
        bandwidth_solve(bandwidth, edge->time_ns);
    }
}

void predict_times(const History *history, const Speeds *speeds, double *times_s)
{
    size_t count = history->copies->len;
    g_autofree StageState *stages = g_new(StageState, count * MOST_STAGES);
    g_autofree Edge *edges = g_new(Edge, 2 * count * MOST_STAGES);
    Replay replay = { history, speeds, stages, edges, 0 };
    for (size_t i = 0; i < count * MOST_STAGES; i++)
        stages[i] = (StageState){ .predicted_s = 1 };
    for (int round = history->fleet->model->apply_rate_key ? STAGED_ROUNDS : 1; round > 0; round--) {
        lay_stages(&replay);
        share_links(&replay);
    }
    for (uint32_t i = 0; i < count; i++)
        times_s[i] = predicted_s(&replay, i);
}
