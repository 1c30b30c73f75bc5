#include "models/cluster/state/node.h"

#include "models/cluster/observers.h"
#include "models/cluster/policy.h"
#include "models/cluster/state/channels.h"
#include "models/cluster/state/disk.h"
#include "models/cluster/state/log.h"
#include "models/cluster/state/loss.h"
#include "models/cluster/state/shard.h"
#include "models/cluster/state/tiers.h"
#include "models/cluster/state/transfer.h"
#include "models/cluster/witness.h"
#include "sim/util/ids.h"

static void set_labels(Cluster *cluster, Node *node, LabelSpecs labels, uint32_t turn)
{
    GStringChunk *texts = cluster->record->texts;
    for (size_t i = 0; i < labels.count; i++) {
        const LabelSpec *spec = &labels.items[i];
        const char *key = g_string_chunk_insert_const(texts, spec->key);
        for (uint32_t old = node->labels->len; old-- > 0;)
            if (g_array_index(node->labels, Label, old).key == key)
                g_array_remove_index(node->labels, old);
        if (spec->values.count == 0)
            continue;
        Label label = { key, g_string_chunk_insert_const(texts, spec->values.items[turn % spec->values.count]) };
        g_array_append_val(node->labels, label);
        log_tally(cluster->record, cluster->record->crossing_bytes, key);
    }
    tiers_enrol(cluster, node);
}

static void log_presence(const Cluster *cluster, NodeId id, Presence presence)
{
    if (!cluster->keeps_history || !log_is_open(cluster))
        return;
    PresenceChange change = { sim_seconds(cluster_now(cluster)), id, presence };
    g_array_append_val(cluster->record->presence_changes, change);
}

NodeId node_add(Cluster *cluster, const NodeSpec *spec, uint32_t ordinal)
{
    g_autofree char *name = naming_name(&spec->naming, ordinal);
    Node node = {
        .name = record_text(cluster->record, name),
        .spec = spec,
        .settings = spec->settings,
        .labels = g_array_new(FALSE, FALSE, sizeof(Label)),
        .since_ns = cluster_now(cluster),
        .other_bytes = spec->disk_used_bytes,
        .merge_flow = FLOW_NONE,
        .copies = ids_new(),
        .incoming = ids_new(),
    };
    set_labels(cluster, &node, spec->labels, ordinal);
    NodeId id = cluster->nodes->len;
    g_array_append_val(cluster->nodes, node);
    log_presence(cluster, id, PRESENCE_UP);
    array_reserve(cluster->dirty_nodes, cluster->nodes->len);
    channels_connect(cluster, id);
    CLUSTER_NOTIFY(node_labelled, cluster, id);
    return id;
}

static void delete_copies(Cluster *cluster, NodeId node)
{
    const GArray *copies = cluster_node(cluster, node)->copies;
    while (copies->len > 0)
        copy_delete(cluster, cluster_copy(cluster, ids_at(copies, copies->len - 1))->shard, node);
}

void node_remove(Cluster *cluster, NodeId id)
{
    Node *node = cluster_node_mut(cluster, id);
    g_assert(node->serving == 0 && node->incoming->len == 0);
    CLUSTER_NOTIFY(node_halted, cluster, id);
    delete_copies(cluster, id);
    node->state = NODE_REMOVED;
    log_presence(cluster, id, PRESENCE_ABSENT);
    channels_touch(cluster, id);
    log_add(cluster, LOG_NOTICE, "%s is empty and leaves", node->name);
    witness_tell(cluster, (Act){ ACT_REMOVE, .targets = &id, .count = 1 });
}

void node_take_reads(Cluster *cluster, NodeId id)
{
    g_assert(cluster_node(cluster, id)->copies->len == 0);
    cluster_node_mut(cluster, id)->takes_reads = true;
}

NodeId node_named(const Cluster *cluster, const char *name)
{
    for (NodeId id = 0; id < cluster->nodes->len; id++)
        if (g_str_equal(cluster_node(cluster, id)->name, name))
            return id;
    return ID_NONE;
}

const char *node_label(const Node *node, const char *key)
{
    for (uint32_t i = 0; i < node->labels->len; i++) {
        const Label *label = &g_array_index(node->labels, Label, i);
        if (label->key == key || g_str_equal(label->key, key))
            return label->value;
    }
    return NULL;
}

const char *node_host(const Node *node)
{
    const char *host = node_label(node, "host");
    return host ? host : node->name;
}

