/* Entries of `nodes`, and the `network` and `traffic_prices` between them. */
#include "models/scenario/schema/loader.h"
#include "sim/util/units.h"

const char *const node_roles[] = {
    "data",   "data_content",    "data_hot",    "data_warm", "data_cold", "data_frozen",
    "master", "cluster_manager", "voting_only", "ingest",    "ml",        "remote_cluster_client",
    "search", "transform",       "warm",        NULL,
};

bool node_role_holds_data(const char *role)
{
    return g_str_has_prefix(role, "data") || g_str_equal(role, "warm") || g_str_equal(role, "search");
}

double node_spec_monthly_cost(const NodeSpec *node)
{
    return node->price + node->disk_price * node->disk_capacity_bytes / GIB;
}

static const NodeSpec default_node = {
    .roles = { node_roles, 1 },
    .holds_data = true,
    .disk_capacity_bytes = TIB,
    .disk_read_bytes_s = 500 * MIB,
    .disk_write_bytes_s = 500 * MIB,
    .nic_bytes_s = 10e9 / 8,
};

/* Like one node of a numbered entry, it takes the values which that node was dealt. */
static LabelSpecs dealt_labels(Arena *arena, LabelSpecs labels, uint32_t ordinal)
{
    LabelSpec *items = arena_copy(arena, labels.items, labels.count, sizeof *items);
    for (size_t i = 0; i < labels.count; i++)
        items[i].values = (Words){ items[i].values.items + ordinal % items[i].values.count, 1 };
    return (LabelSpecs){ items, labels.count };
}

static bool read_like(Input input, void *target)
{
    const Roster *nodes = &input.loader->nodes;
    const RosterMember *entry =
        input.tree->kind == TREE_TEXT ? g_hash_table_lookup(nodes->entries, input.tree->text) : NULL;
    const RosterMember *model = entry ? entry : roster_find(nodes, input);
    if (!model)
        return false;
    NodeSpec *node = target;
    *node = *(const NodeSpec *)model->spec;
    node->naming = (Naming){ 0 };
    node->settings = (SettingList){ 0 };
    node->store_id = 0;
    if (!entry)
        node->labels = dealt_labels(input.arena, node->labels, model->ordinal);
    return true;
}

/* Adds to the labels that `like` gave. */
static bool read_own_labels(Input input, void *target)
{
    LabelSpecs *labels = target, own = { 0 };
    if (!read_labels(input, &own))
        return false;
    LabelSpec *items = arena_alloc(input.arena, labels->count + own.count, sizeof *items);
    size_t count = 0;
    for (size_t i = 0; i < labels->count; i++) {
        bool replaced = false;
        for (size_t j = 0; j < own.count; j++)
            replaced |= g_str_equal(own.items[j].key, labels->items[i].key);
        if (!replaced)
            items[count++] = labels->items[i];
    }
    for (size_t i = 0; i < own.count; i++)
        if (own.items[i].values.count > 0)
            items[count++] = own.items[i];
    *labels = (LabelSpecs){ items, count };
    return count <= SCENARIO_MAX_LABELS || input_fail(input, "more than the limit of %d labels", SCENARIO_MAX_LABELS);
}

static bool read_roles(Input input, void *target)
{
    NodeSpec *node = target;
    Words words = { 0 };
    if (!read_words(input, &words))
        return false;
    const char **items = arena_alloc(input.arena, words.count, sizeof *items);
    node->roles = (Words){ items, words.count };
    node->holds_data = false;
    for (size_t i = 0; i < words.count; i++) {
        Input word = input;
        Tree part = { .kind = TREE_TEXT, .text = words.items[i], .location = input.tree->location };
        word.tree = input.tree->kind == TREE_LIST ? input.tree->items[i] : &part;
        int role = 0;
        if (!input_choose(word, node_roles, &role))
            return false;
        items[i] = node_roles[role];
        node->holds_data |= node_role_holds_data(node_roles[role]);
    }
    return true;
}

#define NODE(member) .offset = offsetof(NodeSpec, member)
#define MAX_PRICE 1e12

static const Field disk_fields[] = {
    { "capacity", read_bytes, NODE(disk_capacity_bytes), .range = { .least = 1 }, .help = "The size of the disk." },
    { "used", read_bytes, NODE(disk_used_bytes), .help = "Bytes that are not shards." },
    { "read", read_rate, NODE(disk_read_bytes_s), .range = { .least = 1 }, .help = "The rate of reading." },
    { "write", read_rate, NODE(disk_write_bytes_s), .range = { .least = 1 }, .help = "The rate of writing." },
    { "price", read_number, NODE(disk_price), .range = { .most = MAX_PRICE },
      .help = "The price of a GiB of capacity for a month." },
    { 0 },
};

