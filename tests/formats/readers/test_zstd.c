// Inputs compressed with zstd.
#include <stdlib.h>
#include <zstd.h>

#include "tests/formats/readers/reading.h"

// A frame with a checksum for each `step` bytes, after `start`.
static Bytes zstd_of(Bytes start, Bytes text, size_t step) {
    const size_t room = start.size + DIVIDE_UP(text.size, step) * ZSTD_compressBound(step);
    char *packed = memcpy(test_keep(malloc(room)), start.data, start.size);
    ZSTD_CCtx *context = ZSTD_createCCtx();
    assert_false(ZSTD_isError(ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1)));
    size_t size = start.size;
    for (size_t done = 0; done < text.size; done += step) {
        const size_t frame = ZSTD_compress2(context, packed + size, room - size, text.data + done,
                                            MIN_OF(step, text.size - done));
        assert_false(ZSTD_isError(frame));
        size += frame;
    }
    ZSTD_freeCCtx(context);
    return (Bytes){packed, size};
}

static void frames_follow_each_other_in_files_and_pipes(void **state) {
    (void)state;
    const Bytes starts[] = {bytes_of(""), {"\x50\x2A\x4D\x18\2\0\0\0ab", 10}};
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        const Bytes packed = zstd_of(starts[i], bytes_of("x,y\n1,2\n3,4\n"), 5);
        assert_string_equal(reading_of(source_of(packed)).content, "table x y | 1 2; 3 4");
        assert_string_equal(reading_of(source_of_pipe(packed, 3, false)).content,
                            "table x y | 1 2; 3 4");
    }
}

static void a_long_input_can_be_read_again(void **state) {
    (void)state;
    enum { SIZE = 3 << 20 };
    char *text = test_keep(malloc(SIZE));
    for (size_t i = 0; i < SIZE; i++)
        text[i] = (char)('a' + i * i / 1000 % 23);
    Source *source = source_of(zstd_of(bytes_of(""), (Bytes){text, SIZE}, SIZE));
    Error error;
    assert_true(source_seek(source, SIZE / 2, &error) && source_seek(source, 7, &error) &&
                source_extend(source, SIZE, &error));
    assert_int_equal(source_window(source).size, SIZE - 7);
    assert_memory_equal(source_window(source).data, text + 7, SIZE - 7);
    source_close(source);
}

static void cut_and_damaged_data_is_refused(void **state) {
    (void)state;
    const Bytes packed = zstd_of(bytes_of(""), bytes_of("x,y\n1,2\n3,4\n"), 100);
    for (size_t size = 4; size < packed.size; size++)
        assert_contains(reading_of(source_of((Bytes){packed.data, size})).said,
                        "input: the zstd data is cut short");
    ((char *)packed.data)[packed.size - 6] ^= 1;
    assert_contains(reading_of(source_of(packed)).said, "input: the zstd data is damaged");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(frames_follow_each_other_in_files_and_pipes),
        cmocka_unit_test(a_long_input_can_be_read_again),
        cmocka_unit_test(cut_and_damaged_data_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
