// Writes a strip's tokens as one deflate block that ends on a whole byte.
#pragma once

#include "formats/write/png/tokens.h"

// `result` has room for deflated_capacity(). Returns the size, which like the bytes does not depend
// on `vectors`.
size_t block_write(const Tokens *tokens, Vectors vectors, uint8_t *result);
