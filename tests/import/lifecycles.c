/* An imported cluster goes on living. */
#include "tests/import/live_server.h"
#include "tests/support/program.h"

static void enter_with_dumps(void)
{
    enter_scratch();
    assert_says("cp -r '" SOURCE_DIR "'/tests/cases/dumps/i[ls]m* .", 0, "");
}

TestSuite(lifecycles, .init = enter_with_dumps, .fini = leave_scratch, .timeout = 120);

/* Each entry of the scenario on one line, without quotes. */
#define FLAT " 2>&1 | tr -d '\"' | sed -z 's/\\n    / /g'"

static void assert_has(const char *script, const char *const *patterns)
{
    g_autofree char *flat = g_strconcat("{ ", script, "; }" FLAT, NULL);
    g_auto(Ending) ending = shell(flat);
    for (; *patterns; patterns++) {
        bool wanted = **patterns != '!';
        cr_expect_eq(g_regex_match_simple(*patterns + !wanted, ending.out, 0, 0), wanted, "%s\n%s\n%s", script,
                     *patterns, ending.out);
    }
}
/* A pattern that starts with "!" must not match. */
#define HAS(script, ...) assert_has(script, (const char *const[]){ __VA_ARGS__, NULL })

Test(lifecycles, a_stream_goes_on_from_its_present_indices)
{
    HAS("shardsim import ilm-stream", "start_date: 2026-03-01T14:00:00Z", "name: logs-app .*writes: 372827b/s",
        "000034 .*age: 60h, rolled_over: 36h, phase: warm, phase_age: 12h}",
        "000035 .*age: 36h, rolled_over: 12h, phase: hot, phase_age: 36h}", "by 30 GiB a day");
    assert_says(
        "shardsim import ilm-stream -o c.yaml && printf 'include: c.yaml\\nduration: 20d\\nexpect: [moves >= 36, "
        "nodes.h1.copies == 2, nodes.w1.copies == 4, nodes.w1.disk_used > 100gb, nodes.w1.disk_used < 180gb]' "
        ">d.yaml && shardsim run d.yaml --no-report",
        0, "none reached by 2026-03-21");
}

Test(lifecycles, a_failure_still_settles_without_a_duration)
{
    assert_says(
        "shardsim import ilm -o c.yaml && shardsim run c.yaml --no-report --set 'events=[{at: 1m, fail: {nodes: "
        "h1, for: 5m}}]'",
        0, "settled; the run ended at");
}

/* The warm nodes have 48 GiB of 500, and get 24 GiB each day from hour 12 on. The 16th of these takes them past 425. */
Test(lifecycles, each_tier_gets_its_dates)
{
    HAS("shardsim import ism -o c.yaml && shardsim run c.yaml --set duration=25d --no-report",
        "warm: low \\(85%\\) first reached at 15d 1\\dh.* \\(2026-03-17\\), on w", "!hot: high");
    assert_says("tr -d ' \\n' <results/c/summary.json | grep -o 'warm\":.*'", 0,
                "\"watermark_dates\":{\"low\":\"2026-03-17T");
    assert_says("printf 'include: c.yaml\\nduration: 20d\\nexpect: [tiers.warm.watermarks.low < 16d, "
                "tiers.hot.watermarks.low == null]' >e.yaml; shardsim run e.yaml --no-report",
                0, "warm: low");
    assert_says("shardsim check c.yaml --set start_date=soon", 2, "a date such as 2026-03-01");
}

Test(lifecycles, explain_gives_what_ages_and_settings_imply)
{
    assert_says("for d in ilm ism; do shardsim import $d | grep -v '^#' >told; rm $d/*explain.json; "
                "shardsim import $d | grep -v '^#' | diff told - || exit 1; done; echo same",
                0, "same");
    HAS("shardsim import ism", "4 indices have the policy that their settings or its ism_template give",
        "app-000002 .*age: 60h, rolled_over: 36h, phase: older, phase_age: 12h}");
}

#define OLDEST ".ds-logs-app-2026.02.24-000031"
#define MOUNTS_AT_3D                                                                                                   \
    "cd ilm-stream; sed -i 's/\"delete\": {\"min_age/\"cold\": {\"min_age\": \"3d\", \"actions\": "                    \
    "{\"searchable_snapshot\": {\"snapshot_repository\": \"r\"}}}, &/' ilm_policy.json; "

