/* Regions -> data sets: one for each run of regions that share a TiDB table and their rules. */
#include <math.h>
#include <string.h>

#include "models/import/pd/pd_import.h"
#include "sim/util/units.h"

/* A region with this much load, and many times its table's mean, keeps it for itself. */
#define HOT_BYTES_S MIB
enum { HOT_FACTOR = 4, MOST_HOT_REGIONS = 1000 };

typedef struct {
    PdImport *import;
    GHashTable *name_counts;
    unsigned learners_left_out, hot_regions;
    bool has_load;
} TableDrawing;

uint64_t pd_table_of(const char *key)
{
    if (!g_str_has_prefix(key, TABLE_KEY_START) || strspn(key, "0123456789ABCDEF") < TABLE_KEY_DIGITS)
        return 0;
    char digits[15] = "";
    memcpy(digits, key + 4, 12);
    memcpy(digits + 12, key + 18, 2);
    return g_ascii_strtoull(digits, NULL, 16);
}

static char *next_name(TableDrawing *drawing, uint64_t table)
{
    g_autofree char *stem = table ? g_strdup_printf("table-%" G_GUINT64_FORMAT, table) : g_strdup("keys");
    unsigned count = GPOINTER_TO_UINT(g_hash_table_lookup(drawing->name_counts, stem)) + 1;
    g_hash_table_insert(drawing->name_counts, g_strdup(stem), GUINT_TO_POINTER(count));
    return count == 1 ? g_steal_pointer(&stem) : g_strdup_printf("%s.%u", stem, count);
}

static bool wants_learners(const json_t *rules)
{
    EACH_ELEMENT (rules, rule)
        if (g_strcmp0(json_text_at(rule, "role"), "learner") == 0)
            return true;
    return false;
}

static void place_region(TableDrawing *drawing, ImportedData *data, const PdRegion *region, bool keeps_learners)
{
    double bytes = region->size_mib * MIB;
    g_array_append_val(data->sizes_bytes, bytes);
    if (!region->is_synthetic)
        g_array_append_val(data->region_ids, region->id);
    for (uint32_t i = 0; i < region->peer_count; i++) {
        const PdPeer *peer = &g_array_index(drawing->import->peers, PdPeer, region->first_peer + i);
        if (peer->is_learner && !keeps_learners) {
            drawing->learners_left_out++;
        } else if (peer->store->node != IMPORTED_NO_NODE) {
            g_array_append_val(data->placement, peer->store->node);
            peer->store->placed_bytes += bytes;
            peer->store->led_bytes += i == 0 ? bytes : 0;
            peer->store->placed_leaders += i == 0;
        }
    }
    while (data->placement->len < data->sizes_bytes->len * data->copies)
        g_array_append_vals(data->placement, &(int){ IMPORTED_NO_NODE }, 1);
}

static void draw_load(TableDrawing *drawing, ImportedData *data, const PdRegion *regions, guint count)
{
    double total = 0, reads = 0, writes = 0;
    for (guint i = 0; i < count; i++)
        total += regions[i].flows[PD_READS] + regions[i].flows[PD_WRITES];
    for (guint i = 0; i < count; i++) {
        const PdRegion *region = &regions[i];
        if (region->flows[PD_READS] + region->flows[PD_WRITES] >= fmax(HOT_BYTES_S, HOT_FACTOR * total / count) &&
            drawing->hot_regions < MOST_HOT_REGIONS) {
            drawing->hot_regions++;
            json_array_append_new(drawing->import->imported->events,
                                  json_pack("{s:i, s:{s:s, s:[i], s:f, s:f}}", "at", 0, "hot_keys", "data", data->name,
                                            "shards", (int)i, "reads", round(region->flows[PD_READS]), "writes",
                                            round(region->flows[PD_WRITES])));
        } else {
            reads += region->flows[PD_READS];
            writes += region->flows[PD_WRITES];
        }
    }
    drawing->has_load |= total >= 1;
    if (reads + writes >= 1)
        json_object_update_new(
            data->workload, json_pack("{s:f, s:f, s:i}", "reads", round(reads), "writes", round(writes), "growth", 0));
}

static void draw_table(TableDrawing *drawing, const PdRegion *regions, guint count, json_t *given_rules)
{
    g_autoptr(json_t) rules = given_rules ? json_incref(given_rules) : pd_infer_rules(drawing->import, regions, count);
    uint32_t width = 0;
    for (guint i = 0; i < count; i++)
        width = MAX(width, regions[i].peer_count);
    g_autofree char *name = next_name(drawing, pd_table_of(regions->start_key));
    ImportedData *data = imported_add_data(drawing->import->imported, name, width);
    data->rules_give_copies = true;
    data->remark = regions->is_synthetic ? "invented" : NULL;
    json_object_set(data->settings, "placement-rules", rules);
    if (regions->keyspace)
        json_object_set_new(data->settings, "keyspace", json_string(regions->keyspace));
    if (regions->denies_merges)
        json_object_set_new(data->settings, "merge_option", json_string("deny"));
    bool keeps_learners = wants_learners(rules);
    for (guint i = 0; i < count; i++)
        place_region(drawing, data, &regions[i], keeps_learners);
    draw_load(drawing, data, regions, count);
}

static bool go_together(const PdImport *import, const PdRegion *first, const PdRegion *next)
{
    return pd_table_of(next->start_key) == pd_table_of(first->start_key) && first->is_synthetic == next->is_synthetic &&
           first->keyspace == next->keyspace &&
           (!(first->stands_apart || next->stands_apart) ||
            (first->peer_count == next->peer_count && pd_count_voters(import, first) == pd_count_voters(import, next)));
}

void pd_draw_tables(PdImport *import)
{
    g_autoptr(GHashTable) name_counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    TableDrawing drawing = { import, .name_counts = name_counts };
    const PdRegion *regions = (const PdRegion *)import->regions->data;
    for (guint first = 0, end = 0; first < import->regions->len;) {
        const char *until = NULL;
        g_autoptr(json_t) rules = pd_rules_at(import, regions[first].start_key, &until);
        while (end < import->regions->len && (!*until || strcmp(regions[end].start_key, until) < 0))
            end++;
        for (guint next = first; first < end; first = next) {
            while (next < end && go_together(import, &regions[first], &regions[next]))
                next++;
            draw_table(&drawing, regions + first, next - first, rules);
        }
    }
    if (drawing.learners_left_out > 0)
        imported_fact(import->imported, "learners that no rule asks for, left out: %u", drawing.learners_left_out);
    if (drawing.has_load)
        imported_assume(import->imported,
                        "the flows of the last heartbeat took %g s and go on, evenly within a table and "
                        "without growth",
                        import->heartbeat_s);
    if (drawing.hot_regions > 0)
        imported_assume(import->imported, "the load of a hot region is on one key, which no split divides (%u)",
                        drawing.hot_regions);
}
