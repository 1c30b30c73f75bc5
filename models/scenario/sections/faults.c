/* The entries of `faults`. */
#include "models/scenario/schema/loader.h"
#include "sim/util/ids.h"

#define FAULT(member) .offset = offsetof(FaultSpec, member)
#define MEAN .read = read_time, .offset = offsetof(Lifetime, mean_ns), .range = { .least = 1 }

static const Field weibull_fields[] = {
    { "mean", MEAN, .required = true, .help = "The mean time." },
    { "shape",
      read_number,
      offsetof(Lifetime, shape),
      { .least = 0.2, .most = 100 },
      .required = true,
      .help = "Below 1, early failures; above 1, wear." },
    { 0 },
};

static bool read_weibull(Input input, void *target)
{
    return read_fields(input, weibull_fields, target);
}

static const Field lognormal_fields[] = {
    { "median", MEAN, .help = "Half of the times are shorter." },
    { "mean", MEAN, .help = "The mean time, in place of the median." },
    { "sigma",
      read_number,
      offsetof(Lifetime, sigma),
      { .most = 3, .above_least = true },
      .required = true,
      .help = "The standard deviation of the time's natural logarithm." },
    { 0 },
};

static bool read_lognormal(Input input, void *target)
{
    Lifetime *lifetime = target;
    if (!read_fields(input, lognormal_fields, lifetime))
        return false;
    bool has_median = tree_get(input.tree, "median");
    if (has_median == (tree_get(input.tree, "mean") != NULL))
        return input_fail(input, "give one of median and mean");
    if (has_median)
        lifetime->mean_ns =
            sim_after_seconds(0, sim_seconds(lifetime->mean_ns) * exp(lifetime->sigma * lifetime->sigma / 2));
    return lifetime->mean_ns != SIM_NEVER ||
           input_fail(input, "the mean of these times is past the limit of %s; lower the median or sigma",
                      units_time(sim_seconds(SIM_NEVER)).text);
}

static const Field distributions[] = {
    { "exponential", MEAN, .help = "The mean of an exponential distribution." },
    { "weibull", read_weibull, .shape = MAP_OF(weibull_fields), .help = "A Weibull distribution." },
    { "lognormal", read_lognormal, .shape = MAP_OF(lognormal_fields), .help = "A lognormal distribution." },
    { "fixed", MEAN, .help = "Always this time." },
    { 0 },
};

static const Shape lifetime_shape = { .plain = read_time, .tables = TABLES(distributions) };

static bool read_lifetime(Input input, void *target)
{
    Lifetime *lifetime = target;
    lifetime->shape = tree_get(input.tree, "fixed") ? INFINITY : 1;
    if (input.tree->kind != TREE_MAP)
        return read_time(input, &lifetime->mean_ns);
    return read_fields(input, distributions, lifetime) &&
           (input.tree->count == 1 || input_fail(input, "give one of exponential, weibull, lognormal and fixed"));
}

static bool read_per(Input input, void *target)
{
    const char **label = target;
    if (!read_name(input, label))
        return false;
    if (g_ascii_strcasecmp(*label, "node") == 0)
        *label = NULL;
    else
        loader_check_later(input, check_label_key, NULL);
    return true;
}

/* A bound: it takes every node of the scenario to fail by itself. */
static bool check_fault_count(Input input, void *target)
{
    const FaultSpec *fault = target;
    double cycle_s = sim_seconds(fault->up.mean_ns) + sim_seconds(fault->down.mean_ns);
    double count = input.loader->nodes.names->len * sim_seconds(loader_end_ns(input.loader)) / cycle_s;
    return count <= SCENARIO_MAX_REPEATS ||
           input_fail(input, "nodes would fail about %.0f times in all; the limit is %d", count, SCENARIO_MAX_REPEATS);
}

