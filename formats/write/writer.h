// Pictures to bytes, band by band, so that no picture has to fit in memory.
//
// The bytes depend only on the pixels: not on the threads, nor on where the bands are cut,
// nor on which of them came compressed.
#pragma once

#include "formats/io/bytes.h"
#include "kernels/core/band.h"
#include "kernels/core/error.h"
#include "kernels/core/pool.h"

// Where a writer's bytes go. A sink that times itself separates writing from encoding.
typedef struct {
    bool (*write)(void *context, const void *bytes, size_t size, Error *error);
    void *context;
} Sink;

typedef enum { COMPRESSION_FAST, COMPRESSION_SMALL } Compression;

typedef struct {
    Compression compression;
    Pool *pool; // borrowed; NULL works on the calling thread
} WriterOptions;

// One thread uses a writer at a time, for any number of pictures; it keeps its buffers between
// them.
typedef struct Writer Writer;
struct Writer {
    bool takes_compressed; // bands, as well as pixels; see BackendOptions.may_compress
    // Row 0 starts a picture and the last row ends it; its bands come in order, and go to one sink.
    bool (*write)(Writer *writer, const Band *band, Sink sink, Error *error);
    void (*close)(Writer *writer);
};

typedef Writer *WriterOpen(const WriterOptions *options, Error *error);

WriterOpen png_writer_open;
WriterOpen ppm_writer_open;
WriterOpen raw_writer_open; // only the pixels

typedef struct VideoFormat VideoFormat; // see video.h

typedef struct {
    const char *name;      // as --format and a file's extension spell it
    const char *signature; // what its files hold
    size_t signature_at;   // and where
    bool has_alpha;
    WriterOpen *open;
    const VideoFormat *video; // what a program makes of the writer's bytes; NULL for a picture
} ImageFormat;

// NULL past the last.
const ImageFormat *image_format_at(size_t index);

// In any letter case. NULL for a format that we do not write.
const ImageFormat *image_format_named(const char *name);

// Whether a file that starts with these bytes is in a format that we write.
bool image_format_recognises(Bytes head);

// Accepts NULL.
void writer_close(Writer *writer);
