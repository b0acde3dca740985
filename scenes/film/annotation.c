#include "scenes/film/annotation.h"

#include "scenes/overlay/figure.h"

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

// The first layer that has a step or a time gives it. Otherwise they go by the frame's number.
static FrameStamp stamp_of(const PreparedFrame *prepared) {
    FrameStamp stamp = {prepared->index, prepared->index, (double)prepared->index, -1};
    for (size_t i = prepared->frame.layer_count; i-- > 0;) {
        const Table *table = prepared->layers[i].table;
        if (table && table->has_step)
            stamp.step = table->step;
        if (table && table->has_time) {
            stamp.time = table->time;
            stamp.time_decimals = -1;
        }
    }
    return stamp;
}

bool prepared_frame_annotate(PreparedFrame *prepared, Pool *pool, const Reporter *reporter,
                             Error *error) {
    const ResolvedPicture *picture = prepared->picture;
    if (!picture->figure)
        return true;
    PointLabels labels = {0};
    bool is_done = true;
    for (size_t i = 0; is_done && i < prepared->frame.layer_count; i++) {
        const size_t column = prepared->document->layers[i].choice.label_column;
        is_done = column == NO_COLUMN || prepared->layers[i].count == 0 ||
                  point_labels_add(&labels, &prepared->frame, &prepared->layers[i], column,
                                   picture->plot, pool, error);
    }
    const FrameStamp stamp = stamp_of(prepared);
    is_done = is_done &&
              figure_overlay(picture->figure, &stamp, &labels, reporter, &prepared->overlay, error);
    point_labels_free(&labels);
    return is_done;
}
