/* A place is where a node can be added: a tier, with a value of each label that its nodes share. */
#include "analysis/advise/offers/offers.h"
#include "sim/util/each.h"

enum { MOST_ADDED = 64, LEAST_OFFERED = 6, MOST_PLACES_TRIED_ALONE = 6, FEW_NODES = 24 };

typedef struct {
    const Node *model;
    const char *labels; /* as text; "" if it has none */
    uint32_t live;
} Place;

/* Such a label names one machine, so a new node cannot have the same. */
static bool is_personal(const char *key)
{
    return g_str_equal(key, "host") || key[0] == '_';
}

static const char *shared_labels(const Node *node, Arena *arena)
{
    GString *text = arena_string(arena);
    EACH_ITEM (node->labels, const Label, label)
        if (!is_personal(label->key))
            g_string_append_printf(text, "%s%s=%s", text->len > 0 ? ", " : "", label->key, label->value);
    return text->str;
}

static GArray *places_of(const Offering *offering, uint32_t tier)
{
    GArray *places = arena_array(offering->arena, sizeof(Place));
    GHashTable *positions = arena_table(offering->arena);
    EACH_ITEM (offering->cluster->nodes, const Node, node) {
        if (node->tier != tier || node->state == NODE_REMOVED)
            continue;
        const char *labels = shared_labels(node, offering->arena);
        if (!g_hash_table_contains(positions, labels)) {
            g_hash_table_insert(positions, (char *)labels, GUINT_TO_POINTER(places->len));
            g_array_append_vals(places, &(Place){ node, labels, 0 }, 1);
        }
        Place *place = &g_array_index(places, Place, GPOINTER_TO_UINT(g_hash_table_lookup(positions, labels)));
        place->live += node->state == NODE_UP;
    }
    return places;
}

static const char *unused_name(const Offering *offering, const char *wanted)
{
    Words names = offering->scenario->node_names;
    for (size_t i = 0; i < names.count; i++)
        if (g_str_has_prefix(names.items[i], wanted))
            return unused_name(offering, arena_printf(offering->arena, "%s-new", wanted));
    return wanted;
}

static json_t *node_entry(const Node *model, const char *name)
{
    json_t *entry = json_pack("{ss ss}", "name", name, "like", model->name);
    EACH_ITEM (model->labels, const Label, label) {
        json_t *value = g_str_equal(label->key, "host") ? json_string(name)
                        : is_personal(label->key)       ? json_null()
                                                        : json_string(label->value);
        json_object_set_new(json_member(entry, "labels", json_object), label->key, value);
    }
    return entry;
}

/* Each node goes to the place that has the fewest. */
static void add_nodes(const Offering *offering, Change *change, const Place *places, uint32_t count, SimTime at_ns)
{
    Arena *arena = offering->arena;
    const Record *record = offering->cluster->record;
    const char *tier = g_array_index(record->tiers, RecordTier, places->model->tier).name;
    const char *stem = unused_name(offering, record->tiers->len > 1 ? arena_printf(arena, "added-%s", tier) : "added");
    g_autofree uint32_t *added = g_new0(uint32_t, count);
    for (uint32_t number = 1; number <= change->amount; number++) {
        uint32_t least = 0;
        for (uint32_t i = 1; i < count; i++)
            least = places[i].live + added[i] < places[least].live + added[least] ? i : least;
        added[least]++;
        change_add_event(change, at_ns, EVENT_ADD_NODES,
                         node_entry(places[least].model, arena_printf(arena, "%s-%u", stem, number)));
    }
    const char *when = at_ns > 0 ? arena_printf(arena, ", at %s", units_time(sim_seconds(at_ns)).text) : "";
    for (uint32_t i = 0; i < count; i++)
        if (added[i] > 0)
            g_ptr_array_add(change->texts, arena_printf(arena, "add %u node%s like %s%s%s%s", added[i],
                                                        added[i] == 1 ? "" : "s", places[i].model->name,
                                                        *places[i].labels ? " with " : "", places[i].labels, when));
}

static void add_offer(const Offering *offering, const Place *places, uint32_t count, SimTime at_ns)
{
    Offer *offer = offer_new(offering->arena, CHANGE_NODES,
                             arena_printf(offering->arena, "nodes of tier %u", places->model->tier));
    uint32_t live = 0;
    for (uint32_t i = 0; i < count; i++)
        live += places[i].live;
    for (uint32_t amount = 1; amount <= CLAMP(2 * live, LEAST_OFFERED, MOST_ADDED); amount++) {
        Change *change = offer_add(offer, offering->arena);
        change->amount = amount;
        add_nodes(offering, change, places, count, at_ns);
    }
    g_ptr_array_add(offering->offers, offer);
}

static void offer_at(const Offering *offering, SimTime at_ns)
{
    for (uint32_t tier = 0; at_ns != SIM_NEVER && tier < offering->cluster->record->tiers->len; tier++) {
        const GArray *places = places_of(offering, tier);
        if (places->len > 0)
            add_offer(offering, (const Place *)places->data, places->len, at_ns);
        bool one_may_do = offering->cluster->nodes->len <= FEW_NODES || offering->cluster->missing_copies > 0;
        for (guint i = 0; one_may_do && places->len > 1 && places->len <= MOST_PLACES_TRIED_ALONE && i < places->len;
             i++)
            add_offer(offering, &g_array_index(places, Place, i), 1, at_ns);
    }
}

void offer_nodes(const Offering *offering)
{
    SimTime early_ns = 0;
    bool loses_a_place = false;
    for (size_t i = 0; i < offering->scenario->event_count; i++) {
        const EventSpec *event = &offering->scenario->events[i];
        /* A new node must not change which one a fault draws. */
        if (node_choice_is_random(&event->nodes))
            early_ns = MAX(early_ns, event->start == START_AT ? event->at_ns : offering->moments.rest_ns);
        /* It would share the fate of the others with its labels. */
        loses_a_place |= event->kind == EVENT_FAIL && event->nodes.labels.count > 0;
    }
    offer_at(offering, early_ns);
    if (loses_a_place && early_ns != offering->moments.rest_ns)
        offer_at(offering, offering->moments.rest_ns);
}
