/* An entry of `workload`, or a data set's own. */
#include "models/scenario/schema/loader.h"
#include "sim/util/units.h"

#define WORKLOAD(member) .offset = offsetof(WorkloadSpec, member)

static const char *const patterns[] = {
    [KEYS_UNIFORM] = "uniform", [KEYS_SEQUENTIAL] = "sequential", [KEYS_ZIPF] = "zipf", NULL
};

static const Field zipf_fields[] = {
    { "zipf", read_number, WORKLOAD(zipf_exponent), .range = { .most = 100 }, .required = true,
      .help = "The shard of rank k gets a share in proportion to k to the minus this." },
    { 0 },
};

static bool read_keys(Input input, void *target)
{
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
    { "writes", read_rate, WORKLOAD(write_bytes_s), .help = "The rate of writes, before replication." },
    { "reads", read_rate, WORKLOAD(read_bytes_s), .help = "The rate of reads." },
    { "daily", read_daily, .shape = &daily_shape, .help = "A cycle over each day." },
    { "trend", read_trend, .shape = &trend_shape, .help = "Compound growth, such as 40% a year." },
    { "recorded", refuse_recorded, .shape = SHAPE(0) },
    { 0 },
};

static const Field request_fields[] = {
    { "growth", read_number, WORKLOAD(growth), .range = { .most = 1000 },
      .help = "Bytes kept for each byte written; 0 is pure updates." },
    { "keys", read_keys, .shape = SHAPE(.choices = patterns, .tables = TABLES(zipf_fields)),
      .help = "How the load is spread over shards." },
    { "request_size", read_bytes, WORKLOAD(request_bytes), .range = { .least = 1 },
      .help = "Turns bytes into requests." },
    { 0 },
};

const Shape own_workload_shape = { .tables = TABLES(rate_fields, request_fields) };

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

static const Field target_fields[] = {
    { "data", read_data_patterns, WORKLOAD(data), .required = true, .shape = LIKE(read_names),
      .help = "Names or globs; each data set that matches gets the whole load." },
    { 0 },
};

const Shape workload_shape = { .tables = TABLES(target_fields, rate_fields, request_fields) };

bool read_workload(Input input, void *target)
{
    return read_load(input, workload_shape.tables, target);
}

static const Field recorded_fields[] = {
    { "data", read_data_patterns, WORKLOAD(data), .shape = LIKE(read_names),
      .help = "Names or globs; each data set that matches gets the whole load." },
    { "recorded", .shape = &recorded_shape, .help = "A CSV file of measured rates." },
    { 0 },
};

const Shape top_workload_shape = { .tables = TABLES(recorded_fields, rate_fields, request_fields) };

bool read_recorded_workload(Input input, void *target)
{
    return read_load(input, (const Field *[]){ recorded_fields, request_fields, NULL }, target);
}

bool read_own_workload(Input input, void *target)
{
    WorkloadSpec *workload = arena_alloc(input.arena, 1, sizeof *workload);
    *(const WorkloadSpec **)target = workload;
    return read_load(input, own_workload_shape.tables, workload);
}
