#include <stdio.h>
#include <stdlib.h>

#include "cmd/command.h"
#include "scenes/file/builtin.h"

static bool list_scenes(Error *error) {
    for (size_t i = 0; i < builtin_count(); i++) {
        char *description = builtin_description(i, error);
        if (!description)
            return false;
        printf("%-14s %s\n", builtin_name(i), description);
        free(description);
    }
    return true;
}

static bool print_scene(const char *name, Error *error) {
    size_t index = 0;
    if (!builtin_find(name, &index, error))
        return false;
    const Bytes text = builtin_text(index);
    (void)fwrite(text.data, 1, text.size, stdout); // main() checks
    return true;
}

static bool run_scenes(const Arguments *arguments, Error *error) {
    if (arguments->operand_count > 1)
        return error_usage(error, "scenes prints one scene at a time");
    return arguments->operand_count == 0 ? list_scenes(error)
                                         : print_scene(arguments->operands[0], error);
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
