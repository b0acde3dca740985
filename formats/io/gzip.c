// gzip (RFC 1952) through ISA-L: any number of members, as `cat a.gz b.gz` and bgzip make.
#include <isa-l/igzip_lib.h>
#include <stdlib.h>

#include "formats/io/decoder.h"
#include "kernels/core/memory.h"

typedef enum { BETWEEN_MEMBERS, IN_HEADER, IN_BODY } GzipStage;

typedef struct {
    Decoder decoder;
    GzipStage stage;
    struct isal_gzip_header header;
    struct inflate_state inflate;
} Gzip;

enum { MOST_AT_ONCE = 1 << 30 }; // ISA-L counts in 32 bits

// Tapes and some archivers pad the file with zeros.
static void skip_padding(DecoderStep *step) {
    while (step->input.size > 0 && step->input.data[0] == 0)
        step->input = bytes_after(step->input, 1);
}

static void start_member(Gzip *gzip) {
    isal_inflate_init(&gzip->inflate);
    isal_gzip_header_init(&gzip->header);
    gzip->inflate.crc_flag = ISAL_GZIP_NO_HDR_VER;
    gzip->stage = IN_HEADER;
}

// Returns ISA-L's status, which is negative for bad data.
static int advance_member(Gzip *gzip) {
    if (gzip->stage == IN_HEADER) {
        const int status = isal_read_gzip_header(&gzip->inflate, &gzip->header);
        if (status != ISAL_DECOMP_OK)
            return status;
        gzip->stage = IN_BODY;
    }
    const int status = isal_inflate(&gzip->inflate);
    if (gzip->inflate.block_state == ISAL_BLOCK_FINISH)
        gzip->stage = BETWEEN_MEMBERS;
    return status;
}

static bool gzip_step(Decoder *decoder, DecoderStep *step, Error *error) {
    Gzip *gzip = (Gzip *)decoder;
    if (gzip->stage == BETWEEN_MEMBERS) {
        skip_padding(step);
        if (step->input.size == 0)
            return true;
        start_member(gzip);
    }
    const uint32_t offered = (uint32_t)MIN_OF(step->input.size, MOST_AT_ONCE);
    const uint32_t room = (uint32_t)MIN_OF(step->room, MOST_AT_ONCE);
    gzip->inflate.next_in = (uint8_t *)step->input.data;
    gzip->inflate.avail_in = offered;
    gzip->inflate.next_out = (uint8_t *)step->output;
    gzip->inflate.avail_out = room;
    if (advance_member(gzip) < 0)
        return error_set(error, "the gzip data is damaged");
    step->input = bytes_after(step->input, offered - gzip->inflate.avail_in);
    step->written = room - gzip->inflate.avail_out;
    const bool is_starved = step->is_last && step->input.size == 0 && step->written == 0;
    step->is_cut_short = is_starved && gzip->stage != BETWEEN_MEMBERS;
    return !step->is_cut_short || error_set(error, "the gzip data is cut short");
}

static void gzip_restart(Decoder *decoder) {
    ((Gzip *)decoder)->stage = BETWEEN_MEMBERS;
}

static void gzip_close(Decoder *decoder) {
    free(decoder);
}

Decoder *gzip_decoder_open(Error *error) {
    Gzip *gzip = memory_zeroed(1, sizeof *gzip, error);
    if (!gzip)
        return NULL;
    gzip->decoder = (Decoder){gzip_step, gzip_restart, gzip_close};
    return &gzip->decoder;
}
