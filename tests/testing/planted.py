"""Right ops as a user might write them, and for each the edits that make its numbers wrong."""

from dataclasses import dataclass, field, replace

SPEC = """
format = 1
name = "planted"
types.T = "{op.dtypes}"
inputs = [{inputs}]
outputs = [{{ name = "y", type = "{op.result}", shape = "{op.shape}" }}]
kernel = "planted.c"
twin = "twin.py"
{op.more}
"""
KERNEL = """
#include <float.h>
#include <tgmath.h>
static int planted_kernel(const opreg_call *call, const planted_args *args) {{
    for (int64_t i = 0; i < args->y.size; i++) {{
        {reads}
        {op.body}
    }}
    return OPREG_OK;
}}
"""
TWIN = """
import numpy as np
def planted({names}): return {op.twin}
"""


@dataclass
class Op:
    """`body` sets Y from its inputs: each an element, or with `rows` a pointer to N of them.

    A fault is the check that should name it, a piece of the op, and what replaces that piece.
    """

    body: str
    twin: str
    faults: dict[str, tuple[str, str, str]]
    more: str = ""
    dtypes: str = "floats"
    inputs: str = "x"
    result: str = "T"
    rows: bool = False
    options: dict[str, bool] = field(default_factory=dict)

    @property
    def shape(self):
        return "[M]" if self.rows else "[M, N]"

    def files(self, right="", wrong=""):
        """Return the text of each file, with a fault if one is given."""
        assert not right or (self.body + self.more).count(right) == 1
        op = replace(
            self, body=self.body.replace(right, wrong), more=self.more.replace(right, wrong)
        )
        declared = (f'{{ name = "{name}", type = "T", shape = "[M, N]" }}' for name in self.inputs)
        read = "*{0} = args->{0}.data + i * args->N" if self.rows else "{0} = args->{0}.data[i]"
        reads = f"const elem {', '.join(map(read.format, self.inputs))};"
        return {
            "planted.toml": SPEC.format(op=op, inputs=", ".join(declared)),
            "planted.c": KERNEL.format(op=op, reads=reads).replace("Y =", "args->y.data[i] ="),
            "twin.py": TWIN.format(op=op, names=", ".join(self.inputs)),
        }


def values(right, wrong, dtype=None):
    return f"dtype {dtype}: values" if dtype else "values", right, wrong


def gradient(right, wrong):
    return "gradient", right, wrong


EACH = "for (int64_t n = 0; n < args->N; n++)"
FULL_RANGE = {"full_range": True}

