#include "tape.h"

#include <stdio.h>
#include <stdlib.h>

enum { TENSORS_ON_STACK = 32 };

static void *address_of(opreg_place place, void *const *operands, void *scratch) {
    const void *base = place.base >= 0 ? operands[place.base] : place.base == -1 ? scratch : NULL;
    return (void *)((uintptr_t)base + place.offset);
}

static int launch(const opreg_launch_at *at, void *const *operands, void *scratch) {
    opreg_call call = at->plan->call;
    const int64_t first = call.input_count, count = first + call.output_count;
    opreg_tensor on_stack[TENSORS_ON_STACK];
    opreg_tensor *tensors = count <= TENSORS_ON_STACK ? on_stack : malloc(count * sizeof *tensors);
    if (!tensors)
        return OPREG_NO_MEMORY;
    const opreg_place *place = at->places;
    bool runs = at->plan->always_runs;
    for (int64_t i = 0; i < count; i++) {
        tensors[i] = i < first ? call.inputs[i] : call.outputs[i - first];
        if (tensors[i].dtype)
            tensors[i].data = address_of(*place, operands, scratch);
        place += i < first || tensors[i].dtype;
        runs |= i >= first && tensors[i].size;
    }
    call.inputs = tensors, call.outputs = tensors + first;
    const int status = runs ? opreg_run(at->plan->kernel, &call, NULL) : OPREG_OK;
    if (tensors != on_stack)
        free(tensors);
    return status;
}

bool opreg_play(const void *tape, void *const *operands, void *scratch, char *error, size_t room) {
    const opreg_tape *own = tape;
    for (const opreg_launch_at *at = own->launches; at < own->launches + own->count; at++) {
        const int status = launch(at, operands, scratch);
        if (status) {
            const char *lack = "the kernel could not allocate its scratch memory";
            snprintf(error, room, "%s: %s", at->subject,
                     status == OPREG_NO_MEMORY ? lack : opreg_last_error());
            return false;
        }
    }
    return true;
}
