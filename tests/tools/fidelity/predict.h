/* Predicted against real, for recorded runs. It needs no cluster. */
#pragma once

/* Prints a row for each recording in the folder, and then the median and the worst error. */
void predict_all(const char *folder);
