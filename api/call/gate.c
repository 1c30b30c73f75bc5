#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): for a lock that lets no writer starve
#include "api/call/gate.h"

#include <errno.h>
#include <locale.h>
#include <pthread.h>
#include <unistd.h>

static pthread_rwlock_t gate = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
static locale_t plain_locale;
static _Thread_local int depth;
static _Thread_local locale_t host_locale;

/* Whoever forked, the other threads are gone. */
static void renew_in_child(void)
{
    gate = (pthread_rwlock_t)PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
    if (depth > 0)
        pthread_rwlock_rdlock(&gate);
}

static void prepare(void)
{
    plain_locale = newlocale(LC_ALL_MASK, "C", NULL);
    pthread_atfork(NULL, NULL, renew_in_child);
}

GatePass gate_enter(void)
{
    static pthread_once_t prepared = PTHREAD_ONCE_INIT;
    if (depth++ == 0) {
        pthread_once(&prepared, prepare);
        pthread_rwlock_rdlock(&gate);
        host_locale = uselocale(plain_locale);
    }
    return depth;
}

void gate_leave(void)
{
    if (--depth == 0) {
        uselocale(host_locale);
        pthread_rwlock_unlock(&gate);
    }
}

pid_t gate_fork(int (*host_fork)(void *context), void *context)
{
    pthread_rwlock_unlock(&gate);
    pthread_rwlock_wrlock(&gate);
    pid_t child = host_fork ? host_fork(context) : fork();
    int cause = errno;
    if (child != 0) {
        pthread_rwlock_unlock(&gate);
        pthread_rwlock_rdlock(&gate);
    }
    errno = cause;
    return child;
}
