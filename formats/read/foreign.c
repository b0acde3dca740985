#include "formats/read/foreign.h"

#include <fnmatch.h>

#include "formats/read/text/words.h"

#define SAVE_COLUMNS ": save its columns as Parquet, .npy or CSV"
#define SAVE_POINTS ": save its points as CSV, as ParaView, MeshLab or CloudCompare can"
#define SAVE_ATOMS ": convert it to XYZ, as with `ase convert`"
#define SAVE_PLACES ": convert it with `ogr2ogr points.geojson FILE`"
#define PDB_WITHOUT_ATOMS "a PDB file that has no atom with x, y and z in columns 31 to 54"
#define PICTURE "a picture; to name the output, use -o"

#define SIGNATURE(bytes) {bytes, sizeof(bytes) - 1}

// A '?' stands for any byte.
static const struct {
    Bytes start;
    const char *description;
} SIGNATURES[] = {
    {SIGNATURE("PK\x03\x04"),
     "a zip archive (.zip, .xlsx, .ods): unpack it, or save the sheet as CSV"},
    {SIGNATURE("7z\xBC\xAF"), "a 7-Zip archive: unpack it"},
    {SIGNATURE("Rar!\x1A"), "a RAR archive: unpack it"},
    {SIGNATURE("\3757zXZ"), "compressed with xz: pipe it in through xzcat"},
    {SIGNATURE("BZh?1AY&SY"), "compressed with bzip2: pipe it in through bzcat"},
    {SIGNATURE("\x28\xB5\x2F\xFD"), "compressed twice: pipe it in through zstdcat"},
    {SIGNATURE("\x04\x22\x4D\x18"), "compressed with LZ4: pipe it in through lz4cat"},
    {SIGNATURE("\x1F\x9D"), "compressed with compress: pipe it in through zcat"},
    {SIGNATURE("\x1F\x8B"), "compressed twice with gzip: pipe it in through zcat"},
    {SIGNATURE("\xD0\xCF\x11\xE0"), "an Excel workbook: save the sheet as CSV"},
    {SIGNATURE("ARROW1"), "an Arrow or Feather file" SAVE_COLUMNS},
    {SIGNATURE("FEA1\0"), "an Arrow or Feather file" SAVE_COLUMNS},
    {SIGNATURE("\xFF\xFF\xFF\xFF???\0?\0\0\0"), "an Arrow stream" SAVE_COLUMNS},
    {SIGNATURE("Obj\x01"), "an Avro file" SAVE_COLUMNS},
    {SIGNATURE("\x89HDF"), "an HDF5 file whose line ends were converted: copy it again as binary"},
    {SIGNATURE("CDF\x01"), "a NetCDF file" SAVE_COLUMNS},
    {SIGNATURE("CDF\x02"), "a NetCDF file" SAVE_COLUMNS},
    {SIGNATURE("CDF\x05"), "a NetCDF file" SAVE_COLUMNS},
    {SIGNATURE("SIMPLE  = "), "a FITS file" SAVE_COLUMNS},
    {SIGNATURE("root\0"), "a ROOT file" SAVE_COLUMNS},
    {SIGNATURE("FCS?.?    "), "an FCS file" SAVE_COLUMNS},
    {SIGNATURE("MATLAB ?.? MAT-file"), "a MATLAB file" SAVE_COLUMNS},
    {SIGNATURE("\x80\x04\x95"), "a Python pickle" SAVE_COLUMNS},
    {SIGNATURE("\x80\x05\x95"), "a Python pickle" SAVE_COLUMNS},
    {SIGNATURE("X\n\0\0\0"), "an R data file: save it with write.csv()"},
    {SIGNATURE("RDX?\nX\n"), "an R data file: save it with write.csv()"},
    {SIGNATURE("<stata_dta>"), "a Stata file" SAVE_COLUMNS},
    {SIGNATURE("$FL?@(#)"), "an SPSS file" SAVE_COLUMNS},
    {SIGNATURE("SQLite format 3\0"), "an SQLite database or a GeoPackage: export a table as CSV"},
    {SIGNATURE("\0\0\x27\x0A"), "a shapefile" SAVE_PLACES},
    {SIGNATURE("LASF?\0"), "a LAS or LAZ point cloud" SAVE_POINTS},
    {SIGNATURE("# vtk DataFile"), "a VTK file" SAVE_POINTS},
    {SIGNATURE("\0\0\x07\xC9"),
     "a GROMACS TRR trajectory: convert it with `gmx trjconv -f FILE -o run.xtc`"},
    {SIGNATURE("\0\0\0?\0\0\0?VERSION"),
     "a GROMACS run input: convert it with `gmx editconf -f FILE -o atoms.gro`"},
    {SIGNATURE("- of Ulm"), "an ASE trajectory" SAVE_ATOMS},
    {SIGNATURE("\xF6\xFF??????DUMP"), "a binary LAMMPS dump: convert it with binary2txt"},
    {SIGNATURE("\xF8\xFF??????DUMP"), "a binary LAMMPS dump: convert it with binary2txt"},
    {SIGNATURE("LammpS RestartT"), "a LAMMPS restart file: write a dump with `write_dump`"},
    {SIGNATURE("\x1E{"), "a JSON text sequence: pipe it in through `tr -d '\\036'`"},
    {SIGNATURE("%PDF-"), "a PDF document: save its table as CSV"},
    {SIGNATURE("{\\rtf"), "a rich text document: save it as plain text"},
    {SIGNATURE("\x89PNG"), PICTURE},
    {SIGNATURE("\xFF\xD8\xFF"), PICTURE},
    {SIGNATURE("GIF8?a"), PICTURE},
    {SIGNATURE("II*\0"), PICTURE},
    {SIGNATURE("MM\0*"), PICTURE},
    {SIGNATURE("P6\n"), PICTURE},
};

