// GLib: a lock guards, a join orders, and what has neither races.
typedef union {
    void *pointer;
} GMutex;
typedef struct GThread GThread;

void g_mutex_init(GMutex *mutex);
void g_mutex_lock(GMutex *mutex);
void g_mutex_unlock(GMutex *mutex);
GThread *g_thread_new(const char *name, void *(*function)(void *), void *data);
void *g_thread_join(GThread *thread);

static GMutex lock;
static int guarded, joined, bare;

static void *worker(void *arg) {
    g_mutex_lock(&lock);
    guarded++;
    g_mutex_unlock(&lock);
    joined++;
    bare++; // expect: data-race
    return arg;
}

int main(void) {
    g_mutex_init(&lock);
    GThread *thread = g_thread_new("worker", worker, 0);
    g_mutex_lock(&lock);
    guarded++;
    g_mutex_unlock(&lock);
    bare++; // expect: data-race
    g_thread_join(thread);
    return joined;
}
