/* Runs a kernel with the services of opreg_host. */
#ifndef OPREG_HOST_H
#define OPREG_HOST_H

#include <opreg.h>

/* An axis of an output whose size is scale * sizes[size] + offset. */
typedef struct opreg_found_axis {
    int64_t axis, size, scale, offset;
} opreg_found_axis;

/* An output that is allocated when its kernel asks. */
typedef struct opreg_room {
    int64_t output, width, axis_count;
    const opreg_found_axis *axes;
    char *data;
    int64_t bytes, shape[OPREG_MAX_RANK], strides[OPREG_MAX_RANK];
} opreg_room;

/* What one call of a kernel finds. The caller frees each room's data. */
typedef struct opreg_finding {
    int64_t size_count, room_count;
    const int64_t *most;
    int64_t *sizes;
    opreg_room *rooms;
    bool has_asked, is_refused;
} opreg_finding;

/* Fills in the call's host, runs the kernel, frees its scratch memory and returns its status.
 * The kernel runs in the standard floating-point mode, and the caller's is put back. */
int opreg_run(opreg_kernel *kernel, const opreg_call *call, opreg_finding *finding);

/* Has fresh memory filled with a byte, or with -1 not, so that a checker can see it being read.
 * With `watch`, a room also gets a margin, and a write to that fails the call. */
void opreg_poison_scratch(int byte, bool watch);

/* The message of this thread's last call that returned OPREG_FAILED. */
const char *opreg_last_error(void);

/* The highest opreg_isa that this CPU and its operating system support. */
int opreg_best_isa(void);

#endif
