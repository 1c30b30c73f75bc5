/* What the commands that make many runs share: their options, ranks, folder, journal and progress. */
#pragma once

#include "analysis/studies/runner/runner.h"
#include "api/call/common.h"

/* One use of such a command. Starts zeroed. */
typedef struct {
    Call *call;
    OriginalRequest request;
    uint64_t first_seed;
    size_t seeds; /* how many; 0 for the scenario's own one */
    unsigned jobs;

    Ranks ranks;
    Original *original; /* the result owns it */
    Output *output;     /* NULL without a folder, and then there is no journal */
    Journal journal;
    Runner *runner;
    bool told_of_resuming;
} Search;

extern const ShardsimOption search_options[];

/* Reads those and the common options. */
bool search_read(Search *search, Call *call, GError **error);
/* A whole number from 1 to `most`. `count` stays as it is if `typed` is NULL. */
bool search_parse_count(const char *flag, const char *typed, int most, guint64 *count, GError **error);
/* Any rank but 0 does all of its work in here, and its command then returns. */
bool search_join(Search *search, GError **error);
bool search_open_original(Search *search, GError **error);
/* Opens the folder, by default one named after the scenario and the command, and starts the runner. `files` are those
 * that will be saved besides the report, and end with NULL. */
bool search_begin(Search *search, const char *scenario_name, const char *const *files, GError **error);
/* Ends the workers and the progress, once the runs are over. */
void search_end(Search *search);
void search_clear(Search *search);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Search, search_clear)

/* For the commands whose results list their runs. */
#define NODE_ROWS_OPTION SWITCH_OPTION("node-rows", "Keep the row for each node in the summary of every run")
