#include "models/import/elasticsearch/lifecycle/members.h"

#include "models/import/elasticsearch/lifecycle/policies.h"
#include "models/import/elasticsearch/lifecycle/templates.h"
#include "models/import/unmodelled.h"
#include "sim/util/each.h"
#include "sim/util/ids.h"

#define ISM_KEY "index.plugins.index_state_management."
#define OLD_ISM_KEY "index.opendistro.index_state_management."
#define ISM_SWITCH "plugins.index_state_management.enabled"
#define ISM_SHRUNK "_shrunken"
#define DERIVED "(?:partial-|restored-|(?:shrink|fm-clone|downsample)-(?:[^-]+-)?)"
#define DATE "(\\d{4})[-._]?(\\d\\d)(?:[-._]?(\\d\\d)(?:[-._](\\d\\d))?)?"

typedef struct {
    Ageing *ageing;
    GHashTable *indices, *streams; /* by name */
    GRegex *backing, *numbered, *dated;
} Finding;

static char *captured(const Ageing *ageing, const GRegex *regex, const char *text, int group)
{
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex, text, 0, &match) ? arena_own(ageing->arena, g_match_info_fetch(match, group), g_free)
                                                 : NULL;
}

bool members_is_derived(const AgeingIndex *index)
{
    static const char *const prefixes[] = { "partial-", "restored-", "shrink-", "downsample-", "fm-clone-" };
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++)
        if (g_str_has_prefix(index->listed->name, prefixes[i]))
            return true;
    return false;
}

double members_named_date_ms(const AgeingIndex *index)
{
    g_auto(GStrv) parts = g_regex_split_simple("[-._]" DATE "(?:-\\d{6})?$", index->listed->name, 0, 0);
    int numbers[] = { 0, 1, 1, 0 };
    for (unsigned i = 0; i < G_N_ELEMENTS(numbers) && i + 1 < g_strv_length(parts) && *parts[i + 1]; i++)
        numbers[i] = (int)g_ascii_strtoll(parts[i + 1], NULL, 10);
    g_autoptr(GDateTime) date =
        numbers[0] >= 2000 ? g_date_time_new_utc(numbers[0], numbers[1], numbers[2], numbers[3], 0, 0) : NULL;
    return date ? 1000.0 * (double)g_date_time_to_unix(date) : NAN;
}

static const char *ism_text(const json_t *json, const char *key)
{
    g_autofree char *now = g_strconcat(ISM_KEY, key, NULL), *before = g_strconcat(OLD_ISM_KEY, key, NULL);
    return json_text_at(json, now) ? json_text_at(json, now) : json_text_at(json, before);
}

static const char *unless_empty(const char *text)
{
    return text && *text ? text : NULL;
}

static const char *rollover_alias(const AgeingIndex *index)
{
    const char *alias = unless_empty(ageing_setting(index, "index.lifecycle.rollover_alias"));
    return alias ? alias : unless_empty(ism_text(index->listed->settings, "rollover_alias"));
}

static void join(Finding *finding, AgeingIndex *index, StreamKind kind, const char *name, const json_t *dumped)
{
    Ageing *ageing = finding->ageing;
    IndexStream *stream = g_hash_table_lookup(finding->streams, name);
    if (!stream) {
        stream = arena_alloc(ageing->arena, 1, sizeof *stream);
        *stream = (IndexStream){ name, kind, dumped, .members = arena_list(ageing->arena) };
        g_hash_table_insert(finding->streams, (char *)name, stream);
        g_ptr_array_add(ageing->streams, stream);
    }
    index->stream = stream;
    g_ptr_array_add(stream->members, index);
}

/* A stream that fails to index a document may keep it in a second stream, its failure store. */
static void join_listed(Finding *finding, const char *name, const json_t *dumped)
{
    const json_t *entries = json_at(dumped, "indices");
    EACH_ELEMENT (entries, entry) {
        const char *index_name = json_text_at(entry, "index_name");
        AgeingIndex *index = index_name ? g_hash_table_lookup(finding->indices, index_name) : NULL;
        if (index && !index->stream) {
            join(finding, index, STREAM_OF_DATA, name, dumped);
            index->policy_name = json_text_at(entry, "ilm_policy");
        }
    }
    if (json_at(dumped, "failure_store"))
        join_listed(finding, arena_printf(finding->ageing->arena, "%s-failures", name),
                    json_at(dumped, "failure_store"));
}

static const json_t *own_lifecycle(const IndexStream *stream)
{
    const json_t *lifecycle = stream ? json_at(stream->dumped, "lifecycle") : NULL;
    return json_is_object(lifecycle) && (!json_at(lifecycle, "enabled") || json_true_at(lifecycle, "enabled"))
               ? lifecycle
               : NULL;
}

static bool is_denied(const json_t *json, const char *key)
{
    return json_at(json, key) && !json_true_at(json, key);
}

