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

typedef struct search {
    int64_t n, room;
    elem max_overlap;
    double score_floor;
    entry *best;
    elem *kept;
} search;

/* `kept` is NULL if memory ran out. */
static search search_for(const opreg_call *call, int64_t n, int64_t max_boxes, double max_overlap,
                         double score_floor) {
    search s = {n, min64(n, max_boxes), (elem)max_overlap, score_floor, NULL, NULL};
    s.best = opreg_scratch(call, 2 * n, sizeof *s.best);
    s.kept = s.best ? opreg_scratch(call, FIELDS * s.room, ELEM_BYTES) : NULL;
    return s;
}

/* Returns how many boxes it keeps, and leaves them first in `best`. */
static int64_t suppress(search s, const elem *boxes, const elem *scores) {
    int64_t candidates = 0, count = 0;
    for (int64_t i = 0; i < s.n; i++)
        if (scores[i] > s.score_floor)
            s.best[candidates++] = (entry){key_of(scores[i]), i};
    sort_entries(s.best, s.best + s.n, candidates);
    for (int64_t i = 0; i < candidates && count < s.room; i++) {
        const elem *c = boxes + 4 * s.best[i].index;
        elem box[FIELDS] = {opreg_min(c[0], c[2]), opreg_min(c[1], c[3]), opreg_max(c[0], c[2]),
                            opreg_max(c[1], c[3])};
        box[AREA] = (box[BOTTOM] - box[TOP]) * (box[RIGHT] - box[LEFT]);
        if (is_suppressed(box, s.kept, s.room, count, s.max_overlap))
            continue;
        for (int field = 0; field < FIELDS; field++)
            s.kept[field * s.room + count] = box[field];
        s.best[count++] = s.best[i];
    }
    return count;
}

static int non_max_suppression_kernel(const opreg_call *call, const non_max_suppression_args *a) {
    if (a->N > INT32_MAX)
        return opreg_fail(call, "an int32 cannot index %lld boxes", (long long)a->N);
    const search s = search_for(call, a->N, a->max_boxes, a->max_overlap, a->score_floor);
    const int64_t count = s.kept ? suppress(s, a->boxes.data, a->scores.data) : 0;
    if (!s.kept || !non_max_suppression_allocate(call, a, count))
        return OPREG_NO_MEMORY;
    for (int64_t i = 0; i < count; i++)
        a->indices.data[i] = (int32_t)s.best[i].index;
    return OPREG_OK;
}

static int suppress_by_class_kernel(const opreg_call *call, const suppress_by_class_args *a) {
    const int64_t n = a->scores.size ? a->N : 0, lines = n ? a->B * a->C : 0;
    const search s = search_for(call, n, a->max_boxes, a->max_overlap, a->score_floor);
    if (!s.kept || !suppress_by_class_allocate(call, a, lines * s.room))
        return OPREG_NO_MEMORY;
    int64_t total = 0;
    for (int64_t line = 0; line < lines; line++) {
        const int64_t example = line / a->C;
        const int64_t count =
            suppress(s, a->boxes.data + 4 * example * n, a->scores.data + line * n);
        for (int64_t i = 0; i < count; i++, total++) {
            int64_t *row = a->rows.data + 3 * total;
            row[0] = example, row[1] = line % a->C, row[2] = s.best[i].index;
        }
    }
    return suppress_by_class_allocate(call, a, total) ? OPREG_OK : OPREG_NO_MEMORY;
}
