// Small text tables, as people and programs save them.
#include "tests/formats/readers/reading.h"

#define XY "table x y | 1.5 2; 3 -4.25"
#define HEADLESS "table _ _ | 1.5 2; 3 -4.25"

static void separators_and_line_ends_make_no_difference(void **state) {
    (void)state;
    static const ReadingCase cases[] = {
        {"x,y\n1.5,2\n3,-4.25\n", XY, NULL},
        {"x,y\r\n1.5,2\r\n3,-4.25", XY, NULL},
        {"x,y\r1.5,2\r3,-4.25\r", XY, NULL},
        {"x,y\r\r\n1.5,2\r\r\n3,-4.25\r\r\n\x1A", XY, NULL},
        {"\xEF\xBB\xBFx;y\n1.5;2\n3;-4.25\n", XY, NULL},
        {"x\ty\n1.5\t2\n3\t-4.25\n", XY, NULL},
        {"x y\n1.5\t2\n3\t-4.25\n", XY, NULL},
        {"x\ty\n1.5\t\t2\n3\t-4.25\n", XY, NULL},
        {"  x     y\n  1.5   2  \n  3\t -4.25 # last\n", XY, NULL},
        {"x , y\n1.5 , 2\n3 , -4.25\n", XY, NULL},
        {"x, y\n1.5, 2\n3, -4.25\n", XY, NULL},
        {"x|y\n1.5|2\n3|-4.25\n", XY, NULL},
        {"x,y,\n1.5,2,\n3,-4.25,\n", XY, NULL},
        {"x,y\n1.5,2,\n3,-4.25,\n", XY, NULL},
        {"\"x\",\"y\"\n\"1.5\",\"2\"\n\"\",\"\"\n\"3\",\"-4.25\"\n", XY, NULL},
        {"\n\nx,y\n\n1.5,2\n,\n  \n3,-4.25\n\n\n", XY, NULL},
        {"x,y\n1.5°,2° N\n3\xB0\x45,4.25°S\n", XY, NULL},
        {"x,y\n+15e-1,2.\n0.3D+01,\u22124.25\n", XY, NULL},
    };
    check_readings(cases, COUNT_OF(cases));
}

static void the_header_is_found_among_titles_comments_and_units(void **state) {
    (void)state;
    static const ReadingCase cases[] = {
        {"Survey\nx,y\n1.5,2\n3,-4.25\n", XY, NULL},
        {"Survey, north\nx,y\n1.5,2\n3,-4.25\n", XY, NULL},
        {"Run five\nx y\n1.5 2\n3 -4.25\n", XY, NULL},
        {"Survey,\nSamples,2\n,\nx,y\n1.5,2\n3,-4.25\n", XY, NULL},
        {"[Data]\nx,y\n1.5,2\n3,-4.25\n", XY, NULL},
        {"sep=;\nx;y\n1,5;2\n3;-4,25\n", XY, NULL},
        {"# it's \"open\nx,y\n1.5,2\n# 9,9\n3,-4.25\n// end\n", XY, NULL},
        {"x,y\nm,m\n---,---\n1.5,2\n3,-4.25\n", XY, NULL},
        {"x,y\n-,-\n1.5,2\n3,-4.25\n", XY, NULL},
        {"east,north\n[km],[km]\n1.5,2\n3,-4.25\n", "table east north | 1.5 2; 3 -4.25", NULL},
        {"a,b,c\nfeet,yards,miles\n1,2,3\n", "table a b c | 1 2 3", NULL},
        {"a,b\nfloat,float\n1,2\n", "table a b | 1 2", NULL},
        {"'x','y'\n1.5,2\n3,-4.25\n", XY, NULL},
        {"# x y\n1.5 2\n3 -4.25\n", XY, NULL},
        {"#x,y\n1.5,2\n3,-4.25\n", XY, NULL},
        {"% x y\n1.5,2\n3,-4.25\n", XY, NULL},
        {"2\nx y\n1.5 2\n3 -4.25\n", XY, NULL},
        {"x (m) y (m)\n1.5 2\n3 -4.25\n", "table x (m) y (m) | 1.5 2; 3 -4.25", NULL},
        {"x,y,2020\n1,2,3\n4,5,6\n", "table x y 2020 | 1 2 3; 4 5 6", NULL},
        {"0,1\n1.5,2\n3,-4.25\n", "table 0 1 | 1.5 2; 3 -4.25",
         "if it is a point, give --header none"},
        {"x,y\n", "table x y |", NULL},
        {"x y", "table x y |", NULL},
        {"# x y\n", "table x y |", NULL},
        {"name,kind\na,b\nc,d\n", "table name$ kind$ | a b; c d", NULL},
    };
    check_readings(cases, COUNT_OF(cases));
}

