/* A thread's floating-point mode: how it rounds, whether it flushes subnormals, and what traps.
 * <fenv.h> would do, but saves the whole x87 state, which takes longer than a small kernel. */
#ifndef OPREG_FLOAT_MODE_H
#define OPREG_FLOAT_MODE_H

#include <stdint.h>

typedef uint64_t float_mode;

#if defined(__x86_64__)

/* The x87 control word, then MXCSR. Neither has the bits that only record exceptions. */
#define STANDARD_FLOAT_MODE ((float_mode)0x037f << 32 | 0x1f80)

static inline float_mode get_float_mode(void) {
    uint16_t x87;
    uint32_t sse;
    __asm__ volatile("fnstcw %0; stmxcsr %1" : "=m"(x87), "=m"(sse));
    return (float_mode)x87 << 32 | (sse & ~0x3fu);
}

static inline void set_float_mode(float_mode mode) {
    const uint16_t x87 = (uint16_t)(mode >> 32);
    const uint32_t sse = (uint32_t)mode;
    /* An x87 exception that was left pending would trap as soon as it is unmasked. */
    __asm__ volatile("fnclex; fldcw %0; ldmxcsr %1" : : "m"(x87), "m"(sse) : "memory");
}

#elif defined(__aarch64__)

#define STANDARD_FLOAT_MODE ((float_mode)0)

static inline float_mode get_float_mode(void) {
    float_mode mode;
    __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
    return mode;
}

static inline void set_float_mode(float_mode mode) {
    __asm__ volatile("msr fpcr, %0" : : "r"(mode) : "memory");
}

#else

/* Standard C reaches only the rounding. */
#include <fenv.h>

#define STANDARD_FLOAT_MODE ((float_mode)FE_TONEAREST)

static inline float_mode get_float_mode(void) { return (float_mode)fegetround(); }

static inline void set_float_mode(float_mode mode) { fesetround((int)mode); }

#endif

/* Returns the mode that the thread had. Reading it is cheap, but writing stalls the CPU. */
static inline float_mode swap_float_mode(float_mode mode) {
    const float_mode before = get_float_mode();
    if (before != mode)
        set_float_mode(mode);
    return before;
}

#endif
