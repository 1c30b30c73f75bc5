#include "analysis/studies/runner/task.h"

#include <string.h>

#include "sim/util/each.h"

char *task_to_text(const Task *task)
{
    json_t *runs = json_array();
    EACH_ITEM (task->runs, const TaskRun, run)
        json_array_append_new(runs, json_pack("[IO]", (json_int_t)run->id, run->order));
    g_autoptr(json_t) whole = json_pack("[IIo]", (json_int_t)task->seed, (json_int_t)task->junction, runs);
    return json_to_text(whole, false);
}

Task task_from_text(const char *text, Arena *arena)
{
    json_int_t seed = 0, junction = 0;
    json_t *runs = NULL;
    int status = json_unpack(arena_json(arena, json_loads(text, 0, NULL)), "[IIo]", &seed, &junction, &runs);
    g_assert(status == 0);
    Task task = { (uint64_t)seed, (uint32_t)junction, arena_array(arena, sizeof(TaskRun)) };
    EACH_ELEMENT (runs, pair) {
        TaskRun run = { (size_t)json_integer_value(json_array_get(pair, 0)), json_array_get(pair, 1) };
        g_array_append_val(task.runs, run);
    }
    return task;
}

/* Words with a space after each: the three flags, the id, and an error's domain or a dash, and its code. */
enum { WORD_FLAGS, WORD_ID, WORD_DOMAIN, WORD_CODE, WORD_BODY, WORDS };

char *reply_to_text(const Reply *reply)
{
    const GError *error = reply->error;
    return g_strdup_printf("%d%d%d %zu %s %d %s", reply->is_last, reply->is_branch, reply->past_is_cheap, reply->id,
                           error ? g_quark_to_string(error->domain) : "-", error ? error->code : 0,
                           error ? error->message : reply->summary);
}

Reply *reply_from_text(const char *text)
{
    g_auto(GStrv) words = g_strsplit(text, " ", WORDS);
    g_assert(g_strv_length(words) == WORDS);
    Reply *reply = g_new(Reply, 1);
    *reply = (Reply){ .id = g_ascii_strtoull(words[WORD_ID], NULL, 10),
                      .is_last = reply_text_is_last(text),
                      .is_branch = words[WORD_FLAGS][1] == '1',
                      .past_is_cheap = words[WORD_FLAGS][2] == '1' };
    if (g_str_equal(words[WORD_DOMAIN], "-"))
        reply->summary = g_steal_pointer(&words[WORD_BODY]);
    else
        reply->error = g_error_new_literal(g_quark_from_string(words[WORD_DOMAIN]),
                                           (int)g_ascii_strtoll(words[WORD_CODE], NULL, 10), words[WORD_BODY]);
    return reply;
}

bool reply_text_is_last(const char *text)
{
    return *text == '1';
}

void reply_free(Reply *reply)
{
    g_free(reply->summary);
    g_clear_error(&reply->error);
    g_free(reply);
}
