#include "scenes/film/input_sequence.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "kernels/core/memory.h"

// Sums the sizes of the inputs, and finds whether any is a pipe.
static void measure_inputs(InputSequence *sequence) {
    for (size_t i = 0; i < sequence->request->input_count; i++) {
        const char *name = sequence->request->inputs[i];
        struct stat status;
        const bool exists = stat(name, &status) == 0, is_file = exists && S_ISREG(status.st_mode);
        sequence->has_pipe |=
            strcmp(name, "-") == 0 || (exists && !is_file && !S_ISDIR(status.st_mode));
        sequence->input_offsets[i + 1] =
            sequence->input_offsets[i] + (is_file ? (uint64_t)status.st_size : 0);
    }
}

static void pass_on_notice(void *context, NoticeKind kind, const char *message) {
    report_notice(((const InputSequence *)context)->request->read.reporter, kind, "%s", message);
}

static uint64_t input_size(const InputSequence *sequence) {
    const uint64_t *offset = &sequence->input_offsets[sequence->input_index];
    return offset[1] - offset[0];
}

// A reader counts the bytes of its own input, and the user waits for all of them. Another total is
// that of a layer's file.
static void pass_on_progress(void *context, const char *activity, uint64_t done, uint64_t total) {
    const InputSequence *sequence = context;
    if (total > 0 && total == input_size(sequence)) {
        done += sequence->input_offsets[sequence->input_index];
        total = sequence->input_offsets[sequence->input_count];
    }
    report_progress(sequence->request->read.reporter, activity, done, total);
}

static void close_input(InputSequence *sequence) {
    document_close(sequence->upcoming);
    input_close(sequence->input);
    sequence->upcoming = NULL;
    sequence->input = NULL;
}

// Closes the input once it has no more.
static bool read_ahead(InputSequence *sequence, Error *error) {
    if (sequence->upcoming || !sequence->input)
        return true;
    if (!input_next(sequence->input, &sequence->upcoming, error))
        return false;
    if (!sequence->upcoming)
        close_input(sequence);
    return true;
}

static bool start_upcoming(InputSequence *sequence, uint64_t start, Error *error) {
    OpenDocument *open =
        open_document_make(sequence->upcoming, sequence->request->overrides, error);
    sequence->upcoming = NULL;
    if (!open)
        return false;
    open->formula_setup = (ComputedSetup){.first_frame = start,
                                          .pool = sequence->request->read.pool,
                                          .reporter = sequence->request->read.reporter,
                                          .warnings = &sequence->guesses.formula_warnings};
    open_document_release(sequence->current);
    sequence->current = open;
    sequence->current_start = start;
    return true;
}

static bool start_input(InputSequence *sequence, size_t index, Error *error) {
    const FilmRequest *film = sequence->request;
    InputRequest request = {film->inputs[index], film->overrides, film->read, film->inputs + 1,
                            film->merges ? film->input_count - 1 : 0};
    request.read.reporter = &sequence->reporter;
    request.read.is_merged = request.merged_count > 0;
    close_input(sequence);
    sequence->input_index = index;
    if (index > 0)
        report_progress(&sequence->reporter, "reading", 0, input_size(sequence));
    sequence->input = input_open(&request, error);
    return sequence->input && read_ahead(sequence, error) &&
           start_upcoming(sequence, sequence->input_starts[index], error);
}

// Call this when the current document's length is known.
static bool look_past_current(InputSequence *sequence, Error *error) {
    if (!read_ahead(sequence, error))
        return false;
    if (!sequence->upcoming && sequence->starts_known == sequence->input_index + 1)
        sequence->input_starts[sequence->starts_known++] =
            sequence->current_start + open_document_frames(sequence->current);
    return true;
}

static bool choose_columns(InputSequence *sequence, Error *error) {
    return open_document_choose(sequence->current, &sequence->guesses,
                                sequence->request->read.reporter, error);
}

// Whether a trajectory ends inside its first frame.
static bool lacks_whole_frame(InputRequest request) {
    Error ignored; // reading the input will report any other fault
    request.read.reporter = NULL;
    Document *document = NULL;
    Input *input = input_open(&request, &ignored);
    Series *series = input && input_next(input, &document, &ignored) && !document->is_scene
                         ? document->layers[0].series
                         : NULL;
    const bool lacks = series && series->peek_step && series->seek &&
                       !series->seek(series, 1, &ignored) && series->frames == 0;
    document_close(document);
    input_close(input);
    return lacks;
}

// A simulation that writes a file for each frame may have been stopped in the last one.
static void leave_out_unfinished_input(InputSequence *sequence) {
    const FilmRequest *request = sequence->request;
    const Document *first = sequence->current->document;
    const size_t last = sequence->input_count - 1;
    struct stat status;
    if (last == 0 || request->read.strict || sequence->has_pipe || first->is_scene ||
        !first->layers[0].series->peek_step || stat(request->inputs[last], &status) != 0 ||
        (status.st_size > 0 &&
         !lacks_whole_frame((InputRequest){.name = request->inputs[last], .read = request->read})))
        return;
    report_notice(request->read.reporter, NOTICE_WARNING,
                  "%s holds no whole frame, as from a run that was killed or is still writing, and "
                  "is left out",
                  request->inputs[last]);
    sequence->input_count--;
}

