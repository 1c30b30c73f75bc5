#include "models/pd/schedulers/balancer.h"

#include "models/pd/core/fetch.h"
#include "models/pd/filter/region_filter.h"

enum { PICKS = 10 };

static int compare_stores(const void *a, const void *b, void *scores)
{
    return store_ranking_comes_before(scores, *(const NodeId *)a, *(const NodeId *)b) ? -1 : 1;
}

void store_ranking_fill(StoreRanking *ranking, const PdCluster *pd, int64_t tolerant_resource, Appraisal *appraise)
{
    uint32_t count = pd->stores->len;
    g_autoptr(GArray) order = ids_new();
    *ranking = (StoreRanking){ count, g_renew(StoreScore, ranking->scores, count),
                               g_renew(NodeId, ranking->order, count), tolerant_resource };
    for (NodeId store = 0; store < count; store++) {
        appraise(pd, store, tolerant_resource, &ranking->scores[store]);
        ids_add(order, store);
    }
    g_array_sort_with_data(order, compare_stores, ranking->scores);
    for (uint32_t position = 0; position < count; position++) {
        ranking->order[position] = ids_at(order, position);
        ranking->scores[ids_at(order, position)].position = position;
    }
}

void store_ranking_clear(StoreRanking *ranking)
{
    g_free(ranking->scores);
    g_free(ranking->order);
}

/* Peers that were placed together lie side by side. */
static void fetch_siblings(const PdCluster *pd, PeerId peer)
{
    enum { USUAL_SIBLINGS = 2 };
    FETCH_AHEAD(peer_at(pd, peer - MIN(peer, USUAL_SIBLINGS)));
    FETCH_AHEAD(peer_at(pd, MIN(peer + USUAL_SIBLINGS, pd->peers->len - 1)));
}

ShardId balancer_draw(const PdCluster *pd, NodeId store, PeerList list, CounterRng *rng, DrawFilter *passes,
                      void *context)
{
    const PeerSlots *slots = &store_at(pd, store)->peers[list];
    for (int pick = 0; slots->len > 0 && pick < PICKS; pick++) {
        const Peer *peer = peer_in_slot(pd, slots, counter_rng_below(rng, slots->len));
        fetch_siblings(pd, peer_id(pd, peer));
        ShardId region = peer->region;
        FETCH_AHEAD(cluster_shard(pd->cluster, region));
        FETCH_AHEAD(region_at(pd, region));
        if (passes(pd, region, list, context))
            return region;
    }
    return ID_NONE;
}

bool balancer_draws_healthy(const PdCluster *pd, ShardId region, G_GNUC_UNUSED PeerList list,
                            G_GNUC_UNUSED void *context)
{
    return filter_region_healthy(pd, region, false);
}

int64_t balancer_tolerant_resource(const PdCluster *pd)
{
    double ratio = pd->settings.tolerant_ratio;
    if (ratio == 0)
        ratio = fmax(1, 0.005 * (double)pd->most_regions);
    int64_t average_mib = pd->total_mib / MAX(pd->region_count, 1);
    return (int64_t)(ratio * (double)average_mib);
}
