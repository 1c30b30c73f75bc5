/* import URL, against servers that each test starts on loopback. */
#include "tests/import/live_server.h"
#include "tests/support/program.h"

static void start_servers(void)
{
    enter_scratch();
    static const char *const inherited[] = { "SHARDSIM_USER", "SHARDSIM_PASSWORD", "SHARDSIM_API_KEY",
                                             "no_proxy",      "NO_PROXY",          "https_proxy",
                                             "HTTPS_PROXY",   "all_proxy",         "ALL_PROXY" };
    for (size_t i = 0; i < G_N_ELEMENTS(inherited); i++)
        g_unsetenv(inherited[i]);
    g_setenv("NETRC", "netrc", TRUE);
    assert_says("touch netrc; api=PD/pd/api/v1; mkdir -p $api; cp -r '" SOURCE_DIR "/tests/cases/pd-dump' dump;"
                "cp dump/store.json $api/stores; cp dump/region.json $api/regions; cp dump/config.json $api/config",
                0, "");
    live_server_start("PD");
    live_server_start("OTHER");
}

TestSuite(live, .init = start_servers, .fini = leave_scratch, .timeout = 120);

Test(live, pd_gives_what_its_dumps_give_by_get_alone)
{
    assert_says(
        "rm dump/rules.json; shardsim import dump >files; shardsim import $PD/ 2>notes | cmp - files && cat notes", 0,
        "/pd/api/v1/config/placement-rule: the server answered with HTTP 404");
    assert_says("grep HTTP/1 PD.log | cut -d' ' -f1 | uniq -c", 0, "13 GET\n");
}

Test(live, pd_is_asked_for_its_paused_schedulers)
{
    assert_says("echo '[{\"name\":\"balance-region-scheduler\",\"resume_at\":\"2026-01-02T00:00:00Z\"}]' "
                ">PD/pd/api/v1/schedulers; shardsim import $PD",
                2, "--ignore paused-schedulers");
    assert_says("grep -c 'schedulers?status=paused&timestamp=true' PD.log", 0, "1");
}

Test(live, elasticsearch_is_known_by_its_first_reply)
{
    assert_says(
        "mkdir -p OTHER/_cat; echo '{\"name\":\"a\",\"cluster_name\":\"c\",\"version\":{\"number\":\"7.17.1\"},"
        "\"tagline\":\"You Know, for Search\"}' >OTHER/index; echo '[{\"index\":\"logs\",\"shard\":\"0\",\"prirep\":"
        "\"p\",\"state\":\"STARTED\",\"store\":\"5000\",\"node\":\"a\"}]' >OTHER/_cat/shards;"
        "shardsim import $OTHER >s.yaml && grep -E '^system|shard_size' s.yaml | xargs",
        0, "system: elasticsearch-7 shard_size: 5000");
}

Test(live, recoveries_are_asked_for_but_not_waited_on)
{
    assert_says("mkdir -p OTHER/_cat; echo '{\"version\":{\"number\":\"8.17.4\"},\"tagline\":\"You Know, for "
                "Search\"}' >OTHER/index; echo '[{\"index\":\"logs\",\"shard\":\"0\",\"prirep\":\"p\",\"store\":"
                "\"5000\",\"node\":\"data-1\"}]' >OTHER/_cat/shards;"
                "cp '" SOURCE_DIR "/tests/cases/records/recovery.json' OTHER/_recovery; shardsim import $OTHER",
                0, "\n  indices.recovery.max_bytes_per_sec: 2.0");
    assert_says("echo hang >OTHER/_recovery; shardsim import $OTHER --timeout 1s 2>&1", 0,
                "/_recovery: no whole answer came");
}

/* "reader:secret" in Base64. */
#define BASIC "Authorization: Basic cmVhZGVyOnNlY3JldA=="
#define LOGIN "SHARDSIM_USER=reader SHARDSIM_PASSWORD=secret "
#define UNSPOKEN " >said 2>&1; ! grep -E 'secret|cmVhZGVy' said && cat said"

