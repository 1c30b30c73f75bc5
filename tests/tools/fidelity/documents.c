#include "tests/tools/fidelity/documents.h"

#include <math.h>

#include "tests/tools/fidelity/servers.h"

enum { BULK_BYTES = 1 << 20, WORDS = 30, VOCABULARY = 20000 };
#define WRITE_INTERVAL_S 0.25

void documents_create_index(const char *index, int shards, int replicas, const char *settings)
{
    g_autofree char *body = g_strdup_printf(
        "{\"settings\": {\"number_of_shards\": %d, \"number_of_replicas\": %d, \"store.stats_refresh_interval\": "
        "\"0s\"%s},"
        " \"mappings\": {\"properties\": {\"time\": {\"type\": \"date\"}, \"host\": {\"type\": \"keyword\"},"
        " \"level\": {\"type\": \"keyword\"}, \"took\": {\"type\": \"long\"}, \"message\": {\"type\": \"text\"},"
        " \"payload\": {\"type\": \"binary\"}}}}",
        shards, replicas, settings);
    servers_send("PUT", index, body);
    servers_await_rest();
}

static void append_document(GString *bulk, GRand *chance, int bytes)
{
    static const char base64[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    g_string_append(bulk, "{\"index\":{}}\n");
    size_t end = bulk->len + (size_t)bytes;
    g_string_append_printf(
        bulk, "{\"time\":%" G_GINT64_FORMAT ",\"host\":\"h%d\",\"level\":\"l%d\",\"took\":%d,\"message\":\"",
        g_get_real_time() / 1000, g_rand_int_range(chance, 0, 200), g_rand_int_range(chance, 0, 5),
        g_rand_int_range(chance, 0, 10000));
    /* A word's frequency is inverse to its rank, as in real text. */
    for (int word = 0; word < WORDS; word++)
        g_string_append_printf(bulk, "word%x ", (unsigned)pow(VOCABULARY, g_rand_double(chance)));
    g_string_append(bulk, "\",\"payload\":\"");
    while (bulk->len < end)
        for (uint32_t bits = g_rand_int(chance), i = 0; i < 4; i++, bits >>= 6)
            g_string_append_c(bulk, base64[bits % 64]);
    g_string_append(bulk, "\"}\n");
}

void documents_add(const char *index, int count, int bytes)
{
    g_autoptr(GRand) chance = g_rand_new();
    g_autofree char *path = g_strconcat(index, "/_bulk?filter_path=errors,items.*.error.reason", NULL);
    while (count > 0) {
        g_autoptr(GString) bulk = g_string_new(NULL);
        for (; count > 0 && bulk->len < BULK_BYTES; count--)
            append_document(bulk, chance, bytes);
        g_autoptr(json_t) reply = servers_ask("POST", path, bulk->str);
        if (!json_is_false(json_object_get(reply, "errors")))
            give_up("documents were refused: %.500s", json_dumps(reply, 0));
    }
}

double documents_flush(const char *index)
{
    g_autofree char *flush = g_strconcat(index, "/_flush", NULL), *refresh = g_strconcat(index, "/_refresh", NULL);
    g_autofree char *statistics = g_strconcat(index, "/_stats/docs,store", NULL);
    servers_send("POST", refresh, NULL);
    servers_send("POST", flush, NULL);
    g_autoptr(json_t) reply = servers_ask("GET", statistics, NULL);
    return figure_at(reply, "_all/primaries/store/size_in_bytes") / figure_at(reply, "_all/primaries/docs/count");
}

struct Writer {
    const char *index;
    int documents_s, bytes, written;
    int stops; /* atomic */
    double start_s, end_s;
    GThread *thread;
};

/* After a stall, as when a primary is lost, it catches up. */
static void *write_steadily(void *data)
{
    Writer *writer = data;
    while (!g_atomic_int_get(&writer->stops)) {
        sleep_until(now_s() + WRITE_INTERVAL_S);
        writer->end_s = now_s();
        int due = (int)((writer->end_s - writer->start_s) * writer->documents_s) - writer->written;
        documents_add(writer->index, due, writer->bytes);
        writer->written += due;
    }
    return NULL;
}

Writer *writer_start(const char *index, int documents_s, int bytes)
{
    Writer *writer = g_new(Writer, 1);
    *writer = (Writer){ .index = index, .documents_s = documents_s, .bytes = bytes, .start_s = now_s() };
    writer->thread = g_thread_new("writer", write_steadily, writer);
    return writer;
}

double writer_stop(Writer *writer)
{
    g_atomic_int_set(&writer->stops, 1);
    g_thread_join(writer->thread);
    double documents_s = writer->written / (writer->end_s - writer->start_s);
    g_free(writer);
    return documents_s;
}
