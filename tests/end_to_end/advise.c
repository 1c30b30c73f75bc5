#include "sim/util/json.h"
#include "tests/support/program.h"

TestSuite(advise, .init = enter_scratch, .fini = leave_scratch);

#define ADVISE "shardsim advise -o out --no-report "
#define CASE(name) "'" SOURCE_DIR "/tests/cases/find/" name ".yaml' "
#define INCIDENT(name, lines) "'" SOURCE_DIR "/scenarios/incidents/" name ".yaml' --set 'expect=[" lines "]' "
#define SMALL "nodes: [{name: n, count: 3}]\ndata: [{name: d, shards: 6, shard_size: 10gb}]\n"

static void write_scenario(const char *yaml)
{
    cr_assert(g_file_set_contents("s.yaml", yaml, -1, NULL));
}

static json_t *printed_json(const char *script, int status)
{
    g_auto(Ending) ending = shell(script);
    cr_assert_eq(ending.status, status, "%s: %s%s", script, ending.out, ending.err);
    return json_loads(ending.out, 0, NULL);
}

static double figure(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

/* The best remedy's changes have `part`, and remedy.yaml meets its lines in another folder, just as the advice says.
 * Returns that remedy. */
static json_t *mend(const char *arguments, const char *part)
{
    g_autofree char *script = g_strconcat(ADVISE "--json ", arguments, NULL);
    g_autoptr(json_t) advice = printed_json(script, 0);
    json_t *best = json_array_get(json_object_get(advice, "remedies"), 0);
    g_autofree char *changes = json_dumps(json_object_get(best, "changes"), 0);
    cr_expect(strstr(changes, part), "%s: %s", arguments, changes);
    g_autoptr(json_t) run = printed_json("mkdir -p far && cp out/remedy.yaml far && cd far && "
                                         "shardsim run remedy.yaml -o again --json --no-report",
                                         0);
    EACH_MEMBER (run, key, value)
        cr_expect(json_equal(value, json_object_get(json_object_get(best, "summary"), key)), "%s: %s", arguments, key);
    return json_incref(best);
}

static void expect_mended(const char *arguments, const char *part)
{
    json_decref(mend(arguments, part));
}

Test(advise, one_move_frees_a_slot)
{
    g_autoptr(json_t) best = mend(CASE("stranded-replica"), "move capped/");
    cr_expect_eq(figure(json_object_get(best, "summary"), "moves"), 1);
    assert_says("cat out/runbook.md", 0, "_cluster/reroute");
}

Test(advise, swaps_even_the_disks_under_every_allocator)
{
    g_autoptr(json_t) best = mend(CASE("uneven-disks"), "move logs/4");
    cr_expect_eq(figure(json_object_get(best, "cost"), "bytes"), 210.0 * (1 << 30));
    expect_mended(CASE("uneven-disks") "--set system=elasticsearch-7 --seeds 3", "move logs/4");
    expect_mended(CASE("uneven-disks") "--set system=opensearch-3 --set cluster.routing.rebalance.enable=none",
                  "move logs/0");
}

/* The least bytes come from trying every placement with even counts. */
Test(advise, a_small_cluster_gets_the_swaps_of_the_fewest_bytes)
{
    static const struct {
        const char *sizes, *line;
        double least_gib;
    } cases[] = {
        { "80gb, 50gb, 40gb, 30gb, 10gb, 5gb, 5gb, 5gb", "disk_skew < 1.1", 100 },
        { "100gb, 80gb, 60gb, 40gb, 30gb, 20gb, 10gb, 5gb", "disk_skew < 1.02", 135 },
        { "100gb, 80gb, 50gb, 40gb, 30gb, 20gb, 10gb, 10gb", "disk_skew < 1.05", 140 },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *arguments =
            g_strdup_printf(CASE("uneven-disks") "--allow moves --set 'data.logs.shard_size=[%s]' --set 'expect=[%s]'",
                            cases[i].sizes, cases[i].line);
        g_autoptr(json_t) best = mend(arguments, "move logs/");
        cr_expect_eq(figure(json_object_get(best, "cost"), "bytes"), cases[i].least_gib * (1 << 30), "%s", arguments);
    }
}

Test(advise, the_same_moves_in_another_order_are_listed_once)
{
    write_scenario("nodes: [{name: n, count: 2}]\nexpect: [disk_skew < 1.1]\n"
                   "data: [{name: d, copies: 1, shard_size: [9gb, 8gb, 2gb, 1gb],\n"
                   "        placement: [[n-1], [n-1], [n-2], [n-2]]}]\n");
    g_autoptr(json_t) advice = printed_json(ADVISE "s.yaml --allow moves --json", 0);
    int swaps = 0;
    EACH_ELEMENT (json_object_get(advice, "remedies"), remedy)
        swaps += json_array_size(json_object_get(remedy, "changes")) == 2;
    cr_expect_eq(swaps, 1);
}

Test(advise, copying_that_is_left_unfinished_is_not_saved)
{
    write_scenario("nodes: [{name: n, count: 4}]\ndata: [{name: d, shards: 12, shard_size: 30gb}]\nduration: 30m\n"
                   "events: [{at: 1m, fail: {nodes: n-4}}]\nexpect: [rebuilt_bytes < 1gb]\n");
    assert_says(ADVISE "s.yaml 2>&1; test $? = 1", 0, "only put off");
}

Test(advise, a_limit_of_the_stores_own_is_raised_and_put_back)
{
    write_scenario("system: pd\nnodes: [{name: s, count: 4, settings: {schedule.store-limit: 5}}]\n"
                   "data: [{name: t, shards: 200, shard_size: 60mb}]\n"
                   "events: [{at: 1m, drain: {nodes: s-4}}]\nexpect: [finish_time < 3m]\n");
    assert_says(ADVISE "s.yaml --allow settings", 0, "also on nodes with a lower one of their own");
    assert_says("shardsim run out/remedy.yaml --no-report", 0, "hold: 1 of 1");
    assert_says("grep 'store limit .*STORE' out/runbook.md | tail -n 2 | head -n 1", 0, "\" 5\n");
    assert_says(ADVISE "s.yaml --allow settings --set 'expect=[finish_time < 9s]' 2>&1; test $? = 1", 0,
                "some nodes have their own value");
}

Test(advise, a_temporary_setting_is_put_back_without_restarting_the_clock)
{
    g_autoptr(json_t) best = mend(CASE("slow-drain") "--set data.t.shards=600 --set schedule.store-limit=20 "
                                                     "--set 'expect=[settle_time < 2m]' --allow settings",
                                  "schedule.store-limit to 30 (it held copying back for 3m), and put it back");
    cr_expect_gt(figure(json_object_get(best, "summary"), "settle_time"), 60);
    assert_says("grep 'store limit all' out/runbook.md | tail -n 2", 0, "all 20");
}

Test(advise, a_move_that_the_balancer_undoes_is_no_remedy)
{
    write_scenario("nodes: [{name: n, count: 2}]\nexpect: [nodes.n-1.copies < 2]\n"
                   "data: [{name: d, copies: 1, shard_size: 1gb, placement: [[n-1], [n-1], [n-2], [n-2]]}]\n");
    assert_says(ADVISE "s.yaml --allow moves", 1, "no remedy");
    assert_says("test ! -e out/remedy.yaml && cat out/summary.json", 0, "--allow leaves out settings");
    expect_mended("s.yaml --allow moves,settings", "balance.threshold to 2");
}

Test(advise, safety_is_never_given_up)
{
    write_scenario("nodes: [{name: n, count: 2, labels: {zone: [a, b]}, price: 100}]\n"
                   "data: [{name: d, shards: 2, copies: 3, shard_size: 1gb}]\n");
    assert_says(ADVISE "s.yaml --allow moves,settings 2>&1; test $? = 1", 0, "Fewer copies, weaker awareness");
    g_autoptr(json_t) best = mend("s.yaml", "add 1 node like n-1");
    cr_expect_eq(figure(json_object_get(best, "cost"), "extra_monthly_cost"), 100);
}

Test(advise, a_disk_past_the_watermark_fails_the_default_lines)
{
    write_scenario("nodes: [{name: n, count: 2, disk: {capacity: 100gb}}]\n"
                   "data: [{name: d, copies: 1, shard_size: 23gb,\n"
                   "        placement: [[n-1], [n-1], [n-1], [n-1], [n-2], [n-2], [n-2], [n-2]]}]\n");
    assert_says(ADVISE "s.yaml", 0, "full_disks == 0; it is 2");
    expect_mended("s.yaml", "add 1 node");
}

Test(advise, lines_that_hold_need_no_change)
{
    write_scenario(SMALL);
    assert_says(ADVISE "s.yaml", 0, "has no expect lines");
    assert_says(ADVISE "s.yaml", 0, "Nothing needs to change");
}

Test(advise, a_switch_that_the_scenario_leaves_off_goes_on_afterwards)
{
    write_scenario(SMALL "events: [{at: 1m, set: {settings: {cluster.routing.allocation.enable: none}}},\n"
                         "         {at: 2m, fail: {nodes: n-1}}]\n");
    expect_mended("s.yaml", "cluster.routing.allocation.enable to all");
}

Test(advise, a_tolerance_that_leaves_new_nodes_empty_is_no_remedy)
{
    write_scenario(SMALL "events: [{at: 1m, add_nodes: {name: new, count: 1}}]\nexpect: [moves == 0]\n");
    assert_says(ADVISE "s.yaml --set data.d.shards=8 --allow settings 2>&1; test $? = 1", 0, "leaves its work undone");
}

Test(advise, a_weight_relieves_a_store_whose_data_compress_badly)
{
    write_scenario(
        "system: pd\nnodes: [{name: a, disk: {capacity: 400gb, used: 20gb}}, {name: b, disk: {capacity: 400gb}}]\n"
        "data: [{name: t, shards: 400, copies: 1, shard_size: 256mb}]\nexpect: [disk_skew < 1.05]\n");
    expect_mended("s.yaml --allow settings", "region-weight of a");
    assert_says("cat out/runbook.md", 0, "store weight");
}

Test(advise, only_weights_of_a_running_node_can_be_set)
{
    write_scenario(SMALL
                   "events: [{at: 1m, set: {nodes: n-1, settings: {indices.recovery.max_bytes_per_sec: 1mb}}}]\n");
    assert_says("shardsim run s.yaml --no-report 2>&1", 0, "only the weights");
    assert_says("shardsim check s.yaml --set events.0.set.data=d", 2, "either `nodes` or `data`");
}

Test(advise, the_incidents_are_mended)
{
    expect_mended(INCIDENT("os-even-counts-uneven-disks", "disk_skew < 1.1"), "move app-");
    expect_mended(INCIDENT("os-manual-move-is-undone", "moves == 1"), "balance.threshold to 2");
    expect_mended(INCIDENT("es-new-nodes-take-new-indices", "load_skew < 2, moved_bytes < 500gb") "--allow settings",
                  "total_shards_per_node of today to 1");
    assert_says("cat out/runbook.md", 0, "is a hard limit");
    expect_mended(INCIDENT("es-slow-rolling-restart", "rebuilds == 0") "--set events.0.rolling_restart.down=4m "
                                                                       "--allow settings",
                  "delayed_timeout to 5m");
    assert_says("cat out/runbook.md", 0, "stay missing for longer");
    expect_mended(INCIDENT("pd-single-peer-rule-is-repaired", "recovery_time < 20m") "--allow settings",
                  "max-store-down-time to 15m");
    expect_mended(
        INCIDENT("pd-two-hot-regions-share-a-store", "load_skew < 2") "--allow settings "
                                                                      "--set schedule.hot-region-schedule-limit=0",
        "hot-region-schedule-limit to 4");
}

Test(advise, odd_names_stay_text_and_jobs_change_nothing)
{
    write_scenario("nodes: [{name: \"a <b> 'é\"}, {name: 'x: \"y\" #1'}]\nexpect: [disk_skew < 1.1]\n"
                   "data: [{name: 'l$(x)', copies: 1, shard_size: [9gb, 9gb, 1gb, 1gb],\n"
                   "  placement: [[\"a <b> 'é\"], [\"a <b> 'é\"], ['x: \"y\" #1'], ['x: \"y\" #1']]}]\n");
    expect_mended("s.yaml", "move l$(x)/0");
    assert_says("shardsim advise s.yaml -o one --jobs 1 && shardsim advise s.yaml -o two --jobs 3 && "
                "diff one/summary.json two/summary.json && cat one/report.html",
                0, "a &lt;b&gt;");
}

Test(advise, bad_input_is_refused)
{
    write_scenario(SMALL);
    assert_says(ADVISE "s.yaml --allow replicas", 2, "not one of moves, settings and nodes");
    assert_says(ADVISE "s.yaml --allow ''", 2, "give some of");
    assert_says(ADVISE "s.yaml --set data.d.shard_size=5tb --set system=pd", 2, "do not fit");
}
