#include "models/plugin/plugin.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>

#include "models/plugin/decider_plugin.h"
#include "models/plugin/declared.h"
#include "models/plugin/policy_plugin.h"

#define SYMBOL "shardsim_plugin"
/* ShardsimPlugin as version 1 has it. */
#define LEAST_SIZE (offsetof(ShardsimPlugin, weight) + sizeof(void (*)(void)))

/* The dynamic loader dies of SIGBUS on such a file. The table of sections comes last. A header of another size is
 * for another kind of machine, which the loader says itself. */
static bool is_cut_short(const char *bytes, size_t length)
{
    const ElfW(Ehdr) *header = (const void *)bytes;
    return length >= sizeof *header && memcmp(bytes, ELFMAG, SELFMAG) == 0 && header->e_ehsize == sizeof *header &&
           header->e_shoff + (size_t)header->e_shnum * header->e_shentsize > length;
}

static bool open_file(Plugin *plugin, GError **error)
{
    SourceLocation place = { .file = plugin->path };
    if (!*plugin->path)
        return source_location_fail((SourceLocation){ .file = "--policy" }, error,
                                    "the path is empty; give that of a shared object, or " PLUGIN_STOCK);
    if (g_file_test(plugin->path, G_FILE_TEST_IS_DIR))
        return source_location_fail(place, error, "it is a folder; give the path of a shared object");
    if (!g_file_test(plugin->path, G_FILE_TEST_IS_REGULAR))
        return source_location_fail(place, error,
                                    "no such plug-in file; give the path of a shared object, or " PLUGIN_STOCK);
    g_autoptr(GError) cause = NULL;
    g_autoptr(GMappedFile) file = g_mapped_file_new(plugin->path, FALSE, &cause);
    if (!file)
        return source_location_fail(place, error, "%s", cause->message);
    if (is_cut_short(g_mapped_file_get_contents(file), g_mapped_file_get_length(file)))
        return source_location_fail(place, error, "the plug-in is cut short; build it again");
    /* A bare name would be looked for among the system's libraries. */
    g_autofree char *here = g_path_is_absolute(plugin->path) ? NULL : g_strconcat("./", plugin->path, NULL);
    plugin->handle = dlopen(here ? here : plugin->path, RTLD_NOW | RTLD_LOCAL);
    if (!plugin->handle)
        return source_location_fail(place, error, "cannot load it as a plug-in (%s); build one with cc -shared -fPIC",
                                    dlerror());
    g_autoptr(GBytes) bytes = g_mapped_file_get_bytes(file);
    plugin->digest = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, bytes);
    return true;
}

static bool read_calls(Plugin *plugin, const ShardsimPlugin *found, GError **error)
{
    SourceLocation place = { .file = plugin->path };
    if (!found)
        return source_location_fail(place, error, "not a plug-in: it does not define " SYMBOL);
    if (found->version > SHARDSIM_PLUGIN_VERSION)
        return source_location_fail(
            place, error,
            "the plug-in is for version %u of policy.h, and this shardsim knows up to version %d; build "
            "it against this shardsim's header",
            found->version, SHARDSIM_PLUGIN_VERSION);
    if (found->version == 0 || found->size < LEAST_SIZE)
        return source_location_fail(place, error, SYMBOL " has no version or size; begin it with SHARDSIM_PLUGIN_HEAD");
    memcpy(&plugin->calls, found, MIN(found->size, sizeof plugin->calls));

    const ShardsimPlugin *calls = &plugin->calls;
    if (!calls->name || !*calls->name || strlen(calls->name) > SCENARIO_MAX_NAME_BYTES ||
        !g_utf8_validate(calls->name, -1, NULL))
        return source_location_fail(place, error, "the plug-in needs a name, of up to %d bytes of UTF-8",
                                    SCENARIO_MAX_NAME_BYTES);
    if ((calls->on_event != NULL) == (calls->can_allocate || calls->can_remain || calls->weight))
        return source_location_fail(
            place, error, "plug-in \"%s\" must have either on_event, or some of can_allocate, can_remain and weight",
            calls->name);
    return true;
}

bool plugin_choose(const char *path, Plugin **plugin, GError **error)
{
    *plugin = NULL;
    if (!path || g_str_equal(path, PLUGIN_STOCK))
        return true;
    g_autoptr(Plugin) loaded = g_new0(Plugin, 1);
    loaded->path = g_strdup(path);
    if (open_file(loaded, error) && read_calls(loaded, dlsym(loaded->handle, SYMBOL), error))
        *plugin = g_steal_pointer(&loaded);
    return *plugin != NULL;
}

Plugin *plugin_adopt(const char *name, const ShardsimPlugin *calls, const char *identity, GError **error)
{
    g_autoptr(Plugin) plugin = g_new0(Plugin, 1);
    plugin->path = g_strdup(name);
    plugin->digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, identity, -1);
    return read_calls(plugin, calls, error) ? g_steal_pointer(&plugin) : NULL;
}

void plugin_free(Plugin *plugin)
{
    if (!plugin)
        return;
    if (plugin->handle)
        dlclose(plugin->handle);
    g_free(plugin->path);
    g_free(plugin->digest);
    g_free(plugin);
}

bool plugin_attach(const Plugin *plugin, Scenario *scenario, GError **error)
{
    if (!plugin)
        return declared_check_known(NULL, 0, tree_get(scenario->tree, PARAMETERS_KEY), error);
    const PolicyType *stock = scenario->system->policy;
    if (!plugin->calls.on_event && !scenario->system->accepts_deciders)
        return source_location_fail(
            (SourceLocation){ .file = plugin->path }, error,
            "plug-in \"%s\" adds to the built-in allocator of Elasticsearch and OpenSearch, which does "
            "not run under system %s; only a whole policy does",
            plugin->calls.name, scenario->system->name);
    if (plugin->calls.place && !plugin->calls.on_event)
        return source_location_fail((SourceLocation){ .file = plugin->path }, error,
                                    "plug-in \"%s\" has place, which only a whole policy may; give it on_event",
                                    plugin->calls.name);
    if (plugin->calls.on_event && !scenario->system->transfer_model)
        return source_location_fail((SourceLocation){ .file = plugin->path }, error,
                                    "plug-in \"%s\" is a whole policy, and that of system %s cannot be replaced",
                                    plugin->calls.name, scenario->system->name);
    Attachment *attachment = arena_alloc(scenario->arena, 1, sizeof *attachment);
    *attachment =
        (Attachment){ .type = plugin->calls.on_event ? policy_plugin_policy(stock) : decider_plugin_policy(stock),
                      .system = *scenario->system,
                      .stock = scenario->system,
                      .plugin = plugin };
    if (!declared_resolve(plugin, scenario, &attachment->parameters, &attachment->type.figures, error))
        return false;
    attachment->type.plugin_name = plugin->calls.name;
    attachment->system.policy = &attachment->type;
    scenario->system = &attachment->system;
    return true;
}
