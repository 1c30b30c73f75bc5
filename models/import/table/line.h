/* The lines of a table as people save it, cut into words, and what else may stand among them. */
#pragma once

#include <glib.h>
#include <stdbool.h>

enum { LINE_MAX_WORDS = 256 };

typedef struct {
    const char *text;
    int start, end; /* in characters; between separators, both are the number of the cell */
} Word;

typedef struct {
    const char *start, *stop; /* this line in the file */
    const char *rest, *end;   /* what follows it */
    int number;
    char separator; /* 0: spaces */
    GString *text;  /* the caller's; it holds the words */
    Word words[LINE_MAX_WORDS];
    int count, cells;   /* `cells` has the blank ones too */
    bool joins_units;   /* "120 gb" was made one word */
    bool is_unassigned; /* such a row leaves most cells blank */
} Line;

/* Moves to the next line without cutting it. */
bool line_advance(Line *line);
bool line_next(Line *line);
/* Whether it is the last, and lacks its line break. */
bool line_ends_abruptly(const Line *line);
/* The same for lines whose words have the same kinds of character; 0 without a digit. It needs no cutting. */
guint64 line_shape(const Line *line);
/* Cuts the line again, and those that follow. */
void line_cut(Line *line, char separator);
/* Cuts this line again, with each unit as a word of its own: an index may be called "kb". */
void line_part_units(Line *line);
/* The comma, semicolon or bar that it has first, or 0. */
char line_find_separator(const Line *line);
/* Whether a space follows one of its separators. */
bool line_spaces_cells(const Line *line);

/* A shell's prompt, a request, or another mark that stands between replies. */
bool line_is_prompt(const Line *line);
/* As "bash-5.1$" does. An index might be called so too. */
bool line_starts_with_prompt(const Line *line);
bool line_is_date(const Line *line);
/* A title, a fence or a remark may stand around a table. A line with figures in it is more likely a damaged row. */
bool line_resembles_row(const Line *line);
