#include "details.h"

#include <algorithm>
#include <cmath>

namespace defilade {
namespace {

constexpr uint8_t kOutline = 0x15;  // the flags of a detail triangle's edges that lie on its polygon's

int corner_count(const uint16_t* polygon) {
    return int(std::find(polygon, polygon + kCorners, RC_MESH_NULL_IDX) - polygon);
}

// Visits the spans of a region in a box of cells.
template <class Visit>
void each_span_of(const rcCompactHeightfield& open, uint16_t region, int x0, int z0, int x1, int z1, Visit visit) {
    for (int z = std::max(z0, 0); z <= std::min(z1, open.height - 1); ++z)
        for (int x = std::max(x0, 0); x <= std::min(x1, open.width - 1); ++x) {
            const rcCompactCell& cell = open.cells[z * open.width + x];
            for (int k = cell.index; k < int(cell.index + cell.count); ++k)
                if (open.spans[k].reg == region) visit(int(open.spans[k].y));
        }
}

// Sampling heights is a third of Recast's time, and most polygons need none.
bool is_flat(const rcCompactHeightfield& open, const rcPolyMesh& mesh, int index) {
    const uint16_t* polygon = &mesh.polys[index * 2 * kCorners];
    const int height = mesh.verts[polygon[0] * 3 + 1];
    int x0 = open.width, z0 = open.height, x1 = 0, z1 = 0;
    bool flat = mesh.regs[index] != RC_MULTIPLE_REGS;
    for (int j = 0; j < corner_count(polygon); ++j) {
        const uint16_t* corner = &mesh.verts[polygon[j] * 3];
        const int x = corner[0] + mesh.borderSize, z = corner[2] + mesh.borderSize;
        x0 = std::min(x0, x), z0 = std::min(z0, z), x1 = std::max(x1, x), z1 = std::max(z1, z);
        flat &= corner[1] == height;
    }
    if (flat) each_span_of(open, mesh.regs[index], x0, z0, x1, z1, [&](int y) { flat &= std::abs(y - height) <= 1; });
    return flat;
}

// Where a region winds round to beside itself, Recast may take a height from the storey above or below.
void mend_storey(const Voxels& voxels, const rcCompactHeightfield& open, uint16_t region, const float* corners,
                 int count, float* vertex) {
    constexpr int kAround = 2;  // cells
    float expected = 0, weights = 0;
    for (const float* corner = corners; corner < corners + 3 * count; corner += 3) {
        const float weight = 1 / (std::hypot(corner[0] - vertex[0], corner[2] - vertex[2]) + open.cs);
        expected += weight * corner[1], weights += weight;
    }
    expected /= weights;
    float error = std::abs(vertex[1] - expected) - voxels.crouch * open.ch;
    if (error <= 0) return;
    const int x = int((vertex[0] - open.bmin[0]) / open.cs), z = int((vertex[2] - open.bmin[2]) / open.cs);
    each_span_of(open, region, x - kAround, z - kAround, x + kAround, z + kAround, [&](int y) {
        const float height = open.bmin[1] + y * open.ch;
        if (std::abs(height - expected) < error) error = std::abs(height - expected), vertex[1] = height;
    });
}

void add_fan(int corners, std::vector<uint8_t>& triangles) {
    for (uint8_t j = 2; j < corners; ++j) {
        const uint8_t outline = (j == 2 ? 0x01 : 0) | 0x04 | (j == corners - 1 ? 0x10 : 0);
        triangles.insert(triangles.end(), {0, uint8_t(j - 1), j, outline});
    }
}

}  // namespace

void add_details(rcContext& context, const Voxels& voxels, const rcCompactHeightfield& open, rcPolyMesh& mesh,
                 bool skip_flat, Tile& tile) {
    std::vector<int> sampled_as(mesh.npolys, -1);
    int sampled = 0;
    for (int i = 0; i < mesh.npolys; ++i) {
        if (skip_flat && is_flat(open, mesh, i)) continue;
        std::copy_n(&tile.polygons[i * 2 * kCorners], 2 * kCorners, &mesh.polys[sampled * 2 * kCorners]);
        mesh.regs[sampled] = mesh.regs[i];
        sampled_as[i] = sampled++;
    }
    mesh.npolys = sampled;
    auto detail = own(rcAllocPolyMeshDetail(), rcFreePolyMeshDetail);
    expect(
        rcBuildPolyMeshDetail(&context, mesh, open, float(voxels.detail_spacing), float(voxels.detail_error), *detail),
        "sample heights");

    std::vector<float>& vertices = tile.detail_vertices;
    std::vector<uint8_t>& triangles = tile.detail_triangles;
    for (int i = 0; i < tile.polygon_count(); ++i) {
        const uint16_t* polygon = &tile.polygons[i * 2 * kCorners];
        const int corners = corner_count(polygon);
        const size_t first_vertex = vertices.size(), first_triangle = triangles.size();
        for (int j = 0; j < corners; ++j)
            for (int axis = 0; axis < 3; ++axis)
                vertices.push_back(mesh.bmin[axis] +
                                   mesh.verts[polygon[j] * 3 + axis] * (axis == 1 ? mesh.ch : mesh.cs));
        if (sampled_as[i] >= 0) {
            const unsigned* found = &detail->meshes[sampled_as[i] * 4];
            for (unsigned j = corners; j < found[1]; ++j) {
                float* vertex = &detail->verts[(found[0] + j) * 3];
                vertex[1] -= mesh.ch;  // Recast lifts them by a cell
                mend_storey(voxels, open, mesh.regs[sampled_as[i]], &vertices[first_vertex], corners, vertex);
                vertices.insert(vertices.end(), vertex, vertex + 3);
            }
            const uint8_t* const first = &detail->tris[found[2] * 4];
            // Recast can leave a sliver with no triangle on its outline, which Detour does not survive.
            bool has_outline = false;
            for (unsigned j = 0; j < found[3]; ++j) has_outline |= (first[j * 4 + 3] & kOutline) != 0;
            if (has_outline) triangles.insert(triangles.end(), first, first + 4 * found[3]);
        }
        if (triangles.size() == first_triangle) add_fan(corners, triangles);
        for (size_t value : {first_vertex / 3, (vertices.size() - first_vertex) / 3, first_triangle / 4,
                             (triangles.size() - first_triangle) / 4})
            tile.detail_meshes.push_back(uint32_t(value));
    }
    for (size_t i = 1; i < vertices.size(); i += 3)
        tile.header.high[1] = std::max(tile.header.high[1], vertices[i] + mesh.ch);
}

}  // namespace defilade
