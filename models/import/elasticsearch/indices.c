/* Listings -> the imported cluster's data sets. */
#include "models/import/elasticsearch/elastic.h"
#include "sim/util/each.h"
#include "sim/util/ids.h"
#include "sim/util/units.h"

#define ASSUMED_SHARD_BYTES GIB
#define TWICE_ON_A_NODE "is twice on one node: a row is repeated, or nodes share a name and the id column is needed"

/* One listing's copies of one index, by shard, the primary first. */
typedef struct {
    const ListedCopy *copies;
    unsigned count;
} CopySpan;

typedef struct {
    Elastic *elastic;
    const Listing *listing;
    GPtrArray *spans; /* for each listing, index name -> Span */
    unsigned unsized, capped, unlisted;
    size_t shards;
    PlacedCounts placed;
    bool rounded;
} Drawing;

const Listing *elastic_best_listing(const Elastic *elastic)
{
    const Listing *best = NULL;
    int best_score = 0;
    EACH_ITEM (elastic->listings, const Listing, listing) {
        bool has_names = false;
        for (unsigned k = 0; k < listing->copies->len && !has_names; k++)
            has_names = g_array_index(listing->copies, ListedCopy, k).node != NULL;
        int score = listing->copies->len == 0 ? -1 : 4 * !listing->is_partial + 2 * has_names + !listing->is_rounded;
        if (score >= best_score) {
            best = listing;
            best_score = score;
        }
    }
    return best;
}

static int compare_copies(const void *a, const void *b)
{
    const ListedCopy *left = a, *right = b;
    if (left->index != right->index)
        return strcmp(left->index, right->index);
    if (left->shard != right->shard)
        return left->shard < right->shard ? -1 : 1;
    if (left->is_primary != right->is_primary)
        return right->is_primary - left->is_primary;
    int order = (left->state >= COPY_INITIALIZING) - (right->state >= COPY_INITIALIZING);
    return order ? order : g_strcmp0(left->node, right->node);
}

static GHashTable *find_spans(Listing *listing)
{
    GHashTable *spans = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_array_sort(listing->copies, compare_copies);
    CopySpan *span = NULL;
    EACH_ITEM (listing->copies, const ListedCopy, copy) {
        if (!span || span->copies->index != copy->index) {
            span = g_new0(CopySpan, 1);
            span->copies = copy;
            g_hash_table_insert(spans, (char *)copy->index, span);
        }
        span->count++;
    }
    return spans;
}

/* A shard takes the size of its primary, or else of a replica, from an exact listing if there is one. */
static void draw_sizes(Drawing *drawing, const ListedIndex *index, unsigned shards)
{
    double *sizes = (double *)g_array_set_size(index->data->sizes_bytes, shards)->data;
    for (unsigned i = 0; i < shards; i++)
        sizes[i] = NAN;
    for (int rounded = 0; rounded <= 1; rounded++)
        for (unsigned i = drawing->spans->len; i-- > 0;) {
            const CopySpan *span = g_hash_table_lookup(drawing->spans->pdata[i], index->name);
            for (unsigned k = 0;
                 span && g_array_index(drawing->elastic->listings, Listing, i).is_rounded == rounded && k < span->count;
                 k++) {
                const ListedCopy *copy = &span->copies[k];
                if (copy->shard < shards && isnan(sizes[copy->shard]) && copy->state < COPY_INITIALIZING &&
                    copy->size_bytes >= 0) {
                    sizes[copy->shard] = copy->size_bytes;
                    drawing->rounded |= rounded;
                }
            }
        }
    double known = 0, known_bytes = 0;
    for (unsigned i = 0; i < shards; i++) {
        known += !isnan(sizes[i]);
        known_bytes += fmax(sizes[i], 0);
    }
    double mean = known > 0 ? known_bytes / known : index->primary_bytes >= 0 ? index->primary_bytes / shards : NAN;
    for (unsigned i = 0; i < shards; i++)
        if (isnan(sizes[i])) {
            sizes[i] = mean;
            index->data->remark = "some sizes are assumed";
            drawing->unsized++;
        }
}

/* `near` is the row at fault, or one beside it. */
static bool refuse_shard(const Drawing *drawing, const ListedCopy *near, unsigned shard, const char *fault,
                         GError **error)
{
    return source_location_fail((SourceLocation){ drawing->listing->file, near->line, 1 }, error, "shard %u of %s %s",
                                shard, near->index, fault);
}

