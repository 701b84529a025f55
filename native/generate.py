"""Writes the C that the build compiles: the cffi extension, and every variant of every kernel.

CMake runs this from the repository root as `python -m native.generate FOLDER ISA...`.
"""

import sys
from collections import defaultdict
from pathlib import Path
from zlib import crc32

from cffi import FFI

from opreg.backends.cpu.extras import NO_FILE
from opreg.backends.cpu.units import (
    END_OF_PRELUDE,
    FLAGS,
    ISA_FLAGS,
    WALK,
    Unit,
    helper_unit,
    kernel_units,
    table_row,
    table_source,
)
from opreg.base.paths import specs_folder
from opreg.dtypes import BY_NAME, CODES, arithmetic, unsigned
from opreg.spec.loader import read_spec, spec_files

NATIVE = Path(__file__).parent
# The element types that each folder of helpers is built for.
HELPER_TYPES = {"by_width": unsigned, "by_type": arithmetic}
# An edit to one op's inline C compiles its whole bundle again.
BUNDLES = 3

# The compiler checks these against the headers, and fills in each `...`.
CDEF = """
    #define OPREG_ABI_VERSION ...
    #define OPREG_BUILT_ISAS ...
    #define OPREG_CPU ...
    #define OPREG_MAX_THREADS ...
    #define OPREG_NO_MEMORY ...
    #define OPREG_UNFIT ...

    typedef struct {
        const int64_t *shape, *strides;
        int64_t size;
        int32_t rank, dtype, device;
        ...;
    } opreg_tensor;
    typedef struct {
        const opreg_tensor *inputs, *outputs;
        int64_t input_count, output_count;
        const int64_t *integers;
        const double *reals;
        ...;
    } opreg_call;
    typedef struct { const char *layout; int (*kernel)(const opreg_call *); ...; } opreg_entry;
    typedef struct { int32_t abi_version; const opreg_entry *entries; ...; } opreg_library;
    typedef struct { int64_t axis, size, scale, offset; } opreg_found_axis;
    typedef struct {
        int64_t output, width, axis_count;
        const opreg_found_axis *axes;
        char *data;
        int64_t bytes, shape[...];
        ...;
    } opreg_room;
    typedef struct {
        int64_t size_count, room_count;
        const int64_t *most;
        int64_t *sizes;
        opreg_room *rooms;
        bool has_asked, is_refused;
    } opreg_finding;
    typedef struct { int32_t number, word, dtype; } opreg_patch;
    typedef struct {
        int (*kernel)(const opreg_call *);
        opreg_call call;
        int64_t word_count, patch_count;
        const opreg_patch *patches;
        const bool *in_place;
        bool always_runs;
        uintptr_t ndarray;
        int bfloat16;
    } opreg_plan;
    typedef struct { int64_t base, offset; } opreg_place;
    typedef struct {
        const opreg_plan *plan;
        const char *subject;
        const opreg_place *places;
    } opreg_launch_at;
    typedef struct { int64_t count; const opreg_launch_at *launches; } opreg_tape;

    typedef struct { int dtype, rank; int64_t shape[...], strides[...]; ...; } opreg_view;
    typedef struct { int32_t base, unit; int64_t offset, width; } opreg_slot;
    typedef struct {
        int32_t action, when, unit, dtype;
        int64_t detail, pieces, slot_count;
        const int32_t *slots;
        int (*loop)(const opreg_call *);
        int64_t first_integer, first_real;
        const opreg_view *view;
    } opreg_step;
    typedef struct {
        opreg_view partials;
        int64_t offset, output, divisor;
        int32_t kind;
        unsigned axes;
    } opreg_total;
    typedef struct {
        int64_t rows, length, height, width, span, cost, buffer_bytes, partial_bytes;
        int64_t slot_count, step_count, total_count;
        const opreg_slot *slots;
        const opreg_step *steps;
        const opreg_total *totals;
    } opreg_chain;

    int opreg_launch(const opreg_plan *, uintptr_t inputs, uintptr_t outputs);
    int opreg_launch_finding(const opreg_plan *, uintptr_t, uintptr_t, opreg_finding *);
    bool opreg_play(const void *, void *const *, void *, char *, size_t);
    int64_t opreg_list_layouts(uintptr_t arrays, uintptr_t ndarray, int64_t *words);
    void free(void *);
    uint64_t opreg_enter_standard_float_mode(void);
    void opreg_restore_float_mode(uint64_t);
    const opreg_library *opreg_open(const char *path, const char **reason);
    const opreg_entry *opreg_find(const opreg_library *, const char *op, int dtype, int isa);
    const char *opreg_last_error(void);
    void opreg_poison_scratch(int byte, bool watch);
    int opreg_best_isa(void);
    void opreg_pool_set_threads(int);
    int opreg_pool_threads(void);
    void opreg_pool_stay_alone(bool);
    void opreg_pool_split_everything(bool);
"""


