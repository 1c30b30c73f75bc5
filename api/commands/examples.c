#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "api/call/call.h"
#include "api/call/shipped.h"
#include "sim/util/suggest.h"

static const Tree *parse(Arena *arena, const ShippedFile *file)
{
    const Tree *tree =
        tree_from_yaml(arena, file->text, strlen(file->text), (SourceLocation){ file->name, 1, 1 }, NULL);
    g_assert(tree);
    return tree;
}

static void add_example(GString *text, Arena *arena, const ShippedFile *file, int width)
{
    g_autofree char *name = shipped_name(file->name);
    const Tree *description = tree_get(parse(arena, file), "description");
    g_string_append_printf(text, "  %-*s  %s\n", width, name, description ? description->text : "");
}

static char *list_examples(Arena *arena)
{
    GString *text = g_string_new(NULL);
    for (const ShippedFile *file = shipped_files, *end = file; file->name; file = end) {
        int width = 0;
        for (; end->name && g_str_equal(end->folder, file->folder); end++)
            width = MAX(width, (int)strcspn(end->name, "."));
        g_string_append_printf(text, "%s:\n", *file->folder ? file->folder : "scenarios");
        for (; file < end; file++)
            if (shipped_is_scenario(file))
                add_example(text, arena, file, width);
        g_string_append_c(text, '\n');
    }
    return g_string_free(g_string_append(text, "`shardsim examples NAME` copies one to NAME.yaml.\n"), FALSE);
}

static bool refuse_name(const char *typed, GError **error)
{
    g_autofree char *wanted = shipped_name(typed);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    Suggestion suggestion = suggestion_start(wanted);
    for (const ShippedFile *file = shipped_files; file->name; file++) {
        if (!shipped_is_scenario(file))
            continue;
        char *name = shipped_name(file->name);
        g_ptr_array_add(names, name);
        suggestion_offer(&suggestion, name);
    }
    if (suggestion.best)
        g_set_error(error, INPUT_ERROR, 0, "no example \"%s\"; did you mean \"%s\"?", typed, suggestion.best);
    else
        g_set_error(error, INPUT_ERROR, 0, "no example \"%s\"; `shardsim examples` lists them", typed);
    return false;
}

/* Adds the files of `folder` that a value names: included scenarios, and recorded loads. */
static void add_named_files(const Tree *tree, const char *folder, GPtrArray *files)
{
    for (size_t i = 0; i < tree->count; i++)
        add_named_files(tree->items[i], folder, files);
    for (const ShippedFile *file = shipped_files; tree->kind == TREE_TEXT && file->name; file++)
        if (g_str_equal(file->folder, folder) && g_str_equal(file->name, tree->text) &&
            !g_ptr_array_find(files, file, NULL))
            g_ptr_array_add(files, (void *)file);
}

static bool is_copy(const char *path, const ShippedFile *file)
{
    g_autoptr(GMappedFile) there =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_mapped_file_new(path, FALSE, NULL) : NULL;
    size_t length = strlen(file->text);
    return there && g_mapped_file_get_length(there) == length &&
           memcmp(g_mapped_file_get_contents(there), file->text, length) == 0;
}

static bool write_new(const char *path, const char *text, GError **error)
{
    FILE *stream = fopen(path, "wx");
    bool written = stream && fputs(text, stream) >= 0;
    if (stream && fclose(stream) == 0 && written)
        return true;
    g_set_error(error, G_FILE_ERROR, (int)g_file_error_from_errno(errno), "%s: cannot write: %s", path,
                g_strerror(errno));
    if (stream)
        unlink(path);
    return false;
}

/* The example goes to `path`, and the files that it needs beside it. If a file is in the way, none is written. */
static bool copy_out(Call *call, const ShippedFile *example, const char *path, GError **error)
{
    g_autoptr(GPtrArray) files = g_ptr_array_new();
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *folder = g_path_get_dirname(path);
    g_ptr_array_add(files, (void *)example);
    for (unsigned i = 0; i < files->len; i++) {
        const ShippedFile *file = files->pdata[i];
        char *target = i == 0 ? g_strdup(path) : g_build_filename(folder, file->name, NULL);
        g_ptr_array_add(paths, target);
        if (g_file_test(target, G_FILE_TEST_EXISTS | G_FILE_TEST_IS_SYMLINK) && !is_copy(target, file))
            return input_error(target, error,
                               "another file has this name; move it away, or choose another place with -o");
        if (shipped_is_scenario(file))
            add_named_files(parse(call->arena, file), file->folder, files);
    }
    GString *text = arena_string(call->arena);
    g_mkdir_with_parents(folder, 0777); /* if this fails, so does the first write, which says why */
    for (unsigned i = 0; i < files->len; i++) {
        const ShippedFile *file = files->pdata[i];
        bool is_there = is_copy(paths->pdata[i], file);
        if (!is_there && !write_new(paths->pdata[i], file->text, error))
            return false;
        g_string_append_printf(text, is_there ? "%s is there already.\n" : "Wrote %s.\n", (char *)paths->pdata[i]);
    }
    call->result->text = text->str;
    return true;
}

static bool examples(Call *call, GError **error)
{
    const char *output = call_text(call, "output");
    const char *name = *call->operands;
    if (output && (!name || !*output))
        return input_error(call->name, error, "-o needs a path, and the NAME of an example");
    if (!name) {
        result_set_document(call->result, list_examples(call->arena));
        return true;
    }
    const ShippedFile *example = shipped_find(name);
    if (!example)
        return refuse_name(name, error);
    if (!output && !call->request->uses_default_folder) {
        result_set_document(call->result, g_strdup(example->text));
        return true;
    }
    if (g_strcmp0(output, "-") == 0)
        return input_error(call->name, error, "an example is written to a file; for one called \"-\", write ./-");
    bool is_folder = output && (g_str_has_suffix(output, "/") || g_file_test(output, G_FILE_TEST_IS_DIR));
    g_autofree char *path =
        is_folder ? g_build_filename(output, example->name, NULL) : g_strdup(output ? output : example->name);
    return copy_out(call, example, path, error);
}

static const ShardsimOption options[] = {
    OUTPUT_OPTION("PATH", "A file or a folder; the default is NAME.yaml"),
    { .name = NULL },
};

const Command examples_command = {
    .about = { "examples", "[NAME]", "List the scenarios that come with shardsim, or copy one out." },
    .operand_optional = true,
    .options = { options },
    .run = examples,
};
