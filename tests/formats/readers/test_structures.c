// PDB and GRO, and the elements that names imply.
#include "formats/read/molecules/elements.h"
#include "tests/formats/readers/reading.h"

#define PDB_HEADINGS                                                                               \
    "pdb x y z element$ name$ resname$ resid chain$ segment$ occupancy bfactor altloc$ record$ "   \
    "serial"
#define CARBON "ATOM      2  CA  GLY A  -1      11.104-106.134  -6.504\n"
#define CARBON_ROW " 11.104 -106.134 -6.504 C CA GLY -1 A ? ? ? ? ATOM 2"
#define MODEL "MODEL        1\n" CARBON "TER\n" CARBON "ENDMDL\n"
#define MODEL_ROWS " |" CARBON_ROW ";" CARBON_ROW

#define GRO_HEADINGS "gro x y z element$ name$ resname$ resid serial"
#define OXYGEN "    1SOL     OW    1   0.126   1.624  -1.679\n"
#define GRO "water t= 2.5 step= 10\n 1\n" OXYGEN "   1.8   1.8   1.8\n"
#define GRO_ROW " | 0.126 1.624 -1.679 O OW SOL 1 1"

static void pdb_fields_are_found_by_their_columns(void **state) {
    (void)state;
    static const ReadingCase cases[] = {
        {"HETATM99999 FE  BHEM B1142    -108.128-107.371 -15.022  0.50116.74      SEG1FE2+\r\n",
         PDB_HEADINGS
         " | -108.128 -107.371 -15.022 Fe FE HEM 1142 B SEG1 0.5 116.74 B HETATM 99999",
         NULL},
        {"ATOM  1E100  OH2 TIP3WA000       1.000   2.000   3.000  1.00  0.00      1ABC 123\n",
         PDB_HEADINGS " | 1 2 3 O OH2 TIP3 ? W 1ABC 1 0 ? ATOM ?", NULL},
        {"ROOT\nATOM 100000  N1  LIG     1       1.000   2.000   3.000  0.00  0.00    -0.230 NA\n"
         "ENDROOT\n" CARBON,
         PDB_HEADINGS " | 1 2 3 N N1 LIG 1 ? .230 0 0 ? ATOM 100000;" CARBON_ROW, NULL},
        {CARBON "ATOM      3  C   GLY A   1    ********   2.000   3.000\n", NULL,
         ":2: expected a number in the columns of x, but found \"********\""},
        {CARBON "ATOM      3  C   GLY A   1       1.000   2.0\n", NULL,
         ":2: expected x, y and z in columns 31 to 54"},
        {"ATOM  1 CA GLY 1 11.104 6.134 -6.504\n", NULL, "a PDB file that has no atom with x, y"},
        {"ATOM X Y\nC 1 2\n", "table ATOM$ X Y | C 1 2", NULL},
    };
    check_readings(cases, COUNT_OF(cases));
}

static void pdb_frames_end_at_endmdl_or_end(void **state) {
    (void)state;
    static const ReadingCase cases[] = {
        {"REMARK   1\n" MODEL MODEL "CONECT    1    2\nEND\n", PDB_HEADINGS MODEL_ROWS MODEL_ROWS,
         NULL},
        {CARBON CARBON "END\n" CARBON CARBON, PDB_HEADINGS MODEL_ROWS MODEL_ROWS, NULL},
        {MODEL "MODEL        2\n" CARBON, PDB_HEADINGS MODEL_ROWS,
         "only the 1 whole frame is read"},
        {MODEL "MODEL        2\n", PDB_HEADINGS MODEL_ROWS, "only the 1 whole frame is read"},
        {MODEL "MODEL        2\n" CARBON MODEL, PDB_HEADINGS MODEL_ROWS MODEL_ROWS,
         "the incomplete frame is left out"},
        {"HEADER    PROTEIN\n" CARBON, PDB_HEADINGS " |" CARBON_ROW, "no END after its atoms"},
        {CARBON "ATOM      3  C   GLY A   1       1.000   2.000   3.0", NULL, "is cut short"},
    };
    check_readings(cases, COUNT_OF(cases));
}

