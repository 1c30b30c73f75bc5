#include "models/elasticsearch/lifecycle/actions.h"

#define PIN_KEY INDEX_ALLOCATION "require._id"
/* index.lifecycle.step.wait_time_threshold, and the same in ISM. */
#define SHRINK_PATIENCE_NS (12 * SIM_HOUR)

bool action_refuse(Input input, G_GNUC_UNUSED void *builder)
{
    return input_fail(input, "this would change the result, and is not modelled; take it out of the policy");
}

bool action_pass(G_GNUC_UNUSED Input input, void *builder)
{
    builder_add(builder, LIFE_PASS);
    return true;
}

bool action_set(Input at, PolicyBuilder *builder, const char *const *pairs)
{
    return builder_set_texts(at, pairs, &builder_add(builder, LIFE_SET)->settings);
}

bool action_read_setting(Input action, const char *name, const char *key, SettingList *settings)
{
    Input value = input_get(action, name);
    return !value.tree || builder_set(value, key, settings);
}

bool action_set_priority(Input input, void *builder)
{
    return read_fields(input, KEYS(KEY("priority")), NULL) &&
           action_read_setting(input, "priority", "index.priority", &builder_add(builder, LIFE_SET)->settings);
}

bool action_set_read_only(Input input, void *builder)
{
    return input_is_map(input) && action_set(input, builder, TEXTS(WRITE_BLOCK_KEY, "true"));
}

bool action_read_filters(Input action, SettingList *settings)
{
    for (const char *const *kind = TEXTS("require", "include", "exclude"); *kind; kind++) {
        Input filters = input_get(action, *kind);
        if (filters.tree && !input_is_map(filters))
            return false;
        for (size_t i = 0; filters.tree && i < filters.tree->count; i++)
            if (!builder_set(input_item(filters, i),
                             arena_printf(action.arena, INDEX_ALLOCATION "%s.%s", *kind, filters.tree->keys[i]->text),
                             settings))
                return false;
    }
    return true;
}

bool action_add_shrink(Input at, PolicyBuilder *builder, ShrinkSpec shrink, LifecycleStepKind last)
{
    bool replaces = last == LIFE_REPLACE;
    SettingList pin = { 0 }, unpin = { 0 }, gathering = { 0 };
    if (!builder_set_texts(at, TEXTS(PIN_KEY, "node"), &pin) || !builder_set_texts(at, TEXTS(PIN_KEY, NULL), &unpin) ||
        !builder_set_texts(at, TEXTS(WRITE_BLOCK_KEY, "true", SHARDS_PER_NODE_KEY, NULL), &gathering))
        return false;
    shrink.pin = pin.items[0];
    const LifecycleStep before = builder->next;
    builder->next.shrink = arena_copy(at.arena, &shrink, 1, sizeof shrink);
    builder->next.patience_ns = SHRINK_PATIENCE_NS;
    builder->next.prefix = replaces ? "shrink-" : "";
    builder->next.suffix = replaces ? "" : "_shrunken";
    /* ILM leaves the pin on when it starts over, so it can only choose the same node again. */
    builder->next.undoing = replaces ? (SettingList){ 0 } : unpin;
    builder_add(builder, LIFE_GATHER)->settings = gathering;
    builder_add(builder, LIFE_AWAIT_GATHERING);
    builder_add(builder, LIFE_SHRINK);
    builder_add(builder, LIFE_RELEASE)->settings = unpin;
    builder->next.polled = false;
    LifecycleStep *end = builder_add(builder, last);
    end->settings = unpin;
    builder->next = before;
    return replaces || builder_set_texts(at, TEXTS(WRITE_BLOCK_KEY, NULL), &end->settings);
}
