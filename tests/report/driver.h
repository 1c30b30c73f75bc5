/* Works the controls of out/report.html in headless Chromium. */
#pragma once

#include "tests/support/program.h"

/* No C runs in the browser, so the sanitizers watch only the making of the pages. */
#define BROWSES (!SANITIZED)

/* `address` starts at the scratch folder. The output is the page as its scripts leave it. */
Ending browser_open(const char *address);

/* Runs tests/report/DRIVER.js, which must write each of `lines`. They end with NULL. Anything on the console fails. */
void assert_driver_sees(const char *driver, const char *const *lines);
