#include "models/upstream/java.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>

#include "models/upstream/child.h"
#include "models/upstream/session.h"

typedef struct {
    const char *jar, *release; /* how the server's jar starts, and the version in its name */
    const char *product, *system;
    const char *const *folders; /* of java/, besides the shared files */
    const char *const *renames; /* pairs of old and new text, replaced in turn; may be NULL */
} Flavour;

#define LIST(...) ((const char *const[]){ __VA_ARGS__, NULL })

static const char *const elastic_packages[] = { "org.opensearch.core.", "org.elasticsearch.", "org.opensearch.",
                                                "org.elasticsearch.", NULL };

static const Flavour flavours[] = {
    { "opensearch", "2.19.", "OpenSearch", "opensearch-2", LIST("opensearch"), NULL },
    { "opensearch", "3.", "OpenSearch", "opensearch-3", LIST("opensearch"), NULL },
    { "elasticsearch", "7.17.", "Elasticsearch", "elasticsearch-7", LIST("elastic", "elasticsearch7"),
      elastic_packages },
    { "elasticsearch", "8.17.", "Elasticsearch", "elasticsearch-8", LIST("elastic", "elasticsearch8"),
      elastic_packages },
};

/* Within HOME: an installation, or a conda prefix. */
static const char *const jar_folders[] = { "lib", "libexec/opensearch/lib" };
/* Within HOME: an installation's own, a conda prefix's, and that of the prefix around an installation. */
static const char *const jdk_folders[] = { "jdk", "lib/jvm", "../../lib/jvm" };

static int compare_texts(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

/* Sorted. */
static GPtrArray *list_folder(const char *folder)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name = NULL; listing && (name = g_dir_read_name(listing));)
        g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
    g_ptr_array_sort(paths, compare_texts);
    return paths;
}

static void remove_tree(const char *path)
{
    g_autoptr(GPtrArray) inside = list_folder(path);
    for (guint i = 0; i < inside->len; i++)
        remove_tree(inside->pdata[i]);
    (void)g_remove(path);
}

typedef struct {
    const Flavour *flavour;
    char *version, *jars, *jdk_bin;
    bool lockstep;
} Installation;

