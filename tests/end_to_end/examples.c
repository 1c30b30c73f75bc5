#include "tests/support/program.h"

TestSuite(examples, .init = enter_scratch, .fini = leave_scratch, .timeout = 120);

Test(examples, the_list_has_every_folder_with_descriptions)
{
    assert_says("shardsim examples | grep -E '^  node-loss +[A-Z]'", 0, "node");
    assert_says("shardsim examples | grep ':$' | xargs", 0, "scenarios: incidents: studies:\n");
    assert_says("shardsim examples | grep -E '^  [^ ]+ *$' || echo all are described", 0, "all are described");
}

Test(examples, each_scenario_comes_out_whole_and_loads_alone)
{
    assert_says("set -e; for file in $(find '" SOURCE_DIR "/scenarios' -name '*.yaml' -printf '%P '); do"
                "  name=$(basename $file .yaml); mkdir $name; cd $name; shardsim examples $name;"
                "  cmp $name.yaml '" SOURCE_DIR "/scenarios'/$file; shardsim check $name.yaml; cd ..; done",
                0, "pd-store-limit.yaml is valid");
}

Test(examples, o_names_a_file_or_a_folder)
{
    assert_says("shardsim examples drain -o new/mine.yaml", 0, "Wrote new/mine.yaml.\n");
    assert_says("shardsim examples Drain.yaml -o new", 0, "Wrote new/drain.yaml.\n");
    assert_says("shardsim examples studies/pd-store-limit -o other/", 0, "Wrote other/pd-store-limit.yaml.\n");
    assert_says("shardsim examples drain -o loss.yaml/drain.yaml", 3, "cannot write: Not a directory");
}

Test(examples, no_file_is_replaced)
{
    assert_says("shardsim examples drain && shardsim examples drain", 0, "drain.yaml is there already");
    assert_says("echo '# mine' >>drain.yaml; shardsim examples drain", 2, "drain.yaml: another file has this name");
    assert_says("tail -1 drain.yaml", 0, "# mine\n");
    assert_says("ln -s absent link; shardsim examples drain -o link", 2, "another file has this name");
}

Test(examples, a_failed_write_leaves_no_part_of_a_file)
{
    assert_says("ulimit -f 0; shardsim examples drain", 3, "drain.yaml: cannot write: File too large");
    assert_says("ls -A | xargs echo only", 0, "only loss.yaml\n");
}

Test(examples, a_mistake_gets_a_hint)
{
    assert_says("shardsim examples rack-los", 2, "did you mean \"rack-loss\"?");
    assert_says("shardsim examples nothing-of-the-kind", 2, "`shardsim examples` lists them");
    assert_says("shardsim run rack-loss", 2, "rack-loss: no such file; `shardsim examples rack-loss.yaml` writes");
    assert_says("shardsim sweep scenarios/drain.yaml", 2, "`shardsim examples drain.yaml` writes");
    assert_says("shardsim examples -o mine.yaml", 2, "the NAME of an example");
    assert_says("shardsim examples drain -o ''", 2, "-o needs a path");
}
