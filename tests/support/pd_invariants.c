#include "tests/support/pd_invariants.h"

#include "models/cluster/state/shard.h"
#include "models/pd/operator/operator.h"
#include "tests/support/sums.h"

typedef struct {
    int64_t regions, size_mib, leader_mib;
    int64_t listed[PEER_LISTS];
    Influence influence;
} StoreCount;

typedef struct {
    const PdCluster *pd;
    StoreCount *stores;
    int64_t regions, total_mib, raft_timers;
    int running[OPERATOR_KINDS];
} Recount;

static bool is_listed(const PdCluster *pd, const Peer *peer, PeerList list, uint32_t position)
{
    const PeerSlots *peers = &store_at(pd, peer->store)->peers[list];
    return position < peers->len && peer_in_slot(pd, peers, position) == peer;
}

static const char *count_peer(Recount *count, ShardId id, const Peer *peer)
{
    const PdCluster *pd = count->pd;
    const Region *region = region_at(pd, id);
    StoreCount *store = &count->stores[peer->store];
    bool leads = region->leader == peer_id(pd, peer);
    PeerList list = peer->learner ? LEARNERS : leads ? LEADERS : FOLLOWERS;
    store->regions++;
    store->size_mib += region->size_mib;
    store->leader_mib += leads ? region->size_mib : 0;
    store->listed[list]++;
    store->listed[PENDING_PEERS] += peer->pending;
    if (peer->region != id || !is_listed(pd, peer, list, peer->position) ||
        (peer->pending && !is_listed(pd, peer, PENDING_PEERS, peer->pending_position)))
        return "a peer that its store does not list";
    if (store_at(pd, peer->store)->flags & STORE_ABSENT)
        return "a peer on a tombstone";
    for (const Peer *other = peer_at(pd, peer->next); other; other = peer_at(pd, other->next))
        if (other->store == peer->store)
            return "two peers on one store";
    return leads && peer->learner ? "a learner that leads" : NULL;
}

static const char *count_operator(Recount *count, ShardId id, const Operator *op)
{
    int64_t size_mib = region_at(count->pd, id)->size_mib;
    count->running[op->kind]++;
    for (const Step *step = &op->steps[op->current]; step < &op->steps[op->count]; step++) {
        if (step->kind == STEP_ADD_LEARNER || step->kind == STEP_REMOVE)
            count->stores[step->store].influence.size_mib += step->kind == STEP_REMOVE ? -size_mib : size_mib;
        if (step->kind != STEP_TRANSFER)
            continue;
        count->stores[step->store].influence.leaders++;
        count->stores[step->store].influence.leader_mib += size_mib;
        count->stores[step->other].influence.leaders--;
        count->stores[step->other].influence.leader_mib -= size_mib;
    }
    if (op->region != id)
        return "another region's operator";
    if (op->merge_with == ID_NONE)
        return NULL;
    const Operator *twin = operator_of(count->pd, op->merge_with);
    if (!twin || twin->merge_with != id)
        return "half a merge";
    const Region *region = region_at(count->pd, id);
    return op->merge_with == region->before || op->merge_with == region->after ? NULL : "a merge with no neighbour";
}

static const char *count_region(Recount *count, ShardId id)
{
    const PdCluster *pd = count->pd;
    const Region *region = region_at(pd, id);
    const Shard *shard = cluster_shard(pd->cluster, id);
    count->regions++;
    count->total_mib += region->size_mib;
    count->raft_timers += queue_due(pd->cluster->queue, region->raft_timer) != SIM_NEVER;
    if (region->after == ID_NONE ? pd->last_region != id
                                 : !region_exists(pd, region->after) || region_at(pd, region->after)->before != id)
        return "a successor that does not follow it";
    if (region->before != ID_NONE && (!region_exists(pd, region->before) || region_at(pd, region->before)->after != id))
        return "a predecessor that it does not follow";
    if (shard->leader != ID_NONE && (region->leader == ID_NONE || peer_at(pd, region->leader)->store != shard->leader))
        return "a leader that PD has not heard of";
    int serving = 0;
    EACH_PEER (pd, id, peer) {
        const char *fault = count_peer(count, id, peer);
        if (fault)
            return fault;
        const Copy *copy = copy_on(pd->cluster, id, peer->store);
        serving += copy && copy->state == COPY_SERVING;
    }
    if (serving != shard->serving)
        return "a copy that serves without a peer";
    return operator_of(pd, id) ? count_operator(count, id, operator_of(pd, id)) : NULL;
}

