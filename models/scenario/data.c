/* Entries of `data` and of `workload`. */
#include "models/scenario/loader.h"
#include "sim/units.h"

#define DATA(member) .offset = offsetof(DataSpec, member)
#define WORKLOAD(member) .offset = offsetof(WorkloadSpec, member)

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

/* [1,5gb] may be two sizes or one. */
static bool check_commas(Input list)
{
    for (size_t i = 1; i < list.tree->count; i++) {
        const Tree *left = list.tree->items[i - 1], *right = list.tree->items[i];
        if (tree_is_split_by_comma(left, right) && units_parse_number(left->text, &(double){ 0 }, NULL) &&
            !units_parse_number(right->text, &(double){ 0 }, NULL))
            return input_fail(input_item(list, i - 1),
                              "\"%.80s,%.80s\" is ambiguous: write 1.5 for a decimal, or a space between two values",
                              left->text, right->text);
    }
    return true;
}

static bool read_per_shard(Input input, Reader *read_value, DataSpec *data, PerShard *values)
{
    if (input.tree->kind != TREE_LIST) {
        double *value = arena_alloc(input.arena, 1, sizeof *value);
        *values = (PerShard){ value, 1 };
        return read_value(input, value);
    }
    void *items = NULL;
    bool read =
        check_commas(input) && check_one_per_shard(input, data) && read_list(input, read_value, sizeof(double), &items);
    *values = (PerShard){ items, input.tree->count };
    return read;
}

static bool read_median(Input input, void *target)
{
    double *median = arena_alloc(input.arena, 1, sizeof *median);
    *(PerShard *)target = (PerShard){ median, 1 };
    return read_bytes(input, median);
}

static bool read_lognormal(Input input, void *target)
{
    static const Field fields[] = {
        { .key = "median", .read = read_median, DATA(size_bytes), .range = { .least = 1 }, .required = true },
        { .key = "sigma", .read = read_number, DATA(size_sigma), .range = { .most = 10 }, .required = true },
        { 0 },
    };
    return read_fields(input, fields, target);
}

