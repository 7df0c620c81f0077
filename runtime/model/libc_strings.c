// string.h, and the calling of libc's functions.
#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "inner.h"
#include "libc.h"

enum {
    ERROR_TEXT_SIZE = 64,
    ERROR_NUMBERS = 256,
};

LibraryCall library_call;

Word model_call(LibraryFunction *function, const Word *arguments, int count, int site) {
    library_call = (LibraryCall){site, count};
    return function(arguments);
}

const void *read_bytes(Word address, size_t size) {
    if (!size) {
        return "";
    }
    const void *bytes = object_access(address, size, MODE_READ, library_call.site);
    tell(DID_READ, library_call.site, INT32_MIN);
    return bytes;
}

static void *bytes_to_write(Word address, size_t size) {
    void *bytes = object_access(address, size, MODE_WRITE, library_call.site);
    tell(DID_WRITE, library_call.site, INT32_MIN);
    return bytes;
}

void write_bytes(Word address, const void *bytes, size_t size) {
    if (size) {
        memmove(bytes_to_write(address, size), bytes, size);
        object_received(address, size);
    }
}

const char *read_text(Word address, size_t limit, size_t *length) {
    size_t rest = 0;
    const char *text = limit ? object_rest(address, &rest, library_call.site) : "";
    *length = strnlen(text, rest < limit ? rest : limit);
    return read_bytes(address, *length + (*length < limit));
}

static const char *whole_text(Word address) {
    size_t length = 0;
    return read_text(address, SIZE_MAX, &length);
}

static Word found_in(Word address, const char *bytes, const char *found) {
    return found ? address + (found - bytes) : 0;
}

Word libc_memmove(const Word *argument) {
    write_bytes(argument[0], read_bytes(argument[1], (size_t)argument[2]), (size_t)argument[2]);
    return argument[0];
}

Word libc_memcpy(const Word *argument) {
    return libc_memmove(argument);
}

Word libc_mempcpy(const Word *argument) {
    return libc_memmove(argument) + argument[2];
}

Word libc_memset(const Word *argument) {
    size_t size = (size_t)argument[2];
    if (size) {
        memset(bytes_to_write(argument[0], size), (int)argument[1], size);
    }
    return argument[0];
}

Word libc_bzero(const Word *argument) {
    return libc_memset((Word[]){argument[0], 0, argument[1]});
}

Word libc_explicit_bzero(const Word *argument) {
    return libc_bzero(argument);
}

Word libc_memcmp(const Word *argument) {
    size_t size = (size_t)argument[2];
    const void *left = read_bytes(argument[0], size);
    return memcmp(left, read_bytes(argument[1], size), size);
}

Word libc_memchr(const Word *argument) {
    size_t size = (size_t)argument[2];
    size_t rest = 0;
    const char *bytes = size ? object_rest(argument[0], &rest, library_call.site) : "";
    const char *found = memchr(bytes, (int)argument[1], rest < size ? rest : size);
    read_bytes(argument[0], found ? (size_t)(found - bytes) + 1 : size);
    return found_in(argument[0], bytes, found);
}

Word libc_strnlen(const Word *argument) {
    size_t length = 0;
    read_text(argument[0], (size_t)argument[1], &length);
    return (Word)length;
}

Word libc_strlen(const Word *argument) {
    return libc_strnlen((Word[]){argument[0], -1});
}

Word libc_stpcpy(const Word *argument) {
    size_t length = 0;
    const char *text = read_text(argument[1], SIZE_MAX, &length);
    write_bytes(argument[0], text, length + 1);
    return argument[0] + (Word)length;
}

Word libc_strcpy(const Word *argument) {
    libc_stpcpy(argument);
    return argument[0];
}

Word libc_strncpy(const Word *argument) {
    size_t size = (size_t)argument[2];
    size_t length = 0;
    const char *text = read_text(argument[1], size, &length);
    if (size) {
        char *copy = memmove(bytes_to_write(argument[0], size), text, length);
        memset(copy + length, 0, size - length);
    }
    return argument[0];
}

Word libc_strncat(const Word *argument) {
    Word end = argument[0] + libc_strlen(argument);
    size_t length = 0;
    const char *text = read_text(argument[1], (size_t)argument[2], &length);
    char *copy = memmove(bytes_to_write(end, length + 1), text, length);
    copy[length] = '\0';
    return argument[0];
}

Word libc_strcat(const Word *argument) {
    return libc_strncat((Word[]){argument[0], argument[1], -1});
}

