/* A reply ends where a prompt, a JSON document, a header or a row of another table starts. */
#include "models/import/source/paste.h"

#include <string.h>

#include "models/import/source/pasted_json.h"
#include "models/import/source/pasted_yaml.h"

enum {
    WARY_PATIENCE = 50, /* lines that are no rows, before the rest of the file is given up */
    PATIENCE = 100000,
    PATIENCE_PER_ROW = 3,
    SHORT_TABLE_ROWS = 1000,
    MOST_REQUEST_BYTES = 4096,
};

/* Where a line starts, or what is left of one after a JSON document. */
typedef struct {
    const char *at;
    int line, column;
} Spot;

struct Paste {
    const char *file, *start, *end;
    TableKindAt *kind_at;
    Spot spot;
    const char *yaml_stop; /* no YAML starts before it */
    bool is_wary;
    gint64 patience;
    const char *request; /* the last prompt: NULL, or in `request_room` */
    char request_room[MOST_REQUEST_BYTES + 1];
    bool is_answered; /* a reply has followed it */
    Line line;
    TableLayout layout;
    GArray *table_remarks;
    GString *mended;
    LineList remarks;
};

Paste *paste_new(Arena *arena, const char *file, const char *text, size_t length, bool is_wary, TableKindAt *kind_at)
{
    Paste *paste = arena_alloc(arena, 1, sizeof *paste);
    *paste = (Paste){
        .file = file,
        .start = text,
        .end = text + length,
        .kind_at = kind_at,
        .spot = { text, 1, 1 },
        .yaml_stop = text,
        .is_wary = is_wary,
        .patience = is_wary ? WARY_PATIENCE : PATIENCE,
        .line = { .end = text + length, .text = arena_string(arena) },
        .table_remarks = arena_array(arena, sizeof(int)),
        .mended = arena_string(arena),
    };
    return paste;
}

const LineList *paste_remarks(const Paste *paste)
{
    return &paste->remarks;
}

/* Finds the next line that is not empty, without cutting it or moving past it. */
static bool peek(Paste *paste)
{
    Line *line = &paste->line;
    line->rest = paste->spot.at;
    line->number = paste->spot.line - 1;
    while (line_advance(line)) {
        if (line->stop > line->start) {
            paste->spot = (Spot){ line->start, line->number, line->start == paste->spot.at ? paste->spot.column : 1 };
            return true;
        }
    }
    paste->spot.at = paste->end;
    return false;
}

static void pass(Paste *paste)
{
    paste->spot = (Spot){ paste->line.rest, paste->line.number + (paste->line.number < G_MAXINT), 1 };
}

static void pass_to(Paste *paste, const char *end)
{
    SourceLocation location =
        dump_location(&(Dump){ .text = paste->spot.at, .line = paste->spot.line, .column = paste->spot.column }, end);
    paste->spot = (Spot){ end, location.line, location.column };
}

/* All from `from` to the present spot. */
static Reply reply_from(Paste *paste, Spot from, int last_line)
{
    paste->is_answered = true;
    return (Reply){ .dump = { .file = paste->file,
                              .text = from.at,
                              .length = (size_t)(paste->spot.at - from.at),
                              .line = from.line,
                              .column = from.column,
                              .request = paste->request },
                    .last_line = last_line };
}

static Reply take_json(Paste *paste, const char *start)
{
    pass_to(paste, start);
    Spot from = paste->spot;
    pass_to(paste, pasted_json_end(start, paste->end, paste->mended));
    Reply reply = reply_from(paste, from, paste->spot.line);
    if (paste->mended->len > 0) {
        reply.dump.text = paste->mended->str;
        reply.dump.length = paste->mended->len;
    }
    reply.dump.json_start = reply.dump.text;
    return reply;
}

static bool starts_yaml(Paste *paste)
{
    return paste->spot.at >= paste->yaml_stop && paste->spot.column == 1 &&
           pasted_yaml_find(paste->spot.at, paste->end, &paste->yaml_stop);
}

static Reply take_yaml(Paste *paste)
{
    Spot from = paste->spot;
    pass_to(paste, paste->yaml_stop);
    Reply reply = reply_from(paste, from, paste->spot.line - (paste->spot.column == 1));
    reply.dump.is_yaml = true;
    return reply;
}

