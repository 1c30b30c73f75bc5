#include "models/elasticsearch/fast/weights/delta_bounds.h"

#include "models/elasticsearch/fast/weights/heaviest_holders.h"
#include "models/elasticsearch/fast/weights/weight_sort.h"

/* Each search goes through all indices. After so many it is cheaper to measure and sort the rest. */
enum { MOST_SEARCHES = 6 };
/* The shapes with the lowest numbers have their weights at hand. */
enum { MOST_SEEN = 64 };

/* One pass over all indices, in order to bound them. */
typedef struct {
    Scales *scales;
    bool some_kept; /* see heaviest_holders_follow */
    float widest;
    ShapeWeights seen[MOST_SEEN];
    float bounds[MOST_SEEN]; /* of those */
} Survey;

/* Bounds an index whose outline may not be known, or whose shape is not yet seen. */
G_GNUC_NO_INLINE static Bound bound_by_spread(Survey *survey, DataId index)
{
    Scales *scales = survey->scales;
    uint32_t shape = index_spread(scales->spreads, scales->allocation, index)->shape;
    float bound = scales_bound(scales, shape);
    survey->widest = MAX(bound, survey->widest);
    if (shape < MOST_SEEN && !survey->seen[shape].known) {
        survey->seen[shape] = *scales_of_shape(scales, shape);
        survey->bounds[shape] = bound;
        /* An index on that node may have a floor of its own, so its heaviest holder does not give its delta. */
        if (survey->some_kept && survey->seen[shape].lightest != ID_NONE)
            heaviest_holders_forget_node(scales, survey->seen[shape].lightest);
    }
    return (Bound){ bound, g_array_index(scales->spreads->outlines, Outline, index).kin, .exact = false };
}

static float bound_by_terms(Scales *scales, Bound *of_index)
{
    const GArray *order = scales->allocation->index_order;
    const DataId *indices = &g_array_index(order, DataId, 0);
    const Outline *outlines = &g_array_index(scales->spreads->outlines, Outline, 0);
    bool some_kept = heaviest_holders_follow(scales);
    Survey survey = { scales, some_kept, .widest = -INFINITY };
    for (uint32_t i = 0, count = order->len; i < count; i++) {
        const Outline *outline = &outlines[indices[i]];
        uint32_t shape = outline->shape;
        if (G_UNLIKELY(shape >= MOST_SEEN || !survey.seen[shape].known))
            of_index[i] = bound_by_spread(&survey, indices[i]);
        else if (some_kept && !isnan(outline->heaviest))
            of_index[i] =
                (Bound){ scales_delta_up_to(&survey.seen[shape], outline->heaviest), outline->kin, .exact = true };
        else
            of_index[i] = (Bound){ survey.bounds[shape], outline->kin, .exact = false };
    }
    return survey.widest;
}

static float measure_all(Scales *scales, Bound *of_index)
{
    const GArray *indices = scales->allocation->index_order;
    float widest = -INFINITY;
    for (uint32_t i = 0; i < indices->len; i++) {
        of_index[i] = (Bound){ scales_delta(scales, ids_at(indices, i)), NO_KIN, .exact = true };
        widest = MAX(of_index[i].delta, widest);
    }
    return widest;
}

DeltaBounds delta_bounds_start(Scales *scales)
{
    Bound *of_index = g_new(Bound, scales->allocation->index_order->len);
    float widest = (scales->by_terms ? bound_by_terms : measure_all)(scales, of_index);
    return (DeltaBounds){ scales, of_index, .kin = g_new(DataId, scales->allocation->index_order->len),
                          .position = ID_NONE, .widest = widest };
}

static inline float exact_delta(const DeltaBounds *bounds, uint32_t position)
{
    Bound *bound = &bounds->of_index[position];
    if (!bound->exact) {
        bound->delta = scales_delta(bounds->scales, ids_at(bounds->scales->allocation->index_order, position));
        bound->exact = true;
    }
    return bound->delta;
}

