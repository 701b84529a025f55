#include "transpose.h"

#ifdef __AVX2__
#include <immintrin.h>
#endif

typedef elem side __attribute__((vector_size(16)));

/* The lanes that interleave two vectors, from lane i of the first and lane j of the second on. */
#define ZIP_2(i, j) i, j
#define ZIP_4(i, j) ZIP_2(i, j), ZIP_2(i + 1, j + 1)
#define ZIP_8(i, j) ZIP_4(i, j), ZIP_4(i + 2, j + 2)
#define ZIP_16(i, j) ZIP_8(i, j), ZIP_8(i + 4, j + 4)
#if OPREG_ELEM_BYTES == 1
#define ZIP(i) ZIP_16(i, i + SIDE)
#elif OPREG_ELEM_BYTES == 2
#define ZIP(i) ZIP_8(i, i + SIDE)
#elif OPREG_ELEM_BYTES == 4
#define ZIP(i) ZIP_4(i, i + SIDE)
#else
#define ZIP(i) ZIP_2(i, i + SIDE)
#endif

#ifdef __clang__
#define SHUFFLE(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (side){__VA_ARGS__})
#endif

/* Columns are taken this many at a time, or up to a line more to leave no fewer over. */
enum { COLUMNS = 4 * LINE };

/* Each round of interleaving rotates an element's index by one bit. */
SPECIALISED void transpose_square(elem *to, int64_t to_row, const elem *const *columns,
                                  int64_t row) {
    side now[SIDE], next[SIDE];
#pragma GCC unroll 16
    for (int i = 0; i < SIDE; i++)
        memcpy(&now[i], columns[i] + row, sizeof(side));
#pragma GCC unroll 4
    for (int round = 0; round < __builtin_ctz(SIDE); round++) {
#pragma GCC unroll 8
        for (int i = 0; i < SIDE / 2; i++) {
            next[2 * i] = SHUFFLE(now[i], now[i + SIDE / 2], ZIP(0));
            next[2 * i + 1] = SHUFFLE(now[i], now[i + SIDE / 2], ZIP(SIDE / 2));
        }
#pragma GCC unroll 16
        for (int i = 0; i < SIDE; i++)
            now[i] = next[i];
    }
#pragma GCC unroll 16
    for (int i = 0; i < SIDE; i++)
        memcpy(to + i * to_row, &now[i], sizeof(side));
}

#ifdef __AVX2__
#if OPREG_ELEM_BYTES == 1
#define UNPACK(half) _mm256_unpack##half##_epi8
#elif OPREG_ELEM_BYTES == 2
#define UNPACK(half) _mm256_unpack##half##_epi16
#elif OPREG_ELEM_BYTES == 4
#define UNPACK(half) _mm256_unpack##half##_epi32
#else
#define UNPACK(half) _mm256_unpack##half##_epi64
#endif

/* Two squares side by side, one in each half of the registers. */
SPECIALISED void transpose_two(elem *to, int64_t to_row, const elem *const *columns, int64_t row) {
    __m256i now[SIDE], next[SIDE];
#pragma GCC unroll 16
    for (int i = 0; i < SIDE; i++)
        now[i] = _mm256_loadu2_m128i((const __m128i *)(columns[SIDE + i] + row),
                                     (const __m128i *)(columns[i] + row));
#pragma GCC unroll 4
    for (int round = 0; round < __builtin_ctz(SIDE); round++) {
#pragma GCC unroll 8
        for (int i = 0; i < SIDE / 2; i++) {
            next[2 * i] = UNPACK(lo)(now[i], now[i + SIDE / 2]);
            next[2 * i + 1] = UNPACK(hi)(now[i], now[i + SIDE / 2]);
        }
#pragma GCC unroll 16
        for (int i = 0; i < SIDE; i++)
            now[i] = next[i];
    }
#pragma GCC unroll 16
    for (int i = 0; i < SIDE; i++)
        _mm256_storeu_si256((__m256i *)(to + i * to_row), now[i]);
}
#else
SPECIALISED void transpose_two(elem *to, int64_t to_row, const elem *const *columns, int64_t row) {
    transpose_square(to, to_row, columns, row);
    transpose_square(to + SIDE, to_row, columns + SIDE, row);
}
#endif

