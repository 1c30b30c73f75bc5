/* A study's results.h5. docs/studies.md gives the layout, and study.h has the reader. */
#pragma once

#include "analysis/studies/study.h"

/* The file's bytes, which are the same for the same study. */
GBytes *study_file_encode(const Study *study);