static void totals_and_notes_under_the_rows_are_left_out(void **state) {
    (void)state;
#define ROWS "x,y\n1.5,2\n3,-4.25\n"
    static const ReadingCase cases[] = {
        {ROWS "Total,-2.25\n", XY, ":4: the last row is labelled as a total"},
        {"x;y\n1,5;2\n3;-4,25\nGesamtergebnis;-2,25\n", XY, ":4: the last row is labelled"},
        {ROWS "\nSource: the office", XY, ":5: the text from here on is taken for notes"},
        {ROWS ",\nNotes,\n\nSurvey, 2021, table 3\n", XY, ":5: the text from here on"},
        {ROWS "Total,-2.25\n\n\nSource,\n", XY, ":4: the last row is labelled as a total"},
        {ROWS "Total,-2.25\n\n\nSource,\n", XY, ":7: the text from here on"},
        {ROWS "\n# end\n", XY, NULL},
        {"x,y,n\n1,2,\"a\n\nb\"\n", "table x y n$ | 1 2 a\n\nb", NULL},
        {"n,x,y,\na,1,2,\n\nb,3,4,\n", "table n$ x y | a 1 2; b 3 4", NULL},
        {"n,x,y,r\na,1,2,3\n\nb,3,4,\n", "table n$ x y r | a 1 2 3; b 3 4 ?", NULL},
        {"n,x,y\na,1,2\nb,,\n", "table n$ x y | a 1 2; b ? ?", NULL},
        {"n,x,y\na,1,2\n\nb,NA,NA\n", "table n$ x y | a 1 2; b ? ?", NULL},
        {"n,x,y\na,1,2\nb,3,4\nc", NULL, "seems to be cut short"},
    };
    check_readings(cases, COUNT_OF(cases));
}

static void a_table_needs_no_header(void **state) {
    (void)state;
    static const ReadingCase cases[] = {
        {"1.5,2\n3,-4.25\n", HEADLESS, NULL},
        {"2\n1.5 2\n3 -4.25\n", HEADLESS, NULL},
        {"# Source: us\n1.5,2\n3,-4.25\n", HEADLESS, NULL},
        {"1,5 2\n3 -4,25\n", HEADLESS, NULL},
        {"1 100,5\n2 200,5\n", "table _ _ | 1 100.5; 2 200.5", NULL},
        {"0,1\n2,3\n", "table _ _ | 0 1; 2 3", NULL},
        {"1 2\n", "table _ _ | 1 2", NULL},
        {"a,1,2\nb,3,4\n", "table _$ _ _ | a 1 2; b 3 4", NULL},
        {",2\n3,4\n5,6\n", "table _ _ | ? 2; 3 4; 5 6", NULL},
        {"oops,2.5\n3,4\n5,6\n", "table _ _ | ? 2.5; 3 4; 5 6", ":1: \"oops\" in column 1"},
        {"oops,2\n3,4\n5,6\n", "table oops 2 | 3 4; 5 6", ":1: taken as the header"},
        {"x pos y pos\n1.5 2\n3 -4.25\n", HEADLESS, ":1: not taken as the header"},
    };
    check_readings(cases, COUNT_OF(cases));
}

