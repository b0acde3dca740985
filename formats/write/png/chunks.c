#include "formats/write/png/chunks.h"

#include <png.h>
#include <zlib.h>

static void on_error(png_structp png, png_const_charp message) {
    const Chunks *chunks = png_get_error_ptr(png);
    if (!chunks->sink_failed)
        error_format(chunks->error, false, "libpng: %s", message);
    png_longjmp(png, 1);
}

// Without this, libpng would print them. Those that matter are followed by an error.
static void on_warning(png_structp png, png_const_charp message) {
    (void)png, (void)message;
}

static void on_write(png_structp png, png_bytep bytes, size_t size) {
    Chunks *chunks = png_get_io_ptr(png);
    chunks->sink_failed = !chunks->sink.write(chunks->sink.context, bytes, size, chunks->error);
    if (chunks->sink_failed)
        png_error(png, "write failed");
}

// Without this, libpng would take the sink for a FILE.
static void on_flush(png_structp png) {
    (void)png;
}

bool chunks_begin(Chunks *chunks, const Image *band, uint32_t height, Sink sink, Error *error) {
    *chunks = (Chunks){.sink = sink, .error = error, .checksum = 1};
    chunks->png = png_create_write_struct(PNG_LIBPNG_VER_STRING, chunks, on_error, on_warning);
    chunks->info = png_create_info_struct(chunks->png);
    if (!chunks->info)
        return error_set(error, "out of memory: could not start libpng");
    if (setjmp(png_jmpbuf(chunks->png)))
        return false;
    png_set_write_fn(chunks->png, chunks, on_write, on_flush);
    png_set_IHDR(chunks->png, chunks->info, band->width, height, 8,
                 band->channels == 4 ? PNG_COLOR_TYPE_RGBA : PNG_COLOR_TYPE_RGB, PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_write_info(chunks->png, chunks->info);
    return true;
}

static void write_strip(Chunks *chunks, const Strip *strip) {
    static const png_byte zlib_header[] = {0x78, 0x01}; // deflate, with a window of 32 KiB
    png_byte zlib_trailer[4];
    chunks->checksum =
        (uint32_t)adler32_combine(chunks->checksum, strip->checksum, (z_off_t)strip->input_size);
    png_save_uint_32(zlib_trailer, chunks->checksum);
    const size_t header_size = chunks->has_strips ? 0 : sizeof zlib_header;
    const size_t trailer_size = strip->is_last ? sizeof zlib_trailer : 0;
    chunks->has_strips = true;

    png_write_chunk_start(chunks->png, (png_const_bytep) "IDAT",
                          (png_uint_32)(header_size + strip->size + trailer_size));
    png_write_chunk_data(chunks->png, zlib_header, header_size);
    png_write_chunk_data(chunks->png, strip->bytes, strip->size);
    png_write_chunk_data(chunks->png, zlib_trailer, trailer_size);
    png_write_chunk_end(chunks->png);
    // png_write_end() refuses a file whose pixels libpng did not compress itself.
    if (strip->is_last)
        png_write_chunk(chunks->png, (png_const_bytep) "IEND", NULL, 0);
}

bool chunks_add(Chunks *chunks, const Strip *strip, Error *error) {
    if (strip->size == 0)
        return error_set(error, "could not compress the picture; --format ppm avoids that step");
    chunks->error = error;
    if (setjmp(png_jmpbuf(chunks->png)))
        return false;
    write_strip(chunks, strip);
    return true;
}

void chunks_close(Chunks *chunks) {
    png_destroy_write_struct(&chunks->png, &chunks->info);
}
