// The `add`, `density` and `mean` blends, written once for every back end. Ink is summed in 64-bit
// integers, so neither the order nor the number of circles costs any accuracy.
//
// Include a definition of Lanes first, as for shade.h.
#pragma once

#include "kernels/core/shade.h"

// What a fragment adds to each sum: truncate each value to an integer, which is at most 2^30.
// `density` sums alpha only.
typedef struct {
    Lanes red, green, blue, alpha;
} Ink;

LANES_INLINE Ink ink_of_fragment(Fragment fragment) {
    const Lanes amount = lanes_keep(fragment.reached, fragment.alpha * lanes_all(INK_UNIT));
    const Lanes half = lanes_all(0.5F);
    const Ink ink = {lanes_fma(amount, fragment.red, half), lanes_fma(amount, fragment.green, half),
                     lanes_fma(amount, fragment.blue, half), amount + half};
    return ink;
}

// Finishes `add` pixels from their sums, each converted to the nearest float.
LANES_INLINE Levels added_finish(Ink sums, Pixels background, bool has_alpha) {
    const Lanes unit = lanes_all(1 / INK_UNIT);
    const Pixels pixels = {
        lanes_fma(sums.red, unit, background.red), lanes_fma(sums.green, unit, background.green),
        lanes_fma(sums.blue, unit, background.blue), background.clear - sums.alpha * unit};
    return pixels_round(pixels, has_alpha);
}

// The premultiplied colour of a `density` pixel, to go through pixels_of_color() and
// pixels_finish().
LANES_INLINE Color density_color(const DensityMap *map, uint64_t ink) {
    unsigned level = 0;
    for (unsigned step = DENSITY_LEVELS / 2; step > 0; step /= 2)
        level += map->least_ink[level + step] <= ink ? step : 0;
    const Color color = map->colors[level];
    const float share = ink < map->opaque_ink ? (float)ink / (float)map->opaque_ink : 1.0F;
    const float alpha = color.alpha * share;
    const Color premultiplied = {color.red * alpha, color.green * alpha, color.blue * alpha, alpha};
    return premultiplied;
}

typedef struct {
    uint64_t red, green, blue, alpha;
} InkSums;

LANES_INLINE Color mean_value_color(const ValueMap *map, InkSums sums) {
    const double total = (double)sums.red * map->units[0] + (double)sums.green * map->units[1] +
                         (double)sums.blue * map->units[2];
    const double mean = total / (double)sums.alpha;
    unsigned level = 0;
    for (unsigned step = DENSITY_LEVELS / 2; step > 0; step /= 2)
        level += map->least[level + step] <= mean ? step : 0;
    return map->colors[level];
}

// Like density_color(), for a `mean` pixel.
LANES_INLINE Color mean_color(const DensityMap *map, InkSums sums) {
    const Color none = {0, 0, 0, 0};
    if (sums.alpha == 0)
        return none;
    const float ink = (float)sums.alpha;
    const Color of_colors = {(float)sums.red / ink, (float)sums.green / ink, (float)sums.blue / ink,
                             1};
    const Color color = map->has_values ? mean_value_color(&map->values, sums) : of_colors;
    const float alpha = color.alpha * density_color(map, sums.alpha).alpha;
    const Color premultiplied = {color.red * alpha, color.green * alpha, color.blue * alpha, alpha};
    return premultiplied;
}
