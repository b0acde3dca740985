// LAMMPS dumps, XYZ and .par.
#include "tests/formats/readers/reading.h"

#define COUNT(n) "ITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n" #n "\n"
#define BOX "ITEM: BOX BOUNDS pp pp pp\n-1 3\n0 8\n0 2\n"
// Edges (10, 0, 0), (-2, 8, 0) and (3, 1, 4) from the corner (1, 2, 3), in both spellings.
#define TILTED_BOX "ITEM: BOX BOUNDS xy xz yz pp pp pp\n-1 14 -2\n2 11 3\n3 7 1\n"
#define GENERAL_BOX "ITEM: BOX BOUNDS abc origin pp pp pp\n10 0 0 1\n-2 8 0 2\n3 1 4 3\n"
#define SCALED_ATOM "ITEM: ATOMS xs ys zs\n0.5 0.25 1\n"

static void lammps_dumps_give_real_coordinates(void **state) {
    (void)state;
    static const ReadingCase cases[] = {
        {COUNT(1) BOX SCALED_ATOM, "lammps xs ys zs x y z | 0.5 0.25 1 1 2 2", NULL},
        {COUNT(1) TILTED_BOX SCALED_ATOM, "lammps xs ys zs x y z | 0.5 0.25 1 8.5 5 7", NULL},
        {COUNT(1) GENERAL_BOX SCALED_ATOM, "lammps xs ys zs x y z | 0.5 0.25 1 8.5 5 7", NULL},
        {COUNT(1) TILTED_BOX "ITEM: ATOMS xs ys zs z\n0.5 0.25 1 7\n",
         "lammps xs ys zs z x y | 0.5 0.25 1 7 8.5 5", NULL},
        {COUNT(1) "ITEM: BOX BOUNDS xy xz yz\n0 12 2\n0 8 0\n0 1 0\nITEM: ATOMS xs ys\n0.5 0.5\n",
         "lammps xs ys x y | 0.5 0.5 6 4", NULL},
        {COUNT(1) BOX "ITEM: ATOMS xsu ysu\n2 -1\n", "lammps xsu ysu x y | 2 -1 7 -8", NULL},
        {COUNT(1) TILTED_BOX "ITEM: ATOMS x y z ix iy iz\n2 3 4 1 -1 2\n",
         "lammps x y z ix iy iz xu yu zu | 2 3 4 1 -1 2 20 -3 12", NULL},
        {COUNT(1) GENERAL_BOX "ITEM: ATOMS xs ys zs ix iy iz\n0.5 0.25 1 1 -1 2\n",
         "lammps xs ys zs ix iy iz x y z xu yu zu | 0.5 0.25 1 1 -1 2 8.5 5 7 26.5 -1 15", NULL},
        {COUNT(1) BOX "ITEM: ATOMS x y xu ix iy\n2 3 50 1 1\n",
         "lammps x y xu ix iy yu | 2 3 50 1 1 11", NULL},
        {COUNT(1) BOX "ITEM: ATOMS xsu ysu ix iy\n2 -1 2 -1\n",
         "lammps xsu ysu ix iy x y | 2 -1 2 -1 7 -8", NULL},
        {COUNT(1) BOX "ITEM: ATOMS x y xsu ysu\n0 0 2 -1\n",
         "lammps x y xsu ysu xu yu | 0 0 2 -1 7 -8", NULL},
        {COUNT(1) BOX "ITEM: ATOMS\n7 1 0 0 0\n",
         "lammps id type xs ys zs x y z | 7 1 0 0 0 -1 0 0", NULL},
        {"ITEM: UNITS\nlj\nITEM: TIME\n0.5\n" COUNT(2) BOX
         "ITEM: ATOMS type element x y \r\nOw O 1 2 \r\nHw H -nan 4\n",
         "lammps type$ element$ x y | Ow O 1 2; Hw H ? 4", NULL},
        {COUNT(0) BOX "ITEM: ATOMS x y\nITEM: NUMBER OF ATOMS\n1\n" BOX
                      "ITEM: ATOMS q y x\n9 2 1\n",
         "lammps x y | | 1 2", NULL},
    };
    check_readings(cases, COUNT_OF(cases));
}

