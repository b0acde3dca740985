// Each input is read as DCD, XTC, PDB, GRO and PSF.
#include "formats/read/molecules/psf.h"
#include "tests/fuzz/harness.h"

static void fuzz_psf(Bytes bytes) {
    Error error;
    ColumnList columns = {0};
    Source *source = source_from_memory("input", bytes, &error);
    Table *table = source ? psf_read(source, &columns, &error) : NULL;
    if (table)
        table->close(table);
    column_list_free(&columns);
    source_close(source);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const FORMATS[] = {"dcd", "xtc", "pdb", "gro"};
    for (size_t i = 0; i < COUNT_OF(FORMATS); i++)
        fuzz_reader(FORMATS[i], data, size);
    fuzz_psf((Bytes){(const char *)data, size});
    return 0;
}
