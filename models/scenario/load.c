#include "models/scenario/scenario.h"

#include <string.h>

#include "models/scenario/schema/loader.h"
#include "models/scenario/timeseries/timestamp.h"
#include "sim/util/files.h"

static bool read_description(Input input, void *target)
{
    return input.tree->kind == TREE_NULL || read_text(input, target);
}

static bool read_system(Input input, void *target)
{
    const System *const *systems = input.loader->systems;
    const char *const *names = system_names(systems, input.loader->scratch);
    /* The names are so alike that the closest would mislead. */
    Input quiet = input;
    quiet.error = NULL;
    int index = 0;
    if (input_choose(quiet, names, &index)) {
        *(const System **)target = systems[index];
        return true;
    }
    g_autofree char *known = g_strjoinv(", ", (char **)names);
    g_autofree char *form = g_strconcat("one of ", known, NULL);
    return input_fail_form(input, form);
}

/* Follows read_system. */
static bool read_version(Input input, void *target)
{
    Scenario *scenario = target;
    const System *newest = scenario->system;
    if (input.tree->kind == TREE_NULL)
        return true;
    if (newest->major == 0)
        return input_fail(input, "%s is modelled in one version only; leave `version` out", newest->name);
    const System *system = input.tree->kind == TREE_TEXT ? system_at_version(newest, input.tree->text) : NULL;
    if (!system)
        return input_fail_form(input, arena_printf(input.loader->scratch, "a version of %s, such as %u.%u.0",
                                                   newest->name, newest->major, newest->since_minor));
    scenario->system = system;
    scenario->version = input.tree->text;
    return true;
}

static const char *const open_ends[] = { "settled", NULL };

static bool read_duration(Input input, void *target)
{
    if (input.tree->kind == TREE_TEXT && g_ascii_isalpha(*input.tree->text))
        return input_choose(input, open_ends, &(int){ 0 });
    return read_time(input, target);
}

static const char *const start_words[] = { [START_AGED] = "aged", [START_FRESH] = "fresh", NULL };

static bool read_start(Input input, void *target)
{
    return input_choose(input, start_words, target);
}

static bool read_start_date(Input input, void *target)
{
    Timestamp date = { 0 };
    if (input.tree->kind != TREE_TEXT || !timestamp_is_date(input.tree->text))
        return input_fail_form(input, "a date such as 2026-03-01, or 2026-03-01T14:00:00Z");
    if (!timestamp_parse(input.tree->text, NULL, timestamp_date_order(input.tree->text), input.tree->location, &date,
                         input.error))
        return false;
    *(double *)target = date.seconds;
    return true;
}

static bool read_seed(Input input, void *target)
{
    return (input.tree->kind == TREE_TEXT &&
            g_ascii_string_to_unsigned(input.tree->text, 10, 0, G_MAXUINT64, target, NULL)) ||
           input_fail_form(input, "a whole number from 0 to 18446744073709551615");
}

/* The range's `most` limits the number of entries. NULL on an error. */
static void *read_entries(Input input, Reader *read_entry, size_t entry_size, size_t *count)
{
    *count = input.tree->count;
    if ((double)*count > input.range.most) {
        input_fail(input, "%zu entries; the limit is %.0f", *count, input.range.most);
        return NULL;
    }
    void *entries = NULL;
    return read_list(input, read_entry, entry_size, &entries) ? entries : NULL;
}

static bool read_nodes(Input input, void *target)
{
    Scenario *scenario = target;
    scenario->nodes = read_entries(input, read_node, sizeof(NodeSpec), &scenario->node_count);
    return scenario->nodes &&
           (input.loader->nodes.names->len > 0 || input_fail(input, "a cluster needs at least one node"));
}

static bool read_data_sets(Input input, void *target)
{
    Scenario *scenario = target;
    scenario->data = read_entries(input, read_data, sizeof(DataSpec), &scenario->data_count);
    return scenario->data;
}

/* The scenario's tree takes in the text of recorded loads, so that it stands alone. */
static bool read_workloads(Input input, void *target)
{
    Scenario *scenario = target;
    if (!input_is_list(input))
        return false;
    g_autoptr(GArray) specs = g_array_new(FALSE, FALSE, sizeof(WorkloadSpec));
    Tree *kept = arena_copy(input.arena, input.tree, 1, sizeof *kept);
    kept->items = arena_copy(input.arena, kept->items, kept->count, sizeof *kept->items);
    for (size_t i = 0; i < kept->count; i++) {
        WorkloadSpec spec;
        if (tree_get(kept->items[i], "recorded"))
            kept->items[i] = read_recorded_load(input_item(input, i), specs);
        else if (read_workload(input_item(input, i), &spec))
            g_array_append_val(specs, spec);
        else
            return false;
        if (!kept->items[i] || !budget_check(input_item(input, i)))
            return false;
        if (specs->len > input.range.most)
            return input_fail(input, "more entries than the limit of %.0f", input.range.most);
    }
    scenario->tree = tree_with_key(input.arena, scenario->tree, input.key, kept);
    scenario->workloads = arena_copy(input.arena, specs->data, specs->len, sizeof(WorkloadSpec));
    scenario->workload_count = specs->len;
    return true;
}

