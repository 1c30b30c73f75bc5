#include "tests/tools/fidelity/latency.h"

#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <stdio.h>

#include "tests/tools/fidelity/documents.h"
#include "tests/tools/fidelity/link.h"
#include "tests/tools/fidelity/servers.h"

enum { LINK_KB_S = 4096, REPLY_BYTES = 32768, REQUESTS_S = 40, REQUESTS = 480, CLIENTS = 64 };

static void get_probe(void)
{
    servers_send("GET", "probe/_doc/1", NULL);
}

/* Replaces the time at which the request was due by the time that it took from then. */
static void request(void *data, G_GNUC_UNUSED void *unused)
{
    double *time_s = data;
    get_probe();
    *time_s = now_s() - *time_s;
}

static double mean_alone_s(int count)
{
    double sum_s = 0;
    for (int i = 0; i < count; i++) {
        sleep_until(now_s() + 0.005);
        double start_s = now_s();
        get_probe();
        sum_s += now_s() - start_s;
    }
    return sum_s / count;
}

static double recovered_bytes(void)
{
    g_autoptr(json_t) reply = servers_ask("GET", "logs/_recovery?active_only=true", NULL);
    const json_t *recovery = json_array_get(json_object_get(json_object_get(reply, "logs"), "shards"), 0);
    return recovery ? figure_at(recovery, "index/size/recovered_in_bytes") : 0;
}

/* Requests do not wait for one another, and every rate gets the same arrivals. */
static void measure_at(GThreadPool *clients, int recovery_kb_s)
{
    double times_s[REQUESTS];
    g_autoptr(GRand) chance = g_rand_new_with_seed(1);
    double before_bytes = recovered_bytes(), start_s = now_s(), due_s = start_s;
    for (int i = 0; i < REQUESTS; i++) {
        due_s -= log(1 - g_rand_double(chance)) / REQUESTS_S;
        sleep_until(due_s);
        times_s[i] = due_s;
        g_thread_pool_push(clients, &times_s[i], NULL);
    }
    double copied_kb_s = (recovered_bytes() - before_bytes) / 1024 / (now_s() - start_s);
    g_thread_pool_free(clients, FALSE, TRUE);
    gsl_sort(times_s, 1, REQUESTS);
    printf("  recovery at %4d KiB/s (achieved %4.0f), %.1f requests/s: mean %5.1f ms, median %5.1f, 99%% %5.1f\n",
           recovery_kb_s, copied_kb_s, REQUESTS / (due_s - start_s), 1000 * gsl_stats_mean(times_s, 1, REQUESTS),
           1000 * gsl_stats_quantile_from_sorted_data(times_s, 1, REQUESTS, 0.5),
           1000 * gsl_stats_quantile_from_sorted_data(times_s, 1, REQUESTS, 0.99));
}

static void load(void)
{
    const char *on_first_node = ", \"routing.allocation.require._name\": \"data-1\"";
    servers_reset(2);
    documents_create_index("probe", 1, 0, on_first_node);
    g_autofree char *payload = g_strnfill(REPLY_BYTES, 'A');
    g_autofree char *document = g_strdup_printf("{\"payload\": \"%s\"}", payload);
    servers_send("PUT", "probe/_doc/1", document);
    documents_flush("probe");
    documents_create_index("logs", 1, 0, on_first_node);
    documents_add("logs", 2600, 32768);
    documents_flush("logs");
}

void measure_latency(void)
{
    static const int rates_kb_s[] = { 0, 512, 1024, 2048 };
    load();
    mean_alone_s(300);
    double server_s = mean_alone_s(100);
    link_limit(LINK_KB_S);
    printf("  a reply of %d KiB alone takes %.1f ms, and %.1f ms over a link of %d KiB/s\n", REPLY_BYTES / 1024,
           1000 * server_s, 1000 * mean_alone_s(100), LINK_KB_S);
    for (size_t i = 0; i < G_N_ELEMENTS(rates_kb_s); i++) {
        if (rates_kb_s[i] > 0) {
            servers_set_recovery_rate(rates_kb_s[i]);
            servers_send("PUT", "logs/_settings", "{\"routing.allocation.require._name\": \"data-2\"}");
            sleep_until(now_s() + 1);
        }
        measure_at(g_thread_pool_new(request, NULL, CLIENTS, TRUE, NULL), rates_kb_s[i]);
    }
    link_limit(0);
}
