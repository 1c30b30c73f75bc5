#include "sim/bandwidth/sharing.h"

#include <glib.h>
#include <math.h>

#include <string.h>

/* Bounds the rounding that gathers in a running load. */
enum { MOST_SHIFTS = 32 };

void sharing_clear(Sharing *sharing)
{
    for (LinkId id = 0; id < sharing->link_count; id++)
        g_free(sharing->links[id].flows);
    g_free(sharing->links);
    g_free(sharing->flows);
    g_free(sharing->changed);
    g_free(sharing->demands);
    g_free(sharing->visiting);
    heap_clear(&sharing->suspects);
    *sharing = (Sharing){ 0 };
}

/* Any change disturbs a full link, but an open one only by filling it. */
static void trust(Link *link)
{
    link->alarm = link->level < LEVEL_OPEN ? -INFINITY : level_full_load(link->capacity);
}

static void set_idle(Link *link)
{
    link->load = 0;
    link->level = link->capacity > 0 ? LEVEL_OPEN : 0;
    link->shifts_left = 0;
    trust(link);
}

/* Doubles that are not negative sort as their bits do. */
static HeapEntry by_rate(LinkId id, double rate)
{
    HeapEntry entry = { .tie = id, .id = id };
    memcpy(&entry.key, &rate, sizeof rate);
    return entry;
}

/* A level depends on lower ones only, so in this order most links are repaired once. */
static void suspect(Sharing *sharing, LinkId id, double rate)
{
    Link *link = &sharing->links[id];
    link->alarm = INFINITY;
    heap_set(&sharing->suspects, by_rate(id, link->level < LEVEL_OPEN ? link->level : rate));
}

static void note_change(Sharing *sharing, LinkId id)
{
    if (!sharing->links[id].changed)
        sharing->changed[sharing->changed_count++] = id;
    sharing->links[id].changed = true;
}

LinkId sharing_take_changed(Sharing *sharing)
{
    if (sharing->changed_count == 0)
        return LINK_NONE;
    LinkId id = sharing->changed[--sharing->changed_count];
    sharing->links[id].changed = false;
    return id;
}

static inline void set_rate(Sharing *sharing, Flow *flow, double rate)
{
    double change = rate - flow->rate;
    flow->rate = rate;
    for (uint32_t i = 0; i < flow->link_count; i++) {
        Link *link = &sharing->links[flow->links[i]];
        link->load += change;
        if (link->load >= link->alarm)
            suspect(sharing, flow->links[i], rate);
    }
}

static void move_to_position(Link *link, FlowId id, uint32_t position)
{
    FlowId *old_position = link->flows;
    while (*old_position != id)
        old_position++;
    *old_position = link->flows[position];
    link->flows[position] = id;
}

static void set_bottleneck(Sharing *sharing, FlowId id, LinkId bottleneck)
{
    Flow *flow = &sharing->flows[id];
    if (flow->bottleneck != LINK_NONE) {
        Link *link = &sharing->links[flow->bottleneck];
        move_to_position(link, id, --link->bound_count);
        note_change(sharing, flow->bottleneck);
    }
    if (bottleneck != LINK_NONE) {
        Link *link = &sharing->links[bottleneck];
        move_to_position(link, id, link->bound_count++);
        note_change(sharing, bottleneck);
    }
    flow->bottleneck = bottleneck;
}

static inline void bind_flow(Sharing *sharing, FlowId id, LinkId bottleneck)
{
    Flow *flow = &sharing->flows[id];
    if (bottleneck != flow->bottleneck)
        set_bottleneck(sharing, id, bottleneck);
    if (flow->rate != sharing->links[bottleneck].level)
        set_rate(sharing, flow, sharing->links[bottleneck].level);
}

static inline double lowest_level(const Sharing *sharing, const Flow *flow)
{
    double lowest = LEVEL_OPEN;
    for (uint32_t i = 0; i < flow->link_count; i++)
        lowest = MIN(lowest, sharing->links[flow->links[i]].level);
    return lowest;
}

static LinkId find_bottleneck(const Sharing *sharing, const Flow *flow)
{
    double tied = lowest_level(sharing, flow) * (1 + LEVEL_TIE);
    const LinkId *id = flow->links;
    while (sharing->links[*id].level > tied)
        id++;
    return *id;
}

