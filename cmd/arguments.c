#include "cmd/arguments.h"

#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/core/memory.h"
#include "scenes/words.h"

enum { MOST_OPTIONS = 128 };
// What getopt_long() returns for an operand, and for the first long option.
enum { OPERAND = 1, FIRST_LONG_OPTION = 256 };

static const Option GENERAL[] = {
    {"quiet", 'q', NULL, "print no notes, warnings or progress"},
    {"help", 'h', NULL, "show this help"},
};
const OptionGroup general_options = {"General", GENERAL, COUNT_OF(GENERAL)};

// A command's options, in the forms that getopt_long() wants.
typedef struct {
    size_t count;
    const Option *options[MOST_OPTIONS];
    struct option names[MOST_OPTIONS + 1];
    char letters[2 * MOST_OPTIONS + 3];
} Grammar;

static void grammar_add(Grammar *grammar, const OptionGroup *group) {
    for (size_t i = 0; i < group->count && grammar->count < MOST_OPTIONS; i++) {
        const Option *option = &group->options[i];
        grammar->names[grammar->count] =
            (struct option){option->name, option->value ? required_argument : no_argument, NULL,
                            FIRST_LONG_OPTION + (int)grammar->count};
        grammar->options[grammar->count++] = option;
        if (option->letter) {
            char *end = strchr(grammar->letters, '\0');
            end[0] = option->letter;
            end[1] = option->value ? ':' : '\0';
        }
    }
}

static const Option *option_of_code(const Grammar *grammar, int code) {
    for (size_t i = 0; code != 0 && i < grammar->count; i++)
        if (code == grammar->names[i].val || code == grammar->options[i]->letter)
            return grammar->options[i];
    return NULL;
}

static bool refuse_unknown(const Grammar *grammar, const char *word, Error *error) {
    char name[64];
    const char *start = word + strspn(word, "-");
    (void)snprintf(name, sizeof name, "%.*s", (int)strcspn(start, "="), start);
    Nearest nearest = {.word = name};
    for (size_t i = 0; i < grammar->count; i++)
        nearest_offer(&nearest, grammar->options[i]->name);
    if (nearest.best && name[0] && name[1])
        return error_usage(error, "unknown option %s; did you mean --%s?", word, nearest.best);
    return error_usage(error, "unknown option %s", word);
}

static bool refuse(const Grammar *grammar, const char *word, Error *error) {
    const Option *option = option_of_code(grammar, optopt);
    if (!option)
        return refuse_unknown(grammar, word, error);
    if (option->value)
        return error_usage(error, "--%s needs a value: %s", option->name, option->value);
    return error_usage(error, "--%s takes no value", option->name);
}

static bool add_option(Arguments *arguments, const Option *option, Error *error) {
    size_t capacity = arguments->given_count;
    if (!memory_reserve(&arguments->given, &capacity, capacity + 1, sizeof(GivenOption), error))
        return false;
    arguments->given[arguments->given_count++] = (GivenOption){option, option->value ? optarg : ""};
    return true;
}

bool arguments_parse(Arguments *arguments, const OptionGroup *const *groups, int argc, char **argv,
                     Error *error) {
    *arguments = (Arguments){0};
    arguments->operands = (const char **)memory_zeroed((size_t)argc, sizeof(char *), error);
    if (!arguments->operands)
        return false;
    // '-' keeps operands in place, whatever POSIXLY_CORRECT says; ':' leaves the messages to us.
    Grammar grammar = {.letters = "-:"};
    for (; *groups; groups++)
        grammar_add(&grammar, *groups);
    grammar_add(&grammar, &general_options);

    optind = 0; // makes glibc start afresh
    for (int code, at = 1;
         (code = getopt_long(argc, argv, grammar.letters, grammar.names, NULL)) != -1;
         at = optind) {
        const Option *option = option_of_code(&grammar, code);
        if (code == OPERAND)
            arguments->operands[arguments->operand_count++] = optarg;
        else if (!option)
            return refuse(&grammar, argv[at], error);
        else if (!add_option(arguments, option, error))
            return false;
    }
    while (optind < argc) // after "--"
        arguments->operands[arguments->operand_count++] = argv[optind++];
    return true;
}

void arguments_free(Arguments *arguments) {
    free(arguments->given);
    free((void *)arguments->operands);
}

const char *arguments_text(const Arguments *arguments, const char *name) {
    for (size_t i = arguments->given_count; i-- > 0;)
        if (strcmp(arguments->given[i].option->name, name) == 0)
            return arguments->given[i].value;
    return NULL;
}

bool arguments_has(const Arguments *arguments, const char *name) {
    return arguments_text(arguments, name) != NULL;
}

bool scan_whole_number(const char **text, uint64_t *number) {
    const char *digit = *text;
    uint64_t value = 0;
    for (; *digit >= '0' && *digit <= '9'; digit++)
        if (__builtin_mul_overflow(value, 10, &value) ||
            __builtin_add_overflow(value, *digit - '0', &value))
            return false;
    if (digit == *text)
        return false;
    *text = digit;
    *number = value;
    return true;
}

bool arguments_number(const Arguments *arguments, const char *name, uint64_t least, uint64_t most,
                      uint64_t *number, Error *error) {
    const char *text = arguments_text(arguments, name), *rest = text;
    if (text &&
        !(scan_whole_number(&rest, number) && !*rest && *number >= least && *number <= most))
        return error_usage(
            error, "--%s: expected a whole number from %" PRIu64 " to %" PRIu64 ", not \"%s\"",
            name, least, most, text);
    return true;
}

bool arguments_choice(const Arguments *arguments, const char *name, const char *const *choices,
                      size_t *index, Error *error) {
    const char *text = arguments_text(arguments, name);
    if (!text)
        return true;
    char list[256] = "";
    for (size_t i = 0; choices[i]; i++) {
        if (strcasecmp(text, choices[i]) == 0) {
            *index = i;
            return true;
        }
        const char *joint = choices[i + 1] ? ", " : " or ";
        const size_t used = strlen(list);
        (void)snprintf(list + used, sizeof list - used, "%s%s", i ? joint : "", choices[i]);
    }
    return error_usage(error, "--%s: expected %s, not \"%s\"", name, list, text);
}