// A comparison reads no further than the first difference.
static Word compare(const Word *argument, size_t limit, bool ignores_case) {
    size_t rests[2] = {0};
    const char *left = limit ? object_rest(argument[0], &rests[0], library_call.site) : "";
    const char *right = limit ? object_rest(argument[1], &rests[1], library_call.site) : "";
    size_t read = 0;
    int difference = 0;
    for (bool goes_on = true; goes_on && read < limit; read++) {
        goes_on = read < rests[0] && read < rests[1];
        int one = goes_on ? (unsigned char)left[read] : 0;
        int other = goes_on ? (unsigned char)right[read] : 0;
        difference = ignores_case ? tolower(one) - tolower(other) : one - other;
        goes_on = one && !difference;
    }
    read_bytes(argument[0], read);
    read_bytes(argument[1], read);
    return difference;
}

Word libc_strcmp(const Word *argument) {
    return compare(argument, SIZE_MAX, false);
}

Word libc_strncmp(const Word *argument) {
    return compare(argument, (size_t)argument[2], false);
}

Word libc_strcasecmp(const Word *argument) {
    return compare(argument, SIZE_MAX, true);
}

Word libc_strncasecmp(const Word *argument) {
    return compare(argument, (size_t)argument[2], true);
}

Word libc_strchr(const Word *argument) {
    const char *text = whole_text(argument[0]);
    return found_in(argument[0], text, strchr(text, (int)argument[1]));
}

Word libc_strrchr(const Word *argument) {
    const char *text = whole_text(argument[0]);
    return found_in(argument[0], text, strrchr(text, (int)argument[1]));
}

Word libc_strstr(const Word *argument) {
    const char *text = whole_text(argument[0]);
    return found_in(argument[0], text, strstr(text, whole_text(argument[1])));
}

Word libc_strpbrk(const Word *argument) {
    const char *text = whole_text(argument[0]);
    return found_in(argument[0], text, strpbrk(text, whole_text(argument[1])));
}

Word libc_strspn(const Word *argument) {
    const char *text = whole_text(argument[0]);
    return (Word)strspn(text, whole_text(argument[1]));
}

Word libc_strcspn(const Word *argument) {
    const char *text = whole_text(argument[0]);
    return (Word)strcspn(text, whole_text(argument[1]));
}

// Ends the token at the next separator, and returns what follows it; 0 if there is none.
static Word cut_token(Word token, Word separators) {
    Word end = libc_strpbrk((Word[]){token, separators});
    if (end) {
        write_bytes(end, "", 1);
    }
    return end ? end + 1 : 0;
}

Word libc_strsep(const Word *argument) {
    Word token = model_load(argument[0], sizeof(Word), -library_call.site);
    if (token) {
        model_store(argument[0], sizeof(Word), cut_token(token, argument[1]), -library_call.site);
    }
    return token;
}

// After the last token, what is left is the empty end of the string.
Word libc_strtok_r(const Word *argument) {
    Word token =
        argument[0] ? argument[0] : model_load(argument[2], sizeof(Word), -library_call.site);
    token += libc_strspn((Word[]){token, argument[1]});
    Word length = libc_strlen(&token);
    Word rest = cut_token(token, argument[1]);
    model_store(argument[2], sizeof(Word), rest ? rest : token + length, -library_call.site);
    return length ? token : 0;
}

Word libc_strtok(const Word *argument) {
    return libc_strtok_r(
        (Word[]){argument[0], argument[1], object_of_library(LIBRARY_TOKEN, sizeof(Word))});
}

Word libc_strerror(const Word *argument) {
    size_t number = (size_t)argument[0] % ERROR_NUMBERS;
    Word address =
        POINTER(REGION_LIBRARY, LIBRARY_ERROR_TEXTS + number * (OBJECT_HEADER + ERROR_TEXT_SIZE));
    char text[ERROR_TEXT_SIZE] = {0};
    snprintf(text, sizeof text, "%s", strerror((int)number));
    model_declare(address, sizeof text, OBJECT_CONSTANT);
    model_fill(address, text, sizeof text);
    return address;
}

Word libc_strerror_r(const Word *argument) {
    return libc_strerror(argument);
}

Word libc___xpg_strerror_r(const Word *argument) {
    if (argument[2]) {
        write_bytes(argument[1], "", 1);
        libc_strncat((Word[]){argument[1], libc_strerror(argument), argument[2] - 1});
    }
    return 0;
}
