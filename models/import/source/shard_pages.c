/* Since 2.18, cat.shards.response.limit.number_of_shards limits _cat/shards, and _list/shards has the same rows in
 * pages. But TransportCatShardsAction holds the pages to that limit too, counting the copies of all the indices that
 * are asked for. Then the indices are asked for in groups, which are halved until they are within it. */
#include "models/import/source/shard_pages.h"

#include <string.h>

#include "models/import/source/sink.h"
#include "models/import/table/json_values.h"

#define SHARDS_QUERY "?" SHARD_COLUMNS "&size=2000"
#define INDICES_PATH "/_list/indices?format=json&h=index&expand_wildcards=all&size=500"

/* A request's line may have 4 KiB, with a token and the address's own path. */
enum { MOST_NAMES_BYTES = 2500 };

typedef struct {
    PageFetch *fetch;
    void *context;
    const char *origin;
    bool is_past_limit; /* the last request was refused for that */
} Pager;

static bool append_rows(Pager *pager, const json_t *items, GString *rows, GError **error)
{
    EACH_ELEMENT (items, item) {
        g_autofree char *text = json_dumps(item, JSON_COMPACT | JSON_ENCODE_ANY);
        g_string_append(g_string_append(rows, rows->len > 1 ? "," : ""), text);
    }
    return rows->len <= SOURCE_MAX_FILE_BYTES ||
           input_error(pager->origin, error, "the pages are past the limit of 1 GiB");
}

/* Adds to `rows`, a JSON list that lacks its end, what each page has under `key`. */
static bool read_pages(Pager *pager, const char *first, const char *key, GString *rows, GError **error)
{
    g_autoptr(GString) path = g_string_new(first);
    g_autoptr(GHashTable) tokens = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (;;) {
        g_autoptr(json_t) page = NULL;
        bool is_fetched = pager->fetch(pager->context, path->str, &page, error);
        pager->is_past_limit = !is_fetched && json_at(page, "error/response_limit");
        if (!is_fetched)
            return false;
        const json_t *items = json_object_get(page, key);
        const char *token = json_text_at(page, "next_token");
        if (!json_is_array(items) || !json_object_get(page, "next_token"))
            return input_error(pager->origin, error, "a reply of _list/%s is not a page", key);
        if (!append_rows(pager, items, rows, error))
            return false;
        if (!token)
            return true;
        if (json_array_size(items) == 0 || !g_hash_table_add(tokens, g_strdup(token)))
            return input_error(pager->origin, error, "the pages of _list/%s do not advance", key);
        g_string_printf(path, "%s&next_token=", first);
        g_string_append_uri_escaped(path, token, NULL, FALSE);
    }
}

/* `names` are escaped. None stands for all. A refusal for the limit is left to the caller, with `rows` as they were. */
static bool try_indices(Pager *pager, char **names, unsigned count, GString *rows, GError **error)
{
    g_autoptr(GString) path = g_string_new("/_list/shards");
    for (unsigned i = 0; i < count; i++)
        g_string_append(g_string_append_c(path, i ? ',' : '/'), names[i]);
    size_t length = rows->len;
    bool is_read = read_pages(pager, g_string_append(path, SHARDS_QUERY)->str, "shards", rows, error);
    if (!pager->is_past_limit)
        return is_read;
    g_clear_error(error);
    g_string_truncate(rows, length);
    return true;
}

static bool read_group(Pager *pager, char **names, unsigned count, GString *rows, GError **error)
{
    size_t bytes = 0;
    for (unsigned i = 0; i < count; i++)
        bytes += strlen(names[i]) + 1;
    if (bytes <= MOST_NAMES_BYTES || count == 1) {
        if (!try_indices(pager, names, count, rows, error))
            return false;
        if (!pager->is_past_limit)
            return true;
    }
    if (count == 1)
        return input_error(
            pager->origin, error,
            "%.255s alone has more copies than cat.shards.response.limit.number_of_shards allows; raise it", *names);
    return read_group(pager, names, count / 2, rows, error) &&
           read_group(pager, names + count / 2, count - count / 2, rows, error);
}

static bool read_in_groups(Pager *pager, GString *rows, GError **error)
{
    g_autoptr(GString) listed = g_string_new("[");
    if (!read_pages(pager, INDICES_PATH, "indices", listed, error))
        return false;
    g_autoptr(json_t) indices = json_loads(g_string_append_c(listed, ']')->str, 0, NULL);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    EACH_ELEMENT (indices, index) {
        const char *name = json_text_at(index, "index");
        if (!name || !name[strspn(name, ".")]) /* dots alone would lead to another path */
            return input_error(pager->origin, error, "a row of _list/indices names no index");
        g_ptr_array_add(names, g_uri_escape_string(name, NULL, FALSE));
    }
    return names->len > 0 ? read_group(pager, (char **)names->pdata, names->len, rows, error)
                          : input_error(pager->origin, error, "_list/indices shows this account no index");
}

bool shard_pages_read(PageFetch *fetch, void *context, const char *origin, GString *rows, GError **error)
{
    Pager pager = { fetch, context, origin, false };
    if (!try_indices(&pager, NULL, 0, g_string_assign(rows, "["), error) ||
        (pager.is_past_limit && !read_in_groups(&pager, rows, error)))
        return false;
    g_string_append_c(rows, ']');
    return true;
}
