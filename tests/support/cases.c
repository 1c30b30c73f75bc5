#include "tests/support/cases.h"

#include <criterion/criterion.h>
#include <gsl/gsl_statistics_double.h>

#include "analysis/metrics/expect.h"
#include "analysis/metrics/summary.h"
#include "models/systems.h"
#include "tests/support/simulate.h"

typedef struct {
    const char *name;
    json_t *want;
    json_t *summaries; /* one for each seed */
    uint32_t seeds;
    GString *faults;
    GArray *time_errors; /* double */
} Case;

G_GNUC_PRINTF(2, 3) static void fault(const Case *judged, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_string_append_printf(judged->faults, "%s: %s\n", judged->name, text);
}

/* NAN for a null. The key must exist. */
static double number_at(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    cr_assert_not_null(value, "no figure is named %s", key);
    return json_is_null(value) ? NAN : json_number_value(value);
}

static double outside_by(const json_t *range, double value)
{
    if (isnan(value))
        return INFINITY;
    return fmax(0, fmax(json_number_value(json_array_get(range, 0)) - value,
                        value - json_number_value(json_array_get(range, 1))));
}

/* The cases were recorded without tiers, so their shard_skew is that of all live data nodes together. */
static double as_recorded(const json_t *summary, const char *key)
{
    if (!g_str_equal(key, "shard_skew") || json_object_size(json_object_get(summary, "tiers")) < 2)
        return number_at(summary, key);
    const json_t *nodes = json_object_get(summary, "nodes");
    double most = 0, sum = 0, live = 0;
    for (size_t i = 0; i < json_array_size(nodes); i++) {
        const json_t *node = json_array_get(nodes, i);
        most = fmax(most, number_at(node, "copies"));
        sum += number_at(node, "copies");
        live += json_is_true(json_object_get(node, "alive"));
    }
    return most * live / sum;
}

typedef struct {
    double least, most, mean, median;
    uint32_t nulls;
} Spread;

static Spread spread_of(const Case *judged, const char *key)
{
    g_autofree double *values = g_new0(double, judged->seeds);
    size_t count = 0;
    for (uint32_t seed = 0; seed < judged->seeds; seed++) {
        values[count] = as_recorded(json_array_get(judged->summaries, seed), key);
        count += isnan(values[count]) ? 0 : 1;
    }
    if (count < judged->seeds)
        return (Spread){ NAN, NAN, NAN, NAN, judged->seeds - (uint32_t)count };
    Spread spread = { .mean = gsl_stats_mean(values, 1, count), .median = gsl_stats_median(values, 1, count) };
    gsl_stats_minmax(&spread.least, &spread.most, values, 1, count);
    return spread;
}

static bool lists(const json_t *words, const char *word)
{
    for (size_t i = 0; i < json_array_size(words); i++)
        if (g_str_equal(json_string_value(json_array_get(words, i)), word))
            return true;
    return false;
}

/* Means may differ by 3%, plus four standard errors of the two samples. */
static void judge_metrics(const Case *judged)
{
    const char *key = NULL;
    json_t *real = NULL;
    json_object_foreach(json_object_get(judged->want, "metrics"), key, real)
    {
        Spread got = spread_of(judged, key);
        double least = number_at(real, "min");
        double most = number_at(real, "max");
        double mean = number_at(real, "mean");
        double error = number_at(real, "sd") * sqrt(1.0 / judged->seeds + 1 / number_at(judged->want, "seeds"));
        bool agrees = fabs(got.mean - mean) <= 0.03 * mean + 4 * error;
        if (least == most)
            agrees = fabs(got.median - mean) <= 1e-3;
        else if (lists(json_object_get(judged->want, "range_only"), key))
            agrees = least <= got.mean && got.mean <= most;
        if (!agrees)
            fault(judged, "%s has mean %g and median %g; the real mean is %g, in %g..%g", key, got.mean, got.median,
                  mean, least, most);
    }
}

