// Formulas over a table's columns: their values, the rows that they keep, and their faults.
#include "tests/scenes/filming.h"
#include "tests/support/run.h"

static const char STARS[] = "x,y,mass,B-V,kind,twin\n"
                            "1,1,10,3,dwarf,dwarf\n"
                            "2,1,,4,giant,dwarf\n"
                            "3,1,1000,5,,giant\n"
                            "4,1,0.5,6,\"red, big\",\"red, big\"\n";

static const char *xs_of(const char *text, const char *options) {
    return filmed_values(film_text(text, options), FILMED_X);
}

static void formulas_give_their_values(void **state) {
    (void)state;
    static const char *const CASES[][2] = {
        {"x=x*10+`B-V`", "13 24 35 46"},
        {"x=X+`4`", "4 6 8 10"},
        {"x=`B-V`", "3 4 5 6"},
        {"x=i+10*n", "40 41 42 43"},
        {"x=hypot(x,2*x,2*x)", "3 6 9 12"},
        {"x=round(x/2)+round(-x/2)*-10", "11 11 22 22"},
        {"x=floor(log10(10^x))+round(tan(pi/4))", "2 3 4 5"},
        {"x=(x>1&&x<4)+2*(x<2||x>3)+4*!(x-2)", "2 5 1 2"},
        {"x=1||0&&0", "1 1 1 1"},
        {"x=missing(mass)+2*missing(kind)", "0 1 2 0"},
        {"define=a=2*x,b=a+1 x=a*b", "6 20 42 72"},
        {"define=x=x+1,x=x*x", "4 9 16 25"},
        {"define=pi=3 x=pi*x", "3 6 9 12"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        assert_string_equal(xs_of(STARS, CASES[i][0]), CASES[i][1]);
}

static void a_condition_keeps_the_rows_where_it_is_known_to_hold(void **state) {
    (void)state;
    static const char *const CASES[][2] = {
        {"mass>5", "1 3"},
        {"!(mass>5)", "4"},
        {"mass!=10", "3 4"},
        {"mass>5||x==2", "1 2 3"},
        {"!(mass>5&&x==1)", "2 3 4"},
        {"max(1,mass)>0", "1 3 4"},
        {"clamp(1,0,mass)>0", "1 3 4"},
        {"if(mass>5,1,1)", "1 3 4"},
        {"if(x<3,1,mass)", "1 2 3 4"},
        {"x>1,x<4", "2 3"},
        {"kind==\"giant\"", "2"},
        {"'giant'!=kind", "1 4"},
        {"kind==twin", "1 4"},
        {"twin!=kind", "2"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        const Filmed filmed = film_text(STARS, test_text("where=%s", CASES[i][0]));
        assert_string_equal(filmed_values(filmed, FILMED_X), CASES[i][1]);
        assert_lacks(filmed.notices, "skipped");
    }
}

static void numbers_among_names_can_be_compared(void **state) {
    (void)state;
    const char *genes = "x,y,chr\n1,1,1\n2,1,X\n3,1,02\n4,1,Y\n5,1,MT\n6,1,2\n7,1,9\n";
    assert_string_equal(xs_of(genes, "where=chr==2"), "3 6");
    assert_string_equal(xs_of(genes, "where=chr==\"2\""), "6");
    assert_string_equal(xs_of(genes, "where=chr!=2"), "1 2 4 5 7");
    const Filmed filmed = film_text(genes, "where=chr<3");
    assert_string_equal(filmed_values(filmed, FILMED_X), "1 3 6");
    assert_contains(filmed.notices, "no number and is taken as missing: \"X\"");
}

static void true_and_false_are_1_and_0(void **state) {
    (void)state;
    const char *flags = "x,y,ok\n1,1,True\n2,1,False\n3,1,\n4,1,TRUE\n5,1,false\n";
    assert_string_equal(xs_of(flags, "where=ok"), "1 4");
    assert_string_equal(xs_of(flags, "where=!ok"), "2 5");
    assert_string_equal(xs_of(flags, "where=ok==\"True\""), "1");
}

static void doubtful_conditions_are_warned_of(void **state) {
    (void)state;
    assert_contains(film_text(STARS, "where=kind!=\"Giant\"").notices,
                    "no row has \"Giant\" in column \"kind\" (did you mean \"giant\"?)");
    assert_contains(film_text(STARS, "where=mass!=\"big\"").notices, "\"mass\" holds numbers");
    assert_contains(film_text(STARS, "where=x>9").notices, "no row meets the condition");
    assert_contains(try_text(STARS, "where=x>1 y=log(mass)").notices, "line 3 of");
}

static void faults_are_explained_and_marked(void **state) {
    (void)state;
    static const char *const CASES[][3] = {
        {"y=2*mss", "-y: there is no column \"mss\" (did you mean \"mass\"?)", "2*mss\n  ^"},
        {"y=1+B-V", "write column \"B-V\" as `B-V`", "1+B-V\n  ^"},
        {"y=log(x", "expected ',' or ')' at the end", "log(x\n     ^"},
        {"y=ln(x)", "unknown function \"ln\"", "ln(x)\n^"},
        {"y=hypot(x)", "takes 2 or 3 arguments", "hypot(x)\n^"},
        {"y=x+\"a\"", "expected a number or a date", "x+\"a\"\n  ^"},
        {"where=x=1", "did you mean ==?", "x=1\n ^"},
        {"where=x>1&x<3", "did you mean &&?", "x>1&x<3\n   ^"},
        {"where=(x)in(1,2)", "write a == 1 || a == 2", "(x)in(1,2)\n   ^"},
        {"where=1<x<3", "cannot be chained", "1<x<3\n   ^"},
        {"where=mass>1,500&&x>0", "a number has no commas", "mass>1,500&&x>0\n      ^"},
        {"where=\"B-V\">4", "write column \"B-V\" as `B-V`", "\"B-V\">4\n^"},
        {"where=\"kind\"==\"giant\"", "write column \"kind\" as `kind`", "\n^"},
        {"where=!x>3", "write !(a > b)", "!x>3\n  ^"},
        {"where=kind==dwarf", "Text needs quotes", "kind==dwarf\n      ^"},
        {"where=kind==\"é\"+", "expected a number", "\"é\"+\n          ^"},
        {"where=kind==\"a", "is not closed", "kind==\"a\n      ^"},
        {"where=kind==\"\"", "missing()", "\n      ^"},
        {"where=mass>\"2020-01-01\"", "holds numbers, not dates", "\n     ^"},
        {"define=a", "--define: expected '='", "a\n ^"},
        {"y=kind*2", "column \"kind\" holds text such as \"dwarf\"", "== or !="},
        {"y=B-W", "no column \"B-W\"", "did you mean \"B-V\"?"},
        {"x=x+1 y=7", "no column \"7\"", "\"twin\""},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        const char *error = try_text(STARS, CASES[i][0]).error;
        assert_non_null(error);
        assert_contains(error, CASES[i][1]);
        assert_contains(error, CASES[i][2]);
    }
    assert_contains(try_text("timestamp,y\n1,1\n", "x=time").error, "did you mean \"timestamp\"?");
    assert_contains(try_text("date,y\n1,1\n", "x=time").notices, "there is no column \"time\"");
}

static void only_the_columns_in_use_are_read(void **state) {
    (void)state;
    const char *text = "x,y,a,b\n1,1,1.5,1.5\n2,1,2.5,2.5\n3,1,3.5,oops\n";
    assert_lacks(film_text(text, "define=unused=2*b where=a>2").notices, "oops");
    assert_contains(film_text(text, "where=b>2").notices, "oops");
}

static void frame_and_time_count_through_the_film(void **state) {
    (void)state;
    const char *options = "size=100 view=0,0,100,100 x=x+frame+10*time";
    file_write_text("a.xyz", "1\ntime=2\nH 0 0 0\n1\ntime=3\nH 0 0 0\n");
    assert_string_equal(filmed_values(film_frame("a.xyz a.xyz", options, 3), FILMED_X), "33");
    file_write_text("a.csv", "x,y\n0,1\n1,1\n2,1\n3,1\n");
    file_write_text("grow.json", "{\"frames\": 4, \"fps\": 2, \"file\": \"a.csv\", "
                                 "\"define\": [\"shown = x <= frame\"], \"where\": \"shown\"}");
    assert_string_equal(filmed_values(film_frame("grow.json", options, 0), FILMED_X), "0");
    assert_string_equal(filmed_values(film_frame("grow.json", options, 2), FILMED_X), "12 13 14");
}

static void random_numbers_stay_with_their_rows(void **state) {
    (void)state;
    assert_succeeds(run_shell("(echo x,y; seq 4000 | sed 's/$/,1/') > a.csv"));
    const char *options = "size=100 view=0,0,100,100 define=u=random() x=100*u";
    const Filmed all = film_frame("a.csv", options, 0);
    const Filmed some = film_frame("a.csv", test_text("%s where=i>=1000&&u<0.25", options), 0);
    assert_in_range(some.count, 650, 850);
    size_t kept = 0;
    for (size_t i = 1000; i < all.count; i++)
        if (all.discs[i].x < 25)
            assert_true(kept < some.count && some.discs[kept++].x == all.discs[i].x);
    assert_int_equal(kept, some.count);
}

// Every default, the order and the categories follow the rows that are kept.
static void pictures_equal_those_of_a_table_that_awk_made(void **state) {
    (void)state;
    assert_succeeds(run_shell("awk 'BEGIN { print \"x,y,u,kind\"; for (i = 0; i < 40000; i++) "
                              "print int(999 * rand()) \",\" int(999 * rand()) \",\" "
                              "int(999 * rand()) \",k\" int(i / 5000) }' > all.csv"));
    static const char *const CONDITIONS[][2] = {
        {"u > 300 && kind != \"k1\"", "$3 > 300 && $4 != \"k1\""},
        {"u < 20", "$3 < 20"},
        {"i == 39999 || i == 0", "NR == 40001 || NR == 2"},
        {"u >= 0", "1"}};
    static const char *const OPTIONS[] = {"--color-by kind --order shuffle",
                                          "--color-by u --color-scale equalize --order -u",
                                          "--blend density"};
    for (size_t i = 0; i < COUNT_OF(CONDITIONS); i++) {
        assert_succeeds(run_shell("awk -F, -v OFS=, 'NR == 1; NR > 1 && (%s) "
                                  "{ $2 = $2 * $2 - $3; print }' all.csv > some.csv",
                                  CONDITIONS[i][1]));
        for (size_t j = 0; j < COUNT_OF(OPTIONS); j++)
            assert_succeeds(run_shell(
                "options='-s 90 --aspect stretch %s'; circler render some.csv $options -o a.ppm && "
                "circler render all.csv $options -y 'y^2 - u' --where '%s' -o b.ppm && "
                "cmp a.ppm b.ppm",
                OPTIONS[j], CONDITIONS[i][0]));
    }
}

static void repeated_options_add_up_and_info_gives_them_back(void **state) {
    (void)state;
    file_write_text("a.csv", STARS);
    const Run run = assert_succeeds(run_circler("info", "a.csv", "--json", "--define", "a = x",
                                                "--define", "b = 2 * a", "--where", "b > 2",
                                                "--where", "b < 8", "--order", "-x + b"));
    assert_contains(run.out, "\"rows\":\t2,");
    assert_contains(run.out, "\"skipped\":\t0,");
    assert_contains(run.out, "\"--where=b > 2, b < 8\"");
    assert_contains(run.out, "\"order_by\":\t\"-x + b\"");
}

static void no_guess_takes_a_formula_for_a_column(void **state) {
    (void)state;
    assert_string_equal(xs_of("a,b\n1.5,2.5\n7.5,4.5\n", "color_by=a*b"), "1.5 7.5");
    assert_string_equal(xs_of(STARS, "color_by=-x"), "1 2 3 4");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(formulas_give_their_values),
        scratch_test(a_condition_keeps_the_rows_where_it_is_known_to_hold),
        scratch_test(numbers_among_names_can_be_compared),
        scratch_test(true_and_false_are_1_and_0),
        scratch_test(doubtful_conditions_are_warned_of),
        scratch_test(faults_are_explained_and_marked),
        scratch_test(only_the_columns_in_use_are_read),
        scratch_test(frame_and_time_count_through_the_film),
        scratch_test(random_numbers_stay_with_their_rows),
        scratch_test(pictures_equal_those_of_a_table_that_awk_made),
        scratch_test(repeated_options_add_up_and_info_gives_them_back),
        scratch_test(no_guess_takes_a_formula_for_a_column),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
