#include "analysis/studies/runner/journal.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "analysis/store/output.h"
#include "analysis/store/swap.h"

/* The caller frees it. */
static char *name_run(const Variant *variant, uint64_t seed)
{
    return g_strdup_printf("%s/%" G_GUINT64_FORMAT, variant->digest, seed);
}

/* A line is the run's name, a space and its summary. */
static void read_lines(Journal *journal)
{
    size_t room = 0;
    char *line = NULL;
    while (getline(&line, &room, journal->file) > 0) {
        char *space = strchr(line, ' ');
        if (space)
            g_hash_table_replace(journal->summaries, g_strndup(line, (size_t)(space - line)),
                                 g_strdup(g_strchomp(space + 1)));
    }
    free(line);
}

static void close_file(void *file)
{
    (void)fclose(file);
}

bool journal_open(const char *folder, const Original *original, Journal *journal, GError **error)
{
    Arena *arena = original->arena;
    journal->path = arena_printf(arena, "%s/.shardsim-journal-%.24s", folder, original->fingerprint);
    if (!output_make_folder(folder, error))
        return false;
    int descriptor = open(journal->path, O_RDWR | O_CREAT | O_APPEND | O_NOFOLLOW | O_CLOEXEC, 0666);
    journal->file = descriptor < 0 ? NULL : fdopen(descriptor, "r");
    if (!arena_own(arena, journal->file, close_file))
        return file_fail("open", journal->path, error);
    journal->summaries = arena_own(arena, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                                   (GDestroyNotify)g_hash_table_unref);
    read_lines(journal);
    return true;
}

char *journal_take(Journal *journal, const Variant *variant, uint64_t seed)
{
    g_autofree char *name = name_run(variant, seed);
    char *summary = g_strdup(g_hash_table_lookup(journal->summaries, name));
    g_hash_table_remove(journal->summaries, name);
    return summary;
}

bool journal_add(Journal *journal, const Variant *variant, uint64_t seed, const char *summary, GError **error)
{
    /* The newline comes first, to close a torn line. One write keeps two processes' lines apart. */
    g_autoptr(GString) line = g_string_new(NULL);
    g_autofree char *name = name_run(variant, seed);
    g_string_printf(line, "\n%s %s", name, summary);
    for (size_t done = 0; done < line->len;) {
        ssize_t written = write(fileno(journal->file), line->str + done, line->len - done);
        if (written < 0)
            return file_fail("write", journal->path, error);
        done += (size_t)written;
    }
    return true;
}
