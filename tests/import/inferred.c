/* What import infers from dumps that leave something out, and what a what-if on such a scenario then counts. */
#include "tests/support/program.h"

TestSuite(inferred, .init = enter_scratch, .fini = leave_scratch);

/* `node NAME COPIES USED_GB TOTAL_GB` is a row of _cat/allocation. `indices PREFIX COUNT NODE NODE` is the rows of
 * _cat/shards for that many indices of one shard, and `listed PREFIX COUNT HEALTH SIZE` those of _cat/indices. `store
 * ID PEERS LEADERS [STATE [MORE_STATUS [LABELS]]]` is an item for `stores`, and `regions TABLE COUNT STORE...` is that
 * many of `pd-ctl region`. */
static const char helpers[] =
    "node() { echo $2 $3gb $3gb $(($4 - $3))gb $4gb $((100 * $3 / $4)) 192.0.2.1 192.0.2.1 $1; };"
    "indices() { for i in $(seq $2); do echo $1$i 0 p STARTED 9 1gb 192.0.2.1 $3; "
    "  if [ $4 = - ]; then echo $1$i 0 r UNASSIGNED; else echo $1$i 0 r STARTED 9 1gb 192.0.2.1 $4; fi; done; };"
    "listed() { seq -f \"$3 open $1%.0f Qx7mN2pLRt-aB9cD4eF6_w 1 1 9 0 $4 $4\" $2; };"
    "store() { printf '{\"store\": {\"id\": %s, \"state_name\": \"%s\", \"labels\": [%s]}, \"status\": "
    "{%s\"capacity\": "
    "  \"1TiB\", \"available\": \"900GiB\", \"region_count\": %s, \"leader_count\": %s, \"region_size\": %s}}\\n' "
    "  $1 ${4:-Up} \"$6\" \"$5\" $2 $3 $(($2 * 100)); };"
    "stores() { echo \"{\\\"count\\\": 1, \\\"stores\\\": [$(paste -sd,)]}\"; };"
    "regions() { t=$1; n=$2; shift 2; for i in $(seq $n); do s=$1; shift; set -- \"$@\" $s; "
    "  printf '{\"id\": %s, \"start_key\": \"7480000000000000FF0%s5F%04d\", \"approximate_size\": %s, \"peers\": [%s], "
    "  \"leader\": {\"store_id\": %s}}\\n' $((t * 1000 + i)) $t $i ${size:-100} "
    "  \"$(printf '{\"store_id\": %s}\\n' \"$@\" | paste -sd,)\" $1; done; };";

/* `dumps` prints one, or writes files whose names start with "dump". */
static void assert_assumes(const char *dumps, const char *assumption)
{
    g_autofree char *script = g_strdup_printf(
        "%s rm -f dump* s.yaml; { %s; } > made; [ -s made ] && mv made dump; shardsim import dump* -o s.yaml 2>&1",
        helpers, dumps);
    assert_says(script, 0, assumption);
}

static void assert_then(const char *events, const char *expectations)
{
    g_autofree char *script = g_strdup_printf("printf 'include: s.yaml\\nevents: [%s]\\nexpect: [%s]\\n' > w.yaml && "
                                              "shardsim run w.yaml --no-report && echo held",
                                              events, expectations);
    assert_says(script, 0, "held");
}

#define STILL "moves == 0, rebuilds == 0, leader_transfers == 0, splits == 0, merges == 0"
#define FAIL(nodes) "{at: 1m, fail: {nodes: " nodes "}}"

Test(inferred, tiers_from_each_clue_of_the_allocation_table)
{
    assert_assumes("node hot-1 40 300 1000; node hot-2 40 300 1000; node warm-1 40 300 1000; node warm-2 40 300 1000",
                   "tiers (hot: 2, warm: 2), going by the nodes' names");
    assert_assumes("for n in a b c; do node $n 20 300 1000; done; for n in d e f; do node $n 80 300 1000; done",
                   "going by the nodes' counts of copies");
    assert_assumes("for n in a b c; do node $n 40 300 1000; done; for n in d e f; do node $n 52 900 8000; done",
                   "going by the sizes of the disks");
    assert_then("", STILL);
    assert_then(FAIL("a"), "moves == 0, rebuilds == 40, nodes.b.copies == 60, nodes.d.copies == 52");
    assert_then("{at: 1m, add_nodes: {name: g, like: d}}", "moves == 39, nodes.a.copies == 40");
}

