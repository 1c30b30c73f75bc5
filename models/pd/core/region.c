#include "models/pd/core/region.h"

#include "models/cluster/cluster.h"
#include "models/pd/core/counter_rng.h"
#include "models/pd/core/fetch.h"
#include "models/pd/core/mutable.h"
#include "models/pd/core/observers.h"
#include "models/pd/core/store.h"
#include "sim/util/units.h"

static uint32_t whole_mib(double bytes)
{
    return (uint32_t)CLAMP(bytes / MIB, 1, INT32_MAX);
}

void region_changed(PdCluster *pd, ShardId region)
{
    pd->observers->region_changed(pd, region);
}

void region_load_changed(PdCluster *pd, ShardId id)
{
    Region *region = region_mut(pd, id);
    if (!region->load_changed)
        ids_add(pd->changed_loads, id);
    region->load_changed = true;
}

bool region_loads_changed(PdCluster *pd, const ShardId *shards, uint32_t count)
{
    bool any = false;
    for (uint32_t first = 0, end = 0; first < count; first = ++end) {
        for (; end < count && shards[end] < pd->regions->len && !region_at(pd, shards[end])->load_changed; end++)
            region_mut(pd, shards[end])->load_changed = true;
        if (end > first)
            g_array_append_vals(pd->changed_loads, shards + first, end - first);
        any |= end > first;
    }
    return any;
}

void region_insert(PdCluster *pd, ShardId id, ShardId after)
{
    g_array_set_size(pd->regions, MAX(pd->regions->len, id + 1));
    ShardId *before = after == ID_NONE ? &pd->last_region : &region_mut(pd, after)->before;
    Region *region = region_mut(pd, id);
    double bytes = shard_live_bytes(pd->cluster, id);
    *region = (Region){ .first_peer = ID_NONE,
                        .leader = ID_NONE,
                        .size_mib = whole_mib(bytes),
                        .before = *before,
                        .after = after,
                        .op = ID_NONE,
                        .measured_bytes = bytes,
                        .split_ns = pd_now(pd),
                        .leader_since_ns = pd_now(pd) };
    if (*before != ID_NONE)
        region_mut(pd, *before)->after = id;
    *before = id;
    pd->region_count++;
    pd->total_mib += region->size_mib;
    region_load_changed(pd, id);
}

void region_erase(PdCluster *pd, ShardId id)
{
    Region *region = region_mut(pd, id);
    while (region->first_peer != ID_NONE)
        region_remove_peer(pd, peer_at(pd, region->first_peer));
    pd->observers->region_erasing(pd, id);
    *(region->after == ID_NONE ? &pd->last_region : &region_mut(pd, region->after)->before) = region->before;
    if (region->before != ID_NONE)
        region_mut(pd, region->before)->after = region->after;
    pd->raft_timers -= queue_due(pd->cluster->queue, region->raft_timer) != SIM_NEVER;
    queue_cancel(pd->cluster->queue, &region->raft_timer);
    queue_cancel(pd->cluster->queue, &region->size_timer);
    pd->region_count--;
    pd->total_mib -= region->size_mib;
}

static PeerList list_of(const PdCluster *pd, const Peer *peer)
{
    if (peer->learner)
        return LEARNERS;
    return region_at(pd, peer->region)->leader == peer_id(pd, peer) ? LEADERS : FOLLOWERS;
}

static void add_to_size(PdCluster *pd, const Peer *peer, int64_t mib)
{
    store_mut(pd, peer->store)->size_mib += mib;
    store_note_change(pd, peer->store, REGION_SCORE);
}

static void add_if_leading(PdCluster *pd, const Peer *peer, int64_t mib)
{
    if (list_of(pd, peer) != LEADERS)
        return;
    store_mut(pd, peer->store)->leader_mib += mib;
    store_note_change(pd, peer->store, LEADER_SCORE);
}

/* Returns its position. */
static uint32_t take_slot(PdCluster *pd, PeerList list, const Peer *peer)
{
    PeerSlots *slots = &store_mut(pd, peer->store)->peers[list];
    if (slots->len == slots->room) {
        slots->room = 2 * slots->room + 16;
        slots->items = g_renew(PeerSlot, slots->items, slots->room);
    }
    slots->items[slots->len] = (PeerSlot){ peer_id(pd, peer), NO_HINT };
    return slots->len++;
}

/* Returns the peer that moves up from the end of the list to that position. */
static Peer *free_slot(PdCluster *pd, PeerList list, NodeId store, uint32_t position)
{
    PeerSlots *slots = &store_mut(pd, store)->peers[list];
    slots->items[position] = slots->items[--slots->len];
    return peer_mut(pd, peer_in_slot(pd, slots, position));
}

static void enlist(PdCluster *pd, const Peer *peer)
{
    peer_mut(pd, peer)->position = take_slot(pd, list_of(pd, peer), peer);
    add_if_leading(pd, peer, region_at(pd, peer->region)->size_mib);
}

static void delist(PdCluster *pd, const Peer *peer)
{
    free_slot(pd, list_of(pd, peer), peer->store, peer->position)->position = peer->position;
    add_if_leading(pd, peer, -(int64_t)region_at(pd, peer->region)->size_mib);
}

static void count_region(PdCluster *pd, Store *store, int sign)
{
    bool had_most = store->regions == pd->most_regions;
    store->regions += sign;
    for (NodeId other = 0; had_most && sign < 0 && other < pd->stores->len; other++)
        if (store_at(pd, other)->regions == pd->most_regions)
            return;
    if (had_most)
        pd->most_regions = store->regions;
}

