#include "sim/util/module.h"

const void *module_symbol(const char *name, const char *symbol, int scope, const char **why_not)
{
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    *why_not = "/proc/self/exe does not say where the program is";
    if (!program)
        return NULL;
    g_autofree char *folder = g_path_get_dirname(program);
    g_autofree char *built = g_strdup_printf("%s/shardsim-%s.so", folder, name);
    g_autofree char *installed = g_strdup_printf("%s/../lib/shardsim/shardsim-%s.so", folder, name);
    void *module = dlopen(g_file_test(built, G_FILE_TEST_EXISTS) ? built : installed, RTLD_NOW | scope);
    const void *address = module ? dlsym(module, symbol) : NULL;
    *why_not = dlerror();
    return address;
}

const void *module_require(const char *name, const char *symbol, const char *package, GError **error)
{
    const char *why_not = NULL;
    const void *address = module_symbol(name, symbol, RTLD_LOCAL, &why_not);
    if (!address)
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_NOENT,
                    "cannot load the %s module (%s): install %s, or if shardsim was built without it, its headers, and "
                    "build again",
                    name, why_not, package);
    return address;
}
