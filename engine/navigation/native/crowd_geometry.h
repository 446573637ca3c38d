// Points for the crowd's code, named in Python's axes whatever their order in memory.
#pragma once

#include <algorithm>
#include <cmath>

namespace defilade {

constexpr float kPi = 3.14159265f;
constexpr float kNever = 1e9f;

// A position or a velocity as seen from above.
struct Flat {
    float x, y;

    Flat operator+(Flat o) const { return {x + o.x, y + o.y}; }
    Flat operator-(Flat o) const { return {x - o.x, y - o.y}; }
    Flat operator*(float k) const { return {x * k, y * k}; }
    float dot(Flat o) const { return x * o.x + y * o.y; }
    float cross(Flat o) const { return x * o.y - y * o.x; }  // positive if `o` is to the left
    float length() const { return std::sqrt(dot(*this)); }
    bool zero() const { return x == 0 && y == 0; }
    Flat left() const { return {-y, x}; }
    Flat turned(Flat by) const { return *this * by.x + left() * by.y; }  // `by` is (cosine, sine)

    Flat unit() const {
        const float size = length();
        return size > 1e-6f ? *this * (1 / size) : Flat{};
    }

    Flat at_most(float limit) const {
        const float size = length();
        return size > limit ? *this * (limit / size) : *this;
    }
};

inline Flat heading(float radians) { return {std::cos(radians), std::sin(radians)}; }

// Laid out as Detour wants it, so that it passes to Detour as it is.
struct Spot {
    float y, z, x;

    static Spot from(const double* p) { return {float(p[1]), float(p[2]), float(p[0])}; }
    static Spot from(const float* p) { return {p[1], p[2], p[0]}; }
    static Spot of_detour(const float* p) { return {p[0], p[1], p[2]}; }
    operator float*() { return &y; }
    operator const float*() const { return &y; }

    Flat operator-(const Spot& o) const { return {x - o.x, y - o.y}; }
    Spot operator+(Flat o) const { return {y + o.y, z, x + o.x}; }
    bool same(const Spot& o) const { return x == o.x && y == o.y && z == o.z; }
    float across(const Spot& o) const { return (*this - o).length(); }
    float above(const Spot& o) const { return z - o.z; }
    float distance(const Spot& o) const { return std::sqrt((*this - o).dot(*this - o) + above(o) * above(o)); }
    Spot towards(const Spot& o, float t) const { return {y + (o.y - y) * t, z + (o.z - z) * t, x + (o.x - x) * t}; }

    template <class Number>
    void write(Number* p) const {
        p[0] = x;
        p[1] = y;
        p[2] = z;
    }
};

// The point of a segment that is nearest as seen from above.
inline Spot nearest_on(const Spot& a, const Spot& b, const Spot& point) {
    const Flat span = b - a;
    return a.towards(b, std::clamp((point - a).dot(span) / std::max(span.dot(span), 1e-9f), 0.0f, 1.0f));
}

// An upright box round something that the navmesh does not show: a prop that has just moved, a door or a lift.
struct Box {
    // Steering goes round a solid, and through a door that is not wide open, since that will be opened.
    enum Kind { kSolid, kDoor, kLift, kWaitingLift };

    Flat centre, axis, half;
    float bottom, top;
    float kind;

    bool is_lift() const { return kind >= kLift; }
    Flat local(const Spot& p) const { return (Flat{p.x, p.y} - centre).turned({axis.x, -axis.y}); }

    bool level_with(const Spot& feet, float step, float height) const {
        return top > feet.z + step && bottom < feet.z + height;
    }

    float gap_to(const Spot& p) const {
        const Flat at = local(p);
        return Flat{std::max(std::abs(at.x) - half.x, 0.0f), std::max(std::abs(at.y) - half.y, 0.0f)}.length();
    }

    bool holds(const Spot& p, float margin) const {
        const Flat at = local(p);
        return std::abs(at.x) < half.x + margin && std::abs(at.y) < half.y + margin;
    }

    // The share of the way at which it enters the box, or 1.
    float entry(const Spot& from, Flat way, float margin) const {
        const Flat at = local(from), span = way.turned({axis.x, -axis.y});
        float enter = -kNever, leave = 1;
        const auto clip = [&](float start, float step, float extent) {
            if (std::abs(step) < 1e-6f) step = 1e-6f;
            const float a = (-extent - start) / step, b = (extent - start) / step;
            enter = std::max(enter, std::min(a, b));
            leave = std::min(leave, std::max(a, b));
        };
        clip(at.x, span.x, half.x + margin);
        clip(at.y, span.y, half.y + margin);
        return enter >= 0 && enter < leave ? enter : 1;
    }
};

}  // namespace defilade
