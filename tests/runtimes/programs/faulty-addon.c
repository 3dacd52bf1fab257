// A library that dies as it is loaded, in the way that the macro chooses.
#include <assert.h>

int *volatile nowhere = (int *)0x45;
void (*volatile missing_callback)(void);

static inline __attribute__((always_inline)) void store_total(int total) {
  *nowhere = total;
}

__attribute__((noinline)) void settle_order(int total) {
#if defined(ASSERT)
  assert(total < 0);
#elif defined(CALL_NULL)
  missing_callback();
#endif
  store_total(total);
}

__attribute__((constructor)) static void on_load(void) {
  settle_order(42);
  nowhere = 0;
}
