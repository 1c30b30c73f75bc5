#include "models/upstream/elasticsearch/lockstep.h"

#include <inttypes.h>
#include <string.h>

#include "models/cluster/state/node.h"
#include "models/elasticsearch/allocator/unassigned.h"
#include "models/upstream/child.h"
#include "models/upstream/elasticsearch/elastic.h"
#include "models/upstream/elasticsearch/rows.h"
#include "sim/util/units.h"

static DataId index_named(const Allocator *allocator, const char *name)
{
    DataId id = 0;
    while (index_at(allocator, id)->shards == 0 || !g_str_equal(cluster_data(allocator->cluster, id)->name, name))
        id++;
    return id;
}

void lockstep_adopt_orders(Allocator *allocator, const json_t *answer)
{
    const json_t *nodes = json_object_get(answer, "node_order");
    g_assert(json_array_size(nodes) == allocator->nodes->len);
    for (guint place = 0; place < allocator->nodes->len; place++) {
        NodeId node = node_named(allocator->cluster, json_string_value(json_array_get(nodes, place)));
        g_array_index(allocator->nodes, NodeId, place) = node;
        routing_node_at(allocator, node)->hash = place;
        routing_node_at(allocator, node)->routings_in_order = false;
    }
    const json_t *indices = json_object_get(answer, "index_order");
    g_assert(json_array_size(indices) == allocator->index_order->len);
    for (guint place = 0; place < allocator->index_order->len; place++) {
        DataId index = index_named(allocator, json_string_value(json_array_get(indices, place)));
        g_array_index(allocator->index_order, DataId, place) = index;
        index_at(allocator, index)->hash = place;
    }
    elastic_adopt_order(allocator, answer);
}

static char *describe_row(const Allocator *allocator, const UpstreamRow *row, bool with_delay)
{
    const Shard *shard = cluster_shard(allocator->cluster, row->shard);
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s/%u %s %s", cluster_data(allocator->cluster, shard->data)->name, shard->number,
                    row->primary ? "primary" : "replica", state_names[row->state]);
    if (row->state == UNASSIGNED)
        g_string_append_printf(text, " (%s, %u failures%s)", unassigned_reason_names[row->reason], row->failures,
                               with_delay && row->delayed ? ", delayed" : "");
    else
        g_string_append_printf(text, " on %s", node_name(allocator, row->node));
    if (row->state == RELOCATING)
        g_string_append_printf(text, " to %s", node_name(allocator, row->target));
    return g_string_free(text, FALSE);
}

static int compare_texts(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

/* Sorted. Takes the rows. */
static GPtrArray *describe_rows(const Allocator *allocator, const AllocationRequest *allocation, GArray *rows)
{
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    /* Only a reroute reads the delay, and it first ends those that are over. */
    for (guint i = 0; i < rows->len; i++)
        g_ptr_array_add(
            lines, describe_row(allocator, &g_array_index(rows, UpstreamRow, i), allocation->kind == REQUEST_REROUTE));
    g_array_unref(rows);
    g_ptr_array_sort(lines, compare_texts);
    return lines;
}

static void list_differences(const GPtrArray *ours, const GPtrArray *real, GString *text)
{
    for (guint i = 0, k = 0; i < ours->len || k < real->len;) {
        int order = i == ours->len ? 1 : k == real->len ? -1 : strcmp(ours->pdata[i], real->pdata[k]);
        if (order != 0)
            g_string_append_printf(text, "\n  %s %s", order < 0 ? "native:" : "real:  ",
                                   (const char *)(order < 0 ? ours->pdata[i] : real->pdata[k]));
        i += order <= 0;
        k += order >= 0;
    }
}

/* A line for each plain field, and for each item of a list of objects. */
static void print_state(const json_t *object, int indent, GString *text)
{
    static const char *const lists[] = { "nodes", "indices", "shards" };
    json_auto_t *plain = json_copy((json_t *)object);
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        json_object_del(plain, lists[i]);
    g_autofree char *line = json_dumps(plain, 0);
    g_string_append_printf(text, "\n%*s%s", indent, "", line);
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        for (size_t k = 0; k < json_array_size(json_object_get(object, lists[i])); k++)
            print_state(json_array_get(json_object_get(object, lists[i]), k), indent + 2, text);
}

bool lockstep_compare(const Allocator *allocator, const AllocationRequest *allocation, Exchange exchange,
                      GError **error)
{
    g_autoptr(GPtrArray) ours = describe_rows(allocator, allocation, rows_of_table(allocator));
    g_autoptr(GPtrArray) real = describe_rows(allocator, allocation, rows_of_answer(allocator, exchange.answer));
    g_autoptr(GString) text = g_string_new(NULL);
    list_differences(ours, real, text);
    if (allocator->profile->unshuffled)
        elastic_list_differences(allocator, exchange.answer, text);
    if (text->len == 0)
        return true;
    const char *refusal = json_string_value(json_object_get(exchange.answer, "refusal"));
    if (allocation->kind == REQUEST_MOVE)
        g_string_append_printf(text, "\nThe move was refused: %s", refusal ? refusal : allocation->refusal->str);
    g_autofree char *nodes = json_dumps(json_object_get(exchange.answer, "node_order"), JSON_ENCODE_ANY);
    g_autofree char *indices = json_dumps(json_object_get(exchange.answer, "index_order"), JSON_ENCODE_ANY);
    g_string_append_printf(text, "\nTies go in the orders %s and %s. The state before it:", nodes, indices);
    print_state(exchange.request, 2, text);
    const Cluster *cluster = allocator->cluster;
    g_set_error(error, UPSTREAM_ERROR, 0, "the native model and %s differ %s %s, with seed %" PRIu64 ":%s",
                exchange.version, cluster->begun ? "at" : "before", units_time(sim_seconds(cluster_now(cluster))).text,
                cluster->seed, text->str);
    return false;
}
