#include <float.h>

#include "scenes/file/keys.h"
#include "scenes/file/parts.h"

typedef struct {
    MotionRules rules;
    const cJSON *bounce, *gusts, *reentry, *grow, *burst, *bounce_by;
} MotionKeys;

#define RULE(member) offsetof(MotionKeys, rules.member)
#define PART(member) KEY_NODE, offsetof(MotionKeys, member), 0, 0, false
#define ANY (-DBL_MAX), DBL_MAX
#define NOT_NEGATIVE 0, DBL_MAX

static const Key BOUNCE_KEYS[] = {
    {"left", KEY_NUMBER, RULE(bounce.walls.left), ANY, false},
    {"right", KEY_NUMBER, RULE(bounce.walls.right), ANY, false},
    {"bottom", KEY_NUMBER, RULE(bounce.walls.bottom), ANY, false},
    {"top", KEY_NUMBER, RULE(bounce.walls.top), ANY, false},
    {"by", PART(bounce_by)},
    {"keep", KEY_NUMBER, RULE(bounce.keep), 0, 1, false},
    {"rest", KEY_NUMBER, RULE(bounce.rest), NOT_NEGATIVE, false},
    {0},
};

static const Key GUST_KEYS[] = {
    {"strength", KEY_PAIR, RULE(gusts.strength), NOT_NEGATIVE, true},
    {"cell", KEY_NUMBER, RULE(gusts.cell), 1e-30, DBL_MAX, false},
    {0},
};

static const Key REENTRY_KEYS[] = {
    {"left", KEY_NUMBER, RULE(reentry.walls.left), ANY, false},
    {"right", KEY_NUMBER, RULE(reentry.walls.right), ANY, false},
    {"bottom", KEY_NUMBER, RULE(reentry.walls.bottom), ANY, false},
    {"top", KEY_NUMBER, RULE(reentry.walls.top), ANY, false},
    {"spread", KEY_NUMBER, RULE(reentry.spread), NOT_NEGATIVE, false},
    {0},
};

static const Key GROW_KEYS[] = {
    {"rate", KEY_NUMBER, RULE(grow.rate), ANY, true},
    {"limit", KEY_NUMBER, RULE(grow.limit), NOT_NEGATIVE, false},
    {"restart", KEY_NUMBER, RULE(grow.restart), NOT_NEGATIVE, false},
    {0},
};

static const Key BURST_KEYS[] = {
    {"sparks", KEY_WHOLE, RULE(burst.sparks), 1, 1e6, true},
    {"speed", KEY_NUMBER, RULE(burst.speed), NOT_NEGATIVE, true},
    {"offset", KEY_NUMBER, RULE(burst.offset), NOT_NEGATIVE, false},
    {"reach", KEY_NUMBER, RULE(burst.reach), NOT_NEGATIVE, false},
    {"arc", KEY_NUMBER, RULE(burst.arc), ANY, false},
    {0},
};

static bool read_part(const JsonTree *tree, const cJSON *node, const Key *keys, MotionKeys *motion,
                      bool *given, Error *error) {
    *given = node != NULL;
    return !node || keys_read(tree, node, keys, motion, error);
}

static bool check_walls(const JsonTree *tree, const cJSON *node, Walls walls, Error *error) {
    return (walls.left < walls.right && walls.bottom < walls.top) ||
           json_tree_fail(tree, node, error, "expected left below right, and bottom below top");
}

static bool read_parts(const JsonTree *tree, MotionKeys *motion, Error *error) {
    MotionRules *rules = &motion->rules;
    // Twice what gravity does in a step: a little more than a dying bounce ever rises.
    rules->bounce.rest = 2 * fabs(rules->gravity[1]) / (rules->fps * rules->fps);
    return read_part(tree, motion->bounce, BOUNCE_KEYS, motion, &rules->bounce.given, error) &&
           keys_choose(tree, motion->bounce_by, "rim", "center", &rules->bounce.by_center, error) &&
           check_walls(tree, motion->bounce, rules->bounce.walls, error) &&
           read_part(tree, motion->gusts, GUST_KEYS, motion, &rules->gusts.given, error) &&
           read_part(tree, motion->reentry, REENTRY_KEYS, motion, &rules->reentry.given, error) &&
           check_walls(tree, motion->reentry, rules->reentry.walls, error) &&
           read_part(tree, motion->grow, GROW_KEYS, motion, &rules->grow.given, error) &&
           read_part(tree, motion->burst, BURST_KEYS, motion, &rules->burst.given, error);
}

bool parse_motion(const JsonTree *tree, double fps, uint32_t seed, MotionRules *rules,
                  Error *error) {
    const Key keys[] = {
        {"velocity", KEY_PAIR, RULE(velocity), ANY, false},
        {"gravity", KEY_PAIR, RULE(gravity), ANY, false},
        {"drag", KEY_NUMBER, RULE(drag), 0, fps, false}, // more would reverse a circle in one step
        {"far_response", KEY_NUMBER, RULE(far_response), 0, 1, false},
        {"warm_up", KEY_WHOLE, RULE(warm_up), 0, 1e5, false},
        {"bounce", PART(bounce)},
        {"gusts", PART(gusts)},
        {"reentry", PART(reentry)},
        {"grow", PART(grow)},
        {"burst", PART(burst)},
        {0},
    };
    const double far = INFINITY;
    MotionKeys motion = {.rules = {.fps = fps,
                                   .seed = seed,
                                   .far_response = 1,
                                   .bounce = {.walls = {-far, far, -far, far}, .keep = 1},
                                   .gusts = {.cell = 0.1},
                                   .reentry = {.walls = {0, 1, 0, 1}},
                                   .grow = {.limit = far},
                                   .burst = {.reach = far, .arc = 2 * M_PI}}};
    const bool ok =
        keys_read(tree, tree->root, keys, &motion, error) && read_parts(tree, &motion, error);
    *rules = motion.rules;
    return ok;
}
