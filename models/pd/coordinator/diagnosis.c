#include "models/pd/coordinator/diagnosis.h"

#include "models/cluster/actions.h"
#include "models/pd/checker/checker.h"
#include "models/pd/core/region.h"
#include "models/pd/filter/safeguard.h"
#include "models/pd/filter/store_filter.h"
#include "sim/util/units.h"

static void name_region(const PdCluster *pd, ShardId region, GString *text)
{
    const Shard *shard = cluster_shard(pd->cluster, region);
    g_string_append_printf(text, "%s/%u", cluster_data(pd->cluster, shard->data)->name, shard->number);
}

static const Peer *stranded_peer(const PdCluster *pd, ShardId region)
{
    EACH_PEER (pd, region, peer)
        if (!node_is_up(pd->cluster, peer->store) || (store_at(pd, peer->store)->flags & STORE_OFFLINE))
            return peer;
    return NULL;
}

static void open_vacancy(const PdCluster *pd, Vacancy *vacancy, GString *why)
{
    StoreSet *others = &vacancy->others;
    fit_stores_of(&vacancy->fit, vacancy->rule, others);
    if (vacancy->leaving && pd->settings.placement_rules &&
        others->count < vacancy->fit.set->rules[vacancy->rule].count) {
        g_string_append(why, " until a missing peer has been added");
        vacancy->leaving = NULL;
    }
    if (vacancy->leaving && others->count > 1)
        store_set_remove(others, vacancy->leaving->store);
}

static void list_objections(const PdCluster *pd, const Vacancy *vacancy, GString *why)
{
    const Fit *fit = &vacancy->fit;
    const Peer *leaving = vacancy->leaving;
    g_autoptr(GPtrArray) objections = g_ptr_array_new();
    g_autoptr(GArray) counts = ids_new();
    for (NodeId store = 0; store < pd->stores->len; store++) {
        if (store_at(pd, store)->flags & STORE_ABSENT)
            continue;
        const char *objection =
            replica_strategy_objection(pd, fit->region, &fit->set->rules[vacancy->rule], &vacancy->others, store);
        if (!objection && leaving && leaving == fit->leader && !safeguard_store_may_lead(pd, fit->set, store))
            objection = "free, but not allowed to take over the lead";
        objection = objection ? objection : "free, but not taken";
        guint position = 0;
        if (!g_ptr_array_find_with_equal_func(objections, objection, g_str_equal, &position)) {
            position = objections->len;
            g_ptr_array_add(objections, (char *)objection);
            ids_add(counts, 0);
        }
        g_array_index(counts, uint32_t, position)++;
    }
    g_string_append(why, ". Of the stores");
    for (uint32_t i = 0; i < objections->len; i++)
        g_string_append_printf(why, ", %u %s %s", ids_at(counts, i), ids_at(counts, i) == 1 ? "is" : "are",
                               (const char *)objections->pdata[i]);
}

static const char *switch_that_is_off(const PdCluster *pd, const Peer *stranded)
{
    if (!stranded)
        return pd->settings.make_up ? NULL : "schedule.enable-make-up-replica";
    if (store_at(pd, stranded->store)->flags & STORE_OFFLINE)
        return pd->settings.replace_offline ? NULL : "schedule.enable-replace-offline-replica";
    return pd->settings.remove_down ? NULL : "schedule.enable-remove-down-replica";
}