/* curl's meter, or a command's second line, may stand between a request and its reply. */
static void keep_request(Paste *paste)
{
    const Line *line = &paste->line;
    g_autofree char *text = g_strndup(line->start, (size_t)MIN(line->stop - line->start, MOST_REQUEST_BYTES));
    if (paste->is_answered || !paste->request || strstr(text, "_cat/"))
        paste->request = memcpy(paste->request_room, text, strlen(text) + 1);
    paste->is_answered = false;
}

static void take_prompt(Paste *paste)
{
    keep_request(paste);
    line_list_add(&paste->remarks, paste->line.number, paste->line.number);
    pass(paste);
}

/* A log has such lines too. The line is cut at spaces. */
static const char *find_labelled_json(const Paste *paste)
{
    const Line *line = &paste->line;
    return paste->is_wary || paste->spot.column > 1 || line->count == 0 || line->is_unassigned
               ? NULL
               : pasted_json_after_label(line->start, line->stop, paste->end, line_is_prompt(line));
}

/* Leaves the line cut at spaces. */
static bool find_header(Paste *paste, TableLayout *layout)
{
    Line *line = &paste->line;
    char separator = line_find_separator(line);
    bool found = false;
    for (int tries = separator ? 2 : 1; tries > 0; tries--, separator = 0) {
        line_cut(line, separator);
        for (size_t i = 0; !found && paste->kind_at(i); i++)
            found = layout_from_header(paste->kind_at(i), line, layout);
    }
    return found;
}

/* The kind of table of which the line is a row, if there is no header; or NULL. */
static const TableKind *find_kind(const Paste *paste, const Line *line, bool follows_request, TableLayout *layout)
{
    const char *request = follows_request ? paste->request : NULL;
    const TableKind *kind = NULL;
    for (size_t i = 0; (kind = paste->kind_at(i)); i++) {
        g_autofree char *asked = table_parameter(kind, request, "h"), *verbose = table_parameter(kind, request, "v");
        bool asks_for_another = request && strstr(request, "_cat/") && !strstr(request, kind->name);
        if (!(asks_for_another && kind->resembles_prose) && layout_from_row(kind, line, verbose ? NULL : asked, layout))
            break;
    }
    return kind;
}

static bool has_known_titles(const Paste *paste)
{
    const Line *line = &paste->line;
    for (size_t i = 0; paste->kind_at(i); i++) {
        int known = 0;
        for (int word = 0; word < line->count; word++)
            known += line->words[word].text[1] &&
                     table_find_column(paste->kind_at(i), line->words[word].text) != COLUMN_UNKNOWN;
        if (known >= 2 || (known == 1 && line->count > 6))
            return true;
    }
    return false;
}

/* The header of a table that is not read, such as _cat/health. Its rows might pass for those of one that is. `table` is
 * the one above it, or NULL: a remark among its rows is no header. */
static bool is_foreign_header(const Paste *paste, const TableLayout *table, bool fits_table)
{
    const Line *line = &paste->line;
    for (int i = 0; i < line->count; i++)
        if (!g_ascii_isalpha(*line->words[i].text) || strpbrk(line->words[i].text, "/?=,:"))
            return false;
    g_autoptr(GString) text = g_string_new(NULL);
    Line next = { .rest = line->rest, .end = line->end, .text = text };
    while (line->count > 1 && next.count == 0 && line_next(&next))
        ;
    int owners[LINE_MAX_WORDS];
    if (next.count == 0 || next.count > line->count + 2 ||
        (table && !layout_is_loose(table) && layout_cut_by_looks(table, &next, owners)))
        return false;
    bool lines_up = !fits_table && next.count == line->count;
    for (int i = 0; lines_up && i < line->count; i++)
        lines_up = next.words[i].start == line->words[i].start || next.words[i].end == line->words[i].end;
    return lines_up || has_known_titles(paste);
}

typedef enum { LINE_BLANK, LINE_ROW, LINE_DAMAGED, LINE_REMARK, LINE_OF_NEXT_REPLY } LineVerdict;

