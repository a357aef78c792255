"""Sets that several tests share, so that their grids are built once."""

import pytest
from rooms import hall, partition, world_of


@pytest.fixture(scope="session")
def open_floor():
    return world_of(hall())


@pytest.fixture(scope="session")
def one_door():
    return world_of(hall(), partition(0))