Test(inferred, unlike_disks_are_no_tiers_if_they_hold_alike_or_the_small_ones_are_full)
{
    assert_assumes("node a 40 300 1000; node b 40 300 1000; node c 40 300 8000; node d 41 300 8000", "invented");
    assert_says("! grep tier s.yaml && echo none", 0, "none");
    assert_assumes("node a 40 860 1000; node b 40 860 1000; node c 90 2000 8000; node d 90 2000 8000", "invented");
    assert_says("! grep tier s.yaml && echo none", 0, "none");
}

Test(inferred, tiers_from_where_the_indices_lie)
{
    assert_assumes("indices new 6 a b; indices old 20 c d; indices .system 1 a c", "which nodes share indices");
    assert_then("", STILL);
    assert_then(FAIL("a"), "outcome == stuck, unassigned_copies == 6");
    /* As on a cluster's first day. */
    assert_assumes("indices x 10 a b; indices y 10 c d", "nodes: 4");
    assert_then(FAIL("a"), "outcome == settled, rebuilds == 10");
}

Test(inferred, a_filters_label_is_on_the_nodes_that_hold_its_indices)
{
    assert_assumes("indices i 1 a b; indices j 1 b c; indices k 1 d e; f() { echo \"\\\"$1\\\": {\\\"settings\\\": "
                   "{\\\"index.number_of_shards\\\": \\\"1\\\", \\\"index.routing.allocation.require.box\\\": "
                   "\\\"$2\\\"}}\"; }; echo \"{$(f i1 hot), $(f j1 hot), $(f k1 warm)}\" > dump2",
                   "each node has the box that the filters ask");
    assert_then(FAIL("a"), "rebuilds == 1, nodes.c.copies == 2");
    assert_says("shardsim import dump2 -o s.yaml 2>&1", 0, "3 filters of indices are left out");
    assert_then("", "unassigned_copies == 0");
}

Test(inferred, awareness_from_labels_and_zones_from_awareness)
{
    static const char shards[] = "for p in 'a c' 'a d' 'b c' 'b d'; do indices $(echo $p | tr -d ' ') 5 $p; done; ";
    g_autofree char *labelled =
        g_strconcat(shards, "printf 'node attr value\\na zone x\\nb zone x\\nc zone y\\nd zone y\\n' > dump2", NULL);
    assert_assumes(labelled, "awareness.attributes is zone");
    assert_then(FAIL("a"), "rebuilds == 10, nodes.b.copies == 20");
    g_autofree char *aware = g_strconcat(
        shards, "echo '{\"persistent\": {\"cluster.routing.allocation.awareness.attributes\": \"zone\"}}' > dump2",
        NULL);
    assert_assumes(aware, "the nodes have 2 values of zone");
    assert_then(FAIL("a"), "rebuilds == 10, nodes.b.copies == 20");
}

Test(inferred, an_empty_node_is_excluded_and_a_full_one_has_a_higher_watermark)
{
    assert_assumes("node a 20 300 1000; node b 20 300 1000; node c 20 300 1000; node d 0 0 1000", "such as d");
    assert_then("{at: 1m, set: {settings: {cluster.routing.allocation.exclude._name: a}}}",
                "moves == 20, nodes.d.copies == 0");
    assert_assumes("node a 30 930 1000; for n in b c d; do node $n 30 600 1000; done", "the high watermark is 94%");
    assert_then("", STILL);
}

#define UNEVEN "indices w 20 a b; indices x 6 a c; indices y 6 b d; indices z 3 c d; "

