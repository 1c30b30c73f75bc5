/* Shutdown markers -> the settings that stand for them. */
#include "models/import/elasticsearch/lifecycle/dumps.h"

static void set(Elastic *elastic, int node, const char *key, const char *value)
{
    const char *name = imported_node(elastic->imported, (unsigned)node)->name;
    json_object_set_new(elastic->imported->settings, arena_printf(elastic->arena, "model.shutdown.%s.%s", name, key),
                        json_string(value));
}

static bool draw_marker(Elastic *elastic, int node, const json_t *marker, GError **error)
{
    const char *name = elastic_node(elastic, (unsigned)node)->name, *target = json_text_at(marker, "target_node_name");
    if (json_is_word_at(marker, "type", "remove") || json_is_word_at(marker, "type", "sigterm")) {
        set(elastic, node, "type", "remove");
    } else if (json_is_word_at(marker, "type", "restart")) {
        set(elastic, node, "type", "restart");
        if (json_text_at(marker, "allocation_delay"))
            set(elastic, node, "allocation_delay", json_text_at(marker, "allocation_delay"));
    } else if (json_is_word_at(marker, "type", "replace") && target) {
        set(elastic, node, "type", "replace");
        set(elastic, node, "target_node_name", imported_alias(elastic->imported, "node", target));
    } else {
        return input_error("import", error,
                           "the shutdown marker of %s is none of restart, remove, sigterm, and replace with a "
                           "target_node_name",
                           name);
    }
    return true;
}

bool elastic_draw_shutdowns(Elastic *elastic, GError **error)
{
    unsigned marked = 0, strangers = 0;
    EACH_MEMBER (elastic->lifecycles->shutdowns, id, marker) {
        int node = elastic_find_node(elastic, NULL, id, NULL);
        if (node != IMPORTED_NO_NODE && !draw_marker(elastic, node, marker, error))
            return false;
        ++*(node == IMPORTED_NO_NODE ? &strangers : &marked);
    }
    if (marked > 0)
        imported_fact(elastic->imported, "nodes with a shutdown marker (model.shutdown): %u", marked);
    if (strangers > 0)
        imported_assume(
            elastic->imported,
            "%u nodes with a shutdown marker have left the cluster, as no dump gives their ids (add _nodes)",
            strangers);
    return true;
}
