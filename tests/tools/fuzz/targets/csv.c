/* The input is a CSV file of recorded load, and then any further keys of `recorded`, such as "start: 5m". */
#include <string.h>

#include "tests/tools/fuzz/folder.h"
#include "tests/tools/fuzz/load.h"
#include "tests/tools/fuzz/target.h"

bool fuzz_read(const char *text, size_t length, GError **error)
{
    folder_fill(text, length);
    const char *feed = memchr(text, '\f', length);
    g_autofree char *world = g_strdup_printf("nodes: [{name: node}]\n"
                                             "data: [{name: logs, shards: 4}, {name: users, shards: 1}]\n"
                                             "workload: [{data: '*', recorded: {file: 0, %s}}]\n",
                                             feed ? feed + 1 : "");
    g_autoptr(Scenario) scenario = load_text(world, error);
    if (!scenario)
        return false;
    for (const WorkloadSpec *spec = scenario->workloads; spec < scenario->workloads + scenario->workload_count;
         spec++) {
        g_assert_true(isfinite(spec->read_bytes_s + spec->write_bytes_s));
        for (size_t i = 0; spec->steps && i < spec->steps->count; i++) {
            g_assert_true(isfinite(spec->steps->factors[i]) && spec->steps->factors[i] >= 0);
            g_assert_true(i == 0 || spec->steps->times_ns[i] > spec->steps->times_ns[i - 1]);
        }
    }
    check_round_trip(scenario);
    return true;
}
