/* An imported cluster's nodes in a few groups, and whether its placement follows them more closely than chance would.
 */
#pragma once

#include "models/import/imported_cluster.h"

enum { MOST_GROUPS = 8, NO_GROUP = -1 };

#define TIER_LABEL "tier"

typedef struct {
    unsigned count;
    const char *keys[MOST_GROUPS];
    double holders[MOST_GROUPS], copies[MOST_GROUPS]; /* the nodes with copies, and those copies */
    int of[];                                         /* by node */
} Groups;

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Groups, g_free)

/* By node. The caller frees them. */
double *groups_count_placed(const ImportedCluster *imported);

/* The nodes with copies form the groups, and others with one of their keys join. NULL if such a node has no key, or
 * unless there are 2 to MOST_GROUPS keys. Both lists are by node, and the keys must outlive the groups. */
Groups *groups_by_key(const ImportedCluster *imported, const char *const *keys, const double *copies);
Groups *groups_by_label(const ImportedCluster *imported, const char *label, const double *copies);
/* The labels of the first node with copies, which are all that could form groups. May be NULL. */
json_t *groups_candidate_labels(const ImportedCluster *imported, const double *copies);

/* The group that has all of its copies, or NO_GROUP. Copies on nodes outside the groups do not count. */
int groups_home_of(const Groups *groups, const ImportedData *data);
/* As tiers do: most data sets lie within one group, and each group has its own. Groups that are named
 * as tiers need no proof beyond chance. */
bool groups_confine_data(const Groups *groups, const ImportedCluster *imported, bool are_named);
/* As zones do: no shard has more copies in one group than it must. Returns minus the logarithm of the chance of that,
 * or a number below 0 if a shard has. */
double groups_spread_surprise(const Groups *groups, const ImportedCluster *imported);
/* That of one chance in a thousand. */
#define CONVINCING_SURPRISE 6.9
