// Planning a corridor of polygons, keeping it under the body, and finding its corners.
#include <DetourNode.h>
#include <DetourPathCorridor.h>

#include "steer.h"

namespace defilade {
namespace {

constexpr float kGoalReach = 2, kGoalRise = 2;  // metres from the navmesh within which a goal is put on it
constexpr float kFarGoal = 40;                  // metres, beyond which the search is made greedy
constexpr float kGreed = 0.7f;                  // scales costs: paths grow by a few percent, searches shrink tenfold
constexpr uint32_t kRunningOut = 16;            // polygons left of a cut corridor when the rest is planned
constexpr uint32_t kCornerTicks = 8, kShortcutTicks = 2 * kCornerTicks;
constexpr float kCornerNear = 0.3f, kCornerSeconds = 0.1f;  // within these, a corner is checked every tick
constexpr float kShortcutReach = 14;                        // metres
constexpr float kPassedCorner = 0.02f;                      // metres
constexpr float kDuckAhead = 0.7f;                          // metres before a low ceiling

float length_along(const Mesh& mesh, const Spot& from, const Spot& to, const dtPolyRef* polygons, size_t count) {
    std::vector<Spot> corners(count + 2);
    int found = 0;
    mesh.query().findStraightPath(from, to, polygons, int(count), corners[0], nullptr, nullptr, &found,
                                  int(corners.size()));
    float length = 0;
    for (int i = 1; i < found; ++i) length += corners[i].distance(corners[i - 1]);
    return length;
}

float cost_of(const Walker& walker, dtPolyRef polygon) {
    unsigned char area = 0;
    walker.mesh.detour().getPolyArea(polygon, &area);
    return walker.filter.getAreaCost(area);
}

bool search(Walker& walker, dtPolyRef last, const Spot& end, std::vector<dtPolyRef>& polygons, int& work) {
    dtQueryFilter filter = walker.filter;
    if (walker.at.distance(end) > kFarGoal)
        for (int area = 0; area < DT_MAX_AREAS; ++area) filter.setAreaCost(area, kGreed * filter.getAreaCost(area));
    const auto attempt = [&] {
        const PathStatus status = walker.mesh.corridor(walker.polygon, last, walker.at, end, filter, polygons);
        work += 1 + (last == walker.polygon ? 0 : walker.mesh.query().getNodePool()->getNodeCount());
        return status == kComplete;
    };
    if (walker.route.corridor.shunning > 0) {
        const Closure closure(walker.mesh, walker.route.corridor);
        if (attempt()) return true;
    }
    return attempt();
}

void keep(Walker& walker, const std::vector<dtPolyRef>& polygons, const Spot& end) {
    Corridor& corridor = walker.route.corridor;
    size_t length = std::min<size_t>(polygons.size(), kCorridor);
    while (length > 1 && !walker.stage.is_ground(polygons[length - 1])) --length;
    std::copy_n(polygons.begin(), length, corridor.polygons);
    corridor.length = uint32_t(length);
    corridor.end = end;
    corridor.beyond = 0;
    corridor.corners = {};
    corridor.corner = {kNever, 0, 0};
    if (length == polygons.size()) return;
    walker.mesh.query().closestPointOnPoly(polygons[length - 1], end, corridor.end, nullptr);
    corridor.beyond =
        1 + length_along(walker.mesh, corridor.end, end, &polygons[length - 1], polygons.size() - length + 1);
}

// A body that was pushed or swerved off its corridor is seldom more than a polygon or two from it.
bool rejoin(Walker& walker) {
    constexpr int kMostSteps = 12;
    Corridor& corridor = walker.route.corridor;
    dtPolyRef *const first = corridor.polygons, *const last = first + corridor.length;
    dtPolyRef seen[kMostSteps] = {walker.polygon};
    int parent[kMostSteps] = {-1}, count = 1;
    for (int i = 0; i < count; ++i) {
        if (const dtPolyRef* met = std::find(first, last, seen[i]); met != last) {
            if (met == first && i == 0) return true;
            if (i > 0) corridor.corners = {};
            std::vector<dtPolyRef> joined(met, static_cast<const dtPolyRef*>(last));
            for (int step = parent[i]; step >= 0; step = parent[step]) joined.insert(joined.begin(), seen[step]);
            if (joined.size() > kCorridor) return false;
            std::copy(joined.begin(), joined.end(), first);
            corridor.length = uint32_t(joined.size());
            return true;
        }
        const dtMeshTile* tile;
        const dtPoly* polygon;
        walker.mesh.detour().getTileAndPolyByRefUnsafe(seen[i], &tile, &polygon);
        for (uint32_t k = polygon->firstLink; k != DT_NULL_LINK && count < kMostSteps; k = tile->links[k].next) {
            const dtPolyRef next = tile->links[k].ref;
            if (!walker.stage.is_ground(next) || std::find(seen, seen + count, next) != seen + count) continue;
            parent[count] = i;
            seen[count++] = next;
        }
    }
    return false;
}

void read_corners(Walker& walker) {
    Corridor& corridor = walker.route.corridor;
    // Detour leaves out a link's start when the body stands right on it.
    if (Link link; corridor.length > 1 && walker.mesh.link(corridor.polygons[1], link)) {
        walker.corners = {{}, 1, corridor.polygons[1], false};
        walker.mesh.query().closestPointOnPolyBoundary(walker.polygon, link.start, walker.corners.points[0]);
        corridor.corners = walker.corners;
        return;
    }
    Spot points[kCornersAhead + 1];
    unsigned char kinds[kCornersAhead + 1];
    dtPolyRef polygons[kCornersAhead + 1];
    int count = 0;
    walker.mesh.query().findStraightPath(walker.at, corridor.end, corridor.polygons, int(corridor.length), points[0],
                                         kinds, polygons, &count, kCornersAhead + 1);
    walker.corners = {};
    for (int i = 0; i < count && walker.corners.count < kCornersAhead && !walker.corners.link; ++i) {
        if (kinds[i] & DT_STRAIGHTPATH_OFFMESH_CONNECTION) walker.corners.link = polygons[i];
        walker.corners.sees_end = kinds[i] & DT_STRAIGHTPATH_END;
        if (walker.corners.count || walker.corners.link || walker.corners.sees_end ||
            points[i].across(walker.at) > kPassedCorner)
            walker.corners.points[walker.corners.count++] = points[i];
    }
    corridor.corners = walker.corners;
}

// Detour's search bends at the borders of polygons. A clear, and no dearer, straight way is taken instead.
bool cut_corner(Walker& walker, const Spot& corner) {
    constexpr int kMostVisited = 32;
    Corridor& corridor = walker.route.corridor;
    dtPolyRef visited[kMostVisited];
    int count = 0;
    float share = 0, normal[3];
    const Spot aim = walker.at + (corner - walker.at).at_most(kShortcutReach) * 0.999f;
    walker.mesh.query().raycast(walker.polygon, walker.at, aim, &walker.filter, &share, normal, visited, &count,
                                kMostVisited);
    if (share < 1 || count < 2 || corridor.length + count > kCorridor) return false;
    const dtPolyRef *const first = corridor.polygons, *const last = first + corridor.length;
    float cheapest = kNever;
    for (const dtPolyRef* on = first; on != last && (on == first || on[-1] != visited[count - 1]); ++on)
        cheapest = std::min(cheapest, cost_of(walker, *on));
    for (int i = 0; i < count; ++i)
        if (std::find(first, last, visited[i]) == last && cost_of(walker, visited[i]) > cheapest) return false;
    corridor.length = dtMergeCorridorStartShortcut(corridor.polygons, int(corridor.length), kCorridor, visited, count);
    return true;
}

}  // namespace

void track_corridor(Walker& walker) {
    Corridor& corridor = walker.route.corridor;
    const auto is_stale = [&](dtPolyRef polygon) { return !walker.mesh.flags(polygon); };
    // The navmesh may have been rebuilt since the plan was made. The far part is checked only now and then.
    const bool thorough = (walker.route.recovery.ticks + walker.row) % kShortcutTicks == 1;
    const uint32_t checked = thorough ? corridor.length : std::min(corridor.length, 2u);
    if (std::any_of(corridor.polygons, corridor.polygons + checked, is_stale)) corridor.length = 0;
    if (corridor.length && !rejoin(walker)) corridor.length = 0;
    if (!corridor.length || (corridor.beyond > 0 && corridor.length < kRunningOut)) walker.replan();
}

int plan(Walker& walker) {
    Journey& journey = walker.route.journey;
    walker.route.corridor.waiting = 0;
    std::vector<dtPolyRef> polygons;
    // A waypoint that cannot be reached is left out; only the goal matters.
    for (int work = 0;; ++journey.leg) {
        const bool last_leg = walker.on_last_leg();
        const Spot goal = walker.has_goal() ? Spot::from(walker.bodies.goal + 3 * walker.row) : journey.target;
        Spot end;
        const dtPolyRef last =
            walker.mesh.nearest(last_leg ? goal : journey.via[journey.leg], kGoalReach, kGoalRise, end);
        if (last && search(walker, last, end, polygons, work)) {
            if (last_leg) journey.target = end;
            keep(walker, polygons, end);
            return work;
        }
        if (last_leg) {
            walker.give_up();
            return work;
        }
    }
}

void find_corners(Walker& walker) {
    const Corridor& corridor = walker.route.corridor;
    if (!corridor.length) return;
    // Finding corners is most of steering's cost, and on open ground they stay as they were.
    const uint32_t beat = walker.route.recovery.ticks + uint32_t(walker.row);
    const float stride = kCornerNear + walker.velocity.length() * kCornerSeconds;
    walker.corners = corridor.corners;
    if (!walker.corners.count || beat % kCornerTicks == 0 || walker.route.manners.hindered > 0 ||
        walker.route.manners.yields_to || !(walker.corners.points[0].across(walker.at) > stride))
        read_corners(walker);
    const bool due = beat % kShortcutTicks == 0 || corridor.corner.y == kNever;
    if (!due || corridor.shunning > 0) return;
    for (int i = int(walker.corners.count) - 1; i > 0; --i)
        if (cut_corner(walker, walker.corners.points[i])) return read_corners(walker);
}

float path_left(Walker& walker) {
    Corridor& corridor = walker.route.corridor;
    const Journey& journey = walker.route.journey;
    const float to_corner = walker.at.across(walker.corners.points[0]);
    if (!corridor.corner.same(walker.corners.points[0])) {
        corridor.corner = walker.corners.points[0];
        float rest = corridor.beyond;
        if (walker.corners.count > 1 || !walker.corners.sees_end)
            rest += length_along(walker.mesh, walker.at, corridor.end, corridor.polygons, corridor.length) -
                    walker.at.distance(walker.corners.points[0]);
        for (uint32_t leg = journey.leg; leg < journey.via_count; ++leg)
            rest += journey.via[leg].distance(leg + 1 < journey.via_count ? journey.via[leg + 1] : journey.target);
        corridor.after_corner = std::max(rest, 0.0f);
    }
    return to_corner + corridor.after_corner;
}

Spot point_ahead(const Walker& walker, float metres) {
    const Journey& journey = walker.route.journey;
    const bool goes_on = walker.corners.sees_end && !walker.on_last_leg();
    Spot from = walker.at;
    for (uint32_t i = 0; i < walker.corners.count + goes_on; ++i) {
        const Spot& after = journey.leg + 1 < journey.via_count ? journey.via[journey.leg + 1] : journey.target;
        const Spot& to = i < walker.corners.count ? walker.corners.points[i] : after;
        const float length = from.across(to);
        if (length > metres) return from.towards(to, metres / length);
        metres -= length;
        from = to;
    }
    return from;
}

bool must_crouch(const Walker& walker) {
    constexpr uint32_t kLookedAt = 5;
    const Corridor& corridor = walker.route.corridor;
    for (uint32_t i = 1; i < std::min(corridor.length, kLookedAt); ++i) {
        const uint16_t flags = walker.mesh.flags(corridor.polygons[i]);
        if (flags == kStand) continue;
        if (flags != kCrouch) break;
        Spot edge;
        walker.mesh.query().closestPointOnPolyBoundary(corridor.polygons[i], walker.at, edge);
        if (edge.across(walker.at) < kDuckAhead) return true;
    }
    return false;
}

}  // namespace defilade
