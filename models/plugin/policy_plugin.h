/* The policy that stands between the cluster and a plug-in that is a whole policy.
 *
 * It does what needs no choice: it runs transfers, keeps a leader for each shard, and deletes stale copies.
 */
#pragma once

#include "models/cluster/policy.h"

/* Takes from `stock` how load falls on shards and copies. */
PolicyType policy_plugin_policy(const PolicyType *stock);
