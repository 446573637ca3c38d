// Two enemies meet where there is no room to pass. Neither can read the other's mind, so the compass decides:
// the one who faces roughly north-east backs out, stands aside for a while, and tries again. The other does so
// only when it has found no way round.
#include "steer.h"

namespace defilade {
namespace {

constexpr Flat kCourteous{0.85f, 0.526f};
constexpr float kBacksAfter = 0.4f;                           // seconds without headway
constexpr float kLongestRetreat = 6, kLetPass = 1.2f;         // seconds
constexpr float kAside = 1.1f, kTrail = 1.5f;                 // metres
constexpr float kBackingPace = 0.8f;                          // share of the run speed
constexpr float kNewPlace = 2;                                // metres on from where it last backed out

// A place beside the way where the ground is wide enough for two.
bool find_passing_place(const Walker& walker, Flat way, Spot& place) {
    for (float degrees : {90, -90, 55, -55}) {
        const Flat aim = way.turned(heading(degrees * kPi / 180)) * kAside;
        Spot middle = walker.at, wall, normal;
        if (walker.free_share(aim) < 1) continue;
        const dtPolyRef polygon = walker.stage.slide(walker.polygon, middle, walker.at + aim * 0.7f, walker.filter);
        float room = 0;
        walker.mesh.query().findDistanceToWall(polygon, middle, kAside, &walker.mesh.ground(), &room, wall, normal);
        place = walker.at + aim;
        if (room > kShoulders * walker.shape.radius) return true;
    }
    return false;
}

// The direction nearest to `way` in which the passage goes on.
Flat follow_passage(const Walker& walker, Flat way) {
    Flat best{};
    for (float degrees : {0, 30, -30, 60, -60, 90, -90}) {
        Spot end = walker.at;
        walker.stage.slide(walker.polygon, end, walker.at + way.turned(heading(degrees * kPi / 180)) * kAside,
                           walker.filter);
        if ((end - walker.at).length() > best.length() + 0.1f) best = end - walker.at;
    }
    return best.length() > walker.shape.radius ? best.unit() : Flat{};
}

bool should_back_out(const Walker& walker, Flat wanted) {
    const Obstacle& other = walker.obstacles[0];
    if (!walker.obstacle_count || other.row != kStranger || other.distance > 1.5f * other.girth) return false;
    const Flat towards = (other.at - walker.at).unit();
    const Route& route = walker.route;
    const bool first_time =
        !route.retreat.remaining || walker.bodies.remaining[walker.row] < route.retreat.remaining - kNewPlace;
    const bool its_turn = towards.dot(kCourteous) > 0 || route.recovery.detours > 1;
    return towards.dot(wanted.unit()) > 0.5f && route.recovery.fruitless > kBacksAfter && first_time && its_turn;
}

}  // namespace

bool retreat(Walker& walker, float dt, Flat& wanted) {
    Retreat& state = walker.route.retreat;
    const float speed = kBackingPace * walker.top_speed();
    if (state.way.zero()) {
        if (!should_back_out(walker, wanted)) return false;
        const Spot& other = walker.obstacles[0].at;
        state = {(walker.at - other).unit(), other, {}, 0, 0, float(walker.bodies.remaining[walker.row])};
    }
    if (!(state.standing > 0)) {
        state.backing += dt;
        // The other will come along the line of the last few steps, however the very last one turned.
        const Flat line = (walker.at - state.trail).at_most(kTrail);
        state.trail = walker.at + line * -1;
        if (find_passing_place(walker, line.unit(), state.aside))
            state.standing = kLetPass + std::min(state.backing, kLetPass);
        else
            state.way = state.backing < kLongestRetreat ? follow_passage(walker, line.unit()) : Flat{};
        wanted = state.way * speed;
    }
    if (state.standing > 0) {
        wanted = ((state.aside - walker.at) * 6).at_most(speed);
        walker.route.footing.waits = kForItsTurn;
        if (!((state.standing -= dt) > 0)) state.way = {};
    }
    // Teammates behind it make way, as they would for one who is cornered.
    walker.route.manners.insisting = std::max(walker.route.manners.insisting, 2 * dt);
    walker.route.manners.escape = wanted.unit();
    walker.route.recovery.best = walker.route.recovery.fruitless = walker.route.recovery.stalled = 0;
    walker.corners = {{walker.at + wanted.unit() * (2 * kAside)}, 1, 0, 0};
    return true;
}

}  // namespace defilade
