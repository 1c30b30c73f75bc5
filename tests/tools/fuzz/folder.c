#include "tests/tools/fuzz/folder.h"

#include <glib/gstdio.h>
#include <stdlib.h>
#include <string.h>

#include "models/scenario/yaml/tree.h"

/* The last takes the rest. Their names sort in their order. */
enum { MOST_FILES = 16 };

static char *folder;
static int file_count;

static void remove_files(void)
{
    while (file_count > 0) {
        g_autofree char *path = g_strdup_printf("%s/%d", folder, --file_count);
        g_assert_true(g_remove(path) == 0);
    }
}

static void remove_folder(void)
{
    remove_files();
    g_rmdir(folder);
}

static const char *own_folder(void)
{
    if (!folder) {
        folder = g_dir_make_tmp("shardsim-fuzz-XXXXXX", NULL);
        g_assert_true(folder && atexit(remove_folder) == 0);
    }
    return folder;
}

char *folder_path(const char *name)
{
    return g_build_filename(own_folder(), name, NULL);
}

const char *folder_fill(const char *text, size_t length)
{
    remove_files();
    for (size_t start = 0, end = 0; start <= length; start = end + 1) {
        const char *feed = file_count + 1 < MOST_FILES ? memchr(text + start, '\f', length - start) : NULL;
        end = feed ? (size_t)(feed - text) : length;
        if (end == start) /* import reserves a pipe's room for an empty file, which is slow under ASan */
            continue;
        g_autofree char *path = g_strdup_printf("%s/%d", own_folder(), file_count++);
        g_assert_true(
            g_file_set_contents_full(path, text + start, (gssize)(end - start), G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    }
    return own_folder();
}

/* The linker puts this in place of tree_named_path, so that any path in a scenario leads into the folder. */
const char *confined_path(Arena *arena, const Tree *name) __asm__("__wrap_tree_named_path");
const char *unconfined_path(Arena *arena, const Tree *name) __asm__("__real_tree_named_path");

const char *confined_path(Arena *arena, const Tree *name)
{
    g_autofree char *last = g_path_get_basename(unconfined_path(arena, name));
    g_autofree char *path = folder_path(g_str_equal(last, "..") ? "." : last);
    return arena_text(arena, path);
}
