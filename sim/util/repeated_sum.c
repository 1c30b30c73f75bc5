#include "sim/util/repeated_sum.h"

#include <string.h>

/* Of a positive number. */
static double power_of_two_above(double number)
{
    enum { FRACTION_BITS = 52 };
    uint64_t bits = 0;
    memcpy(&bits, &number, sizeof bits);
    bits = ((bits >> FRACTION_BITS) + 1) << FRACTION_BITS;
    memcpy(&number, &bits, sizeof bits);
    return number;
}

/* Between two powers of two, every addition but the first rounds alike: even a tie, once it has made the sum even. */
double repeated_sum(double term, uint32_t count)
{
    enum { TOO_FEW_TO_SKIP = 32 };
    double sum = 0;
    for (uint32_t i = 0; i < TOO_FEW_TO_SKIP && count > 0 && term > 0; i++, count--)
        sum += term;
    for (; count >= 3 && term > 0; count -= 3) {
        double first = sum + term;
        double second = first + term;
        sum = second + term;
        double step = sum - second;
        double room = (power_of_two_above(first) - sum) / step;
        uint32_t steps = room >= count - 2 ? count - 3 : room >= 1 ? (uint32_t)room - 1 : 0;
        sum += steps * step;
        count -= steps;
    }
    for (; count > 0 && term > 0; count--)
        sum += term;
    return sum;
}
