/* calibrate and import on real records, as a user runs them. */
#include "tests/support/program.h"

#define FIT "shardsim calibrate node-loss.yaml "
#define LIMIT "indices.recovery.max_bytes_per_sec"
#define FITTED LIMIT " = 2.0"

/* Writes the table that the server gives with start_time, and a bundle of the cluster's dumps. */
static void copy_records(void)
{
    enter_scratch();
    assert_says("cp '" SOURCE_DIR "'/tests/cases/records/* .; echo 'system: pd\nnodes: [{name: s, count: 9}]' >pd.yaml;"
                "mkdir bundle; cp recovery.json bundle; (echo index shard prirep state store node;"
                "for n in 1 2 3 4; do echo logs $n p STARTED 9mb data-$n; done; echo logs 0 p STARTED 9mb data-1)"
                ">bundle/shards.txt; cat >table.txt <<E\n"
                "index shard start_time time stage source_node target_node bytes\n"
                "a 0 2027-01-01T00:00:00.000Z 10.2s done data-1 data-2 10mb\n"
                "a 1 2027-01-01T00:00:00.000Z 10.2s done data-3 data-2 10mb\n"
                "a 2 2027-01-01T00:01:00.000Z 1.1m done data-1 data-2 138mb\n"
                "a 3 2027-01-01T00:03:00.000Z 20.2s done data-3 data-4 40mb\n"
                "a 4 2027-01-01T00:04:00.000Z 30.2s done data-1 data-4 30mb\n"
                "a 5 2027-01-01T00:04:00.000Z 30.2s index data-1 data-3 30mb\n"
                "E",
                0, "");
}

TestSuite(command, .init = copy_records, .fini = leave_scratch, .timeout = 120);

Test(command, a_drain_predicts_a_later_loss_from_any_folder)
{
    assert_says("mkdir out far; " FIT "recovery.json -o out/fit.yaml", 0, FITTED);
    assert_says("cd far; shardsim run ../out/fit.yaml --no-report --set 'expect=[recovery_time > 91, recovery_time < "
                "112]'",
                0, "");
    assert_says("cat out/fit.yaml", 0, "disk.write of the data nodes is at least");
}

Test(command, a_recovery_in_several_files_counts_once)
{
    assert_says(FIT "cat-recovery.txt recovery.json cat-recovery.json recovery.json -o fit.yaml", 0,
                "Fitted to 16 recoveries");
    assert_says("cat fit.yaml", 0, "96 repeated, 16 under 1mb.");
}

Test(command, a_table_needs_start_times)
{
    assert_says(FIT "cat-recovery.txt -o fit.yaml", 2, "no start_time");
    assert_says(FIT "cat-recovery.json -o fit.yaml", 2, "no start_time");
    assert_says(FIT "table.txt -o fit.yaml", 0, FITTED);
    assert_says("cat fit.yaml", 0, "is a guess at the cause");
    assert_says("cat fit.yaml", 0, "1 unfinished");
}

Test(command, figures_without_units_are_not_guessed)
{
    assert_says("sed 's/1.1m/69/; s/\\.2s//' table.txt >s.txt; " FIT "s.txt -o fit.yaml --time s", 0, LIMIT " = ");
    assert_says("sed 's/10.2s/5/' table.txt >s.txt; " FIT "s.txt -o fit.yaml", 2, "--time s");
    assert_says("sed 's/mb$//' table.txt >s.txt; " FIT "s.txt -o fit.yaml", 2, "needs --bytes");
}

Test(command, a_stated_setting_is_kept_and_contradicted)
{
    assert_says("printf 'include: node-loss.yaml\\nsettings: {" LIMIT ": 1mb, "
                "cluster.routing.allocation.node_concurrent_recoveries: 1}' >low.yaml;"
                "shardsim calibrate low.yaml recovery.json -o fit.yaml",
                0, "is 1 MiB/s, but they copied faster than that allows");
    assert_says("cat fit.yaml", 0, "node_concurrent_recoveries is 1, but data-1 received 2 copies at once");
    assert_never_says("grep -v '^#' fit.yaml", LIMIT);
}

