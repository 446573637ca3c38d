// Triggers, weapons and the bodies that bullets meet.
#include <algorithm>
#include <limits>

#include "columns.h"

namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kTiny = 1e-12;  // in place of 0, where that would be divided by

// Lets go of each trigger that an aim works or a restraint holds. Returns the rows that could pull theirs by `soon`.
nb::list release_triggers(double soon, Column<const bool> alive, Column<const bool> aiming, Column<const bool> engaged,
                          In<> next_pull, In<> ready_at, Indices loaded, Column<const bool> restrained,
                          Column<bool> fire) {
    const size_t rows = common_rows(alive, aiming, engaged, next_pull, ready_at, loaded, restrained, fire);
    nb::list ready;
    for (size_t row = 0; row < rows; ++row) {
        if (aiming(row) || restrained(row)) fire(row) = false;
        if (alive(row) && aiming(row) && engaged(row) && next_pull(row) <= soon && ready_at(row) <= soon &&
            loaded(row) > 0)
            ready.append(row);
    }
    return ready;
}

// Scales all recoil by `fade`. Returns the rows whose weapon has something to do: a reload or another weapon is asked
// for, or it is ready by `soon` and is reloading or has its trigger pulled.
nb::list settle_weapons(double fade, double soon, int64_t no_change, In<> ready_at, Column<const bool> reloading,
                        Column<const bool> fire, Column<const bool> reload, Indices weapon, Out<2> recoil) {
    const size_t rows = common_rows(ready_at, reloading, fire, reload, weapon, recoil);
    nb::list busy;
    for (size_t row = 0; row < rows; ++row) {
        recoil(row, 0) *= fade;
        recoil(row, 1) *= fade;
        if (reload(row) || weapon(row) != no_change || (ready_at(row) <= soon && (reloading(row) || fire(row))))
            busy.append(row);
    }
    return busy;
}

struct Line {
    double x, y, z, dx, dy, dz;

    // The distance at which it enters an upright cylinder, or infinity.
    double entry(double middle_x, double middle_y, double radius, double bottom, double top) const {
        const double level = std::max(dx * dx + dy * dy, kTiny);
        const double nearest = ((middle_x - x) * dx + (middle_y - y) * dy) / level;
        const double off_x = x + dx * nearest - middle_x, off_y = y + dy * nearest - middle_y;
        const double inside = radius * radius - off_x * off_x - off_y * off_y;
        if (inside < 0) return kInfinity;
        const double half = std::sqrt(inside / level), rise = dz != 0 ? dz : kTiny;
        const double at_bottom = (bottom - z) / rise, at_top = (top - z) / rise;
        const double enters = std::max({nearest - half, std::min(at_bottom, at_top), 0.0});
        return enters <= std::min(nearest + half, std::max(at_bottom, at_top)) ? enters : kInfinity;
    }
};

// For each line, the living bodies within `width` of it as seen from above, up to its length. Each is given as its row,
// the distances at which the line enters its torso and its head, and the distance along the line and off it of its
// eyes. A line is its start, its unit direction and its length. `sizes` has, by shape: the torso's radius, the head's
// radius, the head's height, and the crown's height above the eyes.
nb::list bodies_along(In<7> lines, double width, In<4> sizes, Column<const bool> alive, In<3> feet, In<> eye_height,
                      Indices shape) {
    const size_t rows = common_rows(alive, feet, eye_height, shape);
    nb::list all;
    for (size_t index = 0; index < lines.shape(0); ++index) {
        const double* given = &lines(index, 0);
        const Line line{given[0], given[1], given[2], given[3], given[4], given[5]};
        const double length = given[6], level = std::max(std::hypot(line.dx, line.dy), 1e-9);
        const double east = line.dx / level, north = line.dy / level;
        nb::list near;
        for (size_t row = 0; row < rows; ++row) {
            const double x = feet(row, 0), y = feet(row, 1), z = feet(row, 2);
            if (!(std::abs(east * (y - line.y) - north * (x - line.x)) < width) || !alive(row)) continue;
            const double onward = (x - line.x) * east + (y - line.y) * north;
            if (!(onward > -width && onward < length)) continue;
            const double* size = &sizes(checked(shape(row), sizes.shape(0)), 0);
            const double eye = z + eye_height(row), crown = eye + size[3], neck = crown - size[2];
            const double along = (x - line.x) * line.dx + (y - line.y) * line.dy + (eye - line.z) * line.dz;
            const double off = std::hypot(line.x + line.dx * along - x, line.y + line.dy * along - y,
                                          line.z + line.dz * along - eye);
            near.append(nb::make_tuple(row, line.entry(x, y, size[0], z, neck), line.entry(x, y, size[1], neck, crown),
                                       along, off));
        }
        all.append(near);
    }
    return all;
}

}  // namespace

void bind_weapons(nb::module_& module) {
    module.def("release_triggers", release_triggers, "soon"_a, "alive"_a, "aiming"_a, "engaged"_a, "next_pull"_a,
               "ready_at"_a, "loaded"_a, "restrained"_a, "fire"_a.noconvert());
    module.def("settle_weapons", settle_weapons, "fade"_a, "soon"_a, "no_change"_a, "ready_at"_a, "reloading"_a,
               "fire"_a, "reload"_a, "weapon"_a, "recoil"_a.noconvert());
    module.def("bodies_along", bodies_along);
}
