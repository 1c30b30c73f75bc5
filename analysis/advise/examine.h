/* Looks into the cluster that a trial leaves behind. A summary cannot tell this, so each look is a run in this process.
 * Errors go to the trials. */
#pragma once

#include "analysis/advise/trials.h"

/* Adds the Offers of one kind that might bring the trial nearer to the aim. `symptoms` count besides its own. */
void examine_for_offers(Trials *trials, const Trial *trial, ChangeKind kind, unsigned symptoms, GPtrArray *offers);
/* Gives the trial a harm if, on any seed, a copy that the remedy moves by hand has left by the end, unless its node or
 * its data has gone. */
void examine_moves(Trials *trials, Trial *trial);
/* The run's findings and refusals, as texts. */
GPtrArray *examine_for_findings(Trials *trials, const Trial *trial);
