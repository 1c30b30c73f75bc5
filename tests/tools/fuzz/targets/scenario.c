/* The input is a scenario, and then the files that it may name: 1, 2 and so on. A line that starts with "#--set " is
 * also an override. */
#include <string.h>

#include "analysis/metrics/expect.h"
#include "models/systems.h"
#include "tests/tools/fuzz/folder.h"
#include "tests/tools/fuzz/load.h"
#include "tests/tools/fuzz/target.h"

bool fuzz_read(const char *text, size_t length, GError **error)
{
    folder_fill(text, length);
    g_auto(GStrv) parts = g_strsplit(text, "\n#--set ", -1);
    char **overrides = *parts ? parts + 1 : parts;
    for (char **override = overrides; *override; override++)
        (*override)[strcspn(*override, "\n")] = '\0';
    g_autofree char *path = folder_path("0");
    g_autoptr(Scenario) scenario = scenario_load(
        path, &(ScenarioOptions){ .systems = systems, .overrides = (const char *const *)overrides }, error);
    if (!scenario)
        return false;
    check_round_trip(scenario);
    g_autoptr(Expectations) expectations = expectations_new(scenario, error);
    return expectations;
}
