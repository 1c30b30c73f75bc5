#include "models/import/source/pasted_yaml.h"

#include <string.h>

#include "models/import/table/line.h"

enum { MOST_BYTES = 1 << 20, MOST_KEY_BYTES = 300 };

/* Any file of a node has one of the first. Kibana, Logstash and Beats share some of them, but have one of the others.
 */
#define OWN_KEY                                                                                                        \
    "^((cluster|node|discovery|indices|gateway|bootstrap|network|transport|plugins\\.security|xpack\\.security\\."     \
    "(transport|http))\\.[\\w.-]+\\s*(:|=)|(cluster|node|discovery)\\s*:\\s*([#{]|$)|(http\\.port|path\\.(data|logs|"  \
    "repo))\\s*:)"
#define FOREIGN_KEY "^(server|elasticsearch|opensearch\\.hosts|pipeline|output|\\w+beat|setup|nodes)[.:]"

/* Of the characters that a key may have. */
static const char *pass_key(const char *at, const char *stop)
{
    while (at < stop && (g_ascii_isalnum(*at) || strchr("._-\"'", *at)))
        at++;
    return at;
}

/* A dotted key counts even if it is mistyped, so that the parser refuses it. */
static bool is_key(const char *at, const char *stop)
{
    const char *end = pass_key(at, stop), *next = end;
    while (next < stop && g_ascii_isspace(*next))
        next++;
    return end > at && (g_ascii_islower(*at) || strchr("\"'", *at)) && next < stop &&
           (*next == ':' || (*next == '=' && memchr(at, '.', (size_t)(end - at))));
}

static bool matches(const char *pattern, const char *at, const char *stop)
{
    g_autofree char *text = g_strndup(at, (size_t)MIN(stop - at, MOST_KEY_BYTES));
    return g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

bool pasted_yaml_find(const char *start, const char *end, const char **stop)
{
    Line line = { .rest = start, .end = end };
    ptrdiff_t margin = -1; /* of the first key */
    bool is_own = false, is_foreign = false;
    for (*stop = start; *stop - start < MOST_BYTES && line_advance(&line); *stop = line.rest) {
        const char *at = line.start;
        while (at < line.stop && g_ascii_isspace(*at))
            at++;
        bool starts_document = margin < 0 && line.stop - at == 3 && memcmp(at, "---", 3) == 0;
        bool goes_on = margin >= 0 && at < line.stop && (at - line.start > margin || strchr("-]}", *at));
        if (at == line.stop || *at == '#' || starts_document || goes_on)
            continue;
        if (!is_key(at, line.stop))
            break;
        margin = margin < 0 ? at - line.start : margin;
        is_own = is_own || matches(OWN_KEY, at, line.stop);
        is_foreign = is_foreign || matches(FOREIGN_KEY, at, line.stop);
    }
    return is_own && !is_foreign && *stop - start < MOST_BYTES;
}
