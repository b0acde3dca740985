#include "formats/read/npz/zip.h"

#include "formats/io/inflate.h"
#include "formats/read/text/words.h"

enum { END_SIZE = 22, LONGEST_COMMENT = 0xFFFF, LOCATOR_SIZE = 20, ZIP64_FIELD = 1 };
enum { METHOD_STORED = 0, METHOD_DEFLATED = 8, FLAG_ENCRYPTED = 1 };

static bool damaged(Error *error) {
    return error_set(error, "the zip archive's directory is damaged");
}

// A cursor after the signature that must lie at the offset.
static ByteCursor record_at(Bytes archive, uint64_t offset, const char *signature) {
    ByteCursor cursor = {.rest = archive};
    take_span(&cursor, offset);
    if (!bytes_start_with(take_span(&cursor, 4), signature))
        byte_cursor_fail(&cursor);
    return cursor;
}

static bool find_end(Bytes archive, size_t *offset) {
    for (size_t back = END_SIZE; back <= MIN_OF(archive.size, END_SIZE + LONGEST_COMMENT); back++) {
        *offset = archive.size - back;
        if (bytes_start_with(bytes_after(archive, *offset), "PK\x05\x06"))
            return true;
    }
    return false;
}

bool zip_directory_open(ZipDirectory *directory, Bytes archive, Error *error) {
    size_t offset = 0;
    if (!find_end(archive, &offset))
        return error_set(error, "the zip archive is cut short, or is still being written: it lacks "
                                "the directory at its end");
    ByteCursor end = record_at(archive, offset, "PK\x05\x06");
    ByteCursor locator = record_at(archive, offset - LOCATOR_SIZE, "PK\x06\x07");
    const bool is_zip64 = !locator.failed;
    if (is_zip64) {
        take_span(&locator, 4); // the disk
        end = record_at(archive, take_little_endian(&locator, 8), "PK\x06\x06");
    }
    take_span(&end, is_zip64 ? 28 : 6); // versions and disks
    const uint64_t count = take_little_endian(&end, is_zip64 ? 8 : 2);
    const uint64_t size = take_little_endian(&end, is_zip64 ? 8 : 4);
    ByteCursor whole = {.rest = archive};
    take_span(&whole, take_little_endian(&end, is_zip64 ? 8 : 4));
    *directory = (ZipDirectory){archive, {.rest = take_span(&whole, size)}, count};
    return (!end.failed && !whole.failed && (count > 0 || size == 0)) || damaged(error);
}

// The zip64 field has, in order, those of the three values that did not fit in 32 bits.
static bool widen_values(ByteCursor extras, uint64_t *const values[3]) {
    while (extras.rest.size >= 4) {
        const uint64_t id = take_little_endian(&extras, 2);
        ByteCursor field = {.rest = take_span(&extras, take_little_endian(&extras, 2))};
        for (size_t i = 0; id == ZIP64_FIELD && i < 3; i++)
            if (*values[i] == UINT32_MAX)
                *values[i] = take_little_endian(&field, 8);
        if (field.failed)
            return false;
    }
    return true;
}

static bool find_data(Bytes archive, uint64_t offset, uint64_t size, ZipMember *member) {
    ByteCursor header = record_at(archive, offset, ZIP_MEMBER_MAGIC);
    take_span(&header, ZIP_NAME_SIZE_OFFSET - 4);
    const uint64_t name_size = take_little_endian(&header, 2);
    const uint64_t extras_size = take_little_endian(&header, 2);
    const Bytes name = take_span(&header, name_size);
    take_span(&header, extras_size);
    member->stored = take_span(&header, size);
    return !header.failed && name.size == member->name.size &&
           memcmp(name.data, member->name.data, name.size) == 0;
}

bool zip_directory_next(ZipDirectory *directory, ZipMember *member, Error *error) {
    ByteCursor *entry = &directory->entries;
    const bool has_signature = bytes_start_with(take_span(entry, 8), "PK\x01\x02"); // and versions
    const uint64_t flags = take_little_endian(entry, 2);
    const uint64_t method = take_little_endian(entry, 2);
    take_span(entry, 4); // the date
    member->checksum = (uint32_t)take_little_endian(entry, 4);
    uint64_t stored_size = take_little_endian(entry, 4);
    member->size = take_little_endian(entry, 4);
    const uint64_t name_size = take_little_endian(entry, 2);
    const uint64_t extras_size = take_little_endian(entry, 2);
    const uint64_t comment_size = take_little_endian(entry, 2);
    take_span(entry, 8); // the disk and the attributes
    uint64_t offset = take_little_endian(entry, 4);
    member->name = take_span(entry, name_size);
    const ByteCursor extras = {.rest = take_span(entry, extras_size)};
    take_span(entry, comment_size);
    member->is_deflated = method == METHOD_DEFLATED;
    directory->members_left--;
    if (!has_signature || entry->failed || (directory->members_left == 0 && entry->rest.size > 0) ||
        !widen_values(extras, (uint64_t *const[]){&member->size, &stored_size, &offset}) ||
        !find_data(directory->archive, offset, stored_size, member))
        return damaged(error);
    if ((flags & FLAG_ENCRYPTED) || (method != METHOD_STORED && !member->is_deflated))
        return error_set(error,
                         "%.*s is encrypted, or compressed by another method than deflate: unzip "
                         "it first",
                         EXCERPT(member->name));
    return (member->is_deflated ? member->size / DEFLATE_LARGEST_RATIO <= stored_size
                                : member->size == stored_size) ||
           damaged(error);
}
