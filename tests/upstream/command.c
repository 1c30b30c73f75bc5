/* --upstream as a user meets it: with stand-ins for a JDK, and with real installations. */
#include "tests/support/program.h"
#include "tests/upstream/homes.h"

static void enter(void)
{
    enter_scratch();
    g_autofree char *cache = g_build_filename(g_getenv("SCRATCH"), "cache", NULL);
    g_setenv("XDG_CACHE_HOME", cache, TRUE);
}

TestSuite(stand_in, .init = enter, .fini = leave_scratch, .timeout = 60);
TestSuite(real_command, .init = enter, .fini = leave_scratch);

#define JAR(name) "mkdir -p home/lib && touch home/lib/" name " && "
#define TOOL(name, script)                                                                                             \
    "mkdir -p home/jdk/bin && printf '#!/bin/sh\\n%s\\n' '" script "' >home/jdk/bin/" name                             \
    " && chmod +x home/jdk/bin/" name " && "
#define JAVA(script) JAR("opensearch-2.19.1.jar") TOOL("javac", "echo >>\"$SCRATCH/compiled\"") TOOL("java", script)
#define RUN "shardsim run loss.yaml --no-report --upstream home"

Test(stand_in, a_home_without_a_known_server_is_refused)
{
    assert_says(RUN, 2, "--upstream home: there is no such folder");
    assert_says("shardsim run loss.yaml --upstream loss.yaml", 2, "--upstream loss.yaml: it is a file");
    assert_says(JAR("opensearch-core-2.19.1.jar") RUN, 2, "no server's jar is in its lib/");
    assert_says(JAR("opensearch-1.3.20.jar") RUN, 2, "no bridge to opensearch 1.3.20, only to OpenSearch 2.19.x");
    assert_says(JAR("opensearch-3.5.0.jar") RUN, 2, "more than one server");
}

Test(stand_in, copies_that_the_bridge_cannot_describe_are_refused)
{
    assert_says(JAVA("read line") RUN " --set index.remote_store.enabled=true", 2,
                "has a remote store (index.remote_store.enabled), which --upstream cannot pass");
    assert_says(RUN " --set index.store.type=remote_snapshot", 2, "has a searchable snapshot");
    assert_says(RUN " --set nodes.n.roles=data,search", 2, "n-1 is a warm node");
}

Test(stand_in, flags_that_do_not_go_together_are_refused)
{
    assert_says("shardsim run loss.yaml --lockstep", 2, "give --upstream HOME");
    assert_says(RUN " --policy mine.so", 2, "only one can decide");
}

Test(stand_in, a_missing_or_failing_compiler_is_named)
{
    assert_says(JAR("opensearch-2.19.1.jar") "p=$(command -v shardsim); unset JAVA_HOME; "
                                             "PATH=/none \"$p\" run loss.yaml --upstream home",
                2, "install a JDK that can run OpenSearch 2.19.1");
    assert_says(TOOL("javac", "echo wrong version >&2; exit 1") RUN, 2, "too old, or jars missing:\nwrong version");
    assert_says("ls cache/shardsim | wc -l", 0, "0");
    assert_says("XDG_CACHE_HOME=$PWD/loss.yaml " RUN, 2, "set XDG_CACHE_HOME");
}

Test(stand_in, a_crashed_child_is_quoted_and_the_bridge_is_compiled_once)
{
    assert_says(JAVA("echo out of memory >&2; exit 7") RUN, 3,
                "OpenSearch 2.19.1 ended without an answer (exit status 7 from /");
    assert_says(RUN, 3, "home/jdk/bin/java). It said:\nout of memory");
    assert_says("shardsim sweep loss.yaml --seeds 2 --upstream home", 3, "out of memory");
    assert_says("wc -l <compiled", 0, "1");
    assert_says(JAVA("read -r line; echo hello") RUN, 3, "not JSON: hello");
    assert_says(JAVA("read -r line; echo {\\\"thrown\\\": \\\"oops\\\"}") RUN, 3, "threw an exception at 0s: oops");
}

Test(stand_in, the_jars_choose_the_version)
{
    assert_says(JAVA("exit 7") RUN " --set version=2.11.0", 3, "so the version is 2.19.1, not 2.11.0");
}

