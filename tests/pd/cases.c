/* The model against cases and scores that were worked out from PD's source, and against a running PD. */
#include "tests/support/cases.h"

#include <criterion/criterion.h>
#include <glib.h>
#include <math.h>

#include "models/pd/core/score.h"

#define CASES SOURCE_DIR "/tests/cases/pd"

Test(cases, agree_with_the_source)
{
    g_autofree char *faults = cases_disagreements(CASES, 3, NULL);
    cr_assert_str_empty(faults, "%s", faults);
}

Test(cases, agree_with_a_running_server)
{
    g_autofree char *faults = cases_disagreements(SOURCE_DIR "/tests/cases/pd-server", 3, NULL);
    cr_assert_str_empty(faults, "%s", faults);
}

Test(cases, scores_match_to_nine_digits)
{
    enum { CAPACITY = 1, AVAILABLE, SMOOTHED, USED, SIZE, DELTA, WEIGHT, HIGH, LOW, V1, V2, COLUMNS };
    g_autofree char *text = NULL;
    cr_assert(g_file_get_contents(CASES "/scores.csv", &text, NULL, NULL));
    g_auto(GStrv) lines = g_strsplit(g_strstrip(text), "\n", 0);
    cr_assert_gt(g_strv_length(lines), 10);
    for (char **line = lines + 1; *line; line++) {
        g_auto(GStrv) cells = g_strsplit(*line, ",", 0);
        cr_assert_eq(g_strv_length(cells), COLUMNS);
        double row[COLUMNS] = { 0 };
        for (int i = CAPACITY; i < COLUMNS; i++)
            row[i] = g_ascii_strtod(cells[i], NULL);
        Space space = { row[CAPACITY], row[AVAILABLE], row[SMOOTHED], row[USED] };
        const double scores[] = { score_v1(&space, (int64_t)row[SIZE], (int64_t)row[DELTA], row[HIGH], row[LOW]),
                                  score_v2(&space, (int64_t)row[SIZE], (int64_t)row[DELTA], row[LOW]) };
        for (int i = 0; i < 2; i++) {
            double score = score_weighted(scores[i], row[WEIGHT]);
            cr_expect_leq(fabs(score - row[V1 + i]), 1e-9 * fabs(row[V1 + i]), "%s: v%d is %.17g", *line, i + 1, score);
        }
    }
}
