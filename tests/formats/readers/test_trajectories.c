// Particle files as simulations leave them: killed, restarted, or with more lines than their
// frames.
#include "tests/formats/readers/reading.h"

#define HEADER(step)                                                                               \
    "ITEM: TIMESTEP\n" #step                                                                       \
    "\nITEM: NUMBER OF ATOMS\n2\nITEM: BOX BOUNDS pp pp pp\n0 9\n0 9\n0 9\nITEM: ATOMS x y\n"
#define DUMP(step) HEADER(step) "1 2\n3 " #step "\n"
#define XYZ "2\ntitle\nC 1 2 3\nO 4 5 6\n"
#define XYZ_HEADINGS "xyz species$ x y z"
#define XYZ_ROWS " | C 1 2 3; O 4 5 6"

static const struct {
    const char *whole, *content, *next; // the last value of `next` is "-7"
} FILES[] = {
    {DUMP(0), "lammps x y | 1 2; 3 0", HEADER(10) "1.5e-05 2\n3 -7\n"},
    {XYZ, XYZ_HEADINGS XYZ_ROWS, "2\ntitle\nC 1.5e-05 2 3\nO 4 5 -7\n"},
    {"1\n1 2 3 4 5 6 7\n", "par x y z vx vy vz r | 1 2 3 4 5 6 7", "1\n1 2 3 4 5 6 -7\n"},
};

// Found by passing over them; UNKNOWN_FRAMES if that fails.
static uint64_t count_frames(Bytes input, bool strict) {
    Series *series = series_of(source_of(input), (ReadOptions){.strict = strict});
    Error error;
    const uint64_t frames = series->seek(series, 99, &error) ? series->frames : UNKNOWN_FRAMES;
    series->close(series);
    return frames;
}

static void a_file_cut_anywhere_gives_its_whole_frames_and_a_warning(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(FILES); i++) {
        const int size = (int)strlen(FILES[i].next);
        for (int kept = 1; kept < size; kept++) {
            const Bytes input = bytes_of(test_text("%s%.*s", FILES[i].whole, kept, FILES[i].next));
            const bool has_all_values = kept == size - 1;
            if (has_all_values)
                assert_contains(reading_of(source_of(input)).said, "the last line has no end");
            else
                check_reading(input, FILES[i].content,
                              i == 0 && kept < 5 ? "left out" : "only the 1 whole frame is read");
            assert_int_equal(count_frames(input, false), has_all_values ? 2 : 1);
            assert_true(count_frames(input, true) == UNKNOWN_FRAMES);
        }
    }
}

static void a_typed_frame_may_lack_its_last_line_end(void **state) {
    (void)state;
    const Bytes input = bytes_of("1\n\nC 1 2 3");
    check_reading(input, XYZ_HEADINGS " | C 1 2 3", ":3: the last line has no end");
    assert_int_equal(count_frames(input, true), 1);
}

static void gzip_data_that_stops_short_gives_its_whole_frames(void **state) {
    (void)state;
    const char *text = DUMP(0) DUMP(5) HEADER(9) "1 2\n";
    Bytes packed = gzip_of(bytes_of(text));
    packed.size -= 8; // its checksum and length
    const Reading reading = reading_of(source_of(packed));
    assert_string_equal(reading.content, "lammps x y | 1 2; 3 0 | 1 2; 3 5");
    assert_contains(reading.said, "gzip data is cut short; only the 2 whole frames are read");
    assert_true(count_frames(packed, true) == UNKNOWN_FRAMES);
}

static void a_dump_that_was_killed_and_appended_to_loses_only_the_cut_frame(void **state) {
    (void)state;
    const char *cut = HEADER(10) "1.5e-05 2\n3 -7\n";
    for (int kept = 1; kept < (int)strlen(cut); kept++) {
        const Bytes input = bytes_of(test_text(DUMP(0) "%.*s" DUMP(5), kept, cut));
        const Reading reading = reading_of(source_of(input));
        assert_non_null(reading.content);
        assert_string_equal(reading.content, "lammps x y | 1 2; 3 0 | 1 2; 3 5");
        assert_int_equal(count_frames(input, false), 2);
        if (kept >= (int)strlen(HEADER(10)))
            assert_contains(reading.said,
                            "a killed run is restarted; the incomplete frame is left out");
    }
}

