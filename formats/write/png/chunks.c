#include "formats/write/png/chunks.h"

#include <png.h>
#include <zlib.h>

static const png_byte IDAT[] = "IDAT";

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
    static const png_byte zlib_header[] = {0x78, 0x01}; // deflate, with a window of 32 KiB
    png_write_chunk(chunks->png, IDAT, zlib_header, sizeof zlib_header);
    // From here on libpng computes no CRC, since each strip brings its own.
    png_set_crc_action(chunks->png, PNG_CRC_QUIET_USE, PNG_CRC_NO_CHANGE);
    return true;
}

bool chunks_add(Chunks *chunks, const DeflatedStrip *strip, Error *error) {
    chunks->error = error;
    chunks->checksum =
        (uint32_t)adler32_combine(chunks->checksum, strip->adler, (z_off_t)strip->filtered_size);
    if (setjmp(png_jmpbuf(chunks->png)))
        return false;
    png_byte crc[4];
    png_save_uint_32(crc, strip->crc);
    png_write_chunk_start(chunks->png, IDAT, strip->size);
    png_write_chunk_data(chunks->png, strip->bytes, strip->size);
    png_write_chunk_data(chunks->png, crc, sizeof crc); // in place of png_write_chunk_end()
    return true;
}

bool chunks_end(Chunks *chunks, Error *error) {
    chunks->error = error;
    if (setjmp(png_jmpbuf(chunks->png)))
        return false;
    png_set_crc_action(chunks->png, PNG_CRC_DEFAULT, PNG_CRC_NO_CHANGE);
    png_byte ending[6] = {0x03, 0x00}; // a last block that is empty, and then the Adler-32
    png_save_uint_32(ending + 2, chunks->checksum);
    png_write_chunk(chunks->png, IDAT, ending, sizeof ending);
    // png_write_end() refuses a file whose pixels libpng did not compress itself.
    png_write_chunk(chunks->png, (png_const_bytep) "IEND", NULL, 0);
    return true;
}

void chunks_close(Chunks *chunks) {
    png_destroy_write_struct(&chunks->png, &chunks->info);
}