/* Gives the link the level that suits the others as they stand, and passes the new rates on. */
static void repair_link(Sharing *sharing, LinkId id)
{
    Link *link = &sharing->links[id];
    double *demands = sharing->demands;
    FlowId *visiting = sharing->visiting;
    double old_level = link->level;
    link->alarm = INFINITY;
    link->level = LEVEL_OPEN;
    for (uint32_t i = 0; i < link->flow_count; i++) {
        const Flow *flow = &sharing->flows[link->flows[i]];
        demands[i] = i < link->bound_count ? lowest_level(sharing, flow) : flow->rate;
        visiting[i] = link->flows[i];
    }
    double level = level_find(demands, link->flow_count, link->capacity, old_level);
    link->level = fabs(level - old_level) > level * LEVEL_NOISE ? level : old_level;
    double load = 0;
    for (uint32_t i = 0; i < link->flow_count; i++) {
        const Flow *flow = &sharing->flows[visiting[i]];
        if (demands[i] > link->level * (1 + LEVEL_TIE))
            bind_flow(sharing, visiting[i], id);
        else if (flow->bottleneck == id || demands[i] * (1 + LEVEL_TIE) >= link->level)
            bind_flow(sharing, visiting[i], find_bottleneck(sharing, flow));
        load += flow->rate;
    }
    link->load = load;
    link->shifts_left = link->level < LEVEL_OPEN ? MOST_SHIFTS : 0;
    if (link->level != old_level)
        note_change(sharing, id);
    trust(link);
}

/* The usual repair of a full link: its level takes up the change in load, and every flow keeps its bottleneck.
 * False, with nothing changed, if that is not enough. */
static bool shift_level(Sharing *sharing, LinkId id)
{
    Link *link = &sharing->links[id];
    if (link->shifts_left == 0 || link->bound_count == 0)
        return false;
    double level = link->level + (link->capacity - link->load) / link->bound_count;
    if (level < link->level / 2) /* a steep fall would magnify the load's rounding */
        return false;
    if (fabs(level - link->level) > level * LEVEL_NOISE) {
        double old_level = link->level;
        uint32_t crossings = 0;
        link->level = LEVEL_OPEN;
        if (level > old_level) {
            for (uint32_t i = 0; i < link->bound_count; i++)
                crossings += lowest_level(sharing, &sharing->flows[link->flows[i]]) <= level * (1 + LEVEL_TIE);
        } else {
            for (uint32_t i = link->bound_count; i < link->flow_count; i++)
                crossings += sharing->flows[link->flows[i]].rate * (1 + LEVEL_TIE) >= level;
        }
        link->level = crossings ? old_level : level;
        if (crossings)
            return false;
        link->alarm = INFINITY;
        for (uint32_t i = 0; i < link->bound_count; i++)
            set_rate(sharing, &sharing->flows[link->flows[i]], level);
        note_change(sharing, id);
    }
    link->shifts_left--;
    trust(link);
    return true;
}

bool sharing_repair(Sharing *sharing, uint64_t most_steps)
{
    for (; sharing->suspects.count > 0 && most_steps > 0; most_steps--) {
        LinkId id = sharing->suspects.entries[0].id;
        heap_remove(&sharing->suspects, id);
        if (!shift_level(sharing, id))
            repair_link(sharing, id);
    }
    return sharing->suspects.count == 0;
}

/* The suspects, and every finite link that a chain of flows joins to one. */
static GArray *take_component(Sharing *sharing)
{
    GArray *component = g_array_new(false, false, sizeof(LinkId));
    while (sharing->suspects.count > 0) {
        LinkId id = sharing->suspects.entries[0].id;
        heap_remove(&sharing->suspects, id);
        sharing->links[id].filling = true;
        g_array_append_val(component, id);
    }
    for (guint reached = 0; reached < component->len; reached++) {
        const Link *link = &sharing->links[g_array_index(component, LinkId, reached)];
        for (uint32_t i = 0; i < link->flow_count; i++) {
            const Flow *flow = &sharing->flows[link->flows[i]];
            for (uint32_t k = 0; k < flow->link_count; k++) {
                Link *other = &sharing->links[flow->links[k]];
                if (!other->filling && isfinite(other->capacity)) {
                    other->filling = true;
                    g_array_append_val(component, flow->links[k]);
                }
            }
        }
    }
    return component;
}

/* What the link could give each flow that no lower level has fixed yet. */
static double open_share(Sharing *sharing, const Link *link)
{
    for (uint32_t i = 0; i < link->flow_count; i++)
        sharing->demands[i] = lowest_level(sharing, &sharing->flows[link->flows[i]]);
    return level_find(sharing->demands, link->flow_count, link->capacity, 0);
}

/* Fixes levels from the lowest up. Shares only grow meanwhile, so a link whose share has grown goes back in line. */
static void fill(Sharing *sharing, const LinkId *ids, guint count)
{
    Heap *line = &sharing->suspects;
    for (guint i = 0; i < count; i++) {
        sharing->links[ids[i]].level = LEVEL_OPEN;
        heap_set(line, by_rate(ids[i], 0));
    }
    while (line->count > 0) {
        HeapEntry first = line->entries[0];
        double share = open_share(sharing, &sharing->links[first.id]);
        HeapEntry fresh = by_rate(first.id, share);
        if (fresh.key > first.key) {
            heap_set(line, fresh);
        } else {
            sharing->links[first.id].level = share;
            heap_remove(line, first.id);
        }
    }
}

