// What curl prints of GitHub's reply, and the address that it redirects to.
#include <string.h>

#include "jobs/upload/advice.h"
#include "tests/fuzz/fuzz.h"

void fuzz_reply(Arena *arena, FileContents input) {
    Reply reply = reply_read(arena, input.data);
    const char *complaint = reply_complaint(arena, &reply);
    fuzz_require(!strpbrk(complaint, "\r\n"), "a complaint has several lines");
    advice_for(reply.status, complaint);
    reply_string(arena, &reply, "id");
    const char *address = reply_header(&reply, "Location");
    Url url;
    if (address && url_parse(arena, address, &url, &(Error){0})) {
        fuzz_require(!strpbrk(url.origin, "@ \\?#"), "an address could name another host");
    }
}
