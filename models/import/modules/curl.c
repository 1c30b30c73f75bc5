#include "models/import/modules/curl.h"

#include <curl/curl.h>
#include <string.h>

typedef struct {
    GString *body;
    size_t most_bytes;
} Receiver;

static size_t receive(char *bytes, G_GNUC_UNUSED size_t one, size_t length, void *context)
{
    Receiver *receiver = context;
    if (receiver->body->len + length > receiver->most_bytes)
        return 0;
    g_string_append_len(receiver->body, bytes, (gssize)length);
    return length;
}

/* Only libcurl knows what it found in netrc or in a proxy's address. */
// NOLINTNEXTLINE(readability-non-const-parameter): libcurl's type
static int keep_logins(G_GNUC_UNUSED CURL *curl, curl_infotype type, char *bytes, size_t length, void *logins)
{
    if (type != CURLINFO_HEADER_OUT)
        return 0;
    g_autofree char *head = g_strndup(bytes, length);
    g_auto(GStrv) lines = g_regex_split_simple("^(?:proxy-)?authorization: *", head,
                                               G_REGEX_CASELESS | G_REGEX_MULTILINE | G_REGEX_RAW, 0);
    for (char **line = lines; *line && line[1]; line++)
        g_string_append_printf(logins, "%.*s\n", (int)strcspn(line[1], "\r\n"), line[1]);
    return 0;
}

static HttpOutcome outcome_of(CURLcode code)
{
    static const struct {
        CURLcode code;
        HttpOutcome outcome;
    } outcomes[] = {
        { CURLE_OK, HTTP_ANSWERED },
        { CURLE_WRITE_ERROR, HTTP_TOO_LARGE },
        { CURLE_FILESIZE_EXCEEDED, HTTP_TOO_LARGE },
        { CURLE_OPERATION_TIMEDOUT, HTTP_TIMED_OUT },
        { CURLE_PEER_FAILED_VERIFICATION, HTTP_UNTRUSTED },
        { CURLE_URL_MALFORMAT, HTTP_BAD_INPUT },
        { CURLE_SSL_CACERT_BADFILE, HTTP_BAD_INPUT },
        { CURLE_SSL_CERTPROBLEM, HTTP_BAD_INPUT },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(outcomes); i++)
        if (outcomes[i].code == code)
            return outcomes[i].outcome;
    return HTTP_FAILED;
}

static void set_security(CURL *curl, const char *url, const HttpOptions *options)
{
    /* A proxy would read the credentials of a request without TLS. */
    if (g_ascii_strncasecmp(url, "https:", 6) != 0)
        curl_easy_setopt(curl, CURLOPT_PROXY, "");
    if (options->ca_file) {
        curl_easy_setopt(curl, CURLOPT_CAINFO, options->ca_file);
        curl_easy_setopt(curl, CURLOPT_CAPATH, NULL);
    }
    curl_easy_setopt(curl, CURLOPT_SSLCERT, options->cert_file);
    curl_easy_setopt(curl, CURLOPT_SSLKEY, options->key_file);
    if (options->user) {
        curl_easy_setopt(curl, CURLOPT_USERNAME, options->user);
        curl_easy_setopt(curl, CURLOPT_PASSWORD, options->password);
    }
    if (options->reads_netrc && !options->password && !options->authorization) {
        curl_easy_setopt(curl, CURLOPT_NETRC, (long)CURL_NETRC_OPTIONAL);
        curl_easy_setopt(curl, CURLOPT_NETRC_FILE, options->netrc_file);
    }
}

static HttpReply get(const char *url, const HttpOptions *options, GString *body)
{
    CURL *curl = curl_easy_init();
    if (!curl)
        return (HttpReply){ HTTP_FAILED, 0, curl_easy_strerror(CURLE_FAILED_INIT) };
    Receiver receiver = { body, options->most_bytes };
    g_autofree char *header =
        options->authorization ? g_strconcat("Authorization: ", options->authorization, NULL) : NULL;
    struct curl_slist *headers = header ? curl_slist_append(NULL, header) : NULL;
    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "shardsim/" SHARDSIM_VERSION);
    curl_easy_setopt(curl, CURLOPT_ACCEPT_ENCODING, "");
    curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, (long)CLAMP(options->timeout_s * 1e3, 1, 1e9));
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, 10L);
    curl_easy_setopt(curl, CURLOPT_MAXFILESIZE_LARGE, (curl_off_t)options->most_bytes);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, receive);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, &receiver);
    if (options->logins) {
        curl_easy_setopt(curl, CURLOPT_DEBUGFUNCTION, keep_logins);
        curl_easy_setopt(curl, CURLOPT_DEBUGDATA, options->logins);
        curl_easy_setopt(curl, CURLOPT_VERBOSE, 1L);
    }
    set_security(curl, url, options);
    CURLcode code = curl_easy_perform(curl);
    HttpReply reply = { outcome_of(code), 0, curl_easy_strerror(code) };
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &reply.status);
    curl_easy_cleanup(curl);
    curl_slist_free_all(headers);
    return reply;
}

const HttpClient shardsim_http_client = { get };
