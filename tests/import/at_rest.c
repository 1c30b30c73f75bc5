/* Random clusters come to rest in the model. Whichever of their dumps are imported, the scenario moves nothing, and has
 * the dumps' counts. SHARDSIM_SEEDS=N tries that many. */
#include "models/cluster/run.h"
#include "models/import/import.h"
#include "models/import/table/json_values.h"
#include "models/systems.h"
#include "sim/util/units.h"
#include "tests/support/program.h"

TestSuite(at_rest, .init = enter_scratch, .fini = leave_scratch);

enum { MOST_DATA = 24, USUAL_SEEDS = 24 };

/* What the record of a run does not tell. */
typedef struct {
    GRand *random;
    const char *system;
    GString *yaml;
    json_t *settings, *index_settings;
    unsigned data_count, shards[MOST_DATA], copies[MOST_DATA], size_mib[MOST_DATA];
    unsigned tikv_stores; /* those after them are TiFlash */
    bool has_weights;
    Record *record;
} Origin;

static Origin origin_start(unsigned seed)
{
    return (Origin){ g_rand_new_with_seed(seed), .yaml = g_string_new(NULL), .settings = json_object(),
                     .index_settings = json_object() };
}

static void origin_clear(Origin *origin)
{
    g_rand_free(origin->random);
    g_string_free(origin->yaml, TRUE);
    json_decref(origin->settings);
    json_decref(origin->index_settings);
    record_free(origin->record);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Origin, origin_clear)

static unsigned between(Origin *origin, int least, int most)
{
    return (unsigned)g_rand_int_range(origin->random, least, most + 1);
}

static bool one_in(Origin *origin, int times)
{
    return between(origin, 1, times) == 1;
}

static unsigned seed_count(void)
{
    const char *asked = g_getenv("SHARDSIM_SEEDS");
    return asked ? (unsigned)g_ascii_strtoull(asked, NULL, 10) : USUAL_SEEDS;
}

static void append_json(GString *out, const char *before, const json_t *json, const char *after)
{
    g_autofree char *text = json_dumps(json, 0);
    g_string_append_printf(out, "%s%s%s", before, text, after);
}

static void save_json(const char *name, json_t *json)
{
    cr_assert_eq(json_dump_file(json, name, 0), 0);
    json_decref(json);
}

static Record *run_text(const char *yaml, unsigned seed)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Scenario) scenario =
        scenario_parse(yaml, strlen(yaml), "scenario", &(ScenarioOptions){ .systems = systems }, &error);
    Record *record =
        scenario ? run_scenario(scenario, &(RunOptions){ .seed = seed, .keep_history = true }, &error) : NULL;
    cr_assert(record, "%s in:\n%s", error->message, yaml);
    return record;
}

static const RecordNode *node_of(const Record *record, unsigned node)
{
    return &g_array_index(record->nodes, RecordNode, node);
}

static const NodeSample *end_of(const Record *record, unsigned node)
{
    return &g_array_index(record->samples, Sample, record->samples->len - 1).nodes[node];
}

/* The leader first. */
static GArray *holders_of(const Record *record, unsigned data, unsigned shard)
{
    GArray *nodes = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (guint i = 0; i < record->placement->len; i++) {
        const RecordCopy *copy = &g_array_index(record->placement, RecordCopy, i);
        if (copy->data == data && copy->shard == shard)
            g_array_insert_vals(nodes, copy->leader ? 0 : nodes->len, &copy->node, 1);
    }
    return nodes;
}

