/* The forms that a value may take, written beside its reader so that a schema can be made from the parser's tables. */
#pragma once

#include "models/scenario/scenario.h"
#include "models/scenario/schema/input.h"

/* What a shape has besides its own members, from tables of other kinds. */
typedef enum {
    EXTRA_NONE,
    EXTRA_SPARE_KEYS,
    EXTRA_SYSTEMS,
    EXTRA_ACTIONS,
    EXTRA_SETTINGS,
    EXTRA_ANY_KEYS,
    EXTRA_PASTED_POLICY
} ShapeExtra;

/* A value may take any form that is set. With none, its key is refused. */
struct Shape {
    Reader *plain;              /* what this reader of input.h takes */
    const char *const *choices; /* one of these words; ends with NULL */
    const Shape *items;         /* a list */
    const Field *const *tables; /* a map; ends with NULL, and the first row for a key counts */
    const Shape *others;        /* a map whose other keys are the user's */
    bool nullable;
    ShapeExtra extra;
};

/* For tables outside functions, where these literals are static. */
#define SHAPE(...) (&(const Shape){ __VA_ARGS__ })
#define TABLES(...) ((const Field *const[]){ __VA_ARGS__, NULL })
#define MAP_OF(...) SHAPE(.tables = TABLES(__VA_ARGS__))
#define LIST_OF(shape) SHAPE(.items = (shape))
#define LIKE(reader) SHAPE(.plain = (reader))
#define SETTINGS_SHAPE SHAPE(.extra = EXTRA_SETTINGS)

/* Keys at the top that start like this are not read: they are a home for anchors. */
#define SPARE_KEY_PREFIX "x-"

/* Keys at the top of a policy of ILM or ISM, and of what the servers print around one. */
#define PASTED_POLICY_KEYS                                                                                             \
    "^(phases|states|default_state|description|policy_id|ism_template|schema_version|last_updated_time|"               \
    "error_notification|deprecated|policies|total_policies|version|modified_date.*|in_use_by|_.*)$"

extern const Shape scenario_shape;
/* The key that gives an event this action. */
Field event_action_field(EventKind kind);
