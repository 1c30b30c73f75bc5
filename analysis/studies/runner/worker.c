#include "analysis/studies/runner/worker.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "analysis/studies/runner/forced_run.h"
#include "analysis/studies/runner/task.h"

/* About what a fork, and the pages that it has to copy, cost. */
enum { FORK_CPU_US = 2000 };

typedef struct {
    Original *original;
    int socket;
    WorkerLocks *locks;
    UpstreamWorker upstream;
    LoadedVariant loaded; /* kept for the next task, which is often the next seed */
    gint64 load_cpu_us;

    Task task;
    size_t own, next; /* of its runs: this process's, and the first that nobody has begun */
    gint64 start_cpu_us;
    bool past_is_cheap;
    unsigned branches;    /* that have not been waited for */
    LoadedVariant branch; /* in a branch */
} Worker;

static gint64 cpu_us(void)
{
    return (gint64)clock() * G_USEC_PER_SEC / CLOCKS_PER_SEC;
}

/* What was inherited belongs to the parent, so no handlers run. A plug-in may have printed. */
G_GNUC_NORETURN static void leave(int status)
{
    fflush(stdout);
    _exit(status);
}

pid_t worker_fork(Forker forker)
{
    fflush(stdout);
    pid_t parent = getpid(), child = forker.fork ? forker.fork(forker.context) : fork();
    if (child == 0 && (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent))
        leave(EXIT_FAILURE);
    return child;
}

bool worker_send(int socket, const char *text)
{
    for (size_t left = strlen(text) + 1; left > 0;) {
        ssize_t sent = send(socket, text, left, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR)
            return false;
        text += MAX(sent, 0);
        left -= (size_t)MAX(sent, 0);
    }
    return true;
}

/* `how` is waitpid's. */
static void reap_branches(Worker *worker, int how)
{
    for (int status = 0; worker->branches > 0 && waitpid(-1, &status, how) > 0; worker->branches--) {
        if (WIFSIGNALED(status))
            (void)raise(WTERMSIG(status));
        if (status != 0)
            leave(WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_FAILURE);
    }
}

/* A branch that died would never give its lock back. */
static void take_lock(Worker *worker, sem_t *lock)
{
    struct timespec until = { 0 };
    do {
        reap_branches(worker, WNOHANG);
        until.tv_sec = time(NULL) + 2;
    } while (sem_timedwait(lock, &until) != 0);
}

static void send_reply(Worker *worker, Reply reply)
{
    reply.id = g_array_index(worker->task.runs, TaskRun, worker->own).id;
    g_autofree char *text = reply_to_text(&reply);
    bool has_company = worker->task.runs->len > 1;
    if (has_company)
        take_lock(worker, &worker->locks->speaking);
    worker_send(worker->socket, text);
    if (has_company)
        sem_post(&worker->locks->speaking);
    g_free(reply.summary);
    g_clear_error(&reply.error);
}

static bool load_own(Worker *worker, LoadedVariant *loaded, GError **error)
{
    return variant_load(loaded, worker->original, g_array_index(worker->task.runs, TaskRun, worker->own).order, error);
}

G_GNUC_NORETURN static void end_branch(Worker *worker, Reply reply)
{
    reply.is_branch = true;
    send_reply(worker, reply);
    sem_post(&worker->locks->jobs);
    leave(EXIT_SUCCESS);
}

static const Scenario *become_branch(Worker *worker)
{
    worker->own = worker->next;
    worker->branches = 0;
    GError *error = NULL;
    if (!load_own(worker, &worker->branch, &error))
        end_branch(worker, (Reply){ .error = error });
    return worker->branch.scenario;
}

/* Returns in the trunk and in each branch. If the system gives no more processes, the other runs start afresh. */
static const Scenario *fork_branches(void *context)
{
    Worker *worker = context;
    worker->past_is_cheap = cpu_us() - worker->start_cpu_us < worker->load_cpu_us + FORK_CPU_US;
    for (; worker->next < worker->task.runs->len; worker->next++) {
        pid_t child = worker_fork((Forker){ 0 });
        if (child == 0)
            return become_branch(worker);
        if (child < 0)
            break;
        worker->branches++;
        take_lock(worker, &worker->locks->jobs); /* the branch has this process's */
    }
    return worker->loaded.scenario;
}

static Reply simulate(Worker *worker)
{
    Reply reply = { 0 };
    gint64 before_us = cpu_us();
    const json_t *held = worker->loaded.order;
    bool is_new = !json_equal(held, g_array_index(worker->task.runs, TaskRun, worker->own).order);
    if (!load_own(worker, &worker->loaded, &reply.error))
        return reply;
    worker->start_cpu_us = cpu_us();
    if (is_new)
        worker->load_cpu_us = worker->start_cpu_us - before_us;
    if (json_object_get(worker->loaded.order, "forcing")) {
        reply.summary =
            forced_run_simulate(&worker->loaded, worker->original, &worker->upstream, worker->task.seed, &reply.error);
        return reply;
    }
    bool is_trunk = worker->own == 0 && worker->task.runs->len > 1;
    RunOptions options = { .seed = worker->task.seed,
                           .branch = is_trunk ? fork_branches : NULL,
                           .junction = worker->task.junction,
                           .context = worker };
    g_autoptr(GError) cause = NULL;
    g_autoptr(Record) record =
        upstream_run(worker->original->upstream, &worker->upstream, worker->loaded.scenario, &options, &cause);
    const LoadedVariant *own = worker->branch.scenario ? &worker->branch : &worker->loaded;
    reply.summary = variant_summary(own, options.seed, record, cause, &reply.error);
    return reply;
}

static void carry_out(Worker *worker, const char *text)
{
    g_autoptr(Arena) arena = arena_new();
    worker->task = task_from_text(text, arena);
    worker->past_is_cheap = worker->task.runs->len > 1; /* so it stays if the junction is never reached */
    for (worker->next = 0; worker->next < worker->task.runs->len;) {
        worker->own = worker->next++;
        take_lock(worker, &worker->locks->jobs);
        Reply reply = simulate(worker);
        reply.past_is_cheap = worker->past_is_cheap;
        if (worker->branch.scenario)
            end_branch(worker, reply);
        sem_post(&worker->locks->jobs);
        while (worker->branches > 0)
            reap_branches(worker, 0);
        reply.is_last = worker->next == worker->task.runs->len;
        send_reply(worker, reply);
    }
}

void worker_serve(Original *original, int socket, WorkerLocks *locks)
{
    Worker worker = { .original = original, .socket = socket, .locks = locks };
    FILE *tasks = fdopen(socket, "r");
    char *text = NULL;
    size_t room = 0;
    while (tasks && getdelim(&text, &room, '\0', tasks) > 0)
        carry_out(&worker, text);
    upstream_worker_clear(&worker.upstream);
    leave(EXIT_SUCCESS);
}