Test(command, nodes_that_the_scenario_lacks_need_a_single_tier)
{
    assert_says("echo 'nodes: [{name: a, count: 4}]' >one.yaml; shardsim calibrate one.yaml recovery.json -o fit.yaml",
                0, "They are taken to be like the others");
    assert_says("echo 'nodes: [{name: a}, {name: b, labels: {tier: warm}}]' >two.yaml;"
                "shardsim calibrate two.yaml recovery.json -o fit.yaml",
                2, "their tiers are unknown");
}

Test(command, pds_log_reads_the_same_as_text_and_as_json)
{
    assert_says("shardsim calibrate pd.yaml pd-operators.log -o text.yaml", 0, "snap-io-max-bytes-per-sec = 2");
    assert_says("sed -E 's/^.([^]]*). .(INFO). .[^]]*. .(\"[^\"]*\"). .region-id=([0-9]*)./{\"level\":\"\\2\",\"time\":"
                "\"\\1\",\"message\":\\3,\"region-id\":\\4/; s/ .takes=([^]]*)./,\"takes\":\"\\1\"/;"
                "s/ .(operator|step)=/,\"\\1\":/; s/] .(additional-info|source)=.*/}/' pd-operators.log >json.log;"
                "shardsim calibrate pd.yaml json.log -o json.yaml && cmp text.yaml json.yaml",
                0, "");
    assert_says("grep finish pd-operators.log | shardsim calibrate pd.yaml - -o fit.yaml", 0,
                "snap-io-max-bytes-per-sec = 2");
}

Test(command, a_cut_line_of_pds_log_costs_only_its_own_record)
{
    assert_says("grep finish pd-operators.log | sed -E '1s/^.{20}//; 2s/ .takes.*//; 3s/(takes=.).*/\\1/' >cut.log;"
                "shardsim calibrate pd.yaml cut.log -o fit.yaml",
                0, "2 on lines that are cut short");
    assert_says("grep finish pd-operators.log | sed -E 's/(size:[0-9]).*/\\1/' >cut.log;"
                "shardsim calibrate pd.yaml cut.log -o fit.yaml",
                2, "found no record");
}

/* Appends lone copies of 1000mb to lone.txt: the first's number, the last's, the seconds of each, and the target. */
#define LONE                                                                                                           \
    "lone() { [ -f lone.txt ] || echo index shard start_time_millis time source_node target_node bytes >lone.txt;"     \
    "for n in $(seq $1 $2); do echo a $n $((1790000000000 + n * 1000000)) ${3}000ms data-1 ${4:-data-2} 1048576000b;"  \
    "done >>lone.txt; };"

Test(command, copies_whose_company_left_no_record_lower_no_limit)
{
    assert_says(LONE "lone 1 8 100; lone 9 10 50; lone 11 12 100; lone 13 13 50;" FIT "lone.txt -o fit.yaml", 0,
                LIMIT " = 20mb/s");
    assert_says("cat fit.yaml", 0, "lack recoveries that ran beside them");
    assert_says(LONE "rm lone.txt; lone 1 8 28; lone 9 10 25;" FIT "lone.txt -o fit.yaml", 0, "No value changes");
}

Test(command, a_limit_that_was_lowered_lately_is_pointed_out)
{
    assert_says(LONE "lone 1 12 50; lone 13 18 200;" FIT "lone.txt -o fit.yaml", 0, "The latest 6 copies took 4 times");
    assert_says("shardsim import bundle/shards.txt lone.txt 2>&1", 0, "does not predict the latest");
}

Test(command, a_slow_node_is_named)
{
    assert_says(LONE "lone 1 4 200 data-4; lone 5 16 50;" FIT "lone.txt -o fit.yaml", 0,
                "The copies to data-4 took 4 times");
}

Test(command, a_table_that_would_be_misread_is_refused)
{
    assert_says(LONE "lone 1 4 50; sed 's/1048576000b/2048000/' lone.txt >s.txt;" FIT "s.txt -o fit.yaml", 2,
                "--bytes kb");
    assert_says(FIT "s.txt -o fit.yaml --bytes b", 0, "kb/s");
    assert_says("sed '1s/shard/other/' table.txt >s.txt; " FIT "s.txt -o fit.yaml", 2, "has no shard");
    assert_says("sed '1s/source_node/other/' cat-recovery.txt >s.txt; " FIT "s.txt -o fit.yaml", 2,
                "has no source_node");
}

