/* A hash table of the values met so far, which grows to stay at most half full. */
#include "ranking.h"

OPREG_NO_AVX512;

/* Returns the slot that has this key, or the free one where it belongs. An index of 0 is free. */
static inline entry *slot_for(entry *table, int bits, elem_bits key) {
    const uint64_t mixed = ((uint64_t)key ^ (uint64_t)key >> 32) * 0x9E3779B97F4A7C15u;
    uint64_t at = (mixed ^ mixed >> 29) * 0xBF58476D1CE4E5B9u >> (64 - bits);
    while (table[at].index && table[at].key != key)
        at = (at + 1) & (((uint64_t)1 << bits) - 1);
    return table + at;
}

static entry *larger_table(const opreg_call *call, const entry *old, int old_bits, int bits) {
    entry *table = opreg_scratch(call, (int64_t)1 << bits, sizeof *table);
    if (table)
        memset(table, 0, sizeof *table << bits);
    for (int64_t i = 0; table && old && i < (int64_t)1 << old_bits; i++)
        if (old[i].index)
            *slot_for(table, bits, old[i].key) = old[i];
    return table;
}

/* Writes each element's place, and returns how many distinct ones there are, or -1 for no memory.
 */
static int64_t find_places(const opreg_call *call, const elem *x, int64_t n, int64_t *places) {
    int bits = 8;
    int64_t count = 0;
    entry *table = larger_table(call, NULL, 0, bits);
    for (int64_t i = 0; table && i < n; i++) {
        entry *slot = slot_for(table, bits, key_of(x[i]));
        if (!slot->index)
            *slot = (entry){key_of(x[i]), ++count};
        places[i] = slot->index - 1;
        if (count >> (bits - 1))
            table = larger_table(call, table, bits, bits + 2), bits += 2;
    }
    return table ? count : -1;
}

static void take_firsts(const elem *x, const int64_t *places, elem *values, int64_t count) {
    for (int64_t i = 0, next = 0; next < count; i++)
        if (places[i] == next)
            values[next++] = x[i];
}

static int unique_kernel(const opreg_call *call, const unique_args *args) {
    const int64_t count = find_places(call, args->x.data, args->x.size, args->places.data);
    if (count < 0 || !unique_allocate(call, args, count))
        return OPREG_NO_MEMORY;
    take_firsts(args->x.data, args->places.data, args->values.data, count);
    return OPREG_OK;
}

static int unique_with_counts_kernel(const opreg_call *call, const unique_with_counts_args *args) {
    const int64_t count = find_places(call, args->x.data, args->x.size, args->places.data);
    if (count < 0 || !unique_with_counts_allocate(call, args, count))
        return OPREG_NO_MEMORY;
    take_firsts(args->x.data, args->places.data, args->values.data, count);
    memset(args->counts.data, 0, count * sizeof(int64_t));
    for (int64_t i = 0; i < args->x.size; i++)
        args->counts.data[args->places.data[i]]++;
    return OPREG_OK;
}
