// The values of a scene file that are read as JSON trees: settings, generators and motions.
#pragma once

#include "formats/read/json/json_tree.h"
#include "kernels/core/motion.h"
#include "scenes/settings.h"
#include "scenes/tables/program.h"

// The setting's value as its option would take it, to be released with free().
char *setting_text(const JsonTree *tree, SettingId id, Error *error) MUST_CHECK;

// `scene` gives the frames, their rate and the seed. The generator draws from `random_start` on,
// unless it says otherwise.
Program *parse_generator(const JsonTree *tree, ProgramSetup scene, uint64_t random_start,
                         Error *error) MUST_CHECK;

bool parse_motion(const JsonTree *tree, double fps, uint32_t seed, MotionRules *rules,
                  Error *error) MUST_CHECK;
