/* Archives are read in memory: nothing of them reaches the disk. */
#include "models/import/modules/archive.h"

#include <archive.h>
#include <archive_entry.h>
#include <locale.h>

typedef struct archive Archive;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Archive, archive_read_free)

typedef struct {
    const char *name, *bytes;
    size_t length;
    GQuark domain;
    GError **error;
    size_t alone_bytes; /* of a gzipped file that is not an archive */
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

static bool pass_file(const Packed *packed, Archive *archive, const char *name, size_t size, SourceSink *sink)
{
    g_autofree char *bytes = g_try_malloc(size + 1);
    if (!bytes) {
        g_set_error(packed->error, packed->domain, 0, "%s: unpacked, it does not fit in memory", name);
        return false;
    }
    size_t filled = 0;
    la_ssize_t got = 0;
    while (filled <= size && (got = archive_read_data(archive, bytes + filled, size + 1 - filled)) > 0)
        filled += (size_t)got;
    if (got < 0 || filled != size)
        return refuse_damage(packed, archive);
    return sink->take(sink, name, bytes, size, packed->error);
}

/* One gzipped file declares no size that can be trusted. */
static bool measure_alone(Packed *packed, Archive *archive)
{
    char block[1 << 16];
    la_ssize_t got = 0;
    while (packed->alone_bytes <= SOURCE_MAX_FILE_BYTES && (got = archive_read_data(archive, block, sizeof block)) > 0)
        packed->alone_bytes += (size_t)got;
    return got < 0 ? refuse_damage(packed, archive) : within_limits(packed, 1, packed->alone_bytes, 0);
}

/* Without a sink it only checks the sizes. */
static bool walk(Packed *packed, SourceSink *sink)
{
    g_autoptr(Archive) archive = archive_read_new();
    archive_read_support_filter_gzip(archive);
    archive_read_support_format_tar(archive);
    archive_read_support_format_zip_seekable(archive);
    if (*packed->bytes == '\x1f')
        archive_read_support_format_raw(archive);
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
        if (archive_format(archive) == ARCHIVE_FORMAT_RAW)
            return sink ? pass_file(packed, archive, packed->name, packed->alone_bytes, sink)
                        : measure_alone(packed, archive);
        size_t size = (size_t)archive_entry_size(entry);
        all_bytes += size;
        if (!within_limits(packed, ++files, size, all_bytes))
            return false;
        if (!sink || archive_entry_filetype(entry) != AE_IFREG)
            continue;
        const char *path = archive_entry_pathname(entry);
        g_autofree char *name = g_strconcat(packed->name, "/", path ? path : "?", NULL);
        if (!pass_file(packed, archive, name, size, sink))
            return false;
    }
}

static bool unpack(const char *name, const char *bytes, size_t length, SourceSink *sink, GQuark domain, GError **error)
{
    Packed packed = { name, bytes, length, domain, error, 0 };
    /* libarchive drops a name that the locale cannot spell. */
    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL), own = uselocale(utf8);
    bool unpacked = walk(&packed, NULL) && walk(&packed, sink);
    uselocale(own);
    if (utf8)
        freelocale(utf8);
    return unpacked;
}

const Unpacker shardsim_unpacker = { .unpack = unpack };
