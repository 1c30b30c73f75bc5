/* Rank formula v2 of the hot-region scheduler: how much good it does to move a load from one store to another. */
#pragma once

#include "models/pd/statistics/hot_load.h"

typedef struct {
    double balanced, nearly_balanced; /* ratios that a move aims at */
    double is_balanced, is_nearly;    /* ratios at which the stores already count as such */
    double latitude, least_share;
    double least_rate;
} Scoring;

Scoring hot_scoring(bool first_dimension, double great_ratio, double least_rate);
typedef struct {
    double from, to;
} Band;

/* The loads that it would be best, better or harmless to move between two stores. */
typedef struct {
    double sign; /* -1 if the target is the heavier */
    Band best, better, harmless;
    double least_gain; /* less does not count as better; INFINITY if nothing does */
} Bands;

/* `sends_back`: for a swap whose net load is negative. */
Bands hot_bands(const Scoring *scoring, Level source, Level target, bool sends_back);

/* From 3, the best, down to -2. */
static inline int hot_score(const Bands *bands, double load)
{
    load *= bands->sign;
    if (load < bands->better.from)
        return load >= bands->harmless.from ? 0 : -2;
    if (load > bands->better.to)
        return load <= bands->harmless.to ? -1 : -2;
    if (load < bands->least_gain)
        return 0;
    return load < bands->best.from ? 2 : load > bands->best.to ? 1 : 3;
}
/* False if no load at all could score above 0. */
bool hot_can_improve(const Scoring *scoring, Level source, Level target);
/* From 4 down to -1. */
int hot_rank(int first_score, int second_score);
