// DCD, XTC and GSD: against their own libraries, in every layout, cut, damaged, and with a
// topology.
#include <math.h>
#include <stdlib.h>

#include "tests/formats/readers/reading.h"
#include "tests/support/oracle.h"
#include "tests/support/shared.h"

static Bytes sample(const char *name) {
    return file_read(repository_path(test_text("tests/fuzz/corpus/%s", name)));
}

static Bytes with_word(Bytes bytes, size_t offset, uint32_t word) {
    char *copy = memcpy(test_keep(malloc(bytes.size)), bytes.data, bytes.size);
    memcpy(copy + offset, &word, sizeof word);
    return (Bytes){copy, bytes.size};
}

static uint32_t word_in(Bytes bytes, size_t offset) {
    return (uint32_t)cell_bits(bytes.data + offset, sizeof(uint32_t), false);
}

static const char *content_of(Bytes bytes) {
    const Reading reading = reading_of(source_of(bytes));
    assert_string_equal(reading.said, "");
    return reading.content;
}

static void seeded_files_agree_with_their_libraries(void **state) {
    (void)state;
    assert_int_equal(assert_reads_as_expected(run_oracle("simulations.py seeded")), 18);
}

static void real_files_agree_with_their_libraries(void **state) {
    (void)state;
    const char *command = test_text("simulations.py read '%s'/{frame0.xtc,large_diff.xtc,lj.gsd}",
                                    shared_path("formats"));
    assert_int_equal(assert_reads_as_expected(run_oracle(command)), 3);
}

// The list has the first frame's count and bounds, to seven digits.
static void check_listed_file(const char *file, const Table *list, uint64_t entry) {
    enum { PARTICLES = 5, FRAMES, BOUNDS };
    Error error;
    const char *path = shared_path(test_text("formats/%s", file));
    Series *series = series_of(source_open(path, NULL, &error), (ReadOptions){.strict = true});
    Table *table = frame_of(series, 0);
    assert_int_equal(table->rows, cell_of(list, entry, PARTICLES));
    for (size_t axis = 0; axis < 3; axis++) {
        double low = INFINITY, high = -INFINITY;
        for (uint64_t row = 0; row < table->rows; row++) {
            low = fmin(low, cell_of(table, row, axis));
            high = fmax(high, cell_of(table, row, axis));
        }
        const char *const *bounds = list->labels(list, BOUNDS + axis, &(size_t){0});
        assert_string_equal(
            test_text("%s %.7g,%.7g", file, low, high),
            test_text("%s %s", file, bounds[(size_t)cell_of(list, entry, BOUNDS + axis)]));
    }
    table->close(table);
    assert_true(!series->seek || series->seek(series, UINT32_MAX, &error));
    assert_int_equal(series->frames, cell_of(list, entry, FRAMES));
    series->close(series);
}

static void real_files_have_their_listed_counts_and_bounds(void **state) {
    (void)state;
    Series *sources =
        series_of(source_of(file_read(shared_path("formats/SOURCES.tsv"))), (ReadOptions){0});
    Table *list = frame_of(sources, 0);
    size_t count = 0, checked = 0;
    const char *const *files = list->labels(list, 0, &count);
    for (size_t i = 0; i < count; i++) {
        if (!strstr(".gsd .dcd .gro .gro.gz .xtc .pdb",
                    strchr(files[i], '.') ? strchr(files[i], '.') : "?"))
            continue;
        check_listed_file(files[i], list, i);
        checked++;
    }
    assert_true(checked >= 9);
    list->close(list);
    sources->close(sources);
}

static void pipes_and_gzip_give_the_same_frames(void **state) {
    (void)state;
    static const char *const NAMES[] = {"molecules/atoms.dcd", "molecules/atoms.xtc",
                                        "gsd/atoms.gsd"};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++)
        check_reading(sample(NAMES[i]), content_of(sample(NAMES[i])), NULL);
}

