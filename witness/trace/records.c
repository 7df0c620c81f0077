#include "witness/trace/records.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <zstd.h>

#include "base/text.h"

enum {
    BUFFER_SIZE = 256 << 10,
    LONGEST = WIRE_LONGEST_RECORD + WIRE_LONGEST_TEXT,
    RELEASED_TOGETHER = 1 << 20,
    PAGE = 4096,
    PACKING_LEVEL = 1,
};

typedef struct Unpacker {
    Arena *arena;
    ZSTD_DStream *stream;
    size_t start, end;
    bool is_finished;
    uint8_t buffer[BUFFER_SIZE];
} Unpacker;

static void give_back(const Records *source, size_t *released, size_t taken) {
    if (source->form == RECORDS_MAPPED && taken - *released > RELEASED_TOGETHER) {
        const uint8_t *start = source->data + *released;
        start -= (uintptr_t)start % PAGE;
        madvise((void *)start, taken - *released - LONGEST - PAGE, MADV_DONTNEED);
        *released = taken - LONGEST - PAGE;
    }
}

static void unpack_more(RecordReader *reader) {
    if (!reader->unpacker) {
        Arena *arena = arena_create();
        reader->unpacker = arena_new(arena, Unpacker);
        reader->unpacker->arena = arena;
        reader->unpacker->stream = ZSTD_createDStream();
    }
    Unpacker *unpacker = reader->unpacker;
    while (unpacker->end - unpacker->start < LONGEST && !unpacker->is_finished) {
        memmove(unpacker->buffer, unpacker->buffer + unpacker->start,
                unpacker->end - unpacker->start);
        ZSTD_inBuffer packed = {reader->source.data, reader->source.size, reader->taken};
        ZSTD_outBuffer plain = {unpacker->buffer, BUFFER_SIZE, unpacker->end - unpacker->start};
        size_t wanted =
            unpacker->stream ? ZSTD_decompressStream(unpacker->stream, &plain, &packed) : 0;
        reader->is_damaged = !unpacker->stream || ZSTD_isError(wanted) ||
                             (wanted && packed.pos == packed.size && plain.pos < plain.size);
        reader->taken = packed.pos;
        unpacker->start = 0;
        unpacker->end = plain.pos;
        unpacker->is_finished = !wanted || reader->is_damaged;
    }
}

bool record_reader_next(RecordReader *reader) {
    const uint8_t *bytes = reader->source.data;
    size_t *start = &reader->taken;
    size_t end = reader->source.size;
    if (reader->source.form == RECORDS_PACKED) {
        unpack_more(reader);
        bytes = reader->unpacker->buffer;
        start = &reader->unpacker->start;
        end = reader->unpacker->end;
    }
    if (*start >= end || reader->is_damaged) {
        return false;
    }
    const uint8_t *next = wire_decode(bytes + *start, bytes + end, &reader->record);
    uint64_t text_size = wire_has_text(reader->record.kind) ? reader->record.size : 0;
    if (!next || text_size > (size_t)(bytes + end - next)) {
        reader->is_damaged = true;
        return false;
    }
    reader->text = (const char *)next;
    *start = (size_t)(next - bytes) + text_size;
    give_back(&reader->source, &reader->released, reader->taken);
    return true;
}

void record_reader_close(RecordReader *reader) {
    if (reader->unpacker) {
        ZSTD_freeDStream(reader->unpacker->stream);
        arena_destroy(reader->unpacker->arena);
        reader->unpacker = NULL;
    }
}

Records records_pack(Arena *arena, Records plain) {
    Text packed = {.arena = arena};
    ZSTD_CStream *stream = ZSTD_createCStream();
    if (!stream) {
        return plain;
    }
    ZSTD_CCtx_setParameter(stream, ZSTD_c_compressionLevel, PACKING_LEVEL);
    uint8_t buffer[BUFFER_SIZE / 4];
    ZSTD_inBuffer input = {plain.data, plain.size};
    size_t released = 0;
    size_t left = 1;
    while (left && !ZSTD_isError(left)) {
        ZSTD_outBuffer output = {buffer, sizeof buffer};
        left = ZSTD_compressStream2(stream, &output, &input, ZSTD_e_end);
        text_add_bytes(&packed, buffer, output.pos);
        give_back(&plain, &released, input.pos);
    }
    ZSTD_freeCStream(stream);
    return left ? plain : (Records){(const uint8_t *)packed.data, packed.length, RECORDS_PACKED};
}
