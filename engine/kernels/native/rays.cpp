#include <nanobind/stl/optional.h>

#include <optional>

#include "rays.h"

namespace {

// Upright boxes round some meshes. A ray that meets no box need not be traced.
class Boxes {
public:
    Boxes(Column<const float, 3> lows, Column<const float, 3> highs) {
        for (size_t box = 0; box < common_rows(lows, highs); ++box) {
            for (int axis = 0; axis < 3; ++axis) {
                middles_[axis].push_back((lows(box, axis) + highs(box, axis)) / 2);
                halves_[axis].push_back((highs(box, axis) - lows(box, axis)) / 2);
            }
        }
    }

    // Whether the segment comes within `margin` of any box, along each axis.
    bool meet(const Point& start, const Point& end, float margin) const {
        const Point span = end - start;
        const float origin[] = {float(start[0]), float(start[1]), float(start[2])};
        const float along[] = {float(span[0]), float(span[1]), float(span[2])};
        return crossed(origin, along, margin);
    }

    // Whether any ray that is not `skipped` meets any box.
    bool meet_any(Column<const float, 3> origins, Column<const float, 3> spans,
                  std::optional<Column<const bool>> skipped) const {
        const size_t rays = skipped ? common_rows(origins, spans, *skipped) : common_rows(origins, spans);
        for (size_t ray = 0; ray < rays; ++ray)
            if (!(skipped && (*skipped)(ray)) && crossed(&origins(ray, 0), &spans(ray, 0), 0)) return true;
        return false;
    }

private:
    // By separating axes, and with no branch, so that the compiler tests several boxes at once.
    bool crossed(const float* origin, const float* span, float margin) const {
        const float u = span[0] / 2, v = span[1] / 2, w = span[2] / 2;
        const float cx = origin[0] + u, cy = origin[1] + v, cz = origin[2] + w;
        const float au = std::fabs(u), av = std::fabs(v), aw = std::fabs(w);
        margin += kRounding * (std::fabs(cx) + std::fabs(cy) + std::fabs(cz) + au + av + aw + 1);
        int met = 0;
        for (size_t box = 0; box < middles_[0].size(); ++box) {
            const float x = middles_[0][box] - cx, y = middles_[1][box] - cy, z = middles_[2][box] - cz;
            const float a = halves_[0][box] + margin, b = halves_[1][box] + margin, c = halves_[2][box] + margin;
            met |= (std::fabs(x) <= a + au) & (std::fabs(y) <= b + av) & (std::fabs(z) <= c + aw) &
                   (std::fabs(y * w - z * v) <= b * aw + c * av) & (std::fabs(z * u - x * w) <= a * aw + c * au) &
                   (std::fabs(x * v - y * u) <= a * av + b * au);
        }
        return met;
    }