static void gro_fields_are_found_by_their_columns(void **state) {
    (void)state;
    static const ReadingCase cases[] = {
        {GRO GRO "\n", GRO_HEADINGS GRO_ROW GRO_ROW, NULL},
        {"\n1\n" OXYGEN "1 1 1\n\n1\n" OXYGEN "1 1 1", GRO_HEADINGS GRO_ROW GRO_ROW, NULL},
        {"fine\n 1\n 9907POPE  C21810001-100.12600-101.62400   1.67900 -0.100000  0.200000  "
         "0.300000\n"
         "1000.000001000.000001000.00000\n",
         GRO_HEADINGS " vx vy vz | -100.126 -101.624 1.679 C C218 POPE 9907 10001 -0.1 0.2 0.3",
         NULL},
        {GRO "water\n 1\n" OXYGEN, GRO_HEADINGS GRO_ROW, "only the 1 whole frame is read"},
        {"water\n 1\n" OXYGEN OXYGEN "1 1 1\n", NULL, ":4: expected the 3 or 9 numbers of the box"},
        {"water\n 3999999999\n" OXYGEN "1 1 1\n", NULL, ":4: expected atom 2 of 3999999999"},
        {"water\n 2\n" OXYGEN, NULL, "is cut short"},
    };
    check_readings(cases, COUNT_OF(cases));
}

static void frames_have_their_cell_step_and_time(void **state) {
    (void)state;
    static const char *const CASES[][2] = {
        {GRO GRO, "10 2.5 0 1.8 1.8 1.8"},
        {GRO "t= 3\n1\n" OXYGEN "4 3 2 0 0 -2 0 1 1\n", "- 3 -2 5 4 2"},
        {"CRYST1   10.000   20.000   30.000  90.00  90.00 120.00 P 1\n" MODEL
         "TITLE     Protein t=   4.00000 step= 2000\n" MODEL,
         "2000 4 -10 10 17.3205 30"},
        {"CRYST1    1.000    1.000    1.000  90.00  90.00  90.00 P 1\n" MODEL
         "TITLE     STEP 2 OF THE REACTION\n" MODEL,
         "- - -"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Series *series = series_of(source_of(bytes_of(CASES[i][0])), (ReadOptions){0});
        Table *table = frame_of(series, 1);
        const double *high = table->box_high;
        assert_string_equal(
            test_text("%s %s %s", table->has_step ? test_text("%d", (int)table->step) : "-",
                      table->has_time ? test_text("%g", table->time) : "-",
                      table->has_box
                          ? test_text("%g %g %g %g", table->box_low[0], high[0], high[1], high[2])
                          : "-"),
            CASES[i][1]);
        table->close(table);
        series->close(series);
    }
}

static void names_imply_elements(void **state) {
    (void)state;
    static const char *const CASES[][3] = {
        {"CA", "ALA", "C"},   {"CA", "CA", "Ca"},  {"NA", "HEM", "N"},  {"NA+", "NA+", "Na"},
        {"1HG1", "VAL", "H"}, {"HG", "HG", "Hg"},  {"CD", "PRO", "C"},  {"CL1", "LIG", "Cl"},
        {"SOD", "SOD", "Na"}, {"K", "ION", "K"},   {"Cu", "MOL", "Cu"}, {"SE", "MSE", "Se"},
        {"MW", "SOL", ""},    {"W", "W", ""},      {"12", "UNK", ""},   {"OG", "SER", "O"},
        {"C", "C", "C"},      {"ZN", "ZN2", "Zn"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        const Bytes element = element_of_atom(bytes_of(CASES[i][0]), bytes_of(CASES[i][1]));
        assert_string_equal(test_text("%s %.*s", CASES[i][0], (int)element.size, element.data),
                            test_text("%s %s", CASES[i][0], CASES[i][2]));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pdb_fields_are_found_by_their_columns),
        cmocka_unit_test(pdb_frames_end_at_endmdl_or_end),
        cmocka_unit_test(gro_fields_are_found_by_their_columns),
        cmocka_unit_test(frames_have_their_cell_step_and_time),
        cmocka_unit_test(names_imply_elements),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
