// Which column feeds which property of a layer's circles.
#pragma once

#include "scenes/file/document.h"
#include "scenes/mapping/coordinates.h"

typedef enum {
    CHANNEL_X,
    CHANNEL_Y,
    CHANNEL_RADIUS,
    CHANNEL_RED,
    CHANNEL_GREEN,
    CHANNEL_BLUE,
    CHANNEL_COLOR, // a value, a category or a colour's name
    CHANNEL_ALPHA,
    CHANNEL_DEPTH,       // for snow
    CHANNEL_COLOR_ALPHA, // beside red, green and blue
    CHANNEL_COUNT,
} Channel;

typedef enum { PAINT_SOLID, PAINT_RGB, PAINT_NAMED, PAINT_SCALE, PAINT_CATEGORY } Paint;

typedef struct {
    const Series *series;
    Style style; // the scene's, with the options on top
    // The scene itself holds these circles. They were checked as they were read, their colours run
    // from 0 to 1, and the style fills in what a circle leaves out.
    bool is_authored;
    Coordinates coordinates;
    size_t columns[CHANNEL_COUNT]; // or NO_COLUMN
    double radius_factor;          // from the radius column to data units
    Paint paint;
    OrderKind order;
    size_t order_column; // what is sorted or shuffled; NO_COLUMN shuffles the row numbers
} Binding;

// Whether a data file or a layer's file is in a format, as --input-format spells it.
bool series_has_format(const Series *series, const char *format);

// If `coordinates` is left with candidates, choose among them and call this again with `chosen`.
bool binding_make(Binding *binding, const Document *document, const DocumentLayer *layer,
                  const Settings *overrides, const Coordinates *chosen, Error *error) MUST_CHECK;

// Marks the columns that the binding reads, and no others.
void binding_mark_wanted(const Binding *binding, bool *wanted);

static inline bool binding_has(const Binding *binding, Channel channel) {
    return binding->columns[channel] != NO_COLUMN;
}

// Whether the radius column is mapped onto a range of pixels.
static inline bool binding_maps_radius(const Binding *binding) {
    return style_has(&binding->style, SETTING_RADIUS_RANGE);
}

static inline double binding_radius_scale(const Binding *binding) {
    return style_has(&binding->style, SETTING_RADIUS_SCALE) ? binding->style.radius_scale : 1;
}

// Enough rows to spread the cost of a call, and few enough to stay in the nearest caches.
enum { BLOCK_ROWS = 1024, GROUP_ROWS = 16 };

typedef struct {
    _Alignas(64) double values[CHANNEL_COUNT][BLOCK_ROWS];
    size_t groups;
} Block;

// Fills the channels that have a column, for 1 to BLOCK_ROWS rows. The last row is repeated to the
// end of its group.
void binding_read(const Binding *binding, const Table *table, uint64_t first, size_t count,
                  Block *block);

// A loop of this length needs no remainder, without which compilers do not vectorise it at -O2.
SHARED_INLINE size_t block_rows(const Block *block) {
    return block->groups * GROUP_ROWS;
}
