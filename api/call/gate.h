/* What each call of the library passes on its way in and out.
 *
 * Inside, the thread's locale is "C", so that numbers never change form. And no other thread forks a worker: a child
 * would inherit the locks of GLib that this thread held at that moment, and wait for them for ever.
 */
#pragma once

#include <glib.h>
#include <sys/types.h>

/* For the rest of the scope. These may nest. */
#define INSIDE_GATE G_GNUC_UNUSED g_auto(GatePass) gate_pass = gate_enter()

typedef int GatePass;
GatePass gate_enter(void);
void gate_leave(void);

static inline void gate_end_pass(G_GNUC_UNUSED const GatePass *pass)
{
    gate_leave();
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(GatePass, gate_end_pass)

/* From inside: forks once all other threads are outside, by the host's function unless that is NULL. */
pid_t gate_fork(int (*host_fork)(void *context), void *context);