static void an_unnamed_index_is_a_counter(void **state) {
    (void)state;
    static const ReadingCase cases[] = {
        {",x,y\n0,1.5,2\n1,3,4\n", "table _ x y | 0 1.5 2; 1 3 4", NULL},
        {",0,1\n0,1,2\n1,3,4\n", "table _ 0 1 | 0 1 2; 1 3 4", NULL},
        {"\"x\" \"y\"\n\"1\" 1.5 2\n\"2\" 3 4\n", "table _ x y | 1 1.5 2; 2 3 4", NULL},
        {"\"x\" \"y\"\n\"7\" 1.5 2\n\"2\" 3 4\n", "table _ x y | 7 1.5 2; 2 3 4", NULL},
        {"x\ty\n7\t1.5\t2\n2\t3\t4\n", "table _ x y | 7 1.5 2; 2 3 4", NULL},
        {"x\ty\na\t1.5\t2\nb\t3\t4\n", "table _$ x y | a 1.5 2; b 3 4", NULL},
    };
    check_readings(cases, COUNT_OF(cases));
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Series *series = series_of(source_of(bytes_of(cases[i].input)), (ReadOptions){0});
        assert_int_equal(series->schema.columns[0].role, ROLE_COUNTER);
        assert_int_equal(series->schema.columns[1].role, ROLE_NONE);
        series->close(series);
    }
}

static void the_decimal_mark_is_told_or_doubted_aloud(void **state) {
    (void)state;
    static const ReadingCase cases[] = {
        {"x;y\n1,5;2\n3;-4,25\n", XY, NULL},
        {"x\ty\n1,5\t2\n3\t-4,25\n", XY, NULL},
        {"x,y\n\"1,5\",2\n3,\"-4,25\"\n", XY, NULL},
        {"x;y\n1.234,5;1,234\n2.000;1 000,5\n", "table x y | 1234.5 1.234; 2000 1000.5", NULL},
        {"x,y\n\"1,234.5\",\"1,234\"\n1.234,1'000\n", "table x y | 1234.5 1234; 1.234 1000", NULL},
        {"x;y\n1.234;5.678\n", "table x y | 1.234 5.678", NULL},
        {"x;y\n1,234;5,678\n", "table x y | 1.234 5.678", "1,234 is read as 1.234"},
        {"x\ty\n1,234\t5\n", "table x y | 1234 5", "1,234 is read as 1234"},
        {"x;y\n1.234;0,5\n", "table x y | 1234 0.5", "column \"x\" do not show their decimal"},
        {"x;y\n0.5;1\n1.5;2\n2,5;3\n", "table x y | 0.5 1; 1.5 2; 2.5 3",
         ":4: \"2,5\" is read with a decimal comma"},
    };
    check_readings(cases, COUNT_OF(cases));
}

static void text_keeps_its_separators_quotes_and_accents(void **state) {
    (void)state;
    static const ReadingCase cases[] = {
        {"n,x,y\r\n\"a,b\r\nc\",1,2\r\n", "table n$ x y | a,b\nc 1 2", NULL},
        {"n,x,y\n\"a \"\"b\"\"\",1,2\n\"c \\\"d\\\"\",3,4\n\"e\\\",5,6\n",
         "table n$ x y | a \"b\" 1 2; c \"d\" 3 4; e\\ 5 6", NULL},
        {"n,x,y\n5\" nail,1,2\n\"Big\" Ben,3,4\n", "table n$ x y | 5\" nail 1 2; \"Big\" Ben 3 4",
         NULL},
        {"n x y\n\"a b\" 1 2\n", "table n$ x y | a b 1 2", NULL},
        {"n,x,y\na;b 10 20,1,2\nc;d 30 40,3,4\n", "table n$ x y | a;b 10 20 1 2; c;d 30 40 3 4",
         NULL},
        {"Gr\xF6\xDF\x65;x;y\n\x80;1;2\n", "table Größe$ x y | € 1 2", NULL},
        {"color,x,y\n#ff0000,1,2\n#0f0,3,4\n", "table color$ x y | #ff0000 1 2; #0f0 3 4", NULL},
        {"n,x,y\nNa,1,2\nNA,3,4\nNone,5,6\nK,7,8\n",
         "table n$ x y | Na 1 2; ? 3 4; None 5 6; K 7 8", NULL},
        {"c,x\n1,1\n2,1\n3,1\n4,1\nX,1\nX,1\nY,1\n",
         "table c$ x | 1 1; 2 1; 3 1; 4 1; X 1; X 1; Y 1", NULL},
    };
    check_readings(cases, COUNT_OF(cases));
}

