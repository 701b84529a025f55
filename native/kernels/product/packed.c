/* A product by constant weights, which lie in panels and may be floats of 16 bits. */
#include <opreg/tile.h>

#include "../common/half.h"
#include "panel.h"

/* The rows of a block meet one panel after another, so they should stay in the L2 cache. */
enum { BLOCK_BYTES = 128 * 1024, LEAST_ROWS = 8 * ROWS, MOST_ROWS = 32 * ROWS };

/* So few rows are no work beside the reading of the weights, from this far ahead. */
enum { FEW_ROWS = 3, AHEAD_BYTES = 1024 };

typedef struct job {
    const opreg_call *call;
    const elem *x;
    const char *packed;
    elem *out;
    epilogue e;
    int64_t rows, terms, columns, panels, blocks;
    int dtype, width;
} job;

SPECIALISED vector widened(const char *from, int dtype) {
    if (dtype == OPREG_ELEM)
        return load((const elem *)from);
#if OPREG_ELEM == OPREG_FLOAT32 && REGISTER_BYTES == 64
    const __m256i bits = _mm256_loadu_si256((const __m256i *)from);
    return dtype == OPREG_FLOAT16 ? (vector)_mm512_cvtph_ps(bits)
                                  : (vector)_mm512_slli_epi32(_mm512_cvtepu16_epi32(bits), 16);
#elif OPREG_ELEM == OPREG_FLOAT32 && REGISTER_BYTES == 32
    const __m128i bits = _mm_loadu_si128((const __m128i *)from);
    return dtype == OPREG_FLOAT16 ? (vector)_mm256_cvtph_ps(bits)
                                  : (vector)_mm256_slli_epi32(_mm256_cvtepu16_epi32(bits), 16);
#else
    elem values[LANES];
    for (int i = 0; i < LANES; i++) {
        const uint16_t bits = ((const uint16_t *)from)[i];
        values[i] = dtype == OPREG_FLOAT16 ? widen_half(bits) : widen_bfloat16(bits);
    }
    return load(values);
#endif
}

static __attribute__((noinline)) void finish_few(const job *j, vector (*sums)[2], int64_t number) {
    for (int64_t row = 0; row < j->rows; row++) {
        const int64_t to = row * j->columns, n = min64(PANEL, j->columns - number * PANEL);
        finish(sums + row, 1, n > LANES ? 2 : 1, &j->e, j->out, &to, number * PANEL, n);
    }
}

/* Two panels at once, as two streams come from memory faster than one. */
SPECIALISED void stream_pair(const job *j, int64_t first, int64_t second, int rows, int dtype) {
    const int64_t width = dtype == OPREG_ELEM ? ELEM_BYTES : 2, terms = j->terms;
    const char *weights[] = {j->packed + first * terms * PANEL * width,
                             j->packed + second * terms * PANEL * width};
    vector sums[2][FEW_ROWS][2] = {0}, copies[2][FEW_ROWS][2];
    for (int64_t k = 0; k < terms; k++) {
#pragma GCC unroll 2
        for (int p = 0; p < 2; p++) {
            const char *from = weights[p] + k * PANEL * width;
            for (int line = 0; line < PANEL * width; line += 64)
                __builtin_prefetch((const void *)((uintptr_t)from + AHEAD_BYTES + line));
            const vector low = widened(from, dtype), high = widened(from + LANES * width, dtype);
            EACH_ROW(i) {
                const vector term = splat(j->x[i * terms + k]);
                sums[p][i][0] = multiply_add(term, low, sums[p][i][0]);
                sums[p][i][1] = multiply_add(term, high, sums[p][i][1]);
            }
        }
    }
    /* Passing the sums themselves would keep them out of registers. */
#pragma GCC unroll 2
    for (int p = 0; p < 2; p++)
        EACH_ROW(i) copies[p][i][0] = sums[p][i][0], copies[p][i][1] = sums[p][i][1];
    finish_few(j, copies[0], first);
    if (second != first)
        finish_few(j, copies[1], second);
}

SPECIALISED void stream_as(const job *j, int64_t first, int64_t second, int dtype) {
    if (j->rows == 1)
        stream_pair(j, first, second, 1, dtype);
    else if (j->rows == 2)
        stream_pair(j, first, second, 2, dtype);
    else
        stream_pair(j, first, second, 3, dtype);
}

/* An item is a panel from each half, so that both streams run on from one to the next. */
static void stream_panels(const void *context, int64_t begin, int64_t end) {
    const job *j = context;
    for (int64_t first = begin; first < end; first++) {
        const int64_t other = first + ceil_div(j->panels, 2),
                      second = other < j->panels ? other : first;
        if (j->dtype == OPREG_ELEM || ELEM_BYTES != 4)
            stream_as(j, first, second, OPREG_ELEM);
        else if (j->dtype == OPREG_FLOAT16)
            stream_as(j, first, second, OPREG_FLOAT16);
        else
            stream_as(j, first, second, OPREG_BFLOAT16);
    }
}

static void multiply_blocks(const void *context, int64_t begin, int64_t end) {
    const job *j = context;
    const int64_t size = j->terms * PANEL;
    const opreg_view weights = {(char *)j->packed, j->dtype, 1, {j->panels * size}, {1}};
    elem *room = opreg_task_scratch(j->call, j->dtype == OPREG_ELEM ? 0 : size, ELEM_BYTES);
    for (int64_t item = begin; room && item < end; item++) {
        const int64_t number = item % j->panels, first = number * PANEL;
        const share strips = share_of(ceil_div(j->rows, ROWS), j->blocks, item / j->panels);
        const int64_t row = strips.first * ROWS, rows = min64(strips.count * ROWS, j->rows - row);
        epilogue e = j->e;
        e.addend = e.addend ? e.addend + row * j->columns : NULL;
        const panel p = {opreg_read_tile(&weights, number * size, size, room),
                         PANEL,
                         first,
                         min64(PANEL, j->columns - first),
                         1,
                         j->packed + (number + 1) % j->panels * size * j->width,
                         PANEL * j->width / strips.count,
                         &e,
                         j->out + row * j->columns};
        multiply_rows(j->x + row * j->terms, rows, j->terms, j->terms, p, j->columns);
    }
}

static int packed_matmul_kernel(const opreg_call *call, const packed_matmul_args *args) {
    job j = {call,
             args->x.data,
             args->packed.data,
             args->y.data,
             EPILOGUE_OF(args),
             args->x.size / args->K,
             args->K,
             args->columns,
             args->packed.shape[0],
             .dtype = args->packed.dtype,
             opreg_width(args->packed.dtype)};
    if (args->packed.shape[2] != PANEL)
        return opreg_fail(call, "a panel has %d columns here", PANEL);
    if (j.rows <= FEW_ROWS) {
        opreg_parallel_for(call, ceil_div(j.panels, 2), 4 * j.terms * PANEL * j.width,
                           stream_panels, &j);
        return OPREG_OK;
    }
    /* Weights that have to be widened are worth sharing among more rows. */
    const int64_t fitting = BLOCK_BYTES / j.width / j.terms;
    j.blocks =
        ceil_div(j.rows, min64(max64(fitting, LEAST_ROWS * ELEM_BYTES / j.width), MOST_ROWS));
    opreg_parallel_for(call, j.blocks * j.panels, j.rows / j.blocks * (j.terms + 8) * 12,
                       multiply_blocks, &j);
    return OPREG_OK;
}
