// Batch loops over columns.
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <cmath>
#include <cstdint>
#include <functional>
#include <queue>
#include <stdexcept>
#include <utility>
#include <vector>

namespace nb = nanobind;
using namespace nb::literals;

namespace {

template <class T, auto... Row>
using Column = nb::ndarray<T, nb::shape<-1, Row...>, nb::c_contig, nb::device::cpu>;
template <auto... Row>
using In = Column<const double, Row...>;
template <auto... Row>
using Out = Column<double, Row...>;
using Indices = Column<const int64_t>;

constexpr double kDegrees = 180 / 3.14159265358979323846;

template <class First, class... Rest>
size_t common_rows(const First& first, const Rest&... rest) {
    if (((rest.shape(0) != first.shape(0)) || ...)) throw std::invalid_argument("the columns differ in length");
    return first.shape(0);
}

size_t checked(int64_t index, size_t count) {
    if (index < 0 || static_cast<size_t>(index) >= count) throw std::out_of_range("an index is out of range");
    return static_cast<size_t>(index);
}

// The short way round, in degrees.
double wrapped(double angle) { return angle - 360 * std::nearbyint(angle / 360); }

// One tick of the aim controller. `gains` are those of systems.combat.aim_controller.aim_gains.
void follow_marks(double now, Column<const bool> turning, In<3> position, In<3> velocity, In<> eye_height, In<> lag,
                  In<3> mark, In<3> mark_velocity, In<> mark_time, In<> lead, In<2> error, In<2> recoil,
                  In<> recoil_control, In<5> gains, Out<2> look, Out<2> last_wanted, Out<2> turn_rate) {
    const size_t rows = common_rows(turning, position, velocity, eye_height, lag, mark, mark_velocity, mark_time, lead,
                                    error, recoil, recoil_control, gains, look, last_wanted, turn_rate);
    for (size_t row = 0; row < rows; ++row) {
        if (!turning(row)) {
            for (int axis = 0; axis < 2; ++axis) {
                last_wanted(row, axis) = look(row, axis);
                turn_rate(row, axis) = 0;
            }
            continue;
        }
        const double ahead = now - mark_time(row) + lead(row);
        double offset[3];
        for (int axis = 0; axis < 3; ++axis) {
            offset[axis] = mark(row, axis) + mark_velocity(row, axis) * ahead -
                           (position(row, axis) + velocity(row, axis) * lag(row));
        }
        const double bearing[2] = {std::atan2(-offset[0], offset[1]),
                                   std::atan2(offset[2] - eye_height(row), std::hypot(offset[0], offset[1]))};
        for (int axis = 0; axis < 2; ++axis) {
            const double wanted = bearing[axis] * kDegrees + error(row, axis) - recoil(row, axis) * recoil_control(row);
            const double miss = wrapped(look(row, axis) - wanted);
            // The kick is the change in the miss that the mark alone made, so it turns the short way too.
            const double kick = wrapped(look(row, axis) - last_wanted(row, axis)) - miss;
            const double rate = turn_rate(row, axis) + gains(row, 4) * kick;
            look(row, axis) = wrapped(wanted + gains(row, 0) * miss + gains(row, 1) * rate);
            turn_rate(row, axis) = gains(row, 2) * miss + gains(row, 3) * rate;
            last_wanted(row, axis) = wanted;
        }
    }
}

// Passes arrival times along a graph, soonest first, from `starts`: flat indices into `times`, which has a row for
// each traveller and a column for each node. The graph is in compressed rows. No time is set earlier than
// `not_before`; one up to `settled` is left alone; and one after `until` is set but not passed on.
void spread_times(nb::ndarray<double, nb::ndim<2>, nb::c_contig, nb::device::cpu> times, Indices starts,
                  Indices offsets, Indices targets, In<> seconds, Column<const bool> barred, double not_before,
                  double settled, double until) {
    const size_t nodes = times.shape(1), edges = common_rows(targets, seconds);
    if (barred.shape(0) != nodes || offsets.shape(0) != nodes + 1)
        throw std::invalid_argument("the columns differ in length");
    double* flat = times.data();
    using Arrival = std::pair<double, size_t>;
    std::priority_queue<Arrival, std::vector<Arrival>, std::greater<>> waiting;
    const auto improves = [&](double time, size_t place) { return time < flat[place] && flat[place] > settled; };
    const auto pass_on = [&](size_t place) {
        const size_t node = place % nodes;
        for (int64_t edge = offsets(node); edge < offsets(node + 1); ++edge) {
            const size_t next = checked(targets(checked(edge, edges)), nodes);
            const double time = std::fmax(flat[place] + std::fmax(seconds(edge), 0.0), not_before);
            if (!barred(next) && improves(time, place - node + next)) waiting.emplace(time, place - node + next);
        }
    };
    for (size_t start = 0; start < starts.shape(0); ++start) pass_on(checked(starts(start), times.size()));
    while (!waiting.empty()) {
        const auto [time, place] = waiting.top();
        waiting.pop();
        if (!improves(time, place)) continue;
        flat[place] = time;
        if (time <= until) pass_on(place);
    }
}

}  // namespace

NB_MODULE(_kernels, module) {
    // An array that is written to is never converted, since the copy would take the result.
    module.def("follow_marks", follow_marks, "now"_a, "turning"_a, "position"_a, "velocity"_a, "eye_height"_a, "lag"_a,
               "mark"_a, "mark_velocity"_a, "mark_time"_a, "lead"_a, "error"_a, "recoil"_a, "recoil_control"_a,
               "gains"_a, "look"_a.noconvert(), "last_wanted"_a.noconvert(), "turn_rate"_a.noconvert());
    module.def("spread_times", spread_times, "times"_a.noconvert(), "starts"_a, "offsets"_a, "targets"_a, "seconds"_a,
               "barred"_a, "not_before"_a, "settled"_a, "until"_a);
}
