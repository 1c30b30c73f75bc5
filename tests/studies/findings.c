/* Studies made of made-up runs, so that the right conclusion is plain. */
#include <criterion/criterion.h>
#include <string.h>

#include "analysis/studies/assembly.h"
#include "analysis/studies/keys.h"
#include "analysis/studies/present/cells.h"

enum { SEEDS = 3 };

typedef struct {
    const char *outcome;
    double skew, moved_bytes[SEEDS];
} Row;

static Study *sweep_of(const Row *rows, size_t count)
{
    Study *study = study_new(STUDY_SWEEP);
    study->keys = arena_alloc(study->arena, 1, sizeof *study->keys);
    study->keys[0] = key_of_texts(study->arena, "k", (const char *[]){ "a", "b", "c", "d" }, count);
    study->key_count = 1;
    study->seed_count = SEEDS;
    cr_assert(study_lay_out(study, NULL));
    for (size_t i = 0; i < study->run_count; i++) {
        const Row *row = &rows[i / SEEDS];
        g_autofree char *json = g_strdup_printf(
            "{\"outcome\":\"%s\",\"recovery_time\":0,\"shard_skew\":%g,\"moved_bytes\":%g,\"expect_failures\":[]}",
            row->outcome, row->skew, row->moved_bytes[i % SEEDS]);
        cr_assert(study_take_run(study, i, json));
    }
    study_conclude(study);
    return study;
}

Test(findings, the_front_leaves_out_beaten_and_stuck_points)
{
    const Row rows[] = { { "settled", 1, { 9, 9, 9 } },
                         { "settled", 2, { 5, 5, 5 } },
                         { "settled", 2, { 6, 6, 6 } },
                         { "stuck", 1, { 0, 0, 0 } } };
    g_autoptr(Study) study = sweep_of(rows, 4);
    cr_assert(study->points[0].pareto && study->points[1].pareto && !study->points[2].pareto &&
              !study->points[3].pareto);
    cr_assert(strstr(study->finding, "Of 12 runs: 3 stuck."), "%s", study->finding);
}

Test(findings, pairing_by_seed_tells_a_small_steady_gap_from_noise)
{
    g_autoptr(Study) steady =
        sweep_of((Row[]){ { "settled", 1, { 100, 500, 900 } }, { "settled", 1, { 110, 511, 909 } } }, 2);
    cr_assert_str_eq(steady->finding, "On average, as k varies, moved_bytes goes from 500 B at a to 510 B at b.");
    g_autoptr(Study) noisy =
        sweep_of((Row[]){ { "settled", 1, { 100, 500, 900 } }, { "settled", 1, { 900, 130, 500 } } }, 2);
    cr_assert_str_eq(noisy->finding, "The differences in moved_bytes are within the noise of 3 seeds.");
}

/* `summaries` are the members of each run's JSON, by point and then by seed. */
static Study *sweep_of_runs(const char *const *summaries, size_t points, size_t seeds)
{
    Study *study = study_new(STUDY_SWEEP);
    study->keys = arena_alloc(study->arena, 1, sizeof *study->keys);
    study->keys[0] = key_of_texts(study->arena, "k", (const char *[]){ "a", "b", "c", "d" }, points);
    study->key_count = 1;
    study->seed_count = seeds;
    cr_assert(study_lay_out(study, NULL));
    for (size_t i = 0; i < study->run_count; i++) {
        g_autofree char *json = g_strdup_printf("{%s,'shard_skew':1,'expect_failures':[]}", summaries[i]);
        cr_assert(study_take_run(study, i, g_strdelimit(json, "'", '"')), "%s", json);
    }
    study_conclude(study);
    return study;
}

static void assert_cell(const Study *study, size_t point, const char *key, const char *wanted)
{
    g_autoptr(GString) cell = g_string_new(NULL);
    cell_append_spread(cell, study, &study->points[point], study_find_metric(study, key));
    cr_expect_str_eq(cell->str, wanted);
}

#define WHOLE "'outcome':'settled','data_loss':0,'recovery_time':600,'settle_time':600,'moved_bytes':9"
/* The lost index was deleted, which ended the wait for its copies. */
#define LOST "'outcome':'settled','data_loss':1,'recovery_time':5,'settle_time':0,'moved_bytes':0"

Test(findings, a_run_that_lost_data_ranks_last)
{
    g_autoptr(Study) study = sweep_of_runs((const char *[]){ WHOLE, WHOLE, WHOLE, LOST, LOST, LOST }, 2, 3);
    cr_expect(study->points[0].pareto && !study->points[1].pareto);
    cr_expect(isinf(study->points[1].recovery_tail[TAIL_P50].value));
    assert_cell(study, 1, "settle_time", "no end");
    cr_expect_str_eq(
        study->finding,
        "On average, as k varies, data_loss goes from 0% at a to 100% at b; recovery_time goes from 10m at a to no end "
        "at b; moved_bytes goes from 0 B at b (which loses data) to 9 B at a. Of 6 runs: 3 lost data.");
}

Test(findings, a_mean_does_not_leave_a_run_out)
{
    g_autoptr(Study) study = sweep_of_runs((const char *[]){ WHOLE, WHOLE, WHOLE, LOST }, 1, 4);
    Spread recovery = study->points[0].spreads[study_find_metric(study, "recovery_time")];
    cr_expect(isnan(recovery.mean) && isnan(recovery.high) && isnan(recovery.max) && recovery.count == 3);
    assert_cell(study, 0, "recovery_time", "no end in 1 of 4, else 10m");
    assert_cell(study, 0, "moved_bytes", "7 B (0 B to 14 B)");
    assert_cell(study, 0, "data_loss", "25% (0.631 to 80.6)");
}

Test(findings, a_rare_event_keeps_its_digits)
{
    const char *runs[400];
    for (size_t i = 0; i < G_N_ELEMENTS(runs); i++)
        runs[i] = i ? WHOLE ",'lost_shards':0" : LOST ",'lost_shards':1";
    g_autoptr(Study) study = sweep_of_runs(runs, 1, G_N_ELEMENTS(runs));
    assert_cell(study, 0, "data_loss", "0.25% (0.00633 to 1.38)");
    assert_cell(study, 0, "lost_shards", "0.0025 (0 to 0.0074)");
}

Test(findings, a_change_in_one_tier_is_not_hidden_by_a_worse_tier)
{
#define TIERS(hot) WHOLE ",'tiers':{'hot':{'shard_skew':" #hot "},'warm':{'shard_skew':2}}"
    const char *const runs[] = { TIERS(1.5), TIERS(1.5), TIERS(1.5), TIERS(1), TIERS(1), TIERS(1) };
    g_autoptr(Study) study = sweep_of_runs(runs, 2, 3);
    cr_expect_str_eq(study->finding, "On average, as k varies, tiers.hot.shard_skew goes from 1.00 at b to 1.50 at a.");
}

Test(findings, a_difference_too_small_to_print_is_not_told)
{
    const char *const less = WHOLE ",'peak_disk':0.5711", *const more = WHOLE ",'peak_disk':0.5712";
    g_autoptr(Study) study = sweep_of_runs((const char *[]){ less, less, less, more, more, more }, 2, 3);
    cr_expect_str_eq(study->finding, "The points' main figures differ by too little to show.");
}
