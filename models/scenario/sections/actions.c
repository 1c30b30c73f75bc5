/* The arguments of each kind of event. */
#include "models/scenario/schema/loader.h"

#define EVENT(member) .offset = offsetof(EventSpec, member)
#define NODES_FIELD                                                                                                    \
    .key = "nodes", .read = read_node_choice, EVENT(nodes), .shape = &node_choice_shape,                               \
    .help = "Names, globs or labels of nodes."
#define DATA_FIELD                                                                                                     \
    .key = "data", .read = read_data_patterns, EVENT(data), .shape = LIKE(read_names),                                 \
    .help = "Names or globs of data sets."
#define FOR_FIELD                                                                                                      \
    .key = "for", .read = read_time, EVENT(for_ns), .range = { .above_least = true },                                  \
    .help = "How long until it is undone."
#define SLOWDOWN_HELP "A rate, or a share of the healthy speed."
#define SLOWDOWN(member)                                                                                               \
    .read = read_share_or_rate, EVENT(degrade.member), .range = { .least = 1 }, .help = SLOWDOWN_HELP

static bool has(Input input, const char *key)
{
    return tree_get(input.tree, key);
}

static const Field fail_fields[] = {
    { NODES_FIELD, .required = true },
    { FOR_FIELD },
    { "wipe", read_flag, EVENT(fail.wipe), .help = "The nodes return empty." },
    { "planned", read_flag, EVENT(fail.planned),
      .help = "An operator stops the nodes, so a runbook has it as a step." },
    { 0 },
};

static const Field partition_fields[] = { { NODES_FIELD, .required = true }, { FOR_FIELD }, { 0 } };

static const Field slow_disk_fields[] = {
    { "read", SLOWDOWN(disk_read) },
    { "write", SLOWDOWN(disk_write) },
    { 0 },
};

static bool read_slow_disk(Input input, void *target)
{
    EventSpec *event = target;
    if (input.tree->kind == TREE_MAP)
        return read_fields(input, slow_disk_fields, event);
    return read_share_or_rate(input, &event->degrade.disk_read) &&
           read_share_or_rate(input, &event->degrade.disk_write);
}

static bool read_uplinks(Input input, void *target)
{
    LabelSpec *uplinks = target;
    bool has_values = input.tree->kind == TREE_MAP && input.tree->count == 1;
    Input label = has_values ? input_key(input, 0) : input;
    if (label.tree->kind != TREE_TEXT)
        return input_fail_form(input, "one label of `network`, as in rack or {rack: r1}");
    uplinks->key = label.tree->text;
    const Scenario *scenario = input.loader->scenario;
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    for (size_t i = 0; i < scenario->uplink_count; i++) {
        if (g_str_equal(scenario->uplinks[i].label, uplinks->key))
            return !has_values || read_label_choice(input_item(input, 0), &uplinks->values);
        g_ptr_array_add(known, (char *)scenario->uplinks[i].label);
    }
    return input_fail_unknown(label, "`network` label", uplinks->key, known);
}

static const Field degrade_fields[] = {
    { NODES_FIELD },
    { "disk", read_slow_disk, .range = { .least = 1 },
      .shape = SHAPE(.plain = read_share_or_rate, .tables = TABLES(slow_disk_fields)), .help = SLOWDOWN_HELP },
    { "nic", SLOWDOWN(nic), .dialect = UNITS_OF_LINK },
    { "uplink", read_uplinks, EVENT(degrade.uplinks), .shape = SHAPE(.plain = read_name, .others = LIKE(read_names)),
      .help = "A label of network, or that label with values." },
    { "rate", SLOWDOWN(uplink), .dialect = UNITS_OF_LINK },
    { FOR_FIELD },
    { 0 },
};

static bool finish_degrade(Input input, void *target G_GNUC_UNUSED)
{
    bool nodes = has(input, "nodes"), hardware = has(input, "disk") || has(input, "nic");
    bool uplink = has(input, "uplink"), rate = has(input, "rate");
    return (nodes == hardware && uplink == rate && nodes != uplink) ||
           input_fail(input, "give either `nodes` with `disk` or `nic`, or `uplink` with `rate`");
}

static const char *const states[] = { "recovered", "settled", NULL };

static bool read_wait(Input input, void *target)
{
    EventSpec *event = target;
    if (input.tree->kind != TREE_TEXT || !g_ascii_isalpha(*input.tree->text)) {
        event->rolling_restart.wait = START_AT;
        return read_time(input, &event->rolling_restart.pause_ns);
    }
    int state = 0;
    bool chosen = input_choose(input, states, &state);
    event->rolling_restart.wait = state == 0 ? START_AFTER_RECOVERED : START_AFTER_SETTLED;
    return chosen;
}

