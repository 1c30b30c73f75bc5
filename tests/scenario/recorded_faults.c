/* Recorded faults: each way of saving one table gives the same faults, and a doubtful one is refused. */
#include "tests/scenario/load.h"

static char *scenario_with(const char *keys, const char *csv)
{
    return g_strdup_printf(SMALL_CLUSTER "duration: 1d\nfaults: [{recorded: {%s csv: \"%s\"}}]", keys, csv);
}

Test(recorded_faults, every_spelling_gives_the_same_faults)
{
    static const struct {
        const char *keys, *csv;
    } forms[] = {
        { "", "node,start,end\\nnode-2,1h,\\nnode-1,60,1860" },
        { "", "Outages\\r\\n\\r\\nHost;Time (min);Duration (h);Cause\\r\\nnode-1;1;0,5;disk\\r\\n;;\\r\\nnode-2;60;;" },
        { "", "at\\tfor\\tnode\\n1m\\t0 days 00:30:00\\tnode-1\\nat\\tfor\\tnode\\n1h\\tNaT\\tnode-2" },
        { "start: 2026-01-13,",
          "node,failed at,repaired at\\nnode-1,13/01/2026 00:01,13/01/2026 00:31\\nnode-2,13/01/2026 01:00,null" },
        { "start: 1767225600,", "node,start,end\\nnode-3,1767000000,1767000100\\nnode-1,1767225660,1767227460\\n"
                                "node-2,1767229200,\\nnode-4,1768000000," },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        g_autofree char *yaml = scenario_with(forms[i].keys, forms[i].csv);
        g_autoptr(Scenario) scenario = load(yaml);
        const RecordedFault *faults = scenario->recorded_faults;
        cr_assert(scenario->recorded_fault_count == 2 && scenario->fault_count == 0, "%s", forms[i].csv);
        cr_expect(g_str_equal(faults[0].value, "node-1") && faults[0].at_ns == SIM_MINUTE &&
                      faults[0].for_ns == 30 * SIM_MINUTE && faults[1].at_ns == SIM_HOUR &&
                      faults[1].for_ns == SIM_NEVER,
                  "%s", forms[i].csv);
    }
}

Test(recorded_faults, dates_count_from_the_start_date_and_an_outage_under_way_begins_at_once)
{
    g_autofree char *yaml = scenario_with("", "node,start,end,wipe\\nnode-1,2026-02-28 23:00,2026-03-01 02:00,1");
    g_autoptr(Scenario) scenario = load_with(yaml, OVERRIDES("start_date=2026-03-01"));
    const RecordedFault *fault = scenario->recorded_faults;
    cr_expect(fault->at_ns == 0 && fault->for_ns == 2 * SIM_HOUR && fault->wipe);
}

Test(recorded_faults, mistakes_are_named)
{
    static const Refusal files[] = {
        { "a,b\\n1,2", "no header found" },
        { "node,start,end", "no row below the header" },
        { "node,start,repair\\nnode-1,1h,2h", "give one column called end or duration" },
        { "node,host,start,end\\nnode-1,a,1h,2h", "do the same job" },
        { "node,start,end\\nnode1,1h,2h", "did you mean \"node-1\"?" },
        { "node,start,end\\nnode-*,1h,2h", "is a glob" },
        { "node,start,end\\n,1h,2h", "this row has no \"node\"" },
        { "node,start,end\\nnode-1,2h,1h", "ends before it starts" },
        { "node,start,end\\nnode-1,1,5h,2h", "more cells than the header" },
        { "node,start,duration\\nnode-1,1h,long", "is not a duration" },
        { "node,start,end,wipe\\nnode-1,1h,2h,maybe", "maybe" },
        { "node,start,end\\nnode-1,01/02/2026,03/02/2026", "which is the day" },
        { "node,start,end\\nnode-1,2d,3d", "none of its 1 faults" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        g_autofree char *yaml = scenario_with("", files[i].text);
        expect_refusal(yaml, NULL, files[i].message);
    }
    g_autofree char *yaml = scenario_with("", "node,start,end\\nnode-1,1h,2h");
    expect_refusal(yaml, OVERRIDES("faults.0.mtbf=1y"), "leave this key out");
    expect_refusal(yaml, OVERRIDES("duration=settled"), "need the scenario to have a `duration`");
}
