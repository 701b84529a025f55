#include <math.h>

#include <opreg.h>

static int rms_norm_kernel(const opreg_call *call, const rms_norm_args *args) {
    const int64_t n = args->N;
    for (int64_t row = 0; row < args->rstd.size; row++) {
        const elem *x = args->x.data + row * n;
        double squares = 0;
        for (int64_t i = 0; i < n; i++)
            squares += (double)x[i] * x[i];
        const elem rstd = args->rstd.data[row] = 1 / sqrt(squares / n + args->epsilon);
        for (int64_t i = 0; i < n; i++)
            args->y.data[row * n + i] = x[i] * rstd * args->w.data[i];
    }
    return OPREG_OK;
}
