// Recast's stages, run on one tile.
#include <Recast.h>

#include <algorithm>
#include <cfloat>

#include "arrays.h"
#include "details.h"
#include "narrows.h"
#include "tile.h"

namespace defilade {
namespace {

constexpr int kLedge = kNamedAreas;  // added to the area of a span at a ledge, until erosion

// The upward part of a triangle's unit normal.
float upness(const float* t) {
    const double u[3] = {t[3] - t[0], t[4] - t[1], t[5] - t[2]}, v[3] = {t[6] - t[0], t[7] - t[1], t[8] - t[2]};
    const double x = u[1] * v[2] - u[2] * v[1], y = u[2] * v[0] - u[0] * v[2], z = u[0] * v[1] - u[1] * v[0];
    const double length = std::sqrt(x * x + y * y + z * z);
    return length > 0 ? float(y / length) : 0.0f;
}

class Baker {
public:
    Baker(const Voxels& voxels, int column, int row, const TileInput& input)
        : v_(voxels), input_(input), side_(voxels.tile_cells + 2 * voxels.border()) {
        tile_.header = {column, row, {float(v_.corner(column)), 0, float(v_.corner(row))},
                        {float(v_.corner(column + 1)), 0, float(v_.corner(row + 1))}};
        const Tile::Header& h = tile_.header;
        require(in_world(h.low) && in_world(h.high) && h.low[0] < h.high[0] && h.low[2] < h.high[2],
                "the tile is too far from the origin");
    }

    Tile run(bool bare) {
        if (rasterise(bare)) {
            if (!bare) mark_volumes();
            if (!bare) mark_low_ceilings();
            if (make_polygons(bare) && !bare) keep_floor();
        }
        tile_.finish();
        return std::move(tile_);
    }

private:
    bool rasterise(bool bare) {
        std::vector<uint8_t> areas(input_.areas);
        const float flattest = float(std::cos(v_.slope * RC_PI / 180));
        float lowest = FLT_MAX;
        for (size_t i = 0; i < areas.size(); ++i) {
            const float* t = &input_.triangles[i * 9];
            if (upness(t) <= flattest) areas[i] = RC_NULL_AREA;
            if (areas[i]) lowest = std::min({lowest, t[1], t[4], t[7]});
        }
        if (lowest == FLT_MAX) return false;

        // Recast rounds heights up. Lifting the grid a hair keeps floors at round heights exact.
        const double base = (std::floor(lowest / v_.cell_height) - 2 + 0.02) * v_.cell_height;
        const float margin = float(v_.border() * v_.cell_size);
        const Tile::Header& h = tile_.header;
        const float low[3] = {h.low[0] - margin, float(base), h.low[2] - margin};
        const float high[3] = {h.high[0] + margin, float(base + (RC_SPAN_MAX_HEIGHT - 1) * v_.cell_height),
                               h.high[2] + margin};
        auto solid = own(rcAllocHeightfield(), rcFreeHeightField);
        expect(rcCreateHeightfield(&context_, *solid, side_, side_, low, high, float(v_.cell_size),
                                   float(v_.cell_height)) &&
                   rcRasterizeTriangles(&context_, input_.triangles.data(), areas.data(), int(areas.size()),
                                        *solid, v_.climb),
               "rasterise");
        rcFilterLowHangingWalkableObstacles(&context_, v_.climb, *solid);
        if (!bare) bridge_cracks(context_, v_, *solid);
        if (bare) rcFilterLedgeSpans(&context_, headroom_, v_.climb, *solid);
        else mark_ledges(*solid);
        rcFilterWalkableLowHeightSpans(&context_, headroom_, *solid);
        expect(rcBuildCompactHeightfield(&context_, headroom_ + 1, v_.climb, *solid, *open_), "find open space");
        if (!open_->spanCount) return false;
        std::vector<uint8_t> floor(open_->areas, open_->areas + open_->spanCount);
        for (size_t i = 0; i < floor.size(); ++i)
            if (floor[i] > kLedge) floor[i] -= kLedge, open_->areas[i] = RC_NULL_AREA;
        expect(rcErodeWalkableArea(&context_, v_.radius, *open_), "erode");
        if (!bare) restore_narrows(v_, input_.triangles, floor, *open_);
        return true;
    }

    // Recast would drop the spans along a ledge, which are most of a plank. They are kept, and marked.
    void mark_ledges(rcHeightfield& solid) {
        std::vector<std::pair<rcSpan*, uint8_t>> walkable;
        for (int i = 0; i < side_ * side_; ++i)
            for (rcSpan* span = solid.spans[i]; span; span = span->next)
                if (span->area) walkable.emplace_back(span, uint8_t(span->area));
        rcFilterLedgeSpans(&context_, headroom_, v_.climb, solid);
        for (const auto& [span, area] : walkable)
            if (!span->area) span->area = area + kLedge;
    }

    template <class Visit>
    void each_span(Visit visit) {
        for (int z = 0; z < side_; ++z)
            for (int x = 0; x < side_; ++x) {
                const rcCompactCell& cell = open_->cells[z * side_ + x];
                for (int i = cell.index; i < int(cell.index + cell.count); ++i) visit(x, z, i);
            }
    }

