/* How a change reaches the folders above the one that made it, which includes none of them.
 *
 * coordinator/wiring.c fills the table: each function tells those who care, at once and in a fixed order. They may make
 * further changes.
 */
#pragma once

#include "models/pd/core/pd_cluster.h"
#include "models/pd/core/step.h"

typedef void RegionObserver(PdCluster *pd, ShardId region);
typedef void StoreObserver(PdCluster *pd, NodeId store);

struct PdObservers {
    RegionObserver *region_changed; /* in anything but its size */
    RegionObserver *region_resized;
    RegionObserver *region_erasing;                    /* it has no peers left, but is still in the key order */
    void (*peer_removing)(PdCluster *pd, PeerId peer); /* it has left its region's and its store's lists */
    StoreObserver *store_configured;                   /* its settings are new; its flags are yet to follow them */
    void (*store_flagged)(PdCluster *pd, unsigned changed_flags);

    /* From tikv/. */
    RegionObserver *region_reported, *region_split, *region_load_reported;
    /* May take in the new loads of the first few of these regions, all as the heartbeat would. Returns how many. */
    uint32_t (*loads_reported)(PdCluster *pd, const ShardId *regions, uint32_t count);
    StoreObserver *store_reported, *store_down;
    bool (*stores_reported)(PdCluster *pd); /* all have; false if another such tick would change no statistic */
    void (*unsettled)(PdCluster *pd);       /* something other than steady growth has changed */
    /* In place of its earlier split check; SIM_NEVER for none. True if it is left to the observer to queue it. */
    bool (*check_planned)(PdCluster *pd, ShardId region, SimTime at_ns);
    Addition (*addition)(PdCluster *pd, ShardId region, NodeId store);

    /* From statistics/ and operator/. `entry` is for hot_cache_entry, and `how` has bits of HotChange. */
    void (*hot_peers_changed)(PdCluster *pd, uint32_t entry, unsigned how);
    RegionObserver *operator_started; /* tokens and influence have changed, before any region has */
    void (*operator_ended)(PdCluster *pd, ShardId region, bool was_hot, bool succeeded);
};
