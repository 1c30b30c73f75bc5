#include "models/upstream/child.h"

#include <glib/gstdio.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_QUOTED_BYTES = 2000 };

struct Child {
    char *name, *program;
    GPid pid; /* 0 once it has been waited for */
    FILE *requests, *answers;
    FILE *complaints; /* a file, which unlike a pipe never fills */
};

G_DEFINE_QUARK(shardsim_upstream_error, upstream_error)

static void die_with(void *parent)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != *(const pid_t *)parent)
        _exit(1);
}

/* In the C locale, Java cannot open a path that has letters outside ASCII. */
static char **child_environment(void)
{
    return g_environ_setenv(g_get_environ(), "LC_ALL", "C.UTF-8", TRUE);
}

Child *child_start(const char *name, char **argv, GError **error)
{
    g_autofree char *path = NULL;
    int complaints = g_file_open_tmp("shardsim-XXXXXX", &path, error);
    if (complaints < 0)
        return NULL;
    g_unlink(path);
    pid_t parent = getpid();
    GPid pid = 0;
    int requests = -1, answers = -1;
    g_auto(GStrv) environment = child_environment();
    if (!g_spawn_async_with_pipes_and_fds(NULL, (const char *const *)argv, (const char *const *)environment,
                                          G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_CLOEXEC_PIPES, die_with, &parent, -1, -1,
                                          complaints, NULL, NULL, 0, &pid, &requests, &answers, NULL, error)) {
        close(complaints);
        return NULL;
    }
    Child *child = g_new(Child, 1);
    *child = (Child){ g_strdup(name),        g_strdup(argv[0]),    pid,
                      fdopen(requests, "w"), fdopen(answers, "r"), fdopen(complaints, "r") };
    /* Nothing is left to be written when it is closed. */
    (void)setvbuf(child->requests, NULL, _IONBF, 0);
    return child;
}

/* Returns the status that it ended with. */
static int stop(Child *child)
{
    int status = 0;
    if (child->pid > 0) {
        kill(child->pid, SIGKILL);
        waitpid(child->pid, &status, 0);
    }
    child->pid = 0;
    return status;
}

void child_free(Child *child)
{
    if (!child)
        return;
    stop(child);
    (void)fclose(child->requests);
    (void)fclose(child->answers);
    (void)fclose(child->complaints);
    g_free(child->name);
    g_free(child->program);
    g_free(child);
}

/* A child that has died must not take us along with a SIGPIPE. */
static bool send_line(Child *child, const char *line)
{
    sigset_t broken_pipe, before;
    sigemptyset(&broken_pipe);
    sigaddset(&broken_pipe, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &broken_pipe, &before);
    bool sent = fputs(line, child->requests) >= 0 && fputc('\n', child->requests) >= 0;
    if (!sent)
        sigtimedwait(&broken_pipe, NULL, &(struct timespec){ 0 });
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return sent;
}

static void report_end(Child *child, GError **error)
{
    int status = stop(child);
    char said[MOST_QUOTED_BYTES + 1] = "";
    if (fseek(child->complaints, 0, SEEK_SET) == 0)
        said[fread(said, 1, MOST_QUOTED_BYTES, child->complaints)] = '\0';
    g_strdelimit(g_strchomp(said), "\t", ' ');
    g_set_error(error, UPSTREAM_ERROR, 0, "%s ended without an answer (%s %d from %s)%s%s", child->name,
                WIFEXITED(status) ? "exit status" : "signal",
                WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status), child->program, *said ? ". It said:\n" : "",
                said);
}

json_t *child_ask(Child *child, const json_t *request, GError **error)
{
    g_autofree char *question = json_dumps(request, JSON_COMPACT);
    g_autofree char *line = NULL;
    size_t room = 0;
    if (!send_line(child, question) || getline(&line, &room, child->answers) < 0) {
        report_end(child, error);
        return NULL;
    }
    json_t *answer = json_loads(line, 0, NULL);
    if (!answer)
        g_set_error(error, UPSTREAM_ERROR, 0, "%s gave an answer that is not JSON: %.200s", child->name,
                    g_strchomp(line));
    return answer;
}

bool child_run_tool(const char *folder, char **argv, GError **error)
{
    pid_t parent = getpid();
    g_autofree char *said = NULL;
    int status = 0;
    g_auto(GStrv) environment = child_environment();
    if (!g_spawn_sync(folder, argv, environment, G_SPAWN_STDOUT_TO_DEV_NULL, die_with, &parent, NULL, &said, &status,
                      error))
        return false;
    if (status != 0)
        g_set_error(error, UPSTREAM_ERROR, 0, "%.*s", MOST_QUOTED_BYTES, g_strchomp(said));
    return status == 0;
}