    void mark_volumes() {
        std::vector<uint8_t> in_bounds;
        for (const Volume& box : input_.volumes) {
            if (box.area == kBounds) in_bounds.resize(open_->spanCount);
            const double cosine = std::cos(box.yaw), sine = std::sin(box.yaw);
            each_span([&](int x, int z, int i) {
                const double east = open_->bmin[2] + (z + 0.5) * v_.cell_size - box.centre[0];
                const double north = open_->bmin[0] + (x + 0.5) * v_.cell_size - box.centre[1];
                const double up = open_->bmin[1] + open_->spans[i].y * v_.cell_height - box.centre[2];
                if (!open_->areas[i] || std::abs(up) > box.half[2] ||
                    std::abs(east * cosine + north * sine) > box.half[0] ||
                    std::abs(north * cosine - east * sine) > box.half[1])
                    return;
                if (box.area == kBounds) in_bounds[i] = 1;
                else open_->areas[i] = box.area == kNoGround ? RC_NULL_AREA : uint8_t(box.area);
            });
        }
        for (size_t i = 0; i < in_bounds.size(); ++i)
            if (!in_bounds[i]) open_->areas[i] = RC_NULL_AREA;
    }

    // Ground within a body's radius of a low ceiling is crouch-only too, or heads would clip its edge.
    void mark_low_ceilings() {
        struct Place { int x, z, span; };
        std::vector<Place> front, next;
        std::vector<uint8_t> low(open_->spanCount);
        each_span([&](int x, int z, int i) {
            if (int(open_->spans[i].h) >= v_.stand) return;
            low[i] = 1;
            front.push_back({x, z, i});
        });
        for (int step = 0; step < v_.radius; ++step, front.swap(next), next.clear())
            for (const Place& place : front)
                for (int way = 0; way < 4; ++way) {
                    const int layer = rcGetCon(open_->spans[place.span], way);
                    if (layer == RC_NOT_CONNECTED) continue;
                    const int x = place.x + rcGetDirOffsetX(way), z = place.z + rcGetDirOffsetY(way);
                    const int i = int(open_->cells[z * side_ + x].index) + layer;
                    if (!std::exchange(low[i], uint8_t(1))) next.push_back({x, z, i});
                }
        for (size_t i = 0; i < low.size(); ++i)
            if (low[i] && open_->areas[i]) open_->areas[i] += kCrouchOffset;
    }

    bool regions_overlap() const {
        for (int c = 0; c < side_ * side_; ++c) {
            const rcCompactSpan* spans = open_->spans + open_->cells[c].index;
            for (int i = 1; i < int(open_->cells[c].count); ++i)
                for (int j = 0; j < i; ++j)
                    if (spans[i].reg && !(spans[i].reg & RC_BORDER_REG) && spans[i].reg == spans[j].reg) return true;
        }
        return false;
    }

    bool make_polygons(bool bare) {
        expect(rcBuildDistanceField(&context_, *open_) &&
                   rcBuildRegions(&context_, *open_, v_.border(), 0, v_.merged_region),
               "make regions");
        // A region that passes over itself, as on a stairwell, has no true outline. Monotone ones never do.
        if (regions_overlap())
            expect(rcBuildRegionsMonotone(&context_, *open_, v_.border(), 0, v_.merged_region), "make regions");
        auto contours = own(rcAllocContourSet(), rcFreeContourSet);
        expect(rcBuildContours(&context_, *open_, float(v_.edge_error), v_.longest_edge, *contours),
               "trace contours");
        if (!contours->nconts) return false;
        auto mesh = own(rcAllocPolyMesh(), rcFreePolyMesh);
        expect(rcBuildPolyMesh(&context_, *contours, kCorners, *mesh), "make polygons");
        if (!mesh->npolys) return false;

        tile_.vertices.assign(mesh->verts, mesh->verts + mesh->nverts * 3);
        tile_.polygons.assign(mesh->polys, mesh->polys + mesh->npolys * 2 * kCorners);
        tile_.areas.assign(mesh->areas, mesh->areas + mesh->npolys);
        tile_.header.low[1] = tile_.header.high[1] = mesh->bmin[1];
        add_details(context_, v_, *open_, *mesh, !bare, tile_);
        tile_.close_false_edges();
        return true;
    }

    void keep_floor() {
        constexpr float kSheer = 0.1f;  // upness under which a face is a wall
        for (size_t i = 0; i < input_.areas.size(); ++i) {
            const float* t = &input_.triangles[i * 9];
            if (upness(t) > kSheer) tile_.floor.insert(tile_.floor.end(), t, t + 9);
        }
    }

    const Voxels& v_;
    const TileInput& input_;
    const int side_;
    // Recast wants more than this. A floor is rounded up and a ceiling down, which costs a vent up to two cells.
    const int headroom_ = std::max(v_.crouch - 2, 1);
    rcContext context_{false};
    Owned<rcCompactHeightfield> open_ = own(rcAllocCompactHeightfield(), rcFreeCompactHeightfield);
    Tile tile_;
};

}  // namespace

Tile bake_tile(const Voxels& voxels, int column, int row, const TileInput& input, bool bare) {
    return Baker(voxels, column, row, input).run(bare);
}

}  // namespace defilade
