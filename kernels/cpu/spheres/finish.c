// Turns a row's samples into pixels: occlusion, fog, the translucent spheres and the background.
#include "kernels/core/vectors.h"
#include "kernels/cpu/spheres/stages.h"

#include "kernels/core/lanes_scalar.h"

#include "kernels/core/shade.h"

// Some pixels of a row. Their place is counted from the widened window's corner.
typedef struct {
    const SphereJob *job;
    int32_t left, row;
    float red[LIGHT_COLUMNS], green[LIGHT_COLUMNS], blue[LIGHT_COLUMNS], alpha[LIGHT_COLUMNS];
    uint32_t levels[LIGHT_COLUMNS];
} LitPixels;

SHARED_INLINE SampleSum sum_of_pixel(const LitPixels *pixels, int i) {
    return (SampleSum){{pixels->red[i], pixels->green[i], pixels->blue[i]}, pixels->alpha[i]};
}

SHARED_INLINE void set_pixel(LitPixels *pixels, int i, SampleSum sum) {
    pixels->red[i] = sum.color.x;
    pixels->green[i] = sum.color.y;
    pixels->blue[i] = sum.color.z;
    pixels->alpha[i] = sum.alpha;
}

// One sample of each of the pixels. One that sees nothing is lit like the others, at a depth of 0.
typedef struct {
    float normal_x[LIGHT_COLUMNS], normal_y[LIGHT_COLUMNS], along[LIGHT_COLUMNS];
    float depth[LIGHT_COLUMNS], inverse[LIGHT_COLUMNS];
} TapOrigins;

SHARED_INLINE TapOrigin origin_of_pixel(const TapOrigins *origins, int i) {
    return (TapOrigin){origins->normal_x[i], origins->normal_y[i], origins->along[i],
                       origins->depth[i], origins->inverse[i]};
}

// False where none of the samples sees anything.
SHARED_INLINE bool find_origins(const LitPixels *pixels, int sample, const float *restrict depths,
                                const uint32_t *restrict normals, TapOrigins *restrict origins) {
    int is_hit = 0;
    for (int i = 0; i < LIGHT_COLUMNS; i++)
        is_hit |= depths[i] < INFINITY;
    if (!is_hit)
        return false;
    const SphereJob *job = pixels->job;
    const SphereView view = *job->frame->spheres;
    const float x = sample_x(&job->frame->canvas, job->widened.left + pixels->left, sample);
    const float y = sample_y(&job->frame->canvas, job->widened.top + pixels->row, sample);
    for (int i = 0; i < LIGHT_COLUMNS; i++) {
        origins->depth[i] = depths[i] < INFINITY ? depths[i] : 0;
        const TapOrigin origin =
            tap_origin(&view, x + (float)i, y, origins->depth[i], normal_unpack(normals[i]));
        origins->normal_x[i] = origin.normal_x;
        origins->normal_y[i] = origin.normal_y;
        origins->along[i] = origin.normal_along_ray;
        origins->inverse[i] = origin.inverse_scale;
    }
    return true;
}

SHARED_INLINE void add_taps(const LitPixels *pixels, int sample, const float *restrict depths,
                            const TapOrigins *restrict origins, float *restrict sums) {
    const SphereJob *job = pixels->job;
    const int spiral = spiral_of_row(&job->taps, job->widened.top + pixels->row);
    for (int number = 0; number < TAPS_PER_SAMPLE; number++) {
        const OcclusionTap tap = occlusion_tap(&job->taps, spiral, sample, number);
        const float *others = depths + tap.rows * (ptrdiff_t)job->stride + tap.columns;
        for (int i = 0; i < LIGHT_COLUMNS; i++)
            sums[i] = tap_add(sums[i], origin_of_pixel(origins, i), tap, others[i]);
    }
}

// Pass `is_down` as a constant.
SHARED_INLINE void blur_tap_sums(const SphereJob *job, bool is_down, const float *restrict depths,
                                 const float *restrict stored, const TapOrigins *restrict origins,
                                 float *restrict sums) {
    const float inverse_gap = job->taps.inverse_blur_gap;
    float weights[LIGHT_COLUMNS] = {0};
    for (int32_t step = -job->taps.blur_reach; step <= job->taps.blur_reach; step++) {
        const ptrdiff_t offset = is_down ? step * (ptrdiff_t)job->stride : step;
        for (int i = 0; i < LIGHT_COLUMNS; i++) {
            const BlurSum sum = blur_add(
                (BlurSum){sums[i], weights[i]}, origin_of_pixel(origins, i), inverse_gap,
                is_down ? 0 : step, is_down ? step : 0, depths[offset + i], stored[offset + i]);
            sums[i] = sum.weighted;
            weights[i] = sum.weight;
        }
    }
    for (int i = 0; i < LIGHT_COLUMNS; i++)
        sums[i] = blur_mean((BlurSum){sums[i], weights[i]});
}

