#include "sim/util/source_location.h"

#include "sim/util/texts.h"

G_DEFINE_QUARK(shardsim_input_error, input_error)

char *source_location_text(SourceLocation location)
{
    return location.line ? g_strdup_printf("%s:%d:%d", location.file, location.line, location.column)
                         : g_strdup(location.file);
}

char *source_location_message(SourceLocation location, const char *format, ...)
{
    g_autofree char *cause = TEXT_OF_ARGUMENTS(format);
    g_autofree char *where = source_location_text(location);
    /* A line break of the user's text shows as "?", like other control characters. */
    return g_strconcat(where, ": ", g_strdelimit(cause, "\n", '?'), NULL);
}

bool source_location_fail(SourceLocation location, GError **error, const char *format, ...)
{
    g_autofree char *cause = TEXT_OF_ARGUMENTS(format);
    g_autofree char *message = source_location_message(location, "%s", cause);
    g_set_error_literal(error, INPUT_ERROR, 0, message);
    return false;
}

bool input_error(const char *name, GError **error, const char *format, ...)
{
    g_autofree char *cause = TEXT_OF_ARGUMENTS(format);
    return source_location_fail((SourceLocation){ name, 0, 0 }, error, "%s", cause);
}
