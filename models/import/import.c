/* Turns each buffer into text, and hands each of its replies to the reader that knows it. */
#include "models/import/import.h"

#include <string.h>

#include "models/import/reader.h"
#include "models/import/source/paste.h"
#include "models/import/unmodelled.h"
#include "sim/util/files.h"
#include "sim/util/secrets.h"

static const DumpFamily *const families[] = { &elastic_family, &pd_family };

enum { MOST_NAMED = 8, MOST_UNREAD_REPLIES = 50, ERROR_BYTES = 4096, HEAD_BYTES = 4 << 20 };
enum { MOST_DOCUMENT_BYTES = 2 << 20 };

#define NOT_A_DUMP "not a dump that import reads"

typedef struct {
    SourceSink sink;
    const char *input;
    ImportedCluster *imported;
    const DumpFamily *family;
    void *state;
    Arena *arena;
    const char *first_file;
    GString *unknown_names;
    unsigned unknown_count;
    bool wants_only_records;
} Import;

static void skip(SourceSink *sink, const char *name, const char *why)
{
    imported_note(((Import *)sink)->imported, "skipped %s: %s", name, why);
}

static void skip_unknown(Import *import, const char *name)
{
    if (import->unknown_count++ < MOST_NAMED)
        g_string_append_printf(import->unknown_names, "%s%s", import->unknown_count > 1 ? ", " : "", name);
}

static bool is_named(const Import *import, const char *file)
{
    return g_str_equal(file, import->input);
}

/* A bundle has failed replies and foreign files in the normal course of things; a file named by itself should not. */
static bool refuse_or_skip(Import *import, SourceLocation location, const char *why, GError **error)
{
    if (is_named(import, location.file))
        return source_location_fail(location, error, "%s", why);
    g_autofree char *where = source_location_text(location);
    skip(&import->sink, where, why);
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
    return dump->json_start || dump->is_yaml
               ? NULL
               : find_in_tail(dump, "(curl: \\(\\d+\\)|^[\\w/. ]*:? ?error:[0-9A-F]{8}:|^Failed to "
                                    "|^Connecting to .*failed: )[^\r\n]*");
}

/* What a server or a proxy sent in place of the dump, or NULL. */
static char *error_reply(const Dump *dump, bool stands_alone)
{
    static const char *const paths[] = { "error/reason", "error", "message", "Message" };
    for (size_t i = 0; i < G_N_ELEMENTS(paths) && json_object_size(dump->json) <= 4; i++)
        if (json_text_at(dump->json, paths[i]))
            return g_strdup(json_text_at(dump->json, paths[i]));
    if (!stands_alone || dump->length > ERROR_BYTES)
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
    if (import->wants_only_records) {
        skip_unknown(import, dump->name);
        return true;
    }
    if (!import->family) {
        import->family = family;
        import->state = family->start(import->imported, import->arena);
        import->first_file = imported_keep(import->imported, dump->name);
    }
    if (family != import->family)
        return input_error(dump->name, error,
                           "the files are from two different clusters: this is of %s, and %s is of %s", family->name,
                           import->first_file, import->family->name);
    return (!reader->check_size || reader->check_size(dump, error)) && reader->read(import->state, dump, error);
}

typedef bool RecordsRead(Recoveries *recoveries, const Dump *dump, GError **error);

/* An import does without records, so it goes on. It then uses none, as the rest would seem to have run alone. */
static bool read_records(Import *import, RecordsRead *read, const Dump *dump, GError **error)
{
    Recoveries *recoveries = import->imported->recoveries;
    recoveries->bare_size_bytes = import->imported->bare_size_bytes;
    g_autoptr(GError) cause = NULL;
    if (read(recoveries, dump, import->wants_only_records ? error : &cause))
        return true;
    if (cause)
        imported_note(import->imported, "the records of recoveries are not used: %s", cause->message);
    import->imported->has_broken_records = true;
    return !import->wants_only_records;
}

/* How the replies of one file fared. */
typedef struct {
    unsigned count, read;
    LineList unknown;
} ReplyTally;

/* A request's body may start on the line of its command. */
static bool is_body(const Dump *dump)
{
    return dump->request && (strstr(dump->request, " -d") || strstr(dump->request, " --data"));
}

