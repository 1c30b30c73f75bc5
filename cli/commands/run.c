#include "models/cluster/run.h"

#include <inttypes.h>
#include <string.h>

#include "analysis/metrics/summary.h"
#include "analysis/metrics/verdict.h"
#include "analysis/report/report.h"
#include "analysis/runbook/runbook.h"
#include "analysis/store/result_file.h"
#include "analysis/studies/runner/original.h"
#include "cli/common.h"
#include "cli/reminder.h"
#include "cli/terminal.h"
#include "models/plugin/plugin.h"
#include "sim/util/each.h"

enum { MOST_REFUSALS_SHOWN = 10 };

static bool choose_seed(const char *typed, const CommonFlags *flags, const Scenario *scenario, uint64_t *seed,
                        GError **error)
{
    if (typed && overrides_set_seed((const char *const *)flags->overrides))
        return input_error("--set seed", error, "--seed chooses the seed too; leave one out");
    guint64 number = scenario->seed;
    if (typed && !g_ascii_string_to_unsigned(typed, 10, 0, UINT64_MAX, &number, NULL))
        return input_error("--seed", error, "\"%s\" is not a whole number from 0 to %" PRIu64, typed, UINT64_MAX);
    *seed = number;
    return true;
}

typedef struct {
    Reminder *placing; /* until the run's first word of its progress */
    ProgressDisplay progress;
} Meter;

static void show_progress(const RunProgress *run, void *context)
{
    Meter *meter = context;
    g_clear_pointer(&meter->placing, reminder_stop);
    gint64 now_us = g_get_monotonic_time();
    if (!progress_is_due(&meter->progress, now_us))
        return;
    /* Without an end time, settling counts as one step after the events. */
    double share = run->end_ns == SIM_NEVER ? run->events_done / (run->events + 1.0)
                                            : (double)run->now_ns / (double)MAX(run->end_ns, 1);
    g_autoptr(GString) detail = g_string_new(NULL);
    g_string_printf(detail, "at %s", units_time(sim_seconds(run->now_ns)).text);
    if (run->end_ns != SIM_NEVER && !meter->progress.on_terminal)
        g_string_append_printf(detail, " of %s", units_time(sim_seconds(run->end_ns)).text);
    g_string_append_printf(detail, ": %" PRIu64 " copied, %u in flight, %u missing", run->copies_done, run->transfers,
                           run->missing_copies);
    progress_show(&meter->progress, now_us, share, detail->str);
}

static Record *simulate(const Loaded *loaded, uint64_t seed, const Runbook *runbook, GError **error)
{
    Meter meter = { reminder_start(stderr, "placing the data before time 0", PROGRESS_LINE_US),
                    progress_start(stderr, g_get_monotonic_time()) };
    RunOptions options = { .seed = seed,
                           .keep_history = true,
                           .progress = show_progress,
                           .context = &meter,
                           .witness = runbook ? runbook_witness(runbook) : NULL };
    g_auto(UpstreamWorker) worker = { 0 };
    Record *record = upstream_run(loaded->upstream, &worker, loaded->scenario, &options, error);
    g_clear_pointer(&meter.placing, reminder_stop);
    progress_erase(&meter.progress);
    if (record && loaded->upstream && g_str_equal(loaded->upstream->system, "pd"))
        fprintf(stderr, "note: %s gave %" PRIu64 " commands\n", loaded->upstream->version, worker.other_decisions);
    else if (record && loaded->upstream)
        fprintf(stderr, "note: %s %s %" PRIu64 " reroutes, in %.3f s of CPU, and %" PRIu64 " other decisions\n",
                loaded->upstream->version, loaded->upstream->lockstep ? "agreed on" : "made", worker.reroutes,
                worker.reroute_cpu_s, worker.other_decisions);
    return record;
}

static void print_refusals(const Record *record)
{
    unsigned count = 0;
    EACH_ITEM (record->log, const LogEntry, entry)
        if (entry->kind == LOG_REFUSAL && ++count <= MOST_REFUSALS_SHOWN)
            terminal_print(stderr, "note: refused at %s: %s\n", units_time(entry->time_s).text, entry->text);
    if (count > MOST_REFUSALS_SHOWN)
        fprintf(stderr, "note: %u more refusals are in the events table\n", count - MOST_REFUSALS_SHOWN);
}

