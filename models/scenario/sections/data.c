/* Entries of `data`. */
#include "models/scenario/schema/loader.h"

#define DATA(member) .offset = offsetof(DataSpec, member)

/* Without `shards`, the first list with an item for each shard says how many there are. */
static bool check_one_per_shard(Input list, DataSpec *data)
{
    size_t count = list.tree->count;
    if (data->shards == 0)
        data->shards = (uint32_t)MAX(count, 1);
    return count == data->shards ||
           input_fail(list, "the list is %zu long, but `shards` is %u; give one item for each shard", count,
                      data->shards);
}

static bool read_per_shard(Input input, Reader *read_value, DataSpec *data, PerShard *values)
{
    if (input.tree->kind != TREE_LIST) {
        double *value = arena_alloc(input.arena, 1, sizeof *value);
        *values = (PerShard){ value, 1 };
        return read_value(input, value);
    }
    void *items = NULL;
    bool read = input_check_commas(input) && check_one_per_shard(input, data) &&
                read_list(input, read_value, sizeof(double), &items);
    *values = (PerShard){ items, input.tree->count };
    return read;
}

static bool read_median(Input input, void *target)
{
    double *median = arena_alloc(input.arena, 1, sizeof *median);
    *(PerShard *)target = (PerShard){ median, 1 };
    return read_bytes(input, median);
}

static const Field lognormal_fields[] = {
    { "median", read_median, DATA(size_bytes), .range = { .least = 1 }, .required = true, .shape = LIKE(read_bytes),
      .help = "Half the shards are smaller than this." },
    { "sigma", read_number, DATA(size_sigma), .range = { .most = 10 }, .required = true,
      .help = "The standard deviation of the sizes' logarithm." },
    { 0 },
};

static bool read_lognormal(Input input, void *target)
{
    return read_fields(input, lognormal_fields, target);
}

static const Field distributions[] = {
    { "lognormal", read_lognormal, .required = true, .shape = MAP_OF(lognormal_fields),
      .help = "Sizes that the seed draws." },
    { 0 },
};

static bool read_shard_size(Input input, void *target)
{
    DataSpec *data = target;
    if (input.tree->kind == TREE_MAP)
        return read_fields(input, distributions, data);
    return read_per_shard(input, read_bytes, data, &data->size_bytes);
}

static bool read_compression(Input input, void *target)
{
    DataSpec *data = target;
    return read_per_shard(input, read_number, data, &data->compression);
}

const char *placement_fault(const RosterMember *node, const uint32_t *row, const uint32_t *slot)
{
    if (!((const NodeSpec *)node->spec)->holds_data)
        return "has no data role, so it holds no shard";
    for (; row < slot; row++)
        if (*row == node->index)
            return "has two copies of one shard";
    return NULL;
}

bool placement_check_owner(Input input)
{
    return !input.loader->event ||
           input_fail(input, "the system places new data; only entries of `data` can have a placement");
}

static bool read_placement_row(Input row, uint32_t *nodes)
{
    for (size_t i = 0; i < row.tree->count; i++) {
        Input name = input_item(row, i);
        nodes[i] = PLACEMENT_NULL;
        if (name.tree->kind == TREE_NULL)
            continue;
        const RosterMember *node = roster_find(&row.loader->nodes, name);
        if (!node)
            return false;
        const char *fault = placement_fault(node, nodes, &nodes[i]);
        if (fault)
            return input_fail(name, "\"%s\" %s", name.tree->text, fault);
        nodes[i] = node->index;
    }
    return true;
}

static bool read_placement(Input input, void *target)
{
    DataSpec *data = target;
    if (!placement_check_owner(input) || !input_is_list(input) || !check_one_per_shard(input, data))
        return false;
    uint32_t *starts = arena_alloc(input.arena, data->shards + 1, sizeof *starts);
    for (size_t i = 0; i < data->shards; i++) {
        const Tree *row = input.tree->items[i];
        if (row->kind != TREE_LIST)
            return input_fail_form(input_item(input, i), "a list of nodes for each shard, as in [[a, b], [b, c]]");
        if (row->count == 0 || row->count > SCENARIO_MAX_COPIES)
            return input_fail(input_item(input, i), "a shard has 1 to %d copies, not %u", SCENARIO_MAX_COPIES,
                              row->count);
        starts[i + 1] = starts[i] + row->count;
    }
    uint32_t *nodes = arena_alloc(input.arena, starts[data->shards], sizeof *nodes);
    data->placement = (Placement){ starts, nodes, input.tree->location };
    for (size_t i = 0; i < data->shards; i++)
        if (!read_placement_row(input_item(input, i), nodes + starts[i]))
            return false;
    return true;
}

static bool read_region_ids(Input input, void *target)
{
    DataSpec *data = target;
    if (data->naming.count > 1 || input.loader->event)
        return input_fail(input, "only an entry of `data` that makes one data set can have ids");
    return input_is_list(input) && check_one_per_shard(input, data) &&
           read_list(input, read_id, sizeof(uint64_t), (void **)&data->region_ids);
}

