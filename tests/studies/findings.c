/* Studies made of made-up runs, so that the right conclusion is plain. */
#include <criterion/criterion.h>
#include <string.h>

#include "analysis/studies/assembly.h"
#include "analysis/studies/keys.h"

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
    cr_assert_str_eq(steady->finding, "On average, moved_bytes goes from 500 B at a to 510 B at b.");
    g_autoptr(Study) noisy =
        sweep_of((Row[]){ { "settled", 1, { 100, 500, 900 } }, { "settled", 1, { 900, 130, 500 } } }, 2);
    cr_assert_str_eq(noisy->finding, "The differences in moved_bytes are within the noise of 3 seeds.");
}
