import pytest


@pytest.fixture
def seed(request):
    """That of the scenario's run, for a test that also builds its level by chance."""
    return request.node.callspec.params["scenario"].seed
