/* A row of text is cut where its header says, if it lines up. Pasting spoils that, so otherwise its words are dealt to
 * the columns by what they look like. */
#include "models/import/table.h"

#include <string.h>

#include "sim/units.h"

enum { MOST_WORDS = 256, MOST_TITLE_LINES = 50, UNKNOWN = -1 };

typedef struct {
    const char *text;
    int start, end; /* in characters */
} Word;

typedef struct {
    const char *rest, *end;
    int number;
    GString *text;
    Word words[MOST_WORDS];
    int count;
    bool is_unassigned; /* such a row leaves most cells blank */
} Line;

typedef struct {
    const TableKind *kind;
    int columns[MOST_WORDS];
    Word heads[MOST_WORDS];
    int count;
} Layout;

static bool has_word(const char *words, const char *word)
{
    for (size_t length = 0; *words; words += length + (words[length] == ' ')) {
        length = strcspn(words, " ");
        if (g_ascii_strncasecmp(words, word, length) == 0 && !word[length])
            return true;
    }
    return false;
}

static bool looks_like(CellKind kind, const char *word)
{
    static const char *const choices[] = { [CELL_PRIREP] = "p r s",
                                           [CELL_STATE] = "STARTED RELOCATING INITIALIZING UNASSIGNED",
                                           [CELL_HEALTH] = "green yellow red",
                                           [CELL_STAR] = "* -" };
    static const char *const letters[] = { [CELL_COUNT] = G_CSET_DIGITS,
                                           [CELL_NUMBER] = G_CSET_DIGITS ".-E%",
                                           [CELL_ID] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-" };
    double bytes = 0;
    if (kind == CELL_SIZE)
        return g_ascii_isdigit(*word) && units_parse_bytes(word, &bytes, NULL);
    if (kind == CELL_ADDRESS)
        return !word[strspn(word, G_CSET_DIGITS "abcdefABCDEF.:xX*")] && strpbrk(word, ".:") &&
               strpbrk(strpbrk(word, ".:") + 1, ".:");
    if (kind >= CELL_PRIREP)
        return has_word(choices[kind], word);
    return !letters[kind] || !word[strspn(word, letters[kind])];
}

static bool next_line(Line *line)
{
    if (line->rest == line->end)
        return false;
    const char *start = line->rest, *stop = start;
    while (stop < line->end && *stop != '\n' && *stop != '\r')
        stop++;
    line->rest = stop + (stop < line->end) + (stop + 1 < line->end && stop[0] == '\r' && stop[1] == '\n');
    line->number++;
    line->count = 0;
    line->is_unassigned = false;
    g_string_append_len(g_string_truncate(line->text, 0), start, stop - start);
    int column = 0;
    bool in_word = false;
    for (char *at = line->text->str, *next = NULL; *at; at = next, column++) {
        next = g_utf8_next_char(at);
        bool is_space = g_unichar_isspace(g_utf8_get_char(at)) || (line->count == 0 && *at == '#');
        if (!is_space && !in_word && line->count == MOST_WORDS)
            break;
        if (is_space)
            *at = 0;
        else if (!in_word)
            line->words[line->count++] = (Word){ at, column, column + 1 };
        else
            line->words[line->count - 1].end = column + 1;
        in_word = !is_space;
    }
    for (int i = 0; i < line->count; i++)
        line->is_unassigned |= g_ascii_strcasecmp(line->words[i].text, "UNASSIGNED") == 0;
    return true;
}

static int find_column(const TableKind *kind, const char *name)
{
    for (size_t i = 0; i < kind->column_count; i++)
        if (has_word(kind->columns[i].names, name))
            return (int)i;
    return UNKNOWN;
}

static bool has_keys(const Layout *layout)
{
    unsigned found = 0;
    for (int i = 0; i < layout->count; i++)
        found |= layout->columns[i] == UNKNOWN ? 0 : 1U << layout->columns[i];
    for (size_t i = 0; i < layout->kind->column_count; i++)
        if (layout->kind->columns[i].is_key && !(found & 1U << i))
            return false;
    return true;
}

/* A request, such as "GET _cat/shards?h=index, shard", is not a header. */
static bool read_header(const TableKind *kind, const Line *line, Layout *layout)
{
    layout->kind = kind;
    layout->count = line->count;
    for (int i = 0; i < line->count; i++) {
        if (strpbrk(line->words[i].text, "/?=,"))
            return false;
        layout->columns[i] = find_column(kind, line->words[i].text);
        layout->heads[i] = line->words[i];
    }
    return has_keys(layout);
}

static const Column *column_at(const Layout *layout, int position)
{
    static const Column unknown = { .kind = CELL_WORD };
    return layout->columns[position] == UNKNOWN ? &unknown : &layout->kind->columns[layout->columns[position]];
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
                if (layout->columns[blank] != UNKNOWN && !column_at(layout, blank)->may_be_blank &&
                    !line->is_unassigned)
                    return false;
            if (!looks_like(column_at(layout, own)->kind, word->text))
                return false;
            last = own;
        } else if (last < 0 || (layout->columns[last] != UNKNOWN && column_at(layout, last)->kind != CELL_TEXT) ||
                   (last + 1 < layout->count && word->end >= layout->heads[last + 1].start)) {
            return false;
        }
        owners[i] = last;
    }
    for (int blank = last + 1; blank < layout->count; blank++)
        if (layout->columns[blank] != UNKNOWN && !column_at(layout, blank)->may_be_blank &&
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
    for (int end = word; end < most && looks_like(column->kind, line->words[end].text); end++) {
        deal->owners[end] = position;
        if (deal_words(deal, position + 1, end + 1))
            return true;
    }
    bool may_be_blank =
        column->may_be_blank || (line->is_unassigned && !column->is_key) || (!column->names && word == line->count);
    return may_be_blank && deal_words(deal, position + 1, word);
}

