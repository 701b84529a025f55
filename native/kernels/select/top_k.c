/* Goes along a row once, and keeps what beats the least of the best so far. */
#include "ranking.h"

OPREG_NO_AVX512;

enum { BLOCK = 32 };

typedef struct job {
    const opreg_call *call;
    const top_k_args *args;
} job;

/* It may say so wrongly of a NaN, but it vectorises. */
static inline bool may_beat(const elem *x, int64_t n, elem least) {
    elem_bits any = 0;
    for (int64_t i = 0; i < n; i++)
        any |= !(x[i] <= least);
    return any;
}

/* A few are kept in order all along. More are gathered until there are 2k, and then sorted. */
static void find_best(const elem *x, int64_t n, int64_t k, entry *best, entry *spare) {
    int64_t count = k <= FEW_ENTRIES ? k : min64(2 * k, n);
    for (int64_t i = 0; i < count; i++)
        best[i] = (entry){key_of(x[i]), i};
    sort_entries(best, spare, count);
    int64_t start = count;
    for (count = k; start < n; start += BLOCK) {
        if (start + BLOCK <= n && !may_beat(x + start, BLOCK, x[best[k - 1].index]))
            continue;
        for (int64_t i = start; i < min64(start + BLOCK, n); i++) {
            const entry e = {key_of(x[i]), i};
            if (e.key <= best[k - 1].key)
                continue;
            if (k <= FEW_ENTRIES)
                insert_entry(best, k - 1, e);
            else
                best[count++] = e;
            if (count == 2 * k)
                sort_entries(best, spare, count), count = k;
        }
    }
    if (count > k)
        sort_entries(best, spare, count);
}

static void top_rows(const void *context, int64_t begin, int64_t end) {
    const job *j = context;
    const int64_t n = j->args->N, k = j->args->k, room = min64(2 * k, n);
    entry *best = opreg_task_scratch(j->call, 2 * room, sizeof *best);
    for (int64_t row = begin; best && row < end; row++) {
        const elem *x = j->args->x.data + row * n;
        find_best(x, n, k, best, best + room);
        const entry last = best[k - 1];
        for (int64_t i = 0, found = 0; !j->args->by_value && found < k; i++)
            if (key_of(x[i]) > last.key || (key_of(x[i]) == last.key && i <= last.index))
                best[found++].index = i;
        for (int64_t i = 0; i < k; i++) {
            j->args->values.data[row * k + i] = x[best[i].index];
            j->args->indices.data[row * k + i] = best[i].index;
        }
    }
}

static int top_k_kernel(const opreg_call *call, const top_k_args *args) {
    const int64_t cost = args->N * ELEM_BYTES + 512 * args->k;
    opreg_parallel_for(call, args->x.size / args->N, cost, top_rows, &(job){call, args});
    return OPREG_OK;
}