static void check_import(const Origin *origin, unsigned seed, const char *files)
{
    g_auto(GStrv) inputs = g_strsplit(files, " ", -1);
    g_autoptr(ImportedCluster) imported = imported_new();
    g_autoptr(GError) error = NULL;
    imported->system = origin->system;
    cr_assert(import_read((const char *const *)inputs, &(SourceOptions){ 0 }, imported, &error), "seed %u, %s: %s",
              seed, files, error->message);
    g_autofree char *yaml = imported_to_yaml(imported, systems);
    g_autoptr(Record) run = run_text(yaml, seed + 1);
    const Totals *totals = &run->totals;
    g_autoptr(GString) faults = g_string_new(NULL);
    if (totals->moves + totals->rebuilds + totals->leader_transfers + totals->splits + totals->merges > 0)
        g_string_append_printf(faults, " it moves (%s);",
                               run->moves->len > 0 ? g_array_index(run->moves, RecordMove, 0).reason : "in place");
    if (totals->unassigned_copies != origin->record->totals.unassigned_copies && !g_str_equal(origin->system, "pd"))
        g_string_append(faults, " other copies are unassigned;");
    for (unsigned node = 0; node < origin->record->nodes->len; node++) {
        const NodeSample *before = end_of(origin->record, node), *after = &(NodeSample){ 0 };
        for (unsigned twin = 0; twin < run->nodes->len; twin++)
            after =
                g_str_equal(node_of(run, twin)->name, node_of(origin->record, node)->name) ? end_of(run, twin) : after;
        bool has_leaders = strstr(files, "shards") || strstr(files, "regions");
        if (after->copies != before->copies || (has_leaders && after->leaders != before->leaders))
            g_string_append_printf(faults, " %s has other counts;", node_of(origin->record, node)->name);
    }
    cr_expect(faults->len == 0, "seed %u, %s:%s\nThe cluster:\n%s\nThe import:\n%.3000s", seed, files, faults->str,
              origin->yaml->str, yaml);
}

static void draw_elastic(Origin *origin)
{
    static const char *const names[] = { "opensearch-2", "opensearch-3", "elasticsearch-7", "elasticsearch-8" };
    origin->system = names[between(origin, 0, 3)];
    unsigned tiers = between(origin, 1, 3), zones = between(origin, 2, 3), nodes = 0;
    g_string_printf(origin->yaml, "system: %s\nnodes:\n", origin->system);
    for (unsigned tier = 0; tier < tiers; tier++) {
        unsigned disk_tib = between(origin, 2, 4);
        for (unsigned count = between(origin, 3, 5); count > 0; count--, nodes++)
            g_string_append_printf(origin->yaml,
                                   "  - {name: n%u, labels: {box: t%u, zone: z%u}, disk: {capacity: %utb}}\n", nodes,
                                   tier, nodes % zones, disk_tib);
    }
    if (one_in(origin, 2))
        json_object_set_new(origin->settings, "cluster.routing.allocation.awareness.attributes", json_string("zone"));
    if (one_in(origin, 4))
        json_object_set_new(origin->settings, "cluster.routing.allocation.exclude._name", json_string("n1"));
    if (one_in(origin, 4))
        json_object_set_new(origin->settings, "cluster.routing.allocation.balance.threshold", json_string("4"));
    append_json(origin->yaml, "settings: ", origin->settings, "\ndata:\n");
    bool has_limits = one_in(origin, 3);
    origin->data_count = between(origin, 3, MOST_DATA);
    for (unsigned i = 0; i < origin->data_count; i++) {
        origin->shards[i] = between(origin, 1, 3);
        origin->copies[i] = one_in(origin, 5) ? between(origin, 1, 4) : 2;
        origin->size_mib[i] = between(origin, 100, 20000);
        g_autofree char *name = g_strdup_printf("i%u", i);
        json_t *settings = json_object();
        if (tiers > 1 && !one_in(origin, 12))
            json_object_set_new(settings, "index.routing.allocation.require.box",
                                json_sprintf("t%u", between(origin, 0, (int)tiers - 1)));
        if (has_limits && origin->shards[i] < 3 && one_in(origin, 3))
            json_object_set_new(settings, "index.routing.allocation.total_shards_per_node", json_string("1"));
        g_string_append_printf(origin->yaml, "  - {name: %s, shards: %u, copies: %u, shard_size: %umb, ", name,
                               origin->shards[i], origin->copies[i], origin->size_mib[i]);
        append_json(origin->yaml, "settings: ", settings, "}\n");
        json_object_set_new(settings, "index.number_of_shards", json_sprintf("%u", origin->shards[i]));
        json_object_set_new(origin->index_settings, name, json_pack("{s:o}", "settings", settings));
    }
}

