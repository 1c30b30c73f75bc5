/* Runs a target on each file of the folders that it is given. A file must be accepted, unless NAME.want beside it holds
 * a part of the message that refuses it. */
#include <stdio.h>
#include <string.h>

#include "tests/tools/fuzz/target.h"

static bool replay(const char *path)
{
    g_autofree char *bytes = NULL;
    g_autofree char *wanted = NULL;
    g_autofree char *wanted_path = g_strconcat(path, ".want", NULL);
    size_t length = 0;
    g_assert_true(g_file_get_contents(path, &bytes, &length, NULL));
    bool must_fail = g_file_get_contents(wanted_path, &wanted, NULL, NULL);
    fprintf(stderr, "%s\n", path);
    g_autofree char *refusal = fuzz_refusal(bytes, length);
    if (must_fail ? refusal && strstr(refusal, g_strchomp(wanted)) : !refusal)
        return true;
    fprintf(stderr, "  wanted: %s\n  got: %s\n", must_fail ? wanted : "accepted", refusal ? refusal : "accepted");
    return false;
}

int main(int argc, char **argv)
{
    int files = 0, failures = 0;
    for (int i = 1; i < argc; i++) {
        g_autoptr(GDir) folder = g_dir_open(argv[i], 0, NULL);
        g_assert_nonnull(folder);
        for (const char *name = NULL; (name = g_dir_read_name(folder));) {
            g_autofree char *path = g_build_filename(argv[i], name, NULL);
            if (!g_str_has_suffix(name, ".want")) {
                files++;
                failures += !replay(path);
            }
        }
    }
    return files == 0 || failures > 0;
}
