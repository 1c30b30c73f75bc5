/* sweep and plan, which differ in one flag. */

#include <string.h>

#include "analysis/report/report.h"
#include "analysis/store/result_file.h"
#include "analysis/studies/present/overview.h"
#include "analysis/studies/present/study_summary.h"
#include "analysis/studies/runner/dispatch.h"
#include "analysis/studies/study.h"
#include "cli/common.h"
#include "cli/terminal.h"
#include "sim/util/each.h"

typedef struct {
    CommonFlags common;
    char **varied;
    char *seeds, *jobs;
} Flags;

static bool parse_flags(Call *call, GOptionEntry key_flag, Flags *flags, GError **error)
{
    key_flag.arg = G_OPTION_ARG_FILENAME_ARRAY;
    key_flag.arg_data = &flags->varied;
    const GOptionEntry entries[] = {
        key_flag,
        { "seeds", 0, 0, G_OPTION_ARG_FILENAME, &flags->seeds, "Run seeds 1 to N, or A to B, instead of the scenario's",
          "N|A..B" },
        { "jobs", 0, 0, G_OPTION_ARG_FILENAME, &flags->jobs, "Runs at once; the default is one for each core", "N" },
        { .long_name = NULL },
    };
    return common_parse(call, entries, &flags->common, error);
}

/* 0 if it was not given. */
static bool parse_count(const char *flag, const char *typed, int most, guint64 *count, GError **error)
{
    return !typed || g_ascii_string_to_unsigned(typed, 10, 1, (guint64)most, count, NULL) ||
           input_error(flag, error, "\"%s\" is not a whole number from 1 to %d", typed, most);
}

static bool parse_seeds(const char *typed, guint64 *first, guint64 *count, GError **error)
{
    const char *dots = typed ? strstr(typed, "..") : NULL;
    *first = 1;
    if (!dots)
        return parse_count("--seeds", typed, STUDY_MAX_RUNS, count, error);
    g_autofree char *head = g_strndup(typed, (size_t)(dots - typed));
    guint64 last = 0;
    if (!g_ascii_string_to_unsigned(head, 10, 0, G_MAXUINT64, first, NULL) ||
        !g_ascii_string_to_unsigned(dots + 2, 10, *first, G_MAXUINT64, &last, NULL) || last - *first >= STUDY_MAX_RUNS)
        return input_error("--seeds", error,
                           "\"%s\" is not a rising range of at most %d whole numbers, such as 101..120", typed,
                           STUDY_MAX_RUNS);
    *count = last - *first + 1;
    return true;
}

static void show_progress(StudyProgress progress, void *meter)
{
    gint64 now_us = g_get_monotonic_time();
    if (!progress_is_due(meter, now_us))
        return;
    g_autoptr(GString) detail = g_string_new(NULL);
    g_string_printf(detail, "%zu of %zu runs", progress.done, progress.needed);
    if (!isnan(progress.left_s))
        g_string_append_printf(detail, ", about %s left", units_time(ceil(progress.left_s)).text);
    progress_show(meter, now_us, (double)progress.done / (double)progress.needed, detail->str);
}

static bool carry_out(Experiment *experiment, DispatchOptions options, GError **error)
{
    ProgressDisplay meter = progress_start(stderr, g_get_monotonic_time());
    options.progress = show_progress;
    options.context = &meter;
    bool done = dispatch_runs(experiment, &options, error);
    progress_erase(&meter);
    return done;
}

static bool publish(const Study *study, const CommonFlags *flags, Output *output, GError **error)
{
    char *summary = study_summary_text(study);
    output_add(output, SUMMARY_FILE_NAME, g_bytes_new_take(summary, strlen(summary)));
    output_add(output, RESULT_FILE_NAME, study_file_encode(study));
    g_autoptr(GError) undrawn = NULL;
    if (!flags->no_report)
        report_add_study(output, study, (ReportOptions){ 0 }, &undrawn);
    if (!output_commit(output, error))
        return false;
    common_note_undrawn(undrawn);
    g_autofree char *overview = flags->json ? NULL : overview_text(study);
    if (flags->json)
        fputs(summary, stdout);
    else
        common_print_verdict(flags, overview);
    return true;
}

