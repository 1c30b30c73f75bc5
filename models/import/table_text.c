/* A row of text is cut where its header says, if it lines up. Pasting spoils that, so otherwise its words are dealt to
 * the columns by what they look like. */
#include <string.h>

#include "models/import/line.h"
#include "models/import/table.h"

enum { MOST_TITLE_LINES = 50, MOST_TITLE_BYTES = 1 << 20 };

typedef struct {
    const TableKind *kind;
    int columns[LINE_MAX_WORDS];
    Word heads[LINE_MAX_WORDS];
    int count, cells;
    bool spaces_cells;
} Layout;

/* A request, such as "GET _cat/shards?h=index, shard", is not a header. A log's time or line number may come first. */
static bool read_header(const TableKind *kind, const Line *line, Layout *layout)
{
    bool in_prefix = true;
    for (int i = 0; i < line->count; i++) {
        bool is_figure = g_ascii_isdigit(*line->words[i].text);
        in_prefix &= is_figure;
        if (is_figure != in_prefix || (!in_prefix && strpbrk(line->words[i].text, "/?=,")))
            return false;
    }
    layout->spaces_cells = line_spaces_cells(line);
    layout->kind = kind;
    layout->count = line->count;
    layout->cells = line->cells;
    unsigned found = 0;
    for (int i = 0; i < line->count; i++) {
        layout->columns[i] = table_find_column(kind, line->words[i].text);
        layout->heads[i] = line->words[i];
        found |= layout->columns[i] == COLUMN_UNKNOWN ? 0 : 1U << layout->columns[i];
    }
    return table_has_keys(kind, found);
}

/* The header says what separates the cells. */
static bool read_first_header(const TableKind *kind, Line *line, Layout *layout)
{
    line_cut(line, line_find_separator(line));
    if (read_header(kind, line, layout))
        return true;
    line_cut(line, 0);
    return read_header(kind, line, layout);
}

static const Column *column_at(const Layout *layout, int position)
{
    static const Column unknown = { .kind = CELL_WORD };
    return layout->columns[position] == COLUMN_UNKNOWN ? &unknown : &layout->kind->columns[layout->columns[position]];
}

/* Both ways of cutting a row give `owners`: the position of each word's column. */
static bool cut_by_header(const Layout *layout, const Line *line, int *owners)
{
    int last = -1;
    for (int i = 0; i < line->count; i++) {
        const Word *word = &line->words[i];
        int own = last + 1;
        while (own < layout->count && layout->heads[own].start != word->start && layout->heads[own].end != word->end)
            own++;
        if (own < layout->count) {
            for (int blank = last + 1; blank < own; blank++)
                if (layout->columns[blank] != COLUMN_UNKNOWN && !column_at(layout, blank)->may_be_blank &&
                    !line->is_unassigned)
                    return false;
            if (!cell_looks_like(column_at(layout, own)->kind, word->text))
                return false;
            last = own;
        } else if (last < 0 ||
                   (layout->columns[last] != COLUMN_UNKNOWN && column_at(layout, last)->kind != CELL_TEXT) ||
                   (last + 1 < layout->count && word->end >= layout->heads[last + 1].start)) {
            return false;
        }
        owners[i] = last;
    }
    for (int blank = last + 1; blank < layout->count; blank++)
        if (layout->columns[blank] != COLUMN_UNKNOWN && !column_at(layout, blank)->may_be_blank &&
            (!line->is_unassigned || column_at(layout, blank)->is_key))
            return false;
    return true;
}

typedef struct {
    const Layout *layout;
    const Line *line;
    int *owners;
    int steps_left;
} Deal;

