// Makes a document of an open input: its series opened, and the scenes that it includes spliced in.
#pragma once

#include "formats/read/reader.h"
#include "scenes/file/bulk.h"
#include "scenes/file/document.h"

// For both, `path` is the file that the input came from, or NULL.

// Takes over the source, even when it fails.
Document *assemble_data(const InputRequest *request, const char *path, Source *source,
                        const Reader *reader, Error *error) MUST_CHECK;

// Reads the scene at hand.
Document *assemble_scene(const InputRequest *request, const char *path, Bulk *bulk,
                         Error *error) MUST_CHECK;
