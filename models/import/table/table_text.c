/* Reads each line of a text table as a row, or refuses it. */
#include <string.h>

#include "models/import/table/layout.h"
#include "models/import/table/table.h"

typedef struct {
    const TableLayout *layout;
    Line line;
    CatRow row;
    int owners[LINE_MAX_WORDS];
    bool has_only_words;
    GHashTable *words;            /* of the rows so far, if they are only words */
    GString *last_word;           /* of the row before */
    bool has_names, has_capitals; /* the first row starts with one */
    RowTake *take;
    void *context;
} TextReading;

static bool starts_with_name(const Line *line)
{
    const char *first = line->words[0].text;
    return g_ascii_isalpha(*first) && strpbrk(first, G_CSET_DIGITS "-_") && !strchr(first, ' ');
}

/* Without it, the table's spaces may have been collapsed. */
static bool has_padding(const TableLayout *layout)
{
    for (int i = 1; i < layout->count; i++)
        if (layout->heads[i].start > layout->heads[i - 1].end + 1)
            return true;
    return false;
}

/* Any sentence fits columns of plain words. What tells a row is its position under the header or a word of the rows
 * above it; where spaces were collapsed, also that it starts as they do. */
static bool may_be_remark(const TextReading *reading, bool lines_up)
{
    const TableLayout *layout = reading->layout;
    const Line *line = &reading->line;
    if (!reading->has_only_words)
        return false;
    if (line->separator)
        return !layout->spaces_cells && line_spaces_cells(line) && !starts_with_name(line);
    if (g_hash_table_size(reading->words) == 0 || (lines_up && has_padding(layout)))
        return false;
    for (int i = 0; i < line->count; i++)
        if (g_hash_table_contains(reading->words, line->words[i].text) && (i > 0 || line->count == layout->count))
            return false;
    return has_padding(layout) ||
           (!starts_with_name(line) &&
            (reading->has_names || g_ascii_isupper(*line->words[0].text) > reading->has_capitals));
}

static void remember_row(TextReading *reading)
{
    const Line *line = &reading->line;
    if (reading->last_word->len == 0) {
        reading->has_names = starts_with_name(line);
        reading->has_capitals = g_ascii_isupper(*line->words[0].text);
    }
    g_string_assign(reading->last_word, line->words[line->count - 1].text);
    for (int i = 0; reading->has_only_words && i < line->count; i++)
        g_hash_table_add(reading->words, g_strdup(line->words[i].text));
}

/* Without its line break, a last word may be cut: "data-" below "data-1", or "12" below "100gb". */
static bool is_cut_short(const TextReading *reading)
{
    const Line *line = &reading->line;
    const char *word = line->words[line->count - 1].text, *above = reading->last_word->str;
    if (!reading->row.ends_abruptly || !*above)
        return false;
    char last = word[strlen(word) - 1];
    if (layout_column(reading->layout, reading->owners[line->count - 1])->kind == CELL_SIZE)
        return g_ascii_isdigit(last) && cell_looks_like(CELL_SIZE, above) && g_ascii_isalpha(above[strlen(above) - 1]);
    return !g_ascii_isdigit(last) && g_str_has_prefix(above, word) && strpbrk(above + strlen(word), G_CSET_DIGITS);
}

static bool take_line(TextReading *reading, GError **error)
{
    if (is_cut_short(reading))
        return source_location_fail(
            reading->row.location, error,
            "the file seems truncated inside its last word; if it is whole, end it with a line break");
    remember_row(reading);
    const Line *line = &reading->line;
    const int *owners = reading->owners, *columns = reading->layout->columns;
    CatRow row = reading->row;
    g_autofree char *cells = g_malloc(line->text->len + 2);
    char *end = cells;
    for (int i = 0; i < line->count; i++) {
        if (i > 0 && owners[i] == owners[i - 1])
            end[-1] = ' ';
        else if (columns[owners[i]] != COLUMN_UNKNOWN)
            row.cells[columns[owners[i]]] = end;
        end = g_stpcpy(end, line->words[i].text) + 1;
    }
    return reading->take(reading->context, &row, error);
}

