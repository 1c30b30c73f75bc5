#include "models/import/table/cell.h"

#include <math.h>
#include <string.h>

#include "models/import/table/json_values.h"
#include "sim/util/units.h"

bool cell_is_one_of(const char *words, const char *word)
{
    for (size_t length = 0; *words; words += length + (words[length] == ' ')) {
        length = strcspn(words, " ");
        if (g_ascii_strncasecmp(words, word, length) == 0 && !word[length])
            return true;
    }
    return false;
}

bool cell_looks_like(CellKind kind, const char *word)
{
    static const char *const choices[] = { [CELL_PRIREP] = "p r s",
                                           [CELL_STATE] = "STARTED RELOCATING INITIALIZING UNASSIGNED",
                                           [CELL_HEALTH] = "green yellow red",
                                           [CELL_STATUS] = "open close closed",
                                           [CELL_STAR] = "* -" };
    static const char *const letters[] = { [CELL_COUNT] = G_CSET_DIGITS,
                                           [CELL_NUMBER] = G_CSET_DIGITS ".,-E%",
                                           [CELL_ID] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-" };
    double bytes = 0, count = 0;
    if (kind == CELL_COUNT && strpbrk(word, ".+")) /* a spreadsheet's "152.0" or "1.5E+9", but not "152.000" */
        return g_ascii_isdigit(*word) && (g_str_has_suffix(word, ".0") || strpbrk(word, "eE")) &&
               units_parse_number(word, &count, NULL) && count == floor(count);
    if (kind == CELL_SIZE)
        return g_ascii_isdigit(*word) && units_parse_bytes(word, &bytes, NULL) && bytes <= MOST_AMOUNT;
    if (kind == CELL_ADDRESS)
        return !word[strspn(word, G_CSET_DIGITS "abcdefABCDEF.:xX*")] && strpbrk(word, ".:") &&
               strpbrk(strpbrk(word, ".:") + 1, ".:") && !cell_is_clock(word);
    if (kind >= CELL_PRIREP)
        return cell_is_one_of(choices[kind], word);
    return !letters[kind] || !word[strspn(word, letters[kind])];
}

bool cell_is_odd_figure(const char *word)
{
    const char *digits = word + (*word == '-');
    if (!g_ascii_isdigit(*digits))
        return cell_is_one_of("nan inf", digits);
    g_autofree char *one = g_strconcat("1", digits + strspn(digits, G_CSET_DIGITS ",.'eE+"), NULL);
    return cell_looks_like(CELL_SIZE, one) && !cell_looks_like(CELL_SIZE, word) && !g_hostname_is_ip_address(word);
}

bool cell_is_clock(const char *word)
{
    size_t hour = strspn(word, G_CSET_DIGITS), rest = strlen(word + hour);
    return hour >= 1 && hour <= 2 && word[hour] == ':' && (rest == 3 || (rest == 6 && word[hour + 3] == ':')) &&
           strspn(word + hour, G_CSET_DIGITS ":") == rest && !strstr(word, "::");
}
