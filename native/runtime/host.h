/* Runs a kernel with the services of opreg_host. */
#ifndef OPREG_HOST_H
#define OPREG_HOST_H

#include <opreg.h>

/* Fills in the call's host, runs the kernel, frees its scratch memory and returns its status.
 * The kernel runs in the standard floating-point mode, and the caller's is put back. */
int opreg_run(opreg_kernel *kernel, const opreg_call *call);

/* Has scratch memory filled with a byte, or with -1 not, so that a checker can see it being read.
 */
void opreg_poison_scratch(int byte);

/* The message of this thread's last call that returned OPREG_FAILED. */
const char *opreg_last_error(void);

/* The highest opreg_isa that this CPU and its operating system support. */
int opreg_best_isa(void);

#endif
