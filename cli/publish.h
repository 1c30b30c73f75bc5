/* How sweep, plan and tune end. */
#pragma once

#include "analysis/store/output.h"
#include "analysis/studies/study.h"
#include "cli/common.h"

/* Saves the study's files and report, and prints its table or its summary. */
bool publish_study(const Study *study, const CommonFlags *flags, Output *output, GError **error);
