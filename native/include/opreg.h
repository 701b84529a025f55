/* The boundary between opreg and a kernel. docs/kernels.md is the guide.
 *
 * The caller owns all memory, and none of it outlives the call. A kernel returns a status: it never
 * prints, aborts or keeps a pointer. It runs without the GIL, and may be running in several threads
 * at once. Within one ABI version, structs only ever gain members at the end of opreg_call and
 * opreg_host. */
#ifndef OPREG_H
#define OPREG_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define OPREG_ABI_VERSION 1
#define OPREG_MAX_RANK 8

enum opreg_status { OPREG_OK = 0, OPREG_FAILED = 1, OPREG_NO_MEMORY = 2 };

/* ND4J's codes. They are macros so that `#if OPREG_ELEM == OPREG_FLOAT32` works. */
#define OPREG_BOOL 1
#define OPREG_FLOAT16 3
#define OPREG_FLOAT32 5
#define OPREG_FLOAT64 6
#define OPREG_INT8 7
#define OPREG_INT16 8
#define OPREG_INT32 9
#define OPREG_INT64 10
#define OPREG_UINT8 11
#define OPREG_UINT16 12
#define OPREG_UINT32 13
#define OPREG_UINT64 14
#define OPREG_BFLOAT16 17 /* for `by_width` and `converts = "all"`; any other gets float */

/* DLPack's code. */
enum opreg_device { OPREG_CPU = 1 };

/* Each level includes those before it. On aarch64 the baseline has NEON. */
enum opreg_isa { OPREG_ISA_BASELINE = 0, OPREG_ISA_AVX2 = 1, OPREG_ISA_AVX512 = 2 };

/* Data is aligned and native-endian. An output is row-major and overlaps no input, except that it
 * may be the very input that the spec's `in_place` names. An optional tensor left out has no data.
 */
typedef struct opreg_tensor {
    void *data;             /* the element at index (0, ..., 0), or NULL */
    const int64_t *shape;   /* rank sizes */
    const int64_t *strides; /* rank steps, in elements; zero or negative only if `strided` */
    int64_t size;           /* the number of elements */
    int32_t rank;
    int32_t dtype;
    int32_t device;
    int32_t device_index;
} opreg_tensor;

/* A variadic input, or an output with a count. */
typedef struct opreg_tensors {
    const opreg_tensor *items;
    int64_t count;
} opreg_tensors;

/* A pair, a shape or a list of axes. Axes arrive counted from 0, sorted, and without repeats. */
typedef struct opreg_ints {
    const int64_t *items;
    int64_t count;
} opreg_ints;

typedef struct opreg_reals {
    const double *items;
    int64_t count;
} opreg_reals;

typedef struct opreg_call opreg_call;

/* Does items [begin, end) of a parallel loop. */
typedef void opreg_task(const void *context, int64_t begin, int64_t end);

/* Reached through the functions below. */
typedef struct opreg_host {
    void (*parallel_for)(int64_t count, int64_t cost, opreg_task *task, const void *context);
    void *(*scratch)(const opreg_call *call, int64_t count, int64_t width);
    int (*fail)(const opreg_call *call, const char *format, va_list values);
    void *(*task_scratch)(const opreg_call *call, int64_t count, int64_t width);
    bool (*allocate)(const opreg_call *call, const int64_t *sizes); /* by NAME_allocate */
} opreg_host;

/* One call. Generated code gives these arrays their names, in the op's `_args` struct. */
struct opreg_call {
    const opreg_host *host;
    const opreg_tensor *inputs;
    const opreg_tensor *outputs;
    int64_t input_count;
    int64_t output_count;
    const int64_t *integers;
    const double *reals;
};

/* Runs the task over [0, count), on opreg's threads if that pays, and returns when it is done.
 * `cost` is roughly the bytes that one item reads and writes. The ranges depend on the thread
 * count, so a result must not depend on where they begin and end. */
static inline void opreg_parallel_for(const opreg_call *call, int64_t count, int64_t cost,
                                      opreg_task *task, const void *context) {
    call->host->parallel_for(count, cost, task, context);
}

/* Returns room for `count` items of `width` bytes, uninitialised, aligned to 64 bytes and freed
 * when the kernel returns. On NULL, return at once: the call will raise MemoryError. A task may
 * call it. */
static inline void *opreg_scratch(const opreg_call *call, int64_t count, int64_t width) {
    return call->host->scratch(call, count, width);
}

/* The same for a task's own use, until it returns, asks again or starts a parallel loop. A thread
 * gets the same memory each time, which is therefore already in its cache. */
static inline void *opreg_task_scratch(const opreg_call *call, int64_t count, int64_t width) {
    return call->host->task_scratch(call, count, width);
}

/* Makes the call raise OpError with a printf-style message, and returns the status to pass on.
 * A task may call it; the first message is kept. */
__attribute__((format(printf, 2, 3))) static inline int opreg_fail(const opreg_call *call,
                                                                   const char *format, ...) {
    va_list values;
    va_start(values, format);
    int status = call->host->fail(call, format, values);
    va_end(values);
    return status;
}

typedef int opreg_kernel(const opreg_call *call);

/* One op's kernel, for one element type and instruction set. With dtype 0, a note of opreg's. */
typedef struct opreg_entry {
    const char *op;
    const char *layout; /* the arguments that it was built for; must match the spec's */
    int32_t dtype;
    int32_t isa;
    opreg_kernel *kernel;
} opreg_entry;

/* A library exports one of these, named opreg_kernels, and nothing else. */
typedef struct opreg_library {
    int32_t abi_version;
    int32_t entry_count;
    const opreg_entry *entries;
} opreg_library;

#endif