static const Field fault_fields[] = {
    { "name", read_name, FAULT(name), .help = "Names the fault in the results." },
    { "nodes", read_node_choice, FAULT(nodes), .shape = &node_choice_shape,
      .help = "The nodes that can fail; by default every data node." },
    { "per", read_per, FAULT(per), .shape = LIKE(read_name), .help = "node, or a label whose nodes fail together." },
    { "mtbf", read_lifetime, FAULT(up), .range = { .least = 1 }, .shape = &lifetime_shape,
      .help = "The time from the start or a repair to a failure." },
    { "mttr", read_lifetime, FAULT(down), .range = { .least = 1 }, .shape = &lifetime_shape,
      .help = "The time from a failure to its repair." },
    { "recorded", .shape = &trace_shape, .help = "A CSV file of faults, in place of mtbf and mttr." },
    { "wipe", read_flag, FAULT(wipe), .help = "The nodes return empty." },
    { 0 },
};

const Shape fault_shape = { .tables = TABLES(fault_fields) };

static bool check_random_fault(Input input, FaultSpec *fault)
{
    if (!tree_get(input.tree, "mtbf") || !tree_get(input.tree, "mttr"))
        return input_fail(input, "the key \"%s\" is missing", tree_get(input.tree, "mtbf") ? "mttr" : "mtbf");
    loader_check_later(input, check_fault_count, fault);
    return loader_need_duration(input, "random faults") &&
           (!node_choice_is_random(&fault->nodes) ||
            input_fail(input_get(input, "nodes"), "each chosen node fails at random already; leave `random` out"));
}

static bool check_recorded_fault(Input input)
{
    for (const char *const *key = (const char *const[]){ "mtbf", "mttr", "nodes", NULL }; *key; key++)
        if (tree_get(input.tree, *key))
            return input_fail(input_get(input, *key), "the recorded file says what fails and when; leave this key out");
    return input.loader->scenario->duration_ns != SIM_NEVER ||
           input_fail(input, "recorded faults need the scenario to have a `duration`, such as 1y");
}

static int compare_times(const void *one, const void *other)
{
    return ORDER_OF(((const RecordedFault *)one)->at_ns, ((const RecordedFault *)other)->at_ns);
}

/* The scenario's tree takes in the text of recorded faults, so that it stands alone. */
bool read_faults(Input input, void *target)
{
    Scenario *scenario = target;
    if (!input_is_list(input))
        return false;
    if (input.tree->count > input.range.most)
        return input_fail(input, "%zu entries; the limit is %.0f", (size_t)input.tree->count, input.range.most);
    FaultSpec *faults = arena_alloc(input.arena, input.tree->count, sizeof *faults);
    GArray *recorded = arena_array(input.arena, sizeof(RecordedFault));
    GHashTable *names = arena_table(input.loader->scratch);
    Tree *kept = arena_copy(input.arena, input.tree, 1, sizeof *kept);
    kept->items = arena_copy(input.arena, kept->items, kept->count, sizeof *kept->items);
    for (size_t i = 0; i < kept->count; i++) {
        Input entry = input_item(input, i);
        entry.range = (Range){ 0 };
        FaultSpec *fault = &faults[scenario->fault_count];
        *fault = (FaultSpec){ .name = arena_printf(input.arena, "fault %zu", i + 1) };
        if (!read_fields(entry, fault_fields, fault))
            return false;
        if (!g_hash_table_add(names, (char *)fault->name))
            return input_fail(entry, "there is already an entry called \"%s\"", fault->name);
        bool is_recorded = tree_get(entry.tree, "recorded");
        if (!(is_recorded ? check_recorded_fault(entry) : check_random_fault(entry, fault)))
            return false;
        if (is_recorded)
            kept->items[i] = read_recorded_faults(entry, fault, recorded);
        if (!kept->items[i] || !budget_check(entry))
            return false;
        scenario->fault_count += !is_recorded;
    }
    g_array_sort(recorded, compare_times); /* which is stable */
    scenario->tree = tree_with_key(input.arena, scenario->tree, input.key, kept);
    scenario->faults = faults;
    scenario->recorded_faults = (const RecordedFault *)recorded->data;
    scenario->recorded_fault_count = recorded->len;
    return true;
}
