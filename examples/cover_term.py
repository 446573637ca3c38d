"""Your own cover scoring term: bots that would rather stand behind a wall than crouch behind a crate.

python examples/cover_term.py
defilade view courtyard --set red.brain=examples/cover_term.py:brain
"""

from defilade.engine.arrays import Flags
from defilade.engine.behaviour import Candidates
from defilade.engine.importing import Sketch
from defilade.engine.level import build_level
from defilade.systems import Brain, CoverQueries, CoverSearch, Match


def room_to_stand(search: CoverSearch, spots: Candidates) -> Flags:
    """A term scores all the candidates at once, from 0 to 1."""
    return search.bot.level.cover.high[spots.ids]


brain = Brain(cover=CoverQueries().plus(prefer={room_to_stand: 3}))


def main() -> None:
    sketch = Sketch().floor(40, 50).box("Crate", (-2, 2), (2, 1, 1.2)).box("Wall", (7, 2), (3, 0.5, 2.5))
    level = build_level(sketch.scene())
    for title, chosen in (("Without the term", Brain()), ("With it", brain)):
        match = Match(level, {"red.bots": 0, "blue.bots": 0}, brains={"red": chosen})
        bot, enemy = match.spawn("red", at=(0, 0, 0), yaw=0), match.spawn("blue", at=(0, 20, 0))
        bot.health.current, enemy.restraints.mind = 40, True
        match.run(seconds=1)
        assert bot.mind.query is not None
        best = bot.mind.query.explain()[0]
        obstacle = level.imported.scene.nodes[level.cover.node[best.id]].name
        terms = ", ".join(f"{name} {score:.1f}" for name, score in best.terms.items())
        print(f"{title}: the {obstacle} ({terms})")


if __name__ == "__main__":
    main()
