// Batch loops over columns, a file to each subject.
#include "columns.h"

void bind_aim(nb::module_& module);
void bind_graphs(nb::module_& module);

NB_MODULE(_kernels, module) {
    bind_aim(module);
    bind_graphs(module);
}
