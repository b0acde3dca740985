#include "scenes/mapping/shot.h"

#include <stdlib.h>

#include "kernels/core/memory.h"
#include "scenes/mapping/density.h"
#include "scenes/mapping/scramble.h"

const Categories *survey_categories(const Survey *survey, size_t layer) {
    static const Categories NONE = {0};
    return layer < survey->layer_count ? &survey->layers[layer].categories : &NONE;
}

static bool add_layer(Shot *shot, const Survey *survey, size_t index, Error *error) {
    Track *track = &shot->reel->tracks[index];
    if (!track->cel || track->cel->table->rows == 0)
        return true;
    ShotLayer *source = &shot->sources[index];
    source->cel = cel_retain(track->cel);
    const Table *table = reel_ordered_table(shot->reel, track, error);
    const Binding binding = look_settle_layer(&shot->look, shot->reel, survey, index, NULL);
    if (!table || !mapper_open(&source->mapper, &shot->look, &binding, table,
                               survey_categories(survey, index), error))
        return false;
    shot->layers[shot->frame.layer_count] =
        (Layer){frame_circle_count(&shot->frame), table->rows, binding.style.shading, mapper_read,
                &source->mapper};
    shot->frame.layer_count++;
    return true;
}

Shot *shot_open(Reel *reel, const Survey *survey, Error *error) {
    Shot *shot = memory_zeroed(1, sizeof *shot + reel->track_count * sizeof(ShotLayer), error);
    if (!shot)
        return NULL;
    shot->reel = reel_retain(reel);
    shot->look = look_settle(reel, survey);
    shot->layers = memory_zeroed(reel->track_count, sizeof(Layer), error);
    shot->frame = (Frame){.canvas = shot->look.canvas, .layers = shot->layers};
    bool is_made = shot->layers != NULL;
    for (size_t i = 0; is_made && i < reel->track_count; i++)
        is_made = add_layer(shot, survey, i, error);
    if (is_made)
        return shot;
    shot_close(shot);
    return NULL;
}

const Frame *shot_frame(const Shot *shot) {
    return &shot->frame;
}

void shot_close(Shot *shot) {
    if (!shot)
        return;
    for (size_t i = 0; i < shot->reel->track_count; i++) {
        mapper_close(&shot->sources[i].mapper);
        cel_release(shot->sources[i].cel);
    }
    reel_release(shot->reel);
    free(shot->layers);
    free(shot->density);
    free(shot);
}

Style reel_density_style(const Reel *reel, const ColorRange *sampled) {
    Style style = reel->track_count > 0 ? reel->tracks[0].binding.style : reel->settings.style;
    style.color_scale = density_scale(&style);
    if (!style_has(&style, SETTING_COLOR_RANGE))
        style.color_range = *sampled;
    return style;
}

bool shot_set_density(Shot *shot, const ColorRange *sampled, Error *error) {
    const Style style = reel_density_style(shot->reel, sampled);
    shot->frame.density = shot->density = memory_zeroed(1, sizeof *shot->density, error);
    return shot->density && density_map_make(shot->density, &style, error);
}

size_t shot_sample(const Shot *shot, Disc discs[SHOT_SAMPLE]) {
    enum { RUN = 16 }; // a generator jumps slowly
    const uint64_t total = frame_circle_count(&shot->frame);
    const uint64_t runs = MIN_OF(total, SHOT_SAMPLE / RUN);
    size_t kept = 0;
    for (uint64_t run = 0; run < runs; run++) {
        const size_t count = (size_t)MIN_OF(total / runs, RUN);
        Disc read[RUN];
        Color colors[RUN];
        frame_read(&shot->frame, sample_place(total, runs, run, count), count, read, colors);
        for (size_t i = 0; i < count; i++)
            if (read[i].radius > 0)
                discs[kept++] = read[i];
    }
    return kept;
}
