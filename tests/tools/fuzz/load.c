#include "tests/tools/fuzz/load.h"

#include <string.h>

#include "models/systems.h"
#include "tests/tools/fuzz/folder.h"

Scenario *load_text(const char *text, GError **error)
{
    g_autofree char *path = folder_path("text.yaml");
    return scenario_parse(text, strlen(text), path, &(ScenarioOptions){ .systems = systems }, error);
}

void check_round_trip(const Scenario *scenario)
{
    g_autofree char *kept = scenario_to_yaml(scenario, scenario->seed);
    g_autoptr(GError) error = NULL;
    g_autoptr(Scenario) again = load_text(kept, &error);
    if (!again)
        g_error("%s, in:\n%s", error->message, kept);
    g_assert_cmpstr(scenario->name, ==, again->name);
    g_assert_cmpint(scenario->duration_ns, ==, again->duration_ns);
    g_assert_true(scenario->node_count == again->node_count && scenario->data_count == again->data_count &&
                  scenario->event_count == again->event_count && scenario->workload_count == again->workload_count);
    g_assert_cmpuint(scenario->recorded_fault_count, ==, again->recorded_fault_count);
    for (size_t i = 0; i < scenario->recorded_fault_count; i++)
        g_assert_true(scenario->recorded_faults[i].at_ns == again->recorded_faults[i].at_ns &&
                      scenario->recorded_faults[i].for_ns == again->recorded_faults[i].for_ns);
    for (size_t i = 0; i < scenario->workload_count; i++)
        g_assert_true(scenario->workloads[i].read_bytes_s == again->workloads[i].read_bytes_s &&
                      scenario->workloads[i].write_bytes_s == again->workloads[i].write_bytes_s);
}
