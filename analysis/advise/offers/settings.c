#include "analysis/advise/offers/offers.h"
#include "models/cluster/advisor.h"
#include "models/cluster/policy.h"
#include "sim/util/each.h"

/* Of a temporary setting, which is a number. */
static json_t *value_json(const SettingValue *value)
{
    if (!value || value->is_reset)
        return json_null();
    if (value->row->kind == SETTING_COUNT)
        return json_sprintf("%d", value->count);
    if (value->row->kind == SETTING_TIME && value->time_ns % SIM_SECOND == 0)
        return json_sprintf("%" G_GINT64_FORMAT "s", value->time_ns / SIM_SECOND);
    if (value->row->kind == SETTING_TIME)
        return json_sprintf("%sms", units_number("%.0f", sim_seconds(value->time_ns) * 1000).text);
    if (value->row->kind == SETTING_RATE && value->number > 0)
        return fmod(value->number, MIB) == 0 ? json_sprintf("%smb", units_number("%.0f", value->number / MIB).text)
                                             : json_sprintf("%sb", units_number("%.0f", value->number).text);
    return json_string(units_number("%.15g", value->number).text);
}

/* Takes `value`. `data` may be NULL. */
static json_t *set_action(const char *data, const char *key, json_t *value)
{
    return json_pack("{ss* s{so}}", "data", data, "settings", key, value);
}

static const SettingValue *value_set_by(const EventSpec *event, const char *key)
{
    if (event->kind != EVENT_SET)
        return NULL;
    const SettingValue *value = settings_find(event->set.on_nodes ? event->set.node : event->set.cluster, key);
    return value ? value : settings_find(event->set.data, key);
}

static const EventSpec *last_to_set(const Scenario *scenario, const char *key)
{
    for (size_t i = scenario->event_count; i-- > 0;)
        if (value_set_by(&scenario->events[i], key))
            return &scenario->events[i];
    return NULL;
}

/* The actions that give the cluster, and each data set, the value that it would have had. */
static json_t *undoing(const Offering *offering, const Proposal *proposal, const char *data)
{
    const Scenario *scenario = offering->scenario;
    const char *key = proposal->key;
    const EventSpec *setter = last_to_set(scenario, key);
    const SettingValue *value = setter ? value_set_by(setter, key) : NULL;
    if (!value && proposal->data)
        value = settings_find(proposal->data->spec->settings, key);
    if (!value)
        value = settings_find(scenario->cluster_settings, key);
    if (!value)
        value = settings_find(scenario->data_settings, key);
    json_t *actions = arena_json(offering->arena, json_pack("[o]", set_action(data, key, value_json(value))));
    for (DataId id = 0; !data && !setter && id < offering->cluster->data->len; id++) {
        const DataSet *each = cluster_data(offering->cluster, id);
        const SettingValue *own = settings_find(each->spec->settings, key);
        if (own && !each->deleted)
            json_array_append_new(actions, set_action(each->name, key, value_json(own)));
    }
    return actions;
}

static SimTime just_after(const Offering *offering, const EventSpec *event)
{
    return event->start == START_AT && event->times == 1 ? event->at_ns + SIM_SECOND : offering->moments.rest_ns;
}

/* A setting must follow the event that makes its data or node, and any that would overwrite it. What the scenario
 * switches off on purpose stays off until its work is done. */
static SimTime time_for(const Offering *offering, const Proposal *proposal)
{
    const Scenario *scenario = offering->cluster->scenario;
    const EventSpec *setter = last_to_set(offering->scenario, proposal->key);
    if (setter)
        return proposal->is_temporary && setter->start == START_AT ? setter->at_ns : offering->moments.rest_ns;
    for (size_t i = 0; proposal->data && i < scenario->event_count; i++) {
        const EventSpec *event = &scenario->events[i];
        if (event->kind == EVENT_CREATE_DATA && &event->create_data.data == proposal->data->origin)
            return just_after(offering, event);
    }
    for (size_t i = 0; proposal->node && i < scenario->event_count; i++) {
        const EventSpec *event = &scenario->events[i];
        if (event->kind == EVENT_ADD_NODES && &event->add_nodes == proposal->node->spec)
            return just_after(offering, event);
    }
    return proposal->is_temporary ? offering->moments.before_ns : 0;
}

