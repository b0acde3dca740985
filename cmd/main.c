#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "cmd/console.h"
#include "cmd/help.h"
#include "cmd/process.h"
#include "scenes/words.h"

static const Command *const COMMANDS[] = {
    &render_command, &info_command, &check_command, &scenes_command, &bench_command,
};

static const Command *find_command(const char *name, Error *error) {
    Nearest nearest = {.word = name};
    for (size_t i = 0; i < COUNT_OF(COMMANDS); i++) {
        if (strcmp(name, COMMANDS[i]->name) == 0)
            return COMMANDS[i];
        nearest_offer(&nearest, COMMANDS[i]->name);
    }
    if (name[0] == '-')
        error_format(error, true, "the command comes first, as in: circler render INPUT %s", name);
    else if (nearest.best)
        error_format(error, true, "unknown command \"%s\"; did you mean %s?", name, nearest.best);
    else
        error_format(error, true, "unknown command \"%s\"; to draw it, use: circler render %s",
                     name, name);
    return NULL;
}

static bool run_command(const Command *command, int argc, char **argv, Error *error) {
    Arguments arguments;
    bool done = arguments_parse(&arguments, command->groups, argc, argv, error);
    if (done && arguments_has(&arguments, "help")) {
        print_command_help(command);
    } else if (done) {
        console_set_quiet(arguments_has(&arguments, "quiet"));
        done = command->run(&arguments, error);
    }
    arguments_free(&arguments);
    return done;
}

static bool asks_for_help(const char *word) {
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0;
}

// `words` starts after the program's name. Leaves in `command` the one that was named, if any.
static bool run_line(int count, char **words, const Command **command, Error *error) {
    if (strcmp(words[0], "--version") == 0) {
        print_version();
    } else if (!asks_for_help(words[0])) {
        *command = find_command(words[0], error);
        return *command && run_command(*command, count, words, error);
    } else if (count == 1) {
        print_overview(stdout, COMMANDS, COUNT_OF(COMMANDS));
    } else {
        const Command *subject = find_command(words[1], error);
        if (!subject)
            return false;
        print_command_help(subject);
    }
    return true;
}

static bool flush_reports(Error *error) {
    if (fflush(stdout) != 0)
        return error_errno(error, errno, "cannot write standard output");
    return !ferror(stdout) || error_set(error, "cannot write standard output");
}

int main(int argc, char **argv) {
    process_prepare();
    if (argc < 2) {
        print_overview(stderr, COMMANDS, COUNT_OF(COMMANDS));
        return EXIT_USAGE;
    }
    Error error;
    const Command *command = NULL;
    const bool done = run_line(argc - 1, argv + 1, &command, &error) && flush_reports(&error);
    console_clear_progress();
    if (done)
        return EXIT_SUCCESS;
    (void)fflush(stdout); // so that a report comes before the verdict on it
    console_print_error(&error);
    if (!error.is_usage)
        return EXIT_FAILURE;
    (void)fprintf(stderr, "See 'circler %s%s--help'.\n", command ? command->name : "",
                  command ? " " : "");
    return EXIT_USAGE;
}
