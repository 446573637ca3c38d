// Batch loops over columns, a file to each subject.
#include "columns.h"

void bind_aim(nb::module_& module);
void bind_bodies(nb::module_& module);
void bind_frames(nb::module_& module);
void bind_claims(nb::module_& module);
void bind_graphs(nb::module_& module);
void bind_rows(nb::module_& module);
void bind_weapons(nb::module_& module);
void bind_rays(nb::module_& module);
void bind_beliefs(nb::module_& module);
void bind_senses(nb::module_& module);
void bind_sight(nb::module_& module);
void bind_hearing(nb::module_& module);
void bind_contacts(nb::module_& module);
void bind_targets(nb::module_& module);
void bind_places(nb::module_& module);

NB_MODULE(_kernels, module) {
    bind_aim(module);
    bind_bodies(module);
    bind_frames(module);
    bind_claims(module);
    bind_graphs(module);
    bind_rows(module);
    bind_weapons(module);
    bind_rays(module);
    bind_senses(module);
    bind_sight(module);
    bind_hearing(module);
    bind_contacts(module);
    bind_beliefs(module);
    bind_targets(module);
    bind_places(module);
}
