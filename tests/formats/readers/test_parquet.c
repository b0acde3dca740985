// Parquet against pyarrow, and damaged files.
#include <stdio.h>

#include "tests/formats/readers/reading.h"
#include "tests/support/oracle.h"
#include "tests/support/shared.h"

#define BYTES(text) ((Bytes){text, sizeof(text) - 1})

static Bytes sample(const char *name) {
    return file_read(repository_path(test_text("tests/fuzz/corpus/parquet/%s", name)));
}

static Reading reading_of_path(const char *path) {
    return reading_of(source_open(path, NULL, &(Error){0}));
}

static void seeded_files_agree_with_pyarrow(void **state) {
    (void)state;
    assert_int_equal(assert_reads_as_expected(run_oracle("parquet.py seeded")), 27);
}

static void public_files_agree_with_pyarrow(void **state) {
    (void)state;
    const char *folder = shared_path("formats");
    const Run oracle =
        run_oracle(test_text("parquet.py read '%s'/{.,parquet-testing}/*.parquet", folder));
    assert_true(assert_reads_as_expected(oracle) >= 30);
}

static void a_folder_is_one_table(void **state) {
    (void)state;
    assert_int_equal(assert_reads_as_expected(run_oracle("parquet.py folders")), 3);
    assert_contains(reading_of_path("clash").said,
                    "column \"x\" holds numbers in clash/1, but text in clash/2");
    assert_contains(reading_of_path("brotli").said, "compressed with Brotli: save it with zstd");

    file_write_text("parts/notes.txt", "1,2\n");
    assert_contains(reading_of_path("parts").said, "parts is a folder: name the files");
    file_write_text("changed/notes.txt", "1,2\n");
    assert_contains(reading_of_path("changed").said, "but changed/notes.txt is none");
    file_write_text("hive/year=999/unfinished.parquet", "PAR1");
    assert_contains(reading_of_path("hive").said, "unfinished.parquet: the Parquet file is cut");
    file_write_text("clash/_delta_log/0.json", "{}");
    assert_contains(reading_of_path("clash").said, "Delta Lake");
    file_write_text("changed/metadata/v1.metadata.json", "{}");
    assert_contains(reading_of_path("changed").said, "Iceberg");

    Series *series = series_of(source_of(file_read("ids")), (ReadOptions){0});
    series->keep_digits(series, 0);
    Table *table = frame_of(series, 0);
    size_t count = 0;
    const char *const *labels = table->labels(table, 0, &count);
    assert_int_equal(count, 3);
    assert_string_equal(labels[1], "4611686018427387905");
    assert_string_equal(labels[2], "-5");
    table->close(table);
    series->close(series);
}

static void the_points_of_geoparquet_are_the_coordinates(void **state) {
    (void)state;
    assert_int_equal(assert_reads_as_expected(run_oracle("parquet.py shapes")), 3);
    assert_contains(run_circler("info", "plain").out, "x from 1 to 5");
    assert_contains(assert_status(run_circler("info", "line"), 1).err, "a shape that is no point");
    assert_contains(run_circler("info", "line", "-x", "people", "-y", "area").out, "10 to 70");
}

static void pipes_folders_and_layers_draw_the_same(void **state) {
    (void)state;
    const Bytes file = sample("points.parquet");
    check_reading(file, reading_of(source_of(file)).content, NULL);
    file_write("parts/only", file.data, file.size);
    file_write_text("scene.json", "{\"file\": \"parts\", \"view\": \"fit\"}");
    assert_succeeds(run_shell("draw() { circler render $1 -s 64 --radius 3px --color-by kind "
                              "--background white -o $2; }; draw parts/only a.png && "
                              "draw parts b.png && cat parts/only | draw - c.png && "
                              "draw scene.json d.png && cmp a.png b.png && cmp a.png c.png && "
                              "cmp a.png d.png"));
    assert_contains(run_circler("render", "parts", "--format", "png", "-o", "parts/only").err,
                    "input");
    assert_memory_equal(file_read("parts/only").data, file.data, file.size);
}

