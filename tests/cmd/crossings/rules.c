// What the crossings are made of. grammar.h explains the templates.
//
// A new format is a row of "data", a new option a row of "canvas_key" or of a style's group, and a
// new function a row of "operation". Positions lie about the unit square, so that most views show
// them. Each input sets `columns`, which chooses the rules that name its columns.
#include "tests/cmd/crossings/grammar.h"

// clang-format off
const Production PRODUCTIONS[] = {
    // The parts of a command.
    {"picture", 1, "$(set rows $(row_count))$(set data_frames $(one 1|1|3|4))$(set feed )"
                   "$(inputs) --size $(size)$(canvas)$(maybe 70 $(style))"
                   "$(maybe 22 $(camera))"
                   "$(maybe 12 $(figure))$(maybe 2  --strict)"},
    {"drawing", 1, " --frames $(one 0|0:3|0:3|:4:2|0:12:5|$(later_frames))$(maybe 10  --exact)"},
    {"later_frames", 1, "0:2"},
    {"resources", 1, "$(maybe 70  --threads $(one 1|2|3|7))$(maybe 30  --memory $(one 32M|50M|1G))"},
    {"shard", 4, ""},
    {"shard", 1, " --shard $(one 0/1|0/2|0/3|1/2)"},
    {"row_count", 1, "$(one 0|1|2)"},
    {"row_count", 12, "$(whole 3 70)"},
    {"row_count", 6, "$(whole 200 700)"},
    {"size", 4, "$(whole 24 150) --flip-$(one x|y)"},
    {"size", 30, "$(whole 24 150)x$(whole 24 150)"},
    {"size", 1, "$(one 1x40|700x1|513)"},

    {"inputs", 8, "$(data)"},
    {"inputs", 10, "$(scene)"},
    {"inputs", 2, "$(set feed cat $(one $(data)|$(scene)) | )-"},
    {"inputs", 1, "$(set format $(one table|dump|xyz|par|array|scene))$(times 3 $($(format)) )"},
    {"inputs", 2, "$(dump)$(maybe 50  --box --blend over)$(maybe 50  --wrap)"
                  "$(maybe 50 $(key replicate $(one 2,1|1,3|2,2,2)))"},
    {"inputs", 1, "$(set format $(one dump|par))$(times 2 $($(format)) )--merge"},
    {"inputs", 1, "$(set columns atoms)$(sample molecules/atoms.$(one dcd|xtc)) "
                  "--topology $(sample molecules/atoms.$(one pdb|gro))"},
    {"inputs", 1, "$(table) --frame-by kind"},
    {"inputs", 1, "$(set data_frames 3)$(data)$(set later_frames $(one 1|2|1:3))"},
    {"inputs", 1, "$(set columns xy)$(file $(times 3 {'circles': [$(list $(rows) $(circle))]}\n))"},
    {"inputs", 1, "$(set columns xy)$(one rgb|rgby|pattern|fireworks|hypnosis|bouncingballs)"},
    {"inputs", 1, "$(set rows $(whole 70000 150000))$(set data_frames 1)$(set size $(whole 200 400))"
                  "$(set radius_key $(key radius $(real 0.3 2)px))"
                  "$(one $(array)|$(file {'frames': 2$(generator)}))"},

    // Options that are also keys of a scene.
    {"canvas", 1, "$(maybe 35 $(key view $(view)))$(maybe 15 $(key aspect $(one equal|stretch)))"
                  "$(maybe 35 $(key blend $(one over|add|density|mean)))"
                  "$(maybe 30 $(key edges $(one smooth|hard)))"
                  "$(maybe 30 $(key background $(one $(color)|transparent|#20406080)))"
                  "$(maybe 30 $(canvas_key))"},
    {"canvas_key", 3, "$(one $(key x_scale $(scale))|$(key y_scale $(scale)))"},
    {"scale", 1, "$(one log|mercator|mercator|linear)"},
    {"canvas_key", 3, "$(key seed $(whole 0 99))"},
    {"canvas_key", 1, "$(key blend mean)$(key ink_range $(real 0.1 1),$(real 2 30))"},
    {"figure", 1, " --size $(whole 150 330)x$(whole 120 260) --$(one figure|figure|axes|legend)"
                  "$(maybe 15  --no-$(one axes|legend))$(maybe 30 $(key label_by $($(columns)_category)))"
                  "$(maybe 50 $(key $(one title|x_label|y_label|legend_title) $(one µm|frame {frame})))"
                  "$(maybe 20 $(key font_size $(whole 6 14)))"},
    {"camera", 3, "$(key camera $(angles))$(lens)"},
    {"camera", 4, " --spheres --blend over --aspect equal$(maybe 50 $(key camera $(angles)))$(lens)"
                  "$(maybe 30 $(key occlusion $(unit)))$(maybe 15 $(key occlusion_radius $(one 0.05|4px)))"
                  "$(maybe 40 $(key fog $(unit))$(maybe 30 $(key fog_range -0.3,0.6)))"},
    {"camera", 2, "$(camera_move)"},
    {"lens", 1, "$(maybe 70  --view fit)$(maybe 40 $(key perspective $(real 10 120)))"
                "$(maybe 15 $(key up $(one x|y|z)))$(maybe 15 $(key z $(column)))"
                "$(maybe 60 $(camera_move))$(maybe 25 $(key spin $(real -400 400)) --length 12)"},
    {"angles", 3, "$(real -200 200),$(real -90 90)"},
    {"angles", 1, "$(one 0,90|0,0|90,0)"},
    {"camera_move", 1, "$(key zoom $(real 0.5 4))$(maybe 50 $(key center $(list $(whole 2 3) $(unit))))"},
    {"camera_move", 2, "$(one $(key zoom 1:$(real 0.5 9))|$(key center 0.5,0.5:$(unit),$(unit))) --length 12"},
    {"camera_move", 1, "$(key camera $(angles):$(angles)) --length 12"},
    {"camera_move", 1, "$(key camera_path 0 zoom=1; 2 camera=$(angles) zoom=2; 11 camera=$(angles))"},
    {"view", 4, "fit"},
    {"view", 2, "$(real -1 0.3),$(real -1 0.3),$(real 0.7 2),$(real 0.7 2)"},
    {"view", 1, "0,1,1,0"},
    {"view", 1, "box"},
    {"color", 1, "$(one red|teal|gold|navy|#3a7|#c04080|#10e0f0a0)"},
    {"color", 1, "$(one $(list 3 $(real 0 1))|$(list 4 $(real 0.3 1))|$(list 3 $(whole 3 255)))"},

    {"style", 1, "$(maybe 20 $(rows_key))"
                 "$(maybe 50 $(radius_key))$(maybe 15 $(key radius_scale $(real 0.3 3)))"
                 "$(maybe 15 $(key min_radius $(real 0.5 3)))$(maybe 55 $(color_key))"
                 "$(maybe 40 $(alpha_key))$(maybe 20 $(key shading $(one flat|snow|snow|soft)))"
                 "$(maybe 10 $(key stroke $(one $(real 0 0.03)|$(real 0.3 3)px,$(one red|#0008))))"
                 "$(maybe 40 $(key order $(one input|shuffle|$(column)|-$(column))))"},
    {"radius_key", 2, "$(key radius $(one $(real 0.005 0.2)|$(real 0.2 9)px))"},
    {"radius_key", 1, "$(key radius_by $(column))"},
    {"radius_key", 2, "$(key radius_by $(column))$(key radius_range $(real 0 2),$(real 3 12))"
                      "$(maybe 40 $(key radius_domain 0,$(real 0.5 9)))"},
    {"radius_key", 1, "$(key radii $(one 1=0.02,2=0.1|A=0.05,H=0.01))$(key radius $(real 0 0.1))"},
    {"color_key", 2, "$(key color $(color))"},
    {"color_key", 3, "$(key color_by $(column))$(maybe 50 $(colormap))"
                     "$(maybe 50 $(key color_scale $(one linear|log|equalize)))"},
    {"color_key", 1, "$(key color_by $(column))$(key color_range $(one 0.1,0.8|0.1,0.2,0.6,5))"},
    {"color_key", 1, "$(key color_by $(column))$(key color_range $(one 1%,99%|0.1,90%|80%,20%))"
                     "$(maybe 40 $(key color_scale $(one log|equalize)))"},
    {"color_key", 2, "$(key color_by $($(columns)_category))$(maybe 40 $(colormap))"
                     "$(maybe 50 $(key color_scale category))"},
    {"color_key", 1, "$(key color_by $($(columns)_category))$(key categories $(one B,A|C,1,A))"},
    {"color_key", 1, "$(key rgb_max $(one 1|255|2))"},
    {"colormap", 3, "$(key colormap $(one viridis|magma|inferno|plasma|cividis|turbo|grey|coolwarm)"
                    "$(maybe 30 _r))"},
    {"colormap", 1, "$(key colormap $(one RdBu|Reds|Blues|Greens|twilight|tab10|tab20|elements))"},
    {"colormap", 1, "$(key colormap navy,#f80,teal)"},
    {"alpha_key", 2, "$(key alpha $(real 0.05 1))"},
    {"alpha_key", 2, "$(key alpha_by $(column))$(maybe 40 $(key alpha_max $(one 1|10|255)))"
                     "$(maybe 30 $(key alpha 0.7))"},
    {"alpha_key", 1, "$(key weight_by $(column))$(key blend $(one density|mean))"},

    {"column", 6, "$($(columns)_number)"},
    {"column", 1, "$(data_formula)"},
    {"term", 4, "`$($(columns)_number)`"},
    {"term", 1, "$(one i / n|frame|time|random()|normal()|$(real 0 2))"},
    {"data_formula", 2, "abs($(term) $(one +|-|*) $(term))"},
    {"data_formula", 1, "$(one log10|round|tan|missing)(9 * $(term))"},
    {"data_formula", 1, "$(one hypot|clamp|if)($(term), $(term), $(term))"},
    {"condition", 3, "$(term) $(one <|>) $(real 0.2 0.8)"},
    {"condition", 1, "$(term) < $(term) $(one &&|$(either)) !($(condition))"},
    {"condition", 1, "`$($(columns)_category)` $(one ==|!=) $(whole 1 2)"},
    {"either", 1, "||"},
    {"rows_key", 3, "$(key where $(condition))"},
    {"rows_key", 1, "$(key define d = $(data_formula))$(key where d > 0.1)"},
    {"named_number", 1, "$(one mass|mass|x|y|z|vx)"},
    {"named_category", 1, "kind"},
    {"xy_number", 1, "$(one x|y)"},
    {"xy_category", 1, "x"},
    {"atoms_number", 1, "$(one z|resid)"},
    {"atoms_category", 1, "element"},
    {"plain_number", 1, "$(whole 3 4)"},
    {"plain_category", 1, "4"},

    // Data files.
    {"data", 4, "$(table)"},
    {"data", 5, "$(array)"},
    {"data", 2, "$(dump)"},
    {"data", 2, "$(xyz)"},
    {"data", 1, "$(par)"},
    {"data", 1, "$(set columns named)$(sample parquet/points.parquet)"},
    {"data", 1, "$(set columns named)$(sample $(one npz/points.npz|hdf5/points.h5))"},
    {"data", 1, "$(set columns xy)"
                "$(sample $(one molecules/atoms.$(one pdb|gro|dcd|xtc)|gsd/atoms.gsd))"},
    {"unit", 1, "$(real 0 1)"},
    {"speed", 1, "$(real -2 2)"},
    {"small", 1, "$(real 0.005 0.12)"},
    {"label", 1, "$(one A|B|C)"},
    {"cell", 60, "$(real 0 1)"},
    {"cell", 1, "$(one NA||NaN|inf|-inf|-0.5|0)"},

    {"table", 1, "$(set columns named)$(set extra $(one bare|sized|bytes|fractions|names))"
                 "$(set tab $(one ,|,|,|;|\t))$(file x$(tab)y$(tab)z$(tab)vx$(tab)vy$(tab)mass"
                 "$(tab)kind$($(extra)_header)\n$(times $(rows) $(table_row)\n))"},
    {"table_row", 1, "$(times 3 $(cell)$(tab))$(times 2 $(speed)$(tab))$(cell)$(tab)"
                     "$(one A|B|C|A|B|'D, d'|NA)$($(extra)_cells)"},
    {"bare_header", 1, ""},
    {"bare_cells", 1, ""},
    {"sized_header", 1, "$(tab)$(one radius|diameter|r)"},
    {"sized_cells", 1, "$(tab)$(small)"},
    {"bytes_header", 1, "$(tab)red$(tab)green$(tab)blue$(tab)alpha"},
    {"bytes_cells", 1, "$(times 4 $(tab)$(whole 0 255))"},
    {"fractions_header", 1, "$(tab)r$(tab)g$(tab)b$(tab)opacity"},
    {"fractions_cells", 1, "$(times 4 $(tab)$(cell))"},
    {"names_header", 1, "$(tab)$(one color|colour|hex)"},
    {"names_cells", 1, "$(tab)$(one red|teal|Gold|#3a7|#c0408080)"},

    {"array", 5, "$(set columns plain)$(npy plain)"},
    {"array", 3, "$(set columns named)$(npy structured)"},
    {"array", 1, "$(set columns xy)$(npy complex)"},

    // The ids are distinct and out of order.
    {"dump", 1, "$(set columns named)$(set position $(one x y z|xs ys zs))$(file "
                "$(times $(data_frames) ITEM: TIMESTEP\n$(i)0\nITEM: NUMBER OF ATOMS\n$(rows)\n"
                "ITEM: BOX BOUNDS pp pp pp\n0 1\n0 1.25\n0 1\n"
                "ITEM: ATOMS id kind $(position) vx vy mass radius\n$(times $(rows) "
                "$(whole 1 9)000$(i) $(whole 1 3) $(particle) $(real 1 9) $(small)\n)))"},
    {"particle", 1, "$(unit) $(unit) $(unit) $(speed) $(speed)"},
    {"xyz", 1, "$(set columns xy)$(file $(times $(data_frames) $(rows)\nwater\n"
               "$(times $(rows) $(one H|O) $(unit) $(unit) $(unit)\n)))"},
    {"xyz", 2, "$(set columns named)$(file $(times $(data_frames) $(rows)\n"
               "Lattice='1 0 0 0 1 0 0 0 1' Properties=kind:S:1:pos:R:3:vel:R:3:mass:R:1\n"
               "$(times $(rows) $(label) $(particle) 0 $(real 1 9)\n)))"},
    {"par", 1, "$(set columns xy)$(file $(times $(data_frames) $(rows)\n"
               "$(times $(rows) $(particle) 0 $(small)\n)))"},

    // Scene files.
    {"scene", 3, "$(file {$(scene_keys)$(layer)})"},
    {"scene", 2, "$(file {$(scene_keys), 'layers': [$(list $(whole 1 3) {'description': ''$(layer)})]"
                 "$(set columns xy)$(maybe 30 $(style))})"},
    {"scene_keys", 1, "'frames': 12$(maybe 30 $(key fps $(whole 5 30)))$(canvas)"
                      "$(set later_frames $(one 7|11|3:6))"},
    {"layer", 10, "$(layer_source)$(maybe 60 $(style))$(maybe 45 , 'motion': {$(motion)})"},
    {"layer", 1, ", 'file': '$(scene)'$(set columns xy)$(maybe 50 $(style))"},
    {"layer_source", 2, "$(set columns xy), 'circles': [$(list $(rows) $(circle))]"},
    {"layer_source", 2, "$(set columns named)$(number_array_keys), 'columns': {"
                        "'mass': [$(list $(rows) $(json_cell))], 'kind': [$(list $(rows) '$(label)')]}"},
    {"layer_source", 4, ", 'file': '$(data)'"},
    {"layer_source", 1, "$(set columns plain), 'file': '$(npy plain)', 'x': '2', 'y': '1'"},
    {"layer_source", 1, "$(set columns named), 'file': '$(sample hdf5/points.h5)'$(key dataset run)"},
    {"layer_source", 5, "$(generator)"},
    {"json_cell", 40, "$(real 0 1)"},
    {"json_cell", 1, "null"},
    {"circle", 1, "{'x': $(json_cell), 'y': $(unit)$(maybe 90 $(key r $(small)))"
                  "$(maybe 70 $(key color $(one red|#3a7|#10e0f0a0|$(list 3 $(unit)))))"
                  "$(maybe 40 $(key alpha $(unit)))$(maybe 30 $(key z $(unit)))"
                  "$(maybe 60 $(key vx $(speed))$(key vy $(speed)))}"},
    {"number_array_keys", 1, ", 'x': [$(list $(rows) $(json_cell))], 'y': [$(list $(rows) $(unit))]"
                             ", 'z': [$(list $(rows) $(unit))], 'vx': [$(list $(rows) $(speed))]"
                             "$(maybe 60 , 'r': [$(list $(rows) $(small))])"},

    {"motion", 1, "'warm_up': $(one 0|0|$(whole 1 40))$(maybe 40 $(key velocity $(list 2 $(speed))))"
                  "$(maybe 50 $(key gravity $(real -1 1),$(real -9 0)))"
                  "$(maybe 30 $(key drag $(real 0 4)))$(maybe 20 $(key far_response $(unit)))"
                  "$(maybe 40 $(bounce))$(maybe 30 $(gusts))$(maybe 30 $(reentry))"
                  "$(maybe 20 $(grow))$(maybe 15 $(burst))"},
    {"bounce", 1, ", 'bounce': {'bottom': 0$(maybe 60 , 'left': 0, 'right': 1)$(maybe 40 , 'top': 1)"
                  "$(maybe 50 $(key keep $(unit)))$(maybe 40 $(key by $(one rim|center)))"
                  "$(maybe 30 $(key rest $(small)))}"},
    {"gusts", 1, ", 'gusts': {'strength': [$(list 2 $(real 0 9))]$(maybe 50 $(key cell $(small)))}"},
    {"reentry", 1, ", 'reentry': {'bottom': $(real 0 0.5)$(maybe 50 $(key spread $(unit)))"
                   "$(maybe 50 , 'left': 0.2, 'right': 0.8, 'top': 0.9)}"},
    {"grow", 1, ", 'grow': {'rate': $(real 0 0.5)$(maybe 60 , 'limit': 0.13, 'restart': $(small))}"},
    {"burst", 1, ", 'burst': {'sparks': $(whole 1 6), 'speed': $(real 0.1 3)"
                 "$(maybe 50 $(key offset $(small)))$(maybe 50 $(key reach $(real 0.13 0.3)))"
                 "$(maybe 40 $(key arc $(real 1 6)))}"},

    // Generators. "% 1" brings any finite value into the picture.
    {"generator", 1, "$(set columns named)$(set named_value i)$(set generator_kind $(one timed|sorted))"
                     ", 'generate': {"
                     "$(one 'count': $(rows)|'count': $(rows)|$(grid))"
                     "$(maybe 30 , 'precision': 'single')$(maybe 15 $(key random_start $(whole 0 999)))"
                     ", 'formulas': ['mass = $(fraction)', $(set named_value mass)"
                     "'x = $(fraction)', 'y = $(fraction)', 'z = $(fraction)', 'kind = i % 3', "
                     "'vx = $(value)'$(maybe 70 , 'r = 0.1 * ($(fraction)) ^ 2 / (1 + n / 900)')"
                     "$(maybe 40 , 'red = $(fraction)', 'green = x', 'blue = $(fraction)')"
                     "$(maybe 30 , 'alpha = $(fraction)')]"
                     "$(maybe 35 , 'then': [$(list $(whole 1 2) {$(pass)})])}"},
    {"grid", 1, "'grid': [$(list 2 $(whole 1 20))]$(set named_value column / (1 + row))"},
    {"pass", 1, "'formulas': ['$(one x|y|mass|vy) = $(fraction)']$(maybe 30 $(key from $(whole 0 2)))"
                "$($(generator_kind)_pass)"},
    {"timed_value", 1, "$(one frame|time)"},
    {"timed_pass", 1, ""},
    {"sorted_value", 1, "frames"},
    {"sorted_pass", 1, "$(maybe 80 $(key sort $(maybe 50 -)$(one x|mass|z|kind)))"},
    {"fraction", 1, "($(operation) + $(one random()|i * 0.618|sqrt(i))) % 1"},
    {"value", 1, "$($(generator_kind)_value)"},
    {"value", 4, "$(one i|n|i / n|pi|tau|$(named_value)|$(real 0 3)|$(whole 0 4))"},
    {"value", 2, "$(one random()|random()|normal())"},
    {"value", 3, "($(operation))"},
    {"operation", 6, "$(value) $(one +|-|*|+|-|*|/|%) $(value)"},
    {"operation", 1, "$(one abs($(value)) ^ $(real -1 2)|$(value) ^ $(whole 0 3)|-$(value))"},
    {"operation", 2, "($(value) $(one <|<=|>|>=|==|!=) $(value))"},
    {"operation", 3, "$(one sin|cos|abs|floor)($(value))"},
    {"operation", 2, "$(one sqrt|log)($(one $(value)|0.1 + abs($(value))))"},
    {"operation", 1, "($(value) $(one &&|$(either)) !$(value))"},
    {"operation", 1, "$(one round|tan|log10|missing)($(value))"},
    {"operation", 1, "exp($(value) % 9)"},
    {"operation", 4, "$(one noise|atan2|hypot|min|max)($(value), $(value))"},
    {"operation", 3, "$(one clamp|mix|if)($(value), $(value), $(value))"},
};
// clang-format on

const size_t PRODUCTION_COUNT = COUNT_OF(PRODUCTIONS);
