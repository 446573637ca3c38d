// The mover: applies controls to bodies on the navmesh, and keeps all bodies apart.
// A body that is off the navmesh is only told how it is pushed; Python moves its capsule.
#include "crowd.h"

namespace defilade {
namespace {

constexpr float kFastest = 1.45f;  // share of the run speed, pushes included
constexpr float kCore = 0.7f;      // share of the contact distance that is never given up
constexpr int kPushRounds = 4;
constexpr float kTouch = 2e-3f;       // metres of overlap that are let be
constexpr float kRightOfWay = 1e-4f;  // share of a push that a body with the right of way takes
constexpr float kBumpMemory = 1.5f;   // seconds
constexpr float kPlaceReach = 1.0f;   // metres from the navmesh within which a placed body is put on it

struct Mover {
    const Shape* shape = nullptr;  // null for an absent row
    Spot from, at;
    dtPolyRef first, polygon;  // 0 off the navmesh
    Flat stride;               // what it means to move this tick
    float height;
    bool has_right_of_way, held;  // the first in mid-leap, or while a prop pushes it
};

struct Contact {
    size_t a, b;
    float distance;
};

class Motion {
public:
    Motion(const Stage& stage, Bodies& bodies, float dt)
        : stage_(stage), mesh_(stage.mesh), bodies_(bodies), dt_(dt), movers_(bodies.count) {
        upright_.setIncludeFlags(kStand);
    }

    std::vector<size_t> run() {
        for (size_t row = 0; row < bodies_.count; ++row)
            if (bodies_.present(row)) advance(row);
        find_contacts();
        for (int round = 0; round < kPushRounds && push_apart(); ++round) {
        }
        while (hold_back()) {
        }
        std::vector<size_t> loose;
        for (size_t row = 0; row < bodies_.count; ++row)
            if (bodies_.active[row] && !finish(row)) loose.push_back(row);
        return loose;
    }

private:
    void advance(size_t row) {
        Mover& mover = movers_[row];
        Footing& footing = bodies_.route[row].footing;
        const Shape& shape = *(mover.shape = &stage_.shape_of(bodies_, row));
        Flat control{float(bodies_.move[2 * row]), float(bodies_.move[2 * row + 1])};
        control = std::isfinite(control.length()) ? control.at_most(1) : Flat{};
        if (!in_world(bodies_.velocity + 3 * row)) Spot{}.write(bodies_.velocity + 3 * row);
        footing.bump_memory = std::max(footing.bump_memory - dt_, 0.0f);

        mover.from = mover.at = bodies_.spot(row);
        mover.first = mover.polygon = locate(row, control);
        const Hold hold = footing.climbing ? kNoHold : take_hold(stage_, bodies_, row, control);
        footing.queues = hold == kOccupied;
        if (hold == kTookHold || (bodies_.jump[row] && !footing.queues)) mover.polygon = 0;
        if (mover.polygon) run_on_mesh(row, control);
        if (!mover.polygon) {
            mover.stride = footing.climbing ? Flat{} : stride_for(row, control);
            mover.at = mover.from + mover.stride;
            mover.has_right_of_way = !bodies_.free[row] || footing.climbing;
        }
        mover.height = bodies_.crouched[row] ? shape.crouch_height : shape.height;
        if (!footing.climbing) leave_props(row);
    }

    dtPolyRef locate(size_t row, Flat control) {
        const Footing& footing = bodies_.route[row].footing;
        Mover& mover = movers_[row];
        if (bodies_.free[row] || bodies_.airborne[row] || footing.climbing) return 0;
        if (footing.at.same(mover.at) && stage_.is_ground(footing.polygon)) return footing.polygon;
        Spot found;
        const dtPolyRef polygon = mesh_.nearest(mover.at, kOnMesh, kOnFloor, found);
        const bool leaving = polygon && footing.adrift > 0 && steps_off(stage_, mover.at, control);
        if (!polygon || leaving) return 0;
        mover.at = found;
        return polygon;
    }

    Flat stride_for(size_t row, Flat control) const {
        const Shape& shape = *movers_[row].shape;
        const bool creeping = bodies_.crouched[row] && !bodies_.airborne[row];
        const Flat wanted = control * (shape.run_speed * (creeping ? shape.crouch_pace : 1));
        const Flat was = bodies_.flat_velocity(row).at_most(shape.run_speed);
        return (was + (wanted - was).at_most(shape.acceleration * dt_)) * dt_;
    }

    void run_on_mesh(size_t row, Flat control) {
        Mover& mover = movers_[row];
        bodies_.crouched[row] = bodies_.crouch[row] || (mesh_.flags(mover.polygon) & kCrouch);
        mover.stride = stride_for(row, control);
        if (mover.stride.zero()) return;
        const Spot start = mover.at;
        slide(row, mover.stride);
        // The navmesh's edge holds a body back, except where it walks straight down a link, or onto a lift.
        const bool stopped = (mover.at - start - mover.stride).length() > kTouch;
        if (stopped && steps_off(stage_, start, control))
            mover.polygon = 0;
        else
            mover.stride = mover.at - start;
    }