static void the_notebook_recipe_shows_a_picture(void **state) {
    (void)state;
    const char *page = file_read(repository_path("docs/binary-files.md")).data;
    const char *code = strstr(page, "```python\n") + strlen("```python\n");
    file_write_text("cell.py", test_text("%.*sopen('shown.png', 'wb').write(picture.data)\n",
                                         (int)(strstr(code, "```") - code), code));
    assert_succeeds(run_shell("'%s' cell.py", oracle_python()));
    assert_succeeds(run_shell("printf 'x,y,kind\\n1,2,T\\n2,4,B\\n3,3,T\\n' | "
                              "circler render - --color-by kind --size 500x400 -o text.png"));
    assert_true(files_equal("shown.png", "text.png"));
}

static void only_wanted_columns_are_read_and_keep_their_types(void **state) {
    (void)state;
    const Bytes file = sample("points.parquet");
    memset((char *)file.data + 5, 0xFF, 20); // the first page of x
    assert_contains(reading_of(source_of(file)).said, "input: column \"x\": ");
    Series *series = series_of(source_of(file), (ReadOptions){0});
    Table *table = NULL;
    assert_true(series->read(series, 0, (bool[7]){false, true}, &table, &(Error){0}));
    assert_int_equal(table->view(table, 1).type.size, sizeof(float));
    table->close(table);
    series->close(series);
}

// One optional INT32 column "x". `rows` is a zigzag varint, and so is what it follows in a page.
static Bytes file_with(Bytes page, Bytes rows) {
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    const Bytes parts[] = {BYTES("PAR1"),
                           page,
                           BYTES("\x29\x2C\x48\x01r\x15\x02\0\x15\x02\x25\x02\x18\x01x\0\x16"),
                           rows,
                           BYTES("\x19\x1C\x19\x1C\x3C\x15\x02\x35\0\x16"),
                           rows,
                           BYTES("\x26\x10\x26\x08\0\0\x26"),
                           rows,
                           BYTES("\0\0")};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        assert_int_equal(fwrite(parts[i].data, 1, parts[i].size, out), parts[i].size);
    const uint32_t footer_size = (uint32_t)((size_t)ftell(out) - 4 - page.size);
    assert_int_equal(fwrite(&footer_size, 4, 1, out) + fwrite("PAR1", 4, 1, out), 2);
    assert_int_equal(fclose(out), 0);
    return (Bytes){test_keep(text), size};
}

// No current writer uses the BIT_PACKED levels that this page has: 1, 0, 1.
#define OLD_PAGE                                                                                   \
    BYTES("\x15\0\x15\x12\x15\x12\x2C\x15\x06\x15\0\x15\x08\0\0\xA0\x07\0\0\0\x09\0\0\0")

static void claims_and_damage_are_refused(void **state) {
    (void)state;
    check_reading(file_with(OLD_PAGE, BYTES("\x06")), "parquet x | 7; ?; 9", NULL);
    check_reading(file_with(OLD_PAGE, BYTES("\x04")), NULL, "more rows than the footer says");
    check_reading(file_with(OLD_PAGE, BYTES("\x80\x80\x80\x80\x18")), NULL,
                  "the footer claims 3221225472 rows");
    check_reading(file_with(OLD_PAGE, BYTES("\x80\x80\x80\x80\x80\x01")), NULL, "4 billion");
    check_reading(BYTES("PAR1\x15\0\0\0\xFF\xFF\xFF\x7FPAR1"), NULL, "longer than the file");
    check_reading(BYTES("PARE\x20\0\0\0\0\0\0\0PARE"), NULL, "encrypted");
    check_reading(BYTES("PAR1,PAR2\n1,2\n"), "table PAR1 PAR2 | 1 2", NULL);

    const Bytes checked = sample("1.parquet");
    for (size_t size = 8; size < checked.size; size += 61)
        assert_contains(reading_of(source_of((Bytes){checked.data, size})).said, "cut short");
    ((char *)checked.data)[40] ^= 1;
    assert_contains(reading_of(source_of(checked)).said, "its checksum is wrong");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(seeded_files_agree_with_pyarrow),
        scratch_test(public_files_agree_with_pyarrow),
        scratch_test(a_folder_is_one_table),
        scratch_test(the_points_of_geoparquet_are_the_coordinates),
        scratch_test(pipes_folders_and_layers_draw_the_same),
        scratch_test(the_notebook_recipe_shows_a_picture),
        cmocka_unit_test(only_wanted_columns_are_read_and_keep_their_types),
        cmocka_unit_test(claims_and_damage_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
