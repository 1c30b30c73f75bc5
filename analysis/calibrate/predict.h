/* How long each past copy would take at given speeds, in the company that it had.
 *
 * Every copy runs over its recorded stretch of time, and the solver gives its mean share there. Letting the copies end
 * as predicted would be wrong: their starts waited for the real ends, so an error would pile up over a long drain.
 */
#pragma once

#include "analysis/calibrate/history.h"

typedef struct {
    double paces_bytes_s[MOST_PACES];
    double delay_s;
    bool trusts_throttles; /* a copy that was never paused passes no limiter, so only hardware can explain it */
} Speeds;

/* `times_s` has room for each copy. */
void predict_times(const History *history, const Speeds *speeds, double *times_s);
