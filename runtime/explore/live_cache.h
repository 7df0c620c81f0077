// An explored run's end of the peer cache, which heddle serves on a socket.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Does nothing if heddle has no peers.
void live_cache_connect(void);
bool live_cache_is_connected(void);
// As NetHost.ask.
const uint8_t *live_cache_ask(const void *question, size_t *size);
