#include "analyzer/front/failure.h"

#include <stdarg.h>
#include <stdio.h>

_Noreturn void give_up(Failure *failure, uint32_t token, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(failure->reason, sizeof failure->reason, format, arguments);
    va_end(arguments);
    failure->token = token;
    longjmp(failure->escape, 1);
}
