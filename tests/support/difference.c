/* Walks the tables of fields.h, so a figure that is added to the record is compared without an edit here. */
#include "tests/support/difference.h"

#include <math.h>

#include "analysis/store/fields.h"

typedef struct {
    const Record *a, *b;
    bool forgives_rounding;
    const char *const *except;
} Comparison;

static bool is_left_out(const Comparison *comparison, const char *name)
{
    static const char *const titles[] = { "run.name", "run.description", "run.scenario", NULL };
    return g_strv_contains(titles, name) || (comparison->except && g_strv_contains(comparison->except, name));
}

/* A real is taken as it is stored, since field_value rounds it. */
static MetricValue value_of(const RecordField *field, const Record *record, const char *row)
{
    if (field->type == FIELD_REAL)
        return (MetricValue){ .unit = field->unit, .number = G_STRUCT_MEMBER(double, row, field->offset) };
    return field_value(field, record, row);
}

static bool is_same(const Comparison *comparison, const RecordField *field, MetricValue a, MetricValue b)
{
    if (a.unit == UNIT_WORD)
        return g_strcmp0(a.word, b.word) == 0;
    if (a.number == b.number || (isnan(a.number) && isnan(b.number)))
        return true;
    return comparison->forgives_rounding && field->type == FIELD_REAL &&
           fabs(a.number - b.number) <= 1e-6 + 1e-9 * fmin(fabs(a.number), fabs(b.number));
}

static char *row_text(const RecordTable *table, const Record *record, RecordRows rows, size_t index)
{
    if (index >= rows.count)
        return g_strdup("no such row");
    GString *text = g_string_new(NULL);
    for (const RecordField *field = table->fields; field->name; field++) {
        if (field->type == FIELD_DERIVED)
            continue;
        g_string_append_printf(text, "%s%s=", text->len ? " " : "", field->name);
        metric_value_append_plain(text, field_value(field, record, rows.first + index * table->row_size));
    }
    return g_string_free(text, FALSE);
}

static char *describe(const Comparison *comparison, const RecordTable *table, RecordRows a, RecordRows b, size_t index,
                      const char *what)
{
    if (table->storage == ROWS_ONE)
        return g_strdup(what);
    g_autofree char *one = row_text(table, comparison->a, a, index);
    g_autofree char *other = row_text(table, comparison->b, b, index);
    return g_strdup_printf("%s in row %zu\n  %s\n  %s", what, index, one, other);
}

static char *rows_difference(const Comparison *comparison, const RecordTable *table, RecordRows a, RecordRows b)
{
    if (is_left_out(comparison, table->path))
        return NULL;
    size_t shared = MIN(a.count, b.count);
    for (size_t i = 0; i < shared; i++) {
        for (const RecordField *field = table->fields; field->name; field++) {
            if (field->type == FIELD_DERIVED)
                continue;
            MetricValue one = value_of(field, comparison->a, a.first + i * table->row_size);
            MetricValue other = value_of(field, comparison->b, b.first + i * table->row_size);
            if (is_same(comparison, field, one, other))
                continue;
            g_autofree char *column = g_strdup_printf("%s.%s", table->path, field->name);
            if (is_left_out(comparison, column))
                continue;
            g_autofree char *what = one.unit == UNIT_WORD
                                        ? g_strdup_printf("%s: %s against %s", column, one.word ? one.word : "null",
                                                          other.word ? other.word : "null")
                                        : g_strdup_printf("%s: %.17g against %.17g", column, one.number, other.number);
            return describe(comparison, table, a, b, i, what);
        }
    }
    return a.count == b.count ? NULL : describe(comparison, table, a, b, shared, table->path);
}

static char *table_difference(const Comparison *comparison, const RecordTable *table)
{
    return rows_difference(comparison, table, table_rows(table, comparison->a), table_rows(table, comparison->b));
}

static GArray *labels_of(const Record *record)
{
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(NodeLabel));
    for (uint32_t node = 0; node < record->nodes->len; node++) {
        const GArray *labels = g_array_index(record->nodes, RecordNode, node).labels;
        for (uint32_t i = 0; i < labels->len; i++)
            g_array_append_vals(rows, &(NodeLabel){ node, g_array_index(labels, Label, i) }, 1);
    }
    return rows;
}

static char *labels_difference(const Comparison *comparison)
{
    g_autoptr(GArray) a = labels_of(comparison->a);
    g_autoptr(GArray) b = labels_of(comparison->b);
    return rows_difference(comparison, &labels_table, (RecordRows){ a->data, a->len }, (RecordRows){ b->data, b->len });
}

static char *node_series_difference(const Comparison *comparison)
{
    for (uint32_t i = 0; i < MIN(comparison->a->samples->len, comparison->b->samples->len); i++) {
        const Sample *a = &g_array_index(comparison->a->samples, Sample, i);
        const Sample *b = &g_array_index(comparison->b->samples, Sample, i);
        g_autofree char *found =
            rows_difference(comparison, &node_series_table, (RecordRows){ (char *)a->nodes, a->node_count },
                            (RecordRows){ (char *)b->nodes, b->node_count });
        if (found)
            return g_strdup_printf("at %.9g s, %s", a->time_s, found);
    }
    return NULL;
}

/* Moves come first, since they show where two runs part. */
static char *first_difference(const Comparison *comparison)
{
    char *found = table_difference(comparison, &moves_table);
    for (const RecordTable *const *table = record_tables(); *table && !found; table++)
        found = *table == &moves_table ? NULL : table_difference(comparison, *table);
    found = found ? found : labels_difference(comparison);
    return found ? found : node_series_difference(comparison);
}

char *record_difference(const Record *a, const Record *b)
{
    return first_difference(&(Comparison){ .a = a, .b = b });
}

char *rounded_difference(const Record *a, const Record *b, const char *const *except)
{
    return first_difference(&(Comparison){ a, b, .forgives_rounding = true, .except = except });
}

/* A view of a record, with lists of its own for the marks and the samples. */
typedef Record Brief;

static Brief brief_of(const Record *record)
{
    Brief brief = *record;
    brief.log = g_array_new(FALSE, FALSE, sizeof(LogEntry));
    for (uint32_t i = 0; i < record->log->len; i++) {
        const LogEntry *mark = &g_array_index(record->log, LogEntry, i);
        if (mark->kind == LOG_FINDING || mark->kind == LOG_REFUSAL)
            g_array_append_vals(brief.log, mark, 1);
    }
    brief.samples = g_array_new(FALSE, FALSE, sizeof(Sample));
    g_array_append_vals(brief.samples, &g_array_index(record->samples, Sample, record->samples->len - 1), 1);
    return brief;
}

static void brief_clear(Brief *brief)
{
    g_array_unref(brief->log);
    g_array_unref(brief->samples);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Brief, brief_clear)

char *totals_difference(const Record *a, const Record *b)
{
    /* The last sample's own columns tell of the time since the sample before. */
    static const char *const history[] = { "moves", "placement", "cluster_series", "node_changes", NULL };
    g_auto(Brief) one = brief_of(a);
    g_auto(Brief) other = brief_of(b);
    return first_difference(&(Comparison){ &one, &other, .except = history });
}
