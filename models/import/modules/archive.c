/* Archives are read in memory: nothing of them reaches the disk. */
#include "models/import/modules/archive.h"

#include <archive.h>
#include <archive_entry.h>

typedef struct archive Archive;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Archive, archive_read_free)

typedef struct {
    const char *name, *bytes;
    size_t length;
    GQuark domain;
    GError **error;
} Packed;

static bool refuse_damage(const Packed *packed, Archive *archive)
{
    const char *cause = archive_error_string(archive);
    g_set_error(packed->error, packed->domain, 0, "%s: the archive is truncated or damaged (%s)", packed->name,
                cause ? cause : "it ends early");
    return false;
}

static bool within_limits(const Packed *packed, size_t files, size_t file_bytes, size_t all_bytes)
{
    if (files <= SOURCE_MAX_FILES && file_bytes <= SOURCE_MAX_FILE_BYTES && all_bytes <= SOURCE_MAX_UNPACKED_BYTES)
        return true;
    g_set_error(packed->error, packed->domain, 0,
                "%s: unpacked, it is past the limit of %d files, %zu GiB in one or %zu GiB in all", packed->name,
                SOURCE_MAX_FILES, SOURCE_MAX_FILE_BYTES >> 30, SOURCE_MAX_UNPACKED_BYTES >> 30);
    return false;
}

static bool pass_file(const Packed *packed, Archive *archive, struct archive_entry *entry, SourceSink *sink)
{
    const char *path = archive_entry_pathname(entry);
    g_autofree char *name = g_strconcat(packed->name, "/", path ? path : "?", NULL);
    size_t size = (size_t)archive_entry_size(entry), filled = 0;
    g_autofree char *bytes = g_malloc(size + 1);
    la_ssize_t got = 0;
    while (filled <= size && (got = archive_read_data(archive, bytes + filled, size + 1 - filled)) > 0)
        filled += (size_t)got;
    if (got < 0 || filled != size)
        return refuse_damage(packed, archive);
    return sink->take(sink, name, bytes, size, packed->error);
}

/* Without a sink it only checks the sizes that the archive declares. */
static bool walk(const Packed *packed, SourceSink *sink)
{
    g_autoptr(Archive) archive = archive_read_new();
    archive_read_support_filter_gzip(archive);
    archive_read_support_format_tar(archive);
    archive_read_support_format_zip_seekable(archive);
    if (archive_read_open_memory(archive, packed->bytes, packed->length) != ARCHIVE_OK)
        return refuse_damage(packed, archive);
    size_t files = 0, all_bytes = 0;
    for (;;) {
        struct archive_entry *entry = NULL;
        int status = archive_read_next_header(archive, &entry);
        if (status == ARCHIVE_EOF)
            return true;
        if (status != ARCHIVE_OK && status != ARCHIVE_WARN)
            return refuse_damage(packed, archive);
        size_t size = (size_t)archive_entry_size(entry);
        all_bytes += size;
        if (!within_limits(packed, ++files, size, all_bytes) ||
            (sink && archive_entry_filetype(entry) == AE_IFREG && !pass_file(packed, archive, entry, sink)))
            return false;
    }
}

static bool unpack(const char *name, const char *bytes, size_t length, SourceSink *sink, GQuark domain, GError **error)
{
    Packed packed = { name, bytes, length, domain, error };
    return walk(&packed, NULL) && walk(&packed, sink);
}

const Unpacker shardsim_unpacker = { .unpack = unpack };
