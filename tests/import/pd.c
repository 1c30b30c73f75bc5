/* PD's dumps, alone and together. tests/cases/pd-dump is made up, in the shapes that pd-ctl prints. */
#include "tests/support/program.h"

static void enter_with_dumps(void)
{
    enter_scratch();
    assert_says("cp -r '" SOURCE_DIR "/tests/cases/pd-dump' pd", 0, "");
}

TestSuite(pd_import, .init = enter_with_dumps, .fini = leave_scratch, .timeout = 120);

static void assert_has(const char *script, const char *const *parts)
{
    g_auto(Ending) ending = shell(script);
    cr_assert_eq(ending.status, 0, "%s: %s", script, ending.err);
    for (; *parts; parts++)
        cr_expect(strstr(ending.out, *parts), "no \"%s\" in:\n%s", *parts, ending.out);
}
#define HAS(script, ...) assert_has(script, (const char *[]){ __VA_ARGS__, NULL })
/* Spelling aside. */
#define BARE " | tr -d '\" \\n'"

Test(pd_import, all_four_together)
{
    HAS("shardsim import pd" BARE, "nodes:6,datasets:3,shards:4,copies:14", "regionscores(v2)agree",
        "schedule.leader-schedule-limit:8", "schedule.store-limit:30", "schedule.store-limit:200",
        "schedule.hot-region-schedule-limit:0", "evict-leader-scheduler.stores:[store-5]", "region-split-size:96MiB",
        "leader-weight:2", "drain:{nodes:[store-7]}", "fail:{nodes:[store-8]}", "compression:0.5", "writes:104858",
        "-name:table-42shards:2shard_size:[209715200,314572800]", "{role:learner,count:1,label_constraints",
        "-[store-5,store-1,store-4,store-90]-[store-7,store-4,store-5,store-90]-name:table-43");
    HAS("shardsim import pd -o s.yaml && shardsim run s.yaml --no-report --json --set duration=1s" BARE,
        "name:store-1,alive:true,copies:3", "disk_used:25769803776");
}

Test(pd_import, each_alone_runs)
{
    assert_says("for dump in pd/*; do shardsim import $dump -o s.yaml && shardsim run s.yaml --no-report "
                "--set duration=1m || exit; done",
                0, "");
    HAS("shardsim import pd/region.json" BARE, "storeswithnothingbutlearnersareTiFlash(1)",
        "-[store-5,store-1,store-4,store-90]");
    HAS("sed s/tiflash/tikv/ pd/store.json | shardsim import - pd/region.json" BARE,
        "learnersthatnoruleasksfor,leftout:2", "-[store-5,store-1,store-4]");
}

Test(pd_import, regions_are_invented_to_fit_the_stores)
{
    HAS("s() { printf "
        "'{\"store\":{\"id\":%s,\"labels\":[{\"key\":\"zone\",\"value\":\"%s\"}]},\"status\":{\"capacity\":"
        "\"500 GiB\",\"available\":\"400 GiB\",\"region_count\":%s,\"leader_count\":%s,\"region_size\":%s}}' $@; };"
        "echo \"{\\\"count\\\":4,\\\"stores\\\":[$(s 1 a 90 60 9000),$(s 2 b 90 30 9000),$(s 3 c 30 0 6000),"
        "$(s 4 c 60 0 3000)]}\" >stores; shardsim import stores -o s.yaml; grep -e '- \\[store' s.yaml >rows;"
        "for part in 1 3 4; do grep -c store-$part rows; done | xargs echo peers; echo leads $(grep -c '\\[store-1' "
        "rows);"
        "echo same zone $(grep store-3 rows | grep -c store-4); grep -A2 'name: keys' s.yaml",
        "peers 90 30 60\n", "leads 60\n", "same zone 0\n", "# invented", "shard_size: [");
}

Test(pd_import, a_score_that_differs_is_reported)
{
    HAS("sed -i '/\"id\": 4,/s/\"region_score\": [0-9.]*/\"region_score\": 5000/' pd/store.json; shardsim import "
        "pd" BARE,
        "differfromthedump'sbyover2%on1of6stores;mostonstore-4", "5000inthedump");
    HAS("sed -i -E 's/\"region_score\": [0-9.]*(, \"region_size\": ([0-9]*))/\"region_score\": \\2\\1/' pd/store.json;"
        "shardsim import pd/store.json" BARE,
        "regionscores(v1)agree", "region-score-formula-version:v1");
}

