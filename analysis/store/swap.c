#include "analysis/store/swap.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "sim/util/files.h"

#define WORK ".shardsim-swap"
#define OLD WORK "/old"
#define NEW WORK "/new"
#define PIVOT WORK "/pivot" /* a link to "old" or "new" */
#define SPARE WORK "/spare" /* where a link is made before it is renamed into place */
#define NAMES WORK "/names" /* of the files that may be links, one a line */

bool file_fail(const char *action, const char *path, GError **error)
{
    int cause = errno;
    g_set_error(error, G_FILE_ERROR, (gint)g_file_error_from_errno(cause), "cannot %s %s: %s", action, path,
                g_strerror(cause));
    return false;
}

bool folder_sync(const char *path)
{
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return errno == ENOENT || errno == EACCES; /* it went with its last file, or is a parent that we may not read */
    bool synced = fsync(folder) == 0 || errno == EINVAL; /* the file system has no such thing for folders */
    close(folder);
    return synced;
}

/* Syncs `side` of the folder, and each folder below it that leads to one of `names`. */
static bool sync_names(const char *folder, const char *side, char *const *names)
{
    g_autoptr(GHashTable) done = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (; *names; names++) {
        for (const char *slash = strchr(*names, '/'); slash; slash = strchr(slash + 1, '/')) {
            char *path = g_strdup_printf("%s/%s/%.*s", folder, side, (int)(slash - *names), *names);
            if (g_hash_table_add(done, path) && !folder_sync(path))
                return false;
        }
    }
    g_autofree char *top = g_build_filename(folder, side, NULL);
    return folder_sync(top);
}

static bool make_parents(const char *path)
{
    g_autofree char *parent = g_path_get_dirname(path);
    return g_mkdir_with_parents(parent, 0777) == 0;
}

/* The file's own folders go with it once they are empty. */
static bool remove_file(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    if (unlink(path) != 0 && errno != ENOENT)
        return false;
    for (const char *slash = strchr(name, '/'); slash; slash = strchr(slash + 1, '/')) {
        *strrchr(path, '/') = '\0';
        rmdir(path);
    }
    return true;
}

/* What the link at `name` says. It is relative, so that the folder may be moved or copied. */
static char *target_through_pivot(const char *name)
{
    GString *target = g_string_new(NULL);
    for (const char *slash = strchr(name, '/'); slash; slash = strchr(slash + 1, '/'))
        g_string_append(target, "../");
    g_string_append_printf(target, PIVOT "/%s", name);
    return g_string_free(target, FALSE);
}

static bool put_link(const char *folder, const char *name, const char *target)
{
    g_autofree char *spare = g_build_filename(folder, SPARE, NULL);
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return symlink(target, spare) == 0 && make_parents(path) && rename(spare, path) == 0;
}

/* Gives `name` the file that `side` has for it, or none. */
static bool take_from(const char *folder, const char *side, const char *name, GError **error)
{
    g_autofree char *source = g_build_filename(folder, side, name, NULL);
    g_autofree char *path = g_build_filename(folder, name, NULL);
    bool done = make_parents(path) && (rename(source, path) == 0 || (errno == ENOENT && remove_file(folder, name)));
    return done || file_fail("replace", path, error);
}

bool swap_tidy(const char *folder, GError **error)
{
    g_autofree char *names_path = g_build_filename(folder, NAMES, NULL);
    g_autofree char *listed = NULL;
    g_autoptr(GError) cause = NULL;
    /* While links may lead into the work folder, it has to stay. */
    if (!g_file_get_contents(names_path, &listed, NULL, &cause) && cause->code != G_FILE_ERROR_NOENT) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return false;
    }
    g_auto(GStrv) names = g_strsplit(listed ? listed : "", "\n", -1);
    for (char **name = names; *name; name++) {
        g_autofree char *path = g_build_filename(folder, *name, NULL);
        g_autofree char *target = g_file_read_link(path, NULL);
        g_autofree char *ours = target_through_pivot(*name);
        if (g_strcmp0(target, ours) == 0 && !take_from(folder, PIVOT, *name, error))
            return false;
    }
    if (listed && !sync_names(folder, ".", names))
        return file_fail("write to", folder, error);
    g_autofree char *work = g_build_filename(folder, WORK, NULL);
    folder_remove(work);
    return true;
}

static bool write_file(const char *path, const void *bytes, size_t size)
{
    FILE *file = make_parents(path) ? fopen(path, "wbx") : NULL;
    if (!file)
        return false;
    bool written = (size == 0 || fwrite(bytes, 1, size, file) == size) && fflush(file) == 0 && fsync(fileno(file)) == 0;
    return fclose(file) == 0 && written;
}

static bool stage(const char *folder, const SwapFile *files, char **names, GError **error)
{
    for (size_t i = 0; names[i]; i++) {
        g_autofree char *path = g_build_filename(folder, NEW, names[i], NULL);
        GBytes *contents = files[i].contents;
        if (contents && !write_file(path, g_bytes_get_data(contents, NULL), g_bytes_get_size(contents)))
            return file_fail("write to", folder, error);
    }
    g_autofree char *names_path = g_build_filename(folder, NAMES, NULL);
    g_autofree char *listed = g_strjoinv("\n", names);
    return (write_file(names_path, listed, strlen(listed)) && sync_names(folder, NEW, names)) ||
           file_fail("write to", folder, error);
}

/* Changes nothing that the folder shows. Fails where the file system has no links. */
static bool prepare_pivot(const char *folder, char *const *names)
{
    for (; *names; names++) {
        g_autofree char *path = g_build_filename(folder, *names, NULL);
        g_autofree char *kept = g_build_filename(folder, OLD, *names, NULL);
        if (!make_parents(kept) || (link(path, kept) != 0 && errno != ENOENT))
            return false;
    }
    return put_link(folder, PIVOT, "old");
}

/* A power cut may undo any change that was not synced, so each step is on the disk before the next relies on it. */
static bool turn_pivot(const char *folder, char *const *names)
{
    g_autofree char *work = g_build_filename(folder, WORK, NULL);
    if (!sync_names(folder, OLD, names) || !folder_sync(work) || !folder_sync(folder))
        return false;
    for (char *const *name = names; *name; name++) {
        g_autofree char *target = target_through_pivot(*name);
        if (!put_link(folder, *name, target))
            return false;
    }
    return sync_names(folder, ".", names) && put_link(folder, PIVOT, "new") && folder_sync(work);
}

static bool replace(const char *folder, char *const *names, GError **error)
{
    if (prepare_pivot(folder, names))
        return turn_pivot(folder, names) || file_fail("write to", folder, error);
    if (errno != EPERM && errno != EOPNOTSUPP && errno != ENOSYS)
        return file_fail("write to", folder, error);
    for (; *names; names++)
        if (!take_from(folder, NEW, *names, error))
            return false;
    return true;
}

bool swap_files(const char *folder, const SwapFile *files, size_t count, GError **error)
{
    if (!swap_tidy(folder, error))
        return false;
    g_autofree char **names = g_new0(char *, count + 1);
    for (size_t i = 0; i < count; i++)
        names[i] = files[i].name;
    bool replaced = stage(folder, files, names, error) && replace(folder, names, error);
    return swap_tidy(folder, replaced ? error : NULL) && replaced;
}
