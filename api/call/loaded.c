#include "api/call/loaded.h"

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

ShardsimScenario *loaded_share(ShardsimScenario *loaded)
{
    return g_atomic_rc_box_acquire(loaded);
}

void loaded_release(ShardsimScenario *loaded)
{
    g_atomic_rc_box_release_full(loaded, clear);
}
