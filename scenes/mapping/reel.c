#include "scenes/mapping/reel.h"

#include <stdlib.h>
#include <string.h>

#include "kernels/core/memory.h"
#include "scenes/mapping/order.h"

Cel *cel_retain(Cel *cel) {
    cel->users++;
    return cel;
}

void cel_release(Cel *cel) {
    if (!cel || --cel->users > 0)
        return;
    if (cel->ordered)
        cel->ordered->close(cel->ordered);
    cel->table->close(cel->table);
    free(cel);
}

Reel *reel_retain(Reel *reel) {
    reel->users++;
    return reel;
}

void reel_release(Reel *reel) {
    if (!reel || --reel->users > 0)
        return;
    for (size_t i = 0; i < reel->track_count; i++) {
        cel_release(reel->tracks[i].cel);
        free(reel->tracks[i].wanted);
    }
    document_close(reel->document);
    free(reel);
}

static void update_length(Reel *reel) {
    reel->length = MAX_OF(reel->document->frames, 1);
    for (size_t i = 0; reel->document->frames == 0 && i < reel->track_count; i++)
        reel->length = MAX_OF(reel->length, reel->tracks[i].length);
}

Reel *reel_open(Document *document, const FilmRequest *request, Error *error) {
    Reel *reel = memory_zeroed(1, sizeof *reel + document->layer_count * sizeof(Track), error);
    if (!reel) {
        document_close(document);
        return NULL;
    }
    reel->users = 1;
    reel->request = request;
    reel->document = document;
    reel->settings = document->settings;
    settings_overlay(&reel->settings, request->overrides);
    reel->track_count = document->layer_count;
    for (size_t i = 0; i < reel->track_count; i++) {
        const DocumentLayer *layer = &document->layers[i];
        reel->tracks[i].series = layer->series;
        reel->tracks[i].length = layer->timing == LAYER_STILL ? 1 : UNKNOWN_LENGTH;
    }
    update_length(reel);
    return reel;
}

static bool track_pass(Track *track, uint64_t frame, Error *error) {
    Series *series = track->series;
    if (series->seek && !series->seek(series, frame, error))
        return false;
    if (series->frames < frame)
        track->length = series->frames;
    return true;
}

// Finding that the series ends before `frame` leaves the cel alone.
static bool track_load(Track *track, uint64_t frame, Error *error) {
    if (frame >= track->length || (track->cel && track->cel_frame == frame))
        return true;
    Table *table = NULL;
    if (!track->series->read(track->series, frame, track->wanted, &table, error))
        return false;
    if (!table) {
        track->length = track->series->frames;
        return true;
    }
    Cel *cel = memory_zeroed(1, sizeof *cel, error);
    if (!cel) {
        table->close(table);
        return false;
    }
    cel->users = 1;
    cel->table = table;
    cel_release(track->cel);
    track->cel = cel;
    track->cel_frame = frame;
    return true;
}

static bool guess_coordinates(const Reel *reel, Track *track, Guess *guess, Error *error) {
    const Coordinates *candidates = &track->binding.coordinates;
    if (!reel->document->is_scene && memcmp(guess->candidates.candidates, candidates->candidates,
                                            sizeof candidates->candidates) == 0)
        return true;
    *guess = (Guess){*candidates, *candidates};
    return track_load(track, 0, error) &&
           coordinates_from_rows(track->series, track->cel ? track->cel->table : NULL,
                                 reel->request->read.reporter, &guess->chosen, error);
}

static bool track_bind(const Reel *reel, Track *track, const Coordinates *chosen, Error *error) {
    if (!binding_make(&track->binding, reel->document,
                      &reel->document->layers[track - reel->tracks], reel->request->overrides,
                      chosen, error))
        return false;
    binding_mark_wanted(&track->binding, track->wanted);
    return true;
}

bool reel_bind(Reel *reel, Guess *guess, Error *error) {
    for (size_t i = 0; !reel->is_bound && i < reel->track_count; i++) {
        Track *track = &reel->tracks[i];
        track->wanted = memory_zeroed(track->series->schema.column_count, sizeof(bool), error);
        if (!track->wanted || !track_bind(reel, track, NULL, error))
            return false;
        if (track->binding.coordinates.candidate_count > 0 &&
            !(guess_coordinates(reel, track, guess, error) &&
              track_bind(reel, track, &guess->chosen, error)))
            return false;
    }
    reel->is_bound = true;
    return true;
}

bool reel_pass(Reel *reel, uint64_t frame, Error *error) {
    for (size_t i = 0; reel->length == UNKNOWN_LENGTH && i < reel->track_count; i++) {
        if (reel->tracks[i].length == UNKNOWN_LENGTH && !track_pass(&reel->tracks[i], frame, error))
            return false;
    }
    update_length(reel);
    return true;
}

bool reel_load(Reel *reel, uint64_t frame, Error *error) {
    for (size_t i = 0; i < reel->track_count; i++) {
        Track *track = &reel->tracks[i];
        const Coordinates chosen = track->binding.coordinates;
        // The first table may show that a column of numbers is really text.
        const bool rebinds = !track->cel && !track->binding.is_authored;
        if (!track_load(track, frame, error) ||
            (rebinds && !track_bind(reel, track, &chosen, error)))
            return false;
    }
    update_length(reel);
    uint64_t circles = 0;
    for (size_t i = 0; frame < reel->length && i < reel->track_count; i++) {
        Track *track = &reel->tracks[i];
        // A layer that has ended goes on showing its last frame.
        if (frame >= track->length && !track_load(track, track->length - 1, error))
            return false;
        circles += track->cel ? MIN_OF(track->cel->table->rows, FRAME_MAX_CIRCLES + 1) : 0;
    }
    if (circles > FRAME_MAX_CIRCLES)
        return error_set(error, "%s: a frame has more circles than the limit of 4 billion",
                         reel->document->name);
    return true;
}

const Table *reel_ordered_table(Reel *reel, Track *track, Error *error) {
    Cel *cel = track->cel;
    if (!cel->is_ordered && !order_rows(&track->binding, cel->table, reel->settings.seed,
                                        reel->request->read.pool, &cel->ordered, error))
        return NULL;
    cel->is_ordered = true;
    return cel->ordered ? cel->ordered : cel->table;
}
