#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "kernels/core/memory.h"
#include "scenes/file/assemble.h"
#include "scenes/file/builtin.h"
#include "scenes/file/outline.h"

struct Input {
    InputRequest request;
    const char *path; // NULL for standard input and built-in scenes
    Source *source;   // until a data file's series takes it over
    const Reader *reader;
    bool can_reopen, has_started;
    Json json;
    Bulk bulk;
    Evidence first_rgb, first_alpha; // from the first scene
};

static Source *open_source(Input *input, Error *error) {
    const char *name = input->request.name;
    if (strcmp(name, "-") == 0)
        return source_open(name, input->request.read.opened_files, error);
    struct stat status;
    const bool exists = stat(name, &status) == 0, is_absent = !exists && errno == ENOENT;
    if (!exists || !S_ISREG(status.st_mode)) {
        size_t index = 0;
        if (builtin_find(name, &index, error)) {
            input->request.read.format = "json";
            input->request.read.encoding = NULL;
            return source_from_memory(builtin_name(index), builtin_text(index), error);
        }
        if (is_absent && !strpbrk(name, "./")) {
            error_add_prefix(error, "%s: no such file", name);
            error->is_usage = false;
            return NULL;
        }
    }
    input->path = name;
    return source_open(name, input->request.read.opened_files, error);
}

Input *input_open(const InputRequest *request, Error *error) {
    Input *input = memory_zeroed(1, sizeof *input, error);
    if (!input)
        return NULL;
    input->request = *request;
    input->source = open_source(input, error);
    if (input->source)
        input->reader = reader_choose(input->source, input->request.read, error);
    if (!input->reader) {
        input_close(input);
        return NULL;
    }
    input->can_reopen = source_can_seek(input->source);
    json_start(&input->json, input->source);
    input->bulk = (Bulk){&input->json, request->read.reporter, .strict = request->read.strict};
    return input;
}

void input_close(Input *input) {
    if (!input)
        return;
    json_finish(&input->json);
    source_close(input->source);
    free(input);
}

bool input_can_reopen(const Input *input) {
    return input->can_reopen;
}

// What follows a scene in a file must be another, even if nobody asks for it.
static bool check_sequel(Json *json) {
    const int byte = json_peek(json);
    return (byte == JSON_END || byte == '{' || byte == '[' ||
            json_expected(json, "the end of the input, or another scene")) &&
           !json->failed;
}

// A scene's colours are judged together with the first scene's alone, so that it is the same
// picture whichever of those between were skipped.
static void keep_first_evidence(Input *input) {
    Bulk *bulk = &input->bulk;
    if (!input->has_started) {
        input->first_rgb = bulk->rgb;
        input->first_alpha = bulk->alpha;
    }
    bulk->rgb = input->first_rgb;
    bulk->alpha = input->first_alpha;
}

static bool next_scene(Input *input, Document **document, Error *error) {
    Json *json = &input->json;
    json->error = error;
    if (input->has_started && json_peek(json) == JSON_END)
        return !json->failed;
    *document = assemble_scene(&input->request, input->path, &input->bulk, error);
    keep_first_evidence(input);
    input->has_started = true;
    if (*document && input->can_reopen && !check_sequel(json)) {
        document_close(*document);
        *document = NULL;
    }
    return *document != NULL;
}

bool input_next(Input *input, Document **document, Error *error) {
    *document = NULL;
    if (reader_is_for_scenes(input->reader))
        return next_scene(input, document, error);
    Source *source = input->source;
    input->source = NULL;
    if (source)
        *document = assemble_data(&input->request, input->path, source, input->reader, error);
    return !source || *document;
}

bool input_skip(Input *input, uint64_t most, uint64_t *skipped, Error *error) {
    Json *json = &input->json;
    json->error = error;
    for (*skipped = 0; input->has_started && *skipped < most; ++*skipped) {
        const size_t size = outline_measure_still(json);
        if (size == 0 || json_peek_at(json, size) == JSON_END)
            break;
        json_pass(json, size);
    }
    return !json->failed;
}

static bool is_one_still_scene(Source *source, Error *error) {
    Json json;
    json_start(&json, source);
    json.error = error;
    const size_t size = outline_measure_still(&json);
    const bool is_alone = size > 0 && json_peek_at(&json, size) == JSON_END;
    json_finish(&json);
    return is_alone;
}

bool input_is_one_frame(const InputRequest *request) {
    Error ignored; // reading the input in earnest will meet it again
    Source *source = source_open(request->name, request->read.opened_files, &ignored);
    const bool found = source && source_is_mapped(source) && is_one_still_scene(source, &ignored);
    source_close(source);
    return found;
}
