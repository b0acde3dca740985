#include <errno.h>
#include <iconv.h>
#include <inttypes.h>
#include <stdlib.h>

#include "formats/io/decoder.h"
#include "kernels/core/memory.h"

typedef struct {
    Decoder decoder;
    iconv_t converter;
    size_t replaced_size;
    uint64_t offset; // of the next input byte
    char encoding[];
} EncodingDecoder;

static bool encoding_step(Decoder *decoder, DecoderStep *step, Error *error) {
    static const char REPLACEMENT[] = "\uFFFD";
    EncodingDecoder *self = (EncodingDecoder *)decoder;
    char *input = (char *)step->input.data, *output = step->output;
    size_t left = step->input.size, room = step->room;
    const int cause = iconv(self->converter, &input, &left, &output, &room) == SIZE_MAX ? errno : 0;
    if (cause == 0 && step->is_last) // some encodings hold a letter back, in case an accent follows
        (void)iconv(self->converter, NULL, NULL, &output, &room);
    size_t used = step->input.size - left;
    step->written = step->room - room;
    // A fault is dealt with in a step of its own, after the text before it has been handed on.
    if (used == 0 && cause == EINVAL && step->is_last)
        return error_set(error, "the %s text is cut short, in the middle of a character",
                         self->encoding);
    if (used == 0 && cause == EILSEQ) {
        if (self->replaced_size == 0)
            return error_set(error,
                             "byte %" PRIu64 " (0x%02X) starts no character in %s; give --encoding "
                             "the encoding that the file was saved in",
                             self->offset + 1, (uint8_t)*input, self->encoding);
        used = self->replaced_size;
        memcpy(output, REPLACEMENT, sizeof REPLACEMENT - 1);
        step->written += sizeof REPLACEMENT - 1;
    }
    step->input = bytes_after(step->input, used);
    self->offset += used;
    return true;
}

static void encoding_restart(Decoder *decoder) {
    EncodingDecoder *self = (EncodingDecoder *)decoder;
    (void)iconv(self->converter, NULL, NULL, NULL, NULL);
    self->offset = 0;
}

static void encoding_close(Decoder *decoder) {
    (void)iconv_close(((EncodingDecoder *)decoder)->converter);
    free(decoder);
}

Decoder *encoding_decoder_open(const char *encoding, size_t replaced_size, Error *error) {
    const size_t size = strlen(encoding) + 1;
    EncodingDecoder *self = memory_zeroed(1, sizeof *self + size, error);
    if (!self)
        return NULL;
    *self = (EncodingDecoder){.decoder = {encoding_step, encoding_restart, encoding_close},
                              .converter = iconv_open("UTF-8", encoding),
                              .replaced_size = replaced_size};
    memcpy(self->encoding, encoding, size);
    if ((intptr_t)self->converter != -1)
        return &self->decoder;
    if (errno == EINVAL)
        error_format(error, true,
                     "unknown encoding \"%s\"; `iconv --list` names those that this system has",
                     encoding);
    else
        error_add_errno(error, errno, "cannot decode %s", encoding);
    free(self);
    return NULL;
}

static bool return_step(Decoder *decoder, DecoderStep *step, Error *error) {
    (void)decoder;
    (void)error;
    step->written = MIN_OF(step->input.size, step->room);
    for (size_t i = 0; i < step->written; i++)
        step->output[i] = (char)(step->input.data[i] == '\r' ? '\n' : step->input.data[i]);
    step->input = bytes_after(step->input, step->written);
    return true;
}

static void return_restart(Decoder *decoder) {
    (void)decoder;
}

static void return_close(Decoder *decoder) {
    free(decoder);
}

Decoder *return_decoder_open(Error *error) {
    Decoder *decoder = memory_zeroed(1, sizeof *decoder, error);
    if (decoder)
        *decoder = (Decoder){return_step, return_restart, return_close};
    return decoder;
}