static void gaps_are_missing_and_faults_are_named(void **state) {
    (void)state;
    static const ReadingCase cases[] = {
        {"x,y\n,1\nNA,2\nnan,3\n#N/A,4\n5,inf\n", "table x y | ? 1; ? 2; ? 3; ? 4; 5 inf", NULL},
        {"x,y\n1,2\nabc,3\n4,5\n", "table x y | 1 2; ? 3; 4 5", ":3: \"abc\" in column \"x\""},
        {"x,y,r\n1,2\n3,4,5\n", "table x y r | 1 2 ?; 3 4 5", ":2: fewer than 3 values"},
        {"x y r\n3 4 5\n1 2\n6 7 8\n", "table x y r | 3 4 5; ? ? ?; 6 7 8", ":3: fewer than 3"},
        {"x,y,r\n1,2,3\n4,5,6\n7,8", NULL, ":4: expected 3 values, but found 2: the file seems"},
        {"x,y\n1,2\n3,4\n5,6,7\n8,9\n", NULL, ":4: expected 2 values, but found 3"},
        {"x,y\n1,5,2\n1,7,4\n", NULL, ":1: the header has 2 names but the rows have 3"},
        {"x,y,n\n1,2,a\n3,4,\"b\n5,6,c\n", NULL, ":3: a cell opens with a double quote"},
        {"x,y,n\n1,2,\"a\n3,4,\"b\n5,6,c\n", NULL, ":2: a cell opens with a double quote"},
        {"# Rows: none\n", NULL, "no header and no rows"},
        {"(\t\"    \v$)0\n0 \"\x83", NULL, "no header and no rows"}, // a header with no names
        {" \n\n", NULL, "is empty"},
        {"x\ty\n7\t1\t2\n7\t3\t4\n", NULL, ":1: the header has 2 names but the rows have 3"},
        {"x,y\n1,2\n-3°W,20°C\n4,5\n", "table x y | 1 2; ? ?; 4 5", ":3: \"-3°W\" in column"},
    };
    check_readings(cases, COUNT_OF(cases));
}

