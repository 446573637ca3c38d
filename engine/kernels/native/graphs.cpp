#include <functional>
#include <queue>
#include <utility>
#include <vector>

#include "columns.h"

namespace {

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

void bind_graphs(nb::module_& module) {
    module.def("spread_times", spread_times, "times"_a.noconvert(), "starts"_a, "offsets"_a, "targets"_a, "seconds"_a,
               "barred"_a, "not_before"_a, "settled"_a, "until"_a);
}
