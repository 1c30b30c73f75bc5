#include "models/upstream/elasticsearch/rows.h"

#include "models/cluster/state/node.h"
#include "models/elasticsearch/allocator/unassigned.h"

const char *const state_names[] = { [UNASSIGNED] = "UNASSIGNED",
                                    [INITIALIZING] = "INITIALIZING",
                                    [STARTED] = "STARTED",
                                    [RELOCATING] = "RELOCATING",
                                    [FREE_ROUTING] = NULL };

static const char *text_at(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

/* The place of the closing NULL if it is not there. */
static unsigned place_of(const char *const *names, const char *name)
{
    unsigned place = 0;
    while (names[place] && g_strcmp0(names[place], name) != 0)
        place++;
    return place;
}

static NodeId node_at(const Allocator *allocator, const json_t *copy, const char *key)
{
    return text_at(copy, key) ? node_named(allocator->cluster, text_at(copy, key)) : ID_NONE;
}

GArray *rows_of_answer(const Allocator *allocator, const json_t *answer)
{
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(UpstreamRow));
    const json_t *copies = json_object_get(answer, "copies");
    for (size_t i = 0; i < json_array_size(copies); i++) {
        const json_t *copy = json_array_get(copies, i);
        const json_t *entry = json_object_get(copy, "entry");
        UpstreamRow row = { .shard = (ShardId)json_integer_value(json_object_get(copy, "shard")),
                            .entry = json_is_integer(entry) ? (RoutingId)json_integer_value(entry) : ID_NONE,
                            .node = node_at(allocator, copy, "node"),
                            .target = node_at(allocator, copy, "target"),
                            .state = place_of(state_names, text_at(copy, "state")),
                            .reason = place_of(unassigned_reason_names, text_at(copy, "reason")),
                            .failures = (uint32_t)json_integer_value(json_object_get(copy, "failures")),
                            .primary = json_is_true(json_object_get(copy, "primary")),
                            .delayed = json_is_true(json_object_get(copy, "delayed")),
                            .why = text_at(copy, "why") };
        g_array_append_val(rows, row);
    }
    return rows;
}

GArray *rows_of_table(const Allocator *allocator)
{
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(UpstreamRow));
    for (ShardId shard = 0; shard < allocator->shard_tables->len; shard++) {
        EACH_ROUTING (allocator, shard, entry) {
            UpstreamRow row = { .shard = shard,
                                .entry = routing_id(allocator, entry),
                                .node = entry->node,
                                .target =
                                    entry->state == RELOCATING ? routing_at(allocator, entry->partner)->node : ID_NONE,
                                .state = entry->state,
                                .reason = entry->reason,
                                .failures = entry->failures,
                                .primary = entry->primary,
                                .delayed = entry->delayed };
            if (!routing_is_relocation_target(entry))
                g_array_append_val(rows, row);
        }
    }
    return rows;
}
