/* The `lifecycle` of a data entry: rollover, and phases by age. */
#include <string.h>

#include "models/scenario/schema/loader.h"
#include "sim/util/units.h"

#define POSITIVE .range = { .above_least = true }
#define MOST_AGE_S (20 * 365 * 86400.0)

typedef struct {
    SimTime max_age_ns;
    double max_bytes, max_shard_bytes;
} Rollover;

static const Field rollover_fields[] = {
    { "max_age", read_time, offsetof(Rollover, max_age_ns), POSITIVE, .help = "The time since the data set was made." },
    { "min_index_age", read_time, offsetof(Rollover, max_age_ns), POSITIVE, .help = "The same as max_age." },
    { "max_size", read_bytes, offsetof(Rollover, max_bytes), POSITIVE,
      .help = "The bytes of one copy of every shard." },
    { "min_size", read_bytes, offsetof(Rollover, max_bytes), POSITIVE, .help = "The same as max_size." },
    { "max_primary_shard_size", read_bytes, offsetof(Rollover, max_shard_bytes), POSITIVE,
      .help = "The bytes of the mean shard." },
    { "min_primary_shard_size", read_bytes, offsetof(Rollover, max_shard_bytes), POSITIVE,
      .help = "The same as max_primary_shard_size." },
    { 0 },
};

/* ILM's names, and ISM's for the same. */
static bool read_rollover(Input input, const DataSpec *data, LifecycleSpec *lifecycle)
{
    Rollover rollover = { SIM_NEVER, INFINITY, INFINITY };
    if (!read_fields(input, rollover_fields, &rollover))
        return false;
    for (const Field *field = rollover_fields; field->key; field += 2)
        if (tree_get(input.tree, field[0].key) && tree_get(input.tree, field[1].key))
            return input_fail(input, "%s and %s mean the same; keep one", field[0].key, field[1].key);
    if (input.tree->count == 0)
        return input_fail(input, "give max_age, max_size or max_primary_shard_size");
    if (data->naming.count > 0 || (input.loader->event && input.loader->event->every_ns > 0))
        return input_fail(input, "it makes the data sets one after another; leave out `count` and `every`");
    if (data->placement.row_starts || data->size_bytes.count > 1 || data->size_bytes.items[0] > 0)
        return input_fail(input,
                          "its data sets start empty; leave out `shard_size`, `placement` and `shard_table`, and "
                          "give the lifecycle an `age` to have older data at time 0");
    lifecycle->rolls_over = true;
    lifecycle->max_age_ns = rollover.max_age_ns;
    lifecycle->max_bytes = fmin(rollover.max_bytes, rollover.max_shard_bytes * data->shards);
    return loader_need_duration(input, "rollovers");
}

#define MIN_AGE                                                                                                        \
    .key = "min_age", .read = read_time, .offset = offsetof(PhaseSpec, min_age_ns), .help = "When the phase begins."

static const Field change_fields[] = {
    { MIN_AGE },
    { "settings", read_live_data_settings, .offset = offsetof(PhaseSpec, settings), .shape = SETTINGS_SHAPE,
      .help = "Settings of the data set from then on." },
    { "force_merge", read_flag, .offset = offsetof(PhaseSpec, force_merges), .help = "Merges the segments." },
    { "reads", read_rate, .offset = offsetof(PhaseSpec, read_bytes_s), .help = "The rate of reads from then on." },
    { 0 },
};
static const Field delete_fields[] = { { MIN_AGE, .required = true }, { 0 } };

/* In the order that data passes through them. */
static const Field phase_names[] = {
    { "hot", .shape = MAP_OF(change_fields), .help = "The first phase." },
    { "warm", .shape = MAP_OF(change_fields), .help = "The second phase." },
    { "cold", .shape = MAP_OF(change_fields), .help = "The third phase." },
    { "frozen", .shape = MAP_OF(change_fields), .help = "The fourth phase." },
    { "delete", .shape = MAP_OF(delete_fields), .help = "When the data is deleted." },
    { 0 },
};

static SettingList joined(Arena *arena, SettingList first, SettingList second)
{
    SettingValue *items = arena_alloc(arena, first.count + second.count, sizeof *items);
    for (size_t i = 0; i < first.count + second.count; i++)
        items[i] = i < first.count ? first.items[i] : second.items[i - first.count];
    return (SettingList){ items, first.count + second.count };
}

static bool read_phases(Input input, LifecycleSpec *lifecycle)
{
    PhaseSpec *phases = arena_alloc(input.arena, input.tree->count, sizeof *phases);
    lifecycle->phases = phases;
    for (const Field *name = phase_names; name->key; name++) {
        Input given = input_get(input, name->key);
        if (!given.tree)
            continue;
        PhaseSpec *phase = &phases[lifecycle->phase_count++];
        *phase = (PhaseSpec){ .name = name->key, .read_bytes_s = NAN, .deletes = !name[1].key };
        if (!read_fields(given, phase->deletes ? delete_fields : change_fields, phase))
            return false;
        if (phase > phases && phase->min_age_ns < phase[-1].min_age_ns)
            return input_fail(given, "its min_age of %s is less than that of %s, which comes before it",
                              units_time(sim_seconds(phase->min_age_ns)).text, phase[-1].name);
    }
    return true;
}

