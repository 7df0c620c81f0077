// Compilers make atomic_init an atomic store. C makes it a plain one, which can race, and which a
// schedule does not count as a synchronisation operation.
#pragma GCC system_header
#include_next <stdatomic.h>

#if defined(atomic_init) && !defined(__cplusplus) && !defined(__clang__)
#undef atomic_init
#define atomic_init(object, value)                                         \
    __extension__({                                                        \
        __auto_type heddle_object_ = (object);                             \
        *(__typeof__((void)0, *heddle_object_) *)heddle_object_ = (value); \
        (void)0;                                                           \
    })
#endif
