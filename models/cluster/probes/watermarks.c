#include "models/cluster/probes/watermarks.h"

#include "models/cluster/policy.h"
#include "models/cluster/state/disk.h"
#include "sim/kernel/heap.h"
#include "sim/util/ids.h"

/* Writes stop a few bytes short of a reserve, and that counts as reaching it. */
#define SLACK_BYTES 32.0

struct Watermarks {
    GArray *next_bytes; /* by node: the use at its lowest level that no disk of its tier has reached */
    GArray *due;        /* scratch */
    NodeId watched;     /* the nodes from this one on are still being added */
    Heap soonest;       /* nodes, by the earliest time that they could be there */
};

Watermarks *watermarks_new(void)
{
    Watermarks *watermarks = g_new0(Watermarks, 1);
    watermarks->next_bytes = g_array_new(FALSE, FALSE, sizeof(double));
    watermarks->due = ids_new();
    return watermarks;
}

void watermarks_free(Watermarks *watermarks)
{
    g_array_unref(watermarks->next_bytes);
    g_array_unref(watermarks->due);
    heap_clear(&watermarks->soonest);
    g_free(watermarks);
}

static Watermark *mark_at(const Cluster *cluster, uint32_t index)
{
    return &g_array_index(cluster->record->watermarks, Watermark, index);
}

static double level_bytes(const Cluster *cluster, uint32_t index, NodeId id)
{
    const NodeSpec *spec = cluster_node(cluster, id)->spec;
    if (!spec->holds_data)
        return INFINITY;
    ShareOrBytes level = cluster->policy_type->watermark(cluster->policy, index, id);
    return level.is_share ? level.value * spec->disk_capacity_bytes : spec->disk_capacity_bytes - level.value;
}

static double next_bytes(const Cluster *cluster, NodeId id)
{
    GArray *known = cluster->watermarks->next_bytes;
    while (known->len <= id) {
        double lowest = INFINITY;
        for (uint32_t index = 0; index < cluster->record->watermarks->len; index++)
            if (!record_tier_watermark(cluster->record, cluster_node(cluster, known->len)->tier, index))
                lowest = fmin(lowest, level_bytes(cluster, index, known->len));
        g_array_append_val(known, lowest);
    }
    return g_array_index(known, double, id);
}

static void refresh(const Cluster *cluster)
{
    const char *const *names = cluster->policy_type->watermark_names;
    for (uint32_t index = cluster->record->watermarks->len; names && names[index]; index++) {
        Watermark mark = { names[index], NAN, NAN, NAN, RECORD_NONE };
        g_array_append_val(cluster->record->watermarks, mark);
    }
    g_array_set_size(cluster->watermarks->next_bytes, 0);
}

static void note_level(const Cluster *cluster, uint32_t index, NodeId id)
{
    ShareOrBytes level = cluster->policy_type->watermark(cluster->policy, index, id);
    mark_at(cluster, index)->share = level.is_share && isfinite(level.value) ? level.value : NAN;
    mark_at(cluster, index)->free_bytes = level.is_share ? NAN : level.value;
}

static bool is_sooner(double at_s, NodeId id, double first_s, uint32_t first_node)
{
    return first_node == RECORD_NONE || at_s < first_s || (at_s == first_s && id < first_node);
}

static void note_in_tier(const Cluster *cluster, uint32_t index, NodeId id, double at_s)
{
    ShareOrBytes level = cluster->policy_type->watermark(cluster->policy, index, id);
    TierWatermark reached = { .watermark = index,
                              .tier = cluster_node(cluster, id)->tier,
                              .share = level.is_share ? level.value : NAN,
                              .free_bytes = level.is_share ? NAN : level.value,
                              .first_reached_s = at_s,
                              .first_node = id };
    TierWatermark *known = record_tier_watermark(cluster->record, reached.tier, index);
    if (!known) {
        g_array_append_val(cluster->record->tier_watermarks, reached);
        g_array_set_size(cluster->watermarks->next_bytes, 0);
    } else if (is_sooner(at_s, id, known->first_reached_s, known->first_node)) {
        *known = reached;
    }
}

