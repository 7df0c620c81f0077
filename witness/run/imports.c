#include "witness/run/imports.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <gelf.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"

// Patterns, as for file names.
static const char harmless_libraries[] =
    "libc.so.* libm.so.* libpthread.so.* libdl.so.* libgcc_s.so.* libatomic.so.* ld-*";

static const char harmless_symbols[] =
    // Computation.
    "str* mem* stp* wcs* bzero bcopy bcmp explicit_bzero index rindex ato[fil] atoll "
    "is* to[lu]* __ctype_* abs labs llabs div ldiv qsort qsort_r bsearch ffs* hton? ntoh? "
    "inet_* *rand* getopt* opt* basename dirname __xpg_* gai_strerror "
    "sqrt* cbrt* pow pow[fl] exp* log log[12f]* sin* cos* tan* a[sc][io][ns]* atan* floor* "
    "ceil* *round* trunc truncf fabs* fmod* fm[ai][xn]* hypot* "
    // Memory, and formats.
    "malloc* calloc reallocarray aligned_alloc posix_memalign mallopt *printf* *sscanf puts "
    "putc* fputs fputc fwrite fflush* fread fgets getchar getline perror setvbuf setbuf std* "
    // Threads.
    "pthread_attr_* pthread_mutex* pthread_cond* pthread_rwlock* pthread_spin_* "
    "pthread_barrier* pthread_key_* pthread_?etspecific pthread_self pthread_equal "
    "pthread_detach pthread_exit pthread_setcancelstate pthread_testcancel pthread_atfork "
    "pthread_getattr_np pthread_sigmask __pthread_* __register_atfork sem_init sem_destroy "
    "mtx_* cnd_* tss_* thrd_* sig*set sigismember "
    // What only asks.
    "get[pu]id gettid getppid getenv secure_getenv *environ sysconf getrlimit get_nprocs "
    "*time *time_r clock sched_getcpu __errno_location "
    // Starting, ending and unwinding.
    "__libc_start_main __cxa_* __gmon_start__ _ITM_* _Unwind_* __gcc_* __stack_chk_* __atomic_* "
    "*setjmp *longjmp* raise abort _exit atexit heddle_process_* _Zd[al]Pv* "
    // The runtime's own. The last of them spoil a snapshot when the program calls them.
    "dl_iterate_phdr dladdr dlsym dlvsym realpath posix_fallocate backtrace sbrk ?etcontext "
    "makecontext swapcontext getgr* getpw* gethostbyname getprotobyname ttyname "
    "system popen posix_spawn* timer_create timerfd_create fclose";

// They leave only a descriptor in the process, and one on which only hooked calls can block.
static const char file_users[] =
    "open open64 openat* creat creat64 fopen* tmpfile* mkstemp* stat* fstat* lstat* access unlink "
    "remove rename mkdir rmdir lseek* pread* pwrite* fsync fdatasync ftruncate* fileno fseek* "
    "ftell* rewind feof ferror clearerr fgetc getc ungetc *fscanf eventfd epoll_create* "
    "epoll_ctl pipe pipe2 socketpair fcntl*";

static const char file_writers[] =
    "open open64 openat* creat* fopen* freopen* unlink* remove rename* "
    "mkdir* shm_open sem_open";

static const char unmodelled_descriptors[] =
    "open open64 openat* creat* fdopen fileno mkstemp* fork "
    "signalfd inotify_* memfd_create shm_open sendfile* splice";

static bool matches_any(const char *name, const char *patterns) {
    for (const char *next = patterns; *next; next += *next == ' ') {
        char pattern[64] = {0};
        size_t length = strcspn(next, " ");
        memcpy(pattern, next, length);
        if (fnmatch(pattern, name, 0) == 0) {
            return true;
        }
        next += length;
    }
    return false;
}

static void read_section(Arena *arena, Elf *file, Elf_Scn *section, Imports *imports) {
    GElf_Shdr header;
    Elf_Data *data = gelf_getshdr(section, &header) ? elf_getdata(section, NULL) : NULL;
    GElf_Sym symbol;
    GElf_Dyn entry;
    for (int i = 1; data && header.sh_type == SHT_DYNSYM && gelf_getsym(data, i, &symbol); i++) {
        const char *name = elf_strptr(file, header.sh_link, symbol.st_name);
        if (name && symbol.st_shndx == SHN_UNDEF) {
            vec_push(arena, &imports->symbols, arena_strdup(arena, name));
        }
        imports->has_runtime |= symbol.st_shndx != SHN_UNDEF && same_string(name, "__tsan_init");
    }
    for (int i = 0; data && header.sh_type == SHT_DYNAMIC && gelf_getdyn(data, i, &entry); i++) {
        const char *name =
            entry.d_tag == DT_NEEDED ? elf_strptr(file, header.sh_link, entry.d_un.d_val) : NULL;
        if (name) {
            vec_push(arena, &imports->libraries, arena_strdup(arena, name));
        }
    }
}

Imports imports_read(Arena *arena, const char *path) {
    Imports imports = {0};
    int descriptor = path ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
    if (descriptor < 0) {
        return imports;
    }
    elf_version(EV_CURRENT);
    Elf *file = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
    for (Elf_Scn *section = NULL; file && (section = elf_nextscn(file, section));) {
        read_section(arena, file, section, &imports);
    }
    elf_end(file);
    close(descriptor);
    return imports;
}

static uint32_t count_matches(const StringVec *names, const char *patterns) {
    uint32_t count = 0;
    vec_each(name, names) {
        count += matches_any(*name, patterns);
    }
    return count;
}

bool imports_are_self_contained(const Imports *imports) {
    vec_each(name, &imports->symbols) {
        if (!matches_any(*name, harmless_symbols) && !matches_any(*name, file_users)) {
            return false;
        }
    }
    return imports->has_runtime &&
           count_matches(&imports->libraries, harmless_libraries) == imports->libraries.count;
}

bool imports_may_write_files(const Imports *imports) {
    return count_matches(&imports->symbols, file_writers) > 0;
}

bool imports_suit_modelled_network(const Imports *imports) {
    return count_matches(&imports->symbols, "socket socketpair") &&
           !count_matches(&imports->symbols, unmodelled_descriptors) &&
           count_matches(&imports->libraries, harmless_libraries) == imports->libraries.count;
}