static const Field rolling_restart_fields[] = {
    { NODES_FIELD, .required = true },
    { "down", read_time, EVENT(rolling_restart.down_ns), .range = { .above_least = true },
      .help = "How long each node is away." },
    { "wait", read_wait, .shape = SHAPE(.plain = read_time, .choices = states),
      .help = "The state to wait for, or a pause, before the next node." },
    { 0 },
};

static bool read_added_nodes(Input input, void *target)
{
    return read_node(input, &((EventSpec *)target)->add_nodes);
}

static const Field drain_fields[] = {
    { NODES_FIELD, .required = true },
    { "remove", read_flag, EVENT(drain.remove), .help = "The nodes leave once empty." },
    { 0 },
};

static const Field fill_disk_fields[] = {
    { NODES_FIELD, .required = true },
    { "to", read_share_or_bytes, EVENT(fill_disk.amount), .range = { .above_least = true },
      .help = "The share or size to fill the disk to." },
    { "by", read_share_or_bytes, EVENT(fill_disk.amount), .range = { .above_least = true },
      .help = "The share or size to add." },
    { FOR_FIELD },
    { 0 },
};

static bool finish_fill_disk(Input input, void *target)
{
    ((EventSpec *)target)->fill_disk.is_target = has(input, "to");
    return has(input, "to") != has(input, "by") ||
           input_fail(input, "give either `to`, as in 92%%, or `by`, as in 200gb");
}

static bool check_shard(Input input, uint32_t shard, NamePatterns patterns)
{
    const Roster *data = &input.loader->data;
    const RosterMember *named = patterns.count == 1 ? g_hash_table_lookup(data->by_name, patterns.items[0]) : NULL;
    if (named)
        return data_check_shard(input, shard, patterns.items[0], named);
    for (size_t i = 0; shard > 0 && i < data->names->len && budget_spend(input.loader, 1); i++) {
        const char *name = data->names->pdata[i];
        const RosterMember *member = data->members->pdata[i];
        const DataSpec *spec = member->spec;
        if (shard >= spec->shards && budget_matches(input.loader, patterns, name, spec->naming.name))
            return data_check_shard(input, shard, name, member);
    }
    return true;
}

static bool check_hot_shards(Input input, void *target)
{
    const EventSpec *event = target;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    uint32_t highest = 0;
    for (size_t i = 0; i < event->hot_keys.shard_count; i++) {
        uint32_t shard = event->hot_keys.shard_numbers[i];
        if (!g_hash_table_add(seen, GUINT_TO_POINTER(shard)))
            return input_fail(input_item(input, i), "shard %u is listed twice", shard);
        highest = MAX(highest, shard);
    }
    return check_shard(input, highest, event->data);
}

static bool read_hot_shards(Input input, void *target)
{
    EventSpec *event = target;
    if (input.tree->kind != TREE_LIST)
        return read_count(input, &event->hot_keys.shard_count);
    if (input.tree->count == 0)
        return input_fail(input, "the list is empty");
    input.range.least = 0;
    void *numbers = NULL;
    bool read = read_list(input, read_count, sizeof(uint32_t), &numbers);
    event->hot_keys.shard_numbers = numbers;
    event->hot_keys.shard_count = input.tree->count;
    loader_check_later(input, check_hot_shards, event);
    return read;
}

static const Field hot_keys_fields[] = {
    { DATA_FIELD, .required = true },
    { "shards", read_hot_shards, .range = { .least = 1, .most = SCENARIO_MAX_SHARDS },
      .shape = SHAPE(.plain = read_count, .items = LIKE(read_count)),
      .help = "A count for the seed to draw, or a list of shard numbers." },
    { "reads", read_rate, EVENT(hot_keys.read_bytes_s), .help = "The extra reads, in all." },
    { "writes", read_rate, EVENT(hot_keys.write_bytes_s), .help = "The extra writes, in all." },
    { "growth", read_number, EVENT(hot_keys.growth), .range = { .most = 1000 },
      .help = "Bytes kept for each byte written." },
    { FOR_FIELD },
    { 0 },
};

static bool finish_hot_keys(Input input, void *target G_GNUC_UNUSED)
{
    return has(input, "reads") || has(input, "writes") || input_fail(input, "give `reads`, `writes` or both");
}

static bool read_new_workload(Input input, void *target)
{
    EventSpec *event = target;
    bool read = read_workload(input, &event->workload);
    event->data = event->workload.data;
    return read;
}

static const Field data_only_fields[] = { { DATA_FIELD, .required = true }, { 0 } };

