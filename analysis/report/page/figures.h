/* Runs' figures as a page shows them: in words, with those that decide first. */
#pragma once

#include "analysis/report/page/safety.h"

/* The lower, the earlier in a table. */
size_t figures_rank(const char *key);
/* "never" or "never ends". */
const char *figures_endless_words(const char *key);
/* A time that a run did not finish is "never", however short the run's count of it. The caller frees the text. */
char *figures_text(const Metric *metric, const json_t *summary);
/* Messages of failed expect lines, with words for a null that was found. The caller frees the text. */
char *figures_reword_nulls(const char *messages);
/* <th>, with the key that `expect` lines use as its tooltip. */
void figures_append_heading(GString *body, const char *name, const char *key);

typedef struct {
    const char *label;
    const json_t *summary;
    Safety safety;
} FigureColumn;

/* A row for the verdict, and one for each figure that does not read the same in every column. */
void figures_append_table(GString *body, const FigureColumn *columns, size_t count);
