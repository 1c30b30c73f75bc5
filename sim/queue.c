#include "sim/queue.h"

#include "sim/heap.h"

typedef struct {
    EventFn run;
    void *context;
    uint32_t argument;
    uint32_t generation; /* never 0; moves on when the event runs or is cancelled */
} Slot;

struct EventQueue {
    SimTime now_ns;
    uint64_t scheduled;
    Heap due;           /* slots, by time and then by order of scheduling */
    GArray *slots;      /* Slot */
    GArray *free_slots; /* uint32_t */
};

EventQueue *queue_new(void)
{
    EventQueue *queue = g_new0(EventQueue, 1);
    queue->slots = g_array_new(false, false, sizeof(Slot));
    queue->free_slots = g_array_new(false, false, sizeof(uint32_t));
    return queue;
}

void queue_free(EventQueue *queue)
{
    if (!queue)
        return;
    heap_clear(&queue->due);
    g_array_unref(queue->slots);
    g_array_unref(queue->free_slots);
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
    GArray *free_slots = queue->free_slots;
    if (free_slots->len == 0)
        return g_array_append_vals(queue->slots, &(Slot){ .generation = 1 }, 1)->len - 1;
    uint32_t index = g_array_index(free_slots, uint32_t, free_slots->len - 1);
    g_array_set_size(free_slots, free_slots->len - 1);
    return index;
}

static void release_slot(EventQueue *queue, uint32_t index)
{
    Slot *slot = slot_at(queue, index);
    slot->generation = slot->generation % UINT32_MAX + 1;
    heap_remove(&queue->due, index);
    g_array_append_val(queue->free_slots, index);
}

static bool is_pending(const EventQueue *queue, Timer timer)
{
    return timer.slot < queue->slots->len && slot_at(queue, timer.slot)->generation == timer.generation;
}

static Timer schedule(EventQueue *queue, SimTime at_ns, uint64_t tie, EventFn run, void *context, uint32_t argument)
{
    g_assert(at_ns >= queue->now_ns);
    if (at_ns == SIM_NEVER)
        return (Timer){ 0 };
    uint32_t index = claim_slot(queue);
    Slot *slot = slot_at(queue, index);
    *slot = (Slot){ .run = run, .context = context, .argument = argument, .generation = slot->generation };
    heap_set(&queue->due, (HeapEntry){ .key = at_ns, .tie = tie, .id = index });
    return (Timer){ .slot = index, .generation = slot->generation };
}

Timer queue_schedule(EventQueue *queue, SimTime at_ns, EventFn run, void *context, uint32_t argument)
{
    return schedule(queue, at_ns, queue->scheduled++, run, context, argument);
}

void queue_reschedule_late(EventQueue *queue, Timer *timer, SimTime at_ns, uint32_t turn, EventFn run, void *context)
{
    queue_cancel(queue, timer);
    *timer = schedule(queue, at_ns, UINT64_MAX - UINT32_MAX + turn, run, context, turn);
}

void queue_reschedule(EventQueue *queue, Timer *timer, SimTime at_ns, EventFn run, void *context, uint32_t argument)
{
    queue_cancel(queue, timer);
    *timer = queue_schedule(queue, at_ns, run, context, argument);
}

void queue_cancel(EventQueue *queue, Timer *timer)
{
    if (is_pending(queue, *timer))
        release_slot(queue, timer->slot);
    *timer = (Timer){ 0 };
}

SimTime queue_due(const EventQueue *queue, Timer timer)
{
    const HeapEntry *entry = is_pending(queue, timer) ? heap_find(&queue->due, timer.slot) : NULL;
    return entry ? entry->key : SIM_NEVER;
}

SimTime queue_next_time(const EventQueue *queue)
{
    return queue->due.count ? queue->due.entries[0].key : SIM_NEVER;
}

bool queue_run_next(EventQueue *queue)
{
    if (queue->due.count == 0)
        return false;
    HeapEntry next = queue->due.entries[0];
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
