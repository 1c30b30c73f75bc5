/* A guess at one quantity over a grid, from the points that were run: a Gaussian process with a Matérn 5/2 kernel, a
 * length for each key, and a linear trend. It only chooses what to run next, so no answer depends on its being right.
 */
#pragma once

#include "analysis/studies/study.h"

/* Where a point lies. Each key has a place from 0 to 1 by the rank of its value, and a level by its logarithm. */
typedef struct {
    double place[STUDY_MAX_KEYS], level[STUDY_MAX_KEYS];
} Site;

Site site_of(const Study *study, const size_t *value_indices);
/* Squared. Any two words are as far apart as the ends of a range. */
double site_distance(const Study *study, const Site *one, const Site *other);

typedef struct {
    const Site *site; /* must outlive the fit */
    double value;
} Observation;

typedef struct {
    double mean, deviation;
} Guess;

typedef struct Surrogate Surrogate;

Surrogate *surrogate_new(const Study *study);
void surrogate_free(Surrogate *surrogate);

/* Takes time in the cube of `count`. Each fit goes on from the lengths of the one before. False, and there is nothing
 * to guess from, unless the values differ. */
bool surrogate_fit(Surrogate *surrogate, const Observation *observations, size_t count);
Guess surrogate_guess(const Surrogate *surrogate, const Site *site);
