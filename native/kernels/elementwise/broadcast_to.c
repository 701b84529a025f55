#include "common/move.h"

static int broadcast_to_kernel(const opreg_call *call, const broadcast_to_args *args) {
    copy_view(call, opreg_broadcast(opreg_view(&args->x), args->y.rank, args->y.shape),
              args->y.data);
    return OPREG_OK;
}