const char *node_value(const Node *node, const char *key)
{
    return g_str_equal(key, "host") ? node_host(node) : node_label(node, key);
}

bool node_is_chosen(const Node *node, const NodeChoice *choice)
{
    for (size_t i = 0; i < choice->labels.count; i++) {
        const char *value = node_value(node, choice->labels.items[i].key);
        if (!value || !name_patterns_match(choice->labels.items[i].values, value, value))
            return false;
    }
    return node->state != NODE_REMOVED &&
           (choice->names.count == 0 || name_patterns_match(choice->names, node->name, node->spec->naming.name));
}

void node_set(Cluster *cluster, NodeId id, SettingList values)
{
    Node *node = cluster_node_mut(cluster, id);
    node->settings = settings_joined(cluster->record->arena, node->settings, values);
}

void node_relabel(Cluster *cluster, NodeId id, LabelSpecs labels, uint32_t turn)
{
    /* Replication may cross other uplinks from now on. */
    const GArray *copies = cluster_node(cluster, id)->copies;
    for (uint32_t i = 0; i < copies->len; i++)
        shard_begin_change(cluster, cluster_copy(cluster, ids_at(copies, i))->shard);
    disk_note_peak(cluster, id); /* for the tier that it may leave */
    set_labels(cluster, cluster_node_mut(cluster, id), labels, turn);
    channels_touch(cluster, id);
    channels_choose_uplinks(cluster, id);
    for (uint32_t i = 0; i < copies->len; i++)
        shard_end_change(cluster, cluster_copy(cluster, ids_at(copies, i))->shard);
    CLUSTER_NOTIFY(node_labelled, cluster, id);
    cluster->policy_type->node_relabelled(cluster->policy, id);
}

/* True if the state has changed. */
static bool follow_outages(Cluster *cluster, NodeId id)
{
    Node *node = cluster_node_mut(cluster, id);
    NodeState state = node->crashes ? NODE_DOWN : node->partitions ? NODE_PARTITIONED : NODE_UP;
    if (node->state == NODE_REMOVED || node->state == state)
        return false;
    disk_note_peak(cluster, id); /* while it still counts as a live node */
    if (node->state == NODE_UP || state == NODE_UP)
        log_presence(cluster, id, state == NODE_UP ? PRESENCE_UP : PRESENCE_DOWN);
    node->state = state;
    channels_touch(cluster, id);
    return true;
}

void nodes_begin_outage(Cluster *cluster, const GArray *nodes, Outage outage)
{
    g_autoptr(GArray) lost = ids_new();
    for (uint32_t i = 0; i < nodes->len; i++) {
        NodeId id = ids_at(nodes, i);
        Node *node = cluster_node_mut(cluster, id);
        ++*(outage.crash ? &node->crashes : &node->partitions);
        node->gone_for_good |= outage.for_good;
        for (uint32_t place = 0; outage.for_good && place < node->copies->len; place++)
            loss_suspect(cluster, cluster_copy(cluster, ids_at(node->copies, place))->shard);
        if (!follow_outages(cluster, id))
            continue;
        ids_add(lost, id);
        CLUSTER_NOTIFY(node_halted, cluster, id);
        for (uint32_t place = 0; place < node->copies->len; place++)
            copy_retire(cluster, cluster_copy(cluster, ids_at(node->copies, place))->shard, id);
    }
    for (uint32_t i = 0; i < lost->len; i++)
        cluster->policy_type->node_lost(cluster->policy, ids_at(lost, i));
    for (uint32_t i = 0; outage.wipe && i < nodes->len; i++)
        delete_copies(cluster, ids_at(nodes, i));
}

void nodes_end_outage(Cluster *cluster, const GArray *nodes, Outage outage)
{
    g_autoptr(GArray) back = ids_new();
    for (uint32_t i = 0; i < nodes->len; i++) {
        NodeId id = ids_at(nodes, i);
        Node *node = cluster_node_mut(cluster, id);
        --*(outage.crash ? &node->crashes : &node->partitions);
        if (follow_outages(cluster, id) && node->state == NODE_UP)
            ids_add(back, id);
    }
    for (uint32_t i = 0; i < back->len; i++) {
        log_add(cluster, LOG_NOTICE, "%s is back", cluster_node(cluster, ids_at(back, i))->name);
        cluster->policy_type->node_back(cluster->policy, ids_at(back, i));
    }
    transfers_resume(cluster);
}