    static constexpr float kRounding = 1e-4f;  // of the coordinates; far more than any tracer's own error
    std::vector<float> middles_[3], halves_[3];
};

// The share of each ray that is left when every part that it crosses has taken its own of `stops`, once. A ray is
// followed through `most` surfaces, skipping `past` metres beyond each. `cast(origins, spans)` gives the first hits.
nb::object shares_left(Column<const float, 3> origins, Column<const float, 3> spans, In<> stops, double past, int most,
                       nb::callable cast) {
    struct Leg {
        size_t ray;
        std::array<float, 3> origin, span, end;
    };
    std::vector<Leg> legs(common_rows(origins, spans));
    NewArray<double> shares(legs.size());
    for (size_t ray = 0; ray < legs.size(); ++ray) {
        legs[ray].ray = ray, shares.cells(ray) = 1;
        for (int axis = 0; axis < 3; ++axis) {
            legs[ray].origin[axis] = origins(ray, axis), legs[ray].span[axis] = spans(ray, axis);
            legs[ray].end[axis] = origins(ray, axis) + spans(ray, axis);
        }
    }
    std::vector<std::pair<size_t, size_t>> crossed;  // a ray and a part
    for (; most > 0 && !legs.empty(); --most) {
        NewArray<float, 3> from(legs.size()), along(legs.size());
        for (size_t index = 0; index < legs.size(); ++index) {
            std::copy_n(legs[index].origin.data(), 3, &from.cells(index, 0));
            std::copy_n(legs[index].span.data(), 3, &along.cells(index, 0));
        }
        const nb::object hits = cast(from.array, along.array);
        const nb::object fractions = hits.attr("fraction"), parts = hits.attr("part");
        const double* fraction = answers<double>(fractions, legs.size());
        const int64_t* part = answers<int64_t>(parts, legs.size());
        size_t going = 0;
        for (size_t index = 0; index < legs.size(); ++index) {
            if (part[index] < 0) continue;
            Leg leg = legs[index];
            crossed.emplace_back(leg.ray, checked(part[index], stops.shape(0)));
            const double onward = fraction[index] + past / length({leg.span[0], leg.span[1], leg.span[2]});
            if (!(onward < 1)) continue;
            for (int axis = 0; axis < 3; ++axis) {
                leg.origin[axis] = float(leg.origin[axis] + leg.span[axis] * onward);
                leg.span[axis] = leg.end[axis] - leg.origin[axis];
            }
            legs[going++] = leg;
        }
        legs.resize(going);
    }
    std::sort(crossed.begin(), crossed.end());
    crossed.erase(std::unique(crossed.begin(), crossed.end()), crossed.end());
    for (const auto& [ray, part] : crossed) shares.cells(ray) *= 1 - stops(part);
    return shares.array;
}

// The share of each view that clouds stop, which is all of it after `depth` metres. A cloud is a ball, less what is
// `shielded` from its middle, as tested at the shares `along` the ray's way through it. Either end may be one point,
// shared by every ray.
nb::object stopped_by_clouds(In<3> starts, In<3> ends, const std::vector<std::array<double, 4>>& clouds, double depth,
                             const std::vector<double>& along, nb::callable shielded) {
    const bool one_start = starts.shape(0) == 1, one_end = ends.shape(0) == 1;
    const size_t count = one_start ? ends.shape(0) : one_end ? starts.shape(0) : common_rows(starts, ends);
    std::vector<std::pair<size_t, double>> chords;
    Rays probes;
    for (size_t ray = 0; ray < count; ++ray) {
        const Point start = at(starts, one_start ? 0 : ray), span = at(ends, one_end ? 0 : ray) - start;
        const double reach = std::fmax(length(span), 1e-9);
        const Point way = span * (1 / reach);
        for (const auto& [x, y, z, radius] : clouds) {
            const Point middle{x, y, z}, offset = middle - start;
            const double nearest = dot(offset, way);
            const double squared = radius * radius + nearest * nearest - dot(offset, offset);
            if (!(squared > 0)) continue;
            const double half = std::sqrt(squared), enters = std::fmax(nearest - half, 0);
            const double chord = std::fmin(nearest + half, reach) - enters;
            if (!(chord > 0)) continue;
            chords.emplace_back(ray, chord);
            for (double share : along) probes.add(middle, start + way * (enters + chord * share));
        }
    }
    const bool* is_shielded = probes.ask<bool>(shielded);
    NewArray<double> metres(count);
    std::fill_n(metres.cells.data(), count, 0.0);
    for (const auto& [ray, chord] : chords) {
        double kept_out = 0;
        for (size_t probe = 0; probe < along.size(); ++probe) kept_out += *is_shielded++;
        metres.cells(ray) += chord * (1 - kept_out / along.size());
    }
    for (size_t ray = 0; ray < count; ++ray) metres.cells(ray) = std::min(metres.cells(ray) / depth, 1.0);
    return metres.array;
}

}  // namespace

void bind_rays(nb::module_& module) {
    nb::class_<Boxes>(module, "Boxes")
        .def(nb::init<Column<const float, 3>, Column<const float, 3>>())
        .def("meet", &Boxes::meet)
        .def("meet_any", &Boxes::meet_any, "origins"_a, "spans"_a, "skipped"_a.noconvert().none());
    module.def("shares_left", shares_left);
    module.def("stopped_by_clouds", stopped_by_clouds);
}
