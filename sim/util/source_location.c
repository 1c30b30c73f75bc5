#include "sim/util/source_location.h"

G_DEFINE_QUARK(shardsim_input_error, input_error)

char *source_location_text(SourceLocation place)
{
    return place.line ? g_strdup_printf("%s:%d:%d", place.file, place.line, place.column) : g_strdup(place.file);
}

char *source_location_one_line(char *cause)
{
    return g_strdelimit(cause, "\n", '?');
}

bool source_location_fail(SourceLocation place, GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *where = source_location_text(place);
    g_set_error(error, INPUT_ERROR, 0, "%s: %s", where, source_location_one_line(cause));
    return false;
}
