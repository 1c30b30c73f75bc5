/* Turns each buffer into text, and hands it to the reader that knows it. */
#include "models/import/import.h"

#include <string.h>

#include "models/import/reader.h"
#include "models/import/secrets.h"
#include "models/scenario/files.h"

static const DumpFamily *const families[] = { &elastic_family, &pd_family };

enum { MOST_NAMED = 8, ERROR_BYTES = 4096, HEAD_BYTES = 4 << 20 };

typedef struct {
    SourceSink sink;
    const char *input;
    Picture *picture;
    const DumpFamily *family;
    void *state;
    const char *first_file;
    GString *unknown_names;
    unsigned unknown_count;
} Import;

static void skip(SourceSink *sink, const char *name, const char *why)
{
    picture_note(((Import *)sink)->picture, "skipped %s: %s", name, why);
}

static void skip_unknown(Import *import, const char *name)
{
    if (import->unknown_count++ < MOST_NAMED)
        g_string_append_printf(import->unknown_names, "%s%s", import->unknown_count > 1 ? ", " : "", name);
}

/* A bundle has failed replies and foreign files in the normal course of things; a file named by itself should not. */
static bool refuse_or_skip(Import *import, const char *name, const char *why, GError **error)
{
    if (g_str_equal(name, import->input))
        return place_fail((Place){ .file = name }, error, "%s", why);
    skip(&import->sink, name, why);
    return true;
}

static char *find_in_tail(const Dump *dump, const char *pattern)
{
    size_t length = MIN(dump->length, ERROR_BYTES);
    g_autofree char *text = g_utf8_make_valid(dump->text + dump->length - length, (gssize)length);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex, text, 0, &match) ? g_match_info_fetch(match, 0) : NULL;
}

/* A client's own complaint, or NULL. It may look like a row of a table, or follow the rows that did arrive. */
static char *client_error(const Dump *dump)
{
    return dump->json_start ? NULL
                            : find_in_tail(dump, "(curl: \\(\\d+\\)|^[\\w/. ]*:? ?error:[0-9A-F]{8}:|^Failed to "
                                                 "|^Connecting to .*failed: )[^\r\n]*");
}

/* What a server or a proxy sent in place of the dump, or NULL. */
static char *error_reply(const Dump *dump)
{
    static const char *const paths[] = { "error/reason", "error", "message", "Message" };
    for (size_t i = 0; i < G_N_ELEMENTS(paths) && json_object_size(dump->json) <= 4; i++)
        if (json_text_at(dump->json, paths[i]))
            return g_strdup(json_text_at(dump->json, paths[i]));
    if (dump->json || dump->length > ERROR_BYTES)
        return NULL;
    return find_in_tail(
        dump, "(Unauthorized|Forbidden|Authentication finally failed|Failed to |Security not initialized"
              "|\\[PD:|x509: |SSL routines|[Cc]onnection (refused|reset|timed out)|Client sent an HTTP request"
              "|no healthy upstream|upstream connect error|\\b[45]\\d\\d [A-Z][a-z])[^<\r\n]*");
}

static const DumpReader *find_reader(const Dump *dump, bool streams, const DumpFamily **family)
{
    for (size_t i = 0; i < G_N_ELEMENTS(families); i++) {
        *family = families[i];
        for (const DumpReader *reader = families[i]->readers; reader < families[i]->readers + families[i]->reader_count;
             reader++)
            if (reader->streams == streams && reader->knows(dump))
                return reader;
    }
    return NULL;
}

static bool hand_over(Import *import, const DumpFamily *family, const DumpReader *reader, const Dump *dump,
                      GError **error)
{
    if (!import->family) {
        import->family = family;
        import->state = family->start(import->picture);
        import->first_file = picture_keep(import->picture, dump->name);
    }
    if (family != import->family)
        return place_fail((Place){ .file = dump->name }, error,
                          "the files are from two different clusters: this is of %s, and %s is of %s", family->name,
                          import->first_file, import->family->name);
    return (!reader->check_size || reader->check_size(dump, error)) && reader->read(import->state, dump, error);
}

static bool read_text(Import *import, Dump *dump, GError **error)
{
    const char *after = dump->json_start = dump_find_json(dump);
    const DumpFamily *family = NULL;
    const DumpReader *reader = find_reader(dump, true, &family);
    if (reader)
        return hand_over(import, family, reader, dump, error);
    g_autoptr(json_t) json = dump->json = after ? dump_parse_json(dump, &after, error) : NULL;
    if (after && !json)
        return false;
    g_autofree char *reply = client_error(dump);
    if (!reply && (reader = find_reader(dump, false, &family)))
        return (!after || dump_check_end(dump, after, error)) && hand_over(import, family, reader, dump, error);
    reply = reply ? reply : error_reply(dump);
    if (reply) {
        g_autofree char *shown = secrets_hide(reply);
        g_autofree char *why = g_strdup_printf("it is an error reply, not a dump: %.300s", shown);
        return refuse_or_skip(import, dump->name, why, error);
    }
    skip_unknown(import, dump->name);
    return true;
}

