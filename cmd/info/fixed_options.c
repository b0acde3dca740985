#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cmd/info/report.h"
#include "kernels/core/memory.h"
#include "scenes/words.h"

// Each adding function is a no-op once one has failed.
typedef struct {
    FixedOptions *fixed;
    bool is_added[SETTING_COUNT];
    bool failed;
    Error *error;
} OptionsBuilder;

static void add_text(OptionsBuilder *builder, SettingId id, const char *value) {
    if (builder->failed || builder->is_added[id])
        return;
    const char *name = setting_info(id)->option;
    const size_t size = strlen(name) + strlen(value) + sizeof "--=";
    char *word = memory_zeroed(size, 1, builder->error);
    builder->failed = !word;
    if (!word)
        return;
    if (setting_info(id)->argument)
        (void)snprintf(word, size, name[1] ? "--%s=%s" : "-%s%s", name, value);
    else
        (void)snprintf(word, size, "--%s%s", strcmp(value, "true") == 0 ? "" : "no-", name);
    builder->fixed->words[builder->fixed->count++] = word;
    builder->is_added[id] = true;
}

static void add_numbers(OptionsBuilder *builder, SettingId id, const double *numbers, size_t count,
                        const char *unit) {
    char text[MAX_RANGE_STOPS * sizeof(NumberText)];
    for (size_t i = 0, used = 0; i < count; i++)
        used += (size_t)snprintf(text + used, sizeof text - used, "%s%s",
                                 number_text(numbers[i]).text, i + 1 < count ? "," : unit);
    add_text(builder, id, text);
}

static void add_categories(OptionsBuilder *builder, const Labels *categories) {
    size_t size = 1;
    for (size_t i = 0; i < categories->count; i++)
        size += 2 * strlen(categories->texts[i]) + 1;
    char *text = builder->failed ? NULL : memory_zeroed(size, 1, builder->error), *end = text;
    builder->failed = !text;
    for (size_t i = 0; text && i < categories->count; i++) {
        if (i > 0)
            *end++ = ',';
        for (const char *letter = categories->texts[i]; *letter; letter++) {
            if (*letter == ',' || *letter == '\\')
                *end++ = '\\';
            *end++ = *letter;
        }
    }
    if (end != text)
        add_text(builder, SETTING_CATEGORIES, text);
    free(text);
}

static void add_coordinates(OptionsBuilder *builder, const ColumnChoice *choice) {
    for (unsigned axis = 0; axis < 3 && columns_have(choice, CHANNEL_X + axis); axis++) {
        const size_t index = choice->channels.columns[CHANNEL_X + axis];
        const Column *column = &choice->series->schema.columns[index];
        if (column->role == ROLE_NONE)
            add_text(builder, SETTING_X + axis,
                     column->name[0] ? column->name : number_text((double)index + 1).text);
    }
}

static void add_layer(OptionsBuilder *builder, const ColumnChoice *choice,
                      const ResolvedLayer *layer) {
    const Style *style = &layer->style;
    if (choice->has_packing_radius)
        add_numbers(builder, SETTING_RADIUS, &choice->style.radius.value, 1, "");
    for (SettingId id = 0; id < SETTING_COUNT; id++)
        builder->is_added[id] |= style_fixes(&choice->style, id); // the scene says these itself
    if (choice->has_packing_radius && !style_has(&choice->style, SETTING_MIN_RADIUS))
        add_numbers(builder, SETTING_MIN_RADIUS, &style->min_radius, 1, "");
    add_coordinates(builder, choice);
    if (columns_lack(choice, SETTING_RADIUS))
        add_numbers(builder, SETTING_RADIUS, &style->radius.value, 1, "px");
    if (choice->channels.sizes_by_area)
        add_numbers(builder, SETTING_RADIUS_RANGE,
                    (double[]){style->radius_range.low, style->radius_range.high}, 2, "");
    if (columns_lack(choice, SETTING_RADIUS_DOMAIN))
        add_numbers(builder, SETTING_RADIUS_DOMAIN,
                    (double[]){style->radius_domain.low, style->radius_domain.high}, 2, "");
    if (columns_lack(choice, SETTING_COLOR_RANGE))
        add_numbers(builder, SETTING_COLOR_RANGE, style->color_range.stops,
                    style->color_range.count, "");
    if (columns_lack(choice, SETTING_CATEGORIES))
        add_categories(builder, &layer->legend.names);
    if (columns_lack(choice, SETTING_RGB_MAX))
        add_numbers(builder, SETTING_RGB_MAX, &style->rgb_max, 1, "");
    if (columns_lack(choice, SETTING_ALPHA_MAX)) {
        const bool is_used = channels_have(&layer->map.channels, CHANNEL_ALPHA);
        add_numbers(builder, is_used ? SETTING_ALPHA_MAX : SETTING_ALPHA,
                    is_used ? &style->alpha_max : &style->alpha, 1, "");
    }
}