Test(inferred, a_spread_that_nothing_explains_stays_out_of_a_what_if)
{
    static const char *const systems[] = { "opensearch-2", "elasticsearch-8" };
    for (size_t i = 0; i < G_N_ELEMENTS(systems); i++) {
        assert_assumes(UNEVEN ":", "counts as balanced (model.start.balanced)");
        g_autofree char *choose = g_strdup_printf("sed -i 's/^system: .*/system: %s/' s.yaml", systems[i]);
        assert_says(choose, 0, "");
        assert_then("", STILL ", nodes.a.copies == 26");
        assert_then(FAIL("c"), "moves == 0, rebuilds == 9");
        assert_then("{at: 1m, drain: {nodes: c}}", "moves == 9");
        assert_then("{at: 1m, fail: {nodes: c, for: 3h}}", "rebuilds == 9, moves == 9, nodes.c.copies == 9");
        assert_then("{at: 1m, add_nodes: {name: e}}", "nodes.e.copies >= 14, nodes.c.copies == 9");
        assert_then("{at: 1m, set: {settings: {model.start.balanced: false}}}", "nodes.a.copies <= 18");
    }
    assert_says("echo 'events: [" FAIL("c") "]' >> s.yaml && shardsim run s.yaml --no-report --set "
                                            "'expect=[moves == 0, rebuilds == 9]'",
                0, "");
}

Test(inferred, unassigned_copies_stay_so_unless_the_cluster_is_recovering)
{
    assert_assumes("node a 30 60 500; node b 30 60 500; echo 12 UNASSIGNED", "copies: 72");
    assert_then("", STILL ", unassigned_copies == 12");
    assert_assumes("for n in a b c d; do node $n 30 60 500; done; echo 12 UNASSIGNED", "unassigned copies stay so");
    assert_then("", STILL ", unassigned_copies == 12");
#define YELLOW "indices x 2 a b; indices y 2 b c; indices z 2 c a; indices u 2 a -; "
    assert_assumes(YELLOW ":", "unassigned copies stay so");
    assert_then("", STILL ", unassigned_copies == 2");
    assert_then(FAIL("b"), "rebuilds == 4, unassigned_copies == 2");
    assert_assumes("indices x 2 a b; echo red 0 p UNASSIGNED; echo red 0 r UNASSIGNED", "unassigned copies stay so");
    assert_then("", STILL ", unassigned_copies == 2, unavailable_time == null");
    assert_assumes("indices x 2 a b; echo red 0 p UNASSIGNED", "unassigned copies stay so");
    assert_then("", STILL ", unassigned_copies == 1");
    assert_assumes(YELLOW "echo v 0 p STARTED 9 1gb 192.0.2.1 b; echo v 0 r INITIALIZING 192.0.2.1 c",
                   "initialising: 1");
    assert_then("", "rebuilds == 3, unassigned_copies == 0");
}

Test(inferred, a_cluster_that_is_relocating_goes_on)
{
    assert_assumes(UNEVEN "echo v 0 p RELOCATING 9 1gb 192.0.2.1 a '->' 192.0.2.2 Qx7mN2pLRt-aB9cD4eF6_w c",
                   "relocating: 1");
    assert_then("", "nodes.a.copies <= 19");
    assert_assumes("cat '" SOURCE_DIR "/tests/cases/dumps/relocating/cat_shards.txt'", "such as data-2");
    assert_then("", "moves == 4, nodes.data-2.copies == 0");
}

Test(inferred, a_cluster_past_the_default_limit_on_shards_has_raised_it)
{
    assert_assumes("node a 1200 60 500; node b 1200 60 500", "cluster.max_shards_per_node is 2000");
    assert_then("{at: 1m, create_data: {name: new}}", "refused == 0, nodes.a.copies == 1201");
}

Test(inferred, replicas_from_the_stores_counts)
{
    assert_assumes("for i in 1 2 3 4 5; do store $i 60 12; done | stores", "max-replicas is 5");
    assert_then("", STILL ", nodes.store-1.leaders == 12");
    assert_assumes("for i in 1 2 3 4 5; do store $i 70 20; done | stores", "tables with more voters");
    assert_then("", STILL ", nodes.store-1.copies == 70");
    assert_assumes("for i in 1 2 3 4 5; do store $i 56 20; done | stores", "a rule that no store meets (20)");
    assert_then("", STILL ", unassigned_copies == 20");
}

