#include "models/pd/statistics/hot_peers.h"

#include <gsl/gsl_statistics_double.h>

void hot_peers_clear(HotPeerList *list)
{
    g_clear_pointer(&list->peers, g_array_unref);
    g_clear_pointer(&list->followers, g_array_unref);
}

/* Moves the `count` hottest of the peers from `first` on to the front of those. */
static void bring_forward(GArray *list, uint32_t first, uint32_t count, int dim)
{
    if (count == 0)
        return;
    HotPeer *peers = &g_array_index(list, HotPeer, 0);
    uint32_t rest = list->len - first;
    g_autofree double *loads = g_new(double, rest);
    for (uint32_t i = 0; i < rest; i++)
        loads[i] = peers[first + i].loads[dim];
    double least = gsl_stats_select(loads, 1, rest, rest - count);
    uint32_t next = first;
    for (int ties = 0; ties <= 1; ties++) {
        for (uint32_t i = next; i < list->len && next < first + count; i++) {
            HotPeer peer = peers[i];
            if (ties ? peer.loads[dim] < least : peer.loads[dim] <= least)
                continue;
            peers[i] = peers[next];
            peers[next++] = peer;
        }
    }
}

/* Keeps the hottest of the two dimensions, half from each. */
static void keep_hottest(GArray *peers, uint32_t count)
{
    bring_forward(peers, 0, count - count / 2, 0);
    bring_forward(peers, count - count / 2, count / 2, 1);
    g_array_set_size(peers, count);
}

static void list_peers(GArray *peers, const PdCluster *pd, const StoreHotPeers *stats, HotType type,
                       const Dimension *dims)
{
    g_array_set_size(peers, stats->entries->len);
    uint32_t count = 0;
    for (uint32_t i = 0; i < stats->entries->len; i++) {
        const HotPeerStat *stat = hot_cache_entry(pd, ids_at(stats->entries, i));
        if (hot_cache_is_visible(stat) && (type == WRITE_PEER || stat->leader == stat->store))
            g_array_index(peers, HotPeer, count++) =
                (HotPeer){ { stat->loads[dims[0]], stat->loads[dims[1]] }, ids_at(stats->entries, i) };
    }
    g_array_set_size(peers, count);
    if (count > (uint32_t)pd->settings.hot.most_peers)
        keep_hottest(peers, (uint32_t)pd->settings.hot.most_peers);
}

static void list_followers(HotPeerList *list, const PdCluster *pd, NodeId store)
{
    g_array_set_size(list->followers, 0);
    for (uint32_t i = 0; i < list->peers->len; i++) {
        EACH_PEER (pd, hot_cache_entry(pd, g_array_index(list->peers, HotPeer, i).entry)->region, peer) {
            HotFollower follower = { i, peer->store };
            if (peer->store != store)
                g_array_append_val(list->followers, follower);
        }
    }
}

void hot_peers_list(HotPeerList *list, const PdCluster *pd, NodeId store, HotType type, const Dimension *dims)
{
    if (!list->peers)
        *list =
            (HotPeerList){ g_array_new(FALSE, FALSE, sizeof(HotPeer)), g_array_new(FALSE, FALSE, sizeof(HotFollower)) };
    list_peers(list->peers, pd, hot_cache_list(pd, store, hot_type_flow(type)), type, dims);
    if (type != WRITE_PEER)
        list_followers(list, pd, store);
}