// Nothing is lost in silence, except whole frames at the end of an XTC file, which has no count.
static void a_cut_file_is_refused_or_gives_its_whole_frames(void **state) {
    (void)state;
    static const struct {
        const char *name;
        size_t step, silent_cuts;
    } FILES[] = {
        {"molecules/atoms.dcd", 4, 0}, {"molecules/atoms.xtc", 4, 2}, {"gsd/atoms.gsd", 97, 0}};
    for (size_t i = 0; i < COUNT_OF(FILES); i++) {
        const Bytes whole = sample(FILES[i].name);
        const char *content = content_of(whole);
        size_t silent_cuts = 0;
        for (Bytes cut = {whole.data, 8}; cut.size < whole.size; cut.size += FILES[i].step) {
            const size_t mark = test_mark();
            const Reading reading = reading_of(source_of(cut));
            assert_true(!reading.content ||
                        strncmp(content, reading.content, strlen(reading.content)) == 0);
            silent_cuts += !strstr(reading.said, "cut short") && !strstr(reading.said, "no frame");
            if (reading.said[0] && reading.content)
                assert_null(reading_with(source_of(cut), (ReadOptions){.strict = true}).content);
            test_release(mark);
        }
        assert_int_equal(silent_cuts, FILES[i].silent_cuts);
    }
}

static void damage_and_false_counts_are_refused(void **state) {
    (void)state;
    const Bytes xtc = sample("molecules/atoms.xtc"), dcd = sample("molecules/atoms.dcd"),
                gsd = sample("gsd/atoms.gsd");
    const uint32_t billion = __builtin_bswap32(1000000000), twenty = __builtin_bswap32(20);
    check_reading(with_word(xtc, 4, billion), NULL, "damaged at byte 0: no XTC frame starts there");
    check_reading(with_word(with_word(xtc, 4, billion), 52, billion), NULL, "does not suit");
    check_reading(with_word(with_word(xtc, 4, twenty), 52, twenty), NULL, "do not fit its header");
    check_reading(with_word(xtc, 56, 0), NULL, "do not fit its header");
    check_reading(with_word(xtc, 88, UINT32_MAX), NULL, "does not suit");

    const size_t atoms = 92 + word_in(dcd, 92) + 12;
    check_reading(with_word(dcd, atoms, 2000000000), NULL, "is cut short");
    check_reading(with_word(dcd, atoms, 17), NULL,
                  "does not have the size that the header implies");
    check_reading(with_word(dcd, 40, 19), NULL, "the number of atoms before it is impossible");
    check_reading(with_word(dcd, 92, UINT32_MAX), NULL, "the title is longer");
    check_reading(with_word(dcd, 8, 1000), content_of(dcd), "3 of the 1000 frames");
    check_reading(with_word(dcd, 8, 0), content_of(dcd), NULL);

    const size_t index = word_in(gsd, 8);
    check_reading(with_word(gsd, 16, UINT32_MAX), NULL, "its index would end after the file");
    check_reading(with_word(gsd, 44, 3 << 16), NULL, "has version 3 of GSD");
    check_reading(with_word(gsd, 112, 'x'), NULL, "of the schema \"x\"");
    check_reading(with_word(gsd, index, UINT32_MAX), NULL, "entry 0 of its index is impossible");
    check_reading(with_word(gsd, index + 8, UINT32_MAX), NULL, "of frame 0 would end after");
    size_t count = index;
    while (word_in(gsd, word_in(gsd, count + 16)) != 18)
        count += 32;
    check_reading(with_word(gsd, word_in(gsd, count + 16), 4000000000), NULL,
                  "particles/position of frame 0 does not have a row for each particle");
}

static void a_later_xtc_frame_needs_no_earlier_positions(void **state) {
    (void)state;
    const Bytes damaged = with_word(sample("molecules/atoms.xtc"), 56, 0);
    Series *series = series_of(source_of(damaged), (ReadOptions){0});
    Table *table = frame_of(series, 2);
    assert_int_equal(table->step, 1000);
    table->close(table);
    series->close(series);
}

static void an_xtc_frame_may_have_a_size_of_two_words(void **state) {
    (void)state;
    const Bytes xtc = sample("molecules/atoms.xtc");
    char *large = test_keep(calloc(1, xtc.size + 4));
    memcpy(large, with_word(xtc, 0, __builtin_bswap32(2023)).data, 88);
    memcpy(large + 92, xtc.data + 88, xtc.size - 88);
    check_reading((Bytes){large, xtc.size + 4}, content_of(xtc), NULL);
}

static void a_gsd_sphere_has_the_diameter_of_its_shape(void **state) {
    (void)state;
    enum { TYPE_ID = 4, DIAMETER };
    Series *series = series_of(source_of(sample("gsd/atoms.gsd")), (ReadOptions){0});
    Table *table = frame_of(series, 2);
    for (uint64_t row = 0; row < table->rows; row++)
        assert_true(cell_of(table, row, DIAMETER) == (cell_of(table, row, TYPE_ID) ? 1 : 0.25));
    table->close(table);
    series->close(series);
}

