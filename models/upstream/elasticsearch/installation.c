#include "models/upstream/elasticsearch/installation.h"

#include <stdlib.h>

#include "models/upstream/child.h"

static const char *const elastic_packages[] = { "org.opensearch.core.", "org.elasticsearch.", "org.opensearch.",
                                                "org.elasticsearch.", NULL };

static const char *const until_9_1[] = { "elastic", "desired", "elasticsearch8", NULL };

/* The first that fits counts. */
static const Flavour flavours[] = {
    { "opensearch", "2.19.", "OpenSearch", "opensearch-2", LIST("classic", "opensearch"), NULL },
    { "opensearch", "3.", "OpenSearch", "opensearch-3", LIST("classic", "opensearch"), NULL },
    { "elasticsearch", "7.17.", "Elasticsearch", "elasticsearch-7", LIST("classic", "elastic", "elasticsearch7"),
      elastic_packages },
    { "elasticsearch", "8.17.", "Elasticsearch", "elasticsearch-8", until_9_1, elastic_packages },
    { "elasticsearch", "8.18.", "Elasticsearch", "elasticsearch-8", until_9_1, elastic_packages },
    { "elasticsearch", "8.19.", "Elasticsearch", "elasticsearch-8", until_9_1, elastic_packages },
    { "elasticsearch", "9.0.", "Elasticsearch", "elasticsearch-9", until_9_1, elastic_packages },
    { "elasticsearch", "9.1.", "Elasticsearch", "elasticsearch-9", until_9_1, elastic_packages },
    { "elasticsearch", "9.", "Elasticsearch", "elasticsearch-9", LIST("elastic", "desired", "elasticsearch9"),
      elastic_packages },
};

/* Within HOME: an installation, or a conda prefix. */
static const char *const jar_folders[] = { "lib", "libexec/opensearch/lib" };
/* Within HOME: an installation's own, a conda prefix's, and that of the prefix around an installation. */
static const char *const jdk_folders[] = { "jdk", "lib/jvm", "../../lib/jvm" };

void installation_clear(Installation *installation)
{
    g_free(installation->version);
    g_free(installation->jars);
    g_free(installation->jdk_bin);
}

static bool choose_flavour(const char *jar, Installation *installation, GError **error)
{
    g_autoptr(GString) known = g_string_new(NULL);
    for (const Flavour *flavour = flavours; flavour < flavours + G_N_ELEMENTS(flavours); flavour++) {
        if (g_str_equal(flavour->jar, jar) && g_str_has_prefix(installation->version, flavour->release)) {
            installation->flavour = flavour;
            return true;
        }
        g_string_append_printf(known, "%s%s %sx", known->len ? ", " : "", flavour->product, flavour->release);
    }
    g_set_error(error, UPSTREAM_ERROR, 0, "there is no bridge to %s %s, only to %s", jar, installation->version,
                known->str);
    return false;
}

static bool find_server(const char *home, Installation *installation, GError **error)
{
    g_autoptr(GRegex) server =
        g_regex_new("^(opensearch|elasticsearch)-(\\d+\\.\\d+\\.\\d+).*\\.jar$", G_REGEX_RAW, 0, NULL);
    g_autofree char *jar = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(jar_folders) && !jar; i++) {
        g_autofree char *folder = g_build_filename(home, jar_folders[i], NULL);
        g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
        for (const char *name = NULL; listing && (name = g_dir_read_name(listing));) {
            g_autoptr(GMatchInfo) match = NULL;
            if (!g_regex_match(server, name, 0, &match))
                continue;
            if (jar) {
                g_set_error(error, UPSTREAM_ERROR, 0, "%s has the jars of more than one server", folder);
                return false;
            }
            jar = g_match_info_fetch(match, 1);
            installation->version = g_match_info_fetch(match, 2);
            installation->jars = g_build_filename(folder, "*", NULL);
        }
    }
    return jar && choose_flavour(jar, installation, error);
}

static bool find_jdk(const char *home, Installation *installation, GError **error)
{
    g_autoptr(GPtrArray) compilers = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < G_N_ELEMENTS(jdk_folders); i++)
        g_ptr_array_add(compilers, g_build_filename(home, jdk_folders[i], "bin", "javac", NULL));
    if (g_getenv("JAVA_HOME"))
        g_ptr_array_add(compilers, g_build_filename(g_getenv("JAVA_HOME"), "bin", "javac", NULL));
    g_ptr_array_add(compilers, g_strdup("javac"));
    for (guint i = 0; i < compilers->len; i++) {
        g_autofree char *found = g_find_program_in_path(compilers->pdata[i]);
        /* The runtime is the one beside the compiler, wherever a link to that stands. */
        g_autofree char *resolved = found ? realpath(found, NULL) : NULL;
        if (resolved) {
            installation->jdk_bin = g_path_get_dirname(resolved);
            return true;
        }
    }
    g_set_error(error, UPSTREAM_ERROR, 0,
                "it has no JDK, and there is no javac under JAVA_HOME or on the PATH; install a JDK that can run %s %s",
                installation->flavour->product, installation->version);
    return false;
}

bool installation_find(const char *home, Installation *installation, GError **error)
{
    return find_server(home, installation, error) && find_jdk(home, installation, error);
}
