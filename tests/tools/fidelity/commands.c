#include "tests/tools/fidelity/commands.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

double now_s(void)
{
    return (double)g_get_monotonic_time() / G_USEC_PER_SEC;
}

void sleep_until(double when_s)
{
    g_usleep((gulong)(fmax(0, when_s - now_s()) * G_USEC_PER_SEC));
}

void give_up(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    fprintf(stderr, "fidelity: %s\n", text);
    exit(EXIT_FAILURE);
}

char *command_output(const char *const *argv)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *complaints = NULL;
    g_auto(GStrv) words = g_strdupv((char **)argv);
    char *output = NULL;
    int status = 0;
    if (!g_spawn_sync(NULL, words, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &output, &complaints, &status, &error))
        give_up("%s", error->message);
    if (status != 0)
        give_up("%s failed:\n%s%s", g_strjoinv(" ", words), output, complaints);
    return output;
}

void save_text(const char *path, const char *text)
{
    g_autoptr(GError) error = NULL;
    if (!g_file_set_contents(path, text, -1, &error))
        give_up("%s", error->message);
}

double figure_at(const json_t *object, const char *path)
{
    g_auto(GStrv) keys = g_strsplit(path, "/", -1);
    for (char **key = keys; *key; key++)
        object = json_object_get(object, *key);
    return json_is_number(object) ? json_number_value(object) : NAN;
}
