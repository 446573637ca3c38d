// Nearest points, paths and raycasts for Python, one at a time and in batches.
#include <DetourCommon.h>
#include <nanobind/stl/array.h>

#include <algorithm>
#include <future>

#include "mesh.h"

namespace defilade {
namespace {

constexpr size_t kPointsAThread = 1500;

using Point = std::array<double, 3>;

// How far the ends of a path or a raycast may be from the mesh, in metres.
struct Snap {
    float reach, rise;

    Snap(double across, double up) {
        require(within(across, 0, kFarthest) && within(up, 0, kFarthest), "reach and rise must be from 0 to 1,000 km");
        reach = float(across);
        rise = float(up);
    }

    dtPolyRef operator()(const Mesh& mesh, const double* point, float* found) const {
        float wanted[3];
        to_detour(point, wanted);
        return mesh.nearest(wanted, reach, rise, found);
    }
};

size_t pair_count(const Points& starts, const Points& ends) {
    require(starts.shape(0) == ends.shape(0), "there must be as many ends as starts");
    return starts.shape(0);
}

nb::object nearest(const Mesh& mesh, const Point& point, double reach, double rise) {
    float found[3];
    const dtPolyRef ref = Snap(reach, rise)(mesh, point.data(), found);
    if (!ref) return nb::none();
    mesh.settle(ref, found);
    return nb::make_tuple(found[2], found[0], found[1]);
}

nb::tuple nearest_many(const Mesh& mesh, Points points, double reach, double rise, int cores) {
    const Snap snap(reach, rise);
    std::vector<double> out(points.data(), points.data() + points.size());
    std::vector<int64_t> polygons(points.shape(0), -1);
    std::vector<std::array<float, 3>> wanted(polygons.size());
    for (size_t i = 0; i < wanted.size(); ++i) to_detour(&out[i * 3], wanted[i].data());
    const size_t threads = std::clamp<size_t>(wanted.size() / kPointsAThread, 1, std::max(cores, 1));
    const auto work = [&](size_t share) {
        for (size_t i = wanted.size() * share / threads; i < wanted.size() * (share + 1) / threads; ++i) {
            float found[3];
            const dtPolyRef ref = mesh.nearest(wanted[i].data(), snap.reach, snap.rise, found);
            if (!ref) continue;
            mesh.settle(ref, found);
            from_detour(found, &out[i * 3]);
            polygons[i] = mesh.index(ref);
        }
    };
    // These queries use no node pool, so a bake's batches can be shared out.
    std::vector<std::future<void>> others;
    for (size_t share = 1; share < threads; ++share) others.push_back(std::async(std::launch::async, work, share));
    work(0);
    for (auto& other : others) other.get();
    return nb::make_tuple(to_numpy(std::move(out), {3}), to_numpy(std::move(polygons)));
}

class PathFinder {
public:
    PathFinder(const Mesh& mesh, const Filter& filter, Snap snap) : mesh_(mesh), filter_(filter), snap_(snap) {}

    // Appends the path's corners to `points`, and for each the kind of link that leaves it, or -1.
    PathStatus find(const double* from, const double* to, double& length) {
        float start[3], end[3];
        length = INFINITY;
        const dtPolyRef first = snap_(mesh_, from, start), last = snap_(mesh_, to, end);
        if (!first || !last) return kNone;
        const PathStatus status = mesh_.corridor(first, last, start, end, filter_.detour, corridor_);
        if (status == kNone) return kNone;

        const size_t most = corridor_.size() + 2;
        corners_.resize(most * 3);
        refs_.resize(most);
        int count = 0;
        mesh_.query().findStraightPath(start, end, corridor_.data(), int(corridor_.size()), corners_.data(), nullptr,
                                       refs_.data(), &count, int(most));
        if (!count) return kNone;
        // Detour skips a link's start if the path begins right on it.
        if (count > 1 && corridor_.size() > 1 && mesh_.index(corridor_[1]) < 0 && refs_[1] != corridor_[1])
            refs_[0] = corridor_[1];
        length = 0;
        for (int i = 0; i < count; ++i) {
            float* corner = &corners_[i * 3];
            Link link;
            const bool leaps = mesh_.link(refs_[i], link);
            if (leaps) dtVcopy(corner, link.start);
            else mesh_.settle(refs_[i] ? refs_[i] : corridor_.back(), corner);
            if (i) length += dtVdist(corner - 3, corner);
            append_point(points, corner);
            links.push_back(leaps ? link.kind : -1);
        }
        return status;
    }

