#include "analysis/audit/domains.h"

#include <string.h>

#include "analysis/studies/study.h"
#include "models/cluster/policy.h"
#include "sim/util/each.h"
#include "sim/util/ids.h"
#include "sim/util/suggest.h"
#include "sim/util/texts.h"

typedef struct {
    const char *kind, *value;
    GArray *nodes; /* NodeId */
} Domain;

static bool can_fail(const Node *node)
{
    return node->state != NODE_REMOVED && !node->gone_for_good;
}

GArray *domains_list_nodes(const Cluster *cluster, Arena *arena)
{
    GArray *nodes = arena_array(arena, sizeof(AuditNode));
    EACH_ITEM (cluster->nodes, const Node, node) {
        AuditNode listed = { arena_text(arena, node->name), arena_array(arena, sizeof(Label)) };
        EACH_ITEM (node->labels, const Label, label)
            g_array_append_vals(listed.labels,
                                &(Label){ arena_text(arena, label->key), arena_text(arena, label->value) }, 1);
        if (can_fail(node))
            g_array_append_val(nodes, listed);
    }
    return nodes;
}

static bool has_text(GPtrArray *texts, const char *text)
{
    return g_ptr_array_find_with_equal_func(texts, text, g_str_equal, NULL);
}

G_GNUC_PRINTF(2, 3) static void add_note(Audit *audit, const char *format, ...)
{
    g_autofree char *note = TEXT_OF_ARGUMENTS(format);
    if (!has_text(audit->notes, note))
        g_ptr_array_add(audit->notes, arena_text(audit->arena, note));
}

/* Domain, in the order of their first nodes. */
static GArray *domains_of_kind(const Cluster *cluster, const char *kind, Arena *arena)
{
    GArray *domains = arena_array(arena, sizeof(Domain));
    GHashTable *members = arena_table(arena);
    for (NodeId id = 0; id < cluster->nodes->len; id++) {
        const Node *node = cluster_node(cluster, id);
        const char *value = g_str_equal(kind, AUDIT_KIND_NODE) ? node->name : node_value(node, kind);
        if (!value || !can_fail(node))
            continue;
        if (!g_hash_table_contains(members, value)) {
            Domain domain = { kind, value, arena_array(arena, sizeof(NodeId)) };
            g_array_append_val(domains, domain);
            g_hash_table_insert(members, (char *)value, domain.nodes);
        }
        ids_add(g_hash_table_lookup(members, value), id);
    }
    return domains;
}

static bool is_label(const Cluster *cluster, const char *key)
{
    EACH_ITEM (cluster->nodes, const Node, node)
        if (can_fail(node) && node_label(node, key))
            return true;
    return false;
}

static bool is_whole_cluster(const Cluster *cluster, const GArray *domains)
{
    const Domain *first = &g_array_index(domains, Domain, 0);
    EACH_ITEM (cluster->nodes, const Node, node)
        if (can_fail(node) && node->spec->holds_data && g_strcmp0(node_value(node, first->kind), first->value) != 0)
            return false;
    return domains->len == 1;
}

static const char *const *default_kinds(Audit *audit, const Cluster *cluster, Arena *arena)
{
    static const char *const usual[] = { "host", "rack", "zone" };
    GPtrArray *labels = arena_list(arena), *kinds = arena_list(arena);
    for (size_t i = 0; i < G_N_ELEMENTS(usual); i++)
        g_ptr_array_add(labels, (char *)usual[i]);
    if (cluster->policy_type->list_aware_labels)
        cluster->policy_type->list_aware_labels(cluster->policy, labels);
    g_ptr_array_add(kinds, AUDIT_KIND_NODE);
    EACH_POINTER (labels, const char, label) {
        if (has_text(kinds, label) || !is_label(cluster, label))
            continue;
        if (is_whole_cluster(cluster, domains_of_kind(cluster, label, arena)))
            add_note(audit, "all data nodes have the same %s, so its failure would lose everything; it is not tried",
                     label);
        else
            g_ptr_array_add(kinds, (char *)label);
    }
    g_ptr_array_add(kinds, NULL);
    return (const char *const *)kinds->pdata;
}

static bool refuse_kind(const Cluster *cluster, const char *kind, SimTime at_ns, GError **error)
{
    if (g_str_equal(kind, AUDIT_KIND_NODE))
        return input_error("--at", error, "no node is left to fail at %s", units_time(sim_seconds(at_ns)).text);
    Suggestion near = suggestion_start(kind);
    suggestion_offer(&near, AUDIT_KIND_NODE);
    for (size_t i = 0; i < cluster->scenario->label_keys.count; i++)
        if (!g_str_equal(cluster->scenario->label_keys.items[i], kind))
            suggestion_offer(&near, cluster->scenario->label_keys.items[i]);
    g_autofree char *hint = near.best ? g_strdup_printf("; did you mean \"%s\"?", near.best) : g_strdup("");
    return input_error("--each", error, "no node has the label \"%s\" at %s%s", kind,
                       units_time(sim_seconds(at_ns)).text, hint);
}

