// One walk serves both ways, so that the two can't disagree.
#include "vscode/server/outcome.h"

#include "base/bytes.h"
#include "base/map.h"

typedef struct {
    Arena *arena;
    bool is_reading;
    Text bytes;
    ByteReader reader;
    Interner written_paths;
    StringVec read_paths;
} Codec;

static uint64_t pass_number(Codec *codec, uint64_t number) {
    if (codec->is_reading) {
        return bytes_get_number(&codec->reader);
    }
    bytes_put_number(&codec->bytes, number);
    return number;
}

#define pass_member(codec, member) ((member) = (__typeof__(member))pass_number((codec), (member)))

// Passes the length of a Vec, makes room when reading, and then runs its body on each item.
#define pass_each(codec, item, vec)                                                      \
    if ((codec)->is_reading) {                                                           \
        (vec)->count = bytes_get_count(&(codec)->reader);                                \
        (vec)->items = arena_alloc((codec)->arena, (vec)->count * sizeof *(vec)->items); \
    } else {                                                                             \
        bytes_put_number(&(codec)->bytes, (vec)->count);                                 \
    }                                                                                    \
    vec_each(item, vec)

static void pass_string(Codec *codec, const char **string) {
    if (!pass_number(codec, *string != NULL)) {
        return;
    }
    if (codec->is_reading) {
        *string = bytes_get_string(&codec->reader);
    } else if (*string) {
        bytes_put_string(&codec->bytes, *string);
    }
}

// A path is spelled out where it is first used, and is a number from then on.
static void pass_path(Codec *codec, const char **path) {
    uint32_t known = codec->is_reading ? codec->read_paths.count : codec->written_paths.count;
    uint64_t number = pass_number(
        codec, *path ? intern_string(codec->arena, &codec->written_paths, *path) + 1 : 0);
    if (number > known) {
        pass_string(codec, path);
        vec_push(codec->arena, &codec->read_paths, *path);
    } else if (number) {
        *path = codec->read_paths.items[number - 1];
    }
}

static void pass_location(Codec *codec, Location *at) {
    pass_path(codec, &at->file);
    pass_member(codec, at->line);
    pass_member(codec, at->column);
    pass_member(codec, at->end_line);
    pass_member(codec, at->end_column);
}

static void pass_problem(Codec *codec, Problem *problem) {
    pass_location(codec, &problem->at);
    pass_string(codec, &problem->message);
    pass_string(codec, &problem->code);
    pass_string(codec, &problem->fingerprint);
    pass_member(codec, problem->is_doubtful);
    pass_member(codec, problem->is_skip);
    pass_each(codec, remark, &problem->related) {
        pass_location(codec, &remark->at);
        pass_string(codec, &remark->text);
    }
}

static void pass_portrait(Codec *codec, Portrait *portrait) {
    pass_string(codec, &portrait->name);
    pass_string(codec, &portrait->text);
    pass_member(codec, portrait->weight);
    pass_each(codec, use, &portrait->uses) {
        pass_location(codec, use);
    }
    pass_each(codec, annotation, &portrait->annotations) {
        pass_location(codec, &annotation->at);
        pass_string(codec, &annotation->name);
        pass_string(codec, &annotation->subject);
        pass_string(codec, &annotation->macro);
        pass_member(codec, annotation->is_of_function);
    }
}

static void pass_outcome(Codec *codec, Outcome *outcome) {
    pass_string(codec, &outcome->failure);
    pass_member(codec, outcome->damage);
    pass_member(codec, outcome->skip_count);
    pass_each(codec, unit, &outcome->units) {
        pass_path(codec, unit);
    }
    pass_each(codec, stray, &outcome->strays) {
        pass_path(codec, stray);
    }
    pass_each(codec, line, &outcome->log) {
        pass_string(codec, line);
    }
    pass_each(codec, problem, &outcome->problems) {
        pass_problem(codec, problem);
    }
    pass_each(codec, portrait, &outcome->portraits) {
        pass_portrait(codec, portrait);
    }
}

FileContents outcome_encode(Arena *arena, Outcome *outcome) {
    Codec codec = {arena, .bytes.arena = arena};
    pass_outcome(&codec, outcome);
    return (FileContents){codec.bytes.data, codec.bytes.length};
}

bool outcome_decode(Arena *arena, FileContents bytes, Outcome *outcome) {
    Codec codec = {arena, .is_reading = true, .reader = bytes_reader(bytes.data, bytes.size)};
    *outcome = (Outcome){0};
    pass_outcome(&codec, outcome);
    return !codec.reader.failed;
}
