// What a verifier needs before SPIN's pan.c. The search reports to heddle, and can be stopped at a
// count of states, through the one call that pan.c makes every FREQ states: that of fflush.
#pragma once

#include <arpa/inet.h>
#include <ctype.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <time.h>

#include "libc.h"

static int look_at_search(FILE *stream);
static int print_event(const char *format, va_list values);
static void run_segment(Segment *segment);
static void rehearse_segment(Segment *segment, int site);
static int most_megabytes(void);

#ifdef USES_NETWORK
static Segment look_at_own_call, count_ways, apply_way, settle_own_process, end_own_process,
    leave_own_process, note_success, judge_standstill;
#endif

#define main pan_main
#define fflush look_at_search
#define vprintf print_event
#define FREQ 1000
// Breadth-first search can go a whole level without that call, so each allocation is checked too.
#define MEMLIM most_megabytes()
