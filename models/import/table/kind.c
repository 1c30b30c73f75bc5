/* A column's title as a spreadsheet or a script has it: "store (GB)", "disk_used_mib", "Disk Total in TB". */
#include <string.h>

#include "models/import/table/kind.h"
#include "sim/util/units.h"

double table_unit_bytes(const char *name)
{
    static const char *const long_names[] = { "kilobytes kibibytes", "megabytes mebibytes", "gigabytes gibibytes",
                                              "terabytes tebibytes" };
    double bytes = KIB;
    for (size_t i = 0; i < G_N_ELEMENTS(long_names); i++, bytes *= KIB)
        if (cell_is_one_of(long_names[i], name))
            return bytes;
    g_autofree char *one = g_strconcat("1 ", name, NULL);
    return g_ascii_isalpha(*name) && units_parse_bytes(one, &bytes, NULL) ? bytes : 0;
}

/* With dots between its words, as the API has them, and none at its ends. Changes `text`. */
static char *dotted(char *text)
{
    return g_strdelimit(g_strstrip(g_strdelimit(text, "._-/)]", ' ')), " ", '.');
}

/* Ends `title` before its unit, or before whatever it has in brackets, and returns that; or NULL. */
static const char *cut_off_unit(char *title, char *unit)
{
    char *bracket = strpbrk(title, "([");
    if (bracket) {
        *bracket = 0;
        dotted(title);
        const char *inside = dotted(bracket + 1);
        return g_ascii_strncasecmp(inside, "in.", 3) == 0 ? inside + 3 : inside;
    }
    size_t length = strlen(dotted(title));
    char *dot = strrchr(title, '.'), *end = dot ? dot : title + length;
    if (dot && strlen(dot) > 2 && table_unit_bytes(dot + 1) > 0)
        g_strlcpy(unit, dot + 1, TABLE_MAX_TITLE_BYTES);
    else if (length > 2 && cell_is_one_of("kb mb gb tb", title + length - 2)) /* "storeGB" */
        g_strlcpy(unit, end = title + length - 2, TABLE_MAX_TITLE_BYTES);
    else
        return NULL;
    if (end - title > 3 && g_ascii_strncasecmp(end - 3, ".in", 3) == 0)
        end -= 3;
    *end = 0;
    return unit;
}

int table_add_title(const TableKind *kind, const char *title, Titles *titles)
{
    int column = table_find_column(kind, title);
    char stem[TABLE_MAX_TITLE_BYTES], room[TABLE_MAX_TITLE_BYTES];
    const char *unit = NULL;
    /* An East Asian keyboard types brackets of full width. */
    g_autofree char *narrow =
        column == COLUMN_UNKNOWN && !g_str_is_ascii(title) ? g_utf8_normalize(title, -1, G_NORMALIZE_NFKC) : NULL;
    if (column == COLUMN_UNKNOWN && g_strlcpy(stem, narrow ? narrow : title, sizeof stem) < sizeof stem) {
        unit = cut_off_unit(stem, room);
        column = table_find_column(kind, stem);
    }
    double unit_bytes = unit ? table_unit_bytes(unit) : 0;
    bool is_size = column != COLUMN_UNKNOWN && kind->columns[column].kind == CELL_SIZE;
    if (unit_bytes > 0 && !is_size) {
        g_strlcpy(titles->unknown_size, title, sizeof titles->unknown_size);
        return COLUMN_UNKNOWN;
    }
    /* The same size in a second unit adds nothing. */
    if (column == COLUMN_UNKNOWN ||
        (is_size && titles->found & 1U << column && titles->unit_bytes[column] != unit_bytes))
        return COLUMN_UNKNOWN;
    if (is_size && unit && unit_bytes == 0)
        g_strlcpy(titles->unknown_unit, title, sizeof titles->unknown_unit);
    titles->found |= 1U << column;
    titles->unit_bytes[column] = unit_bytes;
    return column;
}

bool table_check_titles(const TableKind *kind, const Titles *titles, SourceLocation location, GError **error)
{
    if (*titles->unknown_unit)
        return source_location_fail(
            location, error,
            "the title \"%s\" has no unit of size in its brackets; write one, as in (GB), or remove them",
            titles->unknown_unit);
    for (size_t i = 0; i < kind->column_count && *titles->unknown_size; i++)
        if (kind->columns[i].is_main_size && !(titles->found & 1U << i))
            return source_location_fail(
                location, error, "%s has no column \"%s\"; if it is %.*s, call it so, and otherwise remove it",
                kind->name, titles->unknown_size, (int)strcspn(kind->columns[i].names, " "), kind->columns[i].names);
    return true;
}

int table_find_column(const TableKind *kind, const char *name)
{
    for (size_t i = 0; i < kind->column_count; i++)
        if (cell_is_one_of(kind->columns[i].names, name))
            return (int)i;
    return COLUMN_UNKNOWN;
}

bool table_has_keys(const TableKind *kind, unsigned found)
{
    for (size_t i = 0; i < kind->column_count; i++)
        if (kind->columns[i].is_key && !(found & 1U << i))
            return false;
    return true;
}
