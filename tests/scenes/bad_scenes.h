// Scenes that must be refused. Each ' stands for a ".
#pragma once

typedef struct {
    const char *text;
    const char *message; // part of it
} BadScene;

// The JSON Schema refuses the first kind too. The second is not JSON, or is wrong in a way that a
// schema cannot say.
extern const BadScene misshapen_scenes[], senseless_scenes[]; // each ends with a NULL text
