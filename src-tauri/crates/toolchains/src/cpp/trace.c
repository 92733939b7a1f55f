/* Loaded into a test program by LD_PRELOAD. It writes the stack of the last exception or fatal
 * signal to the file $DARNER_TRACE: a line with its name, then an offset and a file on each line. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <execinfo.h>
#include <fcntl.h>
#include <link.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_FRAMES = 64 };

static const char *destination;
static char program[4096];
static char stack[1 << 17];

/* The frame after `trampoline` is the failing instruction. All others are return addresses. */
static void record(const char *name, void *trampoline) {
    void *frames[MOST_FRAMES];
    int count = backtrace(frames, MOST_FRAMES);
    int file = destination ? open(destination, O_WRONLY | O_CREAT | O_TRUNC, 0644) : -1;
    if (file < 0) return;
    dprintf(file, "%s\n", name);
    for (int at = 1; at < count; at++) {
        Dl_info found;
        struct link_map *map;
        if (!dladdr1(frames[at], &found, (void **)&map, RTLD_DL_LINKMAP)) continue;
        size_t offset = (size_t)frames[at] - map->l_addr - (frames[at - 1] != trampoline);
        dprintf(file, "%zx %s\n", offset, *map->l_name ? map->l_name : program);
    }
    close(file);
}

static void on_signal(int number) {
    const char *name = number == SIGSEGV ? "SIGSEGV" : number == SIGFPE ? "SIGFPE"
                     : number == SIGBUS ? "SIGBUS" : number == SIGILL ? "SIGILL" : "SIGABRT";
    record(name, __builtin_return_address(0));
    raise(number);
}

void __cxa_throw(void *exception, void *type, void (*destroy)(void *)) {
    void (*next)(void *, void *, void (*)(void *)) = dlsym(RTLD_NEXT, "__cxa_throw");
    char *(*demangle)(const char *, char *, size_t *, int *) = dlsym(RTLD_NEXT, "__cxa_demangle");
    const char *name = ((const char **)type)[1];
    /* Catch2 throws to leave a test that has failed already. */
    if (!strstr(name, "5Catch")) {
        char *plain = demangle ? demangle(name, NULL, NULL, NULL) : NULL;
        record(plain ? plain : "exception", NULL);
        free(plain);
    }
    next(exception, type, destroy);
    abort();
}

__attribute__((constructor)) static void start(void) {
    static const int fatal[] = {SIGSEGV, SIGFPE, SIGBUS, SIGILL, SIGABRT};
    stack_t own = {.ss_sp = stack, .ss_size = sizeof stack};
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_ONSTACK | SA_RESETHAND};
    void *frame;
    destination = getenv("DARNER_TRACE");
    if (readlink("/proc/self/exe", program, sizeof program - 1) < 0) return;
    /* The first call loads a library, which a signal handler must not do. */
    backtrace(&frame, 1);
    sigaltstack(&own, NULL);
    for (size_t at = 0; at < sizeof fatal / sizeof *fatal; at++) sigaction(fatal[at], &action, NULL);
}
