#include "models/import/unmodelled.h"

#include "sim/util/texts.h"

enum { MOST_LISTED = 20 };

void unmodelled_add(ImportedCluster *imported, const char *name, const char *format, ...)
{
    g_autofree char *text = TEXT_OF_ARGUMENTS(format);
    json_array_append_new(json_member(imported->unmodelled, name, json_array), json_text(text));
}

bool unmodelled_is_ignored(const ImportedCluster *imported, const char *name)
{
    for (char **pattern = imported->ignored; pattern && *pattern; pattern++)
        if (g_pattern_match_simple(*pattern, name))
            return true;
    return false;
}

/* The message is there to be pasted into a shell. */
static void append_flag(GString *flags, const char *name)
{
    bool is_plain = !name[strspn(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "._-")];
    g_autofree char *word = is_plain ? g_strdup(name) : g_shell_quote(name);
    g_string_append_printf(flags, " --ignore %s", word);
}

bool unmodelled_check(ImportedCluster *imported, GError **error)
{
    g_autoptr(GString) list = g_string_new(NULL);
    g_autoptr(GString) flags = g_string_new(NULL);
    unsigned ignored = 0, stopping = 0;
    EACH_MEMBER (imported->unmodelled, name, texts) {
        if (unmodelled_is_ignored(imported, name)) {
            ignored++;
            if (!imported->anonymise)
                imported_assume(imported, "the cluster does without %s, which is not modelled (--ignore)", name);
        } else if (stopping++ < MOST_LISTED) {
            g_string_append_printf(list, "%s%s (%s", stopping > 1 ? ", " : "", name,
                                   json_string_value(json_array_get(texts, 0)));
            if (json_array_size(texts) > 1)
                g_string_append_printf(list, ", and %zu more", json_array_size(texts) - 1);
            g_string_append_c(list, ')');
            append_flag(flags, name);
        }
    }
    /* Any part of a setting's key may be a name. */
    if (ignored > 0 && imported->anonymise)
        imported_assume(imported, "the cluster does without %u features that are not modelled (--ignore)", ignored);
    if (stopping > MOST_LISTED)
        g_string_append_printf(list, ", and %u more features", stopping - MOST_LISTED);
    return stopping == 0 ||
           input_error("import", error, "not modelled, and would change the result: %s; to go on without, add%s",
                       list->str, flags->str);
}
