#include "models/cluster/load/load_curve.h"

#include "models/cluster/load/offered.h"
#include "models/cluster/state/full_disk.h"
#include "sim/util/ids.h"

/* One workload on one data set. */
typedef struct {
    const WorkloadSpec *spec;
    Load mean;
    double factor;
} LoadCurve;

struct LoadCurves {
    GTree *by_data; /* DataId -> a GArray of LoadCurve */
    Timer timer;
    SimTime ahead_ns; /* of the clock, while a day is rehearsed */
    bool has_daily_cycle;
};

static int compare_ids(const void *a, const void *b, G_GNUC_UNUSED void *unused)
{
    return ORDER_OF(GPOINTER_TO_UINT(a), GPOINTER_TO_UINT(b));
}

LoadCurves *load_curves_new(void)
{
    LoadCurves *load_curves = g_new0(LoadCurves, 1);
    load_curves->by_data = g_tree_new_full(compare_ids, NULL, NULL, (GDestroyNotify)g_array_unref);
    return load_curves;
}

void load_curves_free(LoadCurves *load_curves)
{
    g_tree_unref(load_curves->by_data);
    g_free(load_curves);
}

static GArray *load_curves_of(const Cluster *cluster, DataId data)
{
    return g_tree_lookup(cluster->load_curves->by_data, GUINT_TO_POINTER(data));
}

static Load load_of(const LoadCurve *curve)
{
    return (Load){ curve->mean.read_bytes_s * curve->factor, curve->mean.write_bytes_s * curve->factor,
                   curve->mean.growth_bytes_s * curve->factor };
}

static Load total_load(const GArray *list)
{
    Load total = { 0 };
    for (uint32_t i = 0; i < list->len; i++) {
        Load load = load_of(&g_array_index(list, LoadCurve, i));
        total.read_bytes_s += load.read_bytes_s;
        total.write_bytes_s += load.write_bytes_s;
        total.growth_bytes_s += load.growth_bytes_s;
    }
    return total;
}

static void take_step(void *context, uint32_t unused);

static void await_step(Cluster *cluster, const LoadCurve *curve)
{
    if (curve->mean.read_bytes_s == 0 && curve->mean.write_bytes_s == 0)
        return;
    SimTime at_ns = workload_spec_next_step_ns(curve->spec, cluster_now(cluster));
    if (at_ns < queue_due(cluster->queue, cluster->load_curves->timer))
        queue_reschedule(cluster->queue, &cluster->load_curves->timer, at_ns, take_step, cluster, 0);
}

/* Recorded load may rise from nothing, or on one shard alone, so scaling what is there would not do. */
static void spread_again(Cluster *cluster, DataId data, const GArray *list)
{
    workload_withdraw(cluster, data, true);
    for (uint32_t i = 0; i < list->len; i++) {
        const LoadCurve *curve = &g_array_index(list, LoadCurve, i);
        workload_spread(cluster, data, curve->spec, load_of(curve));
    }
}

static gboolean step_data(void *data, void *load_curves, void *context)
{
    Cluster *cluster = context;
    GArray *list = load_curves;
    Load before = total_load(list);
    bool has_recorded = false, has_changed = false;
    for (uint32_t i = 0; i < list->len; i++) {
        LoadCurve *curve = &g_array_index(list, LoadCurve, i);
        double factor =
            workload_spec_factor(curve->spec, sim_after(cluster_now(cluster), cluster->load_curves->ahead_ns));
        has_recorded |= curve->spec->steps != NULL;
        has_changed |= factor != curve->factor;
        curve->factor = factor;
        await_step(cluster, curve);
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
    g_tree_foreach(cluster->load_curves->by_data, step_data, cluster);
    CLUSTER_NOTIFY(load_stepped, cluster);
}

bool load_curves_rehearse_hour(Cluster *cluster)
{
    LoadCurves *load_curves = cluster->load_curves;
    if (!load_curves->has_daily_cycle || load_curves->ahead_ns >= SIM_DAY)
        return false;
    load_curves->ahead_ns += SIM_HOUR;
    g_tree_foreach(load_curves->by_data, step_data, cluster);
    full_disks_flush_and_watch(cluster);
    return true;
}

Load load_curves_add(Cluster *cluster, DataId data, const WorkloadSpec *spec)
{
    if (!load_curves_of(cluster, data))
        g_tree_insert(cluster->load_curves->by_data, GUINT_TO_POINTER(data),
                      g_array_new(FALSE, FALSE, sizeof(LoadCurve)));
    LoadCurve curve = { spec,
                        { spec->read_bytes_s, spec->write_bytes_s, spec->write_bytes_s * spec->growth },
                        workload_spec_factor(spec, cluster_now(cluster)) };
    g_array_append_val(load_curves_of(cluster, data), curve);
    cluster->load_curves->has_daily_cycle |= spec->hourly != NULL;
    await_step(cluster, &curve);
    return load_of(&curve);
}

static double mean_reads(const GArray *list)
{
    double bytes_s = 0;
    for (uint32_t i = 0; i < list->len; i++)
        bytes_s += g_array_index(list, LoadCurve, i).mean.read_bytes_s;
    return bytes_s;
}

double load_curves_mean_reads(const Cluster *cluster, DataId data)
{
    const GArray *list = load_curves_of(cluster, data);
    return list ? mean_reads(list) : 0;
}

void load_curves_stop(Cluster *cluster, DataId data, bool reads_too)
{
    GArray *list = load_curves_of(cluster, data);
    if (!list)
        return;
    for (uint32_t i = 0; i < list->len; i++)
        g_array_index(list, LoadCurve, i).mean =
            (Load){ .read_bytes_s = g_array_index(list, LoadCurve, i).mean.read_bytes_s };
    if (reads_too || mean_reads(list) == 0)
        g_tree_remove(cluster->load_curves->by_data, GUINT_TO_POINTER(data));
}

bool load_curves_set_reads(Cluster *cluster, DataId data, double mean_bytes_s)
{
    GArray *list = load_curves_of(cluster, data);
    if (!list)
        return false;
    double old_bytes_s = mean_reads(list);
    if (old_bytes_s == 0)
        return false;
    Load before = total_load(list);
    for (uint32_t i = 0; i < list->len; i++)
        g_array_index(list, LoadCurve, i).mean.read_bytes_s *= mean_bytes_s / old_bytes_s;
    workload_rescale(cluster, data, before, total_load(list));
    return true;
}

static void forget(Cluster *cluster, DataId data)
{
    load_curves_stop(cluster, data, true);
}

const ClusterObserver load_curves_observer = { .data_deleting = forget };
