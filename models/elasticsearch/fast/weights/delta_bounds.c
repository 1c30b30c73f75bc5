#include "models/elasticsearch/fast/weights/delta_bounds.h"

#include <string.h>

#include "models/elasticsearch/fast/weights/heaviest_holders.h"
#include "models/elasticsearch/fast/weights/weight_sort.h"

/* Each search goes through all keys. After so many it is cheaper to measure and sort the rest. */
enum { MOST_SEARCHES = 40 };
/* The shapes with the lowest numbers have their weights at hand. */
enum { MOST_SEEN = 64 };
/* Keys are searched in blocks, for vector loops. */
enum { KEY_BLOCK = 64 };
enum { ONLY_A_BOUND = 1 };

typedef union {
    float delta;
    uint32_t bits;
} DeltaBits;

static inline uint32_t key_of(float delta)
{
    return ((DeltaBits){ delta }.bits + 1) << 1;
}

/* One pass over all indices, in order to bound them. */
typedef struct {
    Scales *scales;
    bool some_kept; /* see heaviest_holders_follow */
    ShapeWeights seen[MOST_SEEN];
    uint32_t keys[MOST_SEEN]; /* of their bounds; 0 until they are seen */
} Survey;

/* Bounds an index whose outline may not be known, or whose shape is not yet seen. */
G_GNUC_NO_INLINE static uint32_t bound_by_spread(Survey *survey, DataId index)
{
    Scales *scales = survey->scales;
    uint32_t shape = index_spread(scales->spreads, scales->allocation, index)->shape;
    uint32_t key = key_of(scales_bound(scales, shape)) | ONLY_A_BOUND;
    if (shape < MOST_SEEN && survey->keys[shape] == 0) {
        survey->seen[shape] = *scales_of_shape(scales, shape);
        survey->keys[shape] = key;
        /* An index on that node may have a floor of its own, so its heaviest holder does not give its delta. */
        if (survey->some_kept && survey->seen[shape].lightest[0] != ID_NONE)
            heaviest_holders_forget_node(scales, survey->seen[shape].lightest[0]);
    }
    return key;
}

static void bound_by_terms(Scales *scales, uint32_t *restrict keys, uint16_t *restrict kins)
{
    const GArray *order = scales->allocation->index_order;
    const DataId *indices = &g_array_index(order, DataId, 0);
    const Outline *outlines = &g_array_index(scales->spreads->outlines, Outline, 0);
    bool some_kept = heaviest_holders_follow(scales);
    Survey survey = { scales, some_kept, .keys = { 0 } };
    for (size_t i = 0, count = order->len; i < count; i++) {
        const Outline *outline = &outlines[indices[i]];
        uint32_t key = G_LIKELY(outline->shape < MOST_SEEN) ? survey.keys[outline->shape] : 0;
        if (G_UNLIKELY(key == 0))
            key = bound_by_spread(&survey, indices[i]);
        else if (some_kept && !isnan(outline->heaviest))
            key = key_of(scales_delta_up_to(&survey.seen[outline->shape], outline->heaviest));
        keys[i] = key;
        kins[i] = outline->kin;
    }
}

static uint32_t measure(const DeltaBounds *bounds, uint32_t position)
{
    return key_of(scales_delta(bounds->scales, ids_at(bounds->scales->allocation->index_order, position)));
}

DeltaBounds delta_bounds_start(Scales *scales)
{
    uint32_t count = scales->allocation->index_order->len;
    DeltaBounds bounds = { scales, g_new(uint32_t, count + KEY_BLOCK), g_new(uint16_t, count), g_new(DataId, count),
                           .next = count };
    memset(bounds.keys + count, 0, KEY_BLOCK * sizeof *bounds.keys);
    if (scales->by_terms)
        bound_by_terms(scales, bounds.keys, bounds.kins);
    for (uint32_t i = 0; !scales->by_terms && i < count; i++) {
        bounds.keys[i] = measure(&bounds, i);
        bounds.kins[i] = NO_KIN;
    }
    return bounds;
}

static inline uint32_t exact_key(const DeltaBounds *bounds, uint32_t position)
{
    if (bounds->keys[position] & ONLY_A_BOUND)
        bounds->keys[position] = measure(bounds, position);
    return bounds->keys[position];
}

WIDEST_VECTORS static uint32_t highest_key(const uint32_t *keys, size_t count)
{
    uint32_t highest = 0;
    for (size_t i = 0; i < count; i++)
        highest = MAX(keys[i], highest);
    return highest;
}

