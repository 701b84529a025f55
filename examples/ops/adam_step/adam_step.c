#include <math.h>

#include <opreg/math.h>

static int adam_step_kernel(const opreg_call *call, const adam_step_args *args) {
    const elem keep_m = args->beta1, keep_v = args->beta2, epsilon = args->epsilon;
    const elem take_m = 1 - args->beta1, take_v = 1 - args->beta2;
    const elem rate = args->rate / (1 - pow(args->beta1, args->step));
    const elem unbias = 1 / (1 - pow(args->beta2, args->step));
    for (int64_t i = 0; i < args->w.size; i++) {
        const elem g = args->g.data[i];
        const elem m = keep_m * args->m.data[i] + take_m * g;
        const elem v = keep_v * args->v.data[i] + take_v * g * g;
        args->new_w.data[i] = args->w.data[i] - rate * m / (opreg_sqrt(v * unbias) + epsilon);
        args->new_m.data[i] = m;
        args->new_v.data[i] = v;
    }
    return OPREG_OK;
}
