#include <opreg.h>
#include <tgmath.h>

static int softsign_kernel(const opreg_call *call, const softsign_args *args) {
    (void)call;
    for (int64_t i = 0; i < args->y.size; i++)
        args->y.data[i] = args->x.data[i] / (1 + fabs(args->x.data[i]));
    return OPREG_OK;
}
