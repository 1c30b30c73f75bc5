#include "models/import/sealed_file.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "models/scenario/yaml/tree.h"

static char *seal(const char *command, const char *body, size_t length)
{
    g_autofree char *sum = g_compute_checksum_for_string(G_CHECKSUM_SHA256, body, (gssize)length);
    return g_strdup_printf("# Written by shardsim %s (%.12s).\n", command, sum);
}

char *sealed_text(const char *command, const char *body)
{
    g_autofree char *first_line = seal(command, body, strlen(body));
    return g_strconcat(first_line, body, NULL);
}

bool sealed_file_check(SealedFile file, GError **error)
{
    struct stat status;
    if (!file.path || stat(file.path, &status) != 0)
        return true;
    if (!S_ISREG(status.st_mode))
        return input_error(file.path, error, "-o takes the name of a plain file");
    if (file.replaces_any || status.st_size == 0)
        return true;
    g_autofree char *text = NULL;
    size_t length = 0;
    if (status.st_size <= TREE_MAX_FILE_BYTES && !g_file_get_contents(file.path, &text, &length, error))
        return false;
    const char *line_end = text ? strchr(text, '\n') : NULL;
    g_autofree char *first_line =
        line_end ? seal(file.command, line_end + 1, length - (size_t)(line_end + 1 - text)) : NULL;
    return (first_line && g_str_has_prefix(text, first_line)) ||
           input_error(file.path, error,
                       "%s did not write this file, or it was edited since; choose another name, or add --force",
                       file.command);
}

bool sealed_file_check_is_no_input(SealedFile file, const char *const *inputs, GError **error)
{
    struct stat output, input;
    if (!file.path || stat(file.path, &output) != 0)
        return true;
    for (; *inputs; inputs++) {
        bool exists = (g_str_equal(*inputs, "-") ? fstat(STDIN_FILENO, &input) : stat(*inputs, &input)) == 0;
        if (exists && input.st_dev == output.st_dev && input.st_ino == output.st_ino)
            return input_error(file.path, error, "%s reads this file, so -o cannot replace it; choose another name",
                               file.command);
    }
    return true;
}

bool sealed_file_write(SealedFile file, const char *text, GError **error)
{
    g_autofree char *target = realpath(file.path, NULL);
    g_autoptr(GError) cause = NULL;
    return sealed_file_check(file, error) &&
           (g_file_set_contents_full(target ? target : file.path, text, -1,
                                     G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE, 0666, &cause) ||
            input_error(file.path, error, "nothing was written: %s", cause->message));
}
