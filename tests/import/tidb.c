/* TiDB as it is deployed. In tests/cases/tidb, pd-evicted is from pd-server 8.5.6 with mock stores, of which each
 * region of table 100 read 4096 bytes a second, and each of table 104 wrote 512. The rest is made up. */
#include "tests/support/program.h"

static void enter_with_dumps(void)
{
    enter_scratch();
    assert_says("cp -r '" SOURCE_DIR "/tests/cases/tidb/'* . && mv deployed/* . && mv pd-evicted real", 0, "");
}

TestSuite(tidb, .init = enter_with_dumps, .fini = leave_scratch, .timeout = 120);

/* Quotes, spaces and line ends aside. A part that starts with ! must be missing. */
static void assert_has(const char *command, const char *const *parts)
{
    g_autofree char *script = g_strdup_printf("{ %s; } >out && tr -d '\" \\n' <out", command);
    g_auto(Ending) ending = shell(script);
    cr_assert_eq(ending.status, 0, "%s: %s", script, ending.err);
    for (; *parts; parts++)
        cr_expect(**parts == '!' ? !strstr(ending.out, *parts + 1) : strstr(ending.out, *parts) != NULL,
                  "%s: not \"%s\" in:\n%.3000s", command, *parts, ending.out);
}
#define HAS(command, ...) assert_has(command, (const char *[]){ __VA_ARGS__, NULL })
#define AND_RUN " -o s.yaml && cat s.yaml && shardsim run s.yaml --json --no-report"
#define WITHOUT_BUNDLE "shardsim import real/store.json real/config.json real/placement-rules.json"

Test(tidb, a_real_cluster_keeps_its_evictions_keyspaces_limits_and_load)
{
    HAS("shardsim import real" AND_RUN, "evict-leader-scheduler.stores:[store-2,store-4]", "!areunderevict-leader",
        "keyspace:raw-0", "keyspace:txn-0", "merge-schedule-limit:8", "enable-cross-table-merge:true", "merges:1,",
        "rebuilds:0,", "!max-merge-region-keys", "store-limit:40remove-peer-limit:15", "!valuenottaken");
    assert_says("awk '/workload:/ { reads += $3; writes += $5 } END { print (reads / 60 / 4096 - 1) ^ 2 < 0.0004, "
                "(writes / 45 / 512 - 1) ^ 2 < 0.0004 }' s.yaml",
                0, "1 1");
    HAS("sed s/540000/200000/ real/config.json | shardsim import -", "max-merge-region-keys:200000");
}

Test(tidb, tiflash_keeps_its_learners_and_a_halt_stops_all)
{
    HAS("shardsim import stores-tiflash.json" AND_RUN, "name:store-4,alive:true,copies:300", ",moves:0,");
    HAS("shardsim import pd-halted" AND_RUN, "halt-scheduling:true", "!region-weight", ",moves:0,");
    HAS("shardsim run s.yaml --json --no-report --set schedule.halt-scheduling=false", "!,moves:0,");
}

Test(tidb, without_the_bundle_the_peers_tell_whether_a_group_overrides)
{
    HAS(WITHOUT_BUNDLE " real/region.json" AND_RUN, "tidb-101overrides", "rebuilds:0,");
    HAS("sed -i -E 's/(\"count\": ?)5/\\12/' real/placement-rules.json;" WITHOUT_BUNDLE " real/region.json" AND_RUN,
        "tidb-101addsto", "rebuilds:0,");
    assert_says(WITHOUT_BUNDLE, 2, "whether the rule group \"tidb-101\" overrides");
    HAS("echo '[{\"id\":\"pd\"},{\"id\":\"tidb-101\",\"index\":40,\"override\":true}]' |" WITHOUT_BUNDLE
        " real/region.json -",
        "placement-rules:[{role:voter,count:2,");
    HAS("sed -i s/tidb-101/TiDB_DDL_101/ real/placement-rules.json;" WITHOUT_BUNDLE " real/region.json",
        "placement-rules:[{role:voter,count:2,");
}

