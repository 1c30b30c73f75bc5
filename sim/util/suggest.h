/* "Did you mean": offer each known word in turn, then read the closest. */
#pragma once

#include <stddef.h>

typedef struct {
    const char *typed;
    const char *best; /* borrowed; NULL while nothing is close enough to be a slip */
    size_t distance;
} Suggestion;

Suggestion suggestion_start(const char *typed);
void suggestion_offer(Suggestion *suggestion, const char *known);
