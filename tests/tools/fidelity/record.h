/* Carries a trial out on the running cluster, and saves it as a case in the form of tests/cases/cluster. */
#pragma once

#include "tests/tools/fidelity/servers.h"
#include "tests/tools/fidelity/trials.h"

/* Writes STEM.yaml, which is the cluster as imported with what was done to it, and STEM.want.json. */
void record_trial(const Trial *trial, const Product *product, const char *stem);
