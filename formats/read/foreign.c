#include "formats/read/foreign.h"

#include <fnmatch.h>
#include <stdio.h>

#include "formats/read/text/words.h"

typedef struct {
    const char *sign, *advice;
} Foreign;

#define SAVE_COLUMNS ": save its columns as .npy or CSV"
#define SAVE_ATOMS ": convert it to XYZ, as with `ase convert`"

static const Foreign signatures[] = {
    {"PK\x03\x04", "a zip archive (.zip, .npz, .xlsx, .ods): unpack it, or save the sheet as CSV"},
    {"\xD0\xCF\x11\xE0", "an Excel workbook: save the sheet as CSV"},
    {"\xFD"
     "7zXZ",
     "compressed with xz: pipe it in through xzcat"},
    {"BZh91AY&SY", "compressed with bzip2: pipe it in through bzcat"},
    {"\x28\xB5\x2F\xFD", "compressed with zstd: pipe it in through zstdcat"},
    {"PAR1\x15", "a Parquet file" SAVE_COLUMNS},
    {"ARROW1", "an Arrow or Feather file" SAVE_COLUMNS},
    {"\x89HDF", "an HDF5 file" SAVE_COLUMNS},
    {"SIMPLE  = ", "a FITS file" SAVE_COLUMNS},
    {"<?xml", "XML, such as a VOTable or KML" SAVE_COLUMNS},
    {"\x89PNG", "a picture; to name the output, use -o"},
    {"P6\n", "a picture; to name the output, use -o"},
};

// Patterns for a whole line.
static const Foreign telling_lines[] = {
    {"<![Dd][Oo][Cc]*", "a web page: download the data file itself"},
    {"<table*>", "an HTML table" SAVE_COLUMNS},
    {"end_header", "a PLY file" SAVE_COLUMNS},
    {"Byte-by-byte Description of *", "a fixed-width CDS table" SAVE_COLUMNS},
    {"|*[| ]double|*", "a fixed-width IPAC table" SAVE_COLUMNS},
    {"\\\\fixlen*", "a fixed-width IPAC table" SAVE_COLUMNS},
    {"*[0-9]* xlo xhi", "a LAMMPS data file: write a dump with `write_dump all atom FILE`"},
    {"ATOM      1  *.???*.???*.???*", "a PDB file" SAVE_ATOMS},
    {"HEADER    *-[A-Z][A-Z][A-Z]-[0-9][0-9]   *", "a PDB file" SAVE_ATOMS},
    {"HETATM    1 *", "a PDB file" SAVE_ATOMS},
    {"_cell[_.]length_a *", "a CIF file" SAVE_ATOMS},
    {"H0(1,1) = *", "a CFG file" SAVE_ATOMS},
    {"    1[! ]?????????    1????.???????.???*", "a GROMACS .gro file" SAVE_ATOMS},
};

bool refuse_foreign_signature(Source *source, Error *error) {
    for (size_t i = 0; i < COUNT_OF(signatures); i++) {
        bool matches = false;
        if (!source_starts_with(source, bytes_of(signatures[i].sign), &matches, error))
            return false;
        if (matches)
            return error_set(error, "%s is %s", source_name(source), signatures[i].advice);
    }
    return true;
}

bool refuse_binary(Source *source, Error *error) {
    enum { ZERO_PROBE = 1024 };
    const Bytes head = source_window(source);
    return !memchr(head.data, '\0', MIN_OF(head.size, ZERO_PROBE)) ||
           error_set(error,
                     "%s holds zero bytes, so it is no text, and it is not .npy; expected a JSON "
                     "scene, a table, .npy, a LAMMPS text dump, XYZ or .par",
                     source_name(source));
}

bool refuse_foreign_text(Source *source, Error *error) {
    enum { MOST_LINES = 64, LINE_START = 128, FOREIGN_TEXT_PROBE = 16 << 10 };
    if (!source_extend(source, FOREIGN_TEXT_PROBE, error))
        return false;
    Bytes rest = source_window(source);
    rest.size = MIN_OF(rest.size, FOREIGN_TEXT_PROBE);
    for (int number = 1; number <= MOST_LINES && rest.size > 0; number++) {
        Bytes text = line_take(&rest);
        while (text.size > 0 && is_blank(bytes_end(text)[-1]))
            text.size--;
        char line[LINE_START];
        (void)snprintf(line, sizeof line, "%.*s", (int)text.size, text.data);
        for (size_t i = 0; line[0] != '#' && i < COUNT_OF(telling_lines); i++)
            if (fnmatch(telling_lines[i].sign, line, 0) == 0)
                return error_set(
                    error,
                    "%s:%d: this looks like %s (if it is a plain table, give --input-format table)",
                    source_name(source), number, telling_lines[i].advice);
    }
    return true;
}
