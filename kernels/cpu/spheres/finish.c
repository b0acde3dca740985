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

// A sample that sees nothing is lit like the others, at a depth of 0, and gets no weight.
SHARED_INLINE void add_samples(LitPixels *restrict pixels, int sample, const float *restrict depths,
                               const uint32_t *restrict normals, const uint32_t *restrict lits) {
    const SphereJob *job = pixels->job;
    const SphereView view = *job->frame->spheres;
    const float x = sample_x(&job->frame->canvas, job->widened.left + pixels->left, sample);
    const float y = sample_y(&job->frame->canvas, job->widened.top + pixels->row, sample);
    float normal_x[LIGHT_COLUMNS], normal_y[LIGHT_COLUMNS], along[LIGHT_COLUMNS];
    float own[LIGHT_COLUMNS], inverse[LIGHT_COLUMNS], sums[LIGHT_COLUMNS] = {0};
    for (int i = 0; i < LIGHT_COLUMNS; i++) {
        own[i] = depths[i] < INFINITY ? depths[i] : 0;
        const TapOrigin origin =
            tap_origin(&view, x + (float)i, y, own[i], normal_unpack(normals[i]));
        normal_x[i] = origin.normal_x;
        normal_y[i] = origin.normal_y;
        along[i] = origin.normal_along_ray;
        inverse[i] = origin.inverse_scale;
    }
    for (int number = 0; job->taps.reach > 0 && number < TAPS_PER_SAMPLE; number++) {
        const OcclusionTap tap = job->taps.taps[sample][number];
        const float *others = depths + tap.rows * (ptrdiff_t)job->stride + tap.columns;
        for (int i = 0; i < LIGHT_COLUMNS; i++)
            sums[i] = tap_add(sums[i],
                              (TapOrigin){normal_x[i], normal_y[i], along[i], own[i], inverse[i]},
                              &tap, others[i]);
    }
    for (int i = 0; i < LIGHT_COLUMNS; i++)
        set_pixel(pixels, i,
                  samples_add(sum_of_pixel(pixels, i), &view, lit_unpack(lits[i]),
                              light_unoccluded(&view, sums[i]), own[i],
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
        int is_hit = 0;
        for (int i = 0; i < LIGHT_COLUMNS; i++)
            is_hit |= job->depths[first + (size_t)i] < INFINITY;
        if (is_hit)
            add_samples(pixels, sample, job->depths + first, job->words + first, job->lits + first);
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
