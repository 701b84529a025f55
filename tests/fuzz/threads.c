/* Several callers share the pool and the host's services at once, for ThreadSanitizer to watch. */
#include <pthread.h>
#include <stdio.h>

#include "host.h"
#include "pool.h"

enum { CALLERS = 6, ROUNDS = 1500, ITEMS = 200 };

typedef struct job {
    const opreg_call *call;
    int64_t *squares;
} job;

static void square(const void *context, int64_t begin, int64_t end) {
    const job *j = context;
    int64_t *own = opreg_task_scratch(j->call, end - begin, sizeof *own);
    for (int64_t i = begin; i < end; i++)
        own[i - begin] = i * i;
    for (int64_t i = begin; i < end; i++)
        j->squares[i] = own[i - begin];
    if (!opreg_scratch(j->call, 1, 1) || j->call->integers[0] % 7 == 0)
        opreg_fail(j->call, "as planned");
}

static int kernel(const opreg_call *call) {
    const job j = {call, opreg_scratch(call, ITEMS, sizeof(int64_t))};
    opreg_parallel_for(call, ITEMS, 1 << 20, square, &j);
    for (int64_t i = 0; i < ITEMS; i++)
        if (j.squares[i] != i * i)
            return OPREG_NO_MEMORY;
    return OPREG_OK;
}

static void *call_repeatedly(void *wrong) {
    for (int64_t round = 0; round < ROUNDS; round++) {
        opreg_pool_set_threads(2 + (int)(round % 3));
        const int expected = round % 7 ? OPREG_OK : OPREG_FAILED;
        *(int *)wrong += opreg_run(kernel, &(opreg_call){.integers = &round}, NULL) != expected;
    }
    return NULL;
}

int main(void) {
    pthread_t callers[CALLERS];
    int wrong[CALLERS] = {0}, total = 0;
    for (int i = 0; i < CALLERS; i++)
        pthread_create(&callers[i], NULL, call_repeatedly, &wrong[i]);
    for (int i = 0; i < CALLERS; i++)
        pthread_join(callers[i], NULL), total += wrong[i];
    printf("%d of %d calls went wrong\n", total, CALLERS * ROUNDS);
    return total != 0;
}