/* The start of the first block from `first` on in which a key reaches `least`; or at least `count`. */
WIDEST_VECTORS static uint32_t skip_blocks(const uint32_t *keys, uint32_t first, uint32_t count, uint32_t least)
{
    for (; first < count; first += KEY_BLOCK) {
        uint32_t highest = 0;
        for (size_t i = 0; i < KEY_BLOCK; i++)
            highest = MAX(keys[first + i], highest);
        if (highest >= least)
            break;
    }
    return first;
}

/* Leaves `next` at the first index that is as wide as `widest`. */
static bool find_equal(DeltaBounds *bounds, uint32_t count)
{
    uint32_t position = bounds->next;
    while ((position = skip_blocks(bounds->keys, position, count, bounds->widest)) < count) {
        for (uint32_t end = position + KEY_BLOCK; position < end; position++) {
            if (bounds->keys[position] >= bounds->widest && exact_key(bounds, position) == bounds->widest) {
                bounds->next = position;
                return true;
            }
        }
    }
    return false;
}

static void rank_the_rest(DeltaBounds *bounds, uint32_t count)
{
    bounds->ranking = g_new(uint32_t, count);
    g_autofree float *negated = g_new(float, count);
    uint32_t left = 0;
    for (uint32_t position = 0; position < count; position++) {
        if (delta_bounds_is_taken(bounds, position))
            continue;
        bounds->ranking[left] = position;
        negated[left++] = -(DeltaBits){ .bits = (exact_key(bounds, position) >> 1) - 1 }.delta;
    }
    bounds->ranks = left;
    g_auto(WeightSort) sort = weight_sort_new(count);
    weight_sort(&sort, bounds->ranking, negated, left);
}

uint32_t delta_bounds_take(DeltaBounds *bounds)
{
    uint32_t count = bounds->scales->allocation->index_order->len;
    while (!bounds->ranking && !find_equal(bounds, count)) {
        bounds->next = 0;
        bounds->widest = highest_key(bounds->keys, count) & ~(uint32_t)ONLY_A_BOUND;
        if (bounds->searches++ == MOST_SEARCHES)
            rank_the_rest(bounds, count);
    }
    uint32_t position = bounds->ranking ? bounds->ranking[bounds->next_rank++] : bounds->next++;
    bounds->keys[position] = 0;
    bounds->last_kin = bounds->kins[position];
    return position;
}

static uint32_t take_equal_kin(DeltaBounds *bounds, uint16_t kin, DataId *restrict taken)
{
    const GArray *order = bounds->scales->allocation->index_order;
    const DataId *indices = &g_array_index(order, DataId, 0);
    uint32_t *keys = bounds->keys;
    const uint16_t *kins = bounds->kins;
    uint32_t widest = bounds->widest;
    uint32_t count = 0;
    uint32_t position = bounds->next;
    while ((position = skip_blocks(keys, position, order->len, widest)) < order->len) {
        /* Equals lie among the others at random, so there is no branch on being one. */
        for (uint32_t end = MIN(position + KEY_BLOCK, order->len); position < end; position++) {
            uint32_t key = keys[position];
            if (G_UNLIKELY(key > widest))
                key = keys[position] = measure(bounds, position);
            uint32_t is_equal = key == widest;
            if (G_UNLIKELY(is_equal & (uint32_t)(kins[position] != kin))) {
                bounds->next = position;
                return count;
            }
            keys[position] = key & (is_equal - 1);
            taken[count] = indices[position];
            count += is_equal;
        }
    }
    bounds->next = position;
    return count;
}

static uint32_t take_ranked_kin(DeltaBounds *bounds, uint16_t kin, DataId *taken)
{
    uint32_t count = 0;
    for (; bounds->next_rank < bounds->ranks; bounds->next_rank++) {
        uint32_t position = bounds->ranking[bounds->next_rank];
        if (bounds->kins[position] != kin)
            break;
        bounds->keys[position] = 0;
        taken[count++] = ids_at(bounds->scales->allocation->index_order, position);
    }
    return count;
}

void delta_bounds_take_kin(DeltaBounds *bounds, GArray *taken)
{
    if (bounds->last_kin == NO_KIN)
        return;
    uint32_t count = (bounds->ranking ? take_ranked_kin : take_equal_kin)(bounds, bounds->last_kin, bounds->taken_kin);
    g_array_append_vals(taken, bounds->taken_kin, count);
}

void delta_bounds_clear(DeltaBounds *bounds)
{
    g_free(bounds->keys);
    g_free(bounds->kins);
    g_free(bounds->taken_kin);
    g_free(bounds->ranking);
}
