#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cmd/info/report.h"
#include "kernels/core/memory.h"
#include "scenes/words.h"

// Each adding function is a no-op once one has failed.
typedef struct {
    Fixes *fixes;
    uint32_t added;
    bool failed;
    Error *error;
} Builder;

static void add_text(Builder *builder, SettingId id, const char *value) {
    if (builder->failed || builder->added >> id & 1)
        return;
    const char *name = setting_info(id)->option;
    const size_t size = strlen(name) + strlen(value) + sizeof "--=";
    char *word = memory_zeroed(size, 1, builder->error);
    builder->failed = !word;
    if (!word)
        return;
    (void)snprintf(word, size, name[1] ? "--%s=%s" : "-%s%s", name, value);
    builder->fixes->words[builder->fixes->count++] = word;
    builder->added |= 1U << id;
}

static void add_numbers(Builder *builder, SettingId id, const double *numbers, size_t count,
                        const char *unit) {
    char text[MAX_RANGE_STOPS * sizeof(NumberText)];
    for (size_t i = 0, used = 0; i < count; i++)
        used += (size_t)snprintf(text + used, sizeof text - used, "%s%s",
                                 number_text(numbers[i]).text, i + 1 < count ? "," : unit);
    add_text(builder, id, text);
}

static void add_categories(Builder *builder, const Categories *categories) {
    size_t size = 1;
    for (size_t i = 0; i < categories->count; i++)
        size += 2 * strlen(categories->items[i].name) + 1;
    char *text = builder->failed ? NULL : memory_zeroed(size, 1, builder->error), *end = text;
    builder->failed = !text;
    for (size_t i = 0; text && i < categories->count; i++) {
        if (i > 0)
            *end++ = ',';
        for (const char *letter = categories->items[i].name; *letter; letter++) {
            if (*letter == ',' || *letter == '\\')
                *end++ = '\\';
            *end++ = *letter;
        }
    }
    if (end != text)
        add_text(builder, SETTING_CATEGORIES, text);
    free(text);
}

static void add_coordinates(Builder *builder, const Binding *binding) {
    for (unsigned axis = 0; axis < 2; axis++) {
        const size_t index = binding->columns[CHANNEL_X + axis];
        const Column *column = &binding->series->schema.columns[index];
        if (column->role == ROLE_NONE)
            add_text(builder, SETTING_X + axis,
                     column->name[0] ? column->name : number_text((double)index + 1).text);
    }
}

static void add_layer(Builder *builder, const LayerDescription *layer) {
    const Binding *binding = &layer->binding;
    const Style *style = &binding->style;
    builder->added |= style->given; // the scene says these itself
    add_coordinates(builder, binding);
    if (!binding_has(binding, CHANNEL_RADIUS))
        add_numbers(builder, SETTING_RADIUS, &style->radius.value, 1, "px");
    if (binding_maps_radius(binding))
        add_numbers(builder, SETTING_RADIUS_DOMAIN,
                    (double[]){style->radius_domain.low, style->radius_domain.high}, 2, "");
    if (binding->paint == PAINT_SCALE)
        add_numbers(builder, SETTING_COLOR_RANGE, style->color_range.stops,
                    style->color_range.count, "");
    if (binding->paint == PAINT_CATEGORY)
        add_categories(builder, layer->legend.categories);
    if (binding->paint == PAINT_RGB && !binding->is_authored)
        add_numbers(builder, SETTING_RGB_MAX, &style->rgb_max, 1, "");
    if (binding_has(binding, CHANNEL_ALPHA) &&
        (!binding->is_authored || style_has(style, SETTING_ALPHA_BY)))
        add_numbers(builder, SETTING_ALPHA_MAX, &style->alpha_max, 1, "");
}

bool fixes_make(Fixes *fixes, const Description *description, const Arguments *arguments,
                Error *error) {
    Builder builder = {.fixes = fixes, .error = error};
    const Reel *reel = description->reel;
    const View view = description->look.settings.view;
    if (view_follows_data(reel))
        add_numbers(&builder, SETTING_VIEW, (double[]){view.x0, view.y0, view.x1, view.y1}, 4, "");
    for (SettingId id = 0; id < SETTING_COUNT; id++) {
        const char *given = arguments_text(arguments, setting_info(id)->option);
        if (given)
            add_text(&builder, id, given);
    }
    if (reel->settings.blend == BLEND_DENSITY)
        add_numbers(&builder, SETTING_COLOR_RANGE, description->density.color_range.stops,
                    description->density.color_range.count, "");
    if (reel->track_count == 1) { // an option would hold for every layer
        const Binding *settled = &description->layers[0].binding;
        add_layer(&builder, &description->layers[0]);
        if (binding_has(&reel->tracks[0].binding, CHANNEL_ALPHA) &&
            !binding_has(settled, CHANNEL_ALPHA))
            add_numbers(&builder, SETTING_ALPHA, &settled->style.alpha, 1, "");
    }
    return !builder.failed;
}

void fixes_free(Fixes *fixes) {
    for (size_t i = 0; i < fixes->count; i++)
        free(fixes->words[i]);
}
