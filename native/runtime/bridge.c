/* cffi has released the GIL by the time that we run, so this file only reads fields of objects that
 * the caller keeps alive. Reading them here costs a tenth of what ffi.from_buffer does, and also
 * works for strided arrays. The one call into Python reads an int that is known to fit. */
#define NPY_NO_DEPRECATED_API NPY_1_7_API_VERSION
#include <Python.h>
#include <numpy/ndarraytypes.h>

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "bridge.h"
#include "float_mode.h"

enum { BYTES_ON_STACK = 1536 };

/* NumPy's type numbers. A 64-bit `long long` array is merely unfit, and gets a copy. */
static const struct {
    int number;
    int width;
} numpy_types[] = {
    [OPREG_BOOL] = {NPY_BOOL, 1},       [OPREG_FLOAT16] = {NPY_HALF, 2},
    [OPREG_FLOAT32] = {NPY_FLOAT32, 4}, [OPREG_FLOAT64] = {NPY_FLOAT64, 8},
    [OPREG_INT8] = {NPY_INT8, 1},       [OPREG_UINT8] = {NPY_UINT8, 1},
    [OPREG_INT16] = {NPY_INT16, 2},     [OPREG_UINT16] = {NPY_UINT16, 2},
    [OPREG_INT32] = {NPY_INT32, 4},     [OPREG_UINT32] = {NPY_UINT32, 4},
    [OPREG_INT64] = {NPY_INT64, 8},     [OPREG_UINT64] = {NPY_UINT64, 8},
    [OPREG_BFLOAT16] = {NPY_NOTYPE, 2},
};

static bool has_shape(const opreg_tensor *t, int rank, const void *shape) {
    return rank == t->rank && (!rank || !memcmp(shape, t->shape, rank * sizeof(int64_t)));
}

static bool overlap(const opreg_tensor *output, const opreg_tensor *other) {
    int64_t lowest = 0, highest = 0;
    if (!other->data || !other->size || !output->size)
        return false;
    for (int axis = 0; axis < other->rank; axis++) {
        int64_t reach = (other->shape[axis] - 1) * other->strides[axis];
        *(reach < 0 ? &lowest : &highest) += reach;
    }
    uintptr_t start = (uintptr_t)output->data, origin = (uintptr_t)other->data;
    int width = numpy_types[other->dtype].width;
    return start < origin + (highest + 1) * width &&
           origin + lowest * width < start + output->size * numpy_types[output->dtype].width;
}

static bool same_elements(const opreg_tensor *a, const opreg_tensor *b) {
    return a->data == b->data && a->dtype == b->dtype && has_shape(a, b->rank, b->shape) &&
           !memcmp(a->strides, b->strides, a->rank * sizeof(int64_t));
}

static bool attach_inputs(opreg_tensor *tensors, int64_t count, PyObject *arrays) {
    for (int64_t i = 0; i < count; i++) {
        if (!tensors[i].dtype)
            continue;
        tensors[i].data = PyArray_DATA((PyArrayObject *)PyTuple_GET_ITEM(arrays, i));
        if ((uintptr_t)tensors[i].data & (numpy_types[tensors[i].dtype].width - 1))
            return false;
    }
    return true;
}

static bool attach_output(opreg_tensor *tensor, PyObject *object, const opreg_plan *plan) {
    const int number =
        tensor->dtype == OPREG_BFLOAT16 ? plan->bfloat16 : numpy_types[tensor->dtype].number;
    if ((uintptr_t)Py_TYPE(object) != plan->ndarray)
        return false;
    PyArrayObject *array = (PyArrayObject *)object;
    PyArray_Descr *dtype = PyArray_DESCR(array);
    tensor->data = PyArray_DATA(array);
    return PyArray_CHKFLAGS(array, NPY_ARRAY_CARRAY) && PyArray_ISNBO(dtype->byteorder) &&
           dtype->type_num == number && has_shape(tensor, PyArray_NDIM(array), PyArray_DIMS(array));
}

static bool attach(const opreg_plan *plan, opreg_tensor *tensors, PyObject *inputs,
                   PyObject *outputs) {
    int64_t first = plan->call.input_count, end = first + plan->call.output_count, given = 0;
    if (!attach_inputs(tensors, first, inputs))
        return false;
    for (int64_t i = first; i < end; i++) {
        if (!tensors[i].dtype)
            continue;
        if (tensors[i].size < 0) {
            tensors[i].size = 0;
            continue;
        }
        if (given == PyTuple_GET_SIZE(outputs) ||
            !attach_output(&tensors[i], PyTuple_GET_ITEM(outputs, given++), plan))
            return false;
        for (int64_t j = 0; j < i; j++)
            if (overlap(&tensors[i], &tensors[j]) &&
                !(plan->in_place && j < first && plan->in_place[(i - first) * first + j] &&
                  same_elements(&tensors[j], &tensors[i])))
                return false;
    }
    return given == PyTuple_GET_SIZE(outputs);
}

