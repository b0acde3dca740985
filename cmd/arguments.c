#include "cmd/arguments.h"

#include <getopt.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/core/memory.h"
#include "scenes/words.h"

// What getopt_long() returns for an operand, and for a long option.
enum { OPERAND = 1, LONG_OPTION = 256 };

static const Option GENERAL[] = {
    {"quiet", 'q', NULL, "print no notes, warnings or progress"},
    {"help", 'h', NULL, "show this help"},
};
const OptionGroup general_options = {"General", GENERAL, COUNT_OF(GENERAL)};

#define RELEASE_1_GENERAL "quiet help"
#define RELEASE_1_PICTURE                                                                          \
    "size view aspect background edges blend seed x y radius radius-by radius-scale radius-range " \
    "radius-domain min-radius color color-by colormap color-range color-scale categories rgb-max " \
    "alpha alpha-by alpha-max shading order input-format strict threads " RELEASE_1_GENERAL
#define RELEASE_1_DRAWING "frames backend device memory exact " RELEASE_1_PICTURE

// The options that each command had in earlier releases, oldest first. An abbreviation is looked up
// here before it is among today's options, so that a new option cannot make it ambiguous.
static const struct {
    const char *command, *names;
} RELEASED_OPTIONS[] = {
    {"render", "output format compression stats shard skip-existing " RELEASE_1_DRAWING},
    {"info", "json " RELEASE_1_PICTURE},
    {"check", RELEASE_1_DRAWING},
    {"scenes", RELEASE_1_GENERAL},
    {"bench", "all quick json scene size length pattern repeats backend variant device "
              "threads " RELEASE_1_GENERAL},
};

// What other plotting tools call our options. Such a word is refused, with ours as the suggestion.
static const struct {
    const char *ours, *theirs;
} OTHER_NAMES[] = {
    {"colormap", "cmap palette lut"},
    {"color-by", "c hue group-by"},
    {"color-range", "vmin vmax clim cbrange"},
    {"color-scale", "norm cnorm"},
    {"radius", "r point-size pointsize marker-size markersize dot-size diameter"},
    {"radius-by", "size-by scale-by"},
    {"radius-range", "sizes size-range"},
    {"alpha", "opacity transparency"},
    {"alpha-by", "opacity-by"},
    {"background", "bg bgcolor"},
    {"view", "xlim ylim xrange yrange x-range y-range extent bounds limits bbox"},
    {"size", "width height resolution figsize dpi geometry"},
    {"order", "sort sort-by zorder"},
    {"edges", "antialias aa"},
    {"threads", "j jobs cores workers"},
    {"backend", "gpu cpu cuda"},
};

// `words` are separated by spaces.
static bool is_among(const char *word, const char *words) {
    const size_t length = strlen(word);
    for (const char *at = words; length > 0 && (at = strstr(at, word)); at++)
        if ((at == words || at[-1] == ' ') && (at[length] == ' ' || at[length] == '\0'))
            return true;
    return false;
}

// A command's options by number, ending with the general ones. NULL past the last.
static const Option *option_at(const OptionGroup *const *groups, size_t index) {
    for (; *groups; index -= (*groups++)->count)
        if (index < (*groups)->count)
            return &(*groups)->options[index];
    return index < COUNT_OF(GENERAL) ? &GENERAL[index] : NULL;
}

static const Option *option_with_letter(const OptionGroup *const *groups, int letter) {
    for (size_t i = 0; letter != 0 && option_at(groups, i); i++)
        if (option_at(groups, i)->letter == letter)
            return option_at(groups, i);
    return NULL;
}

const Option *option_with_name(const OptionGroup *const *groups, const char *name) {
    for (size_t i = 0; option_at(groups, i); i++)
        if (strcmp(option_at(groups, i)->name, name) == 0)
            return option_at(groups, i);
    return NULL;
}

static bool abbreviates(const char *start, const Option *option) {
    return *start && strncmp(option->name, start, strlen(start)) == 0;
}

// The only option that begins with `start`, or NULL. Unless `names` is NULL, only those count.
static const Option *option_with_start(const OptionGroup *const *groups, const char *start,
                                       const char *names) {
    const Option *found = NULL, *option;
    for (size_t i = 0; (option = option_at(groups, i)); i++) {
        if (!abbreviates(start, option) || (names && !is_among(option->name, names)))
            continue;
        if (found)
            return NULL;
        found = option;
    }
    return found;
}

static const Option *find_long_option(const OptionGroup *const *groups, const char *command,
                                      const char *name) {
    const Option *option = option_with_name(groups, name);
    for (size_t i = 0; !option && i < COUNT_OF(RELEASED_OPTIONS); i++)
        if (strcmp(RELEASED_OPTIONS[i].command, command) == 0)
            option = option_with_start(groups, name, RELEASED_OPTIONS[i].names);
    return option ? option : option_with_start(groups, name, NULL);
}

