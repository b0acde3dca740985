// The long arrays of a scene file, read into tables an element at a time.
#pragma once

#include "scenes/file/keys.h"
#include "scenes/file/parser.h"

// What a key of a circle sets: PROPERTY_RED for "color", and PROPERTY_COUNT for an unknown key.
CircleProperty property_of_key(const char *key);
// Adds every such key.
void list_circle_keys(KeyList *list);

// Reads the parallel array of one property, or the array "circles" for PROPERTY_COUNT.
bool parse_array(SceneParser *parser, InlineSeries *circles, CircleProperty property) MUST_CHECK;
// Reads the object "columns".
bool parse_extra_columns(SceneParser *parser, InlineSeries *circles) MUST_CHECK;

// Call at the end of each scene. Warns of ignored keys, and of circles that had no position.
void report_array_warnings(SceneParser *parser);

// Sets the range of the circles' colours: as the style states it, or else as the numbers suggest.
bool choose_color_units(const SceneParser *parser, const Style *style,
                        InlineSeries *circles) MUST_CHECK;
