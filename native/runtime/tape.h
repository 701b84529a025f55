/* Repeats the calls of a plan for a caller that has no Python. */
#ifndef OPREG_TAPE_H
#define OPREG_TAPE_H

#include "bridge.h"

/* So many bytes into the operand of this number. Base -1 is the scratch memory, and with -2 the
 * offset is an address. */
typedef struct opreg_place {
    int64_t base, offset;
} opreg_place;

/* It has a place for each input, and for each output that is there. */
typedef struct opreg_launch_at {
    const opreg_plan *plan;
    const char *subject;
    const opreg_place *places;
} opreg_launch_at;

typedef struct opreg_tape {
    int64_t count;
    const opreg_launch_at *launches;
} opreg_tape;

/* Runs a tape on aligned operands that do not overlap. Returns false if it has written an error. */
bool opreg_play(const void *tape, void *const *operands, void *scratch, char *error, size_t room);

#endif
