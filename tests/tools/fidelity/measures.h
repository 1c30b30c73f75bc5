/* Measurements of the model's constants on the running cluster. Each prints what it finds. */
#pragma once

/* model.recovery.replay_rate, for documents of 1 kB. */
void measure_replay(void);
/* model.segments.overhead and model.segments.merge_amplification. */
void measure_segments(void);
