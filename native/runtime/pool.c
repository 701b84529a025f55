#define _GNU_SOURCE

#include "pool.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

#include "float_mode.h"

enum {
    THREAD_BYTES = 128 * 1024, /* less work than this does not repay another thread */
    CHUNK_BYTES = 32 * 1024,
    CHUNKS_PER_THREAD = 16,
    SPIN_NANOSECONDS = 100 * 1000, /* long enough to bridge the Python between two calls */
    SIGNAL_STACK_BYTES = 64 * 1024,
};

typedef struct job {
    opreg_task *task;
    const void *context;
    int64_t count;
    int threads;
    int chunks_per_thread;
    float_mode mode;
} job;

static atomic_int thread_limit = 1;
static atomic_bool split_everything;
static _Thread_local bool stays_alone;

static struct pool {
    atomic_bool in_use;
    int workers; /* guarded by in_use */

    _Atomic(const job *) current;
    atomic_uint generation; /* counts the jobs that were posted */
    atomic_int visitors;    /* workers that may be looking at `current` */
    atomic_int sleepers;
    pthread_mutex_t lock;
    pthread_cond_t posted;

    /* Each thread starts on its own run of chunks, which keeps its pages and cache lines to itself,
     * and then helps with the others'. A worker that wakes late therefore delays nobody. */
    struct {
        _Alignas(64) atomic_int taken;
    } runs[OPREG_MAX_THREADS];
} pool = {.lock = PTHREAD_MUTEX_INITIALIZER, .posted = PTHREAD_COND_INITIALIZER};

static int64_t min(int64_t a, int64_t b) { return a < b ? a : b; }

static void relax(void) {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

static int64_t nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

static int64_t chunk_start(const job *j, int64_t chunk) {
    int64_t chunks = (int64_t)j->threads * j->chunks_per_thread;
    return j->count / chunks * chunk + min(chunk, j->count % chunks);
}

static void take_chunks(const job *j, int thread) {
    for (int i = 0; i < j->threads; i++) {
        int run = (thread + i) % j->threads;
        for (int n; (n = atomic_fetch_add(&pool.runs[run].taken, 1)) < j->chunks_per_thread;) {
            int64_t chunk = (int64_t)run * j->chunks_per_thread + n;
            j->task(j->context, chunk_start(j, chunk), chunk_start(j, chunk + 1));
        }
    }
}

static void wait_for_job(unsigned seen, bool spin) {
    int64_t deadline = nanoseconds() + SPIN_NANOSECONDS;
    while (spin && nanoseconds() < deadline) {
        if (atomic_load(&pool.generation) != seen)
            return;
        relax();
    }
    pthread_mutex_lock(&pool.lock);
    atomic_fetch_add(&pool.sleepers, 1);
    while (atomic_load(&pool.generation) == seen)
        pthread_cond_wait(&pool.posted, &pool.lock);
    atomic_fetch_sub(&pool.sleepers, 1);
    pthread_mutex_unlock(&pool.lock);
}

static void *work(void *number) {
    int thread = (int)(intptr_t)number;
    char signal_stack[SIGNAL_STACK_BYTES]; /* for a handler to report that the stack overflowed */
    sigaltstack(&(stack_t){.ss_sp = signal_stack, .ss_size = sizeof signal_stack}, NULL);
    for (;;) {
        unsigned seen = atomic_load(&pool.generation);
        atomic_fetch_add(&pool.visitors, 1);
        const job *j = atomic_load(&pool.current);
        if (j && thread < j->threads) {
            swap_float_mode(j->mode);
            take_chunks(j, thread);
        }
        atomic_fetch_sub(&pool.visitors, 1);
        wait_for_job(seen, thread < atomic_load(&thread_limit));
    }
    return NULL;
}

/* A forked child has none of the workers, and may have been forked in the middle of a job. */
static void forget_workers(void) {
    pool = (struct pool){.lock = PTHREAD_MUTEX_INITIALIZER, .posted = PTHREAD_COND_INITIALIZER};
}

__attribute__((constructor)) static void watch_forks(void) {
    pthread_atfork(NULL, NULL, forget_workers);
}

/* A new thread has the CPUs of the one that started it, which may be pinned. */
static void give_process_cpus(pthread_t worker) {
#ifdef __linux__
    cpu_set_t cpus;
    if (!sched_getaffinity(getpid(), sizeof cpus, &cpus))
        pthread_setaffinity_np(worker, sizeof cpus, &cpus);
#else
    (void)worker;
#endif
}

/* Signals are for Python's threads. But a blocked fault kills the process before any handler. */
static sigset_t all_but_faults(void) {
    const int faults[] = {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGSYS, SIGTRAP};
    sigset_t signals;
    sigfillset(&signals);
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
        sigdelset(&signals, faults[i]);
    return signals;
}

/* If the system refuses a thread, those that exist take over its chunks. */
static void start_workers(int wanted) {
    sigset_t blocked = all_but_faults(), before;
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    for (pthread_t worker; pool.workers < wanted; pool.workers++) {
        if (pthread_create(&worker, NULL, work, (void *)(intptr_t)(pool.workers + 1)))
            break;
        give_process_cpus(worker);
        pthread_detach(worker);
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static void share(const job *j) {
    for (int run = 0; run < j->threads; run++)
        atomic_store(&pool.runs[run].taken, 0);
    atomic_store(&pool.current, j);
    atomic_fetch_add(&pool.generation, 1);
    if (pool.workers < j->threads - 1)
        start_workers(j->threads - 1);
    if (atomic_load(&pool.sleepers)) {
        pthread_mutex_lock(&pool.lock);
        pthread_mutex_unlock(&pool.lock);
        pthread_cond_broadcast(&pool.posted);
    }
    take_chunks(j, 0);
    atomic_store(&pool.current, NULL);
    for (int spins = 0; atomic_load(&pool.visitors);) {
        if (spins < 1000)
            spins++, relax();
        else
            sched_yield();
    }
}

void opreg_pool_run(int64_t count, int64_t cost, opreg_task *task, const void *context) {
    int64_t bytes;
    if (count <= 0)
        return;
    if (__builtin_mul_overflow(count, cost, &bytes) || atomic_load(&split_everything))
        bytes = INT64_MAX;
    int threads = (int)min(min(count, bytes / THREAD_BYTES), opreg_pool_threads());
    if (threads < 2 || atomic_exchange(&pool.in_use, true)) {
        task(context, 0, count);
        return;
    }
    int64_t chunks = min(min(count, bytes / CHUNK_BYTES) / threads, CHUNKS_PER_THREAD);
    share(&(job){task, context, count, threads, (int)chunks, get_float_mode()});
    atomic_store(&pool.in_use, false);
}

void opreg_pool_set_threads(int count) { atomic_store(&thread_limit, count); }

int opreg_pool_threads(void) { return stays_alone ? 1 : atomic_load(&thread_limit); }

void opreg_pool_stay_alone(bool on) { stays_alone = on; }

void opreg_pool_split_everything(bool on) { atomic_store(&split_everything, on); }