typedef struct {
    const char *description;
    const char *first; // a pattern for the first line that is not blank, or NULL
    const char *any;   // one for any line near the start or the end, or NULL
    const char *other; // one for another such line, or NULL
} ForeignText;

#define THREE_DECIMALS "*[0-9].[0-9]*[0-9].[0-9]*[0-9].[0-9]*"

// Each pattern is for fnmatch(), and for a line without the blanks at its ends. A format is known
// by its keywords where it has some, and otherwise by its fixed columns.
static const ForeignText TEXTS[] = {
    {"a web page: download the data file itself", .any = "<![Dd][Oo][Cc][Tt][Yy][Pp][Ee] [Hh]*"},
    {"a web page: download the data file itself", .any = "<html*"},
    {"an HTML table" SAVE_COLUMNS, .any = "<table*>"},
    {"a VTK file" SAVE_POINTS, .any = "<VTKFile *"},
    {"KML" SAVE_PLACES, .any = "<kml*"},
    {"GPX" SAVE_PLACES, .any = "<gpx*"},
    {"XML, such as a VOTable" SAVE_COLUMNS, .first = "<[?]xml*"},
    {"a Git LFS pointer: fetch the file with `git lfs pull`", .first = "version https://git-lfs*"},
    {"a fixed-width CDS table" SAVE_COLUMNS, .any = "Byte-by-byte Description of *"},
    {"a fixed-width IPAC table" SAVE_COLUMNS, .any = "|*[| ]double|*"},
    {"a fixed-width IPAC table" SAVE_COLUMNS, .any = "\\\\fixlen*"},
    {"a Matrix Market file" SAVE_COLUMNS, .first = "%%MatrixMarket matrix coordinate *"},
    {"an Esri grid: list its cells with `gdal_translate -of XYZ`", "[Nn][Cc][Oo][Ll][Ss] *",
     .any = "[Nn][Rr][Oo][Ww][Ss] *"},
    {"a PLY file" SAVE_POINTS, .first = "ply"},
    {"a PCD file" SAVE_POINTS, .any = "DATA binary*", .other = "FIELDS *"},
    {"an OFF mesh" SAVE_POINTS, .first = "OFF"},
    {"an OBJ mesh" SAVE_POINTS, .any = "v " THREE_DECIMALS, .other = "f [0-9]*"},
    {"an OBJ mesh" SAVE_POINTS, .any = "v " THREE_DECIMALS, .other = "v[nt] [-0-9]*"},
    {"an STL mesh" SAVE_POINTS, .any = "facet normal *"},
    {"a Gmsh mesh" SAVE_POINTS, .first = "$MeshFormat"},
    {"a LAMMPS data file: write a dump with `write_dump all atom FILE`", .any = "[-0-9]* xlo xhi*"},
    {"a LAMMPS dump in YAML: write it with `dump custom`", "---", .any = "natoms: *"},
    {"a CIF or mmCIF file" SAVE_ATOMS, .any = "_cell[_.]length_a *"},
    {"a CIF, mmCIF or STAR file" SAVE_ATOMS, .any = "data_*", .other = "_[a-z]*[._]*"},
    {PDB_WITHOUT_ATOMS, .any = "ATOM  " THREE_DECIMALS},
    {PDB_WITHOUT_ATOMS, .any = "HETATM" THREE_DECIMALS},
    {PDB_WITHOUT_ATOMS, .any = "HEADER    *-[A-Z][A-Z][A-Z]-[0-9][0-9]   *"},
    {PDB_WITHOUT_ATOMS, .any = "REMARK [ 0-9][ 0-9][0-9] *", .other = "REMARK [ 0-9][ 0-9][0-9]"},
    {"a PSF file, which has no positions: give it as the --topology of a trajectory", "PSF*",
     .any = "[0-9]* !NTITLE*"},
    {"an Amber topology: convert it with `ambpdb`", .any = "%FLAG POINTERS"},
    {"a CFG file" SAVE_ATOMS, .any = "H0(1,1) = *"},
    {"a MOL or SDF file" SAVE_ATOMS, .any = "[0-9]* V[23]000"},
    {"a MOL2 file" SAVE_ATOMS, .any = "@<TRIPOS>*"},
    {"an XSF file" SAVE_ATOMS, .any = "PRIMCOORD*"},
    {"a VASP file" SAVE_ATOMS, .any = "[Dd]irect"},
    {"a VASP file" SAVE_ATOMS, .any = "Direct configuration=*"},
    {"a VASP file" SAVE_ATOMS, .any = "Cartesian"},
};

