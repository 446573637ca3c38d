"""The one shader: sun, shadow, sky light and haze. GLSL 120, which is what macOS offers."""

from panda3d.core import Shader

_VERTEX = """
uniform mat4 p3d_ModelViewProjectionMatrix;
uniform mat4 p3d_ModelViewMatrix;
uniform mat4 p3d_ModelMatrix;
uniform mat4 to_sun;
uniform mat4 to_sky;
uniform float capped;
attribute vec4 p3d_Vertex;
attribute vec3 p3d_Normal;
attribute vec4 p3d_Color;
attribute vec2 p3d_MultiTexCoord0;
varying vec4 colour;
varying vec2 uv;
varying vec3 normal;
varying vec3 world;
varying vec3 in_sun;
varying vec3 in_sky;

void main() {
    // Seen through a cut, the underside of a wall must not flicker in the floor that it stands on.
    vec4 lift = vec4(0.0, 0.0, 0.004 * capped * step(p3d_Normal.z, -0.95), 0.0);
    gl_Position = p3d_ModelViewProjectionMatrix * (p3d_Vertex + lift);
    gl_ClipVertex = p3d_ModelViewMatrix * p3d_Vertex;
    world = (p3d_ModelMatrix * p3d_Vertex).xyz;
    mat3 m = mat3(p3d_ModelMatrix);  // its cofactors turn normals, however it is stretched
    normal = normalize(mat3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1])) * p3d_Normal);
    colour = p3d_Color;
    uv = p3d_MultiTexCoord0;
    in_sun = (to_sun * vec4(world, 1.0)).xyz;
    in_sky = (to_sky * vec4(world, 1.0)).xyz;
}
"""

_FRAGMENT = """
uniform sampler2D p3d_Texture0;
uniform sampler2DShadow shadow_map;
uniform sampler2D skyline;
uniform mat4 to_sun;
uniform mat4 to_sky;
uniform vec3 sun;
uniform vec3 eye;
uniform vec3 glow;
uniform vec4 haze;           // its colour, and its thickness a metre
uniform vec2 shadow_texel;   // in metres, and as a share of the map
uniform float sky_depth;     // metres that the skyline's values span
uniform float capped;        // 1 where the insides of cut solids are filled in
uniform float ruled;         // 1 on untextured ground, which gets a metre grid for scale
varying vec4 colour;
varying vec2 uv;
varying vec3 normal;
varying vec3 world;
varying vec3 in_sun;
varying vec3 in_sky;

float inside(vec2 place) {
    vec2 margin = min(place, 1.0 - place);
    return clamp(min(margin.x, margin.y) * 50.0, 0.0, 1.0);
}

float sunlight(vec3 n) {
    vec3 place = in_sun + mat3(to_sun) * (n * 2.0 + sun) * shadow_texel.x;
#ifdef SOFT
    vec3 a = vec3(0.9, 0.4, 0.0) * shadow_texel.y;
    vec3 b = vec3(-a.y, a.x, 0.0);
    float lit = 0.25 * (shadow2D(shadow_map, place + a).r + shadow2D(shadow_map, place - a).r
                      + shadow2D(shadow_map, place + b).r + shadow2D(shadow_map, place - b).r);
#else
    float lit = shadow2D(shadow_map, place).r;
#endif
    return mix(1.0, lit, inside(place.xy));
}

// A point that lies below the blurred skyline sees less of the sky.
float skylight(vec3 n) {
    vec3 place = in_sky + mat3(to_sky) * n * 0.25;
    float below = max((place.z - texture2D(skyline, place.xy).r) * sky_depth + 0.2 * n.z, 0.0);
    return 1.0 - 0.55 * inside(place.xy) * below / (below + 0.8);
}

void main() {
    vec4 albedo = colour * texture2D(p3d_Texture0, uv);
    vec3 n = normalize(gl_FrontFacing ? normal : -normal);
    float direct = max(dot(n, sun), 0.0) * sunlight(n);
    vec3 ambient = mix(vec3(0.52, 0.45, 0.38), vec3(0.40, 0.48, 0.64), n.z * 0.5 + 0.5);
    ambient *= (1.0 + 0.2 * n.x - 0.1 * n.y) * skylight(n);
    // Pure black and pure white would both hide a level's shape.
    vec3 paint = albedo.rgb * albedo.rgb;
    paint = 0.02 + 1.2 * paint / (1.0 + 0.6 * max(paint.r, max(paint.g, paint.b)));
    vec3 lit = paint * (ambient + vec3(1.2, 1.07, 0.86) * direct) + glow;
    lit = sqrt(lit * inversesqrt(1.0 + 0.55 * lit * lit));
#ifdef SOFT
    vec2 pixel = fwidth(world.xy) + 1e-6;
    vec2 line = 1.0 - min(abs(fract(world.xy + 0.5) - 0.5) / (pixel + 0.008), 1.0);
    line *= clamp(1.0 - pixel * 6.0, 0.0, 1.0);
    lit *= 1.0 - 0.07 * ruled * step(0.7, n.z) * max(line.x, line.y);
#endif
    lit = mix(lit, albedo.rgb * 0.18 + vec3(0.11, 0.13, 0.16), gl_FrontFacing ? 0.0 : capped);
    float far = distance(world, eye) * haze.a;
    gl_FragColor = vec4(mix(lit, haze.rgb, far * far / (1.0 + far * far)), albedo.a);
}
"""


def lit_shader(*, soft: bool) -> Shader:
    header = "#version 120\n" + ("#define SOFT\n" if soft else "")
    return Shader.make(Shader.SL_GLSL, header + _VERTEX, header + _FRAGMENT)