/* Rank 0's part, which without MPI is everything. */
static bool lead(Call *call, const ExperimentRequest *request, CommonFlags *flags, DispatchOptions options,
                 GError **error)
{
    g_autoptr(Experiment) experiment = experiment_new(request, error);
    if (!experiment)
        return false;
    const Study *study = experiment->study;
    EACH_POINTER (experiment->notes, const char, note)
        terminal_print(stderr, "note: %s\n", note);
    if (!flags->folder)
        flags->folder = output_default_folder(
            call->arena, arena_printf(call->arena, "%s-%s", study->name, study_kind_names[study->kind]));
    const char *names[] = { RESULT_FILE_NAME, SUMMARY_FILE_NAME, flags->no_report ? NULL : REPORT_FILE_NAME, NULL };
    g_autoptr(Output) output = output_open(flags->folder, names, OUTPUT_REPLACE, error);
    Journal journal = { 0 };
    if (!output || !journal_open(flags->folder, experiment, &journal, error))
        return false;
    if (journal.resumed > 0)
        fprintf(stderr, "note: resuming, with %zu of %zu runs done\n", journal.resumed, study->run_count);
    options.journal = &journal;
    output_supersede(output, journal.path);
    if (!carry_out(experiment, options, error) || !publish(study, flags, output, error))
        return false;
    if (study->kind == STUDY_PLAN && study->answer == STUDY_NONE) {
        call->status = STATUS_UNMET;
        fflush(stdout);
        terminal_print(stderr, "no value of %s serves\n", study->keys[0].name);
    }
    return true;
}

/* `key_flag` gives the name and help of that flag. */
static bool run_study(Call *call, StudyKind kind, GOptionEntry key_flag, GError **error)
{
    Flags flags = { 0 };
    guint64 first_seed = 0, seeds = 0, jobs = 0;
    if (!parse_flags(call, key_flag, &flags, error) || !parse_seeds(flags.seeds, &first_seed, &seeds, error) ||
        !parse_count("--jobs", flags.jobs, STUDY_MAX_JOBS, &jobs, error))
        return false;
    if (kind == STUDY_PLAN && (!flags.varied || flags.varied[1]))
        return input_error(call->command->name, error, "give --%s %s, once", key_flag.long_name,
                           key_flag.arg_description);
    ExperimentRequest request = { .kind = kind,
                                  .path = *call->operands,
                                  .overrides = (const char *const *)flags.common.overrides,
                                  .varied = (const char *const *)flags.varied,
                                  .policy = flags.common.policy,
                                  .upstream = flags.common.upstream,
                                  .lockstep = flags.common.lockstep,
                                  .first_seed = first_seed,
                                  .seeds = seeds };
    g_auto(Ranks) ranks = { 0 };
    if (!ranks_join(&ranks, error))
        return false;
    if (jobs == 0)
        jobs = ranks.size > 1 ? 1 : pool_core_count();
    if (ranks.rank == 0)
        return lead(call, &request, &flags.common, (DispatchOptions){ .ranks = &ranks, .jobs = (unsigned)jobs }, error);
    ranks_serve(&ranks, &request, (unsigned)jobs);
    return true;
}

static bool sweep(Call *call, GError **error)
{
    GOptionEntry vary = { .long_name = "vary",
                          .description = "Try each value, or each of LOW..HIGH[:STEP]; repeatable",
                          .arg_description = "KEY=V1,V2,..." };
    return run_study(call, STUDY_SWEEP, vary, error);
}

const Command sweep_command = {
    .name = "sweep",
    .operand = "SCENARIO",
    .summary = "Compare settings: run every mix of values on several seeds.",
    .run = sweep,
};

static bool plan(Call *call, GError **error)
{
    GOptionEntry least = { .long_name = "least",
                           .description = "The key to find, and the values to try",
                           .arg_description = "KEY=LOW..HIGH[:STEP]" };
    return run_study(call, STUDY_PLAN, least, error);
}

const Command plan_command = {
    .name = "plan",
    .operand = "SCENARIO",
    .summary = "Find the least value at which every expect line holds.",
    .run = plan,
};
