/* Each rule group's index, and whether it overrides: from a bundle or `rule-group show`, from the names that TiDB gives
 * its groups, or else from the regions' peers. */
#include "models/import/pd/pd_import.h"
#include "sim/util/each.h"

static const struct {
    const char *pattern;
    int index;
    bool overrides;
} usual_groups[] = {
    { "pd", 0, false },         { "TiDB_GLOBAL", 20, true }, { "TiDB_META", 21, true },
    { "TiDB_DDL_*", 40, true }, { "tiflash", 120, false },
};
/* After PD's own group. */
enum { UNKNOWN_GROUP_INDEX = 1, MOST_GUESSED_GROUPS = 200 };
/* Of a group's regions, must have the peers that one reading of it asks for. */
#define CLEAR_SHARE 0.9

bool pd_knows_rule_groups(const Dump *dump)
{
    bool has_sign = false;
    EACH_ELEMENT (dump->json, group) {
        size_t known = 1U + (json_at(group, "index") ? 1U : 0U) + (json_at(group, "override") ? 1U : 0U);
        if (!json_text_at(group, "id") || json_object_size(group) != known)
            return false;
        has_sign |= json_is_word_at(group, "id", "pd") || json_at(group, "override");
    }
    return has_sign;
}

void pd_set_rule_group(PdImport *import, const char *id, double index, bool overrides)
{
    json_object_set_new(import->rule_groups, id,
                        json_pack("{sf sb}", "index", isfinite(index) ? index : 0, "override", overrides));
}

bool pd_read_rule_groups(void *state, const Dump *dump, GError **error)
{
    EACH_ELEMENT (dump->json, group) {
        if (json_find_non_number(group, (const char *const[]){ "index", NULL }))
            return input_error(dump->name, error, "a rule group's index is not a number");
        pd_set_rule_group(state, json_text_at(group, "id"), json_number_at(group, "index"),
                          json_true_at(group, "override"));
    }
    return true;
}

static bool covers(const PdRule *rule, const PdRegion *region)
{
    return strcmp(rule->start_key, region->start_key) <= 0 &&
           (!*rule->end_key || strcmp(region->start_key, rule->end_key) < 0);
}

static bool may_lead(const PdRule *rule)
{
    return json_is_word_at(rule->json, "role", "voter") || json_is_word_at(rule->json, "role", "leader");
}

static unsigned voters_at(PdImport *import, const char *key, const char **until)
{
    g_autoptr(json_t) rules = pd_rules_at(import, key, until);
    double voters = rules ? 0 : pd_setting_number(import, PD_REPLICAS_KEY, PD_DEFAULT_REPLICAS);
    EACH_ELEMENT (rules, rule)
        voters += json_is_word_at(rule, "role", "learner") ? 0 : json_number_at(rule, "count");
    return (unsigned)CLAMP(voters, 0, G_MAXINT);
}

/* The share of the group's regions that have the voters which the rules then ask for; NAN if it has none. */
static double share_that_fits(PdImport *import, const char *group, bool overrides)
{
    pd_set_rule_group(import, group, UNKNOWN_GROUP_INDEX, overrides);
    pd_order_rules(import);
    double regions = 0, fitting = 0;
    const char *until = NULL;
    unsigned wanted = 0;
    bool is_covered = false;
    EACH_ITEM (import->regions, const PdRegion, region) {
        if (!until || (*until && strcmp(region->start_key, until) >= 0)) {
            wanted = voters_at(import, region->start_key, &until);
            is_covered = false;
            EACH_ITEM (import->rules, const PdRule, rule)
                is_covered |= g_str_equal(rule->group, group) && covers(rule, region);
        }
        regions += is_covered;
        fitting += is_covered && pd_count_voters(import, region) == wanted;
    }
    return regions > 0 ? fitting / regions : NAN;
}

static bool infer_override(PdImport *import, const char *group, GError **error)
{
    double if_overriding = share_that_fits(import, group, true), if_added = share_that_fits(import, group, false);
    if (isnan(if_added) && !import->lacks_regions)
        return true;
    bool overrides = if_overriding > if_added;
    if (!(fmax(if_overriding, if_added) >= CLEAR_SHARE))
        return input_error("import", error,
                           "the dumps do not show whether the rule group \"%.80s\" overrides the others or adds to "
                           "them: " PD_ADD_RULES,
                           group);
    pd_set_rule_group(import, group, UNKNOWN_GROUP_INDEX, overrides);
    imported_assume(import->imported,
                    "the rule group %s %s the groups before it, as its regions' peers show: " PD_ADD_RULES,
                    imported_alias(import->imported, "group", group), overrides ? "overrides" : "adds to");
    return true;
}

/* Sets those that TiDB names, and returns the others that could override. */
static json_t *find_unknown_groups(PdImport *import)
{
    json_t *unknown = json_object();
    EACH_ITEM (import->rules, const PdRule, rule) {
        for (size_t i = 0; i < G_N_ELEMENTS(usual_groups) && !json_object_get(import->rule_groups, rule->group); i++)
            if (g_pattern_match_simple(usual_groups[i].pattern, rule->group))
                /* A partition's rules have the index of its group, which comes after its table's. */
                pd_set_rule_group(import, rule->group,
                                  usual_groups[i].overrides ? fmax(usual_groups[i].index, rule->index)
                                                            : usual_groups[i].index,
                                  usual_groups[i].overrides);
        /* PD refuses rules that leave a range without a leader, so a group of learners or followers can only add. */
        if (!json_object_get(import->rule_groups, rule->group) && may_lead(rule))
            json_object_set_new(unknown, rule->group, json_true());
    }
    EACH_ITEM (import->rules, const PdRule, rule)
        if (!json_object_get(import->rule_groups, rule->group))
            pd_set_rule_group(import, rule->group, UNKNOWN_GROUP_INDEX + !json_object_get(unknown, rule->group), false);
    return unknown;
}

bool pd_settle_rule_groups(PdImport *import, GError **error)
{
    g_autoptr(json_t) unknown = find_unknown_groups(import);
    if (json_object_size(unknown) > MOST_GUESSED_GROUPS)
        return input_error("import", error, "the dumps do not give the order of %zu rule groups: " PD_ADD_RULES,
                           json_object_size(unknown));
    pd_sort_regions(import);
    bool stands_alone = json_object_size(import->rule_groups) == 1;
    EACH_MEMBER (unknown, group, unused)
        if (!stands_alone && !infer_override(import, group, error))
            return false;
    pd_order_rules(import);
    return true;
}
