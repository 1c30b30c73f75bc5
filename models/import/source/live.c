/* A running cluster as a source of dumps. It is only ever sent GET requests. */
#include "models/import/source/source.h"

#include <string.h>

#include "models/import/source/address.h"
#include "models/import/source/dump.h"
#include "models/import/source/refusal.h"
#include "models/import/source/shard_pages.h"
#include "sim/util/module.h"
#include "sim/util/secrets.h"

#define DEFAULT_TIMEOUT_S 120
#define LIVE_ERROR g_quark_from_static_string("shardsim-live-error")

enum { MOST_SHOWN_BYTES = 100 };
enum {
    STATUS_OK = 200,
    STATUS_UNAUTHORISED = 401,
    STATUS_FORBIDDEN = 403,
    STATUS_NOT_ALLOWED = 405,
    STATUS_TOO_MANY = 429
};

#define ALL_SHARDS "/_cat/shards?" SHARD_COLUMNS

typedef struct {
    const char *path;
    bool is_needed;
    enum { ASKS_ANY, ASKS_ELASTICSEARCH, ASKS_OPENSEARCH } asks;
    bool is_extra; /* the import goes on even if no answer comes */
} LiveRequest;

/* The first request's reply has `sign` if the server is of this kind. */
static const struct {
    const char *sign;
    LiveRequest requests[24];
} servers[] = {
    { "version/number",
      { { "/", .is_needed = false },
        { ALL_SHARDS, .is_needed = true },
        { "/_nodes", .is_needed = false },
        { "/_nodes/stats/fs,os", .is_needed = false },
        { "/_cluster/settings?flat_settings=true", .is_needed = false },
        { "/_ilm/policy", .asks = ASKS_ELASTICSEARCH },
        { "/*/_ilm/explain?expand_wildcards=all", .asks = ASKS_ELASTICSEARCH },
        { "/_ilm/status", .asks = ASKS_ELASTICSEARCH },
        { "/_nodes/shutdown", .asks = ASKS_ELASTICSEARCH },
        { "/_data_stream?expand_wildcards=all", .asks = ASKS_ELASTICSEARCH },
        { "/_data_stream", .asks = ASKS_OPENSEARCH },
        { "/_plugins/_ism/policies?size=10000", .asks = ASKS_OPENSEARCH },
        { "/_plugins/_ism/explain?size=10000", .asks = ASKS_OPENSEARCH },
        { "/_alias", .asks = ASKS_ANY },
        { "/_index_template", .asks = ASKS_ANY },
        { "/_component_template", .asks = ASKS_ANY },
        { "/_template", .asks = ASKS_ANY },
        { "/_all/_settings?flat_settings=true&expand_wildcards=all", .is_needed = false },
        { "/_recovery", .is_extra = true } } },
    { "stores",
      { { "/pd/api/v1/stores", .is_needed = true },
        { "/pd/api/v1/regions", .is_needed = true },
        { "/pd/api/v1/config", .is_needed = false },
        { "/pd/api/v1/config/placement-rule", .is_needed = false },
        { "/pd/api/v1/config/region-label/rules", .is_needed = false },
        { "/pd/api/v1/schedulers", .is_needed = false },
        { "/pd/api/v1/schedulers?status=paused&timestamp=true", .is_needed = false },
        { "/pd/api/v1/scheduler-config/evict-leader-scheduler/list", .is_needed = false },
        { "/pd/api/v1/scheduler-config/balance-leader-scheduler/list", .is_needed = false },
        { "/pd/api/v1/scheduler-config/balance-hot-region-scheduler/list", .is_needed = false },
        { "/pd/api/v1/scheduler-config/evict-slow-store-scheduler/list", .is_needed = false },
        { "/pd/api/v1/hotspot/stores", .is_needed = false } } },
};

typedef struct {
    const HttpClient *client;
    HttpOptions http;
    const Address *address;
    GString *url, *body; /* of the last request; the URL as messages show it */
    long status;
    bool is_opensearch;
} LiveSession;

bool live_is_url(const char *where)
{
    const char *scheme = g_uri_peek_scheme(where);
    return scheme && g_str_has_prefix(where + strlen(scheme), "://");
}

static const char *from_environment(const char *name)
{
    const char *value = g_getenv(name);
    return value && *value ? value : NULL;
}

