/* Each invariant of PD's tables notices the damage that it is there for. */
#include "models/cluster/state/shard.h"
#include "models/cluster/wiring.h"
#include "models/pd/core/mutable.h"
#include "models/pd/core/region.h"
#include "models/pd/operator/operator.h"
#include "tests/support/claims.h"
#include "tests/support/pd_invariants.h"

/* Three regions on n-1 to n-3. An operator is moving t/0's leader to n-4. */
static Cluster *start_moving(const Scenario *scenario)
{
    Cluster *cluster = cluster_new(scenario, 1, false, (RunWatch){ 0 });
    cluster_begin(cluster);
    OperatorBuilder builder;
    builder_start(&builder, 0, KIND_ADMIN, PRIORITY_URGENT);
    cr_assert(builder_move(cluster->policy, &builder, 0, 3, ID_NONE) && operator_submit(cluster->policy, &builder, ""));
    cr_assert_null(pd_fault(cluster->policy));
    return cluster;
}

#define SCENARIO                                                                                                       \
    "system: pd\nnodes: [{name: n, count: 4}]\n"                                                                       \
    "data: [{name: t, shard_size: 100mb, placement: [[n-1, n-2, n-3], [n-1, n-2, n-3], [n-1, n-2, n-3]]}]"
#define OPERATOR ((Operator *)operator_of(pd, 0))
#define DAMAGE(change, part)                                                                                           \
    {                                                                                                                  \
        g_autoptr(Scenario) scenario = scenario_from(SCENARIO, NULL);                                                  \
        g_autoptr(Cluster) cluster = start_moving(scenario);                                                           \
        PdCluster *pd = cluster->policy;                                                                               \
        (change);                                                                                                      \
        expect_fault(pd_fault(pd), part);                                                                              \
    }

Test(invariants, notice_misplaced_peers)
{
    DAMAGE(peer_mut(pd, region_peer_on(pd, 1, 1))->position++, "t/1 has a peer that its store does not list");
    DAMAGE(peer_mut(pd, region_peer_on(pd, 1, 1))->pending = true, "t/1 has a peer that its store does not list");
    DAMAGE(store_mut(pd, 2)->flags |= STORE_ABSENT, "a peer on a tombstone");
    DAMAGE(region_add_peer(pd, 1, 2, true), "two peers on one store");
    DAMAGE(region_set_learner(pd, region_peer_on(pd, 1, 0), true), "a learner that leads");
    DAMAGE(shard_set_leader(cluster, 1, 2), "a leader that PD has not heard of");
    DAMAGE(copy_serve(cluster, 1, 3), "a copy that serves without a peer");
}

Test(invariants, notice_a_broken_key_order_and_stray_operators)
{
    DAMAGE(region_mut(pd, 0)->after = 2, "a successor that does not follow it");
    DAMAGE(region_mut(pd, 0)->before = 2, "a predecessor that it does not follow");
    DAMAGE(OPERATOR->region = 1, "another region's operator");
    DAMAGE(OPERATOR->merge_with = 1, "half a merge");
    DAMAGE(OPERATOR->merge_with = 0, "a merge with no neighbour");
    DAMAGE(OPERATOR->kind = KIND_HOT, "operators of kind");
}

Test(invariants, notice_wrong_counters)
{
    DAMAGE(pd->most_regions++, "most regions on a store");
    DAMAGE(pd->region_count++, "regions of PD");
    DAMAGE(pd->total_mib++, "total size");
    DAMAGE(pd->raft_timers++, "Raft timers");
    DAMAGE(store_mut(pd, 0)->regions++, "regions of n-1");
    DAMAGE(store_mut(pd, 0)->size_mib++, "region size of n-1");
    DAMAGE(store_mut(pd, 0)->leader_mib++, "leader size of n-1");
    DAMAGE(store_mut(pd, 3)->peers[LEADERS].len = 1, "leaders of n-4");
    DAMAGE(store_mut(pd, 3)->peers[FOLLOWERS].len = 1, "followers of n-4");
    DAMAGE(store_mut(pd, 3)->peers[LEARNERS].len = 1, "learners of n-4");
    DAMAGE(store_mut(pd, 3)->peers[PENDING_PEERS].len = 1, "pending peers of n-4");
    DAMAGE(store_mut(pd, 3)->influence.size_mib = 0, "influence on the size of n-4");
    DAMAGE(store_mut(pd, 0)->influence.leaders = 0, "influence on the leaders of n-1");
    DAMAGE(store_mut(pd, 0)->influence.leader_mib = 0, "influence on the leader size of n-1");
}