bool diagnosis_explain_region(const PdCluster *pd, ShardId region, Vacancy *vacancy, GString *why)
{
    const Peer *stranded = stranded_peer(pd, region);
    name_region(pd, region, why);
    if (region_at(pd, region)->first_peer != ID_NONE && cluster_shard(pd->cluster, region)->leader == ID_NONE) {
        g_string_append(why, region_at(pd, region)->electing
                                 ? " is electing a leader"
                                 : " has lost its quorum, so it can neither report to PD nor be repaired");
        return false;
    }
    EACH_PEER (pd, region, peer)
        if (!stranded && peer->pending) {
            g_string_append_printf(why, " has a peer on %s, whose disk has no room for its snapshot",
                                   store_name(pd, peer->store));
            return false;
        }
    if (stranded)
        g_string_append_printf(why, " keeps its peer on %s", store_name(pd, stranded->store));
    else
        g_string_append(why, " lacks a peer");
    if (pd->settings.halted || pd->settings.replica_limit == 0) {
        g_string_append(why, pd->settings.halted ? ", as " HALT_KEY " is true"
                                                 : ", as schedule.replica-schedule-limit is 0");
        return false;
    }
    Fit *fit = &vacancy->fit;
    fit_region(pd, region, fit);
    uint32_t rule = stranded ? fit_rule_on(fit, stranded->store) : 0;
    while (!stranded && rule + 1 < fit->set->count && fit_rule_is_satisfied(fit, rule))
        rule++;
    vacancy->rule = rule;
    vacancy->leaving = stranded;
    const char *off = pd->settings.placement_rules ? NULL : switch_that_is_off(pd, stranded);
    if (off)
        g_string_append_printf(why, ", as %s is false", off);
    else if (rule == ORPHAN)
        g_string_append(why, ". No rule needs it, but PD removes it only once every rule is met by healthy peers and "
                             "one of those may lead");
    else
        open_vacancy(pd, vacancy, why);
    return !off && rule != ORPHAN;
}

bool diagnosis_needs_repair(const PdCluster *pd, ShardId region)
{
    const Shard *shard = cluster_shard(pd->cluster, region);
    return region_exists(pd, region) && (shard->serving < shard->wanted || stranded_peer(pd, region));
}

ShardId diagnosis_worst_region(const PdCluster *pd, uint32_t *count)
{
    ShardId first = ID_NONE;
    for (ShardId region = pd->regions->len; region-- > 0;) {
        if (!diagnosis_needs_repair(pd, region))
            continue;
        ++*count;
        if (first == ID_NONE || cluster_shard(pd->cluster, region)->leader == ID_NONE ||
            cluster_shard(pd->cluster, first)->leader != ID_NONE)
            first = region;
    }
    return first;
}

bool diagnosis_has_lost_quorum(void *policy, ShardId region)
{
    const PdCluster *pd = policy;
    int balance = 0;
    EACH_PEER (pd, region, peer) {
        const Copy *copy = copy_on(pd->cluster, region, peer->store);
        if (!peer->learner)
            balance += copy && copy->complete && !cluster_node(pd->cluster, peer->store)->gone_for_good ? 1 : -1;
    }
    return balance <= 0;
}

bool diagnosis_is_stuck(void *policy, GString *why)
{
    const PdCluster *pd = policy;
    uint32_t count = 0;
    ShardId region = diagnosis_worst_region(pd, &count);
    if (count == 0)
        return false;
    g_string_append_printf(why, "%u region%s cannot be repaired. ", count, count == 1 ? "" : "s");
    Vacancy vacancy;
    if (diagnosis_explain_region(pd, region, &vacancy, why))
        list_objections(pd, &vacancy, why);
    g_string_append_c(why, '.');
    return true;
}

static bool rule_has_place(const PdCluster *pd, ShardId region, const Rule *rule, const StoreSet *holders)
{
    for (NodeId store = 0; store < pd->stores->len; store++)
        if (node_is_up(pd->cluster, store) &&
            !(store_at(pd, store)->flags & (STORE_ABSENT | STORE_OFFLINE | STORE_SPECIAL)) && rule->matches[store] &&
            !region_peer_on(pd, region, store) && !rule_breaks_isolation(rule, store, holders))
            return true;
    return false;
}

bool diagnosis_is_barred(void *policy, ShardId region)
{
    const PdCluster *pd = policy;
    Fit fit;
    fit_region(pd, region, &fit);
    bool lacks_one = false;
    for (uint32_t rule = 0; rule < fit.set->count; rule++) {
        StoreSet holders;
        fit_stores_of(&fit, rule, &holders);
        for (uint32_t i = holders.count; i-- > 0;)
            if (!node_is_up(pd->cluster, holders.stores[i]))
                store_set_remove(&holders, holders.stores[i]);
        if (holders.count >= fit.set->rules[rule].count)
            continue;
        if (rule_has_place(pd, region, &fit.set->rules[rule], &holders))
            return false;
        lacks_one = true;
    }
    return lacks_one;
}

