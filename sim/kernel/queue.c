#include "sim/kernel/queue.h"

#include "sim/kernel/heap.h"

/* Most events come due within moments, while thousands of timers wait for hours. Apart, they do not sift past those. */
enum { SOON, LATER, HEAPS };
#define SOON_NS (20 * SIM_SECOND)
#define NO_SLOT UINT32_MAX

typedef struct {
    EventFn run;
    void *context;
    uint32_t argument;
    uint32_t generation; /* never 0; moves on when the event runs or is cancelled */
    uint32_t heap;
    uint32_t next_free;
} Slot;

struct EventQueue {
    SimTime now_ns;
    uint64_t scheduled;
    Heap due[HEAPS]; /* slots, by time and then by order of scheduling */
    GArray *slots;   /* Slot */
    uint32_t first_free;
};

EventQueue *queue_new(void)
{
    EventQueue *queue = g_new0(EventQueue, 1);
    queue->slots = g_array_new(false, false, sizeof(Slot));
    queue->first_free = NO_SLOT;
    return queue;
}

void queue_free(EventQueue *queue)
{
    if (!queue)
        return;
    heap_clear(&queue->due[SOON]);
    heap_clear(&queue->due[LATER]);
    g_array_unref(queue->slots);
    g_free(queue);
}

SimTime queue_now(const EventQueue *queue)
{
    return queue->now_ns;
}

static Slot *slot_at(const EventQueue *queue, uint32_t index)
{
    return &g_array_index(queue->slots, Slot, index);
}

static uint32_t claim_slot(EventQueue *queue)
{
    uint32_t index = queue->first_free;
    if (index == NO_SLOT)
        return g_array_append_vals(queue->slots, &(Slot){ .generation = 1 }, 1)->len - 1;
    queue->first_free = slot_at(queue, index)->next_free;
    return index;
}

static uint32_t next_generation(const Slot *slot)
{
    return slot->generation % UINT32_MAX + 1;
}

static void release_slot(EventQueue *queue, uint32_t index)
{
    Slot *slot = slot_at(queue, index);
    slot->generation = next_generation(slot);
    heap_remove(&queue->due[slot->heap], index);
    slot->next_free = queue->first_free;
    queue->first_free = index;
}

static bool is_pending(const EventQueue *queue, Timer timer)
{
    return timer.generation != 0 && timer.slot < queue->slots->len &&
           slot_at(queue, timer.slot)->generation == timer.generation;
}

static uint32_t heap_for(const EventQueue *queue, SimTime at_ns)
{
    return at_ns - queue->now_ns <= SOON_NS ? SOON : LATER;
}

/* An event that stays in its heap is moved there, mostly by a few positions. */
static void schedule(EventQueue *queue, Timer *timer, HeapEntry entry, Slot event)
{
    g_assert(entry.key >= queue->now_ns);
    event.heap = heap_for(queue, entry.key);
    bool stays = entry.key != SIM_NEVER && is_pending(queue, *timer) && slot_at(queue, timer->slot)->heap == event.heap;
    if (!stays)
        queue_cancel(queue, timer);
    if (entry.key == SIM_NEVER)
        return;
    entry.id = stays ? timer->slot : claim_slot(queue);
    Slot *slot = slot_at(queue, entry.id);
    event.generation = stays ? next_generation(slot) : slot->generation;
    *slot = event;
    heap_set(&queue->due[event.heap], entry);
    *timer = (Timer){ .slot = entry.id, .generation = event.generation };
}

Timer queue_schedule(EventQueue *queue, SimTime at_ns, EventFn run, void *context, uint32_t argument)
{
    Timer timer = { 0 };
    queue_reschedule(queue, &timer, at_ns, run, context, argument);
    return timer;
}

void queue_reschedule_late(EventQueue *queue, Timer *timer, SimTime at_ns, uint32_t turn, EventFn run, void *context)
{
    schedule(queue, timer, (HeapEntry){ .key = at_ns, .tie = UINT64_MAX - UINT32_MAX + turn },
             (Slot){ .run = run, .context = context, .argument = turn });
}

void queue_reschedule_in_place(EventQueue *queue, Timer *timer, SimTime at_ns, uint64_t place, EventFn run,
                               void *context, uint32_t argument)
{
    schedule(queue, timer, (HeapEntry){ .key = at_ns, .tie = place },
             (Slot){ .run = run, .context = context, .argument = argument });
}

void queue_reschedule(EventQueue *queue, Timer *timer, SimTime at_ns, EventFn run, void *context, uint32_t argument)
{
    queue_reschedule_in_place(queue, timer, at_ns, queue_reserve_places(queue, 1), run, context, argument);
}

uint64_t queue_reserve_places(EventQueue *queue, uint32_t count)
{
    queue->scheduled += count;
    return queue->scheduled - count;
}

void queue_cancel(EventQueue *queue, Timer *timer)
{
    if (is_pending(queue, *timer))
        release_slot(queue, timer->slot);
    *timer = (Timer){ 0 };
}

SimTime queue_due(const EventQueue *queue, Timer timer)
{
    return is_pending(queue, timer) ? heap_find(&queue->due[slot_at(queue, timer.slot)->heap], timer.slot)->key
                                    : SIM_NEVER;
}

/* NULL if there is none. */
static const HeapEntry *next_due(const EventQueue *queue)
{
    const HeapEntry *soon = queue->due[SOON].count ? queue->due[SOON].entries : NULL;
    const HeapEntry *later = queue->due[LATER].count ? queue->due[LATER].entries : NULL;
    return !soon || (later && heap_precedes(later, soon)) ? later : soon;
}

SimTime queue_next_time(const EventQueue *queue)
{
    SimTime soon_ns = queue->due[SOON].count ? queue->due[SOON].entries[0].key : SIM_NEVER;
    SimTime later_ns = queue->due[LATER].count ? queue->due[LATER].entries[0].key : SIM_NEVER;
    return MIN(soon_ns, later_ns);
}

bool queue_run_next(EventQueue *queue)
{
    const HeapEntry *due = next_due(queue);
    if (!due)
        return false;
    HeapEntry next = *due;
    Slot event = *slot_at(queue, next.id);
    release_slot(queue, next.id);
    queue->now_ns = next.key;
    event.run(event.context, event.argument);
    return true;
}

void queue_advance(EventQueue *queue, SimTime to_ns)
{
    g_assert(to_ns >= queue->now_ns && to_ns <= queue_next_time(queue));
    queue->now_ns = to_ns;
}
