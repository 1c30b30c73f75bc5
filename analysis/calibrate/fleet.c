#include "analysis/calibrate/fleet.h"

#include <math.h>
#include <string.h>

#include "models/cluster/node_spec.h"
#include "models/cluster/run.h"
#include "sim/util/each.h"
#include "sim/util/ids.h"

/* Of a disk that the load of the scenario fills. */
#define LEAST_SPARE_SHARE 0.05

const SettingValue *fleet_setting(const Fleet *fleet, const char *key)
{
    return key ? settings_find(fleet->scenario->cluster_settings, key) : NULL;
}

static const SettingValue *node_setting(const Fleet *fleet, const NodeSpec *spec, const char *key)
{
    const SettingValue *own = key ? settings_find(spec->settings, key) : NULL;
    return own ? own : fleet_setting(fleet, key);
}

/* An entry that deals out several tiers has one set of speeds, so it is a tier of its own. */
static const char *tier_of_entry(const NodeSpec *spec)
{
    const char *tier = tier_name_at_start(spec, 0);
    for (uint32_t ordinal = 1; ordinal < spec->naming.count; ordinal++)
        if (!g_str_equal(tier, tier_name_at_start(spec, ordinal)))
            return spec->naming.name;
    return tier;
}

static NodeClass class_like(const Fleet *fleet, const NodeSpec *spec)
{
    const TransferModel *model = fleet->model;
    const SettingValue *older = node_setting(fleet, spec, model->older_rate_key);
    const SettingValue *rate = older && !older->is_reset ? older : node_setting(fleet, spec, model->rate_key);
    const SettingValue *apply = node_setting(fleet, spec, model->apply_rate_key);
    g_assert(rate);
    double limit =
        model->node_rate ? model->node_rate(fleet->scenario, fleet->scenario->cluster_settings, spec) : rate->number;
    return (NodeClass){ .tier = tier_of_entry(spec),
                        .speeds_bytes_s = { limit > 0 ? fmin(limit, OPEN_BYTES_S) : OPEN_BYTES_S,
                                            spec->disk_read_bytes_s, spec->disk_write_bytes_s },
                        .nic_bytes_s = spec->nic_bytes_s,
                        .apply_bytes_s = apply ? apply->number : INFINITY,
                        .states_limit = !rate->is_reset };
}

static uint32_t find_class(const Fleet *fleet, const NodeSpec *spec)
{
    NodeClass like = class_like(fleet, spec);
    for (uint32_t i = 0; i < fleet->class_count; i++) {
        const NodeClass *known = &fleet->classes[i];
        bool is_same = g_str_equal(known->tier, like.tier) && known->nic_bytes_s == like.nic_bytes_s &&
                       known->apply_bytes_s == like.apply_bytes_s && known->states_limit == like.states_limit;
        for (PaceKind kind = 0; kind < PACES_PER_CLASS; kind++)
            is_same &= known->speeds_bytes_s[kind] == like.speeds_bytes_s[kind];
        if (is_same)
            return i;
    }
    return ID_NONE;
}

static void name_classes(Fleet *fleet)
{
    for (NodeClass *class = fleet->classes; class < fleet->classes + fleet->class_count; class ++) {
        unsigned in_tier = 0;
        for (uint32_t i = 0; i < fleet->class_count; i++)
            in_tier += g_str_equal(fleet->classes[i].tier, class->tier) ? 1 : 0;
        const NodeSpec *first = class->entries->pdata[0];
        class->name = in_tier > 1 ? arena_printf(fleet->arena, "the nodes like %s", first->naming.name)
                                  : arena_printf(fleet->arena, "the %s nodes", class->tier);
    }
}

