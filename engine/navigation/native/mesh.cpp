#include "mesh.h"

#include <DetourCommon.h>
#include <DetourNavMeshBuilder.h>

#include <algorithm>
#include <cfloat>
#include <unordered_map>

namespace defilade {
namespace {

constexpr int kRefBits = 22;  // of 32, for the tile and the polygon; Detour wants the rest as salt
constexpr int kMostNodes = 65535;
constexpr int kMostLegs = 16;        // searches chained when one runs out of nodes
constexpr float kLinkReach = 0.3f;   // metres from a link's end to the ground that it joins
constexpr float kFloorSlack = 0.2f;  // metres, beyond a step, between the navmesh and the real floor
constexpr float kHair = 0.01f;       // metres

class Nearest final : public dtPolyQuery {
public:
    Nearest(const dtNavMeshQuery& query, const float* point, float reach, float rise, float step)
        : query_(query), point_(point), reach_(reach), rise_(rise), step_(step) {}

    void process(const dtMeshTile*, dtPoly**, dtPolyRef* refs, int count) override {
        for (int i = 0; i < count; ++i) {
            float candidate[3];
            if (dtStatusFailed(query_.closestPointOnPoly(refs[i], point_, candidate, nullptr))) continue;
            const float across = dtVdist2DSqr(point_, candidate), up = std::abs(point_[1] - candidate[1]);
            if (across > reach_ * reach_ || up > rise_) continue;
            // Heights within a step are all but equal, since the navmesh only follows the floor roughly.
            const float distance = across + dtSqr(std::max(up - step_, 0.0f)) + up * 1e-6f;
            if (distance >= squared) continue;
            squared = distance;
            ref = refs[i];
            dtVcopy(found, candidate);
        }
    }

