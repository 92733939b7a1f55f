/* Included in every source file of the build for coverage, since a program that crashes would write
 * no counts. It includes no header, since a file may have to define macros before its first. */
#if defined(__linux__) && !defined(__ASSEMBLER__) && !defined(DARNER_COUNTS)
#define DARNER_COUNTS
typedef void (*darner_handler)(int);
extern darner_handler darner_signal(int, darner_handler) __asm__("signal");
extern int darner_raise(int) __asm__("raise");
extern void darner_dump(void) __asm__("__gcov_dump");
static darner_handler darner_earlier[12];

__attribute__((no_profile_instrument_function)) static void darner_on_signal(int number) {
    darner_dump();
    darner_signal(number, darner_earlier[number]);
    darner_raise(number);
}

/* SIGABRT, SIGFPE and SIGSEGV. */
__attribute__((constructor, no_profile_instrument_function)) static void darner_start(void) {
    darner_earlier[6] = darner_signal(6, darner_on_signal);
    darner_earlier[8] = darner_signal(8, darner_on_signal);
    darner_earlier[11] = darner_signal(11, darner_on_signal);
}
#endif
