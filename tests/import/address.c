/* Where credentials may go. No test here makes a request. */
#include "models/import/source/address.h"

#include <criterion/criterion.h>
#include <string.h>

static bool may_send(const char *url, bool allows_plain_http, HttpOptions http)
{
    g_auto(Address) address = { 0 };
    g_autoptr(GError) error = NULL;
    cr_assert(address_parse(url, &address, NULL), "%s", url);
    bool goes_on = address_guard(&address, allows_plain_http, &http, &error);
    cr_assert(goes_on || strstr(error->message, "--allow-plain-http"));
    cr_assert_eq(goes_on, http.reads_netrc || (!http.user && !http.authorization), "%s", url);
    return http.reads_netrc;
}

Test(address, credentials_need_tls_or_loopback_or_the_flag)
{
    static const struct {
        const char *url;
        bool is_safe;
    } cases[] = {
        { "https://search.example:9200", true },
        { "HTTPS://192.0.2.1", true },
        { "http://localhost:9200/", true },
        { "http://LOCALHOST", true },
        { "http://127.0.0.1:9200", true },
        { "http://127.8.9.1", true },
        { "http://[::1]:9200", true },
        { "http://search.example:9200", false },
        { "HTTP://192.0.2.1", false },
        { "http://[2001:db8::1]", false },
        { "http://localhost.example", false },
        { "http://127.0.0.1.example", false },
        { "http://search.example/localhost", false },
    };
    static const HttpOptions logins[] = { { .user = "a", .password = "b" },
                                          { .authorization = "ApiKey c" },
                                          { .netrc_file = "d" } };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        for (size_t j = 0; j < G_N_ELEMENTS(logins); j++) {
            cr_expect_eq(may_send(cases[i].url, false, logins[j]), cases[i].is_safe, "%s", cases[i].url);
            cr_expect(may_send(cases[i].url, true, logins[j]), "%s", cases[i].url);
        }
    }
}

Test(address, a_path_is_asked_for_but_not_shown)
{
    g_auto(Address) address = { 0 };
    cr_assert(address_parse("https://[::1]:9200/a%20b/", &address, NULL));
    cr_assert_str_eq(address.origin, "https://[::1]:9200");
    cr_assert_str_eq(address.base, "https://[::1]:9200/a%20b");
}

Test(address, a_host_that_could_be_read_in_two_ways_is_refused)
{
    static const char *const urls[] = { "http://localhost\\.example", "http://localhost%2f.example", "http://",
                                        "http://a:b", "http://localhost:80@search.example" };
    for (size_t i = 0; i < G_N_ELEMENTS(urls); i++)
        cr_expect_not(address_parse(urls[i], &(Address){ 0 }, NULL), "%s", urls[i]);
}
