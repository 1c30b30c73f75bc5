#include "sim/util/choose.h"

#include "sim/util/suggest.h"

bool choose(const char *what, const char *typed, const char *const *choices, int *index, GError **error)
{
    Suggestion choice = suggestion_start(typed);
    for (*index = 0; choices[*index]; ++*index) {
        if (g_ascii_strcasecmp(choices[*index], typed) == 0)
            return true;
        suggestion_offer(&choice, choices[*index]);
    }
    g_autofree char *all = g_strjoinv(", ", (char **)choices);
    if (choice.best)
        g_set_error(error, INPUT_ERROR, 0, "no %s \"%s\"; did you mean \"%s\"?", what, typed, choice.best);
    else
        g_set_error(error, INPUT_ERROR, 0, "no %s \"%s\" (%ss: %s)", what, typed, what, all);
    return false;
}
