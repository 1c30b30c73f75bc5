#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): for dladdr1
#include "sim/util/module.h"

#include <link.h>
#include <stdbool.h>
#include <stdlib.h>

char *module_home(void)
{
    static const char here = 0;
    struct link_map *object = NULL;
    bool is_library = dladdr1(&here, &(Dl_info){ 0 }, (void **)&object, RTLD_DL_LINKMAP) && *object->l_name;
    g_autofree char *path = is_library ? realpath(object->l_name, NULL) : g_file_read_link("/proc/self/exe", NULL);
    return path ? g_path_get_dirname(path) : NULL;
}

/* Beside the code; under lib/ from bin/, lib/ or lib64/; and from a folder such as lib/x86_64-linux-gnu. */
static char *find_module(const char *home, const char *name)
{
    static const char *const folders[] = { "", "../lib/shardsim/", "../shardsim/" };
    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++) {
        g_autofree char *path = g_strdup_printf("%s/%sshardsim-%s.so", home, folders[i], name);
        if (g_file_test(path, G_FILE_TEST_EXISTS))
            return g_steal_pointer(&path);
    }
    return g_strdup_printf("%s/%sshardsim-%s.so", home, folders[1], name);
}

const void *module_symbol(const char *name, const char *symbol, int scope, const char **why_not)
{
    g_autofree char *home = module_home();
    *why_not = "/proc/self/exe does not say where the program is";
    if (!home)
        return NULL;
    g_autofree char *path = find_module(home, name);
    void *module = dlopen(path, RTLD_NOW | scope);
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
