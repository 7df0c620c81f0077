// A launch as the runtime reads it: the start of a trace file.
#pragma once

#include "witness/run/launch.h"

Text encode_launch(Arena *arena, const Launcher *launcher, const Launch *launch);
// A NET_WAY as a schedule's choice.
Choice decode_way(const char *thread, uint64_t occurrence, uint32_t way);
// The number by which the runtime knows a spawn path.
uint64_t hash_thread_name(const char *name);