bool refuse_foreign_signature(Source *source, Error *error) {
    for (size_t i = 0; i < COUNT_OF(SIGNATURES); i++) {
        const Bytes start = SIGNATURES[i].start;
        size_t same = 0;
        for (; same < start.size; same++) { // a pipe is awaited only while it matches
            if (!source_extend(source, same + 1, error))
                return false;
            const Bytes head = source_window(source);
            if (same == head.size ||
                (start.data[same] != '?' && start.data[same] != head.data[same]))
                break;
        }
        if (same == start.size)
            return error_set(error, "%s is %s", source_name(source), SIGNATURES[i].description);
    }
    return true;
}

static bool is_control(char c, char separator) {
    return (uint8_t)c < ' ' && c != separator && !strchr("\t\n\v\f\r\x1A\x1B", c);
}

bool refuse_binary(const Source *source, char separator, Error *error) {
    // About a tenth of arbitrary bytes are control characters that text has no use for.
    enum { BYTES_EXAMINED = 1024, TEXT_PER_CONTROL = 32, FEWEST_CONTROLS = 3, TAR_MARK = 257 };
    const Bytes head = {source_window(source).data,
                        MIN_OF(source_window(source).size, BYTES_EXAMINED)};
    size_t controls = 0;
    for (size_t i = 0; i < head.size; i++)
        controls += is_control(head.data[i], separator);
    if (!memchr(head.data, '\0', head.size) &&
        controls < MAX_OF(head.size / TEXT_PER_CONTROL, FEWEST_CONTROLS))
        return true;
    size_t text_size = 0;
    while (!is_control(head.data[text_size], separator) && head.data[text_size] != '\0')
        text_size++;
    if (head.size > TAR_MARK && bytes_start_with(bytes_after(head, TAR_MARK), "ustar"))
        return error_set(error, "%s is a tar archive: unpack it", source_name(source));
    return error_set(error,
                     "%s is a binary file of no known kind (byte %zu is 0x%02X): save its columns "
                     "as .npy or CSV; if it is text, give its --encoding",
                     source_name(source), text_size + 1, (unsigned)head.data[text_size]);
}