static void every_guess_can_be_stated(void **state) {
    (void)state;
    check_reading(bytes_of("x:y\n1:2\n"), "table x:y |", "give their --separator");
    check_reading_with((ReadOptions){.separator = ':'}, "x:y\n1.5:2\n3:-4.25\n", XY, NULL);
    check_reading_with((ReadOptions){.separator = 1}, "x\1y\n1.5\0012\n3\1-4.25\n", XY, NULL);
    check_reading_with((ReadOptions){.separator = ' '}, "x,1 y\n1,5 2\n", "table x,1 y | 1.5 2",
                       NULL);

    check_reading(bytes_of("x\ty\n1,234\t5\n"), "table x y | 1234 5", "--decimal");
    check_reading_with((ReadOptions){.decimal_mark = ','}, "x\ty\n1,234\t5.000\n",
                       "table x y | 1.234 5000", NULL);
    check_reading_with((ReadOptions){.decimal_mark = '.'}, "x;y\n1,234;5.000\n",
                       "table x y | 1234 5", NULL);

    const ReadOptions none = {.header_line = NO_HEADER}, first = {.header_line = 1},
                      third = {.header_line = 3};
    check_reading_with(none, "0,1\n0.5,2.5\n1.5,3.5\n", "table _ _ | 0 1; 0.5 2.5; 1.5 3.5", NULL);
    check_reading_with(none, "# x,y\n1.5,2\n3,-4.25\n", HEADLESS, NULL);
    check_reading_with(none, "oops,2\n3,4\n5,6\n", "table _ _ | ? 2; 3 4; 5 6", ":1: \"oops\"");
    check_reading_with(first, "0,1\n0.5,2.5\n", "table 0 1 | 0.5 2.5", NULL);
    check_reading_with(first, "400.5,500\n1,2\n", "table 400.5 500 | 1 2", NULL);
    check_reading_with(first, "# a b\n#\n#\n#\n#\n#\n#\n#\n#\n# x y\n1 2\n", "table a b | 1 2",
                       NULL);
    check_reading_with(third, "1,2\n\"\nx,y\nm,m\n1.5,2\n3,-4.25\n", XY, NULL);
    check_reading_with(third, "\n\nx,y\n1,2\nabc,3\n4,5\n", "table x y | 1 2; ? 3; 4 5",
                       ":5: \"abc\"");
    check_reading_with(third, "x,y\n1,2\n\n3,4\n", NULL,
                       "line 3, which should be the header, is empty");
    check_reading_with(third, "x,y\n1,2\n", NULL, "is past the end");
    check_reading_with(first, "title\na,1,2,3\n", NULL, ":1: the header has 1 names");
    check_reading_with(first, "1\n\nH 1 2 3\n", "xyz species$ x y z | H 1 2 3",
                       "--header does not apply");
}

static void blocks_of_rows_get_a_warning(void **state) {
    (void)state;
    static const ReadingCase cases[] = {
        {"x y\n1.5 2\n\n\n3 -4.25\n", XY, ":3: another block of rows starts here"},
        {"x y\r\n1.5 2\r\n\r\n# t=1\r\n3 -4.25\r\n", XY, ":4: another block"},
        {"x,y\n1.5,2\n#step 20\n3,-4.25\n", XY, ":3: another block"},
        {"x y\n1.5 2\n\n3 -4.25\n\n\n# total: 2\n", XY, NULL},
        {"x y\n1.5 2\n# 7 8\n# Oslo 7 8\n# checked by hand\n3 -4.25\n", XY, NULL},
    };
    check_readings(cases, COUNT_OF(cases));
}

static void joined_tables_are_one_where_their_headers_agree(void **state) {
    (void)state;
    static const ReadingCase cases[] = {
        {"x,y\n1.5,2\nx,y\n3,-4.25\n", XY, ":3: the header comes again, and the 2 tables"},
        {"\uFEFFx;y\r\n1,5;2\r\n\uFEFFx;y\r\n3;-4,25\r\n", XY, ":3: the header comes again"},
        {"n x y\nna 1 2\n n x y\nn 3 4\n", "table n$ x y | na 1 2; n 3 4", ":3: the header comes"},
        {"0,1\n0.5,2\n0,1\n", "table 0 1 | 0.5 2; 0 1", "pandas"},
        {"x,y\n1,2\n3,4\ny,x\n5,6\n", NULL, ":4: \"y,x\" is another header"},
        {"x,y\n1,2\n3,4\nx,z\n5,6\n", NULL, ":4: \"x,z\" is another header"},
    };
    check_readings(cases, COUNT_OF(cases));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(separators_and_line_ends_make_no_difference),
        cmocka_unit_test(the_header_is_found_among_titles_comments_and_units),
        cmocka_unit_test(totals_and_notes_under_the_rows_are_left_out),
        cmocka_unit_test(a_table_needs_no_header),
        cmocka_unit_test(an_unnamed_index_is_a_counter),
        cmocka_unit_test(the_decimal_mark_is_told_or_doubted_aloud),
        cmocka_unit_test(text_keeps_its_separators_quotes_and_accents),
        cmocka_unit_test(gaps_are_missing_and_faults_are_named),
        cmocka_unit_test(every_guess_can_be_stated),
        cmocka_unit_test(blocks_of_rows_get_a_warning),
        cmocka_unit_test(joined_tables_are_one_where_their_headers_agree),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
