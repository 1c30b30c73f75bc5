/* Which of a fit's values go into the scenario, and under which keys. */
#pragma once

#include "analysis/calibrate/fit.h"
#include "analysis/calibrate/result.h"

typedef struct {
    Speeds speeds; /* of the scenario with the changes */
    bool is_changed[MOST_PACES];
    double common_limit_bytes_s; /* the cluster-wide setting; 0: it stays */
} Choice;

/* Within the error of a good fit. */
bool values_agree(double a, double b);
/* A rate limit that is known stays: the records may be from before it was set. */
Choice choose_values(const History *history, const Fit *fit, bool knows_limits);
/* Adds a Change for each. */
void choice_list_changes(const History *history, const Fit *fit, const Choice *choice, GArray *changes);
