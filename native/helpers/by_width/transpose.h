/* Copies a box whose source runs down its columns, a square at a time. For move.c alone. */
#ifndef OPREG_TRANSPOSE_H
#define OPREG_TRANSPOSE_H

#include <string.h>

#include <opreg/copy.h>

#include "../../kernels/common/basics.h"

enum { SIDE = 16 / ELEM_BYTES, LINE = 64 / ELEM_BYTES };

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

/* Each round of interleaving rotates an element's index by one bit. */
SPECIALISED void transpose_square(elem *to, int64_t to_row, const elem *from, int64_t from_column) {
    side now[SIDE], next[SIDE];
#pragma GCC unroll 16
    for (int i = 0; i < SIDE; i++)
        memcpy(&now[i], from + i * from_column, sizeof(side));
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

/* The box has SIDE rows and columns or more, and its last squares overlap the ones before. Going a
 * cache line of columns at a time, each line on either side is used up while it is at hand. */
static inline void transpose_box(opreg_box b) {
    for (int64_t plane = 0; plane < b.planes; plane++) {
        for (int64_t line = 0; line < b.columns; line += LINE) {
            const int64_t end = min64(line + LINE, b.columns);
            for (int64_t i = 0; i < b.rows; i += SIDE) {
                const int64_t row = min64(i, b.rows - SIDE);
                elem *to = (elem *)b.to + plane * b.to_plane + row * b.to_row;
                const elem *from = (const elem *)b.from + plane * b.from_plane + row;
                for (int64_t j = line; j < end; j += SIDE) {
                    const int64_t column = min64(j, b.columns - SIDE);
                    transpose_square(to + column, b.to_row, from + column * b.from_column,
                                     b.from_column);
                }
            }
        }
    }
}

#endif
