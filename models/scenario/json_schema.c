/* A JSON Schema of scenarios, from the parser's tables. Each form of a value has its own JSON type, so the forms of a
 * shape add up in one schema, and an editor can say exactly what is wrong. */
#include <string.h>

#include "models/scenario/schema/catalogue.h"
#include "models/scenario/schema/shape.h"
#include "sim/util/json.h"

#define NUMERAL_PATTERN "^\\s*[-+.0-9]"
#define SETTINGS_NAME "settings"

static void add_once(json_t *schema, const char *key, const char *text)
{
    json_t *list = json_member(schema, key, json_array);
    if (!json_has_text(list, text))
        json_array_append_new(list, json_string(text));
}

static void allow(json_t *schema, const char *type)
{
    add_once(schema, "type", type);
}

static void allow_text(json_t *schema, const char *pattern)
{
    const char *before = json_string_value(json_object_get(schema, "pattern"));
    if (!before || !strstr(before, pattern))
        json_object_set_new(schema, "pattern",
                            json_sprintf("%s%s%s", before ? before : "", before ? "|" : "", pattern));
    allow(schema, "string");
}

/* A pattern and not an enum, as letter case is free. Editors complete from the examples. */
static void allow_word(json_t *schema, const char *word)
{
    g_autoptr(GString) pattern = g_string_new("^");
    for (const char *at = word; *at; at++) {
        if (g_ascii_isalpha(*at))
            g_string_append_printf(pattern, "[%c%c]", g_ascii_tolower(*at), g_ascii_toupper(*at));
        else
            g_string_append_printf(pattern, "[%c]", *at);
    }
    allow_text(schema, g_string_append_c(pattern, '$')->str);
    add_once(schema, "examples", word);
}

/* False if the reader is not one of input.h. */
static bool allow_plain(json_t *schema, Reader *reader)
{
    static const struct {
        Reader *reader;
        const char *types[5], *pattern;
    } forms[] = {
        { read_text,
          { "string", "number", "boolean" },
          NULL }, /* `no` and `010` are text to us, but not to an editor */
        { read_name, { "string", "number", "boolean" }, NULL },
        { read_names, { "string", "number", "boolean", "array" }, NULL },
        { read_words, { "string", "number", "boolean", "array" }, NULL },
        { read_flag, { "boolean" }, NULL },
        { read_count, { "integer" }, NUMERAL_PATTERN },
        { read_id, { "integer" }, NUMERAL_PATTERN },
        { read_number, { "number" }, NUMERAL_PATTERN },
        { read_bytes, { "number" }, NUMERAL_PATTERN },
        { read_rate, { "number" }, NUMERAL_PATTERN },
        { read_time, { "number" }, NUMERAL_PATTERN },
        { read_share_or_bytes, { "number" }, NUMERAL_PATTERN },
        { read_share_or_rate, { "number" }, NUMERAL_PATTERN },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        if (forms[i].reader != reader)
            continue;
        for (const char *const *type = forms[i].types; *type; type++)
            allow(schema, *type);
        if (forms[i].pattern)
            allow_text(schema, forms[i].pattern);
        for (const char *const *word = flag_words; reader == read_flag && *word; word++)
            allow_word(schema, *word);
        return true;
    }
    return false;
}

/* Returns the schema's "properties". */
static json_t *allow_map(json_t *schema)
{
    allow(schema, "object");
    json_member(schema, "additionalProperties", json_false);
    return json_member(schema, "properties", json_object);
}

static json_t *shape_schema(const System *const *systems, const Shape *shape);

static void add_field(const System *const *systems, json_t *map, const Field *field)
{
    json_t *properties = allow_map(map);
    if (json_object_get(properties, field->key))
        return;
    json_t *schema = shape_schema(systems, field->shape ? field->shape : LIKE(field->read));
    if (json_object_size(schema) == 0) {
        json_decref(schema);
        return;
    }
    g_assert(field->help);
    json_object_set_new(schema, "description", json_string(field->help));
    if (field->read == read_count || field->read == read_number) {
        json_object_set_new(schema, field->range.above_least ? "exclusiveMinimum" : "minimum",
                            json_real(field->range.least));
        if (field->range.most != 0)
            json_object_set_new(schema, "maximum", json_real(field->range.most));
    }
    /* Null removes what an included file gave. */
    if (field->required)
        add_once(map, "required", field->key);
    else if (json_object_get(schema, "type"))
        allow(schema, "null");
    json_object_set_new(properties, field->key, schema);
}

static json_t *reference(const char *name)
{
    return json_pack("{s:s+}", "$ref", "#/definitions/", name);
}