static bool make_classes(Fleet *fleet, GError **error)
{
    const Scenario *scenario = fleet->scenario;
    for (const NodeSpec *spec = scenario->nodes; spec < scenario->nodes + scenario->node_count; spec++) {
        if (!spec->holds_data || spec->naming.count == 0)
            continue;
        uint32_t index = find_class(fleet, spec);
        if (index == ID_NONE && fleet->class_count == FLEET_MOST_CLASSES)
            return source_location_fail(spec->location, error,
                                        "calibrate fits at most %d kinds of node; give those of a tier the same speeds",
                                        FLEET_MOST_CLASSES);
        if (index == ID_NONE) {
            index = fleet->class_count++;
            fleet->classes[index] = class_like(fleet, spec);
            fleet->classes[index].entries = arena_list(fleet->arena);
            fleet->classes[index].nodes = arena_list(fleet->arena);
        }
        g_ptr_array_add(fleet->classes[index].entries, (NodeSpec *)spec);
    }
    name_classes(fleet);
    fleet->pace_count = fleet->class_count * PACES_PER_CLASS + (uint32_t)scenario->uplink_count;
    return true;
}

static LinkId add_link(Fleet *fleet, uint32_t pace)
{
    ids_add(fleet->link_paces, pace);
    return fleet->link_paces->len - 1;
}

static FleetNode *new_node(Fleet *fleet, const char *name, uint32_t node_class)
{
    FleetNode *node = arena_alloc(fleet->arena, 1, sizeof *node);
    *node = (FleetNode){ .name = arena_text(fleet->arena, name), .node_class = node_class };
    for (PaceKind kind = 0; kind < PACES_PER_CLASS; kind++)
        node->links[kind] = add_link(fleet, node_class == ID_NONE ? ID_NONE : pace_of(node_class, kind));
    for (size_t level = 0; level < SCENARIO_MAX_UPLINKS; level++)
        node->uplinks[level] = LINK_NONE;
    return node;
}

static LinkId uplink_for(Fleet *fleet, uint32_t level, const char *value)
{
    char *key = arena_printf(fleet->arena, "%u %s", level, value);
    if (!g_hash_table_contains(fleet->uplinks, key)) {
        uint32_t pace = fleet->class_count * PACES_PER_CLASS + level;
        g_hash_table_insert(fleet->uplinks, key, GUINT_TO_POINTER(add_link(fleet, pace)));
        add_link(fleet, pace);
    }
    return GPOINTER_TO_UINT(g_hash_table_lookup(fleet->uplinks, key));
}

/* Stores without ids are numbered in order, as PD does. */
static void add_entry(Fleet *fleet, const NodeSpec *spec, bool by_store_id, uint64_t *count)
{
    uint32_t node_class = find_class(fleet, spec);
    for (uint32_t ordinal = 0; ordinal < spec->naming.count; ordinal++) {
        g_autofree char *name = naming_name(&spec->naming, ordinal);
        FleetNode *node = new_node(fleet, name, node_class);
        for (uint32_t level = 0; level < fleet->scenario->uplink_count; level++) {
            const char *label = fleet->scenario->uplinks[level].label, *value = node_spec_label(spec, ordinal, label);
            if (value || g_str_equal(label, "host"))
                node->uplinks[level] = uplink_for(fleet, level, value ? value : name);
        }
        if (node_class != ID_NONE && g_ptr_array_find(fleet->classes[node_class].entries, spec, NULL))
            g_ptr_array_add(fleet->classes[node_class].nodes, node);
        ++*count;
        char *key = by_store_id ? arena_printf(fleet->arena, "%" G_GUINT64_FORMAT, spec->store_id ?: *count)
                                : (char *)node->name;
        if (spec->store_id > 0 || !g_hash_table_contains(fleet->nodes, key))
            g_hash_table_insert(fleet->nodes, key, node);
    }
}

Fleet *fleet_new(Arena *arena, const Scenario *scenario, bool by_store_id, GError **error)
{
    Fleet *fleet = arena_alloc(arena, 1, sizeof *fleet);
    *fleet = (Fleet){ .scenario = scenario,
                      .model = scenario->system->transfer_model,
                      .link_paces = arena_array(arena, sizeof(uint32_t)),
                      .nodes = arena_table(arena),
                      .uplinks = arena_table(arena),
                      .arena = arena };
    if (!make_classes(fleet, error))
        return NULL;
    uint64_t count = 0;
    for (size_t i = 0; i < scenario->node_count; i++)
        add_entry(fleet, &scenario->nodes[i], by_store_id, &count);
    for (size_t i = 0; i < scenario->event_count; i++)
        if (scenario->events[i].kind == EVENT_ADD_NODES)
            add_entry(fleet, &scenario->events[i].add_nodes, by_store_id, &count);
    return fleet;
}

