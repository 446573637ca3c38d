// Walking round other bodies and moved props, by trying velocities to either side of the wanted one.
#include <array>

#include "steer.h"

namespace defilade {
namespace {

constexpr float kHorizon = 0.6f;                         // seconds ahead that a collision matters
constexpr float kWallSeconds = 0.2f;                     // of free way that a swerve needs
constexpr float kWallMetres = 0.3f;                      // and this much besides
constexpr float kQueueLength = 4;                        // metres from a shared goal within which a body may settle
constexpr float kSettleGap = 0.2f, kUnsettleGap = 0.7f;  // metres between bodies

// What a candidate velocity is charged. Making no headway at all costs 1.
constexpr float kCollisionCost = 3, kWallCost = 1.5f, kSwerveCost = 0.1f, kChangeCost = 0.3f, kStopCost = 0.4f;
constexpr float kLeftCost = 0.02f;  // so that two who meet head-on both keep right

constexpr float kSwerves[] = {0, 12, 25, 40, 55, 72, 90, 110};  // degrees
constexpr float kPaces[] = {1, 0.6f, 0.3f};

struct Candidate {
    Flat velocity;
    float cost;
    bool swerves;
};

void add_obstacle(Walker& walker, Obstacle obstacle) {
    if (!(std::abs(obstacle.at.above(walker.at)) < walker.shape.height)) return;
    const auto before = [&](const Obstacle& other) {
        return obstacle.distance < other.distance || (obstacle.distance == other.distance && obstacle.row < other.row);
    };
    int place = walker.obstacle_count;
    for (; place > 0 && before(walker.obstacles[place - 1]); --place)
        if (place < kMostObstacles) walker.obstacles[place] = walker.obstacles[place - 1];
    if (place < kMostObstacles) walker.obstacles[place] = obstacle;
    walker.obstacle_count = std::min(walker.obstacle_count + 1, kMostObstacles);
}

// The bodies that could be walked into, each with the distance to keep from it.
class Hazards {
public:
    Hazards(const Walker& walker, Flat wanted, float clear_for)
        : horizon_(std::min(kHorizon, clear_for / wanted.length())) {
        const Manners& manners = walker.route.manners;
        for (int i = 0; i < walker.obstacle_count; ++i) {
            const Obstacle& other = walker.obstacles[i];
            const Flat offset = other.at - walker.at;
            const bool standing = other.velocity.length() < kStanding;
            if (!standing && offset.dot(wanted) < 0) continue;  // whoever is behind does the avoiding
            // A body that is held up squeezes by, shoulder to shoulder.
            float room = manners.hindered > 0 ? kShoulders * other.girth + 0.01f : other.girth + kElbowRoom;
            if (standing)
                room =
                    std::min(room, std::max(other.at.across(walker.route.journey.target) - 0.03f, 0.7f * other.girth));
            hazards_[count_++] = {offset, other.velocity, std::min(room, other.distance - 0.005f)};
        }
    }

    // From 0 for a clear way to 1 for a square hit at once.
    float risk(Flat velocity) const {
        float worst = 0;
        for (int i = 0; i < count_; ++i) {
            const Hazard& hazard = hazards_[i];
            const Flat closing = velocity - hazard.velocity;
            const float approach = closing.dot(hazard.offset);
            if (approach <= 1e-4f) continue;
            const float speed = closing.length(), miss = std::abs(closing.cross(hazard.offset)) / speed;
            if (miss >= hazard.room) continue;
            const float seconds = (approach / speed - std::sqrt(hazard.room * hazard.room - miss * miss)) / speed;
            const float squareness = std::min(1.0f, 0.2f + 3 * (1 - miss / hazard.room));
            worst = std::max(worst, (1 - seconds / horizon_) * squareness);
        }
        return worst;
    }

private:
    struct Hazard {
        Flat offset, velocity;
        float room;
    };

