/* Stuck clusters, against what a real OpenSearch said of them. record_explain.sh made the file. */
#include <jansson.h>

#include "tests/support/program.h"

static void write_scenario(json_t *state)
{
    json_t *scenario = json_pack("{s:[{s:s, s:i, s:{s:[sss]}, s:{s:s}}], s:[{s:s, s:s, s:O}], s:O}", "nodes", "name",
                                 "data", "count", 3, "labels", "zone", "a", "a", "b", "disk", "used", "500gb", "data",
                                 "name", "logs", "shard_size", "1kb", "placement", json_object_get(state, "placement"),
                                 "settings", json_object_get(state, "settings"));
    cr_assert_eq(json_dump_file(scenario, "stuck.yaml", 0), 0);
    json_decref(scenario);
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static char *joined(GPtrArray *texts)
{
    g_ptr_array_sort(texts, compare_texts);
    g_ptr_array_add(texts, NULL);
    return g_strjoinv(", ", (char **)texts->pdata);
}

static const char *text_of(json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

/* Of the first section that has any, which is that of the stuck copy. */
static char *our_refusals(json_t *answer)
{
    g_autoptr(GPtrArray) refusals = g_ptr_array_new_with_free_func(g_free);
    json_t *sections = json_object_get(answer, "sections");
    for (size_t i = 0; i < json_array_size(sections) && refusals->len == 0; i++) {
        json_t *lines = json_object_get(json_array_get(sections, i), "lines");
        for (size_t k = 0; k < json_array_size(lines); k++) {
            json_t *line = json_array_get(lines, k);
            if (text_of(line, "rule"))
                g_ptr_array_add(refusals, g_strjoin(" ", text_of(line, "node"), text_of(line, "rule"),
                                                    text_of(line, "verdict"), NULL));
        }
    }
    return joined(refusals);
}

static char *real_refusals(json_t *state)
{
    g_autoptr(GPtrArray) refusals = g_ptr_array_new();
    json_t *list = json_object_get(state, "refusals");
    for (size_t i = 0; i < json_array_size(list); i++)
        g_ptr_array_add(refusals, (char *)json_string_value(json_array_get(list, i)));
    return joined(refusals);
}

Test(opensearch, the_same_deciders_refuse_on_each_node, .init = enter_scratch, .fini = leave_scratch)
{
    json_t *states = json_load_file(SOURCE_DIR "/tests/fidelity/explain.json", 0, NULL);
    cr_assert_geq(json_array_size(states), 5);
    for (size_t i = 0; i < json_array_size(states); i++) {
        json_t *state = json_array_get(states, i);
        write_scenario(state);
        assert_says("shardsim run stuck.yaml --no-report -o out", 0, "stuck at");
        g_autofree char *command = g_strdup_printf("shardsim explain out --json --shard logs/%d",
                                                   (int)json_integer_value(json_object_get(state, "shard")));
        g_auto(Ending) ending = shell(command);
        json_t *answer = json_loads(ending.out, 0, NULL);
        g_autofree char *ours = our_refusals(answer);
        g_autofree char *real = real_refusals(state);
        cr_expect_str_eq(ours, real, "%s: %s, not %s", text_of(state, "name"), ours, real);
        json_decref(answer);
    }
    json_decref(states);
}