Test(live, credentials_are_sent_and_never_shown)
{
    assert_says(LOGIN "shardsim import $PD" UNSPOKEN " PD.log; rm PD.log", 0, BASIC);
    assert_says("SHARDSIM_API_KEY=secret shardsim import $PD" UNSPOKEN " PD.log; rm PD.log", 0, "ApiKey secret");
    assert_says("echo machine 127.0.0.1 login reader password secret >netrc; shardsim import $PD" UNSPOKEN " PD.log", 0,
                BASIC);
    assert_says("printf 'HTTP/1.0 401 No\\r\\n\\r\\nsecret is wrong' >PD/index; " LOGIN "shardsim import $PD" UNSPOKEN,
                0, "HTTP 401 (\"(hidden) is wrong\"); set SHARDSIM_USER");
    assert_says("shardsim import http://reader:secret@${PD#http://}" UNSPOKEN, 0, "credentials in it");
    assert_says("shardsim import \"$PD?key=secret\"" UNSPOKEN, 0, "address alone");
    assert_says("SHARDSIM_API_KEY='a\nsecret' shardsim import $PD" UNSPOKEN, 0, "must be one line");
    assert_says("SHARDSIM_PASSWORD=secret shardsim import $PD", 2, "SHARDSIM_USER is not set");
}

/* `say FILE STATUS BODY` sets a reply; a backtick in the body is a double quote. */
#define OPENSEARCH                                                                                                     \
    "say() { mkdir -p OTHER/$(dirname $1); printf 'HTTP/1.0 %s X\\r\\n\\r\\n%s' $2 \"$3\" | tr '`' '\"' >OTHER/$1; };" \
    "say index 200 '{`cluster_name`: `c`, `version`: {`number`: `2.19.1`, `distribution`: `opensearch`}}';"            \
    "say _nodes 200 '{`nodes`: {`id`: {`name`: `n`, `roles`: [`data`]}}}';"
#define TOO_MANY " 429 '{`error`: {`reason`: `Too many shards requested.`, `response_limit`: 2}, `status`: 429}';"
#define ROW(index, shard) "{`index`: `" index "`, `shard`: `" shard "`, `prirep`: `p`, `store`: `500`, `node`: `n`}"
#define PAGE(token, rows) " 200 '{`next_token`: " token ", `shards`: [" rows "]}';"

Test(live, an_empty_cluster_is_its_nodes)
{
    assert_says(OPENSEARCH
                "say _cat/shards 200 []; say _all/_settings 200 {}; shardsim import $OTHER -o s.yaml 2>notes &&"
                "! grep -E '_cat/shards:|_all/' notes && shardsim run s.yaml --no-report && cat s.yaml",
                0, "nodes: 1, data sets: 0");
}

Test(live, a_named_system_gets_past_a_root_that_is_not_allowed)
{
    assert_says(OPENSEARCH "say index 405 '{`error`: `Incorrect HTTP method`}'; shardsim import $OTHER", 2,
                "HTTP 405; if it is Elasticsearch or OpenSearch, say which with --system");
    assert_says("shardsim import --system pd $OTHER", 2, "this is not Elasticsearch, OpenSearch or PD");
    assert_says("shardsim import --system elasticsearch-8 $OTHER", 2,
                "/_cat/shards: the server answered with HTTP 404");
    assert_says(OPENSEARCH "say index 405 {}; say _cat/shards 200 '[" ROW(
                    "a", "0") "]';"
                              "shardsim import --system elasticsearch-8 $OTHER",
                0, "data sets: 1, shards: 1");
    assert_says("grep -q _ilm OTHER.log && ! grep _ism OTHER.log && rm OTHER.log &&"
                "shardsim import --system opensearch-2 $OTHER && grep -q _ism OTHER.log && ! grep _ilm OTHER.log",
                0, "system: opensearch-2");
}

