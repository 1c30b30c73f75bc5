/* Works the controls of out/report.html in headless Chromium. */
#pragma once

/* Runs tests/report/DRIVER.js, which must write each of `lines`. They end with NULL. Anything on the console fails. */
void assert_driver_sees(const char *driver, const char *const *lines);
