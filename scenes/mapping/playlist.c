#include "scenes/mapping/playlist.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "kernels/core/memory.h"

// Sums the sizes of the inputs, and finds whether any is a pipe.
static void measure_inputs(Playlist *playlist) {
    for (size_t i = 0; i < playlist->request->input_count; i++) {
        const char *name = playlist->request->inputs[i];
        struct stat status;
        const bool exists = stat(name, &status) == 0, is_file = exists && S_ISREG(status.st_mode);
        playlist->has_pipe |=
            strcmp(name, "-") == 0 || (exists && !is_file && !S_ISDIR(status.st_mode));
        playlist->input_offsets[i + 1] =
            playlist->input_offsets[i] + (is_file ? (uint64_t)status.st_size : 0);
    }
}

static void pass_on_notice(void *context, NoticeKind kind, const char *message) {
    report_notice(((const Playlist *)context)->request->read.reporter, kind, "%s", message);
}

static uint64_t input_size(const Playlist *playlist) {
    const uint64_t *offset = &playlist->input_offsets[playlist->input_index];
    return offset[1] - offset[0];
}

// A reader counts the bytes of its own input, and the user waits for all of them. Another total is
// that of a layer's file.
static void pass_on_progress(void *context, const char *activity, uint64_t done, uint64_t total) {
    const Playlist *playlist = context;
    if (total > 0 && total == input_size(playlist)) {
        done += playlist->input_offsets[playlist->input_index];
        total = playlist->input_offsets[playlist->request->input_count];
    }
    report_progress(playlist->request->read.reporter, activity, done, total);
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
    InputRequest request = {film->inputs[index], film->overrides, film->read};
    request.read.reporter = &playlist->reporter;
    close_input(playlist);
    playlist->input_index = index;
    if (index > 0)
        report_progress(&playlist->reporter, "reading", 0, input_size(playlist));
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
    *playlist = (Playlist){.request = request,
                           .reporter = {pass_on_notice, pass_on_progress, playlist},
                           .starts_known = 1};
    playlist->input_starts = memory_zeroed(request->input_count + 1, sizeof(uint64_t), error);
    playlist->input_offsets = memory_zeroed(request->input_count + 1, sizeof(uint64_t), error);
    if (!playlist->input_starts || !playlist->input_offsets)
        return false;
    measure_inputs(playlist);
    if (!start_input(playlist, 0, error) || !reel_bind(playlist->reel, &playlist->guess, error))
        return false;
    return playlist->has_pipe || playlist->reel->length == UNKNOWN_LENGTH ||
           look_past_reel(playlist, error);
}

void playlist_close(Playlist *playlist) {
    reel_release(playlist->reel);
    close_input(playlist);
    free(playlist->input_starts);
    free(playlist->input_offsets);
}

uint64_t playlist_length(const Playlist *playlist) {
    const size_t inputs = playlist->request->input_count;
    return playlist->starts_known > inputs ? playlist->input_starts[inputs] : UNKNOWN_LENGTH;
}

// Whether an input is known to end before a frame.
static bool ends_before(Playlist *playlist, size_t index, uint64_t frame) {
    uint64_t *starts = playlist->input_starts;
    if (playlist->starts_known == index + 1 && starts[index] < frame && !playlist->has_pipe &&
        index != playlist->input_index &&
        input_is_one_frame(&(InputRequest){.name = playlist->request->inputs[index],
                                           .read = playlist->request->read}))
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
