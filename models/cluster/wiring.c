#include "models/cluster/wiring.h"

#include "models/cluster/events/faults.h"
#include "models/cluster/fast/alike_shards.h"
#include "models/cluster/lifecycle/lifecycle.h"
#include "models/cluster/load/force_merge.h"
#include "models/cluster/load/load_curve.h"
#include "models/cluster/load/workload.h"
#include "models/cluster/policy.h"
#include "models/cluster/probes/bounds.h"
#include "models/cluster/probes/copysets.h"
#include "models/cluster/probes/cycle.h"
#include "models/cluster/probes/latency.h"
#include "models/cluster/probes/recorder.h"
#include "models/cluster/probes/utilization.h"
#include "models/cluster/probes/watermarks.h"
#include "models/cluster/state/channels.h"
#include "models/cluster/state/data.h"
#include "models/cluster/state/node.h"
#include "models/cluster/state/shard.h"
#include "models/cluster/state/transfer.h"
#include "sim/util/huge_pages.h"
#include "sim/util/ids.h"

/* The recorder comes last, because its samples move the clock. */
static const ClusterObserver *const observers[] = { &load_curves_observer, &offered_observer,  &lifecycles_observer,
                                                    &force_merge_observer, &faults_observer,   &bounds_probe,
                                                    &cycle_probe,          &utilization_probe, &latency_probe,
                                                    &watermarks_probe,     &recorder_probe };

/* Moves each function up into the first row that has none for its change, so that a change passes over no observer
 * that ignores it. The last row stays empty. */
static ClusterObserver *pack_observers(void)
{
    typedef void (*Function)(void);
    ClusterObserver *packed = g_new0(ClusterObserver, G_N_ELEMENTS(observers) + 1);
    for (size_t offset = 0; offset < sizeof *packed; offset += sizeof(Function)) {
        ClusterObserver *row = packed;
        for (size_t i = 0; i < G_N_ELEMENTS(observers); i++) {
            Function function = NULL;
            memcpy(&function, (const char *)observers[i] + offset, sizeof function);
            if (function)
                memcpy((char *)row++ + offset, &function, sizeof function);
        }
    }
    return packed;
}

static void clear_node(void *item)
{
    Node *node = item;
    g_array_unref(node->labels);
    g_array_unref(node->copies);
    g_array_unref(node->incoming);
}

static void clear_data(void *item)
{
    g_array_unref(((DataSet *)item)->shards);
}

static size_t count_first_shards(const Scenario *scenario)
{
    size_t count = 0;
    for (size_t i = 0; i < scenario->data_count; i++)
        count += (size_t)scenario->data[i].naming.count * scenario->data[i].shards;
    return count;
}

static void make_lists(Cluster *cluster, size_t shards)
{
    cluster->nodes = g_array_new(FALSE, FALSE, sizeof(Node));
    g_array_set_clear_func(cluster->nodes, clear_node);
    cluster->data = g_array_new(FALSE, FALSE, sizeof(DataSet));
    g_array_set_clear_func(cluster->data, clear_data);
    cluster->uplinks = g_array_new(FALSE, FALSE, sizeof(Uplink));
    cluster->shards = huge_pages_array_new(FALSE, sizeof(Shard), shards);
    cluster->copies = huge_pages_array_new(FALSE, sizeof(Copy), USUAL_COPIES * shards);
    cluster->transfers = g_array_new(FALSE, FALSE, sizeof(Transfer));
    cluster->free_copies = ids_new();
    cluster->free_transfers = ids_new();
    cluster->dirty_nodes = ids_new();
    cluster->nearly_full_nodes = ids_new();
    cluster->loss_suspects = ids_new();
    cluster->alike_shards = alike_shards_new();
    cluster->pins = workload_pins_new();
    cluster->merges = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    cluster->uplink_ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    cluster->vacated = g_array_new(FALSE, FALSE, sizeof(Vacated));
}

static void add_first_data(Cluster *cluster, const DataSpec *spec, uint32_t ordinal)
{
    if (spec->lifecycle)
        lifecycle_add_first(cluster, spec, ordinal);
    else
        workload_add_standing(cluster, data_add(cluster, spec, ordinal));
}

Cluster *cluster_new(const Scenario *scenario, uint64_t seed, bool keep_history, RunWatch watch)
{
    Cluster *cluster = g_new0(Cluster, 1);
    cluster->scenario = scenario;
    cluster->seed = seed;
    cluster->watch = watch;
    cluster->queue = queue_new();
    cluster->bandwidth = bandwidth_new();
    cluster->record = record_new();
    cluster->keeps_history = keep_history;
    cluster->observers = pack_observers();
    cluster->recorder = recorder_new(cluster);
    cluster->policy_type = scenario->system->policy;
    cluster->watermarks = watermarks_new();
    cluster->utilization = utilization_new();
    cluster->latency = latency_new(cluster);
    cluster->bounds = bounds_new();
    cluster->load_curves = load_curves_new();
    cluster->lifecycles = lifecycles_new(scenario);
    cluster->faults = faults_new();
    size_t shards = count_first_shards(scenario);
    cluster->cycle = cycle_new(shards);
    make_lists(cluster, shards);

    for (size_t i = 0; i < scenario->node_count; i++)
        for (uint32_t ordinal = 0; ordinal < scenario->nodes[i].naming.count; ordinal++)
            node_add(cluster, &scenario->nodes[i], ordinal);
    for (size_t i = 0; i < scenario->data_count; i++)
        for (uint32_t ordinal = 0; ordinal < scenario->data[i].naming.count; ordinal++)
            add_first_data(cluster, &scenario->data[i], ordinal);

    cluster->policy = cluster->policy_type->create(cluster);
    return cluster;
}

void cluster_begin(Cluster *cluster)
{
    cluster->begun = true;
    for (ShardId id = 0; id < cluster->shards->len; id++) {
        Shard *shard = cluster_shard_mut(cluster, id);
        shard->thinned = shard->serving > shard->wanted;
        shard_note_shortage(cluster, id);
    }
    copysets_count(cluster);
    CLUSTER_NOTIFY(started, cluster);
    channels_touch_all(cluster);
}

void cluster_free(Cluster *cluster)
{
    if (!cluster)
        return;
    cluster->policy_type->destroy(cluster->policy);
    GArray *lists[] = { cluster->nodes,       cluster->data,      cluster->uplinks,           cluster->shards,
                        cluster->copies,      cluster->transfers, cluster->free_copies,       cluster->free_transfers,
                        cluster->dirty_nodes, cluster->pins,      cluster->nearly_full_nodes, cluster->loss_suspects };
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        g_array_unref(lists[i]);
    g_array_unref(cluster->alike_shards);
    g_ptr_array_unref(cluster->merges);
    g_hash_table_unref(cluster->uplink_ids);
    g_array_unref(cluster->vacated);
    watermarks_free(cluster->watermarks);
    utilization_free(cluster->utilization);
    latency_free(cluster->latency);
    bounds_free(cluster->bounds);
    load_curves_free(cluster->load_curves);
    lifecycles_free(cluster->lifecycles);
    faults_free(cluster->faults);
    cycle_free(cluster->cycle);
    recorder_free(cluster->recorder);
    record_free(cluster->record);
    bandwidth_free(cluster->bandwidth);
    queue_free(cluster->queue);
    g_free(cluster->observers);
    g_clear_error(&cluster->failure);
    g_free(cluster);
}
