/* A study's runs as one flat table: the varied keys, the seed, and the summary's single figures. */
#pragma once

#include "analysis/store/export.h"
#include "analysis/studies/study.h"

/* An object with the cells by column. */
json_t *runs_table_row(const Study *study, const StudyRun *run);
/* Stops at a write error, which the caller finds with ferror. */
void runs_table_write(const Study *study, ExportFormat format, FILE *stream);