typedef struct {
    bool is_swapped, has_fixed_atom, has_extras;
    size_t marker_size;
    uint32_t version;
    double cell[6];
} DcdLayout;

static char *put_values(char *end, const DcdLayout *layout, const void *values, size_t count,
                        size_t size) {
    for (size_t i = 0; i < count * size; i++)
        *end++ = ((const char *)values)[layout->is_swapped ? i ^ (size - 1) : i];
    return end;
}

static char *put_record(char *end, const DcdLayout *layout, const void *values, size_t count,
                        size_t size) {
    const uint64_t marker = count * size;
    end = put_values(end, layout, &marker, 1, layout->marker_size);
    end = put_values(end, layout, values, count, size);
    return put_values(end, layout, &marker, 1, layout->marker_size);
}

// Two frames of two atoms, of which the first stays where it is.
static Bytes dcd_of(DcdLayout layout) {
    const uint32_t has_extras = layout.has_extras, has_cell = layout.cell[0] > 0;
    const uint32_t words[21] = {
        [1] = 2,    [9] = layout.has_fixed_atom, [11] = has_cell, has_extras,
        has_extras, [20] = layout.version};
    char *start = test_keep(calloc(1, 1024));
    char *end = put_record(start, &layout, words, COUNT_OF(words), 4);
    memcpy(start + layout.marker_size, (char[]){'C', 'O', 'R', 'D'}, 4);
    end = put_record(end, &layout, words, 1, 4);
    for (int i = 0; i <= layout.has_fixed_atom; i++) // the count, and then the free atom
        end = put_record(end, &layout, &(uint32_t){2}, 1, 4);
    for (int frame = 0; frame < 2; frame++) {
        const size_t left_out = frame > 0 && layout.has_fixed_atom;
        end = has_cell ? put_record(end, &layout, layout.cell, 6, sizeof(double)) : end;
        for (int axis = 0; axis < 3 + layout.has_extras; axis++) {
            const float values[] = {(float)axis, (float)(10 * frame + axis + 5)};
            end = put_record(end, &layout, values + left_out, 2 - left_out, 4);
        }
        end = has_extras ? put_record(end, &layout, words, 2, 4) : end;
    }
    return bytes_between(start, end);
}

#define DCD_ROWS(first, second)                                                                    \
    " | 0 1 2" first "; 5 6 7" second " | 0 1 2" first "; 15 16 17" second

static void dcd_is_read_in_every_layout(void **state) {
    (void)state;
    for (unsigned i = 0; i < 24; i++)
        check_reading(dcd_of((DcdLayout){.is_swapped = i & 1,
                                         .has_fixed_atom = i & 2,
                                         .marker_size = i & 4 ? 8 : 4,
                                         .version = i < 8 ? 0 : 24,
                                         .has_extras = i >= 16,
                                         .cell = {i >= 16}}),
                      "dcd x y z" DCD_ROWS("", ""), NULL);
}

