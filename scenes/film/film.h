// The inputs of one command as a sequence of frames, ready to draw. A still is a film of one frame.
#pragma once

#include "scenes/film/input_sequence.h"
#include "scenes/film/prepared_frame.h"

typedef struct Film Film;

#define RANGE_OPEN_END UINT64_MAX

#define USUAL_FPS 30.0 // where neither an option nor a scene gives one

typedef struct {
    uint64_t first, end, step; // `end` is excluded
} FrameRange;

// Opens the inputs, and measures what must be the same in all frames. What the request points to
// must outlive the film.
Film *film_open(const FilmRequest *request, Error *error) MUST_CHECK;
// Close its frames first. Accepts NULL.
void film_close(Film *film);

// UNKNOWN_FRAMES where only reading to the end would tell.
uint64_t film_known_length(const Film *film);

// Finds the length, passing over the frames if it must. Fails for a pipe.
bool film_count_frames(Film *film, uint64_t *frames, Error *error) MUST_CHECK;

// Frame `index`, or NULL in `frame` where the film is shorter. One thread calls this at a time,
// with rising indices; frames in between are skipped as cheaply as their format allows.
bool film_read(Film *film, uint64_t index, PreparedFrame **frame, Error *error) MUST_CHECK;

// Counts the skipped rows of a frame that was not measured. Any thread may call it.
bool film_check_rows(Film *film, PreparedFrame *frame, Pool *pool, Error *error) MUST_CHECK;

// Both of those, its overlay and frame_prepare(): for a caller that takes one frame at a time.
bool film_take(Film *film, uint64_t index, PreparedFrame **frame, Error *error) MUST_CHECK;

// What `circler info` reports of a film.
typedef struct {
    const FilmRequest *request;
    uint64_t frames;
    FilmStatistics totals;    // the counts and bounds of the frames that were asked for
    OpenDocument *document;   // the first
    ResolvedPicture *picture; // of that document
} FilmDescription;

// Measures these frames of a newly opened film. With `may_shorten`, only the first is measured
// where computing all would take long. Free the description before the film, even on failure.
bool film_describe(Film *film, FrameRange range, bool may_shorten, FilmDescription *description,
                   Error *error) MUST_CHECK;
void film_description_free(FilmDescription *description);
