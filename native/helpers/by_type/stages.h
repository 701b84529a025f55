/* The steps of a chain that depend on an element type, and are not an op's own. */
#ifndef OPREG_STAGES_H
#define OPREG_STAGES_H

#include <opreg/fold.h>

typedef struct opreg_stages {
    /* The target is this type, or for float also one of 16 bits. */
    void (*convert)(const void *from, int source, int64_t n, void *to, int target);
    void (*fold_rows)(opreg_fold_kind kind, const void *x, int64_t rows, int64_t n, void *totals);
    bool (*fold)(const opreg_call *call, const opreg_slices *s, opreg_fold_kind kind, void *totals);
    void (*divide)(void *totals, int64_t n, int64_t divisor);
    void (*add_up)(const void *x, int64_t n, void *totals);
} opreg_stages;

/* Folds rows that follow one another, pairwise. */
#define opreg_fold_rows OPREG_HELPER_(opreg_fold_rows)
void opreg_fold_rows(opreg_fold_kind kind, const void *x, int64_t rows, int64_t n, void *totals);

#endif
