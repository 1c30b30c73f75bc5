#include "tests/scenario/folder.h"

#include <glib/gstdio.h>
#include <string.h>

#include "sim/util/files.h"

static const ScenarioOptions options = { .systems = test_systems };

void enter_folder(void)
{
    g_autofree char *folder = g_dir_make_tmp("shardsim-scenario-XXXXXX", NULL);
    cr_assert(folder && g_chdir(folder) == 0);
}

void leave_folder(void)
{
    g_autofree char *folder = g_get_current_dir();
    g_autofree char *name = g_path_get_basename(folder);
    if (g_str_has_prefix(name, "shardsim-scenario-"))
        folder_remove(folder);
}

void put(const char *path, const char *text)
{
    g_autofree char *folder = g_path_get_dirname(path);
    (void)g_remove(path);
    cr_assert(g_mkdir_with_parents(folder, 0700) == 0 && g_file_set_contents(path, text, -1, NULL));
}

Scenario *load_alone(const char *path)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Scenario) first = scenario_load(path, &options, &error);
    cr_assert(first, "%s", error->message);
    g_autofree char *yaml = scenario_to_yaml(first, first->seed);
    Scenario *second = scenario_parse(yaml, strlen(yaml), "absent/resolved.yaml", &options, &error);
    cr_assert(second, "%s\n%s", error->message, yaml);
    return second;
}

void expect_file_refused(const char *path, const char *message)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Scenario) scenario = scenario_load(path, &options, &error);
    cr_assert_null(scenario, "not refused: %s", message);
    cr_expect(error->domain == INPUT_ERROR && strstr(error->message, message), "\"%s\" lacks \"%s\"", error->message,
              message);
}