Test(stand_in, java_gets_a_locale_in_which_it_can_open_any_path)
{
    assert_says(JAVA("echo java $LC_ALL >&2") TOOL("javac", "echo javac $LC_ALL >locale") "LC_ALL=C " RUN, 3,
                "java C.UTF-8");
    assert_says("cat cache/shardsim/*/locale", 0, "javac C.UTF-8");
}

Test(stand_in, lockstep_stops_at_a_difference_and_prints_the_state)
{
    cr_assert(g_file_set_contents(
        "answer", "{\"copies\": [], \"node_order\": [\"n-2\", \"n-1\", \"n-3\"], \"index_order\": [\"logs\"]}\n", -1,
        NULL));
    assert_says(JAVA("read -r line; cat answer") RUN " --lockstep", 3,
                "differ at 0s, with seed 1:\n  native: logs/0 primary STARTED on n-1\n");
    assert_says(RUN " --lockstep", 3, "The state before it:\n  {\"ask\": \"reroute\"");
}

/* This child never reads, so the end of its input cannot be what stops it. Unreaped, it is a zombie. */
Test(stand_in, the_child_does_not_outlive_a_kill)
{
    assert_says(
        JAVA("echo $$ >new; mv new child; exec sleep 100") "{ " RUN " & } && "
                                                           "until [ -f child ]; do sleep 0.02; done; kill -9 $!; "
                                                           "while grep -qs '^State:.[^Z]' /proc/$(cat child)/status; "
                                                           "do sleep 0.02; done; echo gone",
        0, "gone");
}

Test(real_command, results_name_the_version_and_repeat)
{
    g_auto(GStrv) homes = homes_or_skip();
    g_setenv("REAL", homes[0], TRUE);
    assert_says("shardsim run loss.yaml --set system=pd --upstream \"$REAL\" --no-report -o a 2>&1", 0, ", not pd");
    assert_says("shardsim run loss.yaml --upstream \"$REAL\" --no-report -o a --json", 0, "\"rebuilds\": 2");
    assert_says("grep '\"upstream\": \"[A-Z].* [0-9]' a/summary.json", 0, "upstream");
    assert_says("for jobs in 1 2; do shardsim sweep loss.yaml --seeds 3 --vary nodes.n.count=4,5 --jobs $jobs "
                "--upstream \"$REAL\" --no-report -o $jobs; done && cmp 1/summary.json 2/summary.json && echo same",
                0, "same");
}

Test(real_command, the_kept_scenario_has_the_version)
{
    g_auto(GStrv) homes = homes_or_skip();
    g_setenv("REAL", homes[0], TRUE);
    assert_says("shardsim run loss.yaml --upstream \"$REAL\" --no-report -o a >&2 && "
                "grep -ac '^version: .*[0-9][.][0-9]*[.][0-9]' a/results.h5",
                0, "1");
}

Test(real_command, a_null_in_a_placement_is_rebuilt_beside_data_that_the_real_allocator_places)
{
    g_auto(GStrv) homes = homes_or_skip();
    g_setenv("REAL", homes[0], TRUE);
    assert_says("echo '{nodes: [{name: n, count: 3}], data: [{name: a}, {name: b, shard_size: 1gb, placement: [[n-1, "
                "null]]}]}' >null.yaml && "
                "shardsim run null.yaml --upstream \"$REAL\" --json --no-report",
                0, "\"rebuilds\": 1,");
}

Test(real_command, odd_letters_in_folders_and_names_are_kept)
{
    g_auto(GStrv) homes = homes_or_skip();
    g_setenv("REAL", homes[0], TRUE);
    cr_assert(g_file_set_contents("odd.yaml",
                                  "nodes: [{name: 'a,b'}, {name: 'c*', labels: {odd: star}}, {name: cé}, {name: b}]\n"
                                  "data: [{name: Dö, shards: 4}]\n"
                                  "events: [{at: 1m, drain: {nodes: 'a,b'}}, {at: 2m, drain: {nodes: {odd: star}}}]\n",
                                  -1, NULL));
    assert_says("LC_ALL=C XDG_CACHE_HOME=\"$PWD/é and ü\" shardsim run odd.yaml --upstream \"$REAL\" --lockstep --json "
                "--no-report",
                0, "\"outcome\": \"settled\"");
}