static bool deal_words(Deal *deal, int position, int word)
{
    const Line *line = deal->line;
    if (position == deal->layout->count || deal->steps_left-- <= 0)
        return position == deal->layout->count && word == line->count;
    const Column *column = column_at(deal->layout, position);
    int most = column->kind == CELL_TEXT ? line->count : MIN(word + 1, line->count);
    for (int end = word; end < most && cell_looks_like(column->kind, line->words[end].text); end++) {
        deal->owners[end] = position;
        if (deal_words(deal, position + 1, end + 1))
            return true;
    }
    bool may_be_blank =
        column->may_be_blank || (line->is_unassigned && !column->is_key) || (!column->names && word == line->count);
    return may_be_blank && deal_words(deal, position + 1, word);
}

static bool is_blank_figure(const Layout *layout, const Line *line, const int *owners, int position)
{
    if (position < 0 || position >= layout->count)
        return false;
    for (int i = 0; i < line->count; i++)
        if (owners[i] == position)
            return false;
    return column_at(layout, position)->kind == CELL_SIZE || column_at(layout, position)->kind == CELL_COUNT;
}

/* "1,5gb node-1" would pass for a blank size and a name with a space in it. */
static bool hides_odd_figure(const Layout *layout, const Line *line, const int *owners)
{
    bool has_spaces = false;
    for (int i = 1; i < line->count; i++)
        has_spaces |= owners[i] == owners[i - 1];
    for (int i = 0; has_spaces && i < line->count; i++)
        if (column_at(layout, owners[i])->kind != CELL_ADDRESS && cell_is_odd_figure(line->words[i].text) &&
            (is_blank_figure(layout, line, owners, owners[i] - 1) ||
             is_blank_figure(layout, line, owners, owners[i] + 1)))
            return true;
    return false;
}

static bool cut_by_looks(const Layout *layout, const Line *line, int *owners)
{
    return deal_words(&(Deal){ layout, line, owners, 10000 }, 0, 0) && !hides_odd_figure(layout, line, owners);
}

/* The rows of _cat/fielddata, say, would pass for those of _cat/nodeattrs. */
static bool is_other_header(const TableKind *kind, const Line *line)
{
    int known = 0;
    for (int i = 0; i < line->count; i++) {
        const char *word = line->words[i].text;
        if (!g_ascii_isalpha(*word) || strpbrk(word, "/?=,:"))
            return false;
        known += table_find_column(kind, word) != COLUMN_UNKNOWN;
    }
    return known >= 2 || (known == 1 && line->count > 6);
}

/* Whether the address is a whole one, and the word before it is its host rather than the "to" of a sentence. */
static bool has_host_and_address(const Layout *layout, const Line *line, const int *owners)
{
    for (int i = 1; i < line->count; i++) {
        const char *host = line->words[i - 1].text, *address = line->words[i].text;
        if (column_at(layout, owners[i])->kind == CELL_ADDRESS &&
            (g_hostname_is_ip_address(address) || strpbrk(address, "xX*")) &&
            (strpbrk(host, G_CSET_DIGITS ".-") || g_str_equal(host, "localhost") ||
             (i > 1 && g_str_equal(host, line->words[0].text))))
            return true;
    }
    return false;
}

static bool fits_default_layout(const TableKind *kind, const Line *line, Layout *layout)
{
    int owners[LINE_MAX_WORDS];
    for (const char *const *names = kind->layouts; *names; names++) {
        g_auto(GStrv) heads = g_strsplit(*names, " ", -1);
        for (layout->count = 0; heads[layout->count]; layout->count++)
            layout->columns[layout->count] = table_find_column(kind, heads[layout->count]);
        if (cut_by_looks(layout, line, owners) &&
            (!kind->resembles_prose || has_host_and_address(layout, line, owners)))
            return true;
    }
    return false;
}

/* Finds the header, and leaves `line` there. Without one, a fair share of the first lines must fit a default layout: a
 * log may have a line that fits by chance. */
