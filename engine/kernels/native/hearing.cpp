#include "senses.h"

namespace senses {
namespace {

// Each living body that is faster than the quiet speed of its shape makes a noise of that `reach`, unless it has made
// a louder one `since`.
void sound_footsteps(const BodyTable& bodies, const std::vector<double>& quiet_speeds, double reach, double since,
                     double now) {
    for (size_t row = 0; row < bodies.rows; ++row) {
        const double quiet = quiet_speeds[checked(bodies.shape(row), quiet_speeds.size())];
        const bool is_drowned = bodies.noise_reach(row) > reach && bodies.noise_at(row) >= since;
        if (bodies.alive(row) && !is_drowned && level_length(at(bodies.velocity, row)) > quiet) {
            bodies.noise_reach(row) = reach, bodies.noise_at(row) = now;
            put(bodies.noise_position, row, at(bodies.position, row));
        }
    }
}

struct Sound {
    double faintness;  // 1 at the end of its reach
    size_t maker, listener;
    bool is_news;
};

// Each listener that has heard nothing after `rested` listens for its enemies' noises, made `since`. One with no
// enemies listens for any other team's that reach beyond `startling`. Behind a wall, a noise carries `muffling` of its
// reach. It sets `heard_at`, and returns for each listener the loudest noise of a maker that it has no newer word of:
// the listener's row, the maker's, and whether a wall is between them.
std::vector<std::tuple<size_t, size_t, bool>> listen(const BodyTable& bodies, const ContactTable& contacts,
                                                     Indices listeners, double now, double since, double rested,
                                                     double startling, double muffling, nb::callable shielded) {
    Places makers;
    double loudest = 0;
    for (size_t row = 0; row < bodies.rows; ++row) {
        if (!bodies.alive(row) || bodies.noise_at(row) < since) continue;
        makers.add(row, at(bodies.noise_position, row));
        loudest = std::fmax(loudest, bodies.noise_reach(row));
    }
    Memories memories(bodies, contacts, listeners);
    std::vector<Sound> nearby, asked;
    Rays rays;
    for (size_t index = 0; index < listeners.shape(0); ++index) {
        const size_t row = checked(listeners(index), bodies.rows);
        if (bodies.heard_at(row) > rested) continue;
        const Point feet = at(bodies.position, row);
        const bool is_peaceful = !bodies.has_enemies(row);
        nearby.clear();
        makers.each_near(feet, loudest * bodies.keenness(row), [&](size_t maker) {
            if (bodies.team(maker) == bodies.team(row)) return;
            if (is_peaceful ? bodies.noise_reach(maker) <= startling : !bodies.is_hostile(row, maker)) return;
            const double distance = level_length(at(bodies.noise_position, maker) - feet);
            const double limit = bodies.noise_reach(maker) * bodies.keenness(row);
            if (distance < limit) nearby.push_back({distance / limit, maker, row, false});
        });
        std::sort(nearby.begin(), nearby.end(), [](const Sound& a, const Sound& b) {
            return std::tie(a.faintness, a.maker) < std::tie(b.faintness, b.maker);
        });
        // A noise that would carry through any wall needs a ray only if it is news, and none fainter matters then.
        const bool surely_hears = !nearby.empty() && nearby.front().faintness < muffling;
        if (surely_hears) bodies.heard_at(row) = now;
        for (Sound& sound : nearby) {
            const int32_t known = memories.find(row, kContacts, bodies.id(sound.maker));
            sound.is_news =
                known < 0 || (contacts.time(known) < bodies.noise_at(sound.maker) && !contacts.visible(known));
            if (surely_hears && !sound.is_news) continue;
            asked.push_back(sound);
            rays.add(bodies.eye(row), raised(at(bodies.noise_position, sound.maker), bodies.eye_height(sound.maker)));
            if (sound.faintness < muffling) break;
        }
    }
    const bool* is_muffled = rays.ask<bool>(shielded);
    std::vector<std::tuple<size_t, size_t, bool>> placed;
    for (const Sound& sound : asked) {
        const bool muffled = *is_muffled++;
        if (muffled && sound.faintness >= muffling) continue;
        bodies.heard_at(sound.listener) = now;
        if (sound.is_news && (placed.empty() || std::get<0>(placed.back()) != sound.listener))
            placed.emplace_back(sound.listener, sound.maker, muffled);
    }
    return placed;
}

}  // namespace
}  // namespace senses

void bind_hearing(nb::module_& module) {
    using namespace senses;
    module.def("sound_footsteps", sound_footsteps);
    module.def("listen", senses::listen, "bodies"_a, "contacts"_a, "listeners"_a, "now"_a, "since"_a, "rested"_a,
               "startling"_a, "muffling"_a, "shielded"_a);
}