static double most_growth_bytes_s(const WorkloadSpec *workload, SimTime from_ns, SimTime to_ns)
{
    double trend = exp(fmax(workload->trend_per_s * sim_seconds(from_ns), workload->trend_per_s * sim_seconds(to_ns)));
    return workload->write_bytes_s * workload->growth * trend;
}

static bool check_rollover_count(Input input, const DataSpec *data)
{
    const Scenario *scenario = input.loader->scenario;
    const LifecycleSpec *lifecycle = data->lifecycle;
    SimTime from_ns = -lifecycle->age_ns, to_ns = scenario->duration_ns;
    g_autofree char *first = naming_name(&data->naming, 0);
    double bytes_s = data->workload ? most_growth_bytes_s(data->workload, from_ns, to_ns) : 0;
    for (size_t i = 0; i < scenario->workload_count; i++)
        if (budget_matches(input.loader, scenario->workloads[i].data, first, data->naming.name))
            bytes_s += most_growth_bytes_s(&scenario->workloads[i], from_ns, to_ns);
    double compression = 0;
    for (size_t i = 0; i < data->compression.count; i++)
        compression = fmax(compression, data->compression.items[i]);
    double count = (sim_seconds(to_ns) - sim_seconds(from_ns)) *
                   fmax(1 / sim_seconds(lifecycle->max_age_ns), bytes_s * compression / lifecycle->max_bytes);
    if (count > SCENARIO_MAX_ROLLOVERS)
        return input_fail(input, "it would roll over about %.0f times; the limit is %d", count, SCENARIO_MAX_ROLLOVERS);
    input.loader->shard_count += (uint64_t)(count * data->shards);
    return input.loader->shard_count <= SCENARIO_MAX_SHARDS ||
           input_fail(input, "this makes about %" G_GUINT64_FORMAT " shards in all; the limit is %d",
                      input.loader->shard_count, SCENARIO_MAX_SHARDS);
}

/* How many there will be is not known, so every number is kept free for them. */
static bool check_rollover_names(Input input, const DataSpec *data)
{
    const Roster *roster = &input.loader->data;
    size_t length = strlen(data->naming.name);
    for (size_t i = 0; i < roster->names->len && budget_spend(input.loader, 1); i++) {
        const char *name = roster->names->pdata[i];
        if (g_str_has_prefix(name, data->naming.name) && name[length] == '-' &&
            g_ascii_string_to_unsigned(name + length + 1, 10, data->naming.first_number + 1, G_MAXUINT32, NULL, NULL))
            return input_fail(input, "a rollover could make a second \"%s\"; rename one of the entries", name);
    }
    return true;
}

/* Runs once the entry has its numbers, and the scenario its workloads. */
static bool finish_lifecycle(Input input, void *target)
{
    const DataSpec *data = target;
    const LifecycleSpec *lifecycle = data->lifecycle;
    PhaseSpec *phases = (PhaseSpec *)lifecycle->phases;
    for (size_t i = 0; i < lifecycle->phase_count; i++) {
        phases[i].aged = i > 0 ? phases[i - 1].aged : *data;
        phases[i].aged.settings = joined(input.arena, phases[i].aged.settings, phases[i].settings);
    }
    return !lifecycle->rolls_over || (check_rollover_names(input, data) && check_rollover_count(input, data));
}

static const Field lifecycle_fields[] = {
    { "rollover", .shape = MAP_OF(rollover_fields), .help = "A new data set is made at the first of these limits." },
    { "age", read_time, offsetof(LifecycleSpec, age_ns), .range = { .most = MOST_AGE_S },
      .help = "How long the lifecycle has been running at time 0." },
    { 0 },
};

const Shape lifecycle_shape = { .tables = TABLES(lifecycle_fields, phase_names) };

bool read_lifecycle(Input input, void *target)
{
    DataSpec *data = target;
    LifecycleSpec *lifecycle = arena_alloc(input.arena, 1, sizeof *lifecycle);
    *lifecycle = (LifecycleSpec){ .max_age_ns = SIM_NEVER, .max_bytes = INFINITY };
    data->lifecycle = lifecycle;
    Input rollover = input_get(input, "rollover");
    if (!input_check_keys(input, lifecycle_shape.tables) || !read_known_fields(input, lifecycle_fields, lifecycle) ||
        (rollover.tree && !read_rollover(rollover, data, lifecycle)) || !read_phases(input, lifecycle))
        return false;
    if (lifecycle->age_ns > 0 && input.loader->event)
        return input_fail(input_get(input, "age"), "created data is new; only entries of `data` can have an age");
    if (lifecycle->age_ns > 0 && data->placement.row_starts)
        return input_fail(input_get(input, "age"),
                          "the system places data of an age; leave out `placement` or `shard_table`");
    const PhaseSpec *last = lifecycle->phase_count > 0 ? &lifecycle->phases[lifecycle->phase_count - 1] : NULL;
    if (!lifecycle->rolls_over && last && last->deletes && lifecycle->age_ns > 0 &&
        lifecycle->age_ns >= last->min_age_ns)
        return input_fail(input_get(input, "age"), "data this old would be deleted already");
    if (lifecycle->rolls_over)
        data->naming.count = 1;
    loader_check_later(input, finish_lifecycle, data);
    return true;
}
