import pytest
from made_samples import made_study
from report.made_pages import sixty_samples, written


@pytest.fixture(scope="session")
def small(tmp_path_factory):
    return written(tmp_path_factory.mktemp("small"), made_study(13))


@pytest.fixture(scope="session")
def sixty(tmp_path_factory):
    return written(tmp_path_factory.mktemp("sixty"), sixty_samples())
