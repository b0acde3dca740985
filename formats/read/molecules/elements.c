#include "formats/read/molecules/elements.h"

#include <ctype.h>

#include "formats/read/text/words.h"
#include "kernels/core/api.h"

// Two characters for each, in the order of their atomic numbers.
static const char SYMBOLS[] =
    "H HeLiBeB C N O F NeNaMgAlSiP S ClArK CaScTiV CrMnFeCoNiCuZnGaGeAsSeBrKr"
    "RbSrY ZrNbMoTcRuRhPdAgCdInSnSbTeI XeCsBaLaCePrNdPmSmEuGdTbDyHoErTmYbLu"
    "HfTaW ReOsIrPtAuHgTlPbBiPoAtRnFrRaAcThPaU NpPuAmCmBkCfEsFmMdNoLrRfDbSg"
    "BhHsMtDsRgCnNhFlMcLvTsOg";
_Static_assert(sizeof SYMBOLS == 2 * 118 + 1, "every element is listed");

Bytes element_of_symbol(Bytes text) {
    if (word_is(text, "D"))
        return bytes_of("H");
    if (text.size == 0 || text.size > 2)
        return bytes_of("");
    const int first = toupper((uint8_t)text.data[0]);
    const int second = text.size == 2 ? tolower((uint8_t)text.data[1]) : ' ';
    for (const char *symbol = SYMBOLS; *symbol; symbol += 2)
        if (symbol[0] == first && symbol[1] == second)
            return (Bytes){symbol, text.size};
    return bytes_of("");
}

// "HB" of "1HB2", and "NA" of "NA+".
static Bytes letters_of(Bytes name) {
    while (name.size > 0 && is_digit(name.data[0]))
        name = bytes_after(name, 1);
    size_t count = 0;
    while (count < name.size && isalpha((uint8_t)name.data[count]))
        count++;
    return (Bytes){name.data, count};
}

static Bytes element_of_ion(Bytes letters) {
    static const char *const CHARMM_IONS[][2] = {{"SOD", "Na"}, {"CLA", "Cl"}, {"POT", "K"},
                                                 {"CAL", "Ca"}, {"LIT", "Li"}, {"RUB", "Rb"},
                                                 {"CES", "Cs"}, {"BAR", "Ba"}};
    for (size_t i = 0; i < COUNT_OF(CHARMM_IONS); i++)
        if (word_is(letters, CHARMM_IONS[i][0]))
            return bytes_of(CHARMM_IONS[i][1]);
    return word_is(letters, "W") ? bytes_of("") : element_of_symbol(letters); // a bead of water
}

Bytes element_of_atom(Bytes name, Bytes residue) {
    const Bytes letters = letters_of(name);
    if (letters.size == 0)
        return letters;
    // These symbols name no carbon, nitrogen, hydrogen or sulphur of a standard residue.
    const bool is_symbol = letters.size == 2 && (islower((uint8_t)letters.data[1]) ||
                                                 word_is_among(letters, "CL BR FE MG ZN SE SI"));
    if (is_symbol || words_match(letters, letters_of(residue)) || word_is(residue, "ION")) {
        const Bytes element = element_of_ion(letters);
        if (element.size > 0)
            return element;
    }
    const Bytes initial = {letters.data, 1};
    return strchr("HCNOSPFI", initial.data[0]) ? element_of_symbol(initial) : bytes_of("");
}
