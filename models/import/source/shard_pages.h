/* The rows of _cat/shards from an OpenSearch that refuses to give them all at once. */
#pragma once

#include "sim/util/json.h"

#define SHARD_COLUMNS "format=json&bytes=b&h=index,shard,prirep,state,docs,store,ip,id,node"

/* Sends a GET, and sets `*reply` to its JSON or NULL, also if the server refuses. The caller frees that. */
typedef bool PageFetch(void *context, const char *path, json_t **reply, GError **error);

/* Sets `rows` to one JSON list. `origin` is the server's name in messages. */
bool shard_pages_read(PageFetch *fetch, void *context, const char *origin, GString *rows, GError **error);
