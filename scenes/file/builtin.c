#include "scenes/file/builtin.h"

#include "scenes/words.h"

const BuiltinScene *builtin_find(const char *name, Error *error) {
    Nearest nearest = {.word = name};
    for (const BuiltinScene *scene = BUILTIN_SCENES; scene->name; scene++) {
        if (strcmp(name, scene->name) == 0)
            return scene;
        nearest_offer(&nearest, scene->name);
    }
    error_format(error, false, "no built-in scene is called \"%.80s\"; ", name);
    if (nearest.best)
        error_append(error, "did you mean \"%s\"?", nearest.best);
    else
        error_append(error, "`circler scenes` lists them");
    return NULL;
}
