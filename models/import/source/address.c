#include "models/import/source/address.h"

#include <arpa/inet.h>
#include <string.h>

#include "sim/util/secrets.h"
#include "sim/util/source_location.h"

void address_clear(Address *address)
{
    g_clear_pointer(&address->origin, g_free);
    g_clear_pointer(&address->base, g_free);
}

/* No name is looked up: it might resolve otherwise a moment later. */
static bool is_loopback(const char *host)
{
    struct in_addr four;
    struct in6_addr six;
    if (inet_pton(AF_INET, host, &four) == 1)
        return ntohl(four.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
    if (inet_pton(AF_INET6, host, &six) == 1)
        return IN6_IS_ADDR_LOOPBACK(&six);
    return g_ascii_strcasecmp(host, "localhost") == 0;
}

bool address_parse(const char *url, Address *address, GError **error)
{
    const char *scheme = g_uri_peek_scheme(url);
    if (g_strcmp0(scheme, "http") != 0 && g_strcmp0(scheme, "https") != 0)
        return input_error("the URL", error, "only http:// and https:// are read");
    if (strchr(url, '@'))
        return input_error("the URL", error, "credentials in it would show in the list of processes; " SECRETS_ADVICE);
    g_autoptr(GUri) uri = strpbrk(url, "?#") ? NULL : g_uri_parse(url, G_URI_FLAGS_ENCODED_PATH, NULL);
    const char *host = uri ? g_uri_get_host(uri) : NULL;
    if (!host || !*host || (!g_hostname_is_ip_address(host) && strpbrk(host, ":@/\\;=& ")))
        return input_error("the URL", error, "give the cluster's address alone, as in https://localhost:9200");
    /* libcurl gets the URL as it was understood here, so it cannot find another host in it. */
    address->origin = g_uri_join(G_URI_FLAGS_NONE, scheme, NULL, host, g_uri_get_port(uri), "", NULL, NULL);
    address->base = g_strconcat(address->origin, g_uri_get_path(uri), NULL);
    if (g_str_has_suffix(address->base, "/"))
        address->base[strlen(address->base) - 1] = 0;
    address->is_exposed = g_str_equal(scheme, "http") && !is_loopback(host);
    return true;
}

bool address_guard(const Address *address, bool allows_plain_http, HttpOptions *http, GError **error)
{
    http->reads_netrc = !address->is_exposed || allows_plain_http;
    return http->reads_netrc || (!http->user && !http->password && !http->authorization) ||
           input_error(address->origin, error, ADDRESS_PLAIN_HTTP_ADVICE);
}