/* What the line is to the table above it. The surer signs come first. */
static LineVerdict judge(Paste *paste)
{
    const TableLayout *layout = &paste->layout;
    Line *line = &paste->line;
    TableLayout other;
    if (starts_yaml(paste)) {
        paste->yaml_stop = paste->spot.at;
        return LINE_OF_NEXT_REPLY;
    }
    if (pasted_json_start(line->start, paste->end) || pasted_json_is_piece(line->start, line->stop) ||
        find_header(paste, &other) || (line->count > 0 && line_is_prompt(line)))
        return LINE_OF_NEXT_REPLY;
    bool has_only_words = layout_has_only_words(layout);
    if (line->count > 0 && has_only_words && line_starts_with_prompt(line))
        return LINE_REMARK;
    bool is_date = line->count > 0 && line_is_date(line);
    int owners[LINE_MAX_WORDS];
    line_cut(line, layout->separator);
    if (line->count == 0)
        return LINE_BLANK;
    if (!(is_date && has_only_words) && layout_cut_by_header(layout, line, owners))
        return LINE_ROW;
    if (is_date)
        return LINE_REMARK;
    bool fits = layout_cut_by_looks(layout, line, owners);
    if (fits && !layout_is_loose(layout))
        return LINE_ROW;
    bool is_damaged = layout_is_filled_by(layout, line) || line_resembles_row(line) ||
                      (line->separator && line->words[line->count - 1].start >= layout->cells) ||
                      (line_ends_abruptly(line) && !strchr("$#>%`", line->end[-1]));
    line_cut(line, 0);
    const TableKind *kind = find_kind(paste, line, false, &other);
    if ((kind && (kind != layout->kind || layout->separator)) || find_labelled_json(paste) ||
        is_foreign_header(paste, layout, fits))
        return LINE_OF_NEXT_REPLY;
    return fits ? LINE_ROW : is_damaged || line_resembles_row(line) ? LINE_DAMAGED : LINE_REMARK;
}

/* The spot is at the table's header or first row. A damaged row stays in it, for the reader to refuse. */
static Reply take_table(Paste *paste)
{
    Spot from = paste->spot;
    g_array_set_size(paste->table_remarks, 0);
    peek(paste);
    pass(paste);
    gint64 rows = 1, others = 0;
    int last_line = from.line;
    for (guint64 row_shape = 0; others <= paste->patience + PATIENCE_PER_ROW * rows && peek(paste); pass(paste)) {
        /* Judging takes as long as reading. In a long table, a line of the same shape as the last row is one too. */
        guint64 shape = rows > SHORT_TABLE_ROWS ? line_shape(&paste->line) : 0;
        LineVerdict verdict = shape && shape == row_shape ? LINE_ROW : judge(paste);
        if (verdict == LINE_OF_NEXT_REPLY)
            break;
        if (verdict == LINE_REMARK)
            g_array_append_val(paste->table_remarks, paste->line.number);
        row_shape = verdict == LINE_ROW ? shape : row_shape;
        last_line = verdict == LINE_BLANK ? last_line : paste->line.number;
        rows += verdict == LINE_ROW;
        others += verdict == LINE_REMARK || verdict == LINE_DAMAGED;
    }
    Reply reply = reply_from(paste, from, last_line);
    if (paste->is_wary && !paste->layout.has_header &&
        PATIENCE_PER_ROW * rows < others + WARY_PATIENCE - paste->patience) {
        paste->patience -= others;
        return reply;
    }
    for (unsigned i = 0; i < paste->table_remarks->len; i++)
        line_list_add(&paste->remarks, g_array_index(paste->table_remarks, int, i),
                      g_array_index(paste->table_remarks, int, i));
    reply.dump.layout = &paste->layout;
    reply.dump.remarks = paste->table_remarks;
    return reply;
}

/* Lines outside the tables and the JSON: a title, or something that is not read. */
typedef struct {
    Spot from;      /* `at` is NULL while there are none */
    Spot first_row; /* the first that resembles a row, likewise */
    int last_line, count;
    bool is_foreign_table, is_piece_of_json;
    const TableKind *mistakable; /* what the rows of the foreign table would pass for */
} Text;

static bool is_more_than_title(const Text *text)
{
    return text->first_row.at || text->is_foreign_table || text->is_piece_of_json;
}