bool sequence_open(InputSequence *sequence, const FilmRequest *request, Error *error) {
    *sequence = (InputSequence){.request = request,
                                .reporter = {pass_on_notice, pass_on_progress, sequence},
                                .starts_known = 1,
                                .input_count = request->merges ? 1 : request->input_count,
                                .last_step = NO_STEP};
    sequence->input_starts = memory_zeroed(request->input_count + 1, sizeof(uint64_t), error);
    sequence->input_offsets = memory_zeroed(request->input_count + 1, sizeof(uint64_t), error);
    if (!sequence->input_starts || !sequence->input_offsets)
        return false;
    measure_inputs(sequence);
    if (!start_input(sequence, 0, error) || !choose_columns(sequence, error))
        return false;
    leave_out_unfinished_input(sequence);
    return sequence->has_pipe || open_document_frames(sequence->current) == UNKNOWN_FRAMES ||
           look_past_current(sequence, error);
}

void sequence_close(InputSequence *sequence) {
    open_document_release(sequence->current);
    close_input(sequence);
    free(sequence->input_starts);
    free(sequence->input_offsets);
}

uint64_t sequence_length(const InputSequence *sequence) {
    const size_t inputs = sequence->input_count;
    return sequence->starts_known > inputs ? sequence->input_starts[inputs] : UNKNOWN_FRAMES;
}

// Whether an input is known to end before a frame.
static bool ends_before(InputSequence *sequence, size_t index, uint64_t frame) {
    uint64_t *starts = sequence->input_starts;
    if (sequence->starts_known == index + 1 && starts[index] < frame && !sequence->has_pipe &&
        index != sequence->input_index &&
        input_is_one_frame(&(InputRequest){.name = sequence->request->inputs[index],
                                           .overrides = sequence->request->overrides,
                                           .read = sequence->request->read}))
        starts[sequence->starts_known++] = starts[index] + 1;
    return sequence->starts_known > index + 1 && starts[index + 1] <= frame;
}

// Goes straight to the last input that is known to start at or before a frame.
static bool jump_toward(InputSequence *sequence, uint64_t frame, Error *error) {
    size_t index = frame < sequence->current_start ? 0 : sequence->input_index;
    while (index + 1 < sequence->input_count && ends_before(sequence, index, frame))
        index++;
    return (index == sequence->input_index && frame >= sequence->current_start) ||
           start_input(sequence, index, error);
}

static bool seek(InputSequence *sequence, uint64_t frame, bool loads, Error *error) {
    while (frame < sequence_length(sequence)) {
        if (!jump_toward(sequence, frame, error))
            return false;
        OpenDocument *open = sequence->current;
        const uint64_t within = frame - sequence->current_start;
        // Guessing the columns reads the first frame, to which a pipe could not come back.
        if (loads && sequence->has_pipe && !choose_columns(sequence, error))
            return false;
        if (!open_document_seek(open, within, error))
            return false;
        if (loads && within < open_document_frames(open) &&
            !(choose_columns(sequence, error) &&
              open_document_load(open, within, &sequence->guesses, error)))
            return false;
        if (within < open_document_frames(open))
            return true;
        uint64_t skipped = 0;
        if (sequence->input && !sequence->upcoming &&
            !input_skip(sequence->input, within - open_document_frames(open), &skipped, error))
            return false;
        if (!look_past_current(sequence, error) ||
            (sequence->upcoming &&
             !start_upcoming(
                 sequence, sequence->current_start + open_document_frames(open) + skipped, error)))
            return false;
    }
    return true;
}

bool sequence_pass_to_end(InputSequence *sequence, Error *error) {
    return seek(sequence, UNKNOWN_FRAMES - 1, false, error);
}

static void check_step(InputSequence *sequence) {
    const OpenDocument *open = sequence->current;
    const LoadedTable *loaded = open->document->is_scene ? NULL : open->layers[0].loaded;
    const uint64_t step = loaded && loaded->table->has_step ? loaded->table->step : NO_STEP;
    const char *const *inputs = sequence->request->inputs;
    if (sequence->input_index > sequence->last_step_input && sequence->last_step != NO_STEP &&
        step <= sequence->last_step && !sequence->has_warned_of_steps) {
        report_notice(
            sequence->request->read.reporter, NOTICE_WARNING,
            "the steps repeat: %s has step %" PRIu64 ", after step %" PRIu64
            " in %s. If the inputs are parts of the same frames, such as a dump for each rank, "
            "give --merge; without it they are drawn in turn, as for a restarted run",
            inputs[sequence->input_index], step, sequence->last_step,
            inputs[sequence->last_step_input]);
        sequence->has_warned_of_steps = true;
    }
    sequence->last_step = step;
    sequence->last_step_input = sequence->input_index;
}

bool sequence_load(InputSequence *sequence, uint64_t frame, bool *found, Error *error) {
    const bool sought = seek(sequence, frame, true, error);
    *found = frame < sequence_length(sequence);
    if (sought && *found)
        check_step(sequence);
    return sought;
}
