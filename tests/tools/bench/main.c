/* `./build.sh bench`: times each row beside its baseline, and prints which goals hold. */
#include <glib/gstdio.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "tests/tools/bench/rows.h"

static const char method[] =
    "Our side is the user and system time of the whole of `run --no-report`, or of `sweep`. The rows of\n"
    "transfers count only the simulating, on both sides, and fail unless all finishing times agree.\n"
    "\"CPU each\" compares the time for each transfer, which is a move or a rebuild of the summary.\n"
    "Whatever takes under 5 s is repeated. A run takes turns with the run or the real allocator that it is\n"
    "compared with, so that a slow spell of the machine slows both. Memory is the largest process's peak.\n"
    "\n"
    "A real system's time is that inside its reroutes after time 0, in a warmed-up Java process, without the\n"
    "bridge. Elasticsearch's includes computing the desired balance and reconciling with it. Their memory is\n"
    "no yardstick: it includes the bridge, and Java fills what heap it is allowed.\n"
    "\n"
    "OpenSearch is that of --upstream, or else the first of SHARDSIM_UPSTREAM, or else build-upstream/2.19.1.\n"
    "Elasticsearch is that of --elasticsearch, or else build-upstream/elasticsearch-8.17.4. A baseline that is\n"
    "missing is skipped. To get them all, in the project's folder:\n"
    "\n"
    "  micromamba create --prefix \"$PWD/build-upstream/2.19.1\" --channel conda-forge opensearch=2.19.1\n"
    "  ./build.sh setup libsimgrid-dev maven default-jdk-headless\n"
    "  es=$PWD/build-upstream/elasticsearch-8.17.4\n"
    "  mvn --file tests/upstream/pom.xml -Delasticsearch=8.17.4 -Dfolder=\"$es\" -DoutputDirectory=\"$es/lib\" \\\n"
    "    dependency:copy-dependencies\n"
    "\n"
    "The status is 1 if something could not be run or reached --limit, and 0 whether or not the goals hold.\n";

static const struct {
    const char *title, *bound, *unit;
} quantities[] = {
    [FASTER] = { "faster", ">=", "x" },          [MORE_CPU] = { "CPU", "<=", "x" },
    [MORE_CPU_EACH] = { "CPU each", "<=", "x" }, [MORE_MEMORY] = { "memory", "<=", "x" },
    [GIGABYTES] = { "peak", "<=", " GB" },
};

static void drop_folder(char *name_of_folder)
{
    g_autoptr(GDir) folder = name_of_folder ? g_dir_open(name_of_folder, 0, NULL) : NULL;
    for (const char *name = NULL; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *path = g_build_filename(name_of_folder, name, NULL);
        g_remove(path);
    }
    if (folder)
        g_rmdir(name_of_folder);
    g_free(name_of_folder);
}

static void bench_clear(Bench *bench)
{
    drop_folder(bench->folder);
    drop_folder(bench->other_folder);
    for (RealSystem real = 0; real < REAL_SYSTEMS; real++)
        g_free(bench->homes[real]);
    g_free(bench->flows);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Bench, bench_clear)

static void print_cost(const char *side, const Cost *cost)
{
    g_autofree char *cpu = cost->cpu_s > 0 ? g_strdup_printf("%.4g s", cost->cpu_s) : g_strdup("skipped");
    g_autofree char *peak =
        cost->peak_bytes > 0 ? g_strdup_printf("%.0f MiB", cost->peak_bytes / 0x1p20) : g_strdup("-");
    g_autofree char *transfers = g_strdup_printf("%.0f transfers%s", cost->transfers, *cost->note ? "; " : "");
    printf("  %-9s %10s %9s  %s%s\n", side, cpu, peak, cost->transfers > 0 ? transfers : "", cost->note);
}

static void add_verdict(GString *table, Quantity quantity, double value, double bound)
{
    bool holds = quantity == FASTER ? value >= bound : value <= bound;
    g_autofree char *cell = g_strdup_printf("%s %g%s %s", quantities[quantity].bound, bound, quantities[quantity].unit,
                                            !isfinite(value) ? "unknown"
                                            : holds          ? "holds"
                                                             : "MISSED");
    g_string_append_printf(table, "  %-17s", bound > 0 ? cell : "-");
}

static void add_goal(GString *table, const Row *row, const Goal *goal, const Cost *ours, const Cost *baseline)
{
    double baseline_s = baseline->cpu_s > 0 ? baseline->cpu_s : NAN;
    const double values[] = {
        [FASTER] = baseline_s / ours->cpu_s,
        [MORE_CPU] = ours->cpu_s / baseline_s,
        [MORE_CPU_EACH] = ours->cpu_s / ours->transfers / (baseline_s / baseline->transfers),
        [MORE_MEMORY] = ours->peak_bytes / baseline->peak_bytes,
        [GIGABYTES] = ours->peak_bytes / 1e9,
    };
    double value = values[goal->quantity];
    g_autofree char *cell = g_strdup_printf("%.*f%s", value < 100 ? 2 : 0, value, quantities[goal->quantity].unit);
    g_string_append_printf(table, "%-17s %-8s %9s", row->name, quantities[goal->quantity].title,
                           isfinite(value) ? cell : "-");
    add_verdict(table, goal->quantity, value, goal->must);
    add_verdict(table, goal->quantity, value, goal->aim);
    g_string_append_c(table, '\n');
}

