/* What a study found, in a few sentences. */
#pragma once

#include "analysis/studies/study.h"

/* The points must be measured. The caller frees the text. */
char *finding_text(const Study *study);

/* The point's values without their keys: "2", or "(2, 40mb)". The caller frees it. */
char *finding_point_name(const Study *study, const StudyPoint *point);
