#include "senses.h"

namespace senses {
namespace {

// Writes each sighting into its observer's contact, if that is visible already. Returns the others.
std::vector<Sighting> refresh_contacts(const BodyTable& bodies, const ContactTable& contacts,
                                       const std::vector<Sighting>& sightings, int64_t source, double now,
                                       double expires) {
    std::vector<int64_t> observers;
    for (const Sighting& seen : sightings) observers.push_back(seen.observer);
    Memories memories(bodies, contacts, observers.data(), observers.size());
    std::vector<Sighting> others;
    for (const Sighting& seen : sightings) {
        const int32_t row = memories.find(seen.observer, seen.hostile ? kContacts : kNeutrals, seen.entity);
        if (row < 0 || !contacts.visible(row)) {
            others.push_back(seen);
            continue;
        }
        contacts.source(row) = source, contacts.error(row) = contacts.bound(row) = 0;
        contacts.time(row) = contacts.seen_at(row) = now, contacts.expires(row) = expires;
        put(contacts.position, row, seen.position), put(contacts.eye, row, seen.eye);
        put(contacts.velocity, row, seen.velocity), put(contacts.aim_point, row, seen.aim_point);
        contacts.full_health(row) = seen.full_health, contacts.hittable(row) = seen.hittable;
    }
    return others;
}

using Held = std::tuple<int64_t, int64_t, int64_t>;  // a contact's owner, shelf and enemy

std::vector<Held> in_order(const ContactTable& contacts, std::vector<size_t>& rows) {
    contacts.sort(rows);
    std::vector<Held> held;
    for (size_t row : rows) held.emplace_back(contacts.owner(row), contacts.shelf(row), contacts.enemy(row));
    return held;
}

// What the observers have not seen `now` is no longer visible. Returns those of them that have expired, and the leads
// whose evidence is no later than `stale`.
std::vector<Held> age_contacts(const BodyTable& bodies, const ContactTable& contacts, Indices observers, double now,
                               double stale) {
    const Memories memories(bodies, contacts, observers);
    std::vector<size_t> over;
    for (size_t row : memories.rows) {
        const bool visible = contacts.seen_at(row) == now;
        const bool is_over = contacts.shelf(row) == kLeads ? contacts.time(row) <= stale : contacts.expires(row) <= now;
        contacts.visible(row) = visible, contacts.hittable(row) &= visible;
        if (is_over & !visible) over.push_back(row);
    }
    return in_order(contacts, over);
}

// Every contact and report of a body that has died after `since`.
std::vector<Held> contacts_of_the_dead(const BodyTable& bodies, const ContactTable& contacts, double since) {
    std::vector<size_t> found;
    for (size_t body = 0; body < bodies.rows; ++body) {
        if (!(bodies.died_at(body) > since)) continue;
        for (size_t row = 0; row < contacts.rows; ++row)
            if (contacts.enemy(row) == bodies.id(body) && contacts.shelf(row) >= 0) found.push_back(row);
    }
    return in_order(contacts, found);
}

// Fills the observers' `noticed` with the places of the bodies that they see within `reach`, by id, and then NaN.
void notice_bodies(const BodyTable& bodies, const ContactTable& contacts, Indices observers, double reach) {
    const Memories memories(bodies, contacts, observers);
    std::vector<size_t> nearby;
    for (size_t row : memories.rows) {
        if (!contacts.visible(row)) continue;
        const Point offset = at(contacts.position, row) - at(bodies.position, contacts.owner(row));
        if (length(offset) < reach) nearby.push_back(row);
    }
    contacts.sort(nearby);
    const size_t slots = bodies.noticed.shape(1);
    for (size_t index = 0; slots && index < observers.shape(0); ++index)
        std::fill_n(&bodies.noticed(observers(index), 0, 0), 3 * slots, NAN);
    for (size_t index = 0, slot = 0; index < nearby.size(); ++index) {
        const int64_t observer = contacts.owner(nearby[index]);
        slot = index && contacts.owner(nearby[index - 1]) == observer ? slot + 1 : 0;
        if (slot < slots) std::copy_n(&contacts.position(nearby[index], 0), 3, &bodies.noticed(observer, slot, 0));
    }
}

// The observers' contacts and leads that hold harm to report, or evidence that they have reacted to, did not get as
// `hearsay`, and have not reported after `rested`.
std::vector<Held> contacts_with_news(const BodyTable& bodies, const ContactTable& contacts, Indices observers,
                                     double now, double rested, int64_t hearsay) {
    const Memories memories(bodies, contacts, observers);
    std::vector<size_t> news;
    for (size_t row : memories.rows) {
        const double reported_at = contacts.reported_at(row);
        const bool is_fresh = (contacts.time(row) > reported_at) & (reported_at <= rested) &
                              (contacts.known_at(row) <= now) & (contacts.source(row) != hearsay);
        if ((contacts.shelf(row) != kNeutrals) & (is_fresh | (contacts.unreported(row) > 0))) news.push_back(row);
    }
    return in_order(contacts, news);
}

// For each observer that has company and a `heeding` team: the nearest enemy that its team has seen after `since`,
// outside its view and with a line to it from a standing eye. The enemy must be within `reach`; and if the observer is
// aiming at someone, within `nearer` of that distance, less `margin`. Returns the observer's row and the enemy.
std::vector<std::tuple<size_t, int64_t>> nearest_behind(const BodyTable& bodies, const ContactTable& contacts,
                                                        Indices observers, const std::vector<bool>& heeding,
                                                        In<2> eye_heights, double since, double reach, double nearer,
                                                        double margin, nb::callable hidden) {
    if (heeding.size() != bodies.teams()) throw std::invalid_argument("heeding needs a flag for each team");
    std::vector<Places> reports(bodies.teams());
    for (size_t row : contacts.where([&](size_t row) { return contacts.shelf(row) == kReports; })) {
        if (contacts.seen_at(row) > since)
            reports[checked(contacts.owner(row), reports.size())].add(row, at(contacts.eye, row));
    }
    std::vector<std::tuple<size_t, double, int64_t>> behind;  // an observer, a distance and an enemy
    Rays rays;
    for (size_t index = 0; index < observers.shape(0); ++index) {
        const size_t row = checked(observers(index), bodies.rows);
        if (!heeding[bodies.team_of(row)] || !bodies.has_company(row)) continue;
        const size_t shape = checked(bodies.shape(row), eye_heights.shape(0));
        const Point eye = raised(at(bodies.position, row), eye_heights(shape, 0));
        const double aimed = length(at(bodies.aim_point, row) - eye);
        const double most = bodies.aim_target(row) == kNobody ? reach : std::fmin(aimed * nearer - margin, reach);
        const View view = bodies.view(row);
        reports[bodies.team_of(row)].each_near(eye, most, [&](size_t report) {
            const Point offset = at(contacts.eye, report) - eye;
            const double distance = length(offset);
            if (distance >= most || view.holds(offset, distance)) return;
            behind.emplace_back(row, distance, contacts.enemy(report));
            rays.add(eye, at(contacts.eye, report));
        });
    }
    const bool* is_hidden = rays.ask<bool>(hidden);
    std::vector<std::tuple<size_t, int64_t>> found;
    double least = 0;
    for (const auto& [row, distance, enemy] : behind) {
        if (*is_hidden++) continue;
        if (found.empty() || std::get<0>(found.back()) != row) found.emplace_back(row, enemy), least = distance;
        int64_t& best = std::get<1>(found.back());
        if (distance < least || (distance == least && enemy > best)) best = enemy, least = distance;
    }
    return found;
}

}  // namespace
}  // namespace senses

void bind_contacts(nb::module_& module) {
    using namespace senses;
    module.def("refresh_contacts", refresh_contacts);
    module.def("age_contacts", age_contacts);
    module.def("contacts_of_the_dead", contacts_of_the_dead);
    module.def("notice_bodies", notice_bodies);
    module.def("contacts_with_news", contacts_with_news);
    module.def("nearest_behind", nearest_behind, "bodies"_a, "contacts"_a, "observers"_a, "heeding"_a, "eye_heights"_a,
               "since"_a, "reach"_a, "nearer"_a, "margin"_a, "hidden"_a);
}
