/* The commands for PD. */
#include "models/systems.h"
#include "sim/util/each.h"
#include "tests/runbook/page.h"

TestSuite(commands, .init = enter_scratch, .fini = leave_scratch);

#define UNKNOWN                                                                                                        \
    "system: pd\nnodes: [{name: s, count: 4}]\n"                                                                       \
    "data: [{name: t, shard_size: 96mb, placement: [[s-1, s-2, s-3]]}]\n"
#define KNOWN                                                                                                          \
    "system: pd\nnodes:\n"                                                                                             \
    "- {name: a, store_id: 11, labels: {zone: x}}\n- {name: b, store_id: 12}\n- {name: c, store_id: 13}\n"             \
    "- {name: d, store_id: 14, settings: {schedule.store-limit: 5}}\n"                                                 \
    "data: [{name: t, shard_size: 96mb, region_ids: [900], placement: [[a, b, c]]}]\n"

/* A line for each command, without pd-ctl's address. */
static void assert_sends(const char *page, unsigned step, const char *part, const char *wanted)
{
    g_autofree char *text = page_part(page, step, part);
    g_autoptr(json_t) calls = page_calls(text, "STORE_A=71 STORE_D=74 STORE_E=75 REGION_A=7");
    g_autoptr(GString) sent = g_string_new(NULL);
    EACH_ELEMENT (calls, call)
        for (size_t i = 2; i < json_array_size(call); i++)
            g_string_append_printf(sent, "%s%c", json_string_value(json_array_get(call, i)),
                                   i + 1 < json_array_size(call) ? ' ' : '\n');
    cr_assert_str_eq(sent->str, wanted, "%s", text);
}

Test(commands, ids_are_the_real_ones_or_are_looked_up)
{
    g_autofree char *known = page_of(KNOWN "events: [{at: 0, move: {data: t, shard: 0, from: a, to: d}}]");
    assert_sends(known, 1, "Do", "operator add transfer-peer 900 11 14\n");
    assert_sends(known, 1, "To undo", "operator add transfer-peer 900 14 11\n");
    g_autofree char *unknown = page_of(UNKNOWN "events: [{at: 0, move: {data: t, shard: 0, from: s-1, to: s-4}}]");
    assert_part_has(unknown, 1, "First", "calls s-4, and set the shell variable STORE_D");
    assert_part_has(unknown, 1, "First", "region store \"${STORE_A:?}\"");
    assert_sends(unknown, 1, "Do", "operator add transfer-peer 7 71 74\n");
}

Test(commands, a_new_store_does_not_inherit_an_id)
{
    g_autofree char *page =
        page_of(KNOWN "events: [{at: 0, add_nodes: {name: e, like: a, settings: {region-weight: 2}}}]");
    assert_sends(page, 1, "Do", "store\nstore weight 75 1 2\n");
}

Test(commands, an_import_keeps_only_real_ids)
{
#define CASES "'" SOURCE_DIR "/tests/cases/'"
    assert_says("shardsim import " CASES "pd-dump 2>log >c.yaml && grep -A1 'name: store-1 ' c.yaml", 0,
                "store_id: 1\n");
    assert_says("grep region_ids c.yaml && shardsim check c.yaml", 0, "region_ids: [");
    assert_never_says("shardsim import " CASES "pd-dump/store.json", "region_ids");
    assert_never_says("shardsim import " CASES "tidb/deployed/topology.yml", "store_id");
}

Test(commands, an_id_is_of_one_thing)
{
    assert_says("shardsim run loss.yaml --set nodes.0.store_id=4", 2, "makes one node");
    assert_says("shardsim run loss.yaml --set 'data.0.region_ids=[1, 2]'", 2, "one item for each shard");
    assert_says("shardsim run loss.yaml --set 'data.0.region_ids=[1, 2, 0]'", 2, "an id");
    assert_says("shardsim run loss.yaml --set data.0.count=2 --set 'data.0.region_ids=[1, 2, 3]'", 2,
                "makes one data set");
}

