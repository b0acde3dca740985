#include "scenes/overlay/caption.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "scenes/settings.h"

enum { SHORTEST_FIELD = sizeof "{step}" - 1 };

typedef struct {
    char text[(MAX_CAPTION_BYTES / SHORTEST_FIELD + 1) * FIELD_SIZE];
} FilledText;

// A time from a file of float32 has no more digits than that type holds.
static void spell_time(char value[FIELD_SIZE], const FrameStamp *stamp, int decimals) {
    const double time = stamp->time;
    if (stamp->time_text[0])
        memcpy(value, stamp->time_text, FIELD_SIZE);
    else if (decimals >= 0 && fabs(time) < 1e15)
        (void)snprintf(value, FIELD_SIZE, "%.*f", decimals, time);
    else
        (void)snprintf(value, FIELD_SIZE, "%.*g",
                       (double)(float)time == time && time != floor(time) ? 7 : 12, time);
}

// Returns the length of the field that `text` starts with, or 0 where it is none.
static size_t spell_field(const char *text, const FrameStamp *stamp, char value[FIELD_SIZE]) {
    const bool is_frame = strncmp(text, "{frame}", 7) == 0;
    if (is_frame || strncmp(text, "{step}", 6) == 0)
        (void)snprintf(value, FIELD_SIZE, "%" PRIu64, is_frame ? stamp->frame : stamp->step);
    else if (strncmp(text, "{time}", 6) == 0)
        spell_time(value, stamp, stamp->time_decimals);
    else if (strncmp(text, "{time:.", 7) == 0 && text[7] >= '0' && text[7] <= '9' &&
             strncmp(text + 8, "f}", 2) == 0)
        spell_time(value, stamp, text[7] - '0');
    else
        return 0;
    return strcspn(text, "}") + 1;
}

// A field in doubled braces stands for itself, and any other brace is plain text. Returns how many
// fields were filled.
static size_t fill_fields(const char *text, const FrameStamp *stamp, FilledText *filled) {
    char *end = filled->text;
    size_t fields = 0;
    while (*text) {
        const size_t quoted = *text == '{' ? spell_field(text + 1, stamp, end) : 0;
        size_t length = 0;
        if (quoted > 0 && text[quoted + 1] == '}') {
            end = mempcpy(end, text + 1, quoted);
            text += quoted + 2;
        } else if ((length = spell_field(text, stamp, end)) > 0) {
            end += strlen(end);
            text += length;
            fields++;
        } else {
            *end++ = *text++;
        }
    }
    *end = '\0';
    return fields;
}

static const FrameStamp LONG_STAMP = {100000, 100000000, 10000.125, -1, ""};

static const char *text_at(const Caption *caption, const FrameStamp *stamp, FilledText *filled) {
    if (!caption->is_template)
        return caption->text;
    fill_fields(caption->text, stamp, filled);
    return filled->text;
}

bool caption_changes(const Caption *caption) {
    FilledText filled;
    return caption->is_template && fill_fields(caption->text, &LONG_STAMP, &filled) > 0;
}

void caption_fit(Caption *caption, const Font *font, int32_t size, int32_t room,
                 int32_t most_lines) {
    FilledText filled;
    const TextBlock block = text_fit(font, text_at(caption, &LONG_STAMP, &filled), size,
                                     MAX_OF(size * 2 / 3, LEAST_TEXT_SIZE), room, most_lines);
    caption->size = block.size;
    caption->room = room;
    caption->line_count = block.line_count;
    caption->width = block.width;
}

void caption_draw(MarkList *list, const Caption *caption, const FrameStamp *stamp) {
    FilledText filled;
    const int32_t least = stamp ? MAX_OF(caption->size / 2, LEAST_TEXT_SIZE) : caption->size;
    const TextBlock block =
        text_fit(list->font, text_at(caption, stamp ? stamp : &LONG_STAMP, &filled), caption->size,
                 least, caption->room, caption->line_count);
    text_draw_block(list, &block, caption->place);
}
