/* A product of bytes, by constant weights that lie as [panels, terms / 4, PANEL, 4].
 *
 * With a from 0 and w signed, the sum of (a - a0) * (w - w0) is that of a * w, less a0 times the
 * sum of w, less w0 times that of a - a0. Every way of finding the first is exact. */
#include <string.h>

#include "../common/basics.h"

#ifdef __AVX2__
#include <immintrin.h>
#endif

enum { ROWS = 6, PANEL = 32, BLOCK_ROWS = 16 * ROWS };

typedef int32_t sums[ROWS][PANEL];

/* The rows of a strip, which are `pitch` terms long, times a panel. */
typedef void multiplier(const void *rows, int64_t pitch, const int8_t *panel, sums out);

#define EACH_ROW(i) _Pragma("GCC unroll 6") for (int i = 0; i < ROWS; i++)

static inline int32_t word_at(const void *rows, int64_t byte) {
    int32_t word;
    return memcpy(&word, (const char *)rows + byte, sizeof word), word;
}

#ifdef __AVX512F__
/* One instruction adds four products of bytes to each sum. */
__attribute__((target("avx512vnni"))) static void multiply_bytes(const void *rows, int64_t pitch,
                                                                 const int8_t *panel, sums out) {
    __m512i low[ROWS] = {0}, high[ROWS] = {0};
    for (int64_t k = 0; k < pitch; k += 4, panel += 4 * PANEL) {
        const __m512i first = _mm512_loadu_si512(panel), second = _mm512_loadu_si512(panel + 64);
        EACH_ROW(i) {
            const __m512i terms = _mm512_set1_epi32(word_at(rows, i * pitch + k));
            low[i] = _mm512_dpbusd_epi32(low[i], terms, first);
            high[i] = _mm512_dpbusd_epi32(high[i], terms, second);
        }
    }
    EACH_ROW(i) _mm512_storeu_si512(out[i], low[i]), _mm512_storeu_si512(out[i] + 16, high[i]);
}

#endif

#ifdef __AVX2__
static inline void store_sums(const __m256i *low, const __m256i *high, sums out, int column) {
    EACH_ROW(i) {
        _mm256_storeu_si256((__m256i *)(out[i] + column), low[i]);
        _mm256_storeu_si256((__m256i *)(out[i] + column + 8), high[i]);
    }
}

/* The compiler would put off the additions, and run out of registers. */
#define ADDED(low, high) __asm__ volatile("" : "+x"(low), "+x"(high) : : "memory")

/* AVX2 adds two products of bytes in 16 bits, which hold them if no weight is beyond 64. */
static void multiply_small(const void *rows, int64_t pitch, const int8_t *panel, sums out) {
    static const int16_t ones[16]
        __attribute__((aligned(32))) = {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1};
    for (int column = 0; column < PANEL; column += 16) {
        __m256i low[ROWS] = {0}, high[ROWS] = {0};
        const __m256i *from = (const __m256i *)(panel + 4 * column);
        for (int64_t k = 0; k < pitch; k += 4, from += PANEL / 8) {
            const __m256i first = _mm256_loadu_si256(from), second = _mm256_loadu_si256(from + 1);
            EACH_ROW(i) {
                const __m256i terms = _mm256_set1_epi32(word_at(rows, i * pitch + k));
                __m256i left = _mm256_maddubs_epi16(terms, first),
                        right = _mm256_maddubs_epi16(terms, second);
                /* No register is left for the ones. */
                __asm__("vpmaddwd %2, %0, %0; vpmaddwd %2, %1, %1"
                        : "+x"(left), "+x"(right)
                        : "m"(*(const __m256i *)ones));
                low[i] = _mm256_add_epi32(low[i], left), high[i] = _mm256_add_epi32(high[i], right);
                ADDED(low[i], high[i]);
            }
        }
        store_sums(low, high, out, column);
    }
}
#endif

/* Returns NULL if the terms have to be widened. */
static multiplier *on_bytes(bool are_small) {
#ifdef __AVX512F__
    if (__builtin_cpu_supports("avx512vnni"))
        return multiply_bytes;
#endif
#ifdef __AVX2__
    if (are_small)
        return multiply_small;
#endif
    return (void)are_small, NULL;
}

/* Here the terms have 16 bits, and each four are in the order 0, 2, 1, 3. */
#ifdef __AVX2__
static void multiply_pairs(const void *rows, int64_t pitch, const int8_t *panel, sums out) {
    for (int column = 0; column < PANEL; column += 16) {
        __m256i low[ROWS] = {0}, high[ROWS] = {0};
        const __m256i *from = (const __m256i *)(panel + 4 * column);
        for (int64_t k = 0; k < pitch; k += 4, from += PANEL / 8) {
#pragma GCC unroll 2
            for (int odd = 0; odd < 2; odd++) {
                __m256i first = _mm256_loadu_si256(from), second = _mm256_loadu_si256(from + 1);
                first = _mm256_srai_epi16(odd ? first : _mm256_slli_epi16(first, 8), 8);
                second = _mm256_srai_epi16(odd ? second : _mm256_slli_epi16(second, 8), 8);
                EACH_ROW(i) {
                    const __m256i terms =
                        _mm256_set1_epi32(word_at(rows, 2 * (i * pitch + k) + 4 * odd));
                    low[i] = _mm256_add_epi32(low[i], _mm256_madd_epi16(terms, first));
                    high[i] = _mm256_add_epi32(high[i], _mm256_madd_epi16(terms, second));
                    ADDED(low[i], high[i]);
                }
            }
        }
        store_sums(low, high, out, column);
    }
}
#else
static void multiply_pairs(const void *rows, int64_t pitch, const int8_t *panel, sums out) {
    memset(out, 0, sizeof(sums));
    for (int64_t k = 0; k < pitch; k += 4, panel += 4 * PANEL) {
        for (int i = 0; i < ROWS; i++) {
            const int16_t *a = (const int16_t *)rows + i * pitch + k;
            for (int column = 0; column < PANEL; column++) {
                const int8_t *w = panel + 4 * column;
                out[i][column] += a[0] * w[0] + a[1] * w[2] + a[2] * w[1] + a[3] * w[3];
            }
        }
    }
}
#endif

