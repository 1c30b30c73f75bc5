#include <criterion/criterion.h>
#include <math.h>

#include "sim/kernel/random.h"
#include "sim/util/repeated_sum.h"

/* Terms with few bits make ties, which round to even. */
Test(repeated_sum, rounds_as_adding_one_by_one)
{
    g_autoptr(Random) random = random_new(1, "repeated sums");
    for (int round = 0; round < 4000; round++) {
        int bits = 40 + (int)random_below(random, 14);
        double term = floor(ldexp(random_lognormal(random, 1, 1), bits)) / 1024 * (round > 0);
        uint32_t count = random_below(random, round % 2 ? 20 : 5000);
        double sum = 0;
        for (uint32_t i = 0; i < count; i++)
            sum += term;
        cr_assert_eq(repeated_sum(term, count), sum, "%u times %a", count, term);
    }
}