Test(commands, a_store_limit_spares_own_limits_and_deleted_stores)
{
    g_autofree char *page =
        page_of(KNOWN "events: [{at: 0, drain: {nodes: a}}, {at: 0, set: {settings: {schedule.store-limit: 60}}}]");
    assert_sends(page, 1, "Do", "store delete 11\n");
    assert_sends(page, 1, "To undo", "store cancel-delete 11\n");
    assert_sends(page, 2, "Do", "store limit all 60\nstore limit 11 100000000 remove-peer\nstore limit 14 5\n");
    assert_sends(page, 3, "Do", "store remove-tombstone\n");
    assert_sends(page, 4, "Do", "store limit all 15\nstore limit 14 5\n");

    g_autofree char *high = page_of(KNOWN "events: [{at: 0, set: {settings: {schedule.store-limit: 400}}}]");
    assert_sends(high, 1, "Do", "store limit 11 400\nstore limit 12 400\nstore limit 13 400\nstore limit 14 5\n");
}

Test(commands, each_setting_goes_where_it_belongs)
{
    g_autofree char *page = page_of(
        KNOWN "events: [{at: 0, set: {settings: {schedule.max-store-down-time: 1.5h, "
              "schedulers.balance-leader-scheduler.batch: 1, schedulers.evict-leader-scheduler.stores: [b], "
              "schedule.schedulers-v2: [{type: hot-region, disable: true}], label-property.reject-leader.zone: x, "
              "server.snap-io-max-bytes-per-sec: 300mb, model.snapshot.overhead: 1s}}}]");
    assert_sends(page, 1, "Do",
                 "config set max-store-down-time 90m\nscheduler config balance-leader-scheduler set batch 1.0\n"
                 "scheduler add evict-leader-scheduler 12\nscheduler remove balance-hot-region-scheduler\n"
                 "config set label-property -- reject-leader zone x\n");
    assert_sends(page, 1, "To undo",
                 "config delete label-property -- reject-leader zone x\nscheduler add balance-hot-region-scheduler\n"
                 "scheduler remove evict-leader-scheduler-12\nscheduler config balance-leader-scheduler set batch 4\n"
                 "config set max-store-down-time 30m\n");
    assert_part_has(page, 1, "Do", "SET CONFIG tikv `server.snap-io-max-bytes-per-sec` = '300MiB';");
    assert_part_has(page, 1, "Check", "\"leader_count\": 0,");
}

Test(commands, evict_leader_lets_go_of_a_store_before_it_takes_the_next)
{
    g_autofree char *page =
        page_of(KNOWN "settings: {schedulers.evict-leader-scheduler.stores: [c]}\n"
                      "events: [{at: 0, set: {settings: {schedulers.evict-leader-scheduler.stores: [b]}}}]");
    assert_sends(page, 1, "Do",
                 "scheduler remove evict-leader-scheduler-13\nscheduler add evict-leader-scheduler 12\n");
}

Test(commands, hostile_labels_arrive_as_they_are)
{
    g_autofree char *page =
        page_of(KNOWN "events: [{at: 0, relabel: {nodes: a, labels: {zone: \"x' $(>hit) `y`\", --rewrite: z}}}]");
    assert_sends(page, 1, "Do", "store label 11 zone=x' $(>hit) `y`\nstore label 11 -- --rewrite=z\n");
    assert_sends(page, 1, "To undo", "store label 11 zone=x\nstore label 11 --delete -- --rewrite\n");
    cr_assert_not(g_file_test("hit", G_FILE_TEST_EXISTS));
}

Test(commands, every_setting_of_every_system_can_be_reset)
{
    for (const System *const *system = systems; *system; system++) {
        g_autoptr(GString) yaml = g_string_new(NULL);
        g_string_printf(yaml, "system: %s\nnodes: [{name: n, count: 3}]\ndata: [{name: d}]\nevents:\n",
                        (*system)->name);
        unsigned count = 0;
        for (int of_data = 0; of_data <= 1; of_data++) {
            g_autoptr(GPtrArray) rows = system_settings(*system, of_data);
            EACH_POINTER (rows, const Setting, row)
                if (row->kind != SETTING_UNMODELLED && !row->pinned && !row->fixed && !strchr(row->key, '*') &&
                    row->reach != SETTING_ONLY_PER_NODE && !setting_is_of_model(row->key))
                    g_string_append_printf(yaml, "- {at: %u, set: {settings: {%s: null}}}\n", count++, row->key);
        }
        g_autofree char *page = page_of(yaml->str), *last = g_strdup_printf("## Step %u:", count);
        assert_has(page, last);
        assert_lacks(page, " nan");
        assert_lacks(page, "-2147483648");
    }
}