// An option would override the key frames, so a centre that they move is left to them.
static void add_center(OptionsBuilder *builder, const ResolvedPicture *picture) {
    const Settings *settings = &picture->settings;
    const double *usual = &picture->film_camera.defaults.parts[POSE_X];
    if (!settings_has(settings, SETTING_CENTER)) {
        if (!settings->camera_path.gives[POSE_X])
            add_numbers(builder, SETTING_CENTER, usual, 3, "");
        return;
    }
    const double *first = &settings->center.first.parts[POSE_X],
                 *last = &settings->center.last.parts[POSE_X];
    char text[6 * sizeof(NumberText)];
    (void)snprintf(text, sizeof text, "%s,%s,%s:%s,%s,%s", number_text(first[0]).text,
                   number_text(first[1]).text, number_text(usual[2]).text,
                   number_text(last[0]).text, number_text(last[1]).text,
                   number_text(usual[2]).text);
    if (!settings->center.has_two)
        text[strcspn(text, ":")] = '\0';
    add_text(builder, SETTING_CENTER, text);
}

static void add_camera(OptionsBuilder *builder, const OpenDocument *open,
                       const ResolvedPicture *picture) {
    const Settings *settings = &picture->settings;
    if (document_lacks(open, SETTING_CAMERA))
        add_numbers(builder, SETTING_CAMERA, picture->film_camera.defaults.parts, 2, "");
    if (document_lacks(open, SETTING_CENTER))
        add_center(builder, picture);
    if (document_lacks(open, SETTING_OCCLUSION_RADIUS))
        add_numbers(builder, SETTING_OCCLUSION_RADIUS, &settings->occlusion_radius.value, 1, "");
    if (document_lacks(open, SETTING_FOG_RANGE))
        add_numbers(builder, SETTING_FOG_RANGE,
                    (double[]){settings->fog_range.low, settings->fog_range.high}, 2, "");
}

bool fixed_options_make(FixedOptions *fixed, const FilmDescription *description, Error *error) {
    OptionsBuilder builder = {.fixed = fixed, .error = error};
    const OpenDocument *open = description->document;
    const View view = description->picture->settings.view;
    if (document_lacks(open, SETTING_VIEW))
        add_numbers(&builder, SETTING_VIEW, (double[]){view.x0, view.y0, view.x1, view.y1}, 4, "");
    add_camera(&builder, open, description->picture);
    if (open->settings.figure && !settings_has(&open->settings, SETTING_ASPECT))
        add_text(&builder, SETTING_ASPECT,
                 setting_choice(SETTING_ASPECT, description->picture->settings.aspect).text);
    for (SettingId id = 0; id < SETTING_COUNT; id++) {
        const char *given = open->overrides->style.given[id];
        if (style_fixes(&open->overrides->style, id) || (given && open->layer_count > 1))
            add_text(&builder, id, given);
    }
    if (blend_maps_ink(open->settings.blend))
        add_numbers(&builder,
                    open->settings.blend == BLEND_MEAN ? SETTING_INK_RANGE : SETTING_COLOR_RANGE,
                    description->picture->density_style.color_range.stops,
                    description->picture->density_style.color_range.count, "");
    if (open->layer_count == 1) // an option would hold for every layer
        add_layer(&builder, &open->layers[0].choice, &description->picture->layers[0]);
    return !builder.failed;
}

void fixed_options_free(FixedOptions *fixed) {
    for (size_t i = 0; i < fixed->count; i++)
        free(fixed->words[i]);
}
