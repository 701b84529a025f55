#include <opreg.h>

static int rms_norm_bp_kernel(const opreg_call *call, const rms_norm_bp_args *args) {
    const int64_t n = args->N;
    const elem *w = args->w.data;
    for (int64_t i = 0; i < n; i++)
        args->dw.data[i] = 0;
    for (int64_t row = 0; row < args->rstd.size; row++) {
        const elem *g = args->g.data + row * n, *x = args->x.data + row * n;
        const double rstd = args->rstd.data[row];
        double along = 0;
        for (int64_t i = 0; i < n; i++)
            along += (double)g[i] * w[i] * x[i] * rstd;
        for (int64_t i = 0; i < n; i++) {
            args->dx.data[row * n + i] = ((double)g[i] * w[i] - x[i] * rstd * along / n) * rstd;
            args->dw.data[i] += g[i] * (x[i] * rstd);
        }
    }
    return OPREG_OK;
}
