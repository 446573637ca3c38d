// A Detour navmesh that never changes, and the queries that the bindings and the crowd share.
// Everything here is in Detour's axes (see arrays.h). Queries share one node pool: hold the GIL.
#pragma once

#include <DetourCommon.h>
#include <DetourNavMesh.h>
#include <DetourNavMeshQuery.h>

#include <memory>
#include <vector>

#include "arrays.h"
#include "tile.h"

namespace defilade {

// Polygon flags. Ground trimmed from the play area has none, so no filter lets it through.
enum Flag : uint16_t { kStand = 1, kCrouch = 2, kFirstLinkFlag = 4 };
enum LinkKind : int { kJumpUp, kDrop, kGap, kMarked, kVault, kLadder, kLift, kGlass, kLinkKinds };
enum PathStatus : int { kNone, kPartial, kComplete };

inline int link_kind(const dtPoly& link) { return int(dtIlog2(link.flags / kFirstLinkFlag)); }

// One way. Both ends are on the real floor.
struct Link {
    float start[3], end[3];
    int kind;
};

// What a metre of each area costs one caller.
struct Filter {
    dtQueryFilter detour;
};

// The tiles that a mesh may hold. A tile's place in it gives its polygons their refs.
struct Grid {
    int column, row, columns, rows;
};

class Mesh {
public:
    using Tiles = std::vector<std::shared_ptr<const Tile>>;
    static constexpr int kMostTiles = 1 << 13;

    // `keep` has a flag for each polygon of each tile, or is null to keep all.
    Mesh(const Voxels& voxels, Grid grid, Tiles tiles, const std::vector<Link>& links, const bool* keep);

    const dtNavMesh& detour() const { return *detour_; }
    dtNavMeshQuery& query() const { return *query_; }
    const dtQueryFilter& ground() const { return ground_; }  // passes all ground and no link

    // The nearest point within `reach` across and `rise` up or down, at the navmesh's height; 0 if none.
    dtPolyRef nearest(const float* point, float reach, float rise, float* found) const;
    // Moves `point`, which is on polygon `ref` as seen from above, to the height of the real floor.
    void settle(dtPolyRef ref, float* point) const;
    // The polygons from one point to another, of any length. Partial paths end as near as they can.
    PathStatus corridor(dtPolyRef from, dtPolyRef to, const float* start, const float* end,
                        const dtQueryFilter& filter, std::vector<dtPolyRef>& polygons) const;
    // The share of the straight way that can be walked; 1 only if it arrives on the floor of `end`.
    float raycast(dtPolyRef from, const float* start, const float* end, const dtQueryFilter& filter) const;

    uint16_t flags(dtPolyRef ref) const;          // 0 for a stale ref
    int area(dtPolyRef ref) const;                // a tile's area id; `ref` must be of kept ground
    bool link(dtPolyRef ref, Link& found) const;  // false for ground, or a stale ref
    int index(dtPolyRef ref) const;               // among the kept ground polygons; -1 for any other
    const std::vector<dtPolyRef>& polygons() const { return refs_; }

private:
    void add(const Tile& tile, int slot, const std::vector<Link>& links, const bool* keep);

    Voxels voxels_;
    Grid grid_;
    int salt_bits_ = 0, most_polygons_ = 0;
    Tiles slots_;
    std::vector<std::vector<int>> indices_;  // by slot, then by polygon
    std::vector<dtPolyRef> refs_;
    std::unique_ptr<dtNavMesh, void (*)(dtNavMesh*)> detour_{dtAllocNavMesh(), dtFreeNavMesh};
    std::unique_ptr<dtNavMeshQuery, void (*)(dtNavMeshQuery*)> query_{dtAllocNavMeshQuery(), dtFreeNavMeshQuery};
    dtQueryFilter ground_;
    mutable std::vector<dtPolyRef> scratch_;
};

}  // namespace defilade

void bind_queries(nb::class_<defilade::Mesh>& mesh);
void bind_polygons(nb::class_<defilade::Mesh>& mesh);
void bind_yardsticks(nb::module_& module);
void bind_crowd(nb::module_& module);
