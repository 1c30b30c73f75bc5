/* What ILM's actions and ISM's have in common. A Reader's target is the PolicyDraft. */
#pragma once

#include "models/elasticsearch/settings/settings.h"
#include "models/scenario/lifecycle/draft.h"

#define WRITE_BLOCK_KEY "index.blocks.write"
#define SHARDS_PER_NODE_KEY (INDEX_ALLOCATION "total_shards_per_node")
#define TEXTS(...) ((const char *const[]){ __VA_ARGS__, NULL })
/* A table of keys that the caller reads, or that have no effect. */
#define KEYS(...) ((const Field[]){ __VA_ARGS__, { 0 } })
#define KEY(name)                                                                                                      \
    {                                                                                                                  \
        .key = (name)                                                                                                  \
    }

/* For an action, or a part of one, that would change the result. */
Reader action_refuse;
/* One that has no effect here, whatever it holds. */
Reader action_pass;
Reader action_set_priority, action_set_read_only;

/* Adds a step that sets these keys and values. */
bool action_set(Input at, PolicyDraft *draft, const char *const *pairs);
/* Appends the setting `key`, if the action has `name`. */
bool action_read_setting(Input action, const char *name, const char *key, SettingList *settings);
/* Appends the filters `require`, `include` and `exclude`. */
bool action_read_filters(Input action, SettingList *settings);

/* Adds the steps of a shrink that has all but its pin. `last` is LIFE_REPLACE or LIFE_KEEP_BOTH. */
bool action_add_shrink(Input at, PolicyDraft *draft, ShrinkSpec shrink, LifecycleStepKind last);
