// What steering and the mover share. All that lasts from one tick to the next is in the caller's arrays.
#pragma once

#include "crowd_geometry.h"
#include "mesh.h"

namespace defilade {

enum Progress : int64_t { kIdle, kMoving, kArrived, kUnreachable };

enum Climb : uint32_t { kNotClimbing, kOnLadder, kVaulting, kOnLink };
enum Wait : uint32_t { kNotWaiting, kForItsTurn, kAtGlass };

constexpr int kMostWaypoints = 24;
constexpr int kCorridor = 96;  // polygons kept of a path; the rest is planned again on the way
constexpr int kCornersAhead = 3;
constexpr int kLanePoints = kCornersAhead + 1;
constexpr int kShunned = 12;
constexpr float kShoulders = 0.8f;   // share of the radius that other bodies cannot press into
constexpr float kPropMargin = 0.6f;  // share of the radius that is kept from a moved prop
constexpr float kOnMesh = 0.06f;     // metres across, within which a body is on the navmesh
constexpr float kOnFloor = 0.7f;     // metres up or down, likewise

struct Shape {
    float radius, height, crouch_height, run_speed, crouch_pace, acceleration, step, jump_height, tuck;
};

// The mover's state. ROUTE_DTYPE in crowd/bodies.py mirrors it, for bodies that are off the navmesh.
struct Footing {
    uint32_t polygon;             // 0 while off the navmesh
    Spot at;                      // where the mover left the body, so that a teleport is noticed
    Spot bump;                    // a stranger that the body has walked into
    float bump_memory;            // seconds left
    Flat shove;                   // metres by which others push it this tick, while off the navmesh
    float adrift, aloft, wedged;  // seconds off the navmesh, in the air, and getting nowhere
    float tucked;                 // metres that the feet are drawn up
    float climb_to[3];            // in Python's axes; on a ladder, its top
    float climb_from[3];          // on a ladder, its foot
    Flat climb_way;               // the push that takes a body up its ladder
    float climb_lean, climb_crest, climb_speed;
    uint32_t climbing;  // a Climb
    uint32_t lift;      // the node of the one that it stands on, plus one
    float lift_offset[3];
    uint32_t at_brink;  // its next stride would leave the ground
    uint32_t queues;   // it was refused a ladder that someone else is on
    uint32_t held_by;  // Python's Using
    uint32_t waits;    // a Wait; the one field that steering writes
};

struct Journey {
    Spot via[kMostWaypoints];
    Spot target;  // the goal on the navmesh, or the place that an idle body stepped aside from
    uint32_t via_count, leg;
    uint32_t errand;  // walking back to `target` after being shifted from it
    uint32_t beside;  // as near as it can be to a goal that someone else stands on
};

// The next few bends of a path.
struct Corners {
    Spot points[kCornersAhead];
    uint32_t count;
    dtPolyRef link;     // that leaves the last of them
    uint32_t sees_end;  // the last of them ends the corridor
};

// From one polygon into the next, or into any if `to` is 0.
struct Crossing {
    dtPolyRef from, to;
};

struct Corridor {
    dtPolyRef polygons[kCorridor];
    uint32_t length;
    uint32_t waiting;  // ticks for which it has wanted a plan; 0 if it wants none
    Spot end;
    float beyond;     // metres of this leg that did not fit
    Corners corners;  // as last found; none once the polygons have changed
    Spot corner;      // the next one, when `after_corner` was measured
    float after_corner;
    Crossing shunned[kShunned];
    float shunning;  // seconds left
};

struct Leap {
    dtPolyRef link;  // 0 unless under way
    Spot start, end;
    float seconds;
    uint32_t left_mesh, failures;
    uint32_t ends_low;  // under a ceiling that is too low to stand
    uint32_t lift, seat;  // an index into the stage's boxes plus one, and a place on its deck
    uint32_t alighting;
    uint32_t running_up;  // to the very edge, for a long jump
};

// Backing out of a narrow place, to let a stranger through.
struct Retreat {
    Flat way;
    Spot trail, aside;        // where it was a few steps ago, and where it stands to let the other pass
    float backing, standing;  // seconds so far, and seconds left
    float remaining;          // metres of path left when it last backed out; 0 if it has not
};

// What a body tells its teammates, and whom it gives way to.
struct Manners {
    Spot lane[kLanePoints];
    Flat escape;
    float hindered, pressing, cornered, insisting, yielded;  // seconds
    uint32_t yields_to;                                      // a row plus one
    uint32_t rank;
};

struct Recovery {
    Spot anchor;
    Flat sidestep;
    float stalled, sidestepping, fruitless;  // seconds
    float best;                              // the least `remaining` so far; 0 if unknown
    uint32_t detours, ticks;
};

struct Route {
    Footing footing;
    Journey journey;
    Corridor corridor;
    Leap leap;
    Manners manners;
    Recovery recovery;
    Retreat retreat;
};

// The columns of Python's Bodies, whose shapes have been checked.
struct Bodies {
    size_t count = 0;
    uint8_t *active, *steered, *free, *crouched, *airborne, *wants_crouch, *jump, *crouch;
    int64_t *team, *shape, *costs, *progress;
    double *position, *velocity, *pace, *noticed, *move, *goal, *remaining, *ahead;
    Route* route;

