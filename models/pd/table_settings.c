/* A table's settings in settings.h: its placement rules, in PD's own JSON form. */
#include "models/pd/settings.h"
#include "models/scenario/input.h"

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
        /* The list gives the order, and the table the key range. */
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
    if (rule->role == ROLE_LEADER && rule->count > 1)
        return input_fail(input, "a region has one leader, so a `leader` rule's count is 1");
    if (rule->location_labels.count > MOST_LEVELS)
        return input_fail(input, "at most %d location labels are supported", MOST_LEVELS);
    if (rule->isolation_level && *rule->isolation_level && words_find(rule->location_labels, rule->isolation_level) < 0)
        return input_fail(input, "the isolation_level \"%s\" is not one of the rule's location_labels",
                          rule->isolation_level);
    return true;
}

static bool parse_rules(const Tree *value, Arena *arena, const void **parsed, GError **error)
{
    Input input = { .tree = value, .key = "placement-rules", .arena = arena, .error = error };
    RuleSpec *items = NULL;
    if (!read_list(input, read_rule, sizeof(RuleSpec), (void **)&items))
        return false;
    RuleSpecs *rules = arena_alloc(arena, 1, sizeof *rules);
    for (size_t i = 0; i < value->count; i++)
        if (i == 0 || items[i].overrides)
            *rules = (RuleSpecs){ &items[i], value->count - i };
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
};

const SettingTable table_setting_table = { rows, G_N_ELEMENTS(rows) };
