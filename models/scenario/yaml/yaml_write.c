/* A Tree -> YAML text. */
#include <string.h>
#include <yaml.h>

#include "models/scenario/yaml/tree.h"
#include "sim/util/texts.h"

enum { LINE_WIDTH = 110 };

static int append_output(void *output, unsigned char *buffer, size_t size)
{
    g_string_append_len(output, (const char *)buffer, (gssize)size);
    return 1;
}

/* `made` is what the event's initialiser returned. */
static void emit(yaml_emitter_t *emitter, yaml_event_t *event, int made)
{
    if (!made || !yaml_emitter_emit(emitter, event))
        g_error("cannot write YAML: %s", made ? emitter->problem : "text is not UTF-8");
}

/* The top level and lists of entries get a line for each item; so do settings, whose keys are long. */
static bool fits_brackets(const Tree *tree, int depth)
{
    bool has_collections = false, has_dotted_keys = false, has_lines = false;
    for (size_t i = 0; i < tree->count; i++) {
        has_collections |= tree->items[i]->kind == TREE_MAP || tree->items[i]->kind == TREE_LIST;
        has_lines |= tree->items[i]->kind == TREE_TEXT && strchr(tree->items[i]->text, '\n');
        has_dotted_keys |= tree->kind == TREE_MAP && g_strrstr(tree->keys[i]->text, ".");
    }
    return depth > 1 && !has_collections && !has_dotted_keys && !has_lines;
}

/* We read these as text, but Python and other readers of YAML 1.1 would take `no` for false and `010` for 8. */
static bool misleads_others(const char *text)
{
    static const char *const flags[] = { "no", "yes", "off", "on", NULL };
    return text_is_among(text, flags) || (text[0] == '0' && g_ascii_isdigit(text[1]));
}

/* Without them, a;b, [a b] and curly quotes are refused as ambiguous. */
static bool needs_its_quotes(const Tree *tree)
{
    return tree->is_quoted && !strchr(tree->text, '\n') && (strpbrk(tree->text, "; ") || !g_str_is_ascii(tree->text));
}

static void write_scalar(yaml_emitter_t *emitter, const Tree *tree)
{
    bool is_text = tree->kind == TREE_TEXT;
    bool quoted = is_text && (needs_its_quotes(tree) || tree_spells_null(tree->text) || g_str_equal(tree->text, "<<") ||
                              misleads_others(tree->text));
    yaml_scalar_style_t style = is_text && strchr(tree->text, '\n') ? YAML_LITERAL_SCALAR_STYLE : YAML_ANY_SCALAR_STYLE;
    yaml_event_t event;
    emit(emitter, &event,
         yaml_scalar_event_initialize(&event, NULL, NULL, (yaml_char_t *)(is_text ? tree->text : "null"), -1, 1, 1,
                                      quoted ? YAML_DOUBLE_QUOTED_SCALAR_STYLE : style));
}

static void write_value(yaml_emitter_t *emitter, const Tree *tree, int depth)
{
    yaml_event_t event;
    bool brackets = fits_brackets(tree, depth);
    if (tree->kind == TREE_MAP) {
        yaml_mapping_style_t style = brackets ? YAML_FLOW_MAPPING_STYLE : YAML_BLOCK_MAPPING_STYLE;
        emit(emitter, &event, yaml_mapping_start_event_initialize(&event, NULL, NULL, 1, style));
        for (size_t i = 0; i < tree->count; i++) {
            write_scalar(emitter, tree->keys[i]);
            write_value(emitter, tree->items[i], depth + 1);
        }
        emit(emitter, &event, yaml_mapping_end_event_initialize(&event));
    } else if (tree->kind == TREE_LIST) {
        yaml_sequence_style_t style = brackets ? YAML_FLOW_SEQUENCE_STYLE : YAML_BLOCK_SEQUENCE_STYLE;
        emit(emitter, &event, yaml_sequence_start_event_initialize(&event, NULL, NULL, 1, style));
        for (size_t i = 0; i < tree->count; i++)
            write_value(emitter, tree->items[i], depth + 1);
        emit(emitter, &event, yaml_sequence_end_event_initialize(&event));
    } else {
        write_scalar(emitter, tree);
    }
}

char *tree_to_yaml(const Tree *tree)
{
    GString *output = g_string_new(NULL);
    yaml_emitter_t emitter;
    if (!yaml_emitter_initialize(&emitter))
        g_error("out of memory");
    yaml_emitter_set_output(&emitter, append_output, output);
    yaml_emitter_set_unicode(&emitter, 1);
    yaml_emitter_set_width(&emitter, LINE_WIDTH);

    yaml_event_t event;
    emit(&emitter, &event, yaml_stream_start_event_initialize(&event, YAML_UTF8_ENCODING));
    emit(&emitter, &event, yaml_document_start_event_initialize(&event, NULL, NULL, NULL, 1));
    write_value(&emitter, tree, 0);
    emit(&emitter, &event, yaml_document_end_event_initialize(&event, 1));
    emit(&emitter, &event, yaml_stream_end_event_initialize(&event));
    yaml_emitter_delete(&emitter);
    return g_string_free(output, FALSE);
}
