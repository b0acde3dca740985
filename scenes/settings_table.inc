// Each setting's names, help, field and parser. settings.c includes this.

#define FIELD(name) offsetof(Settings, name), sizeof(((Settings *)NULL)->name)
#define COLUMN_FIELD(name) FIELD(name), parse_text, "a column's name or number, or a formula", 0, 0
#define SWITCH_FIELD(name) FIELD(name), parse_switch, "true or false", 0, 0
#define CAPTION_FIELD(name) FIELD(name), parse_caption, "text of up to 1000 bytes", 0, 0
#define POSITIVE_FIELD(name) FIELD(name), parse_number, "a number above 0", LEAST_DIVISOR, DBL_MAX

static const Setting SETTINGS[SETTING_COUNT] = {
    [SETTING_SIZE] = {
        {"size", "size", "N|WxH", "the picture's size in pixels (default 1024)"},
        FIELD(size), parse_size, "N or WxH, in whole pixels from 1 to the limit of 65535 a side",
        1, IMAGE_MAX_SIDE},
    [SETTING_VIEW] = {
        {"view", "view", "X0,Y0,X1,Y1|fit|box", "the bottom-left and top-right corners"},
        FIELD(view), parse_view,
        "fit, box, or X0,Y0,X1,Y1 with a width and a height other than 0", 0, 0},
    [SETTING_ASPECT] = {
        {"aspect", "aspect", "equal|stretch", "widen the view to the picture's shape, or stretch it"},
        FIELD(aspect), parse_choice, "equal or stretch", 0, 0},
    [SETTING_X_SCALE] = {
        {"x_scale", "x-scale", "linear|log|mercator", "how values are spaced across"},
        FIELD(scales[0]), parse_choice, "linear, log or mercator", 0, 0},
    [SETTING_Y_SCALE] = {
        {"y_scale", "y-scale", "linear|log|mercator", "how values are spaced upward"},
        FIELD(scales[1]), parse_choice, "linear, log or mercator", 0, 0},
    [SETTING_FLIP_X] = {
        {"flip_x", "flip-x", NULL, "let x grow to the left"},
        SWITCH_FIELD(flips[0])},
    [SETTING_FLIP_Y] = {
        {"flip_y", "flip-y", NULL, "let y grow downward"},
        SWITCH_FIELD(flips[1])},
    [SETTING_BACKGROUND] = {
        {"background", "background", "COLOUR", "a colour, transparent, or TOP,BOTTOM for a gradient"},
        FIELD(background), parse_background, "a colour, or two for the top and the bottom", 0, 0},
    [SETTING_EDGES] = {
        {"edges", "edges", "smooth|hard", "shade edge pixels by covered area, or not at all"},
        FIELD(edges), parse_choice, "smooth or hard", 0, 0},
    [SETTING_BLEND] = {
        {"blend", "blend", "over|add|density|mean", "paint in order, add light, map ink, or average"},
        FIELD(blend), parse_choice, "over, add, density or mean", 0, 0},
    [SETTING_INK_RANGE] = {
        {"ink_range", "ink-range", "LO,HI", "for mean: the ink at which a pixel is faintest, and that at which it is opaque"},
        FIELD(ink_range), parse_rising_interval, "two rising numbers above 0, LO,HI",
        LEAST_DIVISOR, DBL_MAX},
    [SETTING_SEED] = {
        {"seed", "seed", "N", "for generators and shuffling; 0 and 1 are the same"},
        FIELD(seed), parse_whole, "a whole number from 0 to 4294967295", 0, UINT32_MAX},
    [SETTING_FIGURE] = {
        {"figure", "figure", NULL, "--axes and --legend, with the defaults of a plot"},
        SWITCH_FIELD(figure)},
    [SETTING_AXES] = {
        {"axes", "axes", NULL, "frame the plot, with ticks and the columns' names"},
        SWITCH_FIELD(axes)},
    [SETTING_LEGEND] = {
        {"legend", "legend", NULL, "show what colour and size mean, beside the plot"},
        SWITCH_FIELD(legend)},
    [SETTING_TITLE] = {
        {"title", "title", "TEXT", "text above the plot; {frame}, {step} and {time} are filled in"},
        CAPTION_FIELD(title)},
    [SETTING_X_LABEL] = {
        {"x_label", "x-label", "TEXT", "text under the plot, in place of the column's name"},
        CAPTION_FIELD(x_label)},
    [SETTING_Y_LABEL] = {
        {"y_label", "y-label", "TEXT", "text to the left of the plot"},
        CAPTION_FIELD(y_label)},
    [SETTING_LEGEND_TITLE] = {
        {"legend_title", "legend-title", "TEXT", "the legend's heading"},
        CAPTION_FIELD(legend_title)},
    [SETTING_FONT_SIZE] = {
        {"font_size", "font-size", "PX", "the height of text (default: suits the picture)"},
        FIELD(font_size), parse_pixels, "a number of pixels from 5 to 2000", 5, 2000},
    [SETTING_CAMERA] = {
        {"camera", "camera", "AZIMUTH,ELEVATION", "look from there, in degrees; A:B moves over the film"},
        FIELD(camera), parse_sweep, "AZIMUTH,ELEVATION in degrees, or two such as 0,20:90,20", 0, 0},
    [SETTING_UP] = {
        {"up", "up", "x|y|z", "the axis that a camera turns about (default z)"},
        FIELD(up), parse_choice, "x, y or z", 0, 0},
    [SETTING_CENTER] = {
        {"center", "center", "X,Y[,Z]", "the point to look at; A:B moves"},
        FIELD(center), parse_sweep, "X,Y or X,Y,Z, or two alike such as 0,0:4,3", 0, 0},
    [SETTING_ZOOM] = {
        {"zoom", "zoom", "K", "magnify about the centre; A:B moves"},
        FIELD(zoom), parse_sweep, "a number from 1e-12 to 1e12, or two such as 1:40", 0, 0},
    [SETTING_PERSPECTIVE] = {
        {"perspective", "perspective", "DEGREES", "the field of view, from bottom to top"},
        FIELD(perspective), parse_number, "an angle from 0, which is parallel, to 150 degrees", 0, 150},
    [SETTING_SPIN] = {
        {"spin", "spin", "DEGREES", "turn by so much over the film; 360 loops"},
        FIELD(spin), parse_number, "an angle in degrees, up to a million either way", -1e6, 1e6},
    [SETTING_CAMERA_PATH] = {
        {"camera_path", "camera-path", "KEYS", "key frames, such as '0 camera=0,20; 60 camera=90,0 zoom=3'"},
        FIELD(camera_path), parse_key_frames, "key frames, each with a frame and a camera, center or zoom", 0, 0},
    [SETTING_LENGTH] = {
        {"length", "length", "N", "the frames made of a still input (default: four seconds)"},
        FIELD(length), parse_whole, "a whole number from 1 to 1000000000", 1, MOST_CAMERA_FRAMES},
    [SETTING_SPHERES] = {
        {"spheres", "spheres", NULL, "draw lit spheres, with a 3D picture's defaults"},
        SWITCH_FIELD(spheres)},
    [SETTING_OCCLUSION] = {
        {"occlusion", "occlusion", "STRENGTH", "darken the hollows between spheres, from 0 to 1"},
        FIELD(occlusion), parse_number, "a number from 0 to 1", 0, 1},
    [SETTING_OCCLUSION_RADIUS] = {
        {"occlusion_radius", "occlusion-radius", "R|Rpx", "the size of sphere that the occlusion is scaled to (default: the median radius)"},
        FIELD(occlusion_radius), parse_length, "a radius of 0 or more, such as 0.5 or 8px", 0, DBL_MAX},
    [SETTING_FOG] = {
        {"fog", "fog", "STRENGTH", "fade far spheres into the background, from 0 to 1"},
        FIELD(fog), parse_number, "a number from 0 to 1", 0, 1},
    [SETTING_FOG_RANGE] = {
        {"fog_range", "fog-range", "NEAR,FAR", "the depths behind the centre at which fog starts and is full"},
        FIELD(fog_range), parse_rising_interval, "two rising depths, NEAR,FAR", -1e300, 1e300},
    [SETTING_BOX] = {
        {"box", "box", NULL, "draw the edges of the simulation's box"},
        SWITCH_FIELD(box)},
    [SETTING_WRAP] = {
        {"wrap", "wrap", NULL, "fold the particles into the box"},
        SWITCH_FIELD(wrap)},
    [SETTING_REPLICATE] = {
        {"replicate", "replicate", "NX,NY[,NZ]", "draw so many copies along each edge of the box"},
        FIELD(replicate), parse_copies, "NX,NY or NX,NY,NZ, whole numbers from 1 to 100000", 1, 1e5},
    [SETTING_X] = {
        {"x", "x", "COL", "the column across, by name, number or formula"},
        COLUMN_FIELD(style.x)},
    [SETTING_Y] = {
        {"y", "y", "COL", "the column upward"},
        COLUMN_FIELD(style.y)},
    [SETTING_Z] = {
        {"z", "z", "COL", "the third coordinate, for a camera"},
        COLUMN_FIELD(style.z)},
    [SETTING_DEFINE] = {
        {"define", "define", "NAME=FORMULA", "add a column; may be repeated"},
        FIELD(style.define), parse_text, "NAME = FORMULA", 0, 0},
    [SETTING_WHERE] = {
        {"where", "where", "FORMULA", "draw only these rows, such as 'z > 0 && id < 9'"},
        FIELD(style.where), parse_text, "a formula", 0, 0},
    [SETTING_RADIUS] = {
        {"radius", "radius", "R|Rpx", "one radius for all, in data units or pixels"},
        FIELD(style.radius), parse_length, "a radius of 0 or more, such as 0.5 or 2px", 0, DBL_MAX},
    [SETTING_RADIUS_BY] = {
        {"radius_by", "radius-by", "COL", "take each radius from a column"},
        COLUMN_FIELD(style.radius_by)},
    [SETTING_RADII] = {
        {"radii", "radii", "A=R,B=R", "a radius for each category, type or element"},
        FIELD(style.radii), parse_radii, "up to 256 different names, each with a radius, such as Si=1.1,O=0.7", 0, 0},
    [SETTING_RADIUS_SCALE] = {
        {"radius_scale", "radius-scale", "K", "multiply every radius"},
        POSITIVE_FIELD(style.radius_scale)},
    [SETTING_RADIUS_RANGE] = {
        {"radius_range", "radius-range", "LO,HI", "map the radius column by area onto these pixels"},
        FIELD(style.radius_range), parse_interval, "LO,HI in pixels, from 0 to 1000000", 0, 1e6},
    [SETTING_RADIUS_DOMAIN] = {
        {"radius_domain", "radius-domain", "LO,HI", "the values at the ends of --radius-range"},
        FIELD(style.radius_domain), parse_interval, "two numbers, LO,HI", -DBL_MAX, DBL_MAX},
    [SETTING_MIN_RADIUS] = {
        {"min_radius", "min-radius", "PX", "draw no circle smaller than this"},
        FIELD(style.min_radius), parse_pixels, "a number of pixels from 0 to 1000000", 0, 1e6},
    [SETTING_COLOR] = {
        {"color", "color", "COLOUR", "one colour for all: a CSS name, #rrggbb or R,G,B"},
        FIELD(style.color), parse_color, "a colour", 0, 0},
    [SETTING_COLOR_BY] = {
        {"color_by", "color-by", "COL", "colour by a column of numbers or categories"},
        COLUMN_FIELD(style.color_by)},
    [SETTING_COLORMAP] = {
        {"colormap", "colormap", "NAME", "viridis, magma, turbo, ... (NAME_r reverses), or colours"},
        FIELD(style.colormap), parse_colormap, "a colour map", 0, 0},
    [SETTING_COLOR_RANGE] = {
        {"color_range", "color-range", "LO,HI", "the values, or percentiles as in 1%,99%, at the map's ends"},
        FIELD(style.color_range), parse_color_range,
        "two different numbers, dates or percentiles, as in 0,5 or 1%,99%, or up to 65 rising numbers", 0, 0},
    [SETTING_COLOR_SCALE] = {
        {"color_scale", "color-scale", "linear|log|equalize|category", "how values become colours"},
        FIELD(style.color_scale), parse_choice, "linear, log, equalize or category", 0, 0},
    [SETTING_CATEGORIES] = {
        {"categories", "categories", "A,B,...", "the categories in order; others are grey"},
        FIELD(style.categories), parse_text, "categories separated by commas", 0, 0},
    [SETTING_RGB_MAX] = {
        {"rgb_max", "rgb-max", "V", "full strength in red, green and blue columns: 1, 255, ..."},
        POSITIVE_FIELD(style.rgb_max)},
    [SETTING_ALPHA] = {
        {"alpha", "alpha", "A", "one opacity for all, from 0 to 1"},
        FIELD(style.alpha), parse_number, "a number from 0 to 1", 0, 1},
    [SETTING_ALPHA_BY] = {
        {"alpha_by", "alpha-by", "COL", "take each opacity from a column"},
        COLUMN_FIELD(style.alpha_by)},
    [SETTING_ALPHA_MAX] = {
        {"alpha_max", "alpha-max", "V", "the value in that column which is opaque"},
        FIELD(style.alpha_max), parse_divisor, "a number other than 0", -DBL_MAX, DBL_MAX},
    [SETTING_WEIGHT_BY] = {
        {"weight_by", "weight-by", "COL", "for density and mean: each circle's total weight"},
        COLUMN_FIELD(style.weight_by)},
    [SETTING_SHADING] = {
        {"shading", "shading", SHADING_CHOICES,
         "even discs, snowflakes, or a smooth glow"},
        FIELD(style.shading), parse_choice, SHADING_CHOICES_IN_WORDS, 0, 0},
    [SETTING_STROKE] = {
        {"stroke", "stroke", "WIDTH[,COLOUR]", "an outline inside the rim, in data units or px"},
        FIELD(style.stroke), parse_stroke,
        "a width of 0 or more and perhaps a colour, such as 0.1 or 2px,black", 0, DBL_MAX},
    [SETTING_ORDER] = {
        {"order", "order", "input|shuffle|COL|-COL", "the painting order; the last is on top"},
        FIELD(style.order), parse_order, "input, shuffle, COL or -COL", 0, 0},
    [SETTING_FRAME_BY] = {
        {"frame_by", "frame-by", "COL", "make a frame of each value in a column, in rising order"},
        COLUMN_FIELD(style.frame_by)},
    [SETTING_LABEL_BY] = {
        {"label_by", "label-by", "COL", "write each category's name among its circles"},
        COLUMN_FIELD(style.label_by)},
};
