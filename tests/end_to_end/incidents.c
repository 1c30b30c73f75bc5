/* Each incident must show its symptom, and each command in its comment must do what that command expects. */
#include "tests/support/program.h"

#define FOLDER SOURCE_DIR "/scenarios/incidents/"

static void expect_to_hold(const char *command)
{
    g_autofree char *script = g_strconcat(command, " --no-report -o out", NULL);
    g_auto(Ending) ending = shell(script);
    cr_expect(ending.status == 0 && strstr(ending.out, "Expect lines that hold"), "%s\n%s%s", command, ending.out,
              ending.err);
}

/* A command is a run of comment lines that are indented by three spaces or more. Returns how many there are. */
static int run_commands_in(const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    g_autoptr(GString) command = g_string_new(NULL);
    int count = 0;
    for (char **line = lines; *line; line++) {
        if (g_str_has_prefix(*line, "#   ")) {
            g_string_append_printf(command, "%s%s", command->len > 0 ? "\n" : "", *line + 1);
        } else if (command->len > 0) {
            expect_to_hold(command->str);
            g_string_truncate(command, 0);
            count++;
        }
    }
    return count;
}

Test(incidents, symptoms_and_remedies_hold, .init = enter_scratch, .fini = leave_scratch)
{
    g_autoptr(GDir) folder = g_dir_open(FOLDER, 0, NULL);
    int count = 0;
    for (const char *name = NULL; (name = g_dir_read_name(folder)); count++) {
        g_autofree char *path = g_strconcat(FOLDER, name, NULL);
        g_autofree char *command = g_strdup_printf("shardsim examples %s && shardsim run %s", name, name);
        g_autofree char *text = NULL;
        cr_assert(g_file_get_contents(path, &text, NULL, NULL));
        expect_to_hold(command);
        cr_expect_gt(run_commands_in(text), 0, "%s has no second command", name);
        cr_expect(g_regex_match_simple("^# [\\w-]+/\\w+#\\d+", text, 0, 0), "%s names no report", name);
    }
    cr_assert_geq(count, 12);
}
