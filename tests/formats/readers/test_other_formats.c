// Files that are no plain table are refused, by name where they are known.
#include <stdlib.h>

#include "tests/formats/readers/reading.h"
#include "tests/support/shared.h"

#define BYTES(text) (Bytes){text, sizeof(text) - 1}

static void binary_files_are_named_or_called_binary(void **state) {
    (void)state;
    check_reading(BYTES("PK\x03\x04 and so on"), NULL, "a zip archive");
    check_reading(BYTES("BZh11AY&SY\0"), NULL, "bzip2: pipe it in through bzcat");
    check_reading(BYTES("BZh91AY&SY\0"), NULL, "bzip2");
    check_reading(BYTES("\x1E{\"type\":\"Point\"}\n"), NULL, "a JSON text sequence");
    check_reading(BYTES("SIMPLE  =     T / conforms"), NULL, "a FITS file");
    check_reading(BYTES("SQLite format 3\0\x10\0"), NULL, "an SQLite database");
    check_reading(BYTES("\xF6\xFF\xFF\xFF\xFF\xFF\xFF\xFF"
                        "DUMPCUSTOM\1\0"),
                  NULL, "binary2txt");
    check_reading(BYTES("ply\nformat binary_big_endian 1.0\nend_header\n\0\0\0"), NULL,
                  "a PLY file");
    check_reading(BYTES("\1\0\0\0\2\0\0\0"), NULL, "a binary file of no known kind");
    check_reading(BYTES("1 2\n3 4\n\0"), NULL, "no known kind (byte 9 is 0x00)");

    char noise[2000]; // with no zero in it
    for (size_t i = 0; i < sizeof noise; i++)
        noise[i] = (char)(1 + (i * i * 31 + i * 7 + 64) % 255);
    check_reading((Bytes){noise, sizeof noise}, NULL, "a binary file of no known kind");
}

static void text_formats_are_named(void **state) {
    (void)state;
    static const ReadingCase cases[] = {
        {"<?xml version=\"1.0\"?>\n<VOTABLE>\n", NULL, "XML"},
        {"\n<!DOCTYPE html>\n", NULL, ":2: this looks like a web page"},
        {"ply\r\nelement vertex 1\r\nend_header\r\n1 2 3\r\n", NULL, "a PLY file"},
        {"OFF\n3 1 0\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n", NULL, "an OFF mesh"},
        {"v 0.0 0.0 0.0\nv 1.0 0.0 0.0\nv 0.0 1.0 0.0\nf 1 2 3\n", NULL, "an OBJ mesh"},
        {"| id|    ra|\n|int|double|\n   1    2.5\n", NULL, "IPAC"},
        {"\\fixlen = T\n", NULL, "IPAC"},
        {"Title: stars\nByte-by-byte Description of file: a.dat\n", NULL, "CDS"},
        {"melt\n\n1 atoms\n  0.0 8.5  xlo xhi # box\n\nAtoms\n\n1 1 2 3 4\n", NULL, "LAMMPS data"},
        {"---\ncreator: LAMMPS\ntimestep: 0\nnatoms: 1\ndata:\n  - [ 1, 0.5, 2, ]\n", NULL, "YAML"},
        {"data_a\n_cell_length_a 4\n", NULL, "CIF"},
        {"Si\n1.0\n5 0 0\n0 5 0\n0 0 5\nSi\n1\nDirect\n0 0 0\n", NULL, "a VASP file"},
        {"  2  two atoms\n 9.0 9.0 9.0 90.0 90.0 90.0\n 1 O 0.5 1.0 0.2 1 2\n 2 H 1.4 1.1 0.2 2 "
         "1\n",
         NULL, "a Tinker file"},
        {"// mine\n/* a,\n b */\n{\"size\": 9}\n", NULL, "taken for json"},
    };
    check_readings(cases, COUNT_OF(cases));
}

static void tables_that_resemble_them_are_read(void **state) {
    (void)state;
    static const ReadingCase cases[] = {
        {"# 0 8 xlo xhi\nx,y\n1,2\n", "table x y | 1 2", NULL},
        {"| n | x |\n| double | 1 |\n", "table _$ n$ x | ? double 1", NULL},
        {"BZh,PAR1\n1,2\n", "table BZh PAR1 | 1 2", NULL},
        {"v 0.5 1.5 2.5\nw 1.5 1.5 2.5\n", "table _$ _ _ _ | v 0.5 1.5 2.5; w 1.5 1.5 2.5", NULL},
        {"0 a 0.5 1 2 3\n1 b 0.5 1 2 3\n", "table _ _$ _ _ _ _ | 0 a 0.5 1 2 3; 1 b 0.5 1 2 3",
         NULL},
    };
    check_readings(cases, COUNT_OF(cases));
}

