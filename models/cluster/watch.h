/* Lets a run's owner cancel it where the run has no progress to tell of, as while the data is placed. */
#pragma once

#include <stdbool.h>

typedef struct {
    bool (*goes_on)(void *context); /* may be NULL; it is asked often */
    void *context;
} RunWatch;
