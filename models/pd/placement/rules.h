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
    double weights[MOST_LEVELS + 1]; /* by level, and then 0 */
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
    /* Without a branch, as whether two stores drawn at random differ cannot be predicted. */
    uint32_t widest = rule->levels;
    for (uint32_t level = rule->levels; level-- > 0;) {
        bool differ = (here[level] != there[level]) & (here[level] != 0) & (there[level] != 0);
        widest -= differ * (widest - level);
    }
    return rule->weights[widest];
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

/* Whether all the stores differ in the widest label. */
bool rule_is_spread_fully(const Rule *rule, const StoreSet *set);
bool rule_breaks_isolation(const Rule *rule, NodeId store, const StoreSet *set);
bool store_set_contains(const StoreSet *set, NodeId store);
void store_set_remove(StoreSet *set, NodeId store);
