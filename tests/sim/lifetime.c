#include "sim/kernel/lifetime.h"

#include <criterion/criterion.h>
#include <math.h>

Test(lifetime, the_hazard_and_its_inverse_agree_far_into_both_tails)
{
    const Lifetime lifetimes[] = { { SIM_DAY, 1, 0 }, { SIM_DAY, 0.5, 0 }, { SIM_DAY, 1, 0.3 }, { SIM_DAY, 1, 2 } };
    const double hazards[] = { 1e-14, 1e-3, 0.69, 0.7, 5, 200 };
    for (size_t i = 0; i < G_N_ELEMENTS(lifetimes); i++)
        for (size_t j = 0; j < G_N_ELEMENTS(hazards); j++)
            cr_expect_float_eq(lifetime_hazard(lifetimes[i], lifetime_seconds_at_hazard(lifetimes[i], hazards[j])) /
                                   hazards[j],
                               1, 1e-9);
    cr_expect(lifetime_hazard(lifetimes[2], 0) == 0);
}

Test(lifetime, a_fixed_time_has_no_hazard_before_it)
{
    Lifetime fixed = { SIM_DAY, INFINITY, 0 };
    cr_expect(lifetime_hazard(fixed, 86399) == 0 && isinf(lifetime_hazard(fixed, 86400)));
}