OPS = {
    "sigmoid": Op(
        "Y = 1 / (1 + exp(-x));",
        "1 / (1 + np.exp(-x))",
        {
            "400 ulps off": values("Y = 1 /", "Y = (1 + (OPREG_ELEM_BYTES == 4) * 4.8e-5f) /"),
            "16 ulps off": values("Y = 1 /", "Y = (1 + (OPREG_ELEM_BYTES == 4) * 2e-6f) /"),
            "inf over inf": values("1 / (1 + exp(-x))", "exp(x) / (1 + exp(x))"),
            "a tail that cancels": values("1 / (1 + exp(-x))", "(1 + tanh(x / 2)) / 2"),
            "a gradient that is NaN for large x": gradient(
                "y * (1 - y)", "exp(x) / (1 + exp(x)) ** 2"
            ),
            "a gradient without its upstream": gradient("grad.y * y", "y"),
        },
        'gradient.x = "grad.y * y * (1 - y)"',
    ),
    "exp": Op(
        "Y = exp(x);",
        "np.exp(x)",
        {
            "0 below -13": values("Y = exp(x)", "Y = x < -13 ? 0 : exp(x)"),
            "saturating early": values("Y = exp(x)", "Y = exp(x > 80 ? 80 : x)"),
            "float's exp for double": values("Y = exp(x)", "Y = expf(x)", "float64"),
            "a clipped upstream": gradient("grad.y *", "minimum(grad.y, 1000) *"),
            "an upstream that loses its sign": gradient("grad.y *", "abs(grad.y) *"),
            "a tiny upstream flushed": gradient(
                "grad.y *", "where(abs(grad.y) < 1e-3, 0, grad.y) *"
            ),
            "a gradient flushed in the tail": gradient("* y", "* where(x < -20, 0, y)"),
            "a gradient by way of float16": gradient("* y", "* cast(cast(y, 'float16'), T)"),
        },
        'gradient.x = "grad.y * y"',
    ),
    "expm1": Op(
        "Y = expm1(x);",
        "np.expm1(x)",
        {
            "exp less 1": values("Y = expm1(x)", "Y = exp(x) - 1"),
            "a short series near 0": values("Y = expm1(x)", "Y = fabs(x) < 1e-3 ? x : expm1(x)"),
        },
    ),
    "log1p": Op(
        "Y = log1p(x);",
        "np.log1p(x)",
        {
            "log of 1 plus": values("Y = log1p(x)", "Y = log(1 + x)"),
            "a number outside the domain": values("Y = log1p(x)", "Y = log1p(x < -1 ? -1 : x)"),
            "an epsilon in the gradient": gradient("(1 + x)", "(1.01 + x)"),
        },
        'gradient.x = "grad.y / (1 + x)"',
    ),
    "softplus": Op(
        "Y = (x > 0 ? x : 0) + log1p(exp(-fabs(x)));",
        "np.logaddexp(x, 0)",
        {
            "a step that overflows": values(
                "(x > 0 ? x : 0) + log1p(exp(-fabs(x)))", "log1p(exp(x))"
            ),
            "linear too soon": values(
                "log1p(exp(-fabs(x)))", "(x > 10 ? 0 : log1p(exp(-fabs(x))))"
            ),
            "a gradient that is infinite": gradient("sigmoid(x)", "exp(x) * sigmoid(-x)"),
        },
        'gradient.x = "grad.y * sigmoid(x)"',
    ),
    "radians": Op(
        "Y = x * (elem)1.7453292519943295e-2;",
        "np.radians(x)",
        {
            "a constant of five digits": values("1.7453292519943295", "1.7453"),
            "a float constant in double": values("e-2;", "e-2f;", "float64"),
            "infinity made finite": values(
                "Y = x *", "Y = (isinf(x) ? copysign(FLT_MAX, x) : x) *"
            ),
            "a gradient 0.1% off": gradient("0.01745329", "0.01747"),
            "a gradient wrong in float16 alone": gradient(
                "0.01745329", "(0.01745329 if T != float16 else 0.0176)"
            ),
            "a gradient wrong in bfloat16 alone": gradient(
                "0.01745329", "(0.01745329 if T != bfloat16 else 0.02)"
            ),
        },
        'gradient.x = "grad.y * 0.01745329"',
    ),
    "copy": Op(
        "Y = x;",
        "x.copy()",
        {
            "a move that rounds": values("Y = x", "Y = x / 3 * 3"),
            "a move that loses the sign of 0": values("Y = x", "Y = x + 0"),
            "int64 by way of double": values(
                "Y = x", "Y = OPREG_ELEM == OPREG_INT64 && x < 9e18 ? (elem)(double)x : x", "int64"
            ),
        },
        dtypes="numeric",
    ),
    "maximum": Op(
        "Y = x > w || x != x ? x : w;",
        "np.maximum(x, w)",
        {
            "NaN dropped": values("x > w || x != x ? x : w", "fmax(x, w)"),
            "a choice by arithmetic": values(
                "x > w || x != x ? x : w",
                "isfinite(x - w) ? w + (x > w) * (x - w) : x > w || x != x ? x : w",
            ),
        },
        inputs="xw",
    ),
    "less": Op(
        "Y = x < w;",
        "x < w",
        {
            "wrong at a tie": values("Y = x < w", "Y = x <= w"),
            "-0 below 0": values("Y = x < w", "Y = x < w || (x == w && signbit(x) && !signbit(w))"),
        },
        inputs="xw",
        result="bool",
    ),
    "midpoint": Op(
        "Y = (x >> 1) + (w >> 1) + (x & w & 1);",
        "((x.astype(object) + w.astype(object)) // 2).astype(x.dtype)",
        {
            "a sum that wraps": values("(x >> 1) + (w >> 1) + (x & w & 1)", "(elem)(x + w) >> 1"),
            "rounding toward 0": values("(x >> 1) +", "x / 2 +"),
            "wrong at the least integer": values(
                "(x >> 1) +",
                "(OPREG_ELEM == OPREG_INT32 && x == (elem)INT32_MIN ? 0 : x >> 1) +",
                "int32",
            ),
        },
        dtypes="ints",
        inputs="xw",
    ),
    "round": Op(
        "Y = rint(x);",
        "np.rint(x)",
        {"halves away from 0": values("Y = rint(x)", "Y = round(x)")},
    ),
    "sum": Op(
        f"elem sum = 0; {EACH} sum += x[n]; Y = sum;",
        "x.sum(1)",
        {
            "small terms skipped": values("sum += x[n]", "sum += fabs(x[n]) < 1e-3 ? 0 : x[n]"),
            "the 1025th term dropped": values("sum += x[n]", "sum += n == 1024 ? 0 : x[n]"),
            "terms dropped in double alone": values(
                "sum += x[n]", "sum += sizeof sum == 8 && n > 64 ? 0 : x[n]", "float64"
            ),
            "a float total for double": values("elem sum", "float sum", "float64"),
            "a total with 16 bits": values(
                "sum += x[n]",
                "sum += x[n], sum = isfinite(sum) ? sum * 257 - (sum * 257 - sum) : sum",
            ),
        },
        rows=True,
    ),
    "standardised": Op(
        f"""elem mean = 0, sum = 0; {EACH} mean += x[n]; mean /= args->N;
        {EACH} sum += (x[n] - mean) * (x[n] - mean);
        Y = ((args->N ? x[0] : 0) - mean) / sqrt(sum / args->N + (elem)1e-5);""",
        "(x[:, :1].sum(1) - x.mean(1)) / np.sqrt(x.var(1) + 1e-5)",
        {"epsilon outside the root": values("N + (elem)1e-5);", "N) / (1 + 1e-5);")},
        rows=True,
    ),
    "cube": Op(
        "Y = x * x * x;",
        "x**3",
        {
            "a gradient that is 0 over 0": gradient("(x * x)", "(y / x)"),
            "a gradient that is NaN for an upstream of 0": gradient("grad.y", "grad.y**2 / grad.y"),
        },
        'gradient.x = "grad.y * 3 * (x * x)"',
    ),
    "product in float16": Op(
        "union { float value; int32_t bits; } y = {x * w}; Y = y.value;",
        "x * w",
        {"truncated, not rounded": values("Y =", "y.bits &= isnan(y.value) ? -1 : -8192; Y =")},
        dtypes="float16",
        inputs="xw",
    ),
    "floor": Op(
        "Y = floor(x);",
        "np.floor(x)",
        {"a step that comes early": values("floor(x)", "floor(x + (elem)1e-5)")},
    ),
    "dot": Op(
        f"elem sum = 0; {EACH} sum += x[n] * w[n]; Y = sum;",
        "(x * w).sum(1)",
        {"zeros skipped, and their NaN": values("sum +=", "if (x[n]) sum +=")},
        inputs="xw",
        rows=True,
    ),
    "variance": Op(
        f"""elem mean = 0, sum = 0; {EACH} mean += x[n] - x[0]; mean = x[0] + mean / args->N;
        {EACH} sum += (x[n] - mean) * (x[n] - mean); Y = sum / args->N;""",
        "x.var(1)",
        {"one pass": values("(x[n] - mean) * (x[n] - mean)", "x[n] * x[n] - mean * mean")},
        rows=True,
    ),
    "logsumexp": Op(
        f"""long double peak = -DBL_MAX, sum = 0; {EACH} peak = x[n] > peak ? x[n] : peak;
        peak = fmin(peak, DBL_MAX); {EACH} sum += exp(x[n] - peak); Y = peak + log(sum);""",
        "np.logaddexp.reduce(x, 1)",
        {"shifted by the first element": values("x[n] > peak ? x[n] : peak", "x[0]")},
        rows=True,
    ),
    "argmax": Op(
        f"""int64_t best = 0; {EACH} if (x[best] == x[best] && !(x[n] <= x[best])) best = n;
        Y = best;""",
        "x.argmax(1)",
        {"the last of equals": values("x[n] <= x[best]", "x[n] < x[best]")},
        'require = [{ that = "N > 0", else = "rows cannot be empty" }]',
        result="int64",
        rows=True,
    ),
    "tanh to 3 digits": Op(
        "Y = tanh(x) * (elem)1.0005;",
        "np.tanh(x)",
        {"past its stated tolerance": values("1.0005", "1.002")},
        "tolerance = 1e-3",
    ),
    "hypot": Op(
        "Y = hypot(x, w);",
        "np.hypot(x, w)",
        {
            "squares that overflow": values(
                "Y = hypot(x, w)",
                "Y = fabs(x) > 1 && isfinite(x + w) ? sqrt(x * x + w * w) : hypot(x, w)",
            ),
            "subnormals flushed": values(
                "Y = hypot(x, w)", "Y = hypot(fabs(x) < FLT_MIN ? 0 : x, w)"
            ),
            "a gradient whose product overflows": gradient("(x / y)", "(x * x) / y / x"),
        },
        'gradient.x = "grad.y * (x / y)"',
        inputs="xw",
        options=FULL_RANGE,
    ),
    "hypot of moderate values": Op(
        "Y = isinf(x) || isinf(w) ? INFINITY : sqrt(x * x + w * w);",
        "np.hypot(x, w)",
        {"a range that promises too much": values("1e-18, 1e18", "1e-18, 1e30")},
        "tolerance.range = { float32 = [1e-18, 1e18], float64 = [1e-150, 1e150] }",
        inputs="xw",
        options=FULL_RANGE,
    ),
}
