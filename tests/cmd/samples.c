#include "tests/cmd/samples.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char *circler_under(const char *faults) {
    char self[PATH_MAX] = "";
    assert_true(readlink("/proc/self/exe", self, sizeof self - 1) > 0);
    *strrchr(self, '/') = '\0';
    return test_text("exec env LD_PRELOAD='%s/preload_faults.so' %s "
                     "ASAN_OPTIONS=\"$ASAN_OPTIONS:verify_asan_link_order=0\" circler",
                     self, faults);
}

const char *trajectory_text(unsigned first_frame, unsigned frames) {
    const char *text = "";
    for (unsigned frame = first_frame; frame < first_frame + frames; frame++)
        text = test_text("%sITEM: TIMESTEP\n%u\nITEM: NUMBER OF ATOMS\n2\n"
                         "ITEM: BOX BOUNDS pp pp pp\n0 40\n0 40\n0 1\n"
                         "ITEM: ATOMS id type x y z radius\n2 2 %u 25 0 4\n1 1 20 20 0 9\n",
                         text, frame * 100, frame + 2);
    return text;
}

const char *write_npy(const char *path, const char *shape, const double *values, size_t count) {
    enum { PREAMBLE = 10, HEADER = 118 };
    const size_t size = PREAMBLE + HEADER + count * sizeof *values;
    char *file = test_keep(malloc(size));
    const char *fields =
        test_text("{'descr': '<f8', 'fortran_order': False, 'shape': %s, }", shape);
    memcpy(file, (const uint8_t[PREAMBLE]){0x93, 'N', 'U', 'M', 'P', 'Y', 1, 0, HEADER, 0},
           PREAMBLE);
    memcpy(file + PREAMBLE, test_text("%-*s\n", HEADER - 1, fields), HEADER);
    memcpy(file + PREAMBLE + HEADER, values, count * sizeof *values);
    return file_write(path, file, size);
}

const char *const *write_samples(void) {
    static const char *const NAMES[] = {"scene.json",   "layers.json", "table.csv",
                                        "table.csv.gz", "array.npy",   "atoms.dump",
                                        "atoms.xyz",    "flakes.par",  NULL};
    file_write_text("scene.json", "{\"background\": \"#101018\", \"circles\": ["
                                  "{\"x\": 0.4, \"y\": 0.5, \"r\": 0.3, \"color\": \"tomato\"},"
                                  "{\"x\": 0.6, \"y\": 0.5, \"r\": 0.3, \"color\": [0, 0.4, 1],"
                                  " \"alpha\": 0.5}]}");
    file_write_text(
        "layers.json",
        "{\"layers\": [{\"file\": \"table.csv\", \"color_by\": \"kind\"},"
        "{\"x\": [0.2, 0.8], \"y\": [0.8, 0.2], \"color\": \"gold\", \"radius\": 0.1}]}");
    file_write_text("table.csv", "x,y,kind,mass\n0.1,0.2,ant,1\n0.5,0.9,bee,30\n0.8,0.4,ant,7\n");
    assert_succeeds(run_shell("gzip -c table.csv >table.csv.gz"));
    write_npy("array.npy", "(3, 2)", (const double[]){0, 0, 1, 2, 3, 1}, 6);
    file_write_text("atoms.dump", trajectory_text(0, 2));
    file_write_text("atoms.xyz", "3\nwater\nO 0 0 0\nH 0.76 0.59 0\nH -0.76 0.59 0\n");
    file_write_text("flakes.par", "2\n0.3 0.4 0.5 0 0 0 0.2\n0.6 0.5 0.1 0 -1 0 0.3\n");
    return NAMES;
}

void check_refusal(const char *command, int status, const char *message) {
    const Run run = run_shell("%s", command);
    if (run.status != status || !strstr(run.err, message))
        test_fail("%s\nexpected status %d and \"%s\", but got %d and:\n%s", command, status,
                  message, run.status, run.err);
}
