// What the loops of perception and knowledge share: the columns of bodies and of contacts.
#pragma once

#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <cstring>
#include <memory>
#include <string>
#include <tuple>
#include <vector>

#include "rays.h"

namespace senses {

// As in `components`.
constexpr int64_t kNobody = -1;
constexpr double kNever = -1e9;
enum Shelf : int64_t { kContacts, kLeads, kNeutrals, kReports };

// Arrays of one length, given by keyword, and kept alive for the views that are taken of them.
class NamedColumns {
public:
    explicit NamedColumns(const nb::kwargs& given) : given_(given.attr("copy")()) {}

    struct Found {
        NamedColumns& columns;
        const char* name;

        template <class T, auto... Row>
        operator Column<T, Row...>() const {
            Column<T, Row...> column;
            const nb::object array = columns.given_[name];  // fetched first: an error inside `try_cast` would abort
            if (!nb::try_cast(array, column, false))
                throw nb::type_error((std::string(name) + " is not an array of its type and shape").c_str());
            if (columns.taken_++ && column.shape(0) != columns.rows)
                throw std::invalid_argument("the columns differ in length");
            columns.rows = column.shape(0);
            return column;
        }
    };

    size_t rows = 0;

protected:
    Found named(const char* name) { return {*this, name}; }

private:
    nb::object given_;
    size_t taken_ = 0;
};

// The index of the last of `count` rising keys that is no greater than `key`, or else 0. No branch depends on a key.
inline size_t last_up_to(const int64_t* keys, size_t count, int64_t key) {
    size_t first = 0;
    for (size_t half = count / 2; half; count -= half, half = count / 2) first += keys[first + half] <= key ? half : 0;
    return first;
}

// A level cone, less `margin` degrees on either side.
struct View {
    View(double yaw, double field_of_view, double margin = 0)
        : cosine(std::cos(yaw / kDegrees)), sine(std::sin(yaw / kDegrees)),
          edge(std::cos((field_of_view / 2 - margin) / kDegrees)) {}

    bool holds(const Point& offset, double distance) const {
        return cosine * offset[1] - sine * offset[0] >= edge * distance;
    }

    double cosine, sine, edge;
};

// The table of bodies, in order of id.
struct BodyTable : NamedColumns {
    BodyTable(std::vector<std::vector<bool>> hostility, const nb::kwargs& given)
        : NamedColumns(given), hostility_(std::move(hostility)) {
        for (const auto& row : hostility_)
            if (row.size() != teams()) throw std::invalid_argument("hostility needs a row and a column a team");
    }

    Indices id = named("id"), team = named("team"), team_size = named("team_size"), shape = named("shape");
    Column<const bool> alive = named("alive"), has_company = named("has_company");
    In<3> position = named("position"), velocity = named("velocity");
    In<> yaw = named("yaw"), eye_height = named("eye_height");
    In<> full_health = named("full_health"), died_at = named("died_at"), shot_at = named("shot_at");
    In<> range = named("range"), field_of_view = named("field_of_view"), blind_until = named("blind_until");
    In<> keenness = named("keenness");
    Out<> heard_at = named("heard_at"), noise_reach = named("noise_reach"), noise_at = named("noise_at");
    Out<3> noise_position = named("noise_position");
    Indices aim_target = named("aim_target");
    In<3> aim_point = named("aim_point");
    Column<int64_t, -1> nearest = named("nearest");
    Out<-1, 3> noticed = named("noticed");

    size_t teams() const { return hostility_.size(); }
    size_t team_of(size_t row) const { return checked(team(row), teams()); }
    bool is_hostile(size_t row, size_t other) const { return hostility_[team_of(row)][team_of(other)]; }
    Point eye(size_t row) const { return raised(at(position, row), eye_height(row)); }
    View view(size_t row, double margin = 0) const { return View(yaw(row), field_of_view(row), margin); }

    bool has_enemies(size_t row) const {
        const auto& hostile = hostility_[team_of(row)];
        return std::find(hostile.begin(), hostile.end(), true) != hostile.end();
    }

    // `rows` for an entity that has none.
    size_t row_of(int64_t entity) const {
        const size_t row = last_up_to(id.data(), rows, entity);
        return row < rows && id(row) == entity ? row : rows;
    }

private:
    std::vector<std::vector<bool>> hostility_;
};

// The pool of contacts. A row's owner is a row of the bodies, or a team if its shelf is `kReports`.
struct ContactTable : NamedColumns {
    ContactTable(nb::tuple sources, const nb::kwargs& given) : NamedColumns(given), sources(std::move(sources)) {}

