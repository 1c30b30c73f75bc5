#include "models/cluster/advisor.h"

#include <math.h>

#include "sim/util/each.h"

void consultation_propose(Consultation *consultation, Proposal proposal)
{
    if (proposal.values[0])
        g_array_append_val(consultation->proposals, proposal);
}

static double seconds_in(const GArray *tallies, const char *key)
{
    EACH_ITEM (tallies, const Tally, tally)
        if (g_str_equal(tally->name, key))
            return tally->amount;
    return 0;
}

/* In the unit of the knob's steps. Both systems write "no limit" as a count below 0, or a rate of 0. */
static double present_value(const Knob *knob, const Setting *row, const void *settings)
{
    const void *field = (const char *)settings + row->offset;
    if (row->kind == SETTING_TIME)
        return *(const SimTime *)field == SETTING_UNSET ? knob->if_unset : sim_seconds(*(const SimTime *)field) / 60;
    if (row->kind == SETTING_COUNT) {
        int count = *(const int *)field;
        return count == SETTING_UNSET ? knob->if_unset : count < 0 ? INFINITY : (double)count;
    }
    double number = *(const double *)field;
    if (isnan(number))
        return knob->if_unset;
    return row->kind != SETTING_RATE ? number : number > 0 ? number / MIB : INFINITY;
}

static void turn(Consultation *consultation, const Knob *knob, const Setting *row, const void *settings)
{
    const Record *record = consultation->cluster->record;
    Proposal proposal = { knob->key,
                          .why = knob->why,
                          .is_temporary = knob->is_temporary,
                          .is_concession = knob->is_concession,
                          .risk = knob->risk,
                          .own_keys = knob->own_keys };
    if (!knob->why) {
        double seconds = fmax(seconds_in(record->limits, knob->key), seconds_in(record->holds, knob->key));
        if (seconds <= 0)
            return;
        proposal.why = arena_printf(consultation->arena, "it held copying back for %s", units_time(seconds).text);
    }
    const char *unit = row->kind == SETTING_RATE ? "mb" : row->kind == SETTING_TIME ? "m" : "";
    double present = present_value(knob, row, settings);
    size_t count = 0;
    for (size_t i = 0; i < MOST_PROPOSED_VALUES && knob->steps[i] > 0; i++)
        if (knob->lowers ? knob->steps[i] < present : knob->steps[i] > present)
            proposal.values[count++] =
                arena_printf(consultation->arena, "%s%s", units_number("%g", knob->steps[i]).text, unit);
    consultation_propose(consultation, proposal);
}

void consultation_turn_knobs(Consultation *consultation, const Knob *knobs, size_t count, const void *settings)
{
    for (const Knob *knob = knobs; knob < knobs + count; knob++) {
        const Setting *row = system_modelled_setting(consultation->cluster->scenario->system, knob->key, NULL);
        if (row && knob->symptoms & consultation->symptoms)
            turn(consultation, knob, row, settings);
    }
}