static void xyz_files_name_their_columns(void **state) {
    (void)state;
    static const ReadingCase cases[] = {
        {"2\nwater\nO 0 0 0\nH 1 2 3\n0\n\n1\n\nC 4 5 6\n\n",
         "xyz species$ x y z | O 0 0 0; H 1 2 3 | | C 4 5 6", NULL},
        {"1\nAtoms. Timestep: 0\n2 1 2 3\n", "xyz species$ x y z | 2 1 2 3", NULL},
        {"1\n\nNA 1.0D0 2 3 0.5\n", "xyz species$ x y z _ | NA 1 2 3 0.5", NULL},
        {"1\n1 2 3 4 5 6 7\n", "par x y z vx vy vz r | 1 2 3 4 5 6 7", NULL},
        {"2\n1 2 3 4 5 6 7\nC 1 2 3\nC 4 5 6\n", "xyz species$ x y z | C 1 2 3; C 4 5 6", NULL},
        {"1\n2.5e11\n1 2 0 0 5 sun\n", "xyz _ _ _ _ _ _$ | 1 2 0 0 5 sun", NULL},
        {"1\nframe\n0.5 1 2\n1\nframe\n1.5 1 2\n", "xyz _ _ _ | 0.5 1 2 | 1.5 1 2", NULL},
        {"1\nnote=\"Properties=a:R:1 \\\" \" properties = \"pos:R:2:fixed:L:1:q:I:2:color:R:3\"\n"
         "1 2 T 3 4 1 0 0\n",
         "xyz x y fixed$ q_1 q_2 red green blue | 1 2 T 3 4 1 0 0", NULL},
    };
    check_readings(cases, COUNT_OF(cases));
}

static void damaged_files_are_refused_with_their_line(void **state) {
    (void)state;
    static const ReadingCase cases[] = {
        {COUNT(3) BOX "ITEM: ATOMS x y\n1 2\n", NULL, "ends after 1 of the 3 rows"},
        {COUNT(4000000000) BOX "ITEM: ATOMS x y\n1 2\n", NULL, "ends after 1 of the 4000000000"},
        {COUNT(4000000001), NULL, ":4: 4000000001 is more than the limit of 4 billion"},
        {COUNT(-1), NULL, ":4: expected the number of particles"},
        {COUNT(1) "ITEM: BOX BOUNDS\n0 1\n", NULL, ":6: the file is cut short"},
        {COUNT(1) "ITEM: BOX BOUNDS xy xz yz\n0 1\n", NULL, ":6: expected 3 numbers for the box"},
        {COUNT(1) SCALED_ATOM, NULL, ":5: scaled coordinates need"},
        {COUNT(1) TILTED_BOX "ITEM: ATOMS xs ys\n0 0\n", NULL, "without the column zs"},
        {COUNT(1) TILTED_BOX "ITEM: ATOMS xs y zs\n0 0 0\n", NULL, "without the column ys"},
        {COUNT(1) TILTED_BOX "ITEM: ATOMS x y ix iy\n0 0 1 1\n", NULL, "without the column iz"},
        {COUNT(2) BOX "ITEM: ATOMS x y\n1 2\n3\n", NULL, ":11: expected 2 values, but found 1"},
        {COUNT(2) BOX "ITEM: ATOMS x y\n1 2\n3 4x\n", NULL, ":11: expected a number in column 2"},
        {COUNT(1) BOX "ITEM: ATOMS x y\n1 2\n3 4\n", NULL, ":11: expected ITEM:"},
        {COUNT(1) "ITEM: ATOMS x y\n1 2\n" COUNT(1) "ITEM: ATOMS x\n1\n", NULL, "lacks column 2"},
        {"ITEM: TIMESTEP\n0\nITEM: NUMBER OF ENTRIES\n1\n", NULL, "holds no atoms"},
        {"3\n\nC 1 2 3\n", NULL, "ends after 1 of the 3 rows"},
        {"1\n\nC 1 2 3\nC 4 5 6\n", NULL, ":4: expected the number of particles"},
        {"1\nProperties=pos:X:3\n1 2 3\n", NULL, ":2: expected name:type:count"},
        {"1\nProperties=a:R:99999999999\n1\n", NULL, ":2: more than the limit of 4,096 columns"},
        {"3\n1 2 3 4 5 6 7\n", NULL, "ends after 1 of the 3 rows"},
        {"2\n1 2 3 4 5 6 7\n1 2 3", NULL, "ends after 1 of the 2 rows"},
        {"99999999999999999999999\n1 2 3 4 5 6 7\n", NULL, "limit of 4 billion"},
    };
    check_readings(cases, COUNT_OF(cases));
}