    dtPolyRef ref = 0;
    float found[3] = {}, squared = FLT_MAX;

private:
    const dtNavMeshQuery& query_;
    const float* point_;
    const float reach_, rise_, step_;
};

// Joins legs of a path, dropping any stretch that a later leg walks back over.
void remove_loops(std::vector<dtPolyRef>& polygons) {
    std::unordered_map<dtPolyRef, size_t> last;
    for (size_t i = 0; i < polygons.size(); ++i) last[polygons[i]] = i;
    size_t kept = 0;
    for (size_t i = 0; i < polygons.size(); ++i) {
        i = last[polygons[i]];
        polygons[kept++] = polygons[i];
    }
    polygons.resize(kept);
}

}  // namespace

Mesh::Mesh(const Voxels& voxels, Grid grid, Tiles tiles, const std::vector<Link>& links, const bool* keep)
    : voxels_(voxels), grid_(grid), scratch_(kMostNodes) {
    if (!detour_ || !query_) throw std::bad_alloc();
    require(grid.columns > 0 && grid.rows > 0 && int64_t(grid.columns) * grid.rows <= kMostTiles,
            "the grid has no tiles, or too many");
    const int count = grid.columns * grid.rows, tile_bits = int(dtIlog2(dtNextPow2(count)));
    const int polygon_bits = std::min(kRefBits - tile_bits, 15);
    salt_bits_ = 32 - tile_bits - polygon_bits;
    most_polygons_ = 1 << polygon_bits;
    const float size = float(voxels.tile_size());
    const dtNavMeshParams params{
        {float(voxels.corner(grid.column)), 0, float(voxels.corner(grid.row))}, size, size, count, most_polygons_};
    require(in_world(params.orig), "the grid is too far from the origin");
    if (dtStatusFailed(detour_->init(&params))) throw std::bad_alloc();

    std::vector<std::vector<Link>> leaving(count);
    for (Link link : links) {
        // Detour drops a link that starts on the border of two tiles, so it is moved a hair towards its own ground.
        for (int axis : {0, 2}) {
            const double tiles_along = (link.start[axis] - voxels.shift) / voxels.tile_size();
            if (std::abs(tiles_along - std::round(tiles_along)) * voxels.tile_size() < kHair / 4)
                link.start[axis] += std::copysign(kHair / 2, link.start[axis] - link.end[axis]);
        }
        const double column = std::floor((link.start[0] - voxels.shift) / voxels.tile_size()) - grid.column;
        const double row = std::floor((link.start[2] - voxels.shift) / voxels.tile_size()) - grid.row;
        if (within(column, 0, grid.columns - 1) && within(row, 0, grid.rows - 1))
            leaving[size_t(row * grid.columns + column)].push_back(link);
    }
    slots_.resize(count);
    indices_.resize(count);
    for (const auto& tile : tiles) {
        const int64_t column = int64_t(tile->header.column) - grid.column, row = int64_t(tile->header.row) - grid.row;
        require(within(column, 0, grid.columns - 1) && within(row, 0, grid.rows - 1), "a tile is off the grid");
        const int slot = int(row * grid.columns + column);
        require(!slots_[slot], "two tiles are in one place");
        slots_[slot] = tile;
        if (tile->polygon_count()) add(*tile, slot, leaving[slot], keep);
        if (keep) keep += tile->polygon_count();
    }
    const size_t nodes = std::min<size_t>(kMostNodes, 4 * (refs_.size() + links.size()) + 64);
    if (dtStatusFailed(query_->init(detour_.get(), int(nodes)))) throw std::bad_alloc();
    ground_.setIncludeFlags(kStand | kCrouch);
}

void Mesh::add(const Tile& tile, int slot, const std::vector<Link>& links, const bool* keep) {
    const int count = tile.polygon_count();
    if (count + links.size() > size_t(most_polygons_) || tile.vertices.size() / 3 + 2 * links.size() >= 0xffff)
        throw std::overflow_error("a tile has too many polygons");
    std::vector<uint16_t> flags(count), link_flags;
    for (int i = 0; i < count; ++i)
        if (!keep || keep[i]) flags[i] = tile.areas[i] > kCrouchOffset ? kCrouch : kStand;
    std::vector<uint8_t> areas(tile.areas);
    for (uint8_t& area : areas)
        if (area >= kFirstLinkArea) area = kPlainArea + kCrouchOffset;
    std::vector<float> ends, reaches(links.size(), kLinkReach);
    std::vector<uint8_t> link_areas, one_way(links.size(), 0);
    for (const Link& link : links) {
        ends.insert(ends.end(), link.start, link.start + 3);
        ends.insert(ends.end(), link.end, link.end + 3);
        link_flags.push_back(uint16_t(kFirstLinkFlag << link.kind));
        const bool ferry =
            link.kind == kLift && dtVdist2D(link.start, link.end) > 2 * std::abs(link.end[1] - link.start[1]);
        link_areas.push_back(uint8_t(ferry ? kFerryArea : kFirstLinkArea + link.kind));
    }

    dtNavMeshCreateParams p{};
    p.verts = tile.vertices.data();
    p.vertCount = int(tile.vertices.size() / 3);
    p.polys = tile.polygons.data();
    p.polyFlags = flags.data();
    p.polyAreas = areas.data();
    p.polyCount = count;
    p.nvp = kCorners;
    p.detailMeshes = tile.detail_meshes.data();
    p.detailVerts = tile.detail_vertices.data();
    p.detailVertsCount = int(tile.detail_vertices.size() / 3);
    p.detailTris = tile.detail_triangles.data();
    p.detailTriCount = int(tile.detail_triangles.size() / 4);
    p.offMeshConVerts = ends.data();
    p.offMeshConRad = reaches.data();
    p.offMeshConFlags = link_flags.data();
    p.offMeshConAreas = link_areas.data();
    p.offMeshConDir = one_way.data();
    p.offMeshConCount = int(links.size());
    p.tileX = slot % grid_.columns;
    p.tileY = slot / grid_.columns;
    dtVcopy(p.bmin, tile.header.low);
    dtVcopy(p.bmax, tile.header.high);
    p.cs = float(voxels_.cell_size);
    p.ch = float(voxels_.cell_height);
    p.walkableHeight = voxels_.crouch * p.ch;
    p.walkableRadius = voxels_.radius * p.cs;
    p.walkableClimb = std::max(voxels_.climb * p.ch, kFloorSlack);
    p.buildBvTree = true;
    unsigned char* data = nullptr;
    int size = 0;
    if (!dtCreateNavMeshData(&p, &data, &size)) throw std::runtime_error("Detour failed to pack a tile");

    // Salting by content keeps an unchanged tile's refs across a rebuild, and makes a changed one's stale.
    const uint32_t hash = mix(tile.fingerprint(), ends.data(), ends.size() * sizeof(float));
    const dtPolyRef base = detour_->encodePolyId(1 + hash % ((1u << salt_bits_) - 1), slot, 0);
    if (dtStatusFailed(detour_->addTile(data, size, DT_TILE_FREE_DATA, base, nullptr))) {
        dtFree(data);
        throw std::runtime_error("Detour failed to add a tile");
    }
    indices_[slot].assign(count, -1);
    for (int i = 0; i < count; ++i) {
        if (!flags[i]) continue;
        indices_[slot][i] = int(refs_.size());
        refs_.push_back(base | dtPolyRef(i));
    }
}

dtPolyRef Mesh::nearest(const float* point, float reach, float rise, float* found) const {
    if (!in_world(point) || !within(reach, 0, kFarthest) || !within(rise, 0, kFarthest)) return 0;
    reach = std::max(reach, kHair);
    Nearest search(*query_, point, reach, rise, float(voxels_.climb * voxels_.cell_height));
    // Most points are already on the mesh, so the search starts small and widens only as it must.
    for (float across = kHair;; across = std::min(std::max(across * 4, 1.0f), reach)) {
        // Detour visits every tile of the box, so the box is cut to the grid.
        const dtNavMeshParams& grid = *detour_->getParams();
        const float low[3] = {std::max(point[0] - across, grid.orig[0]), point[1] - rise,
                              std::max(point[2] - across, grid.orig[2])};
        const float high[3] = {std::min(point[0] + across, grid.orig[0] + grid_.columns * grid.tileWidth),
                               point[1] + rise,
                               std::min(point[2] + across, grid.orig[2] + grid_.rows * grid.tileWidth)};
        if (low[0] <= high[0] && low[2] <= high[2]) {
            float centre[3], half[3];
            dtVlerp(centre, low, high, 0.5f);
            dtVsub(half, high, centre);
            query_->queryPolygons(centre, half, &ground_, &search);
        }
        if (search.squared <= across * across || across >= reach) break;
    }
    if (search.ref) dtVcopy(found, search.found);
    return search.ref;
}

void Mesh::settle(dtPolyRef ref, float* point) const {
    float rough[3];
    if (index(ref) < 0 || !in_world(point) || dtStatusFailed(query_->closestPointOnPoly(ref, point, rough, nullptr)))
        return;
    point[1] = rough[1];
    const float slack = float(voxels_.climb * voxels_.cell_height) + kFloorSlack;
    const float headroom = float(voxels_.crouch * voxels_.cell_height) - kFloorSlack;
    point[1] = slots_[detour_->decodePolyIdTile(ref)]->floor_height(point, slack, std::min(slack, headroom));
}

PathStatus Mesh::corridor(dtPolyRef from, dtPolyRef to, const float* start, const float* end,
                          const dtQueryFilter& filter, std::vector<dtPolyRef>& polygons) const {
    polygons.clear();
    float here[3];
    dtVcopy(here, start);
    for (int leg = 0; leg < kMostLegs; ++leg) {
        int count = 0;
        const dtStatus status = query_->findPath(from, to, here, end, &filter, scratch_.data(), &count, kMostNodes);
        if (dtStatusFailed(status)) break;
        while (count > 1 && index(scratch_[count - 1]) < 0) --count;  // a partial path must not end in the air
        polygons.insert(polygons.end(), scratch_.begin(), scratch_.begin() + count);
        if (leg) remove_loops(polygons);
        if (count <= 1 || polygons.back() == to || !dtStatusDetail(status, DT_OUT_OF_NODES)) break;
        from = polygons.back();
        query_->closestPointOnPoly(from, end, here, nullptr);
    }
    return polygons.empty() ? kNone : polygons.back() == to ? kComplete : kPartial;
}

float Mesh::raycast(dtPolyRef from, const float* start, const float* end, const dtQueryFilter& filter) const {
    float share = 0, normal[3], arrival[3];
    int count = 0;
    if (dtStatusFailed(query_->raycast(from, start, end, &filter, &share, normal, scratch_.data(), &count, kMostNodes)))
        return 0;
    const float length = dtVdist2D(start, end);
    if (share < 1 && (1 - share) * length > kHair) return share;
    // Detour casts in plan view, so a clear way may still end above or below the target.
    dtVcopy(arrival, end);
    settle(count ? scratch_[count - 1] : from, arrival);
    const float slack = float(voxels_.climb * voxels_.cell_height) + kFloorSlack;
    return std::abs(arrival[1] - end[1]) <= slack ? 1.0f : 0.0f;
}

uint16_t Mesh::flags(dtPolyRef ref) const {
    uint16_t found = 0;
    return dtStatusSucceed(detour_->getPolyFlags(ref, &found)) ? found : 0;
}

int Mesh::area(dtPolyRef ref) const {
    return slots_[detour_->decodePolyIdTile(ref)]->areas[detour_->decodePolyIdPoly(ref)];
}

bool Mesh::link(dtPolyRef ref, Link& found) const {
    const dtMeshTile* tile;
    const dtPoly* polygon;
    if (dtStatusFailed(detour_->getTileAndPolyByRef(ref, &tile, &polygon)) ||
        polygon->getType() != DT_POLYTYPE_OFFMESH_CONNECTION)
        return false;
    const float* ends = detour_->getOffMeshConnectionByRef(ref)->pos;
    dtVcopy(found.start, ends);
    dtVcopy(found.end, ends + 3);
    found.kind = link_kind(*polygon);
    return true;
}

int Mesh::index(dtPolyRef ref) const {
    if (!detour_->isValidPolyRef(ref)) return -1;
    const std::vector<int>& indices = indices_[detour_->decodePolyIdTile(ref)];
    const size_t i = detour_->decodePolyIdPoly(ref);
    return i < indices.size() ? indices[i] : -1;
}

}  // namespace defilade
