/* A process that carries out tasks. For a task of several runs it runs the first, the trunk, and at the junction forks
 * a branch for each of the others: the kernel's copy of the process is the saved state. */
#pragma once

#include <semaphore.h>
#include <sys/types.h>

#include "analysis/studies/runner/original.h"

/* What forks in place of fork(2), for a host that has to know of it. All zero is fork(2). */
typedef struct {
    pid_t (*fork)(void *context);
    void *context;
} Forker;

/* In memory that all workers and branches share. */
typedef struct {
    sem_t jobs;     /* each process takes one while it simulates */
    sem_t speaking; /* a trunk and its branches reply on one socket */
} WorkerLocks;

/* As fork, but the child does not outlive this thread. */
pid_t worker_fork(Forker forker);
/* Sends the text and its NUL. False if nobody listens. */
bool worker_send(int socket, const char *text);
/* Reads tasks and sends replies until the socket closes, and then ends the process. If a branch dies, so does this. */
G_GNUC_NORETURN void worker_serve(Original *original, int socket, WorkerLocks *locks);
