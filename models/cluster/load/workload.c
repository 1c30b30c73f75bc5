#include "models/cluster/load/workload.h"

#include "models/cluster/load/load_curve.h"
#include "models/cluster/mutable.h"

void workload_add(Cluster *cluster, DataId id, const WorkloadSpec *spec)
{
    cluster_data_mut(cluster, id)->request_bytes = spec->request_bytes;
    workload_spread(cluster, id, spec, load_curves_add(cluster, id, spec));
}

void workload_add_standing(Cluster *cluster, DataId id)
{
    const DataSet *data = cluster_data(cluster, id);
    if (data->spec->workload)
        workload_add(cluster, id, data->spec->workload);
    for (size_t i = 0; i < cluster->scenario->workload_count; i++) {
        const WorkloadSpec *spec = &cluster->scenario->workloads[i];
        if (workload_spec_matches(spec, data->name, data->spec->naming.name))
            workload_add(cluster, id, spec);
    }
}

void workload_set_reads(Cluster *cluster, DataId data, double bytes_s)
{
    static const WorkloadSpec one_byte_s = { .read_bytes_s = 1 };
    if (load_curves_set_reads(cluster, data, bytes_s) || bytes_s == 0)
        return;
    /* Not workload_add: requests keep their size. */
    workload_spread(cluster, data, &one_byte_s, load_curves_add(cluster, data, &one_byte_s));
    load_curves_set_reads(cluster, data, bytes_s);
}

void workload_stop(Cluster *cluster, DataId data, bool reads_too)
{
    load_curves_stop(cluster, data, reads_too);
    workload_withdraw(cluster, data, reads_too);
}
