// The mesh as plain arrays, for analysis and drawing.
#include <DetourCommon.h>

#include <algorithm>

#include "mesh.h"

namespace defilade {
namespace {

template <class Visit>
void each_polygon(const Mesh& mesh, Visit visit) {
    int64_t index = 0;
    for (dtPolyRef ref : mesh.polygons()) {
        const dtMeshTile* tile;
        const dtPoly* polygon;
        mesh.detour().getTileAndPolyByRefUnsafe(ref, &tile, &polygon);
        visit(index++, ref, *tile, *polygon);
    }
}

void append_settled(std::vector<double>& points, const Mesh& mesh, dtPolyRef ref, const float* point) {
    float settled[3];
    dtVcopy(settled, point);
    mesh.settle(ref, settled);
    append_point(points, settled);
}

nb::tuple polygons(const Mesh& mesh) {
    std::vector<double> corners, centres, sizes;
    std::vector<int64_t> counts, areas;
    each_polygon(mesh, [&](int64_t, dtPolyRef ref, const dtMeshTile& tile, const dtPoly& polygon) {
        auto corner = [&](int j) { return &tile.verts[polygon.verts[std::min(j, polygon.vertCount - 1)] * 3]; };
        float centre[3] = {};
        double size = 0;
        for (int j = 0; j < kCorners; ++j) append_point(corners, corner(j));
        for (int j = 0; j < polygon.vertCount; ++j) dtVmad(centre, centre, corner(j), 1.0f / polygon.vertCount);
        for (int j = 2; j < polygon.vertCount; ++j) size += dtTriArea2D(corner(0), corner(j - 1), corner(j)) / 2;
        append_settled(centres, mesh, ref, centre);
        sizes.push_back(std::abs(size));
        counts.push_back(polygon.vertCount);
        areas.push_back(mesh.area(ref));
    });
    return nb::make_tuple(to_numpy(std::move(corners), {kCorners, 3}), to_numpy(std::move(counts)),
                          to_numpy(std::move(centres), {3}), to_numpy(std::move(sizes)), to_numpy(std::move(areas)));
}

// Every stretch of every polygon's outline: its ends, its polygon, and the polygon across it or -1.
nb::tuple edges(const Mesh& mesh) {
    struct Stretch { int from, to, across; };  // from and to are in 255ths of the edge, as in Detour
    constexpr int kWhole = 255, kRounding = 2;
    std::vector<double> ends;
    std::vector<int64_t> owners, neighbours;
    std::vector<Stretch> open;
    each_polygon(mesh, [&](int64_t index, dtPolyRef, const dtMeshTile& tile, const dtPoly& polygon) {
        for (int j = 0; j < polygon.vertCount; ++j) {
            auto emit = [&](Stretch stretch) {
                for (int share : {stretch.from, stretch.to}) {
                    float point[3];
                    dtVlerp(point, &tile.verts[polygon.verts[j] * 3],
                            &tile.verts[polygon.verts[(j + 1) % polygon.vertCount] * 3], float(share) / kWhole);
                    append_point(ends, point);
                }
                owners.push_back(index);
                neighbours.push_back(stretch.across);
            };
            open.clear();
            for (unsigned i = polygon.firstLink; i != DT_NULL_LINK; i = tile.links[i].next) {
                const dtLink& link = tile.links[i];
                if (link.edge != j || mesh.index(link.ref) < 0) continue;
                const bool between_tiles = link.side != 0xff;
                open.push_back(
                    {between_tiles ? link.bmin : 0, between_tiles ? link.bmax : kWhole, mesh.index(link.ref)});
            }
            std::sort(open.begin(), open.end(), [](const Stretch& a, const Stretch& b) {
                return a.from != b.from ? a.from < b.from : a.across < b.across;
            });
            int reached = 0;
            for (const Stretch& stretch : open) {
                if (stretch.from > reached + kRounding) emit({reached, stretch.from, -1});
                emit(stretch);
                reached = std::max(reached, stretch.to);
            }
            if (reached < kWhole - kRounding) emit({reached, kWhole, -1});
        }
    });
    return nb::make_tuple(to_numpy(std::move(ends), {2, 3}), to_numpy(std::move(owners)),
                          to_numpy(std::move(neighbours)));
}

nb::tuple triangles(const Mesh& mesh) {
    std::vector<double> corners;
    std::vector<int64_t> owners;
    each_polygon(mesh, [&](int64_t index, dtPolyRef, const dtMeshTile& tile, const dtPoly& polygon) {
        const dtPolyDetail& detail = tile.detailMeshes[&polygon - tile.polys];
        for (int j = 0; j < detail.triCount; ++j) {
            for (int k = 0; k < 3; ++k) {
                const int vertex = tile.detailTris[(detail.triBase + j) * 4 + k];
                append_point(corners, vertex < polygon.vertCount
                                          ? &tile.verts[polygon.verts[vertex] * 3]
                                          : &tile.detailVerts[(detail.vertBase + vertex - polygon.vertCount) * 3]);
            }
            owners.push_back(index);
        }
    });
    return nb::make_tuple(to_numpy(std::move(corners), {3, 3}), to_numpy(std::move(owners)));
}

// The links that Detour joined to kept ground at both ends: their ends, kinds and polygons.
nb::tuple links(const Mesh& mesh) {
    std::vector<double> ends;
    std::vector<int64_t> kinds, joined;
    each_polygon(mesh, [&](int64_t index, dtPolyRef, const dtMeshTile& tile, const dtPoly& polygon) {
        for (unsigned i = polygon.firstLink; i != DT_NULL_LINK; i = tile.links[i].next) {
            Link link;
            if (tile.links[i].edge != 0xff || !mesh.link(tile.links[i].ref, link)) continue;
            const dtPoly& flight = tile.polys[mesh.detour().decodePolyIdPoly(tile.links[i].ref)];
            for (unsigned k = flight.firstLink; k != DT_NULL_LINK; k = tile.links[k].next) {
                const int landing = mesh.index(tile.links[k].ref);
                if (tile.links[k].edge != 1 || landing < 0) continue;
                append_point(ends, link.start);
                append_point(ends, link.end);
                kinds.push_back(link.kind);
                joined.insert(joined.end(), {index, landing});
            }
        }
    });
    return nb::make_tuple(to_numpy(std::move(ends), {2, 3}), to_numpy(std::move(kinds)),
                          to_numpy(std::move(joined), {2}));
}

}  // namespace
}  // namespace defilade

void bind_polygons(nb::class_<defilade::Mesh>& mesh) {
    using namespace defilade;
    mesh.def("polygons", &polygons).def("edges", &edges).def("triangles", &triangles).def("links", &links);
}
