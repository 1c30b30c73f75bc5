/* How a change reaches the folders above the one that made it, which includes none of them.
 *
 * Each kind of change has a list of functions that ends with NULL. They are called in its order, at once, and may make
 * further changes. coordinator/wiring.c holds the lists.
 */
#pragma once

#include "models/pd/core/pd.h"

typedef void PdObserver(Pd *pd);
typedef void RegionObserver(Pd *pd, ShardId region);
typedef void PeerObserver(const Pd *pd, Peer *peer);
typedef void StoreObserver(Pd *pd, NodeId store);
typedef void FlagObserver(Pd *pd, unsigned changed_flags);

struct PdObservers {
    RegionObserver *const *region_changed; /* in anything but its size */
    RegionObserver *const *region_resized;
    RegionObserver *const *region_erasing; /* it has no peers left, but still its place in key order */
    PeerObserver *const *peer_removing;    /* it has left its region's and its store's lists */
    StoreObserver *const *store_added;
    StoreObserver *const *store_configured; /* its settings are new; its flags are yet to follow them */
    FlagObserver *const *store_flagged;
    PdObserver *const *hot_peers_changed; /* something in the hot cache that a search reads */
    PdObserver *const *hold_changed;      /* Pd's checker_hold or balancer_hold may have */
};

#define NOTIFY(list, ...)                                                                                              \
    for (size_t observer = 0; (list)[observer]; observer++)                                                            \
    (list)[observer](__VA_ARGS__)
