/* What a folder holds of OpenSearch or Elasticsearch: which server, its jars, and a JDK to run them. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define LIST(...) ((const char *const[]){ __VA_ARGS__, NULL })

typedef struct {
    const char *jar, *release; /* how the server's jar starts, and the version in its name */
    const char *product, *system;
    const char *const *folders; /* of java/, besides the shared files */
    const char *const *renames; /* pairs of old and new text, replaced in turn; may be NULL */
} Flavour;

typedef struct {
    const Flavour *flavour;
    char *version, *jars, *jdk_bin;
} Installation;

/* False without an error if `home` has no server's jar. */
bool installation_find(const char *home, Installation *installation, GError **error);
void installation_clear(Installation *installation);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Installation, installation_clear)
