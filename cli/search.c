#include "cli/search.h"

#include <string.h>

#include "analysis/report/report.h"
#include "analysis/studies/runner/pool.h"
#include "analysis/studies/study.h"

bool search_parse_count(const char *flag, const char *typed, int most, guint64 *count, GError **error)
{
    return !typed || g_ascii_string_to_unsigned(typed, 10, 1, (guint64)most, count, NULL) ||
           input_error(flag, error, "\"%s\" is not a whole number from 1 to %d", typed, most);
}

static bool parse_seeds(const char *typed, guint64 *first, guint64 *count, GError **error)
{
    const char *dots = typed ? strstr(typed, "..") : NULL;
    *first = 1;
    if (!dots)
        return search_parse_count("--seeds", typed, STUDY_MAX_RUNS, count, error);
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

bool search_parse(Search *search, Call *call, const GOptionEntry *own, GError **error)
{
    char *typed_seeds = NULL, *typed_jobs = NULL;
    const GOptionEntry shared[] = {
        { "seeds", 0, 0, G_OPTION_ARG_FILENAME, &typed_seeds, "Run seeds 1 to N, or A to B, instead of the scenario's",
          "N|A..B" },
        { "jobs", 0, 0, G_OPTION_ARG_FILENAME, &typed_jobs, "Runs at once; the default is one for each core", "N" },
    };
    g_autoptr(GArray) entries = command_entries_with(own, shared, G_N_ELEMENTS(shared));
    guint64 seeds = 0, jobs = 0;
    if (!common_parse(call, (const GOptionEntry *)entries->data, &search->flags, error) ||
        !parse_seeds(typed_seeds, &search->first_seed, &seeds, error) ||
        !search_parse_count("--jobs", typed_jobs, STUDY_MAX_JOBS, &jobs, error))
        return false;
    const CommonFlags *flags = &search->flags;
    search->request = (OriginalRequest){ *call->operands, (const char *const *)flags->overrides, flags->policy,
                                         flags->upstream, flags->lockstep };
    search->seeds = seeds;
    search->jobs = (unsigned)jobs;
    return seeds == 0 || !overrides_set_seed(search->request.overrides) ||
           input_error("--set seed", error,
                       "--seeds chooses the seeds too; leave one out, or give a range such as --seeds 101..120");
}

bool search_join(Search *search, GError **error)
{
    if (!ranks_join(&search->ranks, error))
        return false;
    if (search->jobs == 0)
        search->jobs = search->ranks.size > 1 ? 1 : pool_core_count();
    if (search->ranks.rank > 0)
        ranks_serve(&search->ranks, &search->request, search->jobs);
    return true;
}

bool search_open_original(Search *search, GError **error)
{
    search->original = original_open(&search->request, error);
    return search->original != NULL;
}

static void show_progress(StudyProgress progress, void *context)
{
    Search *search = context;
    if (progress.resumed > 0 && !search->told_of_resuming) {
        progress_erase(&search->display);
        fprintf(stderr, "note: resuming, with %zu of %zu runs done\n", progress.done, progress.needed);
        search->told_of_resuming = true;
    }
    gint64 now_us = g_get_monotonic_time();
    if (!progress_is_due(&search->display, now_us))
        return;
    g_autoptr(GString) detail = g_string_new(NULL);
    g_string_printf(detail, "%zu of %zu runs", progress.done, progress.needed);
    if (!isnan(progress.left_s))
        g_string_append_printf(detail, ", about %s left", units_time(ceil(progress.left_s)).text);
    progress_show(&search->display, now_us, (double)progress.done / (double)MAX(progress.needed, 1), detail->str);
}

bool search_begin(Search *search, Call *call, const char *scenario_name, const char *const *files, GError **error)
{
    CommonFlags *flags = &search->flags;
    if (!flags->folder)
        flags->folder =
            output_default_folder(call->arena, arena_printf(call->arena, "%s-%s", scenario_name, call->command->name));
    GPtrArray *names = arena_list(call->arena);
    for (; *files; files++)
        g_ptr_array_add(names, (char *)*files);
    if (!flags->no_report)
        g_ptr_array_add(names, REPORT_FILE_NAME);
    g_ptr_array_add(names, NULL);
    search->output = output_open(flags->folder, (const char *const *)names->pdata, OUTPUT_REPLACE, error);
    if (!search->output || !journal_open(flags->folder, search->original, &search->journal, error))
        return false;
    output_supersede(search->output, search->journal.path);
    search->display = progress_start(stderr, g_get_monotonic_time());
    RunnerOptions options = { &search->ranks, search->jobs, &search->journal, show_progress, search };
    search->runner = runner_new(search->original, &options, error);
    return search->runner != NULL;
}

void search_end(Search *search)
{
    g_clear_pointer(&search->runner, runner_free);
    progress_erase(&search->display);
}

void search_clear(Search *search)
{
    search_end(search);
    g_clear_pointer(&search->output, output_free);
    g_clear_pointer(&search->original, original_free);
    ranks_leave(&search->ranks);
}
