// Zstandard (RFC 8878) through libzstd: any number of frames, as `cat a.zst b.zst` and pzstd make.
#include <stdlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "formats/io/decoder.h"
#include "kernels/core/memory.h"

typedef struct {
    Decoder decoder;
    ZSTD_DCtx *context;
    bool is_in_frame;
} Zstd;

// As `zstd --long=31` writes. A window takes memory only as the data fills it.
enum { LARGEST_WINDOW_LOG = 31 };

static bool zstd_step(Decoder *decoder, DecoderStep *step, Error *error) {
    Zstd *zstd = (Zstd *)decoder;
    ZSTD_inBuffer input = {step->input.data, step->input.size, 0};
    ZSTD_outBuffer output = {step->output, step->room, 0};
    if (input.size == 0 && !zstd->is_in_frame)
        return true;
    const size_t status = ZSTD_decompressStream(zstd->context, &output, &input);
    if (ZSTD_getErrorCode(status) == ZSTD_error_memory_allocation)
        return error_set(error, "out of memory for the zstd data's window");
    if (ZSTD_isError(status))
        return error_set(error, "the zstd data is damaged (%s)", ZSTD_getErrorName(status));
    zstd->is_in_frame = status != 0;
    step->input = bytes_after(step->input, input.pos);
    step->written = output.pos;
    step->is_cut_short =
        zstd->is_in_frame && step->is_last && step->input.size == 0 && step->written == 0;
    return !step->is_cut_short || error_set(error, "the zstd data is cut short");
}

static void zstd_restart(Decoder *decoder) {
    Zstd *zstd = (Zstd *)decoder;
    (void)ZSTD_DCtx_reset(zstd->context, ZSTD_reset_session_only); // which cannot fail
    zstd->is_in_frame = false;
}

static void zstd_close(Decoder *decoder) {
    (void)ZSTD_freeDCtx(((Zstd *)decoder)->context);
    free(decoder);
}

Decoder *zstd_decoder_open(Error *error) {
    Zstd *zstd = memory_zeroed(1, sizeof *zstd, error);
    if (!zstd)
        return NULL;
    *zstd = (Zstd){{zstd_step, zstd_restart, zstd_close}, ZSTD_createDCtx(), false};
    if (zstd->context && !ZSTD_isError(ZSTD_DCtx_setParameter(zstd->context, ZSTD_d_windowLogMax,
                                                              LARGEST_WINDOW_LOG)))
        return &zstd->decoder;
    zstd_close(&zstd->decoder);
    error_format(error, false, "out of memory for a zstd decoder");
    return NULL;
}