static void frames_and_sections_of_unknown_formats_are_refused(void **state) {
    (void)state;
    static const ReadingCase cases[] = {
        {"Step 0\n1 2 3\n4 5 6\nStep 10\n1 2 4\n4 5 7\n", NULL,
         ":4: \"Step 10\" is like a line above"},
        {"Step 0\nAr 1 2\nAr 4 5\nStep 1\nAr 1 3\n", NULL, ":4: \"Step 1\" is like a line above"},
        {"Step 0\n1 2 3\n4 5 6\nStep 10\nNA 2 4\n", NULL, ":4: \"Step 10\" is like a line above"},
        {"run\n2\n1 2\n3 4\n1\n5 6\n", NULL, ":5: \"1\" is like a line above"},
        {"step 0\n1 2\n3 4\nstep 1\n1 2\n3 5\n", NULL, ":4: \"step 1\" is another header"},
        {"Frame 1\nx,y\n1,2\n3,4\nFrame 2\nx,y\n5,6\n", NULL, ":5: \"Frame 2\" is like a line"},
        {"# t n\n100 2\n1 .5 3\n2 .5 4\n3 .5 4\n200 2\n1 .5 3\n2 .5 4\n", NULL,
         ":6: \"200 2\" is like"},
        {"n,x,y\n1,2,3\n2,3,4\n3,3,4\n\nfrom,to\n1,2\n", NULL,
         ":6: \"from,to\" starts another table"},
        {"1 2 3\n4 5 6\nVELOCITIES\n1 2 3\n4 5 6\nFORCES\n1 2 3\n", NULL,
         ":3: \"VELOCITIES\" is one of"},
        {"x y z\n1.5 2.5 3.5\n1.5-12.5 3.5\n1.5 2.5 3.5\n",
         "table x y z | 1.5 2.5 3.5; ? ? ?; 1.5 2.5 3.5", ":3: fewer than 3"},
        {"n x y z\n1 2 3 4\n2 2 3-14\n3 2 3 4\n4 2   4\n5 2 3 4\n", NULL,
         ":3: 2 of 5 rows do not have the usual 4"},
        {"1 2\n1 2\n1 2\n1 2\n1 2\n1 2 3\n1 2 3\n1 2 3\n1 2 3\n1 2 3\n1 2 3\n", NULL,
         ":1: 5 of 11 rows"},
        {"1 2\n3 4\n5 6\n7 8 9\n", NULL,
         ":4: expected 2 values, but found 3, so this is no plain table"},
    };
    check_readings(cases, COUNT_OF(cases));
    check_reading_with((ReadOptions){.format = "table"}, cases[0].input,
                       "table _ _ _ | 1 2 3; 4 5 6; ? ? ?; 1 2 4; 4 5 7", ":4: fewer than 3");
}

static void a_few_other_lines_are_only_reported(void **state) {
    (void)state;
    static const ReadingCase cases[] = {
        {"Survey\n1 2\n3 4\nEND\n", "table _ _ | 1 2; 3 4; ? ?", ":4: fewer than 2"},
        {">\n1 2\n>\n3 4\n>\n5 6\n", "table _ _ | 1 2; ? ?; 3 4; ? ?; 5 6", ":3: "},
        {"x,y\n1,2\nabc,def\n3,4\n", "table x y | 1 2; ? ?; 3 4", ":3: \"abc\""},
        {"North\nx,y\n1,2\nSouth\n3,4\n", "table x y | 1 2; ? ?; 3 4", ":4: fewer than 2"},
        {"9 9\n1 2 3\n4 5 6\n", "table _ _ _ | 1 2 3; 4 5 6", ":1: left out"},
    };
    check_readings(cases, COUNT_OF(cases));
}

static void a_second_frame_is_found_however_far_down(void **state) {
    (void)state;
    enum { ROWS = 600000 };
    char *text = test_keep(malloc((size_t)ROWS * 12 + 64)), *end = stpcpy(text, "t = 0\n");
    for (int row = 0; row < ROWS; row++)
        end = stpcpy(end, "1.5 2.5 3 4\n");
    end = stpcpy(end, "t = 1\n1.5 2.5 3 4\n");
    assert_contains(reading_of(source_of(bytes_between(text, end))).said,
                    ":600002: \"t = 1\" is like");
}

// A file that has a reader by now must come to that reader.
static void real_files_are_named_or_read(void **state) {
    (void)state;
    static const char *const FILES[][2] = {
        {"1YJP.cif", "mmCIF"},
        {"airports.feather", "Feather"},
        {"cities.arrows", "Arrow"},
        {"cnt-hexagonal.data", "LAMMPS data"},
        {"cu.h5md", "HDF5"},
        {"dam_break.vtk", "VTK"},
        {"fluid_250.vtu", "VTK"},
        {"train-1000.ply", "PLY"},
        {"cities_native.parquet", "Parquet"},
    };
    for (size_t i = 0; i < COUNT_OF(FILES); i++) {
        Error error;
        Source *source = source_of(file_read(shared_path(test_text("formats/%s", FILES[i][0]))));
        const Reader *reader = reader_choose(source, (ReadOptions){0}, &error);
        source_close(source);
        if (reader)
            assert_string_not_equal(reader->name, "table");
        else
            assert_contains(error.message, FILES[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(binary_files_are_named_or_called_binary),
        cmocka_unit_test(text_formats_are_named),
        cmocka_unit_test(tables_that_resemble_them_are_read),
        cmocka_unit_test(frames_and_sections_of_unknown_formats_are_refused),
        cmocka_unit_test(a_few_other_lines_are_only_reported),
        cmocka_unit_test(a_second_frame_is_found_however_far_down),
        cmocka_unit_test(real_files_are_named_or_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
