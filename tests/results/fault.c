#include "tests/results/fault.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static Fault armed;
static unsigned first_step, steps;
static GString *diary;

void fault_arm(Fault fault, unsigned step)
{
    armed = fault;
    first_step = step;
    steps = 0;
}

bool fault_has_struck(void)
{
    return first_step > 0 && steps >= first_step;
}

void fault_keep_diary(GString *kept)
{
    diary = kept;
}

static bool step_fails(bool needs_room)
{
    if (++steps == first_step && armed.signal)
        raise(armed.signal);
    if (!fault_has_struck() || !armed.error || (armed.error == ENOSPC && !needs_room))
        return false;
    errno = armed.error;
    return true;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the library's names are reserved
int mkdir(const char *path, mode_t mode)
{
    return step_fails(true) ? -1 : mkdirat(AT_FDCWD, path, mode);
}

int link(const char *from, const char *to)
{
    return step_fails(true) ? -1 : linkat(AT_FDCWD, from, AT_FDCWD, to, 0);
}

int symlink(const char *target, const char *path)
{
    return step_fails(true) ? -1 : symlinkat(target, AT_FDCWD, path);
}

int rename(const char *from, const char *to)
{
    if (diary)
        g_string_append_printf(diary, "rename to %s\n", to);
    return step_fails(false) ? -1 : renameat(AT_FDCWD, from, AT_FDCWD, to);
}

/* Syncs nothing, as the tests save many thousand times. */
int fsync(int descriptor)
{
    g_autofree char *handle = g_strdup_printf("/proc/self/fd/%d", descriptor);
    g_autofree char *path = g_file_read_link(handle, NULL);
    g_autofree char *here = g_get_current_dir();
    if (diary && g_str_has_prefix(path, here))
        g_string_append_printf(diary, "sync .%s\n", path + strlen(here));
    return step_fails(false) ? -1 : 0;
}

int unlink(const char *path)
{
    return step_fails(false) ? -1 : unlinkat(AT_FDCWD, path, 0);
}

int rmdir(const char *path)
{
    return step_fails(false) ? -1 : unlinkat(AT_FDCWD, path, AT_REMOVEDIR);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
