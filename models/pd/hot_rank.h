/* Rank formula v2 of the hot-region scheduler: how much good it does to move a load from one store to another. */
#pragma once

#include <stdbool.h>

/* A store's load in one dimension: as it is, and the lower and higher of that and what pending moves will make it. */
typedef struct {
    double now, low, high;
    double tenth; /* the load of its tenth hottest peer; INFINITY with fewer */
} Level;

typedef struct {
    double balanced, nearly_balanced; /* ratios that a move aims at */
    double is_balanced, is_nearly;    /* ratios at which the stores already count as such */
    double latitude, least_share;
    double least_rate;
} Scoring;

Scoring hot_scoring(bool first_dimension, double great_ratio, double least_rate);
/* From 3, the best, down to -2. `load` is negative if a swap sends more back. */
int hot_score(const Scoring *scoring, Level source, Level target, double load);
/* False if no load at all could score above 0. */
bool hot_can_improve(const Scoring *scoring, Level source, Level target);
/* From 4 down to -1. */
int hot_rank(int first_score, int second_score);