static void check_box(const char *input, const double low[3], const double high[3]) {
    Series *series = series_of(source_of(bytes_of(input)), (ReadOptions){0});
    Table *table = frame_of(series, 0);
    assert_true(table->has_box);
    for (int axis = 0; axis < 3; axis++)
        assert_true(table->box_low[axis] == low[axis] && table->box_high[axis] == high[axis]);
    table->close(table);
    series->close(series);
}

static void a_box_is_given_by_its_bounds(void **state) {
    (void)state;
    const double low[] = {-1, 2, 3}, high[] = {14, 11, 7};
    check_box(COUNT(1) TILTED_BOX SCALED_ATOM, low, high);
    check_box(COUNT(1) GENERAL_BOX SCALED_ATOM, low, high);
    check_box("1\nLattice=\"10 0 0 -2 8 0 3 1 4\" Origin=\"1 2 3\"\nC 0 0 0\n", low, high);
    check_box("1\nOrigin={1 2 3} Lattice=[[10,0,0], [-2,8,0], [3,1,4]]\nC 0 0 0\n", low, high);
    check_box("1\n\nC 0 0 0\nVEC1 10 0 0\nVEC2 -2 8 0\nVEC3 3 1 4\n", (double[]){-2, 0, 0},
              (double[]){13, 9, 4});
    check_box("1\nLattice=\"15 9 4\" Origin=\"-1 2 3\"\nC 0 0 0\n", low, high);
}

static void wrapped_coordinates_are_preferred(void **state) {
    (void)state;
    const char *dump = COUNT(0) BOX "ITEM: ATOMS id xu x yu diameter\n";
    const ColumnRole roles[] = {ROLE_ID, ROLE_NONE, ROLE_X, ROLE_Y, ROLE_DIAMETER};
    Series *series = series_of(source_of(bytes_of(dump)), (ReadOptions){0});
    for (size_t i = 0; i < COUNT_OF(roles); i++)
        assert_int_equal(series->schema.columns[i].role, roles[i]);
    series->close(series);
}

static void skipped_frames_are_not_parsed(void **state) {
    (void)state;
    const char *frames = "2\n\nC 1 0 0\nC oops 0 0\n1\n\n\nC 2 0 0\n";
    Series *series = series_of(source_of(gzip_of(bytes_of(frames))), (ReadOptions){0});
    Error error;
    for (int pass = 0; pass < 2; pass++) {
        assert_true(series->seek(series, 0, &error));
        Table *table = frame_of(series, 1);
        assert_true(series->seek(series, 5, &error));
        assert_int_equal(series->frames, 2);
        assert_true(cell_of(table, 0, 1) == 2);
        assert_int_equal(table->line_of_row(table, 0), 8);
        table->close(table);
    }
    series->close(series);
}

// Each would hang if the reader waited for a byte past the frame.
static void a_frame_is_delivered_as_soon_as_it_has_arrived(void **state) {
    (void)state;
    const char *const frames[] = {COUNT(1) BOX SCALED_ATOM, "1\n\nC 1 2 3\n", "1\n1 2 3 4 5 6 7\n"};
    for (size_t i = 0; i < COUNT_OF(frames); i++) {
        Series *series = series_of(source_of_pipe(bytes_of(frames[i]), 5, true), (ReadOptions){0});
        assert_true(series->frames == UNKNOWN_FRAMES);
        Table *table = frame_of(series, 0);
        assert_int_equal(table->rows, 1);
        table->close(table);
        series->close(series);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lammps_dumps_give_real_coordinates),
        cmocka_unit_test(xyz_files_name_their_columns),
        cmocka_unit_test(damaged_files_are_refused_with_their_line),
        cmocka_unit_test(a_box_is_given_by_its_bounds),
        cmocka_unit_test(wrapped_coordinates_are_preferred),
        cmocka_unit_test(skipped_frames_are_not_parsed),
        cmocka_unit_test(a_frame_is_delivered_as_soon_as_it_has_arrived),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
