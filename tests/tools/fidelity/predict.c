#include "tests/tools/fidelity/predict.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "tests/tools/fidelity/commands.h"

enum { SEEDS = 9 };
#define SUFFIX ".want.json"
#define MEDIAN_GOAL 0.05
#define WORST_GOAL 0.15

static json_t *load_json(const char *path)
{
    json_error_t problem = { 0 };
    json_t *json = json_load_file(path, 0, &problem);
    if (!json)
        give_up("%s: %s", path, problem.text);
    return json;
}

/* The median over the seeds, since the real run is one draw of the allocator's ties. */
static double predict(const char *scenario, const char *figure)
{
    double values[SEEDS];
    const char *results = SOURCE_DIR "/build-upstream/predicted";
    g_autofree char *summary_path = g_build_filename(results, "summary.json", NULL);
    for (int i = 0; i < SEEDS; i++) {
        g_autofree char *seed = g_strdup_printf("seed=%d", i + 1);
        COMMAND(PROGRAM, "run", scenario, "--set", seed, "--no-report", "-o", results);
        g_autoptr(json_t) summary = load_json(summary_path);
        double value = figure_at(summary, figure);
        values[i] = isnan(value) ? INFINITY : value;
    }
    return gsl_stats_median(values, 1, SEEDS);
}

/* Returns the size of the error, as a share of the real time. */
static double compare(const char *folder, const char *name)
{
    g_autofree char *scenario = g_strdup_printf("%s/%s.yaml", folder, name);
    g_autofree char *want_path = g_strdup_printf("%s/%s" SUFFIX, folder, name);
    g_autoptr(json_t) want = load_json(want_path);
    const json_t *observed = json_object_get(want, "observed");
    const char *figure = figure_at(observed, "recovery_time") > 0 ? "recovery_time" : "settle_time";
    double real_s = figure_at(observed, figure);
    if (!(real_s > 0))
        give_up("%s has no observed time", want_path);
    double predicted_s = predict(scenario, figure), error = predicted_s / real_s - 1;
    printf("%-38s %-13s %7.1f s %7.1f s %+6.1f%%", name, figure, real_s, predicted_s, 100 * error);
    if (figure_at(want, "waited") > 0)
        printf(" %7.1f s", figure_at(want, "waited"));
    printf("\n");
    return fabs(error);
}

static int by_name(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

void predict_all(const char *folder)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *file = NULL; listing && (file = g_dir_read_name(listing));)
        if (g_str_has_suffix(file, SUFFIX))
            g_ptr_array_add(names, g_strndup(file, strlen(file) - strlen(SUFFIX)));
    if (names->len == 0)
        give_up("%s has no recordings", folder);
    g_ptr_array_sort(names, by_name);

    printf("%-38s %-13s %9s %9s %7s %9s\n", "run", "figure", "real", "predicted", "error", "waiting");
    g_autofree double *errors = g_new(double, names->len);
    for (uint32_t i = 0; i < names->len; i++)
        errors[i] = compare(folder, names->pdata[i]);
    double worst = gsl_stats_max(errors, 1, names->len), median = gsl_stats_median(errors, 1, names->len);
    printf("%u runs: median error %.1f%% (goal %.0f%%: %s), worst %.1f%% (goal %.0f%%: %s)\n", names->len, 100 * median,
           100 * MEDIAN_GOAL, median <= MEDIAN_GOAL ? "holds" : "MISSED", 100 * worst, 100 * WORST_GOAL,
           worst <= WORST_GOAL ? "holds" : "MISSED");
}
