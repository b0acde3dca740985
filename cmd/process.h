// Readies the process for whatever started it and whatever will end it.
#pragma once

// After this, a signal that ends the run leaves no temporary file and no progress line, a closed
// pipe ends it silently, and an input that shrinks while it is mapped is a failure with a message.
void process_prepare(void);
