/* Which variants branch off one another. Each joins those that share its latest junction that any other shares. */
#pragma once

#include "analysis/studies/runner/variant.h"

typedef struct {
    uint32_t junction;
    GArray *members;    /* size_t: positions among the variants, rising */
    bool past_is_cheap; /* as a reply has shown, so that its other runs do not branch */
} Family;

/* For each variant its family, or NULL. All of it is the arena's. */
Family **families_find(const Variant *const *variants, size_t count, Arena *arena);