void sharing_refill(Sharing *sharing)
{
    g_autoptr(GArray) component = take_component(sharing);
    const LinkId *ids = (const LinkId *)component->data;
    fill(sharing, ids, component->len);
    for (guint i = 0; i < component->len; i++) {
        Link *link = &sharing->links[ids[i]];
        link->load = 0;
        link->shifts_left = 0;
        for (uint32_t k = 0; k < link->flow_count; k++)
            sharing->visiting[k] = link->flows[k];
        for (uint32_t k = 0; k < link->flow_count; k++) {
            Flow *flow = &sharing->flows[sharing->visiting[k]];
            set_bottleneck(sharing, sharing->visiting[k], find_bottleneck(sharing, flow));
            flow->rate = sharing->links[flow->bottleneck].level;
            link->load += flow->rate;
        }
        link->filling = false;
        trust(link);
    }
}

LinkId sharing_add_link(Sharing *sharing, double capacity)
{
    if (sharing->link_count == sharing->link_room) {
        sharing->link_room = 2 * sharing->link_room + 16;
        sharing->links = g_renew(Link, sharing->links, sharing->link_room);
        sharing->changed = g_renew(LinkId, sharing->changed, sharing->link_room);
    }
    Link *link = &sharing->links[sharing->link_count];
    *link = (Link){ .capacity = capacity };
    set_idle(link);
    return sharing->link_count++;
}

void sharing_set_capacity(Sharing *sharing, LinkId id, double capacity)
{
    Link *link = &sharing->links[id];
    if (link->capacity == capacity)
        return;
    link->capacity = capacity;
    link->shifts_left = 0;
    if (link->flow_count > 0)
        suspect(sharing, id, capacity / link->flow_count);
    else
        set_idle(link);
}

static void join_link(Link *link, FlowId id)
{
    if (link->flow_count == link->flow_room) {
        link->flow_room = 2 * link->flow_room + 6;
        link->flows = g_renew(FlowId, link->flows, link->flow_room);
    }
    link->flows[link->flow_count++] = id;
}

static LinkId find_least_spare(const Sharing *sharing, const Flow *flow)
{
    LinkId tightest = flow->links[0];
    for (uint32_t i = 1; i < flow->link_count; i++) {
        const Link *link = &sharing->links[flow->links[i]];
        if (link->capacity - link->load < sharing->links[tightest].capacity - sharing->links[tightest].load)
            tightest = flow->links[i];
    }
    return tightest;
}

void sharing_add_flow(Sharing *sharing, FlowId id, const LinkId *links, size_t link_count)
{
    if (id >= sharing->flow_room) {
        sharing->flow_room = 2 * id + 16;
        sharing->flows = g_renew(Flow, sharing->flows, sharing->flow_room);
        sharing->demands = g_renew(double, sharing->demands, sharing->flow_room);
        sharing->visiting = g_renew(FlowId, sharing->visiting, sharing->flow_room);
    }
    Flow *flow = &sharing->flows[id];
    flow->rate = 0;
    flow->bottleneck = LINK_NONE;
    flow->link_count = (uint32_t)link_count;
    for (size_t i = 0; i < link_count; i++) {
        flow->links[i] = links[i];
        join_link(&sharing->links[links[i]], id);
    }
    if (lowest_level(sharing, flow) < LEVEL_OPEN) {
        set_bottleneck(sharing, id, find_bottleneck(sharing, flow));
        set_rate(sharing, flow, sharing->links[flow->bottleneck].level);
    } else {
        /* An unlimited rate would make suspects of the whole path, so the likeliest bottleneck sets one at once. */
        set_bottleneck(sharing, id, find_least_spare(sharing, flow));
        heap_remove(&sharing->suspects, flow->bottleneck);
        repair_link(sharing, flow->bottleneck);
    }
}

void sharing_remove_flow(Sharing *sharing, FlowId id)
{
    const Flow *flow = &sharing->flows[id];
    set_bottleneck(sharing, id, LINK_NONE);
    for (uint32_t i = 0; i < flow->link_count; i++) {
        Link *link = &sharing->links[flow->links[i]];
        move_to_position(link, id, --link->flow_count);
        link->load -= flow->rate;
        if (link->flow_count == 0)
            set_idle(link);
        else if (link->load >= link->alarm)
            suspect(sharing, flow->links[i], flow->rate);
    }
}
