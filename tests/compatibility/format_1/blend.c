static void blend_rows(const void *context, int64_t begin, int64_t end) {
    const blend_args *args = context;
    const bool by_rows = args->data_format == BLEND_DATA_FORMAT_ROWS;
    for (int64_t m = begin; m < end; m++) {
        for (int64_t n = 0; n < args->L; n++) {
            double sum = args->x.data[by_rows ? m * args->N + n : n * args->M + m];
            sum += args->bias.data ? args->share * args->bias.data[m] : 0;
            args->y.data[m * args->L + n] = args->negate ? -sum : sum;
        }
    }
}

static int blend_kernel(const opreg_call *call, const blend_args *args) {
    opreg_parallel_for(call, args->M, args->L * OPREG_ELEM_BYTES, blend_rows, args);
    return OPREG_OK;
}