static void find_ilm_policy(const Ageing *ageing, AgeingIndex *index)
{
    const json_t *settings = index->listed->settings;
    const json_t *explained = json_object_get(ageing->dumps->ilm_explained, index->listed->name);
    const char *named = unless_empty(json_text_at(settings, "index.lifecycle.name"));
    if (explained)
        index->policy_name = json_true_at(explained, "managed") ? json_text_at(explained, "policy") : NULL;
    else if (named || json_object_size(settings) > 0)
        index->policy_name = named;
    else if (json_object_get(ageing->dumps->ilm_users, index->listed->name))
        index->policy_name = json_string_value(json_object_get(ageing->dumps->ilm_users, index->listed->name));
    else if (!index->policy_name && index->stream)
        index->policy_name = json_text_at(index->stream->dumped, "ilm_policy");
    if (own_lifecycle(index->stream) && (!index->policy_name || is_denied(settings, "index.lifecycle.prefer_ilm"))) {
        index->policy_name = STREAM_LIFECYCLE;
        index->policy = policy_of_stream_lifecycle(ageing, own_lifecycle(index->stream));
    } else if (index->policy_name) {
        index->policy = json_object_get(ageing->dumps->ilm_policies, index->policy_name);
        index->explained = explained;
        index->is_paused = ageing->dumps->is_ilm_stopped || json_true_at(settings, "index.lifecycle.skip");
    }
}

static void find_ism_policy(const Ageing *ageing, AgeingIndex *index)
{
    const json_t *explained = index->explained = json_object_get(ageing->dumps->ism_explained, index->listed->name);
    if (explained) {
        index->policy_name = json_text_at(explained, "policy_id");
        index->policy_name = index->policy_name ? index->policy_name : ism_text(explained, "policy_id");
    } else if (!ageing->dumps->explains_all_of_ism) {
        index->policy_name = unless_empty(ism_text(index->listed->settings, "policy_id"));
        if (!index->policy_name && !elastic_is_system_index(index->listed))
            index->policy_name =
                templates_ism_policy(ageing, index->stream ? index->stream->name : index->listed->name);
    }
    if (!index->policy_name)
        return;
    /* An index keeps the version of the policy that it was given. */
    index->policy = json_is_array(json_at(explained, "policy/states"))
                        ? json_at(explained, "policy")
                        : json_object_get(ageing->dumps->ism_policies, index->policy_name);
    index->is_paused = is_denied(ageing->imported->settings, ISM_SWITCH) ||
                       is_denied(ageing->imported->settings, "opendistro.index_state_management.enabled") ||
                       json_true_at(explained, "action/failed") || json_true_at(explained, "retry_info/failed") ||
                       (json_is_false(json_at(explained, "enabled")) && !json_true_at(explained, "policy_completed"));
}

static void find_other_stream(Finding *finding, AgeingIndex *index)
{
    const Ageing *ageing = finding->ageing;
    const char *name = index->listed->name;
    if (index->policy && !policy_has_action(index->policy, "rollover")) {
        const char *series = captured(ageing, finding->dated, name, 1);
        if (series && !isnan(members_named_date_ms(index)))
            join(finding, index, STREAM_OF_DATES, series, NULL);
        return;
    }
    const char *alias = rollover_alias(index);
    if (!alias && index->policy && json_object_size(index->listed->settings) == 0)
        alias = captured(ageing, finding->numbered, name, 1);
    if (alias)
        join(finding, index, STREAM_BEHIND_ALIAS, alias, NULL);
}

const char *members_making_action(const char *name)
{
    return g_str_has_prefix(name, "shrink-") || g_str_has_suffix(name, ISM_SHRUNK) ? "shrink" : "searchable_snapshot";
}

static bool is_making(const AgeingIndex *source, const char *action)
{
    const char *explained = json_text_at(source->explained, "action");
    return source->policy && !source->is_paused && !source->successor && policy_has_action(source->policy, action) &&
           !policy_is_ism(source->policy) && (!explained || g_str_equal(explained, action));
}

/* While ILM shrinks or mounts an index, the new one exists beside it. The old one stands for both until it goes. */
static void find_source(const Finding *finding, AgeingIndex *made)
{
    const char *name = made->listed->name, *rest = members_is_derived(made) ? strchr(name, '-') + 1 : NULL;
    if (!rest || g_str_has_prefix(name, "downsample-") || g_str_has_prefix(name, "fm-clone-"))
        return;
    AgeingIndex *source = g_hash_table_lookup(finding->indices, rest);
    if (!source && g_str_has_prefix(name, "shrink-") && strchr(rest, '-'))
        source = g_hash_table_lookup(finding->indices, strchr(rest, '-') + 1);
    if (!source || !is_making(source, members_making_action(name)) ||
        (made->stream && source->stream && made->stream != source->stream))
        return;
    unsigned place = 0;
    if (made->stream && source->stream) {
        g_ptr_array_remove(made->stream->members, made);
    } else if (made->stream && g_ptr_array_find(made->stream->members, made, &place)) {
        made->stream->members->pdata[place] = source;
        source->stream = made->stream;
    }
    source->successor = made->listed;
    *made = (AgeingIndex){ made->listed, .number = NAN };
}

