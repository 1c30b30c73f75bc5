#include "analysis/store/output.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analysis/store/swap.h"
#include "sim/util/each.h"
#include "sim/util/signals.h"
#include "sim/util/source_location.h"

/* In the form that sha256sum prints. */
#define LEDGER ".shardsim-files"
enum { CHECKSUM_LENGTH = 64, NAME_COLUMN = CHECKSUM_LENGTH + 2, MOST_NAME_BYTES = 120 };

struct Output {
    Arena *arena;
    char *folder;
    OutputMode mode;
    GArray *files; /* SwapFile */
    char *draft;   /* or NULL */
    int lock;      /* the open folder while it is our turn, or -1. The death of the process ends the turn too */
};

char *output_default_folder(Arena *arena, const char *name)
{
    g_autofree char *valid = g_utf8_make_valid(name, -1);
    g_autoptr(GString) safe = g_string_new(NULL);
    for (const char *at = valid; *at && safe->len < MOST_NAME_BYTES; at = g_utf8_next_char(at)) {
        gunichar letter = g_utf8_get_char(at);
        bool inside = safe->len > 0;
        if (g_unichar_isalnum(letter) || g_unichar_ismark(letter) || letter == '_' || (inside && letter == '.'))
            g_string_append_unichar(safe, letter);
        else if (inside && safe->str[safe->len - 1] != '-')
            g_string_append_c(safe, '-');
    }
    if (g_str_has_suffix(safe->str, "-"))
        g_string_truncate(safe, safe->len - 1);
    return arena_printf(arena, "results/%s", safe->len ? safe->str : "unnamed");
}

static char *ledger_line(const char *name, GBytes *contents)
{
    g_autofree char *checksum = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, contents);
    return g_strdup_printf("%s  %s", checksum, name);
}

static GStrv read_ledger(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, LEDGER, NULL);
    g_autofree char *text = NULL;
    return g_strsplit(g_file_get_contents(path, &text, NULL, NULL) ? text : "", "\n", -1);
}

/* A path that leaves the folder, or passes a link or a file, leads to nothing of ours. */
static bool stays_inside(const char *folder, const char *name)
{
    g_auto(GStrv) parts = g_strsplit(name, "/", -1);
    g_autoptr(GString) path = g_string_new(folder);
    for (char **part = parts; *part; part++) {
        g_string_append_printf(path, "/%s", *part);
        if (**part == '\0' || **part == '.' || g_file_test(path->str, G_FILE_TEST_IS_SYMLINK) ||
            (part[1] && g_file_test(path->str, G_FILE_TEST_IS_REGULAR)))
            return false;
    }
    return true;
}

static bool is_ours(const char *folder, GStrv ledger, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    char *bytes = NULL;
    gsize size = 0;
    if (!*ledger || !stays_inside(folder, name) || !g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
        !g_file_get_contents(path, &bytes, &size, NULL))
        return false;
    g_autoptr(GBytes) contents = g_bytes_new_take(bytes, size);
    g_autofree char *line = ledger_line(name, contents);
    return g_strv_contains((const char *const *)ledger, line);
}

static bool check_free(const char *folder, GStrv ledger, const char *name, GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    if ((stays_inside(folder, name) && !g_file_test(path, G_FILE_TEST_EXISTS)) || is_ours(folder, ledger, name))
        return true;
    while (!g_file_test(path, G_FILE_TEST_EXISTS | G_FILE_TEST_IS_SYMLINK) && strchr(path + strlen(folder), '/'))
        *strrchr(path, '/') = '\0'; /* what is in the way has the name of one of the file's folders */
    return input_error(path, error,
                       "shardsim did not write this file, or it was changed since; move it, or choose another folder "
                       "with -o");
}

