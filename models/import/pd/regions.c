/* `pd-ctl region`, parsed one region at a time so that only the file's text has to fit in memory. */
#include <math.h>
#include <string.h>

#include "models/import/pd/pd_import.h"
#include "models/import/unmodelled.h"
#include "sim/util/each.h"

/* Of the regions that the stores lead. Splits and merges between two dumps account for the rest. */
#define WHOLE_SHARE 0.95

enum { HEAD_BYTES = 1 << 14, LEARNER_ROLE = 1 };

typedef enum { FORM_OTHER, FORM_LIST, FORM_BARE } Form;

/* Ends the walk at the first key that tells the form. */
static bool look_for_form(const Dump *dump, const char *key, const char **at, void *form, GError **error)
{
    bool is_list = dump_peek(dump, at) == '[' || dump_peek(dump, at) == 'n';
    if (is_list && g_str_equal(key, "regions"))
        *(Form *)form = FORM_LIST;
    else if (is_list && g_str_equal(key, "peers"))
        *(Form *)form = FORM_BARE;
    return *(Form *)form == FORM_OTHER && dump_skip_value(dump, at, error);
}

static Form form_at(const char *at, const char *end)
{
    Form form = FORM_OTHER;
    Dump head = { .name = "", .text = at, .length = MIN((size_t)(end - at), HEAD_BYTES) };
    dump_each_member(&head, &at, look_for_form, &form, NULL);
    return form;
}

bool pd_knows_regions(const Dump *dump)
{
    return dump->json_start && form_at(dump->json_start, dump->text + dump->length) != FORM_OTHER;
}

const char *pd_keep_key(PdImport *import, const char *key)
{
    char *kept = g_string_chunk_insert(import->keys, key ? key : "");
    for (char *digit = kept; *digit; digit++)
        *digit = g_ascii_toupper(*digit);
    return kept;
}

static void count_peer(const json_t *json, const PdPeer *peer)
{
    const json_t *down = json_object_get(json, "down_peers"), *pending = json_object_get(json, "pending_peers");
    EACH_ELEMENT (down, listed)
        peer->store->down_peers += json_id_at(listed, "peer/store_id") == peer->store->id;
    EACH_ELEMENT (pending, listed)
        peer->store->has_pending_peer |= json_id_at(listed, "store_id") == peer->store->id;
    ++*(peer->is_learner ? &peer->store->learners : &peer->store->voters);
}

/* The cause of a fault, or NULL. */
static const char *add_peers(PdImport *import, const json_t *json, PdRegion *region)
{
    const json_t *list = json_object_get(json, "peers");
    uint64_t leader = json_id_at(json, "leader/store_id");
    if (json_array_size(list) == 0 || json_array_size(list) > SCENARIO_MAX_COPIES)
        return "must have 1 to 16 peers";
    region->peer_count = (uint32_t)json_array_size(list);
    g_array_set_size(import->peers, region->first_peer + region->peer_count);
    PdPeer *peers = &g_array_index(import->peers, PdPeer, region->first_peer);
    for (uint32_t i = 0; i < region->peer_count; i++) {
        const json_t *entry = json_array_get(list, i);
        uint64_t store = json_id_at(entry, "store_id");
        if (store == 0)
            return "has a peer without a store_id";
        if (json_true_at(entry, "is_witness"))
            unmodelled_add(import->imported, "witness", "region %" G_GUINT64_FORMAT " has a peer without data",
                           region->id);
        PdPeer peer = { pd_store(import, store), json_true_at(entry, "is_learner") ||
                                                     json_is_word_at(entry, "role_name", "Learner") ||
                                                     json_id_at(entry, "role") == LEARNER_ROLE };
        for (uint32_t earlier = 0; earlier < i; earlier++)
            if (peers[earlier].store == peer.store)
                return "has two peers on one store";
        count_peer(json, &peer);
        peer.store->has_leader |= store == leader;
        import->is_copying |= json_id_at(entry, "role") > LEARNER_ROLE; /* a joint change is under way */
        if (store == leader)
            memmove(peers + 1, peers, i * sizeof *peers);
        peers[store == leader ? 0 : i] = peer;
    }
    import->leaderless += leader == 0;
    return g_tree_nnodes(import->stores_by_id) > SCENARIO_MAX_NODES ? "takes the stores past the limit of 100000"
                                                                    : NULL;
}

