/* A thread with a SignalDelay takes no signal until the end of that scope. Threads that it starts take none at all. */
#pragma once

#include <glib.h>
#include <signal.h>

typedef sigset_t SignalDelay; /* the signals that were blocked before */

static inline SignalDelay delay_signals(void)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    return before;
}

static inline void end_signal_delay(const SignalDelay *before)
{
    pthread_sigmask(SIG_SETMASK, before, NULL);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SignalDelay, end_signal_delay)