static bool run_script(const Row *row, GError **error)
{
    int status = 0;
    if (!g_spawn_sync(NULL, (char *[]){ (char *)row->script, PROGRAM, NULL }, NULL, G_SPAWN_DEFAULT, NULL, NULL, NULL,
                      NULL, &status, error))
        return false;
    if (status != 0)
        g_set_error(error, G_SPAWN_ERROR, G_SPAWN_ERROR_FAILED, "this failed: %s", row->script);
    return status == 0;
}

static bool run_row(Bench *bench, const Row *row, GString *table, GError **error)
{
    printf("\n%s: %s%s%s\n", row->name, row->work, row->baseline ? "; against " : "",
           row->baseline ? row->baseline : "");
    if (row->script)
        return run_script(row, error);
    Cost ours = { 0 };
    Cost baseline = { 0 };
    if (!row->measure(bench, row, &ours, &baseline, error))
        return false;
    print_cost("shardsim", &ours);
    print_cost("baseline", &baseline);
    for (size_t i = 0; i < G_N_ELEMENTS(row->goals) && row->goals[i].must > 0; i++)
        add_goal(table, row, &row->goals[i], &ours, &baseline);
    return true;
}

static void find_homes(Bench *bench)
{
    static const char *const usual[REAL_SYSTEMS] = {
        [OPENSEARCH_2] = SOURCE_DIR "/build-upstream/2.19.1",
        [ELASTICSEARCH_8] = SOURCE_DIR "/build-upstream/elasticsearch-8.17.4",
    };
    const char *listed = g_getenv("SHARDSIM_UPSTREAM");
    if (!bench->homes[OPENSEARCH_2] && listed && *listed)
        bench->homes[OPENSEARCH_2] = g_strndup(listed, strcspn(listed, ":"));
    for (RealSystem real = 0; real < REAL_SYSTEMS; real++)
        if (!bench->homes[real] && g_file_test(usual[real], G_FILE_TEST_IS_DIR))
            bench->homes[real] = g_strdup(usual[real]);
}

static bool check_names(char **names, GError **error)
{
    for (; *names; names++) {
        const Row *row = rows;
        while (row->name && !g_str_equal(row->name, *names))
            row++;
        if (!row->name) {
            g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, "no row is named \"%s\"; see --help", *names);
            return false;
        }
    }
    return true;
}

/* Leaves the rows' names in `argv`. */
static bool parse_arguments(int argc, char **argv, Bench *bench, GError **error)
{
    const GOptionEntry entries[] = {
        { "upstream", 0, 0, G_OPTION_ARG_FILENAME, &bench->homes[OPENSEARCH_2], "An installation of OpenSearch 2.19",
          "HOME" },
        { "elasticsearch", 0, 0, G_OPTION_ARG_FILENAME, &bench->homes[ELASTICSEARCH_8],
          "An installation of Elasticsearch 8.17", "HOME" },
        { "flows", 0, 0, G_OPTION_ARG_FILENAME, &bench->flows,
          "Transfers to use instead of generated ones: start_s,src,dst,bytes", "FILE" },
        { "limit", 0, 0, G_OPTION_ARG_INT, &bench->limit_s,
          "Give up a row when one process has used this much CPU time (default: 600)", "SECONDS" },
        { .long_name = NULL },
    };
    g_autoptr(GString) summary = g_string_new("Time these rows, or all but the extras. All take about half an hour.\n");
    for (const Row *row = rows; row->name; row++)
        g_string_append_printf(summary, "\n  %-17s %s%s", row->name, row->script ? "extra: " : "", row->work);
    g_set_prgname("./build.sh bench");
    g_autoptr(GOptionContext) context = g_option_context_new("[ROW]...");
    g_option_context_add_main_entries(context, entries, NULL);
    g_option_context_set_summary(context, summary->str);
    g_option_context_set_description(context, method);
    if (!g_option_context_parse(context, &argc, &argv, error) || !check_names(argv + 1, error))
        return false;
    if (bench->limit_s < 1) {
        g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, "--limit must be at least 1 second");
        return false;
    }
    find_homes(bench);
    return true;
}

int main(int argc, char **argv)
{
    setlocale(LC_CTYPE, "");
    setvbuf(stdout, NULL, _IOLBF, 0);
    g_autoptr(GError) error = NULL;
    g_auto(Bench) bench = { .limit_s = 600 };
    if (parse_arguments(argc, argv, &bench, &error))
        bench.folder = g_dir_make_tmp("shardsim-bench-XXXXXX", &error);
    if (bench.folder)
        bench.other_folder = g_dir_make_tmp("shardsim-bench-XXXXXX", &error);
    if (error) {
        fprintf(stderr, "bench: %s\n", error->message);
        return 2;
    }

    printf("CPU time and peak memory, of a %s build. --help has the method.\n", BUILD_TYPE);
    g_autoptr(GString) table = g_string_new(NULL);
    int status = 0;
    for (const Row *row = rows; row->name; row++) {
        bool chosen = argv[1] ? g_strv_contains((const char *const *)argv + 1, row->name) : !row->script;
        if (chosen && !run_row(&bench, row, table, &error)) {
            fprintf(stderr, "bench: %s\n", error->message);
            g_string_append_printf(table, "%-17s FAILED\n", row->name);
            g_clear_error(&error);
            status = 1;
        }
    }
    if (table->len > 0)
        printf("\n%-26s %9s  %-17s  %s\n%s", "row", "reached", "must reach", "aim", table->str);
    return status;
}
