#include "models/import/source/source.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "models/import/modules/archive.h"
#include "sim/util/each.h"
#include "sim/util/module.h"
#include "sim/util/secrets.h"
#include "sim/util/texts.h"

enum { WRITER_WAIT_MS = 5000 };

typedef struct {
    SourceSink *sink;
    int files;
    struct stat folders[SOURCE_MAX_DEPTH + 1]; /* by depth, down to the one being read */
} FolderWalk;

bool source_is_archive(const char *bytes, size_t length)
{
    static const struct {
        size_t offset;
        const char *magic;
    } kinds[] = { { 0, "PK\3\4" }, { 0, "\x1f\x8b" }, { 257, "ustar" } };
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (length >= kinds[i].offset + strlen(kinds[i].magic) &&
            memcmp(bytes + kinds[i].offset, kinds[i].magic, strlen(kinds[i].magic)) == 0)
            return true;
    return false;
}

static bool refuse_unreadable(const char *name, GError **error)
{
    return input_error(name, error, "cannot read it: %s", g_strerror(errno));
}

static bool pass_on(const char *name, const char *bytes, size_t length, bool unpacks, SourceSink *sink, GError **error)
{
    if (!unpacks || !source_is_archive(bytes, length))
        return sink->take(sink, name, bytes, length, error);
    const Unpacker *unpacker = module_require("archive", UNPACKER_SYMBOL, "libarchive", error);
    return unpacker && unpacker->unpack(name, bytes, length, sink, INPUT_ERROR, error);
}

/* The system can take a mapped file's memory back. */
static bool read_mapped(int stream, const char *name, bool unpacks, SourceSink *sink, GError **error)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new_from_fd(stream, FALSE, NULL);
    return file ? pass_on(name, g_mapped_file_get_contents(file), g_mapped_file_get_length(file), unpacks, sink, error)
                : input_error(name, error, "it does not fit in memory");
}

/* `size` is 0 for a pipe, whose length shows only at its end. Room that stays unused costs no memory. */
static bool read_stream(int stream, size_t size, const char *name, bool unpacks, SourceSink *sink, GError **error)
{
    if (size > SOURCE_MAX_PIPED_BYTES)
        return read_mapped(stream, name, unpacks, sink, error);
    size_t room = size > 0 ? size + 1 : SOURCE_MAX_PIPED_BYTES, length = 0;
    g_autofree char *bytes = g_try_malloc(room);
    if (!bytes)
        return input_error(name, error, "it does not fit in memory");
    ssize_t got = 0;
    while (length < room && (got = read(stream, bytes + length, room - length)) > 0)
        length += (size_t)got;
    if (got < 0)
        return refuse_unreadable(name, error);
    if (length == room && size > 0)
        return input_error(name, error, "the file is still being written");
    if (length == room)
        return input_error(name, error, "past the limit of %zu MiB for a pipe; save it as a file",
                           SOURCE_MAX_PIPED_BYTES >> 20);
    if (size == 0 && length > 0)
        bytes = g_realloc(bytes, length);
    return pass_on(name, bytes, length, unpacks, sink, error);
}

/* A named pipe that nothing writes to would block for ever; after a wait it reads as empty. */
static int open_patiently(const char *path)
{
    int stream = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (stream >= 0) {
        poll(&(struct pollfd){ .fd = stream, .events = POLLIN }, 1, WRITER_WAIT_MS);
        fcntl(stream, F_SETFL, 0);
    }
    return stream;
}

static bool read_path(FolderWalk *walk, const char *path, int depth, GError **error);

static bool read_folder(FolderWalk *walk, const char *path, int depth, GError **error)
{
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    if (!folder)
        return refuse_unreadable(path, error);
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    for (const char *name = NULL; (name = g_dir_read_name(folder));) {
        if (++walk->files > SOURCE_MAX_FILES || depth >= SOURCE_MAX_DEPTH)
            return input_error(path, error, "past the limit of %d files, or of %d levels of folders", SOURCE_MAX_FILES,
                               SOURCE_MAX_DEPTH);
        if (name[0] != '.')
            g_ptr_array_add(paths, g_build_filename(path, name, NULL));
    }
    g_ptr_array_sort(paths, texts_compare);
    EACH_POINTER (paths, const char, inner)
        if (!read_path(walk, inner, depth + 1, error))
            return false;
    return true;
}

static bool pass_over(FolderWalk *walk, const char *path, const char *why)
{
    walk->sink->skip(walk->sink, path, why);
    return true;
}

static bool read_path(FolderWalk *walk, const char *path, int depth, GError **error)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return refuse_unreadable(path, error);
    if (S_ISDIR(status.st_mode)) {
        for (int above = 0; above < depth; above++)
            if (walk->folders[above].st_dev == status.st_dev && walk->folders[above].st_ino == status.st_ino)
                return pass_over(walk, path, "a link back to a folder that it is in");
        walk->folders[depth] = status;
        return read_folder(walk, path, depth, error);
    }
    if (depth > 0 && !S_ISREG(status.st_mode))
        return pass_over(walk, path, "not a plain file");
    if ((size_t)status.st_size > SOURCE_MAX_MAPPED_BYTES)
        return input_error(path, error, "the file is larger than the limit of %zu GiB", SOURCE_MAX_MAPPED_BYTES >> 30);
    int stream = open_patiently(path);
    if (stream < 0)
        return refuse_unreadable(path, error);
    /* An archive inside a folder is a rotated log, or a second copy of the folder. */
    bool taken = read_stream(stream, (size_t)status.st_size, path, depth == 0, walk->sink, error);
    close(stream);
    return taken;
}

bool source_read(const char *where, const SourceOptions *options, SourceSink *sink, GError **error)
{
    if (live_is_url(where))
        return live_read(where, options, sink, error);
    if (g_str_equal(where, "-"))
        return read_stream(STDIN_FILENO, 0, where, true, sink, error);
    if (secrets_may_be_in(where) && access(where, F_OK) != 0)
        return input_error(
            "import", error,
            "cannot read an argument, which is not shown as it may hold a password: %s. An address starts "
            "with https:// or http://; for a login, " SECRETS_ADVICE,
            g_strerror(errno));
    return read_path(&(FolderWalk){ .sink = sink }, where, 0, error);
}
