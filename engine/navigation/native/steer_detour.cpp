// Planning round a way that has proved shut: a link that fails, or a door that someone stands in.
#include "steer.h"

namespace defilade {
namespace {

constexpr float kShunSeconds = 12;
constexpr int kMostPolygons = 16;  // round a blockage

// Visits each of a polygon's ways out, with the two ends of the edge that it crosses.
template <class Visit>
void each_exit(const Mesh& mesh, dtPolyRef ref, Visit visit) {
    const dtMeshTile* tile;
    const dtPoly* polygon;
    if (dtStatusFailed(mesh.detour().getTileAndPolyByRef(ref, &tile, &polygon))) return;
    const auto corner = [&](int i) {
        const float* point = tile->verts + 3 * polygon->verts[i % polygon->vertCount];
        return Spot{point[0], point[1], point[2]};
    };
    for (uint32_t k = polygon->firstLink; k != DT_NULL_LINK; k = tile->links[k].next)
        visit(tile->links[k], corner(tile->links[k].edge), corner(tile->links[k].edge + 1));
}

}  // namespace

Closure::Closure(const Mesh& mesh, const Corridor& corridor) {
    for (const Crossing& crossing : corridor.shunned)
        each_exit(mesh, crossing.from, [&](dtLink& link, const Spot&, const Spot&) {
            if (link.ref && (link.ref == crossing.to || !crossing.to))
                closed_.emplace_back(&link, std::exchange(link.ref, 0));
        });
}

Closure::~Closure() {
    for (const auto& [link, ref] : closed_) link->ref = ref;
}

void shun(Walker& walker, Crossing crossing) {
    Corridor& corridor = walker.route.corridor;
    if (!(corridor.shunning > 0)) std::fill_n(corridor.shunned, kShunned, Crossing{});
    std::copy_backward(corridor.shunned, corridor.shunned + kShunned - 1, corridor.shunned + kShunned);
    corridor.shunned[0] = crossing;
    corridor.shunning = kShunSeconds;
    walker.replan();
}

void shun_way_ahead(Walker& walker) {
    const float girth = 2 * walker.shape.radius;
    Spot blockage;
    const dtPolyRef blocked = walker.mesh.nearest(point_ahead(walker, girth), girth, 2 * kOnFloor, blockage);
    dtPolyRef around[kMostPolygons];
    int count = 0;
    if (blocked)
        walker.mesh.query().findPolysAroundCircle(blocked, blockage, girth, &walker.mesh.ground(), around, nullptr,
                                                  nullptr, &count, kMostPolygons);
    for (int i = 0; i < count; ++i)
        each_exit(walker.mesh, around[i], [&](const dtLink& link, const Spot& left, const Spot& right) {
            if (left.across(blockage) < girth && right.across(blockage) < girth) shun(walker, {around[i], link.ref});
        });
    // In a long narrow polygon no edge is near, but the way out of it is shut all the same.
    const Corridor& corridor = walker.route.corridor;
    const dtPolyRef *const last = corridor.polygons + corridor.length,
                           *on = std::find(corridor.polygons, last, blocked);
    if (on == last) on = corridor.polygons;
    if (on + 1 < last) shun(walker, {on[0], on[1]});
}

}  // namespace defilade
