#include "models/elasticsearch/lifecycle/actions.h"

#define PIN_KEY INDEX_ALLOCATION "require._id"
/* index.lifecycle.step.wait_time_threshold, and the same in ISM. */
#define SHRINK_PATIENCE_NS (12 * SIM_HOUR)

bool action_refuse(Input input, G_GNUC_UNUSED void *draft)
{
    return input_fail(input, "this would change the result, and is not modelled; take it out of the policy");
}

bool action_pass(G_GNUC_UNUSED Input input, void *draft)
{
    draft_add(draft, LIFE_PASS);
    return true;
}

bool action_set(Input at, PolicyDraft *draft, const char *const *pairs)
{
    return draft_set_texts(at, pairs, &draft_add(draft, LIFE_SET)->settings);
}

bool action_read_setting(Input action, const char *name, const char *key, SettingList *settings)
{
    Input value = input_get(action, name);
    return !value.tree || draft_set(value, key, settings);
}

bool action_set_priority(Input input, void *draft)
{
    return read_fields(input, KEYS(KEY("priority")), NULL) &&
           action_read_setting(input, "priority", "index.priority", &draft_add(draft, LIFE_SET)->settings);
}

bool action_set_read_only(Input input, void *draft)
{
    return input_is_map(input) && action_set(input, draft, TEXTS(WRITE_BLOCK_KEY, "true"));
}

bool action_read_filters(Input action, SettingList *settings)
{
    for (const char *const *kind = TEXTS("require", "include", "exclude"); *kind; kind++) {
        Input filters = input_get(action, *kind);
        if (filters.tree && !input_is_map(filters))
            return false;
        for (size_t i = 0; filters.tree && i < filters.tree->count; i++)
            if (!draft_set(input_item(filters, i),
                           arena_printf(action.arena, INDEX_ALLOCATION "%s.%s", *kind, filters.tree->keys[i]->text),
                           settings))
                return false;
    }
    return true;
}

bool action_add_shrink(Input at, PolicyDraft *draft, ShrinkSpec shrink, LifecycleStepKind last)
{
    bool replaces = last == LIFE_REPLACE;
    SettingList pin = { 0 }, unpin = { 0 }, gathering = { 0 };
    if (!draft_set_texts(at, TEXTS(PIN_KEY, "node"), &pin) || !draft_set_texts(at, TEXTS(PIN_KEY, NULL), &unpin) ||
        !draft_set_texts(at, TEXTS(WRITE_BLOCK_KEY, "true", SHARDS_PER_NODE_KEY, NULL), &gathering))
        return false;
    shrink.pin = pin.items[0];
    const LifecycleStep before = draft->next;
    draft->next.shrink = arena_copy(at.arena, &shrink, 1, sizeof shrink);
    draft->next.patience_ns = SHRINK_PATIENCE_NS;
    draft->next.prefix = replaces ? "shrink-" : "";
    draft->next.suffix = replaces ? "" : "_shrunken";
    /* ILM leaves the pin on when it starts over, so it can only choose the same node again. */
    draft->next.undoing = replaces ? (SettingList){ 0 } : unpin;
    draft_add(draft, LIFE_GATHER)->settings = gathering;
    draft_add(draft, LIFE_AWAIT_GATHERING);
    draft_add(draft, LIFE_SHRINK);
    draft_add(draft, LIFE_RELEASE)->settings = unpin;
    draft->next.polled = false;
    LifecycleStep *end = draft_add(draft, last);
    end->settings = unpin;
    draft->next = before;
    return replaces || draft_set_texts(at, TEXTS(WRITE_BLOCK_KEY, NULL), &end->settings);
}
