#ifndef MEDIAN_H
#define MEDIAN_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Reorders the values, of which there must be some. NaN counts as the greatest. */
double lower_median(double *values, int64_t count);

#ifdef __cplusplus
}
#endif

#endif
