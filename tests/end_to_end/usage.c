#include "tests/support/program.h"

TestSuite(usage, .init = enter_scratch, .fini = leave_scratch, .timeout = 120);

Test(usage, help_and_version)
{
    assert_says("shardsim --version", 0, "shardsim " SHARDSIM_VERSION "\n");
    assert_says("shardsim --help", 0, "export RESULT");
    assert_says("shardsim help", 0, "run SCENARIO");
    assert_says("shardsim run --help", 0, "--seed");
    assert_says("shardsim help export", 0, "moves|nodes|cluster|placement|events");
}

Test(usage, no_command_shows_a_password_in_its_arguments)
{
    static const char *const cases[] = {
        "run me:secret@host",
        "check 'https://me:my secret@host:9200'",
        "me:secret@host",
        "--password=secret run loss.yaml",
        "run loss.yaml me:secret@host",
        "run loss.yaml --user=me:secret",
        "run loss.yaml -ume:secret",
        "run loss.yaml --upstream=http://me:secret@host",
        "run loss.yaml --set system=me:secret@host",
        "sweep 'host/?token=secret'",
        "report me:secret@host",
        "export me:secret@host --table moves",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *script = g_strconcat("shardsim ", cases[i], NULL);
        g_auto(Ending) ending = shell(script);
        cr_expect(ending.status == 2 && *ending.err && !strstr(ending.err, "secret") && !strstr(ending.out, "secret"),
                  "%s: %d %s", cases[i], ending.status, ending.err);
    }
}

Test(usage, a_mistake_gets_status_2_and_a_hint)
{
    static const char *const cases[][2] = {
        { "shardsim", "Usage:" },
        { "shardsim rnu loss.yaml", "did you mean \"run\"?" },
        { "shardsim loss.yaml", "(commands: run, " },
        { "shardsim --verison", "did you mean \"--version\"?" },
        { "shardsim run", "SCENARIO is missing" },
        { "shardsim run loss.yaml other.yaml", "\"other.yaml\" is one argument too many" },
        { "shardsim run loss.yaml --json --sead=3", "did you mean \"--seed\"?" },
        { "shardsim run loss.yaml --seeds 3", "--seeds belongs to sweep, plan, audit, tune and advise" },
        { "shardsim plan loss.yaml --vary=seed=1,2", "--vary belongs to sweep" },
        { "shardsim sweep loss.yaml -seeds 3", "did you mean \"--seeds\"?" },
        { "shardsim schema loss.yaml", "\"loss.yaml\" is one argument too many" },
        { "shardsim run loss.yaml -json", "did you mean \"--json\"?" },
        { "shardsim run loss.yaml --frobnicate", "see shardsim run --help" },
        { "shardsim run loss.yaml --seed", "--seed" },
        { "shardsim run loss.yaml --seed 1.5", "\"1.5\" is not a whole number" },
        { "shardsim run loss.yaml --seed -1", "\"-1\" is not a whole number" },
        { "shardsim run absent.yaml", "absent.yaml" },
        { "shardsim run loss.yaml -o loss.yaml", "not a folder" },
        { "shardsim export .", "choose a table" },
        { "shardsim export . --table move", "did you mean \"moves\"?" },
        { "shardsim export . --table moves --format xml", "(formats: csv, json)" },
        { "shardsim export loss.yaml --table moves", "not the results of a shardsim run" },
        { "shardsim settings opensearch2", "did you mean \"opensearch-2\"?" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_says(cases[i][0], 2, cases[i][1]);
    assert_says("ls -A | wc -l", 0, "1\n");
}

Test(usage, check_outlines_a_good_scenario_and_points_at_a_bad_line)
{
    assert_says("shardsim check loss.yaml --set nodes.n.count=4", 0, "4 nodes, 3 shards, 1 event, 0 expect lines");
    assert_says("echo 'expect: [movs == 0]' >>loss.yaml; shardsim check loss.yaml", 2,
                "loss.yaml:6:10: expect: no figure");
    assert_says("shardsim run loss.yaml", 2, "did you mean \"moves\"?");
}

Test(usage, settings_lists_names_with_defaults)
{
    assert_says("shardsim settings", 0, "  cluster.routing.allocation.node_concurrent_recoveries = 2\n");
    assert_says("shardsim settings elasticsearch-7 --format markdown", 0,
                "| `index.unassigned.node_left.delayed_timeout` | `1m` | ");
    assert_says("shardsim settings opensearch-2 | grep 'prefer_primary ='", 0, "false\n");
    assert_says("shardsim settings elasticsearch-7 | grep 'prefer_primary =' || echo none", 0, "none\n");
}
