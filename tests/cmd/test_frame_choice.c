// Frame ranges, shards, numbered names, the order of inputs and the progress line.
#include <stdlib.h>
#include <string.h>

#include "cmd/console.h"
#include "cmd/frames/order.h"
#include "cmd/frames/pattern.h"
#include "cmd/frames/shard.h"
#include "cmd/progress_line.h"
#include "tests/support/testing.h"

enum { MOST_WORDS = 16 };

static size_t split_words(const char *text, char **words) {
    size_t count = 0;
    for (char *rest = test_text("%s", text), *word; (word = strtok_r(rest, " ", &rest));)
        words[count++] = word;
    return count;
}

static const char *frames_of(const char *text, Shard shard, uint64_t length) {
    FrameRange range;
    Error error;
    if (!range_parse(text, &range, &error))
        return error.is_usage ? "refused" : "failed";
    range = shard_range(shard, range);
    const char *list = "";
    for (uint64_t i = 0; i < range_count(range, length); i++)
        list = test_text("%s%s%d", list, i ? " " : "", (int)(range.first + i * range.step));
    return list;
}

static void ranges_count_from_zero_and_leave_out_their_end(void **state) {
    (void)state;
    static const char *const CASES[][2] = {
        {"3", "3"},
        {"2:5", "2 3 4"},
        {"1:8:3", "1 4 7"},
        {":2", "0 1"},
        {"8:", "8 9"},
        {"::4", "0 4 8"},
        {"8:99", "8 9"},
        {"10", ""},
        {"", "refused"},
        {"-1", "refused"},
        {"5:5", "refused"},
        {"0:9:0", "refused"},
        {"1-5", "refused"},
        {"1e3", "refused"},
        {"1:2:3:4", "refused"},
        {"0:18446744073709551616", "refused"},
        {"18446744073709551615", "refused"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        assert_string_equal(frames_of(CASES[i][0], (Shard){0, 1, 0}, 10), CASES[i][1]);
}

static void shards_deal_frames_out_in_turn(void **state) {
    (void)state;
    assert_string_equal(frames_of("1:15:2", (Shard){0, 3, 0}, 99), "1 7 13");
    assert_string_equal(frames_of("1:15:2", (Shard){1, 3, 0}, 99), "3 9");
    assert_string_equal(frames_of("1:15:2", (Shard){2, 3, 0}, 99), "5 11");
    assert_string_equal(frames_of("0:2", (Shard){2, 3, 0}, 99), "");
}

static const char *shard_under(const char *option, const char *variables) {
    char *words[MOST_WORDS];
    const size_t count = split_words(variables, words);
    clearenv();
    for (size_t i = 0; i < count; i++)
        putenv(words[i]);
    Shard shard;
    Error error;
    const bool valid = shard_parse(option, &shard, &error);
    clearenv();
    return valid ? test_text("%d/%d local %u", (int)shard.index, (int)shard.count, shard.local_rank)
                 : "refused";
}

#define ARRAY(id, least, most, step, count)                                                        \
    "SLURM_JOB_ID=7 SLURM_ARRAY_TASK_ID=" #id " SLURM_ARRAY_TASK_MIN=" #least                      \
    " SLURM_ARRAY_TASK_MAX=" #most " SLURM_ARRAY_TASK_STEP=" #step                                 \
    " SLURM_ARRAY_TASK_COUNT=" #count " "
#define STEP "SLURM_JOB_ID=7 SLURM_PROCID=3 SLURM_STEP_NUM_TASKS=4 SLURM_NTASKS=8 SLURM_LOCALID=1 "

static void auto_reads_what_launchers_set(void **state) {
    (void)state;
    static const char *const CASES[][2] = {
        {ARRAY(2, 0, 3, 1, 4), "2/4 local 2"},
        {ARRAY(1, 1, 4, 1, 4), "0/4 local 0"},
        {ARRAY(30, 10, 50, 10, 5), "2/5 local 2"},
        {"SLURM_ARRAY_TASK_ID=1 SLURM_ARRAY_TASK_COUNT=2", "1/2 local 1"},
        {STEP, "3/4 local 1"},
        {ARRAY(2, 1, 2, 1, 2) STEP, "7/8 local 5"},
        {STEP "OMPI_COMM_WORLD_RANK=9 OMPI_COMM_WORLD_SIZE=16 OMPI_COMM_WORLD_LOCAL_RANK=2",
         "9/16 local 2"},
        // A batch script that runs circler without srun is alone, whatever it has reserved.
        {"SLURM_JOB_ID=7 SLURM_PROCID=0 SLURM_NTASKS=8", "0/1 local 0"},
        {STEP "SLURM_PROCID=0 SLURM_GTIDS=0 SLURM_STEP_TASKS_PER_NODE=2(x2)", "0/1 local 0"},
        {STEP "SLURM_PROCID=0 SLURM_GTIDS=0 SLURM_STEP_TASKS_PER_NODE=1(x4)", "0/4 local 1"},
        {"SLURM_PROCID=1 SLURM_NTASKS=2", "1/2 local 0"},
        {"PMI_RANK=5 PMI_SIZE=6 MPI_LOCALRANKID=2", "5/6 local 2"},
        {"PMI_RANK=5 PMI_SIZE=6", "5/6 local 0"},
        {STEP "PMI_RANK=9 PMI_SIZE=16 MPI_LOCALRANKID=2", "9/16 local 2"},
        {ARRAY(1, 0, 1, 1, 2) "PMI_RANK=1 PMI_SIZE=3 MPI_LOCALRANKID=1", "4/6 local 4"},
        // `srun --mpi=pmi2`, and an array that one of its tasks submitted.
        {STEP "PMI_RANK=3 PMI_SIZE=4", "3/4 local 1"},
        {ARRAY(1, 0, 1, 1, 2) "PMI_RANK=3 PMI_SIZE=4", "1/2 local 1"},
        {"PMI_RANK=6 PMI_SIZE=6 MPI_LOCALRANKID=0", "refused"},
        {ARRAY(5, 1, 7, 1, 3), "refused"}, // --array=1,5,7
        {"SLURM_ARRAY_TASK_ID=0", "refused"},
        {"OMPI_COMM_WORLD_RANK=4 OMPI_COMM_WORLD_SIZE=4", "refused"},
        {"OMPI_COMM_WORLD_RANK=x OMPI_COMM_WORLD_SIZE=4", "refused"},
        {"", "refused"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        assert_string_equal(shard_under("auto", CASES[i][0]), CASES[i][1]);
    assert_string_equal(shard_under("1/3", STEP), "1/3 local 0");
}

static void names_take_the_frame_number(void **state) {
    (void)state;
    static const char *const CASES[][2] = {
        {"f%04d.png", "f0123.png"}, {"%d", "123"},          {"%02d/a.png", "123/a.png"},
        {"%5d.png", "00123.png"},   {"50%%_%d", "50%_123"}, {"%s%n%x%", "%s%n%x%"},
        {"%%d.png", "%d.png"},      {"%d%d", "refused"},    {"%099999999999999999999d", "refused"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        NamePattern pattern;
        Error error;
        char name[PATH_MAX] = "refused";
        if (pattern_parse(CASES[i][0], &pattern, &error))
            pattern_name(&pattern, 123, name);
        assert_string_equal(name, CASES[i][1]);
    }
}

static void globbed_names_are_put_in_numeric_order(void **state) {
    (void)state;
    static const char *const CASES[][2] = {
        {"dump0 dump100000 dump20000", "dump0 dump20000 dump100000"},
        {"r2/f1.h5 r2/f10.h5 r2/f2.h5", "r2/f1.h5 r2/f2.h5 r2/f10.h5"},
        {"1000 200", "200 1000"},
        {"run1.100 run1.20", "run1.20 run1.100"},
        {"t0.5.csv t10.25.csv t10.5.csv t2.csv", "t0.5.csv t2.csv t10.25.csv t10.5.csv"},
        {"t0.1.csv t0.15.csv t0.2.csv", NULL}, // fractions, already in order
        {"f3 f2 f1", NULL},                    // no glob gives this, so it is meant
        {"f10 f2 f2", NULL},
        {"a10 b2", NULL},
        {"f f10 f2", NULL},
        {"f01 f02 f10", NULL},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        char *names[MOST_WORDS];
        const size_t count = split_words(CASES[i][0], names);
        assert_int_equal(order_by_number((const char **)names, count), CASES[i][1] != NULL);
        const char *joined = "";
        for (size_t n = 0; n < count; n++)
            joined = test_text("%s%s%s", joined, n ? " " : "", names[n]);
        assert_string_equal(joined, CASES[i][1] ? CASES[i][1] : CASES[i][0]);
    }
}

static void the_progress_line_gives_rate_and_time_left(void **state) {
    (void)state;
    ProgressLine progress = {0};
    char line[PROGRESS_LINE_SIZE];
    progress_line_update(&progress, "frames", 0, 100);
    progress_line_update(&progress, "frames", 500, 125);
    progress_line_format(&progress, 500, 2000, 125, line);
    assert_string_equal(line, "frames [#####---------------] 500/2000, 20/s, 1:15 left");
    progress_line_update(&progress, "reading", 0, 130);
    progress_line_format(&progress, 5000000, 0, 132, line);
    assert_string_equal(line, "reading 5.0M, 2.5M/s");
}

static void only_printable_text_reaches_the_terminal(void **state) {
    (void)state;
    char shown[128] = "";
    FILE *stream = fmemopen(shown, sizeof shown, "w");
    const size_t width = console_print_text(stream, "é€\033[2J\n\x7F\xC2\x9B\xFF\xC0\xAF\xE2");
    assert_int_equal(fclose(stream), 0);
    assert_string_equal(shown, "é€\\x1b[2J\\x0a\\x7f\\xc2\\x9b\\xff\\xc0\\xaf\\xe2");
    assert_int_equal(width, strlen(shown) - 3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranges_count_from_zero_and_leave_out_their_end),
        cmocka_unit_test(shards_deal_frames_out_in_turn),
        cmocka_unit_test(names_take_the_frame_number),
        cmocka_unit_test(globbed_names_are_put_in_numeric_order),
        cmocka_unit_test(the_progress_line_gives_rate_and_time_left),
        cmocka_unit_test(only_printable_text_reaches_the_terminal),
        cmocka_unit_test(auto_reads_what_launchers_set), // last, since it clears the environment
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
