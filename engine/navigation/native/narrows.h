// Ground that a body passes and Recast's voxels lose: slats, planks, tight doorways and vents.
#pragma once

#include <Recast.h>

#include "tile.h"

namespace defilade {

// Lays floor over gaps that are too narrow to fall into.
void bridge_cracks(rcContext& context, const Voxels& voxels, rcHeightfield& solid);

// After erosion, restores a strip down the middle of each narrow place where the triangles leave room for a body.
// `floor` has each span's area as it was before.
void restore_narrows(const Voxels& voxels, const std::vector<float>& triangles, const std::vector<uint8_t>& floor,
                     rcCompactHeightfield& open);

}  // namespace defilade