static void a_dcd_cell_is_angles_cosines_or_a_matrix(void **state) {
    (void)state;
    static const struct {
        DcdLayout layout;
        const char *box;
    } CASES[] = {
        {{.marker_size = 4, .version = 24, .cell = {10, 120, 20, 90, 90, 30}}, "-10 10 17.3205 30"},
        {{.marker_size = 4, .version = 24, .cell = {10, -0.5, 20, 0, 0, 30}}, "-10 10 17.3205 30"},
        {{.marker_size = 4, .version = 36, .cell = {10, 0.5, 20, 0, 4, 30}}, "-5.25 5.25 12.25 17"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Series *series = series_of(source_of(dcd_of(CASES[i].layout)), (ReadOptions){0});
        Table *table = frame_of(series, 1);
        const double *high = table->box_high;
        assert_true(table->has_box);
        assert_string_equal(test_text("%g %g %g %g", table->box_low[0], high[0], high[1], high[2]),
                            CASES[i].box);
        table->close(table);
        series->close(series);
    }
}

#define PSF "PSF EXT\n\n 1 !NTITLE\n REMARKS\n\n 2 !NATOM\n 1 W 7 TIP3 OH2 OT -0.8 16 0\n"

static void a_topology_adds_its_columns(void **state) {
    (void)state;
    static const ReadingCase cases[] = {
        {PSF " 2   8 SOD SOD SOD 1 23 0\n",
         "dcd x y z serial segment$ resid resname$ name$ type$ charge mass element$" DCD_ROWS(
             " 1 W 7 TIP3 OH2 OT -0.8 16 O", " 2 ? 8 SOD SOD SOD 1 23 Na"),
         NULL},
        {"2\n\nC 9 9 9\nO 9 9 9\n", "dcd x y z species$" DCD_ROWS(" C", " O"), NULL},
        {"ITEM: NUMBER OF ATOMS\n2\nITEM: ATOMS id type x y vx\n8 1 0 0 0\n3 2 0 0 0\n",
         "dcd x y z id type" DCD_ROWS(" 3 2", " 8 1"), NULL},
        {"1\n\nC 9 9 9\n", NULL, "has 2 atoms, but its topology atoms has 1"},
        {PSF, NULL, "atoms:7: expected atom 2 of 2"},
        {"1 2\n3 4\n", NULL, "no named columns besides positions"},
        {"{\"circles\": []}", NULL, "not a scene"},
    };
    const Bytes dcd = dcd_of((DcdLayout){.marker_size = 4});
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const ReadOptions options = {.topology = file_write_text("atoms", cases[i].input)};
        const Reading reading = reading_with(source_of(dcd), options);
        assert_string_equal(reading.content ? reading.content : "",
                            cases[i].content ? cases[i].content : "");
        assert_contains(reading.said, cases[i].said ? cases[i].said : "");
    }
    check_reading(bytes_of(PSF), NULL, "give it as the --topology");
}

static void commands_and_scenes_take_a_topology(void **state) {
    (void)state;
    assert_succeeds(run_shell("cp -r '%s' run", repository_path("tests/fuzz/corpus/molecules")));
    file_write_text("run/scene.json", "{\"file\": \"atoms.xtc\", \"topology\": \"atoms.gro\", "
                                      "\"view\": \"fit\", \"color_by\": \"element\"}");
    assert_succeeds(run_shell("circler render run/scene.json -s 64 -o scene.png"));
    const char *command = "circler render run/atoms.xtc -s 64 --color-by element";
    assert_succeeds(run_shell("%s --topology <(gzip <run/atoms.pdb) -o options.png", command));
    assert_true(files_equal("scene.png", "options.png"));
    assert_contains(assert_status(run_shell("%s -o none.png", command), 1).err, "--topology FILE");
    assert_contains(
        assert_status(run_shell("%s --topology run/atoms.gro -o run/atoms.gro", command), 1).err,
        "run/atoms.gro");
    const Run run =
        assert_succeeds(run_shell("circler info --json run/atoms.gro --topology other"));
    assert_contains(run.out, "\"nm\"");
    assert_contains(run.err, "--topology does not apply");
}

static void several_files_follow_each_other_or_merge(void **state) {
    (void)state;
    static const char *const NAMES[] = {"molecules/atoms.dcd", "molecules/atoms.xtc",
                                        "gsd/atoms.gsd"};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        const Bytes bytes = sample(NAMES[i]);
        file_write("run", bytes.data, bytes.size);
        for (int merges = 0; merges < 2; merges++)
            assert_contains(
                assert_succeeds(run_shell("circler info --json run run %s | tr -d ' \\t\\n'",
                                          merges ? "--merge" : ""))
                    .out,
                test_text("\"frames\":%d,\"rows\":108", merges ? 3 : 6));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(seeded_files_agree_with_their_libraries),
        scratch_test(real_files_agree_with_their_libraries),
        cmocka_unit_test(real_files_have_their_listed_counts_and_bounds),
        cmocka_unit_test(pipes_and_gzip_give_the_same_frames),
        cmocka_unit_test(a_cut_file_is_refused_or_gives_its_whole_frames),
        cmocka_unit_test(damage_and_false_counts_are_refused),
        cmocka_unit_test(a_later_xtc_frame_needs_no_earlier_positions),
        cmocka_unit_test(an_xtc_frame_may_have_a_size_of_two_words),
        cmocka_unit_test(a_gsd_sphere_has_the_diameter_of_its_shape),
        cmocka_unit_test(dcd_is_read_in_every_layout),
        cmocka_unit_test(a_dcd_cell_is_angles_cosines_or_a_matrix),
        scratch_test(a_topology_adds_its_columns),
        scratch_test(commands_and_scenes_take_a_topology),
        scratch_test(several_files_follow_each_other_or_merge),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
