#include "models/elasticsearch/master/stuck.h"

#include "models/elasticsearch/deciders/deciders.h"
#include "models/elasticsearch/deciders/node_attributes.h"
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
static void list_objections(const RoutingAllocation *allocation, const ShardRouting *copy, GString *why)
{
    g_autoptr(GArray) objections = g_array_new(FALSE, FALSE, sizeof(Objection));
    g_array_set_clear_func(objections, clear_objection);
    g_autoptr(GString) said = g_string_new(NULL);
    for (NodeId node = 0; node < allocation->routing_nodes->len; node++)
        if (routing_node_at(allocation, node)->present && node != copy->node &&
            deciders_can_allocate(allocation, copy, node, ASK_USUAL, g_string_truncate(said, 0)) != YES)
            add_objection(objections, said->str);
    for (uint32_t i = 0; i < objections->len; i++) {
        const Objection *objection = &g_array_index(objections, Objection, i);
        g_string_append_printf(why, "%s %s rules out %u node%s (%s)", i > 0 ? ";" : ":", objection->decider,
                               objection->nodes, objection->nodes == 1 ? "" : "s", objection->example);
    }
    if (objections->len == 0)
        g_string_append(why, allocation->nodes->len > (copy->node != ID_NONE) ? ": nothing asks for another reroute"
                                                                              : ": there is no other data node");
}

static void name_copy(const RoutingAllocation *allocation, const ShardRouting *copy, GString *why)
{
    g_string_append_printf(why, "%s of %s/%u", routing_role(copy), cluster_data(allocation->cluster, copy->index)->name,
                           copy->number);
}

const ShardRouting *stuck_copy(RoutingAllocation *allocation)
{
    const GArray *unassigned = listing_unassigned(allocation);
    for (uint32_t i = 0; i < unassigned->len; i++)
        if (routing_at(allocation, ids_at(unassigned, i))->primary)
            return routing_at(allocation, ids_at(unassigned, i));
    if (unassigned->len > 0)
        return routing_at(allocation, ids_at(unassigned, 0));
    for (RoutingId id = 0; id < allocation->routings->len; id++) {
        const ShardRouting *copy = routing_at(allocation, id);
        if (copy->state == STARTED && deciders_can_remain(allocation, copy, NULL) == NO)
            return copy;
    }
    return NULL;
}

static void explain_unassigned(RoutingAllocation *allocation, const ShardRouting *copy, GString *why)
{
    uint32_t count = listing_unassigned(allocation)->len;
    g_string_append_printf(why, "%u cop%s no place. ", count, count == 1 ? "y has" : "ies have");
    name_copy(allocation, copy, why);
    if (copy->primary && !routing_is_restorable(allocation, copy)) {
        g_string_append_printf(why, " was lost with %s, and no node that is up has an in-sync copy",
                               node_name(allocation, copy->last_node));
        if (index_at(allocation, copy->index)->kind.remote_store)
            g_string_append(why, "; it waits to be restored from the remote store");
    } else {
        g_string_append(why, " can go nowhere");
        list_objections(allocation, copy, why);
    }
}

bool stuck_explain(void *policy, GString *why)
{
    RoutingAllocation *allocation = allocation_of(policy);
    const ShardRouting *copy = stuck_copy(allocation);
    if (!copy)
        return false;
    if (copy->state == UNASSIGNED) {
        explain_unassigned(allocation, copy, why);
    } else {
        g_autoptr(GString) said = g_string_new(NULL);
        deciders_can_remain(allocation, copy, said);
        name_copy(allocation, copy, why);
        g_string_append_printf(why, " must leave %s (%s), but stays", node_name(allocation, copy->node), said->str);
        list_objections(allocation, copy, why);
    }
    g_string_append_c(why, '.');
    return true;
}

bool stuck_is_barred(void *policy, ShardId shard)
{
    RoutingAllocation *allocation = allocation_of(policy);
    node_attributes_refresh(allocation);
    bool lacks_one = false;
    EACH_ROUTING (allocation, shard, copy) {
        lacks_one |= copy->state == UNASSIGNED;
        for (uint32_t i = 0; copy->state == UNASSIGNED && i < allocation->nodes->len; i++)
            if (!deciders_bar(allocation, copy, ids_at(allocation->nodes, i)))
                return false;
    }
    return lacks_one;
}