static void installation_clear(Installation *installation)
{
    g_free(installation->version);
    g_free(installation->jars);
    g_free(installation->jdk_bin);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Installation, installation_clear)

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
        g_regex_new("/(opensearch|elasticsearch)-(\\d+\\.\\d+\\.\\d+)[^/]*\\.jar$", G_REGEX_RAW, 0, NULL);
    g_autofree char *jar = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(jar_folders) && !jar; i++) {
        g_autofree char *folder = g_build_filename(home, jar_folders[i], NULL);
        g_autoptr(GPtrArray) paths = list_folder(folder);
        for (guint k = 0; k < paths->len; k++) {
            g_autoptr(GMatchInfo) match = NULL;
            if (!g_regex_match(server, paths->pdata[k], 0, &match))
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

/* NULL if the flavour does not use the file. */
static char *source_text(const Installation *installation, const JavaSource *source)
{
    const Flavour *flavour = installation->flavour;
    if (g_str_equal(source->folder, "lockstep") ? !installation->lockstep
                                                : *source->folder && !g_strv_contains(flavour->folders, source->folder))
        return NULL;
    GString *text = g_string_new(source->text);
    for (const char *const *pair = flavour->renames; pair && *pair; pair += 2)
        g_string_replace(text, pair[0], pair[1], 0);
    return g_string_free(text, FALSE);
}

/* Named after all that goes into the classes. */
static char *cache_folder(const Installation *installation)
{
    g_autoptr(GString) inputs = g_string_new(NULL);
    g_string_printf(inputs, "%s\n%s\n", installation->jars, installation->jdk_bin);
    for (const JavaSource *source = java_sources; source->name; source++) {
        g_autofree char *text = source_text(installation, source);
        g_string_append(inputs, text ? text : "");
    }
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, inputs->str, -1);
    g_autofree char *name = g_strdup_printf("%s-%s-%.16s", installation->flavour->jar, installation->version, digest);
    return g_build_filename(g_get_user_cache_dir(), "shardsim", name, NULL);
}

static bool compile_in(const char *folder, const Installation *installation, GError **error)
{
    g_autofree char *javac = g_build_filename(installation->jdk_bin, "javac", NULL);
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    for (const char *const *word = LIST(javac, "-J-XX:TieredStopAtLevel=1", "-J-XX:-UsePerfData", "-proc:none",
                                        "-nowarn", "-Xmaxerrs", "3", "-cp", installation->jars, "-d", ".");
         *word; word++)
        g_strv_builder_add(command, *word);
    for (const JavaSource *source = java_sources; source->name; source++) {
        g_autofree char *text = source_text(installation, source);
        g_autofree char *path = g_build_filename(folder, source->name, NULL);
        if (text && !g_file_set_contents(path, text, -1, error))
            return false;
        if (text)
            g_strv_builder_add(command, source->name);
    }
    g_auto(GStrv) argv = g_strv_builder_end(command);
    if (child_run_tool(folder, argv, error))
        return true;
    g_prefix_error(error, "%s cannot compile the bridge against %s %s. The JDK may be too old, or jars missing:\n",
                   javac, installation->flavour->product, installation->version);
    return false;
}

/* The folder appears whole or not at all, so that any number of processes may do this at once. */
static bool compile(const char *classes, const Installation *installation, GError **error)
{
    if (g_file_test(classes, G_FILE_TEST_IS_DIR))
        return true;
    g_autofree char *parent = g_path_get_dirname(classes);
    g_autofree char *draft = g_strconcat(classes, "-XXXXXX", NULL);
    if (g_mkdir_with_parents(parent, 0700) != 0 || !g_mkdtemp(draft)) {
        g_set_error(error, UPSTREAM_ERROR, 0, "cannot keep the compiled bridge in %s: %s; set XDG_CACHE_HOME", parent,
                    g_strerror(errno));
        return false;
    }
    bool compiled = compile_in(draft, installation, error);
    if (!compiled || g_rename(draft, classes) != 0)
        remove_tree(draft);
    return compiled;
}

bool java_open(const char *home, Upstream *upstream, GError **error)
{
    g_auto(Installation) installation = { .lockstep = upstream->lockstep };
    g_autofree char *folder = realpath(home, NULL);
    if (!folder || !find_server(folder, &installation, error) || !find_jdk(folder, &installation, error))
        return false;
    g_autofree char *classes = cache_folder(&installation);
    if (strchr(folder, ':') || strchr(classes, ':')) {
        g_set_error(error, UPSTREAM_ERROR, 0, "Java cannot load classes from a path with a colon: %s",
                    strchr(folder, ':') ? folder : classes);
        return false;
    }
    if (!compile(classes, &installation, error))
        return false;
    g_autofree char *java = g_build_filename(installation.jdk_bin, "java", NULL);
    g_autofree char *class_path = g_strconcat(classes, ":", installation.jars, NULL);
    /* The JVM's own messages stay off standard output. Log4j's full engine would look up the machine's address. */
    upstream->argv = g_strdupv((char **)LIST(
        java, "-XX:+UseSerialGC", "-XX:-OmitStackTraceInFastThrow", "-XX:-UsePerfData", "-XX:+DisplayVMOutputToStderr",
        "-Xlog:disable", "-Dlog4j2.loggerContextFactory=org.apache.logging.log4j.simple.SimpleLoggerContextFactory",
        "-cp", class_path, "Bridge"));
    upstream->system = installation.flavour->system;
    upstream->version = g_strconcat(installation.flavour->product, " ", installation.version, NULL);
    upstream->run = session_run;
    return true;
}
