/* Looks into the cluster that a trial leaves behind. A summary cannot tell this, so each look is a run in this process.
 * Errors go to the trials. */
#pragma once

#include "analysis/advise/trials.h"

/* Adds the Offers of one kind that might bring the trial nearer to the aim. `symptoms` count besides its own. */
void examine_for_offers(Trials *trials, const Trial *trial, ChangeKind kind, unsigned symptoms, GPtrArray *offers);
/* Whether each copy that the remedy moves by hand is still there at the end, unless its node or its data has gone. */
bool examine_moves_last(Trials *trials, const Trial *trial);
/* The run's findings and refusals, as texts. */
GPtrArray *examine_for_findings(Trials *trials, const Trial *trial);
