#include "tests/tools/bench/rows.h"

#include <jansson.h>
#include <math.h>

#include "tests/sim/transfers.h"
#include "tests/tools/bench/generate.h"

#define COMMAND(...) ((const char *const[]){ __VA_ARGS__, NULL })
#define CASE(name) SOURCE_DIR "/tests/cases/speed/" name ".yaml"
#define ES7 "system=elasticsearch-7"

static const char own_solver[] = TOOLS_DIR "/bench_flows";
static const char simgrid_solver[] = TOOLS_DIR "/bench_simgrid";
static const char reroute_timer[] = TOOLS_DIR "/bench_reroutes";
static const double agreement_s = 1e-6;

static bool count_transfers(const char *folder, Cost *cost, GError **error)
{
    g_autofree char *path = g_build_filename(folder, "summary.json", NULL);
    json_error_t fault;
    json_auto_t *summary = json_load_file(path, 0, &fault);
    double moves = 0;
    double rebuilds = 0;
    if (!summary || json_unpack_ex(summary, &fault, 0, "{s:F, s:F}", "moves", &moves, "rebuilds", &rebuilds) != 0) {
        g_set_error(error, G_SPAWN_ERROR, G_SPAWN_ERROR_FAILED, "%s: %s", path, fault.text);
        return false;
    }
    cost->transfers = moves + rebuilds;
    return true;
}

#define RUN_COMMAND(variant, folder)                                                                                   \
    COMMAND(PROGRAM, "run", (variant).path, "--no-report", "-o", folder, (variant).set ? "--set" : NULL,               \
            (variant).set, (variant).also_set ? "--set" : NULL, (variant).also_set)
#define REROUTES_COMMAND(home, row)                                                                                    \
    COMMAND(reroute_timer, home, (row)->scenario.path, (row)->warm_up_every, (row)->time_every)

static bool time_run(Bench *bench, Variant variant, Cost *cost, GError **error)
{
    return measure(RUN_COMMAND(variant, bench->folder), CLOCK_WHOLE, bench->limit_s, cost, error) &&
           count_transfers(bench->folder, cost, error);
}

static bool time_real_reroutes(Bench *bench, const Row *row, Cost *cost, GError **error)
{
    const char *home = bench->homes[row->real];
    if (home)
        return measure(REROUTES_COMMAND(home, row), CLOCK_OWN, bench->limit_s, cost, error);
    *cost = (Cost){ .note = "it is not installed or named; see --help" };
    return true;
}

static bool run_against_real(Bench *bench, const Row *row, Cost *ours, Cost *baseline, GError **error)
{
    const char *home = bench->homes[row->real];
    if (!home)
        return time_run(bench, row->scenario, ours, error) && time_real_reroutes(bench, row, baseline, error);
    return measure_in_turns(REROUTES_COMMAND(home, row), CLOCK_OWN, RUN_COMMAND(row->scenario, bench->folder),
                            bench->limit_s, baseline, ours, error) &&
           count_transfers(bench->folder, ours, error);
}

/* Each of the runs does the whole rebalancing, at its own pace. */
static bool sweep_against_opensearch(Bench *bench, const Row *row, Cost *ours, Cost *baseline, GError **error)
{
    return measure(COMMAND(PROGRAM, "sweep", row->scenario.path, "--no-report", "-o", bench->folder, "--jobs", "1",
                           "--seeds", "100", "--vary", "indices.recovery.max_bytes_per_sec=20mb..200mb:20mb"),
                   CLOCK_WHOLE, bench->limit_s, ours, error) &&
           time_real_reroutes(bench, row, baseline, error);
}

static bool day_against_pd_simulator(Bench *bench, const Row *row, Cost *ours, Cost *baseline, GError **error)
{
    *baseline = (Cost){ .cpu_s = 24 * 3600 / 10.0, .note = "not run: its tick fixes 10 simulated seconds a second" };
    return time_run(bench, row->scenario, ours, error);
}

static bool run_against_other(Bench *bench, const Row *row, Cost *ours, Cost *baseline, GError **error)
{
    return measure_in_turns(RUN_COMMAND(row->scenario, bench->folder), CLOCK_WHOLE,
                            RUN_COMMAND(row->other, bench->other_folder), bench->limit_s, ours, baseline, error) &&
           count_transfers(bench->folder, ours, error) && count_transfers(bench->other_folder, baseline, error);
}

