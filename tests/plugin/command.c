/* --policy and --vary policy, as a user meets them. */
#include <jansson.h>

#include "tests/support/program.h"

TestSuite(command, .init = enter_scratch, .fini = leave_scratch);

/* Makes p.so. */
static void build(const char *source)
{
    g_autofree char *text = g_strconcat("#include <shardsim/policy.h>\n", source, "\n", NULL);
    cr_assert(g_file_set_contents("p.c", text, -1, NULL));
    assert_says("cc -shared -fPIC -I '" SOURCE_DIR "/include' p.c -o p.so", 0, "");
}

/* Its request is illegal if there are that many nodes. */
#define FAILS_WITH(nodes)                                                                                              \
    "static void on(Shardsim *s, void *state, const ShardsimEvent *e)\n"                                               \
    "{ if (shardsim_cluster(s).nodes == " #nodes ") s->request(s, SHARDSIM_ADD, 0, SHARDSIM_NONE, 0, \"x\"); }\n"      \
    "const ShardsimPlugin shardsim_plugin = { SHARDSIM_PLUGIN_HEAD, .name = \"mine\", .on_event = on };"

Test(command, what_is_no_plugin_is_refused)
{
    static const struct {
        const char *source, *error;
    } cases[] = {
        { "int other;", "p.so: not a plug-in: it does not define shardsim_plugin" },
        { "const ShardsimPlugin shardsim_plugin = { .version = 999 };", "p.so: the plug-in is for version 999" },
        { "const ShardsimPlugin shardsim_plugin = { .name = \"x\" };", "begin it with SHARDSIM_PLUGIN_HEAD" },
        { "const ShardsimPlugin shardsim_plugin = { SHARDSIM_PLUGIN_HEAD };", "needs a name" },
        { "const ShardsimPlugin shardsim_plugin = { SHARDSIM_PLUGIN_HEAD, .name = \"x\" };", "must have either" },
        { "void absent(void); void f(void) { absent(); }", "undefined symbol: absent" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        build(cases[i].source);
        assert_says("shardsim run loss.yaml --policy p.so", 2, cases[i].error);
    }
    assert_says("head -c 3000 p.so >cut.so; shardsim run loss.yaml --policy cut.so", 2, "cut.so: the plug-in is cut");
    assert_says(": >empty.so; shardsim run loss.yaml --policy empty.so", 2, "empty.so: cannot load it");
    assert_says("shardsim run loss.yaml --policy p.c", 2, "p.c: cannot load it as a plug-in");
    assert_says("shardsim run loss.yaml --policy .", 2, ".: it is a folder");
    assert_says("shardsim run loss.yaml --policy ''", 2, "--policy: the path is empty");
    /* The mark of a 32-bit file, and then bytes that a 64-bit header would take for a huge length. */
    assert_says("{ printf '\\177ELF\\001'; yes | head -c 2000; } >small.so; shardsim run loss.yaml --policy small.so",
                2, "wrong ELF class");
    assert_says("shardsim sweep loss.yaml --vary policy=stock,libm.so.6", 2, "libm.so.6: no such plug-in file");
    assert_says("shardsim sweep loss.yaml --vary policy=stock --policy p.so", 2, "the policy is also varied");
    build(FAILS_WITH(9));
    assert_says("shardsim run loss.yaml --policy p.so --upstream .", 2, "only one can decide");
    assert_says("shardsim sweep loss.yaml --vary policy=stock,p.so --upstream .", 2, "only one can decide");
}

Test(command, only_the_command_line_loads_code)
{
    build("#include <stdio.h>\n"
          "__attribute__((constructor)) static void trace(void) { fclose(fopen(\"loaded\", \"w\")); }\n" FAILS_WITH(9));
    assert_says("shardsim run loss.yaml --policy p.so -o out --no-report && rm loaded", 0, "opensearch-2 with mine");
    assert_says("shardsim report out && cat out/report.html", 0, "with mine");
    assert_says("shardsim run loss.yaml --set policy=p.so", 2, "policy");
    assert_says("echo 'policy: p.so' >>loss.yaml; shardsim run loss.yaml", 2, "policy");
    cr_expect_not(g_file_test("loaded", G_FILE_TEST_EXISTS));
}

Test(command, a_failure_keeps_earlier_results)
{
    build(FAILS_WITH(3));
    assert_says("shardsim run loss.yaml -o out --no-report && cp -r out before", 0, "");
    assert_says("shardsim run loss.yaml -o out --policy p.so", 2, "p.so: plug-in \"mine\", at 0s with seed 1: illegal");
    assert_says("diff -r out before", 0, "");
    assert_says("shardsim plan loss.yaml --least nodes.n.count=3..4 --set 'expect=[moves < 9]' --policy p.so", 2,
                "illegal request, ADD of logs/0 to n-1");
}

Test(command, a_changed_plugin_resumes_nothing)
{
#define SWEEP "shardsim sweep loss.yaml --vary nodes.n.count=3..5 --policy p.so --jobs 1 --no-report -o out"
    build(FAILS_WITH(5));
    assert_says(SWEEP, 2, "(at nodes.n.count=5)");
    assert_says(SWEEP, 2, "resuming, with 2 of 3");
    build(FAILS_WITH(9));
    g_auto(Ending) ending = shell(SWEEP);
    cr_expect(ending.status == 0 && !strstr(ending.err, "resuming"), "%s", ending.err);
}

/* Runs the first block of commands on the page. */
Test(command, the_manual_halves_the_excess_load)
{
    assert_says("for folder in include examples scenarios docs; do ln -s '" SOURCE_DIR "'/$folder .; done\n"
                "sed -n '/^```sh/,/^```$/{/^```$/q;/^```/!p;}' docs/plugins.md | sed 's|^build/||' | sh -e",
                0, "load_balancer.so");
    json_t *summary = json_load_file("results/uneven-load-sweep/summary.json", 0, NULL);
    double excess[2] = { 0 };
    size_t i = 0;
    json_t *run = NULL;
    json_array_foreach(json_object_get(summary, "runs"), i, run) excess[json_object_get(run, "plugin") != NULL] +=
        json_number_value(json_object_get(run, "load_skew")) - 1;
    cr_expect(excess[1] > 0 && excess[1] < excess[0] / 2, "from %g to %g", excess[0], excess[1]);
    json_decref(summary);
}

Test(command, a_run_that_ends_its_process_ends_the_sweep)
{
    build("#include <signal.h>\n"
          "static void on(Shardsim *s, void *state, const ShardsimEvent *e) { raise(SIGKILL); }\n"
          "const ShardsimPlugin shardsim_plugin = { SHARDSIM_PLUGIN_HEAD, .name = \"mine\", .on_event = on };");
    assert_says("shardsim sweep loss.yaml --vary policy=stock,p.so --seeds 4 --jobs 2", 3, "a run was killed");
}

/* Version 1 of the struct, followed by bytes that are not its own. */
Test(command, a_plugin_of_version_1_is_read_no_further_than_its_size)
{
    cr_assert(
        g_file_set_contents("p.c",
                            "static void on(void *s, void *state, const void *e) {}\n"
                            "const struct { unsigned version, size; const void *calls[7]; long after[5]; }\n"
                            "shardsim_plugin = { 1, 8 + 7 * sizeof(void *), { \"old\", 0, 0, on }, {1,1,1,1,1} };",
                            -1, NULL));
    assert_says("cc -shared -fPIC p.c -o p.so && shardsim run loss.yaml --policy p.so --no-report", 0, "with old");
}

#define DECLARES(parameters, finish)                                                                                   \
    "static void on(Shardsim *s, void *state, const ShardsimEvent *e) {}\n"                                            \
    "static void end(Shardsim *s, void *state) { " finish " }\n"                                                       \
    "const ShardsimPlugin shardsim_plugin = { SHARDSIM_PLUGIN_HEAD, .name = \"mine\", .on_event = on, .finish = end,"  \
    ".parameters = (const ShardsimParameter[]){ " parameters ", {0} },"                                                \
    ".figures = (const ShardsimFigure[]){ {\"cost\", SHARDSIM_BYTES}, {\"odds\"}, {0} } };"
#define SPREAD "{\"spread\", SHARDSIM_COUNT, \"3\", 1, 9}, {\"wait\", SHARDSIM_SECONDS, \"2m\"}"
#define REPORTS                                                                                                        \
    "double x = s->parameter(s, \"spread\") - 2; s->report(s, \"cost\", 1024 + 1024 * x * x);"                         \
    "s->report(s, \"odds\", 2.5e-13);"
#define WITH " loss.yaml --policy p.so --no-report -o out "

Test(command, parameters_and_figures_are_part_of_the_results)
{
    build(DECLARES(SPREAD, REPORTS));
    assert_says("shardsim run" WITH "--set policy.spread=4 --set 'expect=[figures.cost == 5kb]' --json | tr -d ' \\n'",
                0, "\"policy\":{\"spread\":4,\"wait\":120.0},\"figures\":{\"cost\":5120,\"odds\":2.5e-13}");
    assert_says("shardsim export out --table figures", 0, "cost,5120,bytes\nodds,2.5e-13,number\n");
    assert_says("shardsim report out && cat out/report.html", 0, "Expect lines that hold: 1 of 1");
    assert_says("cat out/report.html", 0, "wait: 2m");
    assert_says("shardsim run" WITH "--set 'expect=[figures.odds < 1e-13]'", 1, "it is 2.5e-13");
    assert_says("shardsim sweep loss.yaml -o out --no-report --vary policy=stock,p.so --vary policy.spread=2,4", 0,
                "figures.cost");
    assert_says("shardsim export out --table runs | tail -1", 0, ",5120,2.5e-13\n");
    assert_says("shardsim plan" WITH "--least policy.spread=1..4 --set 'expect=[figures.cost < 2kb]' --json", 0,
                "\"least\": 2");
    assert_says("shardsim tune" WITH "--vary policy.spread=1..4 --minimise figures.cost --set 'expect=[moves < 9]' "
                "--json | tr -d ' \\n'",
                0, "\"best\":{\"values\":{\"policy.spread\":2}");
}

Test(command, slips_in_parameters_and_figures_are_named)
{
    build(DECLARES(SPREAD, REPORTS));
    assert_says("shardsim run" WITH "--set policy.spred=2", 2, "did you mean \"spread\"?");
    assert_says("shardsim sweep" WITH "--vary policy.spread=1,10", 2,
                "--vary policy.spread=10: spread: 10 is too large");
    assert_says("shardsim run" WITH "--set policy.spread=1.5", 2, "a whole number");
    assert_says("shardsim run" WITH "--set 'policy.spread=[1]'", 2, "expected one value");
    assert_says("shardsim run loss.yaml --set policy.spread=2", 2, "name the plug-in with --policy");
    assert_says("shardsim sweep loss.yaml --vary policy=stock,p.so --set policy.wiat=1s", 2, "did you mean \"wait\"?");
    assert_says("shardsim run" WITH "--set 'expect=[figures.cots < 1]'", 2, "did you mean \"cost\"?");
    assert_says("shardsim tune" WITH "--vary policy.spread=1,2 --minimise cost", 2, "as figures.cost");
    build(DECLARES(SPREAD, "s->report(s, \"other\", 1);"));
    assert_says("shardsim run" WITH, 2, "it has not declared the figure \"other\"");
    build(DECLARES("{\"a.b\", SHARDSIM_COUNT, \"3\"}", ""));
    assert_says("shardsim run" WITH, 2, "parameter \"a.b\": a name is");
    build(DECLARES("{\"a\", SHARDSIM_SHARE, \"120%\"}", ""));
    assert_says("shardsim run" WITH, 2, "a default of plug-in \"mine\": a: 120% is not a share");
}

Test(command, another_parameter_resumes_nothing)
{
#define ENDS_AT_5 "shardsim sweep" WITH "--vary nodes.n.count=3..5 --jobs 1 --set policy.spread="
    build(DECLARES(SPREAD, "if (shardsim_cluster(s).nodes == 5) s->fail(s, \"too many\");"));
    assert_says(ENDS_AT_5 "1", 2, "too many");
    assert_says(ENDS_AT_5 "1", 2, "resuming, with 2 of 3");
    g_auto(Ending) ending = shell(ENDS_AT_5 "2");
    cr_expect(ending.status == 2 && !strstr(ending.err, "resuming"), "%s", ending.err);
}