static bool all_empty(const opreg_tensor *tensors, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        if (tensors[i].size)
            return false;
    return true;
}

static void put_number(PyObject *number, int dtype, void *word) {
    const bool is_float = PyFloat_CheckExact(number);
    const int64_t integer = is_float ? 0 : PyLong_AsLongLong(number);
    const double real = is_float ? PyFloat_AS_DOUBLE(number) : (double)integer;
    if (dtype == OPREG_FLOAT32)
        memcpy(word, &(float){(float)real}, sizeof(float));
    else
        memcpy(word, dtype == OPREG_INT64 ? (const void *)&integer : &real, sizeof real);
}

static void patch(opreg_call *call, const opreg_plan *plan, int64_t *words, PyObject *inputs) {
    memcpy(words, call->integers, plan->word_count * sizeof *words);
    call->reals = (const double *)(words + ((const int64_t *)call->reals - call->integers));
    call->integers = words;
    const float_mode callers = swap_float_mode(STANDARD_FLOAT_MODE);
    for (const opreg_patch *p = plan->patches; p < plan->patches + plan->patch_count; p++)
        put_number(PyTuple_GET_ITEM(inputs, call->input_count + p->number), p->dtype,
                   words + p->word);
    swap_float_mode(callers);
}

int opreg_launch(const opreg_plan *plan, uintptr_t inputs, uintptr_t outputs) {
    return opreg_launch_finding(plan, inputs, outputs, NULL);
}

int opreg_launch_finding(const opreg_plan *plan, uintptr_t inputs, uintptr_t outputs,
                         opreg_finding *finding) {
    opreg_call call = plan->call;
    const int64_t count = call.input_count + call.output_count;
    const size_t bytes =
        count * sizeof(opreg_tensor) + (plan->patch_count ? plan->word_count * sizeof(int64_t) : 0);
    opreg_tensor on_stack[BYTES_ON_STACK / sizeof(opreg_tensor)];
    opreg_tensor *tensors = bytes <= sizeof on_stack ? on_stack : malloc(bytes);
    if (!tensors)
        return OPREG_NO_MEMORY;
    call.inputs = memcpy(tensors, call.inputs, call.input_count * sizeof *tensors);
    call.outputs =
        memcpy(tensors + call.input_count, call.outputs, call.output_count * sizeof *tensors);
    if (plan->patch_count)
        patch(&call, plan, (int64_t *)(tensors + count), (PyObject *)inputs);
    int status = OPREG_UNFIT;
    if (attach(plan, tensors, (PyObject *)inputs, (PyObject *)outputs)) {
        const bool runs = plan->always_runs || !all_empty(call.outputs, call.output_count);
        status = runs ? opreg_run(plan->kernel, &call, finding) : OPREG_OK;
    }
    if (tensors != on_stack)
        free(tensors);
    return status;
}

int64_t opreg_list_layouts(uintptr_t arrays, uintptr_t ndarray, int64_t *words) {
    const int64_t *const start = words;
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE((PyObject *)arrays); i++) {
        PyArrayObject *x = (PyArrayObject *)PyTuple_GET_ITEM((PyObject *)arrays, i);
        if ((uintptr_t)Py_TYPE(x) != ndarray || PyArray_NDIM(x) > OPREG_MAX_RANK)
            return 0;
        const PyArray_Descr *dtype = PyArray_DESCR(x);
        *words++ =
            (int64_t)dtype->type_num << 16 | PyArray_ISNBO(dtype->byteorder) << 8 | PyArray_NDIM(x);
        for (int axis = 0; axis < PyArray_NDIM(x); axis++)
            *words++ = PyArray_DIM(x, axis), *words++ = PyArray_STRIDE(x, axis);
    }
    return words - start;
}

uint64_t opreg_enter_standard_float_mode(void) { return swap_float_mode(STANDARD_FLOAT_MODE); }

void opreg_restore_float_mode(uint64_t mode) { swap_float_mode(mode); }

const opreg_library *opreg_open(const char *path, const char **reason) {
    /* A library that was linked with fast math sets the mode as it is loaded. */
    const float_mode callers = get_float_mode();
    void *handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    swap_float_mode(callers);
    const opreg_library *library = handle ? dlsym(handle, "opreg_kernels") : NULL;
    *reason = handle ? "it is not an opreg kernel library" : dlerror();
    return library;
}

const opreg_entry *opreg_find(const opreg_library *library, const char *op, int dtype, int isa) {
    const opreg_entry *best = NULL;
    for (int i = 0; i < library->entry_count; i++) {
        const opreg_entry *entry = &library->entries[i];
        if (entry->dtype == dtype && entry->isa <= isa && !strcmp(entry->op, op) &&
            (!best || entry->isa > best->isa))
            best = entry;
    }
    return best;
}