    nb::tuple sources;  // the names that `source` indexes
    Indices owner = named("owner"), shelf = named("shelf"), enemy = named("enemy");
    Column<int64_t> source = named("source");
    Column<bool> visible = named("visible"), hittable = named("hittable");
    Out<> time = named("time"), seen_at = named("seen_at"), expires = named("expires"), since = named("since");
    In<> known_at = named("known_at"), reported_at = named("reported_at");
    Out<3> position = named("position"), eye = named("eye"), velocity = named("velocity");
    Out<3> aim_point = named("aim_point"), spot = named("spot");
    Out<> error = named("error"), bound = named("bound"), cost = named("cost"), full_health = named("full_health");
    In<> harm = named("harm"), harm_at = named("harm_at"), unreported = named("unreported");

    // The rows that pass a cheap test. They are in the pool's order, in which the columns are read fastest.
    template <class Test>
    std::vector<size_t> where(Test test) const {
        const std::unique_ptr<uint32_t[]> found(new uint32_t[rows + 1]);
        size_t count = 0;
        for (size_t row = 0; row < rows; ++row) found[count] = uint32_t(row), count += test(row);
        return {found.get(), found.get() + count};
    }

    // By owner and then by enemy. Which row a contact has depends on history, so no order may.
    void sort(std::vector<size_t>& held) const {
        std::sort(held.begin(), held.end(), [&](size_t a, size_t b) {
            return std::tie(owner(a), enemy(a), shelf(a)) < std::tie(owner(b), enemy(b), shelf(b));
        });
    }
};

// The contacts, leads and neutrals of some of the bodies.
class Memories {
public:
    Memories(const BodyTable& bodies, const ContactTable& contacts, const int64_t* owners, size_t count)
        : contacts_(contacts), index_(bodies.rows + 1, -1) {
        for (size_t index = 0; index < count; ++index) index_[checked(owners[index], bodies.rows)] = int32_t(index);
        rows = contacts.where([&](size_t row) {
            const size_t owner = std::min(size_t(contacts.owner(row)), bodies.rows);
            return (uint64_t(contacts.shelf(row)) < uint64_t(kReports)) & (index_[owner] >= 0);
        });
    }

    Memories(const BodyTable& bodies, const ContactTable& contacts, const Indices& owners)
        : Memories(bodies, contacts, owners.data(), owners.shape(0)) {}

    std::vector<size_t> rows;

    // Of the row's owner, among those that were given.
    size_t index_of(size_t row) const { return index_[contacts_.owner(row)]; }

    // The row, or -1.
    int32_t find(size_t owner, Shelf shelf, int64_t enemy) {
        if (first_.empty()) link();
        int32_t at = first_.at(owner);
        while (at >= 0 && (links_[at].enemy != enemy || links_[at].shelf != shelf)) at = links_[at].next;
        return at < 0 ? -1 : int32_t(rows[at]);
    }

private:
    struct Link {
        int64_t enemy;
        int32_t shelf, next;
    };

    void link() {
        first_.assign(index_.size(), -1);
        links_.reserve(rows.size());
        for (size_t row : rows) {
            int32_t& first = first_.at(contacts_.owner(row));
            links_.push_back({contacts_.enemy(row), int32_t(contacts_.shelf(row)), first});
            first = int32_t(links_.size() - 1);
        }
    }

    const ContactTable& contacts_;
    std::vector<int32_t> index_, first_;
    std::vector<Link> links_;
};

// Rows and their places, from which those near a point are picked quickly.
class Places {
public:
    void add(size_t row, const Point& place) {
        rows_.push_back(row), x_.push_back(float(place[0])), y_.push_back(float(place[1]));
        is_near_.push_back(0);
    }

    // Visits, in the order of adding, those within `reach` on the level. It is generous by a rounding error.
    template <class Visit>
    void each_near(const Point& point, double reach, Visit visit) {
        const float x = float(point[0]), y = float(point[1]), *xs = x_.data(), *ys = y_.data();
        const float most = float(reach + 1e-5 * (std::fabs(x) + std::fabs(y) + reach));
        char *const first = is_near_.data(), *const end = first + is_near_.size();
        for (size_t index = 0; first + index != end; ++index)
            first[index] = (xs[index] - x) * (xs[index] - x) + (ys[index] - y) * (ys[index] - y) <= most * most;
        for (char* at = first; at != end && (at = static_cast<char*>(std::memchr(at, 1, end - at))); ++at)
            visit(rows_[at - first]);
    }

private:
    std::vector<size_t> rows_;
    std::vector<float> x_, y_;
    std::vector<char> is_near_;
};

// What one look has found of one body.
struct Sighting {
    int64_t observer, entity;
    bool hostile, hittable, head_is_marked;
    Point position, eye, velocity, aim_point;
    double full_health, shown;
};

// Orders any numbers, where `<` would break a sort that met a NaN.
inline double sortable(double key) { return std::isnan(key) ? HUGE_VAL : key; }

}  // namespace senses
