#include "models/pd/operator/operator_builder.h"

#include "models/pd/core/region.h"
#include "models/pd/filter/safeguard.h"

enum { MERGE_ALLOWANCE = 10, JOINT_ALLOWANCE = 3 };

void builder_start(OperatorBuilder *builder, ShardId region, OperatorKind kind, Priority priority)
{
    builder->region = region;
    builder->merge_with = ID_NONE;
    builder->kind = kind;
    builder->priority = priority;
    builder->count = 0;
}

static void add_step(OperatorBuilder *builder, StepKind kind, NodeId store, NodeId other, uint32_t allowance)
{
    builder->steps[builder->count++] = (Step){ kind, store, other, allowance };
}

bool builder_transfer(const PdCluster *pd, OperatorBuilder *builder, NodeId to)
{
    NodeId leader = region_leader(pd, builder->region);
    const Peer *peer = region_peer_on(pd, builder->region, to);
    if (leader == ID_NONE || leader == to || !peer || !safeguard_peer_may_lead(pd, peer))
        return false;
    add_step(builder, STEP_TRANSFER, to, leader, 1);
    return true;
}

static bool has_room(const PdCluster *pd, ShardId region, uint32_t more)
{
    EACH_PEER (pd, region, peer)
        more++;
    return more <= MOST_PEERS && region_leader(pd, region) != ID_NONE;
}

bool builder_add(const PdCluster *pd, OperatorBuilder *builder, NodeId store, bool learner, NodeId replaced)
{
    add_step(builder, STEP_ADD_LEARNER, store, replaced, 0);
    if (!learner)
        add_step(builder, STEP_PROMOTE, store, ID_NONE, 1);
    return has_room(pd, builder->region, 1);
}

/* An old voter that stays, the lowest store id first. Its health is not asked. */
static NodeId staying_voter(const PdCluster *pd, ShardId region, const StoreSet *leaving)
{
    NodeId best = ID_NONE;
    EACH_PEER (pd, region, peer)
        if (!peer->learner && !store_set_contains(leaving, peer->store) &&
            safeguard_store_may_lead(pd, rules_of(pd, region), peer->store))
            best = MIN(best, peer->store);
    return best;
}

static bool hand_over(const PdCluster *pd, OperatorBuilder *builder, NodeId store, NodeId successor)
{
    NodeId leader = region_leader(pd, builder->region);
    if (leader != store)
        return leader != ID_NONE;
    if (successor == ID_NONE)
        successor = staying_voter(pd, builder->region, &(StoreSet){ { store }, 1 });
    add_step(builder, STEP_TRANSFER, successor, leader, 1);
    return successor != ID_NONE;
}

bool builder_set_role(const PdCluster *pd, OperatorBuilder *builder, NodeId store, bool learner)
{
    const Peer *peer = region_peer_on(pd, builder->region, store);
    if (!hand_over(pd, builder, store, ID_NONE) || (!learner && !peer_is_healthy(peer)))
        return false;
    add_step(builder, learner ? STEP_DEMOTE : STEP_PROMOTE, store, ID_NONE, 1);
    return true;
}

bool builder_remove(const PdCluster *pd, OperatorBuilder *builder, NodeId store, NodeId successor)
{
    if (!hand_over(pd, builder, store, successor))
        return false;
    add_step(builder, STEP_REMOVE, store, ID_NONE, 1);
    return true;
}

static bool is_voter(const PdCluster *pd, ShardId region, NodeId store)
{
    return !region_peer_on(pd, region, store)->learner;
}

/* Each peer of `from` goes to the store at the same place in `to`, in the same role. */
static bool plan_moves(const PdCluster *pd, OperatorBuilder *builder, const StoreSet *from, const StoreSet *to,
                       NodeId successor)
{
    ShardId region = builder->region;
    NodeId leader = region_leader(pd, region);
    bool leader_leaves = store_set_contains(from, leader);
    if (leader_leaves && successor == ID_NONE)
        successor = staying_voter(pd, region, from);
    for (uint32_t i = 0; leader_leaves && successor == ID_NONE && i < to->count; i++)
        if (is_voter(pd, region, from->stores[i]) && safeguard_store_may_lead(pd, rules_of(pd, region), to->stores[i]))
            successor = to->stores[i];
    if (!has_room(pd, region, to->count) || (leader_leaves && successor == ID_NONE))
        return false;

    bool joint = pd->settings.joint_consensus;
    bool hands_over_first = leader_leaves && joint && !store_set_contains(to, successor);
    for (uint32_t i = 0; i < to->count; i++)
        add_step(builder, STEP_ADD_LEARNER, to->stores[i], from->stores[i], 0);
    if (hands_over_first)
        add_step(builder, STEP_TRANSFER, successor, leader, 1);
    /* Entering the joint state is where the new voters start to count, and leaving it where the old ones stop. */
    for (uint32_t i = 0; i < to->count; i++)
        if (is_voter(pd, region, from->stores[i]))
            add_step(builder, STEP_PROMOTE, to->stores[i], ID_NONE, joint ? JOINT_ALLOWANCE : 1);
    if (leader_leaves && !hands_over_first)
        add_step(builder, STEP_TRANSFER, successor, leader, 1);
    for (uint32_t i = 0; joint && i < from->count; i++)
        if (is_voter(pd, region, from->stores[i]))
            add_step(builder, STEP_DEMOTE, from->stores[i], ID_NONE, JOINT_ALLOWANCE);
    for (uint32_t i = 0; i < from->count; i++)
        add_step(builder, STEP_REMOVE, from->stores[i], ID_NONE, 1);
    return true;
}

bool builder_move(const PdCluster *pd, OperatorBuilder *builder, NodeId from, NodeId to, NodeId successor)
{
    if (successor == to && !safeguard_store_may_lead(pd, rules_of(pd, builder->region), to))
        return false;
    return plan_moves(pd, builder, &(StoreSet){ { from }, 1 }, &(StoreSet){ { to }, 1 }, successor);
}

/* Voters first, so that the two lists pair like with like. */
static void stores_apart(const PdCluster *pd, ShardId region, ShardId other, StoreSet *stores)
{
    stores->count = 0;
    for (int learners = 0; learners <= 1; learners++)
        EACH_PEER (pd, region, peer)
            if (peer->learner == learners && !region_peer_on(pd, other, peer->store))
                stores->stores[stores->count++] = peer->store;
}

bool builder_merge(const PdCluster *pd, OperatorBuilder *builder, ShardId target)
{
    StoreSet from;
    StoreSet to;
    stores_apart(pd, builder->region, target, &from);
    stores_apart(pd, target, builder->region, &to);
    if (from.count != to.count || region_leader(pd, target) == ID_NONE || !plan_moves(pd, builder, &from, &to, ID_NONE))
        return false;
    builder->merge_with = target;
    add_step(builder, STEP_MERGE, ID_NONE, ID_NONE, MERGE_ALLOWANCE);
    return true;
}
