// Keeps the leak checker's eyes off Graphviz.
#pragma once

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
// Graphviz and the font libraries below it keep memory for the life of the process.
#define IGNORE_LEAKS_FROM_HERE() __lsan_disable()
#define WATCH_LEAKS_AGAIN() __lsan_enable()
#else
#define IGNORE_LEAKS_FROM_HERE()
#define WATCH_LEAKS_AGAIN()
#endif