static bool cut_by_looks(const Layout *layout, const Line *line, int *owners)
{
    return deal_words(&(Deal){ layout, line, owners, 10000 }, 0, 0);
}

/* The rows of _cat/fielddata, say, would pass for those of _cat/nodeattrs. */
static bool is_other_header(const TableKind *kind, const Line *line)
{
    int known = 0;
    for (int i = 0; i < line->count; i++) {
        const char *word = line->words[i].text;
        if (!g_ascii_isalpha(*word) || strpbrk(word, "/?=,:"))
            return false;
        known += find_column(kind, word) != UNKNOWN;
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
    int owners[MOST_WORDS];
    for (const char *const *names = kind->layouts; *names; names++) {
        g_auto(GStrv) heads = g_strsplit(*names, " ", -1);
        for (layout->count = 0; heads[layout->count]; layout->count++)
            layout->columns[layout->count] = find_column(kind, heads[layout->count]);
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
    while (rows + others < MOST_TITLE_LINES && next_line(line)) {
        if (rows == 0 && (*has_header = read_header(kind, line, layout)))
            return true;
        if (line->count == 0 || line->is_unassigned)
            continue;
        may_lack_header &= rows > 0 || !is_other_header(kind, line);
        if (!may_lack_header || !fits_default_layout(kind, line, &tried))
            others++;
        else if (rows++ == 0)
            *layout = tried;
    }
    return rows > 0 && 3 * rows >= others;
}

static bool is_json_table(const TableKind *kind, const json_t *json)
{
    Layout layout = { .kind = kind };
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(json_array_get(json, 0), key, value)
    {
        if (layout.count < MOST_WORDS)
            layout.columns[layout.count++] = find_column(kind, key);
    }
    return has_keys(&layout);
}

bool table_is(const TableKind *kind, const Dump *dump)
{
    if (dump->json)
        return is_json_table(kind, dump->json);
    g_autoptr(GString) text = g_string_new(NULL);
    Line line = { .rest = dump->text, .end = dump->text + dump->length, .text = text };
    return find_start(kind, &line, &(Layout){ 0 }, &(bool){ false });
}

static bool read_json_row(const TableKind *kind, json_t *object, GStringChunk *texts, Row *row, GError **error)
{
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(object, key, value)
    {
        int column = find_column(kind, key);
        if (column == UNKNOWN || json_is_null(value))
            continue;
        char number[G_ASCII_DTOSTR_BUF_SIZE] = "?";
        if (json_is_number(value))
            g_ascii_dtostr(number, sizeof number, json_number_value(value));
        char *cell =
            g_strstrip(g_string_chunk_insert(texts, json_is_string(value) ? json_string_value(value) : number));
        if (*cell && kind->columns[column].kind != CELL_ADDRESS && !looks_like(kind->columns[column].kind, cell))
            return place_fail(row->place, error, "\"%.80s\" cannot be the %s in %s", cell, key, kind->name);
        row->cells[column] = *cell ? cell : NULL;
    }
    for (size_t i = 0; i < kind->column_count; i++)
        if (kind->columns[i].is_key && !kind->columns[i].may_be_blank && !row->cells[i])
            return place_fail(row->place, error, "the row has no %.*s", (int)strcspn(kind->columns[i].names, " "),
                              kind->columns[i].names);
    return true;
}

static bool read_json(const TableKind *kind, const Dump *dump, void *context, GError **error)
{
    g_autoptr(GStringChunk) texts = g_string_chunk_new(1024);
    for (size_t i = 0; i < json_array_size(dump->json); i++) {
        g_string_chunk_clear(texts);
        g_autofree char *where = g_strdup_printf("%s, row %zu", dump->name, i + 1);
        Row row = { .place.file = where, .has_header = true };
        if (!read_json_row(kind, json_array_get(dump->json, i), texts, &row, error) ||
            !kind->take(context, &row, error))
            return false;
    }
    return true;
}

static bool take_line(const Layout *layout, const Line *line, const int *owners, Row row, void *context, GError **error)
{
    g_autofree char *cells = g_malloc(line->text->len + 2);
    char *end = cells;
    for (int i = 0; i < line->count; i++) {
        if (i > 0 && owners[i] == owners[i - 1])
            end[-1] = ' ';
        else if (layout->columns[owners[i]] != UNKNOWN)
            row.cells[layout->columns[owners[i]]] = end;
        end = g_stpcpy(end, line->words[i].text) + 1;
    }
    return layout->kind->take(context, &row, error);
}

/* A prompt, a fence or a remark may stand around a table. A line with figures in it is more likely a damaged row. */
static bool is_damaged_row(const Line *line)
{
    int figures = 0;
    for (int i = 0; i < line->count; i++) {
        const char *word = line->words[i].text;
        if (g_str_equal(word, "...") || g_str_equal(word, "…") || looks_like(CELL_STATE, word))
            return true;
        figures += looks_like(CELL_SIZE, word) || g_hostname_is_ip_address(word);
    }
    return figures >= 2;
}

static bool refuse_line(const TableKind *kind, Row row, GError **error)
{
    if (row.ends_abruptly)
        return place_fail(row.place, error, "the file is truncated: it stops inside a row of %s", kind->name);
    return place_fail(row.place, error, "this is not a whole row of %s; save the table %s", kind->name,
                      row.has_header ? "unedited, in a file of its own" : "with its header, by adding ?v");
}

bool table_read(const TableKind *kind, const Dump *dump, void *context, int *passed_over, GError **error)
{
    if (dump->json)
        return read_json(kind, dump, context, error);
    g_autoptr(GString) text = g_string_new(NULL);
    Line line = { .rest = dump->text, .end = dump->text + dump->length, .text = text };
    Layout layout = { 0 }, repeated = { 0 };
    Row row = { .place = { dump->name, 0, 1 } };
    find_start(kind, &line, &layout, &row.has_header);
    if (!row.has_header) /* a damaged first row must not pass for a title */
        line = (Line){ .rest = dump->text, .end = line.end, .text = text };
    while (next_line(&line)) {
        int owners[MOST_WORDS];
        if (line.count == 0 || read_header(kind, &line, &repeated))
            continue;
        row.place.line = line.number;
        row.ends_abruptly = line.rest == line.end && !g_ascii_isspace(line.end[-1]);
        if ((row.has_header && cut_by_header(&layout, &line, owners)) || cut_by_looks(&layout, &line, owners)) {
            if (!take_line(&layout, &line, owners, row, context, error))
                return false;
        } else if (is_damaged_row(&line) || (row.ends_abruptly && !strchr("$#>%`", line.end[-1]))) {
            return refuse_line(kind, row, error);
        } else {
            ++*passed_over;
        }
    }
    return true;
}
