#include "api/call/search.h"

#include <string.h>

#include "analysis/studies/runner/pool.h"
#include "analysis/studies/study.h"
#include "api/call/gate.h"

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

const ShardsimOption search_options[] = {
    TEXT_OPTION("seeds", "N|A..B", "Run seeds 1 to N, or A to B, instead of the scenario's"),
    TEXT_OPTION("jobs", "N", "Runs at once; the default is one for each core"),
    { .name = NULL },
};

bool search_read(Search *search, Call *call, GError **error)
{
    guint64 seeds = 0, jobs = 0;
    search->call = call;
    if (!common_read(call, &search->request, error) ||
        !parse_seeds(call_text(call, "seeds"), &search->first_seed, &seeds, error) ||
        !search_parse_count("--jobs", call_text(call, "jobs"), STUDY_MAX_JOBS, &jobs, error))
        return false;
    search->seeds = seeds;
    search->jobs = (unsigned)jobs;
    return seeds == 0 || !overrides_set_seed(search->request.overrides) ||
           input_error("--set seed", error,
                       "--seeds chooses the seeds too; leave one out, or give a range such as --seeds 101..120");
}

static pid_t fork_worker(void *context)
{
    const ShardsimRequest *request = ((const Search *)context)->call->request;
    return gate_fork(request->fork, request->fork_context);
}

bool search_join(Search *search, GError **error)
{
    search->ranks.size = 1;
    if (search->call->request->joins_ranks && !ranks_join(&search->ranks, error))
        return false;
    if (search->jobs == 0)
        search->jobs = search->ranks.size > 1 ? 1 : pool_core_count();
    if (search->ranks.rank > 0)
        ranks_serve(&search->ranks, &search->request, search->jobs, (Forker){ fork_worker, search });
    return true;
}

bool search_open_original(Search *search, GError **error)
{
    search->original = original_open(&search->request, error);
    return arena_own(search->call->arena, search->original, (GDestroyNotify)original_free) != NULL;
}

static bool tell_progress(StudyProgress progress, void *context)
{
    Search *search = context;
    if (progress.resumed > 0 && !search->told_of_resuming) {
        call_note(search->call, "resuming, with %zu of %zu runs done", progress.done, progress.needed);
        search->told_of_resuming = true;
    }
    if (!call_progress_is_due(search->call))
        return true;
    g_autoptr(GString) detail = g_string_new(NULL);
    g_string_printf(detail, "%zu of %zu runs", progress.done, progress.needed);
    if (!isnan(progress.left_s))
        g_string_append_printf(detail, ", about %s left", units_time(ceil(progress.left_s)).text);
    double share = (double)progress.done / (double)MAX(progress.needed, 1);
    return call_progress(search->call, (ShardsimProgress){ SHARDSIM_STAGE_RUNNING, share, detail->str, detail->str });
}

bool search_begin(Search *search, const char *scenario_name, const char *const *files, GError **error)
{
    Call *call = search->call;
    const char *name = arena_printf(call->arena, "%s-%s", scenario_name, call->name);
    if (!common_open_folder(call, name, files, (const char *[]){ REPORT_FILE_NAME, NULL }, &search->output, error))
        return false;
    if (search->output) {
        if (!journal_open(call->result->folder, search->original, &search->journal, error))
            return false;
        output_supersede(search->output, search->journal.path);
    }
    RunnerOptions options = { &search->ranks, search->jobs, search->output ? &search->journal : NULL,
                              tell_progress,  search,       { fork_worker, search } };
    search->runner = runner_new(search->original, &options, error);
    return search->runner != NULL;
}

void search_end(Search *search)
{
    if (!search->runner)
        return;
    g_clear_pointer(&search->runner, runner_free);
    call_finish(search->call);
}

void search_clear(Search *search)
{
    search_end(search);
    g_clear_pointer(&search->output, output_free);
    ranks_leave(&search->ranks);
}
