#include "formats/io/inflate.h"

#include <isa-l/igzip_lib.h>

#include "kernels/core/api.h"

enum { MOST_AT_ONCE = 1 << 30 }; // ISA-L counts in 32 bits

bool inflate_exactly(DeflateWrapper wrapper, Bytes input, char *output, size_t size) {
    struct inflate_state state;
    state.block_state = ISAL_BLOCK_FINISH;
    do {
        if (state.block_state == ISAL_BLOCK_FINISH) {
            isal_inflate_init(&state);
            state.crc_flag = wrapper == DEFLATE_IN_GZIP ? ISAL_GZIP : ISAL_DEFLATE;
        }
        state.next_in = (uint8_t *)input.data;
        state.avail_in = (uint32_t)MIN_OF(input.size, MOST_AT_ONCE);
        state.next_out = (uint8_t *)output;
        state.avail_out = (uint32_t)MIN_OF(size, MOST_AT_ONCE);
        if (isal_inflate(&state) != ISAL_DECOMP_OK)
            return false;
        const size_t used = (size_t)((char *)state.next_in - input.data);
        const size_t written = (size_t)((char *)state.next_out - output);
        if (used == 0 && written == 0)
            break;
        input = bytes_after(input, used);
        output += written;
        size -= written;
    } while (state.block_state != ISAL_BLOCK_FINISH ||
             (wrapper == DEFLATE_IN_GZIP && input.size > 0));
    return state.block_state == ISAL_BLOCK_FINISH && size == 0;
}

size_t inflate_start(Bytes input, char *output, uint32_t room) {
    struct inflate_state state;
    isal_inflate_init(&state);
    state.next_in = (uint8_t *)input.data;
    state.avail_in = (uint32_t)MIN_OF(input.size, MOST_AT_ONCE);
    state.next_out = (uint8_t *)output;
    state.avail_out = room;
    return isal_inflate(&state) == ISAL_DECOMP_OK ? room - state.avail_out : 0;
}