#define HEARD(day) "'\"last_heartbeat_ts\": \"2026-03-" day "T14:00:00.123456789+08:00\",'"

Test(inferred, an_offline_store_is_dead_if_its_heartbeat_is_old)
{
#define THREE_UP "for i in 1 2 3; do store $i 70 30 Up " HEARD("10") "; done; "
    assert_assumes("{ " THREE_UP "store 4 60 0 Offline " HEARD("01") "; } | stores", "down or silent fail");
    assert_then("", "rebuilds == 60, moves == 0");
    assert_assumes("{ " THREE_UP "store 4 60 0 Offline " HEARD("10") "; } | stores", "offline stores are deleted");
    assert_then("", "rebuilds == 0, moves == 60");
    assert_assumes("{ for i in 1 2 3; do store $i 90 30; done; store 4 0 0 Down; } | stores",
                   "without a peer, left out: 1");
    assert_then("", STILL);
    assert_assumes(
        "regions 1 30 1 2 3 | sed 's/\"leader\".*/\"leader\": {\"store_id\": 1}, \"down_peers\": [{\"peer\": "
        "{\"store_id\": 3}}]}/'; regions 2 30 1 2 4",
        "down or silent fail at time 0");
    assert_then("", "rebuilds == 30");
}

Test(inferred, uneven_stores_get_weights_unless_one_is_new)
{
    assert_assumes("{ store 1 270 90; store 2 270 150; store 3 240 60; store 4 120 0; } | stores", "region-weight");
    assert_says("grep -c 'leader-weight at which\\|under evict-leader (1)' s.yaml", 0, "2");
    assert_then("", STILL ", nodes.store-4.copies == 120");
    assert_then(FAIL("store-4"), "rebuilds == 120, moves == 0");
    assert_then("{at: 1m, add_nodes: {name: new}}", "nodes.new.copies > 150");
    assert_assumes("{ for i in 1 2 3; do store $i 90 30 Up '\"uptime\": \"100h0m1.5s\",'; done; "
                   "store 4 0 0 Up '\"uptime\": \"2m3.5s\",'; } | stores",
                   "nodes: 4");
    assert_then("", "nodes.store-4.copies > 50");
}

#define LABEL(key, value) "Up '' '{\"key\": \"" key "\", \"value\": \"'" value "'\"}'"

Test(inferred, zones_tiflash_and_rejected_leaders_from_the_stores_labels)
{
#define ZONES                                                                                                          \
    "{ store 1 60 30 " LABEL("zone", "a") "; store 2 60 30 " LABEL("zone", "b") "; store 3 30 0 " LABEL(               \
        "zone", "c") "; store 4 30 0 " LABEL("zone", "c") "; store 5 20 0 " LABEL("engine", "tiflash") "; } | stores"
    assert_assumes(ZONES, "location-labels is zone");
    assert_then("", STILL ", nodes.store-5.copies == 20");
    assert_assumes(ZONES "; echo '{\"reject-leader\": [{\"key\": \"zone\", \"value\": \"c\"}]}' > dump2", "TiFlash");
    assert_says("! grep evict s.yaml && grep reject s.yaml", 0, "label-property.reject-leader.zone: [c]");
    assert_then("", STILL);
}

Test(inferred, tables_on_stores_of_one_label_stay_there)
{
    assert_assumes(
        "regions 1 20 1 2 3; regions 2 90 4 5 6; { for i in 1 2 3; do store $i 20 7 " LABEL(
            "disk", "ssd") "; done; "
                           "for i in 4 5 6; do store $i 90 30 " LABEL("disk", "hdd") "; done; } | stores > dump2",
        "stores of one disk");
    assert_then(FAIL("store-1"), "moves == 0, unassigned_copies == 20");
}

