#include "tests/tools/fidelity/servers.h"

#include <curl/curl.h>
#include <glib-unix.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define PATIENCE_S 180

/* Global, as an exit or a signal must find it. */
static struct {
    GMutex lock; /* of the processes and the scratch folder */
    GPid groups[MOST_NODES + 1];
    char *scratch, *home, *url;
    const Product *product;
} servers;

static void kill_group(int node)
{
    if (servers.groups[node] == 0)
        return;
    kill(-servers.groups[node], SIGKILL);
    waitpid(servers.groups[node], NULL, 0);
    servers.groups[node] = 0;
}

void servers_kill_node(int node)
{
    g_mutex_lock(&servers.lock);
    kill_group(node);
    g_mutex_unlock(&servers.lock);
}

static void stop_and_remove(void)
{
    for (int node = 1; node <= MOST_NODES; node++)
        kill_group(node);
    if (servers.scratch)
        g_spawn_sync(NULL, (char *[]){ "rm", "-rf", servers.scratch, NULL }, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL,
                     NULL, NULL, NULL, NULL);
    g_clear_pointer(&servers.scratch, g_free);
}

void servers_close(void)
{
    g_mutex_lock(&servers.lock);
    stop_and_remove();
    g_mutex_unlock(&servers.lock);
}

/* It keeps the lock, so that no node starts after it. */
static gboolean interrupted(G_GNUC_UNUSED void *unused)
{
    g_mutex_lock(&servers.lock);
    stop_and_remove();
    _exit(EXIT_FAILURE);
}

static void *await_signals(G_GNUC_UNUSED void *unused)
{
    g_main_loop_run(g_main_loop_new(NULL, FALSE));
    return NULL;
}

static void *guard_exits(G_GNUC_UNUSED void *unused)
{
    curl_global_init(CURL_GLOBAL_DEFAULT);
    atexit(servers_close);
    g_unix_signal_add(SIGINT, interrupted, NULL);
    g_unix_signal_add(SIGTERM, interrupted, NULL);
    g_unix_signal_add(SIGHUP, interrupted, NULL);
    return g_thread_new("signals", await_signals, NULL);
}

/* Elasticsearch's server is the child of a launcher, so a node is a process group. */
static void lead_group(G_GNUC_UNUSED void *unused)
{
    setpgid(0, 0);
}

void servers_start_node(int node)
{
    g_autofree char *name = g_strdup_printf("data-%d", node);
    g_autoptr(GError) error = NULL;
    g_mutex_lock(&servers.lock);
    char script[] = SOURCE_DIR "/tests/fidelity/node.sh";
    char *argv[] = { script, servers.home, servers.scratch, name, NULL };
    g_spawn_async(NULL, argv, NULL, G_SPAWN_DO_NOT_REAP_CHILD, lead_group, NULL, &servers.groups[node], &error);
    g_mutex_unlock(&servers.lock);
    if (error)
        give_up("%s", error->message);
}

static void check_alive(int node)
{
    if (waitpid(servers.groups[node], NULL, WNOHANG) == 0)
        return;
    servers.groups[node] = 0;
    g_autofree char *path = g_strdup_printf("%s/data-%d/output", servers.scratch, node), *output = NULL;
    g_file_get_contents(path, &output, NULL, NULL);
    give_up("data-%d has ended:\n%s", node, output ? output : "");
}

static char *await_url(void)
{
    g_autofree char *path = g_build_filename(servers.scratch, "data-1/logs/http.ports", NULL);
    for (double end_s = now_s() + PATIENCE_S; now_s() < end_s; sleep_until(now_s() + 0.2)) {
        g_autofree char *address = NULL;
        if (g_file_get_contents(path, &address, NULL, NULL))
            return g_strconcat("http://", g_strstrip(address), NULL);
        check_alive(1);
    }
    give_up("data-1 did not listen within %d s", PATIENCE_S);
}

static char *own_home(const Product *product)
{
    return g_build_filename(SOURCE_DIR, "build-upstream", product->folder, NULL);
}

void servers_install(const Product *product)
{
    const char *script = SOURCE_DIR "/tests/tools/fidelity/install.sh";
    g_autofree char *home = own_home(product);
    if (g_file_test(home, G_FILE_TEST_IS_DIR))
        return;
    g_printerr("Installing %s %s in %s\n", product->name, product->version, home);
    COMMAND(script, product->name, product->version, home);
}

