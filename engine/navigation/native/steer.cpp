// One tick of steering: plan within each team's budget, then follow, give way, avoid and recover.
#include "steer.h"

#include <map>

namespace defilade {
namespace {

constexpr int kTeamWork = 1500, kWorkABody = 4;    // polygons that a team's searches may visit in a tick
constexpr float kNearGoal = 12;                    // metres; searches this short are not made to wait
constexpr float kLookAround = 2.6f;                // metres, beyond touching
constexpr float kLookAhead = 4;                    // metres along the path, for `ahead`
constexpr float kWaypointReach = 1.2f;             // metres
constexpr float kArrive = 0.02f, kStray = 0.045f;  // metres from the goal
constexpr float kCornerBerth = 0.22f;              // metres, beyond the navmesh's own margin
constexpr float kBraking = 0.7f;                   // share of the acceleration that stopping counts on
constexpr float kAsidePace = 0.7f;                 // share of the run speed
constexpr float kHeldUp = 0.5f;                    // share of the wanted headway

// Seconds without headway before each remedy.
constexpr float kSidestepAfter = 0.8f, kDetourAfter = 1.8f;
constexpr float kSidestepSeconds = 0.35f;
constexpr float kHeadway = 0.3f;  // metres
constexpr uint32_t kMostDetours = 2;

dtPolyRef ground_under(const Walker& walker) {
    const Footing& footing = walker.route.footing;
    const bool free = walker.bodies.free[walker.row];
    if (walker.bodies.airborne[walker.row] || footing.climbing || (footing.adrift > 0 && !free)) return 0;
    if (footing.at.same(walker.at) && walker.stage.is_ground(footing.polygon)) return footing.polygon;
    Spot found;
    return walker.mesh.nearest(walker.at, free ? walker.shape.radius : kOnMesh, kOnFloor, found);
}

// The caller may have handed over anything, and these are used as indices or given to Detour.
void make_safe(Route& route) {
    Journey& journey = route.journey;
    if (journey.via_count > kMostWaypoints || journey.leg > journey.via_count) journey.via_count = journey.leg = 0;
    if (route.corridor.corners.count > kCornersAhead) route.corridor.corners = {};
    if (!in_world<float>(route.retreat.aside) || !(route.retreat.way.length() < 2)) route.retreat = {};
    if (route.corridor.length > kCorridor || !in_world<float>(route.corridor.end)) route.corridor.length = 0;
}

void walk_back(Walker& walker) {
    walker.route.journey.beside = 0;
    walker.route.journey.errand = 1;
    walker.progress() = kMoving;
}

void prepare(Walker& walker, float dt) {
    Route& route = walker.route;
    make_safe(route);
    ++route.recovery.ticks;
    route.footing.waits = kNotWaiting;
    route.corridor.shunning = std::max(route.corridor.shunning - dt, 0.0f);
    walker.polygon = ground_under(walker);
    if (!walker.polygon || route.leap.link) return;
    const bool displaced = walker.at.across(route.journey.target) > kStray;
    if (walker.progress() == kArrived && displaced && !route.journey.beside) walk_back(walker);
    if (walker.travelling()) track_corridor(walker);
}

// Those who have waited longest go first, and each team has a budget of its own.
int plan_paths(std::vector<Walker>& walkers) {
    std::vector<Walker*> queue;
    for (Walker& walker : walkers)
        if (walker.travelling() && walker.polygon && !walker.route.leap.link && walker.route.corridor.waiting)
            queue.push_back(&walker);
    if (queue.empty()) return 0;
    std::stable_sort(queue.begin(), queue.end(),
                     [](Walker* a, Walker* b) { return a->route.corridor.waiting > b->route.corridor.waiting; });
    std::map<int64_t, int> budgets;
    for (const Walker& walker : walkers)
        budgets.try_emplace(walker.bodies.team[walker.row], kTeamWork).first->second += kWorkABody;
    int planned = 0;
    for (Walker* walker : queue) {
        const Journey& journey = walker->route.journey;
        int& budget = budgets[walker->bodies.team[walker->row]];
        const bool cheap = journey.leg > 0 || walker->at.distance(journey.target) < kNearGoal;
        if (budget > (cheap ? -kTeamWork : 0)) {
            budget -= plan(*walker);
            ++planned;
        } else {
            ++walker->route.corridor.waiting;
        }
    }
    return planned;
}

float cruising_speed(const Walker& walker) {
    const double pace = walker.has_goal() ? walker.bodies.pace[walker.row] : kAsidePace;
    return pace > 0 ? walker.top_speed() * float(std::min(pace, 1.0)) : 0;
}

// Swings a little wide of the next corner, and slows for a sharp one or for the end.
Flat follow_path(const Walker& walker, float dt) {
    const Flat way = walker.corners.points[0] - walker.at;
    const float distance = way.length(), braking = 2 * kBraking * walker.shape.acceleration;
    float speed = cruising_speed(walker);
    Flat direction = way.unit();
    if (walker.corners.count > 1) {
        const Flat onward = (walker.corners.points[1] - walker.corners.points[0]).unit();
        const float sharpness = 1 - direction.dot(onward);
        const float sine = std::min(kCornerBerth * std::min(1.0f, 8 * sharpness) / std::max(distance, 1e-3f), 0.5f);
        const Flat wide = direction.turned({std::sqrt(1 - sine * sine), direction.cross(onward) > 0 ? -sine : sine});
        if (walker.free_share(wide * std::min(distance, 1.0f)) == 1) direction = wide;
        const float at_corner = walker.shape.run_speed * std::max(1 - 0.5f * sharpness, 0.3f);
        speed = std::min(speed, std::sqrt(at_corner * at_corner + braking * distance));
    }
    if (walker.corners.link || (walker.corners.sees_end && walker.on_last_leg())) {
        float to_stop = distance;
        for (uint32_t i = 1; i < walker.corners.count; ++i)
            to_stop += walker.corners.points[i].across(walker.corners.points[i - 1]);
        speed = std::min({speed, std::sqrt(braking * to_stop), to_stop / dt});
    }
    if (walker.stage.props.empty()) return direction * speed;
    return round_props(walker, direction * distance).unit() * speed;
}

void arrive(Walker& walker, bool beside) {
    walker.route.journey.beside = beside;
    walker.route.journey.errand = 0;
    walker.route.corridor.length = 0;
    walker.corners = {};
    if (walker.has_goal()) walker.progress() = kArrived;
}

// The velocity that the journey asks for, before anyone else is considered.
Flat travel(Walker& walker, float dt) {
    Route& route = walker.route;
    if (walker.progress() == kArrived && route.journey.beside && !goal_is_taken(walker)) walk_back(walker);
    if (!walker.travelling()) return {};
    find_corners(walker);
    if (!walker.corners.count) return {};
    walker.crouch |= must_crouch(walker);
    if (route.corridor.waiting) return follow_path(walker, dt);

    walker.bodies.remaining[walker.row] = path_left(walker);
    const bool in_sight = walker.corners.sees_end && walker.corners.count == 1 && !(route.corridor.beyond > 0);
    const float distance = walker.at.across(walker.corners.points[0]);
    if (in_sight && distance < kWaypointReach && !walker.on_last_leg()) {
        ++route.journey.leg;
        walker.replan();
        return (walker.corners.points[0] - walker.at).unit() * cruising_speed(walker);
    }
    if (in_sight && distance < kArrive && walker.velocity.length() <= walker.shape.acceleration * dt) {
        route.journey.target = walker.corners.points[0];
        arrive(walker, false);
    } else if (!route.manners.yields_to && goal_is_taken(walker)) {
        arrive(walker, true);
    }
    return walker.corners.count ? follow_path(walker, dt) : Flat{};
}

Flat pick_sidestep(const Walker& walker, Flat wanted) {
    const uint32_t seed[] = {uint32_t(walker.row), walker.route.recovery.ticks};
    const float side = mix(0, seed, sizeof seed) & 0x100 ? 1.0f : -1.0f;
    Flat best{};
    float most = 0;
    for (float degrees : {90 * side, -90 * side, 135 * side, -135 * side, 180.0f}) {
        const Flat way = wanted.unit().turned(heading(degrees * kPi / 180));
        const float share = walker.free_share(way);
        if (share > most + 0.2f) most = share, best = way;
    }
    return best;
}

void try_detour(Walker& walker) {
    Recovery& recovery = walker.route.recovery;
    recovery.fruitless = recovery.best = 0;
    if (++recovery.detours > kMostDetours) {
        // A waypoint may be what is blocked, and the goal itself still free.
        if (walker.on_last_leg()) return walker.give_up();
        walker.route.journey.leg = walker.route.journey.via_count;
        walker.replan();
        recovery.detours = 0;
    }
    shun_way_ahead(walker);
}

// First a step to the side, then another way round, and at last it gives up.
Flat recover(Walker& walker, float dt, Flat wanted) {
    Recovery& recovery = walker.route.recovery;
    const float headway = kHeadway * std::min(1.0f, wanted.length()),
                remaining = float(walker.bodies.remaining[walker.row]);
    if (wanted.zero() || !(recovery.anchor.across(walker.at) < headway))
        recovery.anchor = walker.at, recovery.stalled = 0;
    if (wanted.zero()) {
        // A pause of its own choosing stops the clock; giving way or arriving starts it afresh.
        if (!walker.travelling() || walker.route.manners.yields_to) recovery.best = recovery.fruitless = 0;
        recovery.sidestepping = 0;
        return wanted;
    }
    if (!walker.route.corridor.waiting && !(recovery.best > 0 && remaining > recovery.best - headway)) {
        if (remaining < recovery.best && !(walker.route.corridor.shunning > 0)) recovery.detours = 0;
        recovery.best = remaining;
        recovery.fruitless = 0;
    }
    const Obstacle& nearest = walker.obstacles[0];
    const bool queueing = walker.obstacle_count && nearest.row != kStranger && walker.bodies.steered[nearest.row] &&
                          nearest.distance < 2 * nearest.girth;
    const float spent = queueing ? dt / kQueuePatience : dt;
    if ((recovery.stalled += spent) > kSidestepAfter) {
        recovery.sidestep = pick_sidestep(walker, wanted);
        recovery.sidestepping = kSidestepSeconds;
        recovery.stalled = 0;
    }
    if ((recovery.fruitless += spent) > kDetourAfter) try_detour(walker);
    recovery.sidestepping = std::max(recovery.sidestepping - dt, 0.0f);
    return recovery.sidestepping > 0 ? recovery.sidestep * std::min(wanted.length(), kAsidePace * walker.top_speed())
                                     : wanted;
}

Flat walk_on_navmesh(Walker& walker, float dt) {
    Journey& journey = walker.route.journey;
    Flat wanted = travel(walker, dt), escape{};
    if (walker.corners.link && waits_its_turn(walker)) wanted = {}, walker.route.footing.waits = kForItsTurn;
    if (!retreat(walker, dt, wanted) && give_way(walker, dt, wanted.unit(), escape)) {
        if (!walker.has_goal() && !journey.errand && !escape.zero()) {
            journey = {};
            journey.target = walker.at;
            journey.errand = 1;
        }
        recover(walker, dt, {});
        wanted = escape * (kAsidePace * walker.top_speed());
        if (!(walker.free_share(escape * walker.shape.radius) < 1)) {
            dtQueryFilter upright;
            upright.setIncludeFlags(kStand);
            walker.crouch |=
                walker.stage.free_share(walker.polygon, walker.at, escape * walker.shape.radius, upright) < 1;
        }
    } else {
        if (walker.corners.link && !walker.route.footing.waits && start_leap(walker) &&
            continue_leap(walker, dt, wanted)) {
            announce(walker, dt, wanted, false);
            return wanted;
        }
        if (walker.route.retreat.way.zero()) wanted = recover(walker, dt, wanted);
    }
    const bool to_corner = walker.corners.count && escape.zero();
    const float clear_for =
        to_corner ? walker.at.across(walker.corners.points[0]) + (walker.corners.count > 1 ? 0.8f : 0.02f) : 1;
    const Flat chosen = avoid(walker, wanted, clear_for);
    const bool stalled = walker.route.recovery.stalled > kSidestepSeconds / kQueuePatience * 2;
    announce(walker, dt, wanted, stalled || chosen.dot(wanted) < kHeldUp * wanted.dot(wanted));
    return chosen;
}

void steer_one(Walker& walker, const Neighbourhood& around, float reach, float dt) {
    Bodies& bodies = walker.bodies;
    const size_t row = walker.row;
    walker.crouch = bodies.wants_crouch[row] || walker.mesh.flags(walker.polygon) == kCrouch;
    Flat velocity{};
    const bool leaping = continue_leap(walker, dt, velocity);
    if (leaping || !walker.polygon) {
        if (!leaping) velocity = regain_navmesh(walker);
        announce(walker, dt, {}, false);
    } else {
        look_around(walker, around, reach);
        velocity = walk_on_navmesh(walker, dt);
    }
    const float top = bodies.airborne[row] ? walker.shape.run_speed : walker.top_speed();
    const Flat control = top > 0 && std::isfinite(velocity.length()) ? (velocity * (1 / top)).at_most(1) : Flat{};
    bodies.move[2 * row] = control.x;
    bodies.move[2 * row + 1] = control.y;
    bodies.jump[row] = walker.jump;
    bodies.crouch[row] = walker.crouch;
    if (!walker.has_goal()) bodies.remaining[row] = 0;
    const Leap& leap = walker.route.leap;
    Spot ahead = leap.link ? leap.end : walker.has_goal() ? point_ahead(walker, kLookAhead) : walker.at;
    if (leap.link && leap.lift && leap.lift <= walker.stage.props.size() && !walker.route.footing.lift &&
        !leap.alighting) {
        const Flat deck = walker.stage.props[leap.lift - 1].centre;
        ahead = {deck.y, walker.at.z, deck.x};
    }
    ahead.write(bodies.ahead + 3 * row);
}

}  // namespace

Walker::Walker(const Stage& stage, Bodies& bodies, size_t row)
    : stage(stage),
      mesh(stage.mesh),
      bodies(bodies),
      row(row),
      shape(stage.shape_of(bodies, row)),
      filter(stage.filters[bodies.costs[row]].detour),
      route(bodies.route[row]),
      at(bodies.spot(row)),
      velocity(in_world(bodies.velocity + 3 * row) ? bodies.flat_velocity(row) : Flat{}) {}

float Walker::free_share(Flat way) const {
    float share = stage.free_share(polygon, at, way, filter);
    for (const Box& box : stage.props)
        if (box.kind != Box::kDoor && box.level_with(at, shape.step, shape.height))
            share = std::min(share, box.entry(at, way, 0.9f * kPropMargin * shape.radius));
    return share;
}

void Walker::give_up() {
    if (has_goal()) progress() = kUnreachable;
    route.journey = {};
    route.retreat = {};
    route.corridor.length = route.corridor.waiting = route.leap.failures = route.recovery.detours = 0;
    corners = {};
}

int steer(const Stage& stage, Bodies& bodies, float dt) {
    std::vector<Walker> walkers;
    walkers.reserve(bodies.count);
    for (size_t row = 0; row < bodies.count; ++row)
        if (bodies.steered[row] && bodies.present(row)) prepare(walkers.emplace_back(stage, bodies, row), dt);
    const int planned = plan_paths(walkers);
    const float reach = kLookAround + 2 * stage.most(&Shape::radius);
    Neighbourhood around;
    around.fill(bodies, reach);
    for (Walker& walker : walkers) steer_one(walker, around, reach, dt);
    return planned;
}

}  // namespace defilade
