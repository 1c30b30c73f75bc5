#include "tests/support/program.h"

#include <sys/wait.h>
#include <unistd.h>

/* Each node has two copies, so the loss of one takes two rebuilds. */
static const char loss[] =
    "name: loss\n"
    "nodes: [{name: n, count: 3}]\n"
    "data:\n"
    "  - {name: logs, shards: 3, shard_size: 1gb, placement: [[n-1, n-2], [n-2, n-3], [n-3, n-1]]}\n"
    "events: [{at: 10m, fail: {nodes: n-3}}]\n";

void ending_clear(Ending *ending)
{
    g_free(ending->out);
    g_free(ending->err);
}

void enter_scratch(void)
{
    g_autofree char *folder = g_dir_make_tmp("shardsim-cli-XXXXXX", NULL);
    g_assert(folder && chdir(folder) == 0 && g_file_set_contents("loss.yaml", loss, -1, NULL));
    g_autofree char *program_folder = g_path_get_dirname(PROGRAM);
    g_autofree char *path = g_strconcat(program_folder, ":", g_getenv("PATH"), NULL);
    g_setenv("PATH", path, TRUE);
    g_setenv("SCRATCH", folder, TRUE);
}

void leave_scratch(void)
{
    g_auto(Ending) ending = shell("rm -rf \"$SCRATCH\"");
    g_assert(ending.status == 0);
}

Ending shell(const char *script)
{
    Ending ending = { 0 };
    int status = 0;
    gboolean started = g_spawn_sync(NULL, (char *[]){ "/bin/sh", "-c", (char *)script, NULL }, NULL, G_SPAWN_DEFAULT,
                                    NULL, NULL, &ending.out, &ending.err, &status, NULL);
    g_assert(started);
    ending.status = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
    return ending;
}

/* "0" is no part of "10", nor "5 moves" of "15 moves". */
static bool has_part(const char *text, const char *part)
{
    size_t length = strlen(part);
    bool is_number = length > 0 && strspn(part, "0123456789") == length;
    for (const char *at = strstr(text, part); at; at = strstr(at + 1, part))
        if (!(at > text && g_ascii_isdigit(at[-1]) && g_ascii_isdigit(*at)) &&
            !(is_number && g_ascii_isdigit(at[length])))
            return true;
    return false;
}

void assert_says(const char *script, int status, const char *part)
{
    g_auto(Ending) ending = shell(script);
    cr_assert_eq(ending.status, status, "%s: status %d\n%s%s", script, ending.status, ending.out, ending.err);
    const char *said = status == 0 ? ending.out : ending.err;
    cr_assert(has_part(said, part), "%s: no \"%s\" in:\n%s", script, part, said);
}

void assert_never_says(const char *script, const char *part)
{
    g_auto(Ending) ending = shell(script);
    cr_assert_eq(ending.status, 0, "%s: status %d\n%s%s", script, ending.status, ending.out, ending.err);
    cr_assert(!strstr(ending.out, part) && !strstr(ending.err, part), "%s: \"%s\" is in:\n%s%s", script, part,
              ending.out, ending.err);
}
