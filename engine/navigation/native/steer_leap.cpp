// Controls for jumping, dropping and climbing along a link, and for getting back onto the navmesh.
#include "steer.h"

namespace defilade {
namespace {

constexpr float kTakeOff = 0.15f, kCrowdedTakeOff = 0.32f;  // metres from a link's start
constexpr float kJostled = 0.03f;                           // metres more, past which a body goes back first
constexpr float kStraightOn = 1.5f;                         // m/s of sideways or backward speed that a take-off allows
constexpr float kLanded = 1.0f;                             // metres from a link's end that count as having made it
constexpr float kFalseStart = 0.8f;                         // seconds on the navmesh after which a leap has failed
constexpr float kLongestLeap = 3.5f;                        // seconds
constexpr float kBoardingReach = 0.8f;                      // metres from a lift's stop
constexpr float kEasyLeap = 0.92f;                          // share of the longest
constexpr float kLongestRunUp = 1.2f;                       // metres
constexpr float kLeanPace = 0.1f;                           // share of the run speed, against a pane
constexpr float kHopAfter = 0.2f;                           // seconds of getting nowhere
constexpr float kStepOffPace = 0.6f;                        // share of the run speed
constexpr float kLedgeLead = 0.45f;                         // metres below a ledge at which a rising body starts across
constexpr uint32_t kTriesALink = 2, kMostFailures = 6;
constexpr float kRegainReach = 4, kRegainRise = 1.5f;  // metres

// Seconds until the feet come down to a height, or until the top of the arc if they never get that high.
float time_to_land(const Walker& walker, float height) {
    const float rising = float(walker.bodies.velocity[3 * walker.row + 2]), gravity = walker.stage.gravity;
    const float squared = rising * rising + 2 * gravity * (walker.at.z - height);
    return (rising + std::sqrt(std::max(squared, 0.0f))) / gravity;
}

// The velocity that reaches a point in time, and can still stop there.
Flat home_on(const Walker& walker, const Spot& point, float seconds) {
    const Flat way = point - walker.at;
    const float braking = std::sqrt(walker.shape.acceleration * way.length()) + 1;
    return way.unit() * std::min({way.length() / std::max(seconds, 0.05f), walker.shape.run_speed, 2 * braking});
}

Flat fly(Walker& walker) {
    const Leap& leap = walker.route.leap;
    const bool rising = walker.bodies.velocity[3 * walker.row + 2] > 0;
    const float below = leap.end.above(walker.at), seconds = time_to_land(walker, leap.end.z);
    // A plain drop needs no tuck, unless the head has met something on the way.
    const bool obstructed = walker.velocity.length() < kStanding && walker.at.across(leap.end) > kTakeOff;
    walker.crouch = rising || obstructed || walker.bodies.crouched[walker.row] || leap.ends_low;
    const Flat velocity = home_on(walker, leap.end, 0.7f * seconds);
    // Going across too soon would take the head under an overhang.
    const bool in_no_hurry = velocity.length() < kStepOffPace * walker.shape.run_speed;
    return rising && below > kLedgeLead && in_no_hurry ? velocity * 0.3f : velocity;
}

Flat scramble(Walker& walker, const Spot& point) {
    const Footing& footing = walker.route.footing;
    walker.jump = footing.wedged > kHopAfter;
    // It may be a low ceiling that is in the way, so it ducks before it tries a hop.
    walker.crouch = footing.wedged > 0 && !walker.jump;
    const Flat way = point - walker.at;
    return way.unit() * std::min(kStepOffPace * walker.shape.run_speed, 1 + 10 * way.length());
}

void end_leap(Walker& walker) {
    Leap& leap = walker.route.leap;
    Corridor& corridor = walker.route.corridor;
    const bool made_it = leap.left_mesh && walker.at.across(leap.end) < kLanded &&
                         std::abs(walker.at.above(leap.end)) < kOnFloor &&
                         walker.at.distance(leap.end) < walker.at.distance(leap.start);
    dtPolyRef *const last = corridor.polygons + corridor.length, *const link =
                                                                     std::find(corridor.polygons, last, leap.link);
    if (made_it && link != last)
        corridor.length = uint32_t(std::copy(link + 1, last, corridor.polygons) - corridor.polygons);
    else
        corridor.length = 0;
    // It is no failure that a lift has left, or that a pane has broken and taken its link with it.
    const bool overtaken =
        (leap.lift && !leap.left_mesh && leap.seconds < kFalseStart) || !walker.mesh.flags(leap.link);
    leap.failures = made_it ? 0 : leap.failures + !overtaken;
    if (leap.failures >= kTriesALink && walker.travelling()) shun(walker, {leap.link, 0});
    if (leap.failures >= kMostFailures) walker.give_up();
    leap.link = leap.lift = 0;
    corridor.corners = {};
    if (walker.polygon && walker.travelling()) track_corridor(walker);
}

bool teammate_is_in_the_air(const Walker& walker) {
    return std::any_of(walker.obstacles, walker.obstacles + walker.obstacle_count, [&](const Obstacle& other) {
        if (other.row == kStranger) return false;
        const Leap& leap = walker.bodies.route[other.row].leap;
        return leap.link && !leap.lift && other.distance < 1.5f * other.girth;
    });
}

// Whether a gap is too wide to be jumped from the navmesh's edge, which is a body's radius short of the brink.
bool needs_a_run_up(const Walker& walker, const Spot& end) {
    const Shape& shape = walker.shape;
    const float fall = std::max(shape.jump_height + shape.tuck - end.above(walker.at), 0.0f);
    const float seconds =
        std::sqrt(2 * shape.jump_height / walker.stage.gravity) + std::sqrt(2 * fall / walker.stage.gravity);
    return end.across(walker.at) > kEasyLeap * shape.run_speed * seconds;
}

// Into a ladder leads up it, and away from it down.
Flat climb_ladder(const Walker& walker, bool up) {
    return walker.route.footing.climb_way * (up ? walker.shape.run_speed : -walker.shape.run_speed);
}

}  // namespace

bool start_leap(Walker& walker) {
    Link link;
    // Two who press towards one take-off would hold each other just short of it.
    const float reach = walker.route.manners.hindered > 0 ? kCrowdedTakeOff : kTakeOff;
    if (walker.corners.count != 1 || !walker.mesh.link(walker.corners.link, link) ||
        walker.at.across(walker.corners.points[0]) > (link.kind == kLift ? kBoardingReach : reach))
        return false;
    const Spot end = Spot::of_detour(link.end);
    if (link.kind == kLift) {
        walker.route.leap = {walker.corners.link, Spot::of_detour(link.start), end, 0, 0, walker.route.leap.failures};
        if (!board_lift(walker, link)) walker.route.leap.link = 0;
        return walker.route.leap.link;
    }
    const Flat along = (end - walker.at).unit();
    if (teammate_is_in_the_air(walker) ||
        (walker.velocity - along * std::max(walker.velocity.dot(along), 0.0f)).length() > kStraightOn)
        return false;
    Spot landing;
    const bool ends_low = walker.mesh.flags(walker.mesh.nearest(end, kLanded, kOnFloor, landing)) == kCrouch;
    walker.route.leap = {walker.corners.link, walker.at, end, 0, 0, walker.route.leap.failures, ends_low};
    walker.route.leap.running_up = link.kind == kGap && needs_a_run_up(walker, end);
    return true;
}

bool continue_leap(Walker& walker, float dt, Flat& velocity) {
    Leap& leap = walker.route.leap;
    if (!leap.link) return false;
    Footing& footing = walker.route.footing;
    const uint16_t flags = walker.mesh.flags(leap.link);
    const bool at_glass = flags == kFirstLinkFlag << kGlass;
    if (!footing.climbing && !footing.queues) leap.seconds += dt;
    leap.left_mesh |= !walker.polygon;
    const bool false_start = !flags || (leap.seconds > kFalseStart && !at_glass);
    if (!(leap.seconds < kLongestLeap) || (walker.polygon && (leap.left_mesh || false_start)) ||
        (leap.lift && !ride_lift(walker, velocity))) {
        end_leap(walker);
        return false;
    }
    if (leap.lift) return true;
    if (footing.queues) footing.waits = kForItsTurn;
    if (footing.climbing == kOnLadder) {
        velocity = climb_ladder(walker, leap.end.z > leap.start.z);
    } else if (footing.climbing) {
        velocity = (leap.end - walker.at).unit() * walker.top_speed();
    } else if (at_glass) {
        footing.waits = kAtGlass;
        velocity = (leap.end - walker.at).unit() * (kLeanPace * walker.top_speed());
    } else if (walker.bodies.airborne[walker.row]) {
        leap.running_up = 0;
        velocity = fly(walker);
    } else if (leap.running_up) {
        walker.crouch = false;
        walker.jump = footing.at_brink || footing.wedged > 0 || walker.at.across(leap.start) > kLongestRunUp;
        velocity = (leap.end - walker.at).unit() * walker.shape.run_speed;
    } else if (leap.left_mesh) {
        // A body that has fallen short goes back to the navmesh and tries afresh.
        const bool fell_short = leap.end.above(walker.at) > 2 * walker.shape.step;
        Spot ground = leap.end;  // which may lie a little off the navmesh, in line with an opening
        walker.mesh.nearest(leap.end, kLanded, kOnFloor, ground);
        if (walker.at.above(ground) > walker.shape.step)  // its heels are still on what it crossed
            ground = ground + (leap.end - leap.start).unit() * walker.shape.radius;
        // One that has landed stops, or a step towards the brink would pass for the start of a drop.
        const bool landed = walker.at.distance(ground) < kOnMesh;
        velocity = fell_short ? regain_navmesh(walker) : landed ? Flat{} : scramble(walker, ground);
    } else if (Link link; flags != kFirstLinkFlag << kDrop && walker.mesh.link(leap.link, link) &&
                          walker.at.across(Spot::of_detour(link.start)) > kCrowdedTakeOff + kJostled) {
        velocity = (Spot::of_detour(link.start) - walker.at).unit() * (kStepOffPace * walker.top_speed());
    } else {
        const bool upwards = flags == kFirstLinkFlag << kJumpUp;
        walker.jump = flags != kFirstLinkFlag << kDrop;
        walker.crouch = !walker.jump && walker.crouch;  // a body that is crouched already gains nothing by tucking
        const float pace = flags == kFirstLinkFlag << kGap ? 1 : upwards ? 0.3f : kStepOffPace;
        velocity = (leap.end - walker.at).unit() * (pace * walker.top_speed());
    }
    return true;
}

Flat regain_navmesh(Walker& walker) {
    if (walker.route.footing.climbing == kOnLadder) return climb_ladder(walker, false);
    if (walker.bodies.airborne[walker.row]) walker.crouch = true;
    Spot point;
    const bool found = walker.mesh.nearest(walker.at, kRegainReach, kRegainRise, point) ||
                       walker.mesh.nearest(walker.at, kRegainReach, 2 * kRegainReach, point);
    if (!found) return {};
    if (walker.bodies.airborne[walker.row]) return home_on(walker, point, 0.5f * time_to_land(walker, point.z));
    return scramble(walker, point);
}

}  // namespace defilade
