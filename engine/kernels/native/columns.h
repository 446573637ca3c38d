// What the batch loops share. An array that is written to is bound with `noconvert`, since a converted copy would
// take the result.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <cmath>
#include <cstdint>
#include <stdexcept>
#include <type_traits>

namespace nb = nanobind;
using namespace nb::literals;

// A C-contiguous array with any number of rows, each of the shape `Row`, in which -1 stands for any length.
// It lasts for one call.
template <class T, auto... Row>
struct Column {
    static constexpr size_t kAxes = 1 + sizeof...(Row);
    static constexpr int64_t kWanted[kAxes] = {-1, Row...};

    T* first = nullptr;
    size_t lengths[kAxes] = {};

    T* data() const { return first; }
    size_t shape(size_t axis) const { return kWanted[axis] < 0 ? lengths[axis] : size_t(kWanted[axis]); }

    size_t size() const {
        size_t count = 1;
        for (size_t length : lengths) count *= length;
        return count;
    }

    template <class... Index>
    T& operator()(Index... index) const {
        static_assert(sizeof...(Index) == kAxes);
        size_t offset = 0, axis = 0;
        ((offset = offset * shape(axis++) + size_t(index)), ...);
        return first[offset];
    }
};

template <auto... Row>
using In = Column<const double, Row...>;
template <auto... Row>
using Out = Column<double, Row...>;
using Indices = Column<const int64_t>;

constexpr double kDegrees = 180 / 3.14159265358979323846, kRadians = 3.14159265358979323846 / 180;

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

namespace nanobind::detail {

// nanobind takes longer over one array than most loops take over ten rows. So a NumPy array that is already as wanted
// is read from its own header, whose layout is part of NumPy's ABI. nanobind converts or refuses anything else.
template <class T, auto... Row>
struct type_caster<Column<T, Row...>> {
    using Wanted = Column<T, Row...>;
    using General = make_caster<ndarray<T, nb::shape<-1, Row...>, c_contig, device::cpu>>;
    NB_TYPE_CASTER(Wanted, General::Name)

    bool from_python(handle source, uint32_t flags, cleanup_list* cleanup) noexcept {
        if (read_header(source.ptr())) return true;
        if (!general_.from_python(source, flags, cleanup) || !general_.value.is_valid()) return false;
        value.first = general_.value.data();
        for (size_t axis = 0; axis < Wanted::kAxes; ++axis) value.lengths[axis] = general_.value.shape(axis);
        return true;
    }

private:
    struct Header {
        PyObject object;
        void* data;
        int axes;
        Py_ssize_t *lengths, *strides;
        PyObject *base, *dtype;
        int flags;
    };

    bool read_header(PyObject* source) noexcept {
        constexpr int kContiguous = 0x1, kAligned = 0x100, kWritable = 0x400;
        constexpr int kNeeded = kContiguous | kAligned | (std::is_const_v<T> ? 0 : kWritable);
        static const Header* const sample = make_sample();
        if (!sample || Py_TYPE(source) != sample->object.ob_type) return false;
        const Header& header = *reinterpret_cast<const Header*>(source);
        if (header.dtype != sample->dtype || header.axes != int(Wanted::kAxes) || (header.flags & kNeeded) != kNeeded)
            return false;
        for (size_t axis = 0; axis < Wanted::kAxes; ++axis) {
            if (Wanted::kWanted[axis] >= 0 && header.lengths[axis] != Wanted::kWanted[axis]) return false;
            value.lengths[axis] = size_t(header.lengths[axis]);
        }
        value.first = static_cast<T*>(header.data);
        return true;
    }

    // An empty NumPy array of the wanted type, which is kept for good.
    static const Header* make_sample() noexcept try {
        using Item = std::remove_const_t<T>;
        const char kind = std::is_same_v<Item, bool>       ? 'b'
                          : std::is_floating_point_v<Item> ? 'f'
                          : std::is_signed_v<Item>         ? 'i'
                                                           : 'u';
        const char code[] = {kind, char('0' + sizeof(Item)), 0};
        return reinterpret_cast<const Header*>(module_::import_("numpy").attr("empty")(0, code).release().ptr());
    } catch (...) {
        return nullptr;
    }

    General general_;
};

}  // namespace nanobind::detail