Test(live, refused_shards_are_asked_for_in_pages)
{
    assert_says(OPENSEARCH "say _cat/shards 200 '[" ROW("a", "0") "," ROW("a", "1") "," ROW("b", "0") "," ROW(
                    "c", "0") "]';"
                              "shardsim import $OTHER >whole; say _cat/shards" TOO_MANY
                              "say _list/shards/index" PAGE("`M+/=`", ROW("a", "0")) "say _list/shards.M%2B%2F%3D" PAGE(
                                  "null", ROW("a", "1") "," ROW("b", "0") "," ROW(
                                              "c", "0")) "shardsim import $OTHER | cmp - whole && cat whole",
                0, "data sets: 3, shards: 4");
    /* As the real one does, it now holds the pages to the limit too. */
    assert_says(OPENSEARCH
                "say _list/shards/index" TOO_MANY
                "say _list/indices 200 '{`next_token`: `t`, `indices`: [{`index`: `a`}, {`index`: `b`}]}';"
                "say _list/indices.t 200 '{`next_token`: null, `indices`: [{`index`: `c`}]}';"
                "say _list/shards/a,b,c" TOO_MANY
                "say _list/shards/a" PAGE("null", ROW("a", "0") "," ROW("a", "1")) "say _list/shards/b,c" PAGE(
                    "null", ROW("b", "0") "," ROW("c", "0")) "shardsim import $OTHER | cmp - whole && echo same",
                0, "same");
    assert_says(OPENSEARCH "say _list/shards/a" TOO_MANY "shardsim import $OTHER", 2,
                "a alone has more copies than cat.shards");
}

Test(live, pages_that_fail_or_never_end_are_an_error)
{
    assert_says(OPENSEARCH "say _cat/shards" TOO_MANY "shardsim import $OTHER", 2,
                "HTTP 429 (\"Too many shards requested.\"), and asking in pages failed");
    assert_says(OPENSEARCH "say _list/shards" PAGE("`t`", ROW("a", "0")) "shardsim import $OTHER", 2, "HTTP 404");
    assert_says("cp OTHER/_list/shards OTHER/_list/shards.t; shardsim import $OTHER", 2, "do not advance");
    assert_says("echo {} >OTHER/_list/shards.t; shardsim import $OTHER", 2, "is not a page");
}

Test(live, the_reason_for_a_refusal_is_shown_as_one_inert_line)
{
    assert_says(OPENSEARCH
                "say _cat/shards 200 []; say _cluster/settings 403 '{`error`: {`reason`: `no permissions for "
                "[cluster:monitor/state]`}}'; shardsim import $OTHER 2>&1",
                0, "HTTP 403 (\"no permissions for [cluster:monitor/state]\")");
    assert_says(OPENSEARCH
                "say _cat/shards 503 '{`message`: `a\\u001b[2J\\nb\\u009bc\\u202ed %s`}'; shardsim import $OTHER",
                3, "(\"a [2J b c d %s\")");
    assert_says(OPENSEARCH "say _cat/shards 400 $(printf %0999d 0); shardsim import $OTHER", 2, "...\"), and no dump");
}

Test(live, a_reason_that_quotes_the_login_does_not_show_it)
{
    assert_says(OPENSEARCH "say index 401 '{`error`: `bad \\u0073ecret in cmVhZGVyOnNlY3JldA==`}';" LOGIN
                           "shardsim import $OTHER" UNSPOKEN,
                0, "bad (hidden) in (hidden)");
    assert_says("SHARDSIM_API_KEY=cmVhZGVyOnNlY3JldA== shardsim import $OTHER" UNSPOKEN, 0, "bad (hidden) in (hidden)");
    assert_says("echo machine 127.0.0.1 login reader password secret >netrc; shardsim import $OTHER" UNSPOKEN, 0,
                "bad (hidden) in (hidden)");
}

