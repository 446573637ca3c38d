// The crowd's bindings. Whatever the arrays hold, they are checked here before anything indexes with them.
#include "crowd.h"

#include <nanobind/stl/array.h>
#include <nanobind/stl/vector.h>

#include <cstring>

namespace defilade {
namespace {

using Point = std::array<double, 3>;
constexpr double kLongestTick = 1;  // seconds

// Keeps Python's arrays alive for as long as `bodies` points into them.
class Columns {
public:
    Columns(nb::handle source, nb::ndarray<uint8_t, nb::shape<-1>, nb::c_contig, nb::device::cpu> route) {
        require(route.size() % sizeof(Route) == 0 && reinterpret_cast<uintptr_t>(route.data()) % alignof(Route) == 0,
                "route must be an array of ROUTE_DTYPE");
        Bodies& b = bodies;
        b.count = route.size() / sizeof(Route);
        b.route = reinterpret_cast<Route*>(route.data());
        held_.emplace_back(route);
        // Read as bytes, since a NumPy flag can hold values that a C++ bool must not.
        const auto flags = [&](const char* name) { return reinterpret_cast<uint8_t*>(hold<bool>(source, name)); };
        b.active = flags("active");
        b.steered = flags("steered");
        b.free = flags("free");
        b.crouched = flags("crouched");
        b.airborne = flags("airborne");
        b.wants_crouch = flags("wants_crouch");
        b.jump = flags("jump");
        b.crouch = flags("crouch");
        b.team = hold<int64_t>(source, "team");
        b.shape = hold<int64_t>(source, "shape");
        b.costs = hold<int64_t>(source, "costs");
        b.progress = hold<int64_t>(source, "progress");
        b.position = hold<double, 3>(source, "position");
        b.velocity = hold<double, 3>(source, "velocity");
        b.pace = hold<double>(source, "pace");
        b.noticed = hold<double, 2, 3>(source, "noticed");
        b.move = hold<double, 2>(source, "move");
        b.goal = hold<double, 3>(source, "goal");
        b.remaining = hold<double>(source, "remaining");
        b.ahead = hold<double, 3>(source, "ahead");
    }

    Bodies& checked(const Stage& stage) {
        for (size_t row = 0; row < bodies.count; ++row)
            require(!bodies.active[row] || (uint64_t(bodies.shape[row]) < stage.shapes.size() &&
                                            uint64_t(bodies.costs[row]) < stage.filters.size()),
                    "a body names a shape or area costs that the crowd does not have");
        return bodies;
    }

    size_t row(int64_t index) const {
        if (uint64_t(index) >= bodies.count) throw std::out_of_range("there is no such row of bodies");
        return size_t(index);
    }

    Bodies bodies{};

private:
    template <class T, auto... Row>
    T* hold(nb::handle source, const char* name) {
        nb::ndarray<T, nb::shape<-1, Row...>, nb::c_contig, nb::device::cpu> array;
        const nb::object given = source.attr(name);  // fetched first: an error inside `try_cast` would abort
        if (!nb::try_cast(given, array, false) || array.shape(0) != bodies.count ||
            reinterpret_cast<uintptr_t>(array.data()) % alignof(T))
            throw std::invalid_argument(std::string("Bodies.") + name +
                                        " must be writable and C-contiguous, with the type and shape"
                                        " that Bodies.blank gives it");
        held_.emplace_back(array);
        return array.data();
    }

