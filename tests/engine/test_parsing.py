import pytest

from defilade.engine.parsing import (
    ParseError,
    choice,
    decimal,
    flag,
    folded,
    name_key,
    number,
    quantity,
    whole_number,
    within,
)


@pytest.mark.parametrize(
    ("parse", "typed", "meant"),
    [
        (number, " −0,4 ", -0.4), (number, "1e3", 1000.0), (decimal, "1,500", 1.5),
        (whole_number, "3,0", 3), (whole_number, str(2**63 + 1), 2**63 + 1),
        (quantity, "40%", 0.4), (quantity, "2\xa0M", 2.0), (quantity, "Yes", 1.0), (quantity, "-1,500", -1.5),
        (flag, " ON ", True), (flag, "n", False), (flag, 1.0, True), (flag, "0", False),
        (folded, " E\u0301pe\u0301e ", "épée"), (name_key, "One - Way", "one_way"),
    ],
)  # fmt: skip
def test_what_people_type_is_read(parse, typed, meant):
    assert parse(typed) == meant and type(parse(typed)) is type(meant)


@pytest.mark.parametrize(
    ("parse", "typed", "brief", "with_value"),
    [
        (number, "5 m", "should be a number.", 'cannot be "5 m". Use a number.'),
        (number, "inf", "a number", "a number"),
        (number, "-1,500", "could mean -1500 or -1.5", "Write -1500 or -1.500"),
        (quantity, "1,500 m", "could mean 1500 or 1.5", "Write 1500 or 1.500"),
        (quantity, "1e999", "a number", "a number"),
        (whole_number, "many", "a whole number", "a whole number"),
        (flag, [1], "true or false", "true or false"),
        (lambda value: within(value, 0), -1, "should be 0 or more.", "cannot be -1. Use 0 or more."),
        (lambda value: choice(value, {"calm": 1}), "clam", 'Did you mean "calm"', "Use one of: calm."),
    ],
)
def test_a_refusal_says_what_is_wanted(parse, typed, brief, with_value):
    with pytest.raises(ParseError) as refused:
        parse(typed)
    assert brief in str(refused.value) and with_value in refused.value.with_value