static void a_column_of_text_stays_so_in_an_empty_frame(void **state) {
    (void)state;
    Series *series = series_of(source_of(bytes_of("1\n\nC 1 2 3 a\n0\n\n")), (ReadOptions){0});
    Table *table = frame_of(series, 1);
    assert_non_null(table->labels(table, 4, &(size_t){0}));
    table->close(table);
    series->close(series);
}

static void a_count_among_the_rows_starts_a_restarted_frame(void **state) {
    (void)state;
    static const ReadingCase cases[] = {
        {XYZ "2\ntitle\nN 7 8 9\n" XYZ, XYZ_HEADINGS XYZ_ROWS XYZ_ROWS,
         ":8: a frame starts before the previous one is complete"},
        {XYZ "2\ntitle\n" XYZ, XYZ_HEADINGS XYZ_ROWS XYZ_ROWS, "the incomplete frame is left out"},
        {"2\ntitle\nN 7 8 9\n" XYZ, NULL, ":4: expected 4 values, but found 1"},
    };
    check_readings(cases, COUNT_OF(cases));
    assert_int_equal(count_frames(bytes_of(cases[0].input), false), 2);
}

static void steps_that_do_not_rise_are_explained(void **state) {
    (void)state;
    static const ReadingCase cases[] = {
        {DUMP(0) DUMP(5) DUMP(5), "lammps x y | 1 2; 3 0 | 1 2; 3 5 | 1 2; 3 5",
         "the steps repeat at frame 2, where step 5 follows step 5. A restarted run"},
        {DUMP(0) DUMP(0) DUMP(5), "lammps x y | 1 2; 3 0 | 1 2; 3 0 | 1 2; 3 5",
         "the steps repeat at frame 1"},
        {DUMP(0) DUMP(0), "lammps x y | 1 2; 3 0 | 1 2; 3 0", NULL},
        {DUMP(9) DUMP(5), "lammps x y | 1 2; 3 9 | 1 2; 3 5", "the steps go back at frame 1"},
        {"1\nAtoms. Timestep: 8\nC 1 2 3\n1\nAtoms. Timestep: 4\nC 1 2 3\n",
         XYZ_HEADINGS " | C 1 2 3 | C 1 2 3", "step 4 follows step 8"},
    };
    check_readings(cases, COUNT_OF(cases));
}

static void lines_between_frames_are_passed_over(void **state) {
    (void)state;
    static const ReadingCase cases[] = {
        {"# run 1\n" DUMP(0) "# restarted\n" DUMP(5) "#\n", "lammps x y | 1 2; 3 0 | 1 2; 3 5",
         NULL},
        {DUMP(0) "Loop time of 3.5\n" DUMP(5), "lammps x y | 1 2; 3 0 | 1 2; 3 5",
         ":12: \"Loop time of 3.5\" follows"},
        {"# scan\n" XYZ ">\n" XYZ "- - -\n", XYZ_HEADINGS XYZ_ROWS XYZ_ROWS, NULL},
        {XYZ "VEC1 9 0 0\nVEC2 0 9 0\nVEC3 0 0 9\n" XYZ, XYZ_HEADINGS XYZ_ROWS XYZ_ROWS, NULL},
        {XYZ "END\n" XYZ "END\n", XYZ_HEADINGS XYZ_ROWS XYZ_ROWS, "this trailer and any others"},
        {"1\nmol 7 1.5 2.5 3\nC 1 2 3 -0.2\n510.2 980.4 2200.9\nN=C=O N=C=O\n",
         XYZ_HEADINGS " _ | C 1 2 3 -0.2", ":4: \"510.2 980.4 2200.9\" follows"},
        {XYZ "END\nN 7 8 9\n", NULL,
         ":6: expected the number of particles in a frame, but found another row"},
    };
    check_readings(cases, COUNT_OF(cases));
    assert_true(count_frames(bytes_of(XYZ "END\n"), true) == UNKNOWN_FRAMES);
    assert_int_equal(count_frames(bytes_of(XYZ ">\n" XYZ), true), 2);
}

