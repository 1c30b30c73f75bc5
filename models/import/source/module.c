#include "models/import/source/module.h"

#include <dlfcn.h>

const void *module_symbol(const char *name, const char *symbol, const char *package, GError **error)
{
    g_autofree char *program = g_file_read_link("/proc/self/exe", error);
    if (!program)
        return NULL;
    g_autofree char *folder = g_path_get_dirname(program);
    g_autofree char *built = g_strdup_printf("%s/shardsim-%s.so", folder, name);
    g_autofree char *installed = g_strdup_printf("%s/../lib/shardsim/shardsim-%s.so", folder, name);
    void *module = dlopen(g_file_test(built, G_FILE_TEST_EXISTS) ? built : installed, RTLD_NOW);
    const void *address = module ? dlsym(module, symbol) : NULL;
    if (!address)
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_NOENT,
                    "cannot load the %s module (%s): install %s, or if shardsim was built without it, its headers, and "
                    "build again",
                    name, dlerror(), package);
    return address;
}
