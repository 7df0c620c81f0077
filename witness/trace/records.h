// Reading one process's records in the order in which they were written, with little memory.
#pragma once

#include "base/arena.h"
#include "runtime/wire.h"

typedef enum {
    RECORDS_PLAIN,
    RECORDS_MAPPED, // Plain, in a mapping of a file, whose pages are given back once read.
    RECORDS_PACKED, // One frame of Zstandard.
} RecordsForm;

typedef struct {
    const uint8_t *data;
    size_t size;
    RecordsForm form;
} Records;

typedef struct {
    Records source; // If it is not packed, its size may grow between calls.
    WireRecord record;
    const char *text; // `record.size` bytes, if it has a text.
    bool is_damaged;

    size_t taken, released; // Of the source.
    struct Unpacker *unpacker;
} RecordReader;

// A reader starts as zero but for its source, and must be closed.
bool record_reader_next(RecordReader *reader);
void record_reader_close(RecordReader *reader);

// Plain records as packed ones.
Records records_pack(Arena *arena, Records plain);
