#include "analysis/studies/runner/journal.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "analysis/store/output.h"
#include "analysis/store/swap.h"
#include "analysis/studies/assembly.h"

/* A line is the run's number and its summary. One that is cut short is no JSON. */
static size_t replay(FILE *file, Study *study)
{
    size_t resumed = 0, room = 0;
    char *line = NULL;
    while (getline(&line, &room, file) > 0) {
        char *json = NULL;
        guint64 run = g_ascii_strtoull(line, &json, 10);
        resumed += json > line && study_take_run(study, run, g_strstrip(json));
    }
    free(line);
    return resumed;
}

static void close_file(void *file)
{
    (void)fclose(file);
}

bool journal_open(const char *folder, Experiment *experiment, Journal *journal, GError **error)
{
    Arena *arena = experiment->study->arena;
    journal->path = arena_printf(arena, "%s/.shardsim-journal-%.24s", folder, experiment->fingerprint);
    if (!output_make_folder(folder, error))
        return false;
    int descriptor = open(journal->path, O_RDWR | O_CREAT | O_APPEND | O_NOFOLLOW | O_CLOEXEC, 0666);
    journal->file = descriptor < 0 ? NULL : fdopen(descriptor, "r");
    if (!arena_own(arena, journal->file, close_file))
        return file_fail("open", journal->path, error);
    journal->resumed = replay(journal->file, experiment->study);
    return true;
}

bool journal_add(Journal *journal, size_t run, const char *json, GError **error)
{
    /* The newline comes first, to close a torn line. One write keeps two processes' lines apart. */
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, "\n%zu %s", run, json);
    for (size_t done = 0; done < line->len;) {
        ssize_t written = write(fileno(journal->file), line->str + done, line->len - done);
        if (written < 0)
            return file_fail("write", journal->path, error);
        done += (size_t)written;
    }
    return true;
}
