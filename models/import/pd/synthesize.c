/* The regions that no dump lists: each store gets its count of peers, and near its size and count of leaders. */
#include <math.h>
#include <string.h>

#include "models/import/pd/pd_import.h"
#include "sim/kernel/random.h"
#include "sim/util/each.h"

#define USUAL_REGION_MIB 96
enum { SIZE_ROUNDS = 30, MOST_LEVELS = 6, LEADER_ROUNDS = 20 };

typedef struct {
    PdStore *store;
    const char
        *prefixes[MOST_LEVELS]; /* its values of the first 1, 2 ... location labels; equal texts are one pointer */
    const char *location;       /* those of all */
    double peers_left, leads_left;
    double wanted_mib, mib;
} Holder;

/* Slot i is a peer of region i modulo `regions`. */
typedef struct {
    Holder **slots;
    uint32_t count, regions;
} PeerLayout;

static int compare_locations(const void *a, const void *b)
{
    return strcmp(((const Holder *)a)->location, ((const Holder *)b)->location);
}

typedef struct {
    double peers, leaders, mib;
} ListedPeers;

/* By node. */
static ListedPeers *count_listed(const PdImport *import)
{
    ListedPeers *listed = g_new0(ListedPeers, import->imported->nodes->len);
    EACH_ITEM (import->regions, const PdRegion, region) {
        for (uint32_t k = 0; k < region->peer_count; k++) {
            int node = g_array_index(import->peers, PdPeer, region->first_peer + k).store->node;
            if (node != IMPORTED_NO_NODE)
                listed[node] = (ListedPeers){ listed[node].peers + 1, listed[node].leaders + (k == 0),
                                              listed[node].mib + region->size_mib };
        }
    }
    return listed;
}

static GArray *find_holders(PdImport *import, bool of_tiflash)
{
    g_autofree ListedPeers *listed = count_listed(import);
    g_auto(GStrv) labels = pd_location_labels(import);
    GArray *holders = g_array_new(FALSE, FALSE, sizeof(Holder));
    EACH_POINTER (import->stores, PdStore, store) {
        if (store->node == IMPORTED_NO_NODE)
            continue;
        Holder holder = { store, .peers_left = floor(store->region_count) - listed[store->node].peers,
                          .leads_left = fmax(store->leader_count - listed[store->node].leaders, 0),
                          .wanted_mib = store->region_mib - listed[store->node].mib };
        g_autoptr(GString) location = g_string_new(NULL);
        for (size_t level = 0; level < MOST_LEVELS && labels[level]; level++) {
            g_autofree char *value = pd_store_label(store, labels[level]);
            g_string_append_printf(location, "%s\n", value ? value : "");
            holder.prefixes[level] = g_string_chunk_insert_const(import->keys, location->str);
        }
        holder.location = g_string_chunk_insert_const(import->keys, location->str);
        if (holder.peers_left > 0 && store->is_tiflash == of_tiflash)
            g_array_append_val(holders, holder);
    }
    g_array_sort(holders, compare_locations);
    return holders;
}

/* Only if the region's peers stay as far apart at every level. */
static bool may_take(const PeerLayout *layout, uint32_t slot, const Holder *holder)
{
    for (uint32_t other = slot % layout->regions; other < layout->count; other += layout->regions) {
        if (layout->slots[other] == holder)
            return false;
        for (size_t level = 0; level < MOST_LEVELS; level++)
            if (holder->prefixes[level] != layout->slots[slot]->prefixes[level] &&
                holder->prefixes[level] == layout->slots[other]->prefixes[level])
                return false;
    }
    return true;
}

/* As laid out, a store shares regions with a few others only, which would slow its rebuild. */
static void mix(PeerLayout *layout)
{
    g_autoptr(Random) random = random_new(1, "invented regions");
    for (uint32_t turn = 0; turn < 4 * layout->count; turn++) {
        uint32_t one = turn % layout->count, other = random_below(random, layout->count);
        Holder *holder = layout->slots[one];
        if (may_take(layout, other, holder) && may_take(layout, one, layout->slots[other])) {
            layout->slots[one] = layout->slots[other];
            layout->slots[other] = holder;
        }
    }
}

static Holder *neediest(const PeerLayout *layout, uint32_t number)
{
    Holder *best = layout->slots[number];
    for (uint32_t slot = number; slot < layout->count; slot += layout->regions)
        if (layout->slots[slot]->leads_left / layout->slots[slot]->peers_left > best->leads_left / best->peers_left)
            best = layout->slots[slot];
    return best;
}

/* By region. Stores that lead too many then hand over, sideways too, so that a surplus finds its way to a lack. */
static Holder **choose_leaders(const PeerLayout *layout)
{
    Holder **leaders = g_new0(Holder *, layout->regions);
    for (uint32_t number = 0; number < layout->regions; number++) {
        leaders[number] = neediest(layout, number);
        leaders[number]->leads_left--;
        for (uint32_t slot = number; slot < layout->count; slot += layout->regions)
            layout->slots[slot]->peers_left--;
    }
    for (int round = 0; round < LEADER_ROUNDS; round++)
        for (uint32_t slot = 0; slot < layout->count; slot++) {
            Holder **leader = &leaders[slot % layout->regions], *follower = layout->slots[slot];
            if ((*leader)->leads_left < 0 && follower->leads_left > (*leader)->leads_left &&
                follower->store->leader_count > 0) {
                (*leader)->leads_left++;
                follower->leads_left--;
                *leader = follower;
            }
        }
    return leaders;
}

