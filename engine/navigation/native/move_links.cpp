// How a body leaves the navmesh: it takes hold of a ladder, a ledge or a marked link, or steps off an edge.
#include "crowd.h"

namespace defilade {
namespace {

constexpr float kLinkReach = 0.35f;    // metres from a link's line within which a body can take it
constexpr float kAlongLink = 0.95f;    // cosine
constexpr float kLadderReach = 0.55f;  // metres
constexpr float kIntoLadder = 0.6f;    // cosine
constexpr float kVaultPace = 0.45f;    // of the run speed; a faster jump goes over an obstacle, and a slower onto it
constexpr float kRunUpPace = 0.95f;    // of the run speed
constexpr float kHighestLadder = 500;  // metres
constexpr float kStride = 1.5f;        // metres within which a lift's deck is stepped onto

// Visits the links that start near here.
template <class Visit>
void each_link(const Mesh& mesh, const Spot& at, Visit visit) {
    const dtNavMesh& detour = mesh.detour();
    const float reach = 3 * kLinkReach;
    int low[2], high[2];
    detour.calcTileLoc(at + Flat{-reach, -reach}, low, low + 1);
    detour.calcTileLoc(at + Flat{reach, reach}, high, high + 1);
    for (int x = low[0]; x <= high[0]; ++x)
        for (int y = low[1]; y <= high[1]; ++y) {
            const dtMeshTile* tile = detour.getTileAt(x, y, 0);
            for (int i = 0; tile && i < tile->header->offMeshConCount; ++i) {
                const dtOffMeshConnection& found = tile->offMeshCons[i];
                if (Spot::of_detour(found.pos).across(at) > reach) continue;
                Link link;
                std::copy_n(found.pos, 3, link.start);
                std::copy_n(found.pos + 3, 3, link.end);
                link.kind = link_kind(tile->polys[found.poly]);
                visit(link);
            }
        }
}

// The link starts about here, and leads the way that the controls point.
bool leads_on(const Link& link, const Spot& at, Flat control) {
    const Spot start = Spot::of_detour(link.start), end = Spot::of_detour(link.end);
    const bool upright = link.kind == kMarked && end.across(at) < kLinkReach;
    return std::abs(start.above(at)) <= kLinkReach && nearest_on(start, end, at).across(at) < kLinkReach &&
           (upright || (end - at).unit().dot(control.unit()) > kAlongLink);
}

// Into the ladder at any height, or over the edge at its top. A ladder's top may lie to one side, as at a hatch,
// so a body that is `stopped` at its foot is taken to be facing it.
bool walks_onto(const Link& ladder, const Spot& at, Flat control, bool stopped) {
    const Spot start = Spot::of_detour(ladder.start), end = Spot::of_detour(ladder.end);
    const bool up = end.z > start.z;
    const bool level =
        up ? at.z > start.z - kLinkReach && at.z < end.z - kLinkReach : std::abs(at.above(start)) < kLinkReach;
    return level && at.across(start) < kLadderReach &&
           ((up && stopped) || (end - start).unit().dot(control.unit()) > kIntoLadder);
}

Climb climb_for(const Link& link, const Shape& shape) {
    if (is_ladder(link)) return kOnLadder;
    if (link.kind == kMarked || link.kind == kLadder) return kOnLink;
    const bool mantles = link.kind == kJumpUp && link.end[1] - link.start[1] > shape.jump_height;
    return link.kind == kVault || mantles ? kVaulting : kNotClimbing;
}

}  // namespace

Hold take_hold(const Stage& stage, Bodies& bodies, size_t row, Flat control) {
    const Spot at = bodies.spot(row);
    const Shape& shape = stage.shape_of(bodies, row);
    const bool jumps = bodies.jump[row] && !bodies.airborne[row], free = bodies.free[row];
    Footing& footing = bodies.route[row].footing;
    const auto is_meant = [&](const Link& link) {
        const Climb climb = climb_for(link, shape);
        if (free && climb == kOnLadder && !bodies.steered[row] && walks_onto(link, at, control, footing.wedged > 0))
            return true;
        // A free body vaults wherever the level allows, and needs no link for it.
        if (climb == kVaulting && (free || (link.kind == kVault) != (control.length() > kVaultPace))) return false;
        return jumps && climb && leads_on(link, at, control);
    };
    if (!(jumps || (free && !control.zero()))) return kNoHold;
    // A ladder may pass several floors. Steering says which it wants, and any other body goes to the highest.
    const float wanted = bodies.steered[row] ? float(bodies.ahead[3 * row + 2]) : at.z + kHighestLadder;
    Link link;
    float least = kNever;
    each_link(stage.mesh, at, [&](const Link& found) {
        if (std::abs(found.end[1] - wanted) < least && is_meant(found))
            least = std::abs(found.end[1] - wanted), link = found;
    });
    if (least == kNever) return kNoHold;
    const Climb climb = climb_for(link, shape);
    for (size_t other = 0; other < bodies.count && climb == kOnLadder; ++other)
        if (bodies.active[other] && is_climbing(bodies.route[other].footing, link)) return kOccupied;
    (climb == kOnLadder ? top_of(link) : Spot::of_detour(link.end)).write(footing.climb_to);
    foot_of(link).write(footing.climb_from);
    const Flat inward = (top_of(link) - foot_of(link)).unit();
    const bool askew = link.end[1] > link.start[1] && footing.wedged > 0 && inward.dot(control.unit()) <= kIntoLadder;
    footing.climb_way = askew ? control.unit() : inward;
    footing.climbing = climb;
    footing.climb_speed = 0;
    return kTookHold;
}

bool steps_off(const Stage& stage, const Spot& at, Flat control) {
    for (const Box& box : stage.props)
        if (box.kind == Box::kWaitingLift && std::abs(box.top - at.z) < kOnFloor &&
            box.entry(at, control.unit() * kStride, 0) < 1)
            return true;
    bool found = false;
    each_link(stage.mesh, at, [&](const Link& link) {
        found |=
            (link.kind == kDrop || (link.kind == kGap && control.length() > kRunUpPace)) && leads_on(link, at, control);
    });
    return found;
}

}  // namespace defilade
