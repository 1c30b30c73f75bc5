#include "models/pd/core/score.h"

#include "sim/util/units.h"

double score_v1(const Space *space, int64_t size_mib, int64_t delta_mib, double high_space_ratio,
                double low_space_ratio)
{
    const double most = 1 << 30;
    double capacity = space->capacity_bytes / MIB;
    double available = space->available_bytes / MIB;
    double used = space->used_bytes / MIB;
    double logical_per_physical = size_mib == 0 || used == 0 ? 1 : (double)size_mib / used;
    double left = available - (double)delta_mib / logical_per_physical;
    double roomy = capacity * (1 - high_space_ratio);
    double tight = capacity * (1 - low_space_ratio);
    double size = (double)(size_mib + delta_mib);
    if (left >= roomy)
        return size;
    if (left <= tight)
        return most - left;
    double roomy_size = (used + available - roomy) * logical_per_physical;
    double tight_size = (used + available - tight) * logical_per_physical;
    return roomy_size + (most - tight - roomy_size) * (size - roomy_size) / (tight_size - roomy_size);
}

double score_v2_least_gib(const Space *space, double low_space_ratio)
{
    return MAX(space->capacity_bytes / GIB * (1 - low_space_ratio), 50);
}

double score_v2(const Space *space, int64_t size_mib, int64_t delta_mib, double low_space_ratio)
{
    const double steepness = 256;
    const double floor_penalty = 1e10;
    double capacity = space->capacity_bytes / GIB;
    double available = space->smoothed_bytes / GIB;
    double used = space->used_bytes / GIB;
    double size = (double)(size_mib + delta_mib < 0 ? size_mib : size_mib + delta_mib);
    double growth = size_mib > 0 ? used * (double)delta_mib / (double)size_mib : 0;
    if (used + growth > used / 2 && used + growth < 2 * used && available - growth > 0 && available - growth < capacity)
        available -= growth;
    double least = score_v2_least_gib(space, low_space_ratio);
    if (available >= capacity || capacity < 1)
        return size;
    if (available > least)
        return size * (1 + steepness * log(capacity / (available - least + 1)) / (capacity - available + least - 1));
    return size * (1 + steepness * log(capacity) / capacity) + floor_penalty * (least - available) / least;
}