/* ISM keeps both indices. The old one would be refused a second shrink. */
static void find_shrunken(const Finding *finding, AgeingIndex *source)
{
    g_autofree char *name = g_strconcat(source->listed->name, ISM_SHRUNK, NULL);
    const AgeingIndex *made = g_hash_table_lookup(finding->indices, name);
    if (made && source->policy && policy_is_ism(source->policy))
        source->successor = made->listed;
}

static double rank_in_stream(const AgeingIndex *index)
{
    return index->stream->kind == STREAM_OF_DATES ? members_named_date_ms(index) : index->number;
}

static int compare_members(const void *a, const void *b)
{
    double left = rank_in_stream(*(AgeingIndex *const *)a), right = rank_in_stream(*(AgeingIndex *const *)b);
    return ORDER_OF(fmax(left, 0), fmax(right, 0));
}

static void order_members(const Ageing *ageing, IndexStream *stream)
{
    if (!stream->dumped)
        g_ptr_array_sort(stream->members, compare_members);
    for (unsigned i = 0; stream->kind == STREAM_BEHIND_ALIAS && i + 1 < stream->members->len; i++) {
        const json_t *aliases = json_object_get(ageing->dumps->aliases, stream_member(stream, i)->listed->name);
        if (json_true_at(json_object_get(aliases, stream->name), "is_write_index")) {
            g_ptr_array_add(stream->members, g_ptr_array_remove_index(stream->members, i));
            break;
        }
    }
}

void members_find(Ageing *ageing)
{
    g_autoptr(GRegex) backing =
        g_regex_new("^" DERIVED "*\\.ds-(.+?)(?:-\\d{4}\\.\\d\\d\\.\\d\\d)?-\\d{6,}$", 0, 0, NULL);
    g_autoptr(GRegex) numbered = g_regex_new("^" DERIVED "*(.+?)(?:-\\d{4}[-.]\\d\\d[-.]\\d\\d)?-(\\d+)$", 0, 0, NULL);
    g_autoptr(GRegex) dated = g_regex_new("^" DERIVED "*(.+?)[-._]" DATE "$", 0, 0, NULL);
    Finding finding = { ageing, arena_table(ageing->arena), arena_table(ageing->arena), backing, numbered, dated };
    EACH_POINTER (ageing->elastic->drawn, const ListedIndex, listed) {
        AgeingIndex *index = arena_alloc(ageing->arena, 1, sizeof *index);
        const char *number = captured(ageing, numbered, listed->name, 2);
        *index = (AgeingIndex){ listed, .number = number ? g_ascii_strtod(number, NULL) : NAN };
        g_ptr_array_add(ageing->indices, index);
        g_hash_table_insert(finding.indices, (char *)listed->name, index);
    }
    EACH_MEMBER (ageing->dumps->data_streams, name, dumped)
        join_listed(&finding, name, dumped);
    EACH_POINTER (ageing->indices, AgeingIndex, index) {
        const char *backed = index->stream ? NULL : captured(ageing, backing, index->listed->name, 1);
        if (backed && !json_object_get(ageing->dumps->data_streams, backed))
            join(&finding, index, STREAM_OF_DATA, backed, NULL);
        find_ilm_policy(ageing, index);
        if (!index->policy_name)
            find_ism_policy(ageing, index);
        index->is_paused &= !unmodelled_is_ignored(ageing->imported, PAUSES);
        if (!index->stream)
            find_other_stream(&finding, index);
    }
    EACH_POINTER (ageing->indices, AgeingIndex, index) {
        find_source(&finding, index);
        find_shrunken(&finding, index);
    }
    EACH_POINTER (ageing->streams, IndexStream, stream)
        order_members(ageing, stream);
    /* A scenario says this by leaving the lifecycles out. */
    json_object_del(ageing->imported->settings, ISM_SWITCH);
}

json_t *members_next_policy(const Ageing *ageing, const IndexStream *stream, const json_t *template_settings,
                            const char **name)
{
    const AgeingIndex *newest = stream_write_index(stream);
    *name = unless_empty(json_text_at(template_settings, "index.lifecycle.name"));
    *name = json_text_at(stream->dumped, "ilm_policy") ? json_text_at(stream->dumped, "ilm_policy") : *name;
    if (own_lifecycle(stream) && (is_denied(stream->dumped, "prefer_ilm") ||
                                  (!*name && g_strcmp0(newest->policy_name, STREAM_LIFECYCLE) == 0))) {
        *name = STREAM_LIFECYCLE;
        return policy_of_stream_lifecycle(ageing, own_lifecycle(stream));
    }
    if (*name && json_object_get(ageing->dumps->ilm_policies, *name))
        return json_object_get(ageing->dumps->ilm_policies, *name);
    *name = templates_ism_policy(ageing, stream->kind == STREAM_OF_DATA ? stream->name : newest->listed->name);
    *name = *name ? *name : newest->policy_name;
    json_t *latest = json_object_get(ageing->dumps->ism_policies, *name);
    return latest ? latest : newest->policy;
}
