/* Finds the fewest speeds that must differ from the scenario's to explain the recorded times, and their values. */
#pragma once

#include "analysis/calibrate/predict.h"

/* The timed copies are dealt out to the folds in turn. */
enum { FOLDS = 4, NO_FOLD = FOLDS };

typedef enum {
    PACE_KEPT, /* the scenario's value does as well as any */
    PACE_FITTED,
    PACE_RAISED, /* the scenario's value is too low, and this is the lowest that would do */
} PaceState;

typedef struct {
    Speeds speeds;
    PaceState states[MOST_PACES];
    bool is_lifted[MOST_PACES]; /* the best fit to all times is below what the latest copies reached */
} Fit;

/* As the scenario has them. */
Speeds fit_given_speeds(const History *history);
/* The times of the copies in the fold `left_out` are not used. `knows_limits`: a default is as sure as a setting. */
Fit fit_speeds(const History *history, unsigned left_out, bool knows_limits);
/* Adds the relative error of each copy in the fold, as a double. */
void fit_add_errors(const History *history, const Speeds *speeds, unsigned fold, GArray *errors);