/* What a terminal mixes into a reply, even in the middle of a line. Its `sign` stands near the start of the file. */
static const struct {
    const char *sign, *pattern;
} litter[] = {
    { "\x1b[", "\x1b\\[[0-9;]*[mK]" },
    /* curl's meter: eight figures, three times and a speed. Only its last reading ends a line. */
    { "% Total    % Received",
      "(?:\r|^)(?: *+[\\d.]++[kMGTP]? ){8}(?: *+[-\\d:]{7,8}+ ){3}[ \\d.kMGTP]{5}(?:\r?\n(?![^\r]*+\r[ \\d]{3} ))?" },
};

static bool has_litter(const Dump *dump, size_t kind)
{
    return g_strstr_len(dump->text, (gssize)MIN(dump->length, ERROR_BYTES), litter[kind].sign);
}

static bool read_tidied(Import *import, Dump *dump, GError **error)
{
    g_autofree char *tidied = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(litter); i++) {
        if (!has_litter(dump, i))
            continue;
        g_autoptr(GRegex) regex =
            g_regex_new(litter[i].pattern, G_REGEX_RAW | G_REGEX_MULTILINE | G_REGEX_NEWLINE_LF, 0, NULL);
        char *text = g_regex_replace_literal(regex, dump->text, (gssize)dump->length, 0, "", 0, NULL);
        if (!text)
            continue;
        g_free(tidied);
        dump->text = tidied = text;
        dump->length = strlen(text);
    }
    return read_text(import, dump, error);
}

static Dump without_mark(const char *name, const char *bytes, size_t length)
{
    size_t mark = length >= 3 && memcmp(bytes, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    return (Dump){ .name = name, .text = bytes + mark, .length = length - mark };
}

/* It is known by its start, as even checking its encoding takes seconds. */
static bool check_large(Dump dump, GError **error)
{
    Dump head = dump;
    const char *valid_end = NULL;
    g_utf8_validate_len(dump.text, HEAD_BYTES, &valid_end);
    head.length = (size_t)(valid_end - dump.text);
    dump.json_start = head.json_start = dump_find_json(&head);
    bool is_plain = head.length > HEAD_BYTES - strlen("\U00010000");
    for (size_t i = 0; i < G_N_ELEMENTS(litter); i++)
        is_plain &= !has_litter(&dump, i);
    const DumpReader *reader =
        is_plain ? find_reader(&head, head.json_start != NULL, &(const DumpFamily *){ NULL }) : NULL;
    if (reader && reader->check_size)
        return reader->check_size(&dump, error);
    return place_fail(
        (Place){ .file = dump.name }, error,
        "the file is larger than the limit of %zu GiB; only a table or a list of regions may be, in plain "
        "UTF-8",
        SOURCE_MAX_FILE_BYTES >> 30);
}

static bool take(SourceSink *sink, const char *name, const char *bytes, size_t length, GError **error)
{
    Import *import = (Import *)sink;
    if (length == 0)
        return refuse_or_skip(import, name, "the file is empty", error);
    if (without_mark(name, bytes, length).length > SOURCE_MAX_FILE_BYTES &&
        !check_large(without_mark(name, bytes, length), error))
        return false;
    size_t converted_length = 0;
    g_autofree char *converted = file_text_of_utf16(bytes, length, &converted_length);
    if (converted) {
        bytes = converted;
        length = converted_length;
    }
    if (!g_utf8_validate_len(bytes, length, NULL))
        return refuse_or_skip(import, name,
                              source_is_archive(bytes, length)
                                  ? "an archive inside a folder or archive is not opened"
                                  : "it is not text in UTF-8, or in UTF-16 with a byte-order mark",
                              error);
    Dump dump = without_mark(name, bytes, length);
    return read_tidied(import, &dump, error);
}

bool import_read(const char *const *inputs, const SourceOptions *options, Picture *picture, GError **error)
{
    g_autoptr(GString) unknown_names = g_string_new(NULL);
    Import import = { .sink = { take, skip }, .picture = picture, .unknown_names = unknown_names };
    bool read = true;
    for (; read && (import.input = *inputs); inputs++)
        read = source_read(import.input, options, &import.sink, error);
    if (import.unknown_count > MOST_NAMED)
        g_string_append_printf(unknown_names, " and %u more", import.unknown_count - MOST_NAMED);
    if (import.unknown_count > 0)
        skip(&import.sink, unknown_names->str, "not a dump that import reads");
    if (!import.family)
        return read && place_fail((Place){ .file = "import" }, error,
                                  "found no dump of a cluster; start with the output of _cat/shards?v or pd-ctl store");
    read = read && import.family->finish(import.state, error);
    import.family->free(import.state);
    return read;
}
