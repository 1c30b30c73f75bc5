/* How large a study may be. Its runs' summaries are held in memory, and each has a row for every node. */
#pragma once

enum {
    STUDY_MAX_KEYS = 16,
    STUDY_MAX_POINTS = 10000,
    STUDY_MAX_RUNS = 100000,
    STUDY_MAX_NODE_ROWS = 3000000,
    STUDY_MAX_JOBS = 1024,
};
