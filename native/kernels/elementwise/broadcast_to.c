#include <opreg/copy.h>

OPREG_NO_AVX512;

static int broadcast_to_kernel(const opreg_call *call, const broadcast_to_args *args) {
    opreg_copy_view(call, opreg_broadcast(opreg_view_of(&args->x), args->y.rank, args->y.shape),
                    args->y.data);
    return OPREG_OK;
}
