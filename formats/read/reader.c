#include "formats/read/reader.h"

#include <stdio.h>

#include "formats/io/encoding.h"
#include "formats/read/foreign.h"
#include "formats/read/gsd/gsd.h"
#include "formats/read/hdf5/hdf5.h"
#include "formats/read/json/json_probe.h"
#include "formats/read/json/json_table.h"
#include "formats/read/molecules/molecules.h"
#include "formats/read/npy/npy.h"
#include "formats/read/npz/npz.h"
#include "formats/read/parquet/parquet.h"
#include "formats/read/particles/particles.h"
#include "formats/read/table/table.h"
#include "formats/read/text/lines.h"
#include "formats/read/text/words.h"

#define MOLECULES(unit, only_positions)                                                            \
    {.fits_view = true, .holds_only_positions = (only_positions), .length_unit = (unit)}

// Probes run in this order, which must follow that of the forms. The last accepts any text.
static const Reader READERS[] = {
    {"npy", "numpy", "npy", FORM_BYTES, npy_probe, npy_open, {0}},
    {"gsd", "", "gsd", FORM_BYTES, gsd_probe, gsd_open, {0}},
    {"dcd", "", "dcd", FORM_BYTES, dcd_probe, dcd_open, MOLECULES(LENGTH_ANGSTROM, true)},
    {"xtc", "", "xtc", FORM_BYTES, xtc_probe, xtc_open, MOLECULES(LENGTH_NANOMETRE, true)},
    {"npz", "", "npz", FORM_BYTES, npz_probe, npz_open, {0}},
    {"hdf5", "h5 h5ad h5md", "hdf5 h5 h5ad h5md", FORM_BYTES, hdf5_probe, hdf5_open, {0}},
    {"parquet", "", "parquet", FORM_BYTES, parquet_probe, parquet_open, {0}},
    {"json-table",
     "json jsonl ndjson geojson",
     "jsonl ndjson geojson",
     FORM_TEXT,
     json_table_probe,
     json_table_open,
     {0}},
    {"json", "", "json", FORM_TEXT, json_probe, NULL, {0}},
    {"lammps", "dump lammpstrj", "dump lammpstrj", FORM_LINES, lammps_probe, lammps_open, {0}},
    {"gro", "", "gro", FORM_LINES, gro_probe, gro_open, MOLECULES(LENGTH_NANOMETRE, false)},
    {"par",
     "",
     "par",
     FORM_LINES,
     par_probe,
     par_open,
     {SHADING_SNOW, EDGES_HARD, .shows_unit_square = true}},
    {"xyz", "extxyz", "xyz extxyz", FORM_LINES, xyz_probe, xyz_open, {0}},
    {"pdb", "", "pdb ent", FORM_LINES, pdb_probe, pdb_open, MOLECULES(LENGTH_ANGSTROM, false)},
    {"table", "csv tsv txt", "csv tsv txt", FORM_LINES, text_table_probe, text_table_open, {0}},
};

const Reader *reader_at(size_t index) {
    return index < COUNT_OF(READERS) ? &READERS[index] : NULL;
}

ReaderNames reader_names(void) {
    ReaderNames names = {""};
    for (size_t i = 0; i < COUNT_OF(READERS); i++) {
        const size_t used = strlen(names.text);
        const char *joint = i + 1 < COUNT_OF(READERS) ? ", " : " or ";
        (void)snprintf(names.text + used, sizeof names.text - used, "%s%s", i > 0 ? joint : "",
                       READERS[i].name);
    }
    return names;
}

static bool has_name(const Reader *reader, const char *format) {
    return word_is(bytes_of(format), reader->name) ||
           word_is_among(bytes_of(format), reader->aliases);
}

const Reader *reader_named(const char *format, Error *error) {
    for (size_t i = COUNT_OF(READERS); i-- > 0;)
        if (has_name(&READERS[i], format))
            return &READERS[i];
    error_format(error, true, "unknown input format \"%s\": use %s", format, reader_names().text);
    return NULL;
}

// Old Macs, and Excel's "CSV (Macintosh)", end lines with a carriage return alone.
static bool convert_line_ends(Source *source, Error *error) {
    for (size_t at = 0; at < LINE_LIMIT; at++) {
        if (!source_extend(source, at + 1, error))
            return false;
        const Bytes head = source_window(source);
        if (at == head.size || head.data[at] == '\n')
            break;
        if (at > 0 && head.data[at - 1] == '\r' && head.data[at] != '\r')
            return source_add_decoder(source, return_decoder_open(error), error);
    }
    return true;
}

