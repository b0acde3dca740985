// Numbers that give categories keep the digits that tell them apart.
#include <cjson/cJSON.h>
#include <string.h>

#include "tests/cmd/samples.h"

#define LONG_ID "72057594062103914"

// The categories that `info` finds, each with a space after it.
static const char *categories_of(const char *input) {
    const Run run = assert_succeeds(
        run_shell("circler info %s --color-by 3 --color-scale category --json", input));
    cJSON *report = cJSON_Parse(run.out);
    const char *names = "";
    const cJSON *layer = cJSON_GetObjectItem(report, "layers")->child;
    for (const cJSON *each = cJSON_GetObjectItem(layer, "categories")->child; each;
         each = each->next)
        names = test_text("%s%s ", names, cJSON_GetObjectItem(each, "name")->valuestring);
    cJSON_Delete(report);
    return names;
}

static void leading_zeros_and_long_ids_are_distinct(void **state) {
    (void)state;
    static const char *const CASES[][2] = {
        {"x,y,v\n0,0,06\n1,0,6\n2,0,006\n3,0,6\n4,0,-\n", "006 06 6 "},
        {"x y v\n0 0 " LONG_ID "5\n1 1 " LONG_ID "6\n2 0 " LONG_ID "7\n",
         LONG_ID "5 " LONG_ID "6 " LONG_ID "7 "},
        {"[[5, 0, " LONG_ID "5], [1, 7, " LONG_ID "6]]", LONG_ID "5 " LONG_ID "6 "},
        {"x,y,v\n0,0,10\n1,0,1\n2,0,1.0\n3,0,-1\n4,0,2\n5,0,0\n", "-1 0 1 2 10 "},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        file_write_text("input", CASES[i][0]);
        assert_string_equal(categories_of("input"), CASES[i][1]);
        assert_string_equal(categories_of("<(cat input)"), CASES[i][1]);
    }
}

static void an_array_keeps_its_64_bit_ids(void **state) {
    (void)state;
    const int64_t rows[] = {5, 0, 720575940621039145, 1, 7, 720575940621039146, 2, 0, -3};
    double bits[COUNT_OF(rows)];
    memcpy(bits, rows, sizeof rows);
    write_npy("ids.npy", "(3, 3)", bits, COUNT_OF(bits));
    assert_succeeds(run_shell("LC_ALL=C sed -i '1s/<f8/<i8/' ids.npy"));
    assert_string_equal(categories_of("ids.npy"), "-3 " LONG_ID "5 " LONG_ID "6 ");
}

static void a_late_zero_rereads_a_file_and_warns_of_a_pipe(void **state) {
    (void)state;
    assert_succeeds(
        run_shell("(echo x,y,v; head -n 500000 < <(yes 1,2,6); echo 3,4,06) > late.csv"));
    assert_string_equal(categories_of("late.csv"), "06 6 ");
    const Run piped = assert_succeeds(
        run_shell("cat late.csv | circler info - --color-by v --color-scale category"));
    assert_contains(piped.err, ":500002: \"06\" in column \"v\" is read as a number");
}

static void padded_numbers_draw_like_plain_ones(void **state) {
    (void)state;
    static const char *const OPTIONS[] = {"--color-scale category", "--categories 10,2",
                                          "--color-scale category --radius-by v",
                                          "--color-scale category --order -v", ""};
    file_write_text("padded.csv", "x,y,v\n0,0,01\n1,1,10\n2,0,02\n2,0,NA\n");
    file_write_text("plain.csv", "x,y,v\n0,0,1\n1,1,10\n2,0,2\n2,0,NA\n");
    for (size_t i = 0; i < COUNT_OF(OPTIONS); i++) {
        assert_succeeds(run_shell(
            "for f in padded plain; do circler render $f.csv -s 64 --color-by v %s || exit; done",
            OPTIONS[i]));
        assert_pictures_equal(picture_read("padded.png"), picture_read("plain.png"));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(leading_zeros_and_long_ids_are_distinct),
        scratch_test(an_array_keeps_its_64_bit_ids),
        scratch_test(a_late_zero_rereads_a_file_and_warns_of_a_pipe),
        scratch_test(padded_numbers_draw_like_plain_ones),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
