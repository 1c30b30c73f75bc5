#include "models/scenario/schema/loader.h"

void loader_init(Loader *loader, Scenario *scenario, const System *const *systems)
{
    *loader = (Loader){
        .scenario = scenario,
        .systems = systems,
        .labels = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_hash_table_unref),
        .repeats = 1,
        .later_checks = g_array_new(FALSE, FALSE, sizeof(LaterCheck)),
        .noted = g_hash_table_new(g_str_hash, g_str_equal),
        .notes = g_ptr_array_new(),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(loader->setting_matches); i++)
        loader->setting_matches[i] = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    roster_init(&loader->nodes, "node", SCENARIO_MAX_NODES);
    roster_init(&loader->data, "data set", SCENARIO_MAX_DATA_SETS);
}

void loader_clear(Loader *loader)
{
    roster_clear(&loader->nodes);
    roster_clear(&loader->data);
    g_clear_pointer(&loader->table_nodes, g_ptr_array_unref);
    for (size_t i = 0; i < G_N_ELEMENTS(loader->setting_matches); i++)
        g_hash_table_unref(loader->setting_matches[i]);
    g_hash_table_unref(loader->labels);
    g_array_unref(loader->later_checks);
    g_hash_table_unref(loader->noted);
    g_ptr_array_unref(loader->notes);
}

void loader_note(Input input, const char *topic, const char *format, ...)
{
    if (topic && !g_hash_table_add(input.loader->noted, (char *)topic))
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *note = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *where = source_location_text(input.tree->place);
    g_ptr_array_add(input.loader->notes, arena_printf(input.arena, "%s: %s", where, source_location_one_line(note)));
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
    return scenario->duration_ns != SIM_NEVER ? scenario->duration_ns : scenario->horizon_ns;
}

bool loader_need_duration(Input input, const char *what)
{
    return input.loader->scenario->duration_ns != SIM_NEVER ||
           input_fail(input, "%s never end, so the run cannot settle; give the scenario a `duration`, such as 1y",
                      what);
}
