import pytest

from msjax.probe.config import ConfigError, load_config
from msprobe.core.common.exceptions import MsprobeException, ScopeException
from msprobe.mindspore import PrecisionDebugger, seed_all


@pytest.mark.parametrize(
    ("settings", "key", "allowed"),
    [
        ({"task": "nan_check"}, "task", "'statistics', 'tensor', 'structure', 'overflow_check'"),
        ({"level": "L2"}, "level", "'L0', 'L1', 'mix', 'debug'"),
        ({"dump_path": 3}, "dump_path", "folder"),
        ({"step": 1}, "step", "list"),
        ({"step": ["2-1"]}, "step", '"0-2"'),
        ({"step": [True]}, "step", "integers"),
        ({"rank": [-1]}, "rank", "from 0 to 1000000"),
        ({"rank": [1000001]}, "rank", "from 0 to 1000000"),
        ({"precision": "full"}, "precision", "'low', 'high'"),
        ({"extra_info": "no"}, "extra_info", "true or false"),
        ({"statistics": []}, "statistics", "object"),
        ({"statistics": {"list": "relu"}}, "list", "list of strings"),
        ({"statistics": {"data_mode": ["all", "input"]}}, "data_mode", "'input', 'output', 'forward', 'backward'"),
        ({"statistics": {"summary_mode": "sha"}}, "summary_mode", "'statistics', 'md5', 'xor'"),
        ({"async_dump": True, "statistics": {"summary_mode": "md5"}}, "summary_mode", "async_dump"),
        ({"async_dump": True, "task": "tensor"}, "list", "non-empty"),
        ({"task": "overflow_check", "overflow_check": {"overflow_nums": 0}}, "overflow_nums", "-1"),
        ({"statistics": {"scope": ["Tensor.sum.0.forward"]}}, "scope", "two full entry names"),
        ({"statistics": {"scope": ["Cell.fc.Dense.forward.0"] * 2}}, "scope", "Functional.relu.0.forward"),
    ],
)
def test_a_bad_config_names_the_key_and_what_is_allowed(new_debugger, capsys, settings, key, allowed):
    with pytest.raises(ScopeException if key == "scope" else MsprobeException) as raised:
        new_debugger(**settings)
    assert f"'{key}' must be" in str(raised.value) and allowed in str(raised.value)
    assert "[ERROR]" in capsys.readouterr().out


@pytest.mark.parametrize(("text", "key"), [("{", "config_path"), ("[]", "config_path"), ("{}", "dump_path")])
def test_a_bad_file(tmp_path, text, key):
    (tmp_path / "config.json").write_text(text)
    with pytest.raises(ConfigError, match=key):
        load_config(tmp_path / "config.json")


def test_steps_and_ranks():
    config = load_config(step=[0, "3", "5-6"], rank=[1])
    assert [step for step in range(9) if config.selects(step, None)] == [0, 3, 5, 6]
    assert config.selects(0, 1) and not config.selects(0, 0)
    assert config.is_over(7) and not config.is_over(6) and not load_config().is_over(10**7)


def test_the_debugger_is_a_singleton_and_must_exist(new_debugger, monkeypatch):
    debugger = new_debugger(level="L0")
    assert PrecisionDebugger(level="L1") is debugger and debugger.config.level == "L0"
    with pytest.raises(MsprobeException, match="'model'"):
        debugger.start()
    with pytest.raises(MsprobeException, match="'seed'"):
        seed_all(-1)
    monkeypatch.setattr(PrecisionDebugger, "_instance", None)
    with pytest.raises(MsprobeException, match="Create"):
        PrecisionDebugger.start()
