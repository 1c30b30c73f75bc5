/* The model against runs in which PD's own code decided. Each line of runs.csv is one such run. */
#include <criterion/criterion.h>
#include <gsl/gsl_cdf.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

#include "analysis/metrics/metrics.h"
#include "models/upstream/upstream.h"
#include "tests/support/simulate.h"

#define FOLDER SOURCE_DIR "/tests/cases/pd-real"

enum { SUMMARY_FIGURES = 5, FIGURES = 9, KINDS = 7, SCENARIOS = 5 * KINDS, REAL_SEEDS = 4, NATIVE_SEEDS = 18 };

static const char *const kinds[KINDS] = { "loss", "drain", "scale-out", "mixed-disks", "labels", "rules", "hot" };
static const char *const figure_names[FIGURES] = { "moves",         "rebuilds",       "leader_transfers",
                                                   "recovery_time", "settle_time",    "fewest_copies",
                                                   "most_copies",   "fewest_leaders", "most_leaders" };

/* After a rebuild, PD's code makes one or two balancing moves here, and the model seldom makes one. docs/fidelity.md
 * says so. The native mean is held to what that page gives, so the page must change if the miss grows or goes. */
typedef struct {
    const char *scenario, *figure;
    double most;
} KnownMiss;

static const KnownMiss known_misses[] = { { "loss-2", "moves", 0.75 }, { "loss-5", "moves", 0.5 } };

typedef double Figures[FIGURES];

static char *scenario_name(int number)
{
    return g_strdup_printf("%s-%d", kinds[number % KINDS], number / KINDS + 1);
}

static Scenario *scenario_named(const char *name)
{
    g_autofree char *path = g_strdup_printf(FOLDER "/%s.yaml", name);
    g_autofree char *yaml = NULL;
    cr_assert(g_file_get_contents(path, &yaml, NULL, NULL), "cannot read %s", path);
    return scenario_from(yaml, NULL);
}

/* A time that never came is NAN, which agrees with nothing. The counts are of the stores that are up at the end. */
static void measure(const Record *record, Figures figures)
{
    for (int i = 0; i < SUMMARY_FIGURES; i++)
        figures[i] = metric_measure(metric_find(figure_names[i]), record).number;
    double *ranges = figures + SUMMARY_FIGURES;
    ranges[0] = ranges[2] = INFINITY;
    ranges[1] = ranges[3] = 0;
    for (uint32_t i = 0; i < record->nodes->len; i++) {
        const NodeSample *node = final_node(record, g_array_index(record->nodes, RecordNode, i).name);
        if (node->presence != PRESENCE_UP)
            continue;
        ranges[0] = fmin(ranges[0], node->copies);
        ranges[1] = fmax(ranges[1], node->copies);
        ranges[2] = fmin(ranges[2], node->leaders);
        ranges[3] = fmax(ranges[3], node->leaders);
    }
}

static void read_runs(char **lines, const char *name, Figures *runs)
{
    int count = 0;
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) cells = g_strsplit(*line, ",", 0);
        if (g_strcmp0(cells[0], name) != 0)
            continue;
        cr_assert(count < REAL_SEEDS && g_strv_length(cells) == FIGURES + 2, "%s", *line);
        for (int i = 0; i < FIGURES; i++)
            runs[count][i] = g_ascii_strtod(cells[i + 2], NULL);
        count++;
    }
    cr_assert_eq(count, REAL_SEEDS, "%s has %d runs", name, count);
}

typedef struct {
    double real, native;
    double error; /* the standard error of their difference, if both sides vary alike */
} Means;

enum { FREEDOM = REAL_SEEDS + NATIVE_SEEDS - 2 };

static Means means_of(const double *real, const double *native)
{
    double squares = gsl_stats_tss(real, FIGURES, REAL_SEEDS) + gsl_stats_tss(native, FIGURES, NATIVE_SEEDS);
    return (Means){ gsl_stats_mean(real, FIGURES, REAL_SEEDS), gsl_stats_mean(native, FIGURES, NATIVE_SEEDS),
                    sqrt(squares / FREEDOM * (1.0 / REAL_SEEDS + 1.0 / NATIVE_SEEDS)) };
}

static bool is_within_share(Means means, double share)
{
    return fabs(means.native - means.real) <= share * means.real;
}

static bool is_within_error(Means means, double confidence)
{
    return fabs(means.native - means.real) <= gsl_cdf_tdist_Pinv((1 + confidence) / 2, FREEDOM) * means.error;
}

typedef enum { ALWAYS_ZERO, CLOSE, WITHIN_ERROR, OUTSIDE, GRADES } Grade;

