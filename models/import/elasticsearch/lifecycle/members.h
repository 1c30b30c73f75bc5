/* Which policy each index has, and which stream it is in. */
#pragma once

#include "models/import/elasticsearch/lifecycle/ageing.h"

#define STREAM_LIFECYCLE "data-stream-lifecycle"
#define PAUSES "paused-policies" /* for --ignore */

/* Fills `indices` and `streams`. */
void members_find(Ageing *ageing);
/* The policy of the stream's next index, or NULL. `name` gets its name, even if no dump has it. */
json_t *members_next_policy(const Ageing *ageing, const IndexStream *stream, const json_t *template_settings,
                            const char **name);
/* Whether ILM made it of another, by shrinking, mounting or downsampling that. */
bool members_is_derived(const AgeingIndex *index);
/* The action that makes a shrunk or mounted index of that name. */
const char *members_making_action(const char *name);
/* The date that its name has, or NAN. */
double members_named_date_ms(const AgeingIndex *index);