    std::array<Hazard, kMostObstacles> hazards_;
    int count_ = 0;
    const float horizon_;
};

bool is_being_let_through(const Walker& walker) {
    return std::any_of(walker.obstacles, walker.obstacles + walker.obstacle_count, [&](const Obstacle& other) {
        return other.row != kStranger && walker.bodies.route[other.row].manners.yields_to == walker.row + 1;
    });
}

}  // namespace

void look_around(Walker& walker, const Neighbourhood& around, float reach) {
    const Bodies& bodies = walker.bodies;
    around.near(walker.at, reach, [&](size_t row, const Spot& at) {
        if (row == walker.row || bodies.team[row] != bodies.team[walker.row]) return;
        const float girth = walker.shape.radius + walker.stage.shape_of(bodies, row).radius;
        const Flat velocity = in_world(bodies.velocity + 3 * row) ? bodies.flat_velocity(row) : Flat{};
        add_obstacle(walker, {row, at, velocity, at.across(walker.at), girth});
    });
    const auto add_stranger = [&](const Spot& at) {
        const float distance = at.across(walker.at);
        if (distance < reach) add_obstacle(walker, {kStranger, at, {}, distance, 2 * walker.shape.radius});
    };
    for (int i = 0; i < 2; ++i) add_stranger(Spot::from(bodies.noticed + 6 * walker.row + 3 * i));
    if (walker.route.footing.bump_memory > 0) add_stranger(walker.route.footing.bump);
}

// The share of a box's side that is walled off, going on from one of its corners: an open door has a wall at its hinge.
static float dead_end(const Walker& walker, const Box& box, Flat corner, Flat way) {
    Spot from = walker.at + corner;
    const Flat local = box.local(from);
    const Flat along = Flat{-2 * local.x, 0}.turned(box.axis), across = Flat{0, -2 * local.y}.turned(box.axis);
    const Flat onward = along.dot(way) > across.dot(way) ? along : across;
    const dtPolyRef polygon = walker.mesh.nearest(Spot(from), walker.shape.radius, 2 * kOnFloor, from);
    return polygon ? 1 - walker.stage.free_share(polygon, from, onward, walker.filter) : 1;
}

Flat round_props(const Walker& walker, Flat way) {
    constexpr float kLookAhead = 4;  // metres
    const float margin = 0.9f * kPropMargin * walker.shape.radius, berth = 1.3f * walker.shape.radius;
    for (const Box& box : walker.stage.props) {
        if (box.kind == Box::kDoor || !box.level_with(walker.at, walker.shape.step, walker.shape.height) ||
            box.entry(walker.at, way.at_most(kLookAhead), margin) == 1)
            continue;
        const Flat centre = box.centre - Flat{walker.at.x, walker.at.y};
        Flat sides[2] = {centre, centre};  // the corners that stand out farthest to the left and the right
        for (Flat sign : {Flat{1, 1}, Flat{1, -1}, Flat{-1, 1}, Flat{-1, -1}}) {
            const Flat corner =
                centre + Flat{sign.x * (box.half.x + berth), sign.y * (box.half.y + berth)}.turned(box.axis);
            if (box.entry(walker.at, corner, margin) < 1) continue;
            Flat& side = sides[centre.cross(corner) < 0];
            if (side.unit().dot(centre) > corner.unit().dot(centre)) side = corner;
        }
        const auto cost = [&](Flat side) {
            const float walled = 1 - walker.stage.free_share(walker.polygon, walker.at, side, walker.filter);
            return side.length() + (way - side).length() + 100 * walled + 10 * dead_end(walker, box, side, way) -
                   0.1f * side.unit().dot(walker.velocity);
        };
        return cost(sides[0]) < cost(sides[1]) ? sides[0] : sides[1];
    }
    return way;
}

Flat avoid(const Walker& walker, Flat wanted, float clear_for) {
    if (!walker.obstacle_count || wanted.length() < 0.01f) return wanted;
    const Hazards hazards(walker, wanted, clear_for);
    if (hazards.risk(wanted) <= 0) return wanted;

    const float speed = wanted.length(), stop_cost = is_being_let_through(walker) ? 0 : kStopCost;
    const auto charge = [&](Flat velocity) {
        return 1 - velocity.dot(wanted) / (speed * speed) + kCollisionCost * hazards.risk(velocity) +
               kChangeCost * (velocity - walker.velocity).length() / walker.shape.run_speed;
    };
    std::array<Candidate, 2 * std::size(kSwerves) * std::size(kPaces)> candidates;
    size_t count = 0;
    for (float degrees : kSwerves) {
        const Flat turn = heading(degrees * kPi / 180);
        for (float pace : kPaces)
            for (int side = -1; side <= (degrees ? 1 : 0); side += 2) {
                const Flat velocity = wanted.turned({turn.x, side * turn.y}) * pace;
                const float cost = charge(velocity) + kSwerveCost * turn.y + (side > 0 ? kLeftCost : 0);
                candidates[count++] = {velocity, cost, degrees > 0};
            }
    }
    // Walls are dear to test, so only a candidate that could still win is tested.
    Candidate best{{}, charge({}) + stop_cost, false};
    for (;;) {
        Candidate& next = *std::min_element(candidates.begin(), candidates.begin() + count,
                                            [](const Candidate& a, const Candidate& b) { return a.cost < b.cost; });
        if (!(next.cost < best.cost)) return best.velocity;
        if (next.swerves)
            next.cost +=
                kWallCost * (1 - walker.free_share(next.velocity * kWallSeconds + next.velocity.unit() * kWallMetres));
        if (next.cost < best.cost) best = next;
        next.cost = kNever;
    }
}

// True when the body stands next to whoever has its goal, or next to others who have gathered round it.
bool goal_is_taken(const Walker& walker) {
    const Journey& journey = walker.route.journey;
    const float mine = walker.at.across(journey.target);
    if (!walker.on_last_leg() || !(walker.bodies.remaining[walker.row] < kQueueLength)) return false;
    return std::any_of(walker.obstacles, walker.obstacles + walker.obstacle_count, [&](const Obstacle& other) {
        const float theirs = other.at.across(journey.target), contact = kShoulders * other.girth;
        if (theirs >= mine || other.distance > other.girth + (journey.beside ? kUnsettleGap : kSettleGap)) return false;
        if (other.row == kStranger) return theirs < contact;
        const int64_t progress = walker.bodies.progress[other.row];
        const Journey& their = walker.bodies.route[other.row].journey;
        const bool same_goal =
            (progress == kMoving || progress == kArrived) && their.target.across(journey.target) < contact;
        if (same_goal) return progress == kArrived || theirs < other.girth;
        return theirs < contact && progress != kMoving && !their.errand;
    });
}

}  // namespace defilade