static bool find_start(const TableKind *kind, Line *line, Layout *layout, bool *has_header)
{
    int rows = 0, others = 0;
    bool may_lack_header = true;
    Layout tried = { .kind = kind };
    const char *start = line->rest;
    while (rows + others < MOST_TITLE_LINES && line->rest - start < MOST_TITLE_BYTES && line_next(line)) {
        if (rows == 0 && (*has_header = read_first_header(kind, line, layout)))
            return true;
        if (line->count == 0 || line->is_unassigned || line_is_prompt(line))
            continue;
        may_lack_header &= rows > 0 || !is_other_header(kind, line);
        if (!may_lack_header || !fits_default_layout(kind, line, &tried))
            others++;
        else if (rows++ == 0)
            *layout = tried;
    }
    return rows > 0 && 3 * rows >= others;
}

bool table_text_is(const TableKind *kind, const Dump *dump)
{
    g_autoptr(GString) text = g_string_new(NULL);
    Line line = { .rest = dump->text,
                  .end = dump->text + MIN(dump->length, 2 * (size_t)MOST_TITLE_BYTES),
                  .text = text };
    while (line.end < dump->text + dump->length && (*line.end & 0xc0) == 0x80) /* inside a character */
        line.end--;
    return find_start(kind, &line, &(Layout){ 0 }, &(bool){ false });
}

typedef struct {
    Layout layout;
    Line line;
    Row row;
    int owners[LINE_MAX_WORDS];
    int aligned_rows, loose_rows;
    bool has_odd_row;
    RowTake *take;
    void *context;
    TableOddities *oddities;
} Reading;

static bool has_only_words(const Layout *layout)
{
    for (int i = 0; i < layout->count; i++)
        if (column_at(layout, i)->kind > CELL_TEXT)
            return false;
    return true;
}

static bool starts_with_name(const Line *line)
{
    const char *first = line->words[0].text;
    return g_ascii_isalpha(*first) && strpbrk(first, G_CSET_DIGITS "-_") && !strchr(first, ' ');
}

/* Without it, the table's spaces may have been collapsed. */
static bool has_padding(const Layout *layout)
{
    for (int i = 1; i < layout->count; i++)
        if (layout->heads[i].start > layout->heads[i - 1].end + 1)
            return true;
    return false;
}

/* A row of plain words that is unlike those above it: out of line, or where spaces were collapsed, without a name. */
static void note_doubt(Reading *reading)
{
    if (reading->has_odd_row || !has_only_words(&reading->layout) || reading->line.separator)
        return;
    reading->has_odd_row = has_padding(&reading->layout) ? reading->loose_rows > 0 : !starts_with_name(&reading->line);
    if (reading->has_odd_row && reading->aligned_rows + reading->loose_rows > 1)
        reading->oddities->doubtful_line = reading->line.number;
}

