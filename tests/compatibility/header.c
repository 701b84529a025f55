/* Kernel ABI 1 on a 64-bit machine. The header must go on describing it. */
#include <opreg.h>

#define AT(type, member, offset, size)                                                             \
    _Static_assert(offsetof(type, member) == offset && sizeof(((type *)0)->member) == size, #member)
#define IS(expression, type) _Static_assert(_Generic(expression, type: 1, default: 0), #expression)

AT(opreg_tensor, data, 0, 8);
AT(opreg_tensor, shape, 8, 8);
AT(opreg_tensor, strides, 16, 8);
AT(opreg_tensor, size, 24, 8);
AT(opreg_tensor, rank, 32, 4);
AT(opreg_tensor, dtype, 36, 4);
AT(opreg_tensor, device, 40, 4);
AT(opreg_tensor, device_index, 44, 4);
AT(opreg_tensors, items, 0, 8);
AT(opreg_tensors, count, 8, 8);
AT(opreg_ints, items, 0, 8);
AT(opreg_ints, count, 8, 8);
AT(opreg_reals, items, 0, 8);
AT(opreg_reals, count, 8, 8);
AT(opreg_host, parallel_for, 0, 8);
AT(opreg_host, scratch, 8, 8);
AT(opreg_host, fail, 16, 8);
AT(opreg_host, task_scratch, 24, 8);
AT(opreg_host, allocate, 32, 8);
AT(opreg_call, host, 0, 8);
AT(opreg_call, inputs, 8, 8);
AT(opreg_call, outputs, 16, 8);
AT(opreg_call, input_count, 24, 8);
AT(opreg_call, output_count, 32, 8);
AT(opreg_call, integers, 40, 8);
AT(opreg_call, reals, 48, 8);
AT(opreg_entry, op, 0, 8);
AT(opreg_entry, layout, 8, 8);
AT(opreg_entry, dtype, 16, 4);
AT(opreg_entry, isa, 20, 4);
AT(opreg_entry, kernel, 24, 8);
AT(opreg_library, abi_version, 0, 4);
AT(opreg_library, entry_count, 4, 4);
AT(opreg_library, entries, 8, 8);
_Static_assert(sizeof(opreg_tensor) == 48 && sizeof(opreg_entry) == 32, "they come in arrays");

IS(&opreg_parallel_for, void (*)(const opreg_call *, int64_t, int64_t, opreg_task *, const void *));
IS(&opreg_scratch, void *(*)(const opreg_call *, int64_t, int64_t));
IS(&opreg_task_scratch, void *(*)(const opreg_call *, int64_t, int64_t));
IS(&opreg_fail, int (*)(const opreg_call *, const char *, ...));
IS((opreg_task *)0, void (*)(const void *, int64_t, int64_t));
IS((opreg_kernel *)0, int (*)(const opreg_call *));

_Static_assert(OPREG_ABI_VERSION == 1 && OPREG_MAX_RANK == 8 && OPREG_CPU == 1, "constants");
_Static_assert(OPREG_OK == 0 && OPREG_FAILED == 1 && OPREG_NO_MEMORY == 2, "statuses");
_Static_assert(OPREG_ISA_BASELINE == 0 && OPREG_ISA_AVX2 == 1 && OPREG_ISA_AVX512 == 2, "ISAs");
_Static_assert(OPREG_BOOL == 1 && OPREG_FLOAT16 == 3 && OPREG_FLOAT32 == 5 && OPREG_FLOAT64 == 6 &&
                   OPREG_INT8 == 7 && OPREG_INT16 == 8 && OPREG_INT32 == 9 && OPREG_INT64 == 10 &&
                   OPREG_UINT8 == 11 && OPREG_UINT16 == 12 && OPREG_UINT32 == 13 &&
                   OPREG_UINT64 == 14 && OPREG_BFLOAT16 == 17,
               "dtypes");