const FleetNode *fleet_node(Fleet *fleet, const char *name)
{
    FleetNode *node = g_hash_table_lookup(fleet->nodes, name);
    if (!node) {
        node = new_node(fleet, name, ID_NONE);
        g_hash_table_insert(fleet->nodes, (char *)node->name, node);
    }
    if (node->node_class == ID_NONE && fleet->class_count == 1) {
        node->node_class = 0;
        for (PaceKind kind = 0; kind < PACES_PER_CLASS; kind++)
            g_array_index(fleet->link_paces, uint32_t, node->links[kind]) = pace_of(0, kind);
    }
    return node;
}

const FleetNode *fleet_likely_sender(Fleet *fleet, const FleetNode *target, const char *ruled_out)
{
    const FleetNode *other = ruled_out ? g_hash_table_lookup(fleet->nodes, ruled_out) : NULL;
    NodeClass *class = &fleet->classes[target->node_class == ID_NONE ? 0 : target->node_class];
    for (unsigned tries = 0; target->node_class != ID_NONE && tries < class->nodes->len; tries++) {
        const FleetNode *node = class->nodes->pdata[class->turn++ % class->nodes->len];
        if (node != target && node != other)
            return node;
    }
    return new_node(fleet, NULL, target->node_class);
}

static void take_client_load(Cluster *cluster, void *context)
{
    Fleet *fleet = context;
    double counts[FLEET_MOST_CLASSES] = { 0 };
    EACH_ITEM (cluster->nodes, const Node, node) {
        uint32_t index = find_class(fleet, node->spec);
        if (index == ID_NONE || !node->spec->holds_data)
            continue;
        double *mean = fleet->classes[index].clients_bytes_s, count = ++counts[index];
        mean[PACE_READ] += (node->channels[DISK_READ].client_bytes_s - mean[PACE_READ]) / count;
        mean[PACE_WRITE] += (node->channels[DISK_WRITE].client_bytes_s - mean[PACE_WRITE]) / count;
    }
}

void fleet_measure_clients(Fleet *fleet)
{
    const Scenario *scenario = fleet->scenario;
    bool has_load = scenario->workload_count > 0;
    for (size_t i = 0; i < scenario->data_count; i++)
        has_load |= scenario->data[i].workload != NULL;
    if (!has_load)
        return;
    RunOptions options = {
        .seed = scenario->seed, .inspect = take_client_load, .stop_ns = SIM_MILLISECOND, .context = fleet
    };
    g_autoptr(GError) cannot_run = NULL; /* then the user's own run says why */
    Record *record = run_scenario(scenario, &options, &cannot_run);
    g_clear_pointer(&record, record_free);
}

double pace_given(const Fleet *fleet, uint32_t pace)
{
    PaceKind kind = pace_kind(fleet, pace);
    if (kind == PACE_UPLINK)
        return fmin(pace_uplink(fleet, pace)->rate_bytes_s, OPEN_BYTES_S);
    const NodeClass *class = pace_class(fleet, pace);
    double speed = class->speeds_bytes_s[kind];
    if (kind == PACE_LIMIT)
        return speed;
    double spare = fmax(speed - class->clients_bytes_s[kind], speed * LEAST_SPARE_SHARE);
    return fmin(fmin(spare, class->nic_bytes_s), OPEN_BYTES_S);
}

const char *pace_name(const Fleet *fleet, uint32_t pace)
{
    PaceKind kind = pace_kind(fleet, pace);
    if (kind == PACE_UPLINK)
        return arena_printf(fleet->arena, "network.%s", pace_uplink(fleet, pace)->label);
    const char *keys[] = { fleet->model->rate_key, "disk.read", "disk.write" };
    return arena_printf(fleet->arena, "%s of %s", keys[kind], pace_class(fleet, pace)->name);
}