static void add_region(PdImport *import, const PeerLayout *voters, const PeerLayout *learners, uint32_t number,
                       const Holder *leader)
{
    PdRegion region = { number + 1, "", import->peers->len, .size_mib = USUAL_REGION_MIB };
    g_array_append_vals(import->peers, &(PdPeer){ .store = leader->store }, 1);
    for (uint32_t slot = number; slot < voters->count; slot += voters->regions)
        if (voters->slots[slot] != leader)
            g_array_append_vals(import->peers, &(PdPeer){ .store = voters->slots[slot]->store }, 1);
    for (uint32_t slot = number; number < learners->regions && slot < learners->count; slot += learners->regions)
        g_array_append_vals(import->peers, &(PdPeer){ learners->slots[slot]->store, true }, 1);
    region.peer_count = import->peers->len - region.first_peer;
    region.is_synthetic = region.stands_apart = true;
    g_array_append_val(import->regions, region);
}

/* Scales each region by how far its stores are from their sizes. */
static void fit_sizes(PdRegion *regions, const PeerLayout *layout, GArray *holders)
{
    EACH_ITEM (holders, Holder, holder)
        holder->mib = 0;
    for (uint32_t slot = 0; slot < layout->count; slot++)
        layout->slots[slot]->mib += regions[slot % layout->regions].size_mib;
    for (uint32_t number = 0; number < layout->regions; number++) {
        double factor = 0, voters = 0;
        for (uint32_t slot = number; slot < layout->count; slot += layout->regions, voters++) {
            const Holder *holder = layout->slots[slot];
            factor += holder->store->region_mib > 0 ? fmax(holder->wanted_mib, 0) / holder->mib : 1;
        }
        regions[number].size_mib = fmax(regions[number].size_mib * factor / voters, 1);
    }
}

/* PD counts whole MiB. Carrying the remainders on keeps the sum. */
static void round_sizes(PdRegion *regions, uint32_t count)
{
    double carried = 0;
    for (uint32_t number = 0; number < count; number++) {
        carried += regions[number].size_mib;
        regions[number].size_mib = fmax(round(carried), 1);
        carried -= regions[number].size_mib;
    }
}

static double count_copies(PdImport *import)
{
    const char *until = NULL;
    g_autoptr(json_t) rules = pd_rules_at(import, "", &until);
    double copies = rules ? 0 : pd_setting_number(import, PD_REPLICAS_KEY, PD_DEFAULT_REPLICAS);
    EACH_ELEMENT (rules, rule)
        copies += json_number_at(rule, "count");
    return CLAMP(copies, 1, SCENARIO_MAX_COPIES);
}

typedef struct {
    double peers, leaders, most_peers;
} Counts;

static Counts add_up(const GArray *holders)
{
    Counts counts = { 0 };
    EACH_ITEM (holders, const Holder, holder)
        counts = (Counts){ counts.peers + holder->peers_left, counts.leaders + floor(holder->leads_left),
                           fmax(counts.most_peers, holder->peers_left) };
    return counts;
}

/* Each region has one leader, unless the dump lacks stores or regions are electing. */
static double count_regions(PdImport *import, Counts counts)
{
    double by_peers = floor(counts.peers / count_copies(import));
    bool leaders_tell = counts.leaders >= counts.most_peers && counts.leaders <= counts.peers &&
                        counts.peers <= PD_MOST_INFERRED_REPLICAS * counts.leaders &&
                        fabs(counts.leaders - by_peers) > PD_ODD_SHARE * by_peers &&
                        (counts.leaders > by_peers || pd_uses_rules(import));
    return leaders_tell ? counts.leaders : fmax(by_peers, counts.most_peers);
}

/* The caller frees the slots. */
static PeerLayout lay_out(GArray *holders, double peers, double regions)
{
    PeerLayout layout = { g_new0(Holder *, (size_t)peers), .regions = (uint32_t)regions };
    EACH_ITEM (holders, Holder, holder)
        for (uint32_t k = 0; k < fmin(holder->peers_left, regions); k++)
            layout.slots[layout.count++] = holder;
    mix(&layout);
    return layout;
}

bool pd_synthesize_regions(PdImport *import, GError **error)
{
    g_autoptr(GArray) holders = find_holders(import, false);
    g_autoptr(GArray) flashes = find_holders(import, true);
    Counts counts = add_up(holders), flash_counts = add_up(flashes);
    if (counts.peers == 0)
        return true;
    double regions = fmax(count_regions(import, counts), ceil(counts.peers / SCENARIO_MAX_COPIES));
    if (!imported_check_placed((PlacedCounts){ 1, regions, counts.peers + flash_counts.peers }, import->store_file,
                               error))
        return false;
    /* As few learners of a region as will do. */
    double learners_each = fmax(ceil(flash_counts.peers / regions), 1);
    double flash_regions = fmin(fmax(ceil(flash_counts.peers / learners_each), flash_counts.most_peers), regions);
    if (ceil(counts.peers / regions) + learners_each > SCENARIO_MAX_COPIES)
        flash_regions = 0;
    PeerLayout voters = lay_out(holders, counts.peers, regions);
    PeerLayout learners = lay_out(flashes, flash_counts.peers, flash_regions);
    g_autofree Holder **leaders = choose_leaders(&voters);
    guint listed = import->regions->len;
    for (uint32_t number = 0; number < voters.regions; number++)
        add_region(import, &voters, &learners, number, leaders[number]);
    for (int turn = 0; turn < SIZE_ROUNDS; turn++)
        fit_sizes((PdRegion *)import->regions->data + listed, &voters, holders);
    round_sizes((PdRegion *)import->regions->data + listed, voters.regions);
    g_free((void *)voters.slots);
    g_free((void *)learners.slots);
    imported_assume(import->imported,
                    "%s invented to fit the stores' counts and sizes, under the rules of the "
                    "first key: add the output of pd-ctl region",
                    listed > 0 ? "the dump lists only a part of the regions, so more are" : "the regions are");
    return true;
}