def write_if_changed(path: Path, text: str) -> None:
    """Write the file, but leave its date alone if that spares a compilation."""
    if not path.exists() or path.read_text() != text:
        path.write_text(text)


def file_name(unit: Unit) -> str:
    """Return the name of a unit's generated file."""
    return f"{unit.file.parent.name}_{unit.file.stem}_{unit.variant}.c"


def cmake_lines(unit: Unit, target: str) -> str:
    """Return the CMake that adds one generated file to a library."""
    path = f"${{CMAKE_CURRENT_LIST_DIR}}/{file_name(unit)}"
    flags = ";".join([*FLAGS, *ISA_FLAGS[unit.isa], *unit.flags, "${OPREG_OPTIONS}"])
    folder = f"${{PROJECT_SOURCE_DIR}}/{unit.file.resolve().parent.relative_to(NATIVE.resolve())}"
    return (
        f'target_sources({target} PRIVATE "{path}")\n'
        f'set_source_files_properties("{path}" PROPERTIES COMPILE_OPTIONS "{flags}"'
        f' INCLUDE_DIRECTORIES "{folder}")\n'
    )


def bundled(units: list[Unit]) -> list[Unit]:
    """Return the units with the inline ones joined: alone, most of their time goes on headers."""
    bundles: dict[tuple[int, str], list[Unit]] = defaultdict(list)
    for unit in units:
        if unit.source == NO_FILE:
            bundles[crc32(unit.ops[0].encode()) % BUNDLES, unit.variant].append(unit)
    joined = [
        first._replace(
            file=NATIVE / "kernels" / "elementwise" / f"inline_{number}",
            text="\n".join(
                [first.text, *(unit.text.partition(END_OF_PRELUDE)[2] for unit in rest)]
            ),
            entries={name: row for unit in (first, *rest) for name, row in unit.entries.items()},
        )
        for (number, _), (first, *rest) in bundles.items()
    ]
    return [unit for unit in units if unit.source != NO_FILE] + joined


def walk_unit(isa: str) -> Unit:
    """Return the kernel that runs a chain, which serves every dtype."""
    byte, function = BY_NAME["uint8"], f"opreg_walk_UINT8_{isa}"
    unit = helper_unit(NATIVE / "runtime" / "walk.c", byte, isa)
    return unit._replace(entries={function: table_row(WALK, "", byte, isa, function)})


def main(folder: Path, isas: list[str]) -> None:
    """Fill the folder."""
    folder.mkdir(parents=True, exist_ok=True)
    ffi = FFI()
    ffi.cdef(CDEF)
    ffi.set_source("opreg._native", f'#include "tape.h"\n#define OPREG_BUILT_ISAS {len(isas)}')
    ffi.emit_c_code(str(folder / "extension.c"))

    units = bundled(kernel_units([read_spec(file) for file in spec_files(specs_folder())], isas))
    units += [walk_unit(isa) for isa in isas if isa != "avx512"]
    kernels = {file_name(unit): unit for unit in units}
    helpers = [
        helper_unit(source, dtype, isa)
        for kind, variant in HELPER_TYPES.items()
        for source in sorted((NATIVE / "helpers" / kind).glob("*.c"))
        for dtype in dict.fromkeys(map(variant, CODES))
        for isa in isas
        if isa != "avx512"
    ]
    for unit in (*kernels.values(), *helpers):
        write_if_changed(folder / file_name(unit), unit.text)
    write_if_changed(folder / "table.c", table_source(units))
    lines = [cmake_lines(unit, "opreg_kernels") for unit in kernels.values()]
    lines += [cmake_lines(unit, "opreg_helpers") for unit in helpers]
    write_if_changed(folder / "kernels.cmake", "".join(lines))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
