#include "api/call/loaded.h"

#include <string.h>

#include "models/systems.h"

static void clear(void *box)
{
    ShardsimScenario *loaded = box;
    expectations_free(loaded->expectations);
    scenario_free(loaded->scenario);
    g_free(loaded->yaml);
    arena_free(loaded->arena);
}

ShardsimScenario *loaded_new(const OriginalRequest *origin, const Upstream *upstream, GError **error)
{
    ShardsimScenario *loaded = g_atomic_rc_box_new0(ShardsimScenario);
    Arena *arena = loaded->arena = arena_new();
    const GString *source = origin->source;
    loaded->origin = (OriginalRequest){
        arena_own(arena, g_strdup(origin->path), g_free),
        arena_own(arena, g_strdupv((GStrv)origin->overrides), (GDestroyNotify)g_strfreev),
        .source = source ? g_string_append_len(arena_string(arena), source->str, (gssize)source->len) : NULL,
    };
    ScenarioOptions options = { .systems = systems, .overrides = loaded->origin.overrides };
    loaded->scenario = upstream_load(upstream, origin->path, source, &options, error);
    loaded->expectations = loaded->scenario ? expectations_new(loaded->scenario, error) : NULL;
    if (!loaded->expectations)
        g_clear_pointer(&loaded, loaded_release);
    return loaded;
}

const char *loaded_yaml(ShardsimScenario *loaded)
{
    if (g_once_init_enter(&loaded->yaml))
        g_once_init_leave(&loaded->yaml, scenario_to_yaml(loaded->scenario, loaded->scenario->seed));
    return loaded->yaml;
}

/* Files are named only under these two keys. */
static bool may_name_files(const char *text)
{
    g_autofree char *lower = g_ascii_strdown(text, -1);
    return strstr(lower, "include") || strstr(lower, "file");
}

bool loaded_check_files_are_unchanged(ShardsimScenario *loaded, GError **error)
{
    const OriginalRequest *origin = &loaded->origin;
    bool may_differ = !origin->source || may_name_files(origin->source->str);
    for (const char *const *given = origin->overrides; given && *given; given++)
        may_differ |= may_name_files(*given);
    if (!may_differ)
        return true;
    g_autoptr(ShardsimScenario) again = loaded_new(origin, NULL, NULL);
    return (again && g_str_equal(loaded_yaml(again), loaded_yaml(loaded))) ||
           input_error(origin->path, error,
                       "a file that it names, or the working folder, has changed since it was loaded; load it again");
}

ShardsimScenario *loaded_share(ShardsimScenario *loaded)
{
    return g_atomic_rc_box_acquire(loaded);
}

void loaded_release(ShardsimScenario *loaded)
{
    g_atomic_rc_box_release_full(loaded, clear);
}