static bool take_line(Reading *reading, GError **error)
{
    note_doubt(reading);
    const Line *line = &reading->line;
    const int *owners = reading->owners, *columns = reading->layout.columns;
    Row row = reading->row;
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

/* With a word under each head, there is no doubt which column a bad one is in. */
static bool fills_every_column(const Reading *reading)
{
    const Word *words = reading->line.words, *heads = reading->layout.heads;
    bool fills = reading->row.has_header && reading->line.count == reading->layout.count;
    for (int i = 0; fills && i < reading->line.count; i++)
        fills = words[i].start == heads[i].start || words[i].end == heads[i].end;
    return fills;
}

static bool refuse_line(const Reading *reading, GError **error)
{
    const char *name = reading->layout.kind->name;
    const Row *row = &reading->row;
    for (int i = 0; i < reading->line.count; i++) {
        const char *word = reading->line.words[i].text;
        if (cell_is_odd_figure(word) && !cell_looks_like(CELL_ADDRESS, word))
            return place_fail(row->place, error, "this is not a whole row of %s: \"%.40s\" %s", name, word,
                              strchr(word, ',')
                                  ? "is ambiguous, as a comma may mark decimals or thousands; write 1.5 or 1500"
                                  : NOT_AN_AMOUNT);
    }
    bool is_full = fills_every_column(reading);
    for (int i = 0; is_full && i < reading->line.count; i++) {
        const Column *column = column_at(&reading->layout, i);
        if (column->names && !cell_looks_like(column->kind, reading->line.words[i].text))
            return place_fail(row->place, error, "\"%.80s\" cannot be the %.*s in %s", reading->line.words[i].text,
                              (int)strcspn(column->names, " "), column->names, name);
    }
    if (row->ends_abruptly)
        return place_fail(row->place, error, "the file is truncated: it stops inside a row of %s", name);
    return place_fail(row->place, error, "this is not a whole row of %s; save the table %s", name,
                      row->has_header ? "unedited, in a file of its own" : "with its header, by adding ?v");
}

/* Any sentence fits columns of plain words: only its place under the header, or a node's name, tells a row. */
static bool may_be_remark(const Reading *reading)
{
    const Layout *layout = &reading->layout;
    return has_only_words(layout) && has_padding(layout) && reading->aligned_rows > 0 && reading->loose_rows == 0 &&
           !(reading->line.count == layout->count && starts_with_name(&reading->line));
}

static bool pass_over(Reading *reading)
{
    reading->oddities->passed_over++;
    return true;
}

static bool refuse_remark(const Reading *reading, GError **error)
{
    return place_fail(reading->row.place, error, "this may be a row of %s or a remark; %s, or remove it",
                      reading->layout.kind->name,
                      reading->line.separator ? "space it as the header is" : "line it up with the header");
}

static bool lines_up(Reading *reading)
{
    if (reading->line.joins_units) {
        line_part_units(&reading->line);
        if (reading->line.count == reading->layout.count &&
            cut_by_header(&reading->layout, &reading->line, reading->owners))
            return true;
        line_cut(&reading->line, 0);
    }
    return cut_by_header(&reading->layout, &reading->line, reading->owners);
}

static bool read_line(Reading *reading, GError **error)
{
    const Layout *layout = &reading->layout;
    const Line *line = &reading->line;
    const Row *row = &reading->row;
    if (line_is_prompt(line) || (has_only_words(layout) && (line_is_date(line) || line_starts_with_prompt(line))))
        return pass_over(reading);
    if (line->separator && line->words[line->count - 1].start >= layout->cells)
        return place_fail(
            row->place, error,
            "the row has more cells than the header; quote a cell that has a \"%c\" in it, and write 1.5 for 1,5",
            line->separator);
    if (has_only_words(layout) && !layout->spaces_cells && line_spaces_cells(line) && !starts_with_name(line))
        return refuse_remark(reading, error);
    if (row->has_header && lines_up(reading)) {
        reading->aligned_rows++;
        return take_line(reading, error);
    }
    if (line_is_date(line))
        return pass_over(reading);
    if (fills_every_column(reading))
        return refuse_line(reading, error);
    if (cut_by_looks(layout, line, reading->owners)) {
        if (may_be_remark(reading))
            return refuse_remark(reading, error);
        reading->loose_rows++;
        return take_line(reading, error);
    }
    bool is_damaged = line_resembles_row(line) || (row->ends_abruptly && !strchr("$#>%`", line->end[-1]));
    return is_damaged ? refuse_line(reading, error) : pass_over(reading);
}

bool table_text_read(const TableKind *kind, const Dump *dump, RowTake *take, void *context, TableOddities *oddities,
                     GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    const Line first = { .rest = dump->text, .end = dump->text + dump->length, .text = text };
    Reading reading = {
        .line = first, .row.place = { dump->name, 0, 1 }, .take = take, .context = context, .oddities = oddities
    };
    Line *line = &reading.line;
    find_start(kind, line, &reading.layout, &reading.row.has_header);
    if (!reading.row.has_header) /* a damaged first row must not pass for a title */
        *line = first;
    for (Layout repeated = { 0 }; line_next(line);) {
        reading.row.place.line = line->number;
        reading.row.ends_abruptly = line->rest == line->end && !g_ascii_isspace(line->end[-1]);
        if (line->count > 0 && !read_header(kind, line, &repeated) && !read_line(&reading, error))
            return false;
    }
    return true;
}
