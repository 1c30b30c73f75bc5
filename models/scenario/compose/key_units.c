/* How the value for a KEY of --set or --vary will be read. */
#include "models/scenario/scenario.h"

#include <string.h>

#include "models/scenario/schema/shape.h"

/* NULL if the path leads to one of the scenario's own keys. */
static const char *setting_named_by(const char *path)
{
    if (g_str_has_prefix(path, "settings."))
        return path + strlen("settings.");
    const char *inner = strstr(path, ".settings.");
    if (inner)
        return inner + strlen(".settings.");
    g_autofree char *head = g_strndup(path, strcspn(path, "."));
    for (const Field *field = scenario_shape.tables[0]; field->key; field++)
        if (g_str_equal(field->key, head))
            return NULL;
    return path;
}

KeyUnits key_units(const char *key)
{
    static const struct {
        const char *glob;
        UnitsDialect dialect;
    } rates[] = {
        { "*.nic", UNITS_OF_LINK },     { "network.*", UNITS_OF_LINK },  { "*.degrade.rate", UNITS_OF_LINK },
        { "*.disk.read", UNITS_PLAIN }, { "*.disk.write", UNITS_PLAIN }, { "*.degrade.disk", UNITS_PLAIN },
        { "*.reads", UNITS_PLAIN },     { "*.writes", UNITS_PLAIN },
    };
    g_autofree char *path = g_ascii_strdown(key, -1);
    const char *setting = setting_named_by(path);
    if (setting)
        return (KeyUnits){ setting_dialect(setting), .is_rate = g_str_has_suffix(setting, "rate") };
    for (size_t i = 0; i < G_N_ELEMENTS(rates); i++)
        if (g_pattern_match_simple(rates[i].glob, path))
            return (KeyUnits){ rates[i].dialect, .is_rate = true };
    return (KeyUnits){ UNITS_PLAIN, .is_rate = false };
}
