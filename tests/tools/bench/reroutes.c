/* Times the real allocator's reroutes in a scenario, by the CPU clock of Java's thread around each call. That leaves
 * out the bridge, the JIT compiler and the garbage collector. Under a desired balance, a call includes the
 * computation that the reroute starts and the reconciliation that follows.
 *
 * The native model sets up time 0, and those reroutes are not counted. After it the real code makes every nth reroute
 * and the native model the others; the sample's mean is multiplied by the count of both. An earlier run of the same
 * scenario warms up the same Java process, and is not counted either. */
#include <inttypes.h>
#include <stdio.h>

#include "models/systems.h"
#include "models/upstream/upstream.h"

static bool run_sampled(const Upstream *upstream, UpstreamWorker *worker, const Scenario *scenario, const char *every,
                        GError **error)
{
    guint64 stride = 0;
    if (!g_ascii_string_to_unsigned(every, 10, 1, G_MAXUINT, &stride, error))
        return false;
    *worker = (UpstreamWorker){ .child = worker->child, .sample_every = (unsigned)stride };
    g_autoptr(Record) record = upstream_run(upstream, worker, scenario, &(RunOptions){ .seed = scenario->seed }, error);
    if (record && worker->reroutes == 0)
        g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, "a sample of one reroute in %s is empty", every);
    return record && worker->reroutes > 0;
}

/* Under the installation's version, but not under another system than its own. */
static Scenario *load(const Upstream *upstream, const char *path, GError **error)
{
    const ScenarioOptions options = { .systems = systems };
    g_autoptr(Scenario) as_written = scenario_load(path, &options, error);
    if (!as_written)
        return NULL;
    if (g_str_equal(as_written->system->name, upstream->system))
        return upstream_load(upstream, path, NULL, &options, error);
    g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, "the installation is %s, but the scenario is for %s",
                upstream->version, as_written->system->name);
    return NULL;
}

static bool time_reroutes(char **argv, GError **error)
{
    g_autoptr(Upstream) upstream = upstream_open(argv[1], false, error);
    g_autoptr(Scenario) scenario = upstream ? load(upstream, argv[2], error) : NULL;
    if (!scenario)
        return false;
    g_auto(UpstreamWorker) worker = { 0 };
    if (!run_sampled(upstream, &worker, scenario, argv[3], error))
        return false;
    uint64_t warm_ups = worker.reroutes;
    if (!run_sampled(upstream, &worker, scenario, argv[4], error))
        return false;
    double each_s = worker.reroute_cpu_s / (double)worker.reroutes;
    printf("%.6f s of CPU: %s, %" PRIu64 " reroutes of %.1f ms; %" PRIu64 " timed, after %" PRIu64 " to warm up\n",
           each_s * (double)worker.sampled_from, upstream->version, worker.sampled_from, 1e3 * each_s, worker.reroutes,
           warm_ups);
    return true;
}

int main(int argc, char **argv)
{
    if (argc != 5) {
        fprintf(stderr, "usage: %s HOME SCENARIO WARM_UP_ON_EVERY_NTH TIME_EVERY_NTH\n", argv[0]);
        return 2;
    }
    g_autoptr(GError) error = NULL;
    if (time_reroutes(argv, &error))
        return 0;
    fprintf(stderr, "%s\n", error->message);
    return 2;
}
