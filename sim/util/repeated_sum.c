#include "sim/util/repeated_sum.h"

#include <math.h>

/* Between two powers of two, every addition but the first rounds alike: even a tie, once it has made the sum even. */
double repeated_sum(double term, uint32_t count)
{
    double sum = 0;
    for (; count >= 3 && term > 0; count -= 3) {
        double first = sum + term;
        double second = first + term;
        sum = second + term;
        int exponent = 0;
        frexp(first, &exponent);
        double step = sum - second;
        double steps = fmin(floor((ldexp(1, exponent) - sum) / step) - 1, count - 3);
        if (steps > 0) {
            sum += steps * step;
            count -= (uint32_t)steps;
        }
    }
    for (; count > 0 && term > 0; count--)
        sum += term;
    return sum;
}
