/* A small HTTP server on loopback, in a thread of the test. It lives until the test's process ends. */
#pragma once

/* Serves the files under `folder`, with "index" for a folder and FILE.TOKEN for FILE?next_token=TOKEN.
 * A file that starts with "HTTP/" is sent as the whole reply, and
 * one that starts with "hang" gets none. Requests are appended to FOLDER.log, and the shell finds the URL in $FOLDER.
 */
void live_server_start(const char *folder);
