#include "network.h"

#include "inner.h"
#include "store.h"
#include "table.h"

enum {
    COMPARED_SIZE = 64,
    SPACE_OF_A_KEY = 64,
};

static NetState state;
static size_t loaded_size;
static Table kept;
static Table calls = {.fixed_size = sizeof(ModelCall)};
static int noted_site;

static Kept keep(const void *bytes, size_t size) {
    return size ? table_number(&kept, bytes, size) : 0;
}

static const void *bytes_of(Kept number, size_t *size) {
    *size = table_size(&kept, number);
    return table_bytes(&kept, number);
}

static const void *view(int64_t address, size_t size, bool is_payload) {
    return is_payload ? read_bytes(address, size)
                      : object_access(address, size, MODE_READ, -library_call.site);
}

static void put(int64_t address, const void *bytes, size_t size, bool is_payload) {
    if (is_payload) {
        write_bytes(address, bytes, size);
    } else if (size) {
        memcpy(object_access(address, size, MODE_WRITE, -library_call.site), bytes, size);
        object_received(address, size);
    }
}

// A key is checked as an address would be, so calls that don't commute become steps.
static void touch(uint32_t key, NetTouch how) {
    static const int modes[] = {[TOUCH_READ] = MODE_READ,
                                [TOUCH_WRITE] = MODE_WRITE,
                                [TOUCH_ADD] = MODE_WRITE | MODE_ATOMIC};
    sharing_note_hidden((Word)(key + 1) * SPACE_OF_A_KEY, modes[how], noted_site);
}

static const NetHost host = {keep, bytes_of, view, put, cache_ask, touch};

static Net *net_for(int site) {
    static Net net = {&state, &host};
    net.settings = model_net_settings;
    noted_site = site;
    return &net;
}

static size_t used_size(void) {
    return offsetof(NetState, sockets) + state.socket_count * sizeof(Socket);
}

Net *model_net_load(int site) {
    const uint8_t *stored = store_bytes(REGION_LIBRARY) + LIBRARY_NETWORK;
    size_t stale_size = used_size();
    state.socket_count = stored[offsetof(NetState, socket_count)];
    loaded_size = used_size();
    memcpy(&state, stored, loaded_size > stale_size ? loaded_size : stale_size);
    return net_for(site);
}

void model_net_store(void) {
    const uint8_t *stored = store_bytes(REGION_LIBRARY) + LIBRARY_NETWORK;
    size_t size = loaded_size > used_size() ? loaded_size : used_size();
    for (size_t at = 0; at < size; at += COMPARED_SIZE) {
        const uint8_t *bytes = (const uint8_t *)&state + at;
        size_t part = size - at < COMPARED_SIZE ? size - at : COMPARED_SIZE;
        if (memcmp(stored + at, bytes, part) != 0) {
            memcpy(store_change(REGION_LIBRARY, LIBRARY_NETWORK + at, part), bytes, part);
        }
    }
}

int model_call_keep(const ModelCall *call) {
    return (int)table_number(&calls, call, sizeof *call);
}

ModelCall model_call_of(int number) {
    return *(const ModelCall *)table_bytes(&calls, (uint32_t)number);
}

int model_net_prepare(int function, const Word *arguments, int count, int site) {
    Word all[6] = {0};
    memcpy(all, arguments, sizeof *all * (size_t)(count < 6 ? count : 6));
    library_call = (LibraryCall){site, count};
    return model_call_keep(&(ModelCall){
        net_prepare(net_for(site), (NetFunction)function, (unsigned)model_actor.process, all),
        site});
}

Word model_net_finish(int number) {
    if (!number) {
        return 0;
    }
    ModelCall done = model_call_of(number);
    library_call = (LibraryCall){(int)done.site};
    if (done.call.error) {
        model_set_errno(done.call.error);
    }
    return net_finish(net_for(library_call.site), &done.call);
}
