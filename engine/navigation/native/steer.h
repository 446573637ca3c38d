// Steering: from goals to controls. It reads teammates and noticed enemies, never another team's rows.
#pragma once

#include "crowd.h"

namespace defilade {

constexpr int kMostObstacles = 10;
constexpr float kElbowRoom = 0.06f;     // metres that bodies try to leave between them
constexpr float kStanding = 0.3f;       // m/s
constexpr float kQueuePatience = 2.5f;  // times longer that a body waits among teammates, who will move in the end
constexpr size_t kStranger = ~size_t(0);

// Another body, as far as this one knows of it.
struct Obstacle {
    size_t row;  // kStranger unless it is a teammate
    Spot at;
    Flat velocity;
    float distance;
    float girth;  // the two radii together
};

// One steered body, for the length of one tick.
struct Walker {
    Walker(const Stage& stage, Bodies& bodies, size_t row);

    const Stage& stage;
    const Mesh& mesh;
    Bodies& bodies;
    const size_t row;
    const Shape& shape;
    const dtQueryFilter& filter;
    Route& route;
    const Spot at;
    const Flat velocity;
    dtPolyRef polygon = 0;  // 0 off the navmesh

    Corners corners{};

    Obstacle obstacles[kMostObstacles];  // nearest first
    int obstacle_count = 0;

    bool crouch = false, jump = false;

    int64_t& progress() const { return bodies.progress[row]; }
    bool has_goal() const { return progress() == kMoving || progress() == kArrived; }
    bool travelling() const { return progress() == kMoving || route.journey.errand; }
    bool on_last_leg() const { return route.journey.leg >= route.journey.via_count; }
    float top_speed() const { return shape.run_speed * (crouch ? shape.crouch_pace : 1); }
    float free_share(Flat way) const;  // of a straight way, as walls and moved props allow
    void replan() { route.corridor.waiting = std::max(route.corridor.waiting, 1u); }
    void give_up();
};

// steer_path.cpp
void track_corridor(Walker& walker);
int plan(Walker& walker);  // returns the work done, in polygons searched
void find_corners(Walker& walker);
float path_left(Walker& walker);
Spot point_ahead(const Walker& walker, float metres);
bool must_crouch(const Walker& walker);

// steer_detour.cpp
void shun(Walker& walker, Crossing crossing);
void shun_way_ahead(Walker& walker);

// Unhooks a body's shunned crossings from the navmesh for the length of one search.
// The system's Detour has no virtual filter that could do this instead.
class Closure {
public:
    Closure(const Mesh& mesh, const Corridor& corridor);
    Closure(const Closure&) = delete;
    ~Closure();

private:
    std::vector<std::pair<dtLink*, dtPolyRef>> closed_;
};

// steer_leap.cpp
bool start_leap(Walker& walker);
bool continue_leap(Walker& walker, float dt, Flat& velocity);
Flat regain_navmesh(Walker& walker);

// steer_queue.cpp
bool waits_its_turn(Walker& walker);
bool board_lift(Walker& walker, const Link& link);  // false if it is not here, or is full
bool ride_lift(Walker& walker, Flat& velocity);     // false if it has gone without the body

// avoid_strangers.cpp
bool retreat(Walker& walker, float dt, Flat& wanted);

// avoid.cpp
void look_around(Walker& walker, const Neighbourhood& around, float reach);
Flat round_props(const Walker& walker, Flat way);
Flat avoid(const Walker& walker, Flat wanted, float clear_for);
bool goal_is_taken(const Walker& walker);

// avoid_yield.cpp
bool give_way(Walker& walker, float dt, Flat heading, Flat& escape);
void announce(Walker& walker, float dt, Flat wanted, bool hindered);

}  // namespace defilade
