// .npz and HDF5 against NumPy, h5py and anndata, and damaged files.
#include <unistd.h>

#include "formats/read/hdf5/child_process.h"
#include "tests/formats/readers/reading.h"
#include "tests/support/oracle.h"
#include "tests/support/shared.h"

static Bytes sample(const char *name) {
    return file_read(repository_path(test_text("tests/fuzz/corpus/%s", name)));
}

static const char *said_of(const char *path, const char *dataset) {
    const Run run =
        run_shell("circler info %s %s%s", path, dataset[0] ? "--dataset " : "", dataset);
    return test_text("%d %s", run.status, run.err);
}

static void archives_agree_with_numpy(void **state) {
    (void)state;
    assert_int_equal(assert_reads_as_expected(run_oracle("arrays.py npz")), 9);
    assert_contains(said_of("transposed.npz", ""), "pos is read as 3 points of 300 columns");
    assert_contains(run_circler("info", "cloud.npz").out, "points_1   number  as x");
    assert_contains(said_of("savez-10.npz", ""), "pickled is left out");
    assert_contains(said_of("two.npz", ""), "cannot tell which arrays to draw");
    assert_contains(said_of("two.npz", "x"), "no group or array \"x\"; it has train (300 x 3), ");
    assert_contains(reading_of(source_of(file_read("one.npz"))).content, "npz _ _ | ");
}

static void groups_agree_with_h5py(void **state) {
    (void)state;
    assert_int_equal(assert_reads_as_expected(run_oracle("arrays.py groups")), 8);
    assert_contains(said_of("several.h5", ""), "with --dataset; it has joined/pos (600 x 3), ");
    for (size_t i = 0; i < 2; i++) {
        Error error;
        Series *series = series_of(source_open(i ? "long.h5" : "long-chunks.h5", NULL, &error),
                                   (ReadOptions){0});
        Table *table = NULL;
        assert_true(series->read(series, 0, (bool[3]){false, true}, &table, &error));
        assert_int_equal(table->rows, 1500000);
        for (uint64_t row = 0; row < table->rows; row++)
            assert_true(cell_of(table, row, 1) == (double)(3 * row + 1));
        table->close(table);
        series->close(series);
    }
}

static void snapshots_have_their_box_time_and_masses(void **state) {
    (void)state;
    assert_int_equal(assert_reads_as_expected(run_oracle("arrays.py snapshots")), 4);
    assert_contains(said_of("gadget.hdf5", ""), "as in --dataset PartType1");
    assert_contains(said_of("split.0.hdf5", ""), "split into 2 files");
    assert_string_equal(run_shell("circler render split.* -s 8 -o %%d.png 2>&1 | grep -o -e "
                                  "'reading PartType0' -e 'split into'")
                            .out,
                        "reading PartType0\nsplit into\n");
    assert_null(strstr(said_of("--merge split.*", ""), "split into"));
    assert_contains(run_shell("circler info --merge split.*").out, "circles   300\n");
    assert_contains(run_shell("circler info --merge split.* --dataset PartType1").out,
                    "circles   7\n");
}

static void h5md_has_frames_with_their_steps_and_boxes(void **state) {
    (void)state;
    assert_int_equal(assert_reads_as_expected(run_oracle("arrays.py h5md")), 4);
    assert_contains(said_of("listed.h5md", ""), "force is left out, as it is not sampled with");
}

static void cells_agree_with_anndata(void **state) {
    (void)state;
    assert_int_equal(assert_reads_as_expected(run_oracle("arrays.py anndata")), 6);
    assert_succeeds(run_circler("render", "cells.h5ad", "--dataset", "obs", "-x", "score", "-y",
                                "count", "--color-by", "kind", "-s", "32"));
}

static void packed_values_are_unpacked_and_blocks_are_not_guessed_at(void **state) {
    (void)state;
    assert_int_equal(assert_reads_as_expected(run_oracle("arrays.py netcdf")), 1);
    assert_contains(said_of("pandas.h5", ""), "1 circler: pandas.h5: this is a pandas");
    assert_succeeds(run_circler("info", "pandas.h5", "--dataset", "frame/block0_values"));
}

static void public_files_agree_with_their_libraries(void **state) {
    (void)state;
    const Run oracle = run_oracle(test_text("arrays.py public '%s'", shared_path("formats")));
    assert_int_equal(assert_reads_as_expected(oracle), 5);
}

