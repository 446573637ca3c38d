// What the batch loops share. An array that is written to is bound with `noconvert`, since a converted copy would
// take the result.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <cmath>
#include <cstdint>
#include <stdexcept>

namespace nb = nanobind;
using namespace nb::literals;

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

inline size_t checked(int64_t index, size_t count) {
    if (index < 0 || static_cast<size_t>(index) >= count) throw std::out_of_range("an index is out of range");
    return static_cast<size_t>(index);
}

// The short way round, in degrees.
inline double wrapped(double angle) { return angle - 360 * std::nearbyint(angle / 360); }