static void dump_elastic(const Origin *origin)
{
    const Record *record = origin->record;
    g_autoptr(GString) shards = g_string_new(NULL);
    for (unsigned i = 0; i < origin->data_count; i++)
        for (unsigned shard = 0; shard < origin->shards[i]; shard++) {
            g_autoptr(GArray) nodes = holders_of(record, i, shard);
            for (unsigned copy = 0; copy < origin->copies[i]; copy++) {
                g_string_append_printf(shards, "i%u %u %c ", i, shard, copy == 0 ? 'p' : 'r');
                if (copy < nodes->len)
                    g_string_append_printf(shards, "STARTED 9 %umb 192.0.2.%u n%u\n", origin->size_mib[i],
                                           g_array_index(nodes, uint32_t, copy), g_array_index(nodes, uint32_t, copy));
                else
                    g_string_append(shards, "UNASSIGNED\n");
            }
        }
    g_autoptr(GString) allocation = g_string_new(NULL);
    g_autoptr(GString) attributes = g_string_new("node attr value\n");
    for (unsigned node = 0; node < record->nodes->len; node++) {
        double used = end_of(record, node)->disk_used_bytes, total = node_of(record, node)->disk_capacity_bytes;
        g_string_append_printf(allocation, "%u %.0fb %.0fb %.0fb %.0fb %.0f 192.0.2.%u 192.0.2.%u n%u\n",
                               end_of(record, node)->copies, used, used, total - used, total, 100 * used / total, node,
                               node, node);
        const GArray *labels = node_of(record, node)->labels;
        for (guint i = 0; i < labels->len; i++)
            g_string_append_printf(attributes, "n%u %s %s\n", node, g_array_index(labels, Label, i).key,
                                   g_array_index(labels, Label, i).value);
    }
    if (record->totals.unassigned_copies > 0)
        g_string_append_printf(allocation, "%" G_GUINT64_FORMAT " UNASSIGNED\n", record->totals.unassigned_copies);
    cr_assert(g_file_set_contents("shards", shards->str, -1, NULL) &&
              g_file_set_contents("allocation", allocation->str, -1, NULL) &&
              g_file_set_contents("attributes", attributes->str, -1, NULL));
    save_json("cluster", json_pack("{s:O, s:{}}", "persistent", origin->settings, "transient"));
    save_json("indices", json_incref(origin->index_settings));
}

static void draw_pd(Origin *origin)
{
    origin->system = "pd";
    unsigned replicas = one_in(origin, 3) ? 5 : 3, stores = replicas + between(origin, 0, 4), node = 0;
    unsigned zones = between(origin, 2, 4), flashes = one_in(origin, 3) ? between(origin, 1, 2) : 0;
    bool has_weights = origin->has_weights = one_in(origin, 3);
    g_string_assign(origin->yaml, "system: pd\nnodes:\n");
    for (; node < stores + flashes; node++)
        g_string_append_printf(origin->yaml,
                               "  - {name: store-%u, labels: {zone: z%u%s}, disk: {capacity: %utb}, "
                               "settings: {region-weight: %u, leader-weight: %u}}\n",
                               node + 1, node % zones, node < stores ? "" : ", engine: tiflash", between(origin, 1, 2),
                               has_weights && node == 0 ? 2 : 1, has_weights && node == 1 ? 3 : 1);
    json_object_set_new(origin->settings, "replication", json_pack("{s:i}", "max-replicas", replicas));
    json_object_set_new(json_object_get(origin->settings, "replication"), "location-labels",
                        json_string(one_in(origin, 2) ? "zone" : ""));
    bool merges = !one_in(origin, 4);
    json_object_set_new(origin->settings, "schedule",
                        json_pack("{s:i, s:i, s:s, s:i}", "leader-schedule-limit", 4, "merge-schedule-limit",
                                  merges ? 8 : 0, "region-score-formula-version", "v2", "tolerant-size-ratio",
                                  one_in(origin, 4) ? 20 : 0));
    g_autoptr(json_t) settings = json_copy(origin->settings);
    if (one_in(origin, 3))
        json_object_set_new(settings, "schedulers.evict-leader-scheduler.stores", json_string("store-3"));
    append_json(origin->yaml, "settings: ", settings, "\ndata:\n");
    origin->data_count = between(origin, 1, 4);
    for (unsigned i = 0; i < origin->data_count; i++) {
        origin->shards[i] = between(origin, 20, 60);
        origin->size_mib[i] = between(origin, merges ? 60 : 10, 200);
        g_string_append_printf(origin->yaml, "  - {name: t%u, shards: %u, shard_size: %umb", i, origin->shards[i],
                               origin->size_mib[i]);
        if (flashes > 0 && i == 0)
            g_string_append_printf(origin->yaml,
                                   ", settings: {placement-rules: [{role: voter, count: %u, location_labels: [%s]}, "
                                   "{role: learner, count: 1, label_constraints: [{key: engine, op: in, values: "
                                   "[tiflash]}]}]}",
                                   replicas, json_text_at(origin->settings, "replication/location-labels"));
        g_string_append(origin->yaml, "}\n");
    }
    origin->tikv_stores = stores;
}

