import pytest

from defilade.engine import InputError, InputMap


def test_a_tap_between_two_ticks_counts_once():
    keys = InputMap({"jump": "space"})
    keys.press("space")
    keys.release("space")
    assert keys.is_pressed("jump") and keys.is_just_pressed("jump")
    keys.flush()
    assert not keys.is_pressed("jump")


def test_a_held_key_that_repeats_is_not_struck_again():
    keys = InputMap({"left": ["a", "arrow_left"], "right": ["d"]})
    keys.press("a")
    keys.flush()
    keys.press("a")
    assert not keys.is_just_pressed("left") and keys.axis("left", "right") == -1
    keys.rebind("right", "a")
    assert keys.actions_of("a") == ["left", "right"] and keys.axis("left", "right") == 0
    keys.release_all()
    assert not keys.is_pressed("left")
    with pytest.raises(InputError, match='Did you mean "left"'):
        keys.rebind("lef", "q")