    void slide(size_t row, Flat by) {
        Mover& mover = movers_[row];
        const float farthest = kFastest * mover.shape->run_speed * dt_;
        const Spot wanted = mover.at + ((mover.at - mover.from + by).at_most(farthest) - (mover.at - mover.from));
        if (!mover.polygon) {
            mover.at = wanted;
            return;
        }
        Spot reached = mover.at;
        const dtPolyRef polygon =
            stage_.slide(mover.polygon, reached, wanted, bodies_.crouched[row] ? mesh_.ground() : upright_);
        if (reached.across(mover.from) > farthest + kTouch) return;
        mover.at = reached;
        mover.polygon = polygon;
    }

    // Leaves by the nearest side that the navmesh allows, so that a prop cannot pin a body to a wall.
    void leave_props(size_t row) {
        Mover& mover = movers_[row];
        const float margin = kPropMargin * mover.shape->radius;
        for (const Box& box : stage_.props) {
            const bool rides = box.is_lift() && bodies_.route[row].footing.lift;
            if (bodies_.airborne[row] || rides || !box.level_with(mover.at, mover.shape->step, mover.height)) continue;
            // One that has walked in goes back out the same side, however thin the box.
            if (const float share = box.entry(mover.from, mover.at - mover.from, margin); share < 1) {
                const Flat at = box.local(mover.from.towards(mover.at, share));
                const bool at_an_end = std::abs(at.x) - box.half.x > std::abs(at.y) - box.half.y;
                const Flat out = (at_an_end ? Flat{std::copysign(1.0f, at.x), 0} : Flat{0, std::copysign(1.0f, at.y)})
                                     .turned(box.axis);
                slide(row, out * ((mover.from - mover.at).dot(out) * (1 - share) + kTouch));
            }
            if (!box.holds(mover.at, margin)) continue;
            const Flat at = box.local(mover.at), edge = box.half + Flat{margin, margin};
            const Flat exits[] = {{edge.x - at.x, 0}, {-edge.x - at.x, 0}, {0, edge.y - at.y}, {0, -edge.y - at.y}};
            Flat best{};
            float least = kNever;
            for (Flat exit : exits) {
                if (box.kind == Box::kDoor && exit.y * at.y < 0) continue;  // that way is through the leaf
                const Flat way = exit.turned(box.axis);
                const float walled =
                    mover.polygon ? 1 - stage_.free_share(mover.polygon, mover.at, way, mesh_.ground()) : 0;
                const float cost = way.length() * (1 + 100 * walled);
                if (cost < least) least = cost, best = way;
            }
            // It also slips towards the nearer end of that side, or a vehicle would carry it off.
            const Flat along = best.unit().left();
            const float side = along.dot(at.turned(box.axis)) < 0 ? -1.0f : 1.0f;
            slide(row, best + along * (mover.stride.zero() ? side * best.length() : 0));
            mover.has_right_of_way |= mover.stride.zero();
        }
    }

    void find_contacts() {
        const float reach =
            2 * (kShoulders * stage_.most(&Shape::radius) + kFastest * stage_.most(&Shape::run_speed) * dt_);
        Neighbourhood around;
        around.fill(bodies_, reach);
        for (size_t a = 0; a < bodies_.count; ++a) {
            const Mover& one = movers_[a];
            if (!one.shape) continue;
            around.near(one.from, reach, [&](size_t b, const Spot& at) {
                const float rise = at.above(one.from);
                if (b > a && rise < one.height && -rise < movers_[b].height)
                    contacts_.push_back({a, b, kShoulders * (one.shape->radius + movers_[b].shape->radius)});
            });
        }
    }

    // Whoever walks into the other is the one that gives, so a standing body stays where it is.
    bool push_apart() {
        bool pushed = false;
        for (const auto& [a, b, distance] : contacts_) {
            Mover &one = movers_[a], &other = movers_[b];
            const Flat gap = other.at - one.at, was = other.from - one.from;
            Flat away = gap.dot(was) > 0 ? gap.unit() : was.unit();
            if (away.zero()) away = heading(float(a + 2 * b));
            if (gap.length() > distance - kTouch) continue;
            const float depth = distance - gap.dot(away);
            const float mine = blame(one, away), theirs = blame(other, away * -1);
            const float share = mine / (mine + theirs);
            if (share > 0.01f) slide(a, away * (-depth * share));
            if (share < 0.99f) slide(b, away * (depth * (1 - share)));
            if (bodies_.team[a] != bodies_.team[b]) feel(a, other.at), feel(b, one.at);
            pushed = true;
        }
        return pushed;
    }

