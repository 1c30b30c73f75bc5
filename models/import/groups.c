#include "models/import/groups.h"

#include "sim/util/each.h"

/* Data sets may span tiers, such as the system's own and those on their way, but far fewer than chance would have. */
#define MOST_SPANNING_OF_EXPECTED 0.25

double *groups_count_placed(const ImportedCluster *imported)
{
    double *copies = g_new0(double, imported->nodes->len);
    EACH_POINTER (imported->data, const ImportedData, data)
        EACH_ITEM (data->placement, const int, node)
            if (*node != IMPORTED_NO_NODE)
                copies[*node]++;
    return copies;
}

static int find_key(const Groups *groups, const char *key)
{
    for (unsigned i = 0; key && i < groups->count; i++)
        if (g_str_equal(groups->keys[i], key))
            return (int)i;
    return NO_GROUP;
}

Groups *groups_by_key(const ImportedCluster *imported, const char *const *keys, const double *copies)
{
    g_autoptr(Groups) groups = g_malloc0(sizeof(Groups) + imported->nodes->len * sizeof(int));
    for (unsigned node = 0; node < imported->nodes->len; node++) {
        if (!(copies[node] > 0))
            continue;
        int group = find_key(groups, keys[node]);
        if (!keys[node] || (group == NO_GROUP && groups->count == MOST_GROUPS))
            return NULL;
        if (group == NO_GROUP) {
            group = (int)groups->count++;
            groups->keys[group] = keys[node];
        }
        groups->holders[group]++;
        groups->copies[group] += copies[node];
    }
    for (unsigned node = 0; node < imported->nodes->len; node++)
        groups->of[node] = find_key(groups, keys[node]);
    return groups->count >= 2 ? g_steal_pointer(&groups) : NULL;
}

Groups *groups_by_label(const ImportedCluster *imported, const char *label, const double *copies)
{
    g_autofree const char **keys = g_new0(const char *, imported->nodes->len);
    for (unsigned node = 0; node < imported->nodes->len; node++)
        if (copies[node] >= 0)
            keys[node] = json_string_value(json_object_get(imported_node(imported, node)->labels, label));
    return groups_by_key(imported, keys, copies);
}

json_t *groups_candidate_labels(const ImportedCluster *imported, const double *copies)
{
    for (unsigned node = 0; node < imported->nodes->len; node++)
        if (copies[node] > 0)
            return imported_node(imported, node)->labels;
    return NULL;
}

static int group_of_copy(const Groups *groups, const ImportedData *data, unsigned copy)
{
    int node = g_array_index(data->placement, int, copy);
    return node == IMPORTED_NO_NODE ? NO_GROUP : groups->of[node];
}

int groups_home_of(const Groups *groups, const ImportedData *data)
{
    int home = NO_GROUP;
    for (unsigned copy = 0; copy < data->placement->len; copy++) {
        int group = group_of_copy(groups, data, copy);
        if (group != NO_GROUP && home != NO_GROUP && group != home)
            return NO_GROUP;
        home = group == NO_GROUP ? home : group;
    }
    return home;
}

/* That so many shards, each on so many nodes drawn at random, all lie in one group. */
static double chance_of_one_group(const Groups *groups, unsigned shards, unsigned copies)
{
    double holders = 0, chance = 0;
    for (unsigned group = 0; group < groups->count; group++)
        holders += groups->holders[group];
    for (unsigned group = 0; group < groups->count; group++) {
        double of_shard = 1;
        for (unsigned drawn = 0; drawn < copies; drawn++)
            of_shard *= fmax(groups->holders[group] - drawn, 0) / fmax(holders - drawn, 1);
        chance += pow(of_shard, shards);
    }
    return fmax(chance, G_MINDOUBLE);
}

/* With at least half the copies of the mean node, and so not in the early stages of being filled. */
static bool is_well_filled(const Groups *groups, unsigned group)
{
    double holders = 0, copies = 0;
    for (unsigned other = 0; other < groups->count; other++) {
        holders += groups->holders[other];
        copies += groups->copies[other];
    }
    return groups->copies[group] / groups->holders[group] >= copies / holders / 2;
}

bool groups_confine_data(const Groups *groups, const ImportedCluster *imported, bool are_named)
{
    double surprise = 0, spanning = 0, expected_spanning = 0, own_copies[MOST_GROUPS] = { 0 };
    EACH_POINTER (imported->data, const ImportedData, data) {
        unsigned copies = 0, shards = data->sizes_bytes->len;
        for (unsigned copy = 0; copy < data->placement->len; copy++)
            copies += group_of_copy(groups, data, copy) != NO_GROUP;
        int home = groups_home_of(groups, data);
        /* A lone copy lies in one group wherever it is, but a cold tier may have nothing else. */
        if (copies == 1 && (are_named || is_well_filled(groups, (unsigned)home)))
            own_copies[home]++;
        if (copies < 2)
            continue;
        double chance = chance_of_one_group(groups, MIN(shards, copies), MAX(copies / shards, 1));
        expected_spanning += 1 - chance;
        if (home == NO_GROUP) {
            spanning++;
        } else {
            surprise -= log(chance);
            own_copies[home] += copies;
        }
    }
    /* New nodes that are being filled have few copies, and none of data sets of their own. */
    for (unsigned group = 0; group < groups->count; group++)
        if (own_copies[group] < groups->copies[group] / 2)
            return false;
    return (are_named || surprise >= CONVINCING_SURPRISE) && spanning <= MOST_SPANNING_OF_EXPECTED * expected_spanning;
}

double groups_spread_surprise(const Groups *groups, const ImportedCluster *imported)
{
    double pairs = 0;
    EACH_POINTER (imported->data, const ImportedData, data) {
        unsigned most = (data->copies + groups->count - 1) / groups->count;
        for (unsigned first = 0; first < data->placement->len; first += data->copies) {
            unsigned held[MOST_GROUPS] = { 0 }, copies = 0;
            for (unsigned copy = first; copy < first + data->copies; copy++) {
                int group = group_of_copy(groups, data, copy);
                if (group != NO_GROUP && ++held[group] > most)
                    return -1;
                copies += group != NO_GROUP;
            }
            pairs += most == 1 ? copies * (copies - 1.0) / 2 : 0;
        }
    }
    return -pairs * log1p(-chance_of_one_group(groups, 1, 2));
}