Test(tidb, a_schedulers_own_config_and_the_list_count_before_the_config)
{
    HAS("sed -i 's/\"2\"/\"6\"/' real/evict-leader.json; shardsim import real", "stores:[store-6,store-4]");
    HAS("echo '[\"balance-region-scheduler\", \"balance-leader-scheduler\"]' >real/scheduler.json; shardsim import "
        "real",
        "!evict-leader", "hot-region-schedule-limit:0", "{type:evict-slow-store,disable:true}");
    HAS("echo '{\"schedule\": {\"leader-schedule-limit\": 4, \"schedulers-payload\": {\"evict-leader-scheduler\": "
        "{\"store-id-ranges\": {\"1\": [], \"5\": []}}, \"balance-leader-scheduler\": {\"batch\": 7}}}}' | "
        "shardsim import status-tabs.txt -",
        "stores:[store-1,store-5]", "balance-leader-scheduler.batch:7");
}

Test(tidb, what_is_not_modelled_stops_the_import)
{
    static const char *const cases[][3] = {
        { "config.json", "s/\"majority\"/\"dr-auto-sync\"/", "dr-auto-sync" },
        { "config.json", "/store-limit-version/s/v1/v2/", "store-limit-version" },
        { "config.json", "/enable-witness/s/false/true/", "enable-witness" },
        { "config.json", "/\"affinity-schedule-limit/s/0/4/", "affinity" },
        { "scheduler.json", "s/evict-leader/grant-leader/", "--ignore grant-leader" },
        { "evict-leader.json", "s/\"end-key\": *\"/&dA==/", "range of keys" },
        { "rule-bundle.json", "s/\"count\": *5/\"count\": 17/", "table-101" },
        { "region.json", "s/\"role_name\"/\"is_witness\":true,&/", "witness" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *script =
            g_strdup_printf("cp -rT real v && sed -i '%s' v/%s && shardsim import v", cases[i][1], cases[i][0]);
        assert_says(script, 2, cases[i][2]);
    }
    assert_says("printf '[storage]\\nengine = \"partitioned-raft-kv\"\\n[raftstore]' | shardsim import -", 2,
                "storage.engine");
    HAS("sed -i s/evict-leader/grant-leader/ real/scheduler.json; shardsim import real --ignore grant-leader",
        "doeswithoutgrant-leader");
    HAS("printf '[raftstore]\\nnovelty = 1' | shardsim import -", "withouteffect(1):raftstore.novelty");
}

Test(tidb, paused_schedulers_stop_the_import)
{
    static const char stop[] = "paused-schedulers (balance-region-scheduler is paused)";
    assert_says("echo '[{\"name\":\"balance-region-scheduler\",\"paused_at\":\"2026-01-01T00:00:00Z\","
                "\"resume_at\":\"2026-01-02T00:00:00Z\"}]' | shardsim import real -",
                2, stop);
    assert_says("echo '[\"balance-region-scheduler\"]' >few; shardsim import real few", 2, stop);
    assert_says("shardsim import few real", 2, stop);
    assert_says("{ echo '$ pd-ctl scheduler show --status paused'; cat few; } | shardsim import real/store.json -", 2,
                stop);
    HAS("shardsim import few real real/scheduler.json --ignore paused-schedulers", "leader-schedule-limit:4",
        "stores:[store-2,store-4]");
    HAS("echo '[]' >real/paused.json; shardsim import real real/scheduler.json", "leader-schedule-limit:4");
    assert_says("echo '[\"label-scheduler\"]' | shardsim import real -", 2, "other schedulers than an earlier dump");
}

Test(tidb, tiflash_on_s3_stops_the_import)
{
    assert_says("sed 's/\"tiflash\"}/&, {\"key\": \"engine_role\", \"value\": \"write\"}/' stores-tiflash.json | "
                "shardsim import -",
                2, "tiflash-on-s3 (store 4 is a write node");
    assert_says("sed s/tiflash/tiflash_compute/ status-tabs.txt | shardsim import -", 2, "store 90 is a compute node");
    assert_says("echo '    config: {flash.disaggregated_mode: tiflash_write}' | cat topology.yml - | shardsim import -",
                2, "tiflash-on-s3 (192.0.2.4 has");
    assert_says("sed '/^server_configs/a\\  tiflash: {flash: {disaggregated_mode: tiflash_write}}' topology.yml | "
                "shardsim import -",
                2, "--ignore tiflash-on-s3");
}

Test(tidb, a_topology_gives_the_own_settings_of_pd_and_tiflash_servers)
{
    HAS("sed '/192.0.2.11/a\\    config: {schedule.replica-schedule-limit: 7}' topology.yml >own; shardsim import own",
        "replica-schedule-limit:7", "location-labels:zone,host");
    assert_says("sed '/^pd_servers/a\\  - host: 192.0.2.12' own >two; shardsim import two", 2,
                "pd_servers differ in schedule.replica-schedule-limit");
    HAS("shardsim import two real/config.json", "replica-schedule-limit:64");
    HAS("echo '    config: {storage.main.capacity: [107374182400, 214748364800]}' | cat topology.yml - | shardsim "
        "import -",
        "host:h4}disk:{capacity:300gb}");
    HAS("echo '    config: {storage.main.capacity: [107374182400, 0]}' | cat topology.yml - | shardsim import -",
        "host:h4}disk:{capacity:1024gb}");
}

Test(tidb, any_setting_with_an_effect_marks_a_toml_file)
{
    assert_says("printf '[storage]\\nengine = \"partitioned-raft-kv\"' | shardsim import real -", 2,
                "--ignore storage.engine");
    assert_says("printf '[storage.io-rate-limit]\\nmax-bytes-per-sec = \"50MB\"' | shardsim import real -", 2,
                "--ignore storage.io-rate-limit");
    HAS("printf '[log]\\nlevel = \"info\"\\n[split]\\ndetect-times = 4' | shardsim import -", "split.detect-times:4");
    HAS("printf '[pd-server]\\nkey-type = \"raw\"' | shardsim import -", "enable-cross-table-merge:true");
    assert_says("printf '[log]\\nlevel = \"info\"' | shardsim import -", 2, "not a dump");
}

/* As TiUP's template for several data centres keeps leaders out of the far one. */
Test(tidb, a_store_with_a_long_election_time_out_wins_no_election)
{
    HAS("sed '/192.0.2.3$/{n;s/$/\\n      raftstore: {raft-min-election-timeout-ticks: 1000, "
        "raft-max-election-timeout-ticks: 1020}/}' topology.yml | shardsim import - -o s.yaml &&"
        "printf 'duration: 5m\\nevents: [{at: 1m, fail: {nodes: store-1}}]\\ndata: [{name: t, shards: 30}]' >>s.yaml &&"
        "shardsim run s.yaml --json --no-report --set schedule.leader-schedule-limit=0 | tr -d '\" \\n' | grep -oE "
        "'name:store-[23],[^}]*leaders:[0-9]+' | sed 's/,.*,/,/'",
        "store-2,leaders:20", "store-3,leaders:10");
    assert_says("sed -i s/1020/900/ s.yaml; shardsim run s.yaml --no-report", 2, "on store-3, raft-min-election");
}

#define LABEL_RULE(key)                                                                                                \
    "echo '[{\"id\":\"a\",\"index\":1,\"rule_type\":\"key-range\",\"labels\":[{\"key\":\"" key                         \
    "\",\"value\":\"deny\"}],"                                                                                         \
    "\"data\":[{\"start_key\":\"7480000000000000ff6400000000000000f8\",\"end_key\":"                                   \
    "\"7480000000000000ff6500000000000000f8\"}]}]'"

Test(tidb, region_labels_stop_merges_or_the_import)
{
    HAS(LABEL_RULE("merge_option") "| shardsim import real -" AND_RUN, "merge_option:deny", "merges:0,");
    assert_says(LABEL_RULE("schedule") "| shardsim import real -", 2, "--ignore schedule-deny");
}

/* Prints regions of table 1 with those bytes read, all led by store $1. */
#define REGIONS                                                                                                        \
    "regions() { leader=$1; shift; n=10; for bytes; do n=$((n + 1)); printf "                                          \
    "'{\"id\":%s,\"start_key\":\"7480000000000000FF01000000%s\","                                                      \
    "\"peers\":[{\"store_id\":1},{\"store_id\":2},{\"store_id\":3}],\"leader\":{\"store_id\":%s},\"read_bytes\":%s}"   \
    "\\n' "                                                                                                            \
    "$n $n $leader $bytes; done; };"

Test(tidb, flows_become_rates)
{
    HAS(REGIONS "regions 1 6000 1200 >a; shardsim import a", "reads:120,");
    HAS("printf '[raftstore]\\npd-heartbeat-tick-interval = \"20s\"' | shardsim import a -", "reads:360,");
    HAS("echo '{\"bytes-read-rate\": {\"1\": 150, \"2\": 50}}' | shardsim import a -", "reads:200,");
    /* A new leader's first report is empty, but a steady region's later report is the truth. */
    HAS(REGIONS "regions 2 0 6000 >b; shardsim import a b", "reads:200,");
    HAS(REGIONS "regions 1 0 6000 >b; shardsim import a b", "reads:100,");
    /* Scattered gaps are early reports, and a run of them is a range of cold keys. */
    HAS(REGIONS "regions 1 60 0 60 60 0 60 30 60 60 0 60 60 | shardsim import -", "reads:12,");
    HAS(REGIONS "regions 1 $(yes 60 | head -12) $(yes 0 | head -12) | shardsim import -", "reads:12,");
}

Test(tidb, a_topology_alone_gives_empty_stores)
{
    HAS("shardsim import topology.yml" AND_RUN, "nodes:4,", "location-labels:zone,host", "replica-schedule-limit:32",
        "labels:{zone:east,host:h1}disk:{capacity:500gb}settings:server.snap-io-max-bytes-per-sec:300MiB",
        "labels:{zone:west,host:h2}disk:{capacity:500gb}settings:server.snap-io-max-bytes-per-sec:50MiB",
        "labels:{zone:north,host:h3}", "labels:{engine:tiflash,zone:east,host:h4}");
    HAS("{ echo 'tidb_version: v7.5.1'; echo topology:; sed 's/^/  /' topology.yml; } | shardsim import -", "nodes:4,",
        "region-split-size:96MiB");
    HAS("shardsim import topology.yml tikv.toml --anonymise", "!192.0", "!east", "!secret");
}

Test(tidb, the_files_fill_in_what_the_running_cluster_does_not_say)
{
    HAS("shardsim import status-box.txt topology.yml tikv.toml pd.toml" AND_RUN, "region-split-size:128MiB",
        "concurrent-send-snap-limit:8", "max-peer-down-duration:5m", "leader-schedule-limit:16",
        "replica-schedule-limit:32", "{type:label,disable:false}", "reject-leader.zone:[north]", "capacity:1536gb",
        "bytes-per-sec:50MiB", "!secret", "!formula-version:v1");
    HAS("shardsim import real pd.toml", "leader-schedule-limit:4", "!reject-leader");
    HAS("for n in 1 3; do printf '[server]\\nadvertise-addr = \"192.0.2.%s:20160\"\\nconcurrent-recv-snap-limit = %s' "
        "$n $n >$n.toml; done;"
        "shardsim import status-tabs.txt 1.toml 3.toml",
        "recv-snap-limit:1-name:store-4", "recv-snap-limit:3-name:store-90");
    assert_says("shardsim import 1.toml 3.toml", 2, "differs from another tikv.toml");
}

Test(tidb, the_three_forms_of_the_store_status_give_the_same)
{
    HAS("shardsim import status-box.txt", "nodes:4,", "shards:30,copies:102", "name:store-90", "engine:tiflash");
    assert_says("shardsim import status-box.txt >box && for form in tabs vertical; do "
                "shardsim import status-$form.txt | cmp - box && sed 's/$/\\r/' status-$form.txt | shardsim import - | "
                "cmp - box || exit; "
                "done; echo same",
                0, "same");
    assert_says("for form in box vertical; do sed 's/ /\u00a0/g' status-$form.txt | shardsim import - | cmp - box || "
                "exit; done; echo same",
                0, "same");
    HAS("cat status-tabs.txt pd-halted/config.json | shardsim import -", "nodes:4,", "halt-scheduling:true");
}

Test(tidb, faults_name_their_file_line_and_cause)
{
    assert_says("sed -i 's/\"5m\"/5m/' tikv.toml; shardsim import tikv.toml", 2, "tikv.toml:7:");
    assert_says("sed 's/- host: 192.0.2.3/- hots: a/' topology.yml >t; shardsim import t", 2,
                "t:27:5: each entry of tikv_servers needs a host");
    assert_says("shardsim import real topology.yml", 2, "another cluster");
    assert_says("shardsim import real/region.json topology.yml", 2, "add the output of pd-ctl store");
    assert_says("head -c -60 status-tabs.txt >cut; shardsim import cut", 2, "cut:5:1: this row has other columns");
    assert_says("head -n 70 status-vertical.txt >cut; shardsim import cut", 2, "only some rows");
    assert_says("sed 's/\\t3000/\\t3.000/' status-tabs.txt | shardsim import -", 2,
                "-:2:1: REGION_SIZE must be a whole");
    assert_says("cut -f 1-4,6- status-tabs.txt | shardsim import -", 2, "lacks LABEL");
}