static json_t *dump_regions(const Origin *origin, double *store_mib)
{
    json_t *regions = json_array();
    for (unsigned i = 0; i < origin->data_count; i++)
        for (unsigned shard = 0; shard < origin->shards[i]; shard++) {
            g_autoptr(GArray) nodes = holders_of(origin->record, i, shard);
            json_t *peers = json_array();
            for (guint k = 0; k < nodes->len; k++) {
                uint32_t node = g_array_index(nodes, uint32_t, k);
                store_mib[node] += origin->size_mib[i];
                json_array_append_new(peers, json_pack("{s:i, s:s}", "store_id", node + 1, "role_name",
                                                       node < origin->tikv_stores ? "Voter" : "Learner"));
            }
            json_array_append_new(
                regions, json_pack("{s:I, s:o, s:o, s:O, s:i}", "id", (json_int_t)json_array_size(regions) + 1,
                                   "start_key", json_sprintf("7480000000000000FF%02X5F72%04X", i + 1, shard), "peers",
                                   peers, "leader", json_array_get(peers, 0), "approximate_size", origin->size_mib[i]));
        }
    return regions;
}

static void dump_pd(const Origin *origin)
{
    const Record *record = origin->record;
    g_autofree double *store_mib = g_new0(double, record->nodes->len);
    save_json("regions", json_pack("{s:o}", "regions", dump_regions(origin, store_mib)));
    json_t *stores = json_array();
    for (unsigned node = 0; node < record->nodes->len; node++) {
        json_t *labels = json_array();
        const GArray *own = node_of(record, node)->labels;
        for (guint i = 0; i < own->len; i++)
            json_array_append_new(labels, json_pack("{s:s, s:s}", "key", g_array_index(own, Label, i).key, "value",
                                                    g_array_index(own, Label, i).value));
        const NodeSample *end = end_of(record, node);
        double total = node_of(record, node)->disk_capacity_bytes;
        json_array_append_new(stores,
                              json_pack("{s:{s:i, s:o, s:s}, s:{s:o, s:o, s:i, s:i, s:i, s:i, s:i}}", "store", "id",
                                        node + 1, "labels", labels, "state_name", "Up", "status", "capacity",
                                        json_sprintf("%.4gTiB", total / TIB), "available",
                                        json_sprintf("%.4gTiB", (total - end->disk_used_bytes) / TIB), "region_count",
                                        end->copies, "leader_count", end->leaders, "region_size", (int)store_mib[node],
                                        "region_weight", origin->has_weights && node == 0 ? 2 : 1, "leader_weight",
                                        origin->has_weights && node == 1 ? 3 : 1));
    }
    save_json("stores", json_pack("{s:I, s:o}", "count", (json_int_t)json_array_size(stores), "stores", stores));
    save_json("config", json_incref(origin->settings));
}

static void check_clusters(void (*draw)(Origin *), void (*dump)(const Origin *), const char *const *choices)
{
    unsigned checked = 0;
    for (unsigned seed = 1; seed <= seed_count(); seed++) {
        g_auto(Origin) origin = origin_start(seed);
        draw(&origin);
        origin.record = run_text(origin.yaml->str, seed);
        const Totals *totals = &origin.record->totals;
        if (totals->outcome > OUTCOME_STUCK || totals->merges + totals->splits > 0)
            continue;
        checked++;
        dump(&origin);
        for (const char *const *files = choices; *files; files++)
            check_import(&origin, seed, *files);
    }
    cr_assert_geq(checked, seed_count() * 3 / 4, "too few clusters came to rest");
}

Test(at_rest, elasticsearch_and_opensearch)
{
    check_clusters(draw_elastic, dump_elastic,
                   (const char *const[]){ "allocation", "allocation attributes", "allocation cluster",
                                          "allocation attributes cluster", "shards", "shards allocation",
                                          "shards allocation attributes", "shards cluster indices",
                                          "shards allocation attributes cluster indices", NULL });
}

Test(at_rest, pd)
{
    check_clusters(
        draw_pd, dump_pd,
        (const char *const[]){ "stores", "stores config", "regions", "stores regions", "stores regions config", NULL });
}
