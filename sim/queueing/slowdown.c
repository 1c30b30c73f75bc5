#include "sim/queueing/slowdown.h"

#include <glib.h>

/* Schweitzer's approximation of mean value analysis: a chunk that arrives finds (N - 1) / N of the mean queue, so
 * Q = use x (1 + Q (N - 1) / N). It is exact for one chunk, for a full device, and in the limit of many chunks. */
double slowdown_chunks_at_device(Streams streams, double spare_bytes_s)
{
    if (streams.chunks == 0 || streams.rate_bytes_s <= 0)
        return 0;
    double rate_bytes_s = MIN(streams.rate_bytes_s, spare_bytes_s);
    return rate_bytes_s * streams.chunks / (streams.chunks * (spare_bytes_s - rate_bytes_s) + rate_bytes_s);
}

double slowdown_of_path(const SharedDevice *devices, size_t count)
{
    double usual_s = 0, present_s = 0;
    for (const SharedDevice *device = devices; device < devices + count; device++) {
        if (device->spare_bytes_s == 0)
            return 1;
        double byte_s = 1 / device->spare_bytes_s;
        usual_s += byte_s * (1 + slowdown_chunks_at_device(device->usual, device->spare_bytes_s));
        present_s += byte_s * (1 + slowdown_chunks_at_device(device->present, device->spare_bytes_s));
    }
    return present_s > usual_s ? present_s / usual_s : 1;
}
