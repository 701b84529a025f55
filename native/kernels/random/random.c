/* Philox4x32-10, by Salmon, Moraes, Dror and Shaw. The seed is its key, and the step the upper half
 * of its counter. An element follows from its place alone, whichever thread makes it. */
#include <math.h>
#include <string.h>
#include <sys/random.h>

#include <opreg/math.h>

#include "../common/basics.h"

enum { BATCH = 256, WORDS_EACH = ELEM_BYTES / 4 };

typedef struct job job;

/* Makes elements [start, start + n) of the output, where start is a multiple of BATCH. */
typedef void maker(const job *j, int64_t start, int64_t n);

struct job {
    maker *make;
    const void *args;
    int64_t size;
    uint64_t seed, step;
};

/* Both the first word and the count are multiples of 4. */
static void draw_words(const job *j, int64_t first, int count, uint32_t *restrict words) {
    const uint64_t seed = j->seed, step = j->step;
    const uint32_t low = (uint32_t)(first / 4), high = (uint32_t)(first / 4 >> 32);
    for (int i = 0; i < count / 4; i++) {
        uint32_t a = low + i, b = high, c = (uint32_t)step, d = (uint32_t)(step >> 32);
#pragma GCC unroll 10
        for (uint32_t round = 0; round < 10; round++) {
            const uint64_t left = (uint64_t)a * 0xD2511F53u, right = (uint64_t)c * 0xCD9E8D57u;
            a = (uint32_t)(right >> 32) ^ b ^ ((uint32_t)seed + round * 0x9E3779B9u);
            c = (uint32_t)(left >> 32) ^ d ^ ((uint32_t)(seed >> 32) + round * 0xBB67AE85u);
            b = (uint32_t)right, d = (uint32_t)left;
        }
        words[4 * i] = a, words[4 * i + 1] = b, words[4 * i + 2] = c, words[4 * i + 3] = d;
    }
}

/* From 0 to short of 1, with 24 bits for a float and 52 for a double. */
static void draw_fractions(const job *j, int64_t start, elem *restrict fractions) {
    uint32_t words[BATCH * WORDS_EACH];
    draw_words(j, start * WORDS_EACH, BATCH * WORDS_EACH, words);
    for (int i = 0; i < BATCH; i++) {
#if OPREG_ELEM == OPREG_FLOAT32
        fractions[i] = (elem)(int32_t)(words[i] >> 8) * 0x1p-24f;
#else
        const uint64_t bits = 1023ull << 52 | (uint64_t)words[2 * i] << 20 | words[2 * i + 1] >> 12;
        memcpy(fractions + i, &bits, sizeof bits);
        fractions[i] -= 1;
#endif
    }
}

static void make_batches(const void *context, int64_t begin, int64_t end) {
    const job *j = context;
    for (int64_t start = begin * BATCH; start < end * BATCH; start += BATCH)
        j->make(j, start, min64(BATCH, j->size - start));
}

static int make_all(const opreg_call *call, job j) {
    opreg_parallel_for(call, ceil_div(j.size, BATCH), 8 * BATCH * ELEM_BYTES, make_batches, &j);
    return OPREG_OK;
}

static void make_uniform(const job *j, int64_t start, int64_t n) {
    const random_uniform_args args = *(const random_uniform_args *)j->args;
    elem fractions[BATCH], *y = (elem *)args.y.data + start;
    draw_fractions(j, start, fractions);
    for (int64_t i = 0; i < n; i++)
        y[i] = opreg_min((elem)(args.low + fractions[i] * (args.high - args.low)), (elem)args.top);
}

/* Box and Muller's method makes two from a radius and an angle. */
static void make_normal(const job *j, int64_t start, int64_t n) {
    const random_normal_args args = *(const random_normal_args *)j->args;
    elem values[BATCH];
    draw_fractions(j, start, values);
    for (int i = 0; i < BATCH; i += 2) {
        const elem radius = opreg_sqrt(-2 * opreg_log(1 - values[i]));
        const elem angle = (elem)6.283185307179586 * values[i + 1];
        values[i] = radius * opreg_cos(angle), values[i + 1] = radius * opreg_sin(angle);
    }
    for (int64_t i = 0; i < n; i++)
        ((elem *)args.y.data)[start + i] = (elem)args.mean + (elem)args.deviation * values[i];
}

/* It makes the same choice in every dtype, so that a gradient may have another. */
static void drop_some(const job *j, int64_t start, int64_t n) {
    const dropout_args args = *(const dropout_args *)j->args;
    const uint32_t limit = (uint32_t)ceil(args.keep * 0x1p24);
    uint32_t words[BATCH];
    draw_words(j, start, BATCH, words);
#pragma omp simd
    for (int64_t i = 0; i < n; i++) {
        const elem kept = args.x.data[start + i] / (elem)args.keep;
        args.y.data[start + i] = words[i] >> 8 < limit ? kept : 0;
    }
}

static int random_uniform_kernel(const opreg_call *call, const random_uniform_args *args) {
    return make_all(call, (job){make_uniform, args, args->y.size, args->seed, args->step});
}

static int random_normal_kernel(const opreg_call *call, const random_normal_args *args) {
    return make_all(call, (job){make_normal, args, args->y.size, args->seed, args->step});
}

static int dropout_kernel(const opreg_call *call, const dropout_args *args) {
    return make_all(call, (job){drop_some, args, args->y.size, args->seed, args->step});
}

static int noise_kernel(const opreg_call *call, const noise_args *args) {
    uint64_t key[2];
    if (getentropy(key, sizeof key))
        return opreg_fail(call, "the system gave no seed");
    const random_uniform_args uniform = {.y.data = args->y.data, .high = 1, .top = 1};
    const random_normal_args normal = {.y.data = args->y.data, .deviation = 1};
    if (args->distribution == NOISE_DISTRIBUTION_NORMAL)
        return make_all(call, (job){make_normal, &normal, args->y.size, key[0], key[1]});
    return make_all(call, (job){make_uniform, &uniform, args->y.size, key[0], key[1]});
}