    static float blame(const Mover& mover, Flat towards) {
        if (mover.has_right_of_way) return kRightOfWay * kRightOfWay;
        return mover.stride.zero() ? 0.1f * kRightOfWay : 0.01f + std::max(mover.stride.dot(towards), 0.0f);
    }

    void feel(size_t row, const Spot& stranger) {
        bodies_.route[row].footing.bump = stranger;
        bodies_.route[row].footing.bump_memory = kBumpMemory;
    }

    // Where walls left no room to push, both bodies stay where they were.
    bool hold_back() {
        bool changed = false;
        for (const auto& [a, b, distance] : contacts_) {
            const float apart = movers_[a].at.across(movers_[b].at);
            if (apart >= kCore * distance || apart >= movers_[a].from.across(movers_[b].from)) continue;
            for (Mover* mover : {&movers_[a], &movers_[b]}) {
                if (std::exchange(mover->held, true)) continue;
                mover->at = mover->from;
                if (mover->polygon) mover->polygon = mover->first;
                changed = true;
            }
        }
        return changed;
    }

    // False if the body is off the navmesh.
    bool finish(size_t row) {
        Mover& mover = movers_[row];
        Footing& footing = bodies_.route[row].footing;
        if (!mover.polygon) {
            footing.polygon = 0;
            footing.shove = mover.shape ? mover.at - mover.from - mover.stride : Flat{};
            return false;
        }
        if (footing.polygon != mover.polygon || !footing.at.same(mover.at)) mesh_.settle(mover.polygon, mover.at);
        // A push moves a body but gives it no speed of its own, or it would coast on afterwards.
        const Flat moved = mover.at - mover.from;
        const Flat velocity = mover.stride.dot(moved) > 0 ? moved.at_most(mover.stride.length()) * (1 / dt_) : Flat{};
        Spot{velocity.y, 0, velocity.x}.write(bodies_.velocity + 3 * row);
        mover.at.write(bodies_.position + 3 * row);
        footing.polygon = mover.polygon;
        footing.at = mover.at;
        footing.adrift = footing.aloft = footing.wedged = footing.tucked = 0;
        footing.lift = footing.held_by = footing.at_brink = 0;
        return true;
    }

    const Stage& stage_;
    const Mesh& mesh_;
    Bodies& bodies_;
    const float dt_;
    std::vector<Mover> movers_;
    std::vector<Contact> contacts_;
    dtQueryFilter upright_;
};

bool is_vacant(const Stage& stage, const Bodies& bodies, size_t row, const Spot& point) {
    const Shape& shape = stage.shape_of(bodies, row);
    for (size_t other = 0; other < bodies.count; ++other) {
        if (other == row || !bodies.active[other]) continue;
        const Spot at = bodies.spot(other);
        if (std::abs(at.above(point)) < shape.height &&
            at.across(point) < kShoulders * (shape.radius + stage.shape_of(bodies, other).radius))
            return false;
    }
    return true;
}

// Spirals outwards over ground that can be walked to, until nobody stands there.
dtPolyRef find_room(const Stage& stage, const Bodies& bodies, size_t row, dtPolyRef polygon, Spot& point) {
    constexpr int kTries = 1500;
    constexpr float kGoldenAngle = 2.39996f;
    const float spacing = stage.shape_of(bodies, row).radius;
    for (int i = 0; i < kTries; ++i) {
        Spot candidate = point;
        const Spot wanted = point + heading(kGoldenAngle * i) * (spacing * std::sqrt(float(i)));
        const dtPolyRef reached = stage.slide(polygon, candidate, wanted, stage.mesh.ground());
        stage.mesh.settle(reached, candidate);
        if (!is_vacant(stage, bodies, row, candidate)) continue;
        point = candidate;
        return reached;
    }
    stage.mesh.settle(polygon, point);
    return polygon;
}

}  // namespace

std::vector<size_t> move(const Stage& stage, Bodies& bodies, float dt) { return Motion(stage, bodies, dt).run(); }

void place(const Stage& stage, Bodies& bodies, size_t row, Spot point) {
    Route& route = bodies.route[row] = {};
    Spot found;
    dtPolyRef polygon = stage.mesh.nearest(point, bodies.free[row] ? kOnMesh : kPlaceReach, kOnFloor, found);
    if (polygon) {
        polygon = find_room(stage, bodies, row, polygon, found);
        point = found;
    }
    route.footing.polygon = polygon;
    route.footing.at = point;
    for (double* column : {bodies.position, bodies.goal, bodies.ahead}) point.write(column + 3 * row);
    Spot{}.write(bodies.velocity + 3 * row);
    bodies.move[2 * row] = bodies.move[2 * row + 1] = bodies.remaining[row] = 0;
    bodies.crouched[row] = bodies.crouch[row] = (stage.mesh.flags(polygon) & kCrouch) != 0;
    bodies.airborne[row] = bodies.jump[row] = false;
    bodies.progress[row] = kIdle;
}

}  // namespace defilade