static Sum whole_sum(const char *name, int64_t kept, int64_t recounted)
{
    return (Sum){ name, (double)kept, (double)recounted, 0 };
}

static char *check_store(const Recount *count, NodeId id)
{
    const Store *store = store_at(count->pd, id);
    const StoreCount *counted = &count->stores[id];
    const Sum sums[] = {
        whole_sum("regions", store->regions, counted->regions),
        whole_sum("region size", store->size_mib, counted->size_mib),
        whole_sum("leader size", store->leader_mib, counted->leader_mib),
        whole_sum("leaders", store->peers[LEADERS].len, counted->listed[LEADERS]),
        whole_sum("followers", store->peers[FOLLOWERS].len, counted->listed[FOLLOWERS]),
        whole_sum("learners", store->peers[LEARNERS].len, counted->listed[LEARNERS]),
        whole_sum("pending peers", store->peers[PENDING_PEERS].len, counted->listed[PENDING_PEERS]),
        whole_sum("influence on the size", store->influence.size_mib, counted->influence.size_mib),
        whole_sum("influence on the leaders", store->influence.leaders, counted->influence.leaders),
        whole_sum("influence on the leader size", store->influence.leader_mib, counted->influence.leader_mib),
    };
    return sums_fault(store_name(count->pd, id), sums, G_N_ELEMENTS(sums));
}

static char *check_whole(const Recount *count)
{
    const PdCluster *pd = count->pd;
    int64_t in_order = 0;
    for (ShardId id = pd->last_region; id != ID_NONE && in_order <= count->regions; id = region_at(pd, id)->before)
        in_order++;
    for (OperatorKind kind = 0; kind < OPERATOR_KINDS; kind++)
        if (operators_running(pd, kind) != count->running[kind])
            return g_strdup_printf("%d operators of kind %d, but a recount gives %d", operators_running(pd, kind), kind,
                                   count->running[kind]);
    int64_t most_regions = 0;
    for (NodeId id = 0; id < pd->stores->len; id++)
        most_regions = MAX(most_regions, count->stores[id].regions);
    const Sum sums[] = {
        whole_sum("most regions on a store", pd->most_regions, most_regions),
        whole_sum("regions", pd->region_count, count->regions),
        whole_sum("regions in key order", in_order, count->regions),
        whole_sum("total size", pd->total_mib, count->total_mib),
        whole_sum("Raft timers", pd->raft_timers, count->raft_timers),
    };
    return sums_fault("PD", sums, G_N_ELEMENTS(sums));
}

char *pd_fault(const PdCluster *pd)
{
    g_autofree StoreCount *stores = g_new0(StoreCount, pd->stores->len);
    Recount count = { .pd = pd, .stores = stores };
    for (ShardId id = 0; id < pd->regions->len; id++) {
        const Shard *shard = cluster_shard(pd->cluster, id);
        const char *fault = region_exists(pd, id) ? count_region(&count, id) : NULL;
        if (fault)
            return g_strdup_printf("%s/%u has %s", cluster_data(pd->cluster, shard->data)->name, shard->number, fault);
    }
    char *fault = check_whole(&count);
    for (NodeId store = 0; !fault && store < pd->stores->len; store++)
        fault = check_store(&count, store);
    return fault;
}
