import pytest

from grayling.gpu import device, selftest
from grayling.gpu.trial import make_trial


@pytest.fixture(scope="session")
def trial():
    return make_trial(1500, seed=2)


@pytest.fixture(autouse=True)
def no_remembered_self_test(tmp_path, monkeypatch):
    record = selftest._record_of
    monkeypatch.setattr(selftest, "_record_of", lambda stage: tmp_path / record(stage).name)


@pytest.fixture
def launches(monkeypatch):
    """The name and the number of items of each launch."""
    seen, launch = [], device.Module.launch

    def recording(kernels, name, count, *arguments, **options):
        seen.append((name, count))
        launch(kernels, name, count, *arguments, **options)

    monkeypatch.setattr(device.Module, "launch", recording)
    return seen


@pytest.fixture
def card():
    """The emulated card's accounts. Tests that take it do not run on a real one."""
    if device.name() != "emulation":
        pytest.skip("this machine has a GPU")
    from emulated_memory import card

    return card