    Spot spot(size_t row) const { return Spot::from(position + 3 * row); }
    Flat flat_velocity(size_t row) const { return {float(velocity[3 * row]), float(velocity[3 * row + 1])}; }
    bool present(size_t row) const { return active[row] && in_world(position + 3 * row); }
};

// A ladder, or a marked link that is about as steep as one.
inline bool is_ladder(const Link& link) {
    constexpr float kLeastRise = 1.4f, kLeastAcross = 0.05f, kTopOut = 0.8f;  // metres
    const Spot start = Spot::of_detour(link.start), end = Spot::of_detour(link.end);
    const float rise = std::abs(end.above(start)), across = end.across(start);
    return across > kLeastAcross &&
           (link.kind == kLadder || (link.kind == kMarked && rise > kLeastRise && across < rise / 2 + kTopOut));
}

inline Spot foot_of(const Link& link) { return Spot::of_detour(link.start[1] < link.end[1] ? link.start : link.end); }
inline Spot top_of(const Link& link) { return Spot::of_detour(link.start[1] < link.end[1] ? link.end : link.start); }

inline bool is_climbing(const Footing& footing, const Link& ladder) {
    constexpr float kSameLadder = 0.6f;  // metres
    return footing.climbing == kOnLadder && Spot::from(footing.climb_from).distance(foot_of(ladder)) < kSameLadder;
}

// Bodies by square of ground. It is refilled for each call.
class Neighbourhood {
public:
    void fill(const Bodies& bodies, float reach) {
        per_metre_ = 0.5f / reach;
        size_t buckets = 16;
        while (buckets < 4 * bodies.count) buckets *= 2;
        first_.assign(buckets, -1);
        entries_.resize(bodies.count);
        for (int row = int(bodies.count) - 1; row >= 0; --row) {
            if (!bodies.present(row)) continue;
            const Spot at = bodies.spot(row);
            const int x = square(at.x), y = square(at.y);
            entries_[row] = {at, x, y, std::exchange(first_[bucket(x, y)], row)};
        }
    }

    // Visits each row within `reach` across, which is at most the reach that it was filled for.
    template <class Visit>
    void near(const Spot& at, float reach, Visit visit) const {
        for (int x = square(at.x - reach), east = square(at.x + reach); x <= east; ++x)
            for (int y = square(at.y - reach), north = square(at.y + reach); y <= north; ++y)
                for (int row = first_[bucket(x, y)]; row >= 0; row = entries_[row].next) {
                    const Entry& entry = entries_[row];
                    const Flat gap = entry.at - at;
                    if (entry.x == x && entry.y == y && gap.dot(gap) < reach * reach) visit(size_t(row), entry.at);
                }
    }

private:
    struct Entry {
        Spot at;
        int x, y, next;
    };

    int square(float metres) const { return int(std::floor(metres * per_metre_)); }
    size_t bucket(int x, int y) const {
        return (uint32_t(x) * 73856093u ^ uint32_t(y) * 19349663u) & (first_.size() - 1);
    }

    float per_metre_ = 1;
    std::vector<int> first_;
    std::vector<Entry> entries_;
};

// The level and the kinds of body: everything that is the same from tick to tick.
struct Stage {
    const Mesh& mesh;
    std::vector<Shape> shapes;
    std::vector<Filter> filters;
    float gravity;
    std::vector<Box> props;

    const Shape& shape_of(const Bodies& bodies, size_t row) const { return shapes[bodies.shape[row]]; }
    bool is_ground(dtPolyRef ref) const { return mesh.flags(ref) & (kStand | kCrouch); }

    float most(float Shape::* quantity) const {
        float found = 0;
        for (const Shape& shape : shapes) found = std::max(found, shape.*quantity);
        return found;
    }

    // Where a body ends up that heads for a point and slides along what it meets. The height is left as it was.
    dtPolyRef slide(dtPolyRef from, Spot& point, const Spot& wanted, const dtQueryFilter& filter) const {
        constexpr int kMostVisited = 64;
        dtPolyRef visited[kMostVisited];
        int count = 0;
        Spot reached;
        mesh.query().moveAlongSurface(from, point, wanted, &filter, reached, visited, &count, kMostVisited);
        if (!count) return from;
        point = {reached.y, point.z, reached.x};
        return visited[count - 1];
    }

    // The share of a straight way that the navmesh allows.
    float free_share(dtPolyRef from, const Spot& start, Flat way, const dtQueryFilter& filter) const {
        float share = 0, normal[3];
        mesh.query().raycast(from, start, start + way, &filter, &share, normal, nullptr, nullptr, 0);
        return std::min(share, 1.0f);
    }
};

// move_links.cpp: the ways off the navmesh.
enum Hold { kNoHold, kTookHold, kOccupied };
Hold take_hold(const Stage& stage, Bodies& bodies, size_t row, Flat control);
bool steps_off(const Stage& stage, const Spot& at, Flat control);

int steer(const Stage& stage, Bodies& bodies, float dt);                 // returns the paths planned
std::vector<size_t> move(const Stage& stage, Bodies& bodies, float dt);  // returns rows off the navmesh
void place(const Stage& stage, Bodies& bodies, size_t row, Spot point);

}  // namespace defilade