/* Rows [top, bottom) of n columns. The last squares overlap the ones before. */
SPECIALISED void transpose_band(elem *to, int64_t to_row, const elem *const *columns, int64_t n,
                                int64_t top, int64_t bottom) {
    int64_t j = 0;
    for (; j + 2 * SIDE <= n; j += 2 * SIDE) {
        const elem *own[2 * SIDE];
#pragma GCC unroll 32
        for (int i = 0; i < 2 * SIDE; i++)
            own[i] = columns[j + i] + top;
        elem *corner = to + j;
        int64_t row = 0;
        for (; row + SIDE <= bottom - top; row += SIDE, corner += SIDE * to_row)
            transpose_two(corner, to_row, own, row);
        if (row < bottom - top)
            transpose_two(to + j + (bottom - top - SIDE) * to_row, to_row, own,
                          bottom - top - SIDE);
    }
    for (; j < n; j += SIDE) {
        const int64_t column = min64(j, n - SIDE);
        for (int64_t i = top; i < bottom; i += SIDE) {
            const int64_t row = min64(i, bottom - SIDE);
            transpose_square(to + (row - top) * to_row + column, to_row, columns + column, row);
        }
    }
}

/* A line of rows at a time, so that each line of the source is used up at once. Lines that lie a
 * multiple of this far apart share a few places in the cache, so such rows are first made aside. */
enum { CLASHING_BYTES = 512 };

static void transpose_columns(elem *to, int64_t to_row, const elem *const *columns, int64_t n,
                              int64_t rows) {
    _Alignas(64) elem aside[LINE][COLUMNS + LINE];
    const bool clashes = to_row * ELEM_BYTES % CLASHING_BYTES == 0;
    for (int64_t i = 0; i < rows; i += LINE) {
        const int64_t top = min64(i, rows - SIDE), bottom = min64(top + LINE, rows);
        transpose_band(clashes ? *aside : to + top * to_row, clashes ? COLUMNS + LINE : to_row,
                       columns, n, top, bottom);
        for (int64_t row = top; clashes && row < bottom; row++)
            memcpy(to + row * to_row, aside[row - top], n * ELEM_BYTES);
    }
}

/* The compiler interleaves a constant number of columns. */
SPECIALISED void interleave(elem *restrict to, const elem *const *columns, int n, int64_t rows) {
    const elem *restrict a = columns[0], *restrict b = columns[1], *restrict c = columns[n - 1];
    for (int64_t row = 0; row < rows; row++)
        to[row * n] = a[row], to[row * n + 1] = b[row], to[row * n + n - 1] = c[row];
}

static void copy_columns(elem *to, int64_t to_row, const elem *const *columns, int64_t n,
                         int64_t rows) {
    if (n == to_row && n == 2)
        return interleave(to, columns, 2, rows);
    if (n == to_row && n == 3)
        return interleave(to, columns, 3, rows);
    if (n >= SIDE)
        return transpose_columns(to, to_row, columns, n, rows);
    for (int64_t top = 0; top < rows; top += 4 * LINE) {
        for (int64_t j = 0; j < n; j++) {
            const elem *restrict from = columns[j];
#pragma GCC unroll 4
            for (int64_t row = top; row < min64(top + 4 * LINE, rows); row++)
                to[row * to_row + j] = from[row];
        }
    }
}

void transpose_rows(const opreg_view *row, int64_t rows, int64_t first, int64_t count, elem *to,
                    int64_t to_row) {
    const elem *columns[COLUMNS + LINE], *from = (const elem *)row->data;
    const int last = row->rank - 1;
    int64_t index[OPREG_MAX_RANK];
    for (int axis = last; axis >= 0; axis--) {
        index[axis] = first ? first % row->shape[axis] : 0;
        first = first ? first / row->shape[axis] : 0;
        from += index[axis] * row->strides[axis];
    }
    const int64_t length = row->shape[last], step = row->strides[last];
    for (int64_t done = 0, at = index[last], offset = 0, n; done < count; done += n) {
        n = count - done < COLUMNS + LINE ? count - done : COLUMNS;
        for (int64_t j = 0; j < n; j++) {
            columns[j] = from + offset;
            offset += step;
            if (++at < length)
                continue;
            at = 0, offset -= length * step;
            for (int axis = last - 1; axis >= 0; index[axis--] = 0) {
                offset += row->strides[axis];
                if (++index[axis] < row->shape[axis])
                    break;
                offset -= row->shape[axis] * row->strides[axis];
            }
        }
        copy_columns(to + done, to_row, columns, n, rows);
    }
}
