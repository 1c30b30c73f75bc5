/* The keys that no merge crosses: the bounds of keyspaces, and of the ranges in PD's region labels. */
#include "models/import/pd/pd_import.h"
#include "models/import/unmodelled.h"
#include "sim/util/each.h"

/* A keyspace starts at "r" or "x" and its id in three bytes, padded to a group of eight. */
#define BOUND_PADDING "00000000FB"
enum { BOUND_PREFIX_DIGITS = 8, MOST_LABELLED_RANGES = 20000 };

static bool is_keyspace_bound(const char *key)
{
    return (g_str_has_prefix(key, "72") || g_str_has_prefix(key, "78")) &&
           strspn(key, "0123456789ABCDEF") >= BOUND_PREFIX_DIGITS &&
           g_str_equal(key + BOUND_PREFIX_DIGITS, BOUND_PADDING);
}

bool pd_knows_region_labels(const Dump *dump)
{
    const json_t *first = json_is_array(dump->json) ? json_array_get(dump->json, 0) : dump->json;
    return json_at(first, "rule_type") && json_at(first, "labels");
}

static bool read_label_rule(PdImport *import, const Dump *dump, const json_t *rule, GError **error)
{
    bool denies_merges = false;
    EACH_ELEMENT (json_at(rule, "labels"), label) {
        bool denies = json_is_word_at(label, "value", "deny");
        if (denies && json_is_word_at(label, "key", "schedule"))
            unmodelled_add(import->imported, "schedule-deny",
                           "%s has the region label schedule=deny, as jobs that load data set it", dump->name);
        denies_merges |= denies && json_is_word_at(label, "key", "merge_option");
    }
    EACH_ELEMENT (json_at(rule, "data"), range) {
        PdLabelledRange kept = { pd_keep_key(import, json_text_at(range, "start_key")),
                                 pd_keep_key(import, json_text_at(range, "end_key")), json_number_at(rule, "index"),
                                 denies_merges, denies_merges };
        EACH_ELEMENT (json_at(rule, "labels"), label)
            kept.sets_merge_option |= json_is_word_at(label, "key", "merge_option");
        g_array_append_val(import->labelled_ranges, kept);
    }
    return import->labelled_ranges->len <= MOST_LABELLED_RANGES ||
           input_error(dump->name, error, "more than the limit of %d labelled ranges", MOST_LABELLED_RANGES);
}

bool pd_read_region_labels(void *state, const Dump *dump, GError **error)
{
    EACH_ELEMENT (dump->json, rule)
        if (!read_label_rule(state, dump, rule, error))
            return false;
    return json_is_array(dump->json) || read_label_rule(state, dump, dump->json, error);
}

/* Of the labels that cover the key, the one with the highest index counts. */
static bool denies_merges_at(const PdImport *import, const char *key)
{
    const PdLabelledRange *highest = NULL;
    EACH_ITEM (import->labelled_ranges, const PdLabelledRange, range)
        if (range->sets_merge_option && strcmp(range->start_key, key) <= 0 &&
            (!*range->end_key || strcmp(key, range->end_key) < 0) && (!highest || range->index > highest->index))
            highest = range;
    return highest && highest->denies_merges;
}

static const char *name_range(PdImport *import, const char *start_key, unsigned number)
{
    if (!is_keyspace_bound(start_key))
        return arena_printf(import->arena, "range-%u", number);
    char id[BOUND_PREFIX_DIGITS - 1] = "";
    memcpy(id, start_key + 2, sizeof id - 1);
    return arena_printf(import->arena, "%s-%" G_GUINT64_FORMAT, start_key[1] == '2' ? "raw" : "txn",
                        g_ascii_strtoull(id, NULL, 16));
}

void pd_mark_keyspaces(PdImport *import)
{
    g_autoptr(GHashTable) bounds = g_hash_table_new(g_str_hash, g_str_equal);
    EACH_ITEM (import->labelled_ranges, const PdLabelledRange, range) {
        g_hash_table_add(bounds, (char *)range->start_key);
        g_hash_table_add(bounds, (char *)range->end_key);
    }
    PdRegion *regions = (PdRegion *)import->regions->data;
    guint count = import->regions->len;
    for (guint first = 0, end = 0, number = 1; first < count; first = end, number++) {
        for (end = first + 1; end < count; end++) {
            const char *key = regions[end].start_key;
            if (*key && (is_keyspace_bound(key) || g_hash_table_contains(bounds, key)))
                break;
        }
        /* The range in which TiDB's own tables start needs no name. */
        bool is_plain = strcmp(regions[first].start_key, TABLE_KEY_START) < 0 &&
                        (end == count || strcmp(regions[end].start_key, TABLE_KEY_START) > 0);
        const char *name =
            is_plain || end - first == count ? NULL : name_range(import, regions[first].start_key, number);
        bool denies_merges = denies_merges_at(import, regions[first].start_key);
        for (guint i = first; i < end; i++) {
            regions[i].keyspace = name;
            regions[i].denies_merges = denies_merges;
        }
    }
}