// A word of the command line without its dashes and value, cut short where no option is so long.
typedef struct {
    char text[64];
} OptionName;

static OptionName name_in(const char *word) {
    OptionName name;
    const char *start = word + (word[0] == '-') + (word[0] == '-' && word[1] == '-');
    (void)snprintf(name.text, sizeof name.text, "%.*s", (int)strcspn(start, "="), start);
    return name;
}

// NULL where no option is a likely meaning.
static const char *suggest_option(const OptionGroup *const *groups, const char *name) {
    for (size_t i = 0; i < COUNT_OF(OTHER_NAMES); i++)
        if (is_among(name, OTHER_NAMES[i].theirs) && option_with_name(groups, OTHER_NAMES[i].ours))
            return OTHER_NAMES[i].ours;
    Nearest nearest = {.word = name};
    for (size_t i = 0; name[0] && name[1] && option_at(groups, i); i++)
        nearest_offer(&nearest, option_at(groups, i)->name);
    return nearest.best;
}

static bool refuse_unknown(const OptionGroup *const *groups, const char *word, Error *error) {
    const OptionName name = name_in(word);
    size_t meanings = 0;
    for (size_t i = 0; word[1] == '-' && option_at(groups, i); i++) {
        if (!abbreviates(name.text, option_at(groups, i)))
            continue;
        if (meanings++ == 0)
            error_format(error, true, "--%s is short for several options:", name.text);
        error_append(error, " --%s", option_at(groups, i)->name);
    }
    if (meanings > 0)
        return false;
    const char *suggestion = suggest_option(groups, name.text);
    if (suggestion)
        return error_usage(error, "unknown option %s; did you mean --%s?", word, suggestion);
    return error_usage(error, "unknown option %s", word);
}

static bool refuse_value(const Option *option, Error *error) {
    if (option->value)
        return error_usage(error, "%s%s needs a value: %s", option->name[1] ? "--" : "-",
                           option->name, option->value);
    return error_usage(error, "--%s takes no value", option->name);
}

static bool add_option(Arguments *arguments, const Option *option, Error *error) {
    size_t capacity = arguments->given_count;
    if (!memory_reserve(&arguments->given, &capacity, capacity + 1, sizeof(GivenOption), error))
        return false;
    arguments->given[arguments->given_count++] = (GivenOption){option, option->value ? optarg : ""};
    return true;
}

// The short options, as getopt() wants them.
typedef struct {
    char text[sizeof "-:" + 2 * (size_t)CHAR_MAX];
} OptionLetters;

static OptionLetters list_letters(const OptionGroup *const *groups) {
    // '-' keeps operands in place, whatever POSIXLY_CORRECT says; ':' leaves the messages to us.
    OptionLetters letters = {"-:"};
    const Option *option;
    for (size_t i = 0; (option = option_at(groups, i)); i++) {
        if (strchr(letters.text, option->letter)) // also where it has none
            continue;
        char *end = strchr(letters.text, '\0');
        end[0] = option->letter;
        end[1] = option->value ? ':' : '\0';
    }
    return letters;
}

bool arguments_parse(Arguments *arguments, const OptionGroup *const *groups, int argc, char **argv,
                     Error *error) {
    *arguments = (Arguments){0};
    arguments->operands = (const char **)memory_zeroed((size_t)argc, sizeof(char *), error);
    if (!arguments->operands)
        return false;
    const OptionLetters letters = list_letters(groups);
    optind = 0; // makes glibc start afresh
    int at = 1;
    for (; at < argc && strcmp(argv[at], "--") != 0; at = optind) {
        // getopt_long() would refuse an abbreviation of several options, so it is shown only ours.
        const bool is_long = strncmp(argv[at], "--", 2) == 0;
        const Option *option =
            is_long ? find_long_option(groups, argv[0], name_in(argv[at]).text) : NULL;
        struct option shown[2] = {{0}};
        if (option)
            shown[0] = (struct option){
                option->name, option->value ? required_argument : no_argument, NULL, LONG_OPTION};
        const int code = getopt_long(argc, argv, letters.text, shown, NULL);
        const bool is_refused = code == '?' || code == ':';
        if (!is_long)
            option = option_with_letter(groups, is_refused ? optopt : code);
        if (code == OPERAND)
            arguments->operands[arguments->operand_count++] = optarg;
        else if (!option)
            return refuse_unknown(groups, argv[at], error);
        else if (is_refused)
            return refuse_value(option, error);
        else if (!add_option(arguments, option, error))
            return false;
    }
    while (++at < argc) // after "--"
        arguments->operands[arguments->operand_count++] = argv[at];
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