static bool read_events(Input input, void *target)
{
    Scenario *scenario = target;
    scenario->events = read_entries(input, read_event, sizeof(EventSpec), &scenario->event_count);
    return scenario->events;
}

static bool read_expectations(Input input, void *target)
{
    const Expectation *lines = read_entries(input, read_expectation, sizeof(Expectation), &(size_t){ 0 });
    if (lines)
        expectations_sort_out(input, lines, target);
    return lines;
}

static bool read_parameters(Input input, void *target)
{
    if (input.tree->kind == TREE_TEXT)
        return input_fail(input, "only --policy can name a plug-in; this key holds its parameters, as in "
                                 "policy.spread=2");
    if (!input_is_map(input))
        return false;
    for (size_t i = 0; i < input.tree->count; i++) {
        Input value = input_get(input, input.tree->keys[i]->text);
        if (!input_check_key_once(input, i) || (value.tree->kind != TREE_TEXT && !input_fail_form(value, "one value")))
            return false;
    }
    *(const Tree **)target = input.tree->count > 0 ? input.tree : NULL;
    return true;
}

/* A file's own key is gone by the time that the fields are read. */
static bool refuse_include(Input input, G_GNUC_UNUSED void *target)
{
    return input_fail(input, "only a file can include another");
}

#define SCENARIO(member) .offset = offsetof(Scenario, member)

static const Field top_fields[] = {
    { "include", refuse_include, .shape = LIKE(read_names), .help = "Files that this one is laid over." },
    { "name", read_name, SCENARIO(name), .help = "By default the file's name." },
    { "description", read_description, SCENARIO(description), .shape = LIKE(read_text),
      .help = "What the scenario shows." },
    { "system", read_system, SCENARIO(system), .shape = SHAPE(.extra = EXTRA_SYSTEMS),
      .help = "Whose policy places the shards." },
    { "version", read_version, .shape = SHAPE(.plain = read_text, .nullable = true),
      .help = "The system's version, such as 9.3.0; by default the newest that is modelled." },
    { "duration", read_duration, SCENARIO(duration_ns), .range = { .above_least = true },
      .shape = SHAPE(.plain = read_time, .choices = open_ends),
      .help = "A time, or settled: until nothing more will move." },
    { "horizon", read_time, SCENARIO(horizon_ns), .range = { .above_least = true },
      .help = "When a settled run gives up; by default 30 days after the last timed event." },
    { "overtime", read_time, SCENARIO(overtime_ns),
      .help = "How long past its duration or horizon a run may go on, to come to rest." },
    { "seed", read_seed, SCENARIO(seed), .shape = LIKE(read_count), .help = "Fixes every random draw." },
    { "start", read_start, SCENARIO(start), .shape = SHAPE(.choices = start_words),
      .help = "How data without a placement lies at time 0: as in a cluster that has lived, or as on its first day." },
    { "start_date", read_start_date, SCENARIO(start_date_s), .shape = LIKE(read_text),
      .help = "The date of time 0, by which the results give the date of each watermark." },
    { "nodes", read_nodes, .range = { .most = SCENARIO_MAX_NODES }, .required = true, .shape = LIST_OF(&node_shape),
      .help = "The nodes at time 0." },
    { "network", read_network, .shape = SHAPE(.others = SHAPE(.plain = read_rate, .nullable = true)),
      .help = "For a label, the uplink that nodes with one value of it share." },
    { "traffic_prices", read_traffic_prices, .shape = SHAPE(.others = SHAPE(.plain = read_number, .nullable = true)),
      .help = "For a label, the price of a GiB copied between nodes that differ in it." },
    { "table_nodes", read_table_nodes, .shape = LIST_OF(LIKE(read_name)),
      .help = "The nodes that a shard_table calls 1, 2 and on." },
    { "data", read_data_sets, .range = { .most = SCENARIO_MAX_DATA_SETS }, .shape = LIST_OF(&data_shape),
      .help = "The data at time 0." },
    { "workload", read_workloads, .range = { .most = SCENARIO_MAX_DATA_SETS }, .shape = LIST_OF(&top_workload_shape),
      .help = "Client load." },
    { "settings", .shape = SETTINGS_SHAPE, .help = "The system's own settings, flat or nested." },
    { PARAMETERS_KEY, read_parameters, SCENARIO(parameters),
      .shape = SHAPE(.others = LIKE(read_text), .nullable = true),
      .help = "Parameters for the plug-in that --policy names." },
    { "events", read_events, .range = { .most = SCENARIO_MAX_EVENTS }, .shape = LIST_OF(&event_shape),
      .help = "What happens." },
    { "faults", read_faults, .range = { .most = SCENARIO_MAX_FAULT_KINDS }, .shape = LIST_OF(&fault_shape),
      .help = "Faults at random, or from a recorded trace." },
    { "expect", read_expectations, .range = { .most = SCENARIO_MAX_EVENTS }, .shape = LIST_OF(LIKE(read_text)),
      .help = "Lines such as recovery_time < 90m." },
    { 0 },
};

