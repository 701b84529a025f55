/* The part of <opreg/math.h> that takes or gives an angle. */
#ifndef OPREG_MATH_CIRCULAR_H
#define OPREG_MATH_CIRCULAR_H

#include <opreg/math/quadrant.h>

/* x + x^3 * fit(z), where z = x^2. */
#define OPREG_ODD_SERIES_(x, z, fit) opreg_fused_((x) * (z), OPREG_POLYNOMIAL_(z, fit), x)

#if OPREG_ELEM == OPREG_FLOAT32 || OPREG_FUSES_

/* The sine of r and `quadrant` right angles, with `sign` flipping its sign bit. */
OPREG_INLINE_ elem opreg_sine_(elem r, opreg_word_ quadrant, opreg_word_ sign) {
    /* (sin(r) - r) / r^3 and (cos(r) - 1) / r^2, in r^2. */
#if OPREG_ELEM == OPREG_FLOAT32
    static const elem odd[] = {-0.16666646f, 0.008331673f, -0.00019453635f};
    static const elem even[] = {-0.5f, 0.04166663f, -0.0013886639f, 2.4361332e-05f};
#else
    static const elem odd[] = {-0.16666666666666632,    0.00833333333332249,
                               -0.00019841269829857063, 2.7557313706453e-06,
                               -2.505076011066612e-08,  1.5896899225394621e-10};
    static const elem even[] = {-0.5,
                                0.04166666666666659,
                                -0.0013888888888872347,
                                2.4801587288467246e-05,
                                -2.7557314080579963e-07,
                                2.08756887018837e-09,
                                -1.1357960134256626e-11};
#endif
    const elem z = r * r, sine = OPREG_ODD_SERIES_(r, z, odd);
    const elem cosine = opreg_fused_(z, OPREG_POLYNOMIAL_(z, even), 1);
    sign ^= quadrant >> 1 << (8 * OPREG_ELEM_BYTES - 1);
    return opreg_float_of_(opreg_bits_of_(opreg_blend_(-(quadrant & 1), cosine, sine)) ^ sign);
}

OPREG_INLINE_ elem opreg_sin(elem x) {
    const opreg_angle_ angle = opreg_reduce_angle_(opreg_abs(x));
    return opreg_sine_(angle.rest, angle.quadrant, opreg_sign_bit_(x));
}

OPREG_INLINE_ elem opreg_cos(elem x) {
    const opreg_angle_ angle = opreg_reduce_angle_(opreg_abs(x));
    return opreg_sine_(angle.rest, angle.quadrant + 1, 0);
}

OPREG_INLINE_ elem opreg_tan(elem x) {
#if OPREG_ELEM == OPREG_FLOAT32
    static const elem fit[] = {0.33333415f,  0.13330625f,    0.054271124f, 0.020281408f,
                               0.013223491f, -0.0027040346f, 0.0056513133f};
#else
    static const elem fit[] = {
        0.33333333333332715,    0.13333333333422684,     0.053968253923041366,
        0.021869489691093112,   0.008863218068869604,    0.0035922984665174335,
        0.001454703642111509,   0.0005952830522577853,   0.00022176340693628985,
        0.00013774437829660146, -2.8038727325021135e-05, 9.091592392754132e-05,
        -4.563916865050549e-05, 2.1040540281216774e-05};
#endif
    const opreg_angle_ angle = opreg_reduce_angle_(opreg_abs(x));
    const elem r = angle.rest, t = OPREG_ODD_SERIES_(r, r * r, fit);
    const elem result = opreg_blend_(-(angle.quadrant & 1), -1 / t, t);
    return opreg_float_of_(opreg_bits_of_(result) ^ opreg_sign_bit_(x));
}

#else
/* Near a large multiple of pi / 2, glibc's double forms can lose a third of their digits. The slow
 * long double forms are called from here, or clang would call them for every x. */
#define OPREG_OUT_OF_LINE_ static __attribute__((noinline, unused))
OPREG_OUT_OF_LINE_ double opreg_in_long_double_(long double (*function)(long double), double x) {
    return (double)function(x);
}

OPREG_INLINE_ elem opreg_sin(elem x) {
    return fabs(x) < 0x1p26 ? sin(x) : opreg_in_long_double_(sinl, x);
}
OPREG_INLINE_ elem opreg_cos(elem x) {
    return fabs(x) < 0x1p26 ? cos(x) : opreg_in_long_double_(cosl, x);
}
OPREG_INLINE_ elem opreg_tan(elem x) {
    return fabs(x) < 0x1p26 ? tan(x) : opreg_in_long_double_(tanl, x);
}
#endif