static bool read_reply(Import *import, Reply *reply, ReplyTally *tally, GError **error)
{
    Dump *dump = &reply->dump;
    const DumpFamily *family = NULL;
    bool is_record = elastic_knows_recoveries(dump);
    const DumpReader *reader = is_record ? NULL : find_reader(dump, true, &family);
    bool parses = !is_record && !reader && dump->json_start;
    /* A log may have lines that start like JSON. */
    bool may_be_log = !is_named(import, dump->file) && tally->count > 1 && tally->read == 0;
    g_autoptr(json_t) json = dump->json =
        parses ? dump_parse_json(dump, &(const char *){ dump->json_start }, may_be_log ? NULL : error) : NULL;
    if (parses && !json && !may_be_log)
        return false;
    g_autofree char *complaint = client_error(dump);
    if (!complaint && is_record) {
        tally->read++;
        return read_records(import, elastic_read_recoveries, dump, error);
    }
    if (!complaint && (reader || (reader = find_reader(dump, false, &family)))) {
        tally->read++;
        return hand_over(import, family, reader, dump, error);
    }
    SourceLocation location = dump->line > 1 ? dump_location(dump, dump->text) : (SourceLocation){ .file = dump->file };
    complaint = complaint ? complaint : error_reply(dump, reply->stands_alone);
    if (complaint) {
        g_autofree char *shown = secrets_hide(complaint);
        g_autofree char *why = g_strdup_printf("it is an error reply, not a dump: %.300s", shown);
        return refuse_or_skip(import, location, why, error);
    }
    if (reply->is_piece_of_json && !is_body(dump) && (is_named(import, dump->file) || tally->read > 0))
        return source_location_fail(
            dump_location(dump, dump->text), error,
            "the JSON is broken: it lacks its start, or its keys lack double quotes; save the whole "
            "reply as it was sent");
    line_list_add(&tally->unknown, dump->line, reply->last_line);
    return true;
}

static void note_lines(Import *import, const char *file, const LineList *lines, const char *why)
{
    if (lines->count == 0)
        return;
    g_autofree char *numbers = line_list_text(lines);
    imported_note(import->imported, "skipped %s of %s: %s", numbers, file, why);
}

static bool read_text(Import *import, const Dump *file, GError **error)
{
    bool is_wary = !is_named(import, file->name);
    g_autoptr(Arena) arena = arena_new();
    Paste *paste = paste_new(arena, file->name, file->text, file->length, is_wary, elastic_table_kind);
    ReplyTally tally = { 0 };
    for (Reply reply;
         !(is_wary && tally.read == 0 && tally.count == MOST_UNREAD_REPLIES) && paste_next(paste, &reply);) {
        g_autofree char *name = dump_name(file->name, ++tally.count);
        reply.dump.name = name;
        if (!read_reply(import, &reply, &tally, error))
            return false;
    }
    if (tally.read > 0) {
        note_lines(import, file->name, &tally.unknown, NOT_A_DUMP);
        note_lines(import, file->name, paste_remarks(paste), "prompts or remarks");
    } else if (tally.unknown.count > 0 || tally.count == 0) {
        skip_unknown(import, file->name);
    }
    return true;
}

/* What stands around a document is read as usual. The document leaves its line ends, for the lines' numbers. */
static bool read_rest(Import *import, const Dump *file, const Dump *document, GError **error)
{
    g_autoptr(GString) rest = g_string_new_len(file->text, document->text - file->text);
    for (size_t lines = dump_count(document, "\n", G_MAXINT); lines > 0; lines--)
        g_string_append_c(rest, '\n');
    const char *end = document->text + document->length;
    g_string_append_len(rest, end, file->text + file->length - end);
    Dump remainder = { .name = file->name, .text = rest->str, .length = rest->len };
    return !dump_has_line(&remainder, "^(?!mysql>\\s*$)[ \t]*\\S") || read_text(import, &remainder, error);
}

/* Otherwise lines of the log were pasted among dumps. */
static bool starts_as_log(const Dump *file)
{
    return dump_has_line(file, "\\A.*[\\[\"](DEBUG|INFO|WARN|ERROR)[\\]\"]");
}

static bool read_file(Import *import, const Dump *file, GError **error)
{
    if (pd_knows_operator_log(file)) {
        bool read = read_records(import, pd_read_operator_log, file, error);
        if (import->wants_only_records || starts_as_log(file))
            return read;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(families) && file->length <= MOST_DOCUMENT_BYTES; i++) {
        for (const DocumentReader *reader = families[i]->documents; reader && reader->find; reader++) {
            Dump document = { .name = file->name, .text = file->text, .length = file->length, .line = 1, .column = 1 };
            if (reader->find(&document))
                return hand_over(import, families[i], &(DumpReader){ .read = reader->read }, &document, error) &&
                       read_rest(import, file, &document, error);
        }
    }
    return read_text(import, file, error);
}

