// Arrays and coordinates as they cross between Python and Detour.
//
// Python is Z up and Detour is Y up. The axes are rotated, not mirrored, so windings survive:
// Python's (x, y, z) is Detour's (y, z, x).
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <cmath>
#include <initializer_list>
#include <memory>
#include <stdexcept>
#include <utility>
#include <vector>

namespace nb = nanobind;

namespace defilade {

// Metres. Beyond this, Recast's conversions from metres to cells would overflow.
constexpr double kFarthest = 1e6;

template <class T, auto... Shape>
using Input = nb::ndarray<const T, nb::shape<Shape...>, nb::c_contig, nb::device::cpu>;
using Points = Input<double, -1, 3>;

// Raises ValueError in Python.
inline void require(bool holds, const char* message) {
    if (!holds) throw std::invalid_argument(message);
}

// False for NaN too.
inline bool within(double value, double least, double most) { return value >= least && value <= most; }

template <class T>
bool in_world(const T* point) {
    return std::abs(point[0]) <= kFarthest && std::abs(point[1]) <= kFarthest &&
           std::abs(point[2]) <= kFarthest;
}

template <class T>
void to_detour(const T* point, float* out) {
    require(in_world(point), "positions must be finite and within 1,000 km of the origin");
    out[0] = float(point[1]);
    out[1] = float(point[2]);
    out[2] = float(point[0]);
}

inline void from_detour(const float* point, double* out) {
    out[0] = point[2];
    out[1] = point[0];
    out[2] = point[1];
}

inline void append_point(std::vector<double>& points, const float* detour_point) {
    points.insert(points.end(), {detour_point[2], detour_point[0], detour_point[1]});
}

// Hands a vector to NumPy without a copy. `row` is the shape of one item.
template <class T>
nb::object to_numpy(std::vector<T>&& values, std::initializer_list<size_t> row = {}) {
    std::vector<size_t> shape{values.size()};
    for (size_t size : row) {
        shape[0] /= size;
        shape.push_back(size);
    }
    auto owned = std::make_unique<std::vector<T>>(std::move(values));
    owned->reserve(1);  // NumPy wants an address even for an empty array
    T* data = owned->data();
    nb::capsule owner(owned.release(), [](void* p) noexcept { delete static_cast<std::vector<T>*>(p); });
    return nb::cast(nb::ndarray<nb::numpy, T>(data, shape.size(), shape.data(), owner));
}

}  // namespace defilade
