#include "models/import/table/line.h"

#include <string.h>

#include "models/import/table/cell.h"

enum { MOST_LINE_BYTES = 1 << 16, MOST_PROMPT_WORDS = 3 };

static bool is_space(const char *at)
{
    return (unsigned char)*at < 0x80 ? !*at || g_ascii_isspace(*at) : g_unichar_isspace(g_utf8_get_char(at));
}

/* "120 gb" is one word. */
static void join_units(Line *line)
{
    int kept = MIN(line->count, 1);
    for (int i = 1; i < line->count; i++) {
        Word *last = &line->words[kept - 1], word = line->words[i];
        if (word.end - word.start > 3 || word.start != last->end + 1 || !g_ascii_isalpha(*word.text) ||
            !cell_is_one_of("kb mb gb tb pb kib mib gib tib", word.text) || !cell_looks_like(CELL_NUMBER, last->text) ||
            g_hostname_is_ip_address(last->text)) {
            line->words[kept++] = word;
            continue;
        }
        char *gap = (char *)last->text + strlen(last->text);
        memmove(gap + 1, word.text, strlen(word.text) + 1);
        *gap = ' ';
        last->end = word.end;
    }
    line->joins_units = kept < line->count;
    line->count = kept;
}

static void cut_at_spaces(Line *line)
{
    int column = 0;
    bool in_word = false;
    for (char *at = line->text->str, *next = NULL; *at; at = next, column++) {
        next = g_utf8_next_char(at);
        bool is_gap = is_space(at) || (line->count == 0 && *at == '#') || (*at == '"' && (!in_word || is_space(next)));
        if (!is_gap && !in_word && line->count == LINE_MAX_WORDS)
            break;
        if (is_gap)
            *at = 0;
        else if (!in_word)
            line->words[line->count++] = (Word){ at, column, column + 1 };
        else
            line->words[line->count - 1].end = column + 1;
        in_word = !is_gap;
    }
}

/* As in CSV: quotes guard a separator, and two of them are one. */
static void cut_at_separators(Line *line)
{
    char *at = line->text->str;
    for (bool more = true; more && line->cells < LINE_MAX_WORDS; line->cells++) {
        char *cell = at, *filled = at;
        for (bool quoted = false; *at && (quoted || *at != line->separator); at++) {
            if (*at == '"' && !(quoted && at[1] == '"'))
                quoted = !quoted;
            else
                *filled++ = *(at += *at == '"');
        }
        more = *at++;
        *filled = 0;
        if (*g_strstrip(cell))
            line->words[line->count++] = (Word){ cell, line->cells, line->cells };
    }
}

static void cut(Line *line, char separator)
{
    const char *stop =
        line->stop - line->start <= MOST_LINE_BYTES ? line->stop : g_utf8_prev_char(line->start + MOST_LINE_BYTES);
    g_string_append_len(g_string_truncate(line->text, 0), line->start, stop - line->start);
    line->separator = separator;
    line->count = line->cells = 0;
    line->is_unassigned = line->joins_units = false;
    if (!line->text->str[strspn(line->text->str, "-=+:| ")]) /* a rule under the header */
        return;
    if (separator)
        cut_at_separators(line);
    else
        cut_at_spaces(line);
    for (int i = 0; i < line->count; i++)
        line->is_unassigned |= g_ascii_strcasecmp(line->words[i].text, "UNASSIGNED") == 0;
}

void line_cut(Line *line, char separator)
{
    cut(line, separator);
    if (!separator)
        join_units(line);
}

void line_part_units(Line *line)
{
    cut(line, line->separator);
}

bool line_advance(Line *line)
{
    if (line->rest == line->end)
        return false;
    const char *stop = line->start = line->rest;
    while (stop < line->end && *stop != '\n' && *stop != '\r')
        stop++;
    line->stop = stop;
    line->rest = stop + (stop < line->end) + (stop + 1 < line->end && stop[0] == '\r' && stop[1] == '\n');
    line->number += line->number < G_MAXINT;
    return true;
}

bool line_next(Line *line)
{
    if (!line_advance(line))
        return false;
    line_cut(line, line->separator);
    return true;
}

bool line_ends_abruptly(const Line *line)
{
    return line->rest == line->end && !g_ascii_isspace(line->end[-1]);
}

guint64 line_shape(const Line *line)
{
    enum { DIGIT = 1, LETTER = 2, MARK = 4, ANY = 8 };
    guint64 shape = 0;
    unsigned word = 0, all = 0;
    for (const char *at = line->start; at < line->stop; at++) {
        if (*at != ' ' && *at != '\t' && *at != ',' && *at != ';' && *at != '|') {
            all |= word |= g_ascii_isdigit(*at) || *at == '.'   ? DIGIT
                           : g_ascii_isalpha(*at) || *at == '-' ? LETTER
                                                                : MARK;
        } else if (word) {
            shape = shape * (ANY + 1) + word;
            word = 0;
        }
    }
    return all & DIGIT ? shape * (ANY + 1) + word : 0;
}

