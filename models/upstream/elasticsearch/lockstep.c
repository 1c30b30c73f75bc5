#include "models/upstream/elasticsearch/lockstep.h"

#include <inttypes.h>
#include <string.h>

#include "models/upstream/child.h"
#include "models/upstream/elasticsearch/answer.h"
#include "sim/util/ids.h"
#include "sim/util/units.h"

static char *describe_row(const Cluster *cluster, const CopyRow *row, bool with_delay)
{
    const Shard *shard = cluster_shard(cluster, row->shard);
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s/%u %s %s", cluster_data(cluster, shard->data)->name, shard->number,
                    row->primary ? "primary" : "replica", row->state);
    if (row->at.node == ID_NONE)
        g_string_append_printf(text, " (%s, %u failures%s)", row->reason, row->failures,
                               with_delay && row->delayed ? ", delayed" : "");
    else
        g_string_append_printf(text, " on %s", cluster_node(cluster, row->at.node)->name);
    if (row->target.node != ID_NONE)
        g_string_append_printf(text, " to %s", cluster_node(cluster, row->target.node)->name);
    return g_string_free(text, FALSE);
}

static int compare_texts(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

/* Sorted. Takes the rows. */
static GPtrArray *describe_rows(const Cluster *cluster, const AllocationRequest *asked, GArray *rows)
{
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    /* Only a reroute reads the delay, and it first ends those that are over. */
    for (guint i = 0; i < rows->len; i++)
        g_ptr_array_add(lines, describe_row(cluster, &g_array_index(rows, CopyRow, i), asked->kind == REQUEST_REROUTE));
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

static GArray *native_rows(const Allocator *allocator)
{
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(CopyRow));
    for (DataId id = 0; id < extension_master(allocator).indices; id++) {
        ExportedIndex index = extension_index(allocator, id);
        for (uint32_t number = 0; number < index.shards; number++) {
            g_auto(ExportedShard) shard = extension_shard(allocator, index.first_shard + number);
            g_array_append_vals(rows, shard.copies->data, shard.copies->len);
        }
    }
    return rows;
}

static void describe_desired(const Cluster *cluster, ShardId id, const char *side, const json_t *nodes, GString *text)
{
    const Shard *shard = cluster_shard(cluster, id);
    g_autofree char *names = json_dumps(nodes, 0);
    g_string_append_printf(text, "\n  %s %s/%u is desired on %s", side, cluster_data(cluster, shard->data)->name,
                           shard->number, names);
}

/* Appends two lines for each shard whose desired nodes differ from the answer's. */
static void list_desired_differences(const Allocator *allocator, const json_t *answer, GString *text)
{
    const Cluster *cluster = extension_master(allocator).cluster;
    const json_t *desired = json_object_get(answer, "desired");
    for (size_t i = 0; i < json_array_size(desired); i++) {
        ShardId id = (ShardId)json_integer_value(json_object_get(json_array_get(desired, i), "shard"));
        const json_t *real = json_object_get(json_array_get(desired, i), "nodes");
        g_auto(ExportedShard) shard = extension_shard(allocator, id);
        json_auto_t *ours = json_array();
        for (uint32_t k = 0; k < shard.desired_nodes->len; k++)
            json_array_append_new(ours, json_string(cluster_node(cluster, ids_at(shard.desired_nodes, k))->name));
        if (json_equal(ours, real))
            continue;
        describe_desired(cluster, id, "native:", ours, text);
        describe_desired(cluster, id, "real:  ", real, text);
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

bool lockstep_compare(const Allocator *allocator, const AllocationRequest *asked, Exchange exchange, GError **error)
{
    const Cluster *cluster = extension_master(allocator).cluster;
    g_autoptr(GPtrArray) ours = describe_rows(cluster, asked, native_rows(allocator));
    g_autoptr(GPtrArray) real = describe_rows(cluster, asked, answer_rows(cluster, exchange.answer));
    g_autoptr(GString) text = g_string_new(NULL);
    list_differences(ours, real, text);
    if (extension_master(allocator).unshuffled)
        list_desired_differences(allocator, exchange.answer, text);
    if (text->len == 0)
        return true;
    const char *refusal = json_string_value(json_object_get(exchange.answer, "refusal"));
    if (asked->kind == REQUEST_MOVE)
        g_string_append_printf(text, "\nThe move was refused: %s", refusal ? refusal : asked->refusal->str);
    g_autofree char *nodes = json_dumps(json_object_get(exchange.answer, "node_order"), JSON_ENCODE_ANY);
    g_autofree char *indices = json_dumps(json_object_get(exchange.answer, "index_order"), JSON_ENCODE_ANY);
    g_string_append_printf(text, "\nTies go in the orders %s and %s. The state before it:", nodes, indices);
    print_state(exchange.request, 2, text);
    g_set_error(error, UPSTREAM_ERROR, 0, "the native model and %s differ %s %s, with seed %" PRIu64 ":%s",
                exchange.version, cluster->begun ? "at" : "before", units_time(sim_seconds(cluster_now(cluster))).text,
                cluster->seed, text->str);
    return false;
}