/* What a terminal or a mail mixes into a reply, even in the middle of a line. Its `sign` is quick to find. */
static const struct {
    const char *sign, *pattern;
} litter[] = {
    { "\x1b[", "\x1b\\[[0-9;]*[mK]" },
    /* As a mail or a forum quotes a reply. */
    { "\n> ", "^(?:> ?)+" },
    /* curl's meter: eight figures, three times and a speed. Only its last reading ends a line. */
    { "% Total    % Received",
      "(?:\r|^)(?: *+[\\d.]++[kMGTP]? ){8}(?: *+[-\\d:]{7,8}+ ){3}[ \\d.kMGTP]{5}(?:\r?\n(?![^\r]*+\r[ \\d]{3} ))?" },
};

static bool has_litter(const Dump *dump, size_t kind)
{
    return dump->length <= SOURCE_MAX_FILE_BYTES && dump_find(dump, dump->text, litter[kind].sign);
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
    return read_file(import, dump, error);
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
    bool is_plain = head.length > HEAD_BYTES - strlen("\U00010000");
    for (size_t i = 0; i < G_N_ELEMENTS(litter); i++)
        is_plain &= !has_litter(&head, i);
    g_autoptr(Arena) arena = arena_new();
    Paste *paste = paste_new(arena, dump.name, head.text, head.length, true, elastic_table_kind);
    bool may_be_large = false;
    for (Reply reply; is_plain && paste_next(paste, &reply);) {
        Dump *part = &reply.dump;
        part->name = dump.name;
        const DumpReader *reader = find_reader(part, part->json_start != NULL, &(const DumpFamily *){ NULL });
        if (!reader || !reader->check_size)
            continue;
        may_be_large = true;
        if (part->text + part->length == head.text + head.length) { /* it goes on past the head */
            part->length += dump.length - head.length;
            return reader->check_size(part, error);
        }
    }
    return may_be_large ||
           input_error(
               dump.name, error,
               "the file is larger than the limit of %zu GiB; only a table or a list of regions may be, in plain "
               "UTF-8",
               SOURCE_MAX_FILE_BYTES >> 30);
}

static bool take(SourceSink *sink, const char *name, const char *bytes, size_t length, GError **error)
{
    Import *import = (Import *)sink;
    if (length == 0)
        return refuse_or_skip(import, (SourceLocation){ .file = name }, "the file is empty", error);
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
        return refuse_or_skip(import, (SourceLocation){ .file = name },
                              source_is_archive(bytes, length)
                                  ? "an archive inside a folder or archive is not opened"
                                  : "it is not text in UTF-8, or in UTF-16 with a byte-order mark",
                              error);
    Dump dump = without_mark(name, bytes, length);
    return read_tidied(import, &dump, error);
}

static bool read_inputs(Import *import, const char *const *inputs, const SourceOptions *options, GError **error)
{
    GString *unknown_names = import->unknown_names = arena_string(import->arena);
    bool read = true;
    for (; read && (import->input = *inputs); inputs++)
        read = source_read(import->input, options, &import->sink, error);
    if (import->unknown_count > MOST_NAMED)
        g_string_append_printf(unknown_names, " and %u more", import->unknown_count - MOST_NAMED);
    if (import->unknown_count > 0)
        skip(&import->sink, unknown_names->str, import->wants_only_records ? "no record of recoveries" : NOT_A_DUMP);
    return read;
}

bool import_read_records(const char *const *inputs, const SourceOptions *options, ImportedCluster *imported,
                         GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    Import import = { .sink = { take, skip }, .imported = imported, .arena = arena, .wants_only_records = true };
    return read_inputs(&import, inputs, options, error) &&
           (imported->recoveries->list->len > 0 ||
            input_error("calibrate", error,
                        "found no record of a recovery; give PD's log, or the output of GET _recovery or GET %s",
                        RECOVERY_REQUEST));
}

bool import_read(const char *const *inputs, const SourceOptions *options, ImportedCluster *imported, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    Import import = { .sink = { take, skip }, .imported = imported, .arena = arena };
    bool read = read_inputs(&import, inputs, options, error);
    if (!import.family)
        return read &&
               input_error("import", error,
                           "found no dump of a cluster; start with the output of _cat/shards?v or pd-ctl store");
    return read && import.family->finish(import.state, error) && unmodelled_check(imported, error);
}
