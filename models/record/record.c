#include "models/record/record.h"

#include <math.h>

#include "sim/util/each.h"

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

Record *record_new(void)
{
    Arena *arena = arena_new();
    Record *record = arena_alloc(arena, 1, sizeof *record);
    record->arena = arena;
    record->texts = arena_own(arena, g_string_chunk_new(16384), (GDestroyNotify)g_string_chunk_free);
    record->crossing_bytes = arena_array(arena, sizeof(Tally));
    record->parameters = arena_array(arena, sizeof(OwnValue));
    record->figures = arena_array(arena, sizeof(OwnValue));
    record->limits = arena_array(arena, sizeof(Tally));
    record->holds = arena_array(arena, sizeof(Tally));
    record->watermarks = arena_array(arena, sizeof(Watermark));
    record->tier_watermarks = arena_array(arena, sizeof(TierWatermark));
    record->start_date_s = NAN;
    record->tiers = arena_array(arena, sizeof(RecordTier));
    record->nodes = arena_array(arena, sizeof(RecordNode));
    record->data_names = arena_list(arena);
    record->moves = arena_array(arena, sizeof(RecordMove));
    record->placement = arena_array(arena, sizeof(RecordCopy));
    record->samples = arena_array(arena, sizeof(Sample));
    record->log = arena_array(arena, sizeof(LogEntry));
    record->presence_changes = arena_array(arena, sizeof(PresenceChange));
    g_array_set_clear_func(record->nodes, clear_node);
    g_array_set_clear_func(record->samples, clear_sample);
    record->policy = record->upstream = "";
    return record;
}

void record_free(Record *record)
{
    if (record)
        arena_free(record->arena);
}

TierWatermark *record_tier_watermark(const Record *record, uint32_t tier, uint32_t watermark)
{
    EACH_ITEM (record->tier_watermarks, TierWatermark, mark)
        if (mark->tier == tier && mark->watermark == watermark)
            return mark;
    return NULL;
}

const char *record_text(Record *record, const char *text)
{
    return g_string_chunk_insert(record->texts, text);
}
