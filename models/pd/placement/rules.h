/* Placement rules, worked out against the stores' labels. */
#pragma once

#include "models/pd/core/pd_cluster.h"

typedef struct {
    Role role;
    uint32_t count;
    uint32_t levels;
    uint32_t isolated_levels; /* no two peers may share all of the first so many labels; 0: no such test */
    bool *matches;            /* by store */
    uint32_t *places;         /* by store, then level: a number for the label's value; 0 without the label */
    double weights[MOST_LEVELS];
} Rule;

struct RuleSet {
    const RuleSpecs *specs; /* NULL: one rule of voters, with the cluster's labels */
    Rule rules[MOST_RULES];
    uint32_t count, copies, voters;
};

/* After a change of stores, labels or settings: works every table's rules out afresh, and tells the cluster how many
 * copies each shard should have. */
void rules_assign_all(PdCluster *pd);
/* The same for one table, with the stores unchanged. */
void rules_assign(PdCluster *pd, DataId table);
void rule_set_free(void *set);
/* The one rule of a table that lists none. */
RuleSpec rules_default_spec(const PdCluster *pd, uint32_t voters);

/* Whether the table has rules of its own, which no region merges across. */
bool rules_are_own(const PdCluster *pd, DataId table);

static inline const RuleSet *rules_of(const PdCluster *pd, ShardId region)
{
    return table_at(pd, cluster_shard(pd->cluster, region)->data)->rules;
}

/* Each wider label that two stores differ in counts a hundred times more. A missing label is no difference. */
static inline double rule_distance(const Rule *rule, NodeId a, NodeId b)
{
    const uint32_t *here = &rule->places[(size_t)a * rule->levels];
    const uint32_t *there = &rule->places[(size_t)b * rule->levels];
    for (uint32_t level = 0; level < rule->levels; level++)
        if (here[level] != there[level] && here[level] && there[level])
            return rule->weights[level];
    return 0;
}

typedef struct {
    NodeId stores[MOST_PEERS];
    uint32_t count;
} StoreSet;

/* The distinct score of a store against the others of the set. */
static inline double rule_distinct(const Rule *rule, NodeId store, const StoreSet *set)
{
    double score = 0;
    for (uint32_t i = 0; rule->levels > 0 && i < set->count; i++)
        score += rule_distance(rule, store, set->stores[i]);
    return score;
}

/* Whether the store differs in the widest label from the first `count` of the set, so that none could be more distinct
 * from them. It does not branch on a label, as those of stores drawn at random cannot be predicted. */
static inline bool rule_sets_apart(const Rule *rule, NodeId store, const StoreSet *set, uint32_t count)
{
    if (rule->levels == 0)
        return true;
    uint32_t here = rule->places[(size_t)store * rule->levels];
    bool is_apart = true;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t there = rule->places[(size_t)set->stores[i] * rule->levels];
        is_apart &= (here != there) & (here != 0) & (there != 0);
    }
    return is_apart;
}

/* Whether all the stores differ in the widest label. */
bool rule_is_spread_fully(const Rule *rule, const StoreSet *set);
bool rule_breaks_isolation(const Rule *rule, NodeId store, const StoreSet *set);
bool store_set_contains(const StoreSet *set, NodeId store);
void store_set_remove(StoreSet *set, NodeId store);