typedef struct job {
    const packed_matmul_integer_args *args;
    int64_t rows, pitch, panels, width;
    uint8_t flip; /* of a signed byte's top bit, which counts it from -128 */
    int32_t zero;
    char *terms;
    int32_t *row_sums;
} job;

/* Pads the rows to whole strips, and their terms to fours. */
static void lay_out_rows(const void *context, int64_t begin, int64_t end) {
    const job j = *(const job *)context;
    const int64_t n = j.args->K;
    memset(j.terms + begin * j.pitch * j.width, 0, (end - begin) * j.pitch * j.width);
    for (int64_t row = begin; row < min64(end, j.rows); row++) {
        const uint8_t *a = (const uint8_t *)j.args->a.data + row * n;
        uint8_t *restrict bytes = (uint8_t *)j.terms + row * j.pitch;
        uint32_t *restrict pairs = (uint32_t *)j.terms + row * j.pitch / 2, total = 0;
        for (int64_t k = 0; k < n; k++)
            total += a[k] ^ j.flip;
        j.row_sums[row] = (int32_t)(total - (uint32_t)n * (uint32_t)j.zero);
        if (j.width == 1) {
            for (int64_t k = 0; k < n; k++)
                bytes[k] = a[k] ^ j.flip;
            continue;
        }
        for (int64_t k = 0; k < n / 4; k++) {
            const uint32_t four = (uint32_t)word_at(a, 4 * k) ^ j.flip * 0x01010101u;
            pairs[2 * k] = four & 0x00ff00ff, pairs[2 * k + 1] = four >> 8 & 0x00ff00ff;
        }
        for (int64_t k = n / 4 * 4; k < n; k++)
            pairs[k / 4 * 2 + k % 2] |= (uint32_t)(a[k] ^ j.flip) << (k & 2) * 8;
    }
}

static void multiply_blocks(const void *context, int64_t begin, int64_t end) {
    const job j = *(const job *)context;
    const packed_matmul_integer_args *args = j.args;
    multiplier *multiply = j.width == 1 ? on_bytes(true) : multiply_pairs;
    for (int64_t item = begin; item < end; item++) {
        const int64_t first = item % j.panels * PANEL, n = min64(PANEL, args->N - first);
        const int64_t top = item / j.panels * BLOCK_ROWS, bottom = min64(top + BLOCK_ROWS, j.rows);
        const int32_t *zeros = args->zeros.data + first, *totals = args->totals.data + first;
        for (int64_t row = top; row < bottom; row += ROWS) {
            _Alignas(64) sums s;
            multiply(j.terms + row * j.pitch * j.width, j.pitch,
                     args->packed.data + first * j.pitch, s);
            for (int64_t i = 0; i < min64(ROWS, bottom - row); i++) {
                int32_t *restrict y = args->y.data + (row + i) * args->N + first;
                const int32_t own = j.row_sums[row + i];
                for (int64_t k = 0; k < n; k++)
                    y[k] = s[i][k] - j.zero * totals[k] - zeros[k] * own;
            }
        }
    }
}

static int packed_matmul_integer_kernel(const opreg_call *call,
                                        const packed_matmul_integer_args *args) {
    job j = {args,
             args->a.size / args->K,
             ceil_div(args->K, 4) * 4,
             ceil_div(args->N, PANEL),
             on_bytes(*args->peak.data <= 64) ? 1 : 2,
             args->a.dtype == OPREG_INT8 ? 0x80 : 0,
             .zero = 0};
    const int64_t padded = ceil_div(j.rows, ROWS) * ROWS;
    j.zero = (args->a_zero.data ? *args->a_zero.data : 0) + j.flip;
    j.terms = opreg_scratch(call, padded * j.pitch, j.width);
    j.row_sums = opreg_scratch(call, j.rows, sizeof *j.row_sums);
    if (!j.terms || !j.row_sums)
        return OPREG_NO_MEMORY;
    opreg_parallel_for(call, padded, 4 * j.pitch, lay_out_rows, &j);
    opreg_parallel_for(call, ceil_div(j.rows, BLOCK_ROWS) * j.panels,
                       min64(padded, BLOCK_ROWS) * (j.pitch + 8) * 16, multiply_blocks, &j);
    return OPREG_OK;
}