static void print_verdict(const Record *record, const Loaded *loaded, size_t failed, const CommonFlags *flags)
{
    g_autofree char *verdict = verdict_text(record);
    terminal_print(stdout, "%s", verdict);
    size_t expected = loaded->scenario->expectation_count;
    g_autofree char *skipped = expectations_omission(loaded->expectations, record);
    if (expected > 0)
        printf("Expect lines that hold: %zu of %zu%s.\n", expected + (skipped != NULL) - failed, expected,
               skipped ? EXPECT_OMISSION_REMARK : "");
    common_print_verdict(flags, "");
}

/* A user's file in the way is found before the run, not after it. */
static Output *open_folder(const CommonFlags *flags, bool with_runbook, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_ptr_array_add(names, RESULT_FILE_NAME);
    g_ptr_array_add(names, SUMMARY_FILE_NAME);
    for (const char *const *name = report_run_files; *name && !flags->no_report; name++)
        g_ptr_array_add(names, (char *)*name);
    if (with_runbook)
        g_ptr_array_add(names, RUNBOOK_FILE_NAME);
    g_ptr_array_add(names, NULL);
    return output_open(flags->folder, (const char *const *)names->pdata, OUTPUT_REPLACE, error);
}

static bool run(Call *call, GError **error)
{
    CommonFlags flags = { 0 };
    char *typed_seed = NULL;
    gboolean with_runbook = FALSE;
    const GOptionEntry entries[] = {
        { "seed", 0, 0, G_OPTION_ARG_FILENAME, &typed_seed, "Use this seed instead of the scenario's", "N" },
        { "runbook", 0, 0, G_OPTION_ARG_NONE, &with_runbook,
          "Also save the events as steps and requests, in " RUNBOOK_FILE_NAME, NULL },
        { .long_name = NULL },
    };
    if (!common_parse(call, entries, &flags, error))
        return false;
    Upstream *upstream = flags.upstream ? upstream_open(flags.upstream, flags.lockstep, error) : NULL;
    Loaded loaded = { .upstream = arena_own(call->arena, upstream, (GDestroyNotify)upstream_free) };
    Plugin *plugin = NULL;
    uint64_t seed = 0;
    if ((flags.upstream && !upstream) || !command_load(call, flags.overrides, &loaded, error) ||
        !choose_seed(typed_seed, &flags, loaded.scenario, &seed, error))
        return false;
    if (!plugin_choose(flags.policy, &plugin, error) ||
        !plugin_attach(arena_own(call->arena, plugin, (GDestroyNotify)plugin_free), loaded.scenario, error))
        return false;
    if (with_runbook && loaded.scenario->event_count == 0)
        return input_error("--runbook", error, "the scenario has no events, so there is no step to write");
    if (!flags.folder)
        flags.folder = output_default_folder(call->arena, loaded.scenario->name);
    g_autoptr(Output) output = open_folder(&flags, with_runbook, error);
    g_autoptr(Runbook) runbook = with_runbook ? runbook_new(loaded.scenario, (RunbookOptions){ 0 }) : NULL;
    g_autoptr(Record) record = output ? simulate(&loaded, seed, runbook, error) : NULL;
    if (!record)
        return false;

    g_autofree char *summary = summary_text(record);
    output_add(output, RESULT_FILE_NAME, result_file_encode(record));
    output_add_text(output, SUMMARY_FILE_NAME, summary);
    char *steps = runbook ? runbook_finish(runbook, record) : NULL;
    if (steps)
        output_add(output, RUNBOOK_FILE_NAME, g_bytes_new_take(steps, strlen(steps)));
    g_autoptr(GError) undrawn = NULL;
    if (!flags.no_report)
        report_add_run(output, record, (ReportOptions){ 0 }, &undrawn);
    if (!output_commit(output, error))
        return false;

    g_autoptr(GPtrArray) failures = expectations_failures(loaded.expectations, record);
    print_refusals(record);
    common_note_undrawn(undrawn);
    if (flags.json)
        fputs(summary, stdout);
    else
        print_verdict(record, &loaded, failures->len, &flags);
    fflush(stdout); /* the failed lines come last even when both streams go to one file */
    EACH_POINTER (failures, const char, failure)
        terminal_print(stderr, "%s\n", failure);
    call->status = failures->len > 0 ? STATUS_UNMET : STATUS_DONE;
    return true;
}

const Command run_command = {
    .name = "run",
    .operand = "SCENARIO",
    .summary = "Simulate a scenario, save its results and give a verdict.",
    .run = run,
};
