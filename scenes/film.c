#include "scenes/film.h"

#include <inttypes.h>
#include <stdlib.h>

#include "kernels/core/memory.h"
#include "scenes/description.h"
#include "scenes/mapping/density.h"
#include "scenes/mapping/playlist.h"
#include "scenes/mapping/shot.h"

enum { DENSITY_FRAMES = 5 }; // spread over the film, since its first may be unlike the rest

// What holds still.
typedef struct {
    Survey survey;
    ColorRange ink_range;
} Settled;

struct Film {
    FilmRequest request;
    Playlist playlist;
    Settled settled;
    bool is_surveyed;  // over all frames, or over a pipe's first
    bool owes_note;    // that a pipe was settled on its first frame
    bool has_shown;    // a frame with circles has been taken
    Skipped unchecked; // in the frames that no survey saw
};

static bool needs_ink_range(const Reel *reel) {
    if (reel->settings.blend != BLEND_DENSITY)
        return false;
    const Style style = reel_density_style(reel, &(ColorRange){0});
    return !style_has(&style, SETTING_COLOR_RANGE);
}

static bool needs_settling(const Reel *reel) {
    return survey_is_needed(reel) || needs_ink_range(reel);
}

static bool survey_film(Film *film, Survey *survey, Error *error) {
    Playlist *playlist = &film->playlist;
    for (uint64_t frame = 0;; frame++) {
        bool found = false;
        if (!playlist_load(playlist, frame, &found, error) ||
            (found && !survey_add(survey, playlist->reel, frame - playlist->reel_start, error)))
            return frame > 0 && error_prefix(error, "frame %" PRIu64, frame);
        if (!found)
            break;
        if (!survey_needs_later_frames(survey, playlist->reel))
            frame = playlist->reel_start + playlist->reel->length - 1;
        if (playlist->reel->document->is_scene &&
            frame > playlist->reel_start) // readers tell the rest
            report_progress(film->request.read.reporter, "surveying frames", frame, 0);
    }
    survey_finish(survey);
    return true;
}

static bool sample_ink(Reel *reel, const Survey *survey, InkSample *sample, Error *error) {
    Shot *shot = shot_open(reel, survey, error);
    const bool sampled = shot && ink_sample_add(sample, shot_frame(shot), error);
    shot_close(shot);
    return sampled;
}

static bool settle_on_all_frames(Film *film, Error *error) {
    Playlist *playlist = &film->playlist;
    Settled *settled = &film->settled;
    const bool needs_ink = needs_ink_range(playlist->reel);
    const ColorScale scale = reel_density_style(playlist->reel, &settled->ink_range).color_scale;
    if (!survey_film(film, &settled->survey, error))
        return false;
    if (!needs_ink)
        return true;
    const uint64_t length = playlist_length(playlist), count = MIN_OF(length, DENSITY_FRAMES);
    InkSample sample = {0};
    bool sampled = true, found = false;
    for (uint64_t i = 0; sampled && i < count; i++)
        sampled = playlist_load(playlist, i * (length - 1) / MAX_OF(count - 1, 1), &found, error) &&
                  sample_ink(playlist->reel, &settled->survey, &sample, error);
    settled->ink_range = ink_sample_finish(&sample, scale);
    return sampled;
}

// Settles on one frame, which the reel stands at.
static bool settle_on_frame(Reel *reel, uint64_t frame, Settled *settled, Error *error) {
    survey_free(&settled->survey);
    if (!survey_add(&settled->survey, reel, frame, error))
        return false;
    survey_finish(&settled->survey);
    if (!needs_ink_range(reel))
        return true;
    InkSample sample = {0};
    const bool sampled = sample_ink(reel, &settled->survey, &sample, error);
    settled->ink_range =
        ink_sample_finish(&sample, reel_density_style(reel, &settled->ink_range).color_scale);
    return sampled;
}

// Skipped rows get one warning: at once if all have been seen, and otherwise at the end.
static void hand_over_skipped(Film *film) {
    Skipped *found = &film->settled.survey.skipped;
    const uint64_t count = film->unchecked.count + found->count;
    if (film->unchecked.count == 0)
        film->unchecked = *found;
    film->unchecked.count = count;
    if (film->is_surveyed && !film->playlist.has_pipe)
        skipped_report(&film->unchecked, film->request.read.reporter);
}

static bool settle(Film *film, Error *error) {
    Playlist *playlist = &film->playlist;
    film->is_surveyed = needs_settling(playlist->reel);
    if (!film->is_surveyed)
        return true;
    film->owes_note = playlist->has_pipe;
    bool found = false;
    if (playlist->has_pipe ? !playlist_load(playlist, 0, &found, error) ||
                                 !settle_on_frame(playlist->reel, 0, &film->settled, error)
                           : !settle_on_all_frames(film, error))
        return false;
    hand_over_skipped(film);
    return true;
}

Film *film_open(const FilmRequest *request, Error *error) {
    static const Settings NO_OVERRIDES = {0};
    Film *film = memory_zeroed(1, sizeof *film, error);
    if (!film)
        return NULL;
    film->request = *request;
    film->request.overrides = request->overrides ? request->overrides : &NO_OVERRIDES;
    film->settled.survey = survey_empty();
    if (playlist_open(&film->playlist, &film->request, error) && settle(film, error))
        return film;
    film_close(film);
    return NULL;
}

