#include "models/elasticsearch/fast/desired/disk_ledger.h"

#include "models/elasticsearch/allocator/simulation.h"
#include "models/elasticsearch/info/cluster_info.h"
#include "models/elasticsearch/routing/mutable.h"

typedef enum { FREED, TAKEN, RESERVED_FOR, ENTRY_KINDS } EntryKind;

typedef struct {
    NodeId node;
    uint32_t earlier; /* of the shard, as in `latest` */
    EntryKind kind;
    double bytes;
} Entry;

typedef struct {
    double bytes[ENTRY_KINDS];
    uint32_t entries[ENTRY_KINDS];
    double largest_bytes; /* no copy that it has taken is larger */
    double opening_bytes; /* free, before any charge */
} Account;

DiskLedger disk_ledger_new(void)
{
    return (DiskLedger){ g_array_new(FALSE, TRUE, sizeof(Account)), g_array_new(FALSE, TRUE, sizeof(Entry)), ids_new(),
                         g_array_new(FALSE, TRUE, sizeof(uint32_t)) };
}

void disk_ledger_free(DiskLedger *ledger)
{
    g_array_unref(ledger->accounts);
    g_array_unref(ledger->entries);
    g_array_unref(ledger->free_entries);
    g_array_unref(ledger->latest);
}

static Account *account_of(const DiskLedger *ledger, NodeId node)
{
    if (node >= ledger->accounts->len)
        g_array_set_size(ledger->accounts, node + 1);
    return &g_array_index(ledger->accounts, Account, node);
}

static void enter(DiskLedger *ledger, ShardId shard, Entry entry)
{
    if (shard >= ledger->latest->len)
        g_array_set_size(ledger->latest, shard + 1);
    uint32_t position = ids_take_slot(ledger->entries, ledger->free_entries);
    entry.earlier = ids_at(ledger->latest, shard);
    g_array_index(ledger->entries, Entry, position) = entry;
    g_array_index(ledger->latest, uint32_t, shard) = position + 1;
    Account *account = account_of(ledger, entry.node);
    if (entry.kind == TAKEN)
        account->largest_bytes = account->entries[TAKEN] > 0 ? MAX(account->largest_bytes, entry.bytes) : entry.bytes;
    account->bytes[entry.kind] += entry.bytes;
    account->entries[entry.kind]++;
}

/* An empty copy needs a node under the watermarks too. */
void disk_ledger_charge(DiskLedger *ledger, ShardId shard, NodeId node, double bytes)
{
    enter(ledger, shard, (Entry){ .node = node, .kind = bytes > 0 ? FREED : TAKEN, .bytes = fabs(bytes) });
}

void disk_ledger_reserve(DiskLedger *ledger, ShardId shard, NodeId node, double bytes)
{
    if (bytes != 0)
        enter(ledger, shard, (Entry){ .node = node, .kind = RESERVED_FOR, .bytes = bytes });
}

void disk_ledger_strike(DiskLedger *ledger, ShardId shard)
{
    while (shard < ledger->latest->len && ids_at(ledger->latest, shard) > 0) {
        uint32_t position = ids_at(ledger->latest, shard) - 1;
        const Entry *entry = &g_array_index(ledger->entries, Entry, position);
        account_of(ledger, entry->node)->bytes[entry->kind] -= entry->bytes;
        account_of(ledger, entry->node)->entries[entry->kind]--;
        g_array_index(ledger->latest, uint32_t, shard) = entry->earlier;
        ids_add(ledger->free_entries, position);
    }
}

void disk_ledger_open(DiskLedger *ledger, RoutingAllocation *scratch)
{
    for (uint32_t i = 0; i < scratch->nodes->len; i++) {
        NodeId node = ids_at(scratch->nodes, i);
        Account *account = account_of(ledger, node);
        DiskUsage *disk = &routing_node_mut(scratch, node)->disk;
        simulation_drop_reservations(scratch, node, account->bytes[RESERVED_FOR]);
        account->opening_bytes = disk->next_free_bytes;
        disk->next_free_bytes += account->bytes[FREED] - account->bytes[TAKEN];
    }
}

bool disk_ledger_commutes(const DiskLedger *ledger, const RoutingAllocation *scratch)
{
    for (NodeId node = 0; node < ledger->accounts->len; node++) {
        const Account *account = account_of(ledger, node);
        if (account->entries[FREED] + account->entries[TAKEN] > 0 &&
            (account->opening_bytes < account->bytes[TAKEN] ||
             account->opening_bytes + account->bytes[FREED] > routing_node_at(scratch, node)->disk.total_bytes))
            return false;
    }
    return true;
}

/* While shards are resumed, no other copy is on its way. */
bool disk_ledger_fits(const DiskLedger *ledger, const RoutingAllocation *allocation)
{
    for (NodeId node = 0; node < ledger->accounts->len; node++) {
        const Account *account = account_of(ledger, node);
        const DiskUsage *disk = &routing_node_at(allocation, node)->disk;
        double free_bytes = disk->free_bytes - MAX(disk->reserved_bytes, 0);
        if (account->entries[TAKEN] > 0 &&
            (!disk->known || free_bytes < 0 || watermark_margin(disk->low, disk, free_bytes) < 0 ||
             watermark_margin(disk->high, disk, free_bytes - account->largest_bytes) < 0))
            return false;
    }
    return true;
}
