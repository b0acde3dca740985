#include "scenes/film/annotation.h"

#include <stdio.h>
#include <time.h>

#include "formats/read/text/date.h"
#include "scenes/film/box_edges.h"
#include "scenes/overlay/figure.h"
#include "scenes/resolve/figure_content.h"

// The plot's canvas has the picture's units: pixels, or the classic rule's where it is the picture.
void prepared_frame_surround(PreparedFrame *prepared) {
    const ResolvedPicture *picture = prepared->picture;
    if (!picture->figure)
        return;
    Frame *frame = &prepared->frame;
    frame->canvas.width = picture->settings.size.width;
    frame->canvas.height = picture->settings.size.height;
    for (size_t i = 0; i < frame->layer_count; i++) {
        prepared->layers[i].map.offset[0] += picture->plot.left;
        prepared->layers[i].map.offset[1] += (int32_t)frame->canvas.height - picture->plot.bottom;
    }
    frame->overlay = &prepared->overlay;
}

// In ISO 8601, to the day unless it has a time.
static void spell_date(char text[FIELD_SIZE], DateUnit unit, double count) {
    const double seconds = date_to_seconds(unit, count), whole = floor(seconds);
    const char *format = unit == DATE_YEARS                    ? "%Y"
                         : unit == DATE_MONTHS                 ? "%Y-%m"
                         : fmod(seconds, SECONDS_PER_DAY) == 0 ? "%F"
                         : fmod(seconds, 60) == 0              ? "%F %H:%M"
                                                               : "%F %T";
    struct tm date;
    if (!(fabs(seconds) < 1e15) || !gmtime_r(&(time_t){(time_t)whole}, &date))
        return;
    const size_t length = strftime(text, FIELD_SIZE, format, &date);
    if (seconds != whole)
        (void)snprintf(text + length, FIELD_SIZE - length, ".%03ld",
                       MIN_OF(lround((seconds - whole) * 1000), 999));
}

// The value that made this frame of a long table, where it is a date or a name.
static void spell_frame_value(char text[FIELD_SIZE], const ColumnChoice *choice,
                              const Table *table) {
    const size_t column = choice->frame_column;
    const DateUnit unit = choice->series->schema.columns[column].dates;
    size_t count = 0;
    const char *const *labels = table->labels(table, column, &count);
    double index = NAN;
    if (labels && table->rows > 0)
        table->read(table, 0, 1, &column, 1, (double *const[]){&index});
    if (!labels && unit != NO_DATES && table->has_time)
        spell_date(text, unit, table->time);
    if (isnan(index) || snprintf(text, FIELD_SIZE, "%s", labels[(size_t)index]) < FIELD_SIZE)
        return;
    char *end = text + FIELD_SIZE - sizeof ELLIPSIS;
    while (end > text && (*end & 0xc0) == 0x80) // inside a character
        end--;
    memcpy(end, ELLIPSIS, sizeof ELLIPSIS);
}

// The first layer that has a step or a time gives it. Otherwise they go by the frame's number, and
// a scene's seconds have enough decimals to tell its frames apart.
static FrameStamp stamp_of(const PreparedFrame *prepared) {
    FrameStamp stamp = {prepared->index, prepared->index, (double)prepared->index, -1, ""};
    const double fps = prepared->document->document->fps;
    if (fps > 0) {
        stamp.time /= fps;
        stamp.time_decimals = 0;
        for (int64_t parts = 1; (double)parts < fps; parts *= 10)
            stamp.time_decimals++;
    }
    for (size_t i = prepared->frame.layer_count; i-- > 0;) {
        const Table *table = prepared->layers[i].table;
        const ColumnChoice *choice = &prepared->document->layers[i].choice;
        if (table && table->has_step)
            stamp.step = table->step;
        if (table && table->has_time)
            stamp = (FrameStamp){stamp.frame, stamp.step, table->time, -1, ""};
        if (table && choice->frame_column != NO_COLUMN)
            spell_frame_value(stamp.time_text, choice, table);
    }
    return stamp;
}

bool prepared_frame_annotate(PreparedFrame *prepared, Pool *pool, const Reporter *reporter,
                             Error *error) {
    const ResolvedPicture *picture = prepared->picture;
    if (!picture->figure)
        return prepared_frame_add_box(prepared, error);
    PointLabels labels = {0};
    bool is_done = true;
    for (size_t i = 0; is_done && i < prepared->frame.layer_count; i++) {
        const size_t column = prepared->document->layers[i].choice.label_column;
        is_done = column == NO_COLUMN || prepared->layers[i].count == 0 ||
                  point_labels_add(&labels, &prepared->frame, &prepared->layers[i], column,
                                   picture->plot, pool, error);
    }
    const FrameStamp stamp = stamp_of(prepared);
    FrameAxes axes;
    picture_describe_ticks(picture, prepared->document, axes.ticks);
    picture_describe_tripod(picture, prepared->document, axes.arms);
    is_done = is_done && figure_overlay(picture->figure, &stamp, &axes, &labels, reporter,
                                        &prepared->overlay, error);
    point_labels_free(&labels);
    return is_done && prepared_frame_add_box(prepared, error);
}
