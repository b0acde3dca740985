#include "formats/io/encoding.h"

#include <stdlib.h>

#include "formats/io/utf8.h"
#include "kernels/core/memory.h"

// Without a byte order mark, UTF-16 shows by the zeros in its first two characters.
static const char *utf16_name(Bytes head) {
    if (bytes_start_with(head, "\xFF\xFE"))
        return "UTF-16LE";
    if (bytes_start_with(head, "\xFE\xFF"))
        return "UTF-16BE";
    if (head.size < 4 || !head.data[0] != !head.data[2] || !head.data[1] != !head.data[3] ||
        !head.data[0] == !head.data[1])
        return NULL;
    return head.data[0] ? "UTF-16LE" : "UTF-16BE";
}

static bool decode_if_utf16(Source *source, Error *error) {
    if (!source_extend(source, 2, error))
        return false;
    // A fourth byte is awaited only where it could matter, since "[]" alone is a whole scene.
    const Bytes head = source_window(source);
    if (head.size < 2 || ((int8_t)head.data[0] > 0 && (int8_t)head.data[1] > 0))
        return true;
    if (!source_extend(source, 4, error))
        return false;
    const char *name = utf16_name(source_window(source));
    return !name || source_add_decoder(source, encoding_decoder_open(name, 2, error), error);
}

bool source_decode_text(Source *source, const char *encoding, Error *error) {
    const bool is_decoded =
        encoding ? source_add_decoder(source, encoding_decoder_open(encoding, 0, error), error)
                 : decode_if_utf16(source, error);
    return is_decoded && source_drop_prefix(source, bytes_of("\uFEFF"), error);
}

bool encoding_check(const char *encoding, Error *error) {
    if (!*encoding) // iconv would take the locale's
        return error_usage(error, "expected the name of an encoding, such as ISO-8859-2");
    Decoder *decoder = encoding_decoder_open(encoding, 0, error);
    if (decoder)
        decoder->close(decoder);
    return decoder != NULL;
}

char *utf8_copy_with(Decoder **decoder, Bytes text, Error *error) {
    if (utf8_is_valid(text))
        return memory_text(text.data, text.size, error);
    if (!*decoder && !(*decoder = encoding_decoder_open("WINDOWS-1252", 1, error)))
        return NULL;
    char *copy = memory_zeroed(text.size + 1, UTF8_LONGEST, error);
    DecoderStep step = {
        .input = text, .is_last = true, .output = copy, .room = text.size * UTF8_LONGEST};
    while (copy && step.input.size > 0 && (*decoder)->step(*decoder, &step, error)) {
        step.output += step.written;
        step.room -= step.written;
    }
    return copy;
}

char *utf8_copy(Bytes text, Error *error) {
    Decoder *decoder = NULL;
    char *copy = utf8_copy_with(&decoder, text, error);
    if (decoder)
        decoder->close(decoder);
    return copy;
}