// Sums the taps of a whole row, and stores them blurred across.
SHARED_INLINE void store_tap_sums(LitPixels *pixels) {
    const SphereJob *job = pixels->job;
    const int32_t left = job->taps.reach, blur = job->taps.blur_reach;
    const int32_t right = left + ROUND_UP(job->window.right - job->window.left, LIGHT_COLUMNS);
    float row_sums[MOST_SPHERE_WINDOW_SIDE + 2 * LIGHT_COLUMNS];
    TapOrigins origins;
    for (int sample = 0; sample < PIXEL_SAMPLES; sample++) {
        const size_t start = sample_index(job, sample, 0, pixels->row);
        const float *depths = job->depths + start;
        const uint32_t *normals = job->words + start;
        for (int32_t at = left - blur; at < right + blur; at += LIGHT_COLUMNS) {
            float sums[LIGHT_COLUMNS] = {0};
            pixels->left = at;
            if (find_origins(pixels, sample, depths + at, normals + at, &origins))
                add_taps(pixels, sample, depths + at, &origins, sums);
            memcpy(row_sums + at, sums, sizeof sums);
        }
        for (int32_t at = left; at < right; at += LIGHT_COLUMNS) {
            float sums[LIGHT_COLUMNS] = {0};
            pixels->left = at;
            if (find_origins(pixels, sample, depths + at, normals + at, &origins))
                blur_tap_sums(job, false, depths + at, row_sums + at, &origins, sums);
            memcpy(job->tap_sums + start + at, sums, sizeof sums);
        }
    }
}
VECTOR_VARIANTS(STORE_TAP_SUMS, store_tap_sums);

SHARED_INLINE void add_samples(LitPixels *restrict pixels, int sample, size_t first,
                               const float *restrict depths, const uint32_t *restrict lits) {
    const SphereJob *job = pixels->job;
    const SphereView view = *job->frame->spheres;
    TapOrigins origins;
    if (!find_origins(pixels, sample, depths, job->words + first, &origins))
        return;
    float sums[LIGHT_COLUMNS] = {0};
    if (job->tap_sums)
        blur_tap_sums(job, true, depths, job->tap_sums + first, &origins, sums);
    else if (job->taps.reach > 0)
        add_taps(pixels, sample, depths, &origins, sums);
    for (int i = 0; i < LIGHT_COLUMNS; i++)
        set_pixel(pixels, i,
                  samples_add(sum_of_pixel(pixels, i), &view, lit_unpack(lits[i]),
                              light_unoccluded(&view, sums[i]), origins.depth[i],
                              depths[i] < INFINITY ? 1 : 0));
}

SHARED_INLINE void round_pixels(LitPixels *restrict pixels, Pixels background, bool has_alpha) {
    for (int i = 0; i < LIGHT_COLUMNS; i++) {
        const Color color = {pixels->red[i], pixels->green[i], pixels->blue[i], pixels->alpha[i]};
        const Levels levels = pixels_finish(pixels_of_color(color), background, has_alpha);
        pixels->levels[i] = (uint32_t)(int32_t)levels.red | (uint32_t)(int32_t)levels.green << 8 |
                            (uint32_t)(int32_t)levels.blue << 16 |
                            (uint32_t)(int32_t)levels.alpha << 24;
    }
}

SHARED_INLINE void light_pixels(LitPixels *restrict pixels) {
    const SphereJob *job = pixels->job;
    for (int i = 0; i < LIGHT_COLUMNS; i++)
        set_pixel(pixels, i, samples_none());
    for (int sample = 0; sample < PIXEL_SAMPLES; sample++) {
        const size_t first = sample_index(job, sample, pixels->left, pixels->row);
        add_samples(pixels, sample, first, job->depths + first, job->lits + first);
    }
    for (int i = 0; job->translucent && i < LIGHT_COLUMNS; i++) {
        const size_t stride = job->stride;
        const float *front = job->translucent + 4 * (size_t)pixels->row * stride + pixels->left + i;
        set_pixel(pixels, i,
                  samples_over(
                      (SampleSum){{front[0], front[stride], front[2 * stride]}, front[3 * stride]},
                      sum_of_pixel(pixels, i)));
    }
    const Pixels background =
        pixels_of_color(background_of_row(&job->frame->canvas, job->widened.top + pixels->row));
    if (job->pixels.channels == 4)
        round_pixels(pixels, background, true);
    else
        round_pixels(pixels, background, false);
}
VECTOR_VARIANTS(LIGHT_PIXELS, light_pixels);

void spheres_tap_row(void *context, size_t row, unsigned worker) {
    (void)worker;
    const SphereJob *job = context;
    LitPixels pixels = {job, .row = job->taps.reach - job->taps.blur_reach + (int32_t)row};
    STORE_TAP_SUMS[vectors_widest()](&pixels);
}

void spheres_finish_row(void *context, size_t row, unsigned worker) {
    (void)worker;
    const SphereJob *job = context;
    const int32_t width = job->window.right - job->window.left, reach = job->taps.reach;
    const uint32_t channels = job->pixels.channels;
    uint8_t *pixel = image_row(&job->pixels, (uint32_t)row);
    LitPixels pixels = {job, .row = reach + (int32_t)row};
    for (int32_t left = 0; left < width; left += LIGHT_COLUMNS) {
        pixels.left = reach + left;
        LIGHT_PIXELS[vectors_widest()](&pixels);
        for (int32_t i = 0; i < MIN_OF(width - left, LIGHT_COLUMNS); i++, pixel += channels) {
            const uint32_t levels = pixels.levels[i];
            pixel[channels - 1] =
                (uint8_t)(levels >> 24); // blue replaces it where there is no alpha
            pixel[0] = (uint8_t)levels;
            pixel[1] = (uint8_t)(levels >> 8);
            pixel[2] = (uint8_t)(levels >> 16);
        }
    }
}
