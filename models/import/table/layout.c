/* A row of text is cut where its header says, if it lines up. Pasting spoils that, so otherwise its words are dealt to
 * the columns by what they look like. */
#include "models/import/table/layout.h"

#include <string.h>

/* How many words from `first` on, between spaces, give the unit of the title before them: "(GB)", "[in MiB]", "in GB".
 */
static int count_unit_words(const TableKind *kind, const Line *line, int first)
{
    if (line->separator || first == line->count || table_find_column(kind, line->words[first].text) != COLUMN_UNKNOWN)
        return 0;
    const char *word = line->words[first].text;
    bool has_two = first + 1 < line->count && cell_is_one_of("in (in [in", word);
    const char *unit = line->words[first + has_two].text;
    return strchr("([", *word) || g_str_has_prefix(word, "（") || (unit[1] && table_unit_bytes(unit) > 0) ? 1 + has_two
                                                                                                          : 0;
}

/* Neither a request, such as "GET _cat/shards?h=index, shard", nor a heading, such as "Shards per node", is a header. A
 * log's time or line number may come first. */
bool layout_from_header(const TableKind *kind, const Line *line, TableLayout *layout)
{
    bool in_prefix = true;
    for (int i = 0; i < line->count; i++) {
        const char *word = line->words[i].text;
        in_prefix &= g_ascii_isdigit(*word);
        if (!in_prefix && (g_ascii_isdigit(*word) || strpbrk(word, "?=,") || strstr(word, "_cat/") ||
                           cell_is_one_of("per by on of the for and each", word)))
            return false;
    }
    *layout = (TableLayout){ .kind = kind,
                             .has_header = true,
                             .separator = line->separator,
                             .cells = line->cells,
                             .spaces_cells = line_spaces_cells(line) };
    for (int i = 0; i < line->count; i++) {
        Word head = { .start = line->words[i].start };
        g_autoptr(GString) title = g_string_new(line->words[i].text);
        for (int more = count_unit_words(kind, line, i + 1); more > 0; more--)
            g_string_append_printf(title, " %s", line->words[++i].text);
        head.end = line->words[i].end;
        layout->heads[layout->count] = head;
        layout->columns[layout->count++] = table_add_title(kind, title->str, &layout->titles);
    }
    return table_has_keys(kind, layout->titles.found);
}

const Column *layout_column(const TableLayout *layout, int position)
{
    static const Column unknown = { .kind = CELL_WORD };
    return layout->columns[position] == COLUMN_UNKNOWN ? &unknown : &layout->kind->columns[layout->columns[position]];
}

bool layout_has_only_words(const TableLayout *layout)
{
    for (int i = 0; i < layout->count; i++)
        if (layout_column(layout, i)->kind > CELL_TEXT)
            return false;
    return true;
}

bool layout_is_loose(const TableLayout *layout)
{
    int figures = 0;
    for (int i = 0; i < layout->count; i++)
        figures += layout_column(layout, i)->kind > CELL_TEXT;
    return figures < 2 || layout->kind->resembles_prose;
}

static bool lines_up(const TableLayout *layout, const Line *line, int *owners)
{
    int last = -1;
    for (int i = 0; i < line->count; i++) {
        const Word *word = &line->words[i];
        int own = last + 1;
        while (own < layout->count && layout->heads[own].start != word->start && layout->heads[own].end != word->end)
            own++;
        if (own < layout->count) {
            for (int blank = last + 1; blank < own; blank++)
                if (layout->columns[blank] != COLUMN_UNKNOWN && !layout_column(layout, blank)->may_be_blank &&
                    !line->is_unassigned)
                    return false;
            if (!cell_looks_like(layout_column(layout, own)->kind, word->text))
                return false;
            last = own;
        } else if (last < 0 ||
                   (layout->columns[last] != COLUMN_UNKNOWN && layout_column(layout, last)->kind != CELL_TEXT) ||
                   (last + 1 < layout->count && word->end >= layout->heads[last + 1].start)) {
            return false;
        }
        owners[i] = last;
    }
    for (int blank = last + 1; blank < layout->count; blank++)
        if (layout->columns[blank] != COLUMN_UNKNOWN && !layout_column(layout, blank)->may_be_blank &&
            (!line->is_unassigned || layout_column(layout, blank)->is_key))
            return false;
    return true;
}

