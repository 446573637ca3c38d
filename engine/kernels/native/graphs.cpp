#include <nanobind/stl/vector.h>

#include <algorithm>
#include <functional>
#include <memory>
#include <numeric>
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

// Gives one label to the items that the pairs join, directly or not. Labels follow the order of their first items.
void label_components(Indices first, Indices second, Column<int64_t> labels) {
    const size_t count = labels.shape(0), pairs = common_rows(first, second);
    std::vector<size_t> parent(count);
    std::iota(parent.begin(), parent.end(), 0);
    const auto root = [&](size_t item) {
        while (parent[item] != item) item = parent[item] = parent[parent[item]];
        return item;
    };
    for (size_t pair = 0; pair < pairs; ++pair) {
        const size_t a = root(checked(first(pair), count)), b = root(checked(second(pair), count));
        parent[std::max(a, b)] = std::min(a, b);
    }
    int64_t next = 0;
    for (size_t item = 0; item < count; ++item) labels(item) = parent[item] == item ? next++ : labels(root(item));
}

// For each item, the items that it leads to.
class Lists {
public:
    using Pairs = std::vector<std::pair<size_t, size_t>>;

    Lists(size_t count, const Pairs& pairs) : offsets_(count + 1), items_(pairs.size()) {
        for (const auto& pair : pairs) ++offsets_[pair.first];
        std::partial_sum(offsets_.begin(), offsets_.end(), offsets_.begin());
        for (const auto& [from, to] : pairs) items_[--offsets_[from]] = to;
    }

    struct Run {
        size_t *first, *last;
        size_t* begin() const { return first; }
        size_t* end() const { return last; }
        bool has(size_t item) const { return std::find(first, last, item) != last; }
    };

    Run operator[](size_t item) { return {items_.data() + offsets_[item], items_.data() + offsets_[item + 1]}; }

private:
    std::vector<size_t> offsets_, items_;
};

// The steps between the cells of a grid, each way and once, sorted, as two rows: from and to. Each of `joins` is two
// patches that touch, the second to the east of the first or else to its north. Patches are also joined across a
// corner that can be gone round on both sides.
nb::ndarray<nb::numpy, int64_t, nb::ndim<2>> grid_steps(Column<const int64_t, 2> joins, Column<const bool> eastward,
                                                        Indices cell_of_patch) {
    const size_t patches = cell_of_patch.shape(0), count = common_rows(joins, eastward);
    size_t cells = 0;
    for (size_t patch = 0; patch < patches; ++patch)
        cells = std::max(cells, checked(cell_of_patch(patch), size_t{1} << 27) + 1);
    Lists::Pairs east_of, north_of, south_of, steps;
    steps.reserve(4 * count);
    const auto step = [&](size_t a, size_t b) {
        const size_t from = size_t(cell_of_patch(a)), to = size_t(cell_of_patch(b));
        if (from != to) steps.emplace_back(from, to), steps.emplace_back(to, from);
    };
    for (size_t join = 0; join < count; ++join) {
        const size_t a = checked(joins(join, 0), patches), b = checked(joins(join, 1), patches);
        step(a, b);
        if (eastward(join)) east_of.emplace_back(a, b);
        else north_of.emplace_back(a, b), south_of.emplace_back(b, a);
    }
    Lists east(patches, east_of), north(patches, north_of), south(patches, south_of);
    for (Lists* way : {&north, &south})
        for (const auto& [patch, beside] : east_of)
            for (size_t opposite : (*way)[beside])
                for (size_t other : (*way)[patch])
                    if (east[other].has(opposite)) step(patch, opposite);

    Lists onward(cells, steps);
    auto rows = std::make_unique<std::vector<int64_t>>();
    std::vector<int64_t> targets;
    rows->reserve(2 * steps.size() + 1);
    targets.reserve(steps.size());
    for (size_t cell = 0; cell < cells; ++cell) {
        const Lists::Run run = onward[cell];
        std::sort(run.first, run.last);
        targets.insert(targets.end(), run.first, std::unique(run.first, run.last));
        rows->resize(targets.size(), int64_t(cell));
    }
    rows->insert(rows->end(), targets.begin(), targets.end());
    const nb::capsule owner(rows.get(), [](void* held) noexcept { delete static_cast<std::vector<int64_t>*>(held); });
    return {rows.release()->data(), {2, targets.size()}, owner};
}

// Sets the times of the `barred` nodes to infinity. Returns the flat indices, of times up to `settled`, from which one
// edge leads to a node that `was_barred` and is no longer. The graph is in compressed rows, backwards.
std::vector<size_t> bar_nodes(Out<-1> times, Column<const bool> was_barred, Column<const bool> barred, Indices offsets,
                              Indices sources, double settled) {
    const size_t nodes = times.shape(1);
    if (common_rows(was_barred, barred) != nodes || offsets.shape(0) != nodes + 1)
        throw std::invalid_argument("the columns differ in length");
    std::vector<char> is_beside(nodes);
    for (size_t node = 0; node < nodes; ++node) {
        if (barred(node)) {
            for (size_t row = 0; row < times.shape(0); ++row) times(row, node) = HUGE_VAL;
        } else if (was_barred(node)) {
            for (int64_t edge = offsets(node); edge < offsets(node + 1); ++edge)
                is_beside[checked(sources(checked(edge, sources.shape(0))), nodes)] = true;
        }
    }
    std::vector<size_t> starts;
    for (size_t node = 0; node < nodes; ++node) {
        for (size_t row = 0; is_beside[node] && row < times.shape(0); ++row)
            if (times(row, node) <= settled) starts.push_back(row * nodes + node);
    }
    return starts;
}

}  // namespace

void bind_graphs(nb::module_& module) {
    module.def("label_components", label_components, "first"_a, "second"_a, "labels"_a.noconvert());
    module.def("grid_steps", grid_steps, "joins"_a, "eastward"_a, "cell_of_patch"_a);
    module.def("bar_nodes", bar_nodes, "times"_a.noconvert(), "was_barred"_a, "barred"_a, "offsets"_a, "sources"_a,
               "settled"_a);
    module.def("spread_times", spread_times, "times"_a.noconvert(), "starts"_a, "offsets"_a, "targets"_a, "seconds"_a,
               "barred"_a, "not_before"_a, "settled"_a, "until"_a);
}