enum { MOST_LINES = 64, LINE_START = 128, TEXT_EXAMINED = 16 << 10, LAST_LINES = 4 };

// The first and the last lines of an input that are not blank, each cut to LINE_START.
typedef struct {
    char texts[MOST_LINES + LAST_LINES][LINE_START];
    unsigned numbers[MOST_LINES + LAST_LINES]; // 0 for the last lines
    size_t count;
} EndLines;

static void add_line(EndLines *lines, Bytes text, unsigned number) {
    text = text_trim(text);
    text.size = MIN_OF(text.size, LINE_START - 1);
    memcpy(lines->texts[lines->count], text.data, text.size);
    lines->texts[lines->count][text.size] = '\0';
    lines->numbers[lines->count] = number;
    lines->count += text.size > 0;
}

static void take_end_lines(EndLines *lines, Bytes window, bool is_complete) {
    Bytes start = {window.data, MIN_OF(window.size, TEXT_EXAMINED)};
    lines->count = 0;
    for (unsigned number = 1; lines->count < MOST_LINES && start.size > 0; number++)
        add_line(lines, line_take(&start), number);
    Bytes end = bytes_between(start.data, bytes_end(window));
    end = bytes_after(end, end.size - MIN_OF(end.size, TEXT_EXAMINED));
    for (int i = 0; is_complete && i < LAST_LINES; i++) {
        const char *feed = memrchr(end.data, '\n', end.size);
        if (!feed)
            break;
        add_line(lines, bytes_between(feed + 1, bytes_end(end)), 0);
        end = bytes_between(end.data, feed);
    }
}

// The first line that matches, or `count`.
static size_t find_line(const EndLines *lines, const char *pattern) {
    size_t i = 0;
    while (i < lines->count &&
           ((pattern[0] != '[' && pattern[0] != '\\' && pattern[0] != lines->texts[i][0]) ||
            fnmatch(pattern, lines->texts[i], 0) != 0))
        i++;
    return i;
}

static bool has_keywords(const EndLines *lines, const ForeignText *format, size_t *line) {
    *line = format->any ? find_line(lines, format->any) : 0;
    return *line < lines->count && (!format->first || find_line(lines, format->first) == 0) &&
           (!format->other || find_line(lines, format->other) < lines->count);
}

static bool is_count(Bytes word) {
    return word_to_count(word, &(uint64_t){0});
}

// A count and a title, perhaps a box, then rows of number, name, position, type and bonds.
static bool is_tinker(Bytes text) {
    Bytes first = line_take(&text), atom = line_take(&text);
    if (leading_numbers(atom, NULL, 0) == 6)
        atom = line_take(&text);
    const bool has_count = is_count(word_take(&first)) && leading_numbers(first, NULL, 0) == 0 &&
                           word_count(first) + 1 != word_count(atom);
    return has_count && leading_numbers(atom, NULL, 0) == 1 && word_is(word_take(&atom), "1") &&
           word_take(&atom).size > 0 && leading_numbers(atom, NULL, 0) >= 4 &&
           memchr(atom.data, '.', atom.size);
}

static bool refuse_text(const Source *source, unsigned line, const char *description,
                        Error *error) {
    return error_set(
        error, "%s:%u: this looks like %s (if it is a plain table, give --input-format table)",
        source_name(source), MAX_OF(line, 1), description);
}

bool refuse_foreign_text(Source *source, Error *error) {
    if (!source_extend(source, TEXT_EXAMINED, error))
        return false;
    const Bytes window = source_window(source);
    EndLines lines;
    take_end_lines(&lines, window, source_is_complete(source));
    for (size_t i = 0, line = 0; i < COUNT_OF(TEXTS); i++)
        if (has_keywords(&lines, &TEXTS[i], &line))
            return refuse_text(source, lines.numbers[line], TEXTS[i].description, error);
    const Bytes start = {window.data, MIN_OF(window.size, TEXT_EXAMINED)};
    return !is_tinker(start) ||
           refuse_text(source, 1, "a Tinker file: convert it to XYZ, as with `obabel -itxyz`",
                       error);
}
