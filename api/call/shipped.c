#include "api/call/shipped.h"

#include <glib.h>
#include <string.h>

#define SUFFIX ".yaml"

bool shipped_is_scenario(const ShippedFile *file)
{
    return g_str_has_suffix(file->name, SUFFIX);
}

char *shipped_name(const char *path)
{
    char *name = g_path_get_basename(path);
    if (g_str_has_suffix(name, SUFFIX))
        name[strlen(name) - strlen(SUFFIX)] = '\0';
    return name;
}

const ShippedFile *shipped_find(const char *path)
{
    g_autofree char *name = shipped_name(path);
    g_autofree char *wanted = g_strconcat(name, SUFFIX, NULL);
    for (const ShippedFile *file = shipped_files; file->name; file++)
        if (g_ascii_strcasecmp(file->name, wanted) == 0)
            return file;
    return NULL;
}
