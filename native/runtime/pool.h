/* The thread pool. Workers start on first need, spin briefly for more work, and then sleep. */
#ifndef OPREG_POOL_H
#define OPREG_POOL_H

#include <opreg.h>

#define OPREG_MAX_THREADS 1024

/* Runs in the calling thread alone if the work is small, or if the pool is already in use.
 * Workers take on the calling thread's floating-point mode. */
void opreg_pool_run(int64_t count, int64_t cost, opreg_task *task, const void *context);

/* The caller counts as one thread. */
void opreg_pool_set_threads(int count);
int opreg_pool_threads(void);

/* Keeps the calling thread's loops to itself, for a caller that has threads of its own. */
void opreg_pool_stay_alone(bool on);

/* Shares out even the smallest loop, so that a checker can reach the threaded paths. */
void opreg_pool_split_everything(bool on);

#endif
