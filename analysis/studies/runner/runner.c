#include "analysis/studies/runner/runner.h"

#include "analysis/studies/runner/families.h"
#include "analysis/studies/runner/pool.h"
#include "sim/util/each.h"

enum { PROGRESS_MS = 40 };

typedef enum { RUN_WAITING, RUN_HANDED_OUT, RUN_DONE } RunState;

struct Runner {
    RunnerOptions options;
    Pool *pool;
    size_t *free_hands; /* by rank */
    StudyProgress progress;
    size_t foreseen;
    gint64 start_us;

    const Batch *batch;
    size_t first_id, needed_before; /* of its runs, and what earlier batches needed */
    RunState *states;
    Family **families; /* by variant */
    size_t next;       /* the runs before it are not waiting */
};

Runner *runner_new(Original *original, const RunnerOptions *options, GError **error)
{
    g_autoptr(Runner) runner = g_new(Runner, 1);
    *runner = (Runner){ *options, pool_new(original, options->jobs, options->forker),
                        g_new0(size_t, (size_t)options->ranks->size), .start_us = g_get_monotonic_time() };
    runner->free_hands[0] = options->jobs * TASKS_IN_HAND_PER_JOB;
    return ranks_begin(options->ranks, original, runner->free_hands, error) ? g_steal_pointer(&runner) : NULL;
}

void runner_free(Runner *runner)
{
    pool_free(runner->pool);
    g_free(runner->free_hands);
    g_free(runner);
}

void runner_foresee(Runner *runner, size_t runs)
{
    runner->foreseen = runs;
}

static size_t count_needed(const Batch *batch)
{
    return batch->count_needed ? batch->count_needed(batch->context) : batch->variant_count * batch->seed_count;
}

static const Variant *variant_of(const Batch *batch, size_t run)
{
    return batch->variants[run / batch->seed_count];
}

static uint64_t seed_of(const Batch *batch, size_t run)
{
    return batch->first_seed + run % batch->seed_count;
}

static void add_run(Runner *runner, Task *task, size_t run)
{
    TaskRun added = { runner->first_id + run, variant_of(runner->batch, run)->order };
    g_array_append_val(task->runs, added);
    runner->states[run] = RUN_HANDED_OUT;
}

/* The next run, with those that can branch off it. The caller frees the text. */
static char *next_task(Runner *runner)
{
    const Batch *batch = runner->batch;
    const Family *family = runner->families[runner->next / batch->seed_count];
    g_autoptr(GArray) runs = g_array_new(FALSE, FALSE, sizeof(TaskRun));
    Task task = { seed_of(batch, runner->next), family ? family->junction : 0, runs };
    add_run(runner, &task, runner->next);
    if (!family || family->past_is_cheap)
        return task_to_text(&task);
    /* Branches stay on their trunk's rank, so every rank needs a trunk. */
    size_t most = (family->members->len * batch->seed_count - 1) / (size_t)runner->options.ranks->size + 1;
    EACH_ITEM (family->members, const size_t, member) {
        size_t run = *member * batch->seed_count + runner->next % batch->seed_count;
        if (runner->states[run] == RUN_WAITING && runs->len < most)
            add_run(runner, &task, run);
    }
    return task_to_text(&task);
}

/* One task to each rank in turn, so that a few long ones are spread too. */
static void hand_out(Runner *runner)
{
    const Ranks *ranks = runner->options.ranks;
    for (size_t needed = count_needed(runner->batch); runner->next < needed; runner->next++) {
        if (runner->states[runner->next] != RUN_WAITING)
            continue;
        int idlest = 0;
        for (int rank = 1; rank < ranks->size; rank++)
            if (runner->free_hands[rank] > runner->free_hands[idlest])
                idlest = rank;
        if (runner->free_hands[idlest] == 0)
            return;
        runner->free_hands[idlest]--;
        g_autofree char *task = next_task(runner);
        if (idlest == 0)
            pool_give(runner->pool, g_steal_pointer(&task));
        else
            ranks_give(ranks, idlest, task);
    }
}

