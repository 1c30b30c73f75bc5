#include <criterion/criterion.h>
#include <glib/gstdio.h>

#include "analysis/studies/runner/runner.h"

enum { SEEDS = 2 };

static const char yaml[] = "nodes: [{name: n, count: 12}]\n"
                           "data: [{name: d, count: 10, shards: 6, shard_size: 1gb}]\n"
                           "events: [{at: 1m, add_nodes: {name: m, count: 3, like: n}}]\n";

static const char *const changes[] = {
    "events.+={after: settled, fail: {nodes: n-1}}",  "indices.recovery.max_bytes_per_sec=10mb",
    "events.+={after: settled, fail: {nodes: n-2}}",  "nodes.n.count=13",
    "events.+={after: settled, drain: {nodes: m-1}}", "indices.recovery.max_bytes_per_sec=90mb",
};

static bool take(size_t run, const char *summary, void *summaries)
{
    ((char **)summaries)[run] = g_strdup(summary);
    return true;
}

static bool remember(StudyProgress progress, void *last)
{
    *(StudyProgress *)last = progress;
    return true;
}

static size_t need_all(void *context)
{
    (void)context;
    return G_N_ELEMENTS(changes) * SEEDS;
}

static GStrv run_changes(unsigned jobs, size_t (*count_needed)(void *), StudyProgress *progress)
{
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    g_autofree char *path = g_build_filename(folder, "s.yaml", NULL);
    cr_assert(g_file_set_contents(path, yaml, -1, NULL));
    g_autoptr(Original) original = original_open(&(OriginalRequest){ .path = path }, NULL);
    const Variant *variants[G_N_ELEMENTS(changes)];
    for (size_t i = 0; i < G_N_ELEMENTS(changes); i++) {
        variants[i] =
            variant_new(original, &(VariantSpec){ .overrides = (const char *[]){ changes[i], NULL } }, NULL, NULL);
        cr_assert_not_null(variants[i]);
    }
    Journal journal = { 0 };
    cr_assert(journal_open(folder, original, &journal, NULL));
    Ranks alone = { .size = 1 };
    g_autoptr(Runner) runner =
        runner_new(original, &(RunnerOptions){ &alone, jobs, &journal, remember, .context = progress }, NULL);
    GStrv summaries = g_new0(char *, need_all(NULL) + 1);
    cr_assert(
        runner_run(runner, &(Batch){ variants, G_N_ELEMENTS(changes), 7, SEEDS, take, count_needed, summaries }, NULL));
    cr_assert(g_remove(journal.path) == 0 && g_remove(path) == 0 && g_rmdir(folder) == 0);
    return summaries;
}

Test(runner, variants_with_one_past_branch_and_give_the_same_bytes)
{
    StudyProgress in_order = { 0 }, alone = { 0 }, together = { 0 };
    g_auto(GStrv) plain = run_changes(2, need_all, &in_order);
    g_auto(GStrv) branched = run_changes(3, NULL, &together), one_job = run_changes(1, NULL, &alone);
    cr_expect_eq(g_strv_length(plain), need_all(NULL));
    cr_expect(g_strv_equal((const char *const *)plain, (const char *const *)branched));
    cr_expect(g_strv_equal((const char *const *)plain, (const char *const *)one_job));
    cr_expect_eq(in_order.branched, 0);
    /* Two of the three events and one of the two rates, on each seed. Three jobs get all tasks before any reply. */
    cr_expect_eq(together.branched, 3 * SEEDS);
    cr_expect_geq(alone.branched, 2 * SEEDS);
}