/* Many indices tie with the last one, and those all come after it. */
static bool find_equal(DeltaBounds *bounds, uint32_t count)
{
    for (uint32_t position = bounds->position + 1; position < count; position++) {
        if (bounds->of_index[position].delta >= bounds->widest && !bounds->of_index[position].taken &&
            exact_delta(bounds, position) == bounds->widest) {
            bounds->position = position;
            return true;
        }
    }
    return false;
}

static void find_widest(DeltaBounds *bounds, uint32_t count)
{
    float widest = -INFINITY;
    for (uint32_t position = 0; position < count; position++) {
        const Bound *bound = &bounds->of_index[position];
        if (bound->delta <= widest || bound->taken || exact_delta(bounds, position) <= widest)
            continue;
        widest = bound->delta;
        bounds->position = position;
    }
    bounds->widest = widest;
}

static void rank_the_rest(DeltaBounds *bounds, uint32_t count)
{
    bounds->ranking = g_new(uint32_t, count);
    g_autofree float *keys = g_new(float, count);
    uint32_t left = 0;
    for (uint32_t position = 0; position < count; position++) {
        if (bounds->of_index[position].taken)
            continue;
        bounds->ranking[left] = position;
        keys[left++] = -exact_delta(bounds, position);
    }
    bounds->ranks = left;
    g_auto(WeightSort) sort = weight_sort_new(count);
    weight_sort(&sort, bounds->ranking, keys, left);
}

uint32_t delta_bounds_take(DeltaBounds *bounds)
{
    uint32_t count = bounds->scales->allocation->index_order->len;
    if (!bounds->ranking && !find_equal(bounds, count))
        (bounds->searches++ < MOST_SEARCHES ? find_widest : rank_the_rest)(bounds, count);
    if (bounds->ranking)
        bounds->position = bounds->ranking[bounds->next_rank++];
    bounds->of_index[bounds->position].taken = true;
    return bounds->position;
}

static uint32_t take_equal_kin(DeltaBounds *bounds, uint16_t kin, DataId *taken)
{
    const GArray *order = bounds->scales->allocation->index_order;
    const DataId *indices = &g_array_index(order, DataId, 0);
    Bound *of_index = bounds->of_index;
    float widest = bounds->widest;
    uint32_t count = 0;
    uint32_t position = bounds->position + 1;
    /* Equals lie among the others at random, so there is no branch on being one. */
    for (uint32_t end = order->len; position < end; position++) {
        Bound *bound = &of_index[position];
        unsigned next = (unsigned)(bound->delta >= widest) & (unsigned)!bound->taken;
        if (G_UNLIKELY(next & ((unsigned)!bound->exact | (unsigned)(bound->kin != kin)))) {
            next = exact_delta(bounds, position) == widest;
            if (next && bound->kin != kin)
                break;
        }
        bound->taken |= next;
        taken[count] = indices[position];
        count += next;
    }
    bounds->position = position - 1;
    return count;
}

static uint32_t take_ranked_kin(DeltaBounds *bounds, uint16_t kin, DataId *taken)
{
    uint32_t count = 0;
    for (; bounds->next_rank < bounds->ranks; bounds->next_rank++) {
        uint32_t position = bounds->ranking[bounds->next_rank];
        if (bounds->of_index[position].kin != kin)
            break;
        bounds->of_index[position].taken = true;
        taken[count++] = ids_at(bounds->scales->allocation->index_order, position);
    }
    return count;
}

void delta_bounds_take_kin(DeltaBounds *bounds, GArray *taken)
{
    uint16_t kin = bounds->of_index[bounds->position].kin;
    if (kin == NO_KIN)
        return;
    uint32_t count = (bounds->ranking ? take_ranked_kin : take_equal_kin)(bounds, kin, bounds->kin);
    g_array_append_vals(taken, bounds->kin, count);
}

void delta_bounds_clear(DeltaBounds *bounds)
{
    g_free(bounds->of_index);
    g_free(bounds->ranking);
    g_free(bounds->kin);
}