void servers_open(const Product *product, const char *home)
{
    static GOnce once = G_ONCE_INIT;
    g_once(&once, guard_exits, NULL);
    servers.product = product;
    g_free(servers.home);
    servers.home = home ? g_canonicalize_filename(home, NULL) : own_home(product);
    g_autofree char *launcher = g_build_filename(servers.home, "bin", product->name, NULL);
    if (!g_file_test(launcher, G_FILE_TEST_EXISTS))
        give_up("%s is no installation of %s: it lacks bin/%s", servers.home, product->name, product->name);
    g_autoptr(GError) error = NULL;
    servers.scratch = g_dir_make_tmp("shardsim-fidelity-XXXXXX", &error);
    if (!servers.scratch)
        give_up("%s", error->message);
    servers_start_node(1);
    g_free(servers.url);
    servers.url = await_url();
}

const char *servers_url(void)
{
    return servers.url;
}

char *servers_describe(void)
{
    g_autoptr(json_t) nodes = servers_ask("GET", "_cat/nodes?format=json&h=version", NULL);
    return g_strdup_printf("%s %s", servers.product->name,
                           json_string_value(json_object_get(json_array_get(nodes, 0), "version")));
}

static size_t collect(char *bytes, size_t size, size_t count, void *reply)
{
    g_string_append_len(reply, bytes, (gssize)(size * count));
    return size * count;
}

json_t *servers_ask(const char *method, const char *path, const char *body)
{
    static GPrivate handles = G_PRIVATE_INIT(curl_easy_cleanup);
    if (!g_private_get(&handles))
        g_private_set(&handles, curl_easy_init());
    CURL *curl = g_private_get(&handles);
    g_autofree char *url = g_strconcat(servers.url, "/", path, NULL);
    g_autoptr(GString) reply = g_string_new(NULL);
    struct curl_slist *headers =
        curl_slist_append(curl_slist_append(NULL, "Content-Type: application/json"), "Expect:");
    curl_easy_reset(curl);
    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_PROXY, "");
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT, 2L * PATIENCE_S);
    curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, method);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, collect);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, reply);
    if (body)
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, body);
    CURLcode outcome = curl_easy_perform(curl);
    curl_slist_free_all(headers);
    long status = 0;
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
    if (outcome != CURLE_OK)
        give_up("%s %s: %s", method, url, curl_easy_strerror(outcome));
    if (status / 100 != 2)
        give_up("%s %s: HTTP %ld: %.500s", method, url, status, reply->str);
    return json_loadb(reply->str, reply->len, 0, NULL);
}

void servers_send(const char *method, const char *path, const char *body)
{
    json_decref(servers_ask(method, path, body));
}

void servers_set_recovery_rate(int kb_s)
{
    g_autofree char *body =
        g_strdup_printf("{\"persistent\": {\"indices.recovery.max_bytes_per_sec\": \"%dkb\"}}", kb_s);
    servers_send("PUT", "_cluster/settings", body);
}

void servers_await_rest(void)
{
    servers_send("GET",
                 "_cluster/health?wait_for_status=green&wait_for_no_relocating_shards=true&wait_for_events=languid"
                 "&timeout=" G_STRINGIFY(PATIENCE_S) "s",
                 NULL);
}

static void await_nodes(int nodes)
{
    for (double end_s = now_s() + PATIENCE_S; now_s() < end_s; sleep_until(now_s() + 0.2)) {
        g_autoptr(json_t) health = servers_ask("GET", "_cluster/health", NULL);
        if (figure_at(health, "number_of_nodes") == nodes)
            return;
        for (int node = 1; node <= nodes; node++)
            check_alive(node);
    }
    give_up("the cluster did not reach %d nodes within %d s", nodes, PATIENCE_S);
}

void servers_reset(int nodes)
{
    servers_send("DELETE", "logs,probe?ignore_unavailable=true", NULL);
    servers_send("PUT", "_cluster/settings", "{\"persistent\": {\"*\": null}}");
    /* The nodes share a disk, which other programs may have filled past a watermark. */
    servers_send("PUT", "_cluster/settings",
                 "{\"persistent\": {\"cluster.routing.allocation.disk.threshold_enabled\": false}}");
    for (int node = 2; node <= MOST_NODES; node++) {
        if (node > nodes)
            servers_kill_node(node);
        else if (servers.groups[node] == 0)
            servers_start_node(node);
    }
    await_nodes(nodes);
}