static bool check_credentials(const HttpOptions *http, GError **error)
{
    if (http->authorization && strpbrk(http->authorization, "\r\n"))
        return input_error("SHARDSIM_API_KEY", error, "it must be one line");
    return http->user || !http->password || input_error("SHARDSIM_PASSWORD", error, "SHARDSIM_USER is not set");
}

/* False unless the server answered, with whatever status. */
static bool fetch(LiveSession *session, const char *path, GError **error)
{
    static const struct {
        bool is_users;
        const char *advice;
    } outcomes[] = {
        [HTTP_TOO_LARGE] = { true, "; the limit of a reply is 1 GiB" },
        [HTTP_TIMED_OUT] = { false, "; if the cluster is slow, raise --timeout" },
        [HTTP_UNTRUSTED] = { true, "; give its authority with --ca, and the host's name as the certificate has it" },
        [HTTP_BAD_INPUT] = { true, "" },
        [HTTP_FAILED] = { false, "; check the port, and http:// against https://" },
    };
    g_autofree char *url = g_strconcat(session->address->base, path, NULL);
    g_string_printf(session->url, "%s%.*s", session->address->origin, (int)MIN(strcspn(path, "?"), MOST_SHOWN_BYTES),
                    path);
    g_string_truncate(session->body, 0);
    g_string_truncate(session->http.logins, 0);
    HttpReply reply = session->client->get(url, &session->http, session->body);
    session->status = reply.status;
    if (reply.outcome != HTTP_ANSWERED)
        g_set_error(error, outcomes[reply.outcome].is_users ? INPUT_ERROR : LIVE_ERROR, 0, "%s: %s%s",
                    session->url->str, reply.cause, outcomes[reply.outcome].advice);
    return reply.outcome == HTTP_ANSWERED;
}

static bool is_refusal(long status)
{
    return status == STATUS_UNAUTHORISED || status == STATUS_FORBIDDEN;
}

/* The caller frees it. */
static char *describe_answer(const LiveSession *session)
{
    g_autofree char *reason = refusal_reason(session->body, session->http.logins->str);
    return reason ? g_strdup_printf("the server answered with HTTP %ld (\"%s\")", session->status, reason)
                  : g_strdup_printf("the server answered with HTTP %ld", session->status);
}

static bool refuse_status(const LiveSession *session, GError **error)
{
    long status = session->status;
    const char *advice = ", and no dump";
    if (is_refusal(status))
        advice = session->http.reads_netrc ? "; " SECRETS_ADVICE ", for an account that may monitor the cluster"
                                           : "; it wants a login, but " ADDRESS_PLAIN_HTTP_ADVICE;
    else if (status / 100 == 3)
        advice = ", a redirect, which is not followed; give the cluster's own address";
    g_autofree char *answer = describe_answer(session);
    g_set_error(error, status >= 500 ? LIVE_ERROR : INPUT_ERROR, 0, "%s: %s%s", session->url->str, answer, advice);
    return false;
}

static bool is_json(const GString *body)
{
    char first = body->str[strspn(body->str, " \t\r\n")];
    return first == '{' || first == '[';
}

/* As a cluster without indices answers. */
static bool is_empty(const GString *body)
{
    const char *rest = body->str + strspn(body->str, "[]{} \t\r\n");
    return rest == body->str + body->len;
}

static bool fetch_page(void *context, const char *path, json_t **reply, GError **error)
{
    LiveSession *session = context;
    if (!fetch(session, path, error))
        return false;
    *reply = json_loadb(session->body->str, session->body->len, 0, NULL);
    return session->status == STATUS_OK || refuse_status(session, error);
}

/* Leaves the session as if _cat/shards had answered. A server that is only busy may have no pages. */
static bool page_if_refused(LiveSession *session, const char *path, GError **error)
{
    if (session->status != STATUS_TOO_MANY || !session->is_opensearch || !g_str_equal(path, ALL_SHARDS))
        return true;
    g_autofree char *url = g_strdup(session->url->str), *answer = describe_answer(session);
    g_autoptr(GString) rows = g_string_new(NULL);
    if (!shard_pages_read(fetch_page, session, session->address->origin, rows, error)) {
        g_prefix_error(error, "%s: %s, and asking in pages failed: ", url, answer);
        return false;
    }
    g_string_assign(session->url, url);
    g_string_assign(session->body, rows->str);
    return true;
}

