/* The model against runs in which PD's own code decided. Each line of runs.csv is one such run. */
#include <criterion/criterion.h>
#include <gsl/gsl_cdf.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

#include "analysis/results/metrics.h"
#include "models/upstream/upstream.h"
#include "tests/support/simulate.h"

#define FOLDER SOURCE_DIR "/tests/cases/pd-real"

enum { SUMMARY_FIGURES = 5, FIGURES = 9, KINDS = 7, SCENARIOS = 5 * KINDS, REAL_SEEDS = 4, NATIVE_SEEDS = 18 };

static const char *const kinds[KINDS] = { "loss", "drain", "scale-out", "mixed-disks", "labels", "rules", "hot" };
static const char *const figure_names[FIGURES] = { "moves",         "rebuilds",       "leader_transfers",
                                                   "recovery_time", "settle_time",    "fewest_copies",
                                                   "most_copies",   "fewest_leaders", "most_leaders" };

/* Those that docs/fidelity.md lists as outside the bound. */
static const char *const known_misses[] = { "drain-1 settle_time",
                                            "loss-2 moves",
                                            "mixed-disks-1 leader_transfers",
                                            "mixed-disks-1 fewest_leaders",
                                            "mixed-disks-4 leader_transfers",
                                            NULL };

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

/* A time that never came is -1. The counts are of the stores that are up at the end. */
static void measure(const Record *record, Figures figures)
{
    for (int i = 0; i < SUMMARY_FIGURES; i++) {
        Figure figure = metric_measure(metric_find(figure_names[i]), record);
        figures[i] = figure_is_null(figure) ? -1 : figure.number;
    }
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

/* Within 10%, or within the sampling error of the difference at that confidence. */
static bool agree(const double *real, const double *native, double confidence)
{
    double real_mean = gsl_stats_mean(real, FIGURES, REAL_SEEDS);
    double error = sqrt(gsl_stats_variance(real, FIGURES, REAL_SEEDS) / REAL_SEEDS +
                        gsl_stats_variance(native, FIGURES, NATIVE_SEEDS) / NATIVE_SEEDS);
    return fabs(gsl_stats_mean(native, FIGURES, NATIVE_SEEDS) - real_mean) <=
           fmax(0.1 * fabs(real_mean), gsl_cdf_tdist_Pinv((1 + confidence) / 2, REAL_SEEDS - 1) * error);
}

Test(real, native_means_agree_with_the_recorded_ones)
{
    g_autofree char *text = NULL;
    cr_assert(g_file_get_contents(FOLDER "/runs.csv", &text, NULL, NULL));
    g_auto(GStrv) lines = g_strsplit(text, "\n", 0);
    for (int number = 0; number < SCENARIOS; number++) {
        g_autofree char *name = scenario_name(number);
        g_autoptr(Scenario) scenario = scenario_named(name);
        Figures real[REAL_SEEDS], native[NATIVE_SEEDS];
        read_runs(lines, name, real);
        for (uint32_t i = 0; i < NATIVE_SEEDS; i++) {
            g_autoptr(Record) record = run_scenario(scenario, &(RunOptions){ .seed = i + 1 }, NULL);
            cr_assert_not_null(record);
            measure(record, native[i]);
        }
        for (int i = 0; i < FIGURES; i++) {
            g_autofree char *figure = g_strdup_printf("%s %s", name, figure_names[i]);
            cr_expect(agree(&real[0][i], &native[0][i], 0.95) || g_strv_contains(known_misses, figure),
                      "%s is %g, and %g under PD", figure, gsl_stats_mean(&native[0][i], FIGURES, NATIVE_SEEDS),
                      gsl_stats_mean(&real[0][i], FIGURES, REAL_SEEDS));
        }
    }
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
