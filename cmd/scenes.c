#include <stdio.h>

#include "cmd/command.h"
#include "scenes/file/builtin.h"

static bool run_scenes(const Arguments *arguments, Error *error) {
    if (arguments->operand_count > 1)
        return error_usage(error, "scenes prints one scene at a time");
    if (arguments->operand_count == 0) {
        for (const BuiltinScene *scene = BUILTIN_SCENES; scene->name; scene++)
            printf("%-14s %s\n", scene->name, scene->description);
        return true;
    }
    const BuiltinScene *scene = builtin_find(arguments->operands[0], error);
    if (scene)
        (void)fwrite(scene->text.data, 1, scene->text.size, stdout); // main() checks
    return scene != NULL;
}

const Command scenes_command = {
    .name = "scenes",
    .operands = "[NAME]",
    .summary = "list the built-in scenes, or print one as JSON",
    .description = "Lists the built-in scenes, or prints one as a scene file to edit.",
    .examples = "  circler scenes\n"
                "  circler scenes fireworks > mine.json\n",
    .groups = (const OptionGroup *const[]){NULL},
    .run = run_scenes,
};