    std::vector<double> points;
    std::vector<int64_t> links;

private:
    const Mesh& mesh_;
    const Filter& filter_;
    const Snap snap_;
    std::vector<dtPolyRef> corridor_, refs_;
    std::vector<float> corners_;
};

nb::tuple paths(const Mesh& mesh, Points starts, Points ends, const Filter& filter, double reach, double rise) {
    const size_t count = pair_count(starts, ends);
    PathFinder finder(mesh, filter, Snap(reach, rise));
    std::vector<int64_t> statuses(count), offsets(count + 1);
    std::vector<double> lengths(count);
    for (size_t i = 0; i < count; ++i) {
        statuses[i] = finder.find(starts.data() + i * 3, ends.data() + i * 3, lengths[i]);
        offsets[i + 1] = int64_t(finder.links.size());
    }
    return nb::make_tuple(to_numpy(std::move(statuses)), to_numpy(std::move(lengths)), to_numpy(std::move(offsets)),
                          to_numpy(std::move(finder.points), {3}), to_numpy(std::move(finder.links)));
}

nb::tuple path(const Mesh& mesh, const Point& start, const Point& end, const Filter& filter, double reach, double rise) {
    PathFinder finder(mesh, filter, Snap(reach, rise));
    double length;
    const int status = finder.find(start.data(), end.data(), length);
    nb::list points, links;
    for (size_t i = 0; i < finder.links.size(); ++i) {
        points.append(nb::make_tuple(finder.points[i * 3], finder.points[i * 3 + 1], finder.points[i * 3 + 2]));
        links.append(finder.links[i]);
    }
    return nb::make_tuple(status, nb::tuple(points), length, links);
}

double cast(const Mesh& mesh, const double* from, const double* to, Snap snap) {
    float start[3], end[3];
    to_detour(to, end);
    const dtPolyRef ref = snap(mesh, from, start);
    if (!ref) return 0;
    const float share = mesh.raycast(ref, start, end, mesh.ground());
    if (share == 1) return 1;
    // A ray that starts on an edge or a corner may have been given the polygon behind it.
    constexpr float kNudge = 0.01f;  // metres
    const float length = dtVdist2D(start, end);
    if (share * length > kNudge || length <= kNudge) return share;
    float ahead[3];
    dtVlerp(ahead, start, end, kNudge / length);
    const dtPolyRef next = mesh.nearest(ahead, kNudge, snap.rise, start);
    return next ? mesh.raycast(next, start, end, mesh.ground()) : share;
}

nb::object raycast_many(const Mesh& mesh, Points starts, Points ends, double reach, double rise) {
    const Snap snap(reach, rise);
    std::vector<double> shares(pair_count(starts, ends));
    for (size_t i = 0; i < shares.size(); ++i) shares[i] = cast(mesh, starts.data() + i * 3, ends.data() + i * 3, snap);
    return to_numpy(std::move(shares));
}

}  // namespace
}  // namespace defilade

void bind_queries(nb::class_<defilade::Mesh>& mesh) {
    using namespace defilade;
    mesh.def("nearest", &nearest)
        .def("nearest_many", &nearest_many)
        .def("path", &path)
        .def("paths", &paths)
        .def("raycast",
             [](const Mesh& self, const Point& start, const Point& end, double reach, double rise) {
                 return cast(self, start.data(), end.data(), Snap(reach, rise));
             })
        .def("raycast_many", &raycast_many);
}
