// What the files of the model's library share.
#pragma once

#include <stdbool.h>

#include "model.h"

// segment.c
typedef struct {
    bool is_rehearsal;
    bool has_read_shared, has_written; // Since a loop was last looked at.
} SegmentState;

extern SegmentState segment_state;
void tell(int did, int site, Word value);

// objects.c
// Checks an access, and returns the bytes. They may be changed only if the mode says so.
void *object_access(Word address, size_t size, int mode, int site);
// The bytes from the address to the end of its object, and how many; this is not yet an access.
const char *object_rest(Word address, size_t *size, int site);
// After bytes were copied to the address: publishes what they point to, if others can read them.
void object_received(Word address, size_t size);
// Returns 0 if there is no room.
Word object_allocate(size_t size, int site);
size_t object_heap_size(Word address, int site);
void object_free(Word address, int site);
// A part of libc's own state, which is made on first use. Each process has its own, but for the
// clock.
Word object_of_library(size_t header, size_t size);

// sharing.c
// An access to memory that other threads can reach.
void sharing_note(Word address, size_t size, int mode, int site);
// The same for something that is no memory, and so can't race.
void sharing_note_hidden(Word key, int mode, int site);
void sharing_begin_footprint(void);
int sharing_end_footprint(void);

// values.c
const void *values_of_record(Word record);
// The arguments that are left in a va_list, whose value is one Word.
const Word *values_of_list(Word bits, int *count);

// libc_strings.c
typedef struct {
    int site, count;
} LibraryCall;

extern LibraryCall library_call;
// Reads a string of the program, up to its end or for `limit` bytes, and tells its length.
const char *read_text(Word address, size_t limit, size_t *length);
const void *read_bytes(Word address, size_t size);
void write_bytes(Word address, const void *bytes, size_t size);

// A function of libc.h that is one expression of `argument`.
#define DEFINE_LIBC(name, value)             \
    Word libc_##name(const Word *argument) { \
        return (Word)(value);                \
    }

// The places of libc's own state, as offsets of their headers.
enum {
    LIBRARY_CLOCK = 16,
    LIBRARY_TIME_PARTS = 64,
    LIBRARY_TIME_TEXT = 160,
    LIBRARY_TOKEN = 256,
    LIBRARY_ERROR_TEXTS = 512,
    LIBRARY_ADDRESS_TEXTS = 1 << 16,
    LIBRARY_NETWORK = 1 << 17, // This has no header.
    LIBRARY_OF_A_PROCESS = 1 << 18,
};
