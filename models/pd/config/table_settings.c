/* A table's settings in settings.h: its placement rules, in PD's own JSON form. */
#include "models/pd/config/settings.h"
#include "models/scenario/schema/input.h"
#include "sim/util/each.h"
#include "sim/util/ids.h"

static bool read_role(Input input, void *target)
{
    return input_choose(input, (const char *const[]){ "voter", "leader", "follower", "learner", NULL }, target);
}

static bool read_operator(Input input, void *target)
{
    return input_choose(input, (const char *const[]){ "in", "notIn", "exists", "notExists", NULL }, target);
}

static bool read_constraint(Input input, void *target)
{
    static const Field fields[] = {
        { "key", read_name, offsetof(Constraint, key), .required = true },
        { "op", read_operator, offsetof(Constraint, op), .required = true },
        { "values", read_words, offsetof(Constraint, values), .required = false },
        { .key = NULL },
    };
    const Constraint *constraint = target;
    if (!read_fields(input, fields, target))
        return false;
    return constraint->op >= LABEL_EXISTS || constraint->values.count > 0 ||
           input_fail(input, "`in` and `notIn` need `values`");
}

static bool read_constraints(Input input, void *target)
{
    Constraints *constraints = target;
    constraints->count = input.tree->count;
    return read_list(input, read_constraint, sizeof(Constraint), (void **)&constraints->items);
}

static bool read_rule(Input input, void *target)
{
    static const Field fields[] = {
        { "role", read_role, offsetof(RuleSpec, role), .required = true },
        { "count", read_count, offsetof(RuleSpec, count), { .least = 1, .most = MOST_COPIES }, .required = true },
        { "label_constraints", read_constraints, offsetof(RuleSpec, constraints), .required = false },
        { "location_labels", read_words, offsetof(RuleSpec, location_labels), .required = false },
        { "isolation_level", read_text, offsetof(RuleSpec, isolation_level), .required = false },
        { "override", read_flag, offsetof(RuleSpec, overrides), .required = false },
        { "is_witness", read_flag, offsetof(RuleSpec, is_witness), .required = false },
        { .key = "version" },
        { .key = "create_timestamp" },
        /* gather_rule reads these. */
        { .key = "id" },
        { .key = "group_id" },
        { .key = "index" },
        { .key = "start_key" },
        { .key = "end_key" },
        { .key = NULL },
    };
    const RuleSpec *rule = target;
    if (!read_fields(input, fields, target))
        return false;
    if (rule->is_witness)
        return input_fail(input, "witnesses are not modelled; without `is_witness`, each peer holds the region's data");
    if (rule->role == ROLE_LEADER && rule->count > 1)
        return input_fail(input, "a region has one leader, so a `leader` rule's count is 1");
    if (rule->location_labels.count > MOST_LEVELS)
        return input_fail(input, "at most %d location labels are supported", MOST_LEVELS);
    if (rule->isolation_level && *rule->isolation_level && words_find(rule->location_labels, rule->isolation_level) < 0)
        return input_fail(input, "the isolation_level \"%s\" is not one of the rule's location_labels",
                          rule->isolation_level);
    return true;
}

typedef struct {
    const char *id; /* "" for rules outside a bundle, whose groups keep the order of the list */
    double index;
    bool overrides;
} RuleGroup;

typedef struct {
    RuleSpec spec;
    RuleGroup bundle;
    const char *group_id, *id;
    double index;
    uint32_t group_position; /* of its group's first rule in the list */
} ListedRule;

enum { MOST_LISTED_RULES = 1000 };

typedef struct {
    GArray *rules;                   /* ListedRule */
    const char *start_key, *end_key; /* of a rule that is not for all keys, or NULL */
} Gathered;

static const char *text_at(Input map, const char *key)
{
    const Tree *value = tree_get(map.tree, key);
    return value && value->kind == TREE_TEXT ? value->text : "";
}

static bool check_range(Input rule, Gathered *gathered)
{
    const char *start = text_at(rule, "start_key"), *end = text_at(rule, "end_key");
    if (!*start && !*end)
        return true;
    if (gathered->start_key && (!g_str_equal(start, gathered->start_key) || !g_str_equal(end, gathered->end_key)))
        return input_fail(rule, "this rule is for other keys than an earlier one; give each table its own rules, or "
                                "let `shardsim import` read the dump");
    gathered->start_key = start;
    gathered->end_key = end;
    return true;
}

static bool read_index(Input map, const char *key, double *index)
{
    const char *text = text_at(map, key);
    return !*text || units_parse_number(text, index, NULL) || input_fail(input_get(map, key), "expected a number");
}

static bool gather_rule(Input input, RuleGroup bundle, Gathered *gathered)
{
    ListedRule rule = { .bundle = bundle, .group_position = gathered->rules->len };
    if (!read_rule(input, &rule.spec) || !check_range(input, gathered) || !read_index(input, "index", &rule.index))
        return false;
    rule.id = text_at(input, "id");
    rule.group_id = *bundle.id ? bundle.id : text_at(input, "group_id");
    EACH_ITEM (gathered->rules, const ListedRule, earlier)
        if (g_str_equal(earlier->group_id, rule.group_id))
            rule.group_position = earlier->group_position;
    g_array_append_val(gathered->rules, rule);
    return gathered->rules->len <= MOST_LISTED_RULES ||
           input_fail(input, "past the limit of %d rules in one list", MOST_LISTED_RULES);
}

