/* Regions for a dump of stores alone: each store gets its count of peers, and near its size and count of leaders. */
#include <math.h>
#include <string.h>

#include "models/import/pd_import.h"
#include "sim/random.h"

#define USUAL_REGION_MIB 96
enum { SIZE_ROUNDS = 30 };

typedef struct {
    PdStore *store;
    const char *zone; /* the widest location label's value, or NULL; equal texts are one pointer */
    double peers_left, leads_left, mib;
} Holder;

/* Slot i is a peer of region i modulo `regions`. */
typedef struct {
    Holder **slots;
    uint32_t count, regions;
} Layout;

static int compare_zones(const void *a, const void *b)
{
    return g_strcmp0(((const Holder *)a)->zone, ((const Holder *)b)->zone);
}

static GArray *find_holders(PdImport *import)
{
    const json_t *labels = json_object_get(import->picture->settings, "replication.location-labels");
    const char *list = json_string_value(json_is_array(labels) ? json_array_get(labels, 0) : labels);
    g_autofree char *widest = list ? g_strndup(list, strcspn(list, ",")) : g_strdup("zone");
    GArray *holders = g_array_new(FALSE, FALSE, sizeof(Holder));
    for (guint i = 0; i < import->stores->len; i++) {
        PdStore *store = import->stores->pdata[i];
        g_autofree char *zone = pd_store_label(store, widest);
        Holder holder = { store, zone ? g_string_chunk_insert_const(import->keys, zone) : NULL,
                          .peers_left = floor(store->region_count), .leads_left = store->leader_count };
        if (store->node != PICTURE_NO_NODE && holder.peers_left > 0 && !pd_store_is_tiflash(store))
            g_array_append_val(holders, holder);
    }
    g_array_sort(holders, compare_zones);
    return holders;
}

static bool may_take(const Layout *layout, uint32_t slot, const Holder *holder)
{
    bool changes_zone = holder->zone != layout->slots[slot]->zone;
    for (uint32_t other = slot % layout->regions; other < layout->count; other += layout->regions)
        if (layout->slots[other] == holder || (changes_zone && layout->slots[other]->zone == holder->zone))
            return false;
    return true;
}

/* As laid out, a store shares regions with a few others only, which would slow its rebuild. */
static void mix(Layout *layout)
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

static void add_region(PdImport *import, const Layout *layout, uint32_t number)
{
    g_assert(number < layout->count);
    Holder *leader = layout->slots[number];
    for (uint32_t slot = number; slot < layout->count; slot += layout->regions)
        if (layout->slots[slot]->leads_left / layout->slots[slot]->peers_left > leader->leads_left / leader->peers_left)
            leader = layout->slots[slot];
    leader->leads_left--;
    PdRegion region = { number + 1, "", import->peers->len, .size_mib = USUAL_REGION_MIB };
    g_array_append_vals(import->peers, &(PdPeer){ .store = leader->store }, 1);
    for (uint32_t slot = number; slot < layout->count; slot += layout->regions, region.peer_count++) {
        layout->slots[slot]->peers_left--;
        if (layout->slots[slot] != leader)
            g_array_append_vals(import->peers, &(PdPeer){ .store = layout->slots[slot]->store }, 1);
    }
    g_array_append_val(import->regions, region);
}

/* Scales each region by how far its stores are from their sizes. */
static void fit_sizes(PdRegion *regions, const Layout *layout, GArray *holders)
{
    for (guint i = 0; i < holders->len; i++)
        g_array_index(holders, Holder, i).mib = 0;
    for (uint32_t slot = 0; slot < layout->count; slot++)
        layout->slots[slot]->mib += regions[slot % layout->regions].size_mib;
    for (uint32_t number = 0; number < layout->regions; number++) {
        double factor = 0;
        for (uint32_t slot = number; slot < layout->count; slot += layout->regions) {
            const Holder *holder = layout->slots[slot];
            factor += holder->store->region_mib > 0 ? holder->store->region_mib / holder->mib : 1;
        }
        regions[number].size_mib = fmax(regions[number].size_mib * factor / regions[number].peer_count, 1);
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
    double copies = rules ? 0 : pd_setting_number(import, "replication.max-replicas", 3);
    for (size_t i = 0; i < json_array_size(rules); i++)
        copies += json_number_at(json_array_get(rules, i), "count");
    return CLAMP(copies, 1, SCENARIO_MAX_COPIES);
}

bool pd_invent_regions(PdImport *import, GError **error)
{
    g_autoptr(GArray) holders = find_holders(import);
    double peers = 0, most = 0;
    for (guint i = 0; i < holders->len; i++) {
        peers += g_array_index(holders, Holder, i).peers_left;
        most = fmax(most, g_array_index(holders, Holder, i).peers_left);
    }
    if (peers == 0)
        return true;
    double regions = fmax(ceil(peers / count_copies(import)), most);
    if (!picture_check_placed((PlacedCounts){ 1, regions, peers }, import->store_file, error))
        return false;
    g_autofree Holder **slots = g_new0(Holder *, (size_t)peers);
    Layout layout = { slots, .regions = (uint32_t)regions };
    for (guint i = 0; i < holders->len; i++)
        for (uint32_t k = 0; k < g_array_index(holders, Holder, i).peers_left; k++)
            slots[layout.count++] = &g_array_index(holders, Holder, i);
    mix(&layout);
    for (uint32_t number = 0; number < layout.regions; number++)
        add_region(import, &layout, number);
    for (int turn = 0; turn < SIZE_ROUNDS; turn++)
        fit_sizes((PdRegion *)import->regions->data, &layout, holders);
    round_sizes((PdRegion *)import->regions->data, layout.regions);
    picture_assume(import->picture,
                   "the regions are invented to fit the stores' counts and sizes, under the rules of the "
                   "first key: add the output of pd-ctl region");
    return true;
}
