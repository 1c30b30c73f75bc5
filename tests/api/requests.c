#include <stdio.h>

#include "tests/api/harness.h"

TestSuite(requests, .init = enter_scratch, .fini = leave_scratch);

Test(requests, each_command_answers_as_the_program_does_and_writes_nothing)
{
    static const char *const lines[] = {
        "run --seed=2",
        "sweep --seeds=2 --vary=nodes.n.count=4,5",
        "plan --least=nodes.n.count=2..4",
        "tune --vary=nodes.n.count=3..5 --minimise=moved_bytes",
        "audit --each=node",
        "advise --allow=nodes",
    };
    const char *text = SMALL "expect: [unassigned_copies == 0]\n";
    ShardsimResult *results[G_N_ELEMENTS(lines)];
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++)
        results[i] = result_of(lines[i], text);
    assert_says("[ \"$(ls -A)\" = loss.yaml ] && echo clean", 0, "clean");
    cr_assert(g_file_set_contents("s.yaml", text, -1, NULL));
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++) {
        g_autofree char *script = g_strdup_printf("shardsim %s s.yaml --json --no-report -o theirs", lines[i]);
        g_auto(Ending) ending = shell(script);
        cr_expect_str_eq(shardsim_result_json(results[i]), ending.out, "%s", lines[i]);
        cr_expect_eq((int)shardsim_result_status(results[i]), ending.status, "%s", lines[i]);
        cr_assert(shardsim_result_save(results[i], "ours", false, NULL));
        assert_says("diff -r ours theirs && echo same", 0, "same");
        shardsim_result_free(results[i]);
    }
}

Test(requests, mistakes_come_back_as_errors)
{
    g_autoptr(ShardsimError) command = NULL, option = NULL, value = NULL;
    cr_assert_null(shardsim_request_new("swep", &command));
    cr_expect_str_eq(shardsim_error_message(command), "no command \"swep\"; did you mean \"sweep\"?");
    g_autoptr(ShardsimRequest) request = request_of("run", NULL);
    cr_assert_not(shardsim_request_add_option(request, "sed", "1", &option));
    cr_expect_str_eq(shardsim_error_message(option), "run: no flag \"--sed\"; did you mean \"--seed\"?");
    cr_assert_not(shardsim_request_add_option(request, "seed", NULL, &value));
    cr_expect_str_eq(shardsim_error_message(value), "run: --seed needs a value");
    cr_expect_not(shardsim_request_add_option(request, "json", "yes", NULL));
    assert_refused(request, SHARDSIM_STATUS_BAD_INPUT, "SCENARIO is missing");
    shardsim_request_set_scenario_text(request, "nodes: 3\n", "mine.yaml");
    assert_refused(request, SHARDSIM_STATUS_BAD_INPUT, "mine.yaml:1:8: ");
    g_autoptr(ShardsimRequest) export = request_of("export", SMALL), schema = request_of("schema", NULL);
    assert_refused(export, SHARDSIM_STATUS_BAD_INPUT, "takes no scenario");
    cr_expect_null(shardsim_scenario_load(schema, NULL));
}

Test(requests, an_error_quotes_no_password)
{
    g_autoptr(ShardsimRequest) request = request_of("check loss.yaml http://me:secret@127.0.0.1:1", NULL);
    g_autoptr(ShardsimError) error = NULL;
    cr_assert_null(shardsim_execute(request, &error));
    cr_expect_null(strstr(shardsim_error_message(error), "secret"));
}

static void count_note(void *count, const char *kind, G_GNUC_UNUSED const char *text)
{
    *(int *)count += g_str_equal(kind, "note");
}

Test(requests, a_loaded_scenario_outlives_its_file_and_takes_more_changes)
{
    cr_assert(g_file_set_contents("s.yaml", SMALL "settings: {schedule.tolerant-size-ratio: 5}\n", -1, NULL));
    g_autoptr(ShardsimRequest) load = request_of("check s.yaml --set=nodes.n.count=7", NULL);
    g_autoptr(ShardsimRequest) plain = request_of("check", NULL);
    g_autoptr(ShardsimRequest) changed = request_of("check --set=data.d.shards=9", NULL);
    int notes = 0;
    shardsim_request_on_note(load, count_note, &notes);
    shardsim_request_on_note(plain, count_note, &notes);
    ShardsimScenario *scenario = shardsim_scenario_load(load, NULL);
    cr_assert(scenario && remove("s.yaml") == 0);
    cr_expect_str_eq(shardsim_scenario_name(scenario), "s");
    cr_expect(strstr(shardsim_scenario_yaml(scenario), "count: 7"));
    shardsim_request_set_scenario(plain, scenario);
    shardsim_request_set_scenario(changed, scenario);
    shardsim_scenario_free(scenario);
    g_autoptr(ShardsimResult) as_loaded = executed(plain), as_changed = executed(changed);
    cr_expect(strstr(shardsim_result_text(as_loaded), "7 nodes, 6 shards"));
    cr_expect(strstr(shardsim_result_text(as_changed), "7 nodes, 9 shards"));
    cr_expect_eq(notes, 1);
}

Test(requests, a_text_finds_its_includes_from_its_path)
{
    assert_says("mkdir far && mv loss.yaml far && echo moved", 0, "moved");
    g_autoptr(ShardsimRequest) request = request_of("sweep", NULL);
    shardsim_request_set_scenario_text(request, "{\"include\": \"loss.yaml\"}", "far/made.json");
    g_autoptr(ShardsimResult) result = executed(request);
    cr_expect_str_eq(shardsim_result_command(result), "sweep");
}

static const char *shun_fourth(G_GNUC_UNUSED Shardsim *sim, G_GNUC_UNUSED void *state, const ShardsimQuestion *question)
{
    return question->node == 3 ? "not there" : NULL;
}

Test(requests, a_policy_in_memory_decides_in_runs_and_in_workers_but_leaves_the_scenario_alone)
{
    const char *text = SMALL "expect: [nodes.n-4.copies == 0]\n";
    g_autoptr(ShardsimRequest) load = request_of("check", text);
    g_autoptr(ShardsimScenario) scenario = shardsim_scenario_load(load, NULL);
    const ShardsimPlugin plugin = { SHARDSIM_PLUGIN_HEAD, .name = "shun", .can_allocate = shun_fourth };
    static const char *const lines[] = { "run", "plan --least=nodes.n.count=4..5" };
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++) {
        g_autoptr(ShardsimRequest) request = request_of(lines[i], NULL);
        shardsim_request_set_scenario(request, scenario);
        g_autoptr(ShardsimResult) stock = executed(request);
        shardsim_request_set_policy(request, &plugin, "one");
        g_autoptr(ShardsimResult) own = executed(request);
        cr_expect_eq(shardsim_result_status(stock), SHARDSIM_STATUS_UNMET, "%s", lines[i]);
        cr_expect_eq(shardsim_result_status(own), SHARDSIM_STATUS_DONE, "%s", lines[i]);
        shardsim_request_add_option(request, "policy", "other.so", NULL);
        assert_refused(request, SHARDSIM_STATUS_BAD_INPUT, "a policy in memory too");
    }
    shardsim_request_set_policy(load, &plugin, "one");
    assert_refused(load, SHARDSIM_STATUS_BAD_INPUT, "takes no policy");
}