/* Notes each level that the disk is at within `seconds`, unless another disk is there sooner. */
static void note_crossings(const Cluster *cluster, NodeId id, double used_bytes, double rate_bytes_s, double seconds)
{
    for (uint32_t index = 0; index < cluster->record->watermarks->len; index++) {
        Watermark *mark = mark_at(cluster, index);
        double room_bytes = level_bytes(cluster, index, id) - used_bytes;
        if (room_bytes - SLACK_BYTES > rate_bytes_s * seconds)
            continue;
        double wait_s = room_bytes > SLACK_BYTES ? fmin(seconds, room_bytes / rate_bytes_s) : 0;
        double at_s = sim_seconds(cluster_now(cluster)) + wait_s;
        note_in_tier(cluster, index, id, at_s);
        if (is_sooner(at_s, id, mark->first_reached_s, mark->first_node)) {
            mark->first_reached_s = at_s;
            mark->first_node = id;
            note_level(cluster, index, id);
        }
    }
}

static void note_use(const Cluster *cluster, NodeId id, double used_bytes)
{
    if (!cluster->closed && used_bytes + SLACK_BYTES >= next_bytes(cluster, id))
        note_crossings(cluster, id, used_bytes, 0, 0);
}

/* A time that is too early only costs a second look, so the others stay as they are when a level is reached. */
static void watch(const Cluster *cluster, NodeId id, double used_bytes, double awaited_bytes)
{
    cluster->watermarks->watched = MAX(cluster->watermarks->watched, id + 1);
    note_use(cluster, id, used_bytes);
    double room_bytes = next_bytes(cluster, id) - SLACK_BYTES - used_bytes - awaited_bytes;
    double growth_bytes_s = cluster_node(cluster, id)->growth_bytes_s;
    double wait_s = room_bytes <= 0 ? 0 : growth_bytes_s > 0 ? room_bytes / growth_bytes_s : INFINITY;
    SimTime at_ns = sim_after_seconds(cluster_now(cluster), wait_s);
    if (at_ns == SIM_NEVER)
        heap_remove(&cluster->watermarks->soonest, id);
    else
        heap_set(&cluster->watermarks->soonest, (HeapEntry){ .key = at_ns, .tie = id, .id = id });
}

/* Its new tier may not have reached a level that its old one had. */
static void follow_labels(Cluster *cluster, NodeId id)
{
    if (id >= cluster->watermarks->watched)
        return;
    g_array_set_size(cluster->watermarks->next_bytes, 0);
    watch(cluster, id, disk_used(cluster, id), disk_awaited(cluster, id));
}

SimTime watermarks_soonest_ns(const Cluster *cluster)
{
    const Heap *soonest = &cluster->watermarks->soonest;
    return soonest->count > 0 ? soonest->entries[0].key : SIM_NEVER;
}

static void pass_time(const Cluster *cluster, SimTime to_ns)
{
    Heap *soonest = &cluster->watermarks->soonest;
    GArray *due = cluster->watermarks->due;
    while (soonest->count > 0 && soonest->entries[0].key <= to_ns) {
        ids_add(due, soonest->entries[0].id);
        heap_remove(soonest, soonest->entries[0].id);
    }
    for (; due->len > 0; g_array_set_size(due, due->len - 1)) {
        NodeId id = ids_at(due, due->len - 1);
        note_crossings(cluster, id, disk_used(cluster, id), disk_fill_rate(cluster, id),
                       sim_seconds(to_ns - cluster_now(cluster)));
        watch(cluster, id, disk_used(cluster, id), disk_awaited(cluster, id));
    }
}

/* A level that was reached stays as it was then, on that node. The others are those of the first node that has any. */
void watermarks_close(const Cluster *cluster)
{
    NodeId usual = 0;
    while (cluster->record->watermarks->len > 0 && usual + 1 < cluster->nodes->len &&
           isinf(level_bytes(cluster, 0, usual)))
        usual++;
    for (uint32_t index = 0; index < cluster->record->watermarks->len; index++)
        if (mark_at(cluster, index)->first_node == RECORD_NONE)
            note_level(cluster, index, usual);
    for (NodeId id = 0; id < cluster->nodes->len; id++)
        cluster->record->totals.full_disks +=
            node_is_up(cluster, id) && disk_used(cluster, id) > policy_full_bytes(cluster, id);
    if (cluster->record->tiers->len < 2)
        g_array_set_size(cluster->record->tier_watermarks, 0);
}

const ClusterObserver watermarks_probe = {
    .node_labelled = follow_labels,
    .started = refresh,
    .settings_changed = refresh,
    .disk_peaked = note_use,
    .disk_changed = watch,
    .time_passes = pass_time,
};