static bool read_region(const Dump *dump, const char **at, void *state, GError **error)
{
    PdImport *import = state;
    const char *start = *at;
    g_autoptr(json_t) json = dump_parse_json(dump, at, error);
    if (!json)
        return false;
    static const char *const numbers[] = { "id", "approximate_size", "read_bytes", "written_bytes", "leader/store_id",
                                           NULL };
    const char *odd = json_find_non_amount(json, numbers);
    if (odd)
        return source_location_fail(dump_location(dump, start), error, "this region's %s " NOT_AN_AMOUNT, odd);
    PdRegion region = {
        .id = json_id_at(json, "id"),
        .start_key = pd_keep_key(import, json_string_value(json_object_get(json, "start_key"))),
        .first_peer = import->peers->len,
        .size_mib = fmax(json_number_at(json, "approximate_size"), 0),
        .flows = { fmax(json_number_at(json, "read_bytes"), 0), fmax(json_number_at(json, "written_bytes"), 0) },
        .epoch = json_id_at(json, "epoch/version") + json_id_at(json, "epoch/conf_ver"),
    };
    const char *fault = region.id == 0 ? "has no whole number as its id" : add_peers(import, json, &region);
    g_array_append_val(import->regions, region);
    return !fault || source_location_fail(dump_location(dump, start), error, "this region %s", fault);
}

static bool read_wrapper_member(const Dump *dump, const char *key, const char **at, void *import, GError **error)
{
    return g_str_equal(key, "regions") && dump_peek(dump, at) == '['
               ? dump_each_item(dump, at, read_region, import, error)
               : dump_skip_value(dump, at, error);
}

/* The part of a key that tells its table, or "" if it is of none. */
static void copy_table_key(const Dump *dump, const char *at, char key[TABLE_KEY_DIGITS + 1])
{
    const char *end = dump->text + dump->length;
    while (at < end && strchr(" :\"", *at))
        at++;
    bool has_table = end - at >= TABLE_KEY_DIGITS && memcmp(at, TABLE_KEY_START, strlen(TABLE_KEY_START)) == 0;
    memcpy(key, at, has_table ? TABLE_KEY_DIGITS : 0);
}

bool pd_check_region_count(const Dump *dump, GError **error)
{
    static const char start[] = "start_key\"";
    g_autoptr(GHashTable) tables = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    PlacedCounts counts = { 0 };
    for (const char *at = dump->text; imported_can_place(counts) && (at = dump_find(dump, at, start)); at++) {
        char key[TABLE_KEY_DIGITS + 1] = "";
        copy_table_key(dump, at + strlen(start), key);
        if (!g_hash_table_contains(tables, key))
            g_hash_table_add(tables, g_strdup(key));
        counts = (PlacedCounts){ g_hash_table_size(tables), counts.shards + 1, counts.shards + 1 };
    }
    /* A region names its leader's store twice. */
    if (imported_can_place(counts))
        counts.copies = (double)dump_count(dump, "store_id\"", G_MAXINT) - counts.shards;
    return imported_check_placed(counts, dump->name, error);
}

bool pd_read_regions(void *state, const Dump *dump, GError **error)
{
    PdImport *import = state;
    if (!import->region_file)
        import->region_file = imported_keep(import->imported, dump->name);
    const char *at = dump->json_start;
    return form_at(at, dump->text + dump->length) == FORM_LIST
               ? dump_each_member(dump, &at, read_wrapper_member, import, error)
               : read_region(dump, &at, import, error);
}

static int compare_keys(const void *a, const void *b)
{
    return strcmp(((const PdRegion *)a)->start_key, ((const PdRegion *)b)->start_key);
}

void pd_sort_regions(PdImport *import)
{
    g_array_sort(import->regions, compare_keys);
}

static const PdStore *leader_of(const PdImport *import, const PdRegion *region)
{
    return g_array_index(import->peers, PdPeer, region->first_peer).store;
}

void pd_tally_regions(PdImport *import)
{
    PdRegion *regions = (PdRegion *)import->regions->data;
    g_autoptr(GHashTable) seen = g_hash_table_new(g_int64_hash, g_int64_equal);
    guint kept = 0, unsized = 0;
    for (guint i = 0; i < import->regions->len; i++) {
        PdRegion *earlier = g_hash_table_lookup(seen, &regions[i].id);
        if (earlier) {
            pd_take_second_report(earlier, &regions[i], leader_of(import, earlier) == leader_of(import, &regions[i]));
            continue;
        }
        regions[kept] = regions[i];
        unsized += regions[kept].size_mib == 0;
        regions[kept].size_mib = fmax(regions[kept].size_mib, 1);
        g_hash_table_insert(seen, &regions[kept].id, &regions[kept]);
        kept++;
    }
    if (kept < import->regions->len)
        imported_fact(import->imported, "regions listed again, and taken once: %u", import->regions->len - kept);
    if (unsized > 0)
        imported_assume(import->imported, "regions that report no size are empty (%u)", unsized);
    if (import->leaderless > 0)
        imported_assume(import->imported,
                        "regions without a leader are led by their first peer (%" G_GUINT64_FORMAT ")",
                        import->leaderless);
    g_array_set_size(import->regions, kept);

    double listed = 0;
    EACH_POINTER (import->stores, PdStore, store)
        listed += fmax(store->leader_count, 0);
    import->lacks_regions = kept == 0 || kept < WHOLE_SHARE * listed;
}
