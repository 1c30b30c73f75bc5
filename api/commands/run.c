#include "models/cluster/run.h"

#include <inttypes.h>

#include "analysis/runbook/runbook.h"
#include "analysis/store/result_file.h"
#include "api/call/common.h"
#include "api/call/forms.h"
#include "sim/util/each.h"

#define PLACING "placing the data before time 0"
enum { MOST_REFUSALS_SHOWN = 10 };

static bool choose_seed(Call *call, const Scenario *scenario, uint64_t *seed, GError **error)
{
    const char *typed = call_text(call, "seed");
    guint64 number = scenario->seed;
    if (typed && overrides_set_seed(call_list(call, "set")))
        return input_error("--set seed", error, "--seed chooses the seed too; leave one out");
    if (typed && !g_ascii_string_to_unsigned(typed, 10, 0, UINT64_MAX, &number, NULL))
        return input_error("--seed", error, "\"%s\" is not a whole number from 0 to %" PRIu64, typed, UINT64_MAX);
    *seed = number;
    return true;
}

/* Other calls may be running the same scenario, so the plug-in goes on a copy. */
static bool attach_policy(Call *call, const OriginalRequest *origin, Scenario *copy, GError **error)
{
    const Plugin *offered = NULL;
    EACH_POINTER (origin->plugins, const Plugin, candidate)
        if (g_strcmp0(candidate->path, origin->policy) == 0)
            offered = candidate;
    Plugin *chosen = NULL;
    if (!offered && !plugin_choose(origin->policy, &chosen, error))
        return false;
    arena_own(call->arena, chosen, (GDestroyNotify)plugin_free);
    copy->arena = call->arena;
    const Plugin *plugin = offered ? offered : chosen;
    if (!plugin_attach(plugin, copy, error))
        return false;
    /* Lines on its own figures could not be checked without it. */
    g_autoptr(Expectations) checked = plugin ? expectations_new(copy, error) : NULL;
    return checked || !plugin;
}

static bool tell_progress(const RunProgress *run, void *context)
{
    Call *call = context;
    if (!call_progress_is_due(call))
        return true;
    /* Without an end time, settling counts as one step after the events. */
    double share = run->end_ns == SIM_NEVER ? run->events_done / (run->events + 1.0)
                                            : (double)run->now_ns / (double)MAX(run->end_ns, 1);
    g_autofree char *counts = g_strdup_printf(": %" PRIu64 " copied, %u in flight, %u missing", run->copies_done,
                                              run->transfers, run->missing_copies);
    g_autofree char *at = g_strconcat("at ", units_time(sim_seconds(run->now_ns)).text, NULL);
    g_autofree char *brief = g_strconcat(at, counts, NULL);
    g_autofree char *detail = run->end_ns == SIM_NEVER
                                  ? NULL
                                  : g_strconcat(at, " of ", units_time(sim_seconds(run->end_ns)).text, counts, NULL);
    return call_progress(call,
                         (ShardsimProgress){ SHARDSIM_STAGE_RUNNING, MIN(share, 1), detail ? detail : brief, brief });
}

static bool tell_of_placing(void *context)
{
    Call *call = context;
    return !call_progress_is_due(call) ||
           call_progress(call, (ShardsimProgress){ SHARDSIM_STAGE_PLACING, 0, PLACING, PLACING });
}

static Record *simulate(Call *call, const Scenario *scenario, const Upstream *upstream, RunOptions options,
                        GError **error)
{
    if (!call_progress(call, (ShardsimProgress){ SHARDSIM_STAGE_PLACING, 0, PLACING, PLACING }))
        return NULL;
    options.progress = tell_progress;
    options.context = call;
    options.watch = (RunWatch){ tell_of_placing, call };
    g_auto(UpstreamWorker) worker = { 0 };
    Record *record = upstream_run(upstream, &worker, scenario, &options, error);
    call_finish(call);
    if (record && upstream && g_str_equal(upstream->system, "pd"))
        call_note(call, "%s gave %" PRIu64 " commands", upstream->version, worker.other_decisions);
    else if (record && upstream)
        call_note(call, "%s %s %" PRIu64 " reroutes, in %.3f s of CPU, and %" PRIu64 " other decisions",
                  upstream->version, upstream->lockstep ? "agreed on" : "made", worker.reroutes, worker.reroute_cpu_s,
                  worker.other_decisions);
    return record;
}

static void note_refusals(Call *call, const Record *record)
{
    unsigned count = 0;
    EACH_ITEM (record->log, const LogEntry, entry)
        if (entry->kind == LOG_REFUSAL && ++count <= MOST_REFUSALS_SHOWN)
            call_note(call, "refused at %s: %s", units_time(entry->time_s).text, entry->text);
    if (count > MOST_REFUSALS_SHOWN)
        call_note(call, "%u more refusals are in the events table", count - MOST_REFUSALS_SHOWN);
}

static bool run(Call *call, GError **error)
{
    OriginalRequest origin = { 0 };
    if (!common_read(call, &origin, error))
        return false;
    g_autoptr(Upstream) upstream = origin.upstream ? upstream_open(origin.upstream, origin.lockstep, error) : NULL;
    ShardsimScenario *loaded = upstream || !origin.upstream ? call_load(call, &origin, upstream, error) : NULL;
    if (!loaded)
        return false;
    arena_own(call->arena, loaded, (GDestroyNotify)loaded_release);
    Scenario scenario = *loaded->scenario;
    RunOptions options = { .keep_history = true };
    if (!choose_seed(call, &scenario, &options.seed, error) || !attach_policy(call, &origin, &scenario, error))
        return false;
    bool with_runbook = call_has(call, "runbook");
    if (with_runbook && scenario.event_count == 0)
        return input_error("--runbook", error, "the scenario has no events, so there is no step to write");
    const char *files[] = { RESULT_FILE_NAME, SUMMARY_FILE_NAME, with_runbook ? RUNBOOK_FILE_NAME : NULL, NULL };
    g_autoptr(Output) output = NULL;
    if (!common_open_folder(call, scenario.name, files, report_run_files, &output, error))
        return false;

    g_autoptr(Runbook) runbook = with_runbook ? runbook_new(&scenario, (RunbookOptions){ 0 }) : NULL;
    options.witness = runbook ? runbook_witness(runbook) : NULL;
    Record *record = simulate(call, &scenario, upstream, options, error);
    if (!arena_own(call->arena, record, (GDestroyNotify)record_free))
        return false;
    g_autofree char *steps = runbook ? runbook_finish(runbook, record) : NULL;
    result_hold_run(call->result, record, loaded->expectations, scenario.expectation_count, steps);
    if (!common_save(call, output, error))
        return false;
    note_refusals(call, record);
    return true;
}

static const ShardsimOption run_options[] = {
    TEXT_OPTION("seed", "N", "Use this seed instead of the scenario's"),
    SWITCH_OPTION("runbook", "Also save the events as steps and requests, in " RUNBOOK_FILE_NAME),
    { .name = NULL },
};

const Command run_command = {
    .about = { "run", SCENARIO_OPERAND, "Simulate a scenario, save its results and give a verdict." },
    .options = { run_options, common_options },
    .run = run,
};
