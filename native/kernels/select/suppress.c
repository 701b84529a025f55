/* Takes the boxes from the best down, and holds each against all that were kept. */
#include <opreg/math.h>

#include "ranking.h"

OPREG_NO_AVX512;

enum { TOP, LEFT, BOTTOM, RIGHT, AREA, FIELDS, BLOCK = 32 };

/* `kept` has `room` values of each field in turn. An overlap that is NaN suppresses nothing. */
static bool is_suppressed(const elem *box, const elem *kept, int64_t room, int64_t count,
                          elem most) {
    elem_bits any = 0;
    for (int64_t start = 0; start < count && !any; start += BLOCK)
        for (int64_t i = start; i < min64(start + BLOCK, count); i++) {
            const elem height = opreg_min(box[BOTTOM], kept[BOTTOM * room + i]) -
                                opreg_max(box[TOP], kept[TOP * room + i]);
            const elem width = opreg_min(box[RIGHT], kept[RIGHT * room + i]) -
                               opreg_max(box[LEFT], kept[LEFT * room + i]);
            const elem shared = opreg_max(height, 0) * opreg_max(width, 0);
            any |= shared / (kept[AREA * room + i] + box[AREA] - shared) > most;
        }
    return any;
}

static int non_max_suppression_kernel(const opreg_call *call, const non_max_suppression_args *a) {
    if (a->N > INT32_MAX)
        return opreg_fail(call, "an int32 cannot index %lld boxes", (long long)a->N);
    const int64_t room = min64(a->N, a->max_boxes);
    entry *best = opreg_scratch(call, 2 * a->N, sizeof *best);
    elem *kept = opreg_scratch(call, FIELDS * room, ELEM_BYTES);
    if (!best || !kept || !non_max_suppression_allocate(call, a, room))
        return OPREG_NO_MEMORY;
    int64_t candidates = 0, count = 0;
    for (int64_t i = 0; i < a->N; i++)
        if (a->scores.data[i] > a->score_floor)
            best[candidates++] = (entry){key_of(a->scores.data[i]), i};
    sort_entries(best, best + a->N, candidates);
    for (int64_t i = 0; i < candidates && count < room; i++) {
        const elem *c = a->boxes.data + 4 * best[i].index;
        elem box[FIELDS] = {opreg_min(c[0], c[2]), opreg_min(c[1], c[3]), opreg_max(c[0], c[2]),
                            opreg_max(c[1], c[3])};
        box[AREA] = (box[BOTTOM] - box[TOP]) * (box[RIGHT] - box[LEFT]);
        if (is_suppressed(box, kept, room, count, (elem)a->max_overlap))
            continue;
        for (int field = 0; field < FIELDS; field++)
            kept[field * room + count] = box[field];
        a->indices.data[count++] = (int32_t)best[i].index;
    }
    return non_max_suppression_allocate(call, a, count) ? OPREG_OK : OPREG_NO_MEMORY;
}