// Takes the source from one form to a later one.
static bool prepare_source(Source *source, InputForm from, InputForm to, ReadOptions options,
                           Error *error) {
    if (from < FORM_TEXT && to >= FORM_TEXT &&
        !((options.format || refuse_foreign_signature(source, error)) &&
          source_decode_text(source, options.encoding, error)))
        return false;
    if (from < FORM_LINES && to >= FORM_LINES)
        return (options.format || refuse_binary(source, options.separator, error)) &&
               convert_line_ends(source, error);
    return true;
}

static const Reader *probe_readers(Source *source, ReadOptions options, Error *error) {
    InputForm form = FORM_BYTES;
    for (const Reader *reader = READERS;; form = reader->form, reader++) {
        bool matches = false;
        if (!prepare_source(source, form, reader->form, options, error) ||
            !reader->probe(source, &options, &matches, error)) {
            // Some formats start with text that names them, and go on in bytes or in one long line.
            Error named;
            if (reader->form == FORM_LINES && !refuse_foreign_text(source, &named))
                *error = named;
            return NULL;
        }
        if (matches)
            return reader;
    }
}

const Reader *reader_choose(Source *source, ReadOptions options, Error *error) {
    if (source_is_folder(source)) // the one format that comes as a folder refuses any other
        return reader_named("parquet", error);
    if (!options.format)
        return probe_readers(source, options, error);
    const Reader *last = reader_named(options.format, error);
    if (!last || !prepare_source(source, FORM_BYTES, last->form, options, error))
        return NULL;
    for (const Reader *reader = READERS; reader < last; reader++) {
        bool matches = false;
        if (has_name(reader, options.format) && !reader->probe(source, &options, &matches, error))
            return NULL;
        if (matches)
            return reader;
    }
    return last;
}

// The reader whose files have the extension of this one, before any ".gz" or ".zst"; NULL if none
// has.
static const Reader *reader_for_name(const char *name) {
    Bytes stem = bytes_of(name);
    for (const char *dot; (dot = memrchr(stem.data, '.', stem.size));) {
        const Bytes extension = bytes_between(dot + 1, bytes_end(stem));
        for (const Reader *reader = READERS; reader < READERS + COUNT_OF(READERS); reader++)
            if (word_is_among(extension, reader->extensions))
                return reader;
        if (!word_is_among(extension, "gz zst"))
            break;
        stem = bytes_between(stem.data, dot);
    }
    return NULL;
}

static void note_unused_choices(const Reader *reader, const Series *series,
                                const ReadOptions *options) {
    for (ReadChoice choice = READ_SEPARATOR; choice <= READ_HEADER; choice++)
        if (read_options_have(options, choice) && reader->open_series != text_table_open)
            report_notice(options->reporter, NOTICE_NOTE,
                          "%s is read as %s, so --%s does not apply; if it is a table, give "
                          "--input-format table",
                          series->name, reader->name, read_choice_info(choice)->option);
    if (options->dataset && reader->open_series != npz_open && reader->open_series != hdf5_open)
        report_notice(options->reporter, NOTICE_NOTE,
                      "%s is read as %s, so --dataset does not apply; it is for HDF5 and .npz",
                      series->name, reader->name);
    if (options->topology && !reader->defaults.holds_only_positions)
        report_notice(options->reporter, NOTICE_NOTE,
                      "%s is read as %s, so --topology does not apply; it is for DCD and XTC",
                      series->name, reader->name);
}

Series *reader_open(const Reader *reader, Source *source, ReadOptions options, Error *error) {
    const Reader *named =
        options.format || source_is_folder(source) ? NULL : reader_for_name(source_name(source));
    Series *series = reader->open_series(source, options, error);
    if (series) {
        series->schema.format = reader->name;
        series->schema.defaults = reader->defaults;
        note_unused_choices(reader, series, &options);
    } else if (named && named != reader && !reader_is_for_scenes(named)) {
        error_append(error,
                     " (its content looks like the format %s; if it is %s, as its name says, "
                     "give --input-format %s)",
                     reader->name, named->name, named->name);
    }
    return series;
}