static void add_extra(const System *const *systems, json_t *schema, ShapeExtra extra)
{
    if (extra == EXTRA_SPARE_KEYS)
        json_object_set_new(schema, "patternProperties", json_pack("{s:{}}", "^" SPARE_KEY_PREFIX));
    if (extra == EXTRA_ANY_KEYS)
        allow(schema, "object");
    /* A pasted policy, bare or by its name, is left to the loader. */
    if (extra == EXTRA_PASTED_POLICY) {
        json_object_set_new(schema, "patternProperties", json_pack("{s:{}}", PASTED_POLICY_KEYS));
        json_object_set_new(schema, "additionalProperties",
                            json_pack("{s:s,s:[s]}", "type", "object", "required", "policy"));
    }
    if (extra == EXTRA_SETTINGS) /* beside a bare $ref, a description would be ignored */
        json_object_set_new(schema, "allOf", json_pack("[o]", reference(SETTINGS_NAME)));
    for (size_t i = 0; extra == EXTRA_SYSTEMS && systems[i]; i++)
        allow_word(schema, systems[i]->name);
    for (EventKind kind = 0; extra == EXTRA_ACTIONS && kind < EVENT_KINDS; kind++) {
        Field action = event_action_field(kind);
        add_field(systems, schema, &action);
    }
}

static json_t *shape_schema(const System *const *systems, const Shape *shape)
{
    json_t *schema = json_object();
    if (shape->plain && !allow_plain(schema, shape->plain))
        g_error("a field with a reader of its own needs a shape");
    for (const char *const *word = shape->choices; word && *word; word++)
        allow_word(schema, *word);
    if (shape->items) {
        allow(schema, "array");
        json_object_set_new(schema, "items", shape_schema(systems, shape->items));
    }
    if (shape->others) {
        allow(schema, "object");
        json_object_set_new(schema, "additionalProperties", shape_schema(systems, shape->others));
    }
    for (const Field *const *table = shape->tables; table && *table; table++)
        for (const Field *field = *table; field->key; field++)
            add_field(systems, schema, field);
    if (shape->nullable)
        allow(schema, "null");
    add_extra(systems, schema, shape->extra);
    return schema;
}

/* Every dotted start of a setting's name has a definition, which lists each way that the name can go on. Returns that
 * of the whole name. From a `*` on, any keys and values pass, as it may stand for several levels. */
static json_t *define_path(json_t *definitions, const char *key)
{
    json_t *schema = NULL;
    for (size_t end = 0, length = strlen(key); end < length && !memchr(key, '*', end);) {
        end += 1 + strcspn(key + end + 1, ".");
        g_autofree char *name = g_strdup_printf(SETTINGS_NAME ".%.*s", (int)end, key);
        schema = json_member(definitions, name, json_object);
        for (const char *dot = strchr(name, '.'); dot; dot = strchr(dot + 1, '.')) {
            g_autofree char *parent_name = g_strndup(name, (size_t)(dot - name));
            json_t *parent = json_object_get(definitions, parent_name), *properties = allow_map(parent);
            g_autoptr(GString) rest = g_string_new(dot + 1);
            if (strchr(dot, '*')) {
                properties = json_member(parent, "patternProperties", json_object);
                g_string_replace(rest, ".", "\\.", 0);
                g_string_replace(rest, "*", ".+", 0);
                g_string_append_c(g_string_prepend_c(rest, '^'), '$');
            }
            json_object_set_new(properties, rest->str, reference(name));
        }
    }
    return schema;
}

/* Systems that share a name add their forms to one definition; the first describes it. */
static void define_setting(json_t *definitions, const char *key, const Setting *row)
{
    json_t *schema = define_path(definitions, key);
    if (row->help && !json_object_get(schema, "description")) {
        json_object_set_new(schema, "description", json_string(row->help));
        if (row->fallback)
            json_object_set_new(schema, "default", json_string(row->fallback));
    }
    if (strchr(key, '*'))
        return;
    allow(schema, "null");
    if (row->kind == SETTING_CHOICE) {
        for (const char *const *word = row->choices; *word; word++)
            allow_word(schema, *word);
    } else if (!allow_plain(schema, setting_reader(row->kind))) {
        allow_text(schema, "^");
        allow_plain(schema, read_words);
        allow(schema, "object");
    }
}

static json_t *setting_definitions(const System *const *systems)
{
    json_t *definitions = json_object(), *root = json_member(definitions, SETTINGS_NAME, json_object);
    allow(root, "null");
    for (int layer = 1; layer < SETTING_LAYERS; layer++)
        json_object_set_new(allow_map(root), catalogue_layers[layer], reference(SETTINGS_NAME));
    for (RowWalk walk = { .systems = systems }; catalogue_next_row(&walk);) {
        define_setting(definitions, walk.row->key, walk.row);
        if (walk.is_data && g_str_has_prefix(walk.row->key, INDEX_PREFIX))
            define_setting(definitions, walk.row->key + strlen(INDEX_PREFIX), walk.row);
    }
    return definitions;
}

char *scenario_json_schema(const System *const *systems)
{
    g_autoptr(json_t) schema = json_pack("{s:s, s:s}", "$schema", "http://json-schema.org/draft-07/schema#", "title",
                                         "A scenario for shardsim " SHARDSIM_VERSION);
    json_object_update_new(schema, shape_schema(systems, &scenario_shape));
    json_object_del(schema, "required"); /* another file may give the nodes */
    json_object_set_new(schema, "definitions", setting_definitions(systems));
    return json_dumps(schema, JSON_INDENT(1) | JSON_REAL_PRECISION(12));
}
