// The inputs of one command as a sequence of frames, ready to draw. A still is a film of one frame.
#pragma once

#include "formats/read/reader.h"
#include "kernels/core/frame.h"
#include "kernels/core/pool.h"

typedef struct Settings Settings; // what a picture should look like: see settings.h

typedef struct {
    const char *const *inputs; // paths, "-" or built-in scenes' names, in frame order
    size_t input_count;
    const Settings *overrides; // from the command line; they win over a scene file's
    ReadOptions read;
} FilmRequest;

typedef struct Film Film;
typedef struct Shot Shot; // one frame and all that it reads from

// Opens the inputs and settles what holds still over all frames. The request must outlive the film.
Film *film_open(const FilmRequest *request, Error *error);
// Close its shots first.
void film_close(Film *film);

// False where only reading to the end would tell.
bool film_known_length(const Film *film, uint64_t *frames);

// Finds the length, passing over the frames if it must. Fails for a pipe.
bool film_count_frames(Film *film, uint64_t *frames, Error *error) MUST_CHECK;

// Frame `index`, or NULL in `shot` where the film is shorter. One thread calls this at a time, with
// rising indices; frames in between are skipped as cheaply as their format allows.
bool film_take(Film *film, uint64_t index, Shot **shot, Error *error) MUST_CHECK;

// Any thread may draw and close a shot while later ones are being taken.
const Frame *shot_frame(const Shot *shot);
void shot_close(Shot *shot);