static void the_count_tells_a_comment_from_a_row_or_a_header(void **state) {
    (void)state;
    static const ReadingCase cases[] = {
        {"2\nbox 9 9 9\nC 1 2 3\nO 4 5 6\n", XYZ_HEADINGS XYZ_ROWS, NULL},
        {"2\nbox 9 9 9\nC 1 2 3\nO 4 5 6\n" XYZ, XYZ_HEADINGS XYZ_ROWS XYZ_ROWS, NULL},
        {"1\nat step 0\n1 2 3\n1\nat step 1\n4 5 6\n", "xyz _ _ _ | 1 2 3 | 4 5 6", NULL},
        {"2\nx y z\n1 2 3\n4 5 6\n", "table x y z | 1 2 3; 4 5 6", NULL},
        {"2\nC 1 2 3\nO 4 5 6\n", "table _$ _ _ _" XYZ_ROWS, NULL},
    };
    check_readings(cases, COUNT_OF(cases));
}

static void frames_have_their_step_and_time(void **state) {
    (void)state;
    static const char *const CASES[][2] = {
        {"ITEM: TIME\n0.25\n" DUMP(50), "50 0.25"},
        {DUMP(50), "50 -"},
        {"1\nAtoms. Timestep: 50 Time: 0.25\n1 1 2 3\n", "50 0.25"},
        {"1\n i =       50, time =  0.250, E = -3.5\nC 1 2 3\n", "50 0.25"},
        {"1\nProperties=pos:R:3 Time=0.25 step=50\n1 2 3\n", "50 0.25"},
        {"1\nT=300 timestep=0.5\nC 1 2 3\n", "- -"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Series *series = series_of(source_of(bytes_of(CASES[i][0])), (ReadOptions){0});
        Table *table = frame_of(series, 0);
        assert_string_equal(test_text("%s %s",
                                      table->has_step ? test_text("%d", (int)table->step) : "-",
                                      table->has_time ? test_text("%g", table->time) : "-"),
                            CASES[i][1]);
        table->close(table);
        series->close(series);
    }
}

static void count_notice(void *context, NoticeKind kind, const char *message) {
    (void)kind, (void)message;
    ++*(int *)context;
}

static void frames_may_be_read_in_any_order_and_warn_once(void **state) {
    (void)state;
    const Bytes text = bytes_of(DUMP(4) "END\n" DUMP(3) HEADER(2) "1" DUMP(2) HEADER(1));
    const Bytes inputs[] = {text, gzip_of(text)};
    for (size_t i = 0; i < COUNT_OF(inputs); i++) {
        int notices = 0;
        const Reporter reporter = {.notice = count_notice, .context = &notices};
        Series *series = series_of(source_of(inputs[i]), (ReadOptions){.reporter = &reporter});
        for (const char *frame = "2031302210"; *frame; frame++) {
            Table *table = frame_of(series, (uint64_t)(*frame - '0'));
            assert_int_equal(table == NULL, *frame == '3');
            if (table) {
                assert_true(cell_of(table, 1, 1) == '4' - *frame);
                static const int LINES[] = {10, 22, 42, 0};
                assert_int_equal(table->line_of_row(table, 0), LINES[*frame - '0']);
                table->close(table);
            }
        }
        assert_int_equal(notices, 4);
        series->close(series);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_file_cut_anywhere_gives_its_whole_frames_and_a_warning),
        cmocka_unit_test(a_typed_frame_may_lack_its_last_line_end),
        cmocka_unit_test(gzip_data_that_stops_short_gives_its_whole_frames),
        cmocka_unit_test(a_dump_that_was_killed_and_appended_to_loses_only_the_cut_frame),
        cmocka_unit_test(a_column_of_text_stays_so_in_an_empty_frame),
        cmocka_unit_test(a_count_among_the_rows_starts_a_restarted_frame),
        cmocka_unit_test(steps_that_do_not_rise_are_explained),
        cmocka_unit_test(lines_between_frames_are_passed_over),
        cmocka_unit_test(the_count_tells_a_comment_from_a_row_or_a_header),
        cmocka_unit_test(frames_have_their_step_and_time),
        cmocka_unit_test(frames_may_be_read_in_any_order_and_warn_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
