"""Sets that several tests share, so that their grids are built once."""

import pytest
from rooms import hall, joined_world, partition


@pytest.fixture(scope="session")
def open_floor():
    return joined_world(hall())


@pytest.fixture(scope="session")
def one_door():
    return joined_world(hall(), partition(0))
