#include <criterion/criterion.h>
#include <glib.h>

#include "sim/util/suggest.h"

Test(suggest, offers_the_closest_word_and_only_for_a_slip)
{
    static const char *const known[] = { "nodes", "node", "nic", "shard_size", "duration", "data-1", "data-2" };
    static const char *const cases[][2] = {
        { "duraton", "duration" }, { "durationn", "duration" },   { "ndoes", "nodes" },
        { "NODE", "node" },        { "shardSize", "shard_size" }, { "nci", "nic" },
        { "data-3", "data-1" },    { "banana", "nothing" },       { "n", "nothing" },
        { "", "nothing" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Suggestion suggestion = suggestion_start(cases[i][0]);
        for (size_t k = 0; k < G_N_ELEMENTS(known); k++)
            suggestion_offer(&suggestion, known[k]);
        const char *best = suggestion.best ? suggestion.best : "nothing";
        cr_expect_str_eq(best, cases[i][1], "\"%s\" gave %s", cases[i][0], best);
    }
}
