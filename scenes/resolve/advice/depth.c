// A third coordinate that a picture lacks, or ignores.
#include "scenes/resolve/advice/adviser.h"
#include "scenes/resolve/camera_settings.h"

// With so many others over the average centre, under half of the circles show.
#define HIDING_COVER 1.6

void advise_on_camera(const Adviser *adviser) {
    const OpenDocument *open = adviser->open;
    const Settings *settings = &open->settings;
    const char *name = open->document->name;
    const bool has_camera = settings_have_camera(settings);
    bool has_z = false;
    for (size_t i = 0; i < open->layer_count; i++)
        has_z |= columns_have(&open->layers[i].choice, CHANNEL_Z);
    const bool is_from_above = fabs(adviser->picture->camera.axes[CAMERA_AWAY][2]) == 1;
    if (has_camera && !has_z && !is_from_above)
        report_notice(adviser->reporter, NOTICE_NOTE,
                      "%s: no column is taken for z, so the circles lie in one plane; -z names one",
                      name);
    if (!has_camera && settings_has(settings, SETTING_Z))
        report_notice(
            adviser->reporter, NOTICE_WARNING,
            "%s: the picture is flat, and z is not drawn; add --camera 30,20 or --spheres", name);
    if (!settings->spheres && (settings->occlusion > 0 || settings->fog > 0))
        report_notice(adviser->reporter, NOTICE_WARNING, "%s: --%s has no effect without --spheres",
                      name, settings->fog > 0 ? "fog" : "occlusion");
}

// How many other circles lie over the average centre. Pairs in the sample show that for data of
// any shape, but a large table leaves too few of them, and is judged by its area.
static double mean_cover(const Adviser *adviser) {
    enum { MOST_COMPARED = 512, FEWEST_PAIRS = 16 };
    const CircleSample *sample = &adviser->sample;
    const size_t step = DIVIDE_UP(sample->count, MOST_COMPARED);
    size_t pairs = 0;
    for (size_t i = 0; i < sample->count; i += step)
        for (size_t j = 0; sample->circles[i].is_in_view && j < i; j += step) {
            const SampledCircle *a = &sample->circles[i], *b = &sample->circles[j];
            pairs += (a->x - b->x) * (a->x - b->x) + (a->y - b->y) * (a->y - b->y) <
                     a->radius * b->radius;
        }
    const double rows_each = sample->weight * (double)step;
    return pairs < FEWEST_PAIRS ? sample_depth(adviser)
                                : 2 * (double)(pairs * step) * rows_each / (double)sample->in_view;
}

// A simulation in two dimensions has a z too, in a box no deeper than its circles are wide.
static bool has_thin_box(const Adviser *adviser) {
    const LoadedTable *loaded = adviser->open->layers[0].loaded;
    const double pixels_per_unit = fabs(adviser->picture->layers[0].map.scale[0]) /
                                   canvas_units_per_pixel(&adviser->picture->canvas);
    return loaded && loaded->table->has_box &&
           (loaded->table->box_high[2] - loaded->table->box_low[2]) * pixels_per_unit <=
               2 * adviser->sample.circles[0].radius;
}

bool advise_on_hidden_depth(const Adviser *adviser) {
    const OpenDocument *open = adviser->open;
    const ColumnChoice *choice = &open->layers[0].choice;
    const size_t z = choice->coordinates.z;
    if (open->document->is_scene || settings_have_camera(&open->settings) ||
        open->settings.blend != BLEND_OVER || choice->style.shading != SHADING_FLAT ||
        adviser->picture->layers[0].style.alpha < 1 || adviser->sample.in_view < FEWEST_ROWS ||
        z == NO_COLUMN)
        return false;
    const Schema *schema = &choice->series->schema;
    const bool is_z =
        schema->columns[z].role != ROLE_NONE || z == column_named(schema, COLUMN_NUMBER, "z");
    if (!is_z || has_thin_box(adviser) || mean_cover(adviser) < HIDING_COVER)
        return false;
    report_notice(adviser->reporter, NOTICE_NOTE,
                  "%s: the picture is flat, and most particles lie behind others along column %s; "
                  "--spheres shows them in three dimensions",
                  choice->series->name, column_label(schema, z).text);
    return true;
}