/* Before the copies are counted, lest a row too many here pass for a row too few in every other shard. */
static bool check_repeats(const Drawing *drawing, const CopySpan *span, GError **error)
{
    for (unsigned i = 1; span && !drawing->listing->is_partial && i < span->count; i++) {
        const ListedCopy *copy = &span->copies[i], *last = copy - 1;
        if (copy->shard != last->shard)
            continue;
        if (copy->is_primary)
            return refuse_shard(drawing, copy, copy->shard,
                                "has two primaries: the file has a row twice, or two tables", error);
        if (copy->state != COPY_UNASSIGNED && copy->node == last->node && copy->node_id == last->node_id &&
            copy->ip == last->ip)
            return refuse_shard(drawing, copy, copy->shard, TWICE_ON_A_NODE, error);
    }
    return true;
}

static bool place_shard(Drawing *drawing, const ListedIndex *index, unsigned shard, CopySpan span, unsigned copies,
                        GError **error)
{
    const Listing *listing = drawing->listing;
    ImportedData *data = index->data;
    const ListedCopy *near = span.count > 0 ? span.copies : &(ListedCopy){ .index = index->name };
    if (!listing->is_partial && (span.count < copies || !span.copies->is_primary))
        return refuse_shard(drawing, near, shard,
                            "lacks a row: the file is truncated or filtered, or another shard has a row twice", error);
    int *row = &g_array_index(data->placement, int, shard * data->copies);
    for (unsigned i = 0; i < data->copies; i++) {
        const ListedCopy *copy = i < span.count ? &span.copies[i] : &(ListedCopy){ .state = COPY_UNASSIGNED };
        drawing->elastic->listed[copy->state]++;
        row[i] = copy->state < COPY_INITIALIZING
                     ? elastic_find_node(drawing->elastic, copy->node, copy->node_id, copy->ip)
                     : IMPORTED_NO_NODE;
        if (copy->state == COPY_RELOCATING && row[i] != IMPORTED_NO_NODE)
            elastic_node(drawing->elastic, (unsigned)row[i])->leaving++;
        for (unsigned k = 0; k < i && row[i] != IMPORTED_NO_NODE; k++)
            if (row[k] == row[i])
                return refuse_shard(drawing, copy, shard, TWICE_ON_A_NODE, error);
    }
    return true;
}

static CopySpan next_shard(CopySpan *rest, unsigned shard)
{
    CopySpan own = { rest->copies, 0 };
    while (own.count < rest->count && rest->copies[own.count].shard == shard)
        own.count++;
    *rest = (CopySpan){ rest->copies + own.count, rest->count - own.count };
    return own;
}

static bool draw_index(Drawing *drawing, ListedIndex *index, const CopySpan *span, GError **error)
{
    ImportedCluster *imported = drawing->elastic->imported;
    double shards = fmax(span ? span->copies[span->count - 1].shard + 1 : 1, index->shards);
    if (shards > (double)(SCENARIO_MAX_SHARDS - drawing->shards))
        return input_error("import", error, "with %s, the shards are past the limit of %d", index->name,
                           SCENARIO_MAX_SHARDS);
    drawing->shards += (size_t)shards;
    if (!check_repeats(drawing, span, error))
        return false;
    unsigned copies = 0;
    for (CopySpan rest = span ? *span : (CopySpan){ 0 }; rest.count > 0;) {
        CopySpan own = next_shard(&rest, rest.copies->shard);
        for (unsigned i = 0, count = own.count; i < count && drawing->listing->is_partial; i++)
            own.count -= own.copies[i].state == COPY_INITIALIZING; /* a relocation's target is listed too */
        copies = MAX(copies, own.count);
    }
    if (!span || drawing->listing->is_partial)
        copies = index->replicas >= 0 ? MAX(copies, (unsigned)fmin(index->replicas, 1000) + 1) : copies ? copies : 2;
    else if (index->replicas + 1 > copies)
        imported_note(imported,
                      "%s lists fewer copies of %s than its settings ask for: it is truncated, or from another moment",
                      drawing->listing->file, index->name);
    drawing->capped += copies > SCENARIO_MAX_COPIES;
    if (span) {
        drawing->placed.data_sets++;
        drawing->placed.shards += shards;
        drawing->placed.copies += shards * MIN(copies, SCENARIO_MAX_COPIES);
    }
    if (span && !imported_check_placed(drawing->placed, drawing->listing->file, error))
        return false;
    index->data =
        imported_add_data(imported, imported_alias(imported, "index", index->name), MIN(copies, SCENARIO_MAX_COPIES));
    g_ptr_array_add(drawing->elastic->drawn, index);
    draw_sizes(drawing, index, (unsigned)shards);
    if (!span || !drawing->elastic->is_placed)
        return true;
    CopySpan rest = *span;
    g_array_set_size(index->data->placement, (unsigned)shards * index->data->copies);
    for (unsigned shard = 0; shard < (unsigned)shards; shard++)
        if (!place_shard(drawing, index, shard, next_shard(&rest, shard), copies, error))
            return false;
    return true;
}

