#include "models/record/record.h"

static void clear_node(void *item)
{
    RecordNode *node = item;
    g_clear_pointer(&node->labels, g_array_unref);
}

static void clear_sample(void *item)
{
    Sample *sample = item;
    g_free(sample->nodes);
}

static GArray *list_of(guint item_size, GDestroyNotify clear)
{
    GArray *list = g_array_new(FALSE, TRUE, item_size);
    g_array_set_clear_func(list, clear);
    return list;
}

Record *record_new(void)
{
    Record *record = g_new0(Record, 1);
    record->crossing_bytes = list_of(sizeof(Tally), NULL);
    record->limits = list_of(sizeof(Tally), NULL);
    record->holds = list_of(sizeof(Tally), NULL);
    record->watermarks = list_of(sizeof(Watermark), NULL);
    record->tiers = list_of(sizeof(RecordTier), NULL);
    record->nodes = list_of(sizeof(RecordNode), clear_node);
    record->data_names = g_ptr_array_new();
    record->moves = list_of(sizeof(RecordMove), NULL);
    record->placement = list_of(sizeof(RecordCopy), NULL);
    record->samples = list_of(sizeof(Sample), clear_sample);
    record->marks = list_of(sizeof(LogEntry), NULL);
    record->texts = g_string_chunk_new(16384);
    record->policy = record->upstream = "";
    return record;
}

void record_free(Record *record)
{
    if (!record)
        return;
    g_array_unref(record->crossing_bytes);
    g_array_unref(record->limits);
    g_array_unref(record->holds);
    g_array_unref(record->watermarks);
    g_array_unref(record->tiers);
    g_array_unref(record->nodes);
    g_ptr_array_unref(record->data_names);
    g_array_unref(record->moves);
    g_array_unref(record->placement);
    g_array_unref(record->samples);
    g_array_unref(record->marks);
    g_string_chunk_free(record->texts);
    g_free(record);
}

const char *record_text(Record *record, const char *text)
{
    return g_string_chunk_insert(record->texts, text);
}
