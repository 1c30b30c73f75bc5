#include <criterion/criterion.h>
#include <math.h>

#include "sim/kernel/random.h"

enum { DRAWS = 20000 };

static double first_draw(uint64_t seed, const char *stream)
{
    g_autoptr(Random) random = random_new(seed, stream);
    return random_uniform(random);
}

Test(random, a_stream_is_fixed_by_its_whole_seed_and_its_name)
{
    double draw = first_draw(1, "sizes");
    cr_assert_eq(first_draw(1, "sizes"), draw);
    cr_assert_neq(first_draw(2, "sizes"), draw);
    cr_assert_neq(first_draw(1 + (UINT64_C(1) << 32), "sizes"), draw);
    cr_assert_neq(first_draw(1, "faults"), draw);
    cr_assert_neq(random_hash(1, "node", 2), random_hash(2, "node", 1));
    cr_assert_neq(random_hash(1, "ab", 0), random_hash(1, "ba", 0));
}

/* A sweep uses seeds 1 to N, and often takes just one draw from a stream. */
Test(random, first_draws_of_successive_seeds_are_even)
{
    unsigned counts[10] = { 0 };
    for (uint64_t seed = 1; seed <= DRAWS; seed++) {
        g_autoptr(Random) random = random_new(seed, "victim");
        counts[random_below(random, 10)]++;
    }
    for (size_t i = 0; i < 10; i++)
        cr_assert_float_eq(counts[i], DRAWS / 10.0, 200);
}

Test(random, lognormal_has_the_median_and_sigma_asked_for)
{
    g_autoptr(Random) random = random_new(1, "sizes");
    double sum = 0;
    double squares = 0;
    for (int i = 0; i < DRAWS; i++) {
        double deviation = log(random_lognormal(random, 30, 0.5) / 30);
        sum += deviation;
        squares += deviation * deviation;
    }
    cr_assert_float_eq(sum / DRAWS, 0, 0.02);
    cr_assert_float_eq(sqrt(squares / DRAWS), 0.5, 0.02);
    cr_assert_eq(random_lognormal(random, 30, 0), 30);
}

Test(random, shuffle_reaches_every_order_and_takes_an_empty_list)
{
    g_autoptr(Random) random = random_new(1, "order");
    random_shuffle(random, NULL, 0, 1);
    unsigned counts[3][3] = { 0 };
    for (int i = 0; i < 6000; i++) {
        int items[] = { 0, 1, 2 };
        random_shuffle(random, items, 3, sizeof *items);
        counts[items[0]][items[1]]++;
    }
    for (int first = 0; first < 3; first++)
        for (int second = 0; second < 3; second++)
            cr_assert_float_eq(counts[first][second], first == second ? 0.0 : 1000.0, 150);
}
