/* The sum of many equal numbers, with the roundings of adding them one by one. */
#pragma once

#include <stdint.h>

/* `term` is finite and not negative. Takes time in the logarithm of `count`. */
double repeated_sum(double term, uint32_t count);
