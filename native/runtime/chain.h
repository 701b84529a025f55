/* A chain is a list of steps that is run on one tile of its tensors after another, so that what
 * passes between the steps stays in the cache. Python lays it out; walk.c runs it. */
#ifndef OPREG_CHAIN_H
#define OPREG_CHAIN_H

#include <opreg/strip.h>
#include <opreg/view.h>

enum { OPREG_MOST_STEP_SLOTS = 256 };

/* How many values a step makes for a tile; and what a slot's address advances with. The last three
 * only place partial totals: one for each row's segment, one for each tile, a tile for each item.
 */
enum opreg_unit {
    OPREG_ONE,
    OPREG_ROW,
    OPREG_ELEMENT,
    OPREG_SEGMENT,
    OPREG_TILE_NUMBER,
    OPREG_ITEM,
    OPREG_UNITS
};

/* A slot lies in a task's buffers, among the partial totals, or in a tensor, counted from here. */
enum opreg_base { OPREG_BUFFERS, OPREG_PARTIALS, OPREG_TENSORS };

/* Where a tile of one value is: at base + offset + unit * width, in bytes. */
typedef struct opreg_slot {
    int32_t base, unit;
    int64_t offset, width;
} opreg_slot;

/* The slots of each are its operands, and then its results. */
enum opreg_action {
    OPREG_LOOP,
    OPREG_FIND,        /* points at a piece of a view that is known to be adjacent */
    OPREG_GATHER,      /* copies a piece of a view */
    OPREG_GATHER_BAND, /* the same by way of a second slot, which holds `detail` elements ahead */
    OPREG_CONVERT,     /* from the dtype `detail` */
    OPREG_SPREAD,      /* repeats values of the unit `detail` */
    OPREG_FOLD_ROWS,   /* by the opreg_fold_kind `detail` */
    OPREG_FOLD_TILE,
    OPREG_AVERAGE_ROWS,
    OPREG_CLEAR, /* `detail` rows */
    OPREG_ADD_UP
};

enum opreg_when { OPREG_EACH_TILE, OPREG_EACH_ITEM, OPREG_EACH_TASK };

typedef struct opreg_step {
    int32_t action, when, unit, dtype;
    int64_t detail; /* for a loop, its `singles` */
    int64_t pieces; /* for OPREG_FOLD_ROWS: how many totals each row gives */
    int64_t slot_count;
    const int32_t *slots;
    opreg_kernel *loop;
    int64_t first_integer, first_real; /* of the loop's arguments, among the call's */
    const opreg_view *view;            /* it is merged, and its data is the first slot */
} opreg_step;

/* The fold of partial totals that makes an output, once every tile is done. */
typedef struct opreg_total {
    opreg_view partials;
    int64_t offset, output, divisor;
    int32_t kind;
    opreg_axes axes;
} opreg_total;

/* The elements are `rows` of `length`. A tile is `height` whole rows, or `width` of one. An item of
 * work is the tiles of `span` rows that lie one below another. None of these depends on the
 * threads, and so no result does. */
typedef struct opreg_chain {
    int64_t rows, length, height, width, span;
    int64_t cost, buffer_bytes, partial_bytes;
    int64_t slot_count, step_count, total_count;
    const opreg_slot *slots;
    const opreg_step *steps;
    const opreg_total *totals;
} opreg_chain;

#endif