static bool read_disk(Input input, void *target)
{
    const NodeSpec *node = target;
    if (input.tree->kind == TREE_TEXT)
        return input_fail_form(input, "a map, as in {capacity: 2tb}");
    if (!read_fields(input, disk_fields, target))
        return false;
    return node->disk_used_bytes <= node->disk_capacity_bytes ||
           input_fail(input, "%s used is more than the capacity of %s", units_bytes(node->disk_used_bytes).text,
                      units_bytes(node->disk_capacity_bytes).text);
}

static const Field node_fields[] = {
    { "like", read_like, .shape = LIKE(read_name),
      .help = "An earlier entry or node to copy hardware, prices, roles and labels from." },
    { "name", read_name, NODE(naming.name), .required = true, .help = "The node's name." },
    { "count", read_count, NODE(naming.count), .range = { .most = SCENARIO_MAX_NODES },
      .help = "Makes NAME-1 to NAME-count." },
    { "labels", read_own_labels, NODE(labels), .shape = &labels_shape,
      .help = "Labels such as zone; the nodes take a list's values in turn." },
    { "disk", read_disk, .shape = MAP_OF(disk_fields), .help = "Each node's disk." },
    { "nic", read_rate, NODE(nic_bytes_s), .dialect = UNITS_OF_LINK, .range = { .least = 1 },
      .help = "The network rate in each direction, such as 10gbit/s or 10GbE." },
    { "memory", read_bytes, NODE(memory_bytes), .range = { .least = 1 },
      .help = "Physical memory, from which Elasticsearch derives a cold or frozen node's recovery rate." },
    { "price", read_number, NODE(price), .range = { .most = MAX_PRICE },
      .help = "The price of one node for a month, without disk.price." },
    { "roles", read_roles, .shape = SHAPE(.plain = read_text, .items = SHAPE(.choices = node_roles)),
      .help = "Only data, the data_* roles, warm and search hold shards." },
    { "settings", read_node_settings, NODE(settings), .shape = SETTINGS_SHAPE,
      .help = "Settings that can differ by node." },
    { "store_id", read_id, NODE(store_id), .help = "The id that PD has for the store, for runbooks." },
    { 0 },
};

const Shape node_shape = { .tables = TABLES(node_fields) };

bool read_node(Input input, void *target)
{
    NodeSpec *node = target;
    *node = default_node;
    if (!read_fields(input, node_fields, node) || !roster_add(&input.loader->nodes, input, &node->naming, node))
        return false;
    if (node->store_id > 0 && (node->naming.count > 1 || input.loader->event))
        return input_fail(input_get(input, "store_id"), "only an entry of `nodes` that makes one node can have an id");
    node->location = input.tree->location;
    labels_enter(input.loader, node->labels, (size_t)node->naming.count * input.loader->repeats);
    return true;
}

bool read_network(Input input, void *target)
{
    Scenario *scenario = target;
    if (!input_is_map(input))
        return false;
    if (input.tree->count > SCENARIO_MAX_UPLINKS)
        return input_fail(input, "more than the limit of %d labels with uplinks", SCENARIO_MAX_UPLINKS);
    UplinkSpec *uplinks = arena_alloc(input.arena, input.tree->count, sizeof *uplinks);
    scenario->uplinks = uplinks;
    scenario->uplink_count = input.tree->count;
    input.range = (Range){ .least = 1 };
    input.dialect = UNITS_OF_LINK;
    for (size_t i = 0; i < input.tree->count; i++) {
        uplinks[i].label = input.tree->keys[i]->text;
        loader_check_later(input_key(input, i), check_label_key, NULL);
        if (!read_rate(input_item(input, i), &uplinks[i].rate_bytes_s))
            return false;
    }
    return true;
}

bool read_traffic_prices(Input input, void *target)
{
    Scenario *scenario = target;
    if (!input_is_map(input))
        return false;
    TrafficPrice *prices = arena_alloc(input.arena, input.tree->count, sizeof *prices);
    scenario->traffic_prices = prices;
    scenario->traffic_price_count = input.tree->count;
    input.range = (Range){ .most = MAX_PRICE };
    for (size_t i = 0; i < input.tree->count; i++) {
        prices[i].label = input.tree->keys[i]->text;
        loader_check_later(input_key(input, i), check_label_key, NULL);
        if (!read_number(input_item(input, i), &prices[i].price))
            return false;
    }
    return true;
}
