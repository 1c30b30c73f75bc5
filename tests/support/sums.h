/* What the invariant checkers compare with. A fault is a text that the caller frees, or NULL. */
#pragma once

#include "models/record/record.h"

/* By more than `slack` and rounding. A NAN does both. */
bool differ(double a, double b, double slack);
bool exceeds(double a, double b, double slack);

typedef struct {
    const char *name;
    double kept, recounted, slack;
} Sum;

char *sums_fault(const char *owner, const Sum *sums, size_t count);
/* The totals, and the `open_bytes` of transfers that have not ended, are part of what was sent. */
char *booking_fault(const Totals *totals, double open_bytes, double sent_bytes);
