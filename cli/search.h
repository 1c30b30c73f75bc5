/* What the commands that make many runs share: their flags, ranks, folder, journal and progress. */
#pragma once

#include "analysis/store/output.h"
#include "analysis/studies/runner/runner.h"
#include "cli/common.h"
#include "cli/terminal.h"

/* One use of such a command. Starts zeroed. */
typedef struct {
    CommonFlags flags;
    OriginalRequest request;
    uint64_t first_seed;
    size_t seeds; /* how many; 0 for the scenario's own one */
    unsigned jobs;

    Ranks ranks;
    Original *original;
    Output *output;
    Journal journal;
    Runner *runner;
    ProgressDisplay display;
    bool told_of_resuming;
} Search;

/* Parses the command's `own` flags, --seeds, --jobs and the common ones. */
bool search_parse(Search *search, Call *call, const GOptionEntry *own, GError **error);
/* A whole number from 1 to `most`. `count` stays as it is if `typed` is NULL. */
bool search_parse_count(const char *flag, const char *typed, int most, guint64 *count, GError **error);
/* Any rank but 0 does all of its work in here, and its command then returns. */
bool search_join(Search *search, GError **error);
bool search_open_original(Search *search, GError **error);
/* Opens the folder, by default one named after the scenario and the command, and starts the runner. `files` are those
 * that will be saved besides the report, and end with NULL. */
bool search_begin(Search *search, Call *call, const char *scenario_name, const char *const *files, GError **error);
/* Ends the workers and clears the progress line, once the runs are over. */
void search_end(Search *search);
void search_clear(Search *search);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Search, search_clear)