static bool audit_against_run(Bench *bench, const Row *row, Cost *ours, Cost *baseline, GError **error)
{
    return measure(COMMAND(PROGRAM, "audit", row->scenario.path, "--no-report", "-o", bench->folder, "--each", "node",
                           "--set", row->scenario.set),
                   CLOCK_WHOLE, bench->limit_s, ours, error) &&
           time_run(bench, row->scenario, baseline, error);
}

static bool advise_against_run(Bench *bench, const Row *row, Cost *ours, Cost *baseline, GError **error)
{
    return measure(COMMAND(PROGRAM, "advise", row->scenario.path, "--no-report", "-o", bench->folder, "--set",
                           row->scenario.set),
                   CLOCK_WHOLE, bench->limit_s, ours, error) &&
           time_run(bench, (Variant){ .path = row->scenario.path }, baseline, error);
}

static bool time_solver(const Bench *bench, const char *solver, const Row *row, const char *flows, const char *finishes,
                        Cost *cost, GError **error)
{
    G_STATIC_ASSERT(50 * 20 == GENERATED_HOSTS);
    return measure(COMMAND(solver, flows, "50", "20", "1.25e9", row->uplink_rate, finishes), CLOCK_OWN, bench->limit_s,
                   cost, error);
}

/* A ratio means nothing unless both solved the same problem. */
static bool check_agreement(const char *our_path, const char *their_path, Cost *baseline, GError **error)
{
    g_autoptr(GArray) ours = transfers_read_table(our_path, 1, error);
    g_autoptr(GArray) theirs = ours ? transfers_read_table(their_path, 1, error) : NULL;
    if (!theirs)
        return false;
    g_assert(ours->len == theirs->len);
    double largest_s = 0;
    for (guint i = 0; i < ours->len; i++)
        largest_s = fmax(largest_s, fabs(g_array_index(ours, double, i) - g_array_index(theirs, double, i)));
    g_autofree char *note = g_strdup_printf("; all agree with ours within %.1e s", largest_s);
    g_strlcat(baseline->note, note, sizeof baseline->note);
    if (largest_s > agreement_s)
        g_set_error(error, G_SPAWN_ERROR, G_SPAWN_ERROR_FAILED, "the solvers' finishing times differ by up to %g s",
                    largest_s);
    return largest_s <= agreement_s;
}

static bool solver_against_simgrid(Bench *bench, const Row *row, Cost *ours, Cost *baseline, GError **error)
{
    g_autofree char *generated = g_build_filename(bench->folder, "flows.csv", NULL);
    g_autofree char *our_finishes = g_build_filename(bench->folder, "ours.csv", NULL);
    g_autofree char *their_finishes = g_build_filename(bench->folder, "theirs.csv", NULL);
    if (!bench->flows) {
        g_autoptr(GString) csv = generate_transfers(row->arrivals_per_s, row->seed);
        if (!g_file_set_contents(generated, csv->str, -1, error))
            return false;
    }
    const char *flows = bench->flows ? bench->flows : generated;
    if (!time_solver(bench, own_solver, row, flows, our_finishes, ours, error))
        return false;
    if (g_file_test(simgrid_solver, G_FILE_TEST_IS_EXECUTABLE))
        return time_solver(bench, simgrid_solver, row, flows, their_finishes, baseline, error) &&
               check_agreement(our_finishes, their_finishes, baseline, error);
    *baseline = (Cost){ .note = "SimGrid is not installed; see --help" };
    return true;
}

