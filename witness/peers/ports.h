// The free loopback ports that `{port}`, and `{port2}` to `{port9}`, stand for.
#pragma once

#include "base/error.h"
#include "base/vec.h"

enum {
    PORT_NAMES = 9
};

// Starts zeroed. A port stays set aside, among heddles, until this process ends.
typedef struct {
    unsigned numbers[PORT_NAMES];
} Ports;

// Replaces the names in each word.
bool ports_fill(Arena *arena, Ports *ports, StringVec *words, Error *error);
