/* The input is a CSV file of recorded faults, and then any further keys of `recorded`, such as "start: 5m". */
#include <string.h>

#include "tests/tools/fuzz/folder.h"
#include "tests/tools/fuzz/load.h"
#include "tests/tools/fuzz/target.h"

bool fuzz_read(const char *text, size_t length, GError **error)
{
    folder_fill(text, length);
    const char *feed = memchr(text, '\f', length);
    g_autofree char *world = g_strdup_printf(
        "duration: 90d\nnodes: [{name: node, count: 4}]\nfaults: [{recorded: {file: 0, %s}}]\n", feed ? feed + 1 : "");
    g_autoptr(Scenario) scenario = load_text(world, error);
    if (!scenario)
        return false;
    for (size_t i = 0; i < scenario->recorded_fault_count; i++) {
        const RecordedFault *fault = &scenario->recorded_faults[i];
        g_assert_true(fault->at_ns >= (i > 0 ? fault[-1].at_ns : 0) && fault->at_ns <= scenario->duration_ns);
        g_assert_true(fault->for_ns >= 0);
    }
    check_round_trip(scenario);
    return true;
}