Test(live, no_mistake_in_the_arguments_shows_a_password)
{
    static const char *const mistakes[] = {
        "reader:secret@$host",
        "reader:p@secret/x:y@$host",
        "reader:secret",
        "secret@$host",
        "//reader:secret@$host",
        "$host/?token=secret",
        "$host#secret",
        "SHARDSIM_PASSWORD=secret $PD",
        "http:/reader:secret@$host",
        "http://reader:1/secret@$host",
        "http://reader:secret%40$host",
        "$PD:secret",
        "$PD/secret/",
        "htp://reader:secret@$host",
        "--user=reader:secret $PD",
        "--password=secret $PD",
        "-ureader:secret $PD",
        "-u reader:secret $PD",
        "--url=http://reader:secret@$host",
        "dump -o http://reader:secret@$host",
        "dump --timeout reader:secret@$host",
        "dump --system $PD?key=secret",
        "dump reader:secret@$host",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(mistakes); i++) {
        g_autofree char *script = g_strconcat("host=${PD#http://}; shardsim import ", mistakes[i], NULL);
        g_auto(Ending) ending = shell(script);
        cr_expect(ending.status == 2 && !strstr(ending.out, "secret") && !strstr(ending.err, "secret"), "%s: %d %s",
                  mistakes[i], ending.status, ending.err);
    }
    assert_says("cp dump/store.json me@10:30.json; shardsim import me@10:30.json", 0, "system: pd");
    assert_says("shardsim import missing.json", 2, "missing.json: cannot read it");
}

Test(live, a_password_in_a_dump_is_not_shown)
{
    assert_says("echo 'Failed to get http://reader:secret@pd/stores today' | shardsim import -" UNSPOKEN, 0,
                "Failed to get (hidden) today");
    assert_says(
        "echo a 0 p STARTED 1 1gb 192.0.2.1 n >t; echo '{\"persistent\": {\"cluster.routing.x.password\": \"secret\", "
        "\"cluster.routing.x.hosts\": [\"https://a:secret@b\"]}}' | shardsim import t -" UNSPOKEN,
        0, "(hidden)");
}

Test(live, no_other_server_is_asked)
{
    assert_says(LOGIN "http_proxy=$OTHER shardsim import $PD", 0, "system: pd");
    assert_says("printf 'HTTP/1.0 302 Found\\r\\nLocation: %s/\\r\\n\\r\\n' $OTHER >PD/pd/api/v1/regions;" LOGIN
                "shardsim import $PD",
                2, "HTTP 302, a redirect, which is not followed");
    cr_assert_not(g_file_test("OTHER.log", G_FILE_TEST_EXISTS));
    assert_says("shardsim import file://$PWD/dump/store.json", 2, "only http:// and https://");
}

Test(live, a_slow_huge_cut_or_foreign_reply_is_refused)
{
    assert_says("shardsim import $OTHER", 2, "this is not Elasticsearch, OpenSearch or PD");
    assert_says("echo hang >PD/index; shardsim import $PD --timeout 200ms", 3, "raise --timeout");
    assert_says("printf 'HTTP/1.0 200 OK\\r\\nContent-Length: 2000000000\\r\\n\\r\\n' >PD/index; shardsim import $PD",
                2, "the limit of a reply is 1 GiB");
    assert_says("printf 'HTTP/1.0 200 OK\\r\\nContent-Length: 9\\r\\n\\r\\n{' >PD/index; shardsim import $PD", 3,
                "partial file");
}

Test(live, tls_is_verified_both_ways)
{
    assert_says(
        "cd PD; make() { openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=$1 "
        "-addext subjectAltName=$2 -keyout $1.key -out $1.pem; }; make own IP:127.0.0.1; make other DNS:other.invalid;"
        "serve() { : >port; openssl s_server -WWW -accept 127.0.0.1:0 -cert $1.pem -key $1.key -CAfile own.pem "
        "-Verify 1 >>port 2>&1 & until grep -q ACCEPT port; do kill -0 $! || exit; sleep 0.05; done;"
        "url=https://$(sed -n 's/^ACCEPT //p' port); };"
        "try() { shardsim import $url \"$@\" >out 2>&1; printf '%s:%s ' $? $(grep -c -e --ca out); };"
        "serve own; try; try --ca other.pem; try --ca own.pem; try --ca own.pem --cert own.pem --key own.key; kill $!;"
        "serve other; try --ca other.pem --cert own.pem --key own.key; kill $!",
        0, "2:1 2:1 3:0 0:0 2:1 ");
}
