#include "models/upstream/elasticsearch/java.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>

#include "models/upstream/child.h"
#include "models/upstream/elasticsearch/installation.h"
#include "models/upstream/elasticsearch/session.h"
#include "sim/util/files.h"

/* NULL if the flavour does not use the file. */
static char *source_text(const Installation *installation, bool lockstep, const JavaSource *source)
{
    const Flavour *flavour = installation->flavour;
    if (g_str_equal(source->folder, "lockstep") ? !lockstep
                                                : *source->folder && !g_strv_contains(flavour->folders, source->folder))
        return NULL;
    GString *text = g_string_new(source->text);
    for (const char *const *pair = flavour->renames; pair && *pair; pair += 2)
        g_string_replace(text, pair[0], pair[1], 0);
    return g_string_free(text, FALSE);
}

/* Named after all that goes into the classes. */
static char *cache_folder(const Installation *installation, bool lockstep)
{
    g_autoptr(GString) inputs = g_string_new(NULL);
    g_string_printf(inputs, "%s\n%s\n", installation->jars, installation->jdk_bin);
    for (const JavaSource *source = java_sources; source->name; source++) {
        g_autofree char *text = source_text(installation, lockstep, source);
        g_string_append(inputs, text ? text : "");
    }
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, inputs->str, -1);
    g_autofree char *name = g_strdup_printf("%s-%s-%.16s", installation->flavour->jar, installation->version, digest);
    return g_build_filename(g_get_user_cache_dir(), "shardsim", name, NULL);
}

static bool compile_in(const char *folder, const Installation *installation, bool lockstep, GError **error)
{
    g_autofree char *javac = g_build_filename(installation->jdk_bin, "javac", NULL);
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    for (const char *const *word = LIST(javac, "-J-XX:TieredStopAtLevel=1", "-J-XX:-UsePerfData", "-proc:none",
                                        "-nowarn", "-Xmaxerrs", "3", "-cp", installation->jars, "-d", ".");
         *word; word++)
        g_strv_builder_add(command, *word);
    for (const JavaSource *source = java_sources; source->name; source++) {
        g_autofree char *text = source_text(installation, lockstep, source);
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
static bool compile(const char *classes, const Installation *installation, bool lockstep, GError **error)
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
    bool compiled = compile_in(draft, installation, lockstep, error);
    if (!compiled || g_rename(draft, classes) != 0)
        folder_remove(draft);
    return compiled;
}

bool java_open(const char *home, Upstream *upstream, GError **error)
{
    g_auto(Installation) installation = { 0 };
    g_autofree char *folder = realpath(home, NULL);
    if (!folder || !installation_find(folder, &installation, error))
        return false;
    g_autofree char *classes = cache_folder(&installation, upstream->lockstep);
    if (strchr(folder, ':') || strchr(classes, ':')) {
        g_set_error(error, UPSTREAM_ERROR, 0, "Java cannot load classes from a path with a colon: %s",
                    strchr(folder, ':') ? folder : classes);
        return false;
    }
    if (!compile(classes, &installation, upstream->lockstep, error))
        return false;
    g_autofree char *java = g_build_filename(installation.jdk_bin, "java", NULL);
    g_autofree char *class_path = g_strconcat(classes, ":", installation.jars, NULL);
    /* The JVM's own messages stay off standard output. Log4j's full engine would look up the machine's address. */
    upstream->argv = g_strdupv((char **)LIST(
        java, "-XX:+UseSerialGC", "-XX:-OmitStackTraceInFastThrow", "-XX:-UsePerfData", "-XX:+DisplayVMOutputToStderr",
        "-Xlog:disable", "-Dlog4j2.loggerContextFactory=org.apache.logging.log4j.simple.SimpleLoggerContextFactory",
        "-cp", class_path, "Bridge"));
    upstream->system = installation.flavour->system;
    upstream->release = g_strdup(installation.version);
    upstream->version = g_strconcat(installation.flavour->product, " ", installation.version, NULL);
    upstream->run = session_run;
    return true;
}
