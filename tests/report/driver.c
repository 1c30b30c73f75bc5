#include "tests/report/driver.h"

Ending browser_open(const char *address)
{
    g_autofree char *script = g_strdup_printf(
        "HOME=$PWD chromium --headless --no-sandbox --disable-gpu --disable-background-networking --hide-scrollbars"
        " --host-resolver-rules='MAP * ~NOTFOUND' --user-data-dir=profile --allow-file-access-from-files"
        " --enable-logging=stderr --virtual-time-budget=60000 --dump-dom \"file://$PWD/%s\"",
        address);
    Ending ending = shell(script);
    cr_assert_eq(ending.status, 0, "%s", ending.err);
    return ending;
}

void assert_driver_sees(const char *driver, const char *const *lines)
{
    if (!BROWSES)
        return;
    g_autofree char *script = g_strdup_printf("cp '%s/tests/report/%s.js' out/driver.js &&"
                                              " echo '<!DOCTYPE html><meta charset=utf-8><pre id=seen></pre><script "
                                              "src=driver.js></script>' >out/driver.html",
                                              SOURCE_DIR, driver);
    assert_says(script, 0, "");
    g_auto(Ending) ending = browser_open("out/driver.html");
    cr_assert(!strstr(ending.err, ":CONSOLE"), "%s", ending.err);
    for (; *lines; lines++)
        cr_expect(strstr(ending.out, *lines), "no \"%s\" in:\n%s", *lines, ending.out);
}