    std::vector<nb::ndarray<>> held_;
};

template <class T, size_t N>
std::vector<T> records(const std::vector<std::array<float, N>>& rows, const char* message) {
    static_assert(sizeof(T) == N * sizeof(float));
    std::vector<T> found(rows.size());
    for (size_t i = 0; i < rows.size(); ++i) {
        for (float value : rows[i]) require(within(value, -kFarthest, kFarthest), message);
        std::memcpy(&found[i], rows[i].data(), sizeof(T));
    }
    return found;
}

void make_stage(Stage* self, const Mesh& mesh, const std::vector<std::array<float, 9>>& sizes,
                const std::vector<Filter>& filters, float gravity) {
    const std::vector<Shape> shapes = records<Shape>(sizes, "a body's sizes must be finite");
    require(!shapes.empty() && !filters.empty(), "a crowd needs at least one shape and one set of costs");
    require(within(gravity, 0.1, 1000), "gravity is out of range");
    for (const Shape& shape : shapes)
        require(within(shape.radius, 0.01, 100) && within(shape.run_speed, 0.01, 1000) && shape.acceleration > 0,
                "a body's radius, run speed and acceleration must be positive");
    new (self) Stage{mesh, shapes, filters, gravity, {}};
}

float tick_length(double dt) {
    require(within(dt, 1e-4, kLongestTick), "a tick must last from 0.0001 to 1 second");
    return float(dt);
}

Spot checked_spot(const Point& point) {
    Spot spot;
    to_detour(point.data(), spot);
    return spot;
}

void walk(Columns& columns, int64_t index, const Point& goal, const std::vector<Point>& via) {
    require(via.size() <= kMostWaypoints, "a walk can have at most 24 waypoints");
    const size_t row = columns.row(index);
    Bodies& bodies = columns.bodies;
    Route& route = bodies.route[row];
    Journey journey{};
    journey.target = checked_spot(goal);
    for (const Point& point : via) journey.via[journey.via_count++] = checked_spot(point);
    const bool under_way = bodies.progress[row] == kMoving || bodies.progress[row] == kArrived;
    if (under_way && std::equal(goal.begin(), goal.end(), bodies.goal + 3 * row) &&
        journey.via_count == route.journey.via_count &&
        !std::memcmp(journey.via, route.journey.via, sizeof journey.via))
        return;
    // The old corridor is followed until the new one is planned, so that the body does not falter.
    if (bodies.progress[row] != kMoving) route.corridor.length = 0;
    route.journey = journey;
    route.corridor.waiting = std::max(route.corridor.waiting, 1u);
    route.recovery.best = route.recovery.fruitless = 0;
    route.recovery.detours = 0;
    route.retreat.remaining = 0;
    std::copy(goal.begin(), goal.end(), bodies.goal + 3 * row);
    bodies.progress[row] = kMoving;
    bodies.remaining[row] = bodies.spot(row).distance(journey.target);
}

void halt(Columns& columns, int64_t index) {
    const size_t row = columns.row(index);
    Bodies& bodies = columns.bodies;
    if (bodies.progress[row] == kIdle) return;
    Route& route = bodies.route[row];
    route.journey = {};
    route.retreat = {};
    route.corridor.length = route.corridor.waiting = 0;
    bodies.progress[row] = kIdle;
    bodies.remaining[row] = 0;
}

void place_row(const Stage& stage, Columns& columns, int64_t index, const Point& point) {
    const size_t row = columns.row(index);
    require(uint64_t(columns.bodies.shape[row]) < stage.shapes.size(), "the body's shape is out of range");
    place(stage, columns.checked(stage), row, checked_spot(point));
}

}  // namespace
}  // namespace defilade

void bind_crowd(nb::module_& parent) {
    using namespace defilade;
    nb::module_ module = parent.def_submodule("crowd");
    static_assert(sizeof(Footing) == 136, "ROUTE_DTYPE in crowd/bodies.py must match Footing");
    module.attr("STEERING_BYTES") = sizeof(Route) - sizeof(Footing);
    module.attr("MOST_WAYPOINTS") = kMostWaypoints;

    nb::class_<Columns>(module, "Columns")
        .def(nb::init<nb::handle, nb::ndarray<uint8_t, nb::shape<-1>, nb::c_contig, nb::device::cpu>>(),
             nb::arg("bodies"), nb::arg("route").noconvert())
        .def("walk", &walk)
        .def("halt", &halt);

    nb::class_<Stage>(module, "Stage")
        .def("__init__", &make_stage, nb::keep_alive<1, 2>())
        .def("set_props",
             [](Stage& self, const std::vector<std::array<float, 9>>& boxes) {
                 self.props = records<Box>(boxes, "a prop must be finite and within 1,000 km of the origin");
             })
        .def("place", &place_row)
        .def("steer", [](const Stage& self, Columns& columns,
                         double dt) { return steer(self, columns.checked(self), tick_length(dt)); })
        .def("move", [](const Stage& self, Columns& columns, double dt) {
            return move(self, columns.checked(self), tick_length(dt));
        });
}
