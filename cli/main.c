/* Picks the command, prints its error and sets the exit status. The locale stays "C", so numbers never change form. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/execution.h"
#include "cli/flags.h"
#include "cli/terminal.h"
#include "sim/util/choose.h"
#include "sim/util/secrets.h"

enum { CALL_WIDTH = 18 };

static void print_usage(FILE *stream)
{
    fputs("shardsim simulates how a storage cluster places, moves and recovers its shards.\n\n"
          "Usage: shardsim COMMAND [FLAG]...\n\n",
          stream);
    for (size_t i = 0; shardsim_command_at(i); i++) {
        const ShardsimCommand *command = shardsim_command_at(i);
        g_autofree char *call = g_strjoin(" ", command->name, command->operand, NULL);
        if (strlen(call) > CALL_WIDTH)
            fprintf(stream, "  %s\n  %*s %s\n", call, CALL_WIDTH, "", command->summary);
        else
            fprintf(stream, "  %-*s %s\n", CALL_WIDTH, call, command->summary);
    }
    fputs("\n`shardsim COMMAND --help` lists a command's flags, and `shardsim --version` gives the version.\n"
          "Exit status: 0 done, 1 an expect line failed, 2 bad input or usage, 3 anything else.\n",
          stream);
}

static bool run_named(char **argv, ShardsimStatus *status, GError **error)
{
    ShardsimError *failure = NULL;
    ShardsimRequest *request = shardsim_request_new(argv[0], &failure);
    bool is_parsed = request && flags_parse(request, argv, error);
    if (is_parsed) {
        shardsim_request_use_default_folder(request);
        shardsim_request_join_ranks(request);
        *status = execution_show(request, &failure);
    }
    if (failure)
        g_set_error_literal(error,
                            shardsim_error_status(failure) == SHARDSIM_STATUS_BAD_INPUT ? INPUT_ERROR : G_FILE_ERROR, 0,
                            shardsim_error_message(failure));
    bool is_done = is_parsed && !failure;
    shardsim_error_free(failure);
    shardsim_request_free(request);
    return is_done;
}

static bool run_flag(const char *typed, GError **error)
{
    static const char *const flags[] = { "--version", "--help", "-h", NULL };
    int index = 0;
    g_autofree char *name = g_strndup(typed, strcspn(typed, "=")); /* its value may be a password */
    if (!choose("leading flag", name, flags, &index, error))
        return false;
    if (index == 0)
        printf("shardsim %s\n", shardsim_version());
    else
        print_usage(stdout);
    return true;
}

static bool dispatch(char **argv, ShardsimStatus *status, GError **error)
{
    if (!argv[0]) {
        print_usage(stderr);
        *status = SHARDSIM_STATUS_BAD_INPUT;
        return true;
    }
    if (strcmp(argv[0], "help") == 0)
        return argv[1] ? run_named((char *[]){ argv[1], "--help", NULL }, status, error) : run_flag("--help", error);
    return argv[0][0] == '-' ? run_flag(argv[0], error) : run_named(argv, status, error);
}

static bool is_all_printed(void)
{
    if (fflush(stdout) == 0 && !ferror(stdout))
        return true;
    fprintf(stderr, "cannot write to standard output: %s\n", g_strerror(errno));
    return false;
}

/* GLib would convert help to the locale's character set, which here is ASCII. */
static void print_help(const char *text)
{
    fputs(text, stdout);
    if (!is_all_printed())
        exit(SHARDSIM_STATUS_FAULT);
}

/* GLib would abort. */
static void end_without_memory(const char *domain, GLogLevelFlags level, const char *message, void *data)
{
    if (strstr(message, "failed to allocate")) {
        fputs("out of memory\n", stderr);
        _exit(SHARDSIM_STATUS_FAULT);
    }
    g_log_default_handler(domain, level, message, data);
}

int main(G_GNUC_UNUSED int argc, char **argv)
{
    signal(SIGPIPE, SIG_DFL); /* a closed pipe ends us quietly, even if the parent ignores the signal */
    signal(SIGXFSZ, SIG_IGN); /* a limit on file size is a write error like any other */
    signal(SIGCHLD, SIG_DFL); /* if it is ignored, waitpid cannot tell how a worker ended */
    g_set_print_handler(print_help);
    g_log_set_handler("GLib", G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL, end_without_memory, NULL);
    /* A closed standard stream stays unwritable, but none of our files may take its number. */
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0)
            (void)open("/dev/null", O_RDONLY);

    ShardsimStatus status = SHARDSIM_STATUS_DONE;
    g_autoptr(GError) error = NULL;
    if (!dispatch(argv + 1, &status, &error)) {
        g_assert(error);
        g_autofree char *message = secrets_hide_arguments(error->message, argv + 1);
        terminal_print(stderr, "%s\n", message);
        return error->domain == INPUT_ERROR ? SHARDSIM_STATUS_BAD_INPUT : SHARDSIM_STATUS_FAULT;
    }
    return is_all_printed() ? (int)status : SHARDSIM_STATUS_FAULT;
}
