/* The columns of a text table, and how the words of a line fall into them. */
#pragma once

#include "models/import/source/dump.h"
#include "models/import/table/kind.h"
#include "models/import/table/line.h"

struct TableLayout {
    const TableKind *kind;
    int columns[LINE_MAX_WORDS]; /* by position: the kind's column, or COLUMN_UNKNOWN */
    int count;
    bool has_header;

    /* Of the header. */
    Word heads[LINE_MAX_WORDS]; /* their positions only */
    Titles titles;
    char separator;
    int cells;
    bool spaces_cells;
};

/* Whether the line, as it is cut, is a header of that kind. */
bool layout_from_header(const TableKind *kind, const Line *line, TableLayout *layout);
/* Whether the line is a row of that kind in a table without a header. `asked` is the request's h=, or NULL. */
bool layout_from_row(const TableKind *kind, const Line *line, const char *asked, TableLayout *layout);

const Column *layout_column(const TableLayout *layout, int position);
/* Any sentence fits such columns. */
bool layout_has_only_words(const TableLayout *layout);
/* A row of another table may fit it. */
bool layout_is_loose(const TableLayout *layout);

/* Both ways of cutting a row give `owners`: the position of each word's column. The first may cut the line again. */
bool layout_cut_by_header(const TableLayout *layout, Line *line, int *owners);
bool layout_cut_by_looks(const TableLayout *layout, const Line *line, int *owners);
/* With a word under each head, there is no doubt which column a bad one is in. */
bool layout_is_filled_by(const TableLayout *layout, const Line *line);
