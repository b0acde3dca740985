#include <stdlib.h>

#include "formats/io/encoding.h"
#include "formats/read/text/number.h"
#include "tests/formats/readers/reading.h"

// What is left of the source, or the message that reading it gives.
static const char *drain(Source *source) {
    Error error;
    if (!source_extend(source, SIZE_MAX, &error))
        return test_text("%s", error.message);
    const Bytes rest = source_window(source);
    const char *text = test_text("%.*s", (int)rest.size, rest.data);
    source_consume(source, rest.size);
    return text;
}

static void check_decoded_from(const char *encoding, Bytes bytes, const char *expected) {
    Error error;
    Source *file = source_open(file_write("input", bytes.data, bytes.size), NULL, &error);
    assert_true(source_decode_text(file, encoding, &error));
    assert_string_equal(drain(file), expected);
    assert_true(source_seek(file, 0, &error));
    assert_string_equal(drain(file), expected);
    const uint64_t end = source_position(file);
    assert_true(source_seek(file, end / 2, &error));
    assert_string_equal(drain(file), expected + end / 2);
    source_close(file);

    Source *pipe = source_of_pipe(bytes, 1, false);
    assert_true(source_decode_text(pipe, encoding, &error));
    assert_string_equal(drain(pipe), expected);
    assert_int_equal(source_seek(pipe, 0, &error), end == 0);
    source_close(pipe);
}

static void check_decoded(Bytes bytes, const char *expected) {
    check_decoded_from(NULL, bytes, expected);
}

static Bytes join(Bytes first, Bytes second) {
    char *both = test_keep(malloc(first.size + second.size));
    memcpy(mempcpy(both, first.data, first.size), second.data, second.size);
    return (Bytes){both, first.size + second.size};
}

static void unicode_arrives_as_utf8(void **state) {
    (void)state;
    const Bytes little = {"\xFF\xFEx\0\xE9\0\x3D\xD8\x00\xDE", 10};
    check_decoded(bytes_of("\xEF\xBB\xBFxé"), "xé");
    check_decoded(little, "xé😀");
    check_decoded(bytes_after(little, 2), "xé😀");
    check_decoded(gzip_of(little), "xé😀");
    check_decoded((Bytes){"\xFE\xFF\0x\xD8\x3D\0y", 8}, "x\uFFFDy");
    check_decoded(bytes_of(""), "");
}

static void a_stated_encoding_is_used(void **state) {
    (void)state;
    check_decoded_from("ISO-8859-2",
                       bytes_of("\xA3\xF3"
                                "d\xBC"),
                       "Łódź");
    check_decoded_from("SHIFT_JIS", gzip_of(bytes_of("\x93\x8C\x8B\x9E,1")), "東京,1");
    check_decoded_from("UTF-16", (Bytes){"\xFE\xFF\0x\0y", 6}, "xy");
    check_decoded_from("UTF-32LE", (Bytes){"\xFF\xFE\0\0x\0\0\0", 8}, "x");
    check_decoded_from("CP1258", bytes_of("Hanoi"), "Hanoi"); // which holds its last letter back
}

static void labels_that_are_not_utf8_are_windows_1252(void **state) {
    (void)state;
    Error error;
    assert_string_equal(test_keep(utf8_copy(bytes_of("\x80 \xE9\x81\x9F"), &error)), "€ é\uFFFDŸ");
    assert_string_equal(test_keep(utf8_copy(bytes_of("é"), &error)), "é");
}

static void gzip_members_are_joined(void **state) {
    (void)state;
    const Bytes plain = gzip_of(bytes_of("two"));
    // An extra field and a name, as bgzip and gzip write.
    const Bytes named =
        join((Bytes){"\x1F\x8B\x08\x0C\0\0\0\0\0\3\2\0abname", 19}, bytes_after(plain, 10));
    const Bytes members = join(join(gzip_of(bytes_of("one ")), gzip_of(bytes_of(""))), named);
    check_decoded(join(members, (Bytes){"\0\0\0", 3}), "one two");
}

static const char *failure_of(Bytes bytes, const char *encoding) {
    Error error;
    Source *source = source_from_memory("input", bytes, &error);
    const char *message = source && source_decode_text(source, encoding, &error)
                              ? drain(source)
                              : test_text("%s", error.message);
    source_close(source);
    return message;
}

static void damaged_encodings_are_refused(void **state) {
    (void)state;
    const Bytes packed = gzip_of(bytes_of("x,y\n1,2\n3,4\n"));
    for (size_t size = 2; size < packed.size; size++)
        assert_string_equal(failure_of((Bytes){packed.data, size}, NULL),
                            "input: the gzip data is cut short");
    ((char *)packed.data)[packed.size - 6] ^= 1; // in the checksum
    assert_string_equal(failure_of(packed, NULL), "input: the gzip data is damaged");
    assert_contains(failure_of((Bytes){"\xFF\xFEx\0y", 5}, NULL), "UTF-16LE text is cut short");
    assert_contains(failure_of(bytes_of("caf\xE9,1"), "UTF-8"),
                    "input: byte 4 (0xE9) starts no character in UTF-8");
}

static void folders_and_missing_files_are_named(void **state) {
    (void)state;
    Error error;
    assert_contains(reading_of(source_open(".", NULL, &error)).said, ". is a folder");
    assert_null(source_open("absent.csv", NULL, &error));
    assert_contains(error.message, "cannot open absent.csv: No such file");
}

static void numbers_equal_the_c_library(void **state) {
    (void)state;
    const char *const texts[] = {"0.1",
                                 "+.5e1x",
                                 "-1e-320",
                                 "1e999",
                                 "9007199254740993",
                                 "1e+",
                                 "-inf",
                                 "0.483291994281631684025402633513",
                                 "5.,"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        char *end = NULL;
        const double expected = strtod(texts[i], &end);
        const Number number = number_parse(texts[i], texts[i] + strlen(texts[i]));
        assert_true(number.value == expected);
        assert_ptr_equal(number.end, end);
    }
    const char *text = "+-1,5";
    assert_null(number_parse(text, text + 5).end);
    assert_null(number_parse(text, text).end);
    assert_true(number_parse_comma(text + 1, text + 5).value == -1.5);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(unicode_arrives_as_utf8),
        scratch_test(a_stated_encoding_is_used),
        cmocka_unit_test(labels_that_are_not_utf8_are_windows_1252),
        scratch_test(gzip_members_are_joined),
        cmocka_unit_test(damaged_encodings_are_refused),
        scratch_test(folders_and_missing_files_are_named),
        cmocka_unit_test(numbers_equal_the_c_library),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