static const Field set_fields[] = {
    { NODES_FIELD },
    { DATA_FIELD },
    { "settings", read_live_settings, .required = true, .shape = SETTINGS_SHAPE, .help = "The new values." },
    { 0 },
};

static bool read_moved_data(Input input, void *target)
{
    const char **name = arena_alloc(input.arena, 1, sizeof *name);
    *(NamePatterns *)target = (NamePatterns){ name, 1 };
    return read_data_name(input, name);
}

static bool check_moved_shard(Input input, void *target)
{
    const EventSpec *event = target;
    return check_shard(input, event->move.shard, event->data);
}

static bool read_moved_shard(Input input, void *target)
{
    loader_check_later(input, check_moved_shard, target);
    return read_count(input, &((EventSpec *)target)->move.shard);
}

static const Field move_fields[] = {
    { "data", read_moved_data, EVENT(data), .required = true, .shape = LIKE(read_name),
      .help = "The data set's name." },
    { "shard", read_moved_shard, .required = true, .shape = LIKE(read_count), .help = "The shard's number, from 0." },
    { "from", read_node_name, EVENT(move.from), .required = true, .shape = LIKE(read_name),
      .help = "The node that has the copy." },
    { "to", read_node_name, EVENT(move.to), .required = true, .shape = LIKE(read_name),
      .help = "The node that gets it." },
    { 0 },
};

static bool read_new_labels(Input input, void *target)
{
    if (!read_labels(input, target))
        return false;
    labels_enter(input.loader, *(LabelSpecs *)target, SIZE_MAX);
    return true;
}

static const Field relabel_fields[] = {
    { NODES_FIELD, .required = true },
    { "labels", read_new_labels, EVENT(relabel), .required = true, .shape = &labels_shape,
      .help = "The new values; null removes a label." },
    { 0 },
};

#define TAKES(table) .fields = (table), .shape = MAP_OF(table)

const Action event_actions[EVENT_KINDS] = {
    [EVENT_FAIL] = { .name = "fail", TAKES(fail_fields), .help = "The nodes' process dies." },
    [EVENT_PARTITION] = { .name = "partition",
                          TAKES(partition_fields),
                          .help = "The nodes go silent, and only time-outs reveal it." },
    [EVENT_DEGRADE] = { .name = "degrade",
                        TAKES(degrade_fields),
                        .finish = finish_degrade,
                        .defaults.degrade = { .disk_read = { true, 1 },
                                              .disk_write = { true, 1 },
                                              .nic = { true, 1 },
                                              .uplink = { true, 1 } },
                        .help = "Disks, NICs or uplinks get slower." },
    [EVENT_ROLLING_RESTART] = { .name = "rolling_restart",
                                TAKES(rolling_restart_fields),
                                .defaults.rolling_restart = { .down_ns = SIM_MINUTE, .wait = START_AFTER_RECOVERED },
                                .help = "Restarts one node at a time." },
    [EVENT_ADD_NODES] = { .name = "add_nodes",
                          .finish = read_added_nodes,
                          .shape = &node_shape,
                          .help = "Nodes join." },
    [EVENT_DRAIN] = { .name = "drain",
                      TAKES(drain_fields),
                      .defaults.drain.remove = true,
                      .help = "The nodes are emptied." },
    [EVENT_FILL_DISK] = { .name = "fill_disk",
                          TAKES(fill_disk_fields),
                          .finish = finish_fill_disk,
                          .help = "Other files take up disk space." },
    [EVENT_HOT_KEYS] = { .name = "hot_keys",
                         TAKES(hot_keys_fields),
                         .finish = finish_hot_keys,
                         .defaults.hot_keys.shard_count = 1,
                         .help = "Extra load on some shards." },
    [EVENT_WORKLOAD] = { .name = "workload",
                         .finish = read_new_workload,
                         .shape = &workload_shape,
                         .help = "Replaces the load on some data." },
    [EVENT_CREATE_DATA] = { .name = "create_data",
                            .finish = read_created_data,
                            .defaults.create_data.keep_ns = SIM_NEVER,
                            .shape = &created_data_shape,
                            .help = "Makes new data." },
    [EVENT_DELETE_DATA] = { .name = "delete_data", TAKES(data_only_fields), .help = "Deletes data." },
    [EVENT_SET] = { .name = "set", TAKES(set_fields), .help = "Changes settings." },
    [EVENT_MOVE] = { .name = "move", TAKES(move_fields), .help = "Moves one copy by hand." },
    [EVENT_RELABEL] = { .name = "relabel", TAKES(relabel_fields), .help = "Changes labels." },
    [EVENT_FORCE_MERGE] = { .name = "force_merge", TAKES(data_only_fields), .help = "Merges the data's segments." },
};
