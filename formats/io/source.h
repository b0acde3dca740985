// The bytes of an input, whether it is a file, a pipe, or compressed with gzip or zstd.
//
// A reader looks at a window that starts at its position, asks for more, and consumes what it has
// parsed. A plain file is mapped, so its window holds the whole rest of the file from the start.
#pragma once

#include "formats/io/decoder.h"
#include "formats/io/file_set.h"
#include "kernels/core/pool.h"

typedef struct Source Source;

// "-" is standard input. Adds the file to `opened_files`, unless that is NULL.
Source *source_open(const char *path, FileSet *opened_files, Error *error);
// Borrows `bytes`, which must outlive the source.
Source *source_from_memory(const char *name, Bytes bytes, Error *error);
void source_close(Source *source);

// What messages call this input.
const char *source_name(const Source *source);

Bytes source_window(const Source *source);

// Grows the window to at least `size` bytes, or to the end of the input. It waits for no more than
// that, so a pipe is read as it arrives, and takes memory only for bytes that do arrive. Earlier
// windows become invalid.
bool source_extend(Source *source, size_t size, Error *error) MUST_CHECK;

// Whether the window starts with these bytes. Waits for more of a pipe only while they match.
bool source_starts_with(Source *source, Bytes signature, bool *matches, Error *error) MUST_CHECK;

// Whether the window reaches the end of the input.
bool source_is_complete(const Source *source);

// After a failure to extend: whether compressed data stopped short. All before that was delivered.
bool source_is_cut_short(const Source *source);

// Moves the position on, and releases the memory behind it.
void source_consume(Source *source, size_t size);

// From now on a mapped file's pages are released by the pool, which must outlive the source. One
// thread takes as long to release them as sixteen take to read them.
void source_release_on(Source *source, Pool *pool);

// Releases bytes of a mapped source that were read after the position had passed them. Any thread
// may call it.
void source_release_again(const Source *source, Bytes bytes);

// Whether all windows stay valid until the source is closed, consumed or not.
bool source_is_mapped(const Source *source);

// Gives back the memory of a part of a mapped window, which stays valid. Any thread may call it.
void source_release(const Source *source, Bytes part);

// Whether it is a mapped file that its name would open again.
bool source_is_named_file(const Source *source);

// A folder has a name and no bytes.
bool source_is_folder(const Source *source);

// Tells the reporter how much of the input has been consumed.
void source_report_progress(const Source *source, const Reporter *reporter);

// From here on, the bytes pass through the decoder. Takes it over, even when it fails; NULL stands
// for one that failed to open. Call it before consuming anything.
bool source_add_decoder(Source *source, Decoder *decoder, Error *error) MUST_CHECK;

// If the source starts with these bytes, makes it start after them.
bool source_drop_prefix(Source *source, Bytes prefix, Error *error) MUST_CHECK;

// How many bytes have been consumed, counted after decoding.
uint64_t source_position(const Source *source);

// Moves to a position, and fails if the input ends before it. A decoded source passes over the
// bytes between, from its start if it must go back.
bool source_seek(Source *source, uint64_t position, Error *error) MUST_CHECK;

// False for a pipe, which can only move forward.
bool source_can_seek(const Source *source);
