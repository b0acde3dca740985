// The members of a zip archive that is all in memory, as PKWARE's APPNOTE describes it. Zip64 too.
#pragma once

#include "formats/io/byte_cursor.h"
#include "kernels/core/error.h"

#define ZIP_MEMBER_MAGIC "PK\x03\x04"

enum { ZIP_NAME_SIZE_OFFSET = 26, ZIP_NAME_OFFSET = 30 }; // in a member's own header

typedef struct {
    Bytes name;
    Bytes stored;
    bool is_deflated;
    uint64_t size; // once inflated
    uint32_t checksum;
} ZipMember;

typedef struct {
    Bytes archive;
    ByteCursor entries;
    uint64_t members_left;
} ZipDirectory;

bool zip_directory_open(ZipDirectory *directory, Bytes archive, Error *error) MUST_CHECK;

// Call it while members are left.
bool zip_directory_next(ZipDirectory *directory, ZipMember *member, Error *error) MUST_CHECK;