Test(inferred, the_flows_of_one_heartbeat_move_no_hot_region)
{
    assert_assumes("regions 1 60 1 2 3 | sed '1~6s/^{/{\"read_bytes\": 400000000, /'",
                   "would otherwise move hot regions");
    assert_then("", STILL);
}

Test(inferred, regions_keep_their_sizes)
{
    assert_assumes("size=5 regions 1 30 1 2 3", "merge-schedule-limit is 0");
    assert_then("", STILL);
    assert_assumes("size=900 regions 1 30 1 2 3", "region-max-size");
    assert_then("", STILL);
    assert_assumes("size=9000 regions 1 30 1 2 3 | sed 's/^{/{\"read_bytes\": 2400000000, /'", "split.qps-threshold");
    assert_then("", STILL);
}

Test(inferred, a_tier_may_be_one_node)
{
    assert_assumes("node hot-1 40 300 1000; node hot-2 40 300 1000; node cold-1 100 900 8000; echo 5 UNASSIGNED",
                   "tiers (cold: 1, hot: 2)");
    assert_then(FAIL("hot-1"), "rebuilds == 0, lost_shards == 0, unassigned_copies == 45");
    assert_assumes("indices a 3 hot-1 hot-2; indices b 30 cold-1 - | grep STARTED", "tiers (cold: 1, hot: 2)");
    assert_then("{at: 1m, add_nodes: {name: new, like: hot-1}}", "moves == 2, nodes.cold-1.copies == 30");
    assert_assumes("indices x 10 a b; indices y 60 c - | grep STARTED", "the nodes form tiers");
    assert_then(FAIL("a"), "rebuilds == 0");
}

#define FOUR_NODES "{ for n in a b c d; do node $n 40 80 1000; done; } > dump2; "

Test(inferred, a_part_of_the_shards_is_made_up_to_the_nodes_counts)
{
    assert_assumes(FOUR_NODES "indices x 4 a b; indices y 1 c -; echo 3 UNASSIGNED >> dump2",
                   "only a part of the copies");
    assert_then("", STILL ", unassigned_copies == 3, nodes.a.copies == 40, nodes.d.copies == 40");
    assert_assumes(FOUR_NODES "indices x 4 a b", "only a part of the copies");
    assert_then(FAIL("a"), "rebuilds == 40, rebuilt_bytes > 79gb, rebuilt_bytes <= 80gb");
    assert_assumes("{ for n in 1 2; do node hot-$n 10 80 1000; node warm-$n 50 80 1000; done; } > dump2; "
                   "indices x 1 hot-1 hot-2",
                   "tiers (hot: 2, warm: 2)");
    assert_then(FAIL("hot-1"), "rebuilds == 0, unassigned_copies == 10");
    /* As from two moments. */
    assert_assumes(FOUR_NODES "indices x 39 a b; indices y 40 c d", "copies: 158");
}

Test(inferred, sizes_without_a_unit_must_agree_with_the_other_table)
{
    assert_says("printf 'x 0 p STARTED 9 10485760 192.0.2.1 a\\n1 10gb 11gb 89gb 100gb 11 192.0.2.1 192.0.2.1 a\\n' > "
                "dump; shardsim import dump",
                2, "are not bytes");
    assert_says("shardsim import dump --bytes kb", 0, "shard_size: 10");
}

Test(inferred, indices_without_their_shards_keep_the_nodes_counts_and_their_health)
{
    assert_assumes("for n in 1 2; do node hot-$n 10 10 100; node warm-$n 30 300 1000; done > dump2; "
                   "listed new 10 green 1gb; listed old 30 green 10gb",
                   "tiers (hot: 2, warm: 2)");
    assert_then("", STILL ", nodes.hot-1.copies == 10, nodes.warm-2.copies == 30, nodes.hot-2.disk_used == 10gb");
    assert_assumes("{ for n in a b c; do node $n 9 10 100; done; echo 3 UNASSIGNED; } > dump2; "
                   "listed x 12 green 1gb; listed y 3 yellow 1gb",
                   "copies: 30");
    assert_then("", STILL ", unassigned_copies == 3, nodes.a.copies == 9");
    assert_then("{at: 1m, delete_data: {data: y*}}", "unassigned_copies == 0");
    assert_assumes(FOUR_NODES "listed x 12 green 1gb", "only a part of the copies");
    assert_then("", STILL ", nodes.a.copies == 40");
    assert_assumes("listed x 5 yellow 1gb", "too few for the indices that are not green");
    assert_then("", "unassigned_copies == 5");
}