/* A rule, or a group of them as `rule-bundle` prints it. */
static bool gather_item(Input input, Gathered *gathered)
{
    static const Field fields[] = {
        { "group_override", read_flag, offsetof(RuleGroup, overrides), .required = false },
        { .key = "group_id" },
        { .key = "group_index" },
        { .key = "rules" },
        { .key = NULL },
    };
    RuleGroup bundle = { .id = "" };
    Input rules = input_get(input, "rules");
    if (!rules.tree)
        return gather_rule(input, bundle, gathered);
    if (!read_fields(input, fields, &bundle) || !read_index(input, "group_index", &bundle.index) ||
        !input_is_list(rules))
        return false;
    /* Each bundle is a group of its own, with a name or without. */
    bundle.id = *text_at(input, "group_id") ? text_at(input, "group_id")
                                            : arena_printf(input.arena, "~%04u", gathered->rules->len);
    for (size_t i = 0; i < rules.tree->count; i++)
        if (!gather_rule(input_item(rules, i), bundle, gathered))
            return false;
    return true;
}

static int compare_rules(const void *a, const void *b)
{
    const ListedRule *first = a, *second = b;
    const int orders[] = { ORDER_OF(first->bundle.index, second->bundle.index),
                           strcmp(first->bundle.id, second->bundle.id),
                           ORDER_OF(first->group_position, second->group_position),
                           ORDER_OF(first->index, second->index) };
    for (size_t i = 0; i < G_N_ELEMENTS(orders); i++)
        if (orders[i])
            return orders[i];
    return strcmp(first->id, second->id);
}

/* prepareRulesForApply: a group that overrides replaces the groups before it, and a rule that does, the rules before it
 * in its group. Returns RuleSpecs. */
static GArray *rules_for_apply(GArray *listed)
{
    g_array_sort(listed, compare_rules);
    GArray *specs = g_array_new(FALSE, FALSE, sizeof(RuleSpec));
    guint group_start = 0;
    const ListedRule *previous = NULL;
    EACH_ITEM (listed, const ListedRule, rule) {
        bool starts_group = !previous || previous->group_position != rule->group_position;
        if (starts_group)
            group_start = rule->bundle.overrides ? 0 : specs->len;
        if (starts_group || rule->spec.overrides)
            g_array_set_size(specs, group_start);
        g_array_append_val(specs, rule->spec);
        previous = rule;
    }
    return specs;
}

static bool parse_rules(const Tree *value, Arena *arena, const void **parsed, GError **error)
{
    Input input = { .tree = value, .key = "placement-rules", .arena = arena, .error = error };
    g_autoptr(GArray) listed = g_array_new(FALSE, FALSE, sizeof(ListedRule));
    Gathered gathered = { .rules = listed };
    if (value->kind == TREE_MAP ? !gather_item(input, &gathered) : !input_is_list(input))
        return false;
    for (size_t i = 0; value->kind == TREE_LIST && i < value->count; i++)
        if (!gather_item(input_item(input, i), &gathered))
            return false;
    g_autoptr(GArray) specs = rules_for_apply(listed);
    RuleSpecs *rules = arena_alloc(arena, 1, sizeof *rules);
    *rules = (RuleSpecs){ arena_copy(arena, specs->data, specs->len, sizeof(RuleSpec)), specs->len };
    int by_role[ROLE_LEARNER + 1] = { 0 };
    for (size_t i = 0; i < rules->count; i++)
        by_role[rules->items[i].role] += rules->items[i].count;
    if (by_role[ROLE_LEADER] > 1 || by_role[ROLE_LEADER] + by_role[ROLE_VOTER] == 0)
        return input_fail(input, "the rules need a `voter` or one `leader`, and no second `leader`");
    if (rules->count > MOST_RULES ||
        by_role[ROLE_VOTER] + by_role[ROLE_LEADER] + by_role[ROLE_FOLLOWER] + by_role[ROLE_LEARNER] > MOST_COPIES)
        return input_fail(input, "at most %d rules, with %d peers in all, are supported", MOST_RULES, MOST_COPIES);
    *parsed = rules;
    return true;
}

static const Setting rows[] = {
    { "placement-rules", SETTING_CUSTOM, offsetof(TableSettings, rules), .parse = parse_rules,
      .help = "A list of rules, in place of the default one." },
    { "keyspace", SETTING_TEXT, offsetof(TableSettings, keyspace),
      .help = "A name for the key range that the table lies in. No region merges into another keyspace." },
    { "merge_option", SETTING_CHOICE, offsetof(TableSettings, merge_option), "allow",
      .choices = (const char *const[]){ "allow", "deny", NULL },
      .help = "TiDB's table attribute. With deny, the table's regions never merge." },
};

const SettingTable table_setting_table = { rows, G_N_ELEMENTS(rows), NULL };
