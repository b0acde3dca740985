// Usage: cairo_draw CIRCLES OUTPUT.png
// The least that a Cairo program must do to draw circles on white at 1024 x 1024.
#include <cairo/cairo.h>
#include <err.h>
#include <math.h>
#include <stdio.h>

#include "bench/peers/circle_file.h"

enum { SIDE = 1024 };

int main(int argc, char **argv) {
    if (argc != 3)
        errx(2, "usage: cairo_draw CIRCLES OUTPUT.png");
    FILE *file = fopen(argv[1], "rbe");
    if (!file)
        err(1, "%s", argv[1]);

    // Cairo's quickest settings that still smooth edges: no alpha channel, and 4 x 4 samples.
    cairo_surface_t *surface = cairo_image_surface_create(CAIRO_FORMAT_RGB24, SIDE, SIDE);
    cairo_t *cairo = cairo_create(surface);
    cairo_set_antialias(cairo, CAIRO_ANTIALIAS_FAST);
    cairo_set_source_rgb(cairo, 1, 1, 1);
    cairo_paint(cairo);

    PlainCircle circle;
    while (fread(&circle, sizeof circle, 1, file) == 1) {
        cairo_set_source_rgba(cairo, circle.red, circle.green, circle.blue, circle.alpha);
        cairo_arc(cairo, circle.x * SIDE, (1 - circle.y) * SIDE, circle.radius * SIDE, 0, 2 * M_PI);
        cairo_fill(cairo);
    }
    if (ferror(file) || fclose(file) != 0)
        err(1, "%s", argv[1]);

    cairo_status_t status = cairo_status(cairo);
    if (status == CAIRO_STATUS_SUCCESS)
        status = cairo_surface_write_to_png(surface, argv[2]);
    if (status != CAIRO_STATUS_SUCCESS)
        errx(1, "%s", cairo_status_to_string(status));
    return 0;
}
