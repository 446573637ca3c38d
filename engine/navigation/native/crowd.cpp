#include "mesh.h"

void bind_crowd(nb::module_&) {}