/* The first request's reply is in the session already. */
static bool take_replies(LiveSession *session, const LiveRequest *requests, SourceSink *sink, GError **error)
{
    bool is_opensearch = session->is_opensearch || strstr(session->body->str, "The OpenSearch Project") ||
                         strstr(session->body->str, "\"distribution\"");
    for (const LiveRequest *request = requests; request->path; request++) {
        if (request->asks == (is_opensearch ? ASKS_ELASTICSEARCH : ASKS_OPENSEARCH))
            continue;
        if (request->is_extra && !fetch(session, request->path, NULL)) {
            sink->skip(sink, session->url->str, "no whole answer came");
            continue;
        }
        if (request > requests && !request->is_extra &&
            (!fetch(session, request->path, error) || !page_if_refused(session, request->path, error)))
            return false;
        /* A gateway may answer 200 with a page of its own. */
        if (session->status == STATUS_OK && is_json(session->body)) {
            if (!is_empty(session->body) &&
                !sink->take(sink, session->url->str, session->body->str, session->body->len, error))
                return false;
        } else if (request->is_needed) {
            return refuse_status(session, error);
        } else {
            g_autofree char *answer = describe_answer(session);
            g_autofree char *why = g_strconcat(answer, ", and no dump", NULL);
            sink->skip(sink, session->url->str, why);
        }
    }
    return true;
}

static bool read_server(LiveSession *session, const char *system, SourceSink *sink, GError **error)
{
    bool hides_root = false;
    for (size_t i = 0; i < G_N_ELEMENTS(servers); i++) {
        if (!fetch(session, servers[i].requests->path, error))
            return false;
        if (is_refusal(session->status) || session->status / 100 == 3 || session->status == STATUS_TOO_MANY ||
            session->status >= 500)
            return refuse_status(session, error);
        /* A build of Elasticsearch without the module rest-root has every page but this one. */
        hides_root |= i == 0 && session->status == STATUS_NOT_ALLOWED;
        if (hides_root && system && !g_str_equal(system, "pd")) {
            session->is_opensearch = g_str_has_prefix(system, "opensearch");
            return take_replies(session, servers[i].requests, sink, error);
        }
        g_autoptr(json_t) json = json_loadb(session->body->str, session->body->len, 0, NULL);
        session->is_opensearch = json_is_word_at(json, "version/distribution", "opensearch") ||
                                 (json_text_at(json, "tagline") && strstr(json_text_at(json, "tagline"), "OpenSearch"));
        if (session->status == STATUS_OK && json_at(json, servers[i].sign))
            return take_replies(session, servers[i].requests, sink, error);
    }
    if (hides_root && !system)
        return input_error(
            session->address->origin, error,
            "the server answers GET / with HTTP 405; if it is Elasticsearch or OpenSearch, say which with --system");
    return input_error(session->address->origin, error,
                       "this is not Elasticsearch, OpenSearch or PD; their usual ports are 9200 and 2379");
}

bool live_read(const char *url, const SourceOptions *options, SourceSink *sink, GError **error)
{
    const char *api_key = from_environment("SHARDSIM_API_KEY");
    g_autofree char *authorization = api_key ? g_strconcat("ApiKey ", api_key, NULL) : NULL;
    g_auto(Address) address = { 0 };
    g_autoptr(Arena) arena = arena_new();
    LiveSession session = {
        .http = { .timeout_s = options->timeout_s > 0 ? options->timeout_s : DEFAULT_TIMEOUT_S,
                  .most_bytes = SOURCE_MAX_FILE_BYTES,
                  .ca_file = options->ca_file,
                  .cert_file = options->cert_file,
                  .key_file = options->key_file,
                  .user = from_environment("SHARDSIM_USER"),
                  .password = from_environment("SHARDSIM_PASSWORD"),
                  .authorization = authorization,
                  .netrc_file = from_environment("NETRC"),
                  .logins = arena_string(arena) },
        .address = &address,
        .url = arena_string(arena),
        .body = arena_string(arena),
    };
    if (!address_parse(url, &address, error) || !check_credentials(&session.http, error) ||
        !address_guard(&address, options->allows_plain_http, &session.http, error))
        return false;
    session.client = module_require("curl", HTTP_CLIENT_SYMBOL, "libcurl", error);
    return session.client && read_server(&session, options->system, sink, error);
}
