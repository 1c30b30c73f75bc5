/* The search for the smallest change that makes a scenario's expect lines hold. It knows no system: see advisor.h. */
#pragma once

#include "analysis/advise/trials.h"

typedef struct {
    Trials trials;
    unsigned kinds;       /* a bit for each ChangeKind that is allowed */
    GPtrArray *remedies;  /* Trial, the best first. If the lines hold as it is, the one without changes */
    const Trial *nearest; /* if nothing serves: the best that does no harm, or NULL */
    GPtrArray *findings;  /* texts: what the run without a remedy found */
    GPtrArray *reasons;   /* texts: why nothing serves */
} Advice;

/* Loads the scenario. With 0 `seeds` it takes the scenario's own. The original must outlive it. */
Advice *advice_new(Original *original, unsigned kinds, uint64_t first_seed, size_t seeds, GError **error);
void advice_free(Advice *advice);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Advice, advice_free)

bool advice_seek(Advice *advice, Runner *runner, GError **error);

static inline bool advice_is_needless(const Advice *advice)
{
    return trial_serves(advice->trials.untreated);
}

/* The moves with which the system answers the manual ones. */
double advice_provoked_moves(const Advice *advice, const Trial *trial);
/* The skew that the remedy raises most, if by more than a twentieth; or NULL. */
const char *advice_side_effect(const Advice *advice, const Trial *trial);
