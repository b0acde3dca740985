// Usage: export_circles SCENE > FILE
// Writes the circles of a scene in the unit square as circle_file.h describes.
#include <err.h>
#include <stdio.h>

#include "bench/peers/circle_file.h"
#include "scenes/film/film.h"
#include "scenes/settings.h"

enum { BATCH = 4096 };

static void write_circles(const Frame *frame) {
    static Disc discs[BATCH];
    static Color colors[BATCH];
    const float side = (float)frame->canvas.width * frame->canvas.pixel_size;
    const uint64_t total = frame_circle_count(frame);
    for (uint64_t first = 0; first < total; first += BATCH) {
        const size_t count = MIN_OF(total - first, BATCH);
        frame_read(frame, first, count, discs, colors);
        for (size_t i = 0; i < count; i++) {
            const PlainCircle circle = {
                discs[i].x / side, discs[i].y / side, discs[i].radius / side, colors[i].red,
                colors[i].green,   colors[i].blue,    colors[i].alpha};
            if (fwrite(&circle, sizeof circle, 1, stdout) != 1)
                err(1, "standard output");
        }
    }
    if (fflush(stdout) != 0)
        err(1, "standard output");
}

int main(int argc, char **argv) {
    if (argc != 2)
        errx(2, "usage: export_circles SCENE > FILE");
    const char *const inputs[] = {argv[1]};
    const Settings none = {0};
    const FilmRequest request = {.inputs = inputs, .input_count = 1, .overrides = &none};
    Error error;
    PreparedFrame *prepared = NULL;
    Film *film = film_open(&request, &error);
    if (!film || !film_take(film, 0, &prepared, &error))
        errx(1, "%s", error.message);
    if (!prepared)
        errx(1, "%s has no frame", argv[1]);
    write_circles(&prepared->frame);
    prepared_frame_close(prepared);
    film_close(film);
    return 0;
}
