#include "models/elasticsearch/master/stuck.h"

#include "models/elasticsearch/deciders/deciders.h"
#include "models/elasticsearch/routing/listing.h"

typedef struct {
    char *decider;
    char *example;
    uint32_t nodes;
} Objection;

static void clear_objection(void *item)
{
    g_free(((Objection *)item)->decider);
    g_free(((Objection *)item)->example);
}

static void add_objection(GArray *objections, const char *said)
{
    g_auto(GStrv) parts = g_strsplit(said, ": ", 2);
    for (uint32_t i = 0; i < objections->len; i++) {
        if (g_str_equal(g_array_index(objections, Objection, i).decider, parts[0])) {
            g_array_index(objections, Objection, i).nodes++;
            return;
        }
    }
    Objection objection = { g_strdup(parts[0]), g_strdup(parts[1]), 1 };
    g_array_append_val(objections, objection);
}

/* One clause for each decider, with the number of nodes that it rules out and what it said of the first. */
static void list_objections(const Allocator *allocator, const ShardRouting *entry, GString *why)
{
    g_autoptr(GArray) objections = g_array_new(FALSE, FALSE, sizeof(Objection));
    g_array_set_clear_func(objections, clear_objection);
    g_autoptr(GString) said = g_string_new(NULL);
    for (NodeId node = 0; node < allocator->members->len; node++)
        if (routing_node_at(allocator, node)->present && node != entry->node &&
            deciders_can_allocate(allocator, entry, node, ASK_USUAL, g_string_truncate(said, 0)) != YES)
            add_objection(objections, said->str);
    for (uint32_t i = 0; i < objections->len; i++) {
        const Objection *objection = &g_array_index(objections, Objection, i);
        g_string_append_printf(why, "%s %s rules out %u node%s (%s)", i > 0 ? ";" : ":", objection->decider,
                               objection->nodes, objection->nodes == 1 ? "" : "s", objection->example);
    }
    if (objections->len == 0)
        g_string_append(why, allocator->nodes->len > (entry->node != ID_NONE) ? ": nothing asks for another reroute"
                                                                              : ": there is no other data node");
}

static void name_entry(const Allocator *allocator, const ShardRouting *entry, GString *why)
{
    g_string_append_printf(why, "%s of %s/%u", entry_role(entry), cluster_data(allocator->cluster, entry->index)->name,
                           entry->number);
}

const ShardRouting *stuck_entry(Allocator *allocator)
{
    const GArray *unassigned = listing_unassigned(allocator);
    for (uint32_t i = 0; i < unassigned->len; i++)
        if (entry_at(allocator, ids_at(unassigned, i))->primary)
            return entry_at(allocator, ids_at(unassigned, i));
    if (unassigned->len > 0)
        return entry_at(allocator, ids_at(unassigned, 0));
    for (EntryId id = 0; id < allocator->entries->len; id++) {
        const ShardRouting *entry = entry_at(allocator, id);
        if (entry->state == STARTED && deciders_can_remain(allocator, entry, NULL) == NO)
            return entry;
    }
    return NULL;
}

static void explain_unassigned(Allocator *allocator, const ShardRouting *entry, GString *why)
{
    uint32_t count = listing_unassigned(allocator)->len;
    g_string_append_printf(why, "%u cop%s no place. ", count, count == 1 ? "y has" : "ies have");
    name_entry(allocator, entry, why);
    if (entry->primary && !entry->empty_store) {
        g_string_append_printf(why, " was lost with %s, and no node that is up has an in-sync copy",
                               node_name(allocator, entry->last_node));
    } else {
        g_string_append(why, " can go nowhere");
        list_objections(allocator, entry, why);
    }
}

bool stuck_explain(void *policy, GString *why)
{
    Allocator *allocator = policy;
    const ShardRouting *entry = stuck_entry(allocator);
    if (!entry)
        return false;
    if (entry->state == UNASSIGNED) {
        explain_unassigned(allocator, entry, why);
    } else {
        g_autoptr(GString) said = g_string_new(NULL);
        deciders_can_remain(allocator, entry, said);
        name_entry(allocator, entry, why);
        g_string_append_printf(why, " must leave %s (%s), but stays", node_name(allocator, entry->node), said->str);
        list_objections(allocator, entry, why);
    }
    g_string_append_c(why, '.');
    return true;
}
