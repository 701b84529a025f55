/* Keeps a C++ exception from leaving a kernel. Only generated code includes this. */
#ifndef OPREG_GUARD_H
#define OPREG_GUARD_H

#include <opreg/strip.h>

/* What a guarded loop returns, in place of a message, if memory ran out. */
#define OPREG_LOOP_NO_MEMORY_ ((const char *)1)

#ifdef __cplusplus
extern "C" {
#endif

/* Each runs the function, and reports what it throws as it would report a fault of its own. */
int opreg_guard_kernel(opreg_kernel *kernel, const opreg_call *call);
const char *opreg_guard_loop(opreg_loop *loop, const opreg_strip *strip);

#ifdef __cplusplus
}
#endif

#ifdef OPREG_DEFINE_GUARDS_
#include <cstdio>
#include <exception>
#include <new>

namespace {

const opreg_host *opreg_real_host;

struct opreg_guarded_task {
    opreg_task *task;
    const void *context;
    mutable bool has_thrown;
    mutable std::exception_ptr first;
};

void opreg_run_task(const void *context, int64_t begin, int64_t end) {
    const opreg_guarded_task *t = static_cast<const opreg_guarded_task *>(context);
    try {
        t->task(t->context, begin, end);
    } catch (...) {
        if (!__atomic_test_and_set(&t->has_thrown, __ATOMIC_RELAXED))
            t->first = std::current_exception();
    }
}

/* An exception cannot pass through the pool, so it is thrown again once the loop is done. */
void opreg_guarded_for(int64_t count, int64_t cost, opreg_task *task, const void *context) {
    const opreg_guarded_task t = {task, context, false, nullptr};
    opreg_real_host->parallel_for(count, cost, opreg_run_task, &t);
    if (t.first)
        std::rethrow_exception(t.first);
}

opreg_host opreg_guarded(const opreg_host *host) {
    opreg_host copy = *(opreg_real_host = host);
    copy.parallel_for = opreg_guarded_for;
    return copy;
}

/* Only for a handler, until whose end the text lasts. */
const char *opreg_what_was_thrown() {
    try {
        throw;
    } catch (const std::exception &error) {
        return error.what();
    } catch (...) {
        return "the kernel threw something that is not a std::exception";
    }
}

} // namespace

int opreg_guard_kernel(opreg_kernel *kernel, const opreg_call *call) {
    static const opreg_host host = opreg_guarded(call->host);
    /* The services know a call by its address, so a copy would not do. */
    const_cast<opreg_call *>(call)->host = &host;
    try {
        return kernel(call);
    } catch (const std::bad_alloc &) {
        return OPREG_NO_MEMORY;
    } catch (...) {
        return opreg_fail(call, "%s", opreg_what_was_thrown());
    }
}

const char *opreg_guard_loop(opreg_loop *loop, const opreg_strip *strip) {
    try {
        return loop(strip);
    } catch (const std::bad_alloc &) {
        return OPREG_LOOP_NO_MEMORY_;
    } catch (...) {
        static thread_local char message[512];
        std::snprintf(message, sizeof message, "%s", opreg_what_was_thrown());
        return message;
    }
}
#endif

#endif