static bool is_master_eligible(const Node *node)
{
    for (size_t i = 0; can_fail(node) && i < node->spec->roles.count; i++)
        if (text_is_among(node->spec->roles.items[i], (const char *[]){ "master", "cluster_manager", NULL }))
            return true;
    return false;
}

static bool loses_masters(const Cluster *cluster, const Domain *domain)
{
    uint32_t eligible = 0, lost = 0;
    EACH_ITEM (cluster->nodes, const Node, node)
        eligible += is_master_eligible(node);
    EACH_ITEM (domain->nodes, const NodeId, id)
        lost += is_master_eligible(cluster_node(cluster, *id));
    return lost > 0 && 2 * lost >= eligible;
}

/* A name in an event is a glob, and also stands for an entry of that name. */
static bool check_names(const Cluster *cluster, const Domain *domain, GError **error)
{
    EACH_ITEM (domain->nodes, const NodeId, id) {
        const Node *meant = cluster_node(cluster, *id);
        EACH_ITEM (cluster->nodes, const Node, other)
            if (other != meant && can_fail(other) &&
                name_patterns_match((NamePatterns){ &meant->name, 1 }, other->name, other->spec->naming.name))
                return source_location_fail(
                    meant->spec->location, error,
                    "the name \"%s\" also chooses %s, so that node cannot fail alone; rename one", meant->name,
                    other->name);
    }
    return true;
}

/* What follows `nodes:` in the event. NULL with an error. */
static json_t *choose_nodes(const Cluster *cluster, const Domain *domain, GError **error)
{
    bool by_label = !text_is_among(domain->kind, (const char *[]){ AUDIT_KIND_NODE, "name", "random", "host", NULL }) &&
                    !strpbrk(domain->value, "*?");
    if (by_label)
        return json_pack("{ss}", domain->kind, domain->value);
    if (!check_names(cluster, domain, error))
        return NULL;
    json_t *names = json_array();
    EACH_ITEM (domain->nodes, const NodeId, id)
        json_array_append_new(names, json_text(cluster_node(cluster, *id)->name));
    return names;
}

/* `events` holds those of earlier domains, by their nodes. */
static const char *write_event(const Cluster *cluster, const Domain *domain, SimTime at_ns, GHashTable *events,
                               Arena *arena, GError **error)
{
    char *members =
        arena_own(arena, g_base64_encode((guchar *)domain->nodes->data, domain->nodes->len * sizeof(NodeId)), g_free);
    if (g_hash_table_contains(events, members))
        return g_hash_table_lookup(events, members);
    g_autoptr(json_t) nodes = choose_nodes(cluster, domain, error);
    if (!nodes)
        return NULL;
    g_autofree char *choice = json_to_text(nodes, false);
    char *event = arena_printf(arena, "events.+={at: %s, fail: {nodes: %s}}", units_exact_time(at_ns).text, choice);
    g_hash_table_insert(events, members, event);
    return event;
}

GArray *domains_list_failures(Audit *audit, const Cluster *cluster, SimTime at_ns, GError **error)
{
    Arena *arena = audit->arena;
    g_autoptr(Arena) scratch = arena_new();
    GArray *failures = arena_array(arena, sizeof(Failure));
    GHashTable *events = arena_table(arena);
    const char *const *kinds = audit->request.kinds ? audit->request.kinds : default_kinds(audit, cluster, scratch);
    for (; *kinds; kinds++) {
        const GArray *domains = domains_of_kind(cluster, *kinds, scratch);
        double count = failures->len + domains->len;
        if (domains->len == 0) {
            refuse_kind(cluster, *kinds, at_ns, error);
            return NULL;
        }
        if (count * cluster->nodes->len > STUDY_MAX_NODE_ROWS ||
            count * (double)audit->request.seeds > STUDY_MAX_RUNS) {
            input_error(
                audit->original->request.path, error,
                "%.0f failures are too many: the limits are %d for failures times nodes, and %d for failures times "
                "seeds; choose wider labels with --each, or fewer seeds",
                count, STUDY_MAX_NODE_ROWS, STUDY_MAX_RUNS);
            return NULL;
        }
        EACH_ITEM (domains, const Domain, domain) {
            Failure failure = { arena_text(arena, domain->kind), arena_text(arena, domain->value),
                                write_event(cluster, domain, at_ns, events, arena, error),
                                .loses_masters = loses_masters(cluster, domain) };
            if (!failure.event)
                return NULL;
            g_array_append_val(failures, failure);
        }
    }
    return failures;
}
