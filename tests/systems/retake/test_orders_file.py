"""The TOML file of sites and orders."""

import pytest

from defilade.engine.errors import InputError
from defilade.engine.level import load_level
from defilade.levels import find_level
from defilade.systems.retake.planning import plan_retake
from defilade.systems.settings.retake import RetakeSettings

OWN_WAY = """format = 1
[sites.A.orders.Round]
regions = ["Mid", "Blue Base", "A Site"]
aggressive = [-18.5, 20, 0]
chokes = ["West Lane"]
"""


@pytest.fixture(scope="module")
def level():
    return load_level(find_level("three-lanes"))


@pytest.fixture
def read(level, tmp_path):
    def sites(text, encoding="utf-8"):
        path = tmp_path / "orders.toml"
        path.write_bytes(text.encode(encoding))
        return plan_retake(level, RetakeSettings(orders=str(path))).sites

    return sites


def test_written_orders_replace_the_derived_ones_of_their_site(read):
    sites = read(OWN_WAY)
    (order,) = sites["A"].orders
    assert order.name == "Round" and {"Mid", "Blue Base"} < set(order.regions)
    assert order.aggressive[:2] == pytest.approx((-18.5, 20), abs=0.5)
    assert len(sites["B"].orders) > 1


def test_derived_orders_can_be_kept(read):
    names = [order.name for order in read(OWN_WAY + "[sites.A]\nkeep_derived = true\n")["A"].orders]
    assert names[:3] == ["Round", "Long", "Short"]


def test_an_order_without_regions_amends_the_derived_one(read):
    site = read('[sites.a.orders.long]\npassive = "site_A"\n')["A"]
    assert len(site.orders) == 3
    assert site.orders[site.order_named("Long")].passive == pytest.approx(site.position)


def test_a_position_adds_a_site(read):
    sites = read('[sites.C]\nposition = "Market"\n')
    assert list(sites) == ["A", "B", "C"] and sites["C"].orders[0].regions[-1] == "Market"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_it_is_read_as_people_type_it(read, encoding):
    typed = (
        'Format = "1"\r\n[Sites.a.Orders.Round]\r\nREGIONS = "mid, blue_base, a site"\r\n'
        'Aggressive = ["-18,5", "20", "0"]\r\nchokes = "west-lane"\r\n'
    )
    assert read(typed, encoding)["A"].as_data() == read(OWN_WAY)["A"].as_data()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("format = 2\n[sites.A]", "format is 2.*Upgrade"),
        ("", "names no site"),
        ("[site.A]", 'unknown key "site". Did you mean "sites"'),
        ("[sites.Q]", '"sites.Q" is not a site.*A, B'),
        ("sites = 3", "must be a table"),
        ("[sites.A]\n[sites.a]", "twice"),
        ("[sites.A]\nkeep_derived = 7", "true or false"),
        ('[sites.A.orders.X]\nregions = ["Lonng"]', 'sites.A.orders.X.regions.*Did you mean "Long"'),
        ("[sites.A.orders.Lung]\npassive = [-22, 15, 0]", 'Did you mean "Long"'),
        ("[sites.A.orders.Long]\npasive = [0, 0, 0]", 'Did you mean "passive"'),
        ("[sites.A.orders.Long]\npassive = [-22,5, 15,5, 0]", r"\[x, y, z\]"),
        ("[sites.A.orders.Long]\npassive = [900, 0, 0]", "from ground that bots can reach"),
        ("[sites.A.orders.Long]\npassive = [1e300, 0, 0]", "from ground that bots can reach"),
        ("[sites.A.orders.Long]\npassive = [nan, 0, 0]", "Use a number"),
        ("[sites.A", "not valid TOML"),
    ],
)
def test_a_mistake_names_the_file_and_the_cure(read, text, message):
    with pytest.raises(InputError, match=rf"orders\.toml.*{message}"):
        read(text)
