#include "analysis/advise/remedy.h"

#include "analysis/metrics/metric_value.h"

const char *const change_kind_names[] = { "moves", "settings", "nodes", NULL };

Offer *offer_new(Arena *arena, ChangeKind kind, const char *subject)
{
    return arena_copy(arena, &(Offer){ kind, subject, arena_list(arena) }, 1, sizeof(Offer));
}

Change *offer_add(Offer *offer, Arena *arena)
{
    Change change = { offer, arena_list(arena), arena_json(arena, json_array()), .amount = 1,
                      .degree = offer->changes->len };
    g_ptr_array_add(offer->changes, arena_copy(arena, &change, 1, sizeof change));
    return offer->changes->pdata[change.degree];
}

/* Exact, in the largest unit that allows that. */
void change_add_event(Change *change, SimTime at_ns, EventKind kind, json_t *arguments)
{
    json_array_append_new(change->events, json_pack("{ss sb so}", "at", units_exact_time(at_ns).text, "remedy", true,
                                                    event_kind_name(kind), arguments));
}

Remedy remedy_with(Remedy remedy, const Change *change, Arena *arena)
{
    const Change **changes = arena_alloc(arena, remedy.count + 1, sizeof(const Change *));
    size_t position = remedy.count;
    for (size_t i = 0; i < remedy.count; i++) {
        changes[i] = remedy.changes[i];
        if (g_str_equal(changes[i]->offer->subject, change->offer->subject))
            position = i;
    }
    changes[position] = change;
    return (Remedy){ changes, MAX(remedy.count, position + 1), remedy.puts_back };
}

Remedy remedy_without(Remedy remedy, size_t position, Arena *arena)
{
    const Change **changes = arena_alloc(arena, remedy.count, sizeof(const Change *));
    for (size_t i = 0; i + 1 < remedy.count; i++)
        changes[i] = remedy.changes[i + (i >= position)];
    return (Remedy){ changes, remedy.count - 1, remedy.puts_back };
}

uint32_t remedy_amount(Remedy remedy, ChangeKind kind)
{
    uint32_t amount = 0;
    for (size_t i = 0; i < remedy.count; i++)
        amount += remedy.changes[i]->offer->kind == kind ? remedy.changes[i]->amount : 0;
    return amount;
}

uint32_t remedy_temporary_settings(Remedy remedy)
{
    uint32_t count = 0;
    for (size_t i = 0; i < remedy.count; i++)
        count += remedy.changes[i]->undoing != NULL;
    return count;
}

bool remedy_concedes(Remedy remedy)
{
    for (size_t i = 0; i < remedy.count; i++)
        if (remedy.changes[i]->is_concession)
            return true;
    return false;
}

static void add_events(json_t *events, Remedy remedy, bool moves)
{
    for (size_t i = 0; i < remedy.count; i++)
        if ((remedy.changes[i]->offer->kind == CHANGE_MOVES) == moves)
            json_array_extend(events, remedy.changes[i]->events);
}

/* The scenario's own events keep their places, as their random choices depend on those. An event with `after` waits
 * for the one listed before it, so the settings are put back right behind the last work. */
const char *const *remedy_overrides(Remedy remedy, const Scenario *scenario, Arena *arena)
{
    g_autoptr(json_t) events = json_array();
    bool is_in_order = scenario->event_count == 0 || remedy_amount(remedy, CHANGE_MOVES) > 0;
    if (is_in_order)
        add_events(events, remedy, false);
    add_events(events, remedy, true);
    for (size_t i = 0; remedy.puts_back && i < remedy.count; i++)
        EACH_ELEMENT (remedy.changes[i]->undoing, action)
            json_array_append_new(events, json_pack("{ss sb sO}", "after", "settled", "remedy", true, "set", action));
    if (!is_in_order)
        add_events(events, remedy, false);

    const char **overrides = arena_alloc(arena, json_array_size(events) + 1, sizeof *overrides);
    EACH_ELEMENT (events, event) {
        g_autofree char *text = json_to_text(event, false);
        overrides[event_index] = arena_printf(arena, "events.+=%s", text);
    }
    return overrides;
}
