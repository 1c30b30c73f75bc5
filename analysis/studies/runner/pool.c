#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): for sched_getaffinity
#include "analysis/studies/runner/pool.h"

#include <errno.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "analysis/studies/runner/task.h"
#include "sim/util/texts.h"

typedef struct {
    pid_t process; /* 0 once it has died */
    bool is_busy;
    GString *heard; /* the start of a reply */
} PoolWorker;

struct Pool {
    Original *original;
    unsigned jobs, started;
    PoolWorker *workers;
    struct pollfd *sockets; /* by worker */
    WorkerLocks *locks;
    Forker forker;
    GQueue tasks, replies;
};

/* GLib counts the machine's cores, of which a batch system may grant only some. */
unsigned pool_core_count(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (unsigned)CPU_COUNT(&allowed) : g_get_num_processors();
}

Pool *pool_new(Original *original, unsigned jobs, Forker forker)
{
    WorkerLocks *locks = mmap(NULL, sizeof *locks, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    g_assert(locks != MAP_FAILED);
    sem_init(&locks->jobs, true, jobs);
    sem_init(&locks->speaking, true, 1);
    Pool *pool = g_new(Pool, 1);
    *pool = (Pool){ original,
                    jobs,
                    .workers = g_new0(PoolWorker, jobs),
                    .sockets = g_new0(struct pollfd, jobs),
                    .locks = locks,
                    .forker = forker };
    return pool;
}

/* Its status. A host's signal handler may interrupt the wait. */
static int await_end(pid_t process)
{
    int status = 0;
    while (waitpid(process, &status, 0) < 0 && errno == EINTR)
        continue;
    return status;
}

void pool_free(Pool *pool)
{
    for (unsigned i = 0; i < pool->started; i++) {
        shutdown(pool->sockets[i].fd, SHUT_RDWR); /* another pool's workers may have inherited it */
        close(pool->sockets[i].fd);
        /* One that has started an installation is left to end it in good order. */
        if (pool->workers[i].process && pool->workers[i].is_busy && !pool->original->upstream)
            kill(pool->workers[i].process, SIGKILL);
    }
    for (unsigned i = 0; i < pool->started; i++) {
        if (pool->workers[i].process)
            await_end(pool->workers[i].process);
        g_string_free(pool->workers[i].heard, TRUE);
    }
    munmap(pool->locks, sizeof *pool->locks);
    g_queue_clear_full(&pool->tasks, g_free);
    g_queue_clear_full(&pool->replies, g_free);
    g_free(pool->workers);
    g_free(pool->sockets);
    g_free(pool);
}

G_GNUC_PRINTF(2, 3) static void fail(Pool *pool, const char *format, ...)
{
    g_autofree char *message = TEXT_OF_ARGUMENTS(format);
    g_autoptr(GError) error = g_error_new_literal(G_FILE_ERROR, G_FILE_ERROR_FAILED, message);
    g_queue_push_tail(&pool->replies, reply_to_text(&(Reply){ .id = REPLY_OF_NO_RUN, .error = error }));
}

static bool start_worker(Pool *pool)
{
    int ends[2] = { -1, -1 };
    pid_t process = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0 ? worker_fork(pool->forker) : -1;
    if (process == 0) {
        close(ends[0]);
        for (unsigned i = 0; i < pool->started; i++)
            close(pool->sockets[i].fd);
        worker_serve(pool->original, ends[1], pool->locks);
    }
    if (process < 0) {
        fail(pool, "cannot start %u jobs; ask for fewer with --jobs: %s", pool->jobs, g_strerror(errno));
        close(ends[0]);
    } else {
        pool->sockets[pool->started] = (struct pollfd){ .fd = ends[0], .events = POLLIN };
        pool->workers[pool->started++] = (PoolWorker){ process, .heard = g_string_new(NULL) };
    }
    close(ends[1]);
    return process > 0;
}

/* An idle worker is reading, so that no write here waits for long. */
static void feed_workers(Pool *pool)
{
    for (unsigned i = 0; i < pool->jobs && pool->tasks.length > 0; i++) {
        if (i == pool->started && !start_worker(pool))
            return;
        if (pool->workers[i].is_busy)
            continue;
        g_autofree char *task = g_queue_pop_head(&pool->tasks);
        pool->workers[i].is_busy = true;
        worker_send(pool->sockets[i].fd, task);
    }
}

void pool_give(Pool *pool, char *task)
{
    g_queue_push_tail(&pool->tasks, task);
    feed_workers(pool);
}

static void bury(Pool *pool, unsigned index)
{
    int status = await_end(pool->workers[index].process);
    pool->workers[index].process = 0;
    pool->workers[index].is_busy = true;
    close(pool->sockets[index].fd);
    pool->sockets[index].fd = -1;
    if (!WIFSIGNALED(status))
        fail(pool, "a run ended its process, with status %d", WEXITSTATUS(status));
    else if (WTERMSIG(status) == SIGKILL)
        fail(pool, "a run was killed; if memory ran out, ask for fewer --jobs");
    else
        fail(pool, "a run crashed: %s", g_strsignal(WTERMSIG(status)));
}

static void listen_to(Pool *pool, unsigned index)
{
    PoolWorker *worker = &pool->workers[index];
    char bytes[1 << 16];
    ssize_t count = read(pool->sockets[index].fd, bytes, sizeof bytes);
    if (count == 0 || (count < 0 && errno != EINTR))
        bury(pool, index);
    for (ssize_t at = 0; at < count; at++) {
        ssize_t length = (ssize_t)strnlen(bytes + at, (size_t)(count - at));
        g_string_append_len(worker->heard, bytes + at, length);
        at += length;
        if (at < count) {
            worker->is_busy = !reply_text_is_last(worker->heard->str);
            g_queue_push_tail(&pool->replies, g_string_free(worker->heard, FALSE));
            worker->heard = g_string_new(NULL);
        }
    }
}

char *pool_take(Pool *pool, int wait_ms)
{
    if (poll(pool->sockets, pool->started, pool->replies.length > 0 ? 0 : wait_ms) > 0) {
        for (unsigned i = 0; i < pool->started; i++)
            if (pool->sockets[i].revents)
                listen_to(pool, i);
        feed_workers(pool);
    }
    return g_queue_pop_head(&pool->replies);
}