/* The angle, and `count` right angles more. */
OPREG_INLINE_ elem opreg_add_right_angles_(elem count, elem angle) {
    return opreg_fused_(count, OPREG_RIGHT_ANGLE_LOW_,
                        opreg_fused_(count, OPREG_RIGHT_ANGLE_, angle));
}

/* asin(size) up to 1/2. Beyond, where that grows steep, acos(size) / 2. */
OPREG_INLINE_ elem opreg_small_arcsine_(elem size) {
#if OPREG_ELEM == OPREG_FLOAT32
    static const elem fit[] = {0.16666754f, 0.07495253f, 0.04547591f, 0.024152815f, 0.042210512f};
#else
    static const elem fit[] = {0.16666666666665383,  0.07500000000342928,  0.04464285682356523,
                               0.030381959328169346, 0.022371753591976382, 0.017359770130730017,
                               0.01388460762349436,  0.012173222076629579, 0.006511089715812055,
                               0.019573286656186968, -0.01629313997801911, 0.03195834941456745};
#endif
    const bool steep = size > (elem)0.5;
    const elem z = steep ? (1 - size) / 2 : size * size, s = steep ? opreg_sqrt(z) : size;
    return OPREG_ODD_SERIES_(s, z, fit);
}

OPREG_INLINE_ elem opreg_asin(elem x) {
    const elem size = opreg_abs(x), angle = opreg_small_arcsine_(size);
    return opreg_with_sign_(size > (elem)0.5 ? opreg_add_right_angles_(1, -2 * angle) : angle, x);
}

OPREG_INLINE_ elem opreg_acos(elem x) {
    const elem size = opreg_abs(x), angle = opreg_with_sign_(opreg_small_arcsine_(size), x);
    const bool steep = size > (elem)0.5;
    return opreg_add_right_angles_(steep ? 1 - opreg_with_sign_(1, x) : 1,
                                   steep ? 2 * angle : -angle);
}

/* atan(t) for |t| <= 1/2. */
OPREG_INLINE_ elem opreg_small_arctangent_(elem t) {
#if OPREG_ELEM == OPREG_FLOAT32
    static const elem fit[] = {-0.33333236f, 0.19994296f, -0.1417588f, 0.10164247f, -0.051396485f};
#else
    static const elem fit[] = {-0.33333333333332993, 0.1999999999990567,    -0.14285714276591738,
                               0.11111110667893573,  -0.09090896437258972,  0.07692076736018662,
                               -0.06663837750009155, 0.05858472345852026,   -0.0512273652498543,
                               0.04188454086099099,  -0.027464804905734694, 0.010136832650289954};
#endif
    return OPREG_ODD_SERIES_(t, t * t, fit);
}

/* These two measure the angle from the nearest axis or diagonal. */
OPREG_INLINE_ elem opreg_atan(elem x) {
    const elem size = opreg_abs(x);
    const bool flat = size < (elem)0.5, steep = size > 2;
    const elem count = steep ? 1 : flat ? 0 : (elem)0.5;
    const elem t = (steep ? -1 : flat ? size : size - 1) / (steep ? size : flat ? 1 : size + 1);
    return opreg_with_sign_(opreg_add_right_angles_(count, opreg_small_arctangent_(t)), x);
}

OPREG_INLINE_ elem opreg_atan2(elem y, elem x) {
    const elem rise = opreg_abs(y), run = opreg_abs(x), side = opreg_with_sign_(1, x);
    const bool flat = (run - rise > rise) | (rise == 0), steep = rise - run > run;
    /* The sum of two large sides would overflow, and half a small one would round. */
    const elem scale = opreg_select_(run > 1, (elem)0.5, 1);
    const elem above = opreg_select_(flat, rise, opreg_select_(steep, -run, (rise - run) * scale));
    const elem below =
        opreg_select_(flat, run, opreg_select_(steep, rise, rise * scale + run * scale));
    /* Two zeros and two infinities have an angle, though they have no ratio. */
    const elem angle = opreg_small_arctangent_(opreg_select_(rise == run, 0, above / below));
    const elem to_upright = opreg_select_(flat, 1, opreg_select_(steep, 0, (elem)0.5));
    return opreg_with_sign_(opreg_add_right_angles_(1 - side * to_upright, side * angle), y);
}

#endif
