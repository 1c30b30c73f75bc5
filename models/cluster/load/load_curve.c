#include "models/cluster/load/load_curve.h"

#include "models/cluster/load/lifecycle.h"
#include "models/cluster/load/workload.h"
#include "models/cluster/probes/utilization.h"
#include "models/cluster/state/channels.h"
#include "sim/util/ids.h"

/* One workload on one data set. */
typedef struct {
    const WorkloadSpec *spec;
    Load mean;
    double factor;
} Tide;

struct Tides {
    GTree *by_data; /* DataId -> a GArray of Tide */
    Timer timer;
    SimTime ahead_ns; /* of the clock, while a day is rehearsed */
    bool has_daily_cycle;
};

static int compare_ids(const void *a, const void *b, G_GNUC_UNUSED void *unused)
{
    return ORDER_OF(GPOINTER_TO_UINT(a), GPOINTER_TO_UINT(b));
}

Tides *tides_new(void)
{
    Tides *tides = g_new0(Tides, 1);
    tides->by_data = g_tree_new_full(compare_ids, NULL, NULL, (GDestroyNotify)g_array_unref);
    return tides;
}

void tides_free(Tides *tides)
{
    g_tree_unref(tides->by_data);
    g_free(tides);
}

static GArray *tides_of(const Cluster *cluster, DataId data)
{
    return g_tree_lookup(cluster->tides->by_data, GUINT_TO_POINTER(data));
}

static Load load_of(const Tide *tide)
{
    return (Load){ tide->mean.read_bytes_s * tide->factor, tide->mean.write_bytes_s * tide->factor,
                   tide->mean.growth_bytes_s * tide->factor };
}

static Load total_load(const GArray *list)
{
    Load total = { 0 };
    for (uint32_t i = 0; i < list->len; i++) {
        Load load = load_of(&g_array_index(list, Tide, i));
        total.read_bytes_s += load.read_bytes_s;
        total.write_bytes_s += load.write_bytes_s;
        total.growth_bytes_s += load.growth_bytes_s;
    }
    return total;
}

static void take_step(void *context, uint32_t unused);

static void await_step(Cluster *cluster, const Tide *tide)
{
    if (tide->mean.read_bytes_s == 0 && tide->mean.write_bytes_s == 0)
        return;
    SimTime at_ns = workload_spec_next_step_ns(tide->spec, cluster_now(cluster));
    if (at_ns < queue_due(cluster->queue, cluster->tides->timer))
        queue_reschedule(cluster->queue, &cluster->tides->timer, at_ns, take_step, cluster, 0);
}

/* Recorded load may rise from nothing, or on one shard alone, so scaling what is there would not do. */
static void spread_again(Cluster *cluster, DataId data, const GArray *list)
{
    workload_withdraw(cluster, data, true);
    for (uint32_t i = 0; i < list->len; i++) {
        const Tide *tide = &g_array_index(list, Tide, i);
        workload_spread(cluster, data, tide->spec, load_of(tide));
    }
}

static gboolean step_data(void *data, void *tides, void *context)
{
    Cluster *cluster = context;
    GArray *list = tides;
    Load before = total_load(list);
    bool has_recorded = false, has_changed = false;
    for (uint32_t i = 0; i < list->len; i++) {
        Tide *tide = &g_array_index(list, Tide, i);
        double factor = workload_spec_factor(tide->spec, sim_after(cluster_now(cluster), cluster->tides->ahead_ns));
        has_recorded |= tide->spec->steps != NULL;
        has_changed |= factor != tide->factor;
        tide->factor = factor;
        await_step(cluster, tide);
    }
    if (has_recorded && has_changed)
        spread_again(cluster, GPOINTER_TO_UINT(data), list);
    else
        workload_rescale(cluster, GPOINTER_TO_UINT(data), before, total_load(list));
    return FALSE;
}

static void take_step(void *context, G_GNUC_UNUSED uint32_t unused)
{
    Cluster *cluster = context;
    g_tree_foreach(cluster->tides->by_data, step_data, cluster);
    lifecycles_watch_sizes(cluster);
}

void tides_rehearse_day(Cluster *cluster)
{
    Tides *tides = cluster->tides;
    while (tides->has_daily_cycle && tides->ahead_ns < SIM_DAY) {
        tides->ahead_ns += SIM_HOUR;
        g_tree_foreach(tides->by_data, step_data, cluster);
        channels_flush(cluster);
        strain_measure(cluster);
        strain_void_endless_sums(cluster);
    }
}

Load tides_add(Cluster *cluster, DataId data, const WorkloadSpec *spec)
{
    if (!tides_of(cluster, data))
        g_tree_insert(cluster->tides->by_data, GUINT_TO_POINTER(data), g_array_new(FALSE, FALSE, sizeof(Tide)));
    Tide tide = { spec,
                  { spec->read_bytes_s, spec->write_bytes_s, spec->write_bytes_s * spec->growth },
                  workload_spec_factor(spec, cluster_now(cluster)) };
    g_array_append_val(tides_of(cluster, data), tide);
    cluster->tides->has_daily_cycle |= spec->hourly != NULL;
    await_step(cluster, &tide);
    return load_of(&tide);
}

static double mean_reads(const GArray *list)
{
    double bytes_s = 0;
    for (uint32_t i = 0; i < list->len; i++)
        bytes_s += g_array_index(list, Tide, i).mean.read_bytes_s;
    return bytes_s;
}

void tides_stop(Cluster *cluster, DataId data, bool reads_too)
{
    GArray *list = tides_of(cluster, data);
    if (!list)
        return;
    for (uint32_t i = 0; i < list->len; i++)
        g_array_index(list, Tide, i).mean = (Load){ .read_bytes_s = g_array_index(list, Tide, i).mean.read_bytes_s };
    if (reads_too || mean_reads(list) == 0)
        g_tree_remove(cluster->tides->by_data, GUINT_TO_POINTER(data));
}

bool tides_set_reads(Cluster *cluster, DataId data, double mean_bytes_s)
{
    GArray *list = tides_of(cluster, data);
    if (!list)
        return false;
    double old_bytes_s = mean_reads(list);
    if (old_bytes_s == 0)
        return false;
    Load before = total_load(list);
    for (uint32_t i = 0; i < list->len; i++)
        g_array_index(list, Tide, i).mean.read_bytes_s *= mean_bytes_s / old_bytes_s;
    workload_rescale(cluster, data, before, total_load(list));
    return true;
}