static void pipes_and_layers_give_the_same(void **state) {
    (void)state;
    const Bytes files[] = {sample("npz/points.npz"), sample("hdf5/points.h5")};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        const char *content = reading_of(source_of(files[i])).content;
        assert_non_null(content);
        check_reading(files[i], content, NULL);
        file_write(i ? "points.h5" : "points.npz", files[i].data, files[i].size);
    }
    file_write_text("scene.json",
                    "{\"file\": \"points.h5\", \"dataset\": \"run\", \"view\": \"fit\"}");
    assert_succeeds(run_shell("draw() { circler render $1 -s 64 --radius 3px --color-by kind "
                              "--background white -o $2; }; draw points.npz a.png && "
                              "draw - b.png < points.h5 && draw scene.json c.png && "
                              "cmp a.png b.png && cmp a.png c.png"));
    assert_contains(said_of(file_write_text("t.csv", "x,y\n1,2\n"), "a"),
                    "--dataset does not apply");
}

static void cut_files_are_refused(void **state) {
    (void)state;
    const Bytes files[] = {sample("npz/points.npz"), sample("hdf5/points.h5")};
    for (size_t i = 0; i < COUNT_OF(files); i++)
        for (size_t size = 100; size < files[i].size; size += 211) {
            const char *path = file_write("cut", files[i].data, size);
            assert_contains(reading_of(source_open(path, NULL, &(Error){0})).said, "is cut short");
        }
}

static void damage_to_an_archive_never_goes_unnoticed(void **state) {
    (void)state;
    const Bytes file = sample("npz/film.npz");
    const char *content = reading_of(source_of(file)).content;
    for (char *byte = (char *)file.data; byte < bytes_end(file); byte++) {
        const size_t mark = test_mark();
        *byte ^= 4;
        const Reading reading = reading_of(source_of(file));
        if (reading.content)
            assert_string_equal(reading.content, content);
        *byte ^= 4;
        test_release(mark);
    }
}

static void values_that_a_file_lacks_are_not_made_up(void **state) {
    (void)state;
    run_oracle("arrays.py faulty");
    assert_contains(said_of("faulty.h5", "claimed"), "claimed/pos: the file does not hold all");
    assert_contains(said_of("faulty.h5", "unwritten"), "they were never written");
    assert_contains(said_of("faulty.h5", "lzf"), "filter 32000 (lzf), which is not read");
    assert_contains(said_of("faulty.h5", "virtual"), "lost.h5, which cannot be opened");
    assert_contains(assert_status(run_circler("info", "loops.h5", "--color-by", "name"), 1).err,
                    "loops.h5: name: the HDF5 file is damaged");
}

static void crash_after_answering(int socket, const void *context) {
    const bool has_no_others = close(*(const int *)context) != 0;
    if (socket_send(socket, &has_no_others, 1))
        __builtin_trap();
}

static void a_child_holds_no_descriptor_and_crashes_alone(void **state) {
    (void)state;
    const int other = dup2(STDIN_FILENO, 77);
    ChildProcess child;
    bool has_no_others = false;
    assert_true(child_process_start(&child, crash_after_answering, &other, &(Error){0}));
    assert_true(socket_receive(child.socket, &has_no_others, 1) && has_no_others);
    assert_false(socket_receive(child.socket, &has_no_others, 1));
    assert_false(child_process_stop(&child));
    assert_int_equal(close(other), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(archives_agree_with_numpy),
        scratch_test(groups_agree_with_h5py),
        scratch_test(snapshots_have_their_box_time_and_masses),
        scratch_test(h5md_has_frames_with_their_steps_and_boxes),
        scratch_test(cells_agree_with_anndata),
        scratch_test(packed_values_are_unpacked_and_blocks_are_not_guessed_at),
        scratch_test(public_files_agree_with_their_libraries),
        scratch_test(pipes_and_layers_give_the_same),
        scratch_test(cut_files_are_refused),
        cmocka_unit_test(damage_to_an_archive_never_goes_unnoticed),
        scratch_test(values_that_a_file_lacks_are_not_made_up),
        cmocka_unit_test(a_child_holds_no_descriptor_and_crashes_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
