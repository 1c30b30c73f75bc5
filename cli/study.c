#include "cli/study.h"

#include <string.h>

#include "analysis/report/report.h"
#include "analysis/store/result_file.h"
#include "analysis/studies/present/overview.h"
#include "analysis/studies/present/study_summary.h"
#include "analysis/studies/runner/dispatch.h"
#include "analysis/studies/size_limits.h"
#include "analysis/studies/study_file.h"
#include "cli/common.h"
#include "cli/terminal.h"

/* How often progress goes to a batch job's log. */
enum { LOG_EVERY_US = 30 * G_USEC_PER_SEC };

typedef struct {
    CommonFlags common;
    char **varied;
    char *seeds, *jobs;
} Flags;

static void flags_clear(Flags *flags)
{
    common_clear(&flags->common);
    g_strfreev(flags->varied);
    g_free(flags->seeds);
    g_free(flags->jobs);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Flags, flags_clear)

static bool parse_flags(const Command *command, GOptionEntry key_flag, char **argv, Flags *flags, GError **error)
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
    return common_parse(command, entries, argv, &flags->common, error);
}

/* 0 if it was not given. */
static bool parse_count(const char *flag, const char *typed, int most, guint64 *count, GError **error)
{
    return !typed || g_ascii_string_to_unsigned(typed, 10, 1, (guint64)most, count, NULL) ||
           source_location_fail((SourceLocation){ .file = flag }, error, "\"%s\" is not a whole number from 1 to %d",
                                typed, most);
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
        return source_location_fail((SourceLocation){ .file = "--seeds" }, error,
                                    "\"%s\" is not a rising range of at most %d whole numbers, such as 101..120", typed,
                                    STUDY_MAX_RUNS);
    *count = last - *first + 1;
    return true;
}

typedef struct {
    ProgressBar bar;
    bool on_terminal;
    gint64 next_log_us;
} Meter;

static void show_progress(StudyProgress progress, void *context)
{
    Meter *meter = context;
    if (meter->on_terminal ? !progress_is_due(&meter->bar) : g_get_monotonic_time() < meter->next_log_us)
        return;
    g_autoptr(GString) detail = g_string_new(NULL);
    g_string_printf(detail, "%zu of %zu runs", progress.done, progress.needed);
    if (!isnan(progress.left_s))
        g_string_append_printf(detail, ", about %s left", units_time(ceil(progress.left_s)).text);
    if (meter->on_terminal)
        progress_draw(&meter->bar, (double)progress.done / (double)progress.needed, detail->str);
    else
        fprintf(stderr, "%s\n", detail->str);
    meter->next_log_us = g_get_monotonic_time() + LOG_EVERY_US;
}

static bool carry_out(Experiment *experiment, DispatchOptions options, GError **error)
{
    Meter meter = { .on_terminal = progress_is_wanted(), .next_log_us = g_get_monotonic_time() + LOG_EVERY_US };
    options.progress = show_progress;
    options.context = &meter;
    bool done = dispatch_runs(experiment, &options, error);
    progress_erase(&meter.bar);
    return done;
}

static void print_overview(const Study *study, const CommonFlags *flags)
{
    g_autofree char *overview = overview_text(study);
    g_autofree char *page = g_build_filename(flags->folder, REPORT_FILE_NAME, NULL);
    terminal_print(stdout, "%sResults are in %s\n", overview, flags->folder);
    if (!flags->no_report)
        terminal_print(stdout, "The report is %s\n", page);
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
    if (undrawn)
        terminal_print(stderr, "note: %s; shardsim report draws them later\n", undrawn->message);
    if (flags->json)
        fputs(summary, stdout);
    else
        print_overview(study, flags);
    return true;
}

/* Rank 0's part, which without MPI is everything. */
static bool lead(const ExperimentRequest *request, CommonFlags *flags, DispatchOptions options, Status *status,
                 GError **error)
{
    g_autoptr(Experiment) experiment = experiment_new(request, error);
    if (!experiment)
        return false;
    const Study *study = experiment->study;
    for (guint i = 0; i < experiment->notes->len; i++)
        terminal_print(stderr, "note: %s\n", (const char *)experiment->notes->pdata[i]);
    if (!flags->folder) {
        g_autofree char *name = g_strconcat(study->name, "-", study_kind_names[study->kind], NULL);
        flags->folder = output_default_folder(name);
    }
    const char *names[] = { RESULT_FILE_NAME, SUMMARY_FILE_NAME, flags->no_report ? NULL : REPORT_FILE_NAME, NULL };
    g_autoptr(Output) output = output_open(flags->folder, names, OUTPUT_REPLACE, error);
    size_t resumed = 0;
    g_autoptr(Journal) journal = output ? journal_open(flags->folder, experiment, &resumed, error) : NULL;
    if (!journal)
        return false;
    if (resumed > 0)
        fprintf(stderr, "note: resuming, with %zu of %zu runs done\n", resumed, study->run_count);
    options.journal = journal;
    output_supersede(output, journal_path(journal));
    if (!carry_out(experiment, options, error) || !publish(study, flags, output, error))
        return false;
    if (study->kind == STUDY_PLAN && study->answer == STUDY_NONE) {
        *status = STATUS_UNMET;
        fflush(stdout);
        terminal_print(stderr, "no value of %s serves\n", study->keys[0].name);
    }
    return true;
}

bool study_command_run(const Command *command, StudyKind kind, GOptionEntry key_flag, char **argv, Status *status,
                       GError **error)
{
    g_auto(Flags) flags = { 0 };
    guint64 first_seed = 0, seeds = 0, jobs = 0;
    if (!parse_flags(command, key_flag, argv, &flags, error) || !parse_seeds(flags.seeds, &first_seed, &seeds, error) ||
        !parse_count("--jobs", flags.jobs, STUDY_MAX_JOBS, &jobs, error))
        return false;
    if (kind == STUDY_PLAN && (!flags.varied || flags.varied[1]))
        return source_location_fail((SourceLocation){ .file = command->name }, error, "give --%s %s, once",
                                    key_flag.long_name, key_flag.arg_description);
    ExperimentRequest request = { .kind = kind,
                                  .path = flags.common.path,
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
        return lead(&request, &flags.common, (DispatchOptions){ .ranks = &ranks, .jobs = (unsigned)jobs }, status,
                    error);
    ranks_serve(&ranks, &request, (unsigned)jobs);
    return true;
}
