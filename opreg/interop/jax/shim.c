/* The one handler that XLA calls for every op. It finds a tape by its number and has it played. The
 * operands are the call's inputs and then its outputs, the last of which is scratch memory. */
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>

#include <xla/ffi/api/c_api.h>

/* As opreg_play, in the extension. */
typedef _Bool player(const void *tape, void *const *operands, void *scratch, char *error,
                     size_t room);

typedef struct entry {
    int64_t number;
    player *play;
    const void *tape;
    const struct entry *next;
} entry;

enum { BUCKETS = 4096, ERROR_BYTES = 1024 };

static const entry *_Atomic buckets[BUCKETS];

/* One thread at a time may add, while any number run. */
int opreg_add_tape(int64_t number, player *play, const void *tape) {
    entry *added = malloc(sizeof *added);
    if (!added)
        return 0;
    *added = (entry){number, play, tape, buckets[(uint64_t)number % BUCKETS]};
    buckets[(uint64_t)number % BUCKETS] = added;
    return 1;
}

static XLA_FFI_Error *fail(const XLA_FFI_CallFrame *frame, const char *message) {
    XLA_FFI_Error_Create_Args args = {XLA_FFI_Error_Create_Args_STRUCT_SIZE, NULL, message,
                                      XLA_FFI_Error_Code_INVALID_ARGUMENT};
    return frame->api->XLA_FFI_Error_Create(&args);
}

XLA_FFI_Error *opreg_handle(XLA_FFI_CallFrame *frame) {
    if (frame->extension_start && frame->extension_start->type == XLA_FFI_Extension_Metadata) {
        XLA_FFI_Metadata *asked = ((XLA_FFI_Metadata_Extension *)frame->extension_start)->metadata;
        asked->api_version = (XLA_FFI_Api_Version){XLA_FFI_Api_Version_STRUCT_SIZE, NULL,
                                                   XLA_FFI_API_MAJOR, XLA_FFI_API_MINOR};
        asked->traits = 0;
        asked->state_type_id = (XLA_FFI_TypeId){0};
        return NULL;
    }
    const int64_t number = *(const int64_t *)((XLA_FFI_Scalar *)frame->attrs.attrs[0])->value;
    const entry *found = buckets[(uint64_t)number % BUCKETS];
    while (found && found->number != number)
        found = found->next;
    if (!found)
        return fail(frame, "opreg: this call was compiled in another process; trace it again here");
    const int64_t first = frame->args.size, count = first + frame->rets.size;
    void *data[count];
    for (int64_t i = 0; i < count; i++)
        data[i] =
            ((XLA_FFI_Buffer *)(i < first ? frame->args.args[i] : frame->rets.rets[i - first]))
                ->data;
    char error[ERROR_BYTES];
    const _Bool ran = found->play(found->tape, data, data[count - 1], error, sizeof error);
    return ran ? NULL : fail(frame, error);
}
