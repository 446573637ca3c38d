// The module: tiles, filters and meshes, with every input checked before Recast or Detour sees it.
#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/vector.h>

#include <cstring>

#include "mesh.h"

using namespace defilade;
using namespace nb::literals;

namespace {

constexpr double kCheapest = 1e-3, kDearest = 1e6;

void make_voxels(Voxels* self, double cell_size, double cell_height, double shift, int tile_cells, int radius,
                 int stand, int crouch, int climb, double slope, double edge_error, int longest_edge,
                 int merged_region, double detail_spacing, double detail_error, double body_radius) {
    const Voxels voxels{cell_size, cell_height, shift,      tile_cells,   radius,        stand,          crouch,
                        climb,     slope,       edge_error, longest_edge, merged_region, detail_spacing, detail_error,
                        body_radius};
    voxels.check();
    new (self) Voxels(voxels);
}

Tile bake(const Voxels& voxels, int x, int y, Input<float, -1, 3, 3> triangles, Input<uint8_t, -1> areas,
          Input<double, -1, 8> volumes, bool bare) {
    require(triangles.shape(0) == areas.shape(0), "there must be one area for each triangle");
    require(areas.shape(0) <= kMostTriangles, "the tile has too many triangles");
    require(within(x, -1e8, 1e8) && within(y, -1e8, 1e8), "the tile is too far from the origin");
    TileInput input{std::vector<float>(triangles.size()), {areas.data(), areas.data() + areas.size()}, {}};
    input.volumes.resize(volumes.shape(0));
    if (volumes.size()) std::memcpy(input.volumes.data(), volumes.data(), volumes.size() * sizeof(double));
    for (size_t i = 0; i < input.triangles.size(); i += 3) to_detour(triangles.data() + i, &input.triangles[i]);
    for (uint8_t area : input.areas) require(area <= kNamedAreas, "an area id is out of range");
    for (const Volume& box : input.volumes)
        require(in_world(box.centre) && in_world(box.half) && std::isfinite(box.yaw) &&
                    (box.area == kBounds || box.area == kNoGround || within(box.area, kPlainArea, kNamedAreas)),
                "a volume is not finite, or its area id is out of range");
    nb::gil_scoped_release unlocked;
    return bake_tile(voxels, y, x, input, bare);
}

void make_filter(Filter* self, const std::array<double, DT_MAX_AREAS>& costs, uint16_t forbidden) {
    Filter filter;
    for (int area = 0; area < DT_MAX_AREAS; ++area) {
        require(within(costs[area], kCheapest, kDearest), "costs must be from 0.001 to 1,000,000");
        filter.detour.setAreaCost(area, float(costs[area]));
    }
    filter.detour.setExcludeFlags(forbidden);
    new (self) Filter(filter);
}

void make_mesh(Mesh* self, const Voxels& voxels, const std::array<int, 4>& grid,
               const std::vector<std::shared_ptr<Tile>>& tiles, Input<double, -1, 2, 3> ends,
               Input<int64_t, -1> kinds, std::optional<Input<bool, -1>> keep) {
    require(ends.shape(0) == kinds.shape(0), "there must be one kind for each link");
    std::vector<Link> links(kinds.shape(0));
    for (size_t i = 0; i < links.size(); ++i) {
        require(within(double(kinds(i)), 0, kLinkKinds - 1), "a link's kind is out of range");
        to_detour(ends.data() + i * 6, links[i].start);
        to_detour(ends.data() + i * 6 + 3, links[i].end);
        links[i].kind = int(kinds(i));
    }
    size_t polygons = 0;
    for (const auto& tile : tiles) {
        require(tile != nullptr, "a tile is missing");
        polygons += tile->polygon_count();
    }
    require(!keep || keep->shape(0) == polygons, "there must be one flag for each polygon");
    new (self) Mesh(voxels, {grid[1], grid[0], grid[3], grid[2]}, {tiles.begin(), tiles.end()}, links,
                    keep ? keep->data() : nullptr);
}

}  // namespace

NB_MODULE(_native, module) {
    // A program may well end with a level still loaded.
    nanobind::set_leak_warnings(false);
    module.attr("MOST_TILES") = Mesh::kMostTiles;
    module.attr("PLAIN_AREA") = kPlainArea;
    module.attr("NAMED_AREAS") = kNamedAreas;
    module.attr("CROUCH_OFFSET") = kCrouchOffset;
    module.attr("FIRST_LINK_AREA") = kFirstLinkArea;
    module.attr("FERRY_AREA") = kFerryArea;
    module.attr("BOUNDS") = kBounds;
    module.attr("NO_GROUND") = kNoGround;
    module.attr("CROUCH_FLAG") = int(kCrouch);
    module.attr("FIRST_LINK_FLAG") = int(kFirstLinkFlag);

    nb::class_<Voxels>(module, "Voxels")
        .def("__init__", &make_voxels, "cell_size"_a, "cell_height"_a, "shift"_a, "tile_cells"_a, "radius"_a,
             "stand"_a, "crouch"_a, "climb"_a, "slope"_a, "edge_error"_a, "longest_edge"_a, "merged_region"_a,
             "detail_spacing"_a, "detail_error"_a, "body_radius"_a)
        .def_ro("shift", &Voxels::shift)
        .def_prop_ro("tile_size", &Voxels::tile_size)
        .def_prop_ro("margin", [](const Voxels& self) { return self.border() * self.cell_size; });

    nb::class_<Tile>(module, "Tile")
        .def_prop_ro("place", [](const Tile& self) { return nb::make_tuple(self.header.row, self.header.column); })
        .def_prop_ro("polygon_count", &Tile::polygon_count)
        .def("to_bytes",
             [](const Tile& self) {
                 const std::string data = self.to_bytes();
                 return nb::bytes(data.data(), data.size());
             })
        .def_static("from_bytes", [](nb::bytes data) { return Tile::from_bytes(data.c_str(), data.size()); });
    module.def("bake_tile", &bake, "voxels"_a, "x"_a, "y"_a, "triangles"_a, "areas"_a, "volumes"_a, "bare"_a = false);

    nb::class_<Filter>(module, "Filter").def("__init__", &make_filter);

    nb::class_<Mesh> mesh(module, "Mesh");
    mesh.def("__init__", &make_mesh, "voxels"_a, "grid"_a, "tiles"_a, "ends"_a, "kinds"_a, "keep"_a.none());
    bind_queries(mesh);
    bind_polygons(mesh);
    bind_yardsticks(module);
    bind_crowd(module);
}