Test(command, a_name_in_the_records_stays_on_its_line)
{
    assert_says("sed 's/data-2/x\\\\nseed: 9/g' recovery.json >odd.json;" FIT "odd.json -o fit.yaml", 0,
                "lacks: x seed: 9.");
}

Test(command, mistakes_are_named)
{
    assert_says(FIT "-o fit.yaml", 2, "RECORDS is missing");
    assert_says(FIT "recovery.json", 2, "-o fitted.yaml");
    assert_says(FIT "bundle/shards.txt -o fit.yaml", 2, "found no record of a recovery");
    assert_says(FIT "pd-operators.log -o fit.yaml", 2, "the records are of PD");
    assert_says(FIT "recovery.json pd-operators.log -o fit.yaml", 2, "earlier ones are of Elasticsearch");
    assert_says("sed 's/2027-01-01T00:03/noon/' table.txt >s.txt; " FIT "s.txt -o fit.yaml", 2, "neither a date");
    assert_says("sed 's/2027[^ ]*/1798761600/' table.txt >s.txt; " FIT "s.txt -o fit.yaml", 2, "is in seconds");
    assert_says("sed 's/20.2s/soon/' table.txt >s.txt; " FIT "s.txt -o fit.yaml", 2, "cannot be the time");
    assert_says("sed 's/20.2s/-5s/' table.txt >s.txt; " FIT "s.txt -o fit.yaml", 2, "impossible");
    assert_says("sed 's/ bytes$/ other/' table.txt >s.txt; " FIT "s.txt -o fit.yaml", 2, "has no bytes_recovered");
}

Test(command, only_its_own_unedited_file_is_replaced)
{
    assert_says(FIT "recovery.json -o fit.yaml && " FIT "table.txt -o fit.yaml", 0, "Wrote fit.yaml");
    assert_says("shardsim calibrate fit.yaml recovery.json -o node-loss.yaml --force", 2, "include each other");
    assert_says("echo 'seed: 2' >>fit.yaml; " FIT "recovery.json -o fit.yaml", 2, "add --force");
}

Test(command, an_operand_is_never_replaced)
{
    assert_says(FIT "recovery.json -o node-loss.yaml --force", 2, "reads this file");
    assert_says(FIT "table.txt recovery.json -o ./recovery.json --force", 2, "reads this file");
    assert_says("ln -s table.txt link; " FIT "table.txt -o link --force", 2, "reads this file");
    assert_says(FIT "- -o table.txt --force <table.txt", 2, "reads this file");
    assert_says("shardsim import bundle/shards.txt -o bundle/shards.txt --force", 2, "reads this file");
}

Test(command, the_scenario_must_be_a_file)
{
    assert_says("shardsim calibrate - recovery.json -o fit.yaml <node-loss.yaml", 2, "because the output includes it");
    assert_says("cat node-loss.yaml | shardsim calibrate /dev/stdin recovery.json -o fit.yaml", 2, "must be a file");
}

Test(command, import_fits_what_the_dumps_leave_open)
{
    assert_says("shardsim import bundle", 0, "\n  " LIMIT ": 2.0");
    assert_says("shardsim import bundle --anonymise", 0, "\n  " LIMIT ": 2.0");
    assert_never_says("shardsim import bundle --anonymise", "data-1");
    assert_says("echo '{\"persistent\":{},\"transient\":{}}' >bundle/settings.json; shardsim import bundle 2>&1", 0,
                "but they were throttled at 2");
    assert_never_says("shardsim import bundle", LIMIT ": ");
}

Test(command, import_is_the_same_with_records_that_it_cannot_use)
{
    assert_says(
        "shardsim import bundle/shards.txt >plain.yaml; sed 's/20.2s/soon/' table.txt >s.txt;"
        "head -c 9000 recovery.json >cut.json; for file in s.txt cut.json cat-recovery.txt pd-operators.log; do "
        "shardsim import bundle/shards.txt $file 2>notes | cmp - plain.yaml && grep 'are not used' notes || exit;"
        "done",
        0, "start_time");
}
