/* Mistakes in pasted policies, and in streams with present data sets. */
#include <criterion/criterion.h>

#include "models/systems.h"

typedef struct {
    const char *yaml, *message;
} Refusal;

static void expect_refusals(const Refusal *refusals)
{
    for (; refusals->yaml; refusals++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(Scenario) scenario = scenario_parse(refusals->yaml, strlen(refusals->yaml), "test.yaml",
                                                      &(ScenarioOptions){ .systems = systems }, &error);
        cr_expect(!scenario && g_str_has_prefix(error->message, "test.yaml:4:") &&
                      strstr(error->message, refusals->message),
                  "expected %s, but got %s", refusals->message, error ? error->message : "no error");
    }
}

#define UNDER(system, data) "system: " system "\nduration: 9d\nnodes: [{name: n}]\ndata: [" data "]"
#define ILM(phases) UNDER("elasticsearch-8", "{name: a, lifecycle: {phases: {" phases "}}}")
#define ISM(states) UNDER("opensearch-3", "{name: a, lifecycle: {default_state: s, states: [" states "]}}")
#define MEMBERS(more) UNDER("elasticsearch-8", "{name: a, lifecycle: {rollover: {max_age: 1d}, warm: {}}}, " more)

Test(policies, what_ilm_or_the_model_cannot_do_is_named)
{
    expect_refusals((const Refusal[]){
        { ILM("wram: {}"), "unknown key \"wram\"; did you mean \"warm\"?" },
        { ILM("warm: {actions: {rollover: {max_age: 1d}}}"), "unknown key \"rollover\"" },
        { ILM("hot: {actions: {rollover: {min_size: 1gb}}}"), "give a max_ limit" },
        { ILM("warm: {actions: {downsample: {fixed_interval: 1h}}}"), "downsample: this would change the result" },
        { ILM("delete: {actions: {wait_for_snapshot: {}}}"), "wait_for_snapshot: this would change the result" },
        { ILM("warm: {actions: {shrink: {}}}"), "give number_of_shards or max_primary_shard_size" },
        { ILM("warm: {actions: {allocate: {number_of_replicas: many}}}"), "index.number_of_replicas" },
        { ILM("hot: {actions: {searchable_snapshot: {}}}, warm: {actions: {forcemerge: {}}}"),
          "after a searchable_snapshot" },
        { UNDER("opensearch-2", "{name: a, lifecycle: {phases: {}}}"), "a policy of ILM, but opensearch-2 runs ISM" },
        { UNDER("pd", "{name: a, lifecycle: {warm: {shrink: {}}}}"), "an action of ILM, which pd does not run" },
        { UNDER("pd", "{name: a, lifecycle: {p: {policy: {}}, q: {policy: {}}}}"), "here are 2 policies; paste one" },
        { UNDER("pd", "{name: a, lifecycle: {policy: logs}}"), "expected a policy" },
        { 0 },
    });
}

Test(policies, what_ism_or_the_model_cannot_do_is_named)
{
    expect_refusals((const Refusal[]){
        { ISM("{name: t}"), "unknown state \"s\"" },
        { ISM("{name: s}, {name: s}"), "there is already a state called \"s\"" },
        { ISM("{name: s, transitions: [{state_name: t}]}"), "unknown state \"t\"" },
        { ISM("{name: s, transitions: [{state_name: s, conditions: {cron: {}}}]}"), "cron: this would change" },
        { ISM("{name: s, actions: [{rollup: {}}]}"), "rollup: this would change the result" },
        { ISM("{name: s, actions: [{rollover: {max_age: 1d}}]}"), "unknown key \"max_age\"" },
        { ISM("{name: s, actions: [{delete: {}, open: {}}]}"), "give one action in each item" },
        { ISM("{name: s, actions: [{shrink: {}}]}"), "give one of num_new_shards" },
        { 0 },
    });
}

Test(policies, a_present_data_set_is_checked)
{
    expect_refusals((const Refusal[]){
        { MEMBERS("{name: b, lifecycle: {stream: c}}"), "unknown stream \"c\"" },
        { MEMBERS("{name: b, lifecycle: {stream: b}}"), "\"b\" is no stream" },
        { MEMBERS("{name: b, lifecycle: {stream: a}}, {name: c, lifecycle: {stream: a}}"),
          "give all but one `rolled_over`" },
        { MEMBERS("{name: b, count: 2, lifecycle: {stream: a}}"), "leave out `count`" },
        { MEMBERS("{name: b, lifecycle: {stream: a, phase: cold}}"), "unknown phase \"cold\"" },
        { MEMBERS("{name: b, lifecycle: {stream: a, phase: warm, action: shrink}}"), "unknown action \"shrink\"" },
        { MEMBERS("{name: b, lifecycle: {stream: a, action: migrate}}"), "this needs a `phase`" },
        { MEMBERS("{name: b, lifecycle: {stream: a, age: 1h, rolled_over: 2h}}"), "before the data set was made" },
        { MEMBERS("{name: b, lifecycle: {stream: a, generation: 2}}"), "only a stream has this" },
        { MEMBERS("{name: b, lifecycle: {rolled_over: 2h}}"), "this needs a `stream` or a `phase`" },
        { 0 },
    });
}
