#include "scenes/mapping/playlist.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "kernels/core/memory.h"
#include "scenes/glance.h"

static bool is_pipe(const char *name) {
    struct stat status;
    return strcmp(name, "-") == 0 ||
           (stat(name, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode));
}

static void close_input(Playlist *playlist) {
    if (playlist->upcoming)
        document_close(playlist->upcoming);
    if (playlist->input)
        input_close(playlist->input);
    playlist->upcoming = NULL;
    playlist->input = NULL;
}

// Closes the input once it has no more.
static bool read_ahead(Playlist *playlist, Error *error) {
    if (playlist->upcoming || !playlist->input)
        return true;
    if (!input_next(playlist->input, &playlist->upcoming, error))
        return false;
    if (!playlist->upcoming)
        close_input(playlist);
    return true;
}

static bool start_upcoming(Playlist *playlist, uint64_t start, Error *error) {
    Reel *reel = reel_open(playlist->upcoming, playlist->request, error);
    playlist->upcoming = NULL;
    if (!reel)
        return false;
    reel_release(playlist->reel);
    playlist->reel = reel;
    playlist->reel_start = start;
    return true;
}

static bool start_input(Playlist *playlist, size_t index, Error *error) {
    const FilmRequest *film = playlist->request;
    const InputRequest request = {film->inputs[index], film->input_format, film->overrides,
                                  film->strict,        film->pool,         film->reporter};
    close_input(playlist);
    playlist->input_index = index;
    playlist->input = input_open(&request, error);
    return playlist->input && read_ahead(playlist, error) &&
           start_upcoming(playlist, playlist->input_starts[index], error);
}

// Call this when the reel's length is known.
static bool look_past_reel(Playlist *playlist, Error *error) {
    if (!read_ahead(playlist, error))
        return false;
    if (!playlist->upcoming && playlist->starts_known == playlist->input_index + 1)
        playlist->input_starts[playlist->starts_known++] =
            playlist->reel_start + playlist->reel->length;
    return true;
}

bool playlist_open(Playlist *playlist, const FilmRequest *request, Error *error) {
    *playlist = (Playlist){.request = request, .starts_known = 1};
    for (size_t i = 0; i < request->input_count; i++)
        playlist->has_pipe = playlist->has_pipe || is_pipe(request->inputs[i]);
    playlist->input_starts = memory_zeroed(request->input_count + 1, sizeof(uint64_t), error);
    if (!playlist->input_starts || !start_input(playlist, 0, error) ||
        !reel_bind(playlist->reel, &playlist->guess, error))
        return false;
    return playlist->has_pipe || playlist->reel->length == UNKNOWN_LENGTH ||
           look_past_reel(playlist, error);
}

void playlist_close(Playlist *playlist) {
    reel_release(playlist->reel);
    close_input(playlist);
    free(playlist->input_starts);
}

uint64_t playlist_length(const Playlist *playlist) {
    const size_t inputs = playlist->request->input_count;
    return playlist->starts_known > inputs ? playlist->input_starts[inputs] : UNKNOWN_LENGTH;
}

// Whether an input is known to end before a frame.
static bool ends_before(Playlist *playlist, size_t index, uint64_t frame) {
    uint64_t *starts = playlist->input_starts;
    if (playlist->starts_known == index + 1 && starts[index] < frame && !playlist->has_pipe &&
        index != playlist->input_index && glance_finds_one_frame(playlist->request->inputs[index]))
        starts[playlist->starts_known++] = starts[index] + 1;
    return playlist->starts_known > index + 1 && starts[index + 1] <= frame;
}

// Goes straight to the last input that is known to start at or before a frame.
static bool jump_toward(Playlist *playlist, uint64_t frame, Error *error) {
    size_t index = frame < playlist->reel_start ? 0 : playlist->input_index;
    while (index + 1 < playlist->request->input_count && ends_before(playlist, index, frame))
        index++;
    return (index == playlist->input_index && frame >= playlist->reel_start) ||
           start_input(playlist, index, error);
}

static bool seek(Playlist *playlist, uint64_t frame, bool loads, Error *error) {
    while (frame < playlist_length(playlist)) {
        if (!jump_toward(playlist, frame, error))
            return false;
        Reel *reel = playlist->reel;
        const uint64_t within = frame - playlist->reel_start;
        // Guessing the columns reads the first frame, to which a pipe could not come back.
        if (loads && playlist->has_pipe && !reel_bind(reel, &playlist->guess, error))
            return false;
        if (!reel_pass(reel, within, error))
            return false;
        if (loads && within < reel->length &&
            !(reel_bind(reel, &playlist->guess, error) && reel_load(reel, within, error)))
            return false;
        if (within < reel->length)
            return true;
        uint64_t skipped = 0;
        if (playlist->input && !playlist->upcoming &&
            !input_skip(playlist->input, within - reel->length, &skipped, error))
            return false;
        if (!look_past_reel(playlist, error) ||
            (playlist->upcoming &&
             !start_upcoming(playlist, playlist->reel_start + reel->length + skipped, error)))
            return false;
    }
    return true;
}

bool playlist_pass_to_end(Playlist *playlist, Error *error) {
    return seek(playlist, UNKNOWN_LENGTH - 1, false, error);
}

bool playlist_load(Playlist *playlist, uint64_t frame, bool *found, Error *error) {
    const bool sought = seek(playlist, frame, true, error);
    *found = frame < playlist_length(playlist);
    return sought;
}
