/* Signals, unusable streams and folders, and commands that meet in one folder. tests/results has each step of a save.
 */
#include "tests/support/program.h"

TestSuite(faults, .init = enter_scratch, .fini = leave_scratch, .timeout = 120);

#define PLAN "plan loss.yaml --least nodes.n.count=3..4 --set 'expect=[lost_shards == 0]'"
#define OLD_RESULTS "shardsim run loss.yaml --set name=old -o out >verdict && cp -R out old"

static void put_gnuplot(const char *script)
{
    g_autofree char *text = g_strconcat("#!/bin/sh\nPATH=${PATH#*:}\n", script, NULL);
    cr_assert(g_mkdir_with_parents("bin", 0777) == 0 &&
              g_file_set_contents_full("bin/gnuplot", text, -1, G_FILE_SET_CONTENTS_NONE, 0755, NULL));
}

Test(faults, a_signal_while_drawing_leaves_no_file_and_no_child)
{
    static const char *const cases[][2] = {
        { "INT", "run loss.yaml" }, { "TERM", "sweep loss.yaml" }, { "KILL", PLAN }, { "KILL", "report old" }
    };
    /* The pipe stays open for as long as the child lives. */
    put_gnuplot("exec 3>alive; echo drawing >&3; kill -$SIGNAL $PPID; sleep 5 3>&-; echo outlived >&3");
    assert_says(OLD_RESULTS " && mkdir tmp && mkfifo alive", 0, "");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *script = g_strdup_printf(
            "timeout 60 cat alive & SIGNAL=%s TMPDIR=tmp PATH=$PWD/bin:$PATH "
            "env --default-signal shardsim %s -o out; wait; ls -A tmp; diff -r -x '.shardsim-journal-*' old out",
            cases[i][0], cases[i][1]);
        g_auto(Ending) ending = shell(script);
        cr_assert_str_eq(ending.out, "drawing\n", "%s: %s", script, ending.out);
    }
}

Test(faults, drawing_needs_no_temporary_folder_and_no_standard_input)
{
    assert_says("export TMPDIR=/nowhere; shardsim run loss.yaml -o out <&- && shardsim report out --format pdf <&- &&"
                "head -c 4 out/charts/skew.pdf",
                0, "%PDF");
}

Test(faults, a_report_is_not_put_beside_results_that_came_meanwhile)
{
    /* The run gets the time that it needs to finish first, unless it is made to wait. */
    put_gnuplot("(shardsim run loss.yaml --no-report -o out; touch ran) >verdict 2>&1 &\n"
                "timeout 1 sh -c 'until [ -e ran ]; do sleep 0.05; done'; exec gnuplot \"$@\"");
    assert_says(OLD_RESULTS "; PATH=$PWD/bin:$PATH shardsim report out && until [ -e ran ]; do sleep 0.05; done &&"
                            "echo out/*",
                0, "\nout/results.h5 out/summary.json\n");
}

Test(faults, a_file_with_the_name_of_our_folder_stops_the_run)
{
    assert_says("mkdir out; echo mine >out/charts; shardsim run loss.yaml -o out", 2,
                "out/charts: shardsim did not write");
    assert_says("shardsim sweep loss.yaml -o out", 2, "out/charts: shardsim did not write");
    assert_says("echo out/* $(cat out/charts)", 0, "out/charts mine\n");
}

Test(faults, a_closed_pipe_is_quiet_and_a_full_output_is_an_error)
{
    static const char *const commands[] = {
        "run loss.yaml --no-report -o out",
        "run loss.yaml --no-report -o out --json",
        "sweep loss.yaml --no-report -o study",
        PLAN " --no-report -o study", // NOLINT(bugprone-suspicious-missing-comma)
        "check loss.yaml",
        "report out",
        "explain out",
        "export out --table nodes",
        "export study --table runs",
        "settings",
        "examples",
        "--version",
        "--help",
        "run --help",
    };
    assert_says("mkfifo pipe", 0, "");
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        g_autofree char *script = g_strdup_printf("shardsim %1$s >/dev/full; echo $?; exec 3<>pipe 4>pipe 3<&-;"
                                                  "trap '' PIPE; shardsim %1$s >&4; echo $?",
                                                  commands[i]);
        g_auto(Ending) ending = shell(script);
        cr_expect_str_eq(ending.out, "3\n141\n", "%s: %s", commands[i], ending.out);
        cr_expect_str_eq(ending.err, "cannot write to standard output: No space left on device\n", "%s: %s",
                         commands[i], ending.err);
    }
    assert_says("echo study/.s*", 0, "study/.shardsim-files\n");
}

Test(faults, every_reader_refuses_a_bad_file_in_one_line)
{
    static const char *const readers[] = { "report bad.h5", "explain bad.h5", "export bad.h5 --table moves",
                                           "export bad.h5 --table runs" };
    static const char *const files[][2] = {
        { "head -c 9000 '" SOURCE_DIR "/tests/results/format-1-pd.h5'",
          "bad.h5: the file is cut short or damaged; run the scenario again\n" },
        { "cat loss.yaml", "bad.h5: not the results of a shardsim run\n" },
    };
    for (size_t file = 0; file < G_N_ELEMENTS(files); file++) {
        for (size_t reader = 0; reader < G_N_ELEMENTS(readers); reader++) {
            g_autofree char *script = g_strdup_printf("%s >bad.h5; shardsim %s", files[file][0], readers[reader]);
            g_auto(Ending) ending = shell(script);
            cr_expect_eq(ending.status, 2, "%s", script);
            cr_expect_str_eq(ending.err, files[file][1]);
        }
    }
}
