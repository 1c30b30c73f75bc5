#include "sim/sharing.h"

#include <string.h>

/* Levels this close are a tie, and a link this close to its capacity is full. */
#define TIE 1e-10
/* A level that moves by less has only been rounded another way. */
#define NOISE 1e-13

void sharing_clear(Sharing *sharing)
{
    for (LinkId id = 0; id < sharing->link_count; id++)
        g_free(sharing->links[id].flows);
    g_free(sharing->links);
    g_free(sharing->flows);
    g_free(sharing->changed);
    g_free(sharing->demands);
    heap_clear(&sharing->suspects);
    *sharing = (Sharing){ 0 };
}

static double full_load(const Link *link)
{
    return link->capacity * (1 - TIE);
}

/* Any change disturbs a full link, but an open one only by filling it. */
static void trust(Link *link)
{
    link->alarm = link->level < LEVEL_OPEN ? -INFINITY : full_load(link);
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

static inline void bind_flow(Sharing *sharing, Flow *flow, LinkId bottleneck)
{
    if (bottleneck != flow->bottleneck) {
        note_change(sharing, flow->bottleneck);
        note_change(sharing, bottleneck);
        flow->bottleneck = bottleneck;
    }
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
    double tied = lowest_level(sharing, flow) * (1 + TIE);
    const LinkId *id = flow->links;
    while (sharing->links[*id].level > tied)
        id++;
    return *id;
}

/* One step of Newton's method: what is left for each flow that wants `guess` or more. Never above the true level. */
static double share_above(const double *demands, uint32_t count, double capacity, double guess)
{
    double taken = 0;
    uint32_t wanting = 0;
    for (uint32_t i = 0; i < count; i++) {
        taken += MIN(demands[i], guess);
        wanting += demands[i] >= guess;
    }
    return guess + (capacity - taken) / wanting;
}

/* The level at which the link is just full, when no flow takes more than it demands. */
static double fair_level(const Link *link, const double *demands, double guess)
{
    double total = 0;
    double most = 0;
    for (uint32_t i = 0; i < link->flow_count; i++) {
        total += demands[i];
        most = MAX(most, demands[i]);
    }
    if (link->flow_count == 0 || total < full_load(link))
        return LEVEL_OPEN;
    if (total <= link->capacity)
        return most;
    /* Rounding must not carry a guess out of these bounds: above them, no flow would want it. */
    most = MIN(most, link->capacity);
    double least = MIN(most, link->capacity / link->flow_count);
    double level = share_above(demands, link->flow_count, link->capacity, MIN(guess, most));
    for (;;) {
        level = CLAMP(level, least, most);
        double next = share_above(demands, link->flow_count, link->capacity, level);
        next = CLAMP(next, least, most);
        if (next <= level * (1 + NOISE))
            return next;
        level = next;
    }
}

/* Gives the link the level that suits the others as they stand, and passes the new rates on. */
static void repair_link(Sharing *sharing, LinkId id)
{
    Link *link = &sharing->links[id];
    double *demands = sharing->demands;
    double old_level = link->level;
    link->alarm = INFINITY;
    link->level = LEVEL_OPEN;
    for (uint32_t i = 0; i < link->flow_count; i++) {
        const Flow *flow = &sharing->flows[link->flows[i]];
        demands[i] = flow->bottleneck == id ? lowest_level(sharing, flow) : flow->rate;
    }
    double level = fair_level(link, demands, old_level);
    link->level = fabs(level - old_level) > level * NOISE ? level : old_level;
    double load = 0;
    for (uint32_t i = 0; i < link->flow_count; i++) {
        Flow *flow = &sharing->flows[link->flows[i]];
        if (demands[i] > link->level * (1 + TIE))
            bind_flow(sharing, flow, id);
        else if (flow->bottleneck == id || demands[i] * (1 + TIE) >= link->level)
            bind_flow(sharing, flow, find_bottleneck(sharing, flow));
        load += flow->rate;
    }
    link->load = load;
    if (link->level != old_level)
        note_change(sharing, id);
    trust(link);
}

bool sharing_repair(Sharing *sharing, uint64_t most_steps)
{
    for (; sharing->suspects.count > 0 && most_steps > 0; most_steps--) {
        LinkId id = sharing->suspects.entries[0].id;
        heap_remove(&sharing->suspects, id);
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
    return fair_level(link, sharing->demands, 0);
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
        for (uint32_t k = 0; k < link->flow_count; k++) {
            Flow *flow = &sharing->flows[link->flows[k]];
            note_change(sharing, flow->bottleneck);
            flow->bottleneck = find_bottleneck(sharing, flow);
            note_change(sharing, flow->bottleneck);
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
    *link = (Link){ .level = LEVEL_OPEN, .capacity = capacity };
    trust(link);
    return sharing->link_count++;
}

void sharing_set_capacity(Sharing *sharing, LinkId id, double capacity)
{
    Link *link = &sharing->links[id];
    if (link->capacity == capacity)
        return;
    link->capacity = capacity;
    if (link->flow_count > 0)
        suspect(sharing, id, capacity / link->flow_count);
    else
        trust(link);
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
    }
    Flow *flow = &sharing->flows[id];
    flow->rate = 0;
    flow->link_count = (uint32_t)link_count;
    for (size_t i = 0; i < link_count; i++) {
        flow->links[i] = links[i];
        join_link(&sharing->links[links[i]], id);
    }
    flow->bottleneck = find_bottleneck(sharing, flow);
    if (sharing->links[flow->bottleneck].level < LEVEL_OPEN) {
        set_rate(sharing, flow, sharing->links[flow->bottleneck].level);
    } else {
        /* An unlimited rate would make suspects of the whole path, so the likeliest bottleneck sets one at once. */
        flow->bottleneck = find_least_spare(sharing, flow);
        heap_remove(&sharing->suspects, flow->bottleneck);
        repair_link(sharing, flow->bottleneck);
    }
    note_change(sharing, flow->bottleneck);
}

void sharing_remove_flow(Sharing *sharing, FlowId id)
{
    const Flow *flow = &sharing->flows[id];
    note_change(sharing, flow->bottleneck);
    for (uint32_t i = 0; i < flow->link_count; i++) {
        Link *link = &sharing->links[flow->links[i]];
        FlowId *place = link->flows;
        while (*place != id)
            place++;
        *place = link->flows[--link->flow_count];
        link->load -= flow->rate;
        if (link->flow_count == 0) {
            link->load = 0;
            link->level = LEVEL_OPEN;
            trust(link);
        } else if (link->load >= link->alarm) {
            suspect(sharing, flow->links[i], flow->rate);
        }
    }
}
