/* The settings that PD prints as lists and maps: its schedulers, label properties and store limits. */
#include "models/pd/config/settings.h"
#include "models/scenario/schema/input.h"

typedef struct {
    const char *type;
    bool disabled;
} Listed;

const char *const scheduler_types[SCHEDULER_KINDS] = {
    [SCHEDULER_BALANCE_REGION] = "balance-region",
    [SCHEDULER_BALANCE_LEADER] = "balance-leader",
    [SCHEDULER_HOT_REGION] = "hot-region",
    [SCHEDULER_EVICT_SLOW] = "evict-slow-store",
    [SCHEDULER_EVICT_STOPPING] = "evict-stopping-store",
    [SCHEDULER_LABEL] = "label",
};

/* Earlier releases run them by default. They need witnesses or buckets, which pinned settings keep off. */
static const char *const idle_types[] = { "balance-witness", "transfer-witness-leader", "split-bucket" };

static bool read_listed(Input input, void *target)
{
    static const Field fields[] = {
        { "type", read_name, offsetof(Listed, type), .required = true },
        { "disable", read_flag, offsetof(Listed, disabled), .required = false },
        { .key = "args" },
        { .key = "args-payload" },
        { .key = NULL },
    };
    const Listed *listed = target;
    if (!read_fields(input, fields, target))
        return false;
    if (listed->disabled || words_find((Words){ scheduler_types, SCHEDULER_KINDS }, listed->type) >= 0 ||
        words_find((Words){ idle_types, G_N_ELEMENTS(idle_types) }, listed->type) >= 0)
        return true;
    if (g_str_equal(listed->type, "evict-leader"))
        return input_fail(input, "evict-leader's store ids mean nothing here; name the nodes in " EVICTED_KEY);
    return input_fail(input, "the scheduler \"%s\" is not modelled; those that are: %s", listed->type,
                      "balance-region, balance-leader, hot-region, evict-slow-store, evict-stopping-store, label");
}

bool parse_schedulers(const Tree *value, Arena *arena, const void **parsed, GError **error)
{
    Input input = { .tree = value, .key = "schedulers", .arena = arena, .error = error };
    Listed *items = NULL;
    if (!read_list(input, read_listed, sizeof(Listed), (void **)&items))
        return false;
    unsigned *running = arena_alloc(arena, 1, sizeof *running);
    *running = DEFAULT_SCHEDULERS;
    for (size_t i = 0; i < value->count; i++) {
        int kind = words_find((Words){ scheduler_types, SCHEDULER_KINDS }, items[i].type);
        if (kind >= 0)
            *running = items[i].disabled ? *running & ~(1U << kind) : *running | 1U << kind;
    }
    *parsed = running;
    return true;
}

static bool read_store_label(Input input, void *target)
{
    static const Field fields[] = {
        { "key", read_name, offsetof(StoreLabel, key), .required = true },
        { "value", read_name, offsetof(StoreLabel, value), .required = true },
        { .key = NULL },
    };
    return read_fields(input, fields, target);
}

bool parse_store_labels(const Tree *value, Arena *arena, const void **parsed, GError **error)
{
    Input input = { .tree = value, .key = REJECT_LEADER_KEY, .arena = arena, .error = error };
    StoreLabels *labels = arena_alloc(arena, 1, sizeof *labels);
    labels->count = value->count;
    *parsed = labels;
    return read_list(input, read_store_label, sizeof(StoreLabel), (void **)&labels->items);
}

const Tree *simplify_store_limits(const Tree *map)
{
    const Tree *common = tree_get(map->items[0], "add-peer");
    for (size_t i = 0; i < 2 * map->count; i++) {
        const Tree *limit = tree_get(map->items[i / 2], i % 2 ? "remove-peer" : "add-peer");
        if (!limit || limit->kind != TREE_TEXT || !g_str_equal(limit->text, common->text))
            return map;
    }
    return common;
}
