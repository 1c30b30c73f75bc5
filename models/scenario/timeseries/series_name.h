/* Puts a series' name together from its column's title and its row's naming cells. */
#pragma once

#include "models/scenario/timeseries/titles.h"

typedef struct {
    GString *label;          /* subject, shard, metric and title, as in "logs/3 writes" */
    size_t subject_length;   /* of the part that the subject and the shard gave */
    GString *other_tags;     /* those that are not in the label, as in "host=a job=b" */
    const char *measurement; /* InfluxDB's, if it may be the subject; or NULL */
    const char *unit;        /* or NULL */
} SeriesName;

/* Replaces what `name` held; its strings are the caller's. `tags` is an array of Tag. */
void series_name_fill(SeriesName *name, const GArray *tags, const Title *title);