typedef struct {
    const TableLayout *layout;
    const Line *line;
    int *owners;
    int steps_left;
} Deal;

static bool deal_words(Deal *deal, int position, int word)
{
    const Line *line = deal->line;
    if (position == deal->layout->count || deal->steps_left-- <= 0)
        return position == deal->layout->count && word == line->count;
    const Column *column = layout_column(deal->layout, position);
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

static bool is_blank_figure(const TableLayout *layout, const Line *line, const int *owners, int position)
{
    if (position < 0 || position >= layout->count)
        return false;
    for (int i = 0; i < line->count; i++)
        if (owners[i] == position)
            return false;
    return layout_column(layout, position)->kind == CELL_SIZE || layout_column(layout, position)->kind == CELL_COUNT;
}

/* "1,5gb node-1" would pass for a blank size and a name with a space in it. */
static bool hides_odd_figure(const TableLayout *layout, const Line *line, const int *owners)
{
    bool has_spaces = false;
    for (int i = 1; i < line->count; i++)
        has_spaces |= owners[i] == owners[i - 1];
    for (int i = 0; has_spaces && i < line->count; i++)
        if (layout_column(layout, owners[i])->kind != CELL_ADDRESS && cell_is_odd_figure(line->words[i].text) &&
            (is_blank_figure(layout, line, owners, owners[i] - 1) ||
             is_blank_figure(layout, line, owners, owners[i] + 1)))
            return true;
    return false;
}

bool layout_cut_by_looks(const TableLayout *layout, const Line *line, int *owners)
{
    return deal_words(&(Deal){ layout, line, owners, 10000 }, 0, 0) && !hides_odd_figure(layout, line, owners);
}

bool layout_cut_by_header(const TableLayout *layout, Line *line, int *owners)
{
    if (layout->has_header && line->joins_units) {
        line_part_units(line);
        if (line->count == layout->count && lines_up(layout, line, owners))
            return true;
        line_cut(line, 0);
    }
    return layout->has_header && lines_up(layout, line, owners);
}

bool layout_is_filled_by(const TableLayout *layout, const Line *line)
{
    bool fills = layout->has_header && line->count == layout->count;
    for (int i = 0; fills && i < line->count; i++)
        fills = line->words[i].start == layout->heads[i].start || line->words[i].end == layout->heads[i].end;
    return fills;
}

/* Whether the address is a whole one, the word before it is its host rather than the "to" of a sentence, and what comes
 * before those is a name rather than the figures of another table's damaged row. */
static bool has_host_and_address(const TableLayout *layout, const Line *line, const int *owners)
{
    for (int i = 1, figures = 0; i < line->count && figures < 2; i++) {
        const char *host = line->words[i - 1].text, *address = line->words[i].text;
        figures += cell_looks_like(CELL_SIZE, host) || cell_is_odd_figure(host) || cell_looks_like(CELL_STATE, host);
        if (figures < 2 && layout_column(layout, owners[i])->kind == CELL_ADDRESS &&
            (g_hostname_is_ip_address(address) || strpbrk(address, "xX*")) &&
            (strpbrk(host, G_CSET_DIGITS ".-") || g_str_equal(host, "localhost") ||
             (i > 1 && g_str_equal(host, line->words[0].text))))
            return true;
    }
    return false;
}

static bool set_columns(const TableKind *kind, const char *names, TableLayout *layout)
{
    g_auto(GStrv) heads = g_strsplit_set(names, " ,", LINE_MAX_WORDS);
    *layout = (TableLayout){ .kind = kind };
    for (; heads[layout->count]; layout->count++)
        layout->columns[layout->count] = table_add_title(kind, heads[layout->count], &layout->titles);
    return table_has_keys(kind, layout->titles.found);
}

bool layout_from_row(const TableKind *kind, const Line *line, const char *asked, TableLayout *layout)
{
    int owners[LINE_MAX_WORDS];
    if (line->is_unassigned && !kind->lists_unassigned)
        return false;
    if (asked)
        return set_columns(kind, asked, layout) && layout_cut_by_looks(layout, line, owners);
    for (const char *const *names = kind->layouts; *names; names++)
        if (set_columns(kind, *names, layout) && layout_cut_by_looks(layout, line, owners) &&
            (!kind->resembles_prose || has_host_and_address(layout, line, owners)))
            return true;
    return false;
}
