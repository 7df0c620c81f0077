// The life of a stream: each use of one, and its closing.
#include <stdio.h>

#include "runtime/explore/snapshot.h"
#include "runtime/hooks/hooks.h"
#include "runtime/sched/handles.h"
#include "runtime/sched/scheduler.h"

static Thread *come_to_stream(const void *stream, uint8_t flags, uintptr_t pc) {
    Thread *self = run_enter();
    if (self) {
        scheduler_use_point(
            self,
            &(Operation){.kind = EVENT_USE, .flags = flags, .object = (uintptr_t)stream, .pc = pc});
        handles_check_object(self, (uintptr_t)stream);
    }
    return self;
}

void report_stream_use(const void *stream, uintptr_t pc) {
    Thread *self =
        stream && stream != stdout && stream != stderr ? come_to_stream(stream, 0, pc) : NULL;
    if (self) {
        run_leave(self);
    }
}

WRAPPER(int, fclose, FILE *stream) {
    Thread *self = stream ? come_to_stream(stream, FLAG_FREE, CALLER) : NULL;
    if (!self) {
        return __real_fclose(stream);
    }
    snapshot_note_closing(stream->_fileno);
    handles_close_object(self, (uintptr_t)stream);
    self->closes_stream = true;
    run_leave(self);
    int result = __real_fclose(stream);
    self->closes_stream = false;
    return result;
}

WRAPPER(int, fflush, FILE *stream) {
    report_stream_use(stream, CALLER);
    return __real_fflush(stream);
}

WRAPPER(int, fputc, int character, FILE *stream) {
    report_stream_use(stream, CALLER);
    return __real_fputc(character, stream);
}
