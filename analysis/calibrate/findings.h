/* What the user should know besides the values: what is open, what is guessed, and what speaks against a setting. */
#pragma once

#include "analysis/calibrate/choice.h"

void findings_on_paces(const History *history, const Fit *fit, const Choice *choice, Calibration *calibration);
void findings_on_records(const History *history, const Recoveries *recoveries, Calibration *calibration);
/* crowding.c: more recoveries at once than the settings allow. */
void findings_on_crowding(const Fleet *fleet, const Recoveries *recoveries, Calibration *calibration);
/* misfits.c: the latest copies, or those of one node, that the speeds do not explain. */
void findings_on_misfits(const History *history, const Speeds *speeds, Calibration *calibration);