const Row rows[] = {
    { "scale-out-medium", "10 nodes join 100 that hold 10,000 copies", "OpenSearch's own reroutes", run_against_real,
      .goals = { { FASTER, 1000, 0 } }, .scenario = { .path = CASE("scale-out-medium") }, .warm_up_every = "5",
      .time_every = "1" },
    { "scale-out-large", "30 nodes join 300 that hold 50,000 copies", "OpenSearch's own reroutes, from a sample",
      run_against_real, .goals = { { FASTER, 1000, 5000 } }, .scenario = { .path = CASE("scale-out-large") },
      .warm_up_every = "199", .time_every = "79" },
    { "transfers", "the solver, on 50 racks of 20 hosts whose uplinks never fill", "SimGrid with network/optim:Full",
      solver_against_simgrid, .goals = { { FASTER, 100, 700 } }, .uplink_rate = "25e9", .arrivals_per_s = 1500,
      .seed = 2 },
    { "transfers-4to1", "the solver, with uplinks oversubscribed 4:1", "SimGrid with network/optim:Full",
      solver_against_simgrid, .goals = { { FASTER, 3, 20 } }, .uplink_rate = "6.25e9", .arrivals_per_s = 635,
      .seed = 3 },
    { "pd-million", "a day of 1,000,000 regions", "pd-simulator's pace", day_against_pd_simulator,
      .goals = { { FASTER, 1000, 5000 }, { GIGABYTES, 1, 0 } }, .scenario = { .path = CASE("pd-million") } },
    { "pd-tenfold", "pd-million", "pd-100k", run_against_other,
      .goals = { { MORE_CPU, 15, 10 }, { MORE_MEMORY, 12, 10 } }, .scenario = { .path = CASE("pd-million") },
      .other = { .path = CASE("pd-100k") } },
    { "shards-tenfold", "ten times the shards, each a tenth the size", "scale-out-medium", run_against_other,
      .goals = { { MORE_CPU, 15, 10 }, { MORE_MEMORY, 12, 10 } },
      .scenario = { .path = CASE("scale-out-medium-tenfold") }, .other = { .path = CASE("scale-out-medium") } },
    { "sweep", "scale-out-small at 10 recovery rates on 100 seeds, one job", "OpenSearch's own reroutes in one run",
      sweep_against_opensearch, .goals = { { MORE_CPU, 3, 1 } }, .scenario = { .path = CASE("scale-out-small") },
      .warm_up_every = "1", .time_every = "1" },
    { "es8-node-loss", "Elasticsearch 8 loses a node of 30 that hold 5,000 shards", "the same under elasticsearch-7",
      run_against_other, .goals = { { MORE_CPU_EACH, 3, 0 } }, .scenario = { .path = CASE("es8-node-loss") },
      .other = { CASE("es8-node-loss"), .set = ES7 } },
    { "es8-month", "30 days of es8-year", "the same under elasticsearch-7", run_against_other,
      .goals = { { MORE_CPU_EACH, 3, 0 } }, .scenario = { CASE("es8-year"), .set = "duration=30d" },
      .other = { CASE("es8-year"), "duration=30d", ES7 } },
    { "es8-real", "es8-node-loss under version 8.17", "Elasticsearch's own reroutes", run_against_real,
      .goals = { { FASTER, 1000, 0 } }, .scenario = { CASE("es8-node-loss"), .set = "version=8.17.4" },
      .real = ELASTICSEARCH_8, .warm_up_every = "5", .time_every = "1" },
    { "es8-tenfold", "es8-node-loss with 50,000 shards", "es8-node-loss", run_against_other,
      .goals = { { MORE_CPU_EACH, 2, 0 } }, .scenario = { CASE("es8-node-loss"), .set = "data.logs.count=10000" },
      .other = { .path = CASE("es8-node-loss") } },
    { "es8-year-tenfold", "a year of 200 log streams on 600 nodes", "es8-year, with a tenth of both", run_against_other,
      .goals = { { MORE_CPU, 15, 0 } }, .scenario = { .path = CASE("es8-year-tenfold") },
      .other = { .path = CASE("es8-year") } },
    { "es7-year-tenfold", "es8-year-tenfold under elasticsearch-7", "es8-year under elasticsearch-7", run_against_other,
      .goals = { { MORE_CPU, 15, 0 } }, .scenario = { CASE("es8-year-tenfold"), .set = ES7 },
      .other = { CASE("es8-year"), .set = ES7 } },
    { "pd-busy-month", "a month of PD with a daily cycle of load", "its first day", run_against_other,
      .goals = { { MORE_CPU, 3, 0 } }, .scenario = { .path = CASE("pd-busy-month") },
      .other = { CASE("pd-busy-month"), .set = "duration=1d" } },
    { "audit", "the failure of each of 60 nodes after 60 days of es8-year", "one run of those days", audit_against_run,
      .goals = { { MORE_CPU, 8, 0 } }, .scenario = { CASE("es8-year"), .set = "duration=60d" } },
    { "advise", "advice that evens the disks of 60 nodes with 10,000 shards", "one run of that cluster",
      advise_against_run, .goals = { { MORE_CPU, 300, 0 } },
      .scenario = { CASE("advise-large"), .set = "expect=[disk_skew < 1.05]" } },
    { "jobs", "a sweep on one job and on two", .script = SOURCE_DIR "/tests/tools/bench/jobs.sh" },
    { "es-import", "import and check of _cat/shards tables", .script = SOURCE_DIR "/tests/tools/bench/es_import.sh" },
    { "pd-import", "import and check of PD's regions", .script = SOURCE_DIR "/tests/tools/bench/pd_import.sh" },
    { .name = NULL },
};