static json_t *node_action(json_t *nodes, const char *key, json_t *value)
{
    return json_pack("{so s{so}}", "nodes", nodes, "settings", key, value);
}

/* Raises that setting on the nodes of the start that have a lower one of their own. Returns how many those are. */
static size_t lift_own_values(const Offering *offering, const char *key, const char *value, SimTime at_ns,
                              Change *change)
{
    const Cluster *cluster = offering->cluster;
    json_t *lifted = arena_json(offering->arena, json_array());
    EACH_ITEM (cluster->nodes, const Node, node) {
        const SettingValue *own = settings_find(node->spec->settings, key);
        bool is_of_start = node->spec >= cluster->scenario->nodes &&
                           node->spec < cluster->scenario->nodes + cluster->scenario->node_count;
        if (!is_of_start || !own || own->is_reset || !(own->number > 0 && own->number < g_ascii_strtod(value, NULL)))
            continue;
        json_array_append_new(lifted, json_string(node->name));
        if (change->undoing && node->state != NODE_REMOVED)
            json_array_append_new(change->undoing, node_action(json_string(node->name), key, value_json(own)));
    }
    if (json_array_size(lifted) > 0)
        change_add_event(change, at_ns, EVENT_SET, node_action(json_incref(lifted), key, json_string(value)));
    return json_array_size(lifted);
}

static void add_offer(const Offering *offering, const Proposal *proposal)
{
    Arena *arena = offering->arena;
    SimTime at_ns = time_for(offering, proposal);
    if (at_ns == SIM_NEVER)
        return;
    const char *data = !proposal->data           ? NULL
                       : proposal->with_siblings ? proposal->data->spec->naming.name
                                                 : proposal->data->name;
    const char *owner = proposal->node ? proposal->node->name : data;
    const char *subject = arena_printf(arena, "%s%s%s", proposal->key, owner ? " of " : "", owner ? owner : "");
    Offer *offer = offer_new(arena, CHANGE_SETTING, subject);
    json_t *undo = proposal->is_temporary ? undoing(offering, proposal, data) : NULL;
    for (const char *const *value = proposal->values; *value; value++) {
        Change *change = offer_add(offer, arena);
        json_t *json = g_str_equal(*value, "null") ? json_null() : json_string(*value);
        change_add_event(change, at_ns, EVENT_SET,
                         proposal->node ? node_action(json_string(owner), proposal->key, json)
                                        : set_action(data, proposal->key, json));
        change->is_concession = proposal->is_concession;
        change->risk = proposal->risk;
        change->undoing = undo ? arena_json(arena, json_copy(undo)) : NULL;
        size_t lifted = 0;
        for (const char *const *key = proposal->own_keys; key && *key; key++)
            lifted += lift_own_values(offering, *key, *value, at_ns, change);
        g_ptr_array_add(change->texts,
                        arena_printf(arena, "set %s to %s%s (%s)", subject, *value,
                                     lifted > 0 ? ", also on nodes with a lower one of their own" : "", proposal->why));
    }
    g_ptr_array_add(offering->offers, offer);
}

void offer_settings(const Offering *offering, unsigned symptoms, GPtrArray *named_nodes)
{
    Cluster *cluster = offering->cluster;
    const Advisor *advisor = cluster->policy_type->advisor;
    if (!advisor)
        return;
    Consultation consultation = { cluster, symptoms, named_nodes, arena_array(offering->arena, sizeof(Proposal)),
                                  offering->arena };
    advisor->propose_settings(cluster->policy, &consultation);
    EACH_ITEM (consultation.proposals, const Proposal, proposal)
        add_offer(offering, proposal);
}
