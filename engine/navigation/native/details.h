// The heights within a tile's polygons, and what Recast's stages share.
#pragma once

#include <Recast.h>

#include <memory>
#include <stdexcept>

#include "tile.h"

namespace defilade {

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

template <class T>
Owned<T> own(T* made, void (*release)(T*)) {
    if (!made) throw std::bad_alloc();
    return Owned<T>(made, release);
}

inline void expect(bool succeeded, const char* stage) {
    if (!succeeded) throw std::runtime_error(std::string("Recast failed to ") + stage);
}

// Fills the tile's detail mesh, and uses up `mesh`. With `skip_flat`, level polygons are not sampled.
void add_details(rcContext& context, const Voxels& voxels, const rcCompactHeightfield& open, rcPolyMesh& mesh,
                 bool skip_flat, Tile& tile);

}  // namespace defilade
