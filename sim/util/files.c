#include "sim/util/files.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

/* Returns an errno. */
static int append_file(const char *path, size_t most_bytes, GString *text)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return errno;
    char block[16 * 1024];
    while (!feof(file) && !ferror(file) && text->len <= most_bytes)
        g_string_append_len(text, block, (gssize)fread(block, 1, sizeof block, file));
    int cause = ferror(file) ? errno : 0;
    (void)fclose(file);
    /* Room that doubling left would count against a limit on address space. */
    text->allocated_len = text->len + 1;
    text->str = g_realloc(text->str, text->allocated_len);
    return cause;
}

GString *file_read(const char *path, size_t most_bytes, SourceLocation named_at, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    int cause = append_file(path, most_bytes, text);
    if (!cause)
        return g_steal_pointer(&text);
    if (named_at.file)
        source_location_fail(named_at, error, "cannot read %s: %s", path, g_strerror(cause));
    else
        input_error(path, error, "cannot read it: %s", g_strerror(cause));
    return NULL;
}

char *file_text_of_utf16(const char *bytes, size_t length, size_t *text_length)
{
    bool is_marked = length >= 2 && (memcmp(bytes, "\xff\xfe", 2) == 0 || memcmp(bytes, "\xfe\xff", 2) == 0);
    return is_marked ? g_convert(bytes, (gssize)length, "UTF-8", "UTF-16", NULL, text_length, NULL) : NULL;
}

void folder_remove(const char *path)
{
    g_autoptr(GDir) entries = g_file_test(path, G_FILE_TEST_IS_SYMLINK) ? NULL : g_dir_open(path, 0, NULL);
    for (const char *name = NULL; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *inner = g_build_filename(path, name, NULL);
        folder_remove(inner);
    }
    remove(path);
}
