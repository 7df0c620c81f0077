// The functions of libc that a model runs, and the ways of calling that it must follow.
#include <arpa/inet.h>
#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

struct pair {
    long first;
    double second;
    unsigned flag : 3;
    int sign : 5;
};

static int calls; // Promela's own, which keeps the functions that count here in Promela.
static unsigned char small[4] = {1, 200, 3};
static int negative[3] = {-1, -2147483647, 5};
static _Thread_local int own = 7;
static pthread_key_t key;
static pthread_once_t once = PTHREAD_ONCE_INIT;
static struct pair fixed = {-1, 0.5, 5, -3};

static void strings(void) {
    char text[40] = "one, two,,three";
    char *rest = NULL;
    for (char *word = strtok_r(text, ", ", &rest); word; word = strtok_r(NULL, ", ", &rest)) {
        printf("[%-6s|%.2s|%zu]", word, word, strlen(word));
    }
    printf("%td", rest - text);
    char *copy = strdup("a:b::c");
    rest = copy;
    for (char *word; (word = strsep(&rest, ":"));) {
        printf("<%s>", word);
    }
    copy = realloc(copy, 32);
    strncpy(copy, "Hello", 32);
    strncat(copy, " world, and more", 6);
    memmove(copy + 1, copy, 4);
    printf("%s %d %d %d", copy, strcmp(copy, "HH") > 0, strncasecmp(copy, "hhEL", 4),
           memcmp(copy, "HHe", 3));
    printf("%td %td %td %zu %zu", strchr(copy, 'l') - copy, strrchr(copy, 'l') - copy,
           strstr(copy, "wor") - copy, strspn(copy, "He"), strcspn(copy, " "));
    printf("%c %d %s", toupper(copy[2]), isdigit(copy[0]) != 0, strerror(ENOENT));
    free(copy);
}

static void numbers(void) {
    char *end = NULL;
    errno = 0;
    long huge = strtol("99999999999999999999z", &end, 10);
    printf("%ld %c %d %lu %g", huge, *end, errno == ERANGE, strtoul("ff", NULL, 16),
           strtod("2.5e1", NULL));
    printf("%m|%.4m|");
    struct in_addr everyone = {0};
    printf("%d", inet_aton("255.255.255.255", &everyone));
    printf("%x", everyone.s_addr);
    int day = 0;
    short hour = 0;
    double share = 0;
    char name[8];
    int used = 0;
    // NOLINTNEXTLINE(cert-err34-c): sscanf is what is tried.
    int count = sscanf("12 abc:7 0.25", "%d %7[a-z]:%hd%n %lf", &day, name, &hour, &used, &share);
    printf("%d %d %s %hd %d %5.3f %#x %+05d %hhu %*d%%", count, day, name, hour, used, share, 255,
           42, 300, -4, 1); // NOLINT(clang-diagnostic-format): the conversion narrows it.
    printf("%g %d %d", sqrt(share) + pow(2, hour), abs(-day), __builtin_popcount(day));
    time_t then = 1234567890;
    struct tm parts;
    char stamp[32];
    strftime(stamp, sizeof stamp, "%F %T", gmtime_r(&then, &parts));
    printf("%s", stamp);
}

static int compare(const void *left, const void *right) {
    return *(const int *)left - *(const int *)right;
}

static void sorting(int count) {
    int values[count];
    for (int i = 0; i < count; i++) {
        values[i] = i * 7 % count;
    }
    qsort(values, count, sizeof *values, compare);
    const int *found = bsearch(&(int){3}, values, count, sizeof *values, compare);
    printf("%d %d %td", values[0], values[count - 1], found - values);
    char *words[] = {"tool", "-vn3", "-o", "file", "rest", NULL};
    for (int letter; (letter = getopt(5, words, "vn:o:")) != -1;) {
        printf("%c %s", letter, letter == 'v' ? "" : optarg);
    }
    printf("%d", optind);
}

static void say(const char *format, ...) {
    char text[64];
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    printf("%s", text);
}

static long sum(int count, ...) {
    va_list values;
    va_start(values, count);
    long total = count > 2 ? sum(2, 10L, 20L) : 0;
    for (calls++; count--;) {
        total += va_arg(values, long);
    }
    va_end(values);
    return total;
}

static int is_odd(unsigned number);

static int is_even(unsigned number) {
    int before = calls++;
    return number == 0 ? 1 : is_odd(number - 1) + 2 * (calls - before);
}

static int is_odd(unsigned number) {
    int kept[2] = {(int)number, calls};
    return number == 0 ? 0 : is_even(number - 1) + kept[0] * kept[1];
}

static int swap_down(int left, int right, int depth) {
    calls++;
    return depth ? swap_down(right, left + depth, depth - 1) * 2 + left : right;
}

static struct pair flipped(struct pair pair) {
    calls++;
    return (struct pair){-pair.first, -pair.second, pair.flag + 5, pair.sign * 3};
}

static void calling(void) {
    say("%s %d %g", "list", -3, 1.5);
    printf("%ld", sum(3, 1L, -2L, 1L << 40));
    printf("%d", is_even(5));
    printf("%d", swap_down(1, 2, 4));
    struct pair pair = flipped(fixed);
    printf("%ld %g %d %d", pair.first, pair.second, pair.flag, pair.sign);
    void (*release)(void *) = free;
    release(malloc(1));
    for (int i = 0; i < 3; i++) {
        small[i] += (unsigned char)(100 * i);
        printf("%d %d %u", small[i], negative[i] / 3, (unsigned)negative[i] >> 4);
    }
}

static void destroy(void *value) {
    printf("%s", (const char *)value);
}

static void make_key(void) {
    pthread_key_create(&key, destroy);
}

static void leave(long result) {
    pthread_exit((void *)result);
}

static void *work(void *argument) {
    pthread_once(&once, make_key);
    pthread_setspecific(key, "gone");
    own += (int)(long)argument;
    leave(own + (1L << 33));
    return NULL;
}

int main(void) {
    strings();
    numbers();
    sorting(9);
    calling();
    for (long i = 1; i < 3; i++) {
        pthread_t thread;
        void *result = NULL;
        pthread_create(&thread, NULL, work, (void *)i);
        pthread_join(thread, &result);
        printf("%ld %d", (long)result, own);
    }
    return 0;
}