static bool refuse_line(const TextReading *reading, GError **error)
{
    const char *name = reading->layout->kind->name;
    const CatRow *row = &reading->row;
    for (int i = 0; i < reading->line.count; i++) {
        const char *word = reading->line.words[i].text;
        if (cell_is_odd_figure(word) && !cell_looks_like(CELL_ADDRESS, word))
            return source_location_fail(
                row->location, error, "this is not a whole row of %s: \"%.40s\" %s", name, word,
                strchr(word, ',') ? "is ambiguous, as a comma may mark decimals or thousands; write 1.5 or 1500"
                                  : NOT_AN_AMOUNT);
    }
    bool is_full = layout_is_filled_by(reading->layout, &reading->line);
    for (int i = 0; is_full && i < reading->line.count; i++) {
        const Column *column = layout_column(reading->layout, i);
        if (column->names && !cell_looks_like(column->kind, reading->line.words[i].text))
            return source_location_fail(row->location, error, "\"%.80s\" cannot be the %.*s in %s",
                                        reading->line.words[i].text, (int)strcspn(column->names, " "), column->names,
                                        name);
    }
    if (row->ends_abruptly)
        return source_location_fail(row->location, error, "the file is truncated: it stops inside a row of %s", name);
    return source_location_fail(row->location, error, "this is not a whole row of %s; save the table %s", name,
                                row->has_header ? "unedited, and put a line with its request above any other reply"
                                                : "with its header, by adding ?v");
}

static bool read_line(TextReading *reading, GError **error)
{
    const TableLayout *layout = reading->layout;
    Line *line = &reading->line;
    if (line->separator && line->words[line->count - 1].start >= layout->cells)
        return source_location_fail(
            reading->row.location, error,
            "the row has more cells than the header; quote a cell that has a \"%c\" in it, and write 1.5 for 1,5",
            line->separator);
    bool lines_up = layout_cut_by_header(layout, line, reading->owners);
    if (!lines_up && (layout_is_filled_by(layout, line) || !layout_cut_by_looks(layout, line, reading->owners)))
        return refuse_line(reading, error);
    if (may_be_remark(reading, lines_up))
        return source_location_fail(
            reading->row.location, error, "this may be a row of %s or a remark; %s, or remove it", layout->kind->name,
            line->separator ? "space it as the header is" : "line the columns up under a header");
    return take_line(reading, error);
}

bool table_text_read(const Dump *dump, RowTake *take, void *context, GError **error)
{
    const TableLayout *layout = dump->layout;
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GHashTable) words = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    TextReading reading = {
        .layout = layout,
        .line = { .rest = dump->text,
                  .end = dump->text + dump->length,
                  .number = dump->line - 1,
                  .separator = layout->separator,
                  .text = arena_string(arena) },
        .row = { .location = { dump->file, dump->line, 1 },
                 .has_header = layout->has_header,
                 .unit_bytes = layout->titles.unit_bytes },
        .has_only_words = layout_has_only_words(layout),
        .words = words,
        .last_word = arena_string(arena),
        .take = take,
        .context = context,
    };
    Line *line = &reading.line;
    if (!table_check_titles(layout->kind, &layout->titles, reading.row.location, error))
        return false;
    if (layout->has_header)
        line_advance(line);
    for (unsigned remarks = 0; line_next(line);) {
        reading.row.location.line = line->number;
        reading.row.ends_abruptly = line_ends_abruptly(line);
        if (remarks < dump->remarks->len && g_array_index(dump->remarks, int, remarks) == line->number)
            remarks++;
        else if (line->count > 0 && !read_line(&reading, error))
            return false;
    }
    return true;
}
