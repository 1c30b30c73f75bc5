#include <math.h>
#include <string.h>

#include "analysis/calibrate/findings.h"
#include "sim/util/each.h"
#include "sim/util/ids.h"

/* The starts are by the clocks of different nodes, so an overlap at a copy's very end proves nothing. */
#define SURE_SHARE 0.9
#define CLOCK_SKEW_S 0.5

typedef struct {
    const char *node;
    double time_s;
    int change;
    const char *shard;
} Edge;

static int compare_edges(const void *left, const void *right)
{
    const Edge *a = left, *b = right;
    int order = strcmp(a->node, b->node);
    return order ? order : a->time_s != b->time_s ? ORDER_OF(a->time_s, b->time_s) : a->change - b->change;
}

static void check_direction(const Fleet *fleet, const Recoveries *recoveries, bool is_incoming,
                            Calibration *calibration)
{
    const SettingValue *setting =
        fleet_setting(fleet, is_incoming ? fleet->model->incoming_key : fleet->model->outgoing_key);
    setting = setting && !setting->is_reset ? setting : fleet_setting(fleet, fleet->model->both_ways_key);
    g_autoptr(GArray) edges = g_array_new(FALSE, FALSE, sizeof(Edge));
    EACH_ITEM (recoveries->list, const Recovery, record) {
        const char *node = is_incoming ? record->target : record->source;
        double sure_s = SURE_SHARE * record->time_s - record->rounding_s - CLOCK_SKEW_S;
        if (record->origin != FROM_PEER || !node || isnan(record->start_s) || sure_s <= 0)
            continue;
        Edge both[] = { { node, record->start_s, 1, record->shard }, { node, record->start_s + sure_s, -1, NULL } };
        g_array_append_vals(edges, both, G_N_ELEMENTS(both));
    }
    g_array_sort(edges, compare_edges);
    int running = 0, most = 0;
    const Edge *peak = NULL;
    EACH_ITEM (edges, const Edge, edge) {
        running += edge->change;
        peak = running > most ? edge : peak;
        most = MAX(most, running);
    }
    if (peak && most > setting->count)
        g_ptr_array_add(calibration->contradictions,
                        arena_printf(fleet->arena,
                                     "%s is %d, but %s %s %d copies at once when %s began. It is kept; raise it in the "
                                     "scenario if the cluster has more.",
                                     setting->key, setting->count, peak->node, is_incoming ? "received" : "sent", most,
                                     peak->shard));
}

void findings_on_crowding(const Fleet *fleet, const Recoveries *recoveries, Calibration *calibration)
{
    if (!fleet->model->both_ways_key)
        return;
    check_direction(fleet, recoveries, true, calibration);
    check_direction(fleet, recoveries, false, calibration);
}
