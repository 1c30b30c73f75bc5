#include "tests/cluster/still.h"

#include <criterion/criterion.h>

#include "models/cluster/policy.h"
#include "models/cluster/state/data.h"
#include "models/cluster/state/full_disk.h"
#include "models/cluster/state/node.h"
#include "models/cluster/state/shard.h"
#include "models/cluster/wiring.h"
#include "sim/util/ids.h"
#include "tests/support/invariants.h"

static void *place(Cluster *cluster)
{
    for (ShardId shard = 0; shard < cluster->shards->len; shard++) {
        const uint32_t *row = NULL;
        uint32_t length = data_placement_row(cluster, shard, &row);
        shard_set_wanted(cluster, shard, length);
        for (uint32_t i = 0; i < length; i++)
            copy_serve(cluster, shard, row[i]);
        shard_set_leader(cluster, shard, row[0]);
    }
    return NULL;
}

static void ignore_node(G_GNUC_UNUSED void *policy, G_GNUC_UNUSED NodeId node)
{
}

static const PolicyType policy = {
    .orders_keys = true, .reads_at_leader = true, .create = place, .destroy = g_free, .node_lost = ignore_node
};
static const SettingTable no_settings = { 0 };
static const System still_system = {
    .name = "still", .profile = 1, .cluster_settings = &no_settings, .data_settings = &no_settings, .policy = &policy
};

Still still_start(const char *yaml)
{
    g_autoptr(GError) error = NULL;
    ScenarioOptions options = { .systems = (const System *[]){ &still_system, NULL } };
    Scenario *scenario = scenario_parse(yaml, strlen(yaml), "test.yaml", &options, &error);
    cr_assert_not_null(scenario, "%s", error->message);
    Cluster *cluster = cluster_new(scenario, 1, true, (RunWatch){ 0 });
    cluster_begin(cluster);
    return (Still){ scenario, cluster };
}

void still_clear(Still *still)
{
    cluster_free(still->cluster);
    scenario_free(still->scenario);
}

void still_check(Cluster *cluster)
{
    full_disks_flush_and_watch(cluster);
    g_autofree char *fault = cluster_fault(cluster);
    cr_assert_null(fault, "%s", fault);
}

void still_wait(Cluster *cluster, int seconds)
{
    still_check(cluster);
    queue_advance(cluster->queue, cluster_now(cluster) + seconds * SIM_SECOND);
}

void still_crash(Cluster *cluster, NodeId node)
{
    g_autoptr(GArray) nodes = ids_new();
    ids_add(nodes, node);
    nodes_begin_outage(cluster, nodes, (Outage){ .crash = true });
}