static void add_line(Paste *paste, Text *text)
{
    const Line *line = &paste->line;
    if (text->count++ == 0)
        text->from = paste->spot;
    if (!text->first_row.at && !line_is_date(line) &&
        (line_resembles_row(line) || g_str_equal(line->words[0].text, "curl:")))
        text->first_row = paste->spot;
    text->is_piece_of_json |= pasted_json_is_piece(line->start, line->stop);
    text->last_line = line->number;
    paste->patience--;
    pass(paste);
}

static bool take_text(Paste *paste, const Text *text, bool stands_alone, Reply *reply)
{
    *reply = reply_from(paste, text->from, text->last_line);
    reply->stands_alone = stands_alone;
    reply->is_piece_of_json = text->is_piece_of_json;
    return true;
}

/* Where a prompt or the file's end follows the text. */
static bool end_text(Paste *paste, Text *text, Reply *reply)
{
    bool stands_alone = !paste->is_answered && (paste->request || paste->spot.at == paste->end);
    if (text->count > 0 && (stands_alone || is_more_than_title(text)))
        return take_text(paste, text, stands_alone, reply);
    if (text->count > 0)
        line_list_add(&paste->remarks, text->from.line, text->last_line);
    *text = (Text){ 0 };
    return false;
}

static void drop_title(Paste *paste, Text *text, int last_line)
{
    if (text->count > 0 && text->from.line <= last_line)
        line_list_add(&paste->remarks, text->from.line, last_line);
    *text = (Text){ 0 };
}

/* Whether the line is the first sure row of a table without a header. An unassigned one fits too many layouts. */
static bool starts_rows(Paste *paste, Text *text)
{
    const TableKind *kind =
        paste->line.is_unassigned ? NULL : find_kind(paste, &paste->line, !paste->is_answered, &paste->layout);
    if (text->is_foreign_table && text->count == 1)
        text->mistakable = kind;
    return kind && kind != text->mistakable;
}

bool paste_next(Paste *paste, Reply *reply)
{
    /* Finding the line's end for each of many documents in one line would be slow. */
    const char *adjoining = pasted_json_start(paste->spot.at, paste->end);
    if (adjoining) {
        *reply = take_json(paste, adjoining);
        return true;
    }
    Text text = { 0 };
    Line *line = &paste->line;
    while (peek(paste)) {
        if (paste->patience < 0 && text.count > 0) {
            pass_to(paste, paste->end);
            text.last_line = paste->spot.line - (paste->spot.column == 1);
            return take_text(paste, &text, false, reply);
        }
        if (starts_yaml(paste)) {
            if (is_more_than_title(&text)) {
                paste->yaml_stop = paste->spot.at;
                return take_text(paste, &text, false, reply);
            }
            drop_title(paste, &text, text.last_line);
            *reply = take_yaml(paste);
            return true;
        }
        const char *json = pasted_json_start(line->start, paste->end);
        bool has_header = !json && find_header(paste, &paste->layout);
        if (!json && (json = find_labelled_json(paste)) && !is_more_than_title(&text)) {
            text.from = text.count++ > 0 ? text.from : paste->spot;
            text.last_line = line->number;
            if (line_is_prompt(line))
                keep_request(paste);
        }
        if (!json && line->count == 0) {
            pass(paste);
        } else if (!json && line_is_prompt(line)) {
            if (end_text(paste, &text, reply))
                return true;
            take_prompt(paste);
        } else if (json || has_header || starts_rows(paste, &text)) {
            /* A damaged first row must not pass for a title. */
            bool starts_above =
                !json && !has_header && text.first_row.at && !text.is_foreign_table && !text.is_piece_of_json;
            if (!starts_above && is_more_than_title(&text))
                return take_text(paste, &text, false, reply);
            paste->spot = starts_above ? text.first_row : paste->spot;
            drop_title(paste, &text, starts_above ? text.first_row.line - 1 : text.last_line);
            *reply = json ? take_json(paste, json) : take_table(paste);
            return true;
        } else if (is_foreign_header(paste, NULL, text.count > 0)) {
            if (is_more_than_title(&text))
                return take_text(paste, &text, false, reply);
            drop_title(paste, &text, text.last_line);
            text.is_foreign_table = true;
            add_line(paste, &text);
        } else {
            add_line(paste, &text);
        }
    }
    return end_text(paste, &text, reply);
}