/* Where nothing tells an index's size, its shards get the mean of what the nodes hold. */
static double fill_sizes(const Elastic *elastic)
{
    double bytes = 0, copies = 0, unsized = 0;
    EACH_ITEM (elastic->nodes, const Sighting, node)
        bytes += fmax(node->shard_bytes, 0);
    bool has_total = bytes > 0;
    for (int pass = 0; pass < 2; pass++) {
        double guess = has_total && unsized > 0 ? floor(fmax(bytes, 0) / unsized)
                       : copies > unsized       ? 0
                                                : ASSUMED_SHARD_BYTES;
        EACH_POINTER (elastic->imported->data, const ImportedData, data) {
            EACH_ITEM (data->sizes_bytes, double, size) {
                copies += data->copies;
                unsized += isnan(*size) ? data->copies : 0;
                bytes -= fmax(*size, 0) * data->copies;
                *size = pass == 1 && isnan(*size) ? guess : *size;
            }
        }
        if (pass == 1 && unsized > 0)
            return guess;
    }
    return NAN;
}

static void report(const Drawing *drawing)
{
    ImportedCluster *imported = drawing->elastic->imported;
    const unsigned *states = drawing->elastic->listed;
    double guess = fill_sizes(drawing->elastic);
    drawing->elastic->is_copying |= states[COPY_RELOCATING] + states[COPY_INITIALIZING] > 0;
    if (drawing->elastic->is_placed)
        imported_fact(imported,
                      "relocating: %u (imported at their source), initialising: %u (imported as null), unassigned: %u",
                      states[COPY_RELOCATING], states[COPY_INITIALIZING], states[COPY_UNASSIGNED]);
    if (drawing->listing && drawing->listing->is_partial)
        imported_assume(imported,
                        "the statistics list every copy, though they leave out unassigned ones (add _cat/shards)");
    if (drawing->listing && drawing->unsized < drawing->shards)
        imported_assume(imported, "a replica is as large as its primary");
    if (drawing->rounded)
        imported_assume(imported, "sizes are as the table rounds them, up to 10%% too low (ask with bytes=b)");
    if (drawing->unsized > 0)
        imported_assume(imported, "%u shards without a size have the mean of their index", drawing->unsized);
    if (!isnan(guess))
        imported_assume(imported, "the shards of an index without any size have %s", units_bytes(guess).text);
    if (drawing->capped > 0)
        imported_assume(imported, "%u indices have only %d copies of each shard, the most that a scenario takes",
                        drawing->capped, SCENARIO_MAX_COPIES);
    if (drawing->listing && drawing->unlisted > 0)
        imported_note(imported,
                      "%s lacks %u indices that other files have, so they are left out: they are closed or hidden, or "
                      "it is truncated",
                      drawing->listing->file, drawing->unlisted);
}

/* The order of creation decides which index recovers first. */
static int compare_indices(const void *a, const void *b)
{
    const ListedIndex *left = a, *right = b;
    double first = fmax(left->created_ms, 0), second = fmax(right->created_ms, 0);
    return first != second ? ORDER_OF(first, second) : strcmp(left->name, right->name);
}

bool elastic_draw_indices(Elastic *elastic, GError **error)
{
    g_autoptr(GPtrArray) spans = g_ptr_array_new_with_free_func((GDestroyNotify)g_hash_table_unref);
    Drawing drawing = { .elastic = elastic, .listing = elastic_best_listing(elastic), .spans = spans };
    GHashTable *placed = NULL;
    EACH_ITEM (elastic->listings, Listing, listing) {
        GHashTable *own = find_spans(listing);
        g_ptr_array_add(spans, own);
        placed = listing == drawing.listing ? own : placed;
    }
    if (elastic->is_placed && drawing.listing && elastic->listings->len > 1)
        imported_note(elastic->imported, "the placement is that of %s", drawing.listing->file);
    g_autoptr(GList) indices = g_list_sort(g_hash_table_get_values(elastic->indices), compare_indices);
    for (GList *item = indices; item; item = item->next) {
        ListedIndex *index = item->data;
        const CopySpan *span = placed ? g_hash_table_lookup(placed, index->name) : NULL;
        if (placed && !span)
            drawing.unlisted++;
        else if (!draw_index(&drawing, index, span, error))
            return false;
    }
    if (indices)
        report(&drawing);
    return true;
}
