// Waiting for a ladder or a lift, and riding the lift.
#include "steer.h"

namespace defilade {
namespace {

constexpr float kStandOff = 1.3f;     // metres from a ladder that is in use
constexpr float kAtTheStop = 0.3f;    // metres
constexpr float kQueueLength = 5;     // metres
constexpr float kDockGap = 1.2f;      // metres from a link's end to the deck that serves it
constexpr float kDeckPace = 0.8f;     // share of the run speed
constexpr float kSeated = 0.1f;       // metres
constexpr uint32_t kMostSeats = 4;    // along each side of a deck

bool is_docked(const Box& deck, const Spot& dock, const Shape& shape) {
    return deck.gap_to(dock) < kDockGap &&
           std::abs(deck.top - dock.z) < std::max(shape.step, 0.7f * shape.jump_height) + 0.05f;
}

template <class Test>
bool any_teammate(const Walker& walker, Test test) {
    const Bodies& bodies = walker.bodies;
    for (size_t row = 0; row < bodies.count; ++row)
        if (row != walker.row && bodies.active[row] && bodies.team[row] == bodies.team[walker.row] &&
            test(bodies.route[row]))
            return true;
    return false;
}

// The places to stand on a deck, in rows.
struct Seats {
    const Box& deck;
    uint32_t columns, rows;

    Seats(const Box& box, const Shape& shape)
        : deck(box), columns(count(box.half.x, shape)), rows(count(box.half.y, shape)) {}

    static uint32_t count(float half, const Shape& shape) {
        return uint32_t(std::clamp(half / (shape.radius + kElbowRoom), 1.0f, float(kMostSeats)));
    }

    Flat from(const Spot& at, uint32_t seat, const Shape& shape) const {
        const float spacing = 2 * shape.radius + kElbowRoom;
        const Flat offset{seat % columns - (columns - 1) / 2.0f, seat / columns % rows - (rows - 1) / 2.0f};
        return deck.centre + (offset * spacing).turned(deck.axis) - Flat{at.x, at.y};
    }
};

// The lift that waits at the link's start, plus one, and its farthest free seat.
bool find_seat(const Walker& walker, const Link& link, uint32_t& lift, uint32_t& seat) {
    const Spot dock = Spot::of_detour(link.start);
    float farthest = -1;
    for (uint32_t i = 0; i < walker.stage.props.size(); ++i) {
        const Box& deck = walker.stage.props[i];
        if (deck.kind != Box::kWaitingLift || !is_docked(deck, dock, walker.shape)) continue;
        const Seats seats(deck, walker.shape);
        for (uint32_t k = 0; k < seats.columns * seats.rows; ++k) {
            const float distance = seats.from(dock, k, walker.shape).length();
            const auto has_it = [&](const Route& other) {
                return other.leap.link && other.leap.lift == i + 1 && other.leap.seat == k;
            };
            if (distance > farthest && !any_teammate(walker, has_it)) farthest = distance, lift = i + 1, seat = k;
        }
    }
    return farthest >= 0;
}

}  // namespace

bool waits_its_turn(Walker& walker) {
    Link link;
    if (!walker.mesh.link(walker.corners.link, link) || !(link.kind == kLift || is_ladder(link))) return false;
    const Spot start = Spot::of_detour(link.start);
    const float distance = walker.at.distance(start);
    if (distance > kQueueLength) return false;
    uint32_t lift, seat;
    const auto is_on_it = [&](const Route& other) { return is_climbing(other.footing, link); };
    if (link.kind == kLift ? find_seat(walker, link, lift, seat) : !any_teammate(walker, is_on_it)) return false;
    if (distance < (link.kind == kLift ? kAtTheStop : kStandOff)) return true;
    return std::any_of(walker.obstacles, walker.obstacles + walker.obstacle_count, [&](const Obstacle& other) {
        return other.row != kStranger && other.distance < 1.5f * other.girth && other.at.distance(start) < distance &&
               other.velocity.length() < kStanding;
    });
}

bool board_lift(Walker& walker, const Link& link) {
    Leap& leap = walker.route.leap;
    return find_seat(walker, link, leap.lift, leap.seat);
}

bool ride_lift(Walker& walker, Flat& velocity) {
    Leap& leap = walker.route.leap;
    if (leap.lift > walker.stage.props.size()) return false;
    const Box& deck = walker.stage.props[leap.lift - 1];
    const bool riding = walker.route.footing.lift, at_end = is_docked(deck, leap.end, walker.shape);
    leap.alighting = leap.alighting ? at_end || !riding : riding && at_end && deck.kind == Box::kWaitingLift;
    if (!riding && !leap.alighting && !is_docked(deck, leap.start, walker.shape)) return false;
    const Flat way =
        leap.alighting ? leap.end - walker.at : Seats(deck, walker.shape).from(walker.at, leap.seat, walker.shape);
    const bool seated = riding && !leap.alighting && way.length() < kSeated;
    velocity = seated ? Flat{} : way.unit() * std::min(kDeckPace * walker.shape.run_speed, 0.5f + 6 * way.length());
    walker.jump =
        (leap.alighting ? leap.end.z : deck.top) - walker.at.z > walker.shape.step && (leap.alighting || !riding);
    if (riding && !leap.alighting) leap.seconds = 0, walker.route.footing.waits = kForItsTurn;
    return true;
}

}  // namespace defilade