Test(pd_import, a_scan_in_several_documents_gives_the_same)
{
    assert_says(
        "shardsim import pd >whole; { echo '» region scan'; sed '3s/,$/]}\\n{\"regions\":[/' pd/region.json; } |"
        "sed 's/$/\\r/' >scan; mv scan pd/region.json; shardsim import pd | cmp - whole && echo same",
        0, "same");
}

Test(pd_import, an_overriding_group_replaces_the_default_rule)
{
    HAS("echo "
        "'[{\"group_id\":\"x\",\"group_index\":9,\"group_override\":true,\"rules\":[{\"group_id\":\"x\",\"id\":\"r\","
        "\"start_key\":\"7480000000000000ff2b\",\"end_key\":\"\",\"role\":\"voter\",\"count\":5}]}]' >pd/bundle;"
        "shardsim import pd" BARE,
        "placement-rules:[{role:voter,count:5}]placement:-[store-4,store-1,store-7]");
}

Test(pd_import, an_old_config_gets_todays_names)
{
    HAS("echo '{\"leader-schedule-limit\":4,\"disable-make-up-replica\":\"true\",\"store-balance-rate\":20}' |"
        "shardsim import -" BARE,
        "schedule.enable-make-up-replica:false", "schedule.store-limit:20", "formula-version:v1");
}

Test(pd_import, anonymised_it_has_no_address_or_label_value)
{
    assert_says("shardsim import pd --anonymise -o s.yaml && ! grep -E '192[.]0|east|west|north' s.yaml && cat s.yaml",
                0, "tiflash");
}

Test(pd_import, faults_name_their_cause)
{
    assert_says("head -c 900 pd/region.json >cut; shardsim import cut", 2, "truncated");
    assert_says("head -n 3 pd/region.json >cut; shardsim import cut", 2, "cut:4:1: the file is truncated");
    assert_says("echo 'Failed to get store: [500] not bootstrapped' >reply; shardsim import reply", 2, "error reply");
    assert_says("sed 's/\"store_id\": /&77/g' pd/region.json >other; shardsim import pd/store.json other", 2,
                "another cluster than pd/store.json");
    assert_says("sed s/192.0.2/198.51.100/ pd/store.json >other; shardsim import pd other", 2, "another address");
    assert_says("sed 's/\"store_id\": 7/\"store_id\": 1/' pd/region.json >twice; shardsim import twice", 2,
                "twice:2:1: this region has two peers on one store");
    assert_says("sed s/1TiB/big/ pd/store.json >bad; shardsim import bad", 2, "store 1: status/capacity is not a size");
}

Test(pd_import, other_keys_and_spellings_give_the_same)
{
    static const char *const edits[] = {
        "'1s/{/{\"Note\": \"a-b {\", /; $s/]}/], \"more\": {\"a\": {}}}/' v/region.json",
        "-e '1d;$d' -e 's/,$//; s/{\"id\": \\([0-9]*\\), \\(.*\\)}/{\\2, \"id\": \\1}/' v/region.json",
        "'s/\"role\": 1, //; s/, \"is_learner\": true//' v/region.json",
        "'s/Offline/offline/; s/Down/DOWN/; s/Tombstone/tombstone/' v/store.json",
        "'s/: true/: \"true\"/' v/config.json",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(edits); i++) {
        g_autofree char *script = g_strdup_printf("cp -rT pd v && sed -i %s && ! diff -rq pd v && shardsim import pd "
                                                  ">whole && shardsim import v | cmp - whole && echo same",
                                                  edits[i]);
        assert_says(script, 0, "same");
    }
}

Test(pd_import, a_value_that_cannot_be_read_is_named)
{
    static const char *const cases[][2] = { { "region_count", "store" },
                                            { "leader_weight", "store" },
                                            { "approximate_size", "region" },
                                            { "add-peer", "config" },
                                            { "index", "rules" } };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *script = g_strdup_printf(
            "sed -E 's/(\"%s\": )([0-9]+)/\\1\"\\2,5\"/' pd/%s.json | shardsim import -", cases[i][0], cases[i][1]);
        assert_says(script, 2, cases[i][0]);
    }
    HAS("sed s/Offline/Leaving/ pd/store.json | shardsim import -", "state_name is missing or unknown are up (1)");
}

Test(pd_import, an_excerpt_of_the_config_gives_its_limits_and_no_formula)
{
    HAS("echo '{\"schedule\": {\"store-limit\": {\"1\": {\"add-peer\": 40}}}}' >part; shardsim import pd/store.json "
        "part" BARE,
        "schedule.store-limit:40", "regionscores(v2)agree");
}
