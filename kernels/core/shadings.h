// The table of shadings. Every list of them, and every choice between them, is expanded from it.
//
// To add one, write NAME_shade() in shade.h and give it a row. The columns are the enumerator, the
// name, the mean opacity over the disc at alpha 1, and the CPU's cost of a pixel relative to flat.
#pragma once

#define SHADINGS(ROW)                                                                              \
    ROW(SHADING_FLAT, flat, 1.0, 1.0)                                                              \
    ROW(SHADING_SNOW, snow, 0.245, 2.5)                                                            \
    ROW(SHADING_SOFT, soft, 0.25, 1.3)

#define SHADING_ENUMERATOR(id, ...) id,
typedef enum { SHADINGS(SHADING_ENUMERATOR) } Shading;

static inline double shading_mean_opacity(Shading shading) {
#define SHADING_OPACITY(id, name, opacity, ...) shading == (id) ? (opacity):
    return SHADINGS(SHADING_OPACITY) 1;
}

// "flat|snow|..." and "flat or snow or ...". The index skips the separator before the first name.
#define SHADING_AFTER_BAR(id, name, ...) "|" #name
#define SHADING_AFTER_OR(id, name, ...) " or " #name
#define SHADING_CHOICES (&(SHADINGS(SHADING_AFTER_BAR))[1])
#define SHADING_CHOICES_IN_WORDS (&(SHADINGS(SHADING_AFTER_OR))[4])