static bool take_turn(Output *output, GError **error)
{
    if (output->lock >= 0)
        return true;
    output->lock = open(output->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (output->lock < 0)
        return file_fail("open", output->folder, error);
    /* Some cluster file systems are mounted without locks; results are still wanted there. */
    if (flock(output->lock, LOCK_EX) != 0 && errno != ENOSYS && errno != EOPNOTSUPP && errno != ENOLCK)
        return file_fail("lock", output->folder, error);
    return swap_tidy(output->folder, error);
}

static void end_turn(Output *output)
{
    if (output->lock >= 0)
        close(output->lock);
    output->lock = -1;
}

/* Tries it, in the nearest folder that exists: permissions alone do not tell, least of all for root. */
static bool check_writable(const char *folder, GError **error)
{
    g_autofree char *nearest = g_strdup(folder);
    struct stat status = { 0 };
    while (lstat(nearest, &status) != 0) {
        if ((errno != ENOENT && errno != ENOTDIR) || strcmp(nearest, ".") == 0)
            return file_fail("write to", folder, error);
        g_autofree char *missing = nearest;
        nearest = g_path_get_dirname(missing);
    }
    if (!g_file_test(nearest, G_FILE_TEST_IS_DIR))
        return input_error(nearest, error, "not a folder; choose another with -o");
    /* Every process uses this name, so the next one clears away what a killed one left. */
    g_autofree char *probe = g_build_filename(nearest, ".shardsim-probe", NULL);
    G_GNUC_UNUSED g_auto(SignalDelay) delay = delay_signals();
    if (mkdir(probe, 0777) != 0 && errno != EEXIST)
        return file_fail("write to", folder, error);
    rmdir(probe);
    return true;
}

static bool check_names(Output *output, const char *const *names, GError **error)
{
    if (!take_turn(output, error))
        return false;
    g_auto(GStrv) ledger = read_ledger(output->folder);
    for (; *names; names++)
        if (!check_free(output->folder, ledger, *names, error))
            return false;
    return true;
}

Output *output_in_memory(void)
{
    Arena *arena = arena_new();
    Output output = { arena, .files = arena_array(arena, sizeof(SwapFile)), .lock = -1 };
    return arena_copy(arena, &output, 1, sizeof output);
}

Output *output_open(const char *folder, const char *const *names, OutputMode mode, GError **error)
{
    if (!*folder) {
        input_error("-o", error, "the folder's name is empty");
        return NULL;
    }
    g_autoptr(Output) output = output_in_memory();
    output->folder = arena_text(output->arena, folder);
    output->mode = mode;
    if (!check_writable(folder, error) ||
        (g_file_test(folder, G_FILE_TEST_IS_DIR) && !check_names(output, names, error)))
        return NULL;
    if (mode == OUTPUT_REPLACE)
        end_turn(output);
    return g_steal_pointer(&output);
}

void output_free(Output *output)
{
    end_turn(output);
    arena_free(output->arena);
}

static bool has_file(const Output *output, const char *name)
{
    EACH_ITEM (output->files, const SwapFile, file)
        if (strcmp(file->name, name) == 0)
            return true;
    return false;
}

void output_add(Output *output, const char *name, GBytes *contents)
{
    g_assert(!has_file(output, name) && !strchr(name, '\n'));
    SwapFile file = { arena_text(output->arena, name),
                      arena_own(output->arena, contents, (GDestroyNotify)g_bytes_unref) };
    g_array_append_val(output->files, file);
}

void output_add_text(Output *output, const char *name, const char *text)
{
    output_add(output, name, g_bytes_new(text, strlen(text)));
}

void output_add_all(Output *output, const Output *from)
{
    EACH_ITEM (from->files, const SwapFile, file)
        output_add(output, file->name, g_bytes_ref(file->contents));
}

GBytes *output_find(const Output *output, const char *name)
{
    EACH_ITEM (output->files, const SwapFile, file)
        if (strcmp(file->name, name) == 0)
            return file->contents;
    return NULL;
}

void output_supersede(Output *output, const char *path)
{
    g_assert(!output->draft);
    output->draft = arena_text(output->arena, path);
}

/* charts/disk.png still shows the right thing if charts/disk.svg comes out as it was. */
static bool is_still_true(const char *name, GStrv earlier, const GPtrArray *ledger)
{
    const char *dot = strrchr(name, '.');
    if (!strchr(name, '/') || !dot)
        return true;
    EACH_POINTER (ledger, const char, line)
        if (strncmp(line + NAME_COLUMN, name, (size_t)(dot - name) + 1) == 0 &&
            g_strv_contains((const char *const *)earlier, line))
            return true;
    return false;
}

/* Adds the removal of earlier files, and the new ledger. */
static bool plan_changes(Output *output, GError **error)
{
    g_auto(GStrv) earlier = read_ledger(output->folder);
    g_autoptr(GPtrArray) written = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) ledger = g_string_new(NULL);
    for (guint i = 0; i < output->files->len; i++) {
        const SwapFile *file = &g_array_index(output->files, SwapFile, i);
        if (!check_free(output->folder, earlier, file->name, error))
            return false;
        g_ptr_array_add(written, ledger_line(file->name, file->contents));
        g_string_append_printf(ledger, "%s\n", (const char *)written->pdata[i]);
    }
    for (char **line = earlier; *line; line++) {
        if (strlen(*line) <= NAME_COLUMN || has_file(output, *line + NAME_COLUMN))
            continue;
        if (output->mode == OUTPUT_AMEND && is_still_true(*line + NAME_COLUMN, earlier, written))
            g_string_append_printf(ledger, "%s\n", *line);
        else if (is_ours(output->folder, earlier, *line + NAME_COLUMN))
            output_add(output, *line + NAME_COLUMN, NULL);
    }
    output_add(output, LEDGER, g_bytes_new(ledger->str, ledger->len));
    return true;
}

/* Ctrl-C waits, and so leaves no work in the folder half done. */
static bool save(Output *output, GError **error)
{
    G_GNUC_UNUSED g_auto(SignalDelay) delay = delay_signals();
    if (!swap_files(output->folder, (const SwapFile *)output->files->data, output->files->len, error))
        return false;
    if (output->draft)
        unlink(output->draft);
    return true;
}

bool output_make_folder(const char *folder, GError **error)
{
    if (g_file_test(folder, G_FILE_TEST_IS_DIR))
        return true;
    g_autofree char *parent = g_path_get_dirname(folder);
    if (strcmp(parent, folder) != 0 && !output_make_folder(parent, error))
        return false;
    return ((mkdir(folder, 0777) == 0 || errno == EEXIST) && folder_sync(parent)) || file_fail("create", folder, error);
}

bool output_commit(Output *output, GError **error)
{
    if (!output_make_folder(output->folder, error))
        return false;
    bool done = take_turn(output, error) && plan_changes(output, error) && save(output, error);
    end_turn(output);
    return done;
}