static const Field data_fields[] = {
    { "name", read_name, DATA(naming.name), .required = true, .help = "The data set's name." },
    { "count", read_count, DATA(naming.count), .range = { .least = 1, .most = SCENARIO_MAX_DATA_SETS },
      .help = "Makes NAME-1 to NAME-count." },
    { "shards", read_count, DATA(shards), .range = { .least = 1, .most = SCENARIO_MAX_SHARDS },
      .help = "How many shards or regions." },
    { "copies", read_count, DATA(copies), .range = { .least = 1, .most = SCENARIO_MAX_COPIES },
      .help = "Copies of each shard, with the primary or leader." },
    { "shard_size", read_shard_size,
      .shape = SHAPE(.plain = read_bytes, .items = LIKE(read_bytes), .tables = TABLES(distributions)),
      .help = "One size, one for each shard, or a distribution." },
    { "compression", read_compression, .range = { .above_least = true, .most = 1000 },
      .shape = SHAPE(.plain = read_number, .items = LIKE(read_number)),
      .help = "Bytes on disk for each byte of shard_size." },
    { "placement", read_placement, .shape = LIST_OF(LIST_OF(SHAPE(.plain = read_name, .nullable = true))),
      .help = "A row of nodes for each shard, primary or leader first." },
    { TREE_BULK_KEY, read_shard_table, .shape = SHAPE(.plain = read_text, .items = LIKE(read_text)),
      .help = "For millions of shards: a line for each, with its size and its nodes' numbers." },
    { "region_ids", read_region_ids, .shape = LIST_OF(LIKE(read_id)),
      .help = "The id that PD has for each region, for runbooks." },
    { "settings", read_data_settings, DATA(settings), .shape = SETTINGS_SHAPE, .help = "The data set's own settings." },
    { "workload", read_own_workload, DATA(workload), .shape = &own_workload_shape, .help = "The data set's own load." },
    { "lifecycle", .shape = &lifecycle_shape, .help = "Rollover, and phases by age." },
    { 0 },
};

const Shape data_shape = { .tables = TABLES(data_fields) };

/* `other_fields` are keys of the same map that the caller reads, or NULL. */
static bool read_data_among(Input input, const Field *other_fields, DataSpec *data)
{
    static const double empty = 0, uncompressed = 1;
    Loader *loader = input.loader;
    *data = (DataSpec){ .location = input.tree->location,
                        .size_bytes = { &empty, 1 },
                        .compression = { &uncompressed, 1 } };
    Input table = input_get(input, TREE_BULK_KEY);
    if (table.tree && (tree_get(input.tree, "shard_size") || tree_get(input.tree, "placement")))
        return input_fail(table, "it gives the sizes and the placement; leave out `shard_size` and `placement`");
    if (!input_check_keys(input, (const Field *[]){ data_fields, other_fields, NULL }) ||
        !read_known_fields(input, data_fields, data))
        return false;
    const SettingValue *shards = settings_find(data->settings, "index.number_of_shards");
    if (shards && !shards->is_reset && data->shards > 0 && data->shards != (uint32_t)shards->count)
        return source_location_fail(shards->location, input.error, "%s is %d, but the data set has %u shards; keep one",
                                    shards->key, shards->count, data->shards);
    data->shards = data->shards > 0 ? data->shards : shards ? (uint32_t)shards->count : 1;
    Input lifecycle = input_get(input, "lifecycle");
    if ((lifecycle.tree && !read_lifecycle(lifecycle, data)) || !roster_add(&loader->data, input, &data->naming, data))
        return false;
    loader->shard_count += (uint64_t)data->shards * data->naming.count * loader->repeats;
    return loader->shard_count <= SCENARIO_MAX_SHARDS ||
           input_fail(input, "this makes %" G_GUINT64_FORMAT " shards in all; the limit is %d", loader->shard_count,
                      SCENARIO_MAX_SHARDS);
}

bool read_data(Input input, void *target)
{
    return read_data_among(input, NULL, target);
}

static const Field keep_fields[] = {
    { "keep", read_time, .offset = offsetof(EventSpec, create_data.keep_ns), .range = { .above_least = true },
      .help = "How long until the data is deleted." },
    { 0 },
};

const Shape created_data_shape = { .tables = TABLES(data_fields, keep_fields) };

bool read_created_data(Input input, void *target)
{
    EventSpec *event = target;
    if (!read_data_among(input, keep_fields, &event->create_data.data) || !read_known_fields(input, keep_fields, event))
        return false;
    event->create_data.workload = event->create_data.data.workload;
    return !event->create_data.data.lifecycle || event->create_data.keep_ns == SIM_NEVER ||
           input_fail(input_get(input, "keep"), "with a lifecycle, write this there, as delete: {min_age: ...}");
}

bool data_check_shard(Input input, uint32_t shard, const char *name, const RosterMember *member)
{
    uint32_t shards = ((const DataSpec *)member->spec)->shards;
    return shard < shards ||
           input_fail(input, "\"%s\" has no shard %u; its shards are 0 to %u", name, shard, shards - 1);
}