Test(lifecycles, a_mounted_index_keeps_its_creation_date)
{
    HAS(MOUNTS_AT_3D "sed -i 's/.ds-logs-app-2026.02.2[45]/restored-&/g' *; shardsim import .",
        "000031 .*age: 132h, rolled_over: 108h, phase: cold", "000032 .*age: 108h, rolled_over: 84h, phase: cold",
        "by 30 GiB a day");
}

Test(lifecycles, a_mount_under_way_goes_on_with_the_index_that_it_has_made)
{
    HAS(MOUNTS_AT_3D
        "sed -i 's/]$/, {\"index\": \"restored-" OLDEST "\", \"shard\": \"0\", \"prirep\": \"p\", \"state\": "
        "\"INITIALIZING\", \"node\": \"w1\"}]/' cat_shards.json; sed -i 's/}$/, \"restored-" OLDEST
        "\": {\"settings\": "
        "{\"index.number_of_replicas\": \"0\", \"index.store.type\": \"snapshot\"}}}/' index_settings.json; "
        "shardsim import . >../c.yaml; cd ..; cat c.yaml; for d in 2h 13h; do shardsim run c.yaml --no-report "
        "--set duration=$d -o $d >said; shardsim export $d --table placement | grep 000031 | cut -d, -f1 | "
        "xargs echo at $d:; done",
        "000031 .*action: searchable_snapshot, successor: restored-", "name: restored-.*shard_size: 32212254720",
        "at 2h: restored-[^ ]*\n", "at 13h:\n");
}

Test(lifecycles, ism_does_not_shrink_an_index_twice)
{
    HAS("cd ism; rm explain.json; sed -i 's/\"wait_for\": false}}/&, {\"shrink\": {\"num_new_shards\": 1}}/' "
        "policies.json; sed -i '/app-000001/s/shards\": \"1/shards\": \"2/' settings.json; sed -i '/^app-000001/{p; "
        "s/ 0 / 1 /p; s/ 1 /_shrunken 0 /}' shards.txt; shardsim import . >../c.yaml; cd ..; cat c.yaml; "
        "shardsim run c.yaml --no-report --set duration=1d",
        "action: shrink, successor: app-000001_shrunken", "the run ended at 1d", "!held at");
}

Test(lifecycles, a_shrink_under_way_goes_on_with_the_index_that_it_has_made)
{
    HAS("cd ilm; sed -i '/000008/s/\"hot\"\\(.*\\)\"action\": \"complete\"/\"warm\"\\1\"action\": \"shrink\"/' "
        "ilm_explain.json; grep ^shrink shards.txt | sed 's/02.26-000007/02.27-000008/' >../rows; cat ../rows "
        ">>shards.txt; "
        "shardsim import . >../c.yaml; cd ..; cat c.yaml; shardsim run c.yaml --no-report --set duration=1h >said; "
        "shardsim export results/c --table placement",
        "000008 .*action: shrink, successor: shrink-x7ab-", "\nshrink-x7ab-[^,]*000008,0,w",
        "!\n(shrink-)?.ds[^,]*000008,");
    assert_says("sed -i 's/action: shrink, //' c.yaml; shardsim check c.yaml", 2, "this needs the `action` shrink");
}

Test(lifecycles, a_stream_that_rolls_over_is_not_said_to_fill_its_node)
{
    HAS("shardsim import ilm-stream -o c.yaml && shardsim run c.yaml --no-report", "still grows and rolls over",
        "!fill the disk");
}

Test(lifecycles, a_phase_that_has_left_no_trace_is_still_to_do)
{
    HAS(""
        "sed -i '/app-000002/s/warm/hot/' ism/settings.json; rm ism/explain.json; shardsim import ism",
        "app-000002 .*phase: older, phase_age: 12h, action: allocation}");
    HAS("sed -i 's/data_warm,data_hot/data_hot/g' ilm-stream/index_settings.json; shardsim import ilm-stream",
        "000034 .*phase: warm, phase_age: 12h, action: migrate}");
}

Test(lifecycles, a_policy_lifts_the_tier_that_the_import_has_inferred)
{
    HAS("rm ism/settings.json; shardsim import ism -o c.yaml && shardsim run c.yaml --set duration=3d --no-report",
        "require the tier that they are on", "settled;", "Moves +6,");
    HAS("sed -i 's/\"temp\": \"[a-z]*\"//' ism/nodes_stats.json; shardsim import ism", "no node has the label temp");
}

Test(lifecycles, templates_shape_the_next_index)
{
    HAS("shardsim import ilm", "name: web shards: 4 copies: 2 .*generation: 9, policy: \\*web}.*index.priority: 7",
        "name: audit shards: 2 copies: 1 .*data_stream: false");
    HAS("rm ilm/component_templates.json; shardsim import ilm", "name: web shards: 2 copies: 2 ",
        "3 streams make new indices like their write index");
}

