#include "analysis/metrics/own_values.h"

#include "models/scenario/scenario.h"
#include "sim/util/each.h"

MetricValue own_value_measure(const OwnValue *value)
{
    static const MetricUnit units[] = {
        [OWN_NUMBER] = UNIT_NUMBER, [OWN_COUNT] = UNIT_COUNT, [OWN_BYTES] = UNIT_BYTES, [OWN_SECONDS] = UNIT_SECONDS,
        [OWN_RATE] = UNIT_RATE,     [OWN_SHARE] = UNIT_SHARE, [OWN_FLAG] = UNIT_FLAG,
    };
    return value->unit == OWN_TEXT ? metric_value_of_word(value->text)
                                   : metric_value_of(units[value->unit], value->number);
}

const OwnValue *own_value_find(const GArray *values, const char *name)
{
    for (guint i = 0; values && i < values->len; i++)
        if (g_ascii_strcasecmp(g_array_index(values, OwnValue, i).name, name) == 0)
            return &g_array_index(values, OwnValue, i);
    return NULL;
}

static void put(json_t *summary, const char *group, const char *name, json_t *value)
{
    json_object_set_new(json_member(summary, group, json_object), name, value);
}

void own_values_put(json_t *summary, const Record *record)
{
    EACH_ITEM (record->parameters, const OwnValue, parameter)
        put(summary, PARAMETERS_KEY, parameter->name, metric_value_json(own_value_measure(parameter)));
    EACH_ITEM (record->figures, const OwnValue, figure) {
        MetricValue value = own_value_measure(figure);
        put(summary, FIGURES_KEY, figure->name, metric_value_json(value));
        put(summary, FIGURE_UNITS_KEY, figure->name, json_text(unit_names[value.unit]));
    }
}
