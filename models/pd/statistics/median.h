/* The filter through which PD reads loads: the median of the last five samples, or of as many as there have been. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { MEDIAN_WINDOW = 5 };

/* All zeros is empty. */
typedef struct {
    double samples[MEDIAN_WINDOW];
    uint8_t count, next, repeats;
    double value;
} Median;

/* A window that holds nothing but this sample. */
Median median_filled(double sample);
/* False once the window holds nothing but this sample. */
bool median_add(Median *median, double sample);