void film_close(Film *film) {
    if (!film)
        return;
    if (!film->request.read.strict)
        skipped_report(&film->unchecked, film->request.read.reporter);
    playlist_close(&film->playlist);
    survey_free(&film->settled.survey);
    free(film);
}

bool film_known_length(const Film *film, uint64_t *frames) {
    const uint64_t length = playlist_length(&film->playlist);
    if (length != UNKNOWN_LENGTH)
        *frames = length;
    return length != UNKNOWN_LENGTH;
}

bool film_count_frames(Film *film, uint64_t *frames, Error *error) {
    if (film_known_length(film, frames))
        return true;
    if (film->playlist.has_pipe)
        return error_set(error,
                         "the frames of a pipe cannot be counted ahead; save them to a file");
    return playlist_pass_to_end(&film->playlist, error) && film_known_length(film, frames);
}

// A first document that left nothing open spared the film its survey, so a later one that does is
// settled on its own first frame. A pipe that began with empty frames is settled on its first rows.
static bool settle_late(Film *film, uint64_t index, Error *error) {
    Playlist *playlist = &film->playlist;
    Reel *reel = playlist->reel;
    const uint64_t frame = index - playlist->reel_start;
    const bool lacks_ink = needs_ink_range(reel) && film->settled.ink_range.count == 0;
    const bool began_empty = playlist->has_pipe && film->settled.survey.rows == 0;
    if (!needs_settling(reel) || (film->is_surveyed && !began_empty && !lacks_ink))
        return true;
    const uint64_t basis = playlist->has_pipe ? frame : 0;
    if (!reel_load(reel, basis, error) || !settle_on_frame(reel, basis, &film->settled, error))
        return false;
    hand_over_skipped(film);
    return reel_load(reel, frame, error);
}

bool film_take(Film *film, uint64_t index, Shot **shot, Error *error) {
    Playlist *playlist = &film->playlist;
    const Reporter *reporter = film->request.read.reporter;
    bool found = false;
    *shot = NULL;
    if (!playlist_load(playlist, index, &found, error))
        return false;
    if (!found)
        return true;
    if (film->owes_note && index > 0 && film->settled.survey.rows > 0 &&
        needs_settling(playlist->reel)) {
        report_notice(
            reporter, NOTICE_NOTE,
            "a pipe is read only once, so the view, colours and radius are settled on its "
            "first frame; `circler info` prints the options that fix them");
        film->owes_note = false;
    }
    const bool was_checked = film->is_surveyed && !playlist->has_pipe;
    if (!settle_late(film, index, error) ||
        (!was_checked && !skipped_add(&film->unchecked, playlist->reel, error)))
        return false;
    Shot *made = shot_open(playlist->reel, &film->settled.survey, error);
    if (!made || (made->frame.canvas.blend == BLEND_DENSITY &&
                  !shot_set_density(made, &film->settled.ink_range, error))) {
        shot_close(made);
        return false;
    }
    if (!film->has_shown && made->frame.layer_count > 0) {
        shot_advise(made, &film->settled.survey, reporter);
        film->has_shown = true;
    }
    *shot = made;
    return true;
}

static bool describe_layers(const Film *film, Description *description, Error *error) {
    const Reel *reel = description->reel;
    const Survey *survey = &film->settled.survey;
    description->look = look_settle(reel, survey);
    description->density = reel_density_style(reel, &film->settled.ink_range);
    description->layers = memory_zeroed(reel->track_count, sizeof *description->layers, error);
    for (size_t i = 0; description->layers && i < reel->track_count; i++) {
        LayerDescription *layer = &description->layers[i];
        layer->binding =
            look_settle_layer(&description->look, reel, survey, i, film->request.read.reporter);
        if (layer->binding.paint == PAINT_CATEGORY &&
            !legend_open(&layer->legend, &layer->binding.style, survey_categories(survey, i),
                         error))
            return false;
    }
    return description->layers != NULL;
}

bool film_describe(Film *film, Description *description, Error *error) {
    Playlist *playlist = &film->playlist;
    *description = (Description){.census = survey_empty()};
    description->census.measures_all = true;
    film->unchecked.count = 0; // the description has them
    bool found = false;
    if (!playlist_load(playlist, 0, &found, error))
        return false;
    description->reel = reel_retain(playlist->reel);
    const Survey *survey = &film->settled.survey;
    const bool has_census = film->is_surveyed && !playlist->has_pipe && !survey->has_scene;
    if (has_census) {
        description->census = *survey;
        description->census.layers = NULL; // they stay the film's
        description->census.layer_count = 0;
    }
    return describe_layers(film, description, error) &&
           (has_census || survey_film(film, &description->census, error)) &&
           film_known_length(film, &description->frames);
}

void description_free(Description *description) {
    for (size_t i = 0; description->layers && i < description->reel->track_count; i++)
        legend_close(&description->layers[i].legend);
    free(description->layers);
    reel_release(description->reel);
    survey_free(&description->census);
}
