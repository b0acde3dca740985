#include "cmd/help.h"

#include <string.h>

#include "cmd/version.h"
#include "kernels/cpu/cores.h"
#include "kernels/gpu.h"

enum { HELP_COLUMN = 30, LINE_WIDTH = 80 };

void print_overview(FILE *stream, const Command *const *commands, size_t count) {
    (void)fputs("circler draws ordered, semi-transparent circles as pictures and videos.\n\n"
                "Usage: circler COMMAND [options]\n\nCommands:\n",
                stream);
    for (size_t i = 0; i < count; i++)
        (void)fprintf(stream, "  %-8s %s\n", commands[i]->name, commands[i]->summary);
    (void)fputs("\nExamples:\n"
                "  circler render rand10k -o circles.png\n"
                "  circler render points.csv --color-by cluster --figure\n"
                "  circler render melt.dump --spheres -o melt.mp4\n"
                "  circler info points.csv\n\n"
                "'circler COMMAND --help' lists a command's options.\n"
                "'circler --version' shows the back ends and GPUs that were found.\n",
                stream);
}

// Goes on from `column`, and starts further lines at HELP_COLUMN.
static void print_wrapped(const char *text, int column) {
    bool line_is_full = column + 2 > HELP_COLUMN;
    while (*text) {
        const int length = (int)strcspn(text, " ");
        if (line_is_full || column + 1 + length > LINE_WIDTH) {
            (void)putchar('\n');
            column = 0;
        }
        line_is_full = false;
        column += printf("%*s%.*s", MAX_OF(HELP_COLUMN - column, 1), "", length, text);
        text += length;
        text += strspn(text, " ");
    }
    (void)putchar('\n');
}

static void print_option(const Option *option) {
    const bool is_only_a_letter = option->name[1] == '\0';
    int column = option->letter ? printf("  -%c", option->letter) : printf("    ");
    if (!is_only_a_letter)
        column += printf("%c --%s", option->letter ? ',' : ' ', option->name);
    if (option->value)
        column += printf(" %s", option->value);
    print_wrapped(option->help, column);
}

static bool is_common(const Command *command, const Option *option) {
    for (const char *const *name = command->common; name && *name; name++)
        if (strcmp(*name, option->name) == 0)
            return true;
    return false;
}

static void print_common_options(const Command *command) {
    printf("\nCommon options:\n");
    for (const char *const *name = command->common; *name; name++)
        print_option(option_with_name(command->groups, *name));
}

static void print_group(const Command *command, const OptionGroup *group) {
    if (group->title)
        printf("\n%s:\n", group->title);
    for (size_t i = 0; i < group->count; i++)
        if (!is_common(command, &group->options[i]))
            print_option(&group->options[i]);
}

// With one line end, whether or not the text has its own.
static void print_paragraph(const char *text) {
    const size_t length = strlen(text);
    printf("%s%s", text, length > 0 && text[length - 1] == '\n' ? "" : "\n");
}

void print_command_help(const Command *command) {
    printf("Usage: circler %s %s [options]\n\n", command->name, command->operands);
    print_paragraph(command->description);
    printf("\nExamples:\n");
    print_paragraph(command->examples);
    if (command->common)
        print_common_options(command);
    for (const OptionGroup *const *group = command->groups; *group; group++)
        print_group(command, *group);
    print_group(command, &general_options);
}

static void print_gpus(void) {
    Error error;
    int count = 0;
    if (!gpu_count(&count, &error)) {
        printf("gpu:    none: %s\n", error.message);
        return;
    }
    for (int device = 0; device < count; device++) {
        GpuInfo info;
        if (gpu_describe(device, &info, &error))
            printf("gpu %d:  %s, %.0f GiB, compute capability %d.%d, driver for CUDA %d.%d\n",
                   device, info.name, (double)info.memory / 0x1p30, info.capability / 10,
                   info.capability % 10, info.driver / 1000, info.driver % 1000 / 10);
        else
            printf("gpu %d:  unusable: %s\n", device, error.message);
    }
}

void print_version(void) {
    const char *toolkit = gpu_toolkit_version();
    const unsigned cores = cores_usable();
    printf("circler " CIRCLER_VERSION "\n");
    printf("built:  %s%s\n", toolkit ? "with CUDA " : "without CUDA", toolkit ? toolkit : "");
    printf("serial: always available\n");
    printf("cpu:    %u %s\n", cores, cores == 1 ? "core" : "cores");
    print_gpus();
}
