/* The table of a prebuilt library. Its kernel writes out the arguments that it is handed. */
#include <opreg.h>

static int echo(const opreg_call *call) {
    double *y = call->outputs[0].data;
    for (int i = 0; i < 6; i++)
        y[i] = (double)call->integers[i];
    y[5] += call->reals[0];
    return OPREG_OK;
}

static const opreg_entry entries[] = {{"blend", "x:elem bias?:elem; y:elem; count:int data_format:ROWS|COLUMNS share:real negate:int M:int N:int L:int; ", OPREG_FLOAT64, OPREG_ISA_BASELINE, echo}};

const opreg_library opreg_kernels = {1, 1, entries};
