#include "models/scenario/schema/loader.h"

#include "sim/util/texts.h"

Loader loader_start(Scenario *scenario, const System *const *systems, Arena *scratch)
{
    return (Loader){
        .scenario = scenario,
        .systems = systems,
        .scratch = scratch,
        .nodes = roster_start(scratch, "node", SCENARIO_MAX_NODES),
        .data = roster_start(scratch, "data set", SCENARIO_MAX_DATA_SETS),
        .labels = arena_table(scratch),
        .repeats = 1,
        .later_checks = arena_array(scratch, sizeof(LaterCheck)),
        .setting_matches = { arena_table(scratch), arena_table(scratch) },
        .noted = arena_table(scratch),
        .notes = arena_list(scratch),
    };
}

void loader_note(Input input, const char *topic, const char *format, ...)
{
    if (topic && !g_hash_table_add(input.loader->noted, (char *)topic))
        return;
    g_autofree char *note = TEXT_OF_ARGUMENTS(format);
    g_ptr_array_add(input.loader->notes,
                    arena_own(input.arena, source_location_message(input.tree->location, "%s", note), g_free));
}

void loader_check_later(Input input, Reader *check, void *target)
{
    LaterCheck later = { input, check, target };
    if (budget_has_memory(input.loader))
        g_array_append_val(input.loader->later_checks, later);
}

bool loader_run_checks(Loader *loader)
{
    for (size_t i = 0; i < loader->later_checks->len; i++) {
        LaterCheck later = g_array_index(loader->later_checks, LaterCheck, i);
        if (!later.check(later.input, later.target) || !budget_check(later.input))
            return false;
    }
    return true;
}

SimTime loader_end_ns(const Loader *loader)
{
    const Scenario *scenario = loader->scenario;
    return scenario_end_ns(scenario);
}

bool loader_need_duration(Input input, const char *what)
{
    return input.loader->scenario->duration_ns != SIM_NEVER ||
           input_fail(input, "%s never end, so the run cannot settle; give the scenario a `duration`, such as 1y",
                      what);
}