static Words location_labels_of(const PdCluster *pd, const RuleSet *set, uint32_t rule)
{
    return set->specs ? set->specs->items[rule].location_labels : pd->settings.location_labels;
}

void diagnosis_list_location_labels(void *policy, GPtrArray *labels)
{
    const PdCluster *pd = policy;
    for (uint32_t i = 0; i < pd->rule_sets->len; i++) {
        const RuleSet *set = pd->rule_sets->pdata[i];
        for (uint32_t rule = 0; rule < set->count; rule++)
            for (uint32_t level = 0; level < set->rules[rule].levels; level++)
                g_ptr_array_add(labels, (char *)location_labels_of(pd, set, rule).items[level]);
    }
}

static double mean_store_load(const PdCluster *pd)
{
    double sum = 0;
    uint32_t count = 0;
    for (NodeId store = 0; store < pd->stores->len; store++) {
        const Node *node = cluster_node(pd->cluster, store);
        sum += node->read_bytes_s + node->write_bytes_s;
        count += node->state == NODE_UP && node->spec->holds_data;
    }
    return sum / MAX(count, 1);
}

static double total_of(Load load)
{
    return load.read_bytes_s + load.write_bytes_s;
}

static bool some_store_has(const PdCluster *pd, const Rule *rule, uint32_t level)
{
    for (NodeId store = 0; store < pd->stores->len; store++)
        if (rule->places[(size_t)store * rule->levels + level])
            return true;
    return false;
}

/* PD takes a misspelt location label without complaint, and then places peers as if it were not there. */
static void note_unused_labels(const PdCluster *pd)
{
    g_autoptr(GHashTable) noted = g_hash_table_new(g_str_hash, g_str_equal);
    for (uint32_t i = 0; i < pd->rule_sets->len; i++) {
        const RuleSet *set = pd->rule_sets->pdata[i];
        for (uint32_t rule = 0; rule < set->count; rule++) {
            Words labels = location_labels_of(pd, set, rule);
            for (uint32_t level = 0; level < set->rules[rule].levels; level++)
                if (!some_store_has(pd, &set->rules[rule], level) &&
                    g_hash_table_add(noted, (char *)labels.items[level]))
                    log_add(pd->cluster, LOG_FINDING,
                            "No store has the location label \"%s\", so it keeps no peers apart.", labels.items[level]);
        }
    }
}

void diagnosis_conclude(void *policy)
{
    const PdCluster *pd = policy;
    note_unused_labels(pd);
    ShardId worst = ID_NONE;
    double worst_bytes_s = mean_store_load(pd) * pd->settings.hot.source_tolerance;
    int64_t hot_regions = 0;
    for (ShardId region = 0; region < pd->regions->len; region++) {
        if (!region_exists(pd, region))
            continue;
        hot_regions += region_is_hot(pd, region);
        if (total_of(shard_load(cluster_shard(pd->cluster, region))) > worst_bytes_s &&
            total_of(workload_pinned(pd->cluster, region)) > worst_bytes_s) {
            worst = region;
            worst_bytes_s = total_of(workload_pinned(pd->cluster, region));
        }
    }
    if (worst != ID_NONE) {
        g_autoptr(GString) name = g_string_new(NULL);
        name_region(pd, worst, name);
        log_add(pd->cluster, LOG_FINDING,
                "%s takes %s on %s, more than a store's even share. That can't be spread: no split divides it, "
                "and a move only takes it elsewhere.",
                name->str, units_rate(worst_bytes_s).text,
                2 * total_of(workload_hot_keys(pd->cluster, worst)) > worst_bytes_s
                    ? "one hot key"
                    : "the end of a sequential key range");
    }
    if (hot_regions > 1 && 10 * hot_regions >= 9 * pd->region_count)
        log_add(pd->cluster, LOG_FINDING,
                "%s of the regions count as hot, and balance-region and balance-leader leave those alone.",
                units_percent((double)hot_regions / (double)pd->region_count).text);
}