static bool some_seed_has_counts(const Case *judged, const json_t *observed)
{
    static const char *const keys[] = { "moves", "rebuilds", "unassigned_copies" };
    for (uint32_t seed = 0; seed < judged->seeds; seed++) {
        bool same = true;
        for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
            same &= !json_object_get(observed, keys[i]) ||
                    number_at(json_array_get(judged->summaries, seed), keys[i]) == number_at(observed, keys[i]);
        if (same)
            return true;
    }
    return false;
}

static void judge_observed(const Case *judged)
{
    json_t *observed = json_object_get(judged->want, "observed");
    if (observed && !some_seed_has_counts(judged, observed))
        fault(judged, "no seed has the real numbers of moves, rebuilds and unassigned copies");
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(observed, key, value)
    {
        Spread got = spread_of(judged, key);
        double real = number_at(observed, key);
        bool is_time = g_str_has_suffix(key, "_time");
        double slack = 0.1 * real + (is_time ? 2 : 0);
        bool agrees = isnan(real) ? got.nulls == judged->seeds : got.least - slack <= real && real <= got.most + slack;
        if (!agrees)
            fault(judged, "%s is %g..%g, and null %u times; the real one is %g", key, got.least, got.most, got.nulls,
                  real);
        double error = fabs(got.median - real) / real;
        if (is_time && real > 10 && got.nulls == 0)
            g_array_append_val(judged->time_errors, error);
    }
}

static double node_figure(const json_t *summary, const char *name, const char *key)
{
    const json_t *nodes = json_object_get(summary, "nodes");
    for (size_t i = 0; i < json_array_size(nodes); i++)
        if (g_str_equal(json_string_value(json_object_get(json_array_get(nodes, i), "name")), name))
            return number_at(json_array_get(nodes, i), key);
    return -INFINITY;
}

/* A range worked out from source always holds. A quarter of the seeds may narrowly miss a sampled one. */
static void judge_node(const Case *judged, const char *name, const char *key, const json_t *range)
{
    uint32_t misses = 0;
    double worst = 0;
    for (uint32_t seed = 0; seed < judged->seeds; seed++) {
        double miss = outside_by(range, node_figure(json_array_get(judged->summaries, seed), name, key));
        misses += miss > 0;
        worst = fmax(worst, miss);
    }
    double least = json_number_value(json_array_get(range, 0));
    double most = json_number_value(json_array_get(range, 1));
    bool narrowly = misses <= MAX(1, judged->seeds / 4) && worst <= fmax(1, floor((most - least) / 2));
    if (misses > 0 && !(narrowly && json_object_get(judged->want, "metrics")))
        fault(judged, "%s of %s misses %g..%g on %u seeds, by up to %g", key, name, least, most, misses, worst);
}

static void judge_nodes(const Case *judged)
{
    const char *name = NULL;
    json_t *ranges = NULL;
    json_object_foreach(json_object_get(judged->want, "nodes"), name, ranges)
    {
        const char *key = NULL;
        json_t *range = NULL;
        json_object_foreach(ranges, key, range) judge_node(judged, name, key, range);
    }
}

static bool is_placed_on(const Record *record, const char *shard, const json_t *nodes)
{
    size_t copies = 0;
    for (uint32_t i = 0; i < record->placement->len; i++) {
        const RecordCopy *copy = &g_array_index(record->placement, RecordCopy, i);
        g_autofree char *name = g_strdup_printf("%s/%u", (char *)record->data_names->pdata[copy->data], copy->shard);
        if (!g_str_equal(name, shard))
            continue;
        if (!lists(nodes, g_array_index(record->nodes, RecordNode, copy->node).name))
            return false;
        copies++;
    }
    return copies == json_array_size(nodes);
}

static double first_start_s(const Record *record)
{
    double first_s = INFINITY;
    for (uint32_t i = 0; i < record->moves->len; i++) {
        const RecordMove *move = &g_array_index(record->moves, RecordMove, i);
        if (move->kind == MOVE_RELOCATION || move->kind == MOVE_REBUILD)
            first_s = fmin(first_s, move->start_s);
    }
    return first_s;
}