Test(lifecycles, other_kinds_of_stream_are_translated)
{
    HAS("shardsim import ilm", "&data-stream-lifecycle .*max_age: 1d.*delete: {min_age: 7d",
        "name: syslog .*writes: 149131b/s", "&daily.* delete: {min_age: 48h.*rollover: {max_age: 24h}",
        "name: scratch .*lifecycle: {age: 48h, phase: new, policy: \\*daily", "!name: users .*lifecycle:", "!unused",
        "!ann");
}

Test(lifecycles, an_alias_names_its_write_index)
{
    const char *const keeps[] = { "rm ilm/alias.json", "rm ilm/cat_aliases.txt" };
    for (size_t i = 0; i < G_N_ELEMENTS(keeps); i++) {
        g_autofree char *script = g_strdup_printf(
            "rm -rf ilm; cp -r '" SOURCE_DIR "/tests/cases/dumps/ilm' .; sed -i 's/true/T/; s/false/true/; s/T/false/' "
            "ilm/alias.json ilm/cat_aliases.txt; %s; shardsim import ilm",
            keeps[i]);
        HAS(script, "audit-000001 .*stream: audit, age: 72h, phase", "!skipped ilm/.*alias");
    }
}

Test(lifecycles, names_and_the_policies_own_lists_are_enough)
{
    HAS("cd ilm-stream; shardsim import cat_shards.json ilm_policy.json nodes_stats.json", "system: elasticsearch",
        "000034 .*stream: logs-app, age: 62h, rolled_over: 38h, phase: warm");
}

Test(lifecycles, the_time_comes_from_the_dumps)
{
    HAS("sed -i 's/\"timestamp\": [0-9]*,//' ilm/nodes_stats.json; shardsim import ilm",
        "start_date: 2026-03-01T14:00:00Z");
    HAS("rm ilm-stream/nodes_stats.json; shardsim import ilm-stream", "!\nstart_date",
        "taken at 2026-03-01T14:00:00Z, going by the newest indices");
}

Test(lifecycles, measured_writes_replace_the_estimate)
{
    HAS("for n in 1 2; do echo '{\"_shards\": {}, \"indices\": {\"app-000004\": {\"primaries\": {\"docs\": {\"count\": "
        "'$n'000"
        "}, \"store\": {\"size_in_bytes\": '$n'000000}, \"indexing\": {\"index_total\": '$n'000}}}}}' "
        ">ism/stats$n.json; "
        "done; shardsim import ism --interval 100s",
        "name: app .*writes: 10000b/s", "!app-000004 .*writes", "!GiB a day");
}

Test(lifecycles, what_is_not_modelled_stops_the_import)
{
    assert_says("sed -i 's/\"shrink\": {/\"downsample\": {\"fixed_interval\": \"1h\"}, &/' ilm/ilm_policies.json; "
                "shardsim import ilm",
                2, "downsample (the policy web of");
    HAS("shardsim import ilm --ignore downsample", "does without downsample", "&web .*shrink", "!fixed_interval");
    assert_says("cp -r '" SOURCE_DIR "/tests/cases/dumps/ilm' fresh; sed -i "
                "'s/\"enabled\": true/&, \"downsampling\": [{\"after\": \"1d\"}]/' fresh/data_stream.json; shardsim "
                "import fresh",
                2, "add --ignore downsample");
    assert_says("sed -i 's/\"min_index_age\": \"30d\"/\"cron\": {}/' ism/policies.json; shardsim import ism", 2,
                "cron (the policy app of");
    HAS("shardsim import ism --ignore cron", "name: older.*transitions: \\[\\]");
}

Test(lifecycles, indices_without_their_policy_are_frozen_in_time)
{
    HAS("rm ilm-stream/ilm_policy.json; shardsim import ilm-stream",
        "6 indices are frozen in time, as no dump has the policy.*\\(add _ilm/policy\\)", "!lifecycle: ", "!writes: ");
    HAS("rm ism/policies.json ism/explain.json; shardsim import ism", "frozen in time.*add _plugins/_ism/policies");
}

Test(lifecycles, a_stopped_policy_lets_the_write_index_grow)
{
    HAS("cp ilm/slm_status.json ilm-stream/ilm_status.json; shardsim import ilm-stream", "has failed, .*: 6, such as",
        "000036 .*writes: 372827b/s", "!lifecycle: ");
    HAS("shardsim import ilm-stream --ignore paused-policies", "stream: logs-app");
    HAS("echo '{\"persistent\": {\"plugins.index_state_management.enabled\": \"false\"}}' >ism/off; shardsim import "
        "ism",
        "has failed, .*: 4, such as", "app-000004 .*writes: 298262b/s");
}

