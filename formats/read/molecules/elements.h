// Chemical elements by their symbols, which these give as chemists write them: "Fe".
#pragma once

#include "formats/io/bytes.h"

// The symbol that `text` is in any letter case, or an empty text. Deuterium is "H".
Bytes element_of_symbol(Bytes text);

// The element that force fields mean by an atom of this name in this residue, or an empty text.
// "CA" is carbon, except in a residue "CA".
Bytes element_of_atom(Bytes name, Bytes residue);
