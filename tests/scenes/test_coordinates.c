// The right columns are drawn, or the table is refused.
#include "tests/scenes/filming.h"
#include "tests/support/run.h"

// Column n holds n + 0.5 in the first row, so a circle's place tells which were chosen.
static Filmed try_header(const char *header, const char *options) {
    const char *first = "1.5", *second = "0.25";
    int column = 1;
    for (const char *at = header; *at; at++)
        if (*at == ',') {
            first = test_text("%s,%d.5", first, ++column);
            second = test_text("%s,0.25", second);
        }
    return try_text(test_text("%s\n%s\n%s\n", header, first, second),
                    test_text("size=100 view=0,0,100,100 %s", options));
}

static const char *outcome(Filmed filmed) {
    return filmed.error ? filmed.error
                        : test_text("%d %d", (int)filmed.discs[0].x, (int)filmed.discs[0].y);
}

static void names_choose_the_columns(void **state) {
    (void)state;
    static const char *const CASES[][2] = {
        {"t,Y,X", "3 2"},
        {"t,x [m],y (m),z", "2 3"},
        {"lat,lon,x,y", "3 4"},
        {"mass,Latitude,Longitude", "3 2"},
        {"mass,lat,lng", "3 2"},
        {"mass,reclat,reclong", "3 2"},
        {"n,decimalLatitude,decimalLongitude", "3 2"},
        {"src_lat,src_lon,lat,long", "4 3"},
        {"Northing,Easting,height", "2 1"},
        {"vx,vy,pos_x,pos_y", "3 4"},
        {"area,X_centroid,Y_centroid", "2 3"},
        {"n,UMAP-2,UMAP-1", "3 2"},
        {"PC1,PC2,PC3,PC10,PC11,PC12", "1 2"},
        {"n,tsne_0,tsne_1,tsne_2", "2 3"},
        {"n,c_pos[1],c_pos[2]", "2 3"},
        {"id,height,weight", "2 3"},
        {"height,userID,weight,cell_id", "1 3"},
        {",height,weight", "2 3"},
        {"y,time", "2 1"},
        {"Höhe,Breitengrad,Längengrad", "3 2"},
        {"Breite,Länge", "2 1"},
        {"n,Широта,Долгота", "3 2"},
        {"n,緯度,経度", "3 2"},
        {"mag,X_IMAGE,Y_IMAGE", "2 3"},
        {"z_height,y_lat,x_lon", "3 2"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        const Filmed filmed = try_header(CASES[i][0], "");
        assert_string_equal(test_text("%s: %s%s", CASES[i][0], outcome(filmed), filmed.notices),
                            test_text("%s: %s", CASES[i][0], CASES[i][1]));
    }
    assert_contains(try_header("age,test1,test2", "").notices, "pair \"test1\" and \"test2\"");
}

static void doubt_is_refused_with_the_columns_listed(void **state) {
    (void)state;
    static const char *const HEADERS[] = {
        "height,weight,age", "t,vx,vy",
        "t,vel_x,vel_y",     "t,x_error,y_error",
        "V1,V2,V3",          "x1,y1,x2,y2",
        "id,height",         "grid,height,weight",
        "x,y,X,t",           "PC1,PC2,UMAP1,UMAP2",
        "a,b,c,d,e,f",       "start_lat,start_lon,end_lat,end_lon"};
    for (size_t i = 0; i < COUNT_OF(HEADERS); i++) {
        const char *message = test_text("%s: %s", HEADERS[i], outcome(try_header(HEADERS[i], "")));
        assert_contains(message, "-x and -y. The columns are \"");
    }
}

static void a_guess_that_may_be_wrong_is_told(void **state) {
    (void)state;
    assert_contains(outcome(try_header("mag,RA_ICRS,DE_ICRS", "")),
                    "-x \"RA_ICRS\" -y \"DE_ICRS\"");
    assert_contains(film_text("place,age,height\nPOINT (1 2),30,4\n", "").notices,
                    "drawing the columns of numbers, \"age\" and \"height\"");
    const char *row = "5 4 3 2 1 5 4 3 2 1 5 4 3 2 1 5 4 3 2 1\n";
    assert_contains(film_text(test_text("%s%s", row, row), "").notices, "save the transposed");
}

static void options_name_columns_or_number_them(void **state) {
    (void)state;
    assert_string_equal(outcome(try_header("x,y,Mass", "x=mASS y=1")), "3 1");
    assert_string_equal(outcome(try_header("t,T,1", "x=T y=1")), "2 3");
    assert_string_equal(outcome(try_header("x,y,z", "y=z")), "1 3");
    assert_string_equal(outcome(try_header("height,weight", "x=weight")), "2 1");
    assert_contains(outcome(try_header("x,y,z", "x=y")), "name two with -x and -y");
    assert_contains(outcome(try_header("x,y", "x=3")), "-x: there is no column \"3\"");
    assert_contains(outcome(try_header("x,y,speed", "color_by=sped")),
                    "--color-by: there is no column \"sped\" (did you mean \"speed\"?). "
                    "The columns are \"x\", \"y\", \"speed\"");
    assert_contains(
        outcome(try_text("{\"circles\": [{\"x\": 1, \"y\": 1}], \"color_by\": \"n\"}", "")),
        ": color_by: there is no column");
    assert_contains(outcome(try_text("x,y,a,b\nleft,1,2,3\nright,1,2,3\n", "")),
                    "column \"x\" holds text");
}

static void row_counters_are_left_out(void **state) {
    (void)state;
    const Filmed counted = film_text("1 5.5 7 9\n2 6.5 4 9\n3 1.5 2 9\n", "");
    assert_string_equal(outcome(counted), "5 7");
    assert_contains(counted.notices, "has no header: drawing columns 2 and 3");
    assert_string_equal(outcome(film_text("4 5 7\n9 6 4\n3 1 2\n", "")), "4 5");
    assert_string_equal(outcome(film_text("0 5\n1 7\n2 4\n", "")), "0 5");
    assert_string_equal(outcome(film_text("k,a,b\n0,5,7\n1,9,4\n2,1,2\n", "")), "5 7");
    const char *filtered = "";
    for (int i = 0; i < 20; i++)
        filtered = test_text("%s%d %d 7\n", filtered, 1000 + i + i / 5, 30 - i);
    assert_string_equal(outcome(film_text(filtered, "")), "30 7");
}

static void places_in_one_cell_are_refused(void **state) {
    (void)state;
    static const char *const CELLS[] = {"45.7601, 4.8357", "POINT (4.8357 45.7601)",
                                        "1 Mill Lane (41.881, -87.623)", "[2.349,48.853,35]"};
    const char *table = "dock;places;position\n20016;19;%s\n6032;26;%s\n";
    for (size_t i = 0; i < COUNT_OF(CELLS); i++)
        assert_contains(outcome(try_text(test_text(table, CELLS[i], CELLS[i]), "")),
                        "column \"position\" seems to hold both coordinates");
    assert_contains(outcome(try_text("[{\"a\": 5, \"b\": 7, \"at\": \"4.8357 45.7601\"}]", "")),
                    "column \"at\" seems to hold both");
    assert_null(try_text(test_text(table, CELLS[0], CELLS[0]), "x=dock y=places").error);
    assert_null(try_text(test_text(table, "3.2 (1.15, 5.30)", "12.03.2020"), "").error);
}

// A table without a header, with a column for each letter.
static const char *try_kinds(const char *letters) {
    const char *rows = "";
    for (int row = 0; row < 40; row++)
        for (const char *letter = letters; *letter; letter++) {
            const int mixed = (row * 17 + 5) % 40, place = (int)(letter - letters);
            const double value = *letter == 'f'   ? row / 3 % 2
                                 : *letter == 'i' ? 100 + mixed
                                 : *letter == 's' ? row * 10
                                 : *letter == 'u' ? row * row * 3
                                 : *letter == 't' ? mixed % 4
                                 : *letter == 'r' ? row >> 1
                                 : *letter == 'w' ? mixed * 53 % 97
                                                  : mixed + place + 0.5;
            rows = test_text("%s%g%s", rows, value, letter[1] ? "," : "\n");
        }
    return outcome(try_text(rows, "size=100 view=0,0,100,100"));
}

static void a_flag_an_id_or_a_type_is_never_guessed(void **state) {
    (void)state;
    assert_contains(try_kinds("fww"), "column 1 looks like a flag");
    assert_contains(try_kinds("mfm"), "column 2 looks like a flag");
    assert_contains(try_kinds("imm"), "column 1 looks like an id");
    assert_contains(try_kinds("tmm"), "column 1 looks like an id or a type");
    assert_contains(try_kinds("wtmm"), "column 2 looks like a type");
    assert_contains(try_kinds("umm"), "column 1 looks like an id or a type");
    assert_string_equal(try_kinds("smm"), "0 6");
    assert_string_equal(try_kinds("mmf"), "5 6");
    assert_string_equal(try_kinds("wwm"), "71 71");
    assert_string_equal(try_kinds("fm"), "0 6");
}

// 200 rows from awk, in which n counts them, i and j run over a grid, and a, b and c are scattered.
static const char *try_rows(const char *cells) {
    const Run run = run_shell(
        "seq 0 199 | awk '{ n = $1; i = int(n / 20); j = n %% 20; "
        "a = n * n * 37 %% 1009; b = n * n * 59 %% 997; c = n * n * 83 %% 991; print %s }'",
        cells);
    assert_succeeds(run);
    return outcome(try_text(run.out, "size=100 view=0,0,100,100"));
}

static void frames_and_ids_are_told_from_a_grid(void **state) {
    (void)state;
    static const char *const FILMS[] = {
        "i, j, b + 0.5, c + 0.5",
        "100 * i, j + 1, j * 37 % 23 + i / 100, j * 11 % 19 - i / 100, a",
        "i / 10, j * 7 % 20, b, c",
        "i, j, i * 7 % 10 + j / 100, i * 3 % 10 - j / 100",
    };
    for (size_t i = 0; i < COUNT_OF(FILMS); i++)
        assert_contains(try_rows(FILMS[i]), "may be a frame and an id; if so, give -x 3 -y 4");
    assert_string_equal(try_rows("i + 2, j + 3, sin(i / 3 + j / 5), cos(j / 4)"), "2 3");
    assert_string_equal(try_rows("i + 2, j + 3, b + 0.5"), "2 3");
    assert_string_equal(try_rows("i + 2, j + 3, b + 0.5, c / 1000"), "2 3");
    assert_string_equal(try_rows("i + 2, a + 3, b + 0.5, c + 0.5"), "2 3");
}

static void a_mask_is_named(void **state) {
    (void)state;
    assert_contains(try_rows("a % 2, b % 2, c % 2"), "looks like a mask");
    assert_contains(try_rows("\"0 0 0 0 0 0 0 0\", a % 2, \"0 0 0 0 0 0 0 0\""), "numpy.argwhere");
    assert_string_equal(try_rows("a % 2, b % 2"), "0 0");
}

static void whole_numbers_that_measure_are_guessed(void **state) {
    (void)state;
    assert_contains(
        outcome(try_text("1951 2.5 1.5\n1990 3.5 1.5\n1951 4.5 1.5\n2004 5.5 1.5\n1987 6.5 1.5\n"
                         "1962 7.5 1.5\n1990 8.5 1.5\n1975 9.5 1.5\n",
                         "size=100 view=1900,0,2000,100")),
        "51 2");
    assert_string_equal(try_rows("18 + a % 60, 60.5 + b % 30, 1.5 + c % 40 / 100"), "18 60");
    assert_string_equal(try_rows("18 + a % 60, 60.5 + b % 30, 150.5 + c % 40"), "18 60");
    assert_string_equal(try_rows("5 + a % 8, 20.5 + b % 30, 1.1 + c % 40 / 100"), "5 20");
    assert_contains(try_rows("a % 40, b + 0.5, c + 0.5"), "looks like an id or a type");
    assert_contains(try_rows("20 + int(n / 5), b + 0.5, c + 0.5"), "looks like an id or a type");
    assert_contains(try_rows("90000 + 31 * a, b + 0.5, c + 0.5"), "looks like an id or a type");
    // A sample of many pixel positions may be all different, and span as many values as there are
    // rows.
    assert_succeeds(run_shell("seq 0 9999 | awk '{ print $1 * $1 %% 1000003 + 0.5, "
                              "int($1 / 2) * 7919 %% 10007, 1 }' > p.txt"));
    assert_null(film_frame("p.txt", "", 0).error);
    assert_succeeds(
        run_shell("seq 0 9999 | awk '{ print $1 * 7 %% 7919, $1 * 3 %% 101, 1 }' > q.txt"));
    assert_null(film_frame("q.txt", "", 0).error);
}

static void later_inputs_share_the_guess(void **state) {
    (void)state;
    file_write_text("a.txt", "1 5.5 7\n2 6.5 4\n3 1.5 2\n");
    file_write_text("b.txt", "8 30.5 40\n");
    assert_string_equal(outcome(film_frame("a.txt b.txt", "size=100 view=0,0,100,100", 1)),
                        "30 40");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(names_choose_the_columns),
        scratch_test(doubt_is_refused_with_the_columns_listed),
        scratch_test(a_guess_that_may_be_wrong_is_told),
        scratch_test(options_name_columns_or_number_them),
        scratch_test(row_counters_are_left_out),
        scratch_test(places_in_one_cell_are_refused),
        scratch_test(a_flag_an_id_or_a_type_is_never_guessed),
        scratch_test(frames_and_ids_are_told_from_a_grid),
        scratch_test(a_mask_is_named),
        scratch_test(whole_numbers_that_measure_are_guessed),
        scratch_test(later_inputs_share_the_guess),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
