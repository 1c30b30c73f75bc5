/* How much longer a request takes at a device that also carries streams of chunks.
 *
 * The device shares its time equally among the requests and chunks that are there (processor sharing). Requests arrive
 * at random. The streams have a fixed number of chunks, each of which is at the device or waits for a rate limit.
 * In such a mixed network a request takes (1 + Q) / spare for each byte, where `spare` is the speed that the requests
 * leave over and Q is the mean number of chunks at the device. Q is at most the number of chunks, so this stays finite
 * when the streams fill the device.
 */
#pragma once

#include <stddef.h>

typedef struct {
    double rate_bytes_s;
    double chunks; /* in flight; 0 if there is no stream */
} Streams;

typedef struct {
    double spare_bytes_s;
    Streams usual, present; /* the streams to compare with, and those that there are */
} SharedDevice;

/* Q. It rises with the rate and with the chunks, from 0 to `chunks`. */
double slowdown_chunks_at_device(Streams streams, double spare_bytes_s);
/* The time of a request that passes these devices in turn, over its time beside the usual streams. At least 1. */
double slowdown_of_path(const SharedDevice *devices, size_t count);
