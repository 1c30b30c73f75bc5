/* Puts a LifecyclePolicy together, for the readers of the short form and of each system's policies. */
#pragma once

#include "models/scenario/lifecycle_spec.h"
#include "models/scenario/schema/input.h"

/* Both fill a PolicyDraft. */
typedef struct LifecycleReaders {
    const char *policy_key; /* that tells the system's policies from another's */
    Reader *read_policy, *read_short_form;
} LifecycleReaders;

typedef struct {
    Arena *arena;
    const LifecycleManager *manager; /* or NULL */
    GArray *steps;
    LifecycleStep next; /* what the steps to come start from: their phase, action, pace and retries */
    const char *phase_noun;
    SimTime deleted_at_ns;
    bool is_short_form, has_mounted;
} PolicyDraft;

PolicyDraft draft_start(Arena *arena, const LifecycleManager *manager);
void draft_clear(PolicyDraft *draft);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PolicyDraft, draft_clear)
const LifecyclePolicy *draft_finish(PolicyDraft *draft);

void draft_begin_phase(PolicyDraft *draft, const char *name);
void draft_begin_action(PolicyDraft *draft, const char *name);
/* The step is valid until the next is added. */
LifecycleStep *draft_add(PolicyDraft *draft, LifecycleStepKind kind);

/* For a policy's keys that stand for a data set's settings. `pairs` are keys and values, and end with a NULL key; a
 * NULL value resets. Both append to `settings`. */
bool draft_set_texts(Input at, const char *const *pairs, SettingList *settings);
bool draft_set(Input value, const char *key, SettingList *settings);
/* Tells the user of something in a policy that has no effect. */
void draft_note(Input at, const char *text);

typedef struct {
    const char *key;
    LifecycleMeasure measure;
    bool holds_back;
} ConditionKey;

/* Appends those that the map has. `keys` ends with a row that has no key; `others` may stand in the map too. */
bool draft_read_conditions(Input map, const ConditionKey *keys, const Field *others, Conditions *conditions);
void draft_add_condition(Arena *arena, Conditions *conditions, Condition condition);

/* The phases hot, warm, cold, frozen and delete, in that order: reads each `min_age`, and leaves the rest to
 * `read_phase`, whose target is the draft. */
bool draft_read_phases(Input map, PolicyDraft *draft, Reader *read_phase);

/* Parts of the short form, whose target is the draft. */

/* Its `rollover`, where the first limit reached counts, whatever its name. `shard` is what a shard's size means. */
bool short_form_read_limits(Input rollover, PolicyDraft *draft, LifecycleMeasure shard);
/* Whether the phase has only the keys that every system takes. */
bool short_form_check_phase(Input phase, const PolicyDraft *draft);
/* A phase's `reads` and `settings`. */
Reader short_form_read_reads, short_form_read_settings;
/* All of it, for a system that has no lifecycles of its own. */
Reader short_form_read_plain;
