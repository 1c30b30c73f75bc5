/* The dumps of a real cluster, against what was true of it. */
#include "models/import/import.h"
#include "models/import/source/dump.h"
#include "tests/support/program.h"

#define DUMPS SOURCE_DIR "/tests/cases/dumps/"

TestSuite(recorded, .init = enter_scratch, .fini = leave_scratch);

typedef struct {
    const char *file;
    double size_error;
    bool has_shards, has_zones;
} Witness;

static void check_node(const ImportedCluster *imported, unsigned index, const json_t *truth, const Witness *witness)
{
    const ImportedNode *node = imported->nodes->pdata[index];
    double copies = 0, primaries = 0, bytes = 0;
    for (unsigned i = 0; i < imported->data->len; i++) {
        const ImportedData *data = imported->data->pdata[i];
        for (unsigned copy = 0; copy < data->placement->len; copy++)
            if (g_array_index(data->placement, int, copy) == (int)index) {
                copies++;
                primaries += copy % data->copies == 0;
                bytes += g_array_index(data->sizes_bytes, double, copy / data->copies);
            }
    }
    const json_t *own = json_object_get(json_at(truth, "nodes"), node->name);
    if (!own) {
        cr_assert_str_eq(node->name, "manager");
        cr_assert(copies == 0 && json_array_size(node->roles) == 1);
        cr_assert_not(g_str_has_prefix(json_string_value(json_array_get(node->roles, 0)), "data"));
        return;
    }
    cr_assert_eq(copies, json_number_at(own, "copies"), "%s: %s", witness->file, node->name);
    cr_assert(!witness->has_shards || primaries == json_number_at(own, "primaries"));
    cr_assert(fabs(bytes / json_number_at(own, "shard_bytes") - 1) <= witness->size_error, "%s: %s has %.0f bytes",
              witness->file, node->name, bytes);
    cr_assert(!witness->has_zones || g_strcmp0(json_text_at(node->labels, "zone"), json_text_at(own, "zone")) == 0);
}

static void check_against_truth(const char *folder, const Witness *witness)
{
    g_autofree char *path = g_strconcat(DUMPS, folder, "/", witness->file, NULL);
    g_autofree char *truth_path = g_strconcat(DUMPS, folder, "/truth.json", NULL);
    g_autoptr(json_t) truth = json_load_file(truth_path, 0, NULL);
    g_autoptr(ImportedCluster) imported = imported_new();
    g_autoptr(GError) error = NULL;
    cr_assert(import_read((const char *[]){ path, NULL }, &(SourceOptions){ 0 }, imported, &error), "%s",
              error->message);
    cr_assert_eq(imported->nodes->len, json_object_size(json_at(truth, "nodes")) + witness->has_zones);
    for (unsigned i = 0; i < imported->nodes->len; i++)
        check_node(imported, i, truth, witness);
    if (!witness->has_shards)
        return;
    cr_assert_eq(imported->data->len, json_number_at(truth, "indices"));
    g_autofree char *counts = g_strdup_printf(
        "relocating: %.0f (imported at their source), initialising: 0 (imported as null), unassigned: 0",
        json_number_at(truth, "relocating"));
    cr_assert_str_eq(imported->facts->pdata[0], counts);
}

Test(recorded, each_folder_and_each_list_of_shards_agrees_with_the_truth)
{
    static const Witness witnesses[] = {
        { "", 1e-4, true, true },
        { "cat_shards.json", 1e-4, true, false },
        { "cat_shards.txt", 0.005, true, false },
        { "cat_shards_v.txt", 0.005, true, false },
        { "cluster_state.json", INFINITY, true, true },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(witnesses); i++) {
        check_against_truth("green", &witnesses[i]);
        check_against_truth("relocating", &witnesses[i]);
    }
}

Test(recorded, invented_shards_fit_the_allocation_table)
{
    check_against_truth("green", &(Witness){ "cat_allocation_v.txt", 0.02, false, false });
    check_against_truth("green", &(Witness){ "cat_allocation.json", 0.02, false, false });
}

#define RUN " && shardsim run s.yaml --no-report --set 'expect=[outcome == settled, moves == "

Test(recorded, the_green_cluster_rests_and_the_other_finishes_its_drain)
{
    assert_says("shardsim import '" DUMPS "green' -o s.yaml" RUN "0, rebuilds == 0]'", 0, "Wrote s.yaml");
    assert_says("shardsim import '" DUMPS "relocating' -o s.yaml" RUN "4]'", 0, "Wrote s.yaml");
    assert_says("shardsim import '" DUMPS "relocating' --anonymise -o s.yaml" RUN
                "4]' && ! grep -E 'data-|logs|orders|users|127' s.yaml",
                0, "Wrote s.yaml");
}

Test(recorded, an_archive_gives_what_its_folder_gives)
{
    assert_says("cp -r '" DUMPS
                "green' . && shardsim import green > folder.yaml && cmake -E tar cf g.zip --format=zip green && "
                "tar czf g.tgz green && shardsim import g.zip | cmp - folder.yaml && shardsim import g.tgz 2>&1 "
                ">t.yaml && cmp t.yaml folder.yaml",
                0, "skipped g.tgz/green/truth.json");
    assert_says("head -c 9000 g.zip > cut.zip && shardsim import cut.zip", 2, "truncated");
}

Test(recorded, damaged_and_foreign_files_are_named_as_such)
{
    assert_says("cp '" DUMPS "green'/* . && head -c 1000 cat_shards.json | shardsim import -", 2, "truncated");
    assert_says("head -c 90000 stats_shards.json | shardsim import -", 2, "truncated");
    assert_says("head -c -2 cat_shards.txt | shardsim import -", 2, "truncated");
    assert_says("head -c -20 cat_shards_v.txt | shardsim import -", 2, "truncated");
    assert_says("sed '$d' cat_shards.txt | shardsim import -", 2, "shard 1 of users lacks a row");
    assert_says("cat cat_shards.txt cat_shards.txt | shardsim import -", 2, "two primaries");
    assert_says("sed s/data-/es-/ cat_shards.txt | shardsim import - cat_allocation.json", 2, "two different clusters");
    assert_says("sed s/recording/other/ nodes.json | shardsim import - cluster_state.json", 2, "cluster name");
    assert_says("echo '{\"error\":{\"reason\":\"no permissions\"},\"status\":403}' | shardsim import -", 2,
                "error reply, not a dump: no permissions");
    assert_says("echo '<title>502 Bad Gateway</title>' | shardsim import -", 2,
                "error reply, not a dump: 502 Bad Gateway");
}

Test(recorded, the_output_replaces_only_what_import_wrote)
{
    assert_says("cp '" DUMPS "green/cat_shards.txt' t && shardsim import t -o loss.yaml", 2, "--force");
    assert_says("shardsim import t -o s.yaml && shardsim import t -o s.yaml && head -1 loss.yaml", 0, "name: loss");
    assert_says("mkdir d && cp '" DUMPS
                "green'/* d && shardsim import d -o d/s.yaml && shardsim import d -o d/s.yaml 2>&1",
                0, "skipped d/s.yaml");
    assert_says("echo 'seed: 2' >> s.yaml && shardsim import t -o s.yaml", 2, "edited since");
    assert_says("ulimit -f 1; shardsim import t -o s.yaml --force", 2, "s.yaml: nothing was written");
    assert_says("tail -1 s.yaml; echo s.yaml*", 0, "seed: 2\ns.yaml\n");
    assert_says("ln -s s.yaml link && shardsim import t -o link --force && test -L link && ! grep seed s.yaml", 0,
                "Wrote link");
}
