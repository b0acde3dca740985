// Functions whose every bit is the same on every machine, which the C library does not promise.
//
// They use only IEEE arithmetic, and are good to about 14 digits. Those that formulas call have no
// branches, so that loops over them are vectorised.
#pragma once

#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "kernels/core/api.h"

// Adding this to a number below 2^51 leaves the nearest integer in the sum's low bits.
#define ROUNDING_SHIFT 0x1.8p52
// ln 2 in two parts, of which the first has trailing zeros so that its multiples are exact.
#define LN2_HIGH 0x1.62e42feep-1
#define LN2_LOW 0x1.a39ef35793c76p-33

SHARED_INLINE uint64_t bits_of_double(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

SHARED_INLINE double double_of_bits(uint64_t bits) {
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

// Every bit of the result depends on every bit of `word`. The constants are MurmurHash3's.
SHARED_INLINE uint32_t hash_word(uint32_t word) {
    word = (word ^ word >> 16) * 0x85EBCA6BU;
    word = (word ^ word >> 13) * 0xC2B2AE35U;
    return word ^ word >> 16;
}

// The finaliser of SplitMix64 (Steele, Lea and Flood): the same for 64 bits, and one to one.
SHARED_INLINE uint64_t scramble(uint64_t bits) {
    bits += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

// A place in part `index` of `parts` equal parts of [0, total), with `length` places left in that
// part. Evenly spaced places would fall into step with data that repeats. A part must be at least
// `length` long, and `total` times `parts` must fit in 64 bits.
SHARED_INLINE uint64_t sample_place(uint64_t total, uint64_t parts, uint64_t index,
                                    uint64_t length) {
    const uint64_t first = total * index / parts, end = total * (index + 1) / parts;
    return first + scramble(index) % (end - first - length + 1);
}

SHARED_INLINE uint32_t hash_cell(uint32_t salt, uint32_t column, uint32_t row) {
    return hash_word(salt + column * 0x9E3779B1U + row * 0x7FEB352DU);
}

// The low 16 bits of a hash, as a number from -1 to 1.
SHARED_INLINE float hash_to_signed(uint32_t hash) {
    return ((float)(int32_t)(hash & 0xFFFF) - 32767.5F) * (1 / 32768.0F);
}

SHARED_INLINE double polynomial(double x, const double *coefficients, int count) {
    double sum = coefficients[count - 1];
    UNROLL(16)
    for (int i = count - 2; i >= 0; i--)
        sum = sum * x + coefficients[i];
    return sum;
}

// sin(x + half_turns * pi), where half_turns is 0 or 1/2. NaN where x is too large to have a phase.
SHARED_INLINE double shifted_sine(double x, double half_turns) {
    const double SERIES[] = {
        1.0,
        -1.0 / 6,
        1.0 / 120,
        -1.0 / 5040,
        1.0 / 362880,
        -1.0 / 39916800,
        1.0 / 6227020800.0,
        -1.0 / 1307674368000.0,
        1.0 / 355687428096000.0,
        -1.0 / 121645100408832000.0,
        1.0 / 51090942171709440000.0,
    };
    const double shifted = (x * M_1_PI + half_turns) + ROUNDING_SHIFT;
    const double multiple = (shifted - ROUNDING_SHIFT) - half_turns;
    // pi in three parts, like ln 2.
    const double rest = ((x - multiple * 0x1.921fb54p+1) - multiple * 0x1.10b461p-29) -
                        multiple * 0x1.a62633145c06ep-57;
    const double sine = rest * polynomial(rest * rest, SERIES, COUNT_OF(SERIES));
    const double value = double_of_bits(bits_of_double(sine) ^ bits_of_double(shifted) << 63);
    return fabs(x) < 0x1p50 ? value : (double)NAN;
}

SHARED_INLINE double portable_sin(double x) {
    return shifted_sine(x, 0);
}

SHARED_INLINE double portable_cos(double x) {
    return shifted_sine(x, 0.5);
}

SHARED_INLINE double portable_tan(double x) {
    return portable_sin(x) / portable_cos(x);
}

// Results too small for a normal double are 0.
SHARED_INLINE double portable_exp(double x) {
    const double SERIES[] = {1.0,
                             1.0,
                             1.0 / 2,
                             1.0 / 6,
                             1.0 / 24,
                             1.0 / 120,
                             1.0 / 720,
                             1.0 / 5040,
                             1.0 / 40320,
                             1.0 / 362880,
                             1.0 / 3628800,
                             1.0 / 39916800,
                             1.0 / 479001600,
                             1.0 / 6227020800.0};
    const double shifted = x * M_LOG2E + ROUNDING_SHIFT, twos = shifted - ROUNDING_SHIFT;
    const double rest = (x - twos * LN2_HIGH) - twos * LN2_LOW;
    const double scale = double_of_bits((bits_of_double(shifted) + 1023) << 52);
    const double value = polynomial(rest, SERIES, COUNT_OF(SERIES)) * scale;
    const double floored = x < -708 ? 0 : value;
    return x > 709 ? (double)INFINITY : floored;
}

// x + x^3/3 + x^5/5 + ..., which is atanh with `square` x^2, and atan with -x^2. For |x| < 0.2.
SHARED_INLINE double odd_series(double x, double square) {
    const double SERIES[] = {1.0,      1.0 / 3,  1.0 / 5,  1.0 / 7,  1.0 / 9, 1.0 / 11,
                             1.0 / 13, 1.0 / 15, 1.0 / 17, 1.0 / 19, 1.0 / 21};
    return x * polynomial(square, SERIES, COUNT_OF(SERIES));
}

// Arguments too small for a normal double count as 0.
SHARED_INLINE double portable_log(double x) {
    // x is 2^twos times a fraction between the square roots of 1/2 and 2.
    const uint64_t one = bits_of_double(1);
    const uint64_t exponent = (bits_of_double(x) + (one - bits_of_double(M_SQRT1_2))) >> 52;
    const double fraction = double_of_bits(bits_of_double(x) - (exponent << 52) + one);
    const double twos =
        double_of_bits(bits_of_double(ROUNDING_SHIFT) + exponent) - (ROUNDING_SHIFT + 1023);
    const double ratio = (fraction - 1) / (fraction + 1);
    const double value = twos * LN2_HIGH + (2 * odd_series(ratio, ratio * ratio) + twos * LN2_LOW);
    const double capped = x <= DBL_MAX ? value : x;
    const double floored = x < DBL_MIN ? -(double)INFINITY : capped;
    return x < 0 ? (double)NAN : floored;
}

// The whole number that `value` misses by less than a share of its size, or else `value`.
SHARED_INLINE double snap_to_whole(double value, double share) {
    const double whole = (value + ROUNDING_SHIFT) - ROUNDING_SHIFT;
    return fabs(value - whole) < fabs(value) * share ? whole : value;
}

// Exact for the powers of ten.
SHARED_INLINE double portable_log10(double x) {
    return snap_to_whole(portable_log(x) * M_LOG10E, 0x1p-51);
}

SHARED_INLINE double portable_pow(double base, double power) {
    const double size = portable_exp(power * portable_log(fabs(base)));
    const double half = 0.5 * power;
    const double signed_size = floor(half) == half ? size : -size;
    const double of_negative = floor(power) == power ? signed_size : (double)NAN;
    const double value = base < 0 ? of_negative : size;
    // Whole numbers stay whole, so that floor(2^i) and the like are right.
    const double snapped = snap_to_whole(value, 0x1p-46);
    return power == 0 ? 1 : snapped;
}

SHARED_INLINE double portable_atan2(double y, double x) {
    const double across = fabs(x), up = fabs(y);
    const double longer = across > up ? across : up, shorter = across > up ? up : across;
    double slope = shorter / (longer == 0 ? 1 : longer);
    // Halving the angle twice brings its tangent within the series' reach.
    slope /= 1 + sqrt(1 + slope * slope);
    slope /= 1 + sqrt(1 + slope * slope);
    const double octant = 4 * odd_series(slope, -slope * slope);
    const double quadrant = up > across ? M_PI_2 - octant : octant;
    return copysign(x < 0 ? M_PI - quadrant : quadrant, y);
}

// Fused operations find the rounding errors of the squares, and one Newton step removes them.
SHARED_INLINE double portable_hypot(double x, double y) {
    const bool is_wide = fabs(x) > fabs(y);
    const double longer = fabs(is_wide ? x : y), shorter = fabs(is_wide ? y : x);
    if (!(longer <= DBL_MAX && shorter > longer * 0x1p-54))
        return longer + shorter;
    const double upscale = longer < 0x1p-400 ? 0x1p600 : 1;
    const double scale = longer > 0x1p400 ? 0x1p-600 : upscale; // keeps the squares in range
    const double a = longer * scale, b = shorter * scale, root = sqrt(fma(a, a, b * b));
    const double excess =
        fma(-b, b, root * root - a * a) + fma(root, root, -(root * root)) - fma(a, a, -(a * a));
    return (root - excess / (2 * root)) / scale;
}

SHARED_INLINE double noise_corner(uint32_t salt, double column, double row, double dx, double dy) {
    const uint32_t hash = hash_cell(salt, (uint32_t)bits_of_double(column + ROUNDING_SHIFT),
                                    (uint32_t)bits_of_double(row + ROUNDING_SHIFT));
    return (double)hash_to_signed(hash) * dx + (double)hash_to_signed(hash >> 16) * dy;
}

SHARED_INLINE double noise_blend(double from, double to, double share) {
    return from + (to - from) * (share * share * share * (share * (share * 6 - 15) + 10));
}

// Gradient noise: smooth hills about one unit wide, between -1 and 1.
SHARED_INLINE double portable_noise(uint32_t salt, double x, double y) {
    const double column = floor(x), row = floor(y), dx = x - column, dy = y - row;
    const double below = noise_blend(noise_corner(salt, column, row, dx, dy),
                                     noise_corner(salt, column + 1, row, dx - 1, dy), dx);
    const double above = noise_blend(noise_corner(salt, column, row + 1, dx, dy - 1),
                                     noise_corner(salt, column + 1, row + 1, dx - 1, dy - 1), dx);
    return noise_blend(below, above, dy);
}

// Seeds 0 and 1 are one, as they are to rand().
SHARED_INLINE uint32_t salt_of_seed(uint32_t seed) {
    return hash_word(seed ? seed : 1);
}