static Grade grade_of(Means means)
{
    if (means.real == 0 && means.native == 0)
        return ALWAYS_ZERO;
    if (is_within_share(means, 0.1))
        return CLOSE;
    return is_within_error(means, 0.95) ? WITHIN_ERROR : OUTSIDE;
}

/* Chance puts a few of so many means outside the error at 95%, so a single mean fails only at 99.99%. */
static bool is_in_bounds(const char *scenario, const char *figure, Means means)
{
    for (const KnownMiss *miss = known_misses; miss < known_misses + G_N_ELEMENTS(known_misses); miss++)
        if (g_str_equal(miss->scenario, scenario) && g_str_equal(miss->figure, figure))
            return means.native <= miss->most;
    return is_within_share(means, 0.1) || is_within_error(means, 0.9999);
}

static void compare_scenario(char **lines, const char *name, Means *sums, int *grades)
{
    g_autoptr(Scenario) scenario = scenario_named(name);
    Figures real[REAL_SEEDS], native[NATIVE_SEEDS];
    read_runs(lines, name, real);
    for (uint32_t i = 0; i < NATIVE_SEEDS; i++) {
        g_autoptr(Record) record = run_scenario(scenario, &(RunOptions){ .seed = i + 1 }, NULL);
        cr_assert_not_null(record);
        measure(record, native[i]);
    }
    for (int i = 0; i < FIGURES; i++) {
        Means means = means_of(&real[0][i], &native[0][i]);
        cr_expect(is_in_bounds(name, figure_names[i], means), "%s: %s is %g, and %g under PD", name, figure_names[i],
                  means.native, means.real);
        if (grade_of(means) == OUTSIDE)
            g_printerr("outside: %s %s: PD %.2f, native %.2f\n", name, figure_names[i], means.real, means.native);
        grades[grade_of(means)]++;
        sums[i].real += means.real;
        sums[i].native += means.native;
    }
}

/* It prints the figures of docs/fidelity.md. */
Test(real, native_means_agree_with_the_recorded_ones)
{
    enum { MOST_OUTSIDE = 8 };
    g_autofree char *text = NULL;
    cr_assert(g_file_get_contents(FOLDER "/runs.csv", &text, NULL, NULL));
    g_auto(GStrv) lines = g_strsplit(text, "\n", 0);
    Means sums[FIGURES] = { 0 };
    int grades[GRADES] = { 0 };
    for (int number = 0; number < SCENARIOS; number++) {
        g_autofree char *name = scenario_name(number);
        compare_scenario(lines, name, sums, grades);
    }
    /* A small bias in every scenario shows only here. */
    for (int i = 0; i < FIGURES; i++) {
        g_printerr("sum of %s: PD %.0f, native %.0f\n", figure_names[i], sums[i].real, sums[i].native);
        cr_expect(is_within_share(sums[i], 0.05), "the sums of %s differ by over 5%%", figure_names[i]);
    }
    g_printerr("%d means are always 0, %d within 10%%, %d within the error, and %d outside\n", grades[ALWAYS_ZERO],
               grades[CLOSE], grades[WITHIN_ERROR], grades[OUTSIDE]);
    cr_expect_leq(grades[OUTSIDE], MOST_OUTSIDE, "more means are outside the error than chance explains");
}

Test(bridge, records_the_runs)
{
    const char *path = g_getenv("SHARDSIM_PD_RUNS");
    if (!path)
        cr_skip_test("SHARDSIM_PD_RUNS names no file for the runs of PD's own code");
    g_autoptr(GError) error = NULL;
    g_autoptr(Upstream) upstream = upstream_open("pd", false, &error);
    cr_assert_not_null(upstream, "%s", error->message);
    g_auto(UpstreamWorker) worker = { 0 };
    g_autoptr(GString) csv = g_string_new("scenario,seed");
    for (int i = 0; i < FIGURES; i++)
        g_string_append_printf(csv, ",%s", figure_names[i]);
    g_string_append_c(csv, '\n');
    for (uint32_t run = 0; run < SCENARIOS * REAL_SEEDS; run++) {
        uint32_t seed = run / SCENARIOS + 1;
        g_autofree char *name = scenario_name((int)(run % SCENARIOS));
        g_autoptr(Scenario) scenario = scenario_named(name);
        g_autoptr(Record) record = upstream_run(upstream, &worker, scenario, &(RunOptions){ .seed = seed }, &error);
        cr_assert_not_null(record, "%s: %s", name, error->message);
        Figures figures;
        measure(record, figures);
        g_string_append_printf(csv, "%s,%u", name, seed);
        for (int i = 0; i < FIGURES; i++)
            g_string_append_printf(csv, ",%g", figures[i]);
        g_string_append_c(csv, '\n');
        cr_assert(g_file_set_contents(path, csv->str, -1, &error), "%s", error->message);
    }
}
