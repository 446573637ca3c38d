// Copies columns of several types into one array of floats, for a recording's frame.
#include <cstring>
#include <vector>

#include "columns.h"

namespace {

// It keeps its columns alive, and reads them afresh on each copy.
class SideBySide {
public:
    explicit SideBySide(nb::list columns) {
        for (nb::handle given : columns) {
            const auto column = nb::cast<Source>(given, false);
            if (!is<double>(column) && !is<int64_t>(column) && !is<bool>(column))
                throw std::invalid_argument("a column must hold floats or whole numbers of 64 bits, or flags");
            columns_.push_back(column);
        }
    }

    void copy_to(Out<-1> values) const {
        if (values.shape(1) != columns_.size()) throw std::invalid_argument("there must be a place for each column");
        for (size_t index = 0; index < columns_.size(); ++index) {
            const Source& column = columns_[index];
            common_rows(column, values);
            if (is<double>(column))
                copy<double>(column, values, index);
            else if (is<int64_t>(column))
                copy<int64_t>(column, values, index);
            else
                copy<uint8_t>(column, values, index);
        }
    }

private:
    using Source = nb::ndarray<nb::ro, nb::ndim<1>, nb::device::cpu>;

    template <class T>
    static bool is(const Source& column) {
        return column.dtype() == nb::dtype<T>();
    }

    template <class T>
    static void copy(const Source& column, const Out<-1>& values, size_t index) {
        const char* bytes = static_cast<const char*>(column.data());
        const int64_t stride = column.stride(0) * int64_t(sizeof(T));
        for (size_t row = 0; row < values.shape(0); ++row) {
            T value;
            std::memcpy(&value, bytes + int64_t(row) * stride, sizeof value);
            values(row, index) = double(value);
        }
    }

    std::vector<Source> columns_;
};

}  // namespace

void bind_frames(nb::module_& module) {
    nb::class_<SideBySide>(module, "SideBySide")
        .def(nb::init<nb::list>())
        .def("copy_to", &SideBySide::copy_to, "values"_a.noconvert());
}
