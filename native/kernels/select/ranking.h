/* Puts elements in order of value, the largest first. Equal ones keep their order. */
#ifndef OPREG_RANKING_H
#define OPREG_RANKING_H

#include <string.h>

#include "../common/basics.h"

/* An unsigned number that orders as the element does. All NaNs are one, above all else, and so are
 * the two zeros. */
static inline elem_bits key_of(elem x) {
    const elem_bits top = (elem_bits)1 << (8 * ELEM_BYTES - 1);
#if OPREG_ELEM_IS_FLOAT
    const elem plain = x + 0;
    elem_bits bits;
    memcpy(&bits, &plain, sizeof bits);
    return x != x ? ~(elem_bits)0 : bits & top ? ~bits : bits | top;
#else
    return (elem_bits)x ^ (OPREG_ELEM_IS_SIGNED ? top : 0);
#endif
}

typedef struct entry {
    elem_bits key;
    int64_t index;
} entry;

/* Up to this many are sorted by insertion. */
enum { FEW_ENTRIES = 64 };

/* Moves an entry up to its place among the sorted ones that lie before `at`. */
static inline void insert_entry(entry *entries, int64_t at, entry e) {
    for (; at && entries[at - 1].key < e.key; at--)
        entries[at] = entries[at - 1];
    entries[at] = e;
}

/* `spare` has room for as many. Beyond a few it goes a byte at a time, from the lowest. */
static inline void sort_entries(entry *entries, entry *spare, int64_t n) {
    for (int64_t i = 1; n <= FEW_ENTRIES && i < n; i++)
        insert_entry(entries, i, entries[i]);
    entry *from = entries, *to = spare;
    for (int shift = 0; n > FEW_ENTRIES && shift < 8 * ELEM_BYTES; shift += 8) {
        int64_t starts[256] = {0};
        for (int64_t i = 0; i < n; i++)
            starts[from[i].key >> shift & 255]++;
        if (starts[from->key >> shift & 255] == n)
            continue;
        for (int64_t digit = 0, end = n; digit < 256; digit++)
            starts[digit] = end -= starts[digit];
        for (int64_t i = 0; i < n; i++)
            to[starts[from[i].key >> shift & 255]++] = from[i];
        entry *const emptied = from;
        from = to, to = emptied;
    }
    if (from != entries)
        memcpy(entries, from, n * sizeof *entries);
}

#endif
