#include "host.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef __x86_64__
#include <cpuid.h>
#endif

#include "float_mode.h"
#include "pool.h"

enum { ALIGNMENT = 64, MESSAGE_BYTES = 512, MOST_KEPT_BYTES = 4 << 20 };

typedef struct block {
    _Alignas(ALIGNMENT) struct block *next;
    int64_t bytes;
} block;

typedef struct session {
    opreg_call call; /* first, so that a kernel's call leads back to its session */
    atomic_int status;
    _Atomic(block *) blocks;
    char *message;
    opreg_finding *finding;
} session;

static atomic_int poison = -1;
static atomic_bool has_margins;
static pthread_key_t kept_block; /* each thread's task scratch, freed when it ends */
static _Thread_local char last_error[MESSAGE_BYTES];

static bool is_first_failure(session *s, int status) {
    return atomic_compare_exchange_strong(&s->status, &(int){OPREG_OK}, status);
}

/* Returns a block with room after it, or else NULL, having failed the call. */
static block *new_block(session *s, int64_t bytes) {
    block *fresh = NULL;
    if (bytes >= 0)
        fresh = aligned_alloc(ALIGNMENT, ((size_t)bytes / ALIGNMENT + 2) * ALIGNMENT);
    if (fresh)
        fresh->bytes = bytes;
    else
        is_first_failure(s, OPREG_NO_MEMORY);
    return fresh;
}

static int64_t bytes_for(int64_t count, int64_t width) {
    int64_t bytes;
    return __builtin_mul_overflow(count, width, &bytes) ? -1 : bytes;
}

static void *room_in(block *b, int64_t bytes) {
    if (atomic_load(&poison) >= 0)
        memset(b + 1, atomic_load(&poison), bytes);
    return b + 1;
}

static void *scratch(const opreg_call *call, int64_t count, int64_t width) {
    session *s = (session *)call;
    block *fresh = new_block(s, bytes_for(count, width));
    if (!fresh)
        return NULL;
    fresh->next = atomic_exchange(&s->blocks, fresh);
    return room_in(fresh, fresh->bytes);
}

__attribute__((constructor)) static void make_key(void) { pthread_key_create(&kept_block, free); }

static void *task_scratch(const opreg_call *call, int64_t count, int64_t width) {
    const int64_t bytes = bytes_for(count, width);
    if (bytes < 0 || bytes > MOST_KEPT_BYTES)
        return scratch(call, count, width);
    block *kept = pthread_getspecific(kept_block);
    if (!kept || kept->bytes < bytes) {
        free(kept);
        kept = new_block((session *)call, bytes);
        pthread_setspecific(kept_block, kept);
    }
    return kept ? room_in(kept, bytes) : NULL;
}

static int fail(const opreg_call *call, const char *format, va_list values) {
    session *s = (session *)call;
    if (is_first_failure(s, OPREG_FAILED))
        vsnprintf(s->message, MESSAGE_BYTES, format, values);
    return OPREG_FAILED;
}

static int64_t margin_for(int64_t bytes) { return atomic_load(&has_margins) ? bytes + 4096 : 0; }

/* Gives a tensor its shape for these sizes, and returns its bytes; or -1 if there can be none. */
static int64_t reshape(opreg_tensor *t, opreg_room *room, const int64_t *sizes) {
    memmove(room->shape, t->shape, t->rank * sizeof *t->shape);
    for (const opreg_found_axis *a = room->axes; a < room->axes + room->axis_count; a++) {
        int64_t *n = &room->shape[a->axis];
        if (__builtin_mul_overflow(a->scale, sizes[a->size], n) ||
            __builtin_add_overflow(*n, a->offset, n) || *n < 0)
            return -1;
    }
    t->shape = room->shape, t->strides = room->strides, t->size = 1;
    for (int axis = t->rank; axis--;)
        if (room->strides[axis] = t->size, (t->size = bytes_for(t->size, room->shape[axis])) < 0)
            return -1;
    return bytes_for(t->size, room->width);
}

static bool resize(opreg_tensor *t, opreg_room *room, const int64_t *sizes) {
    const int64_t bytes = reshape(t, room, sizes);
    if (bytes < 0 || bytes > INT64_MAX / 4)
        return false;
    const int64_t kept = bytes < room->bytes ? bytes : room->bytes, all = bytes + margin_for(bytes);
    char *data = realloc(room->data, all ? all : 1);
    if (!data)
        return false;
    if (atomic_load(&poison) >= 0)
        memset(data + kept, atomic_load(&poison), all - kept);
    t->data = room->data = data, room->bytes = bytes;
    return true;
}

static bool allocate(const opreg_call *call, const int64_t *sizes) {
    opreg_finding *f = ((session *)call)->finding;
    if (f->is_refused)
        return false;
    f->has_asked = true;
    for (int64_t i = 0; i < f->size_count; i++) {
        f->sizes[i] = sizes[i];
        f->is_refused |= sizes[i] < 0 || sizes[i] > f->most[i];
    }
    for (opreg_room *room = f->rooms; room < f->rooms + f->room_count && !f->is_refused; room++)
        f->is_refused = !resize((opreg_tensor *)&call->outputs[room->output], room, sizes);
    if (f->is_refused)
        is_first_failure((session *)call, OPREG_NO_MEMORY);
    return !f->is_refused;
}

static bool is_overrun(const opreg_room *room) {
    for (int64_t i = 0; room->data && i < margin_for(room->bytes); i++)
        if (room->data[room->bytes + i] != (char)atomic_load(&poison))
            return true;
    return false;
}

static const opreg_host host = {opreg_pool_run, scratch, fail, task_scratch, allocate};

int opreg_run(opreg_kernel *kernel, const opreg_call *call, opreg_finding *finding) {
    session s = {.call = *call, .message = last_error, .finding = finding};
    s.call.host = &host;
    const float_mode callers = swap_float_mode(STANDARD_FLOAT_MODE);
    int returned = kernel(&s.call);
    swap_float_mode(callers);
    if (returned == OPREG_NO_MEMORY)
        is_first_failure(&s, returned);
    else if (returned != OPREG_OK)
        opreg_fail(&s.call, "the kernel returned status %d", returned);
    for (int64_t i = 0; finding && i < finding->room_count; i++)
        if (is_overrun(&finding->rooms[i]))
            opreg_fail(&s.call, "the kernel wrote beyond the size that it found");
    for (block *b = atomic_load(&s.blocks), *next; b; b = next) {
        next = b->next;
        free(b);
    }
    return atomic_load(&s.status);
}

void opreg_poison_scratch(int byte, bool watch) {
    atomic_store(&poison, byte);
    atomic_store(&has_margins, watch);
}

const char *opreg_last_error(void) { return last_error; }

int opreg_best_isa(void) {
#if defined(__x86_64__)
    unsigned eax, ebx, ecx, edx; /* older compilers' __builtin_cpu_supports does not know F16C */
    const bool f16c = __get_cpuid(1, &eax, &ebx, &ecx, &edx) && ecx & bit_F16C;
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") || !f16c)
        return OPREG_ISA_BASELINE;
    bool avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
                  __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
    return avx512 ? OPREG_ISA_AVX512 : OPREG_ISA_AVX2;
#else
    return OPREG_ISA_BASELINE;
#endif
}
