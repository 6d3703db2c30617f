import pytest

from mindspore.dataset import _random, config


@pytest.fixture(autouse=True)
def unseeded_default_settings(monkeypatch):
    monkeypatch.setattr(config, "_settings", dict(config._settings))
    _random.reseed(None)
    yield
    _random.reseed(None)
