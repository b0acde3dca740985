#include <stdio.h>
#include <stdlib.h>

#include "tests/formats/readers/reading.h"

#define DATA(literal) ((Bytes){literal, sizeof(literal) - 1})

static Bytes npy_file(int version, const char *dictionary, Bytes data) {
    const size_t text_at = version == 1 ? 10 : 12, length = strlen(dictionary) + 1;
    char *file = test_keep(calloc(text_at + length + data.size + 1, 1));
    (void)sprintf(file, "\x93NUMPY%c%c%c%c", version, 0, (int)(length % 256), (int)(length / 256));
    (void)sprintf(file + text_at, "%s\n", dictionary);
    memcpy(file + text_at + length, data.data, data.size);
    return (Bytes){file, text_at + length + data.size};
}

static const char *dictionary(const char *type, const char *is_fortran, const char *shape) {
    return test_text("{'descr': %s, 'fortran_order': %s, 'shape': %s, }", type, is_fortran, shape);
}

static Bytes array(const char *type, const char *shape, Bytes data) {
    return npy_file(1, dictionary(type, "False", shape), data);
}

static void every_type_is_read_in_both_byte_orders(void **state) {
    (void)state;
    const struct {
        const char *type;
        Bytes big_endian;
        const char *value;
    } cases[] = {
        {"f2", DATA("\xC1\x00"), "-2.5"},
        {"f2", DATA("\x00\x01"), "5.96046447754e-08"},
        {"f2", DATA("\x7E\x00"), "?"},
        {"f4", DATA("\xC0\x20\0\0"), "-2.5"},
        {"f8", DATA("\xC0\x04\0\0\0\0\0\0"), "-2.5"},
        {"i1", DATA("\xFE"), "-2"},
        {"u1", DATA("\xFE"), "254"},
        {"b1", DATA("\x01"), "1"},
        {"i2", DATA("\xFF\x00"), "-256"},
        {"u2", DATA("\xFF\x00"), "65280"},
        {"i4", DATA("\xFF\xFF\xFF\x00"), "-256"},
        {"u4", DATA("\xFF\xFF\xFF\x00"), "4294967040"},
        {"i8", DATA("\xFF\xFF\xFF\xFF\0\0\0\0"), "-4294967296"},
        {"u8", DATA("\x80\0\0\0\0\0\0\0"), "9.22337203685e+18"},
        {"M8[s]", DATA("\x80\0\0\0\0\0\0\0"), "?"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const Bytes big = cases[i].big_endian;
        char little[8];
        for (size_t at = 0; at < big.size; at++)
            little[at] = big.data[big.size - 1 - at];
        const char *content = test_text("npy _ | %s", cases[i].value);
        check_reading(array(test_text("'>%s'", cases[i].type), "(1, 1)", big), content, NULL);
        check_reading(array(test_text("'<%s'", cases[i].type), "(1, 1)", (Bytes){little, big.size}),
                      content, NULL);
    }
}

static void dates_are_marked_with_their_unit(void **state) {
    (void)state;
    static const int64_t cells[4] = {0};
    const Bytes data = {(const char *)cells, sizeof cells};
    const char *type = "[('a', '<M8[ns]'), ('b', '<M8[D]'), ('c', '<m8[s]'), ('d', '<i8')]";
    const DateUnit units[] = {DATE_NANOSECONDS, DATE_DAYS, NO_DATES, NO_DATES};
    Series *series = series_of(source_of(array(type, "(1,)", data)), (ReadOptions){0});
    for (size_t i = 0; i < COUNT_OF(units); i++)
        assert_int_equal(series->schema.columns[i].dates, units[i]);
    series->close(series);
    series = series_of(source_of(array("'<M8[M]'", "(2, 2)", data)), (ReadOptions){0});
    assert_int_equal(series->schema.columns[1].dates, DATE_MONTHS);
    series->close(series);
}

static void long_runs_of_floats_match_single_cells(void **state) {
    (void)state;
    enum { CELLS = 222 };
    float cells[CELLS];
    for (int i = 0; i < CELLS; i++)
        cells[i] = (float)i;
    for (size_t width = 2; width <= 3; width++) {
        const size_t rows = CELLS / width, column = 1;
        const Bytes file = array("'=f4'", test_text("(%zu, %zu)", rows, width),
                                 (Bytes){(const char *)cells, sizeof cells});
        Series *series = series_of(source_of(file), (ReadOptions){0});
        Table *table = frame_of(series, 0);
        double values[CELLS];
        table->read(table, 3, rows - 3, &column, 1, (double *[]){values});
        for (size_t row = 3; row < rows; row++)
            assert_true(values[row - 3] == (double)(row * width + column));
        table->close(table);
        series->close(series);
    }
}

static void rows_are_gathered_in_any_order(void **state) {
    (void)state;
    static const struct {
        float single;
        int32_t whole;
        double wide;
        char text[8];
    } cells[] = {{1, 2, 3, "a"}, {4, 5, 6, "b"}, {7, 8, 9, "c"}};
    const char *type = "[('s', '=f4'), ('i', '=i4'), ('w', '=f8'), ('t', '|S8')]";
    const Bytes file = array(type, "(3,)", (Bytes){(const char *)cells, sizeof cells});
    Series *series = series_of(source_of(file), (ReadOptions){0});
    Table *table = frame_of(series, 0);
    double got[4][3];
    table->gather(table, (uint32_t[]){2, 0, 2}, 3, (size_t[]){3, 2, 1, 0}, 4,
                  (double *[]){got[0], got[1], got[2], got[3]});
    const double expected[4][3] = {{2, 0, 2}, {9, 3, 9}, {8, 2, 8}, {7, 1, 7}};
    assert_memory_equal(got, expected, sizeof expected);
    table->close(table);
    series->close(series);
}

static void versions_orders_and_frames(void **state) {
    (void)state;
    const Bytes data = DATA("\1\2\3\4\5\6\7\10");
    for (int version = 1; version <= 3; version++)
        check_reading(npy_file(version, dictionary("'|u1'", "False", "(2, 2, 2)"), data),
                      "npy _ _ | 1 2; 3 4 | 5 6; 7 8", NULL);
    check_reading(npy_file(1, dictionary("'|u1'", "True", "(4L, 2L)"), data),
                  "npy _ _ | 1 5; 2 6; 3 7; 4 8", NULL);
    check_reading(npy_file(1, dictionary("'|u1'", "True", "(2, 2, 2)"), data),
                  "npy _ _ | 1 5; 3 7 | 2 6; 4 8", NULL);
    check_reading(array("'|u1'", "(1, 2)", data), "npy _ _ | 1 2", "more data follows the array");
    check_reading(array("'<f8'", "(0, 2)", DATA("")), "npy _ _ |", NULL);
    check_reading(array("'>c8'", "(1,)", DATA("\x40\0\0\0\xC0\0\0\0")), "npy x y | 2 -2", NULL);
}

static void structured_arrays_are_flattened(void **state) {
    (void)state;
    const char *type = "[('pos', '|u1', (2,)), ('', '|V1'), (('A title', 'é'), '<U2'), "
                       "('in', [('a', '|i1'), ('b', '|S2')])]";
    const Bytes data = DATA("\1\2?\xE9\0\0\0\0\0\0\0\xFFhi\3\4?\0\0\0\0\0\0\0\0\5h\0");
    check_reading(npy_file(3, dictionary(type, "False", "(2,)"), data),
                  "npy x y é$ in_a in_b$ | 1 2 é -1 hi; 3 4 ? 5 h", NULL);
    check_reading(array(type, "(2, 1)", data), "npy x y é$ in_a in_b$ | 1 2 é -1 hi | 3 4 ? 5 h",
                  NULL);
}

static void bad_arrays_are_refused(void **state) {
    (void)state;
    const char *const cases[][3] = {
        {"'|O'", "(1, 2)", "pickled"},
        {"[('x', '<f4'), ('o', '|O')]", "(1,)", "pickled"},
        {"'<f16'", "(1, 2)", "<f16 is not supported"},
        {"'<U3'", "(1, 2)", "is no number"},
        {"'<f4'", "(2,)", "it has 1 dimension"},
        {"'<f4'", "(1, 1, 1, 2)", "it has 4 dimensions"},
        {"'<f4'", "(2, 5000)", "limit of 4,096 columns"},
        {"'<f4'", "(4000000001, 2)", "limit of 4 billion"},
        {"'<f4'", "(4000000000, 2)", "declares 32000000000 bytes"},
        {"'<f8'", "(99999999999999999999, 4000000000, 2)", "is cut short"},
        {"'<f8'", "(99999999999, 0, 2)", "the array is empty"},
        {"'<f4'", "(-1, 2)", "expected a length"},
        {"[('x', '<f4', (99999999999,))]", "(1,)", "limit of 4,096 columns"},
        {"[('x', '<f4')", "(1,)", "header is damaged"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        check_reading(array(cases[i][0], cases[i][1], DATA("12345678")), NULL, cases[i][2]);
    check_reading(npy_file(4, "{}", DATA("")), NULL, "version 4");
    const Bytes whole = array("'<f4'", "(1, 2)", DATA("12345678"));
    for (size_t size = 6; size < whole.size; size += 3)
        check_reading((Bytes){whole.data, size}, NULL, "is cut short");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_type_is_read_in_both_byte_orders),
        cmocka_unit_test(dates_are_marked_with_their_unit),
        cmocka_unit_test(long_runs_of_floats_match_single_cells),
        cmocka_unit_test(rows_are_gathered_in_any_order),
        cmocka_unit_test(versions_orders_and_frames),
        cmocka_unit_test(structured_arrays_are_flattened),
        cmocka_unit_test(bad_arrays_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
