/* The loop that opreg writes around an element kernel. Only generated code includes this. */
#ifndef OPREG_STRIP_H
#define OPREG_STRIP_H

#include <opreg.h>

/* Adjacent elements of each input, and then of each output, which may be an input itself. */
typedef struct opreg_strip {
    void *const *data;
    int64_t count;
    const int64_t *integers;
    const double *reals;
    int64_t singles; /* bit i: input i has one value, which stands for all */
} opreg_strip;

/* Returns NULL, or what is wrong with the data. A library's table holds it as an opreg_kernel. */
typedef const char *opreg_loop(const opreg_strip *strip);

#endif