static void count_peer(PdCluster *pd, const Peer *peer, int sign)
{
    add_to_size(pd, peer, sign * (int64_t)region_at(pd, peer->region)->size_mib);
    count_region(pd, store_mut(pd, peer->store), sign);
    if (pd->cluster->begun)
        store_check_levels(pd, peer->store);
    region_load_changed(pd, peer->region);
    region_changed(pd, peer->region);
}

Peer *region_add_peer(PdCluster *pd, ShardId region, NodeId store, bool learner)
{
    PeerId id = ids_take_slot(pd->peers, pd->free_peers);
    Peer *peer = peer_mut(pd, peer_at(pd, id));
    *peer = (Peer){ .region = region, .store = store, .next = ID_NONE, .hint = NO_HINT, .learner = learner };
    PeerId *link = &region_mut(pd, region)->first_peer;
    while (*link != ID_NONE)
        link = &peer_mut(pd, peer_at(pd, *link))->next;
    *link = id;
    enlist(pd, peer);
    count_peer(pd, peer, 1);
    return peer;
}

void region_remove_peer(PdCluster *pd, const Peer *peer)
{
    Region *region = region_mut(pd, peer->region);
    PeerId id = peer_id(pd, peer);
    region_set_health(pd, peer, false, false);
    delist(pd, peer);
    if (region->leader == id)
        region->leader = ID_NONE;
    PeerId *link = &region->first_peer;
    while (*link != id)
        link = &peer_mut(pd, peer_at(pd, *link))->next;
    *link = peer->next;
    pd->observers->peer_removing(pd, id);
    count_peer(pd, peer, -1);
    peer_mut(pd, peer)->region = ID_NONE;
    ids_add(pd->free_peers, id);
}

void region_set_learner(PdCluster *pd, const Peer *peer, bool learner)
{
    delist(pd, peer);
    peer_mut(pd, peer)->learner = learner;
    enlist(pd, peer);
    region_changed(pd, peer->region);
}

void region_set_health(PdCluster *pd, const Peer *peer, bool pending, bool down)
{
    if (peer->pending == pending && peer->down == down)
        return;
    if (pending && !peer->pending)
        peer_mut(pd, peer)->pending_position = take_slot(pd, PENDING_PEERS, peer);
    else if (!pending && peer->pending)
        free_slot(pd, PENDING_PEERS, peer->store, peer->pending_position)->pending_position = peer->pending_position;
    peer_mut(pd, peer)->pending = pending;
    peer_mut(pd, peer)->down = down;
    store_check_levels(pd, peer->store);
    region_changed(pd, peer->region);
}

void region_set_leader(PdCluster *pd, const Peer *peer)
{
    Region *region = region_mut(pd, peer->region);
    const Peer *old = peer_at(pd, region->leader);
    if (old != peer) {
        if (old)
            delist(pd, old);
        delist(pd, peer);
        region->leader = peer_id(pd, peer);
        if (old)
            enlist(pd, old);
        enlist(pd, peer);
    }
    region->leader_since_ns = pd_now(pd);
    region->given_up = false;
    region_changed(pd, peer->region);
}

void region_report_size(PdCluster *pd, ShardId id)
{
    Region *region = region_mut(pd, id);
    int64_t change = (int64_t)whole_mib(region->measured_bytes) - region->size_mib;
    if (change == 0)
        return;
    EACH_PEER (pd, id, peer) {
        add_to_size(pd, peer, change);
        add_if_leading(pd, peer, change);
    }
    pd->total_mib += change;
    region->size_mib = whole_mib(region->measured_bytes);
    pd->observers->region_resized(pd, id);
}

void region_fetch_ahead(const PdCluster *pd, ShardId id)
{
    CopyId copy = cluster_shard(pd->cluster, id)->first_copy;
    EACH_PEER (pd, id, peer) {
        FETCH_AHEAD(&store_at(pd, peer->store)->peers[list_of(pd, peer)].items[peer->position]);
        /* Copies that were placed together lie side by side, with the first of the chain last. */
        if (copy != ID_NONE) {
            FETCH_AHEAD(cluster_copy(pd->cluster, copy));
            copy--;
        }
    }
    const ShardId neighbours[] = { region_at(pd, id)->before, region_at(pd, id)->after };
    for (size_t i = 0; i < G_N_ELEMENTS(neighbours); i++) {
        if (neighbours[i] == ID_NONE)
            continue;
        FETCH_AHEAD(&cluster_shard(pd->cluster, neighbours[i])->data);
        FETCH_AHEAD(&region_at(pd, neighbours[i])->size_mib);
    }
}

SimTime region_next_heartbeat(const PdCluster *pd, ShardId region, SimTime from_ns)
{
    SimTime period_ns = pd->settings.region_heartbeat_ns;
    CounterRng rng = counter_rng_timeless(pd, FOR_PHASE, region);
    return sim_after(from_ns, (counter_rng_time(&rng, period_ns) + period_ns - from_ns % period_ns) % period_ns);
}

GArray *regions_on_store(const PdCluster *pd, NodeId store)
{
    GArray *regions = ids_new();
    for (PeerList list = LEADERS; list <= LEARNERS; list++) {
        const PeerSlots *peers = &store_at(pd, store)->peers[list];
        for (uint32_t i = 0; i < peers->len; i++)
            ids_add(regions, peer_in_slot(pd, peers, i)->region);
    }
    return regions;
}
