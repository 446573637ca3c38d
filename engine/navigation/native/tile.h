// One square of baked ground: Recast's polygons, and the real triangles under them.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace defilade {

constexpr int kCorners = 6;  // the most that a polygon has
constexpr size_t kMostTriangles = 16'000'000;  // in one tile, so that the floor's bins can count them

// A tile's area ids: named areas, then the same again under a low ceiling.
constexpr int kPlainArea = 1;
constexpr int kNamedAreas = 29;  // plain ground among them
constexpr int kCrouchOffset = 30;
// Detour has 64 ids to hang costs on, and the kinds of link take the last. So where a level names over 24 areas,
// crouching in the last few costs what it does on plain ground.
constexpr int kFirstLinkArea = 56;
constexpr int kFerryArea = 30;  // a lift that goes farther across than up, and so costs less a metre

// Recast's own units: lengths are in cells unless they say otherwise.
struct Voxels {
    double cell_size, cell_height;  // metres
    double shift;                   // metres from the world's origin to the grid's, along both axes
    int tile_cells, radius, stand, crouch, climb;
    double slope;  // degrees
    double edge_error;
    int longest_edge, merged_region;
    double detail_spacing, detail_error;  // metres
    double body_radius;                   // metres

    void check() const;
    int border() const { return radius + 3; }
    double tile_size() const { return tile_cells * cell_size; }
    double corner(int tile) const { return shift + tile * tile_size(); }
};

// Everything is in Detour's axes, so `column` runs along Python's y and `row` along its x.
class Tile {
public:
    struct Header {
        int32_t column, row;
        float low[3], high[3];
    } header{};
    std::vector<uint16_t> vertices;  // 3 each, in cells
    std::vector<uint16_t> polygons;  // kCorners vertices, then kCorners neighbours
    std::vector<uint8_t> areas;
    std::vector<uint32_t> detail_meshes;    // 4 a polygon
    std::vector<float> detail_vertices;     // 3 each
    std::vector<uint8_t> detail_triangles;  // 4 each
    std::vector<float> floor;               // 9 a triangle

    int polygon_count() const { return int(areas.size()); }
    uint32_t fingerprint() const { return fingerprint_; }

    // Recast can leave a flat sliver with an edge that faces the wrong way. This makes such edges walls.
    void close_false_edges();
    // Call once the fields above are filled.
    void finish();
    // The height of the real floor at a point of the navmesh, or the point's own over a crack.
    float floor_height(const float* point, float below, float above) const;

    std::string to_bytes() const;
    static Tile from_bytes(const char* data, size_t size);

private:
    static constexpr int kBins = 16;  // along each side
    int bin(float value, int axis) const;
    void check() const;
    bool leads_across(uint16_t from, uint16_t to, uint16_t neighbour) const;

    std::vector<uint32_t> bin_starts_, binned_;
    uint32_t fingerprint_ = 0;
};

// A box turned about the vertical, in Python's axes.
struct Volume {
    double centre[3], half[3], yaw /* radians */, area /* kBounds, kNoGround, or an area id */;
};
constexpr int kBounds = 0, kNoGround = -1;

// An area of 0 marks a triangle that is in the way but never walked on.
struct TileInput {
    std::vector<float> triangles;  // 9 each, in Detour's axes
    std::vector<uint8_t> areas;
    std::vector<Volume> volumes;
};

// `bare` runs Recast's stages alone, as a yardstick: no narrows, crouching, volumes or real floor.
Tile bake_tile(const Voxels& voxels, int column, int row, const TileInput& input, bool bare);

uint32_t mix(uint32_t hash, const void* data, size_t size);

}  // namespace defilade
