#include <criterion/criterion.h>

#include "sim/kernel/queue.h"

static void write_letter(void *log, uint32_t letter)
{
    g_string_append_c(log, (char)letter);
}

static void run_all(EventQueue *queue)
{
    while (queue_run_next(queue))
        continue;
}

Test(queue, events_run_by_time_and_then_in_the_order_scheduled)
{
    g_autoptr(EventQueue) queue = queue_new();
    g_autoptr(GString) log = g_string_new(NULL);
    Timer moved = queue_schedule(queue, 1, write_letter, log, 'x');
    queue_schedule(queue, 9, write_letter, log, 'e');
    for (uint32_t letter = 'a'; letter <= 'c'; letter++)
        queue_schedule(queue, 5, write_letter, log, letter);
    queue_reschedule(queue, &moved, 5, write_letter, log, 'd');
    cr_assert_eq(queue_due(queue, moved), 5);
    cr_assert_eq(queue_next_time(queue), 5);
    run_all(queue);
    cr_assert_str_eq(log->str, "abcde");
    cr_assert_eq(queue_now(queue), 9);
}

Test(queue, a_stale_timer_cannot_cancel_the_event_that_took_its_slot)
{
    g_autoptr(EventQueue) queue = queue_new();
    g_autoptr(GString) log = g_string_new(NULL);
    Timer stale = queue_schedule(queue, 1, write_letter, log, 'a');
    run_all(queue);
    queue_schedule(queue, 2, write_letter, log, 'b');
    Timer cancelled = queue_schedule(queue, 3, write_letter, log, 'x');
    cr_assert_eq(queue_due(queue, stale), SIM_NEVER);
    queue_cancel(queue, &stale);
    queue_cancel(queue, &cancelled);
    queue_cancel(queue, &(Timer){ 0 });
    run_all(queue);
    cr_assert_str_eq(log->str, "ab");
}

Test(queue, never_schedules_nothing_and_advancing_runs_nothing)
{
    g_autoptr(EventQueue) queue = queue_new();
    cr_assert_eq(queue_due(queue, queue_schedule(queue, SIM_NEVER, write_letter, NULL, 0)), SIM_NEVER);
    cr_assert_not(queue_run_next(queue));
    Timer timer = queue_schedule(queue, SIM_HOUR, write_letter, NULL, 0);
    queue_advance(queue, SIM_HOUR);
    cr_assert_eq(queue_now(queue), SIM_HOUR);
    cr_assert_eq(queue_due(queue, timer), SIM_HOUR);
}

static void branch(void *queue, uint32_t depth)
{
    for (int i = 0; i < 2 && depth > 0; i++)
        queue_schedule(queue, queue_now(queue) + i, branch, queue, depth - 1);
}

Test(queue, a_running_event_may_schedule_more_than_the_queue_has_room_for)
{
    g_autoptr(EventQueue) queue = queue_new();
    queue_schedule(queue, 0, branch, queue, 9);
    unsigned count = 0;
    while (queue_run_next(queue))
        count++;
    cr_assert_eq(count, 1023);
    cr_assert_eq(queue_now(queue), 9);
}

Test(queue, late_events_run_after_the_others_of_their_instant_and_by_turn)
{
    g_autoptr(EventQueue) queue = queue_new();
    g_autoptr(GString) log = g_string_new(NULL);
    Timer first = { 0 };
    Timer second = { 0 };
    queue_reschedule_late(queue, &second, 1, 'x', write_letter, log);
    queue_reschedule_late(queue, &second, 5, 'c', write_letter, log);
    queue_reschedule_late(queue, &first, 5, 'b', write_letter, log);
    queue_schedule(queue, 6, write_letter, log, 'd');
    queue_schedule(queue, 5, write_letter, log, 'a');
    run_all(queue);
    cr_assert_str_eq(log->str, "abcd");
}

Test(queue, an_event_that_is_queued_late_runs_in_the_place_reserved_for_it)
{
    g_autoptr(EventQueue) queue = queue_new();
    g_autoptr(GString) log = g_string_new(NULL);
    queue_schedule(queue, 5, write_letter, log, 'a');
    uint64_t place = queue_reserve_places(queue, 1);
    queue_schedule(queue, 5, write_letter, log, 'c');
    queue_reschedule_in_place(queue, &(Timer){ 0 }, 5, place, write_letter, log, 'b');
    run_all(queue);
    cr_assert_str_eq(log->str, "abc");
}
