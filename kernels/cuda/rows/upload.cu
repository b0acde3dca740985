#include "kernels/cuda/rows/upload.cuh"

#include <atomic>
#include <stdlib.h>

#include "kernels/core/memory.h"
#include "kernels/cuda/check.cuh"

struct PinnedPieces {
    Buffer<Memory::PINNED> memory;
    cudaEvent_t sent[2];
    unsigned next;
};

namespace {

struct UploadJob {
    const Uploader &uploader;
    const Upload &upload;
    RowRange rows;
    uint64_t piece_rows;
    cudaStream_t stream;
    std::atomic<bool> has_failed;
    Error *error;
};

bool make_event(cudaEvent_t &event, Error *error) {
    return event || cuda_ok(cudaEventCreateWithFlags(&event, cudaEventDisableTiming),
                            "creating an event", error);
}

bool open_pieces(PinnedPieces &pieces, Error *error) {
    return make_event(pieces.sent[0], error) && make_event(pieces.sent[1], error) &&
           cuda_ok(pieces.memory.reserve(2 * UPLOAD_PIECE), "pinning memory for rows", error);
}

bool send_piece(const UploadJob &job, RowRange rows, PinnedPieces &pieces, Error *error) {
    const char *doing = "receiving rows";
    const unsigned piece = pieces.next++ % 2;
    if (!cuda_ok(cudaSetDevice(job.uploader.device), "being selected", error) ||
        !open_pieces(pieces, error) ||
        !cuda_ok(cudaEventSynchronize(pieces.sent[piece]), doing, error))
        return false;
    const Upload &upload = job.upload;
    uint8_t *arrays[MOST_COLUMNS] = {pieces.memory.bytes + piece * UPLOAD_PIECE};
    for (size_t i = 1; i < upload.array_count; i++)
        arrays[i] = arrays[i - 1] + job.piece_rows * upload.item_sizes[i - 1];
    upload.fill(upload.context, rows, arrays);
    for (size_t i = 0; i < upload.array_count; i++) {
        const size_t size = upload.item_sizes[i];
        void *target = reinterpret_cast<void *>(upload.addresses[i] + rows.first * size);
        if (!cuda_ok(cudaMemcpyAsync(target, arrays[i], rows.count() * size, cudaMemcpyHostToDevice,
                                     job.stream),
                     doing, error))
            return false;
    }
    return cuda_ok(cudaEventRecord(pieces.sent[piece], job.stream), doing, error);
}

void upload_task(void *context, size_t task, unsigned worker) {
    UploadJob &job = *static_cast<UploadJob *>(context);
    const uint64_t first = job.rows.first + task * job.piece_rows;
    const RowRange rows = {first, MIN_OF(first + job.piece_rows, job.rows.end)};
    Error error;
    if (!job.has_failed && !send_piece(job, rows, job.uploader.pieces[worker], &error) &&
        !job.has_failed.exchange(true))
        *job.error = error;
}

bool begin_side_copies(Uploader &uploader, Error *error) {
    const char *doing = "ordering its copies";
    const unsigned call = uploader.calls++;
    return make_event(uploader.queued[0], error) && make_event(uploader.queued[1], error) &&
           make_event(uploader.copied, error) &&
           (uploader.side_stream ||
            cuda_ok(cudaStreamCreateWithFlags(&uploader.side_stream, cudaStreamNonBlocking),
                    "creating a stream", error)) &&
           cuda_ok(cudaEventRecord(uploader.queued[call % 2], uploader.stream), doing, error) &&
           cuda_ok(cudaStreamWaitEvent(uploader.side_stream, uploader.queued[(call + 1) % 2]),
                   doing, error);
}

bool end_side_copies(const Uploader &uploader, Error *error) {
    const char *doing = "ordering its copies";
    return cuda_ok(cudaEventRecord(uploader.copied, uploader.side_stream), doing, error) &&
           cuda_ok(cudaStreamWaitEvent(uploader.stream, uploader.copied), doing, error);
}

void destroy_event(cudaEvent_t event) {
    if (event)
        (void)cudaEventDestroy(event);
}

} // namespace

bool upload_rows(Uploader &uploader, const Upload &upload, RowRange rows, bool overlaps,
                 Error *error) {
    if (rows.count() == 0)
        return true;
    if (!uploader.pieces)
        uploader.pieces = static_cast<PinnedPieces *>(
            memory_zeroed(pool_size(uploader.pool), sizeof(PinnedPieces), error));
    if (!uploader.pieces || (overlaps && !begin_side_copies(uploader, error)))
        return false;
    size_t row_bytes = 0;
    for (size_t i = 0; i < upload.array_count; i++)
        row_bytes += upload.item_sizes[i];
    UploadJob job = {uploader,
                     upload,
                     rows,
                     UPLOAD_PIECE / row_bytes / ROW_ALIGNMENT * ROW_ALIGNMENT,
                     overlaps ? uploader.side_stream : uploader.stream,
                     {false},
                     error};
    pool_run(uploader.pool, DIVIDE_UP(rows.count(), job.piece_rows), upload_task, &job);
    return !job.has_failed && (!overlaps || end_side_copies(uploader, error));
}

// A failure here repeats one that was already reported, and leaves nothing to undo.
void uploader_close(Uploader &uploader) {
    if (uploader.side_stream) {
        (void)cudaStreamSynchronize(uploader.side_stream);
        (void)cudaStreamDestroy(uploader.side_stream);
    }
    for (cudaEvent_t event : {uploader.queued[0], uploader.queued[1], uploader.copied})
        destroy_event(event);
    for (unsigned i = 0; uploader.pieces && i < pool_size(uploader.pool); i++) {
        PinnedPieces &pieces = uploader.pieces[i];
        destroy_event(pieces.sent[0]);
        destroy_event(pieces.sent[1]);
        pieces.memory.release();
    }
    free(uploader.pieces);
}
