#include "tests/import/live_server.h"

#include <arpa/inet.h>
#include <glib.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    const char *folder;
    int socket;
} Server;

static void answer(const Server *server, int client)
{
    char request[8192] = "";
    for (size_t length = 0; !strstr(request, "\r\n\r\n");) {
        ssize_t got = recv(client, request + length, sizeof request - 1 - length, 0);
        if (got <= 0)
            return;
        length += (size_t)got;
    }
    g_autofree char *log_name = g_strconcat(server->folder, ".log", NULL);
    FILE *log = fopen(log_name, "a");
    g_assert(log && fputs(request, log) >= 0 && fclose(log) == 0);

    char *path = strchr(request, '/');
    path[strcspn(path, " ")] = '\0';
    const char *token = strstr(path, "next_token=");
    path[strcspn(path, "?")] = '\0';
    g_autofree char *name = g_strconcat(server->folder, path[1] ? path : "/index", token ? "." : "",
                                        token ? strchr(token, '=') + 1 : "", NULL);
    g_autofree char *inner = g_file_test(name, G_FILE_TEST_IS_DIR) ? g_strconcat(name, "/index", NULL) : NULL;
    g_autofree char *body = NULL;
    bool found = g_file_get_contents(inner ? inner : name, &body, NULL, NULL);
    g_autofree char *reply = g_strconcat(!found                            ? "HTTP/1.0 404 Not Found\r\n\r\n"
                                         : g_str_has_prefix(body, "HTTP/") ? ""
                                                                           : "HTTP/1.0 200 OK\r\n\r\n",
                                         body, NULL);
    if (found && g_str_has_prefix(body, "hang"))
        recv(client, request, 1, 0);
    else
        send(client, reply, strlen(reply), MSG_NOSIGNAL);
}

static void *serve(void *context)
{
    g_autofree Server *server = context;
    for (int client = 0; (client = accept(server->socket, NULL, NULL)) >= 0; close(client))
        answer(server, client);
    return NULL;
}

void live_server_start(const char *folder)
{
    Server server = { folder, socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0) };
    struct sockaddr_in address = { .sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
    socklen_t size = sizeof address;
    g_assert(bind(server.socket, (struct sockaddr *)&address, size) == 0 && listen(server.socket, 4) == 0 &&
             getsockname(server.socket, (struct sockaddr *)&address, &size) == 0);
    g_autofree char *url = g_strdup_printf("http://127.0.0.1:%d", ntohs(address.sin_port));
    g_setenv(folder, url, TRUE);
    g_thread_unref(g_thread_new(folder, serve, g_memdup2(&server, sizeof server)));
}
