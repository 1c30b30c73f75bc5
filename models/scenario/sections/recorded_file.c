#include "models/scenario/sections/recorded_file.h"

#include "models/scenario/timeseries/recording.h"

GString *recorded_file_read(Input *input, const Field *fields, RecordedFile *source)
{
    Arena *arena = input->arena;
    if (input->tree->kind == TREE_TEXT)
        input->tree =
            tree_with_key(arena, tree_new(arena, TREE_MAP, NULL, input->tree->location), "file", (Tree *)input->tree);
    if (!read_fields(*input, fields, source))
        return NULL;
    if (!source->file == !source->csv) {
        input_fail(*input, "give either a `file`, or its text as `csv`");
        return NULL;
    }
    const Tree *given = tree_get(input->tree, source->file ? "file" : "csv");
    source->start_location = source->start ? tree_get(input->tree, "start")->location : given->location;
    g_autofree char *where = source_location_text(given->location);
    source->path = source->file ? tree_named_path(arena, given) : arena_printf(arena, "%s: csv", where);
    GString *text =
        source->file ? budget_read_file(input_get(*input, "file"), source->path) : g_string_new(source->csv);
    if (!text)
        return NULL;
    input->loader->total.file_bytes += source->file ? text->len : 0;
    recording_decode(text);
    return text;
}

bool recorded_file_keep(Input *input, const RecordedFile *source, const GString *text)
{
    if (source->csv)
        return true;
    Arena *arena = input->arena;
    /* A byte-order mark keeps an empty first cell from being trimmed when the text is read back. */
    const char *kept =
        arena_printf(arena, "%s%s", g_unichar_isspace(g_utf8_get_char(text->str)) ? "\ufeff" : "", text->str);
    Tree *csv = tree_new(arena, TREE_TEXT, kept, tree_get(input->tree, "file")->location);
    input->tree = tree_with_key(arena, tree_with_key(arena, input->tree, "file", NULL), "csv", csv);
    return budget_count_tree(*input, csv);
}
