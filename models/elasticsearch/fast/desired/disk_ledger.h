/* Skips: charging the disks anew, in each computation of the desired balance, for every shard that it has resumed.
 * Safe because: sizes are whole numbers, so a node's charges add up exactly in any order, unless its disk runs empty
 * or full on the way.
 * Invalidated by: for a shard's entries, its being resumed again.
 */
#pragma once

#include "models/elasticsearch/routing/routing_allocation.h"

typedef struct {
    GArray *accounts; /* Account, by node */
    GArray *entries;  /* Entry */
    GArray *free_entries;
    GArray *latest; /* by shard: one more than the position of its last entry, or 0 */
} DiskLedger;

DiskLedger disk_ledger_new(void);
void disk_ledger_free(DiskLedger *ledger);

/* The bytes are added to the node's free space. */
void disk_ledger_charge(DiskLedger *ledger, ShardId shard, NodeId node, double bytes);
/* See simulation_reserved_for. */
void disk_ledger_reserve(DiskLedger *ledger, ShardId shard, NodeId node, double bytes);
void disk_ledger_strike(DiskLedger *ledger, ShardId shard);

/* Sets the disks of the scratch copy as the entries leave them. */
void disk_ledger_open(DiskLedger *ledger, RoutingAllocation *scratch);
/* Whether the charges, with those since then, give the same free space in any order. */
bool disk_ledger_commutes(const DiskLedger *ledger, const RoutingAllocation *scratch);
/* True only if each node that has taken a copy answers, and the disk decider would still let that copy on. */
bool disk_ledger_fits(const DiskLedger *ledger, const RoutingAllocation *allocation);
