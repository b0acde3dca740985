#include "formats/write/png/general.h"

// ISA-L 2.30 hashes the address of its own state when it starts with no history, so that about one
// run in some thousands gives other bytes. Storing the first byte ourselves gives it a history.
size_t general_deflate(General *general, Passage passage) {
    const uint8_t stored_block[] = {0, 1, 0, 0xFE, 0xFF, passage.bytes[0]};
    if (passage.room <= sizeof stored_block)
        return 0;
    memcpy(passage.result, stored_block, sizeof stored_block);

    struct isal_zstream *stream = &general->stream;
    uint8_t *bytes = (uint8_t *)passage.bytes; // it only reads them
    isal_deflate_init(stream);
    stream->level = 1;
    stream->level_buf = general->level_memory;
    stream->level_buf_size = sizeof general->level_memory;
    stream->flush = passage.is_last ? NO_FLUSH : SYNC_FLUSH;
    stream->end_of_stream = passage.is_last;
    stream->next_in = bytes + 1;
    stream->avail_in = (uint32_t)passage.size - 1;
    stream->next_out = passage.result + sizeof stored_block;
    stream->avail_out = (uint32_t)(passage.room - sizeof stored_block);
    // It stops only at the end of its input or of its room.
    if (isal_deflate_set_dict(stream, bytes, 1) != COMP_OK || isal_deflate(stream) != COMP_OK ||
        stream->avail_out == 0)
        return 0;
    return sizeof stored_block + stream->total_out;
}