static void judge_run(const Case *judged, const Expectations *expectations, const Record *record)
{
    unsigned seed = (unsigned)record->seed;
    g_autoptr(GPtrArray) failures = expectations_failures(expectations, record);
    for (uint32_t i = 0; i < failures->len; i++)
        fault(judged, "seed %u: %s", seed, (char *)failures->pdata[i]);
    const char *shard = NULL;
    json_t *nodes = NULL;
    json_object_foreach(json_object_get(judged->want, "placement"), shard, nodes)
    {
        if (!is_placed_on(record, shard, nodes))
            fault(judged, "seed %u: %s ends on other nodes", seed, shard);
    }
    const json_t *start = json_object_get(judged->want, "first_start");
    if (start && outside_by(start, first_start_s(record)) > 0)
        fault(judged, "seed %u: copying starts at %g s", seed, first_start_s(record));
}

/* A misspelt key, or a case that claims nothing, would agree with any model. */
static void assert_all_is_judged(const Case *judged, const Scenario *scenario)
{
    static const char *const claims[] = { "metrics", "observed", "nodes", "placement", "first_start", NULL };
    static const char *const notes[] = { "recorded_with",  "seeds",     "runs",   "range_only",
                                         "copies",         "transfers", "reused", "writes",
                                         "last_placement", "waited",    NULL };
    size_t count = scenario->expectation_count;
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(judged->want, key, value)
    {
        cr_assert(g_strv_contains(claims, key) || g_strv_contains(notes, key), "%s: nothing judges \"%s\"",
                  judged->name, key);
        count += g_strv_contains(claims, key) ? 1 : 0;
    }
    cr_assert_gt(count, 0, "%s claims nothing", judged->name);
}

static void judge_case(Case *judged, const char *path, const char *const *overrides)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Scenario) scenario = scenario_load(path, &(ScenarioOptions){ systems, overrides }, &error);
    cr_assert_not_null(scenario, "%s", error->message);
    g_autoptr(Expectations) expectations = expectations_new(scenario, &error);
    cr_assert_not_null(expectations, "%s", error->message);

    g_autofree char *want_path = g_strdup_printf("%.*s.want.json", (int)(strlen(path) - strlen(".yaml")), path);
    json_error_t problem = { 0 };
    judged->want = json_load_file(want_path, 0, &problem);
    cr_assert_not_null(judged->want, "%s:%d: %s", want_path, problem.line, problem.text);
    assert_all_is_judged(judged, scenario);
    judged->summaries = json_array();
    for (uint32_t seed = 1; seed <= judged->seeds; seed++) {
        g_autoptr(Record) record = simulate_scenario(scenario, seed);
        judge_run(judged, expectations, record);
        json_array_append_new(judged->summaries, summary_new(record));
    }
    judge_metrics(judged);
    judge_observed(judged);
    judge_nodes(judged);
    json_decref(judged->want);
    json_decref(judged->summaries);
}

char *cases_disagreements(const char *folder, uint32_t seeds, const char *const *overrides)
{
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    g_autoptr(GArray) time_errors = g_array_new(FALSE, FALSE, sizeof(double));
    Case judged = { .seeds = seeds, .faults = g_string_new(NULL), .time_errors = time_errors };
    uint32_t cases = 0;
    while (listing && (judged.name = g_dir_read_name(listing))) {
        if (!g_str_has_suffix(judged.name, ".yaml"))
            continue;
        g_autofree char *path = g_build_filename(folder, judged.name, NULL);
        judge_case(&judged, path, overrides);
        cases++;
    }
    cr_assert_gt(cases, 0, "%s has no cases", folder);
    double error = time_errors->len > 0 ? gsl_stats_median((double *)time_errors->data, 1, time_errors->len) : 0;
    if (time_errors->len > 0)
        cr_log_info("the median error of %u times is %.1f%%", time_errors->len, 100 * error);
    if (error > 0.1)
        g_string_append_printf(judged.faults, "the median error of the times is %.1f%%\n", 100 * error);
    return g_string_free(judged.faults, FALSE);
}