char line_find_separator(const Line *line)
{
    for (const char *at = line->start; at < line->stop; at++)
        if (*at == ',' || *at == ';' || *at == '|')
            return *at;
    return 0;
}

bool line_spaces_cells(const Line *line)
{
    return line->separator && g_strstr_len(line->start, line->stop - line->start, (char[]){ line->separator, ' ', 0 });
}

static bool ends_prompt(const char *word)
{
    return strchr("$#>%", word[strlen(word) - 1]);
}

bool line_starts_with_prompt(const Line *line)
{
    return ends_prompt(line->words[0].text);
}

bool line_is_prompt(const Line *line)
{
    for (int i = 0; i < line->count; i++)
        if (strstr(line->words[i].text, "_cat/"))
            return true;
    /* Python's environments put "(name)" first. */
    int start = line->count > 1 && *line->words[0].text == '(' && g_str_has_suffix(line->words[0].text, ")");
    const char *first = line->words[start].text;
    const char *second = start + 1 < line->count ? line->words[start + 1].text : "";
    /* Among these are pd-ctl's prompt, the heading that `tail` gives a file, and Dev Tools' mark of a warning. */
    if (cell_is_one_of("$ % ➜ ❯ » ==> !", first) || g_str_has_prefix(first, "```") ||
        (g_str_equal(first, "Dload") && g_str_equal(second, "Upload")))
        return true;
    for (int i = 0; i + 1 < MIN(line->count, MOST_PROMPT_WORDS); i++) /* an index's name is in lower case */
        if (g_strv_contains((const char *const[]){ "GET", "PUT", "POST", NULL }, line->words[i].text) &&
            strpbrk(line->words[i + 1].text, "/_"))
            return true;
    const char *program = strrchr(first, '/') ? strrchr(first, '/') + 1 : first;
    if ((cell_is_one_of("curl curl.exe wget", program) && (*second == '-' || strpbrk(second, ":/$"))) ||
        (cell_is_one_of("pd-ctl tiup", program) && !g_ascii_isdigit(*second)))
        return true;
    bool names_host_or_folder = strpbrk(first, "@\\") || g_str_equal(first, "PS");
    for (int i = start; names_host_or_folder && i < MIN(line->count, start + MOST_PROMPT_WORDS); i++)
        if (ends_prompt(line->words[i].text))
            return true;
    return false;
}

static bool is_month(const char *word)
{
    return cell_is_one_of("jan feb mar apr may jun jul aug sep oct nov dec january february march april june july "
                          "august september october november december",
                          word);
}

static bool is_plain_word(const char *word)
{
    return g_unichar_isalpha(g_utf8_get_char(word)) && !strpbrk(word, G_CSET_DIGITS);
}

/* Figures with a month or a time of day, and perhaps a weekday and a time zone. Beside a time and a year, the month may
 * be in any language. */
bool line_is_date(const Line *line)
{
    int months = 0, clocks = 0, others = 0;
    bool has_year = false;
    for (int i = 0; i < line->count && others <= 3; i++) {
        const char *word = line->words[i].text;
        has_year |= g_ascii_string_to_unsigned(word, 10, 2000, 2099, NULL, NULL);
        if (cell_is_clock(word))
            clocks++;
        else if (g_ascii_isalpha(*word) && is_month(word))
            months++;
        else if (word[strspn(word, G_CSET_DIGITS ".,/+-")])
            others += is_plain_word(word) ? 1 : 4;
    }
    return !line->is_unassigned &&
           (clocks > 0 ? others <= 2 + has_year : months == 1 && others == 0 && line->count >= 3);
}

/* Among words, an odd figure without a unit is a version, a date or a total. */
bool line_resembles_row(const Line *line)
{
    int figures = 0, bare_odd_figures = 0, words = 0;
    for (int i = 0; i < line->count; i++) {
        const char *word = line->words[i].text;
        if (g_str_equal(word, "...") || g_str_equal(word, "…") || cell_looks_like(CELL_STATE, word))
            return true;
        if (cell_is_odd_figure(word))
            ++*(g_ascii_isalpha(word[strlen(word) - 1]) ? &figures : &bare_odd_figures);
        else if (cell_looks_like(CELL_SIZE, word) || g_hostname_is_ip_address(word))
            figures++;
        else
            words += is_plain_word(word);
        figures -= 2 * is_month(word); /* the day and the year */
    }
    return figures + (words < 2 ? bare_odd_figures : 0) >= 2;
}
