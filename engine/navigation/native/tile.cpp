#include "tile.h"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "arrays.h"

namespace defilade {
namespace {

constexpr uint16_t kNoVertex = 0xffff;
constexpr uint16_t kTileEdge = 0x8000;
constexpr const char* kDamaged = "the tile's data is damaged";

template <class Self, class Visit>
void each_array(Self& tile, Visit visit) {
    visit(tile.vertices);
    visit(tile.polygons);
    visit(tile.areas);
    visit(tile.detail_meshes);
    visit(tile.detail_vertices);
    visit(tile.detail_triangles);
    visit(tile.floor);
}

bool all_in_world(const std::vector<float>& points) {
    return std::all_of(points.begin(), points.end(), [](float v) { return std::abs(v) <= 2 * kFarthest; });
}

}  // namespace

// FNV-1a
uint32_t mix(uint32_t hash, const void* data, size_t size) {
    const auto* bytes = static_cast<const uint8_t*>(data);
    for (size_t i = 0; i < size; ++i) hash = (hash ^ bytes[i]) * 16777619u;
    return hash;
}

void Voxels::check() const {
    require(within(cell_size, 0.01, 10) && within(cell_height, 0.005, 10) && within(shift, -10, 10),
            "cell sizes must be from 0.01 to 10 m");
    require(within(tile_cells, 8, 1024) && within(radius, 0, 120), "a tile or a radius has too many cells");
    require(within(crouch, 1, 255) && within(stand, crouch, 255) && within(climb, 0, 255),
            "a body must be from 1 to 255 cells high");
    require(within(slope, 0, 90) && within(edge_error, 0.1, 100) && within(longest_edge, 0, 1e6) &&
                within(merged_region, 0, 1e8) &&
                within(detail_spacing, cell_size, 1000) && within(detail_error, 0.001, 1000) &&
                within(body_radius, 0, 100),
            "a bake setting is out of range");
}

int Tile::bin(float value, int axis) const {
    const float share = (value - header.low[axis]) / (header.high[axis] - header.low[axis]);
    return int(std::clamp(share * kBins, 0.0f, kBins - 1.0f));
}

void Tile::finish() {
    fingerprint_ = mix(2166136261u, vertices.data(), vertices.size() * sizeof(uint16_t));
    fingerprint_ = mix(fingerprint_, polygons.data(), polygons.size() * sizeof(uint16_t));

    auto each_bin = [&](auto visit) {
        for (uint32_t i = 0; i < floor.size() / 9; ++i) {
            const float* t = &floor[size_t(i) * 9];
            const auto xs = std::minmax({bin(t[0], 0), bin(t[3], 0), bin(t[6], 0)});
            const auto zs = std::minmax({bin(t[2], 2), bin(t[5], 2), bin(t[8], 2)});
            for (int z = zs.first; z <= zs.second; ++z)
                for (int x = xs.first; x <= xs.second; ++x) visit(z * kBins + x, i);
        }
    };
    bin_starts_.assign(kBins * kBins + 1, 0);
    each_bin([&](int b, uint32_t) { ++bin_starts_[b + 1]; });
    std::partial_sum(bin_starts_.begin(), bin_starts_.end(), bin_starts_.begin());
    binned_.resize(bin_starts_.back());
    std::vector<uint32_t> next(bin_starts_);
    each_bin([&](int b, uint32_t triangle) { binned_[next[b]++] = triangle; });
}

float Tile::floor_height(const float* point, float below, float above) const {
    constexpr double kSeam = 1e-6;  // share of a triangle, so that none falls between two
    const int b = bin(point[2], 2) * kBins + bin(point[0], 0);
    double best = point[1] - below;
    bool found = false;
    for (uint32_t i = bin_starts_[b]; i < bin_starts_[b + 1]; ++i) {
        const float* t = &floor[size_t(binned_[i]) * 9];
        const double ux = t[3] - t[0], uz = t[5] - t[2], vx = t[6] - t[0], vz = t[8] - t[2];
        const double px = double(point[0]) - t[0], pz = double(point[2]) - t[2];
        const double spread = ux * vz - uz * vx;
        if (spread == 0) continue;
        const double u = (px * vz - pz * vx) / spread, v = (ux * pz - uz * px) / spread;
        if (u < -kSeam || v < -kSeam || u + v > 1 + kSeam) continue;
        const double height = t[1] + u * (t[4] - t[1]) + v * (t[7] - t[1]);
        if (height >= best && height <= point[1] + above) {
            best = height;
            found = true;
        }
    }
    return found ? float(best) : point[1];
}

std::string Tile::to_bytes() const {
    std::string out(reinterpret_cast<const char*>(&header), sizeof header);
    each_array(*this, [&](const auto& values) {
        const uint64_t count = values.size();
        out.append(reinterpret_cast<const char*>(&count), sizeof count);
        if (count) out.append(reinterpret_cast<const char*>(values.data()), count * sizeof values[0]);
    });
    return out;
}

Tile Tile::from_bytes(const char* data, size_t size) {
    auto read = [&](void* out, size_t bytes) {
        require(bytes <= size, kDamaged);
        if (bytes) std::memcpy(out, data, bytes);
        data += bytes;
        size -= bytes;
    };
    Tile tile;
    read(&tile.header, sizeof tile.header);
    each_array(tile, [&](auto& values) {
        uint64_t count;
        read(&count, sizeof count);
        require(count <= size / sizeof values[0], kDamaged);
        values.resize(count);
        read(values.data(), count * sizeof values[0]);
    });
    require(size == 0, kDamaged);
    tile.check();
    tile.finish();
    return tile;
}

// Detour's raycast never ends if an edge leads back the way that it came.
bool Tile::leads_across(uint16_t from, uint16_t to, uint16_t neighbour) const {
    if (neighbour & kTileEdge) {
        const int dx = vertices[to * 3] - vertices[from * 3], dz = vertices[to * 3 + 2] - vertices[from * 3 + 2];
        const int side = neighbour & 0xf;
        return side > 3 || (side % 2 ? dz == 0 && (side == 1 ? dx : -dx) >= 0 : dx == 0 && (side == 0 ? dz : -dz) >= 0);
    }
    if (neighbour >= areas.size()) return false;
    const uint16_t* other = &polygons[neighbour * 2 * kCorners];
    const int corners = int(std::find(other, other + kCorners, kNoVertex) - other);
    for (int j = 0; j < corners; ++j)
        if (other[j] == to && other[(j + 1) % corners] == from) return true;
    return false;
}

void Tile::close_false_edges() {
    for (size_t i = 0; i < areas.size(); ++i) {
        uint16_t* polygon = &polygons[i * 2 * kCorners];
        const size_t corners = std::find(polygon, polygon + kCorners, kNoVertex) - polygon;
        for (size_t j = 0; j < corners; ++j)
            if (!leads_across(polygon[j], polygon[(j + 1) % corners], polygon[kCorners + j]))
                polygon[kCorners + j] = kNoVertex;
    }
}

// Detour trusts every index that it is given.
void Tile::check() const {
    const size_t count = areas.size();
    require(vertices.size() % 3 == 0 && polygons.size() == count * 2 * kCorners && count < kTileEdge &&
                detail_meshes.size() == count * 4 && detail_vertices.size() % 3 == 0 &&
                detail_triangles.size() % 4 == 0 && floor.size() % 9 == 0 && floor.size() / 9 <= kMostTriangles,
            kDamaged);
    require(in_world(header.low) && in_world(header.high) && header.low[0] < header.high[0] &&
                header.low[2] < header.high[2] && all_in_world(detail_vertices) && all_in_world(floor),
            kDamaged);
    for (size_t i = 0; i < count; ++i) {
        const uint16_t* polygon = &polygons[i * 2 * kCorners];
        const size_t corners = std::find(polygon, polygon + kCorners, kNoVertex) - polygon;
        require(corners >= 3 && areas[i] >= kPlainArea && areas[i] <= kNamedAreas + kCrouchOffset, kDamaged);
        for (size_t j = 0; j < corners; ++j) {
            const uint16_t from = polygon[j], to = polygon[(j + 1) % corners];
            require(std::max(from, to) < vertices.size() / 3 && leads_across(from, to, polygon[kCorners + j]),
                    kDamaged);
        }
        const uint32_t* detail = &detail_meshes[i * 4];
        const uint64_t first_vertex = detail[0], vertex_count = detail[1];
        const uint64_t first_triangle = detail[2], triangle_count = detail[3];
        require(within(vertex_count, corners, 255) && first_vertex + vertex_count <= detail_vertices.size() / 3 &&
                    within(triangle_count, 1, 255) &&
                    first_triangle + triangle_count <= detail_triangles.size() / 4,
                kDamaged);
        bool has_outline = false;  // without one, Detour's nearest point reads through a null pointer
        for (size_t j = first_triangle; j < first_triangle + triangle_count; ++j) {
            const uint8_t* triangle = &detail_triangles[j * 4];
            require(*std::max_element(triangle, triangle + 3) < vertex_count, kDamaged);
            has_outline |= (triangle[3] & 0x15) != 0;
        }
        require(has_outline, kDamaged);
    }
}

}  // namespace defilade