static Reply *take_reply(Runner *runner)
{
    const Ranks *ranks = runner->options.ranks;
    Reply *reply = ranks_take(ranks, runner->free_hands);
    if (reply)
        return reply;
    g_autofree char *text = pool_take(runner->pool, ranks->size > 1 ? RANKS_POLL_MS : PROGRESS_MS);
    reply = text ? reply_from_text(text) : NULL;
    runner->free_hands[0] += reply && reply->is_last;
    return reply;
}

static bool keep(Runner *runner, Reply *reply, GError **error)
{
    const Batch *batch = runner->batch;
    if (reply->id < runner->first_id) /* an earlier batch turned out not to need it */
        return true;
    if (reply->error) {
        g_propagate_error(error, g_steal_pointer(&reply->error));
        return false;
    }
    size_t run = reply->id - runner->first_id;
    Family *family = runner->families[run / batch->seed_count];
    if (family && reply->past_is_cheap)
        family->past_is_cheap = true;
    bool taken = batch->take(run, reply->summary, batch->context);
    g_assert(taken);
    runner->states[run] = RUN_DONE;
    runner->progress.done++;
    runner->progress.branched += reply->is_branch;
    Journal *journal = runner->options.journal;
    return !journal || journal_add(journal, variant_of(batch, run), seed_of(batch, run), reply->summary, error);
}

static bool report_progress(Runner *runner, GError **error)
{
    runner->progress.needed = runner->needed_before + count_needed(runner->batch) + runner->foreseen;
    StudyProgress progress = runner->progress;
    size_t done_here = progress.done - progress.resumed;
    progress.done = MIN(progress.done, progress.needed);
    double spent_s = (double)(g_get_monotonic_time() - runner->start_us) / G_USEC_PER_SEC;
    progress.left_s = done_here > 0 ? spent_s / (double)done_here * (double)(progress.needed - progress.done) : NAN;
    if (runner->options.progress(progress, runner->options.context))
        return true;
    g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INTR, "cancelled");
    return false;
}

static bool goes_on(void *context)
{
    const Runner *runner = context;
    StudyProgress progress = runner->progress;
    progress.left_s = NAN;
    return runner->options.progress(progress, runner->options.context);
}

RunWatch runner_watch(Runner *runner)
{
    return (RunWatch){ goes_on, runner };
}

static void resume(Runner *runner)
{
    const Batch *batch = runner->batch;
    for (size_t run = 0; run < batch->variant_count * batch->seed_count; run++) {
        g_autofree char *summary = journal_take(runner->options.journal, variant_of(batch, run), seed_of(batch, run));
        if (summary && batch->take(run, summary, batch->context)) {
            runner->states[run] = RUN_DONE;
            runner->progress.done++;
            runner->progress.resumed++;
        }
    }
}

bool runner_run(Runner *runner, const Batch *batch, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    size_t run_count = batch->variant_count * batch->seed_count;
    runner->batch = batch;
    runner->next = 0;
    runner->states = arena_alloc(arena, run_count, sizeof *runner->states);
    runner->families = batch->count_needed ? arena_alloc(arena, batch->variant_count, sizeof(Family *))
                                           : families_find(batch->variants, batch->variant_count, arena);
    if (runner->options.journal)
        resume(runner);
    if (!report_progress(runner, error))
        return false;
    for (size_t awaited = 0; awaited < count_needed(batch); awaited++) {
        while (runner->states[awaited] != RUN_DONE && awaited < count_needed(batch)) {
            hand_out(runner);
            g_autoptr(Reply) reply = take_reply(runner);
            if ((reply && !keep(runner, reply, error)) || !report_progress(runner, error))
                return false;
        }
    }
    runner->first_id += run_count;
    runner->needed_before = runner->progress.done = runner->needed_before + count_needed(batch);
    return true;
}

static bool put_summary(size_t run, const char *summary, void *summaries)
{
    return json_array_set_new(summaries, run, json_loads(summary, 0, NULL)) == 0;
}

json_t *runner_collect(Runner *runner, const Variant *const *variants, size_t variant_count, uint64_t first_seed,
                       size_t seed_count, GError **error)
{
    g_autoptr(json_t) summaries = json_array();
    for (size_t run = 0; run < variant_count * seed_count; run++)
        json_array_append_new(summaries, json_null());
    Batch batch = { variants, variant_count, first_seed, seed_count, put_summary, .context = summaries };
    return runner_run(runner, &batch, error) ? g_steal_pointer(&summaries) : NULL;
}
