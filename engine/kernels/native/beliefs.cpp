// How one clue changes one contact. A large match weighs hundreds in a tick, each against a dozen columns.
#include "senses.h"

namespace senses {
namespace {

// The leading fields of a systems.perception.evidence.Clue.
struct Clue {
    Clue(const ContactTable& contacts, const nb::tuple& clue) {
        if (clue.size() < 9 || !nb::try_cast(clue[2], time) || !nb::try_cast(clue[3], position) ||
            !nb::try_cast(clue[4], eye) || !nb::try_cast(clue[5], error) || !nb::try_cast(clue[6], bound) ||
            !nb::try_cast(clue[7], velocity) || !nb::try_cast(clue[8], seen_at))
            throw nb::type_error("a clue needs numbers for its times and errors, and three for each place");
        source = PySequence_Index(contacts.sources.ptr(), clue[1].ptr());
        if (source < 0) throw nb::python_error();
    }

    int64_t source;
    double time, error, bound, seen_at;
    Point position, eye, velocity;
};

// Those fields, from a contact.
nb::tuple evidence_of(const ContactTable& contacts, int64_t index) {
    const size_t row = checked(index, contacts.rows);
    const auto point = [&](const Out<3>& column) {
        return nb::make_tuple(column(row, 0), column(row, 1), column(row, 2));
    };
    const nb::handle source = contacts.sources[checked(contacts.source(row), contacts.sources.size())];
    return nb::make_tuple(contacts.enemy(row), source, contacts.time(row), point(contacts.position),
                          point(contacts.eye), contacts.error(row), contacts.bound(row), point(contacts.velocity),
                          contacts.seen_at(row));
}

void believe(const ContactTable& contacts, size_t row, const Clue& clue) {
    contacts.source(row) = clue.source, contacts.time(row) = clue.time;
    contacts.error(row) = clue.error, contacts.bound(row) = clue.bound;
    put(contacts.position, row, clue.position), put(contacts.eye, row, clue.eye);
    put(contacts.velocity, row, clue.velocity);
}

// News of a place, give or take `news_error`, agrees with a belief that is sharper.
bool agrees_with_sharper(const Point& news, double news_error, const Point& belief, double error) {
    return news_error > error && length(news - belief) <= news_error - error;
}

// Returns whether the clue has moved the belief. One is ignored if it is older, or if its error is `too_vague` metres
// more than how far the enemy could have run. One that `has_range` may only confirm a sharper belief.
bool revise(const ContactTable& contacts, size_t row, const Clue& clue, bool has_range, double run_speed,
            double too_vague) {
    const double age = clue.time - contacts.time(row), error = contacts.error(row);
    if (contacts.seen_at(row) < clue.seen_at && clue.seen_at == clue.time && age < 0 && error != 0) {
        // A sound has overtaken the sighting, which still says more.
        put(contacts.position, row, clue.position), put(contacts.eye, row, clue.eye);
        contacts.error(row) = 0, contacts.bound(row) = run_speed * -age;
        return true;
    }
    if (age <= 0) return false;
    const Point believed = at(contacts.position, row);
    if (has_range && agrees_with_sharper(clue.position, clue.error, believed, error)) {
        contacts.time(row) = clue.time, contacts.bound(row) = length(clue.position - believed) + clue.bound;
        return false;
    }
    if (clue.error > error + run_speed * age + too_vague) return false;
    believe(contacts, row, clue);
    return true;
}

// A bot's contact lasts until `expires` at least, and is revised unless it is in sight.
bool revise_contact(const ContactTable& contacts, int64_t index, const nb::tuple& news, bool has_range,
                    double run_speed, double too_vague, double expires) {
    const size_t row = checked(index, contacts.rows);
    const Clue clue(contacts, news);
    contacts.expires(row) = std::fmax(contacts.expires(row), expires);
    return !contacts.visible(row) && revise(contacts, row, clue, has_range, run_speed, too_vague);
}

// A team's report is revised, and keeps the `spot` that the enemy has stayed by. That starts afresh when it is more
// than `same_spot` away, or when it was faster than `flat_out` and has gone unreported for `been_away` seconds.
// A sender that has seen the enemy gives its `full_health`.
void revise_report(const ContactTable& contacts, int64_t index, const nb::tuple& news, bool has_range,
                   double run_speed, double too_vague, double flat_out, double been_away, double same_spot,
                   double full_health) {
    const size_t row = checked(index, contacts.rows);
    const Clue clue(contacts, news);
    const bool is_back =
        level_length(at(contacts.velocity, row)) > flat_out && clue.time - contacts.time(row) > been_away;
    revise(contacts, row, clue, has_range, run_speed, too_vague);
    const Point place = at(contacts.position, row);
    const bool has_moved = length(place - at(contacts.spot, row)) > same_spot + contacts.error(row);
    if (is_back || has_moved || contacts.since(row) == kNever)
        put(contacts.spot, row, place), contacts.since(row) = contacts.time(row);
    if (full_health != 0)
        contacts.seen_at(row) = std::fmax(contacts.seen_at(row), clue.seen_at), contacts.full_health(row) = full_health;
}

}  // namespace
}  // namespace senses

void bind_beliefs(nb::module_& module) {
    using namespace senses;
    module.def("evidence_of", evidence_of);
    module.def("believe", [](const ContactTable& contacts, int64_t row, const nb::tuple& clue) {
        believe(contacts, checked(row, contacts.rows), Clue(contacts, clue));
    });
    module.def("agrees_with_sharper", agrees_with_sharper);
    module.def("revise_contact", revise_contact);
    module.def("revise_report", revise_report);
}