const Shape scenario_shape = { .tables = TABLES(top_fields), .extra = EXTRA_SPARE_KEYS };

static const char *name_of_file(Arena *arena, const char *path)
{
    g_autofree char *name = g_filename_display_basename(path);
    const char *dot = strrchr(name, '.');
    const char *stem = arena_trimmed(arena, name, dot ? (size_t)(dot - name) : strlen(name));
    return *stem && strlen(stem) <= SCENARIO_MAX_NAME_BYTES ? stem : "scenario";
}

static bool read_scenario(Input root, const char *const *overrides)
{
    Loader *loader = root.loader;
    Scenario *scenario = loader->scenario;
    root.tree = include_resolve(root);
    if (!root.tree)
        return false;
    for (; overrides && *overrides; overrides++) {
        root.tree = override_apply(root, *overrides);
        if (!root.tree)
            return false;
    }
    scenario->tree = root.tree;
    scenario->horizon_ns = horizon_by_default(root);
    if (!read_fields(root, top_fields, scenario) || !read_scenario_settings(input_get(root, "settings"), scenario) ||
        !budget_check(root) || !loader_run_checks(loader))
        return false;
    g_autoptr(GPtrArray) label_keys = labels_known_keys(loader);
    scenario->label_keys = words_of(root.arena, label_keys);
    scenario->node_names = words_of(root.arena, loader->nodes.names);
    scenario->notes = words_of(root.arena, loader->notes);
    return !scenario->system->check || scenario->system->check(scenario, root.error);
}

/* `holder` has the text, or is NULL. It is freed before the entries are read, which take as much memory again. */
static Scenario *load(const char *text, size_t length, GString *holder, const char *path,
                      const ScenarioOptions *options, GError **error)
{
    Arena *arena = arena_new();
    g_autoptr(Scenario) scenario = g_new(Scenario, 1);
    *scenario = (Scenario){
        .name = name_of_file(arena, path),
        .description = "",
        .system = options->systems[0],
        .duration_ns = SIM_NEVER,
        .seed = 1,
        .start_date_s = NAN,
        .arena = arena,
    };
    g_autoptr(Arena) scratch = arena_new();
    Loader loader = loader_start(scenario, options->systems, scratch);
    Input root = { .arena = arena, .loader = &loader, .error = error };
    root.tree = tree_from_more_yaml(arena, text, length, (SourceLocation){ arena_text(arena, path), 1, 1 },
                                    &loader.total, error);
    if (holder)
        g_string_free(holder, TRUE);
    return root.tree && read_scenario(root, options->overrides) ? g_steal_pointer(&scenario) : NULL;
}

Scenario *scenario_parse(const char *text, size_t length, const char *path, const ScenarioOptions *options,
                         GError **error)
{
    return load(text, length, NULL, path, options, error);
}

Scenario *scenario_load(const char *path, const ScenarioOptions *options, GError **error)
{
    GString *text = file_read(path, TREE_MAX_FILE_BYTES, (SourceLocation){ 0 }, error);
    return text ? load(text->str, text->len, text, path, options, error) : NULL;
}

void scenario_free(Scenario *scenario)
{
    if (scenario)
        arena_free(scenario->arena);
    g_free(scenario);
}

char *scenario_to_yaml(const Scenario *scenario, uint64_t seed)
{
    g_autoptr(Arena) arena = arena_new();
    const struct {
        const char *key, *text;
    } resolved[] = {
        { "name", scenario->name },
        { "system", scenario->system->name },
        { "version", scenario->version },
        { "seed", arena_printf(arena, "%" G_GUINT64_FORMAT, seed) },
    };
    const Tree *given = scenario->tree;
    const Tree *tree = tree_new(arena, TREE_MAP, NULL, given->location);
    for (size_t i = 0; i < G_N_ELEMENTS(resolved); i++)
        if (resolved[i].text)
            tree = tree_with_key(arena, tree, resolved[i].key,
                                 tree_new(arena, TREE_TEXT, resolved[i].text, given->location));
    for (size_t i = 0; i < given->count; i++)
        if (!tree_get(tree, given->keys[i]->text))
            tree = tree_with_key(arena, tree, given->keys[i]->text, given->items[i]);
    return tree_to_yaml(tree);
}
