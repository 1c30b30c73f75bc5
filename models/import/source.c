#include "models/import/source.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "models/import/live.h"
#include "models/import/module.h"
#include "models/import/modules/archive.h"

typedef struct {
    SourceSink *sink;
    int files;
} Walk;

static bool is_archive(const GString *bytes)
{
    static const struct {
        size_t offset;
        const char *magic;
    } kinds[] = { { 0, "PK\3\4" }, { 0, "\x1f\x8b" }, { 257, "ustar" } };
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (bytes->len > kinds[i].offset && g_str_has_prefix(bytes->str + kinds[i].offset, kinds[i].magic))
            return true;
    return false;
}

static bool refuse_size(const char *name, GError **error)
{
    return place_fail((Place){ .file = name }, error, "the file is larger than the limit of %zu GiB",
                      SOURCE_MAX_FILE_BYTES >> 30);
}

static bool refuse_unreadable(const char *name, GError **error)
{
    return place_fail((Place){ .file = name }, error, "cannot read it: %s", g_strerror(errno));
}

/* `size` is 0 for a pipe, whose length shows only when the memory has been spent. */
static bool read_stream(FILE *stream, size_t size, const char *name, bool unpacks, SourceSink *sink, GError **error)
{
    g_autoptr(GString) bytes = g_string_new(NULL);
    char block[1 << 16];
    while (!feof(stream) && !ferror(stream)) {
        size_t got = fread(block, 1, sizeof block, stream);
        if (bytes->len + got >= MAX(size + 1, SOURCE_MAX_PIPED_BYTES))
            return place_fail((Place){ .file = name }, error, "past the limit of %zu MiB for a pipe; save it as a file",
                              SOURCE_MAX_PIPED_BYTES >> 20);
        g_string_append_len(bytes, block, (gssize)got);
    }
    if (ferror(stream))
        return refuse_unreadable(name, error);
    if (!unpacks || !is_archive(bytes))
        return sink->take(sink, name, bytes->str, bytes->len, error);
    const Unpacker *unpacker = module_symbol("archive", UNPACKER_SYMBOL, "libarchive-dev", error);
    return unpacker && unpacker->unpack(name, bytes->str, bytes->len, sink, INPUT_ERROR, error);
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static bool read_path(Walk *walk, const char *path, int depth, GError **error);

static bool read_folder(Walk *walk, const char *path, int depth, GError **error)
{
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    if (!folder)
        return refuse_unreadable(path, error);
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    for (const char *name = NULL; (name = g_dir_read_name(folder));) {
        if (++walk->files > SOURCE_MAX_FILES || depth >= SOURCE_MAX_DEPTH)
            return place_fail((Place){ .file = path }, error, "past the limit of %d files, or of %d levels of folders",
                              SOURCE_MAX_FILES, SOURCE_MAX_DEPTH);
        if (name[0] != '.')
            g_ptr_array_add(paths, g_build_filename(path, name, NULL));
    }
    g_ptr_array_sort(paths, compare_paths);
    for (unsigned i = 0; i < paths->len; i++)
        if (!read_path(walk, paths->pdata[i], depth + 1, error))
            return false;
    return true;
}

static bool read_path(Walk *walk, const char *path, int depth, GError **error)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return refuse_unreadable(path, error);
    if (S_ISDIR(status.st_mode))
        return read_folder(walk, path, depth, error);
    if (depth > 0 && !S_ISREG(status.st_mode)) {
        walk->sink->skip(walk->sink, path, "not a plain file");
        return true;
    }
    if ((size_t)status.st_size > SOURCE_MAX_FILE_BYTES)
        return refuse_size(path, error);
    FILE *stream = fopen(path, "rb");
    if (!stream)
        return refuse_unreadable(path, error);
    /* An archive inside a folder is a rotated log, or a second copy of the folder. */
    bool read = read_stream(stream, (size_t)status.st_size, path, depth == 0, walk->sink, error);
    fclose(stream);
    return read;
}

bool source_read(const char *where, const SourceOptions *options, SourceSink *sink, GError **error)
{
    if (live_is_url(where))
        return live_read(where, options, sink, error);
    if (g_str_equal(where, "-"))
        return read_stream(stdin, 0, where, true, sink, error);
    return read_path(&(Walk){ .sink = sink }, where, 0, error);
}