Test(lifecycles, shutdown_markers_become_settings)
{
    HAS("shardsim import ilm", "model.shutdown.w2.type: restart", "model.shutdown.w2.allocation_delay: 20m");
    HAS("sed -i s/RESTART/SIGTERM/ ilm/nodes_sh*; shardsim import ilm", "model.shutdown.w2.type: remove");
    assert_says("sed -i s/SIGTERM/REPLACE/ ilm/nodes_sh*; shardsim import ilm", 2,
                "the shutdown marker of w2 is none of");
}

Test(lifecycles, no_name_or_token_is_shared)
{
    HAS("shardsim import ism", "notification: {}", "!secret", "!Ann");
    HAS("shardsim import ism --anonymise -o a.yaml 2>notes && shardsim run a.yaml --set duration=3d --no-report >out "
        "&& "
        "grep -o 'Moves.*' out && cat a.yaml",
        "Moves +6,", "require: {temp: temp-", "!app|fresh|older|temp: warm");
}

Test(lifecycles, a_paste_gives_what_files_give)
{
    assert_says("shardsim import ism >files; for f in ism/*; do echo \"GET $f\"; cat $f; done | shardsim import - | "
                "cmp - files && tar czf ilm.tgz ilm && shardsim import ilm >files && shardsim import ilm.tgz | cmp - "
                "files && echo same",
                0, "same");
}

Test(lifecycles, a_server_is_asked_only_for_what_its_product_has)
{
    assert_says(
        "cd ilm-stream; mkdir -p ../ES/_cat ../ES/_all ../ES/_ilm ../ES/_nodes/stats; cp root.json ../ES/index; "
        "cp cat_shards.json ../ES/_cat/shards; cp index_settings.json ../ES/_all/_settings; cp nodes_stats.json "
        "../ES/_nodes/stats/fs,os; cp ilm_policy.json ../ES/_ilm/policy; cp data_stream.json ../ES/_data_stream; "
        "echo {} >../ES/_template",
        0, "");
    live_server_start("ES");
    g_setenv("NETRC", "/dev/null", TRUE);
    HAS("{ shardsim import $ES; cat ES.log; }", "stream: logs-app", "_ilm/explain: the server answered with HTTP 404",
        "GET /_nodes/shutdown", "!_ism", "!not a dump");
    HAS("printf 'HTTP/1.0 403 No\\r\\n\\r\\n' >ES/_ilm/policy; shardsim import $ES", "_ilm/policy: .*HTTP 403",
        "frozen in time", "\nsystem: ");
    HAS("rm ES.log; cp ism/version.json ES/index; { shardsim import $ES; cat ES.log; }",
        "GET /_plugins/_ism/explain\\?size=10000", "!GET /_ilm", "\nsystem: opensearch");
}

Test(lifecycles, a_damaged_dump_is_refused)
{
    static const char *const cases[][3] = {
        { "ilm/ilm_explain.json", "s/\"phase_time_millis\": /&-/", "phase_time_millis is not a number" },
        { "ilm/ilm_explain.json", "s/\"policy\": \"audit\",//", "audit-000001 lacks the name of its policy" },
        { "ilm/ilm_policies.json", "/daily/s/phases/phase/", "daily lacks its policy's phases" },
        { "ilm/ilm_policies.json", "s/10d/soon/", "the policy web of" },
        { "ism/explain.json", "s/000}/}/", "state/start_time is too small for milliseconds" },
        { "ilm/ilm_status.json", "s/RUNNING/ASLEEP/", "operation_mode is none of" },
        { "ilm/data_stream.json", "s/\"name\": \"metrics\",//", "item 2 of data_streams lacks its name" },
        { "ilm/data_stream.json", "/metrics/s/index_name/name/", "metrics lacks the index_name" },
        { "ilm/cat_aliases.txt", "s/true/yes/", "\"yes\" cannot be the is_write_index" },
        { "ism/policies.json", "/other/s/states/stages/", "other lacks its policy's states" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *script =
            g_strdup_printf("f=%s; cp $f kept; sed -i '%s' $f; shardsim import ${f%%/*}; status=$?; "
                            "cp kept $f; exit $status",
                            cases[i][0], cases[i][1]);
        assert_says(script, 2, cases[i][2]);
    }
}