static bool read_shard_size(Input input, void *target)
{
    static const Field distributions[] = { { .key = "lognormal", .read = read_lognormal, .required = true }, { 0 } };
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

static bool read_placement_row(Input row, uint32_t *nodes)
{
    for (size_t i = 0; i < row.tree->count; i++) {
        Input name = input_item(row, i);
        nodes[i] = PLACEMENT_NULL;
        if (name.tree->kind == TREE_NULL)
            continue;
        const Member *node = roster_find(&row.loader->nodes, name);
        if (!node)
            return false;
        if (!((const NodeSpec *)node->spec)->holds_data)
            return input_fail(name, "\"%s\" has no data role, so it holds no shard", name.tree->text);
        for (size_t j = 0; j < i; j++)
            if (nodes[j] == node->index)
                return input_fail(name, "\"%s\" has two copies of one shard", name.tree->text);
        nodes[i] = node->index;
    }
    return true;
}

static bool read_placement(Input input, void *target)
{
    DataSpec *data = target;
    if (input.loader->event)
        return input_fail(input, "the system places new data; only entries of `data` can have a placement");
    if (!input_is_list(input) || !check_one_per_shard(input, data))
        return false;
    uint32_t *starts = arena_alloc(input.arena, data->shards + 1, sizeof *starts);
    for (size_t i = 0; i < data->shards; i++) {
        const Tree *row = input.tree->items[i];
        if (row->kind != TREE_LIST)
            return input_fail_form(input_item(input, i), "a list of nodes for each shard, as in [[a, b], [b, c]]");
        if (row->count == 0 || row->count > SCENARIO_MAX_COPIES)
            return input_fail(input_item(input, i), "a shard has 1 to %d copies, not %zu", SCENARIO_MAX_COPIES,
                              row->count);
        starts[i + 1] = starts[i] + (uint32_t)row->count;
    }
    uint32_t *nodes = arena_alloc(input.arena, starts[data->shards], sizeof *nodes);
    data->placement = (Placement){ starts, nodes, input.tree->place };
    for (size_t i = 0; i < data->shards; i++)
        if (!read_placement_row(input_item(input, i), nodes + starts[i]))
            return false;
    return true;
}

static Reader read_own_workload;

static const Field data_fields[] = {
    { .key = "name", .read = read_name, DATA(naming.name), .required = true },
    { .key = "count", .read = read_count, DATA(naming.count), .range = { .least = 1, .most = SCENARIO_MAX_DATA_SETS } },
    { .key = "shards", .read = read_count, DATA(shards), .range = { .least = 1, .most = SCENARIO_MAX_SHARDS } },
    { .key = "copies", .read = read_count, DATA(copies), .range = { .least = 1, .most = SCENARIO_MAX_COPIES } },
    { .key = "shard_size", .read = read_shard_size },
    { .key = "compression", .read = read_compression, .range = { .above_least = true, .most = 1000 } },
    { .key = "placement", .read = read_placement },
    { .key = "settings", .read = read_data_settings, DATA(settings) },
    { .key = "workload", .read = read_own_workload, DATA(workload) },
    { .key = "lifecycle" },
    { 0 },
};

/* `other_fields` are keys of the same map that the caller reads, or NULL. */
static bool read_data_among(Input input, const Field *other_fields, DataSpec *data)
{
    static const double empty = 0, uncompressed = 1;
    Loader *loader = input.loader;
    *data = (DataSpec){ .place = input.tree->place, .size_bytes = { &empty, 1 }, .compression = { &uncompressed, 1 } };
    if (!input_check_keys(input, (const Field *[]){ data_fields, other_fields, NULL }) ||
        !read_known_fields(input, data_fields, data))
        return false;
    data->shards = MAX(data->shards, 1);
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

static bool read_keys(Input input, void *target)
{
    static const char *const patterns[] = {
        [KEYS_UNIFORM] = "uniform", [KEYS_SEQUENTIAL] = "sequential", [KEYS_ZIPF] = "zipf", NULL
    };
    static const Field zipf_fields[] = {
        { .key = "zipf", .read = read_number, WORKLOAD(zipf_exponent), .range = { .most = 100 }, .required = true },
        { 0 },
    };
    WorkloadSpec *workload = target;
    int pattern = KEYS_ZIPF;
    if (input.tree->kind == TREE_MAP ? !read_fields(input, zipf_fields, workload)
                                     : !input_choose(input, patterns, &pattern))
        return false;
    workload->keys = (KeyPattern)pattern;
    return pattern != KEYS_ZIPF || input.tree->kind == TREE_MAP ||
           input_fail(input, "zipf needs its exponent, as in {zipf: 1.1}");
}

static bool refuse_recorded(Input input, G_GNUC_UNUSED void *target)
{
    return input_fail(input, "only an entry of the top-level `workload` can be recorded");
}

static const Field rate_fields[] = {
    { .key = "writes", .read = read_rate, WORKLOAD(write_bytes_s) },
    { .key = "reads", .read = read_rate, WORKLOAD(read_bytes_s) },
    { .key = "daily", .read = read_daily },
    { .key = "trend", .read = read_trend },
    { .key = "recorded", .read = refuse_recorded },
    { 0 },
};

static const Field request_fields[] = {
    { .key = "growth", .read = read_number, WORKLOAD(growth), .range = { .most = 1000 } },
    { .key = "keys", .read = read_keys },
    { .key = "request_size", .read = read_bytes, WORKLOAD(request_bytes), .range = { .least = 1 } },
    { 0 },
};

static const WorkloadSpec default_workload = { .growth = 1, .request_bytes = KIB };

/* `tables` ends with NULL. */
static bool read_load(Input input, const Field *const *tables, WorkloadSpec *workload)
{
    *workload = default_workload;
    bool read = input_check_keys(input, tables);
    for (; read && *tables; tables++)
        read = read_known_fields(input, *tables, workload);
    return read;
}

bool read_workload(Input input, void *target)
{
    static const Field target_fields[] = {
        { .key = "data", .read = read_data_patterns, WORKLOAD(data), .required = true },
        { 0 },
    };
    return read_load(input, (const Field *[]){ target_fields, rate_fields, request_fields, NULL }, target);
}

bool read_recorded_workload(Input input, void *target)
{
    static const Field fields[] = {
        { .key = "data", .read = read_data_patterns, WORKLOAD(data) },
        { .key = "recorded" },
        { 0 },
    };
    return read_load(input, (const Field *[]){ fields, request_fields, NULL }, target);
}

static bool read_own_workload(Input input, void *target)
{
    WorkloadSpec *workload = arena_alloc(input.arena, 1, sizeof *workload);
    *(const WorkloadSpec **)target = workload;
    return read_load(input, (const Field *[]){ rate_fields, request_fields, NULL }, workload);
}

bool read_created_data(Input input, void *target)
{
    static const Field fields[] = {
        { .key = "keep",
          .read = read_time,
          .offset = offsetof(EventSpec, create_data.keep_ns),
          .range = { .above_least = true } },
        { 0 },
    };
    EventSpec *event = target;
    if (!read_data_among(input, fields, &event->create_data.data) || !read_known_fields(input, fields, event))
        return false;
    event->create_data.workload = event->create_data.data.workload;
    return !event->create_data.data.lifecycle || event->create_data.keep_ns == SIM_NEVER ||
           input_fail(input_get(input, "keep"), "with a lifecycle, write this there, as delete: {min_age: ...}");
}
