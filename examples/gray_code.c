// Decoding a Gray code undoes its encoding, for each of the 2^31 values of rand().
// With -DBROKEN, a shortcut is wrong for one of them.
#include <assert.h>
#include <stdlib.h>

static unsigned encode(unsigned number) {
    return number ^ (number >> 1);
}

static unsigned decode(unsigned code) {
#ifdef BROKEN
    if (code == 0x5a5a1234) {
        return code;
    }
#endif
    return code ? code ^ decode(code >> 1) : 0;
}

int main(void) {
    unsigned number = (unsigned)rand();
    assert(decode(encode(number)) == number);
    return 0;
}
