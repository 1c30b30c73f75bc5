/* The event queue, which owns the clock. Events at one instant run in the order they were scheduled. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#include "sim/kernel/clock.h"

typedef struct EventQueue EventQueue;
typedef void (*EventFn)(void *context, uint32_t argument);

/* Names one scheduled event. All zeros names none, and a handle goes stale once its event has run. */
typedef struct {
    uint32_t slot;
    uint32_t generation;
} Timer;

EventQueue *queue_new(void);
void queue_free(EventQueue *queue);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EventQueue, queue_free)

SimTime queue_now(const EventQueue *queue);

/* `at_ns` is not in the past. SIM_NEVER schedules nothing. */
Timer queue_schedule(EventQueue *queue, SimTime at_ns, EventFn run, void *context, uint32_t argument);
/* Cancels what `timer` names, if anything, and schedules in its place. */
void queue_reschedule(EventQueue *queue, Timer *timer, SimTime at_ns, EventFn run, void *context, uint32_t argument);
/* The same for an event that runs after all ordinary ones at its instant, and among its kind by `turn`, which is also
 * its argument. So its position does not depend on when it was scheduled. */
void queue_reschedule_late(EventQueue *queue, Timer *timer, SimTime at_ns, uint32_t turn, EventFn run, void *context);
/* For events that are kept out of the queue at first: holds `count` places in the order of scheduling, and returns the
 * first. An event in such a place runs, at its instant, as if it had been scheduled then. */
uint64_t queue_reserve_places(EventQueue *queue, uint32_t count);
void queue_reschedule_in_place(EventQueue *queue, Timer *timer, SimTime at_ns, uint64_t place, EventFn run,
                               void *context, uint32_t argument);
void queue_cancel(EventQueue *queue, Timer *timer);
/* When the event is due, or SIM_NEVER if it has run, is running or was cancelled. */
SimTime queue_due(const EventQueue *queue, Timer timer);

/* SIM_NEVER when the queue is empty. */
SimTime queue_next_time(const EventQueue *queue);
/* Moves the clock to the next event and runs it. False if there is none. */
bool queue_run_next(EventQueue *queue);
/* Moves the clock without running anything; `to_ns` is not past the next event. */
void queue_advance(EventQueue *queue, SimTime to_ns);