Test(inferred, an_index_on_every_node_expands_by_itself)
{
    assert_assumes("indices x 2 a b; indices y 2 b c; indices z 2 c a; indices .security 1 a b; "
                   "echo .security1 0 r STARTED 9 1gb 192.0.2.1 c",
                   "1 indices with a copy on every data node");
    assert_then("", STILL);
    assert_then("{at: 1m, drain: {nodes: a}}", "outcome == settled, nodes.a.copies == 0");
    assert_then(FAIL("a"), "outcome == settled");
}

Test(inferred, the_clusters_health_tells_that_it_is_rebalancing)
{
#define HEALTH(count)                                                                                                  \
    "node a 30 60 500; node b 30 60 500; node c 6 12 500; echo '{\"relocating_shards\": " count                        \
    ", \"initializing_shards\": 0}'"
    assert_assumes(HEALTH("2"), "nodes: 3");
    assert_then("", "nodes.c.copies >= 21");
    assert_assumes(HEALTH("0"), "counts as balanced");
    assert_then("", STILL);
}

/* So many nodes that few copies are past the limit. */
Test(inferred, a_cluster_too_large_for_a_trial_gets_the_stand_ins_untried)
{
    assert_assumes("seq -f '4 4gb 4gb 96gb 100gb 4 192.0.2.1 192.0.2.1 n%.0f' 2300; node big 30 30 100; node empty 0 0 "
                   "100; echo 2 UNASSIGNED",
                   "the model was not tried on this cluster");
    assert_then("", STILL ", unassigned_copies == 2, nodes.big.copies == 30, nodes.empty.copies == 0");
}

Test(inferred, a_part_of_the_regions_is_made_up_to_the_stores_counts)
{
    assert_assumes("for i in 1 2 3 4; do store $i 90 30; done | stores > dump2; regions 2 21 1 2 3",
                   "only a part of the regions");
    assert_says("! grep evict s.yaml && echo none", 0, "none");
    assert_then("", STILL ", nodes.store-4.copies == 90, nodes.store-4.leaders == 30");
    assert_then(FAIL("store-1"), "rebuilds == 90, rebuilt_bytes > 100gb");
}

Test(inferred, an_offline_store_stays_so_where_too_few_others_remain)
{
    assert_assumes("{ store 1 90 45; store 2 90 45; store 3 90 0 Offline; } | stores", "too few stores remain");
    assert_then("", "refused == 0, outcome == stuck, moves == 0, nodes.store-3.copies == 90");
    assert_then("{at: 1m, add_nodes: {name: new}}", "outcome == settled, moves == 90, nodes.new.copies == 90");
}

Test(inferred, spaces_around_a_stores_label_do_not_count)
{
    assert_assumes("{ store 1 60 20 " LABEL("zone", "a") "; store 2 60 20 " LABEL("zone", "b") "; store 3 30 10 " LABEL(
                       "zone ", "c") "; store 4 30 10 " LABEL("zone", "\\ c") "; } | stores",
                   "location-labels is zone");
    assert_then(FAIL("{zone: c}"), "nodes.store-3.alive == false, nodes.store-4.alive == false");
}

Test(inferred, nodes_known_by_id_and_by_name_are_not_counted_twice)
{
    assert_assumes("for f in stats_shards.json cat_allocation_v.txt; do cp '" SOURCE_DIR
                   "/tests/cases/dumps/green/'$f dump-$f; done",
                   "nodes: 6, data sets: 3, shards: 11, copies: 24");
    assert_then("", STILL ", nodes.data-1.copies == 4");
}
